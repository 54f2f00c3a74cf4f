package aggregate

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

func TestCodePairsCountAcrossCompactionAndMerge(t *testing.T) {
	const groupCount, batchRows = 50, 4096
	for _, null := range []int{300, 100_000} {
		r, states := rand.New(rand.NewPCG(uint64(null), 0)), []CodeCounter{NewCodePairs(null), NewCodePairs(null)}
		seen, expected := map[[2]int32]bool{}, make([]int64, groupCount)
		// The second state numbers the groups in reverse.
		for batch := range 3 * minBufferedPairs / batchRows {
			groups, codes := make([]int32, batchRows), make([]int32, batchRows)
			for i := range codes {
				group, code := r.Int32N(groupCount), r.Int32N(int32(null)+1)
				expected[group] += int64(vector.Bit(int(code) != null && !seen[[2]int32{group, code}]))
				seen[[2]int32{group, code}], codes[i] = true, code
				groups[i] = []int32{group, groupCount - 1 - group}[batch%2]
			}
			states[batch%2].Grow(groupCount)
			states[batch%2].AddCodes(nil, groups, codes)
		}
		from, to := vector.Sequence(nil, groupCount), make([]int32, groupCount)
		for i := range to {
			to[i] = int32(groupCount - 1 - i)
		}
		states[0].Merge(states[1], from, to)
		actual, err := states[0].Finish(&work.Job{Context: t.Context(), Workers: 2}, from)
		require.NoError(t, err)
		require.Equal(t, expected, vector.Values[int64](actual))
	}
}
