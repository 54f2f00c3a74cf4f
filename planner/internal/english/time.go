package english

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

func isPeriod(p *predicate) bool { return p.kind == periodPredicate }

func newPeriod(span calendar.Span) *predicate {
	return &predicate{kind: periodPredicate, period: calendar.Phrase{Span: span}}
}

// completePeriods resolves periods that depend on others: "March" beside "2025", or "the month before".
func (a *assembler) completePeriods(q *query) {
	periods := lists.Filter(q.predicates, isPeriod)
	var yearSource *predicate
	for i, p := range periods {
		dated := lists.Filter(slices.Concat(periods[i+1:], periods[:i]), func(other *predicate) bool {
			return !other.period.Yearless && other.period.IsClosed()
		})
		years := lists.Filter(dated, func(other *predicate) bool { return other.period.Length().Months == 12 })
		switch {
		case !p.period.Yearless:
		case len(years) == 1:
			yearSource, p.period = years[0], p.period.In(years[0].period.From)
		case len(dated) > 0 && len(years) == 0:
			p.period = p.period.In(calendar.Date(dated[0].period.From.Year(), time.January, 1))
		default:
			p.period = a.chooseYear(q, p)
		}
	}
	q.predicates = slices.DeleteFunc(q.predicates, func(p *predicate) bool { return p == yearSource })
	anchor := a.getEarlierSpan()
	for i, p := range periods {
		isContrast := i > 0 && a.hasWord(periods[i-1].end, p.start, "vs", "versus", "against", "compared")
		switch {
		case !anchor.IsClosed():
		case p.period.Relative:
			p.period = calendar.Phrase{Span: anchor.Back(cmp.Or(p.period.Unit.Length(), p.period.Length()))}
		case isContrast && a.getText(p.start, p.end) == "last year" && anchor.Length().Months < 12 &&
			anchor.From.Year() == a.today.Year():
			p.period = calendar.Phrase{Span: anchor.Back(calendar.Year.Length())}
		}
		anchor = p.period.Span
	}
	if same := a.findByRole("same"); same != nil {
		if !anchor.IsClosed() {
			a.reject()
			return
		}
		p := newPeriod(anchor.Meet(calendar.Span{To: calendar.Next(a.today)}).Back(calendar.Year.Length()))
		p.start, p.end = same.start, same.end
		q.predicates = slices.Insert(q.predicates,
			len(lists.Filter(q.predicates, func(other *predicate) bool { return other.start < p.start })), p)
	}
	if len(periods) == 1 && len(periods[0].period.Ends) == 2 && a.findByRole("versus") != nil &&
		a.findByRole("growth", "why") == nil && len(q.nouns) == 0 && len(q.aggregates) == 1 {
		q.periods, q.predicates = periods[0].period.Ends, slices.DeleteFunc(q.predicates, isPeriod)
	}
}

// chooseYear picks among the years in which the data has a period such as "March".
func (a *assembler) chooseYear(q *query, p *predicate) calendar.Phrase {
	inYear := func(year int) calendar.Phrase { return p.period.In(calendar.Date(year, time.January, 1)) }
	if earlier := a.getEarlierSpan(); earlier.IsClosed() && earlier.From.Year() == earlier.Last().Year() {
		return inYear(earlier.From.Year())
	}
	var phrases []calendar.Phrase
	for _, table := range a.listNearTables(p.start) {
		date := table.Time
		if len(q.aggregates) > 0 && q.aggregates[0].kind == metricValue {
			table, date = q.aggregates[0].getTable(), q.aggregates[0].metric.Aggregates()[0].Time
		}
		if date.Column == nil || !date.Column.IsDate() || len(a.Routes(table, date)) != 1 || phrases != nil {
			continue
		}
		extent, err := a.Extent(a.ctx, table, a.Routes(table, date)[0].Path, date.Column)
		a.dataError = cmp.Or(a.dataError, err)
		for year := extent.Last().Year(); extent.IsClosed() && year >= extent.From.Year() &&
			len(phrases) < maxReadingCount; year-- {
			if !inYear(year).Meet(extent).IsEmpty() {
				phrases = append(phrases, inYear(year))
			}
		}
	}
	if len(phrases) == 0 {
		return inYear(a.today.Year())
	}
	a.isGuess = a.isGuess || len(phrases) > 1
	return phrases[a.choose("year", slices.Repeat([]string{"any"}, len(phrases)))]
}

