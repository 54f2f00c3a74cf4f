package model

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Nature says how a metric's values for parts of the data relate to its value for the whole.
type Nature uint8

// The natures.
const (
	Ratio         Nature = iota // averages, rates and all else: the parts say nothing of the whole
	Sum                         // the parts add up
	Count                       // likewise, and no rows give 0
	DistinctCount               // the parts may overlap, and no rows give 0
	Extreme                     // a minimum or maximum
)

// Adds reports whether the parts add up to the whole.
func (n Nature) Adds() bool { return n == Sum || n == Count }

// Counts reports whether the value is a number of things.
func (n Nature) Counts() bool { return n == Count || n == DistinctCount }

// IsAmount reports whether a part can be said to have a share of the whole.
func (n Nature) IsAmount() bool { return n.Adds() || n.Counts() }

// natureOf works out an expression's nature. named gives that of a metric in a formula.
func natureOf(e sql.Expr, named func(string) Nature) Nature {
	switch e := e.(type) {
	case *sql.Column:
		return named(sql.Dotted(e.Path))
	case *sql.Cast:
		return natureOf(e.X, named)
	case *sql.Call:
		return natureOfCall(e, named)
	case *sql.Binary:
		left, right := natureOf(e.Left, named), natureOf(e.Right, named)
		scaled := e.Op == sql.Mul && isLiteral(e.Left) && right.Adds() || (e.Op == sql.Mul || e.Op == sql.Div) && isLiteral(e.Right) && left.Adds()
		if scaled || (e.Op == sql.Add || e.Op == sql.Sub) && left.Adds() && right.Adds() {
			return Sum
		}
	}
	return Ratio
}

func natureOfCall(call *sql.Call, named func(string) Nature) Nature {
	switch {
	case call.Name == "count" && call.Distinct:
		return DistinctCount
	case isCall(call, "count", "count_if", "countif"):
		return Count
	case call.Name == "sum" && !call.Distinct:
		return Sum
	case isCall(call, "min", "max"):
		return Extreme
	case isCall(call, "round", "coalesce") && len(call.Args) > 0:
		return natureOf(call.Args[0], named)
	default:
		return Ratio
	}
}

// A Shape describes a metric that is one call of an aggregate. It is zero for any other.
type Shape struct {
	Function string
	// Operand is what is aggregated, as text that is equal between metrics where the operands are.
	Operand string
	// Of is the operand where that is a bare column, and nil otherwise.
	Of *Column
	// Condition picks the rows that count, whether written as a filter or with CASE. It may be nil.
	Condition *Template[Field]
}

func (m *Model) shapeOf(table *Table, e sql.Expr) (shape Shape, err error) {
	call, ok := e.(*sql.Call)
	if !ok || !call.IsAggregate() || len(call.Args) > 1 {
		return Shape{}, nil
	}
	shape.Function, shape.Operand = call.Name, "*"
	conditions := slices.DeleteFunc([]sql.Expr{call.Filter}, func(e sql.Expr) bool { return e == nil })
	if len(call.Args) == 1 {
		operand, condition := splitCase(call)
		if condition != nil {
			conditions = append(conditions, condition)
		}
		bound, err := m.bindRows(table, operand)
		if err != nil {
			return Shape{}, err
		}
		if _, bare := operand.(*sql.Column); bare {
			shape.Of = bound.Slots[0].Column
		}
		if !isLiteral(operand) {
			shape.Operand = bound.Fill(func(f Field) string { return f.Role + "." + f.Column.Table.Def.Name + "." + f.Column.Def.Name })
		}
	}
	if len(conditions) > 0 {
		shape.Condition, err = m.bindRows(table, sql.Chain(sql.And, conditions...))
	}
	return shape, err
}

// splitCase takes apart the argument of an aggregate such as SUM(CASE WHEN condition THEN operand END).
func splitCase(call *sql.Call) (operand, condition sql.Expr) {
	choice, ok := call.Args[0].(*sql.Case)
	if !ok || choice.Operand != nil || len(choice.Whens) != 1 {
		return call.Args[0], nil
	}
	otherwise, _ := choice.Else.(*sql.Literal)
	if choice.Else == nil || otherwise != nil && (otherwise.Kind == sql.NullLiteral || otherwise.Text == "0" && call.Name == "sum") {
		return choice.Whens[0].Then, choice.Whens[0].If
	}
	return call.Args[0], nil
}

// Unconditioned returns the metric that is the same as this one but counts every row, or nil.
func (m *Model) Unconditioned(metric *Metric) *Metric {
	if metric.Condition == nil {
		return nil
	}
	for _, other := range metric.Table.metrics {
		if other.Condition == nil && other.Nature == metric.Nature &&
			other.Function == metric.Function && other.Operand == metric.Operand && other.Time == metric.Time &&
			other.Window == metric.Window && other.Offset == metric.Offset &&
			other.Def.SemiAdditive == metric.Def.SemiAdditive &&
			other.Def.Active == metric.Def.Active {
			return other
		}
	}
	return nil
}
