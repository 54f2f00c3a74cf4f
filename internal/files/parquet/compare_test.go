package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/filetest"
)

const benchmarkRowCount = 1 << 17

func runPerRow(b *testing.B, name string, read func() error) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, read())
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchmarkRowCount, "ns/row")
	})
}

// readWithPqarrow reads one column in batches. pqarrow is asked to keep the dictionary of text, as flatReader does.
func readWithPqarrow(b *testing.B, pages *file.Reader, column int, keepsDictionary bool) error {
	properties := pqarrow.ArrowReadProperties{BatchSize: batchRows}
	properties.SetReadDict(column, keepsDictionary)
	reader, err := pqarrow.NewFileReader(pages, properties, memory.NewGoAllocator())
	if err != nil {
		return err
	}
	records, err := reader.GetRecordReader(b.Context(), []int{column}, nil)
	if err != nil {
		return err
	}
	defer records.Release()
	for records.Next() {
	}
	return records.Err()
}

// BenchmarkRead compares flatReader with pqarrow, on columns of which a tenth is NULL.
func BenchmarkRead(b *testing.B) {
	batch := randomBatch(b, rand.New(rand.NewPCG(1, 1)), benchmarkRowCount, 0.1)
	for _, hasDictionary := range []bool{false, true} {
		content := encode(b, batch, plainly, pq.WithCompression(compress.Codecs.Snappy),
			pq.WithStoreDecimalAsInteger(true), pq.WithDictionaryDefault(hasDictionary))
		f, err := openBytes(b, content)
		require.NoError(b, err)
		pages, err := file.NewParquetReader(bytes.NewReader(content))
		require.NoError(b, err)
		for i, column := range batch.Schema().Fields() {
			name := fmt.Sprintf("%s/dictionary=%t/", column.Name, hasDictionary)
			runPerRow(b, name+"lakecopilot", func() error { return filetest.Scan(f, []int{i}, func([]arrow.Array) {}) })
			runPerRow(b, name+"pqarrow", func() error {
				return readWithPqarrow(b, pages, i, hasDictionary && isText(column.Type))
			})
		}
	}
}

// BenchmarkUnpack compares the decoding of bit-packed dictionary codes. arrow-go's AVX2 kernel is internal, so it is
// reached through the column reader, on a column that is neither compressed nor nullable. Both sides look up the
// values.
func BenchmarkUnpack(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int{3, 8, 13} {
		rows := []byte("[")
		for range benchmarkRowCount {
			rows = fmt.Appendf(rows, `{"n":%d},`, random.IntN(1<<width))
		}
		batch := batchOf(b, string(rows[:len(rows)-1])+"]", arrow.Field{Name: "n", Type: float64Type})
		content := encode(b, batch, plainly)
		f, err := openBytes(b, content)
		require.NoError(b, err)
		pages, err := file.NewParquetReader(bytes.NewReader(content))
		require.NoError(b, err)
		name, values := fmt.Sprintf("bits=%d/", width), make([]float64, batchRows)
		runPerRow(b, name+"lakecopilot", func() error { return filetest.Scan(f, []int{0}, func([]arrow.Array) {}) })
		runPerRow(b, name+"arrow", func() error {
			column, err := pages.RowGroup(0).Column(0)
			for err == nil && column.HasNext() {
				_, _, err = column.(*file.Float64ColumnChunkReader).ReadBatch(batchRows, values, nil, nil)
			}
			return err
		})
	}
}
