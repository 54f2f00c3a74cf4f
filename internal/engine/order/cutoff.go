package order

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// Reverse returns the opposite order.
func (d Direction) Reverse() Direction { return Direction{!d.Desc, !d.NullsFirst} }

// SelectNotAfter returns the rows of v that do not sort after the one value of cutoff.
func SelectNotAfter(a *vector.Arena, v, cutoff vector.Vector, direction Direction) []int32 {
	v, cutoff = vector.Align(a, v, cutoff)
	rows, isNullCutoff := vector.Alloc[int32](a, v.Len()), cutoff.IsNull(0)
	switch {
	case isNullCutoff || direction.NullsFirst && slices.Contains(v.Nulls, true):
	case vector.Holds[int64](v):
		return selectOrdered[int64](rows, v, cutoff, direction.Desc)
	case vector.Holds[string](v):
		return selectOrdered[string](rows, v, cutoff, direction.Desc)
	case vector.Holds[float64](v) && !math.IsNaN(vector.Values[float64](cutoff)[0]):
		return selectOrdered[float64](rows, v, cutoff, direction.Desc)
	}
	compare, n := NewComparer(a, v, cutoff, direction), 0
	for i := range rows {
		rows[n] = int32(i)
		n += vector.Bit(compare(i, 0) <= 0)
	}
	return rows[:n]
}

// NewComparer returns a function that orders row i of x against row j of y, NULLs included.
func NewComparer(a *vector.Arena, x, y vector.Vector, direction Direction) func(i, j int) int {
	compare := vector.Comparer(a, x, y)
	sign, nullSign := 1-2*vector.Bit(direction.Desc), 1-2*vector.Bit(direction.NullsFirst)
	return func(i, j int) int {
		if x.IsNull(i) || y.IsNull(j) {
			return nullSign * (vector.Bit(x.IsNull(i)) - vector.Bit(y.IsNull(j)))
		}
		return sign * compare(i, j)
	}
}

// selectOrdered omits NULLs. Its comparisons order NaN above every number, and branch, since most have one outcome.
func selectOrdered[T int64 | float64 | string](rows []int32, v, cutoff vector.Vector, isDescending bool) []int32 {
	values, bound, n := vector.Values[T](v), vector.Values[T](cutoff)[0], 0
	if isDescending {
		for i, value := range values {
			if value < bound {
				continue
			}
			rows[n] = int32(i)
			n++
		}
	} else {
		for i, value := range values {
			if value <= bound {
				rows[n] = int32(i)
				n++
			}
		}
	}
	if v.Nulls != nil {
		return vector.WithoutNulls(rows[:n], v.Nulls)
	}
	return rows[:n]
}

// EncodePrefixes returns a word for each row of v, such that a row which sorts earlier never has a greater word. For
// types other than numbers and text it tells only NULL from the rest.
func EncodePrefixes(a *vector.Arena, v vector.Vector, direction Direction) []uint64 {
	words, flip := vector.Zeros[uint64](a, v.Len()), -uint64(vector.Bit(direction.Desc))
	switch {
	case vector.Holds[int64](v):
		for i, value := range vector.Values[int64](v) {
			words[i] = uint64(value) ^ 1<<63 ^ flip
		}
	case vector.Holds[vector.Int128](v): // saturated, to agree with batches in the 64-bit form
		for i, value := range vector.Values[vector.Int128](v) {
			low := int64(value.LowBits())
			if value.HighBits() != low>>63 {
				low = math.MaxInt64 ^ value.HighBits()>>63
			}
			words[i] = uint64(low) ^ 1<<63 ^ flip
		}
	case vector.Holds[float64](v):
		for i, value := range vector.Values[float64](v) {
			words[i] = floatWord(value) ^ flip
		}
	case vector.Holds[string](v):
		for i, value := range vector.Values[string](v) {
			words[i] = textWord(value) ^ flip
		}
	}
	for i, isNull := range v.Nulls {
		if isNull {
			words[i] = -uint64(vector.Bit(!direction.NullsFirst))
		}
	}
	return words
}
