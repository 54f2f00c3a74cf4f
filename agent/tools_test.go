package agent_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

func TestRepliesMatchTheirSchemas(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	for _, call := range [][2]string{
		{"ask", `{"question": "revenue by month"}`},
		{"ask", `{"question": "how is the weather"}`},
		{"explain_change", `{"metric": "revenue"}`},
		{"list_tables", ``},
		{"list_tables", `{"search": "nothing"}`},
		{"list_metrics", `null`},
		{"describe_table", `{"table": "TRIPS"}`},
		{"search_docs", `{"query": "takings"}`},
		{"search_docs", `{"query": "zebra"}`},
		{"run_sql", `{"sql": "SELECT * FROM trips WHERE FALSE"}`},
		{"list_dimensions", `{"metrics": ["revenue"]}`},
		{"list_dimensions", `{"metrics": ["revenue"], "dimension": "bike"}`},
		{"query_metrics", `{"metrics": ["revenue"], "group_by": ["bike"]}`},
	} {
		t.Run(call[0]+call[1], func(t *testing.T) {
			tools := a.Tools()
			tool := tools[slices.IndexFunc(tools, func(t agent.Tool) bool { return t.Name == call[0] })]
			reply, err := tool.Call(t.Context(), json.RawMessage(call[1]))
			require.NoError(t, err)
			assert.NotEmpty(t, reply.String())

			schema, err := tool.OutputSchema().Resolve(nil)
			require.NoError(t, err)
			var decoded any
			require.NoError(t, json.Unmarshal([]byte(asJSON(t, reply)), &decoded))
			assert.NoError(t, schema.Validate(decoded))
		})
	}
}

func TestBadArgumentsSayWhatToDo(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	for _, test := range [][3]string{
		{"run_sql", `{"query": "SELECT 1"}`, `unknown field "query"); run_sql takes a JSON object with sql`},
		{"run_sql", `{"sql": "SELECT 1"} {}`, "after top-level value"},
		{"run_sql", `{"sql": `, "bad arguments"},
		{"run_sql", `[]`, "takes a JSON object"},
		{"run_sql", `{}`, "the argument sql is required"},
		{"ask", `{"question": " "}`, "the argument question is required"},
		{"ask", fmt.Sprintf(`{"question": "%02001d"}`, 0), "longer than 2000 bytes"},
		{"query_metrics", `{"metrics": "[revenue"}`, "the argument metrics takes a JSON array, not string"},
		{"query_metrics", `{}`, "name at least one metric"},
		{"query_metrics", `{"metrics": ["revenue"], "filters": [{"field": "district", "values": ["Harbor"]}]}`, "Harbour"},
		{"list_tables", `{"offset": -1}`, "out of range"},
		{"list_tables", `{"limit": "ten"}`, "the argument limit takes a JSON integer, not string"},
		{"describe_table", `{"table": "trip"}`, `no table "trip"; did you mean trips?`},
	} {
		_, err := callTool(t.Context(), a, test[0], test[1])
		assert.ErrorContains(t, err, test[2], test[1])
	}
}

func TestALongListComesInBoundedPages(t *testing.T) {
	c := &catalog.Catalog{}
	for i := range 800 {
		c.Tables = append(c.Tables, catalog.Table{Name: fmt.Sprintf("t%03d", i), Description: fmt.Sprintf("Shard %d.", i%100), Columns: []catalog.Column{{Name: "id"}}})
	}
	a, err := agent.New(openBikes(t).lake, agent.Options{Catalog: c, MaxBytes: 4000})
	require.NoError(t, err)

	var names []string
	for listing := (agent.ListRequest{Limit: 1000}); ; {
		page, err := a.ListTables(t.Context(), listing)
		require.NoError(t, err)
		assert.Equal(t, 800, page.Total)
		assert.LessOrEqual(t, len(asJSON(t, page.Tables)), 4000)
		for _, table := range page.Tables {
			names = append(names, table.Name)
		}
		if listing.Offset = page.NextOffset; page.NextOffset == 0 {
			break
		}
	}
	assert.Len(t, slices.Compact(names), 800)

	first, err := a.ListTables(t.Context(), agent.ListRequest{})
	require.NoError(t, err)
	assert.Contains(t, first.String(), "750 more follow; ask again with offset 50.")
	found, err := a.ListTables(t.Context(), agent.ListRequest{Search: "SHARD 42. t7"})
	require.NoError(t, err)
	assert.Equal(t, []agent.TableSummary{{Name: "t742", Description: "Shard 42."}}, found.Tables)
}

