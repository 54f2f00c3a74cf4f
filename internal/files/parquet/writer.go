package parquet

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

const (
	rowGroupRows      = 128 << 10
	maxDictionarySize = 256 << 10
	// pageSize keeps a page in the processor's cache. The library allocates several buffers of this size for each column chunk.
	pageSize = 64 << 10
)

// A Writer builds one Parquet file in memory, in the forms that every engine reads: version 1 pages,
// Snappy, page checksums, and dictionaries for text that repeats. It is for one goroutine, and is of no use after an
// error or Save.
type Writer struct {
	schema  *arrow.Schema
	held    [][]arrow.Array // each column's values, until Save
	content *bytes.Buffer   // the file without checksums, during Save
	file    chunkWriter
	written Written
	hasNaN  []bool
}

var contentBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Written describes a saved file.
type Written struct {
	Size, Rows int64
	Checksum   uint32 // CRC-32 of the whole file
	Columns    []ColumnStats
}

// ColumnStats describes the values of one top-level column.
type ColumnStats struct {
	Nulls int64
	// Min and Max are exact. They are nil for a column that is nested, or that holds NaN, only NULLs or very long text.
	Min, Max scalar.Scalar
}

// NewWriter starts a file. A field's FieldIDKey becomes its Parquet id.
func NewWriter(schema *arrow.Schema) (*Writer, error) {
	w := &Writer{schema: schema, held: make([][]arrow.Array, schema.NumFields()), hasNaN: make([]bool, schema.NumFields())}
	w.written.Columns = make([]ColumnStats, schema.NumFields())
	if _, err := pqarrow.ToParquet(schema, nil, pqarrow.DefaultWriterProps()); err != nil {
		return nil, fmt.Errorf("these columns cannot be written as Parquet: %w", err)
	}
	return w, nil
}

// Write adds rows, whose columns stand in the schema's order. They may be dictionary or Decimal64 arrays.
// The batch's memory must not change before Save.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	if int(batch.NumCols()) != w.schema.NumFields() {
		return fmt.Errorf("a batch has %d columns, and the file has %d", batch.NumCols(), w.schema.NumFields())
	}
	if batch.NumRows() == 0 {
		return nil
	}
	for i, field := range w.schema.Fields() {
		data, err := conform(batch.Column(i).Data(), field.Type)
		if err != nil {
			return fmt.Errorf("column %q: %w", field.Name, err)
		}
		values := array.MakeFromData(data)
		if !field.Nullable && values.NullN() > 0 {
			return fmt.Errorf("column %q may not hold NULL", field.Name)
		}
		w.held[i] = append(w.held[i], values)
		w.written.Columns[i].Nulls += int64(values.NullN())
		w.hasNaN[i] = w.hasNaN[i] || holdsNaN(values)
	}
	w.written.Rows += batch.NumRows()
	return nil
}

// Save encodes the file and stores it.
func (w *Writer) Save(ctx context.Context, st store.Store, name string) (Written, error) {
	w.content = contentBuffers.Get().(*bytes.Buffer)
	w.content.Reset()
	defer contentBuffers.Put(w.content)
	if err := w.encode(ctx); err != nil {
		return Written{}, fmt.Errorf("%s: %w", name, err)
	}
	content, err := w.finish(ctx)
	if err != nil {
		return Written{}, fmt.Errorf("%s: %w", name, err)
	}
	return w.written, st.Put(ctx, name, bytes.NewReader(content))
}

// finish adds the checksums to the encoded file, describes it in w.written, and returns it.
func (w *Writer) finish(ctx context.Context) ([]byte, error) {
	meta, err := w.file.FileMetadata()
	if err != nil {
		return nil, err
	}
	content, err := addChecksums(w.content.Bytes(), meta)
	if err != nil {
		return nil, err
	}
	w.written.Size, w.written.Checksum = int64(len(content)), crc32.ChecksumIEEE(content)
	return content, w.findBounds(ctx, meta, content)
}

