package keys

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Dictionary numbers distinct strings in the order in which it first sees them. It holds them end
// to end, so that the garbage collector has nothing to follow.
type Dictionary struct {
	data  []byte
	ends  []int // where each string ends in data
	slots slots
}

// Len returns the number of strings.
func (d *Dictionary) Len() int { return len(d.ends) }

// At returns string i, which shares d's memory.
func (d *Dictionary) At(i int) string {
	start := 0
	if i > 0 {
		start = d.ends[i-1]
	}
	text := d.data[start:d.ends[i]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Strings returns those numbered from up to to, which share d's memory.
func (d *Dictionary) Strings(a *vector.Arena, from, to int) []string {
	strings := vector.Alloc[string](a, to-from)
	for i := range strings {
		strings[i] = d.At(from + i)
	}
	return strings
}

// Bytes returns the memory that d holds.
func (d *Dictionary) Bytes() int64 { return int64(cap(d.data) + 8*(cap(d.ends)+len(d.slots))) }

// add copies a string, and returns its number plus one.
func (d *Dictionary) add(text string) int32 {
	d.data = vector.Append(d.data, unsafe.Slice(unsafe.StringData(text), len(text))...)
	d.ends = vector.Append(d.ends, len(d.data))
	return int32(len(d.ends))
}

// Insert returns the number of each string, and -1 at a NULL.
func (d *Dictionary) Insert(a *vector.Arena, strings []string, nulls []bool) []int32 {
	return d.lookUp(a, strings, nulls, true)
}

// lookUp gives -1 for an unknown string unless it may insert. Without that it changes nothing.
func (d *Dictionary) lookUp(a *vector.Arena, strings []string, nulls []bool, insert bool) []int32 {
	if insert {
		d.slots = d.slots.withRoom(d.Len() + len(strings))
	}
	hashes, ids := vector.Alloc[uint64](a, len(strings)), vector.Alloc[int32](a, len(strings))
	for i, text := range strings {
		hashes[i] = hashText(text)
	}
	table := d.slots
	for i, hash := range hashes {
		if i%lookAhead == 0 {
			d.prefetch(hashes[i:min(i+lookAhead, len(hashes))])
		}
		ids[i] = -1
		if len(table) == 0 || nulls != nil && nulls[i] {
			continue
		}
		at := table.home(hash)
		for ; table[at] != 0; at = table.next(at) {
			if id := int32(table[at]) - 1; (table[at]^hash)&tagBits == 0 && d.At(int(id)) == strings[i] {
				ids[i] = id
				break
			}
		}
		if ids[i] < 0 && insert {
			ids[i] = d.add(strings[i]) - 1
			table[at] = hash&tagBits | uint64(ids[i]+1)
		}
	}
	return ids
}

// prefetch loads the hashes' slots, and then the strings that those most likely stand for.
func (d *Dictionary) prefetch(hashes []uint64) {
	var room [lookAhead]int64
	likely := d.slots.likely(hashes, room[:])
	for i, id := range likely {
		likely[i] = int64(d.ends[max(id-1, 0)])
	}
	var sum byte
	for _, start := range likely {
		if start < int64(len(d.data)) {
			sum += d.data[start]
		}
	}
	runtime.KeepAlive(sum)
}

// texts numbers keys of one text.
type texts struct {
	Dictionary
	null int32 // the number of NULL, plus one; 0 until it is seen
}

func (t *texts) len() int      { return t.Len() }
func (t *texts) bytes() int64  { return t.Bytes() }
func (t *texts) reserve(n int) { t.slots = t.slots.withRoom(n) }

func (t *texts) reset() {
	clear(t.slots)
	t.data, t.ends, t.null = make([]byte, 0, len(t.data)*9/8), t.ends[:0], 0
}

func (t *texts) number(a *vector.Arena, v vector.Vector, insert bool) []int32 {
	first := slices.Index(v.Nulls, true)
	if first >= 0 && t.null == 0 && insert {
		t.lookUp(a, vector.Values[string](v)[:first], nil, true) // those are seen before NULL
		t.null = t.add("")
	}
	ids := t.lookUp(a, vector.Values[string](v), v.Nulls, insert)
	for i, null := range v.Nulls {
		if null {
			ids[i] = t.null - 1
		}
	}
	return ids
}

func (t *texts) vector(a *vector.Arena, typ sql.Type, from, to int) vector.Vector {
	return vector.New(typ, t.Strings(a, from, to), nullAt(a, t.null, from, to))
}
