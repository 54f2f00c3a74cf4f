package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A slice is one of the periods, with one of the compared conditions if there are any.
type slice struct {
	span calendar.Span
	only *condition
}

// slices returns the slices that tell the groupings' comparisons apart.
func (c *compiler) slices(groupings []*grouping) []slice {
	compared := []*condition{nil}
	if slices.ContainsFunc(groupings, func(g *grouping) bool { return g.compared }) {
		compared = c.compared
	}
	var all []slice
	for _, span := range c.spans {
		for _, only := range compared {
			all = append(all, slice{span, only})
		}
	}
	return all
}

// rows builds the FROM and WHERE of one source in one slice. Each row of the source's table appears
// at most once in a group.
type rows struct {
	*compiler
	*source
	slice

	span    calendar.Span // that of the slice, within that of the source's part
	scope   *model.Scope
	clock   model.Clock
	where   []string
	bridges []*bridge
	joins   []string          // to subqueries
	aliases map[string]string // of those subqueries, by their text and keys

	listing       *listing       // set for the rows that a request lists
	hasOneVersion bool           // each entity of a table of versions has one row
	isSemiJoin    bool           // only their existence matters, so they may repeat
	link          model.Relation // set if a link table relates the rows to an outer table
	// outer is set if fields are looked up from its table, which back leads to.
	outer *rows
	back  model.Path
}

// A bridge reads the many side of a join. It is made distinct before it is joined, so that it cannot
// repeat a row.
type bridge struct {
	back    model.Path
	scope   *model.Scope
	name    string
	joins   []string
	where   []string
	columns []string // those that are grouped by
	absent  bool     // rows pass where they have no partner in it
}

func (c *compiler) newRows(s *source, in slice) *rows {
	r := &rows{
		compiler: c, source: s, slice: in, span: s.restrictSpan(in.span), scope: model.NewScope(s.table),
		aliases: map[string]string{},
	}
	r.bindClock()
	return r
}

func (r *rows) bindClock() {
	if r.needsDate {
		r.clock = r.Clock(r.date.Column, r.scope.Column(r.path, r.date.Column))
	}
}

// newTableRows returns the rows of table where no metric aggregates them. The caller applies span.
func (c *compiler) newTableRows(
	table *model.Table,
	date model.Field,
	span calendar.Span,
	needsDate bool,
) (*rows, error) {
	s := &source{table: table, date: date, needsDate: needsDate || !span.IsAll(), isListed: true}
	if s.needsDate {
		if err := c.findExtent(s); err != nil {
			return nil, err
		}
		if err := c.checkSpan(s, span); err != nil {
			return nil, err
		}
	}
	return c.newRows(s, slice{span: span}), nil
}

// checkRoutes declines a field that the source's table does not reach in exactly one way.
func (r *rows) checkRoutes(fields ...model.Field) error {
	for _, f := range fields {
		switch routes := r.Routes(r.table, f); {
		case f.Part != nil && f.Part.Clock && !r.date.Column.HasClock():
			return unanswerable("%s goes by a date that has no time of day.", describe.Capitalize(r.label()))
		case len(routes) == 0 && (r.isListed || r.table.IsDerived()):
			return unanswerable("No join in the catalog leads from %s to %s.",
				describe.Pluralize(r.table.Noun), r.Label(f))
		case len(routes) == 0:
			return unanswerable("%s cannot be split or filtered by %s: no join in the catalog leads there from %s.",
				describe.Capitalize(r.label()), r.Label(f), r.table.Short).
				WithChoices("It can be split by", r.alternatives(r.leaves[0].metric))
		case len(routes) > 1:
			return decline(request.Ambiguous, "%s reaches %s in more than one way.", describe.Capitalize(r.label()),
				r.Label(f)).
				WithChoices("Say which you mean", lists.Map(r.Choices(r.table, f), r.Name))
		}
	}
	return nil
}

// route returns the route to a field that has passed checkRoutes.
func (r *rows) route(f model.Field) model.Route {
	if r.outer == nil {
		return r.Routes(r.table, f)[0]
	}
	route := r.outer.route(f)
	if route.IsMany() {
		return model.Route{Path: route.Path}
	}
	return model.Route{Path: slices.Concat(r.back, route.Path)}
}

func (r *rows) isManySide(f model.Field) bool {
	routes := r.Routes(r.table, f)
	return len(routes) > 0 && routes[0].IsMany()
}

func (r *rows) part(template string) string {
	return strings.ReplaceAll(template, "%s", r.clock.Local())
}

// read returns the SQL of e for each row.
func (r *rows) read(e *expression) string { return r.writeExpression(e, r.readLeaf) }