// isBoundOnGrowth reports whether a comparison without a subject follows a word such as "grew".
func (a *assembler) isBoundOnGrowth(p *predicate) bool {
	growth := a.findByRole("growth")
	return growth != nil && growth.start < p.start && p.other == nil && p.op != request.In
}

// addExplanation reads "why did revenue fall in March".
func (a *assembler) addExplanation(q *query) {
	why, change := a.findByRole("why"), a.findByRole("growth", "comparative")
	if why == nil {
		return
	}
	if change != nil && change.value != nil {
		q.addOutput(change.value)
	} else if len(q.aggregates) == 0 {
		a.promoteMention(q, why.start)
	}
	periods := lists.Filter(q.predicates, isPeriod)
	isOpenEnded := slices.ContainsFunc(periods, func(p *predicate) bool { return !p.period.IsClosed() })
	if change == nil || isOpenEnded || len(q.aggregates) != 1 || len(periods) > 2 || q.order != nil ||
		getGrain(q) != nil || q.compared != nil ||
		change.role == "comparative" && len(periods) == 0 {
		a.reject()
		return
	}
	q.explanation = map[string]request.Explanation{
		"up": request.ExplainIncrease, ">": request.ExplainIncrease, "down": request.ExplainDecrease,
		"<": request.ExplainDecrease, "any": request.ExplainChange,
	}[change.argument]
	spans := lists.Map(periods, func(p *predicate) calendar.Span { return p.period.Span })
	if len(periods) == 1 && periods[0].period.Ends != nil {
		spans = slices.Clone(periods[0].period.Ends)
	} else if len(periods) == 1 && change.quality != "" && change.role == "growth" && spans[0].IsClosed() {
		spans = append(spans, spans[0].Back(calendar.Grain(change.quality).Length()))
	}
	if len(spans) == 2 {
		slices.SortFunc(spans, func(x, y calendar.Span) int { return x.From.Compare(y.From) })
		q.periods, q.predicates = spans, slices.DeleteFunc(q.predicates, isPeriod)
	}
}

// addGrowth reads a change: between two periods, against the period before, or for each period of a grain.
func (a *assembler) addGrowth(q *query) {
	markers := a.listByRole("growth")
	if len(markers) == 0 || q.explanation != "" {
		return
	}
	if len(q.aggregates) == 0 {
		if a.promoteMention(q, markers[0].start); a.isRejected {
			return
		}
	}
	var unit calendar.Grain
	for _, marker := range markers {
		unit = cmp.Or(calendar.Grain(marker.quality), unit)
	}
	if a.findByRole("trend") != nil && unit == "" && markers[0].argument == "any" {
		return
	}
	current, length := a.resolveGrowthPeriods(q, unit)
	if a.isRejected {
		return
	}
	bound := lists.Find(q.predicates, func(p *predicate) bool { return p.kind == comparePredicate && p.value == nil })
	isSelective := len(q.nouns) > 0 && len(q.order) == 0 && bound == nil && markers[0].argument != "any" &&
		a.chooseName("growthFilter", []string{"all", "matching"}, a.words[markers[0].start].Text,
			string(a.findNounAfter(0).getRoleOrNone())) == "matching"
	if bound == nil && !isSelective && len(q.order) == 0 || getGrain(q) != nil {
		a.addGrowthCalculation(q, current, length, markers[0], bound != nil)
		return
	}
	metric := q.aggregates[0]
	before, after := metric.withFilters(newPeriod(current.Back(length))), metric.withFilters(newPeriod(current))
	change, percent := newArithmetic(request.Subtract, after, before), newArithmetic(request.PercentChange,
		after, before)
	key := selectIf(a.isPercentChange(markers[0], bound), percent, change)
	q.aggregates = []*value{before, after, change, percent}
	isDown := markers[0].argument == "down"
	for i := range q.order {
		q.order[i] = orderKey{value: key, isDescending: q.order[i].isDescending != isDown}
	}
	if isSelective {
		q.predicates = append(q.predicates, newComparison(change, selectIf(isDown, request.Below, request.Above), "0"))
	} else if bound != nil && bound.op != request.Between {
		if bound.value = key; isDown {
			mirrored := map[request.Op]request.Op{request.Above: request.Below, request.AtLeast: request.AtMost,
				request.Below: request.Above, request.AtMost: request.AtLeast}
			bound.op, bound.literals = mirrored[bound.op], []string{"-" + bound.literals[0]}
		}
	} else if bound != nil {
		a.reject()
	}
}

