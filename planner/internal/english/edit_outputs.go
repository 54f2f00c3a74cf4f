package english

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// applyOutputs switches or adds metrics, and adds or switches breakdowns.
func (e *editor) applyOutputs() {
	q, r := &query{}, &e.result
	if e.addOutputs(q); e.isRejected {
		return
	}
	if r.Entity != "" && (len(q.aggregates) > 0 || len(q.nouns) > 0 && e.findByRole(groupRole) != nil) {
		e.reject()
		return
	}
	for _, name := range r.GroupBy {
		e.groupings = append(e.groupings, e.findField(name))
	}
	if len(q.aggregates) > 0 {
		names := lists.Map(q.aggregates, func(v *value) string { return e.nameValue(v, nil) })
		e.replaceMetrics(names, e.chooseAddition("editMetric", e.listContexts(0, len(e.words))))
	}
	if len(q.nouns) > 0 && r.Entity == "" && (len(r.GroupBy) > 0 || r.Grain != "") {
		e.prepareBreakdown(q.nouns)
	}
	for _, noun := range q.nouns {
		switch {
		case noun.kind == grainValue && r.Entity == "":
			r.Grain = noun.grain
		case noun.kind == grainValue || e.isRejected:
			e.reject()
		default:
			if e.findByRole(rankRole, "sort") != nil {
				e.removeFilters(func(filter request.Filter) bool { return e.isAbout(filter.Field, noun) })
			}
			list := selectIf(r.Entity == "", &r.GroupBy, &r.Select)
			for _, field := range e.listFields(noun, false) {
				*list = lists.AppendUnique(*list, e.nameField(e.base, field))
			}
		}
	}
}

// chooseAddition reports whether new outputs stand beside the earlier ones, and not in their place. The ranker
// decides only where no word such as "also" or "instead" does.
func (e *editor) chooseAddition(name string, contexts []string) bool {
	if isAdded := e.hasCue("addition"); isAdded != e.hasCue("replacement") {
		return isAdded
	}
	return e.chooseName(name, []string{"replace", "add"}, contexts...) == "add"
}

// prepareBreakdown clears the earlier breakdown if nouns replace it, and keeps the meaning of an earlier ranking.
func (e *editor) prepareBreakdown(nouns []*value) {
	r, isRanked := &e.result, e.findByRole(rankRole) != nil
	if nouns[0].kind == grainValue && len(r.GroupBy) == 0 { // one grain replaces another
		return
	}
	isFurther := len(r.GroupBy) == 0 && !isRanked || e.hasWord(0, len(e.words), "split", "break", "broken", "further")
	contexts := append(e.listContexts(0, len(e.words)),
		"had:"+strconv.FormatBool(len(r.GroupBy) > 0)+nouns[0].getClass(), "ranked:"+strconv.FormatBool(isRanked))
	group := e.findByRole(groupRole)
	isTruncated := r.Limit > 0 && e.findByRole(rankRole, limitRole) == nil
	switch {
	case isTruncated && group != nil && e.hasWord(group.start-1, group.start, "each", "every") && r.LimitPer == nil:
		r.LimitPer = lists.Map(nouns, func(noun *value) string { return e.nameValue(noun, e.base) })
	case isFurther && !e.hasCue("replacement") || e.chooseAddition("editGroups", contexts):
		// The top three of the finer groups are not the earlier three, unless each member has one value of the noun.
		e.isGuess = e.isGuess || isTruncated && !lists.All(nouns, e.isAttributeOfGroups)
	default:
		r.GroupBy, r.Grain, r.LimitPer = nil, selectIf(len(r.GroupBy) > 0, r.Grain, ""), nil
		e.isGuess = e.isGuess || isTruncated && group != nil && !e.hasCue("replacement")
	}
}

// isAttributeOfGroups reports whether each group of the earlier request has one value of a noun.
func (e *editor) isAttributeOfGroups(noun *value) bool {
	return noun.kind != grainValue && noun.getTable() != nil &&
		slices.ContainsFunc(e.groupings, func(field model.Field) bool {
			column := field.Column
			return column != nil && column == column.Table.Naming() && column.Table.Reaches(noun.getTable())
		})
}

func (e *editor) replaceMetrics(names []string, isAdded bool) {
	r := &e.result
	if e.isRejected || isAdded {
		r.Metrics = lists.AppendUnique(r.Metrics, names...)
		return
	}
	for i, key := range r.OrderBy {
		for _, old := range r.Metrics {
			if suffix, isOnMetric := strings.CutPrefix(key.Field, old); isOnMetric {
				r.OrderBy[i].Field = names[0] + suffix
			}
		}
	}
	r.Metrics, e.base = names, e.bases[0]
}

