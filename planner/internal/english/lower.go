package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A builder writes one request or step.
type builder struct {
	*assembler
	result request.Request
	// groupings are the fields that each aggregate must reach.
	groupings []model.Field
	// listed is the table of a listing, or nil.
	listed       *model.Table
	bases        []*model.Table // of the aggregates
	dates        []model.Field  // that the aggregates go by
	measureNames map[string]string
	// countsRows is set where an entity must be counted in its own table, not by a metric of its events.
	countsRows bool
	// measureFilters apply to every aggregate of a listing.
	measureFilters []*predicate
}

// lowerQuery chooses the joins and names of a query. It appends the steps that it needs to a.steps.
func (a *assembler) lowerQuery(q *query) request.Request {
	a.resolveBaselines(q)
	b := &builder{assembler: a, measureNames: map[string]string{}}
	switch {
	case a.isRejected:
	case q.unit != nil:
		b.lowerNested(q)
	case q.isListing:
		b.lowerListing(q)
	default:
		b.lowerGroups(q)
	}
	return b.result
}

// addStep lowers a query as a step, and returns it with its name.
func (a *assembler) addStep(q *query) request.Request {
	outputs := a.facets[outputFacet]
	step := a.lowerQuery(q)
	a.facets[outputFacet] = outputs
	step.Name = a.newName("step")
	a.steps = append(a.steps, step)
	return step
}

// newName returns a name based on a phrase that nothing in the catalog or the request has.
func (a *assembler) newName(phrase string) string {
	base := strings.ReplaceAll(phrase, " ", "_")
	name := base
	for number := 2; a.columnNames[name] || a.Metric(name) != nil || a.Term(name) != nil ||
		slices.Contains(a.usedNames, name); number++ {
		name = base + "_" + strconv.Itoa(number)
	}
	a.usedNames = append(a.usedNames, name)
	return name
}

// listFields returns the fields that show a noun. An entity shows its label, the parts of a person's name and,
// with includesKey, its key.
func (a *assembler) listFields(noun *value, includesKey bool) []model.Field {
	if noun.kind == fieldValue {
		if column := noun.getColumn(); column != nil && column.Edge != nil && !column.HasKeyWord() &&
			column.Edge.To.Label != nil && !column.IsText() {
			return []model.Field{noun.field, {Column: column.Edge.To.Label, Role: column.Edge.Role}}
		}
		return []model.Field{noun.field}
	}
	if noun.kind != entityValue {
		return slices.Concat(lists.Map(noun.operands,
			func(operand *value) []model.Field { return a.listFields(operand, false) })...)
	}
	table := noun.table
	naming := table.Naming()
	if naming == nil {
		naming = lists.Find(table.Columns, func(column *model.Column) bool { return column.Edge == nil })
		a.note("unnamedEntity")
	}
	columns := listNameParts(table)
	if naming != nil {
		columns = lists.AppendUnique(columns, naming)
	}
	if includesKey || len(columns) == 0 {
		columns = lists.AppendUnique(columns, table.GetEntityKey()...)
	}
	if len(columns) == 0 {
		a.reject()
	}
	return lists.Map(columns, func(column *model.Column) model.Field {
		if noun.edge != nil {
			return model.Field{Column: column, Role: noun.edge.Role}
		}
		return model.Field{Column: column}
	})
}

// nameField returns a field's name as seen from a table, after choosing among its roles.
func (a *assembler) nameField(base *model.Table, field model.Field) string {
	if field.Column == nil {
		return a.Name(field)
	}
	routes := a.Routes(base, field)
	if len(routes) != 1 {
		choices := a.Choices(base, field)
		index := a.choose("role", lists.Map(choices, func(choice model.Field) string {
			tags := []string{"any"}
			for _, edge := range a.Routes(base, choice)[0].Edges() {
				tags = append(tags, a.describeRole(edge, 0)...)
				tags = append(tags, selectIf(a.isMentioned(edge.From), "fromMentioned", "fromUnmentioned"))
			}
			return strings.Join(tags, " ")
		}))
		if a.isRejected {
			return ""
		}
		field = choices[index]
		routes = a.Routes(base, field)
	}
	for _, edge := range routes[0].Edges() {
		a.usedTables = lists.AppendUnique(a.usedTables, edge.From, edge.To)
	}
	a.useColumn(field.Column)
	if field.Column.Edge == nil && !field.Column.IsKey() {
		a.addFacet(structureFacet, field.Role+" "+field.Column.Table.Def.Name)
	}
	return a.Name(field)
}

