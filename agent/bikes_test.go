package agent_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

const bikesRoot = "../examples/bikes"

var (
	harbourManager = agent.Identity{Role: "district_manager", Attributes: map[string]string{"district": "Harbour"}}
	centreManager  = agent.Identity{Role: "district_manager", Attributes: map[string]string{"district": "Centre"}}
	fleetPlanner   = agent.Identity{Role: "fleet_planner"}
)

// bikes is a private copy of the sample lake.
type bikes struct {
	root    string
	catalog *catalog.Catalog
	lake    *lakehouse.Lake
}

func openBikes(t testing.TB) bikes {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, os.DirFS(bikesRoot)))
	c, err := catalog.Load(filepath.Join(root, "catalog.yml"))
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	return bikes{root, c, lake}
}

func (b bikes) agent(t testing.TB, options agent.Options) *agent.Agent {
	t.Helper()
	if !options.NoCatalog {
		options.Catalog = b.catalog
	}
	a, err := agent.New(b.lake, options)
	require.NoError(t, err)
	return a
}

// write stores a query's rows as a Delta table.
func (b bikes) write(t *testing.T, table, query string, mode lakehouse.WriteMode) {
	t.Helper()
	rows, err := b.lake.Query(t.Context(), query)
	require.NoError(t, err)
	require.NoError(t, b.lake.Write(t.Context(), table, rows.Batches, lakehouse.WriteOptions{Mode: mode}))
}

func bikesAgent(t testing.TB, options agent.Options) *agent.Agent {
	t.Helper()
	return openBikes(t).agent(t, options)
}

func callTool(ctx context.Context, a *agent.Agent, name, arguments string) (agent.Reply, error) {
	tools := a.Tools()
	return tools[slices.IndexFunc(tools, func(t agent.Tool) bool { return t.Name == name })].Call(ctx, json.RawMessage(arguments))
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}
