package exec

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A domain is a small relation at which all the columns of an expression point: a dimension, a
// dictionary or a range of integers. Lifting the expression works it out once for each row there.
type domain struct {
	part int
	path column.Path
	cols []*plan.Col
	relation
}

const (
	// liftGain is how many rows there must be for each row of a domain.
	liftGain = 2
	// minLiftRows is the fewest rows for which lifting pays for being set up.
	minLiftRows = 32
	// nearRows is about how many values the processor's nearer caches hold.
	nearRows = 1 << 16
)

// domainOf returns the first domain along the columns' links that is small enough, or nil. With
// intoRanges, the range of an integer column counts as one.
func (p *pipeline) domainOf(e *plan.Expr, intoRanges bool) *domain {
	if p.rows < minLiftRows {
		return nil
	}
	d := &domain{cols: plan.Cols(e)}
	if d.part, d.columns = p.stored(plan.Refs(d.cols)); d.columns == nil {
		return nil
	}
	if len(d.cols) == 1 && e.IgnoresTimeOfDay() {
		if days, err := d.columns[0].Midnights(p.x.Job); days != nil && err == nil {
			d.columns[0] = days
		}
	}
	for d.rows = p.parts[d.part].size; float64(d.rows)*liftGain > p.rows || d.rows >= 1<<30; d.descend() {
		if d.nextSize(intoRanges) > math.MaxInt32 {
			return nil
		}
	}
	return d
}

// nextSize returns the size of the relation to which all the columns lead by one link, or the greatest number if there is none.
func (d *domain) nextSize(intoRanges bool) uint64 {
	first := d.columns[0]
	if first.Codes == nil || first.IsIntegers() && !intoRanges ||
		slices.ContainsFunc(d.columns, func(c *column.Column) bool { return c.Codes != first.Codes }) {
		return math.MaxUint64
	}
	return first.Codes.Size
}

func (d *domain) descend() {
	d.path = append(d.path, d.columns[0].Codes)
	for i, c := range d.columns {
		d.columns[i] = c.Domain()
	}
	d.rows = d.columns[0].Len()
}

// pipeline returns one over the domain's rows, and then the row of NULLs past them.
func (d *domain) pipeline(x *executor) *pipeline {
	p := x.scan(&d.relation, d.cols)
	p.parts[0].optional = true
	p.tails = []tail{{stage: -1, feed: func(morsel int, push sink) error {
		return x.Run(1, 1, func(w *work.Worker, _ int) error { return push(w, absent(w.Arena, p.parts, 1, morsel)) })
	}}}
	return p
}

func (d *domain) follow(a *vector.Arena, b *batch) column.Rows {
	return d.path.Follow(a, b.parts[d.part].rows)
}

type liftedValue struct {
	*domain
	values  vector.Vector // one more than the domain has rows
	hasNull bool          // before that last one
}

// liftValue returns nil if e has no domain, or if it fails there: the row that failed may be one
// that the query never reaches.
func (p *pipeline) liftValue(e *plan.Expr) *liftedValue {
	if e.Op == plan.Ref {
		return nil
	}
	d := p.domainOf(e, true)
	if d == nil {
		return nil
	}
	for d.rows > nearRows && d.nextSize(true) < nearRows {
		d.descend()
	}
	over := d.pipeline(p.x)
	r, err := over.collect(nil, over.outputs([]*plan.Expr{e}), plan.NoLimit)
	if err != nil {
		return nil
	}
	values := r.columns[0].All()
	return &liftedValue{d, values, slices.Contains(values.Slice(0, d.rows).Nulls, true)}
}

// maxCheapCost is the greatest estimateCost of an expression that is quicker to compute than to fetch from a large
// table.
const maxCheapCost = 6

// liftCostlyValue is liftValue, but not for a cheap expression over a range of integers that outgrows the CPU cache.
func (p *pipeline) liftCostlyValue(e *plan.Expr) *liftedValue {
	if cols := plan.Cols(e); len(cols) == 1 && e.Type.IsNumber() {
		c := p.bound[cols[0]].column
		if c != nil && c.IsIntegers() && c.Codes.Size > nearRows && cols[0].Type.IsNumber() &&
			estimateCost(e) <= maxCheapCost {
			return nil
		}
	}
	return p.liftValue(e)
}

func (l *liftedValue) evaluate(a *vector.Arena, b *batch) (vector.Vector, error) {
	rows, values := l.follow(a, b), l.values
	if !rows.Absent && !l.hasNull {
		values.Nulls = nil
	}
	return rows.Of(a, values), nil
}

// liftMask marks the domain's rows that meet a condition, and counts them. It returns nil if
// the condition fails there.
func (p *pipeline) liftMask(d *domain, cond *plan.Expr) (mask []bool, total int) {
	if p.x.Account.Charge(int64(d.rows)) != nil {
		return nil, 0
	}
	mask, counts := make([]bool, d.rows+1), make([]int, p.x.Workers)
	over := d.pipeline(p.x)
	over.pending = cond.Terms(plan.And)
	err := over.run(p.x.Workers, func(w *work.Worker, b *batch) error {
		for _, row := range b.parts[0].rows.Numbers(w.Arena) {
			mask[row] = true
		}
		counts[w.ID] += b.n
		return nil
	})
	if err != nil {
		return nil, 0
	}
	for _, count := range counts {
		total += count
	}
	return mask, total
}
