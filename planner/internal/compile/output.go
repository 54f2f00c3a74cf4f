package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A value writes the SQL of a measured number over the block that holds its aggregates.
type value func(*block) string

// An output is a measured column of the result.
type output struct {
	request.Column
	typ        sql.Type
	expression *expression // nil for a calculated column
	value      value
	working    bool // it only shows how the next column is worked out
	isHidden   bool // it is only compared or sorted by
}

// A view is the rows that a metric is taken over, relative to those that the request picks.
type view struct {
	offset  calendar.Length
	window  model.Window
	running bool // the window reaches back only to the request's first day
	part    *part
	whole   *whole
}

func (v view) isWindowed() bool { return v.window != model.Window{} || v.running }

// A whole is the total that shares are taken of. It keeps only some groupings.
type whole struct{ within []*grouping }

// A source is the aggregates that one pass over a table gives.
type source struct {
	sourceKey
	leaves    []*leaf
	isListed  bool          // its rows are read without being aggregated, so it has no leaves
	needsDate bool          // its rows are picked or split by their date
	path      model.Path    // to the date, if that is needed
	days      calendar.Span // the days with data; open if not known
}

type sourceKey struct {
	view
	table        *model.Table
	date         model.Field
	active       string // how the rows' validity intervals must meet each period, if at all
	isOfEntities bool   // placeholders and earlier versions are left out
	balance      string // "first" or "last" for a semi-additive metric
}

// A leaf is one aggregate of a source.
type leaf struct {
	metric  *model.Metric
	measure *expression // set if the metric is that of an aggregate measure
	name    string
}

func (s *source) label() string {
	if s.isListed {
		return "the list of " + describe.Pluralize(s.table.Noun)
	}
	return s.leaves[0].metric.Label()
}

// usesSpine reports whether a row of s may count in several periods.
func (s *source) usesSpine() bool { return s.isWindowed() || s.active != "" }

// hasCoverage reports whether s.days are the days that the data covers.
func (s *source) hasCoverage() bool { return !s.table.IsDerived() && s.active == "" }

// restrictSpan returns the days of span that are in the source's part.
func (s *source) restrictSpan(span calendar.Span) calendar.Span {
	if s.part == nil {
		return span
	}
	return span.Meet(s.part.span)
}

func (c *compiler) bindMetrics() error {
	for _, name := range c.request.Metrics {
		if _, err := c.metricOutput(name); err != nil {
			return err
		}
	}
	return nil
}

// metricOutput returns the column of a metric or measure, which it adds if the result lacks it.
func (c *compiler) metricOutput(name string) (*output, error) {
	e, err := c.bindMetric(name)
	if err != nil {
		return nil, err
	}
	return c.addExpressionOutput(e, false)
}

// addExpressionOutput returns the column of e. isHidden applies only if the column is new.
func (c *compiler) addExpressionOutput(e *expression, isHidden bool) (*output, error) {
	for _, o := range c.outputs {
		if other := o.expression; other != nil && other.name == e.name && other.isMeasure == e.isMeasure &&
			other.field == e.field {
			return o, nil
		}
	}
	value, err := c.valueOf(e, view{})
	if err != nil {
		return nil, err
	}
	added := c.addOutput(e.name, c.describeOperand(e, c.bases), e.format, value)
	added.expression, added.typ, added.isHidden = e, e.typ, isHidden
	return added, nil
}

func (c *compiler) addOutput(name, label string, format catalog.Format, v value) *output {
	added := &output{
		Name: c.unusedName(name), Label: label, IsMetric: true, Format: cmp.Or(format, catalog.FormatNumber),
		typ: doubleType, value: v,
	}
	c.outputs = append(c.outputs, added)
	return added
}

// findCalculatedOutput returns the calculated column of that name, or nil.
func (c *compiler) findCalculatedOutput(name string) *output {
	for _, o := range c.outputs {
		if o.expression == nil && strings.EqualFold(o.Name, name) {
			return o
		}
	}
	return nil
}

// valueOf writes out e down to its aggregates, and registers those with their sources.
func (c *compiler) valueOf(e *expression, v view) (value, error) {
	c.recordMetrics(e)
	values := map[*expression]value{}
	for _, operand := range e.listLeaves() {
		var err error
		switch {
		case operand.metric != nil:
			own := v
			own.part = c.intersectParts(v.part, operand.part)
			values[operand], _, err = c.expand(operand.metric, operand, own)
		case operand.output != nil:
			values[operand] = operand.output.value
		case operand.isField() || operand.partitioned != nil:
			values[operand], err = c.bindGroupField(operand)
		}
		if err != nil {
			return nil, err
		}
	}
	return func(b *block) string {
		return c.writeExpression(e, func(operand *expression) string { return values[operand](b) })
	}, nil
}

