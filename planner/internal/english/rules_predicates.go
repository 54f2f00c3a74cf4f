package english

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// predicateRules build conditions. A Bound is a comparison that lacks its subject.
var predicateRules = []rule{
	{"literal", "Predicate", "Literal", usePredicate},
	{"field literal", "Predicate", "Field|Entity Literal",
		func(_ *question, p []*item) (meaning, bool) { return nameLiteral(p[0], p[1]) }},
	{"literal field", "Predicate", "Literal Field|Entity",
		func(_ *question, p []*item) (meaning, bool) { return nameLiteral(p[1], p[0]) }},
	{"field equals literal", "Predicate", "Field comparator|not Literal", func(_ *question, p []*item) (meaning, bool) {
		m, ok := nameLiteral(p[0], p[2])
		if ok && (p[1].category == "not" || p[1].argument == string(request.NotIn)) {
			m.predicate = newComparison(m.predicate.value, request.NotIn, m.predicate.literals...)
		}
		return m, ok && (p[1].category == "not" || p[1].argument == string(request.In) ||
			p[1].argument == string(request.NotIn))
	}},
	{"period", "Predicate", "Period", usePredicate},
	{"date period", "Predicate", "Field Period",
		func(_ *question, p []*item) (meaning, bool) { return datePeriod(p[0], p[1]) }},
	{"period date", "Predicate", "Period Field",
		func(_ *question, p []*item) (meaning, bool) { return datePeriod(p[1], p[0]) }},
	{"aggregate period", "Predicate", "Metric Period", func(_ *question, p []*item) (meaning, bool) {
		span := p[1].predicate.period
		return meaning{predicate: compareWithSpan(p[0].value, span.Span, false)}, p[0].value.isTemporal() &&
			!span.Yearless && !span.IsEmpty() && !span.IsAll()
	}},
	{"every period", "Predicate", "'every'|'each'|'all' Grain Period", func(_ *question, p []*item) (meaning, bool) {
		period := p[2].predicate.period
		if !period.IsClosed() || period.Yearless {
			return meaning{}, false
		}
		count := period.Length().Count(p[1].value.grain.Length())
		periods := newAggregate(request.CountDistinct, p[1].value).withFilters(p[2].predicate)
		return meaning{predicate: newComparison(periods, request.AtLeast, strconv.Itoa(count))}, count > 1 &&
			p[1].value.grain != calendar.Week
	}},
	{"days after", "Predicate", "Field Bound 'after' Field", func(_ *question, p []*item) (meaning, bool) {
		end, start := p[0].value.getColumn(), p[3].value.getColumn()
		return meaning{predicate: p[1].predicate.withValue(newArithmetic(request.DaysBetween, p[3].value, p[0].value))},
			p[1].predicate.hint == "day" && start != nil && end != nil && start != end && start.IsDate() && end.IsDate()
	}},
	{"bound period", "Period", "comparator Grain Period",
		func(_ *question, p []*item) (meaning, bool) { return openPeriod(p[0], p[2]) }},
	{"bound date", "Period", "comparator Period",
		func(_ *question, p []*item) (meaning, bool) { return openPeriod(p[0], p[1]) }},
	{"unit period", "Period", "Grain Period", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: p[1].predicate}, p[0].rule == "grain" &&
			p[1].predicate.period.Length() == p[0].value.grain.Length()
	}},
	{"hour bound", "Predicate", "'after'|'before' Hour", func(q *question, p []*item) (meaning, bool) {
		op := selectIf(p[0].category == "'after'", request.AtLeast, request.Below)
		return meaning{predicate: newComparison(newField(model.Field{Part: model.HourOfDay}), op, p[1].literals...)},
			p[1].literals[0] != "0"
	}},
	{"hour range", "Predicate", "between Hour 'and'|'to'|'until' Hour", func(_ *question, p []*item) (meaning, bool) {
		from, _ := strconv.Atoi(p[1].literals[0])
		to, _ := strconv.Atoi(p[3].literals[0])
		hour := newField(model.Field{Part: model.HourOfDay})
		return meaning{
			predicate: newComparison(hour, request.Between, strconv.Itoa(from), strconv.Itoa(to-1)),
		}, to > from
	}},

	{"number unit", "Number", "Number unit", func(q *question, p []*item) (meaning, bool) {
		return meaning{literals: p[0].literals, quality: q.classifyUnit(p[1])}, p[0].end == p[1].start &&
			p[0].rule == "number"
	}},
	{"number times", "Number", "Number times", func(_ *question, p []*item) (meaning, bool) {
		return meaning{literals: p[0].literals, quality: "count"}, p[0].end == p[1].start
	}},
	{"numeral", "Number", "numeral", func(_ *question, p []*item) (meaning, bool) {
		return meaning{literals: []string{p[0].argument}, quality: "count"}, true
	}},
	{"numbers", "Numbers", "Number 'or'|'and' Number|Numbers", func(_ *question, p []*item) (meaning, bool) {
		return meaning{literals: slices.Concat(p[0].literals, p[2].literals)}, true
	}},
	{"number list", "Numbers", "Number Numbers", func(q *question, p []*item) (meaning, bool) {
		return meaning{literals: slices.Concat(p[0].literals, p[1].literals)}, q.isBoundary(p[1].start)
	}},
	{"comparative than", "comparator", "comparative than", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument, quality: p[0].quality}, true
	}},
	{"or equal", "comparator", "comparator 'or' comparator", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument + "=", quality: p[0].quality}, len(p[0].argument) == 1 &&
			p[2].argument == string(request.In)
	}},
	{"comparative number", "Bound", "comparative Number", func(_ *question, p []*item) (meaning, bool) {
		m, _ := buildBound(p[0], p[1])
		return m, p[0].end == p[1].start
	}},
	{"bound", "Bound", "comparator Number",
		func(_ *question, p []*item) (meaning, bool) { return buildBound(p[0], p[1]) }},
	{"suffix bound", "Bound", "Number suffix",
		func(_ *question, p []*item) (meaning, bool) { return buildBound(p[1], p[0]) }},
	{"range", "Bound", "between Number 'and'|'to' Number",
		func(_ *question, p []*item) (meaning, bool) { return buildRange(p[1], p[3]) }},
	{"bare range", "Bound", "Number 'to' Number",
		func(_ *question, p []*item) (meaning, bool) { return buildRange(p[0], p[2]) }},
	{"multiple", "Bound", "multiple", func(*question, []*item) (meaning, bool) {
		return meaning{predicate: &predicate{op: request.Above, literals: []string{"1"}, hint: "count"}}, true
	}},
	{"relative bound", "Bound", "comparator Metric|Field|Predicate|Baseline",
		func(_ *question, p []*item) (meaning, bool) { return buildRelativeBound(p[0], p[1]) }},
	{"overall baseline", "Baseline", "overall Metric", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			value: p[1].value,
		}, true
	}},
	{"baseline within", "Baseline", "Metric|Baseline 'their'|'its'|'same' Field|Entity",
		func(_ *question, p []*item) (meaning, bool) { return partitionBaseline(p[0], p[2]) }},
	{"possessive baseline", "Baseline", "'their'|'its' Field|Entity Metric",
		func(_ *question, p []*item) (meaning, bool) { return partitionBaseline(p[2], p[1]) }},
	{"multiplied baseline", "Baseline", "Number Metric|Baseline", func(_ *question, p []*item) (meaning, bool) {
		if p[1].value == nil || p[0].quality != "count" || p[1].value.factor != "" {
			return meaning{}, false
		}
		multiplied := *p[1].value
		multiplied.factor = p[0].literals[0]
		return meaning{value: &multiplied}, multiplied.function == request.Average
	}},
	{"share bound", "Predicate", "Bound 'of' Metric|Entity", func(_ *question, p []*item) (meaning, bool) {
		bound := p[0].predicate.withValue(countIfEntity(p[2].value))
		isAmount := bound.value.kind != metricValue || bound.value.metric.Nature.IsAmount()
		isPercent := bound.hint == "percent"
		bound.hint = "share"
		return meaning{predicate: bound}, isPercent && isAmount
	}},
	{"whole baseline", "Baseline", "overall", func(*question, []*item) (meaning, bool) {
		return meaning{
			value: &value{kind: aggregateValue},
		}, true
	}},
	{"whole pronoun", "Baseline", "overall pronoun|share|aggregate", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			value: &value{
				kind: aggregateValue, function: request.Function(selectIf(p[1].argument == "avg", "avg", "")),
			},
		}, true
	}},
	{"average member", "Baseline", "aggregate Entity|Field", func(_ *question, p []*item) (meaning, bool) {
		column := p[1].value.getColumn()
		return meaning{value: newAggregate(request.Average)}, p[0].argument == "avg" &&
			(column == nil || !column.Type.IsNumber())
	}},
	{"quantified baseline", "Baseline", "'any'|'all'|'every'|'some'", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: selectIf(p[0].category == "'all'" || p[0].category == "'every'", "all", "any")}, true
	}},

	{"value bound", "Predicate", "Field|Metric|Entity Bound",
		func(q *question, p []*item) (meaning, bool) { return q.bindSubject(p[1].predicate, p[0].value) }},
	{"bound value", "Predicate", "Bound Field|Metric|Entity|Distinct", func(q *question, p []*item) (meaning, bool) {
		subject := p[1].value
		if p[1].category == "Distinct" {
			m, _ := buildCount(subject, true)
			subject = m.value
		}
		if subject = countIfEntity(subject); !subject.isAggregated() {
			return q.bindSubject(p[0].predicate, subject)
		}
		m, ok := q.bindSubject(p[0].predicate, p[1].getFilteredValue(subject))
		m.absorbsModifiers = true
		return m, ok
	}},
	{"bound count of field", "Predicate", "Bound Field|Grain", func(q *question, p []*item) (meaning, bool) {
		m, ok := q.bindSubject(p[0].predicate, newAggregate(request.Count, p[1].value))
		return m, ok && p[0].predicate.other == nil && p[1].value.getClass() != "number" && !p[1].isShadowed
	}},
	{"value suffix", "Predicate", "Number Field|Metric|Entity suffix", func(q *question, p []*item) (meaning, bool) {
		m, _ := buildBound(p[2], p[0])
		return q.bindSubject(m.predicate, p[1].value)
	}},
	{"split comparison", "Predicate", "comparative Field|Metric|Entity than Number|Metric|Predicate|Baseline",
		func(q *question, p []*item) (meaning, bool) {
			m, ok := selectIf(p[3].category == "Number", buildBound, buildRelativeBound)(p[0], p[3])
			if !ok {
				return m, false
			}
			bound, ok := q.bindSubject(m.predicate,
				selectIf(m.absorbsModifiers, p[1].getFilteredValue(countIfEntity(p[1].value)), p[1].value))
			bound.absorbsModifiers = m.absorbsModifiers
			return bound, ok
		}},
	{"comparator field number", "Predicate", "comparator Field Number", func(q *question, p []*item) (meaning, bool) {
		m, _ := buildBound(p[0], p[2])
		return q.bindSubject(m.predicate, p[1].value)
	}},
	{"implicit bound", "Predicate", "Bound", func(q *question, p []*item) (meaning, bool) {
		next := p[0].end
		if q.hasWord(next, next+1, "percent") {
			return meaning{}, false
		}
		isBeforeNoun := next < len(q.words) && q.nameKinds[next] == "entity" && q.nameStrengths[next] == 3 &&
			!q.isBoundary(next) && p[0].predicate.hint == "" && p[0].predicate.other == nil
		return meaning{predicate: p[0].predicate}, !isBeforeNoun || !q.words[next].IsPlural()
	}},
	{"all members", "Predicate", "'all' Number Field|Entity|Grain", func(_ *question, p []*item) (meaning, bool) {
		m, _ := buildCount(p[2].value, true)
		return meaning{predicate: newComparison(m.value, request.AtLeast, p[1].literals...)}, m.value != nil &&
			p[1].end == p[2].start
	}},
	{"distinct quantity", "Predicate", "Number Distinct", func(_ *question, p []*item) (meaning, bool) {
		m, _ := buildCount(p[1].value, true)
		return meaning{predicate: newComparison(m.value, request.In, p[0].literals...)}, m.value != nil &&
			p[0].end == p[1].start
	}},
	{"each period", "Predicate", "'each' 'of' Period", func(q *question, p []*item) (meaning, bool) {
		grain, _ := calendar.ReadGrain(q.words[p[2].end-1 : p[2].end])
		group := &item{category: "Grain", start: p[0].start, end: p[0].end, role: groupRole,
			meaning: meaning{value: &value{kind: grainValue, grain: grain}}}
		return meaning{predicate: p[2].predicate, modifiers: []*item{group}}, grain != ""
	}},
	{"implicit quantity", "Predicate", "Number", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: &predicate{op: request.In, literals: p[0].literals, hint: p[0].quality}},
			!isYearNumber(p[0].literals[0])
	}},
	{"field number", "Predicate", "Field|Entity|Metric Number|Numbers", func(q *question, p []*item) (meaning, bool) {
		subject := p[0].value
		if subject.kind == entityValue && len(subject.table.Key) == 1 {
			subject = newColumn(subject.table.Key[0])
		}
		m, ok := q.bindSubject(newComparison(nil, request.In, p[1].literals...), subject)
		return m, ok && (!isYearNumber(p[1].literals[0]) || p[0].end == p[1].start && !subject.isAggregated() ||
			subject.isTemporal())
	}},
	{"number field", "Predicate", "Number|Numbers|Ordinal Field|Entity|Metric",
		func(q *question, p []*item) (meaning, bool) {
			m, ok := q.bindSubject(newComparison(nil, request.In, p[0].literals...), p[1].value)
			return m, ok && p[0].end == p[1].start && (!isYearNumber(p[0].literals[0]) || p[1].value.isTemporal()) &&
				(p[0].category != "Ordinal" || p[1].category == "Field")
		}},

	{"match words", "match", "match match", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument}, p[1].argument == string(request.Contains)
	}},
	{"field match", "Predicate", "Field match Text",
		func(_ *question, p []*item) (meaning, bool) { return buildMatch(p[0].value, p[1].argument, p[2]) }},
	{"implicit match", "Predicate", "match Text",
		func(_ *question, p []*item) (meaning, bool) { return buildMatch(nil, p[0].argument, p[1]) }},
	{"match in field", "Predicate", "match Text 'in' Field",
		func(_ *question, p []*item) (meaning, bool) { return buildMatch(p[3].value, p[0].argument, p[1]) }},
	{"text in field", "Predicate", "Text 'in' Field",
		func(_ *question, p []*item) (meaning, bool) { return buildMatch(p[2].value, "", p[0]) }},
	{"texts", "Text", "Text 'or' Text", func(_ *question, p []*item) (meaning, bool) {
		return meaning{literals: slices.Concat(p[0].literals, p[2].literals)}, p[0].rule == "text" &&
			p[0].end+1 == p[2].start
	}},
	{"text anywhere", "Text", "Text substring", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			literals: p[0].literals,
		}, true
	}},
	{"field has text", "Predicate", "Field 'has'|'have'|'with'|'having' Text",
		func(q *question, p []*item) (meaning, bool) {
			m, ok := buildMatch(p[0].value, "", p[2])
			return m, ok && p[0].value.getClass() != "number" &&
				(p[2].rule != "text" || p[2].argument == "quoted" && !q.isValue[p[2].start])
		}},

	{"active", "Predicate", "active",
		func(q *question, _ []*item) (meaning, bool) { return q.buildActive(calendar.Phrase{}) }},
	{"active in period", "Predicate", "active Period",
		func(q *question, p []*item) (meaning, bool) { return q.buildActive(p[1].predicate.period) }},
	{"presence", "Predicate", "Field", func(q *question, p []*item) (meaning, bool) {
		return meaning{predicate: newComparison(p[0].value, request.NotNull)}, p[0].rule == "name" &&
			q.canBeAbsent(p[0])
	}},
	{"field null", "Predicate", "Field null", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: newComparison(p[0].value, request.IsNull)}, p[0].value.getColumn() != nil
	}},
	{"null field", "Predicate", "null Field", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: newComparison(p[1].value, request.IsNull)}, p[1].value.getColumn() != nil
	}},
	{"field not null", "Predicate", "Field not null", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: newComparison(p[0].value, request.NotNull)}, p[0].value.getColumn() != nil
	}},
	{"negated", "Predicate", "'non' Predicate", func(_ *question, p []*item) (meaning, bool) {
		return meaning{predicate: &predicate{kind: notPredicate, children: []*predicate{p[1].predicate}}},
			p[0].end == p[1].start && p[1].end == p[1].start+1 && p[1].predicate.kind != periodPredicate &&
				p[1].predicate.getTable() != nil
	}},
}

