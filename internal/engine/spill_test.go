package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

const (
	smallMemory  = 2 << 20
	spillColumns = "'key ' || i * 7919 % 40000 AS k, nullif(i % 3, 2) AS g, i * 7919 % 60013 AS v"
)

// spillingQueries each need more than smallMemory, and give a few rows that depend on all of the operator's.
var spillingQueries = []string{
	"SELECT count(*), sum(n * n), sum(m) FROM (SELECT count(*) n, max(v) m FROM t GROUP BY k, g)",
	"SELECT sum(length(s) * (hash(s) % 7)) FROM (SELECT string_agg(CAST(i AS VARCHAR), ',') s FROM t GROUP BY k)",
	"SELECT g, count(DISTINCT k), sum(DISTINCT v) FILTER (i > 9), count(*) FROM t GROUP BY g ORDER BY g",
	"SELECT count(*), count(k), sum(n) FROM (SELECT k, count(*) n FROM t GROUP BY ROLLUP (k, g))",
	"SELECT count(*), sum(a.v * b.i), max(b.k) FROM t a JOIN t b ON a.k = b.k AND a.i <> b.i",
	"SELECT count(*), count(a.k), count(b.k) FROM t a FULL JOIN t b ON a.i = b.v + 30000",
	"SELECT count(*), max(b.k) FROM (FROM t WHERE i < 3) a JOIN (SELECT *, 0 AS zero FROM t LIMIT 59999) b ON " +
		"a.i = b.zero",
	"SELECT count(*) FROM t WHERE upper(k) NOT IN (SELECT k FROM t)",
	"SELECT sum((SELECT max(v) FROM t u WHERE u.k = t.k)) FROM t",
	"WITH c AS (SELECT k || k AS long, i FROM t) SELECT count(*), max(long) FROM (FROM c UNION ALL FROM c)",
	"SELECT i, k FROM t ORDER BY g DESC, k LIMIT 3 OFFSET 50000",
	"SELECT i, k || k FROM t LIMIT 2 OFFSET 59990",
	`SELECT sum(r * i), sum(total), sum(moving * i), sum(length(previous)) FROM (SELECT i, rank() OVER w r,
		sum(v) OVER w total, sum(v) OVER (w ROWS 2 PRECEDING) moving, lag(k, 3) OVER w previous
		FROM t WINDOW w AS (PARTITION BY g ORDER BY k))`,
	"SELECT sum(v * 1000000 // total), max(k) FROM (SELECT v, k, sum(v) OVER () total FROM t)",
	"SELECT sum(tile * i) FROM (SELECT i, ntile(2) OVER (PARTITION BY k ORDER BY v) tile FROM t)",
}

func TestSpilledQueriesGiveTheRowsOfQueriesInMemory(t *testing.T) {
	data, directory := numbered(t, 6, 10_000, spillColumns), t.TempDir()
	open := func(options engine.Options) (*engine.Engine, tables) {
		e := engine.New(options)
		return e, tables{"t": e.Open(data)}
	}
	large, inLarge := open(engine.Options{})
	small, inSmall := open(engine.Options{Memory: smallMemory, SpillDirectory: directory})
	disabled, inDisabled := open(engine.Options{Memory: smallMemory, SpillLimit: -1})
	for _, query := range spillingQueries {
		_, err := run(t.Context(), disabled, inDisabled, query)
		assert.ErrorIs(t, err, engine.ErrMemory, query)
		assert.Equal(t, rows(t, large, inLarge, query), rows(t, small, inSmall, query), query)
		assert.Zero(t, small.CountSpilledBytes(), query)
	}
}

func TestASpillThatCannotBeStoredIsAClearError(t *testing.T) {
	const query = "SELECT count(DISTINCT i * 1000003) FROM range(300000) t(i)"
	for message, options := range map[string]engine.Options{
		"spill limit of 1 MB":     {Memory: smallMemory, SpillLimit: 1 << 20},
		"another spill directory": {Memory: smallMemory, SpillDirectory: filepath.Join(t.TempDir(), "absent")},
	} {
		e := engine.New(options)
		_, err := run(t.Context(), e, nil, query)
		require.ErrorIs(t, err, engine.ErrSpill)
		assert.ErrorIs(t, err, engine.ErrMemory)
		assert.ErrorContains(t, err, message)
		assert.Zero(t, e.CountSpilledBytes())
	}
}

func stream(ctx context.Context, t *testing.T, e *engine.Engine, from tables, text string) *engine.Reader {
	q, err := parser.Parse(text, sql.DuckDB)
	require.NoError(t, err)
	in, err := engine.Resolve(q, from)
	require.NoError(t, err)
	reader, err := e.Stream(ctx, q, in)
	require.NoError(t, err)
	return reader
}

func TestAStreamLargerThanMemoryKeepsItsOrder(t *testing.T) {
	data := numbered(t, 12, 5000, spillColumns)
	for _, options := range []engine.Options{{Memory: smallMemory, Workers: 4}, {Workers: 4, BatchRows: 64}} {
		e := engine.New(options)
		for _, query := range []string{
			"SELECT i, repeat(k, 8) FROM t", "SELECT 59999 - i, repeat(k, 8) FROM t ORDER BY i DESC",
		} {
			reader, rowCount := stream(t.Context(), t, e, tables{"t": e.Open(data)}, query), int64(0)
			for reader.Next() {
				for _, value := range reader.RecordBatch().Column(0).(*array.Int64).Int64Values() {
					if value != rowCount {
						t.Fatalf("%s: row %d has the value %d", query, rowCount, value)
					}
					rowCount++
				}
			}
			require.NoError(t, reader.Err())
			assert.EqualValues(t, 60_000, rowCount)
			reader.Release()
		}
	}
}

func TestAStoppedStreamLeavesNoSpillFile(t *testing.T) {
	directory := t.TempDir()
	e := engine.New(engine.Options{Memory: smallMemory, SpillDirectory: directory})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reader := stream(ctx, t, e, nil, "SELECT i FROM range(300000) t(i) ORDER BY i DESC")
	require.True(t, reader.Next())
	assert.Positive(t, e.CountSpilledBytes())
	if entries, err := os.ReadDir(directory); assert.NoError(t, err) && os.PathSeparator == '/' {
		assert.Empty(t, entries, "a spill file has no name, so a kill leaves none")
	}
	// The paused stream must not block a query of its consumer.
	assert.Len(t, rows(t, e, nil, "SELECT DISTINCT i % 10 FROM range(1000) t(i)"), 10)
	cancel()
	for reader.Next() {
	}
	assert.ErrorIs(t, reader.Err(), context.Canceled)
	reader.Release()
	assert.Zero(t, e.CountSpilledBytes())
}

func TestConcurrentQueriesThatEachFitWaitForMemory(t *testing.T) {
	// Spilling is disabled, so that only waiting can make them all succeed.
	e := engine.New(engine.Options{Memory: 8 << 20, Workers: 1, SpillLimit: -1})
	var all sync.WaitGroup
	for client := range 16 {
		all.Go(func() {
			query := fmt.Sprintf("SELECT median(i) FROM range(%d) t(i)", 80_001+2*client)
			assert.Equal(t, [][]string{{fmt.Sprint(40_000 + client)}}, rows(t, e, nil, query))
		})
	}
	all.Wait()
}
