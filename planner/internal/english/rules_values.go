package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// valueRules build nouns, aggregates and arithmetic.
var valueRules = []rule{
	{"qualified field", "Field", "Entity Field",
		func(q *question, p []*item) (meaning, bool) { return q.qualifyField(p[0], p[1]) }},
	{"field of role", "Field", "Field 'of' Entity", func(q *question, p []*item) (meaning, bool) {
		m, ok := q.qualifyField(p[2], p[0])
		return m, ok && p[2].value.edge != nil
	}},
	{"role of entity", "Entity", "Entity Entity", func(_ *question, p []*item) (meaning, bool) {
		return meaning{value: p[0].value}, p[0].value.edge != nil && p[0].value.table == p[1].value.table &&
			p[0].end == p[1].start
	}},
	{"member noun", "Entity", "Literal|Predicate", func(q *question, p []*item) (meaning, bool) {
		if p[0].getTable() == nil || p[0].rule != "value" && (p[0].rule != "name" || !q.words[p[0].end-1].IsPlural()) ||
			q.isCapitalized(p[0].start) && !q.words[p[0].end-1].IsPlural() {
			return meaning{}, false
		}
		modifier := p[0].withRole(filterRole)
		return meaning{value: q.newEntity(p[0].getTable()), modifiers: []*item{modifier}}, true
	}},
	{"generic noun", "Entity", "Predicate 'members'|'people'|'ones'|'items'|'things'|'users'",
		func(q *question, p []*item) (meaning, bool) {
			if p[0].getTable() == nil || p[0].end != p[1].start || q.nameStrengths[p[1].start] == 3 ||
				p[0].rule != "literal" && p[0].rule != "name" {
				return meaning{}, false
			}
			return meaning{value: q.newEntity(p[0].getTable()), modifiers: []*item{p[0].withRole(filterRole)}}, true
		}},
	{"counting field", "Field", "count Field", func(_ *question, p []*item) (meaning, bool) {
		return meaning{value: p[1].value}, p[1].value.getClass() == "number" && p[0].end == p[1].start &&
			p[0].end == p[0].start+2
	}},
	{"modified entity", "Entity", "Predicate Entity", addModifier},
	{"modified field", "Field", "Predicate Field", addModifier},
	{"modified metric", "Metric", "Predicate Metric", addModifier},
	{"periodic", "Grain", "periodic", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			value: &value{kind: grainValue, grain: calendar.Grain(p[0].argument)}, argument: "periodic",
		}, true
	}},
	{"periodic value", "Metric", "Grain Metric|Entity", func(_ *question, p []*item) (meaning, bool) {
		m := meaning{value: countIfEntity(p[1].value), modifiers: []*item{p[0].withRole(groupRole)}}
		return m, p[0].argument == "periodic" && p[0].end == p[1].start
	}},
	{"grain of date", "Grain", "Field Grain", func(_ *question, p []*item) (meaning, bool) {
		column := p[0].value.getColumn()
		return meaning{value: &value{kind: grainValue, grain: p[1].value.grain, operands: []*value{p[0].value}}},
			column != nil && column.IsDate() && p[0].end == p[1].start
	}},
	{"distinct noun", "Distinct", "distinct Entity|Field|Grain",
		func(_ *question, p []*item) (meaning, bool) { return meaning{value: p[1].value}, true }},

	{"count", "Metric", "count Entity|Field|Grain|Metric", func(_ *question, p []*item) (meaning, bool) {
		m, ok := buildCount(p[1].value, false)
		return m, ok && (!p[1].isShadowed || p[1].value.getClass() == "number")
	}},
	{"count distinct", "Metric", "count Distinct",
		func(_ *question, p []*item) (meaning, bool) { return buildCount(p[1].value, true) }},
	{"distinct count", "Metric", "distinct count Entity|Field",
		func(_ *question, p []*item) (meaning, bool) { return buildCount(p[2].value, true) }},
	{"noun count", "Metric", "Entity count", func(_ *question, p []*item) (meaning, bool) {
		return meaning{value: newAggregate(request.Count, p[0].value)}, p[0].end == p[1].start &&
			p[1].end == p[1].start+1
	}},
	{"implied count", "Metric", "Entity", func(_ *question, p []*item) (meaning, bool) {
		return meaning{value: newAggregate(request.Count, p[0].value)}, p[0].value.metric != nil
	}},
	{"bare count", "Metric", "count", func(q *question, p []*item) (meaning, bool) {
		next := p[0].end
		hasObject := q.hasWord(next-1, next, "of", "many") && next < len(q.words) && q.nameStrengths[next] == 3 &&
			!q.isFunctionWord(next)
		return meaning{value: newAggregate(request.Count)}, !hasObject
	}},
	{"amount of entity", "Metric", "aggregate Entity", func(q *question, p []*item) (meaning, bool) {
		amount := q.findAmount(p[1].value.table)
		if amount == nil || p[0].quality != "" || q.isBareTotal(p[0], p[1]) && q.isCounterName(p[1]) {
			return meaning{}, false
		}
		return q.buildAggregate(p[0], amount)
	}},
	{"money", "Metric", "money", buildMoney},

	{"functions", "aggregate", "aggregate 'and' aggregate",
		func(_ *question, p []*item) (meaning, bool) { return joinFunctions(p[0], p[2]) }},
	{"function list", "aggregate", "aggregate aggregate", func(q *question, p []*item) (meaning, bool) {
		m, ok := joinFunctions(p[0], p[1])
		return m, ok && q.isBoundary(p[1].start)
	}},
	{"aggregate", "Metric", "aggregate Field|Metric|Entity", func(q *question, p []*item) (meaning, bool) {
		m, ok := q.buildAggregate(p[0], p[1].value)
		class := p[1].value.getClass()
		if p[1].value.kind == entityValue && q.isBareTotal(p[0], p[1]) && !q.isCounterName(p[1]) &&
			q.findAmount(p[1].value.table) != nil {
			return m, false
		}
		// A date has no size, and "the best city" is not the last in the alphabet.
		if class == "date" && q.hasWord(p[0].start, p[0].end, "largest", "biggest", "smallest") && !p[1].isExact ||
			(class == "text" || class == "label") && p[0].quality == "" &&
				q.hasWord(p[0].start, p[0].end, "best", "worst", "top", "most", "least", "fewest", "biggest") {
			return m, false
		}
		return m, ok && !q.hasWord(p[0].start-1, p[0].start, "moving", "rolling") &&
			(class != "key" && class != "reference" || p[1].isExact && !p[1].isShadowed)
	}},
	{"postfix aggregate", "Metric", "Field|Metric aggregate", func(q *question, p []*item) (meaning, bool) {
		m, ok := q.buildAggregate(p[1], p[0].value)
		return m, ok && p[0].end == p[1].start && (p[1].argument == "sum" || p[1].argument == "avg")
	}},
	{"bare aggregate", "Metric", "aggregate", func(q *question, p []*item) (meaning, bool) {
		if q.hasWord(p[0].start-1, p[0].start, "moving", "rolling") || p[0].argument == "avg" && q.isNameAt(p[0].end) &&
			!q.hasWord(p[0].start-3, p[0].start, "than", "above", "below", "over", "under") {
			return meaning{}, false
		}
		isNoun := q.hasWord(p[0].start-1, p[0].start, "the", "they", "their") &&
			(p[0].end == len(q.words) || q.isBoundary(p[0].end) || q.hasWord(p[0].end, p[0].end+1, "and"))
		if amounts := lists.Filter(q.tableMentions, func(tag *item) bool {
			return q.findAmount(tag.getTable()) != nil
		}); p[0].argument == "sum" && isNoun && amounts != nil {
			return q.buildAggregate(p[0], q.findAmount(amounts[0].getTable()))
		}
		bare := &value{kind: aggregateValue, function: request.Function(p[0].argument), quality: p[0].quality}
		return meaning{value: bare}, p[0].siblings == nil && p[0].argument != "sum"
	}},
	{"aggregate pronoun", "Metric", "aggregate pronoun", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			value: &value{kind: aggregateValue, function: request.Function(p[0].argument), quality: p[0].quality},
		}, p[0].quality != ""
	}},

	{"per", "Metric", "Metric|Entity|Field per Metric|Entity|Field", func(q *question, p []*item) (meaning, bool) {
		m, ok := buildRatio(request.Divide, p[0], p[2])
		isRate := q.hasWord(p[1].start, p[1].end, "per", "divided") || p[2].value.kind != entityValue ||
			p[2].value.table.Label == nil
		return m, ok && isRate && !q.smallTables[p[2].value.table] &&
			(!q.hasWord(p[1].start, p[1].end, "a", "an", "over") || p[0].end == p[1].start && p[0].category == "Metric")
	}},
	{"ratio", "Metric", "ratio Metric|Entity|Field 'to'|'and' Metric|Entity|Field",
		func(_ *question, p []*item) (meaning, bool) {
			return buildRatio(request.Divide, p[1], p[3])
		}},
	{"postfix ratio", "Metric", "Metric|Entity 'to' Metric|Entity ratio", func(_ *question, p []*item) (meaning, bool) {
		return buildRatio(request.Divide, p[0], p[2])
	}},
	{"as share", "Metric", "Metric|Entity asShare Metric|Entity", func(_ *question, p []*item) (meaning, bool) {
		return buildRatio(request.Percent, p[0], p[2])
	}},
	{"difference", "Metric", "difference Metric 'and' Metric",
		func(_ *question, p []*item) (meaning, bool) { return buildDifference(p[1], p[3]) }},
	{"minus", "Metric", "Metric minus Metric",
		func(_ *question, p []*item) (meaning, bool) { return buildDifference(p[0], p[2]) }},
	{"days between fields", "Field", "days 'from'|'between' Field 'to'|'and'|'until' Field", buildDaysBetween},
	{"days between aggregates", "Metric", "days 'from'|'between' Metric 'to'|'and'|'until' Metric", buildDaysBetween},
	{"days until", "Field", "days 'to'|'until' Field", func(q *question, p []*item) (meaning, bool) {
		end := p[2].value.getColumn()
		if end == nil || !end.IsDate() {
			return meaning{}, false
		}
		start := end.Table.Time
		return meaning{value: newArithmetic(request.DaysBetween, newField(start), p[2].value)}, start.Column != nil &&
			start.Column != end
	}},
}