// orderRules build rankings and sort keys. Their argument is the direction.
var orderRules = []rule{
	{"superlative value", "Rank", "superlative Field|Metric|Entity|Distinct",
		func(q *question, p []*item) (meaning, bool) {
			m, ok := buildRank(p[0], p[1])
			return m, ok && (!p[1].isShadowed || !q.isCurated())
		}},
	{"superlative amount", "Rank", "superlative Entity", func(q *question, p []*item) (meaning, bool) {
		amount := q.findAmount(p[1].value.table)
		if amount != nil && amount.kind == metricValue && amount.metric.Of != nil {
			amount = newColumn(amount.metric.Of)
		}
		m := meaning{argument: p[0].argument, value: amount, modifiers: []*item{p[1].withRole(mentionRole)}}
		return m, amount != nil && p[0].quality == "size" && p[1].modifiers == nil
	}},
	{"value superlative", "Rank", "Field|Metric|Entity superlative",
		func(_ *question, p []*item) (meaning, bool) { return buildRank(p[1], p[0]) }},
	{"superlative count of field", "Rank", "superlative Field", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument, value: newAggregate(request.Count, p[1].value)},
			p[0].quality == "" && p[1].value.isNoun() && p[1].value.getClass() != "number" && !p[1].isShadowed
	}},
	{"ordinal rank", "Rank", "Ordinal Rank", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[1].argument, quality: p[1].quality, value: p[1].value, literals: p[0].literals},
			p[0].end == p[1].start && p[0].literals[0] != "1" && p[1].literals == nil
	}},
	{"bare superlative", "Rank", "superlative", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument, quality: p[0].quality}, true
	}},
	{"comparative rank", "Rank", "'the' comparative Metric|Field", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: selectIf(p[1].argument == ">", "desc", "asc"), value: p[2].value}, p[1].quality == ""
	}},
	{"superlative range", "direction", "superlative 'to' superlative", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[0].argument}, p[0].argument != p[2].argument && p[0].quality == "" &&
			len(p[0].argument) < 5 && p[0].argument != "best"
	}},
	{"superlative first", "direction", "superlative head", func(_ *question, p []*item) (meaning, bool) {
		return meaning{
			argument: p[0].argument,
		}, p[0].end == p[1].start && (p[0].argument == "asc" || p[0].argument == "desc")
	}},
	{"rank first", "direction", "superlative Metric|Field|pronoun|growth head",
		func(_ *question, p []*item) (meaning, bool) {
			m := meaning{argument: p[0].argument}
			if p[1].value != nil {
				m.modifiers = []*item{p[1].withRole(keyRole)}
			}
			return m, p[1].end == p[2].start && p[0].quality == "" && (m.argument == "asc" || m.argument == "desc")
		}},
	{"comparative value", "Comparative", "comparative Field|Metric|Entity",
		func(_ *question, p []*item) (meaning, bool) {
			return meaning{argument: p[0].argument, value: countIfEntity(p[1].value)}, true
		}},
	{"window", "Window", "Number Grain rolling",
		func(_ *question, p []*item) (meaning, bool) { return buildWindow(p[0], p[1]) }},
	{"postfix window", "Window", "rolling Number Grain",
		func(_ *question, p []*item) (meaning, bool) { return buildWindow(p[1], p[2]) }},
	{"moving average", "Window", "Window aggregate", func(_ *question, p []*item) (meaning, bool) {
		return meaning{argument: p[1].argument, literals: p[0].literals, value: p[0].value}, p[1].argument == "avg" ||
			p[1].argument == "sum"
	}},
}

