package window

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/spill"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Stream is a window's rows on disk, sorted by partition and order. Goroutines may share it.
type Stream struct {
	Job   *work.Job
	Spool spill.Spool
	// PartitionKeys and OrderKeys are indexes of the spool's columns.
	PartitionKeys, OrderKeys []int
	Directions               []order.Direction
	// FindOperand returns the index of the column for an operand that is not a constant.
	FindOperand func(*plan.Expr) int
}

// CanStream reports whether a call can be computed in bounded memory, whatever the size of a partition.
func CanStream(call *plan.WindowCall) bool {
	_, isLocal := measureReach(call)
	return isRank(call) || isCumulative(call) || isLocal
}

// Compute yields the value of a call that CanStream for each row, in order and a batch at a time.
func (s *Stream) Compute(w *work.Worker, call *plan.WindowCall, yield func(vector.Vector) error) error {
	switch reach, _ := measureReach(call); {
	case isRank(call):
		return s.computeRank(w, call, yield)
	case isCumulative(call):
		return s.computeCumulative(w, call, yield)
	default:
		return s.computeLocal(w, call, reach, yield)
	}
}

func isRank(call *plan.WindowCall) bool {
	return call.Func == nil && (call.Name == "row_number" || call.Name == "rank" || call.Name == "dense_rank")
}

// isCumulative reports an aggregate from the partition's start to the current row, its last peer or the partition's
// end.
func isCumulative(call *plan.WindowCall) bool {
	return call.Func != nil && call.Func.Chains && !call.Func.Holistic && !call.Func.Ordered &&
		call.Start.Kind == sql.UnboundedPreceding &&
		(call.End.Kind == sql.CurrentRow || call.End.Kind == sql.UnboundedFollowing)
}

// maxReach bounds the overlap of the chunks in computeLocal.
const maxReach = 1 << 13

// measureReach returns how many rows before or after the current one a call reads, if that is a small constant.
func measureReach(call *plan.WindowCall) (reach int, ok bool) {
	var offsets []*plan.Expr
	switch {
	case call.Func == nil && (call.Name == "lag" || call.Name == "lead"):
		offsets, ok = call.Args[1:2], !call.IgnoreNulls
	case call.Unit == sql.RowsFrame && (call.Func != nil || len(call.Args) > 1):
		ok = call.Start.Kind != sql.UnboundedPreceding && call.End.Kind != sql.UnboundedFollowing
		offsets = slices.DeleteFunc([]*plan.Expr{call.Start.Value, call.End.Value}, func(e *plan.Expr) bool {
			return e == nil
		})
	}
	for _, offset := range offsets {
		if offset.Op != plan.Const || offset.IsNullConst() {
			return 0, false
		}
		value := vector.Values[int64](offset.Value)[0]
		ok, reach = ok && -maxReach <= value && value <= maxReach, max(reach, int(value), -int(value))
	}
	return reach, ok
}

// A sortedBatch is consecutive rows, with marks on those that start a partition and those that start a peer group.
type sortedBatch struct {
	columns                      []vector.Vector
	startsPartition, startsPeers []bool
}

func (s *Stream) scan(w *work.Worker, yield func(sortedBatch) error) error {
	var previous []vector.Vector
	reader := s.Spool.NewReader()
	return s.Job.Batches(w, 0, int(s.Spool.CountRows()), func(from, to int) error {
		columns, err := reader.Read(to - from)
		if err != nil {
			return err
		}
		b := sortedBatch{columns: columns, startsPartition: make([]bool, to-from)}
		b.startsPartition[0] = previous == nil
		markKeyChanges(w.Arena, b.startsPartition, previous, columns, s.PartitionKeys)
		b.startsPeers = slices.Clone(b.startsPartition)
		markKeyChanges(w.Arena, b.startsPeers, previous, columns, s.OrderKeys)
		previous = vector.SliceAll(columns, to-from-1, to-from)
		return yield(b)
	})
}

