package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// nameValue returns the name by which the request refers to a value, and defines any measure that it needs.
// Fields are named as seen from base.
func (b *builder) nameValue(v *value, base *model.Table) string {
	key := v.getKey()
	switch {
	case b.isRejected:
		return ""
	case b.measureNames[key] != "":
		return b.measureNames[key]
	case v.kind == grainValue:
		return string(v.grain)
	case v.isNoun():
		fields := b.listFields(v, false)
		if b.isRejected || base == nil {
			b.reject()
			return ""
		}
		field := fields[selectIf(v.kind == entityValue, len(fields)-1, 0)]
		return b.nameField(b.findBaseFor(field, base), field)
	}
	measure := b.buildMeasure(v, base)
	isPlainMetric := measure.Metric != "" && measure.Filters == nil && measure.From+measure.To == ""
	if b.measureNames[key] = measure.Metric; !isPlainMetric && !b.isRejected {
		measure.Name = b.newName(getLabel(v))
		b.measureNames[key], b.result.Measures = measure.Name, append(b.result.Measures, measure)
	}
	return b.measureNames[key]
}

func (b *builder) buildMeasure(v *value, base *model.Table) request.Measure {
	if v.kind == arithmeticValue {
		if !v.isAggregated() && base == nil {
			base = v.getTable()
		}
		return request.Measure{Function: v.function, Operands: lists.Map(v.operands, func(operand *value) string {
			return b.nameValue(operand.withFilters(v.filters...), base)
		})}
	}
	if v.kind == aggregateValue && (len(v.operands) == 0 || v.getOperand().isAggregated() || v.function == "") {
		b.reject()
		return request.Measure{}
	}
	if v.within != nil {
		table := v.getTable()
		return request.Measure{Function: v.function, Operands: []string{b.nameValue(v.getOperand(), table)},
			Within: []string{b.nameValue(v.within, table)}}
	}
	var measure request.Measure
	var table *model.Table
	var date model.Field
	if metric := b.findGoverningMetric(v); metric != nil {
		measure.Metric, table = metric.Def.Name, metric.Aggregates()[0].Table
		date = metric.Aggregates()[0].Time
		for _, aggregate := range metric.Aggregates() {
			b.addBase(aggregate.Table, aggregate.Time)
			b.checkGroupings(aggregate)
		}
		b.facets[structureFacet] = append(b.facets[structureFacet], metric.Def.Name)
	} else {
		measure, table = b.buildAggregate(v)
		date = table.Time
		b.addBase(table, date)
	}
	if b.isRejected {
		return measure
	}
	if b.listed != nil {
		measure.Via = b.chooseVia(table)
	}
	filters := slices.Concat(v.filters, b.measureFilters)
	for _, p := range lists.Filter(filters, func(p *predicate) bool {
		return isPeriod(p) && p.value == nil && date.Column != nil && date.Column.IsDate()
	}) {
		period := toPeriod(p.period.Meet(parsePeriod(measure.From, measure.To)))
		measure.From, measure.To = period.From, period.To
		b.addFacet(filterFacet, period.From+period.To)
		if filters = slices.DeleteFunc(filters, func(other *predicate) bool { return other == p }); p.period.Yearless {
			b.reject()
		}
	}
	measure.Filters = b.lowerPredicates(table, filters)
	return measure
}

func (b *builder) addBase(table *model.Table, date model.Field) {
	b.bases, b.dates = lists.AppendUnique(b.bases, table), append(b.dates, date)
	b.usedTables = lists.AppendUnique(b.usedTables, table)
	b.addFacet(structureFacet, table.Def.Name)
}

// chooseVia returns the role that relates an aggregate's table to the listed one, if there are several.
func (b *builder) chooseVia(table *model.Table) string {
	edges := lists.Filter(table.Edges, func(edge *model.Edge) bool { return edge.To == b.listed })
	if len(edges) < 2 && (len(edges) == 0 || table != b.listed) {
		if len(b.findPaths(table, b.listed)) == 0 {
			b.reject()
		}
		return ""
	}
	path := b.choosePath(table, b.listed, selectIf(table == b.listed, edges[0].Role, ""), 0)
	if len(path) == 0 {
		return ""
	}
	return path[0].Role
}

