package mcpadapter_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/llmtest"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

// dialRemote serves a tool that gives rows, a tool of another maker, and one that writes.
func dialRemote(t *testing.T, token string) (*mcp.ClientSession, error) {
	rows := agent.NewTool("rows", "", "", func(context.Context, struct{}) (*agent.Result, error) {
		return &agent.Result{
			Columns: []agent.Column{{Name: "n", Type: "BIGINT"}}, Rows: [][]any{{int64(123456789)}},
			SQL: "SELECT n FROM t", Tables: []agent.Citation{{Name: "t", Version: new(int64(3))}},
		}, nil
	})
	server := mcpadapter.NewServer([]agent.Tool{rows}, nil)
	type place struct {
		City string `json:"city"`
	}
	weather := func(_ context.Context, _ *mcp.CallToolRequest, in place) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.City + ": 31 degrees"}}}, nil, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "weather.now", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, weather)
	mcp.AddTool(server, &mcp.Tool{Name: "flood"}, weather)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	return mcpadapter.Dial(t.Context(), token, remote.URL)
}

func TestAModelUsesAnotherServersTools(t *testing.T) {
	session, err := dialRemote(t, "right")
	require.NoError(t, err)
	defer session.Close()
	tools, err := mcpadapter.RemoteTools(t.Context(), session, mcpadapter.RemoteOptions{})
	require.NoError(t, err)

	script := llmtest.New(
		llmtest.Call("flood", `{"city": "Ur"}`), llmtest.Call("weather_now", `{"city": 1}`), llmtest.Call("weather_now", `{"ci`),
		llmtest.Call("weather_now", `{"city": "Ur"}`), llmtest.Call("rows", ""), llmtest.Say("123,456,789 people had 31 degrees."))
	assistant, err := llm.New(nil, llm.Options{Model: script, Tools: tools})
	require.NoError(t, err)
	answer, err := assistant.Ask(t.Context(), "How many were how warm?")
	require.NoError(t, err)
	assert.Equal(t, agent.Answered, answer.Status, answer.Trace)
	assert.Equal(t, "Sources: t (version 3).", answer.Sources())
	for i, prompt := range script.Prompts()[1:] {
		assert.Equal(t, i < 3, prompt.Messages[len(prompt.Messages)-1].Outputs[0].Failed, i)
	}
}

func TestRemoteToolsByName(t *testing.T) {
	_, err := dialRemote(t, "wrong")
	assert.ErrorContains(t, err, "Unauthorized")

	session, err := dialRemote(t, "right")
	require.NoError(t, err)
	defer session.Close()
	_, err = mcpadapter.RemoteTools(t.Context(), session, mcpadapter.RemoteOptions{Only: []string{"flood", "drought"}})
	assert.EqualError(t, err, "the server has no tool drought")

	tools, err := mcpadapter.RemoteTools(t.Context(), session, mcpadapter.RemoteOptions{Only: []string{"flood"}, Prefix: "far_"})
	require.NoError(t, err)
	require.Len(t, tools, 1)
	assert.Equal(t, "far_flood", tools[0].Name)
	reply, err := tools[0].Call(t.Context(), json.RawMessage(`{"city": "Ur"}`))
	require.NoError(t, err)
	assert.Equal(t, "Ur: 31 degrees", reply.String())
}
