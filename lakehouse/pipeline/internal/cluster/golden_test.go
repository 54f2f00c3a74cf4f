package cluster

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files"
	"github.com/lakecopilot/lakecopilot/internal/files/text"
	"github.com/lakecopilot/lakecopilot/internal/store"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

var update = flag.Bool("update", false, "rewrite the golden files; then check them with .ci/integration trino spark")

// The golden files hold every statement of three runs: a first load, an append, and a run whose commit fails.
func TestStatementsMatchGoldenFiles(t *testing.T) {
	for dialect, goldenFile := range map[string]string{
		"trino": "trino.sql", "spark": "spark.sql", "databricks": "spark.sql",
	} {
		t.Run(dialect, func(t *testing.T) {
			engine := &mockEngine{
				t: t, dialect: dialect, tables: map[string]bool{"dev_reference.stores": true},
				responses: map[string][]string{"SELECT count(*) FROM relation_": {"2"}},
			}
			runFirstLoad(t, engine)
			runAppend(t, engine)
			runFailedCommit(t, engine)

			actual, path := engine.formatStatements(), filepath.Join("testdata", goldenFile)
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(actual), 0o644))
			}
			expected, err := os.ReadFile(path)
			require.NoError(t, err)
			expectedLines := strings.Split(strings.ReplaceAll(string(expected), "\r\n", "\n"), "\n")
			actualLines := strings.Split(actual, "\n")
			for i := range min(len(expectedLines), len(actualLines)) {
				require.Equal(t, expectedLines[i], actualLines[i], "%s:%d; -update rewrites the file", path, i+1)
			}
			assert.Equal(t, len(expectedLines), len(actualLines), "the line count of %s", path)
		})
	}
}

// startRun returns an Executor that has described all tables, and whose stored tables have reproducible names.
func startRun(t *testing.T, engine *mockEngine, runNumber int) *Executor {
	engine.record(fmt.Sprint("-- run ", runNumber))
	tables := []string{"bronze.orders", "silver.orders", "gold.sales", "reference.stores"}
	r, err := New(t.Context(), Options{
		Engine: engine, Files: "s3://bucket/shop", SchemaPrefix: "Dev_", Tables: tables, Timezone: "Europe/Berlin",
	})
	require.NoError(t, err)
	r.attempt = fmt.Sprint(storedPrefix, runNumber)
	for _, table := range tables {
		_, err := r.Describe(t.Context(), table)
		require.NoError(t, err)
	}
	return r
}

func defineRelation(t *testing.T, r *Executor, name, queryText string) executor.Relation {
	query, err := ws.Parse(queryText)
	require.NoError(t, err)
	relation, err := r.Define(t.Context(), name, query)
	require.NoError(t, err)
	return relation
}

// mockLedgerQuery makes the engine answer a query of the ledger table with the given entries of r's run.
func mockLedgerQuery(engine *mockEngine, table string, r *Executor, entries []entry) {
	var rows []string
	for _, e := range entries {
		var columns []string
		for _, field := range e.fields {
			columns = append(columns, fmt.Sprintf(`{"name": %q, "type": %q}`, field.Name, field.Type))
		}
		rows = append(rows, strings.Join([]string{
			r.attempt + ledgerSuffix, e.table, e.stored, "[" + strings.Join(columns, ",") + "]", e.description, e.note,
		}, "|"))
	}
	engine.responses[table+" ORDER BY run"] = rows
}