func usePredicate(_ *question, parts []*item) (meaning, bool) {
	return meaning{predicate: parts[0].predicate}, true
}

// nameLiteral joins a value with a noun that names its column or table, as in "city Oslo".
func nameLiteral(noun, literal *item) (meaning, bool) {
	column, named := literal.predicate.value.getColumn(), noun.value
	switch {
	case column == nil || noun.rule == "member noun" || literal.predicate.kind != comparePredicate:
		return meaning{}, false
	case named.kind == entityValue:
		subject := literal.predicate.value
		if named.edge != nil {
			subject = newField(model.Field{Column: column, Role: named.edge.Role})
		}
		isNaming := column == named.table.Naming() || column.IsKey() || hasToken(column, "name") ||
			hasToken(column, "description") ||
			slices.Contains(listNameParts(named.table), column)
		return meaning{predicate: literal.predicate.withValue(subject)}, named.table == column.Table && isNaming
	}
	return meaning{predicate: selectIf(named.field.Role == "", literal.predicate, literal.predicate.withValue(named))},
		named.getColumn() == column
}

// canBeAbsent reports whether a column's name can stand for a condition: it is a flag or a participle, or follows a
// word such as "with" or "no".
func (q *question) canBeAbsent(field *item) bool {
	column := field.value.getColumn()
	if column == nil || column.IsKey() || column == column.Table.Label {
		return false
	}
	if q.hasWord(field.start-1, field.start, "a", "an") && q.hasWord(field.start-2, field.start-1, "or") {
		return true
	}
	if isTemporal(column) &&
		slices.ContainsFunc(slices.Concat(q.chart[min(field.end, len(q.words)):min(field.end+3, len(q.words))]...),
			func(it *item) bool { return it.category == "Period" }) &&
		!q.hasWord(field.start-2, field.start, "no", "not", "without", "never") {
		return false // "closed in May" is a period on that date
	}
	isFlag := column.IsBoolean() || hasToken(column, "is") || hasToken(column, "has") || hasToken(column, "flag") ||
		hasToken(column, "yn")
	return isFlag || words.IsPast(q.words[field.end-1].Text) || q.yesValues[column] != nil ||
		q.hasWord(field.start-2, field.start, "no", "not", "without", "never", "non") ||
		q.hasWord(field.start-1, field.start, "a", "an", "any", "some") &&
			q.hasWord(field.start-2, field.start-1, "with", "has", "have", "had", "having")
}

