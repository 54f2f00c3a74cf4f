// Package vector holds the values that the engine computes on, and converts them from and to Arrow.
package vector

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Int128 holds a HUGEINT, or a decimal's digits, where 64 bits are too few.
type Int128 = decimal128.Num

// An Interval is a span of calendar time.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// A Nested value is a stretch of child vectors, which are on the heap and never change. A list has
// one child and a map two (keys, values). A struct has one for each field, and a Len of 1.
type Nested struct {
	Children   *[]Vector
	Start, Len int32
}

// Element lists the Go types of values.
//
//	bool      BOOLEAN, and the type of a bare NULL
//	int64     integers, a decimal's digits, DATE (days), TIME and timestamps (microseconds, UTC)
//	Int128    HUGEINT and decimals of over 18 digits, which use int64 whenever a vector's values fit
//	float64   DOUBLE and FLOAT
//	string    VARCHAR and BLOB; the bytes are never in an Arena, but may be an Arrow array's
//	Interval  INTERVAL
//	Nested    lists, structs and maps
type Element interface {
	bool | int64 | Int128 | float64 | string | Interval | Nested
}

// A Vector is a run of values of one type. Once built it never changes, so vectors share slices freely.
type Vector struct {
	Type sql.Type
	// Nulls marks the NULL rows, and may be nil if there are none. The value at such a row is
	// arbitrary: it must not raise an error or be followed.
	Nulls []bool
	// IsASCII states that every string is ASCII, including those behind NULLs. False means unknown.
	IsASCII bool
	data    data
}

// New returns a vector over values, which it does not copy.
func New[T Element](t sql.Type, values []T, nulls []bool) Vector {
	return Vector{Type: t, Nulls: nulls, data: slice[T](values)}
}

// Of returns a vector of one value.
func Of[T Element](t sql.Type, value T) Vector { return New(t, []T{value}, nil) }

// AllNull returns n NULLs of a type.
func AllNull(a *Arena, t sql.Type, n int) Vector {
	return Vector{Type: t, Nulls: Filled(a, n, true), data: emptyData(t).zeros(a, n)}
}

// Values returns v's values, which must be of type T.
func Values[T Element](v Vector) []T { return v.data.(slice[T]) }

// Holds reports whether v's values are of type T.
func Holds[T Element](v Vector) bool {
	_, ok := v.data.(slice[T])
	return ok
}

// Len returns the number of rows.
func (v Vector) Len() int { return v.data.len() }

// SharesValues reports whether v and other have the same type and the same slice of values.
func (v Vector) SharesValues(other Vector) bool {
	return v.data.isSame(other.data) && v.Type.Equal(other.Type)
}

