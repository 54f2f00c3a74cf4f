package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

func (x *executor) sort(n *plan.Sort, want demand) (*pipeline, error) {
	below, end := want.and(plan.Inputs(n)...), min(n.Offset+n.Limit, plan.NoLimit)
	if len(n.Order.Keys) == 0 {
		below.rows = max(end, 1)
	}
	p, err := x.open(n.Input, below)
	if err != nil {
		return nil, err
	}
	var r *relation
	cols := p.offered(want.cols)
	fits, err := p.tryInMemory(func(input *pipeline) (err error) {
		r, err = input.sortInMemory(n, cols)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case !fits:
		return p.spillSort(n, cols)
	}
	return x.scan(r, cols), nil
}

// sortInMemory returns the columns cols of the rows of p that n keeps, in its order.
func (p *pipeline) sortInMemory(n *plan.Sort, cols []*plan.Col) (r *relation, err error) {
	x, keys, end := p.x, p.outputs(n.Order.Keys), min(n.Offset+n.Limit, plan.NoLimit)
	var rows []int32
	if len(keys) > 0 && end > 0 && float64(2*(end+x.Batch)) < max(p.rows, p.size) {
		r, err = p.collectTop(cols, keys, n.Order, end)
	} else if len(keys) > 0 {
		r, err = p.collect(cols, keys, plan.NoLimit)
	} else {
		r, err = p.collect(cols, nil, end)
	}
	if err != nil {
		return nil, err
	}
	r, vectors := r.split(len(r.columns) - len(cols))
	if len(keys) > 0 {
		rows, err = x.sortRows(r.rows, end, vectors, n.Order.Directions)
	} else if n.Offset == 0 && r.rows <= end {
		return r, nil
	} else {
		rows = vector.Sequence(nil, min(r.rows, end))
	}
	return r.pick(rows[min(n.Offset, len(rows)):]), err
}

// sortRows sorts by the keys; any that the directions do not cover ascend.
func (x *executor) sortRows(n, limit int, keys []vector.Vector, directions []order.Direction) ([]int32, error) {
	meter := x.Account.Meter()
	defer meter.Release()
	if err := meter.Set(int64(n) * order.BytesPerRow); err != nil {
		return nil, err
	}
	return order.Sort(x.Job, n, limit, keys, slices.Concat(directions, make([]order.Direction, len(keys)-len(directions))))
}