// isBareTotal reports whether a phrase is "total" and a plural, in a curated catalog. It is a count if the plural is
// the name of a count metric, and otherwise the sum of the table's amount.
func (q *question) isBareTotal(function, entity *item) bool {
	return q.isCurated() && function.end == function.start+1 && function.end == entity.start &&
		q.hasWord(function.start, function.end, "total") && q.words[entity.end-1].IsPlural()
}

// isCounterName reports whether the last words of an item are the whole name of a metric that counts.
func (q *question) isCounterName(it *item) bool {
	return slices.ContainsFunc(q.nameMatches, func(match nameMatch) bool {
		return match.end == it.end && match.start >= it.start && match.getCategory() == "Metric" &&
			match.target.metric.Nature.Counts() && q.classifyCoverage(match) == "full"
	})
}

// qualifyField reads "customer name" or "origin city".
func (q *question) qualifyField(entity, field *item) (meaning, bool) {
	column, owner := field.value.getColumn(), entity.value
	if column == nil || field.value.field.Role != "" || field.rule == "qualified field" {
		return meaning{}, false
	}
	if owner.edge != nil {
		return meaning{
			value: newField(model.Field{Column: column, Role: owner.edge.Role}),
		}, owner.table.Reaches(column.Table)
	}
	return meaning{value: field.value}, owner.table == column.Table
}

