package keys

import (
	"math/bits"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// packedKeys numbers keys of several integers as one, by frame-of-reference encoding of each into some bits of a word.
// The frames come from the keys seen so far, widened by all the spare bits.
type packedKeys struct {
	integers
	frames      []frame
	repackCount int
}

// A frame encodes a value as its offset from base, and NULL as mask.
type frame struct {
	base  int64
	mask  uint64
	shift uint
}

const (
	// packedBits leaves the sign bit to mark a key that is outside the frames.
	packedBits = 63
	// maxRepackCount bounds how often growing ranges make a table insert its keys again.
	maxRepackCount = 6
)

// fitFrames returns frames for all the values of each batch of columns, or nil if they need too many bits. The first
// column gets the highest bits. With widens, the frames share the spare bits.
func fitFrames(widens bool, batches ...[]vector.Vector) []frame {
	frames, spans, spareBits := make([]frame, len(batches[0])), make([]uint64, len(batches[0])), packedBits
	for i := range frames {
		low, high := vector.Bounds(batches[0][i])
		for _, columns := range batches[1:] {
			otherLow, otherHigh := vector.Bounds(columns[i])
			low, high = min(low, otherLow), max(high, otherHigh)
		}
		if low <= high {
			frames[i].base, spans[i] = low, uint64(high-low)
		}
		spareBits -= bits.Len64(min(spans[i], 1<<packedBits) + 1)
	}
	if spareBits < 0 {
		return nil
	}
	shift := 0
	spareBits *= vector.Bit(widens)
	for i := range slices.Backward(frames) {
		f, width := &frames[i], bits.Len64(spans[i]+1)+spareBits/len(frames)
		f.mask, f.shift, shift = 1<<width-1, uint(shift), shift+width
		f.base -= int64((f.mask - 1 - spans[i]) / 2)
	}
	return frames
}

// packKeys returns a word for each key, which is negative if the key is outside the frames, and reports whether any is.
func packKeys(a *vector.Arena, frames []frame, columns []vector.Vector) (words []int64, hasOutlier bool) {
	words = vector.Zeros[int64](a, columns[0].Len())
	var outliers int64
	for c, f := range frames {
		values, nulls := vector.Values[int64](columns[c])[:len(words)], columns[c].Nulls
		for i, value := range values {
			code := uint64(value - f.base)
			outlier := -int64(vector.Bit(code >= f.mask))
			if nulls != nil {
				isNull := -uint64(vector.Bit(nulls[i]))
				code, outlier = code&^isNull|f.mask&isNull, outlier&^int64(isNull)
			}
			words[i], outliers = words[i]|int64(code<<(f.shift%64))|outlier, outliers|outlier
		}
	}
	return words, outliers != 0
}

func (t *packedKeys) unpack(a *vector.Arena, fields []field, from, to int) []vector.Vector {
	columns := make([]vector.Vector, len(fields))
	for c := range columns {
		if from == to {
			columns[c] = vector.Empty(fields[c].typ)
			continue
		}
		f, values, nullCount := t.frames[c], vector.Alloc[int64](a, to-from), 0
		for i, word := range t.keys[from:to] {
			code := uint64(word) >> (f.shift % 64) & f.mask
			values[i], nullCount = f.base+int64(code), nullCount+vector.Bit(code == f.mask)
		}
		columns[c] = vector.New(fields[c].typ, values, nil)
		if nullCount > 0 {
			columns[c].Nulls = vector.Alloc[bool](a, len(values))
			for i, value := range values {
				columns[c].Nulls[i] = uint64(value-f.base) == f.mask
			}
		}
	}
	return columns
}

// numberPacked is Table.number for packed keys. To insert an outlier it widens the frames, or else gives up packing.
func (t *Table) numberPacked(a *vector.Arena, columns []vector.Vector, insert bool) []int32 {
	p := t.packed
	words, hasOutlier := packKeys(a, p.frames, columns)
	if !insert || !hasOutlier && p.frames != nil {
		return p.number(a, vector.New(sql.TypeOf(sql.BigInt), words, nil), insert)
	}
	old := t.Keys(nil, 0, t.Len())
	p.reset()
	if p.frames, p.repackCount = fitFrames(true, old, columns), p.repackCount+1; p.frames == nil ||
		p.repackCount > maxRepackCount {
		t.packed = nil
	}
	t.Reserve(old[0].Len() + columns[0].Len())
	for from := 0; from < old[0].Len(); from += reinsertRows {
		t.number(nil, vector.SliceAll(old, from, min(from+reinsertRows, old[0].Len())), true)
	}
	return t.number(a, columns, true)
}

const reinsertRows = 4096
