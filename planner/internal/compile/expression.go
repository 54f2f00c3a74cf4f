package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// An expression is a bound value. Exactly one of field, literal, metric, operands, output and partitioned is set,
// except that the metric of an aggregate measure has its operand in operands.
type expression struct {
	name   string // of its result column
	label  string
	format catalog.Format
	typ    sql.Type
	nature model.Nature
	// isFlow is set for an amount that is 0 where it has no rows.
	isFlow    bool
	isMeasure bool

	field   model.Field
	literal string
	output  *output // a calculated column

	function request.Function
	operands []*expression

	metric *model.Metric
	grain  calendar.Grain // of the dates that are counted
	part   *part          // restricts the metric's rows
	via    string
	active string

	partitioned *expression // an aggregate, taken over the rows with the same values of partition
	partition   []model.Field
}

var (
	doubleType = sql.TypeOf(sql.Double)
	bigIntType = sql.TypeOf(sql.BigInt)
	dateType   = sql.TypeOf(sql.Date)
	textType   = sql.TypeOf(sql.Varchar)
)

func (e *expression) isField() bool      { return e.field != model.Field{} }
func (e *expression) isArithmetic() bool { return e.metric == nil && len(e.operands) > 0 }
func (e *expression) isDate() bool       { return sql.IsDateTime(e.typ.Kind) }

// listLeaves returns the operands of the arithmetic in e, or else e. It returns none if e is nil.
func (e *expression) listLeaves() []*expression {
	switch {
	case e == nil:
		return nil
	case e.isArithmetic():
		return append(e.operands[0].listLeaves(), e.operands[1].listLeaves()...)
	}
	return []*expression{e}
}

func (e *expression) hasAggregate() bool {
	return slices.ContainsFunc(
		e.listLeaves(),
		func(leaf *expression) bool { return leaf.metric != nil || leaf.output != nil },
	)
}

// listFields returns the fields that e reads outside its aggregates.
func (e *expression) listFields() (fields []model.Field) {
	for _, leaf := range e.listLeaves() {
		if fields = append(fields, leaf.partition...); leaf.isField() {
			fields = append(fields, leaf.field)
		}
	}
	return fields
}

func (e *expression) usesDatePart() bool {
	return slices.ContainsFunc(e.listFields(), func(f model.Field) bool { return f.Part != nil })
}

// listBases returns the tables that e aggregates.
func (e *expression) listBases() (bases []*model.Table) {
	for _, leaf := range e.listLeaves() {
		if leaf.metric != nil {
			for _, aggregate := range leaf.metric.Aggregates() {
				bases = lists.AppendUnique(bases, aggregate.Table)
			}
		}
	}
	return bases
}

// writeExpression returns the SQL of e, given that of each leaf other than a literal.
func (s *session) writeExpression(e *expression, writeLeaf func(*expression) string) string {
	switch {
	case e.literal != "":
		return e.literal
	case !e.isArithmetic():
		return writeLeaf(e)
	}
	first, second := e.operands[0], e.operands[1]
	left, right := s.writeExpression(first, writeLeaf), s.writeExpression(second, writeLeaf)
	if e.function == request.DaysBetween {
		return "date_diff('day', " + s.getClock(first, left).Day() + ", " + s.getClock(second, right).Day() + ")"
	}
	left, right = "("+left+")", "("+right+")"
	leftOrZero := left
	if first.isFlow {
		leftOrZero = "COALESCE(" + left + ", 0)"
	}
	switch e.function {
	case request.Multiply:
		return widenInteger(first, second, left) + " * " + right
	case request.Divide:
		return left + " / NULLIF(" + right + ", 0)"
	case request.Percent:
		return percentOf(leftOrZero, right)
	case request.PercentChange:
		return percentOf(leftOrZero+" - "+right, right)
	}
	operator := map[request.Function]string{request.Add: " + ", request.Subtract: " - "}[e.function]
	if first.isFlow && second.isFlow { // as in a formula, the result is NULL only if both amounts are
		return "CASE WHEN COALESCE(" + left + ", " + right + ") IS NOT NULL THEN " +
			leftOrZero + operator + "COALESCE(" + right + ", 0) END"
	}
	return widenInteger(first, second, left) + operator + right
}

// widenInteger casts left, the SQL of first, to BIGINT where arithmetic with second could overflow a narrower type.
func widenInteger(first, second *expression, left string) string {
	if first.typ.IsInteger() && second.typ.IsInteger() && max(first.typ.Kind, second.typ.Kind) < sql.BigInt {
		return "CAST(" + left + " AS BIGINT)"
	}
	return left
}

// getClock returns the clock for the date e, whose SQL is reference.
func (s *session) getClock(e *expression, reference string) model.Clock {
	return s.Clock(&model.Column{Type: e.typ}, reference)
}

