package keys

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// HashRows returns a hash of each of rowCount rows. Rows that compare equal, NULLs included, hash alike, whatever the
// width of their integers.
func HashRows(a *vector.Arena, rowCount int, columns []vector.Vector) []uint64 {
	hashes := vector.Filled(a, rowCount, wordSeed)
	for _, v := range columns {
		for i, word := range hashValues(a, v) {
			if v.IsNull(i) {
				word = nullWord
			}
			hashes[i] = mix(hashes[i], word)
		}
	}
	return hashes
}

// nullWord stands for NULL in a hash. It is not 0, which is a common value.
const nullWord = 0x8bb84b93962eacc9

// bucketSalt keeps buckets independent of a Table's slots. A Table mixes a last word, usually 0, into the same hash, so
// without the salt the keys of one bucket would cluster in one range of slots.
const bucketSalt = 0x4b33a62ed433d4a3

// ChooseBucket maps a hash to one of count buckets, independently for each level.
func ChooseBucket(hash uint64, level, count int) int {
	return int(mix(hash, bucketSalt+uint64(level)) >> 32 * uint64(count) >> 32)
}

// AppendPartitions appends, for each row, which of count partitions its key belongs to. The choice is independent of
// that of ChooseBucket at any level, and of a Table's slots.
func AppendPartitions(a *vector.Arena, partitions []uint8, columns []vector.Vector, count uint8) []uint8 {
	first, rowCount := len(partitions), columns[0].Len()
	partitions = vector.Reserve(partitions, first+rowCount)[:first+rowCount]
	out := partitions[first:]
	choose := func(hash uint64) uint8 { return uint8(uint64(uint32(hash)) * uint64(count) >> 32) }
	if v := columns[0]; len(columns) == 1 && v.Nulls == nil && vector.Holds[int64](v) {
		for i, value := range vector.Values[int64](v) {
			out[i] = choose(mix(wordSeed, uint64(value)))
		}
		return partitions
	}
	for i, hash := range HashRows(a, rowCount, columns) {
		out[i] = choose(hash)
	}
	return partitions
}

func hashValues(a *vector.Arena, v vector.Vector) []uint64 {
	words := vector.Zeros[uint64](a, v.Len())
	switch {
	case vector.Holds[int64](v):
		for i, value := range vector.Values[int64](v) {
			words[i] = uint64(value)
		}
	case vector.Holds[vector.Int128](v):
		for i, value := range vector.Values[vector.Int128](v) {
			words[i] = value.LowBits() ^ uint64(value.HighBits()^int64(value.LowBits())>>63)
		}
	case vector.Holds[float64](v):
		for i, value := range vector.Values[float64](v) {
			words[i] = floatWord(value)
		}
	case vector.Holds[string](v):
		for i, text := range vector.Values[string](v) {
			words[i] = hashText(text)
		}
	case vector.Holds[bool](v):
		for i, value := range vector.Values[bool](v) {
			words[i] = uint64(vector.Bit(value))
		}
	case vector.Holds[vector.Interval](v):
		for i, value := range vector.Values[vector.Interval](v) {
			days, micros := value.Span()
			words[i] = mix(uint64(days), uint64(micros)<<20)
		}
	default:
		for i, value := range vector.Values[vector.Nested](v) {
			if !v.IsNull(i) && value.Len > 0 {
				words[i] = hashNested(a, value)
			}
		}
	}
	return words
}

func hashNested(a *vector.Arena, value vector.Nested) (hash uint64) {
	children := vector.SliceAll(*value.Children, int(value.Start), int(value.Start+value.Len))
	for _, element := range HashRows(a, int(value.Len), children) {
		hash = mix(hash, element)
	}
	return hash
}
