//go:build integration

package lakehouse_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/delta"
	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

func deltaRS(t *testing.T, arguments ...string) string {
	python := os.Getenv("DELTA_RS_PYTHON")
	if python == "" {
		t.Skip("DELTA_RS_PYTHON names no Python with deltalake; run .ci/integration.d/delta-rs")
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), python, append([]string{"testdata/delta_rs.py"}, arguments...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	return strings.TrimSpace(string(output))
}

const everyType = `SELECT id::BIGINT AS id, file, id > 1 AS flag, id::TINYINT AS tiny, id::SMALLINT AS small, id::INTEGER AS plain,
	(id / 4)::FLOAT AS single, id / 3 AS ratio, (id * -1.05)::DECIMAL(12,2) AS price, (id * 123456789012345678.25)::DECIMAL(30,2) AS wide,
	id::TEXT::BLOB AS bytes, DATE '2024-02-28' + id::INTEGER AS day, TIMESTAMPTZ '2024-01-01 10:00:00.000123' + id * INTERVAL '1 hour' AS instant,
	[coalesce(id, 0), 7] AS list, {'name': file, 'n': id} AS pair
	FROM (VALUES (1, 'a/b %20+é?'), (2, 'c'), (3, 'c'), (NULL, NULL)) v(id, file)`

func (f fixture) batches(query string) []arrow.RecordBatch {
	result, err := f.Query(f.t.Context(), query)
	require.NoError(f.t, err)
	return result.Batches
}

func TestDeltaRSAgreesAtEveryVersion(t *testing.T) {
	for _, partitionBy := range [][]string{{}, {"file", "day"}, {"instant", "flag", "tiny"}} {
		t.Run(fmt.Sprint(partitionBy), func(t *testing.T) {
			f := newFixture(t)
			rows, table := f.batches(everyType), f.path("t")
			f.commit("t", rows, lakehouse.WriteOptions{
				PartitionBy: partitionBy, Description: "Sales", ColumnDescriptions: map[string]string{"id": "The key"},
				Transaction: lakehouse.Transaction{App: "job", Version: 4},
			})
			f.commit("t", rows, lakehouse.WriteOptions{Replace: lakehouse.Replace{Column: "file", Values: []string{"c"}}})
			f.commit("t", f.batches("SELECT 9 AS id, 'x' AS added"), lakehouse.WriteOptions{AddColumns: true})
			f.commit("t", rows, overwriting)
			assert.Equal(t, "1 1 1 2 1 1", deltaRS(t, "count", table, "id = 3", "instant > TIMESTAMP '2024-01-01T13:00:00.000100Z'",
				"price <= -3.15", "file = 'c'", "day = DATE '2024-03-02'", "wide = CAST('370370367037037034.75' AS DECIMAL(30,2))"))
			deltaRS(t, "change", table)
			assert.Equal(t, "3 3 101 101 (null) (null)", f.rows("SELECT id FROM t ORDER BY id"))
			f.commit("t", rows, appending)
			_, deleteErr := f.Delete(t.Context(), "t", "id = 2")
			_, mergeErr := f.Merge(t.Context(), "t", f.batches("SELECT 1 AS id, 9.5 AS price UNION ALL SELECT 4, 1.5"),
				lakehouse.MergeOptions{Key: []string{"id"}})
			_, compactErr := f.Compact(t.Context(), "t")
			require.NoError(t, errors.Join(deleteErr, mergeErr, compactErr))
			last := f.commit("t", rows, appending)

			require.NoError(t, os.Mkdir(f.path("dump"), 0o777))
			deltaRS(t, "dump", table, f.path("dump"))
			for version := range last + 1 {
				theirs := f.rows(fmt.Sprintf("SELECT * FROM dump.v%d ORDER BY id, price", version))
				assert.Equal(t, theirs,
					f.rows(fmt.Sprintf("SELECT * FROM t VERSION AS OF %d ORDER BY id, price", version)), version)
			}
			assert.Equal(t, f.rows(everyType+" ORDER BY id"), f.rows("SELECT * FROM dump.v0 ORDER BY id"))
			assert.Equal(t, "Sales|The key|4|WRITE", deltaRS(t, "describe", table))
		})
	}
}

func TestDeltaRSReadsOurCheckpointAlone(t *testing.T) {
	f := newFixture(t)
	for n := range 101 {
		options := lakehouse.WriteOptions{PartitionBy: []string{"p"}, Replace: lakehouse.Replace{Column: "p", Values: []string{"1"}}}
		f.commit("t", f.batches(fmt.Sprintf("SELECT %d AS id, nullif(%[1]d %% 3, 0)::TEXT AS p, TIMESTAMP '2024-01-01 10:00:00' AS wall", n)), options)
	}
	_, err := f.Vacuum(t.Context(), "t",
		lakehouse.VacuumOptions{Retention: new(time.Duration), Force: true, CleanLog: true})
	require.NoError(t, err)
	require.NoFileExists(t, f.path("t/_delta_log/00000000000000000099.json"))
	assert.Equal(t, "68 34 1 68", deltaRS(t, "count", f.path("t"), "true", "p IS NULL", "p = '1'", "wall = TIMESTAMP '2024-01-01T10:00:00Z'"))
}

// TestDeltaRSOpensTenThousandCommits reports how long each takes to list the files of a long history.
func TestDeltaRSOpensTenThousandCommits(t *testing.T) {
	const commits = 10_000
	f := newFixture(t)
	f.commit("t", numbers("id", 1), appending)
	first, err := os.ReadFile(f.path("t/_delta_log/00000000000000000000.json"))
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(first)), "\n")
	commitInfo := strings.Replace(lines[0], `"actions":4`, `"actions":2`, 1)
	for version := 1; version < commits; version++ {
		add := strings.Replace(lines[len(lines)-1], "part-", fmt.Sprint("part-", version), 1)
		f.put(fmt.Sprintf("t/_delta_log/%020d.json", version), commitInfo+"\n"+add+"\n")
	}
	compareOpening(t, f, "without a checkpoint")
	f.commit("t", numbers("id", 1), appending)
	require.FileExists(t, f.path("t/_delta_log/_last_checkpoint"))
	compareOpening(t, f, "with a checkpoint")
}

func compareOpening(t *testing.T, f fixture, label string) {
	var files int
	var theirs time.Duration
	_, err := fmt.Sscan(deltaRS(t, "open_table", f.path("t")), &files, &theirs)
	require.NoError(t, err)
	local, err := store.NewLocal(f.root)
	require.NoError(t, err)
	ours := time.Hour
	for range 5 {
		start := time.Now()
		snapshot, err := delta.Open(local, "t").Latest(t.Context())
		require.NoError(t, err)
		parts, err := snapshot.Parts(t.Context())
		ours = min(ours, time.Since(start))
		require.NoError(t, err)
		require.Len(t, parts, files)
	}
	t.Logf("%d files %s: %v here, %v in delta-rs", files, label, ours, theirs*time.Microsecond)
}
