package pipeline

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

const bronzeColumns = "id varchar, amount varchar, day varchar, _file varchar, _line bigint, _batch bigint, _ingested_at timestamptz, _malformed varchar, _error varchar"

// overwriteBronze writes bronze.orders as another tool, or another release, would.
func (l *testLake) overwriteBronze(metadata map[string]string, rows ...string) {
	lake, err := lakehouse.Open(context.Background(), lakehouse.Options{Roots: []string{l.dir}})
	require.NoError(l, err)
	defer lake.Close()
	require.NoError(l, lake.Write(context.Background(), "bronze.orders", wt.Table(l, bronzeColumns, rows...),
		lakehouse.WriteOptions{Mode: lakehouse.Overwrite, Metadata: metadata}))
}

// The note is spelled out, so that a change to its form fails here.
func TestTheFirstStateFormatIsRead(t *testing.T) {
	const content = header + "1,10,2025-01-01\n"
	note := func(format int) map[string]string {
		return map[string]string{"lakecopilot.pipeline": fmt.Sprintf(`{"format": %d, "run": 7, "stamp": "ab", "rows": 1, "later": true,
			"files": {"raw/1.csv": {"sha256": "%x", "tag": "moved", "columns": ["id", "amount", "day"]}}}`, format, sha256.Sum256([]byte(content)))}
	}
	l := newLake(t, orders)
	l.write("raw/1.csv", content)
	l.overwriteBronze(note(1), "1|10|2025-01-01|raw/1.csv|2|7|2025-01-01||")
	assert.Equal(t, Unchanged, l.run()["bronze.orders"].Status)
	l.expect("SELECT orders, (SELECT max(run_id) FROM monitoring.job_runs) FROM gold.total", "1|8")

	l = newLake(t, orders)
	l.overwriteBronze(note(3))
	_, err := l.try()
	assert.ErrorContains(t, err, "bronze.orders was written by a newer release")
}

func TestARowErasedFromBronzeStaysErased(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,10,2025-01-01\n")
	l.run()
	l.overwriteBronze(nil, "1|10|2025-01-01|raw/1.csv|2|1|2025-01-01||")
	assert.Equal(t, Counts{In: 1, Kept: 1}, l.run()["silver.orders"].Counts)
	assert.Equal(t, Unchanged, l.run()["silver.orders"].Status)

	l.write("raw/2.csv", header+"3,10,2025-01-01\n")
	assert.EqualValues(t, 2, l.run()["bronze.orders"].TableRows)
	l.expect("SELECT id FROM silver.orders", "1", "3")
}

// testdata/format1_lake.zip was written by the release with state format 1, in three runs. The second found
// raw/removed.csv gone and people/export.csv overwritten. The third failed its last rule and left staged commits.
func TestALakeInFormat1IsMigrated(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format1_lake.zip")
	require.NoError(t, err)
	defer archive.Close()
	l := &testLake{T: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(l.dir, archive))
	const history = "SELECT version_id, city, strftime(effective_from, '%d %H'), strftime(effective_to, '%Y') " +
		"FROM silver.history"
	expectedHistory, err := l.query(history)
	require.NoError(t, err)
	require.Len(t, expectedHistory, 2)
	l.viewWithoutManifest("silver").expect("SELECT sum(amount) FROM orders", "1000110")

	config, err := os.ReadFile(filepath.Join(l.dir, "pipeline.yml"))
	require.NoError(t, err)
	l.write("pipeline.yml", "timezone: America/New_York\n"+string(config))
	steps := l.run()
	assert.Equal(t, Unchanged, steps["bronze.orders"].Status)
	l.viewWithoutManifest("silver").expect("SELECT sum(amount) FROM orders", "111")
	l.expect("SELECT CAST(month AS VARCHAR), amount FROM gold.monthly", "2025-01-01 00:00:00|111")
	l.expect(history, expectedHistory...)
	l.expect("SELECT id, _run FROM quarantine.orders", "2|1")
	l.expect("SELECT DISTINCT run_id FROM monitoring.job_runs", "1", "2", "3", "4")

	l.options.Retention = new(time.Duration)
	l.run()
	l.remove("raw/compressed.csv.gz")
	l.write("raw/compressed.csv", header+"3,10,2025-01-03\n")
	l.write("raw/removed.csv", header+"6,1000,2025-01-04\n")
	l.write("raw/plain.csv", header+"1,2,2025-01-01\n")
	l.run()
	l.expect("SELECT amount FROM gold.monthly", "1112")
}

