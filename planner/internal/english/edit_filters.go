package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// isAbout reports whether a filter or grouping of the earlier request is on a noun.
func (e *editor) isAbout(name string, noun *value) bool {
	column := e.findField(name).Column
	if term := e.Term(name); term != nil && len(term.Predicate.Slots) == 1 {
		column = term.Predicate.Slots[0].Column
	}
	if condition := lists.Find(e.result.Conditions,
		func(c request.Condition) bool { return c.Name == name }); condition.Name != "" {
		return slices.ContainsFunc(condition.Filters, func(filter request.Filter) bool {
			return e.isAbout(filter.Field, noun)
		})
	}
	if step := lists.Find(e.result.Steps,
		func(step request.Request) bool { return step.Name == name }); step.Name != "" {
		return slices.ContainsFunc(step.GroupBy, func(field string) bool { return e.isAbout(field, noun) }) ||
			noun.getColumn() != nil && noun.getColumn() == noun.getTable().Naming() &&
				e.FindTable(step.Entity) == noun.getTable()
	}
	return column != nil && (column == noun.getColumn() ||
		noun.kind == entityValue && column.Table == noun.table && column == noun.table.Naming())
}

func (e *editor) removeFilters(accept func(request.Filter) bool) bool {
	count := len(e.result.Filters)
	e.result.Filters = slices.DeleteFunc(e.result.Filters, accept)
	return len(e.result.Filters) < count
}

// applyRemovals lifts filters and breakdowns: "all regions", "remove the late filter", "not just Oslo".
func (e *editor) applyRemovals() {
	r, markers := &e.result, e.listByRole("remove")
	var consumed []*item
	for _, clause := range e.listByRole(filterRole, mentionRole, groupRole) {
		isAfterMarker := slices.ContainsFunc(markers, func(marker *item) bool {
			return marker.end <= clause.start && marker.argument == ""
		})
		isAfterAll := clause.role == mentionRole && clause.value.isNoun() &&
			e.hasWord(clause.start-3, clause.start, "all", "every", "any")
		if (isAfterMarker || isAfterAll) && e.removeClause(clause) {
			consumed = append(consumed, clause)
			if isAfterAll && r.Entity == "" && e.hasWord(0, clause.start, "show", "compare", "list", "see", "every") &&
				e.chooseName("lifted", []string{"total", "breakdown"},
					e.listContexts(0, len(e.words))...) == "breakdown" {
				r.GroupBy = lists.AppendUnique(r.GroupBy, e.nameValue(clause.value, e.base))
			}
			e.note("edit", "removed", string(clause.role))
		} else if isAfterMarker && clause.role == filterRole && clause.predicate.getTable() != nil { // "drop Oslo"
			negated := clause.withRole(filterRole)
			negated.predicate = &predicate{kind: notPredicate, children: []*predicate{clause.predicate}}
			e.clauses[slices.Index(e.clauses, clause)], consumed = negated, append(consumed, nil)
		}
	}
	e.clauses = slices.DeleteFunc(e.clauses, func(clause *item) bool { return slices.Contains(consumed, clause) })
	for _, marker := range markers {
		switch {
		case marker.argument == "time":
			r.From, r.To, r.Periods = "", "", nil
		case marker.argument == "groups":
			// The total of a top three may be theirs or that of all, and the total of averages is no sum.
			e.isGuess = e.isGuess || e.isEarlierTruncated() || slices.ContainsFunc(r.Metrics, func(name string) bool {
				return e.Metric(name) == nil || e.Metric(name).Nature == model.Ratio
			})
			r.GroupBy, r.Grain, r.OrderBy, r.Limit, r.LimitPer, r.KeepTies = nil, "", nil, 0, nil, false
		case marker.argument == "all" && consumed == nil:
			r.Filters = nil
		case consumed == nil && len(markers) == 1:
			e.reject()
		}
	}
}

func (e *editor) removeClause(clause *item) bool {
	r := &e.result
	switch p := clause.predicate; {
	case p != nil && p.kind == termPredicate:
		return e.removeFilters(func(filter request.Filter) bool { return filter.Field == p.term.Def.Term })
	case p != nil && isPeriod(p):
		hadPeriod := r.From+r.To != ""
		r.From, r.To = "", ""
		return hadPeriod
	case p != nil:
		return p.value != nil && e.removeFilters(func(filter request.Filter) bool {
			return e.isAbout(filter.Field, p.value) &&
				(len(p.literals) == 0 || slices.Equal(filter.Values, p.literals) || len(filter.Values) == 0)
		})
	case clause.value.kind == grainValue:
		if r.Grain == "" || e.hasWord(clause.start-1, clause.start, "all") {
			r.From, r.To = "", ""
		}
		r.Grain = selectIf(e.hasWord(clause.start-1, clause.start, "all"), r.Grain, "")
		return true
	case e.removeFilters(func(filter request.Filter) bool { return e.isAbout(filter.Field, clause.value) }):
		return true
	}
	count := len(r.GroupBy)
	r.GroupBy = slices.DeleteFunc(r.GroupBy, func(name string) bool { return e.isAbout(name, clause.value) })
	return len(r.GroupBy) < count
}

