package scalar

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// Format returns a row's value as CAST to VARCHAR gives it in UTC, and NULL as "NULL".
func Format(v vector.Vector, row int) string { return utc.format(v, row) }

// utc is the session time zone by default.
var utc *Zone

func (z *Zone) format(v vector.Vector, row int) string {
	if v.IsNull(row) {
		return "NULL"
	}
	if v.Type.Kind == sql.Varchar {
		return vector.Values[string](v)[row]
	}
	return string(z.appendValue(nil, v, row))
}

func (z *Zone) formatAll(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	v := args[0]
	if !isExact(v.Type) || !vector.Holds[int64](v) {
		return buildTexts(a, v.Len(), v.Nulls, func(b []byte, i int) ([]byte, error) {
			return z.appendValue(b, v, i), nil
		})
	}
	values := vector.Values[int64](v)
	return buildTexts(a, len(values), v.Nulls, func(b []byte, i int) ([]byte, error) {
		if v.Type.Scale == 0 {
			return strconv.AppendInt(b, values[i], 10), nil
		}
		return appendExact(b, decimal128.FromI64(values[i]), v.Type), nil
	})
}

// appendValue appends the text of a row that is not NULL.
func (z *Zone) appendValue(b []byte, v vector.Vector, row int) []byte {
	switch v.Type.Kind {
	case sql.Null, sql.Boolean:
		return strconv.AppendBool(b, vector.Values[bool](v)[row])
	case sql.Float:
		return appendFloat(b, vector.Values[float64](v)[row], 32)
	case sql.Double:
		return appendFloat(b, vector.Values[float64](v)[row], 64)
	case sql.Varchar:
		return append(b, vector.Values[string](v)[row]...)
	case sql.Blob:
		return appendBlob(b, vector.Values[string](v)[row])
	case sql.Date:
		return appendDate(b, vector.Values[int64](v)[row])
	case sql.Time:
		return appendClock(b, uint64(vector.Values[int64](v)[row]))
	case sql.Timestamp:
		return appendTimestamp(b, vector.Values[int64](v)[row])
	case sql.TimestampTZ:
		instant := vector.Values[int64](v)[row]
		return appendOffset(appendTimestamp(b, z.toLocal(instant)), z.getOffset(instant))
	case sql.Interval:
		return appendInterval(b, vector.Values[vector.Interval](v)[row])
	case sql.List, sql.Struct, sql.Map:
		return z.appendNested(b, v.Type, vector.Values[vector.Nested](v)[row])
	}
	if vector.Holds[int64](v) {
		return appendExact(b, decimal128.FromI64(vector.Values[int64](v)[row]), v.Type)
	}
	return appendExact(b, vector.Values[vector.Int128](v)[row], v.Type)
}

func appendExact(b []byte, value vector.Int128, t sql.Type) []byte {
	if value.HighBits() < 0 {
		b = append(b, '-')
	}
	start, scale := len(b), int(t.Scale)
	if high, low := magnitude(value); high == 0 {
		b = strconv.AppendUint(b, low, 10)
	} else {
		upper, lower := bits.Div64(high, low, 1e19)
		b = fmt.Appendf(b, "%d%019d", upper, lower)
	}
	if scale == 0 {
		return b
	}
	for len(b)-start < min(scale+1, int(t.Precision)) {
		b = slices.Insert(b, start, '0')
	}
	return slices.Insert(b, len(b)-scale, '.')
}

func appendFloat(b []byte, value float64, size int) []byte {
	switch abs := math.Abs(value); {
	case math.IsNaN(value):
		return append(b, "nan"...)
	case math.IsInf(value, 1):
		return append(b, "inf"...)
	case math.IsInf(value, -1):
		return append(b, "-inf"...)
	case abs >= 1e16 || abs != 0 && abs < 1e-4 && (size == 64 || float32(abs) < 1e-4):
		return strconv.AppendFloat(b, value, 'e', -1, size)
	case value == math.Trunc(value):
		return append(strconv.AppendFloat(b, value, 'f', -1, size), ".0"...)
	default:
		return strconv.AppendFloat(b, value, 'f', -1, size)
	}
}

