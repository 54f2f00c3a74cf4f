package mcpadapter_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func TestBadLinesGetErrorsAndTheLastCallItsAnswer(t *testing.T) {
	in := strings.Join([]string{
		"\ufeff" + initialize,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		``,
		`{"jsonrpc":"2.0","id":2,"method":`,
		`[{"jsonrpc":"2.0","id":3,"method":"ping"}]`,
		`{"jsonrpc":"2.0","id":{},"method":"ping"}`,
		strings.Repeat("x", mcpadapter.MaxMessageBytes+1),
		`{"jsonrpc":"2.0","id":4,"method":"no/such"}`,
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":5,"method":"ping"}{}`,
		`{"jsonrpc":"2.0","id":"last","method":"tools/call","params":{"name":"run_sql","arguments":{"sql":"SELECT COUNT(*) FROM trips"}}}`,
	}, "\r\n")
	var out strings.Builder
	require.NoError(t, mcpadapter.ServeStream(t.Context(), bikesServer(t, agent.Options{}), io.NopCloser(strings.NewReader(in)), &out))

	type outcome struct {
		id   any
		code int
	}
	var outcomes []outcome
	for line := range strings.Lines(out.String()) {
		var reply struct {
			ID    any
			Error struct{ Code int }
		}
		require.NoError(t, json.Unmarshal([]byte(line), &reply))
		outcomes = append(outcomes, outcome{reply.ID, reply.Error.Code})
	}
	assert.ElementsMatch(t, []outcome{{1.0, 0}, {nil, -32700}, {nil, -32600}, {nil, -32600}, {nil, -32600}, {4.0, -32601}, {0x1p53, 0}, {nil, -32700}, {"last", 0}}, outcomes)
	assert.Contains(t, out.String(), `"rows":[[12]]`)
	assert.Contains(t, out.String(), `"id":9007199254740993,`)
}

func TestStructuredContentIsTheReplysOwnJSON(t *testing.T) {
	reply := &agent.Result{Rows: [][]any{{nil, true, int64(-1 << 53), 1e21, 0.1, "<é\xff\"\n", []any{int64(1)}, map[string]any{"b": nil, "a": 1.5}}, {}}}
	tool := agent.NewTool("rows", "", "", func(context.Context, struct{}) (*agent.Result, error) { return reply, nil })
	in := initialize + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"rows"}}`
	var out strings.Builder
	require.NoError(t, mcpadapter.ServeStream(t.Context(), mcpadapter.NewServer([]agent.Tool{tool}, nil), io.NopCloser(strings.NewReader(in)), &out))
	want, err := json.Marshal(reply)
	require.NoError(t, err)
	assert.Contains(t, out.String(), `"structuredContent":`+string(want))
}

func TestTheStreamEndsWithItsContextOrItsOutput(t *testing.T) {
	server := bikesServer(t, agent.Options{})
	silent, _ := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, mcpadapter.ServeStream(ctx, server, silent, io.Discard))

	gone, out := io.Pipe()
	require.NoError(t, gone.Close())
	assert.ErrorIs(t, mcpadapter.ServeStream(t.Context(), server, io.NopCloser(strings.NewReader(initialize)), out), io.ErrClosedPipe)
}

func FuzzServeStream(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
	f.Add(`{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	f.Add(`{"jsonrpc":"2.0","id":2,"method":"notifications/cancelled","params":{"requestId":2}}`)
	f.Add(`{"jsonrpc":"2.0","id":7,"error":{"code":1,"message":""}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		var out strings.Builder
		in := io.NopCloser(strings.NewReader(initialize + "\n" + lines))
		require.NoError(t, mcpadapter.ServeStream(t.Context(), mcpadapter.NewServer(nil, nil), in, &out))
		for line := range strings.Lines(out.String()) {
			assert.True(t, json.Valid([]byte(line)), line)
		}
	})
}