// addModifier lets a condition stand inside a noun phrase, so that the phrase can combine with what precedes it.
func addModifier(q *question, parts []*item) (meaning, bool) {
	modifier, head := parts[0], parts[1]
	isAdjacent := modifier.end == head.start && !q.isBoundary(head.start)
	isAtomic := slices.Contains([]string{"literal", "period", "name", "presence", "field number", "literal field",
		"negated", "number field", "active"}, modifier.rule)
	return meaning{value: head.value, siblings: head.siblings, modifiers: []*item{modifier.withRole(filterRole)}},
		isAdjacent && isAtomic && len(head.modifiers) < 3
}

func countIfEntity(v *value) *value {
	if v.kind == entityValue {
		return newAggregate(request.Count, v)
	}
	return v
}

func buildCount(counted *value, isDistinct bool) (meaning, bool) {
	switch {
	case counted.kind == metricValue:
		return meaning{value: counted}, !counted.metric.Money
	case !counted.isNoun():
		return meaning{}, false
	case counted.kind == entityValue || !isDistinct && counted.kind == fieldValue:
		return meaning{value: newAggregate(request.Count, counted)}, true
	}
	return meaning{value: newAggregate(request.CountDistinct, counted)}, true
}

func joinFunctions(first, rest *item) (meaning, bool) {
	functions := append([]*value{
		{kind: aggregateValue, function: request.Function(rest.argument), quality: rest.quality},
	}, rest.siblings...)
	return meaning{argument: first.argument, quality: first.quality, siblings: functions}, first.siblings == nil &&
		first.argument != rest.argument
}

