package scalar

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Compare applies a comparison operator to two vectors of one type.
func Compare(a *vector.Arena, op sql.Op, x, y vector.Vector) vector.Vector {
	// Every operator is "equal", "less" or "at most", perhaps negated. A NaN on the left then needs no care.
	relation, negated := op, op == sql.Ne || op == sql.Distinct || op == sql.Ge || op == sql.Gt
	switch op {
	case sql.Ge:
		relation = sql.Lt
	case sql.Gt:
		relation = sql.Le
	case sql.Ne, sql.Distinct, sql.NotDistinct:
		relation = sql.Eq
	}
	out, nulls := vector.Alloc[bool](a, x.Len()), vector.EitherNull(a, x.Nulls, y.Nulls)
	if vector.Holds[vector.Interval](x) {
		x, y = convertIntervalsToMicros(a, x, y)
	}
	switch x, y = vector.Align(a, x, y); {
	case vector.Holds[int64](x):
		compareOrdered(out, vector.Values[int64](x), vector.Values[int64](y), relation, negated)
	case vector.Holds[string](x):
		compareOrdered(out, vector.Values[string](x), vector.Values[string](y), relation, negated)
	case vector.Holds[float64](x) && !hasNaN(y):
		compareOrdered(out, vector.Values[float64](x), vector.Values[float64](y), relation, negated)
	default:
		order, signs := vector.Comparer(a, x, y), vector.Zeros[int64](a, len(out))
		for i := range signs {
			if nulls == nil || !nulls[i] {
				signs[i] = int64(order(i, i))
			}
		}
		compareOrdered(out, signs, vector.Zeros[int64](a, len(out)), relation, negated)
	}
	if op != sql.Distinct && op != sql.NotDistinct {
		return vector.New(sql.TypeOf(sql.Boolean), out, nulls)
	}
	for i, null := range nulls {
		if null {
			out[i] = (x.IsNull(i) == y.IsNull(i)) != negated
		}
	}
	return vector.New(sql.TypeOf(sql.Boolean), out, nil)
}

// convertIntervalsToMicros returns the spans of x and y as integers, or else both unchanged if one might overflow.
func convertIntervalsToMicros(a *vector.Arena, x, y vector.Vector) (vector.Vector, vector.Vector) {
	var converted [2]vector.Vector
	for side, v := range [...]vector.Vector{x, y} {
		micros, size := vector.Alloc[int64](a, v.Len()), uint64(0)
		for i, interval := range vector.Values[vector.Interval](v)[:len(micros)] {
			days := int64(interval.Months)*daysPerMonth + int64(interval.Days)
			micros[i] = days*microsPerDay + interval.Micros
			size |= sizeBits(days)>>24 | sizeBits(interval.Micros)>>61 // microsPerDay is below 2^37
		}
		if size != 0 {
			return x, y
		}
		converted[side] = untypedVector(micros, v.Nulls)
	}
	return converted[0], converted[1]
}

func compareOrdered[T int64 | float64 | string](out []bool, x, y []T, relation sql.Op, negated bool) {
	// The compiler does not unroll, so each iteration takes 4 rows. A last partial group is padded.
	full := len(out) &^ 3
	compareGroups(out[:full], x, y, relation, negated)
	if full < len(out) {
		var (
			results     [4]bool
			left, right [4]T
		)
		copy(left[:], x[full:])
		copy(right[:], y[full:])
		compareGroups(results[:], left[:], right[:], relation, negated)
		copy(out[full:], results[:])
	}
}

// compareGroups requires len(out) to be a multiple of 4.
func compareGroups[T int64 | float64 | string](out []bool, x, y []T, relation sql.Op, negated bool) {
	x, y = x[:len(out)], y[:len(out)]
	switch relation {
	case sql.Eq:
		for i := 0; i+4 <= len(out); i += 4 {
			o, l, r := (*[4]bool)(out[i:i+4]), (*[4]T)(x[i:i+4]), (*[4]T)(y[i:i+4])
			o[0], o[1], o[2], o[3] = l[0] == r[0] != negated, l[1] == r[1] != negated, l[2] == r[2] != negated,
				l[3] == r[3] != negated
		}
	case sql.Lt:
		for i := 0; i+4 <= len(out); i += 4 {
			o, l, r := (*[4]bool)(out[i:i+4]), (*[4]T)(x[i:i+4]), (*[4]T)(y[i:i+4])
			o[0], o[1], o[2], o[3] = l[0] < r[0] != negated, l[1] < r[1] != negated, l[2] < r[2] != negated,
				l[3] < r[3] != negated
		}
	default:
		for i := 0; i+4 <= len(out); i += 4 {
			o, l, r := (*[4]bool)(out[i:i+4]), (*[4]T)(x[i:i+4]), (*[4]T)(y[i:i+4])
			o[0], o[1], o[2], o[3] = l[0] <= r[0] != negated, l[1] <= r[1] != negated, l[2] <= r[2] != negated,
				l[3] <= r[3] != negated
		}
	}
}

// hasNaN relies on a sum being NaN if any term is. Opposite infinities have that sum too, so it then checks each value.
func hasNaN(v vector.Vector) bool {
	var s0, s1, s2, s3 float64
	values := vector.Values[float64](v)
	rest := values
	for ; len(rest) >= 4; rest = rest[4:] {
		s0, s1, s2, s3 = s0+rest[0], s1+rest[1], s2+rest[2], s3+rest[3]
	}
	if math.IsNaN(s0 + s1 + s2 + s3) {
		rest = values
	}
	return slices.ContainsFunc(rest, math.IsNaN)
}
