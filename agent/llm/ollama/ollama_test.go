package ollama_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/wiretest"
	"github.com/lakecopilot/lakecopilot/agent/llm/ollama"
)

func buildReply(reason, fields string) wiretest.Response {
	return wiretest.Response{Status: 200, Body: fmt.Sprintf(`{"model": "m", "message": {"role": "assistant", %s},
		"done": true, "done_reason": %q, "prompt_eval_count": 30, "eval_count": 4}`, fields, reason)}
}

var finalReply = buildReply("stop", `"content": "42 people."`)

func newModel(t *testing.T, address string) llm.Model {
	model, err := ollama.New(ollama.Options{Model: "m", BaseURL: address, APIKey: wiretest.Key})
	require.NoError(t, err)
	return model
}

func TestToolCallRoundTrip(t *testing.T) {
	address, listRequests := wiretest.Serve(t, buildReply("stop", `"content": "", "thinking": "Look it up.",
		"tool_calls": [{"function": {"name": "census", "arguments": {"name": "Ur"}}}]`), finalReply)
	answer := wiretest.Converse(t, newModel(t, address))
	assert.Equal(t, "42 people.", answer.Text)
	assert.Equal(t, []int{60, 8}, []int{answer.Usage.InputTokens, answer.Usage.OutputTokens})

	second := listRequests()[1]
	assert.Equal(t, "/api/chat", second.Path)
	assert.Equal(t, "Bearer "+wiretest.Key, second.Header.Get("Authorization"))
	assert.Contains(t, second.Body,
		`"options":{"num_ctx":32768,"num_predict":4096},"stream":false,"truncate":false,"shift":false`)
	var sent struct{ Messages, Tools []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(second.Body), &sent))
	assert.JSONEq(t, `{"type": "function", "function": {"name": "census", "description": "Counts people.", "parameters":
		{"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}}}`, string(sent.Tools[1]))
	require.Len(t, sent.Messages, 4)
	assert.JSONEq(t, `{"role": "assistant", "content": "", "thinking": "Look it up.", "tool_calls": [{"id": "call_1_0",
		"function": {"index": 0, "name": "census", "arguments": {"name": "Ur"}}}]}`, string(sent.Messages[2]))
	assert.JSONEq(t,
		`{"role": "tool", "tool_name": "census", "tool_call_id": "call_1_0", "content": "Ur has 42 people."}`,
		string(sent.Messages[3]))
}

func TestTokenLimitIsCutOff(t *testing.T) {
	address, _ := wiretest.Serve(t, buildReply("length", `"content": "4"`))
	completion, err := newModel(t, address).Complete(t.Context(), wiretest.Prompt)
	require.NoError(t, err)
	assert.Equal(t, llm.CutOff, completion.Ending)
}

func TestFailures(t *testing.T) {
	wiretest.Failures(t, func(address string) llm.Model { return newModel(t, address) }, finalReply.Body,
		`{"error": %q}`)
}

func ExampleNew() {
	fmt.Println(ollama.New(ollama.Options{Model: "qwen3", ContextLength: 65536}))
	// Output: qwen3 <nil>
}
