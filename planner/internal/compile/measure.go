package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A part restricts the rows of a metric.
type part struct {
	key        string // equal for equal parts, so that they share a scan
	conditions []*condition
	span       calendar.Span
}

// internPart returns the one part that has p's key.
func (c *compiler) internPart(p *part) *part {
	if c.parts[p.key] == nil {
		c.parts[p.key] = p
	}
	return c.parts[p.key]
}

// intersectParts returns the part with the rows of both a and b, either of which may be nil.
func (c *compiler) intersectParts(a, b *part) *part {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return c.internPart(&part{a.key + "&" + b.key, slices.Concat(a.conditions, b.conditions), a.span.Meet(b.span)})
}

// bindPart returns nil if filters, from and to are all empty.
func (c *compiler) bindPart(filters []request.Filter, from, to string, bases []*model.Table) (*part, error) {
	span, err := ParseSpan(from, to)
	if err != nil || len(filters) == 0 && span.IsAll() {
		return nil, err
	}
	conditions, err := c.bindConditions(filters, bases)
	if err != nil {
		return nil, err
	}
	baseNames := lists.Map(bases, func(t *model.Table) string { return t.Def.Name })
	return c.internPart(&part{fmt.Sprintf("%q %q %q %q", filters, from, to, baseNames), conditions, span}), nil
}

func (c *compiler) findMeasure(name string) *request.Measure {
	for i := range c.request.Measures {
		if strings.EqualFold(c.request.Measures[i].Name, name) {
			return &c.request.Measures[i]
		}
	}
	return nil
}

var aggregateNatures = map[request.Function]model.Nature{
	request.Count: model.Count, request.CountDistinct: model.DistinctCount, request.Sum: model.Sum,
	request.Average: model.Ratio, request.Median: model.Ratio, request.Min: model.Extreme, request.Max: model.Extreme,
}

var arithmeticFunctions = []request.Function{
	request.Add, request.Subtract, request.Multiply, request.Divide, request.Percent, request.PercentChange,
	request.DaysBetween,
}

func (c *compiler) bindMeasure(definition *request.Measure, bases []*model.Table) (e *expression, err error) {
	c.openNames = append(c.openNames, definition.Name)
	defer func() { c.openNames = c.openNames[:len(c.openNames)-1] }()
	_, isAggregate := aggregateNatures[definition.Function]
	switch {
	case definition.Grain != "" && definition.Function != request.CountDistinct:
		err = unanswerable("The measure %q has a grain, which only count_distinct takes.", definition.Name)
	case definition.Metric != "" && (definition.Function != "" || len(definition.Operands) > 0):
		err = unanswerable("The measure %q has both a metric and a function or operands.", definition.Name)
	case definition.Metric != "":
		e, err = c.bindMeasureMetric(definition.Metric, bases)
	case isAggregate:
		e, err = c.bindAggregate(definition)
	case slices.Contains(arithmeticFunctions, definition.Function):
		e, err = c.bindArithmetic(definition, bases)
	default:
		err = unanswerable("The measure %q needs a metric, or one of the functions count, count_distinct, sum, avg, "+
			"median, min, max, add, subtract, multiply, divide, percent, growth and days_between.", definition.Name)
	}
	if err != nil {
		return nil, err
	}
	restriction, err := c.bindPart(definition.Filters, definition.From, definition.To, e.listBases())
	if err != nil {
		return nil, err
	}
	if restriction != nil && !e.hasAggregate() {
		return nil, unanswerable("The measure %q aggregates nothing, so it takes no filters or period.",
			definition.Name)
	}
	if definition.Active != "" {
		if !slices.Contains([]string{activeAtEnd, activeAtStart, activeDuring}, definition.Active) || e.metric == nil {
			return nil, unanswerable(
				"The measure %q has active, which is end, start or during, and needs a metric or an aggregate.",
				definition.Name,
			)
		}
		e.active, e.label = definition.Active, describe.FormatActive(e.label, definition.Active)
	}
	e = c.restrictExpression(e, restriction, definition.Via)
	if len(definition.Within) > 0 {
		if e, err = c.bindPartition(e, definition); err != nil {
			return nil, err
		}
	}
	e.name, e.isMeasure = definition.Name, true
	return e, nil
}

func (c *compiler) bindMeasureMetric(name string, bases []*model.Table) (*expression, error) {
	if other := c.findMeasure(name); other != nil && !slices.Contains(c.openNames, other.Name) {
		return c.bindValue(name, bases)
	}
	metric, err := FindMetric(c.Model, name)
	if err != nil {
		return nil, err
	}
	return c.newMetricExpression(metric), nil
}

// restrictExpression returns a copy of e whose aggregates take only the rows of p, and are related by via.
func (c *compiler) restrictExpression(e *expression, p *part, via string) *expression {
	restricted := *e
	if e.metric != nil {
		restricted.part, restricted.via = c.intersectParts(e.part, p), cmp.Or(e.via, via)
	} else {
		restricted.operands = lists.Map(e.operands, func(operand *expression) *expression {
			return c.restrictExpression(operand, p, via)
		})
	}
	if !e.hasAggregate() || p == nil && via == "" {
		return &restricted
	}
	if p = cmp.Or(p, &part{}); e.isArithmetic() {
		restricted.label = "(" + e.label + ")"
	}
	restricted.label = describe.FormatRestricted(
		restricted.label,
		c.describeConditions(p.conditions),
		c.describeSpan(p.span),
		via,
	)
	return &restricted
}

