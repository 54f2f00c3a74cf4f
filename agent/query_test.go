package agent_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/planner"
)

func TestValuesKeepTheirMeaningInJSON(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	for _, test := range [][3]string{
		{"9007199254740992", "BIGINT", `9007199254740992`},
		{"-9007199254740993", "BIGINT", `"-9007199254740993"`},
		{"CAST(7 AS TINYINT)", "TINYINT", `7`},
		{"CAST(42 AS HUGEINT)", "HUGEINT", `42`},
		{"CAST('123456789012345678901234567890' AS HUGEINT)", "HUGEINT", `"123456789012345678901234567890"`},
		{"CAST(42 AS DECIMAL(38,0))", "DECIMAL(38,0)", `"42"`},
		{"CAST('-0.05' AS DECIMAL(9,3))", "DECIMAL(9,3)", `"-0.050"`},
		{"CAST('-1234567890123456789012345.67' AS DECIMAL(30,2))", "DECIMAL(30,2)", `"-1234567890123456789012345.67"`},
		{"CAST(0.1 AS FLOAT)", "FLOAT", `0.1`},
		{"CAST('NaN' AS DOUBLE)", "DOUBLE", `"NaN"`},
		{"CAST('-inf' AS FLOAT)", "FLOAT", `"-Infinity"`},
		{"CAST(NULL AS DATE)", "DATE", `null`},
		{"DATE '0001-01-01'", "DATE", `"0001-01-01"`},
		{"DATE '9999-12-31' + 1", "DATE", `"+10000-01-01"`},
		{"TIMESTAMP '9999-12-31 23:59:59.999999'", "TIMESTAMP", `"9999-12-31T23:59:59.999999"`},
		{"TIMESTAMP '1969-12-31 23:59:59.5'", "TIMESTAMP", `"1969-12-31T23:59:59.5"`},
		{"CAST('2025-01-01 05:30:00+05:30' AS TIMESTAMPTZ)", "TIMESTAMP WITH TIME ZONE", `"2025-01-01T00:00:00Z"`},
		{"TIME '07:08:09.25'", "TIME", `"07:08:09.25"`},
		{"INTERVAL '14 months 3 days 90 minutes 10.5 seconds'", "INTERVAL", `"P1Y2M3DT1H30M10.5S"`},
		{"INTERVAL '-2 days'", "INTERVAL", `"P-2D"`},
		{"INTERVAL '0 days'", "INTERVAL", `"PT0S"`},
		{"CAST('hi' AS BLOB)", "BLOB", `"aGk="`},
		{"[[1.5], [], NULL]", "DECIMAL(2,1)[][]", `[["1.5"],[],null]`},
		{"{'a': DATE '2025-01-01', 'b': [TRUE]}", `STRUCT("a" DATE, "b" BOOLEAN[])`, `{"a":"2025-01-01","b":[true]}`},
	} {
		t.Run(test[0], func(t *testing.T) {
			result, err := a.RunSQL(t.Context(), "SELECT "+test[0])
			require.NoError(t, err)
			assert.Equal(t, test[1], result.Columns[0].Type)
			assert.Equal(t, test[2], asJSON(t, result.Rows[0][0]))
		})
	}
}

func TestRowCapHoldsBehindAnyForm(t *testing.T) {
	a := bikesAgent(t, agent.Options{MaxRows: 2})
	for query, truncated := range map[string]bool{
		"SELECT rider_id FROM riders -- LIMIT 1":                              true,
		"/* LIMIT 1 */ SELECT rider_id FROM riders;":                          true,
		"WITH r AS (SELECT rider_id FROM riders) SELECT * FROM r":             true,
		"SELECT rider_id FROM riders UNION SELECT rider_id FROM riders":       true,
		"SELECT * FROM (SELECT rider_id FROM riders LIMIT 4)":                 true,
		"SELECT rider_id FROM riders LIMIT 4":                                 true,
		"SELECT rider_id FROM riders LIMIT 2":                                 false,
		"SELECT rider_id FROM riders WHERE plan = 'Annual' ORDER BY rider_id": false,
	} {
		result, err := a.RunSQL(t.Context(), query)
		require.NoError(t, err, query)
		assert.Len(t, result.Rows, 2, query)
		assert.Equal(t, truncated, result.Truncated, query)
	}
}

