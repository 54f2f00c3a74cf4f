package iceberg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	spec "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/lakecopilot/lakecopilot/internal/datafile"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/files/parquet"
)

var errEqualityDeletes = errors.New("equality deletes are not supported; compact the table with rewrite_data_files")

var positionDeleteSchema = arrow.NewSchema([]arrow.Field{
	{Name: "file_path", Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "pos", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
}, nil)

// positionsByPath holds deleted row positions by the path of their data file.
type positionsByPath map[string]*roaring.Bitmap

// A deleteLoader reads each position delete file of one snapshot once. Goroutines may share it.
type deleteLoader struct {
	files   fileSystem
	loaders sync.Map // a delete file's path to its func() (positionsByPath, error)
}

// loadDeletedRows returns the positions of the deleted rows in a task's data file.
func (l *deleteLoader) loadDeletedRows(ctx context.Context, task table.FileScanTask) (*roaring.Bitmap, error) {
	if len(task.EqualityDeleteFiles) > 0 {
		return nil, errEqualityDeletes
	}
	deleted := roaring.New()
	for _, entry := range task.DeletionVectorFiles {
		positions, err := dv.ReadDV(contextIO{l.files, ctx}, entry)
		if err != nil {
			return nil, err
		}
		for position := range positions.Positions() {
			deleted.Add(clampPosition(position))
		}
	}
	for _, entry := range task.DeleteFiles {
		load, _ := l.loaders.LoadOrStore(entry.FilePath(), sync.OnceValues(func() (positionsByPath, error) {
			return l.readPositionDeletes(ctx, entry)
		}))
		byPath, err := load.(func() (positionsByPath, error))()
		if err != nil {
			return nil, err
		}
		if positions := byPath[task.File.FilePath()]; positions != nil {
			deleted.Or(positions)
		}
	}
	rowCount := task.File.Count()
	if !deleted.IsEmpty() && (int64(deleted.Maximum()) >= rowCount || rowCount > math.MaxUint32) {
		return nil, fmt.Errorf("a deleted position is outside the file's %d rows", rowCount)
	}
	return deleted, nil
}

// clampPosition maps a position beyond 32 bits to one that loadDeletedRows rejects.
func clampPosition(position uint64) uint32 { return uint32(min(position, math.MaxUint32)) }

func (l *deleteLoader) readPositionDeletes(ctx context.Context, entry spec.DataFile) (positionsByPath, error) {
	name, err := l.files.resolveParquet(entry)
	if err != nil {
		return nil, err
	}
	file, err := parquet.Open(ctx, l.files.objects, name)
	if err != nil {
		return nil, err
	}
	parts, err := datafile.ListRowGroups(ctx, file, parquet.Target{Schema: positionDeleteSchema})
	if err != nil {
		return nil, err
	}
	byPath := positionsByPath{}
	return byPath, datafile.Chain(parts).Read(ctx, []int{0, 1}, func(columns []arrow.Array) error {
		if columns[0].NullN() > 0 || columns[1].NullN() > 0 {
			return fmt.Errorf("%s has a row without file_path or pos", name)
		}
		paths, err := vector.FromArrow(nil, columns[0])
		if err != nil {
			return err
		}
		positions, err := vector.FromArrow(nil, columns[1])
		if err != nil {
			return err
		}
		for row, path := range vector.Values[string](paths) {
			if byPath[path] == nil {
				byPath[strings.Clone(path)] = roaring.New()
			}
			byPath[path].Add(clampPosition(uint64(vector.Values[int64](positions)[row])))
		}
		return nil
	})
}
