package keys

import (
	"math/bits"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A bitset holds integers that lie close together. An integer's rank in it is a perfect hash.
type bitset struct {
	base  int64
	words []uint64 // the last is always zero, and stands for everything out of range
	ranks []int32  // the number of bits set before each word
}

// A bitset may spend bitsPerValue on each value, and freeBits on top.
const (
	bitsPerValue = 256
	freeBits     = 1 << 23
)

// newBitset returns the set of v's values that are not NULL, or nil if they lie too far apart.
func newBitset(v vector.Vector) *bitset {
	if !vector.IsInt64(v.Type) {
		return nil
	}
	values := vector.Values[int64](v)
	low, high := vector.Bounds(v)
	span := uint64(high - low)
	if low > high || span > min(freeBits, 64*bitsPerValue*uint64(len(values)))+bitsPerValue*uint64(len(values)) {
		return nil
	}
	s := &bitset{base: low, words: make([]uint64, span/64+2), ranks: make([]int32, span/64+2)}
	for i, value := range values {
		if at := uint64(value - low); !v.IsNull(i) {
			s.words[at/64] |= 1 << (at % 64)
		}
	}
	for i, word := range s.words[:len(s.words)-1] {
		s.ranks[i+1] = s.ranks[i] + int32(bits.OnesCount64(word))
	}
	return s
}

func (s *bitset) len() int { return int(s.ranks[len(s.ranks)-1]) }

func (s *bitset) bytes() int64 { return int64(12 * len(s.words)) }

// members returns the places of the values that the set holds.
func (s *bitset) members(a *vector.Arena, values []int64) []int32 {
	places, n := vector.Alloc[int32](a, len(values)), 0
	words, base, last := s.words, s.base, uint64(len(s.words)-1)
	for i, value := range values {
		at := uint64(value - base)
		places[n] = int32(i)
		n += int(words[min(at/64, last)] >> (at % 64) & 1)
	}
	return places[:n]
}

// rank numbers the members at the given places.
func (s *bitset) rank(a *vector.Arena, values []int64, places []int32) []int32 {
	ids := vector.Alloc[int32](a, len(places))
	for i, place := range places {
		at := uint64(values[place] - s.base)
		ids[i] = s.ranks[at/64] + int32(bits.OnesCount64(s.words[at/64]&(1<<(at%64)-1)))
	}
	return ids
}
