// Package work spreads one query's tasks over the cores.
package work

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// ErrEnough is returned by a task to keep later tasks from starting. Run does not report it.
var ErrEnough = errors.New("enough rows")

// A Job is what every step of one query shares.
type Job struct {
	Context context.Context
	Account *budget.Account
	Workers int
	Batch   int // rows in a batch
	// BuildLimit is that of the workers' arenas.
	BuildLimit int
}

// A Worker is one goroutine of a Run.
type Worker struct {
	ID    int // from 0, below the number of workers
	Arena *vector.Arena
	// AtTaskEnd, if set, is called once when the current task ends without an error, before later tasks get their turn.
	AtTaskEnd func() error

	run  *run
	task int // guarded by run.mu; noTask between tasks
}

const noTask = math.MaxInt

// A run is the state that the workers of one Run share.
type run struct {
	ctx    context.Context
	failed atomic.Pointer[error]

	mu                  sync.Mutex
	taskEnded           sync.Cond
	nextTask, taskCount int
	workers             []Worker
}

// Err reports that the query was cancelled or that another worker has failed. Check it for each batch.
func (w *Worker) Err() error {
	if err := w.run.failed.Load(); err != nil {
		return *err
	}
	return w.run.ctx.Err()
}

// HasTurn reports whether all tasks before the worker's have ended.
func (w *Worker) HasTurn() bool {
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	return w.isEarliest()
}

// WaitForTurn returns once all tasks before the worker's have ended, perhaps with an error.
func (w *Worker) WaitForTurn() {
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	for !w.isEarliest() {
		w.run.taskEnded.Wait()
	}
}

func (w *Worker) isEarliest() bool {
	for i := range w.run.workers {
		if w.run.workers[i].task < w.task {
			return false
		}
	}
	return true
}

// advance ends the worker's task, and reports whether it has taken another. With isLast, no worker takes another.
func (w *Worker) advance(isLast bool) bool {
	r := w.run
	r.mu.Lock()
	defer r.mu.Unlock()
	r.taskEnded.Broadcast()
	if isLast || r.nextTask == r.taskCount {
		w.task, r.nextTask = noTask, r.taskCount
		return false
	}
	w.task, r.nextTask = r.nextTask, r.nextTask+1
	return true
}

var arenas = sync.Pool{New: func() any { return new(vector.Arena) }}

// Run does tasks 0 to n-1, starting them in order on at most the given number of workers, one of
// which is the caller. It returns the first error, and turns a panic into one.
func (j *Job) Run(workers, n int, task func(w *Worker, i int) error) error {
	r := &run{ctx: j.Context, taskCount: n, workers: make([]Worker, max(1, min(workers, j.Workers, n)))}
	r.taskEnded.L = &r.mu
	for id := range r.workers {
		r.workers[id] = Worker{ID: id, run: r, task: noTask}
	}
	var others sync.WaitGroup
	for id := 1; id < len(r.workers); id++ {
		others.Go(func() { r.workers[id].doTasks(j.BuildLimit, task) })
	}
	r.workers[0].doTasks(j.BuildLimit, task)
	others.Wait()
	if err := r.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *Worker) doTasks(buildLimit int, task func(w *Worker, i int) error) {
	w.Arena = arenas.Get().(*vector.Arena)
	defer arenas.Put(w.Arena)
	w.Arena.BuildLimit = buildLimit
	for isLast := false; w.advance(isLast); {
		var err error
		if isLast, err = w.doTask(task); err != nil {
			isLast = true
			w.run.failed.CompareAndSwap(nil, new(err))
		}
	}
}

func (w *Worker) doTask(task func(w *Worker, i int) error) (isLast bool, err error) {
	defer Recover(&err)
	w.Arena.Release(vector.Mark{})
	if err = w.Err(); err == nil {
		err = task(w, w.task)
	}
	if isLast = errors.Is(err, ErrEnough); isLast {
		err = nil
	}
	if atEnd := w.AtTaskEnd; atEnd != nil && err == nil {
		w.AtTaskEnd = nil
		err = atEnd()
	}
	return isLast, err
}

// morselBatches is the number of batches that a worker takes at a time.
const morselBatches = 8

// Morsels returns the number of tasks into which Scan cuts that many rows.
func (j *Job) Morsels(rows int) int {
	return (rows + j.Batch*morselBatches - 1) / (j.Batch * morselBatches)
}

// Scan calls do for each batch of rows 0 to n-1. The batches of one morsel go in order to one worker,
// whose arena is released after each.
func (j *Job) Scan(workers, rows int, do func(w *Worker, morsel, from, to int) error) error {
	return j.Run(workers, j.Morsels(rows), func(w *Worker, morsel int) error {
		first, last := j.GetMorselRange(morsel, rows)
		return j.Batches(w, first, last, func(from, to int) error { return do(w, morsel, from, to) })
	})
}

// GetMorselRange returns the rows of one morsel of a Scan of rowCount rows.
func (j *Job) GetMorselRange(morsel, rowCount int) (from, to int) {
	from = morsel * j.Batch * morselBatches
	return from, min(from+j.Batch*morselBatches, rowCount)
}

// InOrder is Scan on the calling goroutine alone.
func (j *Job) InOrder(rows int, do func(a *vector.Arena, from, to int) error) error {
	return j.Scan(1, rows, func(w *Worker, _, from, to int) error { return do(w.Arena, from, to) })
}

// Batches cuts the rows from first up to last into batches.
func (j *Job) Batches(w *Worker, first, last int, do func(from, to int) error) error {
	mark := w.Arena.Mark()
	for from := first; from < last; from += j.Batch {
		if err := w.Err(); err != nil {
			return err
		}
		if err := do(from, min(from+j.Batch, last)); err != nil {
			return err
		}
		w.Arena.Release(mark)
	}
	return nil
}

// Recover, when deferred, turns a panic into the function's error.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error in the query engine: %v", cause)
	}
}