// buildActive reads "active" or "active in March" as a condition on the mentioned table that has a validity interval.
func (q *question) buildActive(period calendar.Phrase) (meaning, bool) {
	mention := lists.Find(q.tableMentions, func(tag *item) bool {
		return tag.category == "Entity" && tag.getTable().ValidFrom != nil
	})
	if mention == nil || period.Yearless {
		return meaning{}, false
	}
	if period.From.IsZero() && !period.To.IsZero() || period.Moment { // "as of" a day, or at the end of a period
		period.From = period.Last()
	}
	return meaning{predicate: &predicate{kind: activePredicate, value: mention.value, period: period}}, true
}

// partitionBaseline reads "the average for their category".
func partitionBaseline(baseline, noun *item) (meaning, bool) {
	if baseline.value == nil || baseline.value.within != nil || !noun.value.isNoun() {
		return meaning{}, false
	}
	partitioned := *baseline.value
	partitioned.within = noun.value
	return meaning{value: &partitioned}, partitioned.function == request.Average ||
		partitioned.function == request.Median
}

func datePeriod(date, period *item) (meaning, bool) {
	return meaning{predicate: period.predicate.withValue(date.value)}, date.value.isTemporal()
}

// openPeriod reads "after the year 2000" and "greater than 2005-01-01".
func openPeriod(comparator, period *item) (meaning, bool) {
	span := period.predicate.period.Span
	spans := map[request.Op]calendar.Span{
		request.Above: {From: span.To}, request.AtLeast: {From: span.From}, request.Below: {To: span.From},
		request.AtMost: {To: span.To},
	}
	open, ok := spans[request.Op(comparator.argument)]
	return meaning{predicate: &predicate{kind: periodPredicate, period: calendar.Phrase{Span: open}}},
		ok && span.IsClosed() && !period.predicate.period.Yearless &&
			(comparator.quality == "" || comparator.quality == "date")
}