// IsNull reports whether row i is NULL.
func (v Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// Slice returns rows from up to to, without a copy.
func (v Vector) Slice(from, to int) Vector {
	v.data = v.data.slice(from, to)
	if v.Nulls != nil {
		v.Nulls = v.Nulls[from:to]
	}
	return v
}

// Take returns the given rows.
func (v Vector) Take(a *Arena, rows []int32) Vector {
	v.data = v.data.take(a, rows)
	if v.Nulls != nil {
		v.Nulls = Gather(a, v.Nulls, rows)
	}
	return v
}

// TakeOrNull is Take, with NULL for each negative row.
func (v Vector) TakeOrNull(a *Arena, rows []int32) Vector {
	if v.Len() == 0 {
		return AllNull(a, v.Type, len(rows))
	}
	present, missing := SplitMissing(a, rows)
	v = v.Take(a, present)
	v.Nulls = EitherNull(a, v.Nulls, missing)
	return v
}

// Repeat returns v's first value n times.
func (v Vector) Repeat(a *Arena, n int) Vector {
	if v.data = v.data.repeat(a, n); v.Nulls != nil {
		v.Nulls = Filled(a, n, v.Nulls[0])
	}
	return v
}

// NewRepeater returns a function that is Repeat with a shared result on the heap. Goroutines may share it.
func (v Vector) NewRepeater() func(rowCount int) Vector {
	var repeated atomic.Pointer[Vector]
	repeated.Store(&v)
	return func(rowCount int) Vector {
		longest := repeated.Load()
		if longest.Len() < rowCount {
			longest = new(v.Repeat(nil, 1<<bits.Len(uint(rowCount-1))))
			repeated.Store(longest)
		}
		return longest.Slice(0, rowCount)
	}
}

// SplitMissing replaces each negative row by 0 and marks its place. The marks are nil if there is none.
func SplitMissing(a *Arena, rows []int32) (present []int32, missing []bool) {
	var signs int32
	for _, row := range rows {
		signs |= row
	}
	if signs >= 0 {
		return rows, nil
	}
	present, missing = Alloc[int32](a, len(rows)), Alloc[bool](a, len(rows))
	for i, row := range rows {
		present[i], missing[i] = max(row, 0), row < 0
	}
	return present, missing
}

// Gather returns the values at the given rows.
func Gather[T any](a *Arena, values []T, rows []int32) []T {
	out, i := Alloc[T](a, len(rows))[:len(rows)], 0
	for ; i+4 <= len(rows); i += 4 {
		o, r := (*[4]T)(out[i:i+4]), (*[4]int32)(rows[i:i+4])
		o[0], o[1], o[2], o[3] = values[r[0]], values[r[1]], values[r[2]], values[r[3]]
	}
	for ; i < len(rows); i++ {
		out[i] = values[rows[i]]
	}
	return out
}

// EitherNull marks the rows that x or y marks. Either may be nil.
func EitherNull(a *Arena, x, y []bool) []bool {
	if x == nil {
		return y
	}
	if y == nil {
		return x
	}
	// A bool is a byte that is 0 or 1, so arrow-go's SIMD kernel for bitmaps applies.
	out := Alloc[bool](a, len(x))
	bitutil.BitmapOr(viewAsBytes(x), viewAsBytes(y[:len(x)]), 0, 0, viewAsBytes(out), 0, 8*int64(len(x)))
	return out
}

func viewAsBytes(values []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// AnyNull marks the rows in which any of the vectors is NULL. It may be nil if there is none.
func AnyNull(a *Arena, vectors []Vector) (nulls []bool) {
	for _, v := range vectors {
		nulls = EitherNull(a, nulls, v.Nulls)
	}
	return nulls
}

// Bit is 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Widen returns a vector of integers or decimals in 128-bit form.
func Widen(a *Arena, v Vector) Vector {
	narrow, ok := v.data.(slice[int64])
	if !ok {
		return v
	}
	wide := Alloc[Int128](a, len(narrow))
	for i, value := range narrow {
		wide[i] = decimal128.FromI64(value)
	}
	return New(v.Type, wide, v.Nulls)
}

// Narrow returns a vector in 128-bit form as int64 if all its values fit, and any other unchanged.
func Narrow(a *Arena, v Vector) Vector {
	wide, ok := v.data.(slice[Int128])
	if !ok {
		return v
	}
	narrow := Alloc[int64](a, len(wide))
	for i, value := range wide {
		narrow[i] = int64(value.LowBits())
		if value.HighBits() != narrow[i]>>63 && !v.IsNull(i) {
			return v
		}
	}
	return New(v.Type, narrow, v.Nulls)
}

// Align returns two vectors of one type in the same form: both wide if either is.
func Align(a *Arena, x, y Vector) (Vector, Vector) {
	if Holds[Int128](x) || Holds[Int128](y) {
		return Widen(a, x), Widen(a, y)
	}
	return x, y
}

// MayBeWide reports whether vectors of type t may come in 128-bit form.
func MayBeWide(t sql.Type) bool {
	return t.Kind == sql.HugeInt || t.Kind == sql.Decimal && t.Precision > 18
}

// IsInt64 reports whether vectors of type t always hold int64.
func IsInt64(t sql.Type) bool { return Holds[int64](Empty(t)) && !MayBeWide(t) }
