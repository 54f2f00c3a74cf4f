package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// Related rows, steps and attributes are all read through a LEFT JOIN to a subquery that has at most one row for
// each key. Such a join cannot repeat or drop a row, and needs no correlated subquery.

// joinSubquery joins query, whose columns key_1, key_2 and so on match keys, and returns its alias.
func (r *rows) joinSubquery(query string, keys []string, operator string) string {
	signature := query + strings.Join(keys, operator)
	if alias, exists := r.aliases[signature]; exists {
		return alias
	}
	alias := r.freeName(fmt.Sprint("related_", len(r.joins)+1))
	var on []string
	for i, key := range keys {
		on = append(on, key+operator+model.Name(alias, fmt.Sprint("key_", i+1)))
	}
	r.aliases[signature] = alias
	r.joins = append(r.joins, "\nLEFT JOIN "+nested(query, alias)+" ON "+strings.Join(on, " AND "))
	return alias
}

const (
	equalOperator    = " = "
	nullSafeOperator = " IS NOT DISTINCT FROM "
)

// writeSemiJoin returns a predicate that is true where outerKeys equal the innerKeys of a row of inner, and false
// elsewhere.
func (r *rows) writeSemiJoin(inner *block, innerKeys, outerKeys []string, operator string) string {
	items := []string{as("1", "found")}
	for i, key := range innerKeys {
		items = append(items, as(key, fmt.Sprint("key_", i+1)))
	}
	items[0] = "DISTINCT " + items[0]
	return model.Name(r.joinSubquery(inner.query(items), outerKeys, operator), "found") + " IS NOT NULL"
}

// toBlock returns the rows as a block. Call it after the last column is read.
func (r *rows) toBlock() *block {
	from, err := r.from()
	r.recordError(err)
	return &block{from: from, where: r.where}
}

// selectRelation returns the one of relations, or declines.
func (r *rows) selectRelation(inner *model.Table, via string, relations []model.Relation) (model.Relation, error) {
	outerNoun, innerNoun := describe.Pluralize(r.table.Noun), describe.Pluralize(inner.Noun)
	switch {
	case len(relations) == 1:
		return relations[0], r.checkVersionedRelation(relations[0])
	case len(relations) == 0 && via != "":
		return model.Relation{}, unanswerable("No join in the role %q relates %s to %s.", via, outerNoun, innerNoun)
	case len(relations) == 0:
		return model.Relation{}, unanswerable("No join in the catalog relates %s to %s.", outerNoun, innerNoun)
	}
	var roles []string
	for _, relation := range relations {
		for _, edge := range relation.ListEdges() {
			if edge.Role != "" && len(r.FindRelations(r.table, inner, edge.Role)) == 1 {
				roles = lists.AppendUnique(roles, edge.Role)
			}
		}
	}
	return model.Relation{}, decline(request.Ambiguous, "%s are related to %s in more than one way.",
		describe.Capitalize(outerNoun), innerNoun).WithChoices("Give one of these roles as via", roles)
}

// getKey returns the columns on which the two sides of relation meet, if outer is its outer table.
func getKey(relation model.Relation, outer *model.Table) []*model.Column {
	path := slices.Concat(relation.Prefix, relation.Outer)
	if len(relation.Inner) > 0 && !relation.IsLink {
		path = relation.Inner
	}
	if len(path) == 0 {
		return outer.GetEntityKey()
	}
	if key := path[len(path)-1].To.BusinessKey; len(key) > 0 && !relation.ByVersion {
		return key
	}
	return path[len(path)-1].ToColumns
}

// readOuterKey returns the SQL of the key of relation in the rows of its outer table.
func (r *rows) readOuterKey(relation model.Relation) []string {
	path := relation.Prefix
	if !relation.IsLink {
		path = slices.Concat(path, relation.Outer)
	}
	return r.scope.ReadKey(path, getKey(relation, r.table))
}

// readInnerKey returns the SQL of the key of relation in the rows of its inner table. A link table is made distinct
// first, so that an inner row appears once for each key.
func (r *rows) readInnerKey(relation model.Relation) []string {
	key := getKey(relation, r.table)
	if !relation.IsLink {
		return r.scope.ReadKey(relation.Inner, key)
	}
	b := r.bridgeFor(relation.Inner)
	r.link = relation
	return lists.Map(b.scope.ReadKey(relation.Outer, key), b.addColumn)
}

