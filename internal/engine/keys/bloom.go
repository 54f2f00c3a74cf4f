package keys

import (
	"math/bits"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A bloomFilter is a blocked Bloom filter of integers: each sets two bits of one word. It takes about a tenth of the
// memory of their hash table, and one load rejects nearly every integer that is absent.
type bloomFilter struct {
	words []uint64
	shift uint // from a hash to its word
}

const bloomKeysPerWord = 4

// AddBloomFilter speeds up Find where most keys have no row, if the first key column is integers that x hashes. column
// is the one that x was built from. Call it before x is shared.
func (x *Index) AddBloomFilter(column vector.Vector) {
	if x.first != nil || x.matchesNull(0) || !vector.IsInt64(column.Type) {
		return
	}
	wordBits := uint(bits.Len(uint(x.Keys()/bloomKeysPerWord))) + 1
	f := &bloomFilter{words: vector.Make[uint64](1 << wordBits), shift: 64 - wordBits}
	for _, value := range vector.Values[int64](column) {
		hash := hashForBloom(value)
		f.words[hash>>f.shift] |= getBloomBits(hash)
	}
	x.bloom = f
}

// hashForBloom needs no seed, since a collision costs only the lookup that the filter would have saved.
func hashForBloom(value int64) uint64 {
	high, low := bits.Mul64(uint64(value), 0x9e3779b97f4a7c15)
	return high ^ low
}

func getBloomBits(hash uint64) uint64 { return 1<<(hash&63) | 1<<(hash>>6&63) }

// selectCandidates returns the indexes of the values that the filter may contain.
func (f *bloomFilter) selectCandidates(a *vector.Arena, values []int64) []int32 {
	selected, count := vector.Alloc[int32](a, len(values)), 0
	words, shift := f.words, f.shift&63
	for i, value := range values {
		hash := hashForBloom(value)
		selected[count] = int32(i)
		count += vector.Bit(getBloomBits(hash)&^words[hash>>shift] == 0)
	}
	return selected[:count]
}
