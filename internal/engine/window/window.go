// Package window computes window functions.
package window

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// BytesPerRow is about the memory that arranging rows and computing a call take.
const BytesPerRow = order.BytesPerRow + 48

// sectionBatches is the least number of batches in a section.
const sectionBatches = 2

// Rows is a window's rows in order. Goroutines may share it.
type Rows struct {
	job        *work.Job
	keys       []vector.Vector
	directions []order.Direction
	sorted     []int32                       // the input's row at each place
	begins     []bool                        // whether a partition begins at each place
	cuts       []int                         // each section's first place, and then the number of rows
	places     func() (*column.Codes, error) // the place of each row of the input
	// unsorted, if not nil, is each row's partition. The rows are then not sorted, and every call is a total.
	unsorted        *order.DenseKey
	usesWindowOrder bool
}

// Arrange sorts n rows by partition and then by the keys, as far as the calls of w need.
func Arrange(job *work.Job, w *plan.Window, n int, partition, keys []vector.Vector) (r *Rows, err error) {
	r = &Rows{job: job, keys: keys, directions: w.Order.Directions}
	dense, err := order.NewDenseKey(job, n, partition, false)
	if err != nil {
		return nil, err
	}
	needsOrder := func(of *plan.WindowCall) bool { return of.Func == nil || !coversPartition(of, false) }
	if dense != nil && len(keys) == 0 && !slices.ContainsFunc(w.Calls, needsOrder) {
		r.unsorted = dense
		return r, nil
	}
	r.begins, r.places = make([]bool, n), sync.OnceValues(r.invert)
	if err := r.sort(dense, partition); err != nil {
		return nil, err
	}
	for place := 0; place < n; place++ {
		if place == 0 || r.begins[place] {
			r.begins[place], r.cuts = true, append(r.cuts, place)
			place += sectionBatches*job.Batch - 1
		}
	}
	r.cuts = append(r.cuts, n)
	return r, nil
}

// sort sets sorted and begins. dense may be nil. Where the keys alone sort quickly, a counting sort by partition
// follows.
func (r *Rows) sort(dense *order.DenseKey, partition []vector.Vector) (err error) {
	n := len(r.begins)
	isSorted, isReversed := order.CheckOrder(r.keys[:min(len(r.keys), 1)], r.directions)
	if dense != nil && (isSorted || isReversed || dense.Size == 1) {
		var byKeys, starts []int32
		if !isSorted || len(r.keys) > 1 {
			if byKeys, err = order.Sort(r.job, n, n, r.keys, r.directions); err != nil {
				return err
			}
		}
		r.sorted, starts, err = dense.SortRows(r.job, byKeys)
		for _, start := range starts {
			if int(start) < n {
				r.begins[start] = true
			}
		}
		return err
	}
	directions := slices.Concat(make([]order.Direction, len(partition)), r.directions)
	if r.sorted, err = order.Sort(r.job, n, n, slices.Concat(partition, r.keys), directions); err != nil {
		return err
	}
	return markChanges(r.job, r.begins, r.sorted, partition)
}

// UseWindowOrder makes Compute give its values in the window's order, which saves permuting them back. It returns the
// input's row at each position, or nil if that is the input's own order.
func (r *Rows) UseWindowOrder() []int32 {
	r.usesWindowOrder = true
	return r.sorted
}

func (r *Rows) invert() (*column.Codes, error) {
	places := vector.Make[int32](len(r.sorted))
	err := r.job.Scan(r.job.Workers, len(places), func(_ *work.Worker, _, from, to int) error {
		for i, row := range r.sorted[from:to] {
			places[row] = int32(from + i)
		}
		return nil
	})
	return column.CodesOf(places, len(places)), err
}

// A call is a window call on one section: some whole partitions, which are few enough to stay in
// the processor's cache unless one is large. Its methods count rows from the section's start.
type call struct {
	*plan.WindowCall
	job        *work.Job
	n          int
	sorted     []int32
	directions []order.Direction
	partitions runs
	peers      func() runs // rows of a partition that tie
	input      func(*plan.Expr) *column.Column
}

// eachSection runs a call on the sections, on all cores.
func (r *Rows) eachSection(of *plan.WindowCall, input func(*plan.Expr) *column.Column, do func(c call, section int) error) error {
	err := r.job.Run(r.job.Workers, len(r.cuts)-1, func(_ *work.Worker, i int) error {
		sorted, begins := r.sorted[r.cuts[i]:r.cuts[i+1]], r.begins[r.cuts[i]:r.cuts[i+1]]
		peers := sync.OnceValue(func() runs {
			marks := slices.Clone(begins)
			_ = markChanges(r.job, marks, sorted, r.keys) // The only error is the context's, which is reported below.
			return runsOf(marks)
		})
		return do(call{of, r.job, len(sorted), sorted, r.directions, runsOf(begins), peers, input}, i)
	})
	return cmp.Or(err, r.job.Context.Err())
}

// operand returns an operand's values in the window's order.
func (c call) operand(e *plan.Expr) vector.Vector {
	if e.Op == plan.Const {
		return e.Value.Repeat(nil, c.n)
	}
	return c.input(e).Read(nil, column.Rows{N: c.n, List: c.sorted})
}

// Compute returns a call's value for each row, in the order of the input, as input gives each of
// the call's operands that is no constant.
func (r *Rows) Compute(of *plan.WindowCall, input func(*plan.Expr) *column.Column) (*column.Column, error) {
	if r.unsorted != nil {
		return r.computeTotals(of, input)
	}
	if of.Func == nil && of.Name != "ntile" && len(of.Args) > 0 {
		return r.link(of, input)
	}
	pieces := make([]vector.Vector, len(r.cuts)-1)
	err := r.eachSection(of, input, func(c call, i int) (err error) {
		switch {
		case of.Func != nil:
			pieces[i], err = c.aggregate()
		case of.Name == "ntile":
			pieces[i], err = c.ntile()
		default:
			pieces[i] = c.rank()
		}
		if err != nil {
			return err
		}
		return r.job.Account.Charge(pieces[i].Bytes())
	})
	if err != nil {
		return nil, err
	}
	if len(pieces) != 1 {
		pieces = []vector.Vector{vector.Concat(of.Col.Type, pieces)}
	}
	if r.usesWindowOrder {
		return column.Plain(pieces[0]), nil
	}
	places, err := r.places()
	return column.Plain(pieces[0]).Through(places), err
}

func invalid(message string) error { return sql.Errorf(sql.CodeInvalid, sql.Pos{}, "%s", message) }