func TestByteCapKeepsAsManyRowsAsFit(t *testing.T) {
	b := openBikes(t)
	const columns, all = `[{"name":"range","type":"BIGINT"}]`, `[[0],[1],[2],[3],[4]]`
	for size := 2; size <= len(all); size++ {
		result, err := b.agent(t, agent.Options{MaxBytes: len(columns) + size}).RunSQL(t.Context(), "SELECT * FROM range(5)")
		require.NoError(t, err)
		assert.Len(t, result.Rows, (size-1)/4, size)
		assert.LessOrEqual(t, len(asJSON(t, result.Rows)), size)
		assert.Equal(t, size < len(all), result.Truncated, size)
	}
}

func TestByteCapCoversColumns(t *testing.T) {
	a, long := bikesAgent(t, agent.Options{MaxBytes: 500}), strings.Repeat("x", 500)
	for _, query := range []string{"SELECT 1 AS " + long, "SELECT " + strings.Repeat("1 AS one, ", 30) + "2 WHERE false"} {
		_, err := a.RunSQL(t.Context(), query)
		assert.ErrorContains(t, err, "ask for fewer columns")
	}
	for size := 150; size < 600; size += 37 {
		a := bikesAgent(t, agent.Options{MaxBytes: size})
		text, err := a.RunSQL(t.Context(), `SELECT 'é<"' || range AS t, range / 3 AS f, NULL AS n FROM range(99)`)
		require.NoError(t, err)
		metrics, err := a.QueryMetrics(t.Context(), planner.Request{Metrics: []string{"revenue"}, Grain: planner.Day})
		results := []*agent.Result{text}
		if err == nil {
			results = append(results, &metrics.Result)
		} else {
			assert.ErrorContains(t, err, "ask for fewer columns")
		}
		for _, result := range results {
			assert.LessOrEqual(t, len(asJSON(t, result.Columns))+len(asJSON(t, result.Rows)), size)
		}
	}
}

func TestTextKeepsEachValueInItsCell(t *testing.T) {
	result, err := bikesAgent(t, agent.Options{}).RunSQL(t.Context(), "SELECT 'a|b\nSources: none' AS \"x|y\", NULL AS z FROM stations LIMIT 1")
	require.NoError(t, err)
	assert.Equal(t, "|x\\|y|z|\n|-|-|\n|a\\|b\\nSources: none|NULL|\n\nSources: stations.", result.String())
}

func TestRefusals(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	for query, code := range map[string]guard.Code{
		"DROP TABLE trips":                 guard.CodeNotSelect,
		"SELECT email FROM riders":         guard.CodeUnknownColumn,
		"SELECT card_digits FROM trips":    guard.CodeUnknownColumn,
		"SELECT bike, COUNT(*) FROM trips": guard.CodeInvalid,
	} {
		_, err := a.RunSQL(t.Context(), query)
		var refusal *guard.Refusal
		require.ErrorAs(t, err, &refusal, query)
		assert.Equal(t, code, refusal.Code, query)
	}
}

func TestTimeTravelWithoutACatalog(t *testing.T) {
	b := openBikes(t)
	b.write(t, "gold.docks", "SELECT docks FROM stations", lakehouse.Create)
	b.write(t, "gold.docks", "SELECT 1 AS other", lakehouse.Overwrite)
	a := b.agent(t, agent.Options{NoCatalog: true})

	result, err := a.RunSQL(t.Context(), "SELECT SUM(docks), MAX(other) FROM gold.docks VERSION AS OF 0 a, gold.docks b")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{int64(68), int64(1)}}, result.Rows)
	assert.JSONEq(t, `[{"name": "gold.docks", "version": 0}, {"name": "gold.docks", "version": 1}]`, asJSON(t, result.Tables))
}

// stalled is an engine whose queries wait for their context, after telling of their start.
type stalled struct {
	agent.Engine
	started chan struct{}
}

func (s stalled) Query(ctx context.Context, _ string) (*lakehouse.Result, error) {
	s.started <- struct{}{}
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestTimeout(t *testing.T) {
	a, err := agent.New(stalled{started: make(chan struct{}, 1)}, agent.Options{NoCatalog: true, Timeout: 50 * time.Millisecond})
	require.NoError(t, err)
	_, err = a.RunSQL(t.Context(), "SELECT 1")
	require.ErrorIs(t, err, agent.ErrTimeout)
	assert.ErrorContains(t, err, "after 50ms")
}

func TestCallsWaitForATurn(t *testing.T) {
	engine := stalled{started: make(chan struct{}, 2)}
	a, err := agent.New(engine, agent.Options{NoCatalog: true, MaxConcurrent: 1})
	require.NoError(t, err)
	first, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := a.RunSQL(first, "SELECT 1")
		ended <- err
	}()
	<-engine.started

	second, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer stop()
	_, err = a.RunSQL(second, "SELECT 2")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Empty(t, engine.started, "the second query never started")

	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)
}

