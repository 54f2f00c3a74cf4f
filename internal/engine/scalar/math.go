package scalar

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var (
	oneDouble  = takes(sql.Double)
	twoDoubles = takes(sql.Double, sql.Double)
)

var mathBinders = map[string]binder{
	"abs":        keepsType(math.Abs, absoluteExact),
	"acos":       within("acos", "from -1 to 1", outsideUnit, math.Acos),
	"asin":       within("asin", "from -1 to 1", outsideUnit, math.Asin),
	"atan":       oneDouble.gives(sql.Double, map1(math.Atan)),
	"atan2":      twoDoubles.gives(sql.Double, map2(math.Atan2)),
	"cbrt":       oneDouble.gives(sql.Double, map1(math.Cbrt)),
	"cos":        within("cos", "that is finite", isInfinite, math.Cos),
	"degrees":    oneDouble.gives(sql.Double, map1(func(x float64) float64 { return x * (180 / math.Pi) })),
	"divide":     quotient.bind,
	"exp":        oneDouble.gives(sql.Double, map1(math.Exp)),
	"from_base":  textAndInt.tries(sql.BigInt, try2(fromBase)),
	"greatest":   extreme(1),
	"isfinite":   oneDouble.gives(sql.Boolean, map1(func(x float64) bool { return !isInfinite(x) && !math.IsNaN(x) })),
	"isinf":      oneDouble.gives(sql.Boolean, map1(isInfinite)),
	"isnan":      oneDouble.gives(sql.Boolean, map1(math.IsNaN)),
	"least":      extreme(-1),
	"ln":         within("ln", "above 0", notPositive, math.Log),
	"log":        overloads(within("log", "above 0", notPositive, log10), twoDoubles.tries(sql.Double, try2(logarithm))),
	"log10":      within("log10", "above 0", notPositive, log10),
	"log2":       within("log2", "above 0", notPositive, math.Log2),
	"mod":        remainder.bind,
	"pi":         takes().gives(sql.Double, always(float64(math.Pi))),
	"pow":        twoDoubles.gives(sql.Double, map2(raiseToPower)),
	"radians":    oneDouble.gives(sql.Double, map1(func(x float64) float64 { return x * (math.Pi / 180) })),
	"sign":       oneDouble.gives(sql.TinyInt, map1(func(x float64) int64 { return int64(vector.Bit(x > 0) - vector.Bit(x < 0)) })),
	"sin":        within("sin", "that is finite", isInfinite, math.Sin),
	"sqrt":       within("sqrt", "of at least 0", func(x float64) bool { return x < 0 }, math.Sqrt),
	"tan":        within("tan", "that is finite", isInfinite, math.Tan),
	"try_divide": safeDivision.bind,
	"typeof":     bindTypeOf,
}

func isInfinite(x float64) bool  { return math.IsInf(x, 0) }
func notPositive(x float64) bool { return x <= 0 }
func outsideUnit(x float64) bool { return math.Abs(x) > 1 }

// within binds a function of one DOUBLE that fails outside its domain.
func within(name, domain string, outside func(float64) bool, f func(float64) float64) binder {
	return oneDouble.tries(sql.Double, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		values, nulls := vector.Values[float64](args[0]), args[0].Nulls
		out := vector.Alloc[float64](a, len(values))[:len(values)]
		for i, x := range values {
			// Outside its domain f is NaN or infinite, so only such results need the test.
			if out[i] = f(x); !(math.Abs(out[i]) <= math.MaxFloat64) && outside(x) && (nulls == nil || !nulls[i]) {
				return vector.Vector{}, fmt.Errorf("%s needs a number %s, not %g; leave such rows out with CASE", name,
					domain, x)
			}
		}
		return untypedVector(out, nulls), nil
	})
}

// raiseToPower is math.Pow with a shortcut for squares. That rounds alike unless the square is subnormal.
func raiseToPower(base, exponent float64) float64 {
	if square := base * base; exponent == 2 && square >= 0x1p-1022 {
		return square
	}
	return math.Pow(base, exponent)
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	value := math.Log10(x)
	if whole := halfAway.roundFloat(value); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return value
}

func logarithm(base, x float64) (float64, error) {
	if base <= 0 || base == 1 || x <= 0 {
		return 0, fmt.Errorf("log needs a base above 0 other than 1 and a number above 0, not %g and %g", base, x)
	}
	return log10(x) / log10(base), nil
}