func (c *compiler) bindOperand(name string, bases []*model.Table) (*expression, error) {
	if checkNumber("", name) == nil && len(c.Fields(name)) == 0 {
		e := &expression{label: name, literal: name, typ: doubleType}
		if _, err := strconv.ParseInt(name, 10, 32); err == nil {
			e.typ = sql.TypeOf(sql.Integer)
		}
		return e, nil
	}
	if day, err := parseDay(name); err == nil && name != "" {
		return &expression{label: name, literal: model.Date(day), typ: dateType}, nil
	}
	return c.bindValue(name, bases)
}

func (c *compiler) bindArithmetic(definition *request.Measure, bases []*model.Table) (*expression, error) {
	if len(definition.Operands) != 2 {
		return nil, unanswerable("The measure %q has %d operands, and %s needs 2.",
			definition.Name, len(definition.Operands), definition.Function)
	}
	if definition.Entity != "" {
		table, err := c.findTable(definition.Entity)
		if err != nil {
			return nil, err
		}
		bases = []*model.Table{table}
	}
	e := &expression{function: definition.Function, typ: doubleType}
	var labels []string
	for _, name := range definition.Operands {
		operand, err := c.bindOperand(name, bases)
		if err != nil {
			return nil, err
		}
		if e.function == request.DaysBetween && !operand.isDate() {
			return nil, unanswerable("days_between needs dates, and %s is of type %s.", operand.label, operand.typ)
		} else if e.function != request.DaysBetween && !operand.typ.IsNumber() {
			return nil, unanswerable("%s needs numbers, and %s is of type %s.", e.function, operand.label, operand.typ)
		}
		label := c.describeOperand(operand, bases)
		if operand.isArithmetic() {
			label = "(" + label + ")"
		}
		e.operands, labels = append(e.operands, operand), append(labels, label)
	}
	e.label = describe.FormatArithmetic(e.function, labels[0], labels[1])
	e.inferArithmeticType()
	return e, nil
}

// inferArithmeticType sets the type, format and nature of e from those of its operands.
func (e *expression) inferArithmeticType() {
	left, right := e.operands[0], e.operands[1]
	leftFormat, rightFormat := cmp.Or(left.format, catalog.FormatNumber), cmp.Or(right.format, catalog.FormatNumber)
	switch e.function {
	case request.DaysBetween:
		e.typ = bigIntType
	case request.Percent, request.PercentChange:
		e.format = catalog.FormatPercent
	case request.Add, request.Subtract:
		if leftFormat == rightFormat || right.literal != "" {
			e.format = leftFormat
		} else if left.literal != "" {
			e.format = rightFormat
		}
		if e.isFlow = left.isFlow && right.isFlow; left.nature.Adds() && right.nature.Adds() {
			e.nature = model.Sum
		}
	default:
		if e.function == request.Multiply && (left.literal != "" || rightFormat == catalog.FormatCurrency) {
			left, right, leftFormat, rightFormat = right, left, rightFormat, leftFormat
		}
		if leftFormat == catalog.FormatCurrency && rightFormat == catalog.FormatNumber {
			e.format = leftFormat
		}
		if right.literal != "" && left.nature.Adds() {
			e.nature, e.isFlow = model.Sum, left.isFlow
		}
	}
}

func (c *compiler) bindAggregate(definition *request.Measure) (_ *expression, err error) {
	function, operandCount := definition.Function, len(definition.Operands)
	if operandCount > 1 || operandCount == 0 && function != request.Count {
		return nil, unanswerable("The measure %q has %d operands, and %s needs 1.", definition.Name,
			operandCount, function)
	}
	var bases []*model.Table
	if definition.Entity != "" {
		table, err := c.findTable(definition.Entity)
		if err != nil {
			return nil, err
		}
		bases = []*model.Table{table}
	}
	e := &expression{function: function, nature: aggregateNatures[function], typ: doubleType, grain: definition.Grain}
	e.isFlow = e.nature.IsAmount()
	var operand *expression
	if operandCount == 1 {
		if operand, err = c.bindOperand(definition.Operands[0], bases); err != nil {
			return nil, err
		}
		e.operands = []*expression{operand}
	}
	if bases == nil {
		if bases = c.inferBases(operand); len(bases) != 1 {
			return nil, unanswerable(
				"The measure %q needs an entity: the table or step whose rows it aggregates.",
				definition.Name,
			)
		}
	}
	table := bases[0]
	label := describe.Aggregate{Function: function, Entity: table.Noun, Grain: e.grain}
	if operand != nil {
		if err := c.checkOperand(e, table); err != nil {
			return nil, err
		}
		label.Operand, label.IsDate = operand.label, operand.isDate()
		if operand.isArithmetic() && operand.function != request.DaysBetween {
			label.Operand = "(" + operand.label + ")"
		}
		label.NamesEntity = table.IsDerived() && c.getStep(table).isGrouped || operand.hasAggregate() ||
			!slices.ContainsFunc(
				operand.listFields(),
				func(f model.Field) bool { return f.Part != nil || f.Column.Table == table },
			)
		if !e.nature.Counts() {
			e.format = operand.format
		}
		if e.nature == model.Extreme {
			e.typ = operand.typ
		}
	}
	if e.nature.Counts() {
		e.typ = bigIntType
	}
	e.label = label.FormatLabel()
	e.metric = model.NewMeasureMetric(definition.Name, e.label, table, string(function), e.nature)
	return e, nil
}

