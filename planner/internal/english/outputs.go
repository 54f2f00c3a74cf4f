package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// findVerbOfCount returns the metric that is the verb of the count outputs[0], as in "how many chairs did we sell", or
// nil. Such a question asks for one number: a sum of units.
func (a *assembler) findVerbOfCount(outputs []*item) *model.Metric {
	if len(outputs) < 2 || outputs[0].value.function != request.Count ||
		!a.hasWord(outputs[0].start, outputs[0].end, "many") {
		return nil
	}
	verb := outputs[1]
	if verb.role != showRole || verb.value.kind != metricValue || a.hasWord(outputs[0].end, verb.start, "and") ||
		!a.hasWord(verb.start-1, verb.start, "we", "you", "they", "were", "was", "been") {
		return nil
	}
	return verb.value.metric
}

func containsValue(values []*value, v *value) bool {
	key := v.getKey()
	return slices.ContainsFunc(values, func(other *value) bool { return other.getKey() == key })
}

func (q *query) addOutput(v *value) {
	if list := selectIf(v.isAggregated(), &q.aggregates, &q.nouns); !containsValue(*list, v) {
		*list = append(*list, v)
	}
}

func (a *assembler) addOutputs(q *query) {
	outputs := a.listByRole(showRole, groupRole)
	for i, clause := range outputs {
		if verb := a.findVerbOfCount(outputs[i:]); verb != nil {
			if verb.Money || verb.Nature != model.Sum || clause.rule != "bare count" {
				a.reject()
				return
			}
			a.note("countOfUnits")
			continue
		}
		for _, v := range append([]*value{clause.value}, clause.siblings...) {
			if v = a.completeValue(v, clause.start); a.isRejected {
				return
			}
			if previous := outputs[max(i-1, 0)]; v.getClass() == "number" && clause.role == showRole &&
				previous.role == showRole && previous.end+1 >= clause.start &&
				len(q.aggregates) > 0 && q.aggregates[len(q.aggregates)-1].getCounted() == nil {
				v = a.shareFunction(q.aggregates[len(q.aggregates)-1], v)
			}
			if v.isAggregated() && (containsValue(q.aggregates, v) || a.isOwnFilterFollowing(outputs, i)) {
				v = a.claimFollowingFilter(v, clause)
			}
			if containsValue(q.nouns, v) || containsValue(q.aggregates, v) {
				a.note("repeatedOutput", string(clause.role), clause.category)
			}
			q.addOutput(v)
		}
	}
	a.aggregateFirstOutput(q)
	for _, marker := range a.listByRole("everything", "fullName") {
		noun := a.findNearestEntity(marker.end)
		if noun == nil {
			a.reject()
			return
		}
		columns := selectIf(marker.role == "fullName", listNameParts(noun.table), noun.table.Columns)
		if len(columns) < 2 {
			a.reject()
		}
		for _, column := range columns {
			q.addOutput(newColumn(column))
		}
	}
	if marker := a.findByRole("aggregate"); marker != nil {
		if len(q.aggregates) == 0 || q.aggregates[0].function == request.Average {
			a.reject()
			return
		}
		q.aggregates[0] = newAggregate(request.Average, q.aggregates[0])
	}
}

// aggregateFirstOutput decides whether "distance by maker" lists a column or asks for the catalog's metric of it.
func (a *assembler) aggregateFirstOutput(q *query) {
	first := a.findByRole(showRole)
	if first == nil || len(q.aggregates) > 0 || first.value.getClass() != "number" || a.findByRole(rankRole) != nil {
		return
	}
	metric := lists.Find(a.metrics[first.getTable()], func(metric *model.Metric) bool {
		return metric.Of == first.value.getColumn() && (metric.Function == "sum" || metric.Function == "avg")
	})
	if metric != nil && a.findByRole(groupRole) != nil &&
		a.chooseName("firstOutput", []string{"metric", "column"}, a.getClassAt(first.end)) == "metric" {
		q.nouns, q.aggregates = slices.DeleteFunc(q.nouns,
			func(noun *value) bool { return noun == first.value }), []*value{newMetric(metric)}
	}
}

// shareFunction decides whether "average price and weight" averages both.
func (a *assembler) shareFunction(previous, field *value) *value {
	function := previous.function
	if previous.kind == metricValue {
		function = request.Function(previous.metric.Function)
	}
	if function != request.Sum && function != request.Average && function != request.Min && function != request.Max ||
		a.chooseName("sharedFunction", []string{"shared", "separate"}) == "separate" {
		return field
	}
	return newAggregate(function, field)
}

