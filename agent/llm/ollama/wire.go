package ollama

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

type chatRequest struct {
	Model    string         `json:"model"`
	Messages []message      `json:"messages"`
	Tools    []tool         `json:"tools,omitempty"`
	Options  map[string]int `json:"options"`
	// These three are true unless sent. Truncate and Shift discard messages that exceed num_ctx.
	Stream   bool `json:"stream"`
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string             `json:"name"`
		Description string             `json:"description"`
		Parameters  *jsonschema.Schema `json:"parameters"`
	} `json:"function"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolName   string     `json:"tool_name,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string       `json:"id"`
	Function functionCall `json:"function"`
}

type functionCall struct {
	Index     int             `json:"index"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type chatResponse struct {
	Message      message `json:"message"`
	Done         bool    `json:"done"`
	DoneReason   string  `json:"done_reason"`
	InputTokens  int     `json:"prompt_eval_count"`
	OutputTokens int     `json:"eval_count"`
}

func buildChatRequest(options Options, prompt llm.Prompt) chatRequest {
	request := chatRequest{
		Model: options.Model, Messages: []message{{Role: "system", Content: prompt.System}},
		Options: map[string]int{"num_ctx": options.ContextLength, "num_predict": prompt.MaxTokens},
	}
	for _, offered := range prompt.Tools {
		definition := tool{Type: "function"}
		definition.Function.Name, definition.Function.Description = offered.Name, offered.Description
		definition.Function.Parameters = offered.InputSchema()
		request.Tools = append(request.Tools, definition)
	}
	toolNames := map[string]string{} // by call ID; most chat templates identify an output by its tool's name
	for _, m := range prompt.Messages {
		for _, output := range m.Outputs {
			request.Messages = append(request.Messages, message{
				Role: "tool", Content: endpoint.FormatOutput(output),
				ToolName: toolNames[output.CallID], ToolCallID: output.CallID,
			})
		}
		for _, call := range m.Calls {
			toolNames[call.ID] = call.Tool
		}
		if m.FromModel {
			request.Messages = append(request.Messages, buildAssistantMessage(m))
		} else if m.Text != "" {
			request.Messages = append(request.Messages, message{Role: "user", Content: m.Text})
		}
	}
	return request
}

func buildAssistantMessage(m llm.Message) message {
	sent := message{Role: "assistant", Content: m.Text}
	_ = json.Unmarshal(m.Native, &sent.Thinking) // a message of an earlier turn has no Native
	for i, call := range m.Calls {
		function := functionCall{Index: i, Name: call.Tool, Arguments: endpoint.GetArgumentObject(call)}
		sent.ToolCalls = append(sent.ToolCalls, toolCall{call.ID, function})
	}
	return sent
}

func (r chatResponse) toCompletion() (llm.Completion, error) {
	thinking, err := json.Marshal(r.Message.Thinking)
	completion := llm.Completion{
		FromModel: true, Text: r.Message.Content, Native: thinking,
		Usage: agent.Usage{InputTokens: r.InputTokens, OutputTokens: r.OutputTokens},
	}
	for _, call := range r.Message.ToolCalls {
		completion.Calls = append(completion.Calls, llm.Call{
			ID: call.ID, Tool: call.Function.Name, Arguments: string(call.Function.Arguments),
		})
	}
	if r.DoneReason == "length" {
		completion.Ending = llm.CutOff
	}
	return completion, err
}
