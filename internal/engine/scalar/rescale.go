package scalar

import (
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A rounding says which way a number goes when it loses digits.
type rounding uint8

const (
	halfAway rounding = iota
	towardZero
	downward
	upward
	halfEven // only for floats
)

// step returns what to add to a truncated quotient, given the remainder's sign and whether the
// remainder is at least half the divisor.
func (r rounding) step(sign int64, half bool) int64 {
	switch r {
	case halfAway:
		return sign * int64(vector.Bit(half))
	case downward:
		return min(sign, 0)
	case upward:
		return max(sign, 0)
	default:
		return 0
	}
}

// A rescaling drops the last digits of integers or decimals, and then appends zeros.
type rescaling struct {
	drop, zeros int
	mode        rounding
	limits      exactRange
}

// kernel returns the rescaling's kernel, which calls fail for a row that leaves the limits.
func (r rescaling) kernel(fail func(v vector.Vector, row int) error) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if vector.Holds[int64](args[0]) && max(r.drop, r.zeros) <= narrowDigits {
			if out, ok := r.narrow(a, vector.Values[int64](args[0])); ok {
				return untypedVector(out, args[0].Nulls), nil
			}
		}
		x := valuesOf[vector.Int128](a, args[0])
		return strictRows(a, args, func(i int) (vector.Int128, error) {
			value, ok := r.wide(x[i])
			if !ok {
				return value, fail(args[0], i)
			}
			return value, nil
		})
	}
}

func (r rescaling) narrow(a *vector.Arena, x []int64) ([]int64, bool) {
	out := vector.Alloc[int64](a, len(x))[:len(x)]
	if r.drop > 0 {
		divisor := narrowPower(r.drop)
		for i, value := range x {
			rest := value % divisor
			sign := rest>>63 | int64(vector.Bit(rest != 0))
			out[i] = value/divisor + r.mode.step(sign, 2*rest*sign >= divisor)
		}
		x = out
	}
	factor := narrowPower(r.zeros)
	limit := r.limits.narrowLimit() / factor
	var farthest uint64
	for i, value := range x {
		farthest = max(farthest, uint64(value+limit))
		out[i] = value * factor
	}
	return out, farthest <= 2*uint64(limit)
}

func (r rescaling) wide(x vector.Int128) (vector.Int128, bool) {
	if r.drop > sql.MaxPrecision {
		return vector.Int128{}, true
	}
	if r.drop > 0 {
		whole, rest, _ := divideWide(x, widePower(r.drop))
		half := rest.Abs().GreaterEqual(decimal128.GetHalfScaleMultiplier(r.drop))
		x = whole.Add(decimal128.FromI64(r.mode.step(int64(rest.Sign()), half)))
	}
	x, ok := multiplyWide(x, widePower(r.zeros))
	return x, ok && r.limits.holds(x)
}