func TestABronzeTableWithRowsAndNoStateStopsTheRun(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n")
	l.overwriteBronze(nil, "1|10|2025-01-01|raw/1.csv|2|7|2025-01-01||")
	_, err := l.try()
	assert.ErrorContains(t, err, "bronze.orders: the table has 1 rows but no list of the files")
}

func (l *testLake) glob(pattern string) []string {
	names, err := filepath.Glob(filepath.Join(l.dir, pattern))
	require.NoError(l, err)
	return names
}

func TestTheListOfFilesIsNotRepeatedInEachCommit(t *testing.T) {
	l := newLake(t, "sources: {orders: {path: raw}}")
	for i := range 200 {
		l.write(fmt.Sprintf("raw/%d.csv", i), fmt.Sprintf("id\n%d\n", i))
	}
	time.Sleep(50 * time.Millisecond) // until the files' tags are stable
	measure := func() (size int64) {
		for _, name := range l.glob("bronze/orders/_*/*.json") {
			info, err := os.Stat(name)
			require.NoError(t, err)
			size += info.Size()
		}
		return size
	}
	l.run()
	first := measure()
	l.write("raw/new.csv", "id\n-1\n")
	l.run()
	assert.Less(t, measure()-first, first/10)
}

func TestADamagedDerivedTableIsRebuilt(t *testing.T) {
	editFile := func(pattern string, edit func([]byte) []byte) func(*testLake) {
		return func(l *testLake) {
			name := slices.Max(l.glob(pattern))
			content, err := os.ReadFile(name)
			require.NoError(t, err)
			if content = edit(content); content == nil {
				require.NoError(t, os.Remove(name))
			} else {
				require.NoError(t, os.WriteFile(name, content, 0o644))
			}
		}
	}
	const data, commit = "silver/orders/*.parquet", "silver/orders/_delta_log/*.json"
	base := newLake(t, orders)
	base.write("raw/1.csv", header+"1,10,2025-01-01\n")
	base.run()
	base.write("raw/2.csv", header+"2,5,2025-01-01\n")
	base.options.Retention = new(time.Duration)
	base.run()
	for name, damage := range map[string]func(*testLake){
		"flipped bit in a page":     editFile(data, func(b []byte) []byte { b[70] ^= 1; return b }),
		"flipped bit in the footer": editFile(data, func(b []byte) []byte { b[len(b)-60] ^= 1; return b }),
		"missing data file":         editFile(data, func([]byte) []byte { return nil }),
		"empty commit":              editFile(commit, func(b []byte) []byte { return b[:0] }),
		"commit cut inside a line":  editFile(commit, func(b []byte) []byte { return b[:len(b)-9] }),
		"commit cut after a line": editFile(commit,
			func(b []byte) []byte { return b[:bytes.LastIndexByte(b[:len(b)-1], '\n')] }),
		"missing commit": func(l *testLake) {
			for _, name := range l.glob("silver/orders/_delta_log/*") {
				require.NoError(t, os.Remove(name))
			}
		},
	} {
		l := base.clone()
		damage(l)
		if rows, err := l.query("SELECT sum(id), sum(amount)::BIGINT, count(day) FROM silver.orders"); err == nil {
			assert.Equal(t, []string{"3|15|2"}, rows, name)
		}
		assert.Contains(t, l.run()["silver.orders"].Rebuilt, "damaged", name)
		l.expect("SELECT sum(amount)::BIGINT FROM silver.orders", "15")
		assert.Equal(t, Unchanged, l.run()["silver.orders"].Status, name)
	}
}

func TestAMissingCommitOfBronzeStopsQueriesAndTheRun(t *testing.T) {
	l := newLake(t, orders)
	for _, id := range []string{"1", "2"} {
		l.write("raw/"+id+".csv", header+id+",10,2025-01-01\n")
		l.run()
	}
	require.NoError(t, os.Remove(slices.Max(l.glob("bronze/orders/_delta_log/*.json"))))
	_, err := l.query("SELECT * FROM bronze.orders")
	assert.ErrorIs(t, err, lakehouse.ErrDamaged)
	_, err = l.try()
	assert.ErrorContains(t, err, "restore bronze.orders from a backup")
}

// findErasedName returns the files of the tables that contain the name that the tests erase.
func (l *testLake) findErasedName() (found []string) {
	const text = "Zelda"
	require.NoError(l, filepath.WalkDir(l.dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		if bytes.Contains(content, []byte(text)) {
			found = append(found, name)
		}
		return err
	}))
	return found
}