// classifyUnit returns the hint that a unit gives about the quantity that it measures.
func (q *question) classifyUnit(unit *item) string {
	switch word := q.words[unit.end-1]; {
	case word.Text == "old" || word.Text == "age":
		return "age"
	case slices.Contains([]string{
		"$", "dollar", "usd", "euro", "eur", "pound", "gbp", "rupee", "inr", "rs",
	}, word.Stem):
		return "money"
	default:
		return word.Stem
	}
}

func buildBound(comparator, number *item) (meaning, bool) {
	hint := cmp.Or(selectIf(number.quality == "count", "count", ""), comparator.quality, number.quality)
	return meaning{
		predicate: &predicate{op: request.Op(comparator.argument), literals: number.literals, hint: hint},
	}, true
}

func buildRange(low, high *item) (meaning, bool) {
	literals := []string{low.literals[0], high.literals[0]}
	if parseNumber(literals[0]) > parseNumber(literals[1]) {
		slices.Reverse(literals)
	}
	return meaning{
		predicate: &predicate{op: request.Between, literals: literals, hint: cmp.Or(high.quality, low.quality)},
	}, true
}

func parseNumber(digits string) float64 {
	number, _ := strconv.ParseFloat(digits, 64) // words.Number wrote the digits
	return number
}

// buildRelativeBound reads a comparison with an aggregate, another column, or a named member, as in "than Oslo".
// A baseline without a function stands for the subject's own value.
func buildRelativeBound(comparator, baseline *item) (meaning, bool) {
	bound := &predicate{op: request.Op(comparator.argument), other: baseline.value, hint: comparator.quality}
	isUpper := bound.op == request.Above || bound.op == request.AtLeast
	switch {
	case baseline.category == "Predicate":
		member := baseline.predicate
		if member.kind != comparePredicate || member.op != request.In || member.value == nil || member.isThreshold() ||
			bound.op == request.NotIn {
			return meaning{}, false
		}
		bound.other = (&value{kind: aggregateValue}).withFilters(member)
	case baseline.value == nil:
		bound.other = newAggregate(selectIf(isUpper == (baseline.argument == "all"), request.Max, request.Min))
	case baseline.category == "Field" && baseline.value.getClass() != "number" && baseline.value.getClass() != "date":
		return meaning{}, false
	case baseline.value.isAggregated():
		bound.other = baseline.getFilteredValue(baseline.value)
	}
	return meaning{predicate: bound, absorbsModifiers: bound.other.filters != nil}, true
}

