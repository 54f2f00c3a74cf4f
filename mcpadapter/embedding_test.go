package mcpadapter_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

func TestRunningServerReloadsAndAuditsAddedTools(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "users.csv"), []byte("id,city\n1,Pune\n"), 0o600))
	newCatalog := func(isHidden bool) *catalog.Catalog {
		columns := []catalog.Column{{Name: "id"}, {Name: "city", PII: isHidden}}
		return &catalog.Catalog{Tables: []catalog.Table{{Name: "users", Columns: columns}}}
	}
	calls := make(chan string, 10)
	a, err := agent.Open(t.Context(), directory, agent.Options{
		Catalog: newCatalog(false),
		Observe: func(_ context.Context, call agent.Call) { calls <- call.Tool },
	})
	require.NoError(t, err)
	defer a.Close()
	server := mcpadapter.NewServer(a.Tools(), nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping"},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), serverEnd, nil)
	require.NoError(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	require.NoError(t, err)
	defer session.Close()
	callSucceeds := func(tool string, arguments map[string]any) bool {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		require.Len(t, calls, 1)
		assert.Equal(t, tool, <-calls)
		return !result.IsError
	}

	query := map[string]any{"sql": "SELECT city FROM users"}
	assert.True(t, callSucceeds("ping", map[string]any{}))
	assert.Error(t, a.Reload(nil))
	assert.True(t, callSucceeds("run_sql", query))
	require.NoError(t, a.Reload(newCatalog(true)))
	assert.False(t, callSucceeds("run_sql", query))
	assert.ErrorIs(t, agent.ErrTimeout, context.DeadlineExceeded)
}
