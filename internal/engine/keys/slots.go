// Package keys gives equal values the same small number, for grouping and joining. Values are
// always compared in full, never by their hash alone.
package keys

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// The seed keeps stored data from being shaped to collide.
var (
	textSeed = maphash.MakeSeed()
	wordSeed = maphash.String(textSeed, "")
)

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xd6e8feb86659fd93
}

// hashText hashes short text inline, from its first and last bytes, which overlap.
func hashText(text string) uint64 {
	bytes, n := unsafe.Slice(unsafe.StringData(text), len(text)), len(text)
	var first, last uint64
	switch {
	case n > 16:
		return maphash.String(textSeed, text)
	case n >= 8:
		first, last = binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[n-8:])
	case n >= 4:
		first, last = uint64(binary.LittleEndian.Uint32(bytes)), uint64(binary.LittleEndian.Uint32(bytes[n-4:]))
	case n > 0:
		first, last = uint64(bytes[0])<<8|uint64(bytes[n/2]), uint64(bytes[n-1])
	}
	return mix(mix(wordSeed, first)+uint64(n), last)
}

// slots is an open-addressed table, at most half full. A slot holds the high half of a hash above
// an id plus one, or is zero.
type slots []uint64

const (
	tagBits = ^uint64(0) >> 32 << 32
	// cachedSlots is about as many as the processor's nearer caches hold.
	cachedSlots = 1 << 16
	// lookAhead is how many keys' places in a large table are loaded together, so that their cache misses
	// overlap. The addresses of many more would not all stay translated until they are used.
	lookAhead = 256
)

func (s slots) home(hash uint64) uint64 { return hash >> 32 * uint64(len(s)) >> 32 }
func (s slots) next(at uint64) uint64   { return (at + 1) & uint64(len(s)-1) }

// withRoom returns slots that can hold n ids.
func (s slots) withRoom(n int) slots {
	if 2*n < len(s) {
		return s
	}
	grown := slots(vector.Make[uint64](max(16, 1<<bits.Len(uint(2*n)))))
	for _, slot := range s {
		if slot != 0 {
			at := grown.home(slot)
			for grown[at] != 0 {
				at = grown.next(at)
			}
			grown[at] = slot
		}
	}
	return grown
}

// likely loads the home slots of at most lookAhead hashes, and returns the ids in those whose tags
// match. It does nothing for a table that the processor's cache holds.
func (s slots) likely(hashes []uint64, room []int64) []int64 {
	if len(s) <= cachedSlots {
		return nil
	}
	for i, hash := range hashes {
		room[i] = int64(s[s.home(hash)] ^ hash&tagBits)
	}
	n := 0
	for _, untagged := range room[:len(hashes)] {
		room[n] = untagged - 1
		n += vector.Bit(uint64(untagged-1) < math.MaxInt32)
	}
	return room[:n]
}
