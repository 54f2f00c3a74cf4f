package openai

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

// minOutputTokens is the lowest max_output_tokens that the API accepts.
const minOutputTokens = 16

type responsesRequest struct {
	Model           string          `json:"model"`
	Instructions    string          `json:"instructions"`
	Store           bool            `json:"store"`
	MaxOutputTokens int             `json:"max_output_tokens"`
	Tools           []responsesTool `json:"tools,omitempty"`
	Input           []any           `json:"input"` // objects, and output items as they were received
}

type responsesTool struct {
	Type string `json:"type"`
	functionDefinition
	Strict bool `json:"strict"` // the default, true, would make every optional argument required
}

type response struct {
	Status            string
	IncompleteDetails struct{ Reason string } `json:"incomplete_details"`
	Output            json.RawMessage
	Usage             struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	}
}

type outputItem struct {
	Type, Phase, Name string
	CallID            string `json:"call_id"`
	Arguments         lenientString
	Content           []struct{ Type, Text string }
}

// createResponse is stateless: the provider stores nothing, and each request repeats the earlier
// output items, with their encrypted reasoning.
func (m *Model) createResponse(ctx context.Context, prompt llm.Prompt) (llm.Completion, error) {
	request := responsesRequest{
		Model: m.options.Model, Instructions: prompt.System, MaxOutputTokens: max(prompt.MaxTokens, minOutputTokens),
	}
	for _, tool := range prompt.Tools {
		request.Tools = append(request.Tools, responsesTool{Type: "function", functionDefinition: defineFunction(tool)})
	}
	for _, message := range prompt.Messages {
		items, err := buildInputItems(message)
		if err != nil {
			return llm.Completion{}, err
		}
		request.Input = append(request.Input, items...)
	}
	var reply response
	if err := m.client.Post(ctx, "/responses", request, &reply); err != nil {
		return llm.Completion{}, err
	}
	return reply.toCompletion()
}

func buildInputItems(message llm.Message) (items []any, err error) {
	if len(message.Native) > 0 {
		var outputItems []json.RawMessage
		if err := json.Unmarshal(message.Native, &outputItems); err != nil {
			return nil, fmt.Errorf("Message.Native is not an array of output items: %w", err)
		}
		for _, item := range outputItems {
			items = append(items, item)
		}
		return items, nil
	}
	for _, output := range message.Outputs {
		items = append(items, object{
			"type": "function_call_output", "call_id": output.CallID, "output": endpoint.FormatOutput(output),
		})
	}
	role := "user"
	if message.FromModel {
		role = "assistant"
	}
	if message.Text != "" {
		items = append(items, object{"role": role, "content": message.Text})
	}
	for _, call := range message.Calls {
		items = append(items, object{
			"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": call.Arguments,
		})
	}
	return items, nil
}

func (r response) toCompletion() (llm.Completion, error) {
	completion := llm.Completion{
		FromModel: true, Native: r.Output,
		Usage: agent.Usage{InputTokens: r.Usage.InputTokens, OutputTokens: r.Usage.OutputTokens},
	}
	switch {
	case r.Status == "completed":
	case r.Status != "incomplete":
		return llm.Completion{}, endpoint.ErrNoMessage
	case r.IncompleteDetails.Reason == "content_filter":
		completion.Ending = llm.Blocked
	default:
		completion.Ending = llm.CutOff
	}
	var items []outputItem
	if len(r.Output) > 0 && json.Unmarshal(r.Output, &items) != nil {
		return llm.Completion{}, endpoint.ErrNoMessage
	}
	for _, item := range items {
		switch {
		case item.Type == "function_call":
			call := llm.Call{ID: item.CallID, Tool: item.Name, Arguments: string(item.Arguments)}
			completion.Calls = append(completion.Calls, call)
		case item.Type == "message" && item.Phase != "commentary":
			for _, content := range item.Content {
				completion.Text += content.Text
				if content.Type == "refusal" {
					completion.Ending = llm.Blocked
				}
			}
		}
	}
	return completion, nil
}
