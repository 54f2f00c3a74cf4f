package english

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

type valueKind uint8

const (
	entityValue valueKind = iota
	fieldValue
	grainValue
	metricValue
	aggregateValue
	arithmeticValue
)

var valueKindNames = [...]string{"entity", "field", "grain", "metric", "aggregate", "arithmetic"}

// A value is the meaning of a noun phrase: something to show, group by, compare or sort by. It is immutable.
type value struct {
	kind  valueKind
	table *model.Table // of an entity
	edge  *model.Edge  // the reference that names an entity's role, if any
	field model.Field
	// metric is set for a metric, and for an entity whose noun also names a metric that counts it.
	metric *model.Metric
	grain  calendar.Grain

	function request.Function
	operands []*value     // none if the rest of the question supplies the operand
	filters  []*predicate // apply to this value alone
	within   *value       // of a baseline: the noun whose member each row is compared within
	factor   string       // of a baseline: its multiplier
	quality  string       // of an aggregate without operands: the kind of column that it needs
}

func newField(field model.Field) *value { return &value{kind: fieldValue, field: field} }

func newColumn(column *model.Column) *value { return newField(model.Field{Column: column}) }

func newMetric(metric *model.Metric) *value { return &value{kind: metricValue, metric: metric} }

func newAggregate(function request.Function, operands ...*value) *value {
	return &value{kind: aggregateValue, function: function, operands: operands}
}

func newArithmetic(function request.Function, left, right *value) *value {
	return &value{kind: arithmeticValue, function: function, operands: []*value{left, right}}
}

func (v *value) withFilters(filters ...*predicate) *value {
	filtered := *v
	filtered.filters = slices.Concat(v.filters, filters)
	return &filtered
}

func (v *value) withOperands(operands ...*value) *value {
	changed := *v
	changed.operands = operands
	return &changed
}

// isAggregated reports whether the value summarizes several rows.
func (v *value) isAggregated() bool {
	return v.kind == metricValue || v.kind == aggregateValue ||
		v.kind == arithmeticValue && slices.ContainsFunc(v.operands, (*value).isAggregated)
}

func (v *value) isNoun() bool { return v.kind <= grainValue }

// getColumn returns a field's column, or nil.
func (v *value) getColumn() *model.Column { return v.field.Column }

// getOperand returns the first operand, or nil.
func (v *value) getOperand() *value {
	if len(v.operands) == 0 {
		return nil
	}
	return v.operands[0]
}

// getCounted returns the noun whose members the value counts, or nil.
func (v *value) getCounted() *value {
	if operand := v.getOperand(); operand != nil && operand.isNoun() &&
		(v.function == request.Count || v.function == request.CountDistinct) {
		return operand
	}
	return nil
}

// listTables returns the tables whose rows the value reads.
func (v *value) listTables() []*model.Table {
	switch {
	case v.kind == entityValue:
		return []*model.Table{v.table}
	case v.field.Column != nil:
		return []*model.Table{v.field.Column.Table}
	case v.kind == metricValue && v.metric.Table != nil:
		return []*model.Table{v.metric.Table}
	}
	var tables []*model.Table
	if v.kind == metricValue {
		for _, aggregate := range v.metric.Aggregates() {
			tables = lists.AppendUnique(tables, aggregate.Table)
		}
	}
	for _, operand := range v.operands {
		tables = lists.AppendUnique(tables, operand.listTables()...)
	}
	return tables
}

// getTable returns the first of listTables, or nil.
func (v *value) getTable() *model.Table {
	if v == nil {
		return nil
	}
	if tables := v.listTables(); len(tables) > 0 {
		return tables[0]
	}
	return nil
}

// isTemporal reports whether the value is a date or a year.
func (v *value) isTemporal() bool {
	if v.function == request.Min || v.function == request.Max {
		return v.quality == "date" || len(v.operands) > 0 && v.operands[0].isTemporal()
	}
	return v.field.Column != nil && isTemporal(v.field.Column)
}

// getClass returns a name for the value's kind and type, for features.
func (v *value) getClass() string {
	switch column := v.getColumn(); {
	case v.kind == aggregateValue:
		return string(v.function) + selectIf(len(v.operands) == 0, "0", "")
	case v.kind == metricValue && v.metric.Nature.Counts():
		return "counter"
	case v.kind == entityValue && v.edge != nil:
		return "role"
	case column == nil:
		return valueKindNames[v.kind]
	case column.Edge != nil:
		return "reference"
	case column == column.Table.Label:
		return "label"
	case column.IsKey():
		return "key"
	case isTemporal(column):
		return "date"
	case column.Type.IsNumber():
		return "number"
	}
	return "text"
}