// findGoverningMetric returns the metric that a value is, or that the catalog defines for the same aggregate, or nil.
func (b *builder) findGoverningMetric(v *value) *model.Metric {
	if v.kind == metricValue {
		return v.metric
	}
	operand, table := v.getOperand(), v.getTable()
	if current := b.findCurrentCount(operand); current != nil {
		return current
	}
	isSplitByLink := table != nil &&
		!lists.All(b.groupings, func(field model.Field) bool { return b.isReachable(table, field) })
	if operand.kind == entityValue && operand.metric != nil &&
		(operand.metric.Table == table && !isSplitByLink || operand.metric.Table != table && !b.countsRows) {
		return operand.metric
	}
	if table == nil || isSplitByLink {
		return nil
	}
	matches := lists.Filter(b.metrics[table], func(metric *model.Metric) bool {
		switch {
		case metric.Def.Window+metric.Def.Offset != "":
			return false
		case v.function == request.Count:
			return false
		case v.function == request.CountDistinct:
			return metric.Nature == model.DistinctCount && metric.Of != nil && metric.Of == operand.getColumn() &&
				metric.Condition == nil
		}
		return metric.Function == string(v.function) && metric.Of != nil && metric.Of == operand.getColumn() &&
			operand.field.Role == ""
	})
	if unfiltered := lists.Find(matches,
		func(metric *model.Metric) bool { return metric.Condition == nil }); unfiltered != nil {
		return unfiltered
	}
	if len(matches) == 1 {
		return matches[0]
	}
	if column := operand.getColumn(); column != nil && v.getCounted() == nil {
		if implied := b.Statistic(column, string(v.function)); implied != nil &&
			implied.Def.Filter+implied.Def.Time != "" {
			return implied
		}
	}
	return nil
}

// buildAggregate returns the measure of an aggregate that the catalog does not define, and the table of its rows.
func (b *builder) buildAggregate(v *value) (request.Measure, *model.Table) {
	operand, table := v.getOperand(), v.getTable()
	if operand.kind == grainValue {
		table = b.chooseCounted(len(b.words)).getTable()
	}
	if table == nil {
		b.reject()
		return request.Measure{}, b.Tables[0]
	}
	var fields []model.Field
	if operand.kind == fieldValue || operand.edge != nil {
		fields = b.listFields(operand, false)
	}
	root := b.chooseRoot(table, slices.Concat(b.groupings, fields), []*model.Table{table})
	measure := request.Measure{Function: v.function, Entity: root.Def.Name}
	switch {
	case b.isRejected:
	case operand.kind == grainValue:
		date := root.Time
		if date.Column == nil {
			b.reject()
			break
		}
		measure.Function, measure.Grain, measure.Operands = request.CountDistinct, operand.grain, []string{
			b.nameField(root, date),
		}
	case operand.kind != entityValue:
		measure.Operands = []string{b.nameValue(operand, root)}
	case b.historyTables[table] && table.Naming() != nil:
		measure.Function, measure.Operands = request.CountDistinct, []string{
			b.nameField(root, model.Field{Column: table.Naming()}),
		}
	case root != table && len(table.Key) == 1:
		key := model.Field{Column: table.Key[0]}
		if operand.edge != nil {
			key.Role = operand.edge.Role
		}
		measure.Function, measure.Operands = request.CountDistinct, []string{b.nameField(root, key)}
	}
	if root != table {
		b.note("aggregateThroughLink", string(v.function))
	}
	return measure, root
}