// parseHex reads 1 to 15 hexadecimal digits with no branch on each, which the digits of a hash would mispredict.
func parseHex(text string) (value int64, ok bool) {
	validCount := 0
	for i := range len(text) {
		char := text[i]
		validCount += vector.Bit(char-'0' < 10) | vector.Bit(char|0x20-'a' < 6)
		value = value<<4 | int64(char&0xf+9*(char>>6))
	}
	return value, validCount == len(text) && text != "" && len(text) < 16
}

func fromBase(text string, radix int64) (int64, error) {
	if radix == 16 {
		if value, ok := parseHex(text); ok {
			return value, nil
		}
	}
	if radix >= 2 && radix <= 36 {
		if value, err := strconv.ParseInt(text, int(radix), 64); err == nil {
			return value, nil
		}
	}
	return 0, fmt.Errorf("%s is not a BIGINT in base %d; the base must be from 2 to 36", quoted(text), radix)
}

func absoluteExact(t sql.Type) Kernel {
	limits := rangeOf(t)
	wide := try1(func(x vector.Int128) (vector.Int128, error) {
		if x == limits.low && t.IsInteger() {
			return x, overflow(t, "abs("+string(appendExact(nil, x, t))+")")
		}
		return x.Abs(), nil
	})
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if !vector.Holds[int64](args[0]) {
			return wide(a, args)
		}
		out, greatest := vector.Alloc[int64](a, args[0].Len()), uint64(0)
		for i, value := range vector.Values[int64](args[0])[:len(out)] {
			out[i] = max(value, -value)
			greatest = max(greatest, uint64(out[i]))
		}
		if greatest > uint64(limits.narrowLimit()) {
			return wide(a, args)
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

// extreme binds greatest (1) or least (-1).
func extreme(direction int) binder {
	return func(c call) (Bound, error) {
		t, err := Common(c.args...)
		return Bound{
			Params: slices.Repeat([]sql.Type{t}, len(c.args)), Result: t, Total: true,
			Kernel: func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
				return extremes(a, args, direction), nil
			},
		}, err
	}
}

func extremes(a *vector.Arena, args []vector.Vector, direction int) vector.Vector {
	if !slices.ContainsFunc(args, func(v vector.Vector) bool { return v.Nulls != nil || !vector.Holds[int64](v) }) {
		return extremeIntegers(a, args, -int64(vector.Bit(direction > 0)))
	}
	needsComparer := func(v vector.Vector) bool { return v.Nulls != nil || !vector.Holds[float64](v) || hasNaN(v) }
	if !slices.ContainsFunc(args, needsComparer) {
		return selectExtremeFloats(a, args, float64(direction))
	}
	n := args[0].Len()
	all, best := vector.Empty(args[0].Type), vector.Alloc[int32](a, n)
	for _, arg := range args {
		all.Append(arg)
	}
	compare := vector.Comparer(a, all, all)
	for row := range best {
		winner := row
		for rival := row + n; rival < all.Len(); rival += n {
			if !all.IsNull(rival) && (all.IsNull(winner) || direction*compare(rival, winner) > 0) {
				winner = rival
			}
		}
		best[row] = int32(winner)
	}
	return all.Take(a, best)
}

// extremeIntegers takes the least of value^flip, which for a flip of -1 is the greatest value.
func extremeIntegers(a *vector.Arena, args []vector.Vector, flip int64) vector.Vector {
	best := vector.Alloc[int64](a, args[0].Len())
	copy(best, vector.Values[int64](args[0]))
	for _, arg := range args[1:] {
		for i, value := range vector.Values[int64](arg)[:len(best)] {
			best[i] = min(best[i]^flip, value^flip) ^ flip
		}
	}
	return vector.New(args[0].Type, best, nil)
}

// selectExtremeFloats takes, without a branch, the first value with the greatest product with direction. None is NaN.
func selectExtremeFloats(a *vector.Arena, args []vector.Vector, direction float64) vector.Vector {
	best := vector.Alloc[float64](a, args[0].Len())
	copy(best, vector.Values[float64](args[0]))
	for _, arg := range args[1:] {
		for i, value := range vector.Values[float64](arg)[:len(best)] {
			pair := [2]float64{best[i], value}
			best[i] = pair[vector.Bit(direction*value > direction*pair[0])&1]
		}
	}
	return vector.New(args[0].Type, best, nil)
}

func bindTypeOf(c call) (Bound, error) {
	return Bound{Params: c.types(), Result: sql.TypeOf(sql.Varchar), Kernel: always(c.args[0].Type.String()), Total: true}, nil
}
