package exec

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/spill"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Spiller is the state of a query that runs in spill mode. In that mode each blocking operator first runs in memory
// under a limit, and if it passes the limit, runs its input again into a partitioner or an external sort. The query's
// memory is divided in eighths.
type Spiller struct {
	storage *spill.Storage
	// isForced makes every operator spill, in tiny blocks.
	isForced bool

	residentBytes int64 // that in-memory operators may still take for the rest of the query
	operatorBytes int64 // for the sort, or the partitions, being processed
	bufferBytes   int64 // for a partitioner's blocks

	spools map[*plan.Shared]spill.Spool
	mu     sync.Mutex
	files  map[*spill.File]bool
}

// NewSpiller returns a Spiller for a memory budget. The caller closes it.
func NewSpiller(storage *spill.Storage, memory int64, isForced bool) *Spiller {
	s := &Spiller{
		storage: storage, isForced: isForced, residentBytes: memory / 8 * 2, operatorBytes: memory / 8 * 3,
		bufferBytes: memory / 8, spools: map[*plan.Shared]spill.Spool{}, files: map[*spill.File]bool{},
	}
	if isForced {
		s.bufferBytes = forcedBufferBytes
	}
	return s
}

const forcedBufferBytes = 2 << 10

// CountBytes returns the memory that the query should reserve.
func (s *Spiller) CountBytes() int64 { return s.residentBytes + s.operatorBytes + s.bufferBytes }

// Close deletes the query's files.
func (s *Spiller) Close() {
	for file := range s.files {
		file.Close()
	}
}

func (s *Spiller) newFile() *spill.File {
	file := s.storage.NewFile()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[file] = true
	return file
}

func (s *Spiller) closeFile(file *spill.File) {
	file.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, file)
}

// newChild returns an executor that does not spill, with an account of at most limit bytes that the caller closes.
func (x *executor) newChild(limit int64, workers int) *executor {
	job := *x.Job
	job.Account, job.Workers = x.Account.OpenChild(limit), workers
	return newExecutor(&job, x.tables, x)
}

// tryInMemory calls run with a copy of p that is limited to the query's resident memory. It reports false, and leaves
// p ready to run again, if that was too little. Outside spill mode it passes p itself, and reports true.
func (p *pipeline) tryInMemory(run func(*pipeline) error) (fits bool, err error) {
	s := p.x.spiller
	if s == nil {
		return true, run(p)
	}
	if p.flushFilters(); s.isForced {
		return false, nil
	}
	child := p.x.newChild(s.residentBytes, p.x.Workers)
	if err = run(p.copyFor(child)); errors.Is(err, budget.ErrExceeded) {
		child.Account.Close()
		return false, nil
	}
	s.residentBytes -= child.Account.RemoveLimit()
	return true, err
}

// copyFor returns a copy of p whose later stages belong to another executor.
func (p *pipeline) copyFor(x *executor) *pipeline {
	c := x.newPipeline(p.size, p.morsels)
	c.feed, c.rows, c.streaming, c.bound = p.feed, p.rows, p.streaming, maps.Clone(p.bound)
	c.stages, c.tails, c.parts = slices.Clone(p.stages), slices.Clone(p.tails), slices.Clone(p.parts)
	c.pending = slices.Clone(p.pending)
	return c
}

// newStream returns a pipeline whose feed, which the caller sets, pushes batches from newVectorBatch.
func (x *executor) newStream(rowCount float64, morsels int, cols []*plan.Col) *pipeline {
	p := x.newPipeline(rowCount, morsels)
	p.streaming = true
	p.addComputed(cols...)
	return p
}

func newVectorBatch(morsel, rowCount int, vectors []vector.Vector) *batch {
	return newBatch(morsel, partRows{column.Span(0, rowCount), vectors})
}

// blocksPerMorsel is the number of a spool's blocks that a worker takes at a time.
const blocksPerMorsel = 16

// scanSpool returns a pipeline over a spool, whose columns take the given names.
func (x *executor) scanSpool(spool spill.Spool, cols []*plan.Col) *pipeline {
	blockCount := spool.CountBlocks()
	morsels := (blockCount + blocksPerMorsel - 1) / blocksPerMorsel
	p := x.newStream(float64(spool.CountRows()), morsels, cols)
	p.feed = func(workers int, push sink) error {
		return x.Run(workers, morsels, func(w *work.Worker, morsel int) error {
			for i := morsel * blocksPerMorsel; i < min((morsel+1)*blocksPerMorsel, blockCount); i++ {
				vectors, rowCount, err := spool.ReadBlock(i)
				if err == nil {
					err = x.Batches(w, 0, rowCount, func(from, to int) error {
						return push(w, newBatch(morsel, partRows{column.Span(from, to), vectors}))
					})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return p
}

func listTypes(cols []*plan.Col) []sql.Type {
	types := make([]sql.Type, len(cols))
	for i, col := range cols {
		types[i] = col.Type
	}
	return types
}

// writePartitions runs p into a partitioner. It sets the Types and Workers of options.
func (p *pipeline) writePartitions(
	file *spill.File, cols []*plan.Col, keys []*plan.Expr, options spill.PartitionOptions,
) ([]spill.Partition, error) {
	meter := p.x.Account.Meter()
	defer meter.Release()
	if err := meter.Set(options.BufferBytes); err != nil {
		return nil, err
	}
	options.Types, options.Workers = listTypes(cols), p.x.Workers
	partitioner, outputs := spill.NewPartitioner(file, options), p.outputs(slices.Concat(plan.Refs(cols), keys))
	err := p.run(p.x.Workers, func(w *work.Worker, b *batch) error {
		vectors, err := evaluateAll(w.Arena, b, outputs)
		if err != nil {
			return err
		}
		return partitioner.Add(w, b.morsel, b.n, vectors[:len(cols)], vectors[len(cols):])
	})
	if err != nil {
		return nil, err
	}
	return partitioner.Finish()
}

// writeSpool stores the given columns of p, in order, until the query ends.
func (p *pipeline) writeSpool(cols []*plan.Col) (spill.Spool, error) {
	s := p.x.spiller
	options := spill.PartitionOptions{Count: 1, BufferBytes: s.bufferBytes, KeepsOrder: true}
	partitions, err := p.writePartitions(s.newFile(), cols, nil, options)
	if err != nil {
		return spill.Spool{}, err
	}
	return partitions[0].Spool, nil
}

// readSpooled reads a shared relation, which it spools on first use.
func (x *executor) readSpooled(n *plan.Read) (*pipeline, error) {
	spool, ok := x.spiller.spools[n.From]
	if !ok {
		p, err := x.open(n.From.Node, demand{cols: n.From.Cols})
		if err == nil {
			spool, err = p.writeSpool(n.From.Cols)
		}
		if err != nil {
			return nil, err
		}
		x.spiller.spools[n.From] = spool
	}
	return x.scanSpool(spool, n.Cols), nil
}