// checkGroupings rejects a reading whose breakdown no join connects to a metric, or is the column that it sums.
func (b *builder) checkGroupings(aggregate *model.Metric) {
	for _, field := range b.groupings {
		isSummedColumn := aggregate.Nature == model.Sum && aggregate.Of != nil && aggregate.Of == field.Column
		if routes := b.Routes(aggregate.Table, field); len(routes) == 0 || isSummedColumn {
			b.reject()
		} else if routes[0].IsMany() {
			b.note("manySideGrouping", selectIf(aggregate.Nature.Counts(), "count", "other"))
		}
	}
}

// resolveBaselines turns each comparison with an aggregate or a named member into one with a step of one row.
func (a *assembler) resolveBaselines(q *query) {
	for _, p := range slices.Clone(q.predicates) {
		if p.kind != comparePredicate || p.other == nil || !p.other.isAggregated() || p.hint == "row" ||
			p.step != nil || a.isRejected {
			continue
		}
		step := &query{}
		if a.buildBaseline(q, p, step); a.isRejected {
			return
		}
		if p.other.within != nil {
			resolved, partitioned := *p, *step.aggregates[0]
			partitioned.within = p.other.within
			resolved.other, resolved.hint, q.predicates[slices.Index(q.predicates, p)] = &partitioned, "row", &resolved
			if p.value.isAggregated() || partitioned.kind != aggregateValue || p.other.factor != "" {
				a.reject()
			}
			continue
		}
		resolved := *p
		resolved.step, q.predicates[slices.Index(q.predicates, p)] = step, &resolved
		for _, other := range slices.Clone(q.predicates) {
			if other.step != nil || other.other != nil || other.isThreshold() || other.kind == scopePredicate {
				continue
			}
			position := selectIf(other.start < p.start, "before", "after")
			options := selectIf(position == "before", []string{"outer", "both"}, []string{"outer", "both", "inner"})
			switch a.chooseName("baselineFilter", options, position+other.getClass(), position+p.other.getClass(),
				a.getClassBefore(other.start)) {
			case "inner":
				q.predicates = slices.DeleteFunc(q.predicates, func(candidate *predicate) bool {
					return candidate == other
				})
				fallthrough
			case "both":
				step.predicates = append(step.predicates, other)
			}
		}
	}
}

func (a *assembler) buildBaseline(q *query, p *predicate, step *query) {
	subject, baseline := p.value, p.other
	operand := baseline.getOperand()
	step.predicates = slices.Clone(baseline.filters)
	switch {
	case baseline.kind != aggregateValue || baseline.getCounted() != nil:
		if !subject.isAggregated() {
			a.reject()
		}
		unfiltered := *baseline
		unfiltered.filters = nil
		step.aggregates = []*value{&unfiltered}
	case baseline.function == "" && subject.isAggregated():
		step.aggregates = []*value{subject}
	case baseline.function == "":
		step.aggregates = []*value{
			newAggregate(selectIf(p.op == request.Below || p.op == request.AtMost, request.Min, request.Max), subject),
		}
	case !subject.isAggregated() && operand != nil && operand.kind == metricValue:
		step.aggregates = []*value{a.flattenAggregate(newAggregate(baseline.function, operand), nil)}
	case !subject.isAggregated():
		step.aggregates = []*value{newAggregate(baseline.function, selectIf(operand == nil, subject, operand))}
	case operand != nil && !operand.isAggregated():
		step.aggregates = []*value{newAggregate(baseline.function, operand)}
	case baseline.function == request.Average &&
		(subject.function == request.Average || subject.kind == metricValue && subject.metric.Nature == model.Ratio):
		step.aggregates = []*value{subject}
	case len(q.nouns) > 0:
		step.aggregates = []*value{newAggregate(baseline.function, selectIf(operand == nil, subject, operand))}
		step.unit = selectIf(q.subject != nil, q.subject, q.nouns[0])
	default:
		a.reject()
	}
	if !a.isRejected && operand != nil {
		a.note("baseline", selectIf(getFacet(operand) == getFacet(subject), "sameOperand", "otherOperand"))
	}
}