func (a *assembler) addGrowthCalculation(
	q *query, current calendar.Span, length calendar.Length, marker *item, hasBound bool,
) {
	if hasBound {
		a.reject()
	}
	if !current.IsAll() {
		q.predicates = append(q.predicates, newPeriod(current))
	}
	q.calculations = append(q.calculations,
		calculation{kind: request.Growth, length: selectIf(length.IsZero(), "", length.String())})
	for i := range q.order {
		q.order[i].suffix = selectIf(a.isPercentChange(marker, nil), "_growth", "_change")
		q.order[i].isDescending = q.order[i].isDescending != (marker.argument == "down")
	}
}

func (a *assembler) isPercentChange(marker *item, bound *predicate) bool {
	switch {
	case bound != nil:
		return bound.hint == "percent"
	case a.findByRole("share") != nil || a.hasWord(0, len(a.words), "fastest", "quickest", "slowest", "rate"):
		return true
	case a.hasWord(0, len(a.words), "dollar", "dollars", "pounds", "euros", "rupees", "absolute", "money", "$"):
		return false
	}
	return a.chooseName("growthUnit", []string{"change", "percent"}, a.words[marker.start].Text) == "percent"
}

func getGrain(q *query) *value {
	return lists.Find(q.nouns, func(noun *value) bool { return noun.kind == grainValue })
}

// resolveGrowthPeriods takes the periods out of the query. It returns the later one, and how far back the earlier
// one lies, which is zero for one period of the query's grain.
func (a *assembler) resolveGrowthPeriods(
	q *query, unit calendar.Grain,
) (current calendar.Span, length calendar.Length) {
	periods := lists.Filter(q.predicates, isPeriod)
	q.predicates = slices.DeleteFunc(q.predicates, isPeriod)
	ends := lists.Map(periods, func(p *predicate) calendar.Span { return p.period.Span })
	if len(periods) == 1 && periods[0].period.Ends != nil && getGrain(q) == nil && unit == "" {
		ends = slices.Clone(periods[0].period.Ends)
	}
	slices.SortFunc(ends, func(x, y calendar.Span) int { return x.From.Compare(y.From) })
	if len(ends) == 2 && lists.All(ends, calendar.Span.IsClosed) {
		length = calendar.Distance(ends[0].From, ends[1].From)
		if !length.IsZero() && ends[1].Back(length) == ends[0] && (unit == "" || unit.Length() == length) {
			return ends[1], length
		}
		if ends[0].To.Equal(ends[1].From) && unit != "" {
			ends = []calendar.Span{{From: ends[0].From, To: ends[1].To}}
		}
	}
	if len(ends) > 1 || slices.ContainsFunc(periods, func(p *predicate) bool { return p.value != nil }) {
		a.reject()
		return current, length
	}
	if len(ends) == 1 {
		current = ends[0]
	}
	switch {
	case unit != "":
		if getGrain(q) == nil && (!current.IsClosed() || current.To.After(unit.Length().After(current.From))) {
			q.addOutput(&value{kind: grainValue, grain: unit})
		}
		return current, unit.Length()
	case getGrain(q) != nil:
		return current, calendar.Length{}
	case !current.IsClosed():
		grains := []calendar.Grain{calendar.Year, calendar.Month}
		a.isGuess = true
		q.addOutput(&value{kind: grainValue, grain: grains[a.choose("growthGrain", []string{"year", "month"})]})
		return current, calendar.Length{}
	}
	length = cmp.Or(periods[0].period.Unit.Length(), current.Length())
	if periods[0].period.Unit != "" && current.To.After(a.today) && !current.From.After(a.today) {
		current.To = calendar.Next(a.today) // a period under way is compared with the same days of the one before
	}
	return current, length
}

// addWindows reads trends, running totals and moving averages.
func (a *assembler) addWindows(q *query) {
	window, cumulative := a.findByRole("window"), a.findByRole("cumulative")
	if window == nil && cumulative == nil && a.findByRole("trend") == nil {
		return
	}
	if len(q.aggregates) == 0 {
		a.reject()
		return
	}
	grain := calendar.Month
	if period := lists.Find(q.predicates, isPeriod); window != nil {
		grain = window.value.grain
	} else if period != nil && period.period.IsClosed() &&
		!period.period.To.After(period.period.From.AddDate(0, 1, 0)) {
		grain = calendar.Day
	}
	if getGrain(q) == nil && (cumulative == nil || a.findByRole("trend") != nil) {
		q.addOutput(&value{kind: grainValue, grain: grain})
	}
	if window != nil {
		q.calculations = append(q.calculations,
			calculation{kind: selectIf(window.argument == "avg", request.MovingAverage, request.Rolling),
				length: window.literals[0]})
	} else if cumulative != nil && getGrain(q) != nil {
		q.calculations = append(q.calculations, calculation{kind: request.Cumulative})
	}
}

