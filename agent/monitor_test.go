package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

const monitoredCatalog = `
timezone: Asia/Kolkata
tables:
  - name: silver.orders
    columns: [{name: id}, {name: amount}, {name: region}, {name: placed}]
  - name: ops
    columns: [{name: model}, {name: owner, pii: true}]
metrics: [{name: revenue, table: silver.orders, sql: SUM(amount)}]
default_role: analyst
roles:
  - {name: analyst}
  - {name: northerner, row_filters: {silver.orders: "region = 'N'"}}
  - {name: no_amounts, hide: [silver.orders.amount]}
  - {name: clerk, grants: [silver.orders]}
  - {name: operator, hide: [silver.orders.amount]}
monitoring:
  roles: [operator]
`

// monitoredLake loads 20 sound orders on 1 March and, the night after, 25 of which 3 are dropped.
func monitoredLake(t *testing.T) string {
	dir := t.TempDir()
	config := &pipeline.Config{
		Sources: map[string]pipeline.Source{"orders": {Path: "raw", Producer: "Checkout"}},
		Tables: map[string]pipeline.Table{"silver.orders": {
			From: "bronze.orders", Time: "placed", Duplicates: &pipeline.Duplicates{Key: []string{"id"}},
			Columns: map[string]pipeline.Column{"amount": {Type: "integer"}, "placed": {Type: "date"}},
			Rules:   []dq.Rule{{Name: "paid", Check: "amount > 0"}},
		}},
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "raw"), 0o755))
	for night, faults := range []string{"", "0,5,N,2025-02-28\n98,ada@example.com,N,2025-03-01\n99,0,S,2025-03-01\n97,1,S,2025-01-01\n96,1,S,2025-03-01\n"} {
		rows := "id,amount,region,placed\n" + faults
		for id := range 20 {
			rows += fmt.Sprintf("%d,5,N,2025-02-28\n", 100*night+id)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "raw", fmt.Sprint(night, ".csv")), []byte(rows), 0o644))
		_, err := pipeline.Run(context.Background(), dir, config, pipeline.Options{
			Now: func() time.Time { return time.Date(2025, 2, 28+night, 20, 0, 0, 0, time.UTC) },
		})
		require.NoError(t, err)
	}
	return dir
}