func appendBlob(b []byte, blob string) []byte {
	for _, c := range []byte(blob) {
		if c < ' ' || c > '~' || c == '\\' || c == '\'' || c == '"' {
			b = fmt.Appendf(b, `\x%02X`, c)
		} else {
			b = append(b, c)
		}
	}
	return b
}

// appendPadded appends a number, with leading zeros up to a width unless it is negative.
func appendPadded(b []byte, value int64, width int) []byte {
	switch {
	case width == 2 && uint64(value) < 100:
		return append(b, '0'+byte(value/10), '0'+byte(value%10))
	case width == 4 && uint64(value) < 10_000:
		return appendPadded(appendPadded(b, value/100, 2), value%100, 2)
	}
	for ; width > 1 && value >= 0 && value < narrowPower(width-1); width-- {
		b = append(b, '0')
	}
	return strconv.AppendInt(b, value, 10)
}

func appendDate(b []byte, days int64) []byte {
	year, month, day := textparse.SplitDate(days)
	b = appendPadded(b, max(year, 1-year), 4)
	b = appendPadded(append(b, '-'), month, 2)
	b = appendPadded(append(b, '-'), day, 2)
	if year <= 0 {
		b = append(b, " (BC)"...)
	}
	return b
}

func appendClock(b []byte, micros uint64) []byte {
	b = appendPadded(b, int64(micros/microsPerHour), 2)
	b = appendPadded(append(b, ':'), int64(micros/microsPerMinute%60), 2)
	b = appendPadded(append(b, ':'), int64(micros/microsPerSecond%60), 2)
	if fraction := micros % microsPerSecond; fraction != 0 {
		b = bytes.TrimRight(appendPadded(append(b, '.'), int64(fraction), 6), "0")
	}
	return b
}

func appendTimestamp(b []byte, micros int64) []byte {
	return appendClock(append(appendDate(b, dayOf(micros)), ' '), uint64(clockOf(micros)))
}

func appendInterval(b []byte, v vector.Interval) []byte {
	start := len(b)
	for i, amount := range []int32{v.Months / 12, v.Months % 12, v.Days} {
		if amount != 0 {
			b = append(strconv.AppendInt(b, int64(amount), 10), [...]string{" year", " month", " day"}[i]...)
			if amount != 1 && amount != -1 {
				b = append(b, 's')
			}
			b = append(b, ' ')
		}
	}
	switch {
	case v.Micros < 0:
		return appendClock(append(b, '-'), -uint64(v.Micros))
	case v.Micros == 0 && len(b) > start:
		return b[:len(b)-1]
	default:
		return appendClock(b, uint64(v.Micros))
	}
}

func (z *Zone) appendNested(b []byte, t sql.Type, value vector.Nested) []byte {
	children, first := *value.Children, int(value.Start)
	brackets, count := "{}", int(value.Len)
	switch t.Kind {
	case sql.List:
		brackets = "[]"
	case sql.Struct:
		count = len(children)
	}
	b = append(b, brackets[0])
	for i := range count {
		if i > 0 {
			b = append(b, ", "...)
		}
		switch t.Kind {
		case sql.List:
			b = z.appendMember(b, children[0], first+i)
		case sql.Map:
			b = z.appendMember(append(z.appendMember(b, children[0], first+i), '='), children[1], first+i)
		default:
			b = z.appendMember(append(appendQuoted(b, t.Fields()[i].Name), ": "...), children[i], first)
		}
	}
	return append(b, brackets[1])
}

// appendMember appends a part of a nested value, in quotes if it could be misread.
func (z *Zone) appendMember(b []byte, v vector.Vector, row int) []byte {
	text := z.format(v, row)
	if v.IsNull(row) || v.Type.IsNested() ||
		text != "" && text == textparse.TrimASCIISpace(text) && !strings.EqualFold(text, "null") &&
			!strings.ContainsAny(text, `"'(),:=[]{}`) {
		return append(b, text...)
	}
	return appendQuoted(b, text)
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func appendQuoted(b []byte, text string) []byte {
	return append(append(append(b, '\''), quoteEscaper.Replace(text)...), '\'')
}