func (q *question) buildAggregate(function *item, operand *value) (meaning, bool) {
	aggregate := q.applyFunction(request.Function(function.argument), function.quality, operand)
	m := meaning{value: aggregate}
	for _, sibling := range function.siblings {
		m.siblings = append(m.siblings, q.applyFunction(sibling.function, sibling.quality, operand))
	}
	return m, aggregate != nil && !slices.Contains(m.siblings, nil)
}

// applyFunction returns an aggregate of an operand, or nil if the types do not fit.
func (q *question) applyFunction(function request.Function, quality string, operand *value) *value {
	column := operand.getColumn()
	switch {
	case operand.kind == entityValue && quality == "date":
		if date := operand.table.Time; date.Column != nil {
			return newAggregate(function, newField(date))
		}
		return nil
	case operand.kind == metricValue && quality == "date" && operand.metric.Time.Column != nil:
		return newAggregate(function, newField(operand.metric.Time))
	case quality == "date" && (column == nil || !isTemporal(column)):
		return nil
	case function == request.Sum && (operand.kind == entityValue || operand.isAggregated()):
		if operand.kind == metricValue && operand.metric.Nature == model.Ratio || operand.function == request.Average {
			return nil
		}
		return countIfEntity(operand)
	case operand.kind == entityValue:
		return newAggregate(function, countIfEntity(operand))
	case operand.field.Part != nil || operand.kind == aggregateValue && len(operand.operands) == 0:
		return nil
	case column != nil && (column.Edge != nil || column.HasKeyWord()) && function != request.Min &&
		function != request.Max:
		return nil
	case column != nil && !q.personal[column] && !column.Type.IsNumber() && function != request.Min &&
		function != request.Max:
		return nil
	}
	return newAggregate(function, operand)
}

func buildRatio(function request.Function, numerator, denominator *item) (meaning, bool) {
	operands := []*value{countIfEntity(numerator.value), countIfEntity(denominator.value)}
	for i, operand := range operands {
		if column := operand.getColumn(); column != nil && column.Type.IsNumber() && column.Edge == nil &&
			!column.IsKey() && !column.HasKeyWord() {
			operands[i] = newAggregate(request.Sum, operand)
		} else if !operand.isAggregated() ||
			operand.kind == metricValue &&
				(operand.metric.Function == "avg" || i == 0 && operand.metric.Nature == model.Ratio) ||
			operand.kind == aggregateValue && operand.getCounted() == nil && operand.function != request.Sum {
			return meaning{}, false
		}
	}
	left, right := numerator.getFilteredValue(operands[0]), denominator.getFilteredValue(operands[1])
	return meaning{value: newArithmetic(function, left, right), absorbsModifiers: true}, left.getKey() != right.getKey()
}

func buildDifference(left, right *item) (meaning, bool) {
	a, b := left.getFilteredValue(left.value), right.getFilteredValue(right.value)
	return meaning{value: newArithmetic(request.Subtract, a, b), absorbsModifiers: true}, a.getKey() != b.getKey()
}

func buildDaysBetween(_ *question, parts []*item) (meaning, bool) {
	start, end := parts[2].value, parts[4].value
	if end.kind == aggregateValue && len(end.operands) == 0 {
		end = newAggregate(end.function, start.operands...)
	}
	isDate := func(v *value) bool {
		return v.isTemporal() &&
			(v.getColumn() == nil && len(v.operands) > 0 || v.getColumn() != nil && v.getColumn().IsDate())
	}
	return meaning{value: newArithmetic(request.DaysBetween, start, end)}, isDate(start) && isDate(end) &&
		start.getKey() != end.getKey()
}