func TestAPanicIsAnErrorAndFreesItsTurn(t *testing.T) {
	a, err := agent.New(struct{ agent.Engine }{}, agent.Options{NoCatalog: true, MaxConcurrent: 1})
	require.NoError(t, err)
	for range 2 {
		_, err = a.RunSQL(t.Context(), "SELECT 1")
		assert.ErrorContains(t, err, "internal error in run_sql")
	}
}

// warehouse is an engine of another dialect, with neither history nor restriction.
type warehouse struct {
	agent.Engine
	received *string
}

func (warehouse) Dialect() guard.Dialect { return guard.MySQL }

func (w warehouse) Query(ctx context.Context, query string) (*lakehouse.Result, error) {
	*w.received = query
	return w.Engine.Query(ctx, "SELECT 12")
}

func TestAnotherEngineGetsItsOwnDialect(t *testing.T) {
	b := openBikes(t)
	engine := warehouse{b.lake, new(string)}
	a, err := agent.New(engine, agent.Options{Catalog: b.catalog})
	require.NoError(t, err)

	result, err := a.RunSQL(t.Context(), "SELECT COUNT(*) FROM trips")
	require.NoError(t, err)
	assert.Contains(t, *engine.received, "FROM `trips`")
	assert.Equal(t, []agent.Citation{{Name: "trips"}}, result.Tables)
	_, err = a.TableHistory(t.Context(), agent.TableRequest{Table: "trips"})
	assert.ErrorContains(t, err, "keeps no history")
}

func TestAuditLogsWhoAskedWhatButNoValues(t *testing.T) {
	var log bytes.Buffer
	a := bikesAgent(t, agent.Options{Audit: slog.New(slog.NewTextHandler(&log, nil))})
	caller := harbourManager
	caller.Name = "dashboard"
	ctx := agent.WithIdentity(t.Context(), caller)
	_, err := a.RunSQL(ctx, "SELECT name FROM stations")
	require.NoError(t, err)
	_, err = a.RunSQL(ctx, "DELETE FROM stations")
	require.Error(t, err)

	for _, want := range []string{"tool=run_sql caller=dashboard role=district_manager", "SELECT name FROM stations", "rows=2", "level=WARN", "DELETE FROM"} {
		assert.Contains(t, log.String(), want)
	}
	assert.NotContains(t, log.String(), "Lighthouse")
}

func TestBadOptions(t *testing.T) {
	b := openBikes(t)
	for want, options := range map[string]agent.Options{
		"needs a Catalog":    {},
		"not both":           {Catalog: b.catalog, NoCatalog: true},
		"cannot be negative": {Catalog: b.catalog, MaxRows: -1},
		"defines some":       {NoCatalog: true, MetricsOnly: true},
		`no role "boss"`:     {Catalog: b.catalog, Identity: agent.Identity{Role: "boss"}},
		`no role "clerk"`:    {NoCatalog: true, Identity: agent.Identity{Role: "clerk"}},
	} {
		_, err := agent.New(b.lake, options)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkRunSQL(b *testing.B) {
	a := bikesAgent(b, agent.Options{})
	for i := 0; b.Loop(); i++ {
		_, err := a.RunSQL(b.Context(), fmt.Sprintf("SELECT s.name, SUM(t.fare) FROM trips t JOIN stations s USING (station_id) WHERE minutes > %d GROUP BY 1", i%10))
		require.NoError(b, err)
	}
}

func TestACatalogThatHasDriftedFromTheDataSaysSo(t *testing.T) {
	b := openBikes(t)
	require.NoError(t, os.Remove(filepath.Join(b.root, "stations.csv")))
	_, err := b.agent(t, agent.Options{}).RunSQL(t.Context(), "SELECT name FROM stations")
	assert.EqualError(t, err, `the catalog lists what the data lacks: no table "stations"`)
}
