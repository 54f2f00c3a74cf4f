package vector

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// ToArrow copies v into an array of ArrowType(v.Type), whose memory the garbage collector owns.
func ToArrow(v Vector) (arrow.Array, error) {
	data, err := arrowData(v)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

func arrowData(v Vector) (arrow.ArrayData, error) {
	var (
		values   []*memory.Buffer
		children []arrow.ArrayData
		err      error
	)
	switch v.Type.Kind {
	case sql.Varchar, sql.Blob:
		var text packedText
		err = text.add(v)
		values = text.buffers()
	case sql.Interval:
		values, err = intervalBuffers(v)
	case sql.List, sql.Struct, sql.Map:
		values, children, err = nestedBuffers(v)
	default:
		values = []*memory.Buffer{fixedBuffer(v)}
	}
	if err != nil {
		return nil, err
	}
	return newData(v.Type, v.Len(), v.Nulls, values, children), nil
}

func newData(t sql.Type, n int, nulls []bool, values []*memory.Buffer, children []arrow.ArrayData) arrow.ArrayData {
	buffers, count := []*memory.Buffer{nil}, 0
	for _, null := range nulls {
		count += Bit(null)
	}
	if count > 0 {
		buffers[0] = pack(nulls, false)
	}
	return array.NewData(ArrowType(t), n, append(buffers, values...), children, count, 0)
}

func fixedBuffer(v Vector) *memory.Buffer {
	switch v.Type.Kind {
	case sql.Null:
		return buffer(make([]int32, v.Len()))
	case sql.Boolean:
		return pack(Values[bool](v), true)
	case sql.TinyInt:
		return shrink[int8, int64](v)
	case sql.SmallInt:
		return shrink[int16, int64](v)
	case sql.Integer, sql.Date:
		return shrink[int32, int64](v)
	case sql.Float:
		return shrink[float32, float64](v)
	case sql.Double:
		return shrink[float64, float64](v)
	case sql.HugeInt, sql.Decimal:
		digits := Values[Int128](Widen(nil, v))
		if Holds[Int128](v) {
			digits = slices.Clone(digits)
		}
		return buffer(blank(digits, v.Nulls))
	default:
		return shrink[int64, int64](v)
	}
}

func buffer[T arrow.FixedWidthType](values []T) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

// blank clears the values behind NULLs, which may stem from rows that the reader must not see.
func blank[T any](values []T, nulls []bool) []T {
	var zero T
	for i, null := range nulls {
		if null {
			values[i] = zero
		}
	}
	return values
}

func shrink[T int8 | int16 | int32 | int64 | float32 | float64, S int64 | float64](v Vector) *memory.Buffer {
	out := make([]T, v.Len())
	for i, value := range Values[S](v) {
		out[i] = T(value)
	}
	return buffer(blank(out, v.Nulls))
}

// pack sets a bit for each mark that equals want.
func pack(marks []bool, want bool) *memory.Buffer {
	bits := make([]byte, (len(marks)+7)/8)
	for i, mark := range marks {
		bits[i/8] |= byte(Bit(mark == want)) << (i % 8)
	}
	return memory.NewBufferBytes(bits)
}

func intervalBuffers(v Vector) ([]*memory.Buffer, error) {
	out := make([]arrow.MonthDayNanoInterval, v.Len())
	for i, value := range Values[Interval](v) {
		if v.IsNull(i) {
			continue
		}
		if value.Micros*1000/1000 != value.Micros {
			return nil, errors.New("an interval's time part is over 292 years, which Arrow cannot hold")
		}
		out[i] = arrow.MonthDayNanoInterval{Months: value.Months, Days: value.Days, Nanoseconds: value.Micros * 1000}
	}
	return []*memory.Buffer{buffer(out)}, nil
}

func nestedBuffers(v Vector) ([]*memory.Buffer, []arrow.ArrayData, error) {
	flat, offsets := Flatten(v)
	children := make([]arrow.ArrayData, len(flat))
	for i, child := range flat {
		var err error
		if children[i], err = arrowData(child); err != nil {
			return nil, nil, err
		}
	}
	switch v.Type.Kind {
	case sql.Struct:
		return nil, children, nil
	case sql.Map:
		entry := ArrowType(v.Type).(*arrow.MapType).Elem()
		children = []arrow.ArrayData{array.NewData(entry, flat[0].Len(), []*memory.Buffer{nil}, children, 0, 0)}
	}
	return []*memory.Buffer{buffer(offsets)}, children, nil
}

// Flatten lays the contents of a nested vector's rows end to end, one vector for each child. Row i
// runs from offsets[i] to offsets[i+1]. A NULL list or map is empty; a NULL struct has NULL fields.
func Flatten(v Vector) (children []Vector, offsets []int32) {
	offsets = make([]int32, v.Len()+1)
	for c, field := range v.Type.Fields() {
		child, null := Empty(field.Type), AllNull(nil, field.Type, 1)
		for i, value := range Values[Nested](v) {
			if !v.IsNull(i) {
				child.Append(value.Child(c))
			} else if v.Type.Kind == sql.Struct {
				child.Append(null)
			}
			offsets[i+1] = int32(child.Len())
		}
		children = append(children, child)
	}
	return children, offsets
}