func (v *value) getClassOrNone() string {
	if v == nil {
		return "none"
	}
	return v.getClass()
}

// getKey returns a text that is equal between equal values.
func (v *value) getKey() string {
	if v == nil {
		return ""
	}
	var key string
	switch {
	case v.kind == entityValue && v.edge != nil:
		key = v.edge.Role + ":" + v.table.Def.Name
	case v.kind == entityValue:
		key = v.table.Def.Name
	case v.field.Column != nil:
		key = v.field.Role + ":" + v.field.Column.Table.Def.Name + "." + v.field.Column.Def.Name
	case v.field.Part != nil:
		key = v.field.Part.Name
	case v.kind == metricValue:
		key = "#" + v.metric.Def.Name
	default:
		key = string(v.function) + string(v.grain) + v.quality +
			"(" + strings.Join(lists.Map(v.operands, (*value).getKey), ",") + ")"
	}
	key += v.within.getKey() + v.factor
	for _, filter := range v.filters {
		key += "[" + filter.getKey() + "]"
	}
	return key
}

type predicateKind uint8

const (
	comparePredicate predicateKind = iota // value op literals, or value op other
	termPredicate
	periodPredicate // value is the date, or nil
	existsPredicate // value's table has a related row; a filtered metric restricts it to the rows that it counts
	activePredicate // value, an entity with a validity interval, is valid in period, or today
	anyPredicate
	eachPredicate  // each child is true of some row, not necessarily the same one
	notPredicate   // of one child, row by row
	scopePredicate // value, an entity or field, has a row that passes all children, or with NotIn has none
	stepPredicate  // value is among the results of step, or of the step that literals names
)

var predicateKindNames = [...]string{
	"compare", "term", "period", "exists", "active", "any", "each", "not", "scope", "step",
}

// A predicate is the meaning of a phrase that restricts rows or groups. It is immutable.
type predicate struct {
	kind     predicateKind
	value    *value // nil in a comparison whose subject the rest of the question supplies
	op       request.Op
	literals []string
	other    *value
	hint     string // of a comparison without a value: a quality, a unit's word, or "count"
	term     *model.Term
	period   calendar.Phrase
	children []*predicate
	step     *query

	start, end int // the words of its clause
}

func newComparison(subject *value, op request.Op, literals ...string) *predicate {
	return &predicate{value: subject, op: op, literals: literals}
}

func (p *predicate) withValue(subject *value) *predicate {
	changed := *p
	changed.value = subject
	return &changed
}

// isThreshold reports whether the predicate tests an aggregate.
func (p *predicate) isThreshold() bool {
	if p.kind == anyPredicate || p.kind == notPredicate {
		return slices.ContainsFunc(p.children, (*predicate).isThreshold)
	}
	return p.kind == comparePredicate && p.value != nil && p.value.isAggregated()
}

// listTables returns the tables whose rows the predicate reads.
func (p *predicate) listTables() (tables []*model.Table) {
	switch {
	case p.kind == termPredicate:
		for _, field := range p.term.Predicate.Slots {
			tables = lists.AppendUnique(tables, field.Column.Table)
		}
	case p.value != nil:
		return p.value.listTables()
	}
	for _, child := range p.children {
		tables = lists.AppendUnique(tables, child.listTables()...)
	}
	return tables
}

// getTable returns the table that reaches all that the predicate reads, or else the first of them, or nil.
func (p *predicate) getTable() *model.Table {
	tables := p.listTables()
	for _, table := range tables {
		if lists.All(tables, table.Reaches) {
			return table
		}
	}
	return lists.Find(tables, func(*model.Table) bool { return true })
}

func (p *predicate) getClass() string {
	switch {
	case p.kind != comparePredicate:
		return predicateKindNames[p.kind]
	case p.value == nil:
		return "implicit"
	case p.isThreshold():
		return "threshold"
	case p.op == request.In || p.op == request.NotNull:
		return string(p.op)
	}
	return "compare"
}

func (p *predicate) getKey() string {
	if p == nil {
		return ""
	}
	key := predicateKindNames[p.kind] + " " + p.value.getKey() + " " + string(p.op) +
		" " + strings.Join(p.literals, ",") +
		p.other.getKey() + p.hint
	switch p.kind {
	case termPredicate:
		key += p.term.Def.Term
	case periodPredicate, activePredicate:
		key += calendar.ISO(p.period.From) + calendar.ISO(p.period.To)
	}
	for _, child := range p.children {
		key += "(" + child.getKey() + ")"
	}
	return key
}