// inferBases returns the tables of operand's fields that reach all the others. Steps with one row are constants.
func (c *compiler) inferBases(operand *expression) []*model.Table {
	var tables []*model.Table
	for _, f := range operand.listFields() {
		if f.Column == nil {
			continue
		}
		tables = lists.AppendUnique(tables, f.Column.Table)
	}
	tables = lists.FilterOrAll(tables, func(t *model.Table) bool { return !t.IsDerived() || !c.getStep(t).isSingleRow })
	return lists.Filter(tables, func(t *model.Table) bool { return lists.All(tables, t.Reaches) })
}

// checkOperand declines the aggregate e over table if its operand has the wrong type, or is a sum of repeated rows.
func (c *compiler) checkOperand(e *expression, table *model.Table) error {
	operand := e.operands[0]
	isOrdered := operand.typ.IsNumber() || operand.isDate() || operand.typ.Kind == sql.Varchar ||
		operand.typ.Kind == sql.Time
	switch {
	case e.grain != "" && !e.grain.Valid():
		return newGrainError(e.grain)
	case e.grain != "" && !operand.isDate():
		return unanswerable("%s is not a date, so it has no %s.", describe.Capitalize(operand.label), e.grain.Words())
	case operand.typ.IsNested(), e.nature == model.Extreme && !isOrdered,
		!e.nature.Counts() && e.nature != model.Extreme && !operand.typ.IsNumber():
		return unanswerable(
			"%s is of type %s, which %s does not take.",
			describe.Capitalize(operand.label),
			operand.typ,
			e.function,
		)
	case e.function == request.Sum && operand.partitioned != nil:
		return unanswerable("A sum of %s would count it once for each row.", operand.label)
	case e.function != request.Sum || operand.hasAggregate():
		return nil
	}
	fields := operand.listFields()
	if len(fields) == 1 && fields[0].Column != nil && fields[0].Column.Def.NoSum {
		return unanswerable("A sum of %s would count some amounts several times, so the catalog marks it no_sum.",
			operand.label)
	}
	var repeated *model.Column
	for _, f := range fields {
		routes := c.Routes(table, f)
		if len(routes) != 1 || routes[0].IsMany() { // a constant, or declined when it is read
			continue
		}
		isUnique, err := c.isOneToOne(routes[0].Path)
		if isUnique || err != nil {
			return err
		}
		repeated = f.Column
	}
	if repeated != nil {
		return unanswerable("A sum of %s over %s would count a row of %s several times.",
			operand.label, describe.Pluralize(table.Noun), repeated.Table.Short)
	}
	return nil
}

// isOneToOne reports whether no two rows lead to the same row along path.
func (s *session) isOneToOne(path model.Path) (bool, error) {
	for _, edge := range path {
		if slices.Equal(edge.FromColumns, edge.From.Key) {
			continue
		}
		if isUnique, err := s.IsUnique(s.ctx, edge.FromColumns); !isUnique || err != nil {
			return false, err
		}
	}
	return true, nil
}

// writeAggregate returns the SQL of the leaf's aggregate over the rows.
func (r *rows) writeAggregate(l *leaf) string {
	e := l.measure
	switch {
	case e == nil:
		return r.Read(r.scope, l.metric.Aggregate)
	case len(e.operands) == 0 && len(r.table.BusinessKey) == 1 && !r.hasOneVersion:
		return "count(DISTINCT " + r.scope.Column(nil, r.table.BusinessKey[0]) + ")"
	case len(e.operands) == 0:
		return "count(*)"
	}
	if f := toEntityField(e.operands[0].field); e.function == request.CountDistinct && f != e.operands[0].field {
		return "count(DISTINCT " + r.readField(f) + ")"
	}
	operand := r.read(e.operands[0])
	if e.grain != "" {
		operand = r.PeriodStart(e.grain, r.getClock(e.operands[0], operand).Day())
	}
	if column := e.operands[0].field.Column; e.function == request.Median &&
		(column == nil || column.Table.IsDerived()) {
		operand = "CAST(" + operand + " AS DOUBLE)" // other dialects need to know its type
	}
	if e.function == request.CountDistinct {
		return "count(DISTINCT " + operand + ")"
	}
	return string(e.function) + "(" + operand + ")"
}