func (a *assembler) useColumn(column *model.Column) {
	a.usedColumns, a.usedTables = lists.AppendUnique(a.usedColumns, column), lists.AppendUnique(a.usedTables,
		column.Table)
	if a.personal[column] {
		a.declined = nil
		a.decline(request.Refused, "That asks for personal data, which is never shown.")
	}
}

func (a *assembler) addFacet(facet int, text string) {
	a.facets[facet] = append(a.facets[facet], strings.ToLower(text))
}

// getFacet returns a name for a value that ignores which table it comes from.
func getFacet(v *value) string {
	switch {
	case v.getColumn() != nil:
		return v.getColumn().Def.Name
	case v.kind == entityValue && v.table.Naming() != nil:
		return v.table.Naming().Def.Name
	case v.getCounted() != nil || v.getClass() == "counter":
		return "count"
	case v.kind == metricValue && v.metric.Of != nil:
		return v.metric.Function + v.metric.Of.Def.Name
	case len(v.operands) > 0:
		return string(v.function) + strings.Join(lists.Map(v.operands, getFacet), ",")
	}
	return v.getKey()
}

func (b *builder) lowerListing(q *query) {
	var fields []model.Field
	for _, noun := range q.nouns {
		if noun.kind == grainValue {
			b.reject()
		}
		fields = append(fields, b.listFields(noun, false)...)
	}
	for _, key := range q.order {
		if !key.value.isAggregated() {
			fields = append(fields, b.listFields(key.value, false)...)
		}
	}
	if b.isRejected {
		return
	}
	root := b.chooseRoot(q.subject.getTable(), fields, nil)
	b.listed, b.result.Entity, b.result.Distinct = root, root.Def.Name, q.isDistinct
	b.usedTables = lists.AppendUnique(b.usedTables, root)
	b.addFacet(structureFacet, root.Def.Name)
	predicates := q.predicates
	if len(q.aggregates) > 0 || slices.ContainsFunc(q.predicates, (*predicate).isThreshold) ||
		len(q.order) > 0 && q.order[0].value.isAggregated() {
		isManySide := func(p *predicate) bool {
			return p.kind != scopePredicate && p.kind != stepPredicate && !p.isThreshold() &&
				(p.getTable() == nil || !root.Reaches(p.getTable()))
		}
		b.measureFilters = lists.Filter(predicates, func(p *predicate) bool {
			return isManySide(p) && p.kind != existsPredicate
		})
		predicates = slices.DeleteFunc(slices.Clone(predicates), isManySide)
	}
	for _, noun := range q.nouns {
		b.selectNoun(q, noun)
	}
	for _, aggregate := range q.aggregates {
		b.result.Select = append(b.result.Select, b.nameValue(aggregate, root))
	}
	b.result.Filters = b.lowerPredicates(root, predicates)
	b.lowerOrder(q, root)
	if len(q.order) > 0 && q.limit > 0 && !q.isDistinct && len(b.result.Select) < 5 && !b.isRejected {
		b.result.Select = lists.AppendUnique(b.result.Select, b.result.OrderBy[0].Field)
		b.implicitOutputs = append(b.implicitOutputs, b.result.OrderBy[0].Field)
	}
}

// selectNoun adds the fields that show a noun to a listing.
func (b *builder) selectNoun(q *query, noun *value) {
	root := b.listed
	b.addFacet(outputFacet, getFacet(noun))
	if noun.kind == arithmeticValue {
		b.result.Select = append(b.result.Select, b.nameValue(noun, root))
		return
	}
	for _, field := range b.listFields(noun, noun.table == root && noun.edge == nil && !q.isDistinct) {
		name := b.nameField(root, field)
		b.result.Select = lists.AppendUnique(b.result.Select, name)
		if b.isCurated() && noun.kind == entityValue && noun.table.Label != nil && field.Column != noun.table.Label &&
			!containsValue(q.nouns, newField(field)) {
			b.implicitOutputs = append(b.implicitOutputs, name)
		}
	}
}