func monitoringAgent(t *testing.T, dir, catalogText string) *agent.Agent {
	lake, err := lakehouse.Open(context.Background(), lakehouse.Options{Roots: []string{dir}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	listed, err := catalog.Parse([]byte(catalogText))
	require.NoError(t, err)
	a, err := agent.New(lake, agent.Options{Catalog: listed, Now: func() time.Time { return time.Date(2025, 3, 2, 6, 0, 0, 0, time.UTC) }})
	require.NoError(t, err)
	return a
}

func TestMonitoringTools(t *testing.T) {
	ctx, a := context.Background(), monitoringAgent(t, monitoredLake(t), monitoredCatalog)

	health, err := a.PipelineHealth(ctx, agent.LogRequest{Table: "Orders", From: "2025-03-02"})
	require.NoError(t, err)
	assert.Contains(t, health.String(), "|day|table_name|source|run_status|loads|rows_in|kept|duplicates|quarantined|reject_percent|late_rows|newest_at|freshness_hours|")
	assert.Equal(t, [][]any{
		{"2025-03-02", "silver.orders", "orders", "succeeded", int64(1), int64(25), int64(22), int64(1), int64(2), 8.0,
			int64(1), "2025-03-01T05:30:00+05:30", 20.0},
	}, health.Rows)

	misspelt, err := a.ContractViolations(ctx, agent.LogRequest{Table: "ordrs"})
	require.NoError(t, err)
	assert.Contains(t, misspelt.String(), "No record matches")

	violations, err := a.ContractViolations(ctx, agent.LogRequest{Run: "2"})
	require.NoError(t, err)
	assert.Contains(t, violations.String(), "|Checkout|amount|amount_is_integer|error|1|raw/1.csv:3 aaa@aaaaaaa.aaa|")
	assert.Equal(t, "monitoring.contract_violations", violations.Tables[0].Name)

	results, err := a.DQResults(ctx, agent.LogRequest{To: "2025-03-01"})
	require.NoError(t, err)
	assert.Len(t, results.Rows, 4)
	assert.NotContains(t, results.String(), "false")

	_, err = a.JobRuns(ctx, agent.LogRequest{From: "' OR true"})
	assert.ErrorContains(t, err, "takes a date")
	_, err = a.JobRuns(ctx, agent.LogRequest{From: "2025-03-02", To: "2025-03-01"})
	assert.ErrorContains(t, err, "before it starts")
	_, err = a.RunSQL(ctx, "SELECT * FROM monitoring.job_runs")
	assert.Error(t, err)

	for role, steps := range map[string]int{"": 4, "operator": 4, "clerk": 2, "northerner": 0, "no_amounts": 0} {
		as := agent.WithIdentity(ctx, agent.Identity{Role: role})
		runs, err := a.JobRuns(as, agent.LogRequest{})
		require.NoError(t, err)
		assert.Len(t, runs.Rows, steps, role)
		answer, err := a.Ask(as, "Why were rows quarantined in the last load?")
		require.NoError(t, err)
		assert.Equal(t, steps > 0, strings.Contains(answer.String(), "amount_is_integer"), role)
	}

	for question, want := range map[string][]string{
		"Why did last night's load drop 12% of rows?": {
			"(run 2, 2025-03-02 01:30 IST)", "25 rows came in; 3 (12%) were dropped; 1 (4%) were duplicates; 2 (8%) were quarantined",
			"paid (1 in amount from Checkout)",
		},
		"Why did last night's load drop 40% of rows?":        {"None of these figures is the 40%"},
		"Did the pipeline run succeed yesterday?":            {"(run 1, 2025-03-01 01:30 IST) has the status succeeded", "20 rows came in; 0 were dropped"},
		"What was the revenue of quarantined orders?":        {`say nothing of "revenue"`},
		"Did anything go wrong with the latest data load?":   {"(run 2, ", "3 (12%) were dropped"},
		"How many duplicates did the last load catch?":       {"1 (4%) were duplicates"},
		"Can you confirm whether the pipeline ran smoothly?": {"has the status succeeded"},
		"Did the pipeline fail the night before last?":       {"one load at a time"},
		"Did the pipeline fail on 2025-01-05?":               {"No such pipeline run"},
		"How many rows did the pipeline reject last month?":  {"one load at a time"},
	} {
		answer, err := a.Ask(ctx, question)
		require.NoError(t, err)
		for _, text := range want {
			assert.Contains(t, answer.Text, text, question)
		}
		assert.Equal(t, answer.Result != nil, answer.Status == agent.Answered, question)
		encoded, err := json.Marshal(answer)
		require.NoError(t, err)
		assert.NotContains(t, string(encoded), "ada@")
	}
}

func TestARoleHearsOfNoRuleOnPersonalData(t *testing.T) {
	a := monitoringAgent(t, monitoredLake(t), strings.Replace(monitoredCatalog, "{name: amount}", "{name: amount, pii: true}", 1))
	clerk := agent.WithIdentity(t.Context(), agent.Identity{Role: "clerk"})
	for _, call := range [][2]string{{"dq_results", "{}"}, {"contract_violations", "{}"}, {"ask", `{"question": "Why were rows quarantined?"}`}} {
		all, err := callTool(t.Context(), a, call[0], call[1])
		require.NoError(t, err)
		require.Contains(t, all.String(), "amount")
		some, err := callTool(clerk, a, call[0], call[1])
		require.NoError(t, err)
		assert.NotContains(t, some.String(), "amount")
	}
	health, err := a.PipelineHealth(clerk, agent.LogRequest{})
	require.NoError(t, err)
	assert.Len(t, health.Rows, 2)
}

func TestMonitoringNamesNoUnlistedColumn(t *testing.T) {
	dir := monitoredLake(t)
	for _, catalogText := range []string{
		"tables: [{name: silver.orders, columns: [{name: id}, {name: placed}]}, {name: ops, columns: [{name: amount}]}]",
		"tables: [{name: gold.orders, columns: [{name: id}, {name: placed}]}]",
	} {
		a := monitoringAgent(t, dir, catalogText)
		for _, call := range [][3]string{
			{"dq_results", "{}", "|placed_is_date|"},
			{"contract_violations", "{}", "|Checkout|(withheld)|(withheld)|error|1|(withheld)|"},
			{"ask", `{"question": "Why were rows quarantined?"}`, "2 (8%) were quarantined"},
		} {
			reply, err := callTool(t.Context(), a, call[0], call[1])
			require.NoError(t, err)
			assert.Contains(t, reply.String(), call[2])
			assert.Contains(t, reply.String(), "the catalog does not list")
			assert.NotContains(t, asJSON(t, reply), "amount")
		}
	}
}

func TestMonitoringWithholdsTheRuleThatStoppedAnUnbuiltTable(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "raw.csv"), []byte("id,hired\n1,2001-01-01\n"), 0o644))
	_, err := pipeline.Run(t.Context(), dir, &pipeline.Config{
		Sources: map[string]pipeline.Source{"staff": {Path: "raw.csv"}},
		Tables: map[string]pipeline.Table{"silver.staff": {
			From: "bronze.staff", Columns: map[string]pipeline.Column{"hired": {Type: "date"}},
			Rules: []dq.Rule{{Name: "fresh", Freshness: &dq.Freshness{Column: "hired", Within: time.Hour}}},
		}},
	}, pipeline.Options{})
	require.ErrorContains(t, err, "hired")
	a := monitoringAgent(t, dir, "tables: [{name: silver.staff, columns: [{name: id}]}]")
	for _, tool := range []string{"job_runs", "dq_results"} {
		reply, err := callTool(t.Context(), a, tool, "{}")
		require.NoError(t, err)
		assert.Contains(t, reply.String(), "(withheld)")
		assert.NotContains(t, reply.String(), "hired")
	}
}

func TestMonitoringAnotherToolsTables(t *testing.T) {
	ctx, dir := context.Background(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ops.csv"), []byte("seen,model,failures,sample,owner\n2025-03-01,orders,7,ada@example.com,Ada\n"), 0o644))
	a := monitoringAgent(t, dir, monitoredCatalog+`
  contract_violations: {table: ops, columns: {run_at: seen, table_name: "'silver.' || model", violations: failures, example: sample}}
  dq_results: {table: ops, columns: {run_at: seen, detail: owner}}`)

	violations, err := a.ContractViolations(ctx, agent.LogRequest{Table: "orders"})
	require.NoError(t, err)
	assert.Equal(t, [][]any{
		{nil, "2025-03-01T00:00:00+05:30", "silver.orders", nil, nil, nil, nil, nil, int64(7), "aaa@aaaaaaa.aaa"},
	}, violations.Rows)

	_, err = a.DQResults(ctx, agent.LogRequest{})
	assert.ErrorContains(t, err, `no column "owner"`)

	runs, err := a.JobRuns(ctx, agent.LogRequest{})
	require.NoError(t, err)
	assert.Empty(t, runs.Rows)
	assert.Contains(t, runs.String(), "No pipeline has run")

	_, err = catalog.Parse([]byte(monitoredCatalog + "  job_runs:\n    table: ops\n    columns: {run_at: seen, state: x}"))
	assert.ErrorContains(t, err, ":20: job_runs has no column state")
}
