package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/incremental"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/local"
)

// Options configure a run. The zero value is fine.
type Options struct {
	// Lake holds the tables, if they are not in the run's folder. Raw files, the lock and the reports stay there.
	Lake *lakehouse.Lake
	// Cluster, if set, runs the queries and holds the tables, in place of this process and a lake.
	Cluster *Cluster
	// Memory is the run's budget in bytes. What does not fit goes to temporary files. With 0, a query may use 4 GiB,
	// and intermediate results 2 GiB.
	Memory int64
	// SpillDirectory holds those files; "" means the system's temporary directory.
	SpillDirectory string
	// Rebuild names tables to build again from their present inputs alone. A history then forgets
	// the observations that its input no longer has.
	Rebuild []string
	// Retention is how long earlier versions of the tables stay on disk, in data files and in the log. Nil means each
	// table's Delta properties, or else 7 and 30 days. A short one can fail queries that are running.
	Retention *time.Duration
	// Progress is called before each step, with the number of steps done.
	Progress func(table string, done, total int)
	// Now is the clock for ingest times and freshness; nil means time.Now.
	Now func() time.Time

	strategy strategy
}

// A run holds the state of one Run.
type run struct {
	config   *Config
	options  Options
	dir      string
	executor executor.Executor
	report   Report
	tables   map[string]*tableState
	deriver  *incremental.Deriver
	changes  map[string]knownChange // by table
	scratch  []string               // relations of the present step
}

// Run brings the lake in dir up to date. If another run is at work there, it waits its turn.
//
// Once the first step has begun, a report is returned and recorded even with an error. Queries then
// still see the tables as they were; only the monitoring tables move.
func Run(ctx context.Context, dir string, config *Config, options Options) (*Report, error) {
	steps, err := config.plan()
	if err != nil {
		return nil, err
	}
	for _, table := range options.Rebuild {
		if !slices.ContainsFunc(steps,
			func(s *step) bool { return s.source == nil && strings.EqualFold(s.name, table) }) {
			return nil, fmt.Errorf("cannot rebuild %s: it is not one of the pipeline's tables", table)
		}
	}
	directory, err := store.NewLocal(dir)
	if err != nil {
		return nil, err
	}
	// The system frees the lock of a killed process. Commits are conditional too, so where locks
	// do not work, the later of two runs fails rather than loading a file twice.
	lock := flock.New(filepath.Join(dir, "_pipeline.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for other runs in %s: %w", dir, err)
	}
	defer lock.Close()
	lake := options.Lake
	if lake == nil && options.Cluster == nil {
		if lake, err = lakehouse.Open(ctx,
			lakehouse.Options{Roots: []string{dir}, Memory: options.Memory}); err != nil {
			return nil, err
		}
		defer lake.Close()
	}
	runner, err := options.newExecutor(ctx, lake, dir, config, steps)
	if err != nil {
		return nil, err
	}
	report, err := execute(ctx, runner, dir, config, steps, options)
	if report == nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := options.expireReportErrors(ctx, directory, report.Run); err != nil {
		report.Warnings = append(report.Warnings, "retention of reports: "+err.Error())
	}
	return report, errors.Join(err, saveReport(ctx, directory, options.reportName(report.Run), report))
}

func (o Options) newExecutor(
	ctx context.Context, lake *lakehouse.Lake, dir string, config *Config, steps []*step,
) (executor.Executor, error) {
	switch {
	case o.Retention != nil && (*o.Retention < 0 || o.Cluster != nil):
		return nil, errors.New("the retention must not be negative, and does not apply to a cluster")
	case o.Cluster != nil && lake != nil:
		return nil, errors.New("a run's tables go to a cluster or to a lake; give only one")
	case o.Cluster != nil:
		return o.Cluster.newExecutor(ctx, dir, config, steps)
	}
	return local.New(ctx, lake, local.Options{
		Tables: listOwnTables(steps), Timezone: config.Timezone, Retention: o.Retention,
		Memory: o.Memory, SpillDirectory: o.SpillDirectory,
	})
}

// listOwnTables lists all the tables that a run may write.
func listOwnTables(steps []*step) (tables []string) {
	for _, s := range steps {
		tables = append(tables, s.outputs()...)
	}
	for _, table := range monitoringTables {
		tables = append(tables, table.name)
	}
	return tables
}

