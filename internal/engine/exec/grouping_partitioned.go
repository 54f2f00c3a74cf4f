package exec

import (
	"errors"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

const (
	// partitionCount is the fan-out of radix-partitioned aggregation.
	partitionCount = 64
	// runBatches is the size, in batches, of a run of partitioned rows, and of a hash table that outgrows the CPU
	// cache.
	runBatches = 16
	// minPartitioningMemory is the least budget that has room for a hash table in each partition.
	minPartitioningMemory = 128 << 20
	// maxRunBytes and a sixteenth of the budget bound the runs that all workers buffer.
	maxRunBytes = 128 << 20
)

var errNeedsPartitioning = errors.New("the groups need partitioning")

// needsPartitioning reports whether, early in the input, a worker has so many groups that few rows find theirs.
func (g *grouping) needsPartitioning(w *work.Worker, b *batch) bool {
	t, x := g.partials[w.ID], g.p.x
	return t.table != nil && t.groups() >= runBatches*x.Batch && 5*t.groups() > 3*t.rowCount &&
		3*b.morsel < g.p.morsels && x.Account.Limit() >= minPartitioningMemory
}

// A partitionedGrouping is radix-partitioned aggregation. Workers buffer rows in runs ordered by the hash of their
// keys. Each partition is then aggregated by one worker in a table that fits the CPU cache, and no states are merged.
type partitionedGrouping struct {
	*grouping
	collector  *collector // of the measures' columns, and then the keys
	partitions [partitionCount]struct {
		sync.Mutex
		*partial
	}
	buffers []runBuffer
}

// A partitionedRun is rows in order of their partition.
type partitionedRun struct {
	*chunk
	starts [partitionCount + 1]int32
}

// A runBuffer is one worker's rows that have not been aggregated.
type runBuffer struct {
	staged     chunk
	partitions []uint8 // of each staged row
	order      []int32
	runs       []*partitionedRun
	size       int64
	meter      budget.Meter

	table *keys.Table // reused from one finished partition to the next
}

// runPartitioned discards the groups so far, and runs the pipeline again.
func (g *grouping) runPartitioned(workers int) (*relation, error) {
	g.release()
	x := g.p.x
	s := &partitionedGrouping{grouping: g, buffers: make([]runBuffer, x.Workers)}
	s.collector = g.p.newCollector(g.p.offered(g.cols), g.hashed)
	for i := range s.buffers {
		s.buffers[i].meter = x.Account.Meter()
		defer s.buffers[i].meter.Release()
	}
	if err := g.p.run(workers, s.stage); err != nil {
		return nil, err
	}
	if err := x.Run(x.Workers, len(s.buffers),
		func(_ *work.Worker, i int) error { return s.buffers[i].seal() }); err != nil {
		return nil, err
	}
	var runs []*partitionedRun
	for _, buffer := range s.buffers {
		runs = append(runs, buffer.runs...)
	}
	results := make([][]vector.Vector, partitionCount)
	err := x.Run(x.Workers, partitionCount, func(w *work.Worker, i int) (err error) {
		results[i], err = s.finishPartition(w, i, runs)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range s.buffers {
		s.buffers[i].runs = nil
	}
	return s.concatResults(results)
}

// stage buffers the rows of b, and aggregates the worker's runs if they pass its share of memory.
func (s *partitionedGrouping) stage(w *work.Worker, b *batch) error {
	buffer, x := &s.buffers[w.ID], s.p.x
	values, err := evaluateAll(w.Arena, b, s.collector.values)
	if err != nil {
		return err
	}
	if buffer.staged.vectors == nil {
		buffer.staged.numbers = make([][]int32, len(s.collector.parts))
		for _, v := range values {
			buffer.staged.vectors = append(buffer.staged.vectors, vector.Empty(v.Type))
		}
	}
	for i, v := range values {
		if s.detaches {
			v = v.Detach()
		}
		buffer.staged.vectors[i].Append(v)
	}
	for i, part := range s.collector.parts {
		buffer.staged.numbers[i] = append(buffer.staged.numbers[i], b.parts[part].rows.Numbers(w.Arena)...)
	}
	buffer.partitions = keys.AppendPartitions(w.Arena, buffer.partitions, values[len(values)-len(s.hashed):],
		partitionCount)
	if len(buffer.partitions) < runBatches*x.Batch {
		return nil
	}
	if err := buffer.seal(); err != nil || buffer.size < min(maxRunBytes, x.Account.Limit()/16)/int64(x.Workers) {
		return err
	}
	for i := 0; i < partitionCount && err == nil; i++ {
		err = s.aggregateRuns(w, (i+w.ID*partitionCount/x.Workers)%partitionCount, buffer.runs)
	}
	buffer.runs, buffer.size = nil, 0
	return err
}

// seal turns the staged rows into a run, by a counting sort.
func (b *runBuffer) seal() error {
	if len(b.partitions) == 0 {
		return nil
	}
	run := &partitionedRun{}
	for _, partition := range b.partitions {
		run.starts[partition%partitionCount+1]++
	}
	for i := range partitionCount {
		run.starts[i+1] += run.starts[i]
	}
	offsets, order := run.starts, vector.Reserve(b.order, len(b.partitions))[:len(b.partitions)]
	for row, partition := range b.partitions {
		order[offsets[partition%partitionCount]] = int32(row)
		offsets[partition%partitionCount]++
	}
	run.chunk = b.staged.take(order)
	for i, v := range b.staged.vectors {
		b.staged.vectors[i] = v.Slice(0, 0)
	}
	for i, numbers := range b.staged.numbers {
		b.staged.numbers[i] = numbers[:0]
	}
	b.order, b.partitions, b.runs, b.size = order, b.partitions[:0], append(b.runs, run), b.size+run.bytes()/2
	return b.meter.Set(b.size + run.bytes())
}

// aggregateRuns folds one partition's rows of the runs into its groups.
func (s *partitionedGrouping) aggregateRuns(w *work.Worker, index int, runs []*partitionedRun) error {
	partition := &s.partitions[index]
	partition.Lock()
	defer partition.Unlock()
	if partition.partial == nil {
		partition.partial = s.newPartial()
	}
	for _, run := range runs {
		err := s.p.x.Batches(w, int(run.starts[index]), int(run.starts[index+1]), func(from, to int) error {
			b, keyValues := s.restoreBatch(run, from, to)
			groups := &aggregate.Groups{IDs: partition.table.Insert(w.Arena, keyValues...)}
			if err := partition.grow(); err != nil {
				return err
			}
			kept, err := s.applyFilters(w.Arena, b)
			if err != nil {
				return err
			}
			return s.update(w.Arena, partition.states, b, groups, kept)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// restoreBatch returns a range of a run as a batch of the pipeline that has only the measures' columns, and its keys.
func (s *partitionedGrouping) restoreBatch(run *partitionedRun, from, to int) (*batch, []vector.Vector) {
	b, values := &batch{n: to - from, parts: make([]partRows, len(s.p.parts))}, vector.SliceAll(run.vectors, from, to)
	for i := range b.parts {
		b.parts[i].rows = column.Span(0, b.n)
	}
	for i, part := range s.collector.parts {
		b.parts[part].rows = column.Listed(run.numbers[i][from:to], s.p.parts[part].optional)
	}
	for _, col := range s.collector.cols {
		if at := s.p.bound[col]; at.column == nil {
			part := &b.parts[at.part]
			if part.vectors == nil {
				part.vectors = make([]vector.Vector, len(s.p.parts[at.part].computed))
			}
			part.vectors[at.slot], values = values[0], values[1:]
		}
	}
	return b, values
}

// finishPartition returns the keys as hashed, and then the aggregates.
func (s *partitionedGrouping) finishPartition(
	w *work.Worker, index int, runs []*partitionedRun,
) ([]vector.Vector, error) {
	partition, buffer := &s.partitions[index], &s.buffers[w.ID]
	if partition.partial == nil && buffer.table != nil {
		partition.partial = s.newPartial()
		for _, state := range partition.states {
			state.Grow(buffer.table.Len() * 17 / 16)
		}
		buffer.table.Reset()
		partition.table = buffer.table
	}
	if err := s.aggregateRuns(w, index, runs); err != nil {
		return nil, err
	}
	t, job := partition.partial, *s.p.x.Job
	defer t.meter.Release()
	partition.partial, buffer.table, job.Workers = nil, t.table, 1
	results, groups := t.table.Keys(nil, 0, t.groups()), vector.Sequence(w.Arena, t.groups())
	for _, state := range t.states {
		v, err := state.Finish(&job, groups)
		if err != nil {
			return nil, err
		}
		results = append(results, v)
	}
	return results, job.Account.Charge(vector.BytesOf(results))
}

func (s *partitionedGrouping) concatResults(results [][]vector.Vector) (*relation, error) {
	r := &relation{columns: make([]*column.Column, s.keyCount+len(s.measures))}
	for _, vectors := range results {
		r.rows += vectors[0].Len()
	}
	return r, s.p.x.Run(s.p.x.Workers, 1+len(s.measures), func(_ *work.Worker, i int) error {
		if i == 0 {
			return s.decodeHashedKeys(results, r.columns)
		}
		r.columns[s.keyCount+i-1] = concatColumn(results, len(s.hashed)+i-1)
		return nil
	})
}
