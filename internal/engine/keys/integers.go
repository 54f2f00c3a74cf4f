package keys

import (
	"runtime"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// integers numbers keys of one int64. It holds the keys themselves in buckets of one
// cache line, so that a lookup misses the processor's cache once and takes no branch that is hard to foresee.
type integers struct {
	buckets []bucket
	keys    []int64 // in order of their numbers
	null    int32   // the number of NULL, plus one; 0 until it is seen
}

// A bucket fills from the front. A key that finds it full goes to the next.
type bucket struct {
	keys [bucketSize]int64
	ids  [bucketSize]int32 // plus one; 0 in an empty place
	used int32
}

const (
	bucketSize = 5
	// bucketLoad is the most keys for each bucket, on average.
	bucketLoad = 3
	// cachedBuckets is about as many as the processor's nearer caches hold.
	cachedBuckets = 1 << 15
)

// find returns the number of key plus one, or 0. It looks from the back of the bucket, where an empty slot equals the
// key 0.
func (b *bucket) find(key int64) (id int32) {
	id0, id1, id2, id3, id4 := b.ids[0], b.ids[1], b.ids[2], b.ids[3], b.ids[4]
	if b.keys[4] == key {
		id = id4
	}
	if b.keys[3] == key {
		id = id3
	}
	if b.keys[2] == key {
		id = id2
	}
	if b.keys[1] == key {
		id = id1
	}
	if b.keys[0] == key {
		id = id0
	}
	return id
}

func (t *integers) reset() {
	clear(t.buckets)
	t.keys, t.null = make([]int64, 0, len(t.keys)*9/8), 0
}

func (t *integers) len() int { return len(t.keys) }

func (t *integers) bytes() int64 {
	return int64(int(unsafe.Sizeof(bucket{}))*len(t.buckets) + 8*cap(t.keys))
}

func homeOf(key int64, buckets int) int32 {
	return int32(mix(wordSeed, uint64(key)) >> 32 * uint64(buckets) >> 32)
}

// reserve makes room for n keys.
func (t *integers) reserve(n int) {
	if t.keys = vector.Reserve(t.keys, n); n < bucketLoad*len(t.buckets) {
		return
	}
	old := t.buckets
	t.buckets = vector.Make[bucket](max(n/bucketLoad+1, 2*len(old), min(n, cachedBuckets/4)))
	for i := range old {
		for place, key := range old[i].keys[:old[i].used] {
			t.place(homeOf(key, len(t.buckets)), key, old[i].ids[place])
		}
	}
}

// place stores a key that the table lacks, in the first bucket from at on that has room.
func (t *integers) place(at int32, key int64, id int32) {
	for t.buckets[at].used == bucketSize {
		at = t.after(at)
	}
	b := &t.buckets[at]
	b.keys[b.used], b.ids[b.used] = key, id
	b.used++
}

func (t *integers) after(at int32) int32 {
	return (at + 1) * int32(vector.Bit(int(at)+1 < len(t.buckets)))
}

func (t *integers) number(a *vector.Arena, v vector.Vector, insert bool) []int32 {
	keys := vector.Values[int64](v)
	if len(t.buckets) == 0 {
		return vector.Filled(a, len(keys), int32(-1))
	}
	if v.Nulls == nil && hasLongRuns(keys) {
		heads, runOf := findRuns(a, keys)
		return vector.Gather(a, t.numberAll(a, heads, nil, insert), runOf)
	}
	return t.numberAll(a, keys, v.Nulls, insert)
}

// runSample is how many keys are examined for runs.
const runSample = 64

// hasLongRuns reports whether most of the first keys repeat the key before, as in clustered data.
func hasLongRuns(keys []int64) bool {
	repeatCount := 0
	for i := 1; i < min(len(keys), runSample); i++ {
		repeatCount += vector.Bit(keys[i] == keys[i-1])
	}
	return 2*repeatCount > runSample
}

// findRuns returns the key of each run of equal keys, and the run of each row.
func findRuns(a *vector.Arena, keys []int64) (heads []int64, runOf []int32) {
	heads, runOf = vector.Alloc[int64](a, len(keys)), vector.Alloc[int32](a, len(keys))
	run, previous := 0, keys[0]
	for i, key := range keys {
		run += vector.Bit(key != previous)
		heads[run], runOf[i], previous = key, int32(run), key
	}
	return heads[:run+1], runOf
}

func (t *integers) numberAll(a *vector.Arena, keys []int64, nulls []bool, insert bool) []int32 {
	ids := vector.Alloc[int32](a, len(keys))
	for from := 0; from < len(keys); from += lookAhead {
		to := min(from+lookAhead, len(keys))
		t.numberFew(keys[from:to], nulls[min(from, len(nulls)):min(to, len(nulls))], ids[from:to], insert)
	}
	return ids
}

// numberFew numbers at most lookAhead keys: first those that are in their home buckets, and then the others.
func (t *integers) numberFew(keys []int64, nulls []bool, ids []int32, insert bool) {
	var homes, missed [lookAhead]int32
	buckets, n := t.buckets, 0
	for i, key := range keys {
		homes[i] = homeOf(key, len(buckets))
	}
	if len(buckets) > cachedBuckets/4 {
		var touched int32
		for _, home := range homes[:len(keys)] {
			touched += buckets[home].used
		}
		runtime.KeepAlive(touched)
	}
	for i, key := range keys {
		ids[i] = buckets[homes[i]].find(key) - 1
	}
	for i, null := range nulls {
		ids[i] |= -int32(vector.Bit(null))
	}
	for i, id := range ids {
		missed[n] = int32(i)
		n += vector.Bit(id < 0)
	}
	for _, i := range missed[:n] {
		if len(nulls) == 0 || !nulls[i] {
			if insert || buckets[homes[i]].used == bucketSize {
				ids[i] = t.search(homes[i], keys[i], insert) - 1
			}
			continue
		}
		if t.null == 0 && insert {
			t.null = t.add(keys[i])
		}
		ids[i] = t.null - 1
	}
}

// search returns a key's number plus one, or 0, looking from bucket at on.
func (t *integers) search(at int32, key int64, insert bool) (id int32) {
	for ; ; at = t.after(at) {
		b := &t.buckets[at]
		if id = b.find(key); id != 0 || b.used < bucketSize && !insert {
			return id
		}
		if used := b.used; used < bucketSize {
			id = t.add(key)
			b.keys[used], b.ids[used], b.used = key, id, used+1
			return id
		}
	}
}

// add numbers a new key, and returns that number plus one.
func (t *integers) add(key int64) int32 {
	t.keys = append(t.keys, key)
	return int32(len(t.keys))
}

func (t *integers) vector(a *vector.Arena, typ sql.Type, from, to int) vector.Vector {
	return vector.New(typ, t.keys[from:to], nullAt(a, t.null, from, to))
}