// markKeyChanges marks each row whose keys differ from those of the row before. previous is one row, or nil.
func markKeyChanges(a *vector.Arena, marks []bool, previous, columns []vector.Vector, keys []int) {
	for _, key := range keys {
		v := columns[key]
		if previous != nil {
			marks[0] = marks[0] || newDifferenceTest(a, previous[key], v)(0, 0)
		}
		differs := newDifferenceTest(a, v, v)
		for i := 1; i < len(marks); i++ {
			marks[i] = marks[i] || differs(i-1, i)
		}
	}
}

func newDifferenceTest(a *vector.Arena, x, y vector.Vector) func(i, j int) bool {
	compare := vector.Comparer(a, x, y)
	return func(i, j int) bool { return x.IsNull(i) != y.IsNull(j) || !x.IsNull(i) && compare(i, j) != 0 }
}

func (s *Stream) computeRank(w *work.Worker, call *plan.WindowCall, yield func(vector.Vector) error) error {
	var rowNumber, rank, denseRank int64
	result := map[string]*int64{"row_number": &rowNumber, "rank": &rank, "dense_rank": &denseRank}[call.Name]
	return s.scan(w, func(b sortedBatch) error {
		values := vector.Alloc[int64](w.Arena, len(b.startsPeers))
		for i := range values {
			if b.startsPartition[i] {
				rowNumber, denseRank = 0, 0
			}
			if rowNumber++; b.startsPeers[i] {
				rank, denseRank = rowNumber, denseRank+1
			}
			values[i] = *result
		}
		return yield(vector.New(call.Col.Type, values, nil))
	})
}

// An accumulator computes a cumulative aggregate. Consecutive rows with the same frame are one group, whose value is
// yielded for each of its rows once the next group starts.
type accumulator struct {
	*Stream
	worker *work.Worker
	call   *plan.WindowCall
	yield  func(vector.Vector) error

	state     aggregate.State // of the latest batch
	rowCounts []int           // of each group in state; the last group is still open
}

func (s *Stream) computeCumulative(w *work.Worker, call *plan.WindowCall, yield func(vector.Vector) error) error {
	c := &accumulator{Stream: s, worker: w, call: call, yield: yield, state: call.Func.New(), rowCounts: []int{0}}
	c.state.Grow(1)
	if err := s.scan(w, c.addBatch); err != nil {
		return err
	}
	return c.yieldGroups(len(c.rowCounts)-1, len(c.rowCounts))
}

func (c *accumulator) addBatch(b sortedBatch) error {
	a, rowCount, open := c.worker.Arena, len(b.startsPeers), len(c.rowCounts)-1
	startsGroup := b.startsPeers
	if c.call.End.Kind == sql.UnboundedFollowing {
		startsGroup = b.startsPartition
	} else if c.call.Unit == sql.RowsFrame {
		startsGroup = vector.Filled(a, rowCount, true)
	}
	// Group 0 continues the open group. Each later group of a partition also takes the state of the one before.
	groups, rowCounts := &aggregate.Groups{IDs: make([]int32, rowCount)}, []int{c.rowCounts[open]}
	var earlier, later []int32
	for i := range groups.IDs {
		if last := int32(len(rowCounts) - 1); startsGroup[i] {
			if rowCounts = append(rowCounts, 0); !b.startsPartition[i] {
				earlier, later = append(earlier, last), append(later, last+1)
			}
		}
		groups.IDs[i] = int32(len(rowCounts) - 1)
		rowCounts[len(rowCounts)-1]++
	}
	state := c.call.Func.New()
	state.Grow(len(rowCounts))
	state.Merge(c.state, []int32{int32(open)}, []int32{0})
	args := make([]vector.Vector, len(c.call.Args))
	for i, arg := range c.call.Args {
		args[i] = c.readOperand(b, arg)
	}
	if c.call.Filter != nil {
		filter := c.readOperand(b, c.call.Filter)
		rows := vector.Where(a, vector.Values[bool](filter), true)
		if filter.Nulls != nil {
			rows = vector.WithoutNulls(rows, filter.Nulls)
		}
		groups, args = groups.Pick(a, rows), vector.TakeAll(a, args, rows)
	}
	c.call.Func.Add(a, state, groups, args)
	state.Merge(state, earlier, later)
	c.state, c.rowCounts = state, rowCounts
	return c.yieldGroups(0, len(rowCounts)-1)
}

