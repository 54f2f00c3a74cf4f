package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

// A generalReader reads any column through pqarrow, at a few times the cost of a flatReader.
type generalReader struct {
	column  *pqarrow.ColumnReader
	convert conversion
}

func (g *rowGroup) newGeneralReader(ctx context.Context, object store.File, plan columnPlan) (columnReader, error) {
	mem := boundedAllocator{memory.NewGoAllocator()}
	properties := pq.NewReaderProperties(mem)
	properties.BufferedStreamEnabled, properties.BufferSize = true, min(readAhead, g.file.size)
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = min(g.file.size, maxPageSize), maxPageSize
	pages, err := file.NewParquetReader(io.NewSectionReader(object, 0, g.file.size), file.WithMetadata(g.file.meta), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(pages, pqarrow.ArrowReadProperties{}, mem)
	if err != nil {
		return nil, err
	}
	leaves := make(map[int]bool)
	for _, leaf := range plan.node.leaves() {
		leaves[leaf] = true
		stored := g.pagesOf(object, leaf) // pqarrow ignores checksums, and believes any size
		if err := stored.verify(g.file.meta.RowGroups[g.index].Columns[leaf].MetaData.NumValues); err != nil {
			return nil, err
		}
	}
	column, err := reader.GetFieldReader(ctx, plan.place, leaves, []int{g.index})
	return generalReader{column, plan.convert}, err
}

func (r generalReader) next(rows int) (arrow.ArrayData, error) {
	chunks, err := r.column.NextBatch(int64(rows))
	if err != nil {
		return nil, fmt.Errorf("its pages cannot be read: %w", err)
	}
	if chunks.Len() != rows {
		return nil, errTooFewValues
	}
	values := chunks.Chunk(0)
	if len(chunks.Chunks()) > 1 {
		if values, err = array.Concatenate(chunks.Chunks(), memory.NewGoAllocator()); err != nil {
			return nil, err
		}
	}
	if err := array.ValidateFull(values); err != nil {
		return nil, corrupt("%w", err)
	}
	return r.convert(values.Data())
}

func (generalReader) close() {}

// A boundedAllocator stops pqarrow from believing a corrupt count. The interface has no error to
// return, so it panics, which every call into pqarrow recovers from.
type boundedAllocator struct{ memory.Allocator }

func (a boundedAllocator) Allocate(size int) []byte { return a.Allocator.Allocate(credible(size)) }

func (a boundedAllocator) Reallocate(size int, old []byte) []byte {
	return a.Allocator.Reallocate(credible(size), old)
}

func credible(size int) int {
	if size > 2*maxPageSize {
		panic(fmt.Sprintf("one batch claims %d bytes", size))
	}
	return size
}