func TestRetentionAppliesToTablesThatTheRunDoesNotWrite(t *testing.T) {
	l := newLake(t, "sources: {c: {path: raw}}\ntables: {silver.c: {from: bronze.c}}")
	l.write("raw/1.csv", "name\nZelda\nAnn\n")
	l.run()
	l.write("raw/1.csv", "name\nAnn\n")
	l.run()
	require.NotEmpty(t, l.findErasedName())

	// Everything so far happened 40 days ago.
	past := time.Now().AddDate(0, 0, -40)
	timestamps := regexp.MustCompile(`("(?:timestamp|deletionTimestamp)":)\d+`)
	for _, name := range l.glob("*/*/_delta_log/*.json") {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		content = timestamps.ReplaceAll(content, fmt.Appendf(nil, "${1}%d", past.UnixMilli()))
		require.NoError(t, os.WriteFile(name, content, 0o644))
	}
	for _, name := range l.glob("*/*/*.parquet") {
		require.NoError(t, os.Chtimes(name, past, past))
	}
	assert.Equal(t, Unchanged, l.run()["silver.c"].Status)
	assert.Empty(t, l.findErasedName())
	_, err := l.query("SELECT * FROM silver.c VERSION AS OF 0")
	assert.ErrorContains(t, err, "there is no version 0")
	assert.Equal(t, Unchanged, l.run()["bronze.c"].Status)
	l.expect("SELECT name FROM silver.c", "Ann")
}

func TestErasingAPersonLeavesNoFileWithTheValue(t *testing.T) {
	l := newLake(t, `
sources: {people: {path: raw}}
tables:
  silver.people:
    from: bronze.people
    columns: {seen: date}
    scd2: {key: name, effective: seen}
  gold.visits: {sql: "SELECT name, count(*) AS n FROM silver.people GROUP BY 1"}
`)
	l.write("raw/1.csv", "name,city,seen\nZelda,Oslo,2025-01-01\nAnn,Pune,2025-01-01\n"+
		"Zelda,Rome,soon\nBo,Rome,2025-01-01\n")
	l.run()
	l.write("raw/2.csv", "name,city,seen\nZelda,Lima,2025-01-05\nAnn,Kiel,2025-01-05\nZelda,too,many,fields\n")
	l.run()

	l.remove("raw/1.csv")
	l.remove("raw/2.csv")
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{l.dir}})
	require.NoError(t, err)
	defer lake.Close()
	for table, condition := range map[string]string{
		"bronze.people":                     "name = 'Zelda' OR _malformed LIKE '%Zelda%'",
		"quarantine.people":                 "name = 'Zelda' OR _malformed LIKE '%Zelda%'",
		"state.silver__people_observations": "name = 'Zelda'",
	} {
		rowCount, err := lake.Delete(t.Context(), table, condition)
		require.NoError(t, err)
		require.Positive(t, rowCount)
	}
	require.NotEmpty(t, l.findErasedName())
	l.options.Retention = new(time.Duration)
	report, err := l.try()
	require.NoError(t, err)
	assert.Empty(t, report.Warnings)
	assert.Empty(t, l.findErasedName())
	l.expect("SELECT * FROM gold.visits", "Ann|2", "Bo|1")

	// Compression could hide the value from a search of the bytes, so every data file and checkpoint is also decoded.
	for _, name := range slices.Concat(l.glob("*/*/*.parquet"), l.glob("*/*/_delta_log/*.parquet")) {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		copied := &testLake{T: t, dir: t.TempDir()}
		copied.write("file.parquet", string(content))
		rows, err := copied.query("SELECT * FROM file")
		require.NoError(t, err)
		assert.NotContains(t, strings.Join(rows, "\n"), "Zelda", name)
	}
}

func TestTheErrorInAStoredReportExpires(t *testing.T) {
	l := newLake(t, "sources: {c: {path: raw}}\ntables: {gold.c: {sql: 'SELECT n::INT AS n FROM bronze.c'}}")
	l.write("raw/1.csv", "n\nZelda\n")
	_, err := l.try()
	require.ErrorContains(t, err, "Zelda")
	l.write("raw/1.csv", "n\n1\n")
	l.run()
	require.Equal(t, l.glob("_reports/000001.json"), l.findErasedName())
	l.options.Retention = new(time.Duration)
	l.run()
	assert.Empty(t, l.findErasedName())
	assert.Len(t, l.glob("_reports/*.json"), 3)
}
