package telemetry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/telemetry"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

func export(t *testing.T) *telemetry.Exporter {
	exporter, err := telemetry.NewExporter(t.Context())
	require.NoError(t, err)
	require.NotNil(t, exporter)
	return exporter
}

func TestCallsAreTracedWithoutTheirData(t *testing.T) {
	const root = "../../examples/bikes"
	bikes, err := catalog.Load(root + "/catalog.yml")
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	defer lake.Close()

	for _, protocol := range []string{"http/protobuf", "grpc"} {
		c := startCollector(t, protocol)
		exporter := export(t)
		a, err := agent.New(lake, agent.Options{Catalog: bikes, Observe: exporter.Call, Identity: agent.Identity{
			Name: "someone", Role: "district_manager", Attributes: map[string]string{"district": "Harbour"},
		}})
		require.NoError(t, err)
		_, err = a.Ask(t.Context(), "takings in Harbour")
		require.NoError(t, err)
		_, err = a.RunSQL(t.Context(), "SELECT CAST(district AS INTEGER) FROM stations")
		require.ErrorContains(t, err, "Harbour")
		_, err = a.RunSQL(t.Context(), "SELECT email FROM riders")
		var refusal *guard.Refusal
		require.ErrorAs(t, err, &refusal)
		_, err = a.RunSQL(t.Context(), "SELECT district FROM stations")
		require.NoError(t, err)
		require.NoError(t, exporter.Close())

		assert.Equal(t, []string{
			"execute_tool ask district_manager answered",
			"execute_tool run_sql district_manager invalid",
			"execute_tool run_sql district_manager " + string(refusal.Code),
			"execute_tool run_sql district_manager",
		}, c.spans("lakecopilot.role", "lakecopilot.status", "error.type"))
		assert.Equal(t, "execute_tool run_sql stations", c.spans("lakecopilot.tables")[3])
		assert.Contains(t, c.text(), "lakecopilot.tool.duration")
		for _, private := range []string{"Harbour", "takings", "SELECT", "email", "someone", "header-secret"} {
			assert.NotContains(t, c.text(), private)
		}
	}
}

func TestRunsAreMeasured(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"sales.csv": "id,amount\n1,5\n1,5\n2,-7\n3,9\n",
		"pipeline.yml": `
name: till
sources: {sales: {path: sales.csv}}
tables:
  silver.sales:
    from: bronze.sales
    columns: {id: bigint, amount: bigint}
    duplicates: {key: [id]}
    rules: [{name: positive, check: amount > 0}]
`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	config, err := pipeline.Load(filepath.Join(dir, "pipeline.yml"))
	require.NoError(t, err)
	report, err := pipeline.Run(t.Context(), dir, config, pipeline.Options{})
	require.NoError(t, err)

	c := startCollector(t, "http/protobuf")
	exporter := export(t)
	exporter.Run(t.Context(), report)
	exporter.Run(t.Context(), &pipeline.Report{Pipeline: "till", Status: pipeline.Failed, Error: "cannot read Harbour", Steps: []pipeline.Step{
		{Table: "gold.a", Status: pipeline.Failed}, {Table: "gold.b", Status: pipeline.NotRun},
	}})
	require.NoError(t, exporter.Close())

	assert.Equal(t, []string{
		"step bronze.sales written", "step silver.sales written", "pipeline till succeeded", "step gold.a failed", "pipeline till failed",
	}, c.spans("lakecopilot.status"))
	assert.Subset(t, c.gauge("lakecopilot.pipeline.rows", "lakecopilot.table", "lakecopilot.fate"),
		map[string]int64{"silver.sales kept": 2, "silver.sales duplicate": 1, "silver.sales quarantined": 1})
	assert.Equal(t, map[string]int64{"bronze.sales": 4, "silver.sales": 2}, c.gauge("lakecopilot.table.rows", "lakecopilot.table"))
	assert.Equal(t, int64(1), c.gauge("lakecopilot.rule.broken_rows", "lakecopilot.rule")["positive"])
	assert.NotContains(t, c.text(), "Harbour")
}

func TestVariablesSayWhatIsSent(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1"
	for _, pairs := range [][]string{nil, {endpoint, "SDK_DISABLED=TRUE"}, {endpoint, "TRACES_EXPORTER=none", "METRICS_EXPORTER=none"}} {
		setVariables(t, pairs...)
		exporter, err := telemetry.NewExporter(t.Context())
		require.NoError(t, err)
		assert.Nil(t, exporter)
	}
	for pair, want := range map[string]string{"EXPORTER_OTLP_PROTOCOL=http/json": "or grpc", "TRACES_EXPORTER=zipkin": "otlp or none"} {
		setVariables(t, endpoint, pair)
		_, err := telemetry.NewExporter(t.Context())
		assert.ErrorContains(t, err, want)
	}

	c := startCollector(t, "http/protobuf")
	t.Setenv("OTEL_METRICS_EXPORTER", "none")
	t.Setenv("OTEL_SERVICE_NAME", "finance-copilot")
	exporter := export(t)
	exporter.Call(t.Context(), agent.Call{Tool: "ask", Err: agent.ErrBusy})
	require.NoError(t, exporter.Close())
	assert.Equal(t, []string{"execute_tool ask busy"}, c.spans("error.type"))
	assert.Contains(t, c.text(), "finance-copilot")
	assert.Empty(t, c.metrics.GetResourceMetrics())
}
