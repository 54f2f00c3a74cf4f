package keys_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func TestBloomFilterChangesNoMatch(t *testing.T) {
	job := &work.Job{Context: t.Context(), Account: budget.New(1 << 30).Open(), Workers: 1, Batch: 4096}
	random := rand.New(rand.NewPCG(1, 1))
	generateKeys := func(count int) []vector.Vector {
		values, nulls := make([]int64, count), make([]bool, count)
		for i := range values {
			values[i], nulls[i] = (random.Int64N(5000)-2500)<<40, random.IntN(10) == 0
		}
		return []vector.Vector{vector.New(sql.TypeOf(sql.BigInt), values, nulls)}
	}
	for _, nullEqual := range [][]bool{nil, {true}} {
		for _, rowCount := range []int{3, 700} {
			build, probe := generateKeys(rowCount), generateKeys(20_000)
			index, err := keys.NewIndex(job, rowCount, build, nullEqual)
			require.NoError(t, err)
			expectedRows, expectedIDs := index.Find(nil, probe[0].Len(), probe)
			index.AddBloomFilter(build[0])
			actualRows, actualIDs := index.Find(nil, probe[0].Len(), probe)
			require.NotEmpty(t, expectedRows)
			assert.Equal(t, expectedRows, actualRows)
			assert.Equal(t, expectedIDs, actualIDs)
		}
	}
}