func TestDescribeTable(t *testing.T) {
	b := openBikes(t)
	d, err := b.agent(t, agent.Options{}).DescribeTable(t.Context(), agent.TableRequest{Table: "riders"})
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"name": "riders", "row_count": 5, "primary_key": ["rider_id"], "total": 2,
		"columns": [{"name": "rider_id", "type": "BIGINT"}, {"name": "plan", "type": "VARCHAR", "synonyms": ["membership"]}],
		"joins": [{"from": "trips", "to": "riders", "on": "trips.rider_id = riders.rider_id"}],
		"sample": [[1, "Annual"], [2, "Annual"], [3, "Casual"]]
	}`, asJSON(t, d))

	d, err = b.agent(t, agent.Options{NoCatalog: true}).DescribeTable(t.Context(), agent.TableRequest{Table: "riders", Offset: 2})
	require.NoError(t, err)
	assert.Equal(t, []any{"rider1@example.com"}, d.Sample[0])
}

func TestTableHistory(t *testing.T) {
	b := openBikes(t)
	for range 3 {
		b.write(t, "archive", "SELECT station_id FROM trips", lakehouse.Append)
	}
	b.catalog.Tables = append(b.catalog.Tables, catalog.Table{Name: "archive", Columns: []catalog.Column{{Name: "station_id", References: "stations"}}})
	a := b.agent(t, agent.Options{})
	request := agent.TableRequest{Table: "archive", Offset: 1, Limit: 1}

	history, err := a.TableHistory(t.Context(), request)
	require.NoError(t, err)
	require.Len(t, history.Versions, 1)
	assert.EqualValues(t, 1, history.Versions[0].Version)
	assert.Equal(t, new(int64(12)), history.Versions[0].RowsAdded)
	assert.Equal(t, 2, history.NextOffset)

	filtered := agent.WithIdentity(t.Context(), harbourManager)
	history, err = a.TableHistory(filtered, request)
	require.NoError(t, err)
	assert.Nil(t, history.Versions[0].RowsAdded, "the count would tell of other districts")
	past, err := a.RunSQL(filtered, "SELECT COUNT(*) FROM archive VERSION AS OF 0")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{int64(5)}}, past.Rows)
}

func TestQueryMetrics(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	result, err := a.QueryMetrics(t.Context(), planner.Request{Metrics: []string{"revenue"}, Grain: planner.Month, From: "2025-02-01", To: "2025-02-28"})
	require.NoError(t, err)
	assert.Equal(t, [][]any{{"2025-02-01", "26.75"}}, result.Rows)
	assert.Equal(t, "2025-03-12", result.DataThrough)
	_, rows := a.Format(&result.Result)
	assert.Equal(t, [][]string{{"Feb 2025", "€26.75"}}, rows)
}

func TestMetricsOnly(t *testing.T) {
	a := bikesAgent(t, agent.Options{MetricsOnly: true})
	assert.False(t, slices.ContainsFunc(a.Tools(), func(t agent.Tool) bool { return t.Name == "run_sql" }))
	assert.NotContains(t, agent.Instructions(a.Tools()), "run_sql")
	_, err := a.RunSQL(t.Context(), "SELECT 1")
	require.ErrorContains(t, err, "SQL is switched off")

	d, err := a.DescribeTable(t.Context(), agent.TableRequest{Table: "trips"})
	require.NoError(t, err)
	assert.Empty(t, d.Sample)

	_, err = a.QueryMetrics(t.Context(), planner.Request{Metrics: []string{"revenue"}, GroupBy: []string{"bike", "plan", "district", "docks"}})
	assert.ErrorContains(t, err, "at most 5 metrics and 3 groupings")

	for _, listing := range []planner.Request{
		{Entity: "trips"}, {Metrics: []string{"revenue"}, GroupBy: []string{"trip_id", "minutes"}},
	} {
		_, err = a.QueryMetrics(t.Context(), listing)
		assert.ErrorContains(t, err, "Single records are not listed")
	}
	_, err = a.QueryMetrics(t.Context(), planner.Request{Entity: "stations", Select: []string{"name", "revenue"}})
	assert.NoError(t, err)
}

func TestQueryMetricsTakesSteps(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	tools := a.Tools()
	schema := tools[slices.IndexFunc(tools,
		func(tool agent.Tool) bool { return tool.Name == "query_metrics" })].InputSchema()
	assert.Contains(t, schema.Properties["steps"].Items.Properties, "entity")
	assert.NotContains(t, asJSON(t, schema), "$ref")

	expected, err := a.RunSQL(t.Context(), "SELECT sum(fare) FROM trips GROUP BY station_id ORDER BY 1 DESC LIMIT 1")
	require.NoError(t, err)
	reply, err := callTool(t.Context(), a, "query_metrics", `{"metrics": ["revenue"], "filters": [{"field": "top"}],
		"steps": [{"name": "top", "entity": "stations", "order_by": [{"field": "revenue", "desc": true}], "limit": 1}]}`)
	require.NoError(t, err)
	assert.Equal(t, expected.Rows, reply.(*agent.MetricResult).Rows)

	_, err = a.QueryMetrics(t.Context(), planner.Request{Entity: "riders", Select: []string{"email"}})
	var declined *planner.Declined
	require.ErrorAs(t, err, &declined)
	assert.Equal(t, planner.Refused, declined.Reason)
}

func TestAnErrorDoesNotRepeatALongArgument(t *testing.T) {
	_, err := callTool(t.Context(), bikesAgent(t, agent.Options{}), "query_metrics", asJSON(t, map[string][]string{"metrics": {strings.Repeat("x", 100_000)}}))
	require.ErrorContains(t, err, "There is no metric")
	assert.Less(t, len(err.Error()), 4100)
}
