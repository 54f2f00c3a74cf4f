package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/spill"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/window"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// spillWindow returns the columns cols of p, and the results of n. If every call can be computed in one pass over
// sorted rows, a partition may have any size. Otherwise the rows are hash-partitioned, and each partition must fit in
// memory.
func (p *pipeline) spillWindow(n *plan.Window, cols []*plan.Col) (*pipeline, error) {
	outputs := slices.Clone(cols)
	for _, call := range n.Calls {
		outputs = append(outputs, call.Col)
	}
	if !slices.ContainsFunc(n.Calls, func(call *plan.WindowCall) bool { return !window.CanStream(call) }) {
		return p.streamWindow(n, cols, outputs)
	}
	return p.x.openPartitioned(&partitionedOperator{
		inputs:  []partitionedInput{{p, p.offered(slices.Concat(cols, plan.Inputs(n))), n.Partition}},
		outputs: outputs, node: n, keepsOrder: true,
		open: func(inputs []*pipeline) (*pipeline, error) { return inputs[0].computeWindow(n, cols, false) },
	})
}

// streamWindow sorts the rows into a spool, writes a spool of results for each call, and reads them all side by side.
func (p *pipeline) streamWindow(n *plan.Window, cols, outputs []*plan.Col) (*pipeline, error) {
	x, exprs := p.x, projection(plan.Refs(cols))
	rows := &window.Stream{
		Job: x.Job, PartitionKeys: exprs.addAll(n.Partition...), OrderKeys: exprs.addAll(n.Order.Keys...),
		Directions: n.Order.Directions,
	}
	for _, call := range n.Calls {
		exprs.addAll(listVariableOperands(call)...)
	}
	if len(exprs) == 0 {
		exprs.addAll(plan.Combine(plan.And)) // a spool that is read by row count needs a column
	}
	rows.FindOperand = func(e *plan.Expr) int { return slices.IndexFunc(exprs, e.Equal) }
	file := x.spiller.newFile()
	var err error
	if rows.Spool, err = p.writeSorted(file, exprs, rows); err != nil {
		return nil, err
	}
	results := make([]spill.Spool, len(n.Calls))
	err = x.Run(x.Workers, len(n.Calls), func(w *work.Worker, i int) error {
		writer := spill.NewWriter(file, []sql.Type{n.Calls[i].Col.Type}, x.spiller.getSequentialBlockBytes())
		err := rows.Compute(w, n.Calls[i], func(v vector.Vector) error {
			return writer.Add(w.Arena, []vector.Vector{v}, vector.Sequence(w.Arena, v.Len()))
		})
		if err == nil {
			results[i], err = writer.Finish()
		}
		return err
	})
	return x.zipSpools(rows.Spool, len(cols), results, outputs), err
}

// getSequentialBlockBytes returns the block size of a spool that is read beside others.
func (s *Spiller) getSequentialBlockBytes() int { return int(min(s.bufferBytes/64, 512<<10)) }

// writeSorted writes the values of exprs to file, in the order of the keys of rows.
func (p *pipeline) writeSorted(file *spill.File, exprs projection, rows *window.Stream) (spill.Spool, error) {
	s := p.x.spiller
	runFile := s.newFile()
	defer s.closeFile(runFile)
	runs, err := p.sortExternally(runFile, exprs, spill.SortOptions{
		Keys: slices.Concat(rows.PartitionKeys, rows.OrderKeys), Limit: plan.NoLimit,
		Directions: slices.Concat(make([]order.Direction, len(rows.PartitionKeys)), rows.Directions),
	})
	if err != nil {
		return spill.Spool{}, err
	}
	types := make([]sql.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type
	}
	writer := spill.NewWriter(file, types, s.getSequentialBlockBytes())
	err = p.x.Run(1, 1, func(w *work.Worker, _ int) error {
		return runs.Merge(w, func(columns []vector.Vector, rows []int32) error {
			return writer.Add(w.Arena, columns, rows)
		})
	})
	if err != nil {
		return spill.Spool{}, err
	}
	return writer.Finish()
}

// zipSpools returns a pipeline of the first columnCount columns of rows, and then the one column of each of results.
func (x *executor) zipSpools(rows spill.Spool, columnCount int, results []spill.Spool, outputs []*plan.Col) *pipeline {
	p := x.newStream(float64(rows.CountRows()), 1, outputs)
	p.feed = func(_ int, push sink) error {
		reader, resultReaders := rows.NewReader(), make([]*spill.Reader, len(results))
		for i, result := range results {
			resultReaders[i] = result.NewReader()
		}
		return x.Run(1, 1, func(w *work.Worker, _ int) error {
			return x.Batches(w, 0, int(rows.CountRows()), func(from, to int) error {
				vectors, err := reader.Read(to - from)
				if err != nil {
					return err
				}
				vectors = vectors[:columnCount]
				for _, resultReader := range resultReaders {
					result, err := resultReader.Read(to - from)
					if err != nil {
						return err
					}
					vectors = append(vectors, result...)
				}
				return push(w, newVectorBatch(0, to-from, vectors))
			})
		})
	}
	return p
}