// buildMoney reads a general word for money, such as "earn", as the catalog's income, and what "we spend" as its one
// cost. A word that is itself a metric's name keeps that meaning.
func buildMoney(q *question, parts []*item) (meaning, bool) {
	word, metric := parts[0], q.findIncomeMetric()
	costs := lists.Filter(q.Metrics, func(m *model.Metric) bool {
		return m.Money && m.Nature.Adds() && q.isNamedAs(m, "expenditure")
	})
	// Spending is income only where someone else spends, and the bare noun does not say who does.
	isBareSpending := q.hasWord(word.start, word.end, "spending") && len(costs) > 0 &&
		(word.start == 0 || !q.vocabulary.isIn("person", q.words[word.start-1].Stem))
	if q.isOwnSpending() {
		metric = lists.Find(costs, func(*model.Metric) bool { return len(costs) == 1 })
	}
	isOtherName := slices.ContainsFunc(q.tableMentions, func(tag *item) bool {
		return tag.category == "Metric" && tag.start == word.start && tag.end == word.end &&
			tag.value.metric != metric &&
			tag.value.metric.Money
	})
	return meaning{value: newMetric(metric)}, metric != nil && !isBareSpending && !isOtherName &&
		!q.hasWord(0, len(q.words), "many") && !q.hasOtherMetric(word)
}

// hasOtherMetric reports whether words outside an item are the whole name of a metric that is no count.
func (q *question) hasOtherMetric(it *item) bool {
	return slices.ContainsFunc(q.tableMentions, func(tag *item) bool {
		return tag.category == "Metric" && !tag.value.metric.Nature.Counts() &&
			(tag.end <= it.start || tag.start >= it.end)
	})
}

// isOwnSpending reports whether the question is about what "we" spend or pay, which is a cost and no income.
func (q *question) isOwnSpending() bool {
	for index := range q.words {
		if q.hasWord(index, index+1, "we") && q.hasWord(index+1, index+3, "spend", "spent", "spending", "pay", "paid") {
			return true
		}
	}
	return false
}

// findIncomeMetric returns the sum of money that is named as income or, failing that, the catalog's first metric
// if it is a sum of money and no cost.
func (p *Parser) findIncomeMetric() *model.Metric {
	isMoney := func(metric *model.Metric) bool { return metric.Money && metric.Nature.Adds() }
	if metric := lists.Find(p.Metrics,
		func(metric *model.Metric) bool { return isMoney(metric) && p.isNamedAs(metric, "income") }); metric != nil {
		return metric
	}
	if len(p.Metrics) > 0 && isMoney(p.Metrics[0]) && !p.isNamedAs(p.Metrics[0], "undesirable") {
		return p.Metrics[0]
	}
	return nil
}

// findAmount returns what a row of a table is worth, as "the largest claim" or "total payments" needs, or nil.
func (p *Parser) findAmount(table *model.Table) *value {
	if metric := lists.Find(p.metrics[table], func(metric *model.Metric) bool {
		isNamedForRow := metric.Of != nil && slices.ContainsFunc(metric.Of.Words(), func(word words.Word) bool {
			return p.vocabulary.isIn("amount", word.Stem)
		})
		return metric.Money && metric.Nature == model.Sum && (isNamedForRow || p.isNamedAs(metric, "income"))
	}); metric != nil {
		return newMetric(metric)
	}
	if column := lists.Find(table.Quantities(),
		func(column *model.Column) bool { return hasToken(column, "amount") }); column != nil {
		return newColumn(column)
	}
	return nil
}

// isNamedAs reports whether a name of a metric has a word of a class.
func (p *Parser) isNamedAs(metric *model.Metric, class string) bool {
	names := []string{metric.Def.Name, metric.Def.Label}
	if class == "income" {
		names = append(names, metric.Def.Synonyms...)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(p.tokenizeName(name), func(token string) bool {
			return p.vocabulary.isIn(class, token)
		})
	})
}
