package parquet

import (
	"context"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// A chunkWriter takes each row group's columns in turn.
type chunkWriter interface {
	NewRowGroupChecked() error
	WriteColumnChunked(values *arrow.Chunked, offset, size int64) error
	FileMetadata() (*metadata.FileMetaData, error)
	io.Closer
}

func newChunkWriter(schema *arrow.Schema, to io.Writer, properties *pq.WriterProperties) (chunkWriter, error) {
	forArrow := pqarrow.DefaultWriterProps()
	if slices.ContainsFunc(schema.Fields(), func(f arrow.Field) bool { return !isPlain(f.Type.ID()) }) {
		return pqarrow.NewFileWriter(schema, to, properties, forArrow)
	}
	stored, err := pqarrow.ToParquet(schema, properties, forArrow)
	if err != nil {
		return nil, err
	}
	w, err := file.NewParquetWriterWithError(to, stored.Root(), file.WithWriterProps(properties))
	return &plainWriter{Writer: w, settings: pqarrow.NewArrowWriteContext(context.Background(), &forArrow)}, err
}

func isPlain(id arrow.Type) bool {
	return arrow.IsPrimitive(id) || arrow.IsDecimal(id) || arrow.IsBaseBinary(id)
}

// A plainWriter hands columns that are not nested straight to the library's column writers. pqarrow
// would allocate levels for each array, and hash each code of a dictionary to see which are used.
type plainWriter struct {
	*file.Writer
	settings context.Context
	group    file.SerialRowGroupWriter
	levels   []int16
}

func (w *plainWriter) NewRowGroupChecked() (err error) {
	w.group, err = w.AppendRowGroupChecked()
	return err
}

func (w *plainWriter) WriteColumnChunked(values *arrow.Chunked, offset, size int64) error {
	column, err := w.group.NextColumn()
	if err != nil {
		return err
	}
	optional := column.LevelInfo().DefLevel > 0
	for _, chunk := range array.NewChunkedSlice(values, offset, offset+size).Chunks() {
		var levels []int16
		if optional {
			levels = w.presence(chunk)
		}
		if coded, ok := chunk.(*array.Dictionary); ok {
			err = writeCoded(column, coded, levels)
		} else {
			err = pqarrow.WriteArrowToColumn(w.settings, column, chunk, levels, nil, optional)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// presence returns the definition levels: 1 for a value and 0 for NULL.
func (w *plainWriter) presence(values arrow.Array) []int16 {
	w.levels = slices.Grow(w.levels[:0], values.Len())[:values.Len()]
	levels := w.levels
	for i := range levels {
		levels[i] = 1
	}
	if values.NullN() == values.Len() {
		clear(levels)
	} else if values.NullN() > 0 {
		for i := range levels {
			if values.IsNull(i) {
				levels[i] = 0
			}
		}
	}
	return levels
}

// writeCoded writes a whole column chunk. Its dictionary holds just the values that occur, as that of withDictionary does.
func writeCoded(column file.ColumnChunkWriter, values *array.Dictionary, levels []int16) error {
	encoder := column.CurrentEncoder().(interface{ PutDictionary(arrow.Array) error })
	if err := encoder.PutDictionary(values.Dictionary()); err != nil {
		return err
	}
	statistics := column.PageStatistics()
	statistics.IncNulls(int64(values.NullN()))
	statistics.IncNumValues(int64(values.Len() - values.NullN()))
	if err := statistics.UpdateFromArrow(values.Dictionary(), false); err != nil {
		return err
	}
	return column.WriteDictIndices(values.Indices(), levels, nil)
}
