package exec

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A batch is some rows on their way through a pipeline. It holds row numbers, not values: one list
// for the source, and one for each relation joined or set of columns computed since.
type batch struct {
	n      int
	morsel int // orders batches as the source does
	parts  []partRows
	known  []knownValue
	// parent, if not nil, has these rows at parentRows, so that its known values need not be computed again.
	parent     *batch
	parentRows []int32
}

type partRows struct {
	rows    column.Rows
	vectors []vector.Vector // of a computed part
}

func newBatch(morsel int, first partRows) *batch {
	return &batch{n: first.rows.N, morsel: morsel, parts: []partRows{first}}
}

// narrow keeps the rows at the given places, which rise.
func (b *batch) narrow(a *vector.Arena, places []int32) *batch {
	if len(places) == b.n {
		return b
	}
	return b.take(a, places)
}

// take is narrow for places in any order, which may repeat.
func (b *batch) take(a *vector.Arena, places []int32) *batch {
	taken := &batch{n: len(places), morsel: b.morsel, parts: make([]partRows, len(b.parts))}
	if b.known != nil || b.parent != nil {
		taken.parent, taken.parentRows = b, places
	}
	for i, part := range b.parts {
		taken.parts[i] = partRows{part.rows.Pick(a, places), part.vectors}
	}
	return taken
}

func (b *batch) with(part partRows) *batch {
	return &batch{n: b.n, morsel: b.morsel, parts: append(slices.Clip(b.parts), part)}
}

func (b *batch) withVectors(vectors ...vector.Vector) *batch {
	return b.with(partRows{column.Span(0, b.n), vectors})
}

// A sink takes batches of at least one row, which are valid only during the call.
type sink func(w *work.Worker, b *batch) error

// A stage makes any number of batches of one.
type stage func(w *work.Worker, b *batch, next sink) error

// A part describes the rows that every batch holds at one place.
type part struct {
	size     int         // rows of a stored part
	computed []*plan.Col // the columns of a computed one
	optional bool        // an outer join may find no row of it
}

// A binding says where a column's values are: in a stored column, or else in a part's vector.
type binding struct {
	part   int
	column *column.Column
	slot   int
}

// A tail is rows that enter after a stage once the source is spent.
type tail struct {
	stage int
	feed  func(morsel int, push sink) error
}

type pipeline struct {
	x       *executor
	feed    func(workers int, push sink) error
	morsels int
	stages  []stage
	tails   []tail
	// branches, if not nil, feed the pipeline as a union.
	branches []unionBranch

	parts []part
	bound map[*plan.Col]binding
	// pending conditions apply before the next stage. They wait so that they can be ordered together.
	pending  []*plan.Expr
	compiled []*sharedValue

	size, rows float64 // rows in the source, and expected at the end
	streaming  bool    // its text lives in buffers that should not be kept
	lastMorsel atomic.Int64
}

func (x *executor) newPipeline(rows float64, morsels int) *pipeline {
	p := &pipeline{x: x, size: rows, rows: rows, morsels: morsels, bound: map[*plan.Col]binding{}}
	p.lastMorsel.Store(math.MaxInt64)
	return p
}

// scan returns a pipeline over a relation, whose columns take the given names.
func (x *executor) scan(r *relation, cols []*plan.Col) *pipeline {
	p := x.newPipeline(float64(r.rows), x.Morsels(r.rows))
	p.addStored(r, cols)
	p.feed = func(workers int, push sink) error {
		return x.Scan(workers, r.rows, func(w *work.Worker, morsel, from, to int) error {
			return push(w, newBatch(morsel, partRows{rows: column.Span(from, to)}))
		})
	}
	return p
}

func (p *pipeline) addStored(r *relation, cols []*plan.Col) {
	for i, col := range cols {
		p.bound[col] = binding{part: len(p.parts), column: r.columns[i]}
	}
	p.parts = append(p.parts, part{size: r.rows})
}

func (p *pipeline) addComputed(cols ...*plan.Col) {
	for i, col := range cols {
		p.bound[col] = binding{part: len(p.parts), slot: i}
	}
	p.parts = append(p.parts, part{computed: cols})
}

func (p *pipeline) addStage(s stage) {
	p.flushFilters()
	p.stages, p.compiled = append(p.stages, s), nil
}

func (p *pipeline) has(col *plan.Col) bool {
	_, ok := p.bound[col]
	return ok
}

// offered returns, once each, those of the columns that the pipeline has.
func (p *pipeline) offered(cols []*plan.Col) (own []*plan.Col) {
	for _, col := range cols {
		if p.has(col) && !slices.Contains(own, col) {
			own = append(own, col)
		}
	}
	return own
}

// codesOf returns an expression for the codes of a coding that starts at a part.
func (p *pipeline) codesOf(part int, coding *column.Coding) *plan.Expr {
	col := &plan.Col{Name: "code", Type: bigint}
	p.bound[col] = binding{part: part, column: coding.Codes()}
	return plan.Refs([]*plan.Col{col})[0]
}

// isScan reports whether the pipeline is still a relation in memory, but for pending conditions.
func (p *pipeline) isScan() bool { return len(p.stages) == 0 && !p.streaming }

// stored returns the columns behind expressions that only read them, if they lie in one part.
func (p *pipeline) stored(exprs []*plan.Expr) (part int, columns []*column.Column) {
	for i, e := range exprs {
		b := p.bound[e.Col]
		if b.column == nil || i > 0 && b.part != part {
			return 0, nil
		}
		part, columns = b.part, append(columns, b.column)
	}
	return part, columns
}

// run pushes every row into a sink, on at most that many workers.
func (p *pipeline) run(workers int, end sink) error {
	p.flushFilters()
	sinks := append(make([]sink, len(p.stages)), end)
	for i, s := range slices.Backward(p.stages) {
		sinks[i] = func(w *work.Worker, b *batch) error { return s(w, b, sinks[i+1]) }
	}
	err := p.feed(workers, func(w *work.Worker, b *batch) error {
		if int64(b.morsel) > p.lastMorsel.Load() {
			return work.ErrEnough
		}
		return sinks[0](w, b)
	})
	for i, t := range p.tails {
		if err == nil && p.lastMorsel.Load() == math.MaxInt64 {
			err = t.feed(p.morsels+i, sinks[t.stage+1])
		}
	}
	return err
}

// absent returns a batch of n rows in which every column of the given parts is NULL.
func absent(a *vector.Arena, parts []part, n, morsel int) *batch {
	b := &batch{n: n, morsel: morsel, parts: make([]partRows, len(parts))}
	for i, part := range parts {
		if part.computed == nil {
			b.parts[i].rows = absentRows(a, part.size, n)
			continue
		}
		b.parts[i].rows = column.Span(0, n)
		for _, col := range part.computed {
			b.parts[i].vectors = append(b.parts[i].vectors, vector.AllNull(a, col.Type, n))
		}
	}
	return b
}

func absentRows(a *vector.Arena, size, n int) column.Rows {
	return column.Listed(vector.Filled(a, n, int32(size)), true)
}
