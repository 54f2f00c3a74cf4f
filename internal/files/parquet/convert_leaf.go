package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

var errOutOfRange = errors.New("a value lies outside the range of its type")

// leafConversion gives a leaf's stored values their meaning. to differs from the leaf's own type at most
// in its time zone, in a decimal's width and precision, or as text does from bytes.
func leafConversion(n *node, to arrow.DataType) conversion {
	switch to.ID() {
	case arrow.INT8:
		return fromInt32[int8](to)
	case arrow.INT16:
		return fromInt32[int16](to)
	case arrow.UINT8:
		return fromInt32[uint8](to)
	case arrow.UINT16:
		return fromInt32[uint16](to)
	case arrow.DECIMAL64, arrow.DECIMAL128:
		return decimalConversion(n.stored, to)
	case arrow.DECIMAL256:
		return func(arrow.ArrayData) (arrow.ArrayData, error) {
			return nil, fmt.Errorf("decimals of more than %d digits are not supported", decimal128.MaxPrecision)
		}
	case arrow.TIME64, arrow.TIMESTAMP:
		return timeConversion(n.leaf, to)
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return fromBytes(to, decodeInterval)
	case arrow.STRING, arrow.BINARY:
		if n.stored.ID() == arrow.FIXED_SIZE_BINARY {
			return fixedTextConversion(n.leaf, to)
		}
	}
	return relabel(to)
}

// relabel is the conversion between types of one layout.
func relabel(to arrow.DataType) conversion {
	return func(stored arrow.ArrayData) (arrow.ArrayData, error) {
		return array.NewData(to, stored.Len(), stored.Buffers(), nil, stored.NullN(), stored.Offset()), nil
	}
}

// mapValues makes the conversion that keeps the NULLs and has fill compute the values.
func mapValues[T arrow.FixedWidthType](to arrow.DataType, fill func(out []T, stored arrow.ArrayData) error) conversion {
	return func(stored arrow.ArrayData) (arrow.ArrayData, error) {
		out := make([]T, stored.Offset()+stored.Len())
		if stored.Len() > 0 {
			if err := fill(out[stored.Offset():], stored); err != nil {
				return nil, err
			}
		}
		buffers := []*memory.Buffer{stored.Buffers()[0], memory.NewBufferBytes(arrow.GetBytes(out))}
		return array.NewData(to, stored.Len(), buffers, nil, stored.NullN(), stored.Offset()), nil
	}
}

func fromInt32[T int8 | int16 | uint8 | uint16 | int64](to arrow.DataType) conversion {
	return mapValues(to, func(out []T, stored arrow.ArrayData) error {
		for i, value := range arrow.GetValues[int32](stored, 1) {
			out[i] = T(value)
		}
		return nil
	})
}

func fromIntegers[S int32 | int64, T arrow.FixedWidthType](to arrow.DataType, decode func(int64) (T, bool)) conversion {
	return mapValues(to, func(out []T, stored arrow.ArrayData) error {
		var ok bool
		for i, value := range arrow.GetValues[S](stored, 1) {
			if out[i], ok = decode(int64(value)); !ok && array.MakeFromData(stored).IsValid(i) {
				return errOutOfRange
			}
		}
		return nil
	})
}

// fromBytes converts byte strings, of one length or of many.
func fromBytes[T arrow.FixedWidthType](to arrow.DataType, decode func([]byte) (T, bool)) conversion {
	return mapValues(to, func(out []T, stored arrow.ArrayData) error {
		var ok bool
		switch values := array.MakeFromData(stored).(type) {
		case *array.FixedSizeBinary:
			width := values.DataType().(*arrow.FixedSizeBinaryType).ByteWidth
			data := stored.Buffers()[1].Bytes()[stored.Offset()*width:]
			for i := range out {
				if out[i], ok = decode(data[i*width : (i+1)*width]); !ok && values.IsValid(i) {
					return errOutOfRange
				}
			}
		case *array.Binary:
			for i := range out {
				if out[i], ok = decode(values.Value(i)); !ok && values.IsValid(i) {
					return errOutOfRange
				}
			}
		}
		return nil
	})
}