func (b *builder) lowerOrder(q *query, base *model.Table) {
	for _, key := range q.order {
		b.result.OrderBy = append(b.result.OrderBy,
			request.Order{Field: b.nameValue(key.value, base) + key.suffix, Desc: key.isDescending})
		b.addFacet(orderFacet, getFacet(key.value)+key.suffix+strconv.FormatBool(key.isDescending)+
			strconv.Itoa(q.limit))
	}
	b.result.Limit, b.result.KeepTies = q.limit, q.keepsTies
	b.result.LimitPer = lists.Map(q.limitPer, func(noun *value) string { return b.nameValue(noun, base) })
}

func (b *builder) lowerGroups(q *query) {
	if b.lowerGrainCount(q) || b.lowerCohorts(q) {
		return
	}
	nouns := slices.Clone(q.nouns)
	for _, key := range q.order {
		if !key.value.isAggregated() && !containsValue(nouns, key.value) {
			nouns = append(nouns, key.value)
			b.note("groupedBySortKey")
		}
	}
	for _, noun := range lists.Filter(nouns, func(noun *value) bool { return noun.kind != grainValue }) {
		if noun.kind == arithmeticValue {
			b.reject()
		}
		b.groupings = lists.AppendUnique(b.groupings, b.listFields(noun, false)...)
		b.addFacet(outputFacet, getFacet(noun))
	}
	if q.subject != nil && !slices.ContainsFunc(b.groupings,
		func(f model.Field) bool { return f.Column != nil && f.Column == q.subject.table.Label }) {
		b.groupings = lists.AppendUnique(b.groupings, lists.Map(q.subject.table.GetEntityKey(),
			func(c *model.Column) model.Field { return model.Field{Column: c} })...)
	}
	shownGroupings := b.groupings
	if q.averageOver != nil && q.averageOver.kind != grainValue {
		b.groupings = append(slices.Clip(b.groupings), b.listFields(q.averageOver, false)...)
	}
	b.applyGovernance(q)
	for _, aggregate := range q.aggregates {
		b.result.Metrics = lists.AppendUnique(b.result.Metrics, b.nameValue(aggregate, nil))
		b.addFacet(outputFacet, getFacet(aggregate))
	}
	if len(q.aggregates) == 0 { // a step that only selects members
		for _, p := range lists.Filter(q.predicates,
			func(p *predicate) bool { return p.kind == comparePredicate && p.isThreshold() }) {
			b.result.Metrics = lists.AppendUnique(b.result.Metrics, b.nameValue(p.value, nil))
		}
		for _, key := range lists.Filter(q.order, func(key orderKey) bool { return key.value.isAggregated() }) {
			b.result.Metrics = lists.AppendUnique(b.result.Metrics, b.nameValue(key.value, nil))
		}
	}
	if b.isRejected || len(b.bases) == 0 {
		b.reject()
		return
	}
	base := b.bases[max(0, slices.IndexFunc(b.bases, func(table *model.Table) bool {
		return lists.All(b.bases, func(other *model.Table) bool { return other.Reaches(table) })
	}))]
	for _, field := range shownGroupings {
		b.result.GroupBy = lists.AppendUnique(b.result.GroupBy, b.nameField(b.findBaseFor(field, base), field))
	}
	if q.averageOver != nil {
		b.result.AverageOver = b.nameValue(q.averageOver, base)
	}
	predicates := b.lowerTime(q, base)
	b.checkManySideFilters(q, predicates)
	b.result.Filters = b.lowerPredicates(base, predicates)
	for _, p := range q.compared {
		b.result.Compare = append(b.result.Compare, b.combineFilters(b.lowerPredicates(base, []*predicate{p}), false))
	}
	b.result.Explain = q.explanation
	b.lowerCalculations(q, base)
	b.lowerOrder(q, base)
	if q.limit > 0 && len(shownGroupings) > 0 && shownGroupings[0].Column != nil && !b.isRejected {
		b.ranked = rankedField{b.result.GroupBy[0], base, shownGroupings[0]}
	}
}

// findBaseFor returns the first base from which a field is many-to-one, or else the fallback.
func (b *builder) findBaseFor(field model.Field, fallback *model.Table) *model.Table {
	if base := lists.Find(b.bases, func(table *model.Table) bool { return b.isReachable(table, field) }); base != nil &&
		!b.isReachable(fallback, field) {
		return base
	}
	return fallback
}

