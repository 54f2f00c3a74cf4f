package exec

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
)

// reorderInterval is the number of batches between two sorts of a conjunction by observed selectivity.
const reorderInterval = 16

// checkStatistics counts the rows that a general check has received and passed.
type checkStatistics struct{ inputRows, outputRows atomic.Int64 }

// estimateCost returns the work for one row of e, relative to a test of stored codes.
func estimateCost(e *plan.Expr) float64 {
	cost := 1.0
	if e.Op == plan.Call {
		cost = float64(max(e.Func.Cost, 1))
	}
	for _, arg := range e.Args {
		cost += estimateCost(arg)
	}
	return cost
}

// newReorderer returns a function that gives the order in which to apply cs to the next batch. Checks that cannot fail
// are sorted by rows removed for each unit of work, as observed so far. Fallible checks stay last, in their own order,
// so they receive the same rows in any case. Goroutines may share the function.
func (cs checks) newReorderer() func() checks {
	count := slices.IndexFunc(cs, func(c *check) bool { return c.isFallible })
	if count < 0 {
		count = len(cs)
	}
	if count < 2 || !slices.ContainsFunc(cs[:count], func(c *check) bool { return c.general != nil }) {
		return func() checks { return cs }
	}
	for _, c := range cs[:count] {
		if c.general != nil {
			c.statistics = new(checkStatistics)
		}
	}
	var (
		current    atomic.Pointer[checks]
		batchCount atomic.Int64
	)
	current.Store(&cs)
	return func() checks {
		if batchCount.Add(1)%reorderInterval == 3 {
			sorted, gains := slices.Clone(cs), make(map[*check]float64, count)
			for _, c := range cs[:count] {
				gains[c] = c.gain()
			}
			slices.SortStableFunc(sorted[:count], func(x, y *check) int { return cmp.Compare(gains[y], gains[x]) })
			current.Store(&sorted)
		}
		return *current.Load()
	}
}
