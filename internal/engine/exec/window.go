package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/window"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// window keeps the order of its input's rows, unless it spills or the demand ignores order.
func (x *executor) window(n *plan.Window, want demand) (*pipeline, error) {
	used := *n
	if used.Calls = slices.DeleteFunc(slices.Clone(n.Calls), func(call *plan.WindowCall) bool { return !want.needs(call.Col) }); len(used.Calls) == 0 {
		return x.open(n.Input, want.and())
	}
	p, err := x.open(n.Input, want.and(plan.Inputs(&used)...))
	if err == nil {
		err = p.pruneByRank(&used, findRankLimit(&used, want.conds))
	}
	if err != nil {
		return nil, err
	}
	var result *pipeline
	cols := p.offered(want.cols)
	fits, err := p.tryInMemory(func(input *pipeline) (err error) {
		result, err = input.computeWindow(&used, cols, want.ignoresOrder)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case !fits:
		return p.spillWindow(&used, cols)
	}
	result.x = x
	return result, nil
}

func listVariableOperands(call *plan.WindowCall) []*plan.Expr {
	return slices.DeleteFunc(call.Operands(), func(e *plan.Expr) bool { return e.Op == plan.Const })
}

// computeWindow returns the columns inputCols of p, and the results of n, in memory.
func (p *pipeline) computeWindow(n *plan.Window, inputCols []*plan.Col, mayReorder bool) (*pipeline, error) {
	x, operands := p.x, slices.Clone(n.Order.Keys)
	for _, call := range n.Calls {
		operands = append(operands, listVariableOperands(call)...)
	}
	in, err := p.windowInput(inputCols, n.Partition, operands)
	if err != nil {
		return nil, err
	}
	keys := make([]vector.Vector, len(n.Order.Keys))
	for i, key := range n.Order.Keys {
		keys[i] = in.operand(key).All()
	}
	meter := x.Account.Meter()
	defer meter.Release()
	if err := meter.Set(int64(in.rows) * int64(window.BytesPerRow+16*len(keys))); err != nil {
		return nil, err
	}
	rows, err := window.Arrange(x.Job, n, in.rows, in.partition, keys)
	if err != nil {
		return nil, err
	}
	input := &relation{in.rows, in.columns[:len(in.cols)]}
	if mayReorder {
		if order := rows.UseWindowOrder(); order != nil {
			input = input.pick(order)
		}
	}
	cols, results := in.cols, make([]*column.Column, len(n.Calls))
	for _, call := range n.Calls {
		cols = append(cols, call.Col)
	}
	err = x.Run(1+in.rows/x.Batch, len(n.Calls), func(_ *work.Worker, i int) (err error) {
		results[i], err = rows.Compute(n.Calls[i], in.operand)
		return err
	})
	return x.scan(&relation{in.rows, slices.Concat(input.columns, results)}, cols), err
}

// A windowInput is a window's rows: its columns, and then the operands that are no mere column.
type windowInput struct {
	*relation
	cols      []*plan.Col
	computed  []*plan.Expr
	partition []vector.Vector
}

func (p *pipeline) windowInput(cols []*plan.Col, partition, operands []*plan.Expr) (in windowInput, err error) {
	for _, e := range operands {
		if err := p.x.Context.Err(); err != nil {
			return in, err
		}
		if e.Op == plan.Ref {
			cols = append(slices.Clip(cols), e.Col)
		} else if !slices.ContainsFunc(in.computed, e.Equal) {
			in.computed = append(in.computed, e)
		}
	}
	in.cols = p.offered(cols)
	extras := p.outputs(in.computed)
	k, err := p.compileKeys(partition)
	if err != nil {
		return in, err
	}
	if in.relation, err = p.collect(in.cols, append(extras, k.hashed()...), plan.NoLimit); err == nil {
		in.relation, in.partition = in.split(len(k.hashed()))
	}
	return in, err
}

func (in windowInput) operand(e *plan.Expr) *column.Column {
	if e.Op == plan.Ref {
		return in.columns[slices.Index(in.cols, e.Col)]
	}
	return in.columns[len(in.cols)+slices.IndexFunc(in.computed, e.Equal)]
}
