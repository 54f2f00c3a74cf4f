package vector

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// FromArrow converts an array. Numbers and text may share the array's buffers; nested values are copied.
func FromArrow(a *Arena, from arrow.Array) (Vector, error) {
	t, n := TypeOf(from.DataType()), from.Len()
	switch from := from.(type) {
	case *array.Null:
		return AllNull(a, t, n), nil
	case array.ExtensionArray:
		return FromArrow(a, from.Storage())
	case *array.Dictionary:
		entries, err := FromArrow(a, from.Dictionary())
		if err != nil {
			return Vector{}, err
		}
		codes, err := DictionaryCodes(a, from)
		if err != nil {
			return Vector{}, err
		}
		return entries.TakeOrNull(a, codes), nil
	}
	v := Vector{Type: t, Nulls: ArrowNulls(a, from)}
	var err error
	if t.IsNested() {
		v.data, err = nestedFromArrow(from)
	} else {
		v.data, err = flatFromArrow(a, from, v)
	}
	if err != nil {
		return Vector{}, err
	}
	if v = Narrow(a, v); Holds[Int128](v) && !MayBeWide(t) {
		return Vector{}, fmt.Errorf("a value has more digits than its type %s allows", t)
	}
	return v, nil
}

// ArrowNulls marks an array's NULL rows, or returns nil if it has none.
func ArrowNulls(a *Arena, from arrow.Array) []bool {
	if from.NullN() == 0 {
		return nil
	}
	return unpack(a, from.NullBitmapBytes(), from.Data().Offset(), from.Len(), 0)
}

// DictionaryCodes returns each row's place in the dictionary, or -1 for NULL. It may share the array's buffer.
func DictionaryCodes(a *Arena, from *array.Dictionary) ([]int32, error) {
	var codes []int32
	if indices, ok := from.Indices().(*array.Int32); ok {
		codes = indices.Int32Values()
		// Only the index under a NULL may be arbitrary, and rarely is.
		if areAllBelow(codes, uint32(from.Dictionary().Len())) {
			nulls := ArrowNulls(a, from)
			if nulls == nil {
				return codes, nil
			}
			masked, stored := Alloc[int32](a, len(nulls))[:len(nulls)], codes[:len(nulls)]
			for i, isNull := range nulls {
				masked[i] = stored[i] | -int32(Bit(isNull))
			}
			return masked, nil
		}
	}
	codes = Alloc[int32](a, from.Len())
	for i := range codes {
		codes[i] = -1
		if from.IsValid(i) {
			code := from.GetValueIndex(i)
			if code < 0 || code >= from.Dictionary().Len() {
				return nil, fmt.Errorf("code %d lies outside its dictionary", code)
			}
			codes[i] = int32(code)
		}
	}
	return codes, nil
}

func areAllBelow(codes []int32, limit uint32) bool {
	for ; len(codes) >= 4; codes = codes[4:] {
		if max(uint32(codes[0]), uint32(codes[1])) >= limit || max(uint32(codes[2]), uint32(codes[3])) >= limit {
			return false
		}
	}
	return !slices.ContainsFunc(codes, func(code int32) bool { return uint32(code) >= limit })
}

// unpack marks the bits that equal want.
func unpack(a *Arena, bitmap []byte, offset, n int, want byte) []bool {
	skip := offset % 8
	bitmap = bitmap[offset/8:][:(skip+n+7)/8]
	out := Alloc[bool](a, 8*len(bitmap))
	bytes := viewAsBytes(out)
	for i, bits := range bitmap {
		// Byte k keeps bit k of its copy, and the sum carries any such bit up to the byte's highest.
		spread := uint64(bits^(want-1))*0x0101010101010101&0x8040201008040201 + 0x7f7f7f7f7f7f7f7f
		binary.LittleEndian.PutUint64(bytes[8*i:], spread>>7&0x0101010101010101)
	}
	return out[skip:][:n:n]
}

