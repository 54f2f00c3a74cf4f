package column

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// sizes lie at the edges of each width, and of its highest bit.
var sizes = []int{1, 2, 127, 128, 254, 255, 256, 32767, 32768, 65535, 65536, 200_000}

func drawCodes(r *rand.Rand, size int, hasNull bool) []int32 {
	codes := make([]int32, 1+r.IntN(2*zoneRows))
	for i := range codes {
		codes[i] = int32([]int{0, size - 1, r.IntN(size), r.IntN(size + vector.Bit(hasNull))}[r.IntN(4)])
	}
	return codes
}

func TestSelectAgreesWithItsMask(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		size, hasNull := sizes[seed%uint64(len(sizes))], r.IntN(2) == 0
		list := drawCodes(r, size, hasNull)
		codes, mask, markCount := CodesOf(list, size), make([]bool, size+1), 0
		low, length, shape := r.IntN(size+1)*r.IntN(2), r.IntN(size+2)>>r.IntN(8), r.IntN(3)
		for code := range mask {
			isInside := code >= low && code < low+length
			mask[code] = []bool{isInside, !isInside, r.IntN(4) == 0}[shape]
			markCount += vector.Bit(mask[code])
		}
		test, from := NewTest(mask, markCount, hasNull), r.IntN(len(list))
		span := Span(from, len(list))
		for _, rows := range []Rows{span, Listed(span.Numbers(nil), false)} {
			expected := []int32{}
			for i, code := range list[from:] {
				if mask[code] {
					expected = append(expected, int32(i))
				}
			}
			require.Equal(t, expected, codes.Select(nil, rows, &test), "seed %d", seed)
			all, none := codes.CheckZoneMap(rows, &test)
			require.False(t, all && len(expected) < rows.N || none && len(expected) > 0, "seed %d", seed)
		}
	}
}

func TestSummariesAgreeWithTheValues(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		size := sizes[seed%uint64(len(sizes))]
		list := drawCodes(r, size, false)
		c := &Column{Type: sql.TypeOf(sql.BigInt), rows: len(list), Base: -5, Codes: CodesOf(list, size)}
		from := r.IntN(len(list)) * r.IntN(2)
		expectedLow, expectedHigh, expectedSum := int64(math.MaxInt64), int64(math.MinInt64), uint64(0)
		for _, code := range list[from:] {
			expectedLow, expectedHigh = min(expectedLow, int64(code)-5), max(expectedHigh, int64(code)-5)
			expectedSum += uint64(code)
		}
		low, high, hasBounds := c.GetBounds(Span(from, len(list)))
		sum, hasSum := c.SumCodes(Span(from, len(list)))
		require.True(t, hasBounds && hasSum)
		require.Equal(t, []int64{expectedLow, expectedHigh, int64(expectedSum)}, []int64{low, high, int64(sum)},
			"seed %d", seed)
	}
}