// bindSubject completes a bound, if the subject's type fits it.
func (q *question) bindSubject(bound *predicate, subject *value) (meaning, bool) {
	subject = countIfEntity(subject)
	ok := q.isComparable(bound, subject) && isUnitCompatible(bound.hint, subject)
	bound = bound.withValue(subject)
	if subject.kind == metricValue && (bound.hint == "better" || bound.hint == "worse") &&
		q.isNamedAs(subject.metric, "undesirable") {
		bound.op, bound.hint = selectIf(bound.op == request.Above, request.Below, request.Above), ""
	}
	return meaning{predicate: bound}, ok && convertUnit(bound)
}

// isComparable reports whether the type of subject fits the operands of bound.
func (q *question) isComparable(bound *predicate, subject *value) bool {
	column := subject.getColumn()
	ok := subject.kind != grainValue && (subject.field.Part == nil || subject.field.Part.Values == nil)
	switch {
	case column != nil && q.personal[column]:
	case bound.other != nil && bound.other.kind == fieldValue:
		other := bound.other.getColumn()
		ok = column != nil && other != column && other.Type.IsNumber() == column.Type.IsNumber() &&
			other.IsDate() == column.IsDate()
	case column != nil:
		ok = column.Type.IsNumber() || column.IsDate() && bound.other != nil ||
			column.IsText() && bound.op == request.In && bound.other == nil
	case subject.getCounted() != nil && bound.other == nil:
		ok = bound.hint != "money" && !isYearNumber(bound.literals[0]) || subject.getCounted().metric != nil
	case subject.isTemporal():
		ok = bound.other != nil
	}
	return ok
}

