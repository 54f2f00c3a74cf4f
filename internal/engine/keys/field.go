package keys

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A field turns one column of a key into words that are equal exactly where its values are.
type field struct {
	typ   sql.Type
	place int // of its first word in the key

	// Text is numbered by a dictionary. So are intervals and nested values, by a spelling; for
	// these, originals keeps the first value of each number.
	dictionary Dictionary
	originals  vector.Vector
	extra      int64 // bytes held by originals
}

func (f *field) width() int { return 1 + vector.Bit(vector.MayBeWide(f.typ)) }

func (f *field) spelled() bool { return f.typ.Kind == sql.Interval || f.typ.IsNested() }

// floatWord makes -0 equal 0, and every NaN equal.
func floatWord(value float64) uint64 {
	if math.IsNaN(value) {
		return math.Float64bits(math.NaN())
	}
	return math.Float64bits(value + 0)
}

// encode writes v's words into keys of the given width. Words at a NULL are arbitrary.
func (f *field) encode(a *vector.Arena, v vector.Vector, words []uint64, width int, insert bool) {
	words = words[f.place:]
	switch {
	case vector.MayBeWide(f.typ):
		for i, value := range vector.Values[vector.Int128](vector.Widen(a, v)) {
			words[i*width], words[i*width+1] = value.LowBits(), uint64(value.HighBits())
		}
	case vector.Holds[int64](v):
		for i, value := range vector.Values[int64](v) {
			words[i*width] = uint64(value)
		}
	case vector.Holds[float64](v):
		for i, value := range vector.Values[float64](v) {
			words[i*width] = floatWord(value)
		}
	case vector.Holds[bool](v):
		for i, value := range vector.Values[bool](v) {
			words[i*width] = uint64(vector.Bit(value))
		}
	default:
		for i, id := range f.number(a, v, insert) {
			words[i*width] = uint64(id)
		}
	}
}

func (f *field) number(a *vector.Arena, v vector.Vector, insert bool) []int32 {
	if !f.spelled() {
		return f.dictionary.lookUp(a, vector.Values[string](v), v.Nulls, insert)
	}
	spellings := make([]string, v.Len())
	for i := range spellings {
		spellings[i] = string(spell(nil, v, i))
	}
	ids := f.dictionary.lookUp(a, spellings, v.Nulls, insert)
	for i, id := range ids {
		if int(id) == f.originals.Len() {
			f.originals.Append(v.Slice(i, i+1))
			f.extra += v.Slice(i, i+1).Bytes()
		}
	}
	return ids
}

// spell appends bytes that no unequal value of the same type gives.
func spell(out []byte, v vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(out, 0)
	}
	out = append(out, 1)
	switch v = v.Slice(row, row+1); {
	case vector.Holds[bool](v):
		return append(out, byte(vector.Bit(vector.Values[bool](v)[0])))
	case vector.Holds[float64](v):
		return binary.AppendUvarint(out, floatWord(vector.Values[float64](v)[0]))
	case vector.Holds[string](v):
		text := vector.Values[string](v)[0]
		return append(binary.AppendUvarint(out, uint64(len(text))), text...)
	case vector.Holds[vector.Interval](v):
		days, micros := vector.Values[vector.Interval](v)[0].Span()
		return binary.AppendVarint(binary.AppendVarint(out, days), micros)
	case vector.Holds[vector.Nested](v):
		value := vector.Values[vector.Nested](v)[0]
		out = binary.AppendUvarint(out, uint64(value.Len))
		for _, child := range *value.Children {
			for i := range value.Len {
				out = spell(out, child, int(value.Start+i))
			}
		}
		return out
	default:
		value := vector.Values[vector.Int128](vector.Widen(nil, v))[0]
		return binary.AppendVarint(binary.AppendUvarint(out, value.LowBits()), value.HighBits())
	}
}

// decode is the inverse of encode, for n keys whose words are zero at a NULL.
func (f *field) decode(a *vector.Arena, words []uint64, width, n int, nulls []bool) vector.Vector {
	word := func(i int) uint64 { return words[i*width+f.place] }
	empty := vector.Empty(f.typ)
	switch {
	case vector.MayBeWide(f.typ):
		return vector.Narrow(a, decoded(a, f.typ, n, nulls, func(i int) vector.Int128 {
			return decimal128.New(int64(words[i*width+f.place+1]), word(i))
		}))
	case vector.Holds[int64](empty):
		values := vector.Alloc[int64](a, n)
		for i := range values {
			values[i] = int64(word(i))
		}
		return vector.New(f.typ, values, nulls)
	case vector.Holds[float64](empty):
		return decoded(a, f.typ, n, nulls, func(i int) float64 { return math.Float64frombits(word(i)) })
	case vector.Holds[bool](empty):
		return decoded(a, f.typ, n, nulls, func(i int) bool { return word(i) != 0 })
	case f.dictionary.Len() == 0:
		return vector.AllNull(a, f.typ, n)
	case !f.spelled():
		return decoded(a, f.typ, n, nulls, func(i int) string { return f.dictionary.At(int(word(i))) })
	}
	ids := vector.Alloc[int32](a, n)
	for i := range ids {
		ids[i] = int32(word(i))
	}
	v := f.originals.Take(a, ids)
	v.Nulls = nulls
	return v
}

func decoded[T vector.Element](a *vector.Arena, t sql.Type, n int, nulls []bool, value func(i int) T) vector.Vector {
	values := vector.Alloc[T](a, n)
	for i := range values {
		values[i] = value(i)
	}
	return vector.New(t, values, nulls)
}
