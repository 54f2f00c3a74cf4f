package scalar

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// exactKernel works in int64 while no result can leave the type, and else row by row in 128 bits.
func (op *arithmetic) exactKernel(result sql.Type) Kernel {
	limits := rangeOf(result)
	safeBits := bits.Len64(uint64(limits.narrowLimit())) - 1
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		nulls := vector.AnyNull(a, args)
		if vector.Holds[int64](args[0]) && vector.Holds[int64](args[1]) {
			x, y := vector.Values[int64](args[0]), vector.Values[int64](args[1])
			out := vector.Alloc[int64](a, len(x))
			if op.narrow(out, x, y) <= safeBits {
				if op.zeroIsNull {
					nulls = vector.EitherNull(a, nulls, zeroRows(a, y))
				}
				return untypedVector(out, nulls), nil
			}
		}
		x, y := valuesOf[vector.Int128](a, args[0]), valuesOf[vector.Int128](a, args[1])
		return eachRow(a, len(x), nulls, func(i int) (vector.Int128, error) {
			if op.zeroIsNull && y[i].Sign() == 0 {
				return y[i], errNull
			}
			value, ok := op.wide(x[i], y[i])
			if !ok || !limits.holds(value) {
				return value, overflow(result, Format(args[0], i)+" "+op.symbol+" "+Format(args[1], i))
			}
			return value, nil
		})
	}
}

func overflow(t sql.Type, expression string) error {
	return fmt.Errorf("%s overflows %s; CAST a value to a wider type or to DOUBLE", expression, t)
}

func (op *arithmetic) floatKernel(result sql.Type) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, y, nulls := vector.Values[float64](args[0]), vector.Values[float64](args[1]), vector.AnyNull(a, args)
		out := vector.Alloc[float64](a, len(x))
		if err := op.float(out, x, y); err != nil {
			return vector.Vector{}, err
		}
		if result.Kind == sql.Float {
			for i, value := range out {
				out[i] = toSingle(value)
			}
		}
		if op.zeroFloatIsNull {
			nulls = vector.EitherNull(a, nulls, zeroRows(a, y))
		}
		return untypedVector(out, nulls), nil
	}
}

// toSingle rounds to the precision of a FLOAT.
func toSingle(value float64) float64 { return float64(float32(value)) }

// zeroRows marks the zeros, or returns nil if there is none.
func zeroRows[T int64 | float64](a *vector.Arena, values []T) []bool {
	if !slices.Contains(values, 0) {
		return nil
	}
	zeros := vector.Alloc[bool](a, len(values))
	for i, value := range values {
		zeros[i] = value == 0
	}
	return zeros
}

// sizeBits returns a value whose bit length b is such that |x| <= 2^b. Such values combine by OR.
func sizeBits(x int64) uint64 { return uint64(x ^ x>>63) }

func addNarrow(out, x, y []int64) int {
	var size uint64
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] + y[i]
		size |= sizeBits(x[i]) | sizeBits(y[i])
	}
	return bits.Len64(size) + 1
}

func subtractNarrow(out, x, y []int64) int {
	var size uint64
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] - y[i]
		size |= sizeBits(x[i]) | sizeBits(y[i])
	}
	return bits.Len64(size) + 1
}

func multiplyNarrow(out, x, y []int64) int {
	var xSize, ySize uint64
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] * y[i]
		xSize |= sizeBits(x[i])
		ySize |= sizeBits(y[i])
	}
	return bits.Len64(xSize) + bits.Len64(ySize)
}

func divideNarrow(out, x, y []int64) int {
	var size uint64
	for i := range out {
		out[i] = x[i] / (y[i] | int64(vector.Bit(y[i] == 0)))
		size |= sizeBits(x[i])
	}
	return bits.Len64(size)
}

func remainderNarrow(out, x, y []int64) int {
	for i := range out {
		out[i] = x[i] % (y[i] | int64(vector.Bit(y[i] == 0)))
	}
	return 0 // A remainder is no larger than x, so it always fits.
}

func quotientWide(x, y vector.Int128) (vector.Int128, bool) {
	whole, _, ok := divideWide(x, y)
	return whole, ok
}

func remainderWide(x, y vector.Int128) (vector.Int128, bool) {
	_, rest, _ := divideWide(x, y)
	return rest, true
}

func divideFloats(out, x, y []float64) error {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] / y[i]
	}
	return nil
}

func remainderFloats(out, x, y []float64) error {
	for i := range out {
		out[i] = math.Mod(x[i], y[i])
	}
	return nil
}