func (c *compiler) newFieldExpression(f model.Field) *expression {
	e := &expression{name: strings.ReplaceAll(c.DimensionName(f), ".", "_"), label: c.Label(f), field: f, typ: textType}
	switch column := f.Column; {
	case column == nil && f.Part.Clock:
		e.typ = bigIntType
	case c.stepColumns[column] != nil:
		e.typ, e.format = column.Type, c.stepColumns[column].format
	case column != nil:
		if e.typ = column.Type; e.typ.IsNumber() {
			e.format = c.GetColumnFormat(column)
		}
	}
	if f.Column != nil &&
		(c.step != nil || c.request.Entity != "" && f.Role == "" && slices.Contains(c.bases, f.Column.Table)) {
		e.name = f.Column.Def.Name
	}
	return e
}

func (c *compiler) newMetricExpression(metric *model.Metric) *expression {
	e := &expression{
		name: metric.Def.Name, label: metric.Label(), format: metric.Def.Format, typ: doubleType, nature: metric.Nature,
		isFlow: metric.IsFlow() || metric.Nature.Counts() && metric.Offset.IsZero(), metric: metric,
	}
	if metric.Nature == model.Extreme && metric.Of != nil {
		e.typ = metric.Of.Type
	}
	return e
}

// recordMetrics adds the catalog's metrics in e to the plan.
func (s *session) recordMetrics(e *expression) {
	for _, leaf := range e.listLeaves() {
		if leaf.metric == nil {
			continue
		}
		if defined := cmp.Or(leaf.metric.Base, leaf.metric); !defined.Implied {
			s.plan.Metrics = lists.AppendUnique(s.plan.Metrics, defined.Def.Name)
		}
	}
}

// countNode enforces maxNodes.
func (s *session) countNode() error {
	if s.nodeCount++; s.nodeCount > maxNodes {
		return unanswerable("The request has more than %d parts once its measures and conditions are expanded.",
			maxNodes)
	}
	return nil
}

// bindMetric binds a name where a metric is expected: a measure, a column of a step with one row, or a metric.
func (c *compiler) bindMetric(name string) (*expression, error) {
	if definition := c.findMeasure(name); definition != nil {
		return c.bindMeasure(definition, c.bases)
	}
	if f, err := c.findStepColumn(name, nil); err != nil {
		return nil, err
	} else if f.Column != nil {
		return c.newFieldExpression(f), nil
	}
	metric, err := FindMetric(c.Model, name)
	if err != nil {
		return nil, err
	}
	return c.newMetricExpression(metric), nil
}

// bindValue binds the name of a measure, calculated column, metric or field, as seen from bases. Where a column
// has a metric's name, table.column names the column.
func (c *compiler) bindValue(name string, bases []*model.Table) (*expression, error) {
	if err := c.countNode(); err != nil {
		return nil, err
	}
	if definition := c.findMeasure(name); definition != nil && !slices.Contains(c.openNames, definition.Name) {
		return c.bindMeasure(definition, bases)
	}
	if o := c.findCalculatedOutput(
		name,
	); o != nil && len(c.openNames) == 0 ||
		o != nil && c.findMeasure(c.openNames[0]) == nil {
		return &expression{name: o.Name, label: o.Label, typ: doubleType, output: o}, nil
	}
	if f, err := c.findStepColumn(name, bases); err != nil {
		return nil, err
	} else if f.Column != nil {
		return c.newFieldExpression(f), nil
	}
	if metric := c.Metric(name); metric != nil {
		return c.newMetricExpression(metric), nil
	}
	f, err := c.findField(name, bases)
	if err == nil {
		return c.newFieldExpression(f), nil
	}
	if len(c.Fields(name)) > 0 {
		return nil, err
	}
	if metric, metricErr := FindMetric(c.Model, name); metricErr == nil {
		return c.newMetricExpression(metric), nil
	}
	if c.findMeasure(name) != nil {
		return nil, unanswerable("The measure %q is defined in terms of itself.", name)
	}
	return nil, err
}

// findField finds a column of a step or a field of the model, as seen from bases.
func (c *compiler) findField(name string, bases []*model.Table) (model.Field, error) {
	if f, err := c.findStepColumn(name, bases); err != nil || f.Column != nil {
		return f, err
	}
	if len(bases) == 1 && c.request.Entity != "" && bases[0].Column(name) != nil && !bases[0].IsDerived() {
		return model.Field{Column: bases[0].Column(name)}, nil
	}
	return FindField(c.Model, bases, name)
}

// findTable finds a step, or else a table by its name, its noun or a synonym.
func (s *session) findTable(name string) (*model.Table, error) {
	if found := s.findStep(name); found != nil {
		return found.table, nil
	}
	if table := s.FindTable(name); table != nil {
		return table, nil
	}
	key, known := ToNameKey(name), map[string]string{}
	var matches []*model.Table
	for _, table := range s.Tables {
		for _, other := range append([]string{table.Short, table.Noun}, table.Def.Synonyms...) {
			if known[ToNameKey(other)] = table.Def.Name; ToNameKey(other) == key {
				matches = lists.AppendUnique(matches, table)
			}
		}
	}
	switch len(matches) {
	case 0:
		return nil, unanswerable("There is no table or step %q.", name).
			WithChoices("The nearest are", words.Nearest(key, maps.All(known), 3))
	case 1:
		return matches[0], nil
	}
	return nil, ambiguous(name, lists.Map(matches, func(t *model.Table) string { return t.Def.Name }))
}