// needsOwnLinkRow reports whether k, which reads the many side, is about any row of the link table rather than the
// one that relates the rows to the outer table. That is so if k leads back to the outer table, as in "products in an
// order that has tea".
func (r *rows) needsOwnLinkRow(k *condition) bool {
	outer := r.link.Outer
	return r.link.IsLink && (k.step != nil || slices.ContainsFunc(r.listFields(k), func(f model.Field) bool {
		path := r.route(f).Path
		return len(path) >= len(outer) && slices.Equal(path[:len(outer)], outer)
	}))
}

// writeRelated returns the predicate that a row has a related row which passes the group k.
func (r *rows) writeRelated(k *condition) string {
	relation, err := r.selectRelation(k.related, k.via,
		model.FilterShortest(r.FindRelations(r.table, k.related, k.via)))
	if err != nil {
		r.recordError(err)
		return "NULL"
	}
	needsDate := slices.ContainsFunc(k.members, (*condition).usesDate)
	inner, err := r.newTableRows(k.related, k.related.Time, k.getDateSpan(), needsDate)
	if err != nil {
		r.recordError(err)
		return "NULL"
	}
	inner.isSemiJoin = true
	if len(relation.ListEdges()) == 0 { // the row itself
		inner.scope, inner.joins, inner.aliases = r.scope, r.joins, r.aliases
		inner.bindClock()
		predicate := k.writeGroup(inner.writePredicate, inner.writePeriod(k))
		r.joins = inner.joins
		return predicate
	}
	relation.ByVersion = len(relation.Inner) == 0 && !k.isActive
	if len(relation.Inner) > 0 && !relation.IsLink && !k.isActive {
		inner.keepEntityRows(k.members)
	}
	innerKeys := inner.readInnerKey(relation)
	if k.isAny {
		inner.where = append(inner.where, k.writeGroup(inner.writePredicate, nil))
	} else {
		for _, member := range k.members {
			r.recordError(inner.filter(member))
		}
	}
	inner.where = append(inner.where, inner.writePeriod(k)...)
	if len(relation.Outer) > 0 && len(relation.Inner) > 0 && !relation.IsLink {
		r.note("%s and %s are related by having the same %s.", describe.Capitalize(describe.Pluralize(r.table.Noun)),
			describe.Pluralize(k.related.Noun), getKey(relation, r.table)[0].Table.Noun)
	}
	return r.writeSemiJoin(inner.toBlock(), innerKeys, r.readOuterKey(relation), equalOperator)
}

// writeManySide returns the predicate that a row has a partner, at the start of back, that passes k.
func (r *rows) writeManySide(k *condition, back model.Path) string {
	if k.hasAggregate() || k.usesDate() {
		r.recordError(
			unanswerable("A filter on %s cannot also read a metric or the date of %s. Use a condition with related.",
				back[0].From.Short, describe.Pluralize(r.table.Noun)),
		)
		return "NULL"
	}
	inner := r.newRows(&source{table: back[0].From, isListed: true}, slice{})
	inner.isSemiJoin, inner.outer, inner.back = true, r, back
	inner.where = []string{inner.writeAtom(k)}
	relation := model.Relation{Inner: back}
	innerKeys := inner.readInnerKey(relation)
	return r.writeSemiJoin(inner.toBlock(), innerKeys, r.readOuterKey(relation), equalOperator)
}

// findKeyField returns the candidate of key that the rows reach best. It is zero if the key is a period, or if they
// reach none.
func (r *rows) findKeyField(key stepKey) model.Field {
	if r.outer != nil {
		return r.outer.findKeyField(key)
	}
	candidates := lists.Filter(
		key.candidates,
		func(f model.Field) bool { return f != model.Field{} && len(r.Routes(r.table, f)) > 0 },
	)
	candidates = lists.FilterOrAll(candidates, func(f model.Field) bool { return !r.isManySide(f) })
	if len(candidates) == 0 {
		return model.Field{}
	}
	return candidates[0]
}

// writeMembership returns the predicate that a row's entity or groupings are in the result of found.
func (r *rows) writeMembership(found *step) string {
	var innerKeys, outerKeys []string
	operator := equalOperator
	for _, key := range found.keys {
		var outerKey string
		switch f := r.findKeyField(key); {
		case r.table == found.table:
			return "TRUE"
		case f != model.Field{}:
			if outerKey = r.readField(f); f.Column != nil && f.Column.HasClock() && key.column.Type.Kind == sql.Date {
				outerKey = r.Clock(f.Column, outerKey).Day()
			}
		case key.grain != "":
			outerKey = r.PeriodStart(key.grain, r.clock.Day())
		default:
			r.recordError(unanswerable("%s cannot be filtered by %s: no join in the catalog leads to its %s.",
				describe.Capitalize(r.label()), found.reading.FormatPhrase(), found.table.Noun))
			return "NULL"
		}
		if key.isNullable {
			operator = nullSafeOperator
		}
		innerKeys = append(innerKeys, model.Name(found.table.Short, key.column.Def.Name))
		outerKeys = append(outerKeys, outerKey)
	}
	return r.writeSemiJoin(&block{from: found.table.SQL()}, innerKeys, outerKeys, operator)
}