func (c *accumulator) readOperand(b sortedBatch, e *plan.Expr) vector.Vector {
	if e.Op == plan.Const {
		return e.Value.Repeat(c.worker.Arena, len(b.startsPeers))
	}
	return b.columns[c.FindOperand(e)]
}

// yieldGroups yields the value of each group from index first up to end, once for each of its rows.
func (c *accumulator) yieldGroups(first, end int) error {
	values, err := c.state.Finish(c.Job, vector.Sequence(nil, end)[first:])
	if err != nil {
		return err
	}
	remaining, total, group := slices.Clone(c.rowCounts[first:end]), 0, 0
	for _, count := range remaining {
		total += count
	}
	return c.Job.Batches(c.worker, 0, total, func(from, to int) error {
		rows := vector.Alloc[int32](c.worker.Arena, to-from)
		for i := range rows {
			for remaining[group] == 0 {
				group++
			}
			rows[i], remaining[group] = int32(group), remaining[group]-1
		}
		return c.yield(values.Take(c.worker.Arena, rows))
	})
}

// computeLocal runs the in-memory operator on chunks that overlap by reach rows at each end.
func (s *Stream) computeLocal(w *work.Worker, call *plan.WindowCall, reach int, yield func(vector.Vector) error) error {
	reader, chunkRows := s.Spool.NewReader(), max(s.Job.Batch, 4*reach)
	var chunk []vector.Vector
	for first, isLast := 0, false; !isLast; { // the rows of chunk before first have been yielded
		added, err := reader.Read(chunkRows)
		if err != nil {
			return err
		}
		isLast = added[0].Len() < chunkRows
		for i := range chunk {
			added[i] = vector.Concat(added[i].Type, []vector.Vector{chunk[i], added[i]})
		}
		rowCount := added[0].Len()
		end := rowCount - reach*vector.Bit(!isLast)
		if first < end {
			if err := s.computeChunk(w, call, added, first, end, yield); err != nil {
				return err
			}
		}
		start := max(end-reach, 0)
		chunk, first = vector.SliceAll(added, start, rowCount), end-start
	}
	return nil
}

// computeChunk yields the values of the rows of columns from index first up to end.
func (s *Stream) computeChunk(
	w *work.Worker, call *plan.WindowCall, columns []vector.Vector, first, end int, yield func(vector.Vector) error,
) error {
	job := *s.Job
	job.Account, job.Workers = job.Account.OpenChild(job.Account.Limit()), 1
	defer job.Account.Close()
	pickColumns := func(indexes []int) (picked []vector.Vector) {
		for _, index := range indexes {
			picked = append(picked, columns[index])
		}
		return picked
	}
	window := &plan.Window{Order: plan.Ordering{Directions: s.Directions}, Calls: []*plan.WindowCall{call}}
	rows, err := Arrange(&job, window, columns[0].Len(), pickColumns(s.PartitionKeys), pickColumns(s.OrderKeys))
	if err != nil {
		return err
	}
	result, err := rows.Compute(call, func(e *plan.Expr) *column.Column {
		return column.Plain(columns[s.FindOperand(e)])
	})
	if err != nil {
		return err
	}
	return job.Batches(w, first, end, func(from, to int) error {
		return yield(result.Read(w.Arena, column.Span(from, to)))
	})
}
