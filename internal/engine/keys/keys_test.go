package keys_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var (
	bigint  = sql.TypeOf(sql.BigInt)
	varchar = sql.TypeOf(sql.Varchar)
)

func TestKeysThatLookAlikeStayApart(t *testing.T) {
	number := func(columns ...vector.Vector) []int32 {
		return keys.NewTable(keys.Types(columns)...).Insert(nil, columns...)
	}
	assert.Equal(t, []int32{0, 1, 1}, number(vector.New(bigint, []int64{0, 0, 7}, []bool{false, true, true})))
	assert.Equal(t, []int32{0, 1}, number(vector.New(varchar, []string{"", ""}, []bool{false, true})))
	assert.Equal(t, []int32{0, 1}, number(vector.New(varchar, []string{"a|", "a"}, nil), vector.New(varchar, []string{"b", "|b"}, nil)))
	assert.Equal(t, []int32{0, 0, 1, 1}, number(vector.New(sql.TypeOf(sql.Double), []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN()}, nil)))
}

// drawKeys returns rowCount keys with a column for each stride. Sorted keys have a first column that never decreases.
func drawKeys(r *rand.Rand, rowCount int, distinct int64, strides []int64, isSorted bool) []vector.Vector {
	columns := make([]vector.Vector, len(strides))
	for c, stride := range strides {
		values, nulls := make([]int64, rowCount), make([]bool, rowCount)
		for i := range values {
			values[i], nulls[i] = (r.Int64N(distinct)-50)*stride, r.IntN(20) == 0
		}
		if isSorted && c == 0 {
			slices.Sort(values)
		}
		columns[c] = vector.New(bigint, values, nulls)
	}
	return columns
}

func formatKey(columns []vector.Vector, row int) (key string) {
	for _, v := range columns {
		if key += "|"; v.IsNull(row) {
			key += "NULL"
		} else {
			key += strconv.FormatInt(vector.Values[int64](v)[row], 10)
		}
	}
	return key
}

func drawStrides(r *rand.Rand) []int64 {
	strides := make([]int64, 1+r.IntN(3))
	for i := range strides {
		strides[i] = []int64{1, 1, 1000, 1 << 55}[r.IntN(4)]
	}
	return strides
}

func TestAnIndexFindsWhatANestedLoopFinds(t *testing.T) {
	job := &work.Job{Context: t.Context(), Account: budget.New(1 << 30).Open(), Workers: 1, Batch: 16}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		strides, distinct, isNullEqual := drawStrides(r), 1+r.Int64N(1<<r.IntN(8)), r.IntN(2) == 0
		built := drawKeys(r, r.IntN(100), distinct, strides, r.IntN(2) == 0)
		probes := drawKeys(r, 80, distinct+2, strides, false)
		index, err := keys.NewIndex(job, built[0].Len(), built, slices.Repeat([]bool{isNullEqual}, len(strides)))
		require.NoError(t, err)
		actual, expected := map[int32][]int32{}, map[int32][]int32{}
		matched, ids := index.Find(nil, probes[0].Len(), probes)
		for i, probe := range matched {
			if index.Unique() {
				actual[probe] = index.OnlyRows(nil, ids[i:i+1])
			} else {
				ranges := index.FindRanges(nil, ids[i:i+1])
				actual[probe] = ranges.Rows[ranges.Starts[0]:ranges.Ends[0]]
			}
		}
		for probe := range probes[0].Len() {
			key := formatKey(probes, probe)
			for row := range built[0].Len() {
				if key == formatKey(built, row) && (isNullEqual || !strings.Contains(key, "NULL")) {
					expected[int32(probe)] = append(expected[int32(probe)], int32(row))
				}
			}
		}
		require.Equal(t, expected, actual, "seed %d", seed)
	}
}

func TestPackedKeysKeepTheirNumbersAsRangesGrow(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		table, numbers := keys.NewTable(bigint, bigint, bigint), map[string]int32{}
		for range 12 {
			strides := []int64{1 << r.IntN(1+int(seed%57)), 1 << r.IntN(20), 1}
			columns := drawKeys(r, r.IntN(40), 1+r.Int64N(100), strides, false)
			for row, id := range table.Find(nil, columns...) {
				_, isKnown := numbers[formatKey(columns, row)]
				require.Equal(t, isKnown, id >= 0, "seed %d", seed)
			}
			for row, id := range table.Insert(nil, columns...) {
				if _, isKnown := numbers[formatKey(columns, row)]; !isKnown {
					numbers[formatKey(columns, row)] = int32(len(numbers))
				}
				require.Equal(t, numbers[formatKey(columns, row)], id, "seed %d", seed)
			}
		}
		stored := table.Keys(nil, 0, table.Len())
		for key, id := range numbers {
			require.Equal(t, key, formatKey(stored, int(id)), "seed %d", seed)
		}
	}
}

func TestATableNumbersKeysAsAMapDoes(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 1))
		types := [][]sql.Type{{bigint}, {varchar}, {bigint, varchar}}[seed%3]
		table, want, distinct := keys.NewTable(types...), map[int64]int32{}, []int64{40, 400_000}[seed/3]
		for range 40 {
			n := 1 + r.IntN(int(distinct/50)+100)
			numbers, texts, nulls, ids := make([]int64, n), make([]string, n), make([]bool, n), make([]int32, n)
			for i := range n {
				key := r.Int64N(distinct) - 1
				if _, known := want[key]; !known {
					want[key] = int32(len(want))
				}
				numbers[i], nulls[i], ids[i] = max(key, 0), key < 0, want[key]
				texts[i] = strings.TrimPrefix(strconv.FormatInt(numbers[i], 10), "0")
			}
			columns := []vector.Vector{vector.New(bigint, numbers, nulls), vector.New(varchar, texts, nulls)}[vector.Bit(types[0].Equal(varchar)):][:len(types)]
			require.Equal(t, ids, table.Insert(nil, columns...), "seed %d", seed)
			require.Equal(t, ids, table.Find(nil, columns...), "seed %d", seed)
		}
		require.Equal(t, vector.Sequence(nil, len(want)), table.Find(nil, table.Keys(nil, 0, table.Len())...), "seed %d", seed)
	}
}