// bindGroupField returns the value of a field for a group: a grouping's key, or the scalar of a step.
func (c *compiler) bindGroupField(e *expression) (value, error) {
	for _, g := range c.groupings {
		if e.isField() && g.field == e.field && !e.typ.IsTimestamp() {
			return func(b *block) string { return b.keys[g.keys[0]] }, nil
		}
	}
	if column := e.field.Column; column != nil && column.Table.IsDerived() {
		return func(*block) string { return c.writeScalar(column) }, nil
	}
	return nil, unanswerable(
		"%s has a value for each row, not for a group. Aggregate it, group by it, or list an entity. "+
			"To compare rows with a total, compute that in a step.",
		describe.Capitalize(e.label),
	)
}

// expand returns the value of metric, which is part of e, and those of its aggregates.
func (c *compiler) expand(metric *model.Metric, e *expression, v view) (whole value, leaves []value, err error) {
	v.offset = calendar.Length{Days: v.offset.Days + metric.Offset.Days, Months: v.offset.Months + metric.Offset.Months}
	v.offset = c.alignWeeks(v.offset)
	if metric.Window != (model.Window{}) {
		if v.isWindowed() {
			return nil, nil, unanswerable(
				"%s already has a window of time, so it cannot take another.",
				describe.Capitalize(metric.Label()),
			)
		}
		v.window = metric.Window
	}
	if metric.Formula == nil {
		whole, err = c.leafValue(metric, e, v)
		return whole, []value{whole}, err
	}
	parts := map[*model.Metric]value{}
	var added []value
	for _, part := range metric.Formula.Slots {
		var own []value
		if parts[part], own, err = c.expand(part, e, v); err != nil {
			return nil, nil, err
		}
		if leaves = append(leaves, own...); slices.Contains(metric.Addends, part) {
			added = append(added, own...)
		}
	}
	return func(b *block) string {
		var sums []string
		for _, sum := range added {
			sums = lists.AppendUnique(sums, sum(b))
		}
		return metric.Formula.Fill(func(part *model.Metric) string {
			if len(sums) < 2 || !slices.Contains(metric.Addends, part) {
				return "(" + parts[part](b) + ")"
			}
			// Sales less no refunds are the sales. Only where all the sums are missing is the result missing too.
			return "COALESCE(" + parts[part](
				b,
			) + ", CASE WHEN COALESCE(" + strings.Join(
				sums,
				", ",
			) + ") IS NOT NULL THEN 0 END)"
		})
	}, leaves, nil
}

// alignWeeks turns an offset of whole years into one of 52 weeks for each year where the periods are weeks, so that a
// week is compared with a whole week.
func (c *compiler) alignWeeks(offset calendar.Length) calendar.Length {
	isWeek := func(span calendar.Span) bool {
		return span.IsClosed() && c.Calendar.Period(calendar.Week, span.From) == span
	}
	if offset.Months == 0 || offset.Months%12 != 0 ||
		c.grain != calendar.Week && (c.grain != "" || !lists.All(c.spans, isWeek)) {
		return offset
	}
	c.note("A year before is 52 weeks before, so that weeks match.")
	return calendar.Length{Days: offset.Days + offset.Months/12*52*7}
}

func (c *compiler) leafValue(metric *model.Metric, e *expression, v view) (value, error) {
	if e.via != "" && (len(c.groupings) == 0 || c.groupings[0].relations == nil) {
		return nil, unanswerable("via relates a measure to a listed entity. To group in a role, write role.column.")
	}
	active := e.active
	if metric.Aggregate != nil {
		e = nil
	}
	key := sourceKey{view: v, table: metric.Table, date: cmp.Or(c.time, metric.Time), balance: metric.Def.SemiAdditive}
	if key.active = cmp.Or(active, metric.Def.Active); key.active != "" {
		if err := checkValidity(key.table); err != nil {
			return nil, err
		}
		if key.date = (model.Field{Column: key.table.ValidFrom}); key.balance != "" || v.isWindowed() {
			return nil, unanswerable(
				"%s is taken over active rows, which do not add up over time.",
				describe.Capitalize(metric.Label()),
			)
		}
	}
	key.isOfEntities = e != nil && key.active == "" && c.hasNonEntityRows(key.table)
	if key.balance != "" && v.isWindowed() {
		return nil, unanswerable("%s is a balance, which does not add up over time.",
			describe.Capitalize(metric.Label()))
	}
	i := slices.IndexFunc(c.sources, func(s *source) bool { return s.sourceKey == key })
	if i < 0 {
		i, c.sources = len(c.sources), append(c.sources, &source{sourceKey: key})
	}
	s := c.sources[i]
	if i = slices.IndexFunc(s.leaves, func(l *leaf) bool {
		return l.metric == metric || l.measure != nil && e != nil && l.metric.Def.Name == metric.Def.Name
	}); i < 0 {
		c.leafCount++
		name := c.unusedName(fmt.Sprintf("%s_%d", metric.Def.Name, c.leafCount))
		i, s.leaves = len(s.leaves), append(s.leaves, &leaf{metric, e, name})
	}
	found := s.leaves[i]
	return func(b *block) string { return b.values[found] }, nil
}
