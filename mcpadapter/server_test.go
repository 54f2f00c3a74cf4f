package mcpadapter_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

func TestToolDefinitions(t *testing.T) {
	session := overStream(t, bikesServer(t, agent.Options{}), versions[0])
	assert.Contains(t, session.InitializeResult().Instructions, "Start with ask")
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, 14)

	var definitions [][]any
	for _, tool := range listed.Tools {
		assert.True(t, tool.Annotations.ReadOnlyHint, tool.Name)
		assert.Equal(t, "object", tool.OutputSchema.(map[string]any)["type"], tool.Name)
		definitions = append(definitions, []any{tool.Name, tool.Description, tool.InputSchema})
	}
	encoded, err := json.Marshal(definitions)
	require.NoError(t, err)
	t.Log(len(encoded), "characters")
	assert.LessOrEqual(t, len(encoded), 10_000, "every conversation pays for the definitions")
	assert.NotContains(t, string(encoded), `"type":[`, "some clients reject a property of several types")
}

func TestCalls(t *testing.T) {
	eachTransport(t, func(t *testing.T, dial func(*mcp.Server) *mcp.ClientSession) {
		session := dial(bikesServer(t, agent.Options{MaxRows: 2}))

		capped, err := session.CallTool(t.Context(), runSQL("WITH r AS (SELECT rider_id FROM riders LIMIT 4) SELECT * FROM r ORDER BY 1 -- all"))
		require.NoError(t, err)
		assert.Equal(t, []any{[]any{json.Number("1")}, []any{json.Number("2")}}, field(capped, "rows"))
		assert.Equal(t, true, field(capped, "truncated"))
		assert.Contains(t, textOf(capped), "|rider_id|\n|-|\n|1|\n|2|\n\nOnly the first 2 rows")

		write, err := session.CallTool(t.Context(), runSQL("DROP TABLE trips"))
		require.NoError(t, err)
		assert.True(t, write.IsError)
		assert.Contains(t, textOf(write), "SELECT")

		declined, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ask", Arguments: map[string]string{"question": "delete all trips"}})
		require.NoError(t, err)
		assert.False(t, declined.IsError)
		assert.Equal(t, "refused", field(declined, "status"))
	})
}

func TestResourcesAndPrompts(t *testing.T) {
	session := overStream(t, bikesServer(t, agent.Options{}), versions[0])
	for uri, want := range map[string]string{
		"lakecopilot://tables": "|stations|", "lakecopilot://metrics": "SUM(fare)",
		"lakecopilot://tables/trips": "trips has 12 rows.", "lakecopilot://docs/long%20trip": "half an hour",
	} {
		resource, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		require.NoError(t, err, uri)
		assert.Contains(t, resource.Contents[0].Text, want)
	}
	_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "lakecopilot://tables/payroll"})
	require.ErrorContains(t, err, `no table "payroll"`)

	params := &mcp.GetPromptParams{Name: "explain_change", Arguments: map[string]string{"metric": "revenue"}}
	_, err = session.GetPrompt(t.Context(), params)
	require.ErrorContains(t, err, `"period"`)
	params.Arguments["period"] = ""
	_, err = session.GetPrompt(t.Context(), params)
	require.ErrorContains(t, err, "period is required")
	params.Arguments["period"] = "March"
	prompt, err := session.GetPrompt(t.Context(), params)
	require.NoError(t, err)
	assert.Contains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "explain_change for revenue in March")
}

func TestAPanicDoesNotEndTheServer(t *testing.T) {
	server := newServer(t, struct{ agent.Engine }{}, agent.Options{NoCatalog: true})
	mcp.AddTool(server, &mcp.Tool{Name: "own"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		panic("in the caller's own tool")
	})
	session := overStream(t, server, versions[0])

	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "own"})
	require.ErrorContains(t, err, "in the caller's own tool")
	ours, err := session.CallTool(t.Context(), runSQL("SELECT 1"))
	require.NoError(t, err)
	assert.True(t, ours.IsError)
	assert.NoError(t, session.Ping(t.Context(), nil))
}

// watched is a lake that tells when a query starts, and how it ends.
type watched struct {
	agent.Engine
	started chan struct{}
	ended   chan error
}

func (w watched) Query(ctx context.Context, query string) (*lakehouse.Result, error) {
	close(w.started)
	result, err := w.Engine.Query(ctx, query)
	w.ended <- err
	return result, err
}

func TestCancellingACallStopsTheQuery(t *testing.T) {
	eachTransport(t, func(t *testing.T, dial func(*mcp.Server) *mcp.ClientSession) {
		lake, _ := openLake(t, "../examples/bikes")
		engine := watched{lake, make(chan struct{}), make(chan error, 1)}
		session := dial(newServer(t, engine, agent.Options{NoCatalog: true, Timeout: time.Minute}))

		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-engine.started
			cancel()
		}()
		_, err := session.CallTool(ctx, runSQL("SELECT SUM(a.range * b.range % 7) FROM range(1000000) a, range(1000000) b"))
		require.ErrorIs(t, err, context.Canceled)
		assert.ErrorIs(t, <-engine.ended, context.Canceled)
	})
}

func TestAskRunsTheChosenReading(t *testing.T) {
	session := overStream(t, bikesServer(t, agent.Options{}), "")
	ask := func(arguments map[string]any) *mcp.CallToolResult {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ask", Arguments: arguments})
		require.NoError(t, err)
		return result
	}
	const question = "the best station"
	offer := ask(map[string]any{"question": question})
	require.Equal(t, "ambiguous", field(offer, "status"))
	readings, choices := field(offer, "readings").([]any), field(offer, "choices").([]any)
	require.Greater(t, len(readings), 1)

	for i, reading := range readings {
		result := ask(map[string]any{"question": question, "choice": i + 1})
		assert.Equal(t, "answered", field(result, "status"))
		assert.Equal(t, reading, field(result, "request"))
		assert.Contains(t, textOf(result), choices[i])
	}
	for _, arguments := range []map[string]any{
		{"question": question, "choice": len(readings) + 1},
		{"question": question, "choice": -1},
		{"request": readings[0], "choice": 1},
	} {
		result := ask(arguments)
		assert.True(t, result.IsError, arguments)
		assert.Contains(t, textOf(result), "choice")
	}
}