func execute(
	ctx context.Context, runner executor.Executor, dir string, config *Config, steps []*step, options Options,
) (*Report, error) {
	defer runner.Close()
	began := time.Now()
	if options.Now == nil {
		options.Now = time.Now
	}
	r := &run{
		config: config, options: options, dir: dir, executor: runner,
		tables: map[string]*tableState{}, deriver: incremental.New(runner), changes: map[string]knownChange{},
	}
	runs, err := r.getPrimaryTable(ctx, jobRuns.name)
	if err != nil {
		return nil, err
	}
	r.report = Report{Pipeline: cmp.Or(config.Name, "pipeline"), Run: runs.state.Run + 1,
		Started: options.Now().UTC().Truncate(time.Microsecond)}
	for _, s := range steps {
		// Batch numbers must not repeat, even if the monitoring tables were deleted.
		state, err := r.getTable(ctx, s.name)
		if err != nil {
			return nil, err
		}
		r.report.Run = max(r.report.Run, state.state.Run+1)
		r.report.Steps = append(r.report.Steps, Step{Table: s.name, Status: NotRun, Quarantine: s.quarantine})
	}
	failure := r.runSteps(ctx, steps)
	if failure == nil {
		failure = r.awaitWrites(ctx)
	}
	r.report.Status, r.report.Seconds = Succeeded, time.Since(began).Seconds()
	// A cancelled run is recorded too.
	if err := r.publish(context.WithoutCancel(ctx), steps, failure); err != nil {
		failure = errors.Join(failure, fmt.Errorf("publishing the run: %w", err))
		r.discard(ctx, failure)
	} else if ctx.Err() == nil {
		for _, err := range runner.Maintain(ctx) {
			r.report.Warnings = append(r.report.Warnings, err.Error())
		}
	}
	return &r.report, failure
}

func (r *run) runSteps(ctx context.Context, steps []*step) error {
	for i, s := range steps {
		if r.options.Progress != nil {
			r.options.Progress(s.name, i, len(steps))
		}
		report, began := &r.report.Steps[i], time.Now()
		report.Status = Unchanged
		err := ctx.Err()
		if err == nil && s.source != nil {
			err = r.load(ctx, s, report)
		} else if err == nil {
			err = r.build(ctx, s, report)
		}
		report.Seconds = time.Since(began).Seconds()
		if err != nil {
			report.Status = Failed
			if _, placed := errors.AsType[*ConfigError](err); placed {
				return err
			}
			return fmt.Errorf("%s: %w", s.name, err)
		}
		for _, name := range slices.Concat(r.scratch, s.inputs, s.outputs(), []string{"_loaded"}) {
			if !slices.ContainsFunc(steps[i+1:],
				func(later *step) bool { return slices.Contains(later.inputs, name) }) {
				r.executor.Release(name)
			}
		}
		r.scratch = nil
	}
	return nil
}

func (r *run) awaitWrites(ctx context.Context) error {
	versions, err := r.executor.Wait(ctx)
	for i := range r.report.Steps {
		if version, ok := versions[r.report.Steps[i].Table]; ok && r.report.Steps[i].Status == Written {
			r.report.Steps[i].Version = &version
		}
	}
	return err
}

func (r *run) discard(ctx context.Context, failure error) {
	r.executor.Discard(ctx)
	for name, table := range r.tables {
		table.reset(name)
	}
	r.report.Status, r.report.Error = Failed, failure.Error()
	for i := range r.report.Steps {
		step := &r.report.Steps[i]
		if step.Version = nil; step.Status == Written {
			step.Status = Discarded
		}
	}
}

// publish records the run and commits it. Of a failed run it commits no rows but those of the monitoring tables.
func (r *run) publish(ctx context.Context, steps []*step, failure error) error {
	if failure != nil {
		r.discard(ctx, failure)
		for _, s := range steps {
			if s.source == nil {
				continue
			}
			if err := r.recordRemovedFiles(ctx, s); err != nil {
				return err
			}
		}
	}
	if err := r.record(ctx, failure); err != nil {
		return err
	}
	return r.executor.Publish(ctx, r.report.Run, failure == nil)
}