// isOwnFilterFollowing reports whether an output is followed by a filter and then by the same output, as in
// "sales in Oslo and sales in Bergen".
func (a *assembler) isOwnFilterFollowing(outputs []*item, index int) bool {
	return index+1 < len(outputs) && outputs[index+1].value.getKey() == outputs[index].value.getKey() &&
		slices.ContainsFunc(a.listByRole(filterRole), func(c *item) bool {
			return c.start >= outputs[index].end && c.end <= outputs[index+1].start
		})
}

// claimFollowingFilter makes the filter after an output its own.
func (a *assembler) claimFollowingFilter(v *value, output *item) *value {
	rest := a.clauses[slices.Index(a.clauses, output)+1:]
	next := lists.Find(rest, func(c *item) bool {
		return c.role == filterRole || c.role == showRole || c.role == "not"
	})
	if next == nil || next.role != filterRole ||
		next.predicate.getTable() == nil && next.predicate.kind != periodPredicate {
		return v
	}
	a.clauses = slices.DeleteFunc(slices.Clone(a.clauses), func(c *item) bool { return c == next })
	a.note("ownFilter")
	return v.withFilters(next.predicate)
}

// nestAggregates resolves an aggregate of an aggregate, such as "median revenue per customer".
func (a *assembler) nestAggregates(q *query) {
	isNested := func(v *value) bool { return v.kind == aggregateValue && v.getOperand().isAggregated() }
	first := lists.Find(q.aggregates, isNested)
	if first == nil {
		return
	}
	inner, unit := first.getOperand(), a.chooseAggregationUnit(first)
	if a.isRejected {
		return
	}
	q.nouns = slices.DeleteFunc(q.nouns, func(noun *value) bool {
		return unit != nil && noun.getKey() == unit.getKey()
	})
	// In "lowest freight per order for each shipper", the ratio names the unit, and shipper is a breakdown.
	a.isGuess = a.isGuess || inner.kind == arithmeticValue
	isRowUnit := unit == nil || unit.kind == entityValue && unit.table == inner.getTable()
	switch {
	case isRowUnit && inner.kind == metricValue:
		for i, v := range q.aggregates {
			if isNested(v) {
				q.aggregates[i] = a.flattenAggregate(v, unit)
			}
		}
	case isRowUnit:
		a.reject()
	case first.function == request.Average && len(q.aggregates) == 1:
		options := selectIf(unit.kind == entityValue && inner.getClass() != "avg", []string{"members", "ratio"},
			[]string{"members"})
		if a.chooseName("average", options, inner.getClass()) == "ratio" {
			q.replaceAggregate(first, newArithmetic(request.Divide, inner, newAggregate(request.Count, unit)))
		} else {
			q.replaceAggregate(first, inner)
			q.averageOver = unit
			// "Passengers per flight" also counts the flights that had none, which an average over groups omits.
			isEvent := unit.kind == entityValue && unit.table.Label == nil && unit.table.Time.Column != nil
			a.isGuess = a.isGuess || isEvent && a.isCurated() &&
				(inner.getCounted() != nil || inner.getClass() == "counter")
		}
	case lists.All(q.aggregates, isNested):
		q.unit = unit
	default:
		a.reject()
	}
}

func (q *query) replaceAggregate(old, replacement *value) {
	q.aggregates[slices.Index(q.aggregates, old)] = replacement
	for i := range q.order {
		if q.order[i].value.getKey() == old.getKey() {
			q.order[i].value = replacement
		}
	}
}

// chooseAggregationUnit picks the noun that the inner aggregate is computed for, or nil for single rows.
func (a *assembler) chooseAggregationUnit(nested *value) *value {
	var options []option
	if inner := nested.getOperand(); nested.function == request.Average && inner.kind == metricValue &&
		inner.metric.Function == "avg" {
		return nil
	}
	for _, clause := range a.listByRole(groupRole, mentionRole) {
		if clause.value.isNoun() && (clause.role == groupRole || clause.value.kind == entityValue) {
			options = append(options,
				option{clause.value, a.getClassBefore(clause.start) + string(clause.role) + " " + clause.getClass() +
					" " + clause.argument})
		}
	}
	if nested.getOperand().kind == metricValue {
		options = append(options, option{nil, "rows" + selectIf(nested.getOperand().metric.Of != nil, "", "Formula")})
	}
	return a.chooseValue("unit", options, string(nested.function))
}

// flattenAggregate applies a function to the rows that a metric sums, as "average freight" does.
func (a *assembler) flattenAggregate(nested, unit *value) *value {
	metric := nested.getOperand().metric
	switch {
	case metric == nil:
	case nested.function == request.Average && metric.Nature == model.Ratio:
		return nested.getOperand()
	case metric.Of != nil && !metric.Nature.Counts():
		return nested.withOperands(newColumn(metric.Of))
	case nested.function == request.Average && unit != nil:
		return newArithmetic(request.Divide, nested.getOperand(), newAggregate(request.Count, unit))
	}
	a.reject()
	return nested
}
