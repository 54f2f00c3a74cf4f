package order

import (
	"math"
	"math/bits"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// byAllColumns first packs the leading integer columns into one word. Sorting by a later column reads
// memory at random, which is then needed only for the few rows that tie on that word.
func (s *sorter) byAllColumns() error {
	if len(s.columns) < 2 || !vector.Holds[int64](s.columns[0]) || !vector.Holds[int64](s.columns[1]) {
		return s.byColumn(0, len(s.entries), 0)
	}
	var fields []field
	free, whole := 63, 0
	for i := 0; i < len(s.columns) && free > 0 && vector.Holds[int64](s.columns[i]); i++ {
		f, width := fieldOf(s.columns[i], s.directions[i])
		if width <= free {
			whole++
		}
		f.drop, free = max(width-free, 0), max(free-width, 0)
		f.shift = free
		fields = append(fields, f)
	}
	err := s.job.Scan(s.job.Workers, len(s.entries), func(_ *work.Worker, _, from, to int) error {
		for _, f := range fields {
			f.pack(s.entries[from:to], from)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.byWord(0, len(s.entries), func(from, to int) error { return s.byColumn(from, to, whole) })
}

// A field is one key's place in a packed word. Its codes rise in the key's order.
type field struct {
	key         vector.Vector
	flip, base  int64 // a value's code is value^flip - base
	null        uint64
	drop, shift int // the low bits of a code that do not fit, and the bits to the field's right
}

// fieldOf returns a field and the bits that its codes take.
func fieldOf(key vector.Vector, direction Direction) (f field, width int) {
	f = field{key: key, flip: -int64(vector.Bit(direction.Desc))}
	low, high := vector.Bounds(key)
	if low > high {
		return f, 0
	} else if direction.Desc {
		low, high = ^high, ^low
	}
	greatest := uint64(high - low)
	if f.base = low; greatest == math.MaxUint64 { // NULL then ties with a value, and the key itself decides
		f.null = greatest * uint64(vector.Bit(!direction.NullsFirst))
	} else if greatest++; direction.NullsFirst {
		f.base--
	} else {
		f.null = greatest
	}
	return f, bits.Len64(greatest)
}

func (f field) pack(entries []entry, from int) {
	for i, value := range vector.Values[int64](f.key)[from:][:len(entries)] {
		code := uint64((value ^ f.flip) - f.base)
		if f.key.IsNull(from + i) {
			code = f.null
		}
		entries[i].word |= code >> f.drop << f.shift
	}
}