// applyConditions replaces the period, and replaces or adds filters.
func (e *editor) applyConditions() {
	q, r := &query{}, &e.result
	if r.Entity == "" {
		q.aggregates = []*value{newAggregate(request.Count, &value{kind: entityValue, table: e.base})}
	}
	if len(r.Metrics) > 0 && e.Metric(r.Metrics[0]) != nil {
		e.lastQuantity = newMetric(e.Metric(r.Metrics[0]))
	}
	e.replaceBound()
	if e.addConditions(q); e.isRejected {
		return
	}
	isComparison := e.findByRole("versus") != nil && q.periods == nil && len(q.nouns) == 0
	var added []*predicate
	for _, p := range q.predicates {
		switch {
		case isPeriod(p) && p.value == nil && (r.Entity == "" || e.base.Time.Column != nil):
			e.applyPeriod(p, isComparison)
		case p.kind == existsPredicate && e.getMentionedFilter(p, e.base) == nil:
		case p.isThreshold() && r.Entity == "" && len(r.GroupBy) == 0 && r.Grain == "":
			e.reject()
		default:
			e.replaceFilter(p, isComparison)
			added = append(added, p)
		}
	}
	if q.periods != nil {
		r.From, r.To, r.Periods = "", "", lists.Map(q.periods, toPeriod)
	}
	e.checkExcludedValues(added)
	r.Filters = append(r.Filters, e.lowerPredicates(e.base, added)...)
	for _, noun := range q.nouns {
		r.GroupBy = lists.AppendUnique(r.GroupBy, e.nameValue(noun, e.base))
	}
	for _, p := range q.compared {
		r.Compare = append(r.Compare, e.combineFilters(e.lowerPredicates(e.base, []*predicate{p}), false))
	}
}

// checkExcludedValues declines a filter on a value that one of the request's metrics never counts.
func (e *editor) checkExcludedValues(predicates []*predicate) {
	for _, name := range e.result.Metrics {
		if metric := e.Metric(name); metric != nil && e.findByRole("share") == nil {
			if excluded, _ := e.findExcludedValues(metric, predicates); excluded != "" {
				e.decline(request.Unanswerable, "The metric %s leaves out %s.", metric.Label(), excluded)
			}
		}
	}
}

// replaceBound reads a bare number, as in "make that 500", as the new operand of the earlier request's one bound.
func (e *editor) replaceBound() {
	clause := lists.Find(e.clauses, func(c *item) bool { return c.rule == "implicit quantity" || c.role == limitRole })
	isBound := func(filter request.Filter) bool { return isInequality(filter.Op) && len(filter.Values) == 1 }
	boundCount := len(lists.Filter(e.result.Filters, isBound))
	if clause == nil || e.findByRole(showRole, groupRole, mentionRole, rankRole, "head", "sort") != nil {
		return
	}
	if clause.role == limitRole {
		e.isGuess = e.isGuess || boundCount > 0 && e.earlier.Limit > 0
		if boundCount == 0 || e.earlier.Limit > 0 {
			return
		}
	}
	if boundCount != 1 || clause.role != limitRole && clause.predicate.hint != "" && clause.predicate.hint != "money" {
		e.reject()
		return
	}
	literals := clause.literals
	if clause.predicate != nil {
		literals = clause.predicate.literals
	}
	e.result.Filters[slices.IndexFunc(e.result.Filters, isBound)].Values = literals
	e.clauses = lists.Filter(e.clauses, func(c *item) bool { return c != clause })
}

func isInequality(op request.Op) bool {
	return op == request.Above || op == request.AtLeast || op == request.Below || op == request.AtMost
}

