package aggregate

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// Groups gives the group of each row of a batch.
type Groups struct {
	IDs []int32
	// IsUniform promises that all IDs are equal.
	IsUniform bool
	// Weights, if not nil, is how many times each row counts. The function must accept weights.
	Weights []int64

	sizes []int64
	// summed is the values whose totals by group are sums, so that sum and avg of one argument add it once.
	summed []summedValues
	// nonNull is the subsets that dropNulls has made, so that aggregates of one argument share them.
	nonNull []*nonNullRows
}

type nonNullRows struct {
	nulls   *bool
	indexes []int32
	groups  *Groups
	// taken is values at indexes.
	values, taken vector.Vector
}

// dropNulls returns the groups and args of the rows that nulls does not mark.
func (g *Groups) dropNulls(a *vector.Arena, nulls []bool, args []vector.Vector) (*Groups, []vector.Vector) {
	i := slices.IndexFunc(g.nonNull, func(rows *nonNullRows) bool { return rows.nulls == &nulls[0] })
	if i < 0 {
		i, g.nonNull = len(g.nonNull), append(g.nonNull,
			&nonNullRows{nulls: &nulls[0], indexes: vector.Where(a, nulls, false)})
	}
	rows := g.nonNull[i]
	if len(rows.indexes) == len(nulls) {
		return g, args
	}
	if rows.groups == nil {
		rows.groups = g.Pick(a, rows.indexes)
	}
	if len(args) > 1 {
		return rows.groups, vector.TakeAll(a, args, rows.indexes)
	}
	if !args[0].SharesValues(rows.values) {
		rows.values, rows.taken = args[0], args[0].Take(a, rows.indexes)
	}
	return rows.groups, []vector.Vector{rows.taken}
}

type summedValues struct {
	first *int64
	sums  []int64
}

// Pick returns the groups of the rows at the given indexes.
func (g *Groups) Pick(a *vector.Arena, indexes []int32) *Groups {
	picked := &Groups{IDs: g.IDs[:len(indexes)], IsUniform: g.IsUniform}
	if !g.IsUniform {
		picked.IDs = vector.Gather(a, g.IDs, indexes)
	}
	if g.Weights != nil {
		picked.Weights = vector.Gather(a, g.Weights, indexes)
	}
	return picked
}

// With few groups, neighbouring rows often add to the same total, and each must wait for the last.
// So a batch adds its rows in turn to several lanes of totals.
const (
	lanes     = 4
	fewGroups = 64
)

type laneTotals [fewGroups][lanes]int64

func (t *laneTotals) sums(a *vector.Arena, count int) []int64 {
	sums := vector.Alloc[int64](a, count)
	for group := range sums {
		sums[group] = t[group][0] + t[group][1] + t[group][2] + t[group][3]
	}
	return sums
}

// Sizes returns the number of rows in each of count groups, or nil unless they are few and the rows many.
func (g *Groups) Sizes(a *vector.Arena, count int) []int64 {
	switch ids := g.IDs; {
	case g.sizes != nil:
	case count <= fewGroups && len(ids) >= fewGroups*lanes:
		var t laneTotals
		for ; len(ids) >= lanes; ids = ids[lanes:] {
			t[ids[0]&(fewGroups-1)][0]++
			t[ids[1]&(fewGroups-1)][1]++
			t[ids[2]&(fewGroups-1)][2]++
			t[ids[3]&(fewGroups-1)][3]++
		}
		for _, id := range ids {
			t[id][0]++
		}
		g.sizes = t.sums(a, count)
	}
	return g.sizes
}

// A batch of at most 2^smallBits values, each of a size under 2^(62-smallBits), cannot overflow.
const (
	smallBits = 13
	smallBias = 1 << (62 - smallBits)
)

// sum returns the total of values in each of count groups, which must be few, or nil if the values are too large to add
// unchecked.
func (g *Groups) sum(a *vector.Arena, values []int64, count int) []int64 {
	for _, known := range g.summed {
		if known.first == &values[0] {
			return known.sums
		}
	}
	sums := sumInLanes(a, g.IDs, values, count)
	g.summed = append(g.summed, summedValues{&values[0], sums})
	return sums
}

func sumInLanes(a *vector.Arena, ids []int32, values []int64, count int) []int64 {
	var (
		t    laneTotals
		bits int64
		n    = len(values)
	)
	for ; len(values) >= lanes && len(ids) >= lanes; ids, values = ids[lanes:], values[lanes:] {
		t[ids[0]&(fewGroups-1)][0] += values[0]
		t[ids[1]&(fewGroups-1)][1] += values[1]
		t[ids[2]&(fewGroups-1)][2] += values[2]
		t[ids[3]&(fewGroups-1)][3] += values[3]
		bits |= (values[0] + smallBias) | (values[1] + smallBias) | (values[2] + smallBias) | (values[3] + smallBias)
	}
	for i, value := range values {
		t[ids[i]][0] += value
		bits |= value + smallBias
	}
	if uint64(bits) >= 2*smallBias || n > 1<<smallBits {
		return nil
	}
	return t.sums(a, count)
}
