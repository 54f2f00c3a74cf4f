package delta

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/array/arreflect"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakecopilot/lakecopilot/internal/datafile"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/files/parquet"
	"github.com/lakecopilot/lakecopilot/internal/parallel"
)

const (
	lastCheckpoint            = "_last_checkpoint"
	defaultCheckpointInterval = 100
)

// checkpointSchema has a column for each kind of action, the sidecars last. All of it is nullable.
var checkpointSchema = sync.OnceValues(func() (*arrow.Schema, error) {
	inferred, err := arreflect.InferType[action]()
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(vector.ArrowType(vector.TypeOf(inferred)).(*arrow.StructType).Fields(), nil), nil
})

// restore returns the state that a checkpoint and its sidecars hold.
func (t *Table) restore(ctx context.Context, c checkpoint) (*Snapshot, error) {
	actions, err := t.readCheckpointFiles(ctx, c.files)
	if err != nil {
		return nil, err
	}
	var sidecars []string
	for _, next := range actions {
		if next.Sidecar != nil {
			name, err := t.locate(t.logName("_sidecars"), next.Sidecar.Path)
			if err != nil {
				return nil, err
			}
			sidecars = append(sidecars, name)
		}
	}
	more, err := t.readCheckpointFiles(ctx, sidecars)
	if err != nil {
		return nil, err
	}
	s := t.emptySnapshot()
	s.apply(append(actions, more...))
	if s.protocol == nil || s.metadata == nil {
		return nil, fmt.Errorf("%s has no protocol or no metadata", c.files[0])
	}
	s.version, s.reconciled = c.version, len(s.changes)
	return s, nil
}

func (t *Table) readCheckpointFiles(ctx context.Context, names []string) ([]action, error) {
	actions, err := parallel.Map(ctx, len(names), parallel.MaxReads,
		func(ctx context.Context, i int) ([]action, error) {
			if strings.HasSuffix(names[i], ".json") {
				return t.readJSON(ctx, names[i])
			}
			return t.readParquet(ctx, names[i])
		})
	return slices.Concat(actions...), err
}

func (t *Table) readParquet(ctx context.Context, name string) ([]action, error) {
	schema, err := checkpointSchema()
	if err != nil {
		return nil, err
	}
	file, err := parquet.Open(ctx, t.store, name)
	if err != nil {
		return nil, err
	}
	schema = withParsedStats(schema, file.Schema())
	parts, err := datafile.ListRowGroups(ctx, file, parquet.Target{Schema: schema})
	if err != nil {
		return nil, err
	}
	var actions []action
	err = datafile.Chain(parts).Read(ctx, allColumns(schema), func(columns []arrow.Array) error {
		rows, err := array.NewStructArrayWithFields(columns, schema.Fields())
		if err != nil {
			return err
		}
		more, err := arreflect.ToSlice[action](rows)
		if err != nil {
			return err
		}
		actions = append(actions, more...)
		return fillStatsFromParsed(more, rows)
	})
	return actions, err
}

func (s *Snapshot) wantsCheckpoint(version int64) bool {
	interval, err := strconv.ParseInt(s.metadata.Configuration["delta.checkpointInterval"], 10, 64)
	if err != nil || interval < 1 {
		interval = defaultCheckpointInterval
	}
	return version > 0 && version%interval == 0 && s.canCheckpoint()
}

// canCheckpoint is false for tables that ask for statistics in a form that is not written here.
func (s *Snapshot) canCheckpoint() bool {
	return !s.enabled("delta.checkpoint.writeStatsAsStruct") &&
		!strings.EqualFold(s.metadata.Configuration["delta.checkpoint.writeStatsAsJson"], "false")
}

// checkpoint writes the newest version as a classic checkpoint.
func (t *Table) checkpoint(ctx context.Context) error {
	s, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	return s.writeCheckpoint(ctx, true)
}

// writeCheckpoint also points _last_checkpoint at the checkpoint if isNewest is set.
func (s *Snapshot) writeCheckpoint(ctx context.Context, isNewest bool) error {
	t := s.table
	if err := s.checkWriterProtocol(); err != nil {
		return err
	}
	batch, err := checkpointBatch(s.state())
	if err != nil {
		return err
	}
	name := t.logName(fmt.Sprintf("%020d.checkpoint.parquet", s.version))
	if _, err := saveParquet(ctx, t.store, name, batch.Schema(), []arrow.RecordBatch{batch}); err != nil || !isNewest {
		return err
	}
	hint := fmt.Sprintf(`{"version":%d,"size":%d}`, s.version, batch.NumRows())
	return t.store.Put(ctx, t.logName(lastCheckpoint), strings.NewReader(hint))
}

// state returns the actions that make up a version, without the tombstones that have expired.
func (s *Snapshot) state() []action {
	actions := []action{{Protocol: s.protocol}, {Metadata: s.metadata.complete()}}
	for _, app := range slices.Sorted(maps.Keys(s.txns)) {
		actions = append(actions, action{Txn: s.txns[app]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		if !s.domains[name].Removed {
			actions = append(actions, action{Domain: s.domains[name]})
		}
	}
	retention, err := s.GetRetention()
	expired := time.Now().Add(-retention).UnixMilli()
	for _, next := range s.reconcile() {
		if next.add != nil {
			file := *next.add
			file.PartitionValues, file.DataChange = orEmpty(file.PartitionValues), false
			if file.hasDerivedStats {
				file.Stats = nil
			}
			actions = append(actions, action{Add: &file})
		} else if err != nil || valueOf(next.remove.Timestamp) >= expired {
			actions = append(actions, action{Remove: next.remove})
		}
	}
	return actions
}

// complete returns a copy in which no list or map that the protocol requires is null.
func (m metadata) complete() *metadata {
	m.Format.Options, m.Configuration = orEmpty(m.Format.Options), orEmpty(m.Configuration)
	m.PartitionColumns = append([]string{}, m.PartitionColumns...)
	return &m
}

// checkpointBatch leaves out the column of sidecars, which a classic checkpoint must not have.
func checkpointBatch(actions []action) (arrow.RecordBatch, error) {
	schema, err := checkpointSchema()
	if err != nil {
		return nil, err
	}
	rows, err := arreflect.RecordFromSlice(actions, memory.NewGoAllocator())
	if err != nil {
		return nil, err
	}
	fields := schema.Fields()[:schema.NumFields()-1]
	columns := make([]arrow.Array, len(fields))
	for i, f := range fields {
		columns[i] = array.MakeFromData(relabel(rows.Column(i).Data(), f.Type))
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, rows.NumRows()), nil
}
