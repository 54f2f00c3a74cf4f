package exec

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

func (x *executor) union(n *plan.Union, want demand) (*pipeline, error) {
	filterNeeded := func(cols []*plan.Col) (needed []*plan.Col) {
		for i, col := range cols {
			if want.needs(n.Cols[i]) {
				needed = append(needed, col)
			}
		}
		return needed
	}
	branches := make([]unionBranch, len(n.Inputs))
	for i, input := range n.Inputs {
		cols := filterNeeded(input.Cols)
		p, err := x.open(input.Node, demand{cols: cols, rows: want.rows})
		if err != nil {
			return nil, err
		}
		branches[i] = unionBranch{p, plan.Refs(cols)}
	}
	p := x.concatPipelines(filterNeeded(n.Cols), branches)
	p.branches = branches
	return p, nil
}

// A unionBranch is a pipeline with an expression for each column of a union.
type unionBranch struct {
	*pipeline
	exprs []*plan.Expr
}

// concatPipelines returns a pipeline of the rows of each branch in turn.
func (x *executor) concatPipelines(cols []*plan.Col, branches []unionBranch) *pipeline {
	p := x.newStream(0, 0, cols)
	var feeds []func(workers int, push sink) error
	for _, branch := range branches {
		values, first := branch.outputs(branch.exprs), p.morsels
		p.size, p.rows, p.morsels = p.size+branch.size, p.rows+branch.rows, first+branch.morsels+len(branch.tails)
		feeds = append(feeds, func(workers int, push sink) error {
			return branch.run(workers, func(w *work.Worker, b *batch) error {
				vectors, err := evaluateAll(w.Arena, b, values)
				if err != nil {
					return err
				}
				return push(w, newVectorBatch(first+b.morsel, b.n, vectors))
			})
		})
	}
	p.feed = func(workers int, push sink) (err error) {
		for i := 0; i < len(feeds) && err == nil; i++ {
			err = feeds[i](workers, push)
		}
		return err
	}
	return p
}
