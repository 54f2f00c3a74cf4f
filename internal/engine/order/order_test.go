package order_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func drawn[T vector.Element](r *rand.Rand, kind sql.Kind, n int, choices ...T) vector.Vector {
	values, nulls := make([]T, n), make([]bool, n)
	for i := range values {
		values[i], nulls[i] = choices[r.IntN(len(choices))], r.IntN(8) == 0
	}
	return vector.New(sql.TypeOf(kind), values, nulls)
}

// byComparing is a stable comparison sort.
func byComparing(n int, columns []vector.Vector, directions []order.Direction) []int32 {
	rows := vector.Sequence(nil, n)
	slices.SortStableFunc(rows, func(i, j int32) int {
		for c, v := range columns {
			sign := (vector.Bit(v.Nulls[i]) - vector.Bit(v.Nulls[j])) * (1 - 2*vector.Bit(directions[c].NullsFirst))
			if !v.Nulls[i] && !v.Nulls[j] {
				sign = vector.Comparer(nil, v, v)(int(i), int(j)) * (1 - 2*vector.Bit(directions[c].Desc))
			}
			if sign != 0 {
				return sign
			}
		}
		return 0
	})
	return rows
}

func TestSortAgreesWithAStableComparisonSort(t *testing.T) {
	long := strings.Repeat("x", 80)
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := r.IntN(700)
		if seed == 0 {
			n = 40_000 // enough to be shared among workers
		}
		columns := []vector.Vector{
			drawn[int64](r, sql.BigInt, n, math.MinInt64, -1, 0, 1, 300, 70_000, math.MaxInt64),
			drawn(r, sql.Double, n, math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 2, math.Inf(1), math.NaN()),
			drawn(r, sql.Varchar, n, "", "a", "a\x00", "abcdefg", "abcdefg\x00", "abcdefgh", "é", long, long+"a"),
			drawn(r, sql.Boolean, n, true, false),
			drawn(r, sql.Interval, n, vector.Interval{Months: 1}, vector.Interval{Days: 30}, vector.Interval{Micros: -1}),
		}
		r.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		columns = columns[:1+r.IntN(3)]
		directions := make([]order.Direction, len(columns))
		for i := range directions {
			directions[i] = order.Direction{Desc: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
		}
		want := byComparing(n, columns, directions)
		limit := r.IntN(2*n + 1)
		got, err := order.Sort(&work.Job{Context: t.Context(), Workers: 2, Batch: 64}, n, limit, columns, directions)
		require.NoError(t, err)
		require.Equal(t, want[:min(n, limit)], got, "seed %d", seed)
	}
}

func TestSelectAgreesWithSorting(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		values, distinct := make([]int64, 1+r.IntN(2000)), 1+r.Int64N(1<<r.IntN(12))
		for i := range values {
			values[i] = r.Int64N(distinct)
		}
		place, want := r.IntN(len(values)), slices.Sorted(slices.Values(values))
		order.Select(values, place)
		require.Equal(t, want[place], values[place], "seed %d", seed)
		slices.Sort(values[:place])
		slices.Sort(values[place:])
		require.Equal(t, want, values, "seed %d", seed)
	}
}

func TestPackedKeysKeepTheOrder(t *testing.T) {
	job := &work.Job{Context: t.Context(), Workers: 1, Batch: 3}
	values := []int64{0, 1, 2, -1, 1 << 30, 1<<30 + 1, 1 << 62, math.MaxInt64 - 1, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 12).Draw(t, "rows")
		keys, directions := make([]vector.Vector, 3), make([]order.Direction, 3)
		for i := range keys {
			value := rapid.SampledFrom(values[:rapid.IntRange(1, len(values)).Draw(t, "spread")])
			keys[i] = vector.New(sql.TypeOf(sql.BigInt), rapid.SliceOfN(value, n, n).Draw(t, "values"), rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "nulls"))
			directions[i] = rapid.Make[order.Direction]().Draw(t, "direction")
		}
		got, err := order.Sort(job, n, n, keys, directions)
		require.NoError(t, err)
		require.Equal(t, byComparing(n, keys, directions), got)
	})
}

func TestSortAgreesWithAStableComparisonSortOnDenseAndPresortedKeys(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		n, columns, directions := r.IntN(300), make([]vector.Vector, 1+r.IntN(2)), []order.Direction{}
		for c := range columns {
			values, shape := make([]int64, n), r.IntN(4)
			for i := range values {
				values[i] = int64([]int{i, -i, i / 3, r.IntN(40) - 20}[shape])
			}
			columns[c] = vector.New(sql.TypeOf(sql.BigInt), values, make([]bool, n))
			directions = append(directions, order.Direction{Desc: r.IntN(2) == 0})
			sorted := slices.Clone(values)
			order.SortNumbers(sorted)
			require.True(t, slices.Equal(slices.Sorted(slices.Values(values)), sorted), "seed %d", seed)
		}
		actual, err := order.Sort(&work.Job{Context: t.Context(), Workers: 2, Batch: 64}, n, n, columns, directions)
		require.NoError(t, err)
		require.Equal(t, byComparing(n, columns, directions), actual, "seed %d", seed)
	}
}
