package window

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A frameAggregator feeds a window's rows to an aggregate.
type frameAggregator struct {
	call
	args   []vector.Vector
	passes []bool // the FILTER, or nil
	meter  budget.Meter
}

func (c call) newFrameAggregator() *frameAggregator {
	f := &frameAggregator{call: c, meter: c.job.Account.Meter()}
	for _, arg := range c.Args {
		f.args = append(f.args, c.operand(arg))
	}
	if c.Filter != nil {
		filter := c.operand(c.Filter)
		f.passes = slices.Clone(vector.Values[bool](filter))
		for row, null := range filter.Nulls {
			f.passes[row] = f.passes[row] && !null
		}
	}
	return f
}

// coversPartition reports whether the frame of every row is its whole partition.
func coversPartition(c *plan.WindowCall, isOrdered bool) bool {
	allPeers := !isOrdered && c.Unit != sql.RowsFrame && c.End.Kind == sql.CurrentRow
	return c.Start.Kind == sql.UnboundedPreceding && (c.End.Kind == sql.UnboundedFollowing || allPeers)
}

// computeTotals aggregates unsorted rows by partition, and links each row to its partition's result.
func (r *Rows) computeTotals(of *plan.WindowCall, input func(*plan.Expr) *column.Column) (*column.Column, error) {
	ids, count := r.unsorted.IDs, r.unsorted.Size
	f := call{WindowCall: of, job: r.job, n: len(ids), input: input}.newFrameAggregator()
	defer f.meter.Release()
	totals, err := f.aggregatePartitions(ids, count)
	if err != nil {
		return nil, err
	}
	links := column.CodesOf(ids, count)
	return column.Plain(totals).Through(links), r.job.Account.Charge(totals.Bytes() + links.Bytes())
}

func (c call) aggregate() (vector.Vector, error) {
	f := c.newFrameAggregator()
	defer f.meter.Release()
	if coversPartition(c.WindowCall, len(c.directions) > 0) {
		totals, err := f.aggregatePartitions(c.partitions.of, len(c.partitions.starts)-1)
		if err != nil {
			return totals, err
		}
		return totals.Take(nil, c.partitions.of), nil
	}
	starts, ends, err := c.frames()
	switch {
	case err != nil:
		return vector.Vector{}, err
	case c.Func.Holistic || c.Func.Ordered:
		return f.frameByFrame(starts, ends)
	case c.Start.Kind == sql.UnboundedPreceding && c.Func.Chains:
		return f.running(starts, ends)
	default:
		return f.byTree(starts, ends)
	}
}

func (f *frameAggregator) newState(groups int) aggregate.State {
	state := f.Func.New()
	state.Grow(groups)
	return state
}

// add folds the rows from first on into the given groups.
func (f *frameAggregator) add(state aggregate.State, first int, groups []int32) error {
	return f.job.InOrder(len(groups), func(a *vector.Arena, from, to int) error {
		into, args := &aggregate.Groups{IDs: groups[from:to]}, vector.SliceAll(f.args, first+from, first+to)
		if f.passes != nil {
			places := vector.Where(a, f.passes[first+from:first+to], true)
			into, args = into.Pick(a, places), vector.TakeAll(a, args, places)
		}
		f.Func.Add(a, state, into, args)
		return f.meter.Set(3 * state.Bytes()) // a tree's levels and results take twice as much again
	})
}

func (f *frameAggregator) aggregatePartitions(ids []int32, count int) (vector.Vector, error) {
	state := f.newState(count)
	if err := f.add(state, 0, ids); err != nil {
		return vector.Vector{}, err
	}
	return state.Finish(f.job, vector.Sequence(nil, count))
}

// running serves frames that start with their partition: each row's summary takes in the one before.
func (f *frameAggregator) running(starts, ends []int32) (vector.Vector, error) {
	state, all := f.newState(f.n+1), vector.Sequence(nil, f.n)
	if err := f.add(state, 0, all); err != nil {
		return vector.Vector{}, err
	}
	for i, first := range f.partitions.starts[:len(f.partitions.starts)-1] {
		rows := all[first:f.partitions.starts[i+1]]
		state.Merge(state, rows[:len(rows)-1], rows[1:])
	}
	for row, end := range ends {
		if ends[row] = end - 1; end == starts[row] {
			ends[row] = int32(f.n) // a group without rows
		}
	}
	return state.Finish(f.job, ends)
}

// byTree builds each frame from summaries of 1, 2, 4, ... rows, of which it needs at most two of each size.
func (f *frameAggregator) byTree(starts, ends []int32) (vector.Vector, error) {
	all := vector.Sequence(nil, f.n)
	level, results := f.newState(f.n), f.newState(f.n)
	if err := f.add(level, 0, all); err != nil {
		return vector.Vector{}, err
	}
	from, to := make([]int32, 0, 2*f.n), make([]int32, 0, 2*f.n)
	for size, open := f.n, true; open; size = (size + 1) / 2 {
		from, to, open = from[:0], to[:0], false
		for row, start := range starts {
			end := ends[row]
			if start < end && start%2 == 1 {
				from, to, start = append(from, start), append(to, int32(row)), start+1
			}
			if start < end && end%2 == 1 {
				from, to, end = append(from, end-1), append(to, int32(row)), end-1
			}
			starts[row], ends[row], open = start/2, end/2, open || start < end
		}
		results.Merge(level, from, to)
		if err := f.job.Context.Err(); err != nil {
			return vector.Vector{}, err
		}
		above := f.newState((size + 1) / 2)
		for i := range to[:size] {
			to[:size][i] = int32(i / 2)
		}
		above.Merge(level, all[:size], to[:size])
		level = above
	}
	return results.Finish(f.job, all)
}

// frameByFrame serves the functions whose summaries cannot be combined. Rows with the same frame share the work.
func (f *frameAggregator) frameByFrame(starts, ends []int32) (vector.Vector, error) {
	out, only, size := vector.Empty(f.Col.Type), make([]int32, f.n), int64(0)
	var v vector.Vector
	for row, start := range starts {
		if row == 0 || start != starts[row-1] || ends[row] != ends[row-1] {
			state := f.newState(1)
			err := f.add(state, int(start), only[:ends[row]-start])
			if err == nil {
				v, err = state.Finish(f.job, only[:1])
			}
			if err != nil {
				return v, err
			}
			size += v.Bytes()
			if err := f.meter.Set(size); err != nil {
				return v, err
			}
		}
		out.Append(v)
	}
	return out, nil
}
