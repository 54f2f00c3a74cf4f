package english

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A located predicate has the path that remains from the current table to its own.
type located struct {
	*predicate
	path joinPath
}

// lowerPredicates returns filters on the rows of base. Predicates beyond the same one-to-many join must be true of
// the same related row.
func (b *builder) lowerPredicates(base *model.Table, predicates []*predicate) (filters []request.Filter) {
	var paths []located
	var mentions []*predicate
	for _, p := range predicates {
		if isPeriod(p) && p.value == nil && !b.isRejected {
			p = p.withValue(b.chooseDate(base, predicates, p.start, false))
		}
		switch {
		case b.isRejected:
			return nil
		case p.kind == existsPredicate:
			mentions = append(mentions, p)
		case p.isThreshold() || p.kind == anyPredicate || p.kind == notPredicate && base.Reaches(p.getTable()) ||
			b.isCommonField(p):
			paths = append(paths, located{predicate: p})
		case p.getTable() == nil:
			paths = append(paths, located{predicate: p})
		default:
			paths = append(paths, located{p, b.choosePath(base, p.getTable(), getRole(p), p.start)})
			if paths[len(paths)-1].path.findReverseHop() >= 0 && b.isRowTestOfMetric(p) &&
				(b.listed == nil || b.isCurated() || b.isSummedMoney(p.value.getColumn())) {
				b.reject()
			}
		}
	}
	for _, p := range mentions {
		table := p.getTable()
		if p.value.edge != nil {
			table = p.value.edge.From
		}
		isCovered := base.Reaches(table) || slices.Contains(b.bases, table) && base == b.bases[0] ||
			slices.ContainsFunc(paths, func(other located) bool {
				return slices.ContainsFunc(other.path, func(h hop) bool { return h.getTarget() == table })
			})
		if isCovered && b.getMentionedFilter(p, base) == nil {
			b.usedTables = lists.AppendUnique(b.usedTables, table)
			continue
		}
		paths = append(paths, located{p, b.choosePath(base, table, "", p.start)})
		if !isCovered {
			b.note("exists", p.value.getClass(), b.getClassBefore(p.start))
			b.note("exists")
		}
	}
	return b.lowerLocated(base, paths)
}

func getRole(p *predicate) string {
	switch {
	case p.value == nil:
		return ""
	case p.value.edge != nil:
		return p.value.edge.Role
	}
	return p.value.field.Role
}

// isCommonField reports whether aggregates of several tables each have their own route to a predicate's field.
func (b *builder) isCommonField(p *predicate) bool {
	return len(b.bases) > 1 && b.listed == nil && p.kind == comparePredicate && p.value.getColumn() != nil &&
		lists.All(b.bases, func(base *model.Table) bool { return len(b.Routes(base, p.value.field)) == 1 })
}

func (b *builder) lowerLocated(base *model.Table, predicates []located) (filters []request.Filter) {
	for len(predicates) > 0 && !b.isRejected {
		first := predicates[0]
		index := first.path.findReverseHop()
		if index < 0 {
			if filter, isDirect := b.lowerDirect(base, first); isDirect {
				filters, predicates = append(filters, filter...), predicates[1:]
				continue
			}
			index = 0
		} else if index > 0 {
			index = selectIf(len(b.findPaths(base, first.path[index-1].To)) > 1, 0, index-1)
		}
		prefix, last := first.path[:index+1], first.path[index]
		var inner, rest []located
		for _, p := range predicates {
			if len(p.path) > index && slices.Equal(p.path[:index+1], prefix) {
				inner = append(inner, located{p.predicate, p.path[index+1:]})
			} else {
				rest = append(rest, p)
			}
		}
		condition := request.Condition{
			Related: last.getTarget().Def.Name, Filters: b.lowerLocated(last.getTarget(), inner),
		}
		if len(lists.Filter(slices.Concat(last.From.Edges, last.To.Edges), func(e *model.Edge) bool {
			return e.To == last.To && e.From == last.From || e.To == last.From
		})) > 1 {
			condition.Via = last.Role
		}
		filters, predicates = append(filters, b.addCondition(condition)), rest
	}
	slices.SortStableFunc(filters, func(x, y request.Filter) int {
		return cmp.Compare(len(y.Values), 0) - cmp.Compare(len(x.Values), 0)
	})
	return filters
}

func (b *builder) addCondition(condition request.Condition) request.Filter {
	condition.Name = b.newName("condition")
	b.result.Conditions = append(b.result.Conditions, condition)
	return request.Filter{Field: condition.Name}
}

// combineFilters returns one filter that is true where all, or any, of the filters are.
func (b *builder) combineFilters(filters []request.Filter, isAny bool) request.Filter {
	switch len(filters) {
	case 0:
		b.reject()
		return request.Filter{}
	case 1:
		return filters[0]
	}
	return b.addCondition(request.Condition{Filters: filters, Any: isAny})
}

// negateFilter returns a filter that keeps exactly the rows that a filter does not.
func (b *builder) negateFilter(filter request.Filter) request.Filter {
	if op := cmp.Or(filter.Op, request.In); op == request.In || op == request.NotIn || op == request.IsNull ||
		op == request.NotNull {
		filter.Op, _ = reverseOp(op)
		return filter
	}
	return request.Filter{
		Field: b.addCondition(request.Condition{Filters: []request.Filter{filter}}).Field, Op: request.NotIn,
	}
}

