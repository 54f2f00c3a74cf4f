package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

type messagesRequest struct {
	Model        string          `json:"model"`
	MaxTokens    int             `json:"max_tokens"`
	CacheControl json.RawMessage `json:"cache_control"`
	System       []block         `json:"system"`
	Tools        []tool          `json:"tools,omitempty"`
	Messages     []message       `json:"messages"`
}

type tool struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	InputSchema *jsonschema.Schema `json:"input_schema"`
}

type message struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"` // an array of blocks
}

// A block is content of the type text, tool_use or tool_result.
type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string  `json:"tool_use_id,omitempty"`
	Content   []block `json:"content,omitempty"`
	IsError   bool    `json:"is_error,omitempty"`
}

type messagesResponse struct {
	Content    json.RawMessage `json:"content"`
	StopReason string          `json:"stop_reason"`
	Usage      struct {
		InputTokens         int `json:"input_tokens"`
		CacheCreationTokens int `json:"cache_creation_input_tokens"`
		CacheReadTokens     int `json:"cache_read_input_tokens"`
		OutputTokens        int `json:"output_tokens"`
	} `json:"usage"`
}

func buildRequest(model string, prompt llm.Prompt) (messagesRequest, error) {
	// Two cache breakpoints: after the tools and the system prompt, which all questions share, and after
	// the last message, which the next step repeats.
	breakpoint := json.RawMessage(`{"type":"ephemeral"}`)
	request := messagesRequest{
		Model: model, MaxTokens: prompt.MaxTokens, CacheControl: breakpoint,
		System: []block{{Type: "text", Text: prompt.System, CacheControl: breakpoint}},
	}
	for _, offered := range prompt.Tools {
		request.Tools = append(request.Tools, tool{offered.Name, offered.Description, offered.InputSchema()})
	}
	for _, m := range prompt.Messages {
		content, err := encodeContent(m)
		if err != nil {
			return request, err
		}
		role := "user"
		if m.FromModel {
			role = "assistant"
		}
		request.Messages = append(request.Messages, message{role, content})
	}
	return request, nil
}

func encodeContent(m llm.Message) (json.RawMessage, error) {
	if len(m.Native) > 0 { // thinking blocks must go back unchanged and in order
		return m.Native, nil
	}
	var blocks []block
	for _, output := range m.Outputs {
		content := []block{{Type: "text", Text: cmp.Or(output.Text, "(nothing)")}}
		blocks = append(blocks, block{
			Type: "tool_result", ToolUseID: output.CallID, Content: content, IsError: output.Failed,
		})
	}
	if m.Text != "" {
		blocks = append(blocks, block{Type: "text", Text: m.Text})
	}
	for _, call := range m.Calls {
		input := endpoint.GetArgumentObject(call)
		blocks = append(blocks, block{Type: "tool_use", ID: call.ID, Name: call.Tool, Input: input})
	}
	return json.Marshal(blocks)
}

func (r messagesResponse) toCompletion() (llm.Completion, error) {
	var blocks []struct {
		Type, Text, ID, Name string
		Input                json.RawMessage
	}
	if r.StopReason == "" || json.Unmarshal(r.Content, &blocks) != nil {
		return llm.Completion{}, endpoint.ErrNoMessage
	}
	completion := llm.Completion{FromModel: true, Native: r.Content, Usage: agent.Usage{
		InputTokens:  r.Usage.InputTokens + r.Usage.CacheCreationTokens + r.Usage.CacheReadTokens,
		OutputTokens: r.Usage.OutputTokens,
	}}
	for _, b := range blocks {
		switch b.Type {
		case "text":
			completion.Text += b.Text
		case "tool_use":
			completion.Calls = append(completion.Calls, llm.Call{ID: b.ID, Tool: b.Name, Arguments: string(b.Input)})
		}
	}
	switch r.StopReason {
	case "end_turn", "tool_use", "stop_sequence":
	case "refusal":
		completion.Ending = llm.Blocked
	default: // the API adds reasons, and only those above promise a complete reply
		completion.Ending = llm.CutOff
	}
	return completion, nil
}