func decimalConversion(stored, to arrow.DataType) conversion {
	widen := func(value int64) (decimal128.Num, bool) { return decimal128.FromI64(value), true }
	switch small := to.ID() == arrow.DECIMAL64; {
	case stored.ID() == arrow.INT32 && small:
		return fromInt32[int64](to)
	case stored.ID() == arrow.INT32:
		return fromIntegers[int32](to, widen)
	case stored.ID() == arrow.INT64 && small:
		return relabel(to)
	case stored.ID() == arrow.INT64:
		return fromIntegers[int64](to, widen)
	case small:
		return fromBytes(to, func(b []byte) (int64, bool) {
			if n := uint(len(b)); n-1 < 8 && cap(b) >= 8 { // the bytes past its end are shifted out
				return int64(binary.BigEndian.Uint64(b[:8])) >> ((64 - 8*n) & 63), true
			}
			value, ok := decodeDecimal(b)
			low := int64(value.LowBits())
			return low, ok && value.HighBits() == low>>63
		})
	}
	return fromBytes(to, decodeDecimal)
}

// decodeDecimal reads a big-endian two's complement integer of any length.
func decodeDecimal(b []byte) (value decimal128.Num, fits bool) {
	switch n := len(b); {
	case n == 0:
		return value, false
	case n > 8 && n <= 16:
		return decimal128.New(int64(binary.BigEndian.Uint64(b))>>(128-8*n), binary.BigEndian.Uint64(b[n-8:])), true
	}
	sign := int64(int8(b[0])) >> 7
	high, low, lost := sign, uint64(sign), int64(0)
	for _, digit := range b {
		lost |= high>>55 ^ sign
		high, low = high<<8|int64(low>>56), low<<8|uint64(digit)
	}
	return decimal128.New(high, low), lost == 0
}

func timeConversion(leaf *schema.PrimitiveNode, to arrow.DataType) conversion {
	if leaf.PhysicalType() == pq.Types.Int96 {
		return fromBytes(to, decodeInt96)
	}
	fromMillis := func(millis int64) (int64, bool) {
		return millis * 1000, millis >= math.MinInt64/1000 && millis <= math.MaxInt64/1000
	}
	switch unit := leaf.LogicalType().(interface{ TimeUnit() schema.TimeUnitType }).TimeUnit(); {
	case leaf.PhysicalType() == pq.Types.Int32:
		return fromIntegers[int32](to, fromMillis)
	case unit == schema.TimeUnitMillis:
		return fromIntegers[int64](to, fromMillis)
	case unit == schema.TimeUnitNanos:
		return fromIntegers[int64](to, func(nanos int64) (int64, bool) { return nanos/1000 + nanos%1000>>63, true })
	}
	return relabel(to)
}

// decodeInt96 reads nanoseconds within a Julian day. Spark's arithmetic wraps at the ends of the range,
// and so does this, which undoes it.
func decodeInt96(b []byte) (micros int64, ok bool) {
	const unixEpochDay, microsPerDay = 2440588, 86400e6
	day := int64(int32(binary.LittleEndian.Uint32(b[8:])))
	return (day-unixEpochDay)*microsPerDay + int64(binary.LittleEndian.Uint64(b))/1000, true
}

func decodeInterval(b []byte) (arrow.MonthDayNanoInterval, bool) {
	return arrow.MonthDayNanoInterval{
		Months:      int32(binary.LittleEndian.Uint32(b)),
		Days:        int32(binary.LittleEndian.Uint32(b[4:])),
		Nanoseconds: int64(binary.LittleEndian.Uint32(b[8:])) * 1e6,
	}, true
}

// fixedTextConversion turns byte strings of one length into ordinary ones, and spells out UUIDs.
func fixedTextConversion(leaf *schema.PrimitiveNode, to arrow.DataType) conversion {
	_, isUUID := leaf.LogicalType().(schema.UUIDLogicalType)
	return func(stored arrow.ArrayData) (arrow.ArrayData, error) {
		values := array.NewFixedSizeBinaryData(stored)
		out := array.NewBinaryBuilder(memory.NewGoAllocator(), arrow.BinaryTypes.Binary)
		for i := range values.Len() {
			switch {
			case values.IsNull(i):
				out.AppendNull()
			case isUUID:
				out.AppendString(uuid.UUID(values.Value(i)).String())
			default:
				out.Append(values.Value(i))
			}
		}
		return relabel(to)(out.NewArray().Data())
	}
}