// chooseDate picks the date or year that a period or grain at a word index goes by. It returns nil, where allowsOwn
// is set, for the date of each metric.
func (a *assembler) chooseDate(base *model.Table, siblings []*predicate, index int, allowsOwn bool) *value {
	for _, clause := range a.listByRole(showRole) {
		// "how many check-outs in May"
		if counted := clause.value.getCounted(); counted != nil && counted.kind == fieldValue && counted.isTemporal() {
			return counted
		}
	}
	var options []option
	if allowsOwn {
		options = append(options, option{nil, "own"})
	}
	for _, clause := range a.listByRole(mentionRole, showRole, keyRole) {
		if clause.value.kind == fieldValue && clause.value.isTemporal() {
			options = append(options, option{clause.value, string(clause.role) + "Date"})
		}
	}
	var tables []*model.Table
	for _, p := range slices.Backward(siblings) {
		if table := p.getTable(); table != nil && p.kind != scopePredicate && p.kind != stepPredicate &&
			!base.Reaches(table) {
			tables = lists.AppendUnique(tables, table)
			if paths := a.findPaths(base, table); len(paths) > 0 {
				tables = lists.AppendUnique(tables, lists.Map(paths[0], hop.getTarget)...)
			}
		}
	}
	relatedCount := len(tables)
	if !allowsOwn {
		tables = lists.AppendUnique(tables, base)
		tables = lists.AppendUnique(tables, lists.Map(a.listHops(base), hop.getTarget)...)
	}
	for i, table := range tables[:min(len(tables), 2*maxPathCount)] {
		position := selectIf(i < relatedCount, "related",
			selectIf(table == base, "base", selectIf(a.isMentioned(table), "mentioned", "unmentioned")))
		if date := table.Time; date.Column != nil {
			options = append(options, option{newField(date), position + " time"})
		}
		for _, column := range lists.Filter(table.Columns, isTemporal) {
			isNamed := slices.ContainsFunc(column.Words(), a.isNameWordInQuestion)
			options = append(options, option{newColumn(column),
				position + selectIf(isYear(column), " year", " date") + selectIf(isNamed, " named", "")})
		}
	}
	return a.chooseValue("date", options, a.getClassBefore(index), "related:"+strconv.FormatBool(relatedCount > 0))
}

// toPeriod converts a span, whose end is exclusive, to a request's period.
func toPeriod(span calendar.Span) (period request.Period) {
	if !span.From.IsZero() {
		period.From = calendar.ISO(span.From)
	}
	if !span.To.IsZero() {
		period.To = calendar.ISO(span.Last())
	}
	return period
}

// parsePeriod is the inverse of toPeriod. A day that is empty or malformed leaves its end open.
func parsePeriod(from, to string) (span calendar.Span) {
	if day, err := time.Parse(time.DateOnly, from); err == nil {
		span.From = day
	}
	if day, err := time.Parse(time.DateOnly, to); err == nil {
		span.To = calendar.Next(day)
	}
	return span
}

// toDateComparison converts a period on a column of dates or years to a comparison.
func (a *assembler) toDateComparison(p *predicate) *predicate {
	span, column := p.period.Span, p.value.getColumn()
	isYearColumn := column != nil && isYear(column)
	if span.IsEmpty() || span.IsAll() || isYearColumn && (span.From.YearDay() != 1 || span.To.YearDay() != 1) {
		a.reject()
	}
	if column != nil && !isYearColumn && !column.IsDate() {
		a.note("textDate")
	}
	comparison := compareWithSpan(p.value, span, isYearColumn)
	comparison.start, comparison.end = p.start, p.end
	return comparison
}

func compareWithSpan(subject *value, span calendar.Span, isYear bool) *predicate {
	period := toPeriod(span)
	if isYear {
		period.From, period.To = period.From[:min(4, len(period.From))], period.To[:min(4, len(period.To))]
	}
	switch {
	case isYear && period.From == period.To && !subject.getColumn().IsText():
		return newComparison(subject, request.In, period.From)
	case span.To.IsZero():
		return newComparison(subject, request.AtLeast, period.From)
	case span.From.IsZero():
		return newComparison(subject, request.AtMost, period.To)
	}
	return newComparison(subject, request.Between, period.From, period.To)
}