// readAttribute returns the SQL of the aggregate e over the rows that are related to each row.
func (r *rows) readAttribute(e *expression) (string, error) {
	g := &grouping{Name: "key", Label: r.table.Noun, relations: map[*model.Table]model.Relation{}}
	var outerKeys []string
	for _, aggregate := range e.metric.Aggregates() {
		relation, err := r.relateAggregate(e, aggregate)
		if err != nil {
			return "", err
		}
		keys := r.readOuterKey(relation)
		if outerKeys != nil && !slices.Equal(keys, outerKeys) {
			return "", unanswerable(
				"The parts of %s are related to %s by different keys.",
				e.label,
				describe.Pluralize(r.table.Noun),
			)
		}
		g.relations[aggregate.Table], outerKeys = relation, keys
	}
	for i := range outerKeys {
		g.keys = append(g.keys, fmt.Sprint("key_", i+1))
	}
	c := r.newCompiler(request.Request{})
	c.parts, c.groupings, c.spans = r.parts, []*grouping{g}, []calendar.Span{{}}
	if l := r.listing; l != nil {
		c.spans[0] = l.inheritedSpan
		c.conditions = lists.Filter(l.inherited, func(k *condition) bool {
			return lists.All(r.listFields(k), func(f model.Field) bool {
				return lists.All(
					e.listBases(),
					func(base *model.Table) bool { return f.Part == nil && base.Reaches(f.Column.Table) },
				)
			})
		})
	}
	operator := equalOperator
	if r.table.IsDerived() && slices.Contains(e.listBases(), r.table) {
		operator = nullSafeOperator
	}
	return r.joinAggregate(c, e, outerKeys, operator)
}

// joinAggregate joins the aggregate e by the groupings of inner, whose keys match outerKeys, and returns its SQL.
func (r *rows) joinAggregate(inner *compiler, e *expression, outerKeys []string, operator string) (string, error) {
	aggregated, err := inner.valueOf(e, view{})
	if err != nil {
		return "", err
	}
	if err := inner.checkCoverage(); err != nil {
		return "", err
	}
	b, err := inner.combine(nil, inner.groupings)
	if err != nil {
		return "", err
	}
	query := b.query(append(b.items(keysOf(inner.groupings), nil), as(aggregated(b), "value")))
	reference := model.Name(r.joinSubquery(query, outerKeys, operator), "value")
	if e.isFlow {
		return "COALESCE(" + reference + ", 0)", nil
	}
	return reference, nil
}

// relateAggregate returns the relation between the rows and those of aggregate, which is part of e.
func (r *rows) relateAggregate(e *expression, aggregate *model.Metric) (model.Relation, error) {
	relations := lists.FilterOrAll(r.FindRelations(r.table, aggregate.Table, e.via), model.Relation.IsChild)
	relation, err := r.selectRelation(aggregate.Table, e.via, relations)
	if err != nil {
		return relation, err
	}
	entities := describe.Pluralize(r.table.Noun)
	if len(relation.ListEdges()) == 0 {
		if aggregate.Implied && !aggregate.Nature.IsAmount() {
			return relation, unanswerable(
				"%s would be taken over each single %s. To take it over all %s, compute it in a step.",
				describe.Capitalize(e.label), r.table.Noun, entities)
		}
		if len(r.table.Key) == 0 {
			return relation, unanswerable("%s has no primary key, so %s cannot be taken for each row.",
				r.table.Short, e.label)
		}
	}
	if aggregate.Nature != model.Sum {
		return relation, nil
	}
	shared := slices.Concat(relation.Prefix, relation.Outer)
	if relation.IsLink {
		shared = slices.Concat(relation.Prefix, relation.Inner)
	}
	isOneToOne, err := r.isOneToOne(shared)
	if err == nil && !isOneToOne {
		err = unanswerable("%s cannot be taken for each %s: one %s can belong to several %s, and would count in each.",
			describe.Capitalize(e.label), r.table.Noun, aggregate.Table.Noun, entities)
	}
	return relation, err
}
