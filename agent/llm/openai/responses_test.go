package openai_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/wiretest"
	"github.com/lakecopilot/lakecopilot/agent/llm/openai"
)

func buildResponse(fields string) wiretest.Response {
	return wiretest.Response{Status: 200, Body: fmt.Sprintf(
		`{"id": "resp_1", "object": "response", %s, "usage": {"input_tokens": 30, "output_tokens": 4}}`, fields)}
}

var finalResponse = buildResponse(`"status": "completed", "output": [
	{"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Checking 7 sources."}]},
	{"type": "message", "phase": "final_answer", "content": [{"type": "output_text", "text": "42 people."}]}]`)

func newResponsesModel(t *testing.T, address string) llm.Model {
	return open(t, openai.Options{BaseURL: address, APIKey: wiretest.Key, API: openai.Responses})
}

func TestResponsesRepeatsOutputItems(t *testing.T) {
	const reasoning = `{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "signed"}`
	const call = `{"type": "function_call", "id": "fc_1", "call_id": "a", "name": "census", "arguments": ` +
		`"{\"name\":\"Ur\"}"}`
	address, listRequests := wiretest.Serve(t,
		buildResponse(`"status": "completed", "output": [`+reasoning+`,`+call+`]`), finalResponse)
	answer := wiretest.Converse(t, newResponsesModel(t, address+"/v1"))
	assert.Equal(t, "42 people.", answer.Text)
	assert.Equal(t, []int{60, 8}, []int{answer.Usage.InputTokens, answer.Usage.OutputTokens})

	second := listRequests()[1]
	assert.Equal(t, "/v1/responses", second.Path)
	assert.Contains(t, second.Body, `"store":false`)
	assert.Contains(t, second.Body, `"max_output_tokens":4096`)
	var sent struct {
		Input json.RawMessage
		Tools []json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(second.Body), &sent))
	assert.JSONEq(t, `{"type": "function", "name": "census", "description": "Counts people.", "strict": false, "parameters":
		{"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}}`, string(sent.Tools[1]))
	assert.JSONEq(t, `[{"role": "user", "content": "Question: How many live in Ur?"}, `+reasoning+`,`+call+`,
		{"type": "function_call_output", "call_id": "a", "output": "Ur has 42 people."}]`, string(sent.Input))
}

func TestResponsesStopReasons(t *testing.T) {
	for fields, expected := range map[string]llm.Ending{
		`"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}`:            llm.CutOff,
		`"status": "incomplete", "incomplete_details": {"reason": "content_filter"}`:               llm.Blocked,
		`"status": "completed", "output": [{"type": "message", "content": [{"type": "refusal"}]}]`: llm.Blocked,
	} {
		address, _ := wiretest.Serve(t, buildResponse(fields))
		completion, err := newResponsesModel(t, address).Complete(t.Context(), wiretest.Prompt)
		require.NoError(t, err)
		assert.Equal(t, expected, completion.Ending, fields)
	}
}

func TestResponsesFailures(t *testing.T) {
	wiretest.Failures(t, func(address string) llm.Model { return newResponsesModel(t, address) },
		finalResponse.Body, `{"error": {"message": %q}}`)
	for response, expected := range map[wiretest.Response]string{
		buildResponse(`"status": "failed", "error": {"message": "server error"}`): "server error",
		{Status: 404, Body: "<html>"}: "the server has no Responses API",
	} {
		address, _ := wiretest.Serve(t, response)
		_, err := newResponsesModel(t, address).Complete(t.Context(), wiretest.Prompt)
		assert.ErrorContains(t, err, expected)
	}
}