// lowerDirect lowers a predicate whose path is many-to-one. It returns false if no field name follows that path.
func (b *builder) lowerDirect(base *model.Table, p located) ([]request.Filter, bool) {
	var filter request.Filter
	switch p.kind {
	case existsPredicate:
		metric := b.getMentionedFilter(p.predicate, nil)
		if metric == nil {
			return nil, true
		}
		filter.Field = metric.Def.Name
		b.addFacet(filterFacet, filter.Field)
	case activePredicate:
		period := toPeriod(p.period.Span)
		filter = b.addCondition(request.Condition{Active: true, From: period.From, To: period.To})
		b.addFacet(filterFacet, "active"+period.From+period.To)
		// Any other period or grain would go by the start date, and so count the rows that began in it.
		if b.result.Grain != "" || b.result.From+b.result.To != "" || len(p.path) > 0 {
			b.reject()
		}
	case termPredicate:
		filter.Field = p.term.Def.Term
		b.addFacet(filterFacet, filter.Field)
	case anyPredicate:
		filter = b.combineFilters(lists.Map(p.children, func(child *predicate) request.Filter {
			return b.combineFilters(b.lowerPredicates(base, []*predicate{child}), false)
		}), true)
		b.addFacet(filterFacet, "or")
	case notPredicate:
		filter = b.lowerNegation(base, p.children[0])
	case scopePredicate:
		if len(p.path) > 0 && p.value.kind == entityValue {
			return nil, false
		}
		filter = b.lowerScope(base, p.predicate)
	case stepPredicate:
		if filter.Field, filter.Op = strings.Join(p.literals, ""), p.op; p.step != nil {
			filter.Field = b.addStep(p.step).Name
		}
	case periodPredicate:
		return b.lowerDirect(base, located{b.toDateComparison(p.predicate), p.path})
	case comparePredicate:
		return b.lowerComparison(base, p)
	default:
		b.reject()
	}
	return []request.Filter{filter}, true
}

func (b *builder) lowerNegation(base *model.Table, child *predicate) request.Filter {
	b.addFacet(filterFacet, "not")
	if op, isReversible := reverseOp(child.op); child.kind == comparePredicate && isReversible &&
		child.op != request.NotNull {
		reversed := *child
		reversed.op = op
		return b.combineFilters(b.lowerPredicates(base, []*predicate{&reversed}), false)
	}
	return b.negateFilter(b.combineFilters(b.lowerPredicates(base, []*predicate{child}), false))
}

// lowerScope lowers the test that an entity has related rows, or that a field's value is among those of some rows.
func (b *builder) lowerScope(base *model.Table, p *predicate) request.Filter {
	b.addFacet(filterFacet, "scope"+string(p.op))
	var filter request.Filter
	if p.value.kind == entityValue {
		bases := b.bases
		b.bases = nil
		filter, b.bases = b.combineFilters(b.lowerPredicates(p.value.table, p.children), false), bases
	} else {
		step := b.addStep(&query{
			nouns: []*value{p.value}, predicates: slices.Clone(p.children), isListing: true, isDistinct: true,
		})
		filter = request.Filter{
			Field: b.nameField(base, p.value.field), Other: step.Name + "." + p.value.getColumn().Def.Name,
		}
	}
	if p.op == request.NotIn {
		return b.negateFilter(filter)
	}
	return filter
}

func (b *builder) lowerComparison(base *model.Table, p located) ([]request.Filter, bool) {
	subject := p.value
	if subject == nil || b.isRejected {
		b.reject()
		return nil, true
	}
	if len(p.path) > 0 && subject.getColumn() != nil {
		field, isNamed := b.findFieldOnPath(base, p.path, subject.getColumn())
		if !isNamed {
			return nil, false
		}
		subject = newField(field)
	}
	filter := request.Filter{
		Field: b.nameValue(subject, base), Op: selectIf(p.op == request.In, "", p.op), Values: p.literals,
	}
	switch {
	case p.step != nil:
		if step := b.addStep(p.step); !b.isRejected {
			filter.Other = step.Name + "." + step.Metrics[0]
		}
		if p.other.factor != "" {
			product := request.Measure{Name: b.newName("multiple"), Function: request.Multiply,
				Operands: []string{filter.Other, p.other.factor}}
			filter.Other, b.result.Measures = product.Name, append(b.result.Measures, product)
		}
	case p.hint == "share":
		if b.listed != nil || len(b.result.GroupBy) == 0 {
			b.reject()
		}
		b.result.Calculations = append(b.result.Calculations,
			request.Calculation{Kind: request.Share, Metric: filter.Field})
		filter.Field += "_share"
	case p.other != nil && p.other.isAggregated() && p.hint != "row" ||
		p.other != nil && p.other.kind == fieldValue && !b.isReachable(base, p.other.field):
		b.reject()
	case p.other != nil:
		filter.Other = b.nameValue(p.other, base)
	case p.op == request.NotNull:
		filter.Op, filter.Values = b.resolvePresence(subject.getColumn())
	}
	b.addFacet(filterFacet, getFacet(subject)+string(filter.Op)+strings.Join(p.literals, ",")+
		selectIf(p.other != nil, "other", ""))
	return []request.Filter{filter}, true
}

// resolvePresence returns the comparison that "with a discount" or "discontinued" means for a column's type.
func (b *builder) resolvePresence(column *model.Column) (request.Op, []string) {
	switch class := newColumn(column).getClass(); {
	case b.personal[column]:
	case column.IsBoolean():
		b.note("presence", "flag")
		return "", []string{"true"}
	case class == "number":
		name := column.Words()
		isFlag := words.IsPast(name[0].Text) && len(name) == 1 ||
			slices.Contains([]string{"is", "has"}, name[0].Text) || hasToken(column, "flag") || hasToken(column, "yn")
		b.note("presence", selectIf(isFlag, "flag", "number"))
		return selectIf(isFlag, "", request.Above), []string{selectIf(isFlag, "1", "0")}
	case b.yesValues[column] != nil:
		b.note("presence", "flag")
		return "", b.yesValues[column]
	}
	b.note("presence", "other")
	return request.NotNull, nil
}