func (r *rows) readLeaf(e *expression) string {
	switch {
	case e.output != nil:
		r.recordError(unanswerable("%s is a calculated column, which has no value for a row.",
			describe.Capitalize(e.label)))
		return "NULL"
	case e.partitioned != nil:
		reference, err := r.readPartitioned(e)
		r.recordError(err)
		return reference
	case e.metric != nil:
		reference, err := r.readAttribute(e)
		r.recordError(err)
		return reference
	case isOutsideStep(e.field, []*model.Table{r.table}):
		return r.writeScalar(e.field.Column)
	}
	return r.readField(e.field)
}

func (r *rows) readField(f model.Field) string {
	if err := cmp.Or(r.outer, r).checkRoutes(f); err != nil {
		r.recordError(err)
		return "NULL"
	}
	switch route := r.route(f); {
	case f.Part != nil:
		return r.part(f.Part.SQL)
	case route.IsMany():
		r.recordError(unanswerable("One %s can have several values of %s. Aggregate them, or take the rows of %s.",
			r.table.Noun, r.Label(f), route.Back[0].From.Short))
		return "NULL"
	default:
		return r.scope.Column(route.Path, f.Column)
	}
}

// shown returns the SQL of a column of the field's table, to be grouped by.
func (r *rows) shown(f model.Field, column *model.Column) string {
	route := r.route(f)
	if !route.IsMany() {
		return r.scope.Column(route.Path, column)
	}
	r.note("A row of %s can count in several groups, so they do not add up to the total.", r.table.Short)
	b := r.bridgeFor(route.Back)
	return b.addColumn(b.scope.Column(route.Path, column))
}

// addColumn adds the SQL reference to the bridge's outputs, and returns the SQL that reads it.
func (b *bridge) addColumn(reference string) string {
	b.columns = append(b.columns, reference)
	return model.Name(b.name, fmt.Sprint("value_", len(b.columns)))
}

func (r *rows) findBridge(back model.Path) *bridge {
	for _, b := range r.bridges {
		if !b.absent && slices.Equal(b.back, back) {
			return b
		}
	}
	return nil
}

func (r *rows) bridgeFor(back model.Path) *bridge {
	if b := r.findBridge(back); b != nil {
		return b
	}
	return r.addBridge(back)
}

func (r *rows) addBridge(back model.Path) *bridge {
	b := &bridge{
		back:  back,
		scope: model.NewScope(back[0].From),
		name:  r.freeName(fmt.Sprintf("%s_matches_%d", back[0].From.Short, len(r.bridges)+1)),
	}
	r.bridges = append(r.bridges, b)
	return b
}

// listRowFields returns the fields that e reads from each row, which leaves out the scalars of steps.
func (r *rows) listRowFields(e *expression) []model.Field {
	return lists.Filter(e.listFields(), func(f model.Field) bool { return !isOutsideStep(f, []*model.Table{r.table}) })
}

// listFields returns the fields that k reads from each row. It returns none for a group.
func (r *rows) listFields(k *condition) []model.Field {
	switch {
	case k.term != nil:
		return k.term.Predicate.Slots
	case k.step != nil:
		return lists.Filter(lists.Map(k.step.keys, r.findKeyField), func(f model.Field) bool {
			return f != model.Field{}
		})
	}
	return append(r.listRowFields(k.left), r.listRowFields(k.right)...)
}

// findManySide returns the path back from the many side that k reads, or nil if it reads none.
func (r *rows) findManySide(k *condition) (back model.Path, err error) {
	fields := r.listFields(k)
	if err := r.checkRoutes(fields...); err != nil {
		return nil, err
	}
	for _, f := range fields {
		if route := r.route(f); route.IsMany() {
			if back != nil && !slices.Equal(back, route.Back) {
				return nil, unanswerable("%s cannot be filtered by %s.", describe.Capitalize(r.label()), k.formatName())
			}
			back = route.Back
		}
	}
	return back, nil
}

// filter adds a condition. Call it after the groupings are read.
func (r *rows) filter(k *condition) error {
	back, err := r.findManySide(k)
	switch {
	case err != nil:
		return err
	case back != nil && !k.hasAggregate() && !k.usesDate() && !r.needsOwnLinkRow(k):
		return r.filterMany(k, back)
	case back == nil && k.dropsNull() && len(r.listRowFields(k.left)) > 0:
		r.scope.Require(r.route(k.left.field).Path)
	}
	r.where = append(r.where, r.writePredicate(k))
	return r.err
}