func loadFiles(t *testing.T, engine *mockEngine, r *Executor) executor.Relation {
	directory := t.TempDir()
	local, err := store.NewLocal(directory)
	require.NoError(t, err)
	raw := executor.RawFiles{
		Store: local, Namer: &executor.ColumnNamer{Suffixed: map[string]string{}}, Run: 1,
		Time: time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC),
	}
	var checksums []string
	for i, file := range []struct{ name, content string }{
		{"o'brien[1].csv", "id;amount;ordered_at\n1;9.50;2024-02-29 23:30:00\n2;\"4.25\";2024-03-01 08:00:00\n"},
		{"late.jsonl", `{"id": 3, "Amount": 1.5}` + "\n" + `{"id": 4, "amount": 2}` + "\n"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, file.name), []byte(file.content), 0o644))
		raw.Files = append(raw.Files, executor.RawFile{Name: file.name, Path: "raw/" + file.name})
		outline, err := files.Outline(t.Context(), local, file.name, text.Options{})
		require.NoError(t, err)
		checksum := outline.Checksum
		checksums = append(checksums, fmt.Sprintf("%d|%d|%d|%d", i, checksum.Lines, checksum.Content, checksum.Order))
	}
	engine.responses["sum(crc32("] = checksums
	engine.responses["SELECT file, k.name"] = []string{`1|"id"`, `1|"Amount"`, `1|"amount"`}
	engine.responses["SELECT file, count(*) FROM"] = []string{"0|2", "1|2"}
	loaded, contents, err := r.Load(t.Context(), "_loaded", raw)
	require.NoError(t, err)
	assert.Equal(t, []executor.FileContent{
		{Columns: []string{"id", "amount", "ordered_at"}, RowCount: 2},
		{Columns: []string{"id", "Amount"}, RowCount: 2},
	}, contents)
	return loaded
}

func writeTable(t *testing.T, r *Executor, w executor.Write) {
	w.State.Format = executor.StateFormat
	require.NoError(t, r.Write(t.Context(), w))
}

func publishRun(t *testing.T, engine *mockEngine, r *Executor, runNumber int64) {
	require.NoError(t, r.Publish(t.Context(), runNumber, true))
	mockLedgerQuery(engine, ledgerTable, r, slices.Concat(slices.Collect(maps.Values(r.ledger.published))...))
}

func runFirstLoad(t *testing.T, engine *mockEngine) {
	r := startRun(t, engine, 1)
	writeTable(t, r, executor.Write{Table: "bronze.orders", Rows: loadFiles(t, engine, r)})

	defineRelation(t, r, executor.InputRelation, `SELECT TRY_CAST(id AS BIGINT) AS id,
		TRY_CAST(amount AS DECIMAL(10,2)) AS amount, TRY_CAST(ordered_at AS TIMESTAMP)::TIMESTAMPTZ AS ordered_at
		FROM bronze.orders`)
	require.NoError(t, r.Number(t.Context(), "_numbered", executor.InputRelation))
	deduplicated := defineRelation(t, r, "_unique", `SELECT id, amount, ordered_at FROM _numbered
		QUALIFY row_number() OVER (PARTITION BY id ORDER BY _row DESC) = 1`)
	writeTable(t, r, executor.Write{Table: "silver.orders", Rows: deduplicated, Description: "One row's an order"})

	sales := defineRelation(t, r, "_sales", `SELECT region, ordered_at::DATE AS "order day", sum(amount) AS total
		FROM silver.orders LEFT JOIN reference.stores USING (id) GROUP BY ALL`)
	check, err := ws.Parse("SELECT count(*) FILTER (WHERE total < 0) FROM _sales")
	require.NoError(t, err)
	_, err = r.Query(t.Context(), check)
	require.NoError(t, err)
	writeTable(t, r, executor.Write{Table: "gold.sales", Rows: sales})

	publishRun(t, engine, r, 1)
}

func runAppend(t *testing.T, engine *mockEngine) {
	r := startRun(t, engine, 2)
	added := defineRelation(t, r, "_added", "SELECT *, 'web' AS channel FROM silver.orders WHERE id = 1")
	writeTable(t, r, executor.Write{Table: "silver.orders", Mode: executor.Append, Rows: added, DeleteWhere: "id = 1"})
	writeTable(t, r, executor.Write{Table: "gold.sales", Mode: executor.StateOnly})
	publishRun(t, engine, r, 2)
}

func runFailedCommit(t *testing.T, engine *mockEngine) {
	r := startRun(t, engine, 3)
	rows := defineRelation(t, r, "_sales", "SELECT count(*) AS order_count FROM silver.orders")
	writeTable(t, r, executor.Write{Table: "gold.sales", Rows: rows})
	mockLedgerQuery(engine, storeSchema+r.attempt+ledgerSuffix, r, r.staged)
	engine.failingText = "VIEW dev_" + ledgerTable
	require.ErrorIs(t, r.Publish(t.Context(), 3, true), errInjected)
}
