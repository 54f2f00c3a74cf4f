package vector

import (
	"math"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Sequence returns 0 to n-1.
func Sequence(a *Arena, n int) []int32 {
	rows := Alloc[int32](a, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Filled returns n copies of a value.
func Filled[T any](a *Arena, n int, value T) []T {
	values := Alloc[T](a, n)
	if n > 0 {
		values[0] = value
	}
	for done := 1; done < n; done *= 2 {
		copy(values[done:], values[:done])
	}
	return values
}

// WithoutNulls removes, in place, the places that nulls marks.
func WithoutNulls(places []int32, nulls []bool) []int32 {
	n := 0
	for _, place := range places {
		places[n] = place
		n += Bit(!nulls[place])
	}
	return places[:n]
}

// Marks returns n marks, set at the given places.
func Marks(a *Arena, n int, places []int32) []bool {
	marks := Zeros[bool](a, n)
	for _, place := range places {
		marks[place] = true
	}
	return marks
}

// Bounds returns the least and greatest of v's int64 values that are not NULL. If there is none, low is above high.
func Bounds(v Vector) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	if v.Nulls == nil {
		for _, value := range Values[int64](v) {
			low, high = min(low, value), max(high, value)
		}
		return low, high
	}
	for i, value := range Values[int64](v) {
		if !v.Nulls[i] {
			low, high = min(low, value), max(high, value)
		}
	}
	return low, high
}

// Buckets orders the places of ids, which are below count, by id and then by place. The places with
// id i run from starts[i] to starts[i+1].
func Buckets(ids []int32, count int) (order, starts []int32) {
	order, starts = Make[int32](len(ids)), Make[int32](count+2)
	for _, id := range ids {
		starts[id+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for place, id := range ids {
		order[starts[id+1]] = int32(place)
		starts[id+1]++
	}
	return order, starts[:count+1]
}

// SliceAll slices each vector.
func SliceAll(vectors []Vector, from, to int) []Vector {
	out := make([]Vector, len(vectors))
	for i, v := range vectors {
		out[i] = v.Slice(from, to)
	}
	return out
}

// TakeAll takes the same rows of each vector.
func TakeAll(a *Arena, vectors []Vector, rows []int32) []Vector {
	out := make([]Vector, len(vectors))
	for i, v := range vectors {
		out[i] = v.Take(a, rows)
	}
	return out
}

// BytesOf estimates the memory that the vectors hold.
func BytesOf(vectors []Vector) (size int64) {
	for _, v := range vectors {
		size += v.Bytes()
	}
	return size
}

// Spread returns n values: the given ones at their places, which rise, and others elsewhere.
func Spread(a *Arena, values, places []int32, n int, others int32) []int32 {
	if len(places) == n {
		return values
	}
	out := Filled(a, n, others)
	for i, place := range places {
		out[place] = values[i]
	}
	return out
}

// Concat lays vectors of one type end to end, on the heap.
func Concat(t sql.Type, pieces []Vector) Vector {
	n := 0
	for _, piece := range pieces {
		n += piece.Len()
	}
	whole := Room(t, n)
	for _, piece := range pieces {
		whole.Append(piece)
	}
	return whole
}

// Room is Empty, with room to append n rows.
func Room(t sql.Type, n int) Vector {
	return Vector{Type: t, data: emptyData(t).zeros(nil, n).slice(0, 0)}
}

// OfRows returns row numbers as a vector of BIGINT.
func OfRows(a *Arena, rows []int32) Vector {
	return New(sql.TypeOf(sql.BigInt), convert[int64](a, rows), nil)
}

// AsRows is the inverse of OfRows.
func (v Vector) AsRows(a *Arena) []int32 {
	rows := Alloc[int32](a, v.Len())
	for i, value := range Values[int64](v) {
		rows[i] = int32(value)
	}
	return rows
}