// applyOrder reads "top 3", "make it 5", "which of them made the most" and "sorted by name".
func (e *editor) applyOrder() {
	r, rank, limit := &e.result, e.findByRole(rankRole), e.findByRole(limitRole)
	if e.findByRole(rankRole, limitRole, keyRole, "direction", "sort") == nil {
		return
	}
	isSingleRow := len(r.GroupBy) == 0 && r.Grain == "" && r.Entity == ""
	if isSingleRow || len(e.listByRole(rankRole, keyRole)) > 2 || len(e.listByRole(limitRole)) > 1 ||
		rank != nil && rank.literals != nil || e.isRankNegated {
		e.reject()
		return
	}
	order := e.buildOrder(rank, e.findByRole(keyRole))
	if direction := e.findByRole("direction"); direction != nil {
		order.Desc = direction.argument == "desc"
		e.isGuess = e.isGuess || r.Limit > 0 && limit == nil && !slices.Contains(r.OrderBy, order)
	}
	switch {
	case limit != nil:
		r.Limit, _ = strconv.Atoi(limit.literals[0])
		r.KeepTies = false
	case rank != nil && e.hasWord(rank.end, rank.end+1, "ones", "few"):
		e.isGuess = e.isGuess || r.Limit < 2
	case rank != nil:
		r.Limit, r.KeepTies = 1, true
	}
	if r.OrderBy = []request.Order{order}; order.Field == "" {
		e.reject()
	}
}

// buildOrder returns the earlier order, or that of the first metric, as changed by rank and key. Both may be nil.
func (e *editor) buildOrder(rank, key *item) request.Order {
	r, order := &e.result, request.Order{Desc: true}
	if len(r.OrderBy) > 0 {
		order = r.OrderBy[0]
	} else if len(r.Metrics) > 0 {
		order.Field = r.Metrics[0]
	}
	for _, clause := range []*item{rank, key} {
		if clause == nil || clause.value == nil {
			continue
		}
		if v := e.completeValue(clause.value, clause.start); !e.isRejected {
			order.Field = e.nameValue(v, e.base)
			order.Desc = order.Desc && (v.isAggregated() || v.getClass() == "number")
			if v.isAggregated() && r.Entity == "" {
				r.Metrics = lists.AppendUnique(r.Metrics, order.Field)
			}
		}
	}
	if rank == nil {
		return order
	}
	if rank.quality != "" && rank.quality != "count" {
		if quantity := e.chooseQuantity(rank.quality, rank.start); quantity != nil {
			order.Field = e.nameValue(quantity, e.base)
		}
	}
	order.Desc = e.isDescendingRank(rank, e.Metric(order.Field))
	return order
}

// applyCalculations reads "as a share", "what share of that was from Oslo", "why" and "cumulative".
func (e *editor) applyCalculations() {
	r, growth := &e.result, e.findByRole("growth")
	if share := e.findByRole("share"); share != nil && growth == nil {
		e.applyShare(share)
	}
	if e.findByRole("why") != nil {
		if r.Explain = request.ExplainChange; len(r.Metrics) != 1 || r.Entity != "" {
			e.reject()
		}
		if growth != nil && growth.argument != "any" {
			r.Explain = selectIf(growth.argument == "up", request.ExplainIncrease, request.ExplainDecrease)
		}
		r.Grain, r.Calculations, r.OrderBy, r.Limit = "", nil, nil, 0
	} else if growth != nil {
		lag := cmp.Or(e.growthLag, calendar.Grain(growth.quality).Length())
		r.Calculations = append(r.Calculations,
			request.Calculation{Kind: request.Growth, Length: selectIf(lag.IsZero(), "", lag.String())})
		// "Which grew the most" would rank by the metric, and not by its growth.
		e.isGuess = e.isGuess || e.findByRole(rankRole) != nil || r.Grain == "" && !e.getEarlierSpan().IsClosed()
	}
	if e.findByRole("trend", "cumulative") != nil && r.Grain == "" {
		r.Grain, e.isGuess = calendar.Month, e.isGuess || r.Limit > 0 || e.findByRole("trend") == nil
	}
	if e.findByRole("cumulative") != nil {
		r.Calculations = append(r.Calculations, request.Calculation{Kind: request.Cumulative})
	}
	if e.findByRole("window", "aggregate", "comparative", "everything", "fullName") != nil ||
		r.Entity != "" && r.Calculations != nil {
		e.reject()
	}
}

// applyShare makes the follow-up's own filters the numerator of a share. Without any, it reads each group's share of
// the total or, for a filtered count such as late orders, its rate among all rows.
func (e *editor) applyShare(marker *item) {
	r := &e.result
	isNew := func(filter request.Filter) bool {
		return !slices.ContainsFunc(e.earlier.Filters, func(old request.Filter) bool {
			return old.Field == filter.Field
		})
	}
	share := request.Calculation{Kind: request.Share, Of: lists.Filter(r.Filters, isNew)}
	e.removeFilters(isNew)
	var metric, twin *model.Metric
	if len(r.Metrics) == 1 && e.Metric(r.Metrics[0]) != nil {
		metric = e.Metric(r.Metrics[0])
		twin = e.Unconditioned(metric)
	}
	isGrouped := len(r.GroupBy) > 0 || r.Grain != "" || r.Periods != nil || r.Compare != nil
	switch {
	case share.Of != nil:
	case twin != nil && (marker.argument == "rate" || !isGrouped):
		share.Of = []request.Filter{{Field: metric.Def.Name}}
		r.Metrics, e.isGuess = []string{twin.Def.Name}, e.isGuess || r.OrderBy != nil
	case marker.argument == "rate":
		e.reject()
	case twin != nil && !e.hasWord(0, len(e.words), "share", "shares", "total"):
		e.isGuess = true // of the total, or of each group's own rows
	}
	r.Calculations = append(r.Calculations, share)
}
