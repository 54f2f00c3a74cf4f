package english

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// referToResult reads a question about the rows of the earlier result: "each of those", "the top one", "show me
// those orders". The earlier request becomes a step that selects them.
func (a *assembler) referToResult() request.Request {
	anaphor, step := a.findByRole("anaphor"), cloneRequest(*a.earlier)
	a.reserveNames(step)
	a.steps, step.Steps, step.Name = step.Steps, nil, a.newName("earlier")
	base := a.findBase(step)
	if base == nil || step.Verified != "" {
		a.reject()
		return request.Request{}
	}
	if len(step.GroupBy) == 0 && step.Entity == "" {
		return a.listEarlierRows(base)
	}
	noun := &value{kind: entityValue, table: base}
	if step.Entity == "" {
		field := a.findField(step.GroupBy[len(step.GroupBy)-1])
		if noun = newField(field); field.Column == nil || step.Grain != "" {
			a.reject()
			return request.Request{}
		}
	}
	hasContent := a.findByRole(showRole, groupRole, filterRole, rankRole, keyRole, mentionRole, "share") != nil
	if !hasContent && anaphor.argument == "" && !a.hasWord(0, 3, "list", "show", "which", "who", "see", "name") {
		a.reject()
		return request.Request{}
	}
	if anaphor.argument != "" {
		if anaphor.argument == "bottom" && step.Limit > 0 { // the last of the top three is not the last of all
			a.isGuess = true
		}
		if len(step.OrderBy) == 0 && len(step.Metrics) > 0 {
			step.OrderBy = []request.Order{{Field: step.Metrics[0], Desc: true}}
		}
		if step.Limit, step.KeepTies = 1, true; anaphor.argument == "bottom" && len(step.OrderBy) > 0 {
			step.OrderBy[0].Desc = !step.OrderBy[0].Desc
		}
	}
	a.steps = append(a.steps, step)
	mode := a.chooseName("reference", []string{"each", "total"}, a.words[anaphor.start].Text+anaphor.argument,
		"each:"+strconv.FormatBool(a.hasWord(0, len(a.words), "each", "which")))
	nounClause := &item{category: "Entity", start: anaphor.start, end: anaphor.end, meaning: meaning{value: noun},
		role: selectIf(mode == "each", showRole, mentionRole)}
	membership := &item{category: "Predicate", start: anaphor.start, end: anaphor.end, role: filterRole}
	membership.predicate = &predicate{kind: stepPredicate, value: noun, literals: []string{step.Name}}
	nounClause.category = selectIf(noun.kind == fieldValue, "Field", "Entity")
	index := slices.Index(a.clauses, anaphor)
	a.clauses = slices.Replace(a.clauses, index, index+1, nounClause, membership)
	if metric := a.Metric(lists.Find(step.Metrics, func(string) bool { return true })); metric != nil &&
		a.findByRole(groupRole) != nil &&
		!slices.ContainsFunc(a.clauses, func(c *item) bool { return c.role == showRole && c.value.isAggregated() }) {
		a.clauses = append(a.clauses, &item{category: "Metric", start: anaphor.start, end: anaphor.end, role: showRole,
			meaning: meaning{value: newMetric(metric)}})
	}
	q := a.buildQuery()
	if a.isRejected {
		return request.Request{}
	}
	if span := a.getEarlierSpan(); !span.IsAll() && !q.isListing && !slices.ContainsFunc(q.predicates, isPeriod) &&
		getGrain(q).getKey() != "year()" {
		q.predicates = append(q.predicates, newPeriod(span))
	}
	result := a.lowerQuery(q)
	result.Steps = a.steps
	a.noteShape(q)
	return result
}

// listEarlierRows lists the rows that the earlier request aggregated.
func (a *assembler) listEarlierRows(base *model.Table) request.Request {
	e := a.newEditor(base)
	r := &e.result
	if metric := a.Metric(r.Metrics[0]); metric != nil && metric.Condition != nil {
		r.Filters = append(r.Filters, request.Filter{Field: metric.Def.Name})
	}
	if r.Periods != nil || r.Compare != nil ||
		a.findByRole(showRole) == nil && !a.hasWord(0, 3, "list", "show", "which", "see", "name") {
		a.reject()
	}
	r.Entity, r.Metrics, r.Measures, r.Calculations, r.Grain, r.OrderBy, r.Limit = base.Def.Name, nil, nil,
		nil, "", nil, 0
	e.runPhases(e.applyOutputs, e.applyConditions, e.applyOrder, e.applyCalculations)
	return e.result
}