// isUnitCompatible reports whether subject can be a count, money or a percentage, where hint asks for one.
func isUnitCompatible(hint string, subject *value) bool {
	isCount, isColumn := subject.getCounted() != nil || subject.getClass() == "counter", subject.getColumn() != nil
	switch hint {
	case "count":
		return isCount || subject.getClass() == "number"
	case "money":
		return !isCount
	case "percent":
		return isColumn || subject.kind == arithmeticValue || subject.function == request.Average ||
			subject.kind == metricValue && subject.metric.Nature == model.Ratio
	}
	return true
}

var secondsByUnit = map[string]float64{
	"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "day": 86400, "week": 604800,
}

// convertUnit converts the literals of "over two hours" to the unit in the name of its column. It reports false
// where the column's unit is another kind of time.
func convertUnit(bound *predicate) bool {
	column := bound.value.getColumn()
	if metric := bound.value.metric; column == nil && metric != nil {
		column = metric.Of
	}
	from := secondsByUnit[bound.hint]
	if column == nil || from == 0 {
		return true
	}
	for _, word := range column.Words() {
		if to := secondsByUnit[word.Stem]; to != 0 && to != from {
			bound.hint, bound.literals = word.Stem, lists.Map(bound.literals, func(digits string) string {
				return strconv.FormatFloat(parseNumber(digits)*from/to, 'f', -1, 64)
			})
			break
		}
	}
	return !hasToken(column, "month") && !hasToken(column, "year")
}

func buildMatch(subject *value, op string, text *item) (meaning, bool) {
	match := newComparison(subject, request.Op(cmp.Or(op, string(request.Contains))), text.literals...)
	return meaning{predicate: match}, subject == nil || subject.getColumn() != nil
}

func buildRank(superlative, key *item) (meaning, bool) {
	subject := countIfEntity(key.value)
	if key.category == "Distinct" {
		m, _ := buildCount(key.value, true)
		subject = m.value
	}
	switch superlative.quality {
	case "count":
		return meaning{argument: superlative.argument, value: subject}, subject.getCounted() != nil ||
			subject.getClass() == "counter"
	case "date":
		return meaning{argument: superlative.argument, value: subject}, subject.isTemporal()
	}
	return meaning{argument: superlative.argument, value: subject}, subject.kind != grainValue &&
		subject.field.Part == nil &&
		(superlative.quality == "" || key.value.kind != entityValue)
}

func buildWindow(count, unit *item) (meaning, bool) {
	length, err := strconv.Atoi(count.literals[0])
	return meaning{value: unit.value, literals: []string{unit.value.grain.Length().Times(length).String()}},
		err == nil && length > 0 && length < 1000
}