// lowerGrainCount handles "how many months had more than 100 orders", and reports whether the query is of that form.
func (b *builder) lowerGrainCount(q *query) bool {
	index := slices.IndexFunc(q.predicates, func(p *predicate) bool {
		return p.kind == stepPredicate && p.value.kind == grainValue
	})
	if index < 0 {
		return false
	}
	step := q.predicates[index].step
	if len(q.aggregates) != 1 || q.aggregates[0].getCounted().getKey() != step.nouns[0].getKey() || len(q.nouns) > 0 ||
		step.limit > 0 {
		b.reject()
		return true
	}
	b.result = b.lowerQuery(step)
	b.result.CountOf, b.result.Grain = string(b.result.Grain), ""
	return true
}

// lowerCohorts handles "customers by the year of their first order", and reports whether the query is of that form.
func (b *builder) lowerCohorts(q *query) bool {
	grain := getGrain(q)
	if grain == nil || len(q.nouns) != 1 || len(q.aggregates) != 2 || !q.aggregates[1].isTemporal() ||
		q.aggregates[0].getCounted().getClassOrNone() != "entity" {
		return false
	}
	if q.order != nil || q.calculations != nil || q.periods != nil || slices.ContainsFunc(q.predicates, isPeriod) {
		b.reject()
		return true
	}
	step := b.addStep(&query{
		nouns: q.aggregates[0].operands, aggregates: q.aggregates[1:], predicates: q.predicates, isListing: true,
	})
	if !b.isRejected {
		name, date := b.newName(getLabel(q.aggregates[0])), step.Name+"."+step.Select[len(step.Select)-1]
		b.result = request.Request{Metrics: []string{name}, Time: date, Grain: grain.grain,
			Filters: []request.Filter{{Field: date, Op: request.NotNull}}}
		b.result.Measures = []request.Measure{{Name: name, Function: request.Count, Entity: step.Name}}
		b.note("cohorts")
	}
	return true
}

// lowerTime sets the grain and the periods that go by the aggregates' own dates. It returns the other predicates.
func (b *builder) lowerTime(q *query, base *model.Table) []*predicate {
	hasOwnDates := lists.All(b.dates, func(date model.Field) bool { return date.Column != nil && date.Column.IsDate() })
	var date *value
	isDateChosen := false
	chooseOnce := func(index int) *value {
		if !isDateChosen {
			date, isDateChosen = b.chooseDate(base, q.predicates, index, hasOwnDates), true
		}
		return date
	}
	grains := lists.Filter(append(slices.Clip(q.nouns), q.averageOver), func(noun *value) bool {
		return noun != nil && noun.kind == grainValue
	})
	for _, grain := range grains {
		if operand := grain.getOperand(); operand != nil {
			date, isDateChosen = operand, true
		}
		if grain == q.averageOver {
			continue
		}
		finer, coarser := grain.grain, b.result.Grain
		if coarser != "" && coarser.Finer(finer) {
			finer, coarser = coarser, finer
		}
		if b.result.Grain = finer; coarser != "" {
			b.result.GroupBy = append(b.result.GroupBy, string(coarser))
		}
		b.addFacet(outputFacet, string(grain.grain))
	}
	if len(grains)+len(q.periods) > 0 && q.calculations == nil && q.averageOver == nil {
		if year := chooseOnce(len(b.words)); year != nil && isYear(year.getColumn()) {
			return b.lowerYears(q, base, year)
		}
	}
	needsTime := len(grains) > 0 || q.periods != nil ||
		slices.ContainsFunc(q.calculations, func(c calculation) bool { return c.kind != request.Share })
	if needsTime {
		b.setTime(chooseOnce(len(b.words)), base)
	}
	b.result.Periods = lists.Map(q.periods, toPeriod)
	var others []*predicate
	for _, p := range q.predicates {
		if b.isRejected {
			return nil
		}
		if isPeriod(p) && p.value == nil {
			p = p.withValue(chooseOnce(p.start))
		}
		isOwn := isPeriod(p) && (p.value == nil || hasOwnDates && p.value.field == b.dates[0] ||
			needsTime && p.value.getKey() == date.getKey())
		if !isOwn {
			others = append(others, p)
			continue
		}
		period := toPeriod(p.period.Meet(parsePeriod(b.result.From, b.result.To)))
		b.result.From, b.result.To = period.From, period.To
		b.addFacet(filterFacet, period.From+period.To)
		b.checkPeriod(q, p)
	}
	if len(grains) > 0 && date == nil {
		b.checkPeriod(q, nil)
	}
	return others
}