// encode writes one whole column chunk after another, which spares the library a buffer for each.
func (w *Writer) encode(ctx context.Context) (err error) {
	options := []pq.WriterProperty{
		pq.WithAllocator(memory.NewGoAllocator()), pq.WithCompression(compress.Codecs.Snappy), pq.WithCompressionLevel(fastLevel),
		pq.WithDataPageSize(pageSize), pq.WithStoreDecimalAsInteger(true),
		pq.WithDictionaryDefault(false), pq.WithDictionaryPageSizeLimit(maxDictionarySize),
	}
	columns, first := make([]*arrow.Chunked, len(w.held)), make([]*arrow.Chunked, len(w.held))
	for i, field := range w.schema.Fields() {
		// The first row group shows whether a dictionary would serve.
		columns[i] = arrow.NewChunked(field.Type, w.held[i])
		first[i] = withDictionary(groupFrom(columns[i], 0))
		options = append(options, pq.WithDictionaryFor(field.Name, isCoded(first[i])))
	}
	if w.file, err = newChunkWriter(w.schema, w.content, pq.NewWriterProperties(options...)); err != nil {
		return err
	}
	for from := int64(0); from < w.written.Rows; from += rowGroupRows {
		if from == rowGroupRows {
			w.content.Grow(w.content.Len() * int(w.written.Rows/rowGroupRows))
		}
		if err := cmp.Or(ctx.Err(), w.file.NewRowGroupChecked()); err != nil {
			return err
		}
		for i, values := range first {
			if from > 0 {
				if values = groupFrom(columns[i], from); isCoded(first[i]) {
					values = withDictionary(values)
				}
			}
			if err := w.file.WriteColumnChunked(values, 0, int64(values.Len())); err != nil {
				return err
			}
		}
	}
	return w.file.Close()
}

func groupFrom(column *arrow.Chunked, from int64) *arrow.Chunked {
	return array.NewChunkedSlice(column, from, min(from+rowGroupRows, int64(column.Len())))
}

// findBounds takes each column's least and greatest value from the statistics in the footer.
func (w *Writer) findBounds(ctx context.Context, meta *metadata.FileMetaData, content []byte) error {
	f := &File{size: w.written.Size}
	if err := f.readFooter(ctx, bytes.NewReader(content)); err != nil {
		return err
	}
	for i, column := range f.columns {
		plan, err := planStored(i, column, w.schema.Field(i).Type, Target{})
		if err != nil || column.leaf == nil || w.hasNaN[i] {
			continue
		}
		if merged := mergeStatistics(meta, column.index); merged != nil {
			w.written.Columns[i].Min, w.written.Columns[i].Max = plan.bound(merged.EncodeMin()), plan.bound(merged.EncodeMax())
		}
	}
	return nil
}

// mergeStatistics returns a leaf's statistics over all row groups, or nil if one with values has no bounds.
func mergeStatistics(meta *metadata.FileMetaData, leaf int) (merged metadata.TypedStatistics) {
	for g, group := range meta.RowGroups {
		raw := group.Columns[leaf].MetaData.Statistics
		if raw != nil && raw.GetNullCount() == group.NumRows {
			continue
		}
		chunk, err := meta.RowGroup(g).ColumnChunk(leaf)
		if err != nil || raw == nil || raw.MinValue == nil || raw.MaxValue == nil {
			return nil
		}
		switch statistics, err := chunk.Statistics(); {
		case err != nil || statistics == nil:
			return nil
		case merged == nil:
			merged = statistics
		default:
			merged.Merge(statistics)
		}
	}
	return merged
}

func holdsNaN(values arrow.Array) bool {
	switch values := values.(type) {
	case *array.Float32:
		return slices.ContainsFunc(values.Float32Values(), func(v float32) bool { return math.IsNaN(float64(v)) })
	case *array.Float64:
		return slices.ContainsFunc(values.Float64Values(), math.IsNaN)
	}
	return false
}
