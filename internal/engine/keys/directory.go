package keys

import (
	"math/bits"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A directory numbers a fixed set of keys of several integers. It packs each key into a word, first column highest.
// Words that lie close together go into a bitset. Clustered ones are filed under their leading bits, which unlike a
// hash keeps neighbours adjacent in memory.
type directory struct {
	frames []frame
	dense  *bitset // takes the place of the other fields, if not nil

	shift  uint
	starts []int32 // the first word of each bucket, and then the number of words
	words  []int64 // distinct; a key's number is its index
}

// maxBucketRows is the most rows in one bucket of a directory. More mean that the keys are too skewed.
const maxBucketRows = 32

// maxBitsPerKey is the most that the bitset of a directory may spend on each key.
const maxBitsPerKey = 64

// newDirectory returns a directory of the keys in columns, or nil if they do not suit one. It omits those with a NULL
// that matches nothing.
func (x *Index) newDirectory(job *work.Job, columns []vector.Vector) (*directory, error) {
	if len(columns) < 2 || slices.ContainsFunc(columns, func(v vector.Vector) bool { return !vector.IsInt64(v.Type) }) {
		return nil, nil
	}
	for i := range columns {
		if nulls := columns[i].Nulls; !x.matchesNull(i) && slices.Contains(nulls, true) {
			columns = vector.TakeAll(nil, columns, vector.Where(nil, nulls, false))
		}
	}
	d, n := &directory{frames: fitFrames(false, columns)}, columns[0].Len()
	if d.frames == nil {
		return nil, nil
	}
	wordBits, bucketBits := int(d.frames[0].shift)+bits.Len64(d.frames[0].mask), bits.Len(uint(n))
	isDense := uint64(1)<<wordBits <= maxBitsPerKey*uint64(n)
	if !isDense && !isClustered(vector.Values[int64](columns[0])) {
		return nil, nil
	}
	words := vector.Make[int64](n)
	err := job.Scan(job.Workers, n, func(w *work.Worker, _, from, to int) error {
		packed, _ := packKeys(w.Arena, d.frames, vector.SliceAll(columns, from, to))
		copy(words[from:], packed)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if isDense {
		d.dense = newBitset(vector.New(sql.TypeOf(sql.BigInt), words, nil))
		return d, nil
	}
	d.shift = uint(max(wordBits-bucketBits, 0))
	buckets := vector.Make[int32](n)
	for i, word := range words {
		buckets[i] = int32(word >> d.shift)
	}
	rows, starts := vector.Buckets(buckets, 1<<bucketBits)
	d.words, d.starts = vector.Gather(nil, words, rows), starts
	if !d.removeDuplicates() {
		return nil, nil
	}
	return d, nil
}

// isClustered reports whether few values are less than the one before.
func isClustered(values []int64) bool {
	descentCount := 0
	for i := 1; i < len(values); i++ {
		descentCount += vector.Bit(values[i] < values[i-1])
	}
	return descentCount <= len(values)/16
}

// removeDuplicates reports false if a bucket is too large.
func (d *directory) removeDuplicates() bool {
	n, from := 0, int32(0)
	for bucket, to := range d.starts[1:] {
		if to-from > maxBucketRows {
			return false
		}
		first := n
		for _, word := range d.words[from:to] {
			if !slices.Contains(d.words[first:n], word) {
				d.words[n], n = word, n+1
			}
		}
		d.starts[bucket+1], from = int32(n), to
	}
	d.words = d.words[:n]
	return true
}

func (d *directory) len() int {
	if d.dense != nil {
		return d.dense.len()
	}
	return len(d.words)
}

func (d *directory) bytes() int64 {
	if d.dense != nil {
		return d.dense.bytes()
	}
	return int64(4*len(d.starts) + 8*cap(d.words))
}

// find returns the number of each key, or -1. Its passes are separate so that their cache misses overlap.
func (d *directory) find(a *vector.Arena, columns []vector.Vector) []int32 {
	packed, _ := packKeys(a, d.frames, columns)
	if d.dense != nil {
		members := d.dense.members(a, packed)
		return vector.Spread(a, d.dense.rank(a, packed, members), members, len(packed), -1)
	}
	ids, ends := vector.Alloc[int32](a, len(packed)), vector.Alloc[int32](a, len(packed))
	for i, word := range packed {
		bucket := max(word, 0) >> (d.shift % 64)
		ids[i], ends[i] = d.starts[bucket], d.starts[bucket+1]
	}
	// Each round tests the next word of every bucket that has one.
	open, n := vector.Alloc[int32](a, len(packed)), 0
	for i := range packed {
		open[n] = int32(i)
		n += vector.Bit(ids[i] < ends[i])
	}
	for words := d.words; n > 0; {
		open, n = open[:n], 0
		for _, i := range open {
			isMiss := vector.Bit(words[ids[i]] != packed[i])
			ids[i] += int32(isMiss)
			open[n] = i
			n += isMiss & vector.Bit(ids[i] < ends[i])
		}
	}
	for i, id := range ids {
		ids[i] = id | -int32(vector.Bit(id == ends[i]))
	}
	return ids
}
