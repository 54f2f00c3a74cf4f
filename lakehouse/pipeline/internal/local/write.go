package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/delta"
	"github.com/lakecopilot/lakecopilot/internal/source"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

const (
	// fileRows is one row group. It bounds what a change of one row rewrites.
	fileRows = 1 << 17
	// checkpointInterval bounds the commits that a run or a query reads for each table.
	checkpointInterval, checkpointIntervalKey = "10", "delta.checkpointInterval"
)

type pendingWrite struct {
	table    *table
	done     chan struct{}
	prepared *delta.Pending
	err      error
}

// Write implements executor.Executor.
func (e *Executor) Write(ctx context.Context, w executor.Write) error {
	t := e.tables[w.Table]
	commit, err := t.describeWrite(ctx, w)
	if err != nil {
		return fmt.Errorf("table %s: %w", w.Table, err)
	}
	if w.DeleteWhere != "" {
		if commit.DeleteRows, err = e.findPositions(ctx, w.Table, w.DeleteWhere); err != nil {
			return err
		}
	}
	var rows relation
	if w.Mode != executor.StateOnly {
		rows = e.relations[w.Rows.Name]
		commit.Schema, commit.Stream = rows.Schema(), source.StreamBatches(rows)
		if e.Release(w.Table); w.Mode == executor.Replace {
			commit.Mode = delta.Overwrite
			if _, err := e.register(ctx, w.Table, rows); err != nil {
				return err
			}
		}
	}
	pending := &pendingWrite{table: t, done: make(chan struct{})}
	t.write, e.writes = pending, append(e.writes, pending)
	rows.spool.retain()
	e.semaphore <- struct{}{}
	e.running.Go(func() {
		if pending.prepared, pending.err = t.log.Table.Prepare(ctx, t.log.Latest, commit); pending.err != nil {
			pending.err = fmt.Errorf("table %s: %w", t.name, pending.err)
		}
		rows.spool.release()
		close(pending.done)
		<-e.semaphore
	})
	return nil
}

// describeWrite returns the commit of a write, without its rows.
func (t *table) describeWrite(ctx context.Context, w executor.Write) (delta.Write, error) {
	properties := map[string]string{}
	if t.log.Latest == nil || t.log.Latest.Property(checkpointIntervalKey) == "" {
		properties[checkpointIntervalKey] = checkpointInterval
	}
	if len(w.State.Files)+len(t.manifest) > 0 {
		var err error
		if properties[manifestKey], err = t.manifest.writeChanges(ctx, t.log.Table, w.State.Files); err != nil {
			return delta.Write{}, err
		}
	}
	if w.UntypedColumns != nil || t.log.Latest != nil && t.log.Latest.Property(source.UntypedColumnsProperty) != "" {
		names, err := json.Marshal(w.UntypedColumns)
		if err != nil {
			return delta.Write{}, err
		}
		properties[source.UntypedColumnsProperty] = string(names)
	}
	w.State.Files = nil
	state, err := json.Marshal(w.State)
	properties[stateKey] = string(state)
	// A release that reads only format 1 looks for the state here, and must find a format that it refuses.
	marker := fmt.Sprintf(`{"format":%d,"run":%d}`, w.State.Format, w.State.Run)
	return delta.Write{
		Description: w.Description, AddColumns: true, FileRows: fileRows,
		Staged: true, Seal: true, Properties: properties, Metadata: map[string]string{stateKey: marker},
	}, err
}

func (e *Executor) findPositions(ctx context.Context, table, condition string) ([]int64, error) {
	const numbered = "_positioned"
	if err := e.Number(ctx, numbered, table); err != nil {
		return nil, err
	}
	defer e.Release(numbered)
	query, err := ws.Parse(fmt.Sprintf("SELECT %s FROM %s WHERE %s", executor.RowColumn, numbered, condition))
	if err != nil {
		return nil, err
	}
	batches, err := e.runQuery(ctx, query)
	var positions []int64
	for _, batch := range batches {
		positions = append(positions, batch.Column(0).(*array.Int64).Int64Values()...)
	}
	return positions, err
}

// Wait implements executor.Executor.
func (e *Executor) Wait(context.Context) (map[string]int64, error) {
	e.running.Wait()
	versions := map[string]int64{}
	for _, w := range e.writes {
		if w.err != nil {
			return nil, w.err
		}
		versions[w.table.name] = w.prepared.Snapshot().Version()
	}
	return versions, nil
}

// Discard implements executor.Executor.
func (e *Executor) Discard(ctx context.Context) {
	e.running.Wait()
	for _, w := range e.writes {
		if w.prepared != nil {
			w.prepared.Discard(ctx)
		}
		w.table.write = nil
		e.Release(w.table.name)
	}
	e.writes = nil
}

// Publish implements executor.Executor. The commits are staged, so that queries see them only once they are all made.
// If one fails, the others are restored.
func (e *Executor) Publish(ctx context.Context, run int64, succeeded bool) error {
	defer e.Discard(ctx)
	written, err := e.Wait(ctx)
	if err != nil {
		return err
	}
	visible, versions := map[string]int64{}, map[string]int64{}
	for _, name := range e.options.Tables {
		t := e.tables[name]
		if t.log.Visible != nil {
			visible[name] = t.log.Visible.Version()
		}
		if version, ok := written[name]; ok {
			versions[name] = version
		} else if t.base != nil && (succeeded || t.log.Visible != nil) {
			versions[name] = t.base.Version()
		}
	}
	// Staged commits are hidden only in a lake that has been published.
	if e.tables[e.options.Tables[0]].log.PublishedAt.IsZero() {
		if err := e.lake.Publish(ctx, "0", visible); err != nil {
			return err
		}
	}
	if err = e.commitWrites(ctx); err == nil {
		err = e.lake.Publish(ctx, strconv.FormatInt(run, 10), versions)
	}
	if err != nil {
		return errors.Join(err, e.openOwnTables(ctx))
	}
	return nil
}

func (e *Executor) commitWrites(ctx context.Context) error {
	for _, w := range e.writes {
		var err error
		if w.table.damage != nil {
			err = w.table.log.Table.DeleteLog(ctx)
		}
		if err == nil {
			err = w.prepared.Commit(ctx)
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", w.table.name, err)
		}
	}
	return nil
}

// Maintain implements executor.Executor.
func (e *Executor) Maintain(ctx context.Context) (errs []error) {
	for _, name := range e.options.Tables {
		if err := e.maintainTable(ctx, name); err != nil {
			errs = append(errs, fmt.Errorf("compaction and retention of %s: %w", name, err))
		}
	}
	return errs
}

func (e *Executor) maintainTable(ctx context.Context, name string) error {
	log, err := e.lake.OpenLog(ctx, name)
	if err != nil || log.Visible == nil || log.Visible.Version() != log.Latest.Version() {
		return err
	}
	retention, err := log.Latest.GetRetention()
	if err != nil {
		return err
	}
	if e.options.Retention != nil {
		retention = *e.options.Retention
	}
	var compactErr error
	if log.Latest.IsSealed() {
		_, compactErr = log.Latest.Compact(ctx, delta.Compaction{FileRows: fileRows, Tiered: true})
	}
	_, err = e.lake.Vacuum(ctx, name,
		lakehouse.VacuumOptions{Retention: e.options.Retention, Force: true, CleanLog: true})
	return errors.Join(compactErr, err, deleteUnusedSegments(ctx, log.Table, log.Latest, time.Now().Add(-retention)))
}
