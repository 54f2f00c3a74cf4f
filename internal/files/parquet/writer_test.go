package parquet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/filetest"
)

func save(t testing.TB, schema *arrow.Schema, batches ...arrow.RecordBatch) (Written, *File) {
	w, err := NewWriter(schema)
	require.NoError(t, err)
	for _, batch := range batches {
		require.NoError(t, w.Write(batch))
	}
	folder := filetest.NewFolder(t)
	written, err := w.Save(t.Context(), folder, "t.parquet")
	require.NoError(t, err)
	f, err := Open(t.Context(), folder, "t.parquet")
	require.NoError(t, err)
	require.Equal(t, f.size, written.Size)
	require.Equal(t, f.Rows(), written.Rows)
	return written, f
}

func boundsOf(written Written) (bounds []string) {
	for _, column := range written.Columns {
		bounds = append(bounds, spellBounds(column.Min, column.Max))
	}
	return bounds
}

func TestWriterReportsStatistics(t *testing.T) {
	fields := []arrow.Field{
		field("n", int64Type, FieldIDKey, "7"), field("s", stringType), field("d", decimalType(12, 2)), field("wide", decimalType(30, 0)),
		field("f", float64Type), field("nan", float64Type), field("none", dateType), field("long", stringType), field("l", arrow.ListOf(int64Type)),
	}
	batch := batchOf(t, `[{"n": 5, "s": "é", "d": "-1.25", "wide": "-9", "f": 2.5, "nan": "NaN", "long": "`+strings.Repeat("z", 5000)+`", "l": [1]},
		{"n": -2, "s": "", "d": "3", "wide": "4", "f": -1, "nan": 1, "long": "a"}, {}]`, fields...)
	written, f := save(t, batch.Schema(), batch.NewSlice(0, 1), batch.NewSlice(1, 1), batch.NewSlice(1, 3))
	assert.Equal(t, []string{"-2..5", "..é", "-1.25..3", "-9..4", "-1..2.5", "?..?", "?..?", "?..?", "?..?"}, boundsOf(written))
	assert.Equal(t, []int64{1, 3, 2}, []int64{written.Columns[0].Nulls, written.Columns[6].Nulls, written.Columns[8].Nulls})
	assert.Equal(t, fields[0].Metadata, f.Schema().Field(0).Metadata)
	got := filetest.Columns(t, f)
	for i, values := range batch.Columns() {
		assert.Equal(t, filetest.Spell(values), got[batch.ColumnName(i)])
	}
}

func TestWriterBoundsSpanRowGroups(t *testing.T) {
	n := field("n", int64Type)
	filler := batchOf(t, "["+strings.Repeat("{},", rowGroupRows/16-1)+"{}]", n)
	batches := slices.Concat([]arrow.RecordBatch{batchOf(t, `[{"n": 4}]`, n)}, slices.Repeat([]arrow.RecordBatch{filler}, 32), []arrow.RecordBatch{batchOf(t, `[{"n": -4}]`, n)})
	written, f := save(t, schemaOf(n), batches...)
	assert.Len(t, f.meta.RowGroups, 3)
	assert.Equal(t, []string{"-4..4"}, boundsOf(written))
}

func TestWriterTakesWhatTheReaderYields(t *testing.T) {
	batch := randomBatch(t, rand.New(rand.NewPCG(1, 1)), 500, 0.1)
	from := openBatch(t, batch)
	require.NoError(t, filetest.Scan(from, []int{0, 1, 2, 3, 4, 5, 6, 7}, func(arrays []arrow.Array) {
		var fields []arrow.Field
		for _, values := range arrays {
			fields = append(fields, field("any", values.DataType()))
		}
		_, to := save(t, batch.Schema(), array.NewRecordBatch(schemaOf(fields...), arrays, 500))
		assert.Equal(t, filetest.Columns(t, from), filetest.Columns(t, to))
	}))
}

func TestWriterCodesOnlyTextThatRepeats(t *testing.T) {
	var rows []string
	for i := range 600 {
		rows = append(rows, fmt.Sprintf(`{"id": "k%d", "city": "c%d"}`, i, i%30))
	}
	batch := batchOf(t, "["+strings.Join(rows, ",")+"]", field("id", stringType), field("city", stringType))
	_, f := save(t, batch.Schema(), batch)
	require.NoError(t, filetest.Scan(f, []int{0, 1}, func(arrays []arrow.Array) {
		assert.IsType(t, &array.String{}, arrays[0])
		assert.IsType(t, &array.Dictionary{}, arrays[1])
	}))
}

func TestWriterKeepsTextsWhoseRowGroupsDiffer(t *testing.T) {
	// The groups are coded, too varied for a dictionary, all NULL, and coded with NULL and empty texts.
	texts := array.NewStringBuilder(memory.NewGoAllocator())
	for i := range rowGroupRows {
		texts.Append([]string{"mam", "mum"}[i%2])
	}
	for i := range rowGroupRows {
		texts.Append(strconv.Itoa(i))
	}
	texts.AppendNulls(rowGroupRows)
	texts.AppendValues([]string{"zz", "", "", "zz"}, []bool{true, true, false, true})
	values := texts.NewArray()
	schema := schemaOf(field("s", stringType))
	batch := array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
	written, f := save(t, schema, batch.NewSlice(0, 7), batch.NewSlice(7, batch.NumRows()))
	assert.Equal(t, []string{"..zz"}, boundsOf(written))
	assert.True(t, slices.Equal(filetest.Spell(values), filetest.Columns(t, f)["s"]))
	for group, nulls := range []int64{0, 0, rowGroupRows, 1} {
		assert.Equal(t, nulls, f.meta.RowGroups[group].Columns[0].MetaData.Statistics.GetNullCount())
	}
}

func TestWriterWithoutRows(t *testing.T) {
	written, f := save(t, schemaOf(field("n", int64Type)))
	assert.Equal(t, []string{"?..?"}, boundsOf(written))
	assert.Equal(t, map[string][]string{"n": nil}, filetest.Columns(t, f))
}

func TestWriterRefuses(t *testing.T) {
	for want, batch := range map[string]arrow.RecordBatch{
		"may not hold NULL":          batchOf(t, `[{}]`, field("n", int64Type)),
		"cannot be written as int64": batchOf(t, `[{"n": "1"}]`, field("n", stringType)),
		"has 2 columns":              batchOf(t, `[{}]`, field("n", int64Type), field("m", int64Type)),
	} {
		w, err := NewWriter(schemaOf(arrow.Field{Name: "n", Type: int64Type}))
		require.NoError(t, err)
		assert.ErrorContains(t, w.Write(batch), want)
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 1 << 17
	batch := randomBatch(b, rand.New(rand.NewPCG(1, 1)), rows, 0.01)
	for i, column := range batch.Schema().Fields() {
		one := array.NewRecordBatch(schemaOf(column), batch.Columns()[i:i+1], rows)
		b.Run(column.Name, func(b *testing.B) {
			for b.Loop() {
				w, err := NewWriter(one.Schema())
				require.NoError(b, err)
				require.NoError(b, w.Write(one))
				require.NoError(b, w.encode(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
