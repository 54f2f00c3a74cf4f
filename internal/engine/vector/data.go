package vector

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// data is what can be done to values without knowing their type.
type data interface {
	len() int
	width() int
	slice(from, to int) data
	take(a *Arena, rows []int32) data
	zeros(a *Arena, n int) data
	repeat(a *Arena, n int) data
	isSame(other data) bool
	append(more data) data
	scatter(values data, rows []int32)
	set(row int, from data, fromRow int)
}

type slice[T Element] []T

func emptyData(t sql.Type) data {
	switch t.Kind {
	case sql.Null, sql.Boolean:
		return slice[bool](nil)
	case sql.Float, sql.Double:
		return slice[float64](nil)
	case sql.Varchar, sql.Blob:
		return slice[string](nil)
	case sql.Interval:
		return slice[Interval](nil)
	case sql.List, sql.Struct, sql.Map:
		return slice[Nested](nil)
	default:
		return slice[int64](nil)
	}
}

func (s slice[T]) len() int                         { return len(s) }
func (s slice[T]) width() int                       { return int(unsafe.Sizeof(s[0])) }
func (s slice[T]) slice(from, to int) data          { return s[from:to] }
func (s slice[T]) take(a *Arena, rows []int32) data { return slice[T](Gather(a, s, rows)) }
func (s slice[T]) zeros(a *Arena, n int) data       { return slice[T](Zeros[T](a, n)) }
func (s slice[T]) repeat(a *Arena, n int) data      { return slice[T](Filled(a, n, s[0])) }
func (s slice[T]) append(more data) data            { return Append(s, more.(slice[T])...) }

func (s slice[T]) isSame(other data) bool {
	o, ok := other.(slice[T])
	return ok && len(s) == len(o) && unsafe.SliceData(s) == unsafe.SliceData(o)
}

func (s slice[T]) scatter(values data, rows []int32) {
	for i, value := range values.(slice[T]) {
		s[rows[i]] = value
	}
}

func (s slice[T]) set(row int, from data, fromRow int) { s[row] = from.(slice[T])[fromRow] }

// Empty returns a vector with no rows.
func Empty(t sql.Type) Vector { return Vector{Type: t, data: emptyData(t)} }

// Append copies the rows of more to the end of v, which must have begun as Empty. Slices taken of v
// earlier stay valid.
func (v *Vector) Append(more Vector) {
	*v, more = Align(nil, *v, more)
	switch {
	case more.Nulls != nil && v.Nulls == nil:
		if slices.Contains(more.Nulls, true) {
			v.Nulls = append(make([]bool, v.Len()), more.Nulls...)
		}
	case more.Nulls != nil:
		v.Nulls = Append(v.Nulls, more.Nulls...)
	case v.Nulls != nil:
		v.Nulls = append(v.Nulls, make([]bool, more.Len())...)
	}
	v.data, v.IsASCII = v.data.append(more.data), false
}

// Clone copies v to the heap, so that it outlives its Arena.
func (v Vector) Clone() Vector {
	clone := Empty(v.Type)
	clone.Append(v)
	return clone
}

// Keep is Clone, after Detach if asked.
func (v Vector) Keep(detach bool) Vector {
	if !detach || !Holds[string](v) {
		return v.Clone()
	}
	v.Nulls = slices.Clone(v.Nulls)
	return v.Detach()
}

// Detach copies v's text out of the buffers of the Arrow arrays that it came from.
func (v Vector) Detach() Vector {
	texts, ok := v.data.(slice[string])
	if !ok {
		return v
	}
	size := 0
	for i, text := range texts {
		size += len(text) * Bit(!v.IsNull(i))
	}
	var all strings.Builder
	all.Grow(size)
	copies := Make[string](len(texts))
	for i, text := range texts {
		if start := all.Len(); !v.IsNull(i) {
			all.WriteString(text)
			copies[i] = all.String()[start:]
		}
	}
	return New(v.Type, copies, v.Nulls)
}

// Scatter writes each value to its row of v, which must have Nulls and not yet be shared.
func (v *Vector) Scatter(a *Arena, values Vector, rows []int32) {
	*v, values = Align(a, *v, values)
	v.data.scatter(values.data, rows)
	v.IsASCII = v.IsASCII && values.IsASCII
	nulls := v.Nulls
	if values.Nulls == nil {
		for _, row := range rows {
			nulls[row] = false
		}
	}
	for i, isNull := range values.Nulls {
		nulls[rows[i]] = isNull
	}
}

// Set is Scatter for one row of a vector in the same form. It copies text, so as not to hold on to
// the text's neighbours.
func (v Vector) Set(row int, from Vector, fromRow int) {
	v.data.set(row, from.data, fromRow)
	v.Nulls[row] = from.IsNull(fromRow)
	if texts, ok := v.data.(slice[string]); ok {
		texts[row] = strings.Clone(texts[row])
	}
}

// Bytes estimates the memory that v holds.
func (v Vector) Bytes() int64 { return v.countBytes(0, v.Len()) }

// countBytes is Bytes for the rows from up to to.
func (v *Vector) countBytes(from, to int) int64 {
	size := int64((to - from) * (v.data.width() + Bit(v.Nulls != nil)))
	switch values := v.data.(type) {
	case slice[string]:
		for _, text := range values[from:to] {
			size += int64(len(text))
		}
	case slice[Nested]:
		for i, value := range values[from:to] {
			if v.Nulls == nil || !v.Nulls[from+i] {
				for child := range *value.Children {
					size += (*value.Children)[child].countBytes(int(value.Start), int(value.Start+value.Len))
				}
			}
		}
	}
	return size
}

// Child returns the value's stretch of one child vector.
func (n Nested) Child(i int) Vector {
	return (*n.Children)[i].Slice(int(n.Start), int(n.Start+n.Len))
}
