package keys

import (
	"runtime"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Table numbers distinct keys from 0, in the order in which it first sees them. NULL equals NULL.
// Goroutines may call Find at the same time, but not during an Insert.
type Table struct {
	fields []field
	width  int      // words in a key: the fields', then a bit for each field that marks NULL
	words  []uint64 // the keys, in order of their numbers
	slots  slots

	single singleKeys  // takes the place of words and slots, if not nil
	packed *packedKeys // likewise
}

// singleKeys is a Table for one of the commonest keys, which need no encoding.
type singleKeys interface {
	len() int
	bytes() int64
	reserve(n int)
	reset()
	number(a *vector.Arena, v vector.Vector, insert bool) []int32
	vector(a *vector.Arena, t sql.Type, from, to int) vector.Vector
}

// nullAt marks the key of NULL, given as its number plus one, if it is among those from up to to.
func nullAt(a *vector.Arena, null int32, from, to int) []bool {
	if at := int(null) - 1; at >= from && at < to {
		return vector.Marks(a, to-from, []int32{int32(at - from)})
	}
	return nil
}

// NewTable returns a table for keys of one or more columns.
func NewTable(types ...sql.Type) *Table {
	t := &Table{fields: make([]field, len(types))}
	for i, typ := range types {
		t.fields[i] = field{typ: typ, place: t.width, originals: vector.Empty(typ)}
		t.width += t.fields[i].width()
	}
	t.width += (len(types) + 63) / 64
	switch first := vector.Empty(types[0]); {
	case len(types) > 1:
		if !slices.ContainsFunc(types, func(t sql.Type) bool { return !vector.IsInt64(t) }) {
			t.packed = &packedKeys{}
		}
	case vector.IsInt64(types[0]):
		t.single = &integers{}
	case vector.Holds[float64](first):
		t.single = &floats{}
	case vector.Holds[string](first):
		t.single = &texts{}
	}
	return t
}

// Types returns the types of the vectors.
func Types(vectors []vector.Vector) []sql.Type {
	types := make([]sql.Type, len(vectors))
	for i, v := range vectors {
		types[i] = v.Type
	}
	return types
}

// getSingleKeys returns what holds the keys in place of words and slots, or nil.
func (t *Table) getSingleKeys() singleKeys {
	if t.packed != nil {
		return t.packed
	}
	return t.single
}

// Len returns the number of distinct keys.
func (t *Table) Len() int {
	if keys := t.getSingleKeys(); keys != nil {
		return keys.len()
	}
	return len(t.words) / t.width
}

// Reserve makes room for n keys in all.
func (t *Table) Reserve(n int) {
	if keys := t.getSingleKeys(); keys != nil {
		keys.reserve(n)
	} else {
		t.slots = t.slots.withRoom(n)
	}
}

// Reset empties t and keeps its capacity. Vectors that Keys has returned stay valid.
func (t *Table) Reset() {
	if keys := t.getSingleKeys(); keys != nil {
		keys.reset()
		return
	}
	clear(t.slots)
	t.words = t.words[:0]
	for i, f := range t.fields {
		t.fields[i] = field{typ: f.typ, place: f.place, originals: vector.Empty(f.typ)}
	}
}

// Bytes returns the memory that t holds.
func (t *Table) Bytes() int64 {
	if keys := t.getSingleKeys(); keys != nil {
		return keys.bytes()
	}
	size := int64(8 * (cap(t.words) + len(t.slots)))
	for i := range t.fields {
		size += t.fields[i].dictionary.Bytes() + t.fields[i].extra
	}
	return size
}

// Insert returns the number of each row's key.
func (t *Table) Insert(a *vector.Arena, columns ...vector.Vector) []int32 {
	t.Reserve(t.Len() + columns[0].Len())
	return t.number(a, columns, true)
}

// Find is Insert, but gives -1 for a key that the table lacks.
func (t *Table) Find(a *vector.Arena, columns ...vector.Vector) []int32 {
	return t.number(a, columns, false)
}

// Keys returns the keys numbered from up to to.
func (t *Table) Keys(a *vector.Arena, from, to int) []vector.Vector {
	if t.single != nil {
		return []vector.Vector{t.single.vector(a, t.fields[0].typ, from, to)}
	}
	if t.packed != nil {
		return t.packed.unpack(a, t.fields, from, to)
	}
	words, columns := t.words[from*t.width:to*t.width], make([]vector.Vector, len(t.fields))
	for f := range t.fields {
		var nulls []bool
		place, bit := t.nullBit(f)
		for i := range to - from {
			if words[i*t.width+place]&bit != 0 {
				if nulls == nil {
					nulls = vector.Zeros[bool](a, to-from)
				}
				nulls[i] = true
			}
		}
		columns[f] = t.fields[f].decode(a, words, t.width, to-from, nulls)
	}
	return columns
}

func (t *Table) nullBit(field int) (place int, bit uint64) {
	return t.width - 1 - field/64, 1 << (field % 64)
}

func (t *Table) encode(a *vector.Arena, columns []vector.Vector, insert bool) []uint64 {
	words := vector.Zeros[uint64](a, columns[0].Len()*t.width)
	for f, v := range columns {
		field := &t.fields[f]
		field.encode(a, v, words, t.width, insert)
		place, bit := t.nullBit(f)
		for i, null := range v.Nulls {
			if null {
				key := words[i*t.width:]
				clear(key[field.place:][:field.width()])
				key[place] |= bit
			}
		}
	}
	return words
}

func (t *Table) number(a *vector.Arena, columns []vector.Vector, insert bool) []int32 {
	if t.single != nil {
		return t.single.number(a, columns[0], insert)
	}
	if t.packed != nil {
		return t.numberPacked(a, columns, insert)
	}
	n, width, table := columns[0].Len(), t.width, t.slots
	ids := vector.Alloc[int32](a, n)
	if n == 0 || len(table) == 0 {
		for i := range ids {
			ids[i] = -1
		}
		return ids
	}
	words, hashes := t.encode(a, columns, insert), vector.Alloc[uint64](a, n)
	for i := range hashes {
		hash := wordSeed
		for _, word := range words[i*width:][:width] {
			hash = mix(hash, word)
		}
		hashes[i] = hash
	}
	count := int32(t.Len())
rows:
	for i, hash := range hashes {
		if i%lookAhead == 0 {
			t.prefetch(hashes[i:min(i+lookAhead, n)])
		}
		key, at := words[i*width:][:width], table.home(hash)
		for ; table[at] != 0; at = table.next(at) {
			if id := int32(table[at]) - 1; (table[at]^hash)&tagBits == 0 && equal(key, t.words[int(id)*width:]) {
				ids[i] = id
				continue rows
			}
		}
		ids[i] = -1
		if insert {
			ids[i] = count
			count++
			table[at] = hash&tagBits | uint64(count)
			t.words = vector.Append(t.words, key...)
		}
	}
	return ids
}

// prefetch loads the hashes' slots, and then the keys that those most likely stand for.
func (t *Table) prefetch(hashes []uint64) {
	var (
		room [lookAhead]int64
		sum  uint64
	)
	for _, id := range t.slots.likely(hashes, room[:]) {
		sum += t.words[int(id)*t.width]
	}
	runtime.KeepAlive(sum)
}

// equal reports whether stored begins with key.
func equal(key, stored []uint64) bool {
	var difference uint64
	for i, word := range stored[:len(key)] {
		difference |= word ^ key[i]
	}
	return difference == 0
}
