package scalar

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var roundingBinders = map[string]binder{
	"ceil":  upward.binder(),
	"floor": downward.binder(),
	"round": halfAway.binder(),
	"trunc": towardZero.binder(),
}

func (r rounding) binder() binder {
	return withDefault(2, vector.Of(sql.TypeOf(sql.BigInt), int64(0)), r.bind)
}

func (r rounding) bind(c call) (Bound, error) {
	t, err := numberType(c.args[0])
	if err != nil || !c.args[1].Type.IsInteger() && c.args[1].Type.Kind != sql.Null {
		return Bound{}, errMismatch
	}
	if t.IsInteger() && (r == upward || r == downward) {
		t = sql.TypeOf(sql.Double)
	}
	bound := Bound{Params: []sql.Type{t, sql.TypeOf(sql.BigInt)}, Result: t, Kernel: r.roundAllToDigits, Strict: true,
		Total: true}
	if t.Kind == sql.Float {
		bound.Kernel = bound.Kernel.then(map1(toSingle))
	}
	if isFloat(t) {
		return bound, nil
	}
	constant, err := c.constant(1, "number of digits")
	if err != nil {
		return Bound{}, err
	}
	const far = 2 * sql.MaxPrecision
	digits := int(min(max(wideToFloat(valuesOf[vector.Int128](nil, constant)[0]), -far), float64(t.Scale)))
	bound.Result.Scale, bound.Total = uint8(max(digits, 0)), digits >= 0
	fail := func(v vector.Vector, row int) error { return overflow(bound.Result, c.name+" of "+Format(v, row)) }
	scaling := rescaling{drop: int(t.Scale) - digits, zeros: max(-digits, 0), mode: r, limits: rangeOf(bound.Result)}
	bound.Kernel = scaling.kernel(fail).on(0, 1)
	return bound, nil
}

func (r rounding) roundToDigits(x float64, digits int64) float64 {
	const far = 400 // past the range of a float64
	if digits < 0 {
		unit := math.Pow10(int(-max(digits, -far)))
		if rounded := r.roundFloat(x/unit) * unit; !isInfinite(unit) {
			return rounded
		}
		return 0
	}
	factor := math.Pow10(int(min(digits, far)))
	if rounded := r.roundFloat(float64(x*factor)) / factor; !isInfinite(rounded) && !math.IsNaN(rounded) {
		return rounded
	}
	return x
}

// roundAllToDigits is the kernel of roundToDigits. It computes the power of ten once if all rows have the same digits.
func (r rounding) roundAllToDigits(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	x, digits := vector.Values[float64](args[0]), vector.Values[int64](args[1])
	if len(x) == 0 || uint64(digits[0]) > narrowDigits || !slices.Equal(digits[1:], digits[:len(x)-1]) {
		return map2(r.roundToDigits)(a, args)
	}
	factor := math.Pow10(int(digits[0]))
	out := r.roundScaled(a, x, factor)
	for i := 0; i < len(out) && factor != 1; i++ {
		if out[i] /= factor; !(math.Abs(out[i]) <= math.MaxFloat64) {
			out[i] = x[i]
		}
	}
	return untypedVector(out, vector.AnyNull(a, args)), nil
}

// roundScaled returns each of values times factor, rounded to an integer.
func (r rounding) roundScaled(a *vector.Arena, values []float64, factor float64) []float64 {
	out := vector.Alloc[float64](a, len(values))[:len(values)]
	for i, value := range values {
		out[i] = r.roundFloat(float64(value * factor)) // The conversion prevents a fused multiply-add.
	}
	return out
}

func (r rounding) roundFloat(x float64) float64 {
	switch r {
	case halfAway: // This equals math.Round, which has no machine instruction on amd64.
		const belowHalf = 0.5 - 0x1p-54
		return math.Trunc(x + math.Copysign(belowHalf, x))
	case halfEven:
		return math.RoundToEven(x)
	case downward:
		return math.Floor(x)
	case upward:
		return math.Ceil(x)
	default:
		return math.Trunc(x)
	}
}
