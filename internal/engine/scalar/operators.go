package scalar

import (
	"fmt"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var operators = map[string]binder{
	"+":         add,
	"-":         subtract,
	"*":         overloads(multiplication.bind, scaleInterval, swapped(scaleInterval)),
	"/":         overloads(division.bind, divideInterval),
	"//":        quotient.bind,
	"%":         remainder.bind,
	"&":         bitwise(func(x, y int64) int64 { return x & y }),
	"|":         bitwise(func(x, y int64) int64 { return x | y }),
	"||":        bindConcatOperator,
	"like":      bindLike,
	"ilike":     bindLike,
	"subscript": overloads(bindField, bindElement, bindMapValue, takes(sql.Varchar, sql.BigInt).gives(sql.Varchar, map2(characterAt))),
}

var (
	add      = overloads(addition.bind, addToTime, swapped(addToTime))
	subtract = overloads(subtraction.bind, subtractFromTime, bindNegation)
)

// An arithmetic is one operator on numbers, in each form that their values take.
type arithmetic struct {
	symbol string
	// types returns the types in which two integers or decimals are taken, and the result's.
	types func(x, y, common sql.Type) (left, right, result sql.Type)
	// narrow fills out and returns a number of bits such that no result's size passes 2^bits.
	// Past 62 the results mean nothing, and wide takes over.
	narrow func(out, x, y []int64) int
	wide   func(x, y vector.Int128) (vector.Int128, bool)
	float  func(out, x, y []float64) error
	// zeroIsNull makes the result NULL where y is zero; zeroFloatIsNull does so for floats.
	zeroIsNull, zeroFloatIsNull bool
}

var (
	addition = &arithmetic{
		symbol: "+", types: sumTypes, narrow: addNarrow, wide: addWide, float: newArrowFloatLoop("add_unchecked"),
	}
	subtraction = &arithmetic{
		symbol: "-", types: sumTypes, narrow: subtractNarrow, wide: subtractWide,
		float: newArrowFloatLoop("subtract_unchecked"),
	}
	multiplication = &arithmetic{
		symbol: "*", types: productTypes, narrow: multiplyNarrow, wide: multiplyWide,
		float: newArrowFloatLoop("multiply_unchecked"),
	}
	division     = &arithmetic{symbol: "/", types: floatTypes, float: divideFloats}
	safeDivision = &arithmetic{symbol: "/", types: floatTypes, float: divideFloats, zeroFloatIsNull: true}
	quotient     = &arithmetic{
		symbol: "//", types: quotientTypes, narrow: divideNarrow, wide: quotientWide, float: divideFloats,
		zeroIsNull: true, zeroFloatIsNull: true,
	}
	remainder = &arithmetic{
		symbol: "%", types: remainderTypes, narrow: remainderNarrow, wide: remainderWide, float: remainderFloats, zeroIsNull: true,
	}
)

func (op *arithmetic) bind(c call) (Bound, error) {
	if len(c.args) != 2 {
		return Bound{}, errMismatch
	}
	x, y, common, ok := operandTypes(c.args[0], c.args[1])
	if !ok {
		return Bound{}, errMismatch
	}
	left, right, result := common, common, common
	if isExact(common) {
		left, right, result = op.types(x, y, common)
	}
	if result.Scale > sql.MaxPrecision {
		return Bound{}, fmt.Errorf("%s * %s has over %d decimals; CAST one side to DOUBLE", x, y, sql.MaxPrecision)
	}
	bound := Bound{Params: []sql.Type{left, right}, Result: result, Strict: true, Total: op.isTotal(x, y, result)}
	if isFloat(result) {
		bound.Kernel = op.floatKernel(result)
	} else {
		bound.Kernel = op.exactKernel(result)
	}
	return bound, nil
}

// operandTypes settles the types of NULLs and text literals beside a number.
func operandTypes(left, right Arg) (x, y, common sql.Type, ok bool) {
	settle := func(arg, other Arg) sql.Type {
		switch {
		case !arg.untyped():
			return arg.Type
		case arg.Type.Kind == sql.Varchar && !other.Type.IsInteger():
			return sql.TypeOf(sql.Double)
		case arg.Type.Kind == sql.Varchar && strings.ContainsAny(Format(*arg.Const, 0), ".eE"):
			return arg.Type // Taking it as an integer would round it unasked.
		case other.untyped():
			return sql.TypeOf(sql.BigInt)
		default:
			return other.Type
		}
	}
	x, y = settle(left, right), settle(right, left)
	left.Literal, right.Literal = left.Literal && !left.untyped(), right.Literal && !right.untyped()
	left.Type, right.Type = x, y
	if !x.IsNumber() || !y.IsNumber() {
		return x, y, common, false
	}
	common, _ = merge(x, y)
	if common.IsInteger() {
		common, _ = Common(left, right)
	}
	return x, y, common, true
}

func (op *arithmetic) isTotal(x, y, result sql.Type) bool {
	switch {
	case isFloat(result) || op.symbol == "%":
		return true
	case op.symbol == "*":
		return result.Kind == sql.Decimal && wholeDigits(result) >= wholeDigits(x)+wholeDigits(y)
	default:
		return result.Kind == sql.Decimal && wholeDigits(result) > max(wholeDigits(x), wholeDigits(y))
	}
}

// cappedPrecision keeps the result of two 64-bit decimals in 64 bits, as DuckDB does.
func cappedPrecision(precision, scale int, x, y sql.Type) int {
	if max(x.Precision, y.Precision) <= narrowDigits && scale < narrowDigits {
		return min(precision, narrowDigits)
	}
	return min(precision, sql.MaxPrecision)
}

func sumTypes(x, y, common sql.Type) (left, right, result sql.Type) {
	if common.Kind == sql.Decimal {
		scale := int(common.Scale)
		common = sql.DecimalOf(cappedPrecision(int(common.Precision)+1, scale, decimalOfInteger(x), decimalOfInteger(y)), scale)
	}
	return common, common, common
}

func productTypes(x, y, common sql.Type) (left, right, result sql.Type) {
	if common.IsInteger() {
		return common, common, common
	}
	x, y = decimalOfInteger(x), decimalOfInteger(y)
	scale := int(x.Scale + y.Scale)
	return x, y, sql.DecimalOf(cappedPrecision(int(x.Precision+y.Precision), scale, x, y), scale)
}

func floatTypes(_, _, _ sql.Type) (left, right, result sql.Type) {
	double := sql.TypeOf(sql.Double)
	return double, double, double
}

func quotientTypes(x, y, common sql.Type) (left, right, result sql.Type) {
	if common.IsInteger() {
		return common, common, common
	}
	return floatTypes(x, y, common)
}

func remainderTypes(x, y, common sql.Type) (left, right, result sql.Type) {
	if common.Kind == sql.Decimal && wholeDigits(common) < max(wholeDigits(decimalOfInteger(x)), wholeDigits(decimalOfInteger(y))) {
		return floatTypes(x, y, common)
	}
	return common, common, common
}

func bitwise(f func(x, y int64) int64) binder {
	return func(c call) (Bound, error) {
		_, _, t, ok := operandTypes(c.args[0], c.args[1])
		if !ok || !t.IsInteger() || t.Kind == sql.HugeInt {
			return Bound{}, errMismatch
		}
		return Bound{Params: []sql.Type{t, t}, Result: t, Kernel: map2(f), Strict: true, Total: true}, nil
	}
}

// numberType returns the type in which a function of one number takes its argument.
func numberType(arg Arg) (sql.Type, error) {
	switch {
	case arg.Type.IsNumber():
		return arg.Type, nil
	case arg.Type.Kind == sql.Null:
		return sql.TypeOf(sql.BigInt), nil
	case arg.untyped():
		return sql.TypeOf(sql.Double), nil
	default:
		return sql.Type{}, errMismatch
	}
}

// keepsType binds a function that gives a number of its one argument's type.
func keepsType(float func(float64) float64, exact func(t sql.Type) Kernel) binder {
	return func(c call) (Bound, error) {
		t, err := numberType(c.args[0])
		if err != nil || len(c.args) != 1 {
			return Bound{}, errMismatch
		}
		bound := Bound{Params: []sql.Type{t}, Result: t, Kernel: map1(float), Strict: true, Total: !t.IsInteger()}
		if isExact(t) {
			bound.Kernel = exact(t)
		}
		return bound, nil
	}
}

var bindNegation = keepsType(func(x float64) float64 { return -x }, func(t sql.Type) Kernel {
	kernel := subtraction.exactKernel(t)
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return kernel(a, []vector.Vector{vector.New(t, vector.Zeros[int64](a, args[0].Len()), nil), args[0]})
	}
})