// writePredicate returns the SQL of k for each row. It may be NULL where k does not hold.
func (r *rows) writePredicate(k *condition) string {
	switch {
	case r.err != nil:
		return "NULL"
	case k.related != nil:
		return k.applyNegation(r.writeRelated(k))
	case k.isGroup:
		r.recordError(r.checkSpan(r.source, k.getDateSpan()))
		return k.applyNegation(k.writeGroup(r.writePredicate, r.writePeriod(k)))
	}
	switch back, err := r.findManySide(k); {
	case err != nil:
		r.recordError(err)
		return "NULL"
	case back != nil && k.op == request.NotIn:
		return k.applyNegation(r.writeManySide(k.toPositive(), back))
	case back != nil:
		return r.writeManySide(k, back)
	}
	return r.writeAtom(k)
}

// writeAtom returns the SQL of a term, membership or comparison whose fields are all on the one side.
func (r *rows) writeAtom(k *condition) string {
	switch {
	case k.term != nil:
		return k.applyNegation(k.term.Predicate.Fill(r.readField))
	case k.step != nil:
		return k.applyNegation(r.writeMembership(k.step))
	}
	return r.writeComparison(k, []*model.Table{r.table}, r.readLeaf)
}

// filterMany keeps the rows that have a partner that passes. An exclusion keeps those with no partner
// that it names, unless the partners are being grouped by.
func (r *rows) filterMany(k *condition, back model.Path) error {
	b := r.findBridge(back)
	if k.op == request.NotIn && (b == nil || len(b.columns) == 0) {
		if !r.isListed && slices.ContainsFunc(r.sources,
			func(s *source) bool { return s.table.Reaches(back[0].From) }) {
			return decline(
				request.Ambiguous,
				"This exclusion would drop single rows of %s but whole rows of %s, so the numbers "+
					"would not match. Ask for them one at a time.",
				back[0].From.Short,
				r.table.Short,
			)
		}
		b, k = r.addBridge(back), k.toPositive()
		b.absent = true
		r.note("Only %s with no such row in %s are counted.", r.table.Short, back[0].From.Short)
	} else if b = r.bridgeFor(back); !r.isListed {
		r.note("Each row of %s with a matching row in %s is counted once, in full.", r.table.Short, back[0].From.Short)
	}
	inner := r.newRows(&source{table: back[0].From, isListed: true}, slice{})
	inner.scope, inner.joins, inner.outer, inner.back = b.scope, b.joins, r, back
	b.where = append(b.where, inner.writeAtom(k))
	b.joins = inner.joins
	return r.err
}

// writeSpan returns the conditions that a row's date is in span.
func (r *rows) writeSpan(span calendar.Span) []string { return r.clock.Within(span) }

// within keeps the rows whose date is in a span.
func (r *rows) within(span calendar.Span) {
	if !span.IsAll() {
		r.scope.Require(r.path)
		r.where = append(r.where, r.writeSpan(span)...)
	}
}

// from returns the FROM clause without its keyword, once its keys are known to hold.
func (r *rows) from() (string, error) {
	var bridges strings.Builder
	for _, b := range r.bridges {
		keepsCurrent := slices.ContainsFunc(r.leaves, func(l *leaf) bool { return l.metric.KeepsCurrent() })
		if keepsCurrent && len(r.table.BusinessKey) == 0 {
			many := b.back[0].From.Short
			return "", unanswerable(
				"%s counts only the current rows of %s, but %s may point to earlier ones. "+
					"That needs a metric on %[3]s.",
				describe.Capitalize(r.label()),
				r.table.Short,
				many,
			)
		}
		bridges.WriteString(r.joinBridge(b, keepsCurrent || r.hasOneVersion || r.active != ""))
	}
	from := r.scope.From() + bridges.String() + strings.Join(r.joins, "")
	if r.isSemiJoin {
		return from, nil
	}
	return from, r.checkKeys(r.table, r.scope.Edges())
}

// joinBridge returns the join to b. With byEntity, a row matches the partners of every version of its entity.
func (r *rows) joinBridge(b *bridge, byEntity bool) string {
	key := b.back[len(b.back)-1].ToColumns
	if byEntity && len(r.table.BusinessKey) > 0 {
		key = r.table.BusinessKey
	}
	var items, on []string
	for i, reference := range b.scope.ReadKey(b.back, key) {
		name := fmt.Sprint("key_", i+1)
		items = append(items, reference+" AS "+name)
		on = append(on, model.Name(b.name, name)+" = "+r.scope.Column(nil, key[i]))
	}
	for i, column := range b.columns {
		items = append(items, fmt.Sprint(column, " AS value_", i+1))
	}
	keyword := "\nJOIN "
	if b.absent {
		keyword = "\nLEFT JOIN "
		r.where = append(r.where, model.Name(b.name, "key_1")+" IS NULL")
	}
	query := "SELECT DISTINCT " + strings.Join(items, ", ") + "\nFROM " + b.scope.From() + strings.Join(b.joins, "") +
		sqlClause("WHERE", " AND ", b.where)
	return keyword + nested(query, b.name) + " ON " + strings.Join(on, " AND ")
}
