package english

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// addShare reads "share of", "what percent" and "rate". The part is a range of the predicates, or each group.
func (a *assembler) addShare(q *query) {
	marker := a.findByRole("share")
	if marker == nil || a.findByRole("growth") != nil {
		return
	}
	if len(q.aggregates) == 0 {
		if a.promoteMention(q, marker.start); a.isRejected {
			return
		}
	}
	if first := q.aggregates[0]; len(q.aggregates) > 1 ||
		first.kind == metricValue && !first.metric.Nature.IsAmount() || first.kind == arithmeticValue {
		a.reject()
		return
	}
	if metric := getMetric(q.aggregates[0]); metric != nil && a.Unconditioned(metric) != nil &&
		!a.isCalledByGeneralName(metric) &&
		a.chooseName("shareOfMetric", []string{"own", "other"}, marker.argument, strconv.FormatBool(len(q.nouns) > 0),
			strconv.FormatBool(len(q.predicates) > 0)) == "own" {
		q.replaceAggregate(q.aggregates[0], newMetric(a.Unconditioned(metric)))
		a.appendShare(q, calculation{
			kind: request.Share, part: []*predicate{{kind: existsPredicate, value: newMetric(metric)}},
		})
		return
	}
	ranges, options := a.listShareParts(q, marker)
	index := a.choose("share", options, marker.argument, selectIf(len(q.nouns) > 0, "grouped", "ungrouped"))
	if a.isRejected {
		return
	}
	share := calculation{kind: request.Share, part: slices.Clone(q.predicates[ranges[index][0]:ranges[index][1]])}
	q.predicates = slices.Delete(q.predicates, ranges[index][0], ranges[index][1])
	if counted := q.aggregates[0].getCounted(); counted != nil && counted.kind == entityValue && len(share.part) > 0 {
		isManySide := func(p *predicate) bool { return p.getTable() == nil || !counted.table.Reaches(p.getTable()) }
		if lists.All(share.part, isManySide) &&
			slices.ContainsFunc(q.predicates, func(p *predicate) bool { return p.kind == periodPredicate }) &&
			slices.ContainsFunc(share.part, func(p *predicate) bool { return p.kind == periodPredicate }) {
			share.part = []*predicate{a.buildScope(q, counted, request.In, share.part[0].start, share.part)}
		}
	}
	if groups := a.listByRole(groupRole); len(share.part) == 0 && len(q.nouns) > 1 && len(groups) > 0 {
		if last := groups[len(groups)-1]; a.chooseName("shareWithin", []string{"overall", "within"},
			a.getClassBefore(last.start), last.getClass()) == "within" {
			share.within = []*value{last.value}
		}
	}
	a.appendShare(q, share)
}

func (a *assembler) appendShare(q *query, share calculation) {
	q.calculations = append(q.calculations, share)
	for i := range q.order {
		if q.order[i].value.getKey() == q.aggregates[0].getKey() {
			q.order[i].suffix = "_share"
		}
	}
}

func (a *assembler) canBePart(q *query, part []*predicate) bool {
	last, base := part[len(part)-1], q.aggregates[0].getTable()
	isVacuous := last.kind == existsPredicate && base != nil && base.Reaches(last.getTable()) &&
		(last.value.kind != metricValue || last.value.metric.Condition == nil)
	return !isVacuous && !slices.ContainsFunc(part, func(p *predicate) bool {
		return p.kind != stepPredicate && p.isThreshold()
	})
}

// promoteMention supplies the aggregate of "what percent of customers" or "whose sales grew".
func (a *assembler) promoteMention(q *query, index int) {
	if len(q.order) > 0 && q.order[0].value.isAggregated() {
		q.addOutput(q.order[0].value)
		return
	}
	var options []option
	for _, clause := range a.listByRole(mentionRole) {
		if clause.value.kind != fieldValue {
			options = append(options,
				option{countIfEntity(clause.value), clause.category + selectIf(options == nil, " first", "") +
					selectIf(clause.start > index, " after", "")})
		}
	}
	var promoted *value
	if len(options) > 0 {
		promoted = a.chooseValue("promoted", options)
	} else {
		promoted = a.chooseCounted(index)
	}
	if !a.isRejected {
		q.addOutput(promoted)
	}
}

// listShareParts returns each range of predicates that could select a share's numerator, with its tags. The empty
// range stands for each group.
func (a *assembler) listShareParts(q *query, marker *item) (ranges [][2]int, options []string) {
	if len(q.nouns) > 0 && marker.argument != "rate" || q.compared != nil {
		ranges, options = append(ranges, [2]int{}), append(options, "groups")
	}
	for from, first := range q.predicates {
		for to := from + 1; to <= min(from+3, len(q.predicates)); to++ {
			if part := q.predicates[from:to]; a.canBePart(q, part) &&
				(first.kind != existsPredicate || len(part) == 1 ||
					!a.hasWord(first.start-3, first.start, "who", "that")) {
				ranges = append(ranges, [2]int{from, to})
				options = append(options, "part after:"+a.getClassBefore(first.start)+" size"+strconv.Itoa(to-from)+
					" first:"+first.getClass()+" last:"+part[len(part)-1].getClass()+
					selectIf(to == len(q.predicates), " final", "")+selectIf(first.start < marker.start,
					selectIf(part[len(part)-1].end >= marker.start-1, " adjacent", " earlier"), " later"))
			}
		}
	}
	return ranges, options
}