func flatFromArrow(a *Arena, from arrow.Array, v Vector) (data, error) {
	if from.Len() == 0 {
		return emptyData(v.Type), nil
	}
	switch from := from.(type) {
	case *array.Boolean:
		return slice[bool](unpack(a, from.Data().Buffers()[1].Bytes(), from.Data().Offset(), from.Len(), 1)), nil
	case *array.Int8:
		return convert[int64](a, from.Int8Values()), nil
	case *array.Int16:
		return convert[int64](a, from.Int16Values()), nil
	case *array.Uint8:
		return convert[int64](a, from.Uint8Values()), nil
	case *array.Uint16:
		return convert[int64](a, from.Uint16Values()), nil
	case *array.Uint32:
		return convert[int64](a, from.Uint32Values()), nil
	case *array.Int32, *array.Date32, *array.Decimal32:
		return convert[int64](a, arrow.GetValues[int32](from.Data(), 1)), nil
	case *array.Int64, *array.Decimal64:
		return slice[int64](arrow.GetValues[int64](from.Data(), 1)), nil
	case *array.Uint64:
		return each(a, from.Len(), func(i int) Int128 { return decimal128.FromU64(from.Value(i)) }), nil
	case *array.Decimal128:
		if v.Type.Kind == sql.Decimal {
			return slice[Int128](from.Values()), nil
		}
	case *array.Float16:
		return each(a, from.Len(), func(i int) float64 { return halfToFloat(from.Value(i).Uint16()) }), nil
	case *array.Float32:
		return convert[float64](a, from.Float32Values()), nil
	case *array.Float64:
		return slice[float64](from.Float64Values()), nil
	case *array.Date64:
		return each(a, from.Len(), func(i int) int64 { return FloorDiv(int64(from.Value(i)), MicrosPerDay/1000) }), nil
	case *array.Time32:
		return toMicros(a, convert[int64](a, from.Time32Values()), from.DataType(), v)
	case *array.Time64, *array.Timestamp:
		return toMicros(a, arrow.GetValues[int64](from.Data(), 1), from.DataType(), v)
	case *array.Duration:
		micros, err := toMicros(a, arrow.GetValues[int64](from.Data(), 1), from.DataType(), v)
		return each(a, len(micros), func(i int) Interval { return Interval{Micros: micros[i]} }), err
	case *array.MonthDayNanoInterval:
		return each(a, from.Len(), func(i int) Interval {
			value := from.Value(i)
			return Interval{value.Months, value.Days, value.Nanoseconds / 1000}
		}), nil
	case array.BinaryLike:
		if from.DataType().Layout().Buffers[1].ByteWidth == arrow.Int32SizeBytes {
			return cutText(a, from.Data(), arrow.GetOffsets[int32](from.Data(), 1)), nil
		}
		return cutText(a, from.Data(), arrow.GetOffsets[int64](from.Data(), 1)), nil
	case *array.StringView:
		return each(a, from.Len(), from.Value), nil
	case interface{ Value(int) []byte }:
		return each(a, from.(arrow.Array).Len(), func(i int) string { return string(from.Value(i)) }), nil
	}
	return nil, fmt.Errorf("values of Arrow type %s cannot be read", from.DataType())
}

func convert[T int64 | float64, S ~int8 | ~int16 | ~int32 | ~uint8 | ~uint16 | ~uint32 | ~float32](a *Arena, from []S) slice[T] {
	out := Alloc[T](a, len(from))[:len(from)]
	for i, value := range from {
		out[i] = T(value)
	}
	return out
}

func each[T Element](a *Arena, n int, value func(i int) T) slice[T] {
	out := Alloc[T](a, n)
	for i := range out {
		out[i] = value(i)
	}
	return out
}

// halfToFloat decodes IEEE 754 binary16, subnormals included.
func halfToFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		value = math.Inf(1)
	case exponent == 31:
		value = math.NaN()
	}
	return math.Copysign(value, -float64(bits>>15)+0.5)
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(x, y int64) int64 { return x/y + x%y>>63 }

func toMicros(a *Arena, values []int64, t arrow.DataType, v Vector) (slice[int64], error) {
	nanos := int64(t.(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	switch nanos {
	case 1:
		return each(a, len(values), func(i int) int64 { return FloorDiv(values[i], 1000) }), nil
	case 1000:
		return values, nil
	}
	factor := nanos / 1000
	for i, value := range values {
		if value*factor/factor != value && !v.IsNull(i) {
			return nil, fmt.Errorf("a %s is out of range", v.Type)
		}
	}
	return each(a, len(values), func(i int) int64 { return values[i] * factor }), nil
}

func cutText[T int32 | int64](a *Arena, from arrow.ArrayData, offsets []T) slice[string] {
	var all string
	if buffer := from.Buffers()[2]; buffer != nil {
		all = unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len())
	}
	texts := Alloc[string](a, from.Len())
	for i := range texts {
		texts[i] = all[offsets[i]:offsets[i+1]]
	}
	return texts
}

func nestedFromArrow(from arrow.Array) (data, error) {
	var arrays []arrow.Array
	values := make([]Nested, from.Len())
	children := new([]Vector)
	switch from := from.(type) {
	case *array.Struct:
		for i := range from.NumField() {
			arrays = append(arrays, from.Field(i))
		}
		for i := range values {
			values[i] = Nested{children, int32(i), 1}
		}
	case array.ListLike:
		first, last := int64(from.ListValues().Len()), int64(0)
		for i := range values {
			if start, end := from.ValueOffsets(i); from.IsValid(i) && end > start {
				first, last = min(first, start), max(last, end)
			}
		}
		for i := range values {
			values[i].Children = children
			if start, end := from.ValueOffsets(i); from.IsValid(i) && end > start {
				values[i].Start, values[i].Len = int32(start-first), int32(end-start)
			}
		}
		arrays = []arrow.Array{from.ListValues()}
		if entries, ok := from.(*array.Map); ok {
			arrays = []arrow.Array{entries.Keys(), entries.Items()}
		}
		for i, child := range arrays {
			arrays[i] = array.NewSlice(child, min(first, last), last)
		}
	default:
		return nil, fmt.Errorf("values of Arrow type %s cannot be read", from.DataType())
	}
	for _, child := range arrays {
		converted, err := FromArrow(nil, child)
		if err != nil {
			return nil, err
		}
		*children = append(*children, converted.Keep(true))
	}
	return slice[Nested](values), nil
}
