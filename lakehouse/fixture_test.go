package lakehouse_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/parquet"
	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// A fixture is a lake over a folder of its own.
type fixture struct {
	*lakehouse.Lake
	t    testing.TB
	root string
}

func newFixture(t testing.TB) fixture { return openFixture(t, t.TempDir()) }

func openFixture(t testing.TB, root string) fixture {
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	return fixture{lake, t, root}
}

func (f fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f fixture) put(name, content string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	require.NoError(f.t, os.WriteFile(f.path(name), []byte(content), 0o666))
}

func (f fixture) parquet(name string, batches []arrow.RecordBatch) {
	local, err := store.NewLocal(f.root)
	require.NoError(f.t, err)
	writer, err := parquet.NewWriter(batches[0].Schema())
	require.NoError(f.t, err)
	require.NoError(f.t, writer.Write(batches[0]))
	_, err = writer.Save(f.t.Context(), local, name)
	require.NoError(f.t, err)
}

func (f fixture) commit(name string, batches []arrow.RecordBatch, options lakehouse.WriteOptions) int64 {
	version, err := f.Commit(f.t.Context(), name, batches, options)
	require.NoError(f.t, err)
	return version
}

func (f fixture) names() []string {
	names, err := f.Tables(f.t.Context())
	require.NoError(f.t, err)
	return names
}

func (f fixture) rows(query string) string { return rowsOf(f.t, f.Lake, query) }

func (f fixture) failure(query string) error {
	_, err := f.Query(f.t.Context(), query)
	require.Error(f.t, err, query)
	return err
}

// A querier is a lake or a view.
type querier interface {
	Query(context.Context, string) (*lakehouse.Result, error)
}

func rowsOf(t testing.TB, view querier, query string) string {
	result, err := view.Query(t.Context(), query)
	require.NoError(t, err, query)
	defer result.Release()
	return spell(result)
}

// spell puts bars between a row's values, and spaces between rows.
func spell(result *lakehouse.Result) string {
	var rows []string
	for _, batch := range result.Batches {
		for row := range int(batch.NumRows()) {
			var cells []string
			for _, column := range batch.Columns() {
				cells = append(cells, column.ValueStr(row))
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	return strings.Join(rows, " ")
}

// numbers returns a batch with one BIGINT column.
func numbers(column string, values ...int64) []arrow.RecordBatch {
	builder := array.NewInt64Builder(memory.NewGoAllocator())
	builder.AppendValues(values, nil)
	schema := arrow.NewSchema([]arrow.Field{{Name: column, Type: builder.Type()}}, nil)
	return []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{builder.NewArray()}, int64(len(values)))}
}

var (
	appending   = lakehouse.WriteOptions{}
	overwriting = lakehouse.WriteOptions{Mode: lakehouse.Overwrite}
	staging     = lakehouse.WriteOptions{Mode: lakehouse.Overwrite, Staged: true}
)