// lowerYears groups by a column of years, for aggregates that have no date.
func (b *builder) lowerYears(q *query, base *model.Table, year *value) []*predicate {
	if b.result.Grain != "" && b.result.Grain != calendar.Year ||
		slices.ContainsFunc(q.order, func(key orderKey) bool { return key.value.kind == grainValue }) {
		b.reject()
	}
	b.result.Grain, b.result.GroupBy = "", append(b.result.GroupBy, b.nameField(base, year.field))
	if q.periods == nil {
		return q.predicates
	}
	years := lists.Map(q.periods, func(span calendar.Span) *predicate { return newPeriod(span).withValue(year) })
	return append(slices.Clip(q.predicates), &predicate{kind: anyPredicate, children: years})
}

func (b *builder) setTime(date *value, base *model.Table) {
	switch {
	case date == nil || b.isRejected:
	case !date.getColumn().IsDate() || !b.isReachable(base, date.field):
		b.reject()
	case date.field != b.dates[0]:
		b.result.Time = b.nameField(base, date.field)
	}
}

func (b *builder) lowerCalculations(q *query, base *model.Table) {
	for _, c := range q.calculations {
		lowered := request.Calculation{Kind: c.kind, Length: c.length}
		if len(c.part) > 0 {
			if lowered.Of = b.lowerPredicates(base, c.part); len(lowered.Of) == 0 {
				b.reject()
			}
		}
		lowered.Within = lists.Map(c.within, func(noun *value) string { return b.nameValue(noun, base) })
		for i, metric := range b.result.Metrics {
			lowered.Metric = selectIf(i > 0, metric, "")
			b.result.Calculations = append(b.result.Calculations, lowered)
		}
		b.addFacet(outputFacet, string(c.kind)+strconv.Itoa(len(c.part)))
	}
}

// lowerNested computes the inner aggregates for each member of q.unit in a step, and aggregates its rows.
func (b *builder) lowerNested(q *query) {
	inner := &query{nouns: append(slices.Clone(q.nouns), q.unit), predicates: q.predicates, periods: q.periods}
	for _, aggregate := range q.aggregates {
		inner.addOutput(aggregate.getOperand())
	}
	if q.periods != nil || q.compared != nil || q.calculations != nil || len(inner.aggregates) != 1 {
		b.reject()
		return
	}
	step := b.addStep(inner)
	if b.isRejected {
		return
	}
	getColumnName := func(name string) string { return step.Name + "." + name[strings.LastIndexByte(name, '.')+1:] }
	for _, aggregate := range q.aggregates {
		name := b.newName(string(aggregate.function) + "_" + step.Metrics[0])
		b.measureNames[aggregate.getKey()] = name
		b.result.Measures = append(b.result.Measures,
			request.Measure{Name: name, Function: aggregate.function, Entity: step.Name, Operands: step.Metrics[:1]})
		b.result.Metrics = append(b.result.Metrics, name)
		b.addFacet(outputFacet, getFacet(aggregate))
	}
	for i, noun := range q.nouns {
		if noun.kind == grainValue {
			b.result.GroupBy = append(b.result.GroupBy, getColumnName(string(noun.grain)))
		} else if i < len(step.GroupBy) && len(b.listFields(noun, false)) == 1 {
			b.result.GroupBy = append(b.result.GroupBy, getColumnName(step.GroupBy[i]))
		} else {
			b.reject()
		}
	}
	if slices.ContainsFunc(q.order, func(key orderKey) bool { return b.measureNames[key.value.getKey()] == "" }) ||
		q.limitPer != nil {
		b.reject()
		return
	}
	b.lowerOrder(q, nil)
}

// getLabel returns a value in a few words, from which a measure's name is made.
func getLabel(v *value) string {
	switch {
	case v.kind == entityValue:
		return v.table.Noun
	case v.getColumn() != nil:
		return words.Phrase(words.SplitName(v.getColumn().Def.Name))
	case v.kind == metricValue:
		return v.metric.Def.Name
	case v.kind == grainValue:
		return string(v.grain)
	case v.getCounted() != nil:
		return getLabel(v.getCounted()) + " count"
	case v.kind == aggregateValue:
		return string(v.function) + " " + getLabel(v.getOperand())
	case v.kind == arithmeticValue:
		return getLabel(v.operands[0]) + " " + string(v.function)
	}
	return "value"
}