// applyPeriod replaces the earlier period with p, sets p beside it, or makes p the baseline of its growth.
func (e *editor) applyPeriod(p *predicate, isComparison bool) {
	r, span, earlier := &e.result, p.period.Span, e.getEarlierSpan()
	isAdded := isComparison || e.hasCue("addition") && e.findByRole(showRole, groupRole) == nil
	isBaseline := e.findByRole("growth", "why") != nil && earlier.IsClosed() && span.IsClosed() &&
		p.period.Ends == nil &&
		e.hasWord(p.start-2, p.start+1, "from", "since", "on", "over", "than", "vs", "versus", "against", "to", "with")
	switch {
	case isBaseline && e.findByRole("why") != nil:
		r.From, r.To, r.Periods = "", "", []request.Period{toPeriod(span), toPeriod(earlier)}
		e.isGuess = e.isGuess || !span.From.Before(earlier.From)
	case isBaseline:
		e.growthLag = calendar.Distance(span.From, earlier.From)
		if !span.From.Before(earlier.From) || earlier.Back(e.growthLag) != span {
			e.reject()
		}
	case isAdded && r.Entity == "" && r.Periods != nil:
		r.Periods = lists.AppendUnique(slices.Clip(r.Periods), toPeriod(span))
	case isAdded && r.Entity == "" && earlier.IsClosed() && span.IsClosed():
		r.From, r.To, r.Periods = "", "", []request.Period{toPeriod(earlier), toPeriod(span)}
		e.isGuess = e.isGuess || earlier.Length() != span.Length()
	default:
		date, period := newField(e.base.Time), toPeriod(span)
		e.removeFilters(func(filter request.Filter) bool { return r.Entity != "" && e.isAbout(filter.Field, date) })
		r.From, r.To, r.Periods = period.From, period.To, nil
		e.isGuess = e.isGuess || isAdded || e.findByRole("growth", "why") != nil && p.period.Ends != nil
	}
}

// replaceFilter removes the earlier filters that p supersedes: those on its column, and those on a finer or coarser
// attribute of the same table where "what about" asks for another member.
func (e *editor) replaceFilter(p *predicate, isComparison bool) {
	subject := p.value
	switch {
	case p.kind == notPredicate:
		e.removeNegatedFilter(p.children[0])
		return
	case p.kind == comparePredicate && p.isThreshold() && subject.kind == metricValue:
		e.removeFilters(func(filter request.Filter) bool {
			return filter.Field == subject.metric.Def.Name && len(filter.Values) > 0
		})
		return
	case p.kind == termPredicate && len(p.term.Predicate.Slots) == 1:
		subject = newField(p.term.Predicate.Slots[0])
	}
	if subject == nil || subject.kind != fieldValue {
		return
	}
	isSameColumn := func(filter request.Filter) bool {
		return e.isAbout(filter.Field, subject) && filter.Op != request.NotNull
	}
	if isComparison || e.hasCue("addition") && e.findByRole(showRole, groupRole) == nil {
		e.extendValues(p, lists.Find(e.result.Filters, isSameColumn), isComparison)
	}
	for i, c := range e.result.Calculations {
		if slices.ContainsFunc(c.Of, isSameColumn) {
			e.result.Calculations[i].Of, p.kind = e.lowerPredicates(e.base, []*predicate{p}), existsPredicate
			p.value = &value{kind: entityValue, table: e.base}
			return
		}
	}
	if e.removeFilters(isSameColumn) {
		e.note("edit", "sameColumn")
		return
	}
	isSameTable := func(filter request.Filter) bool {
		column := e.findField(filter.Field).Column
		return column != nil && column.Table == subject.getTable() && filter.Op == "" && len(filter.Values) > 0
	}
	if slices.ContainsFunc(e.result.Filters, isSameTable) &&
		e.chooseName("editFilter", []string{"add", "replace"}, e.listContexts(0, len(e.words))...) == "replace" {
		e.removeFilters(isSameTable)
	}
}

// extendValues makes p also accept the values of the earlier filter on its column, as "Oslo too" asks. If that filter
// is no list of values, there is nothing to add to, and the reading is a guess.
func (e *editor) extendValues(p *predicate, earlier request.Filter, isComparison bool) {
	if p.op != request.In || earlier.Op != "" || len(earlier.Values) == 0 {
		e.isGuess = true
		return
	}
	p.literals = lists.AppendUnique(slices.Clone(earlier.Values), p.literals...)
	if isComparison {
		e.result.GroupBy = lists.AppendUnique(e.result.GroupBy, earlier.Field)
	}
}

// removeNegatedFilter removes an earlier filter that keeps only rows of which negated is true. With both, no row
// would pass.
func (e *editor) removeNegatedFilter(negated *predicate) {
	e.removeFilters(func(filter request.Filter) bool {
		if negated.kind == termPredicate {
			return filter.Op == "" && filter.Field == negated.term.Def.Term
		}
		return negated.kind == comparePredicate && negated.op == request.In && filter.Op == "" &&
			len(filter.Values) > 0 &&
			e.isAbout(filter.Field, negated.value) &&
			lists.All(filter.Values, func(text string) bool { return slices.Contains(negated.literals, text) })
	})
}
