package keys

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// Share gives each value one of count shares, and equal values the same. It goes by other bits of
// the hash than a table does. Values of the rarer types all get the first.
func Share(v vector.Vector, count int, shares []int32) {
	share := func(hash uint64) int32 { return int32(uint64(uint32(hash)) * uint64(count) >> 32) }
	switch {
	case vector.IsInt64(v.Type):
		for i, value := range vector.Values[int64](v) {
			shares[i] = share(mix(wordSeed, uint64(value)))
		}
	case vector.Holds[float64](v):
		for i, value := range vector.Values[float64](v) {
			shares[i] = share(mix(wordSeed, floatWord(value)))
		}
	case vector.Holds[string](v):
		for i, text := range vector.Values[string](v) {
			shares[i] = share(hashText(text))
		}
	default:
		clear(shares)
	}
}
