package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

type chatRequest struct {
	Model               string     `json:"model"`
	MaxTokens           int        `json:"max_tokens,omitempty"`
	MaxCompletionTokens int        `json:"max_completion_tokens,omitempty"`
	Tools               []chatTool `json:"tools,omitempty"`
	Messages            []object   `json:"messages"`
}

type chatTool struct {
	Type     string             `json:"type"`
	Function functionDefinition `json:"function"`
}

type chatResponse struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      json.RawMessage
		Error        endpoint.Failure // OpenRouter's
	}
	Usage struct {
		PromptTokens     int             `json:"prompt_tokens"`
		CompletionTokens int             `json:"completion_tokens"`
		Cost             json.RawMessage // OpenRouter's is a number
	}
}

type assistantMessage struct {
	Content, Refusal lenientString
	ToolCalls        []struct {
		ID       lenientString
		Function struct{ Name, Arguments lenientString }
	} `json:"tool_calls"`
}

// A lenientString takes any other JSON value as its text, since compatible servers differ in their types.
type lenientString string

func (s *lenientString) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = lenientString(data)
	}
	return nil
}

func (m *Model) createChatCompletion(ctx context.Context, prompt llm.Prompt) (llm.Completion, error) {
	var reply chatResponse
	if err := m.client.Post(ctx, "/chat/completions", m.buildChatRequest(prompt), &reply); err != nil {
		return llm.Completion{}, err
	}
	if len(reply.Choices) == 0 {
		return llm.Completion{}, endpoint.ErrNoMessage
	}
	var message assistantMessage
	choice := reply.Choices[0]
	if choice.FinishReason == "error" || json.Unmarshal(choice.Message, &message) != nil {
		return llm.Completion{}, m.client.NewError(cmp.Or(string(choice.Error), endpoint.ErrNoMessage.Error()))
	}
	completion := llm.Completion{
		FromModel: true, Text: string(message.Content), Native: choice.Message,
		Usage: agent.Usage{InputTokens: reply.Usage.PromptTokens, OutputTokens: reply.Usage.CompletionTokens},
	}
	if cost, err := strconv.ParseFloat(string(reply.Usage.Cost), 64); err == nil {
		completion.Usage.Cost = &cost
	}
	for _, call := range message.ToolCalls {
		completion.Calls = append(completion.Calls, llm.Call{
			ID: string(call.ID), Tool: string(call.Function.Name), Arguments: string(call.Function.Arguments),
		})
	}
	switch {
	case choice.FinishReason == "content_filter" || message.Refusal != "":
		completion.Ending = llm.Blocked
	case choice.FinishReason == "length":
		completion.Ending = llm.CutOff
	}
	return completion, nil
}

func (m *Model) buildChatRequest(prompt llm.Prompt) chatRequest {
	request := chatRequest{Model: m.options.Model, Messages: []object{{"role": "system", "content": prompt.System}}}
	if m.options.LegacyMaxTokens {
		request.MaxTokens = prompt.MaxTokens
	} else {
		request.MaxCompletionTokens = prompt.MaxTokens
	}
	for _, tool := range prompt.Tools {
		request.Tools = append(request.Tools, chatTool{"function", defineFunction(tool)})
	}
	for _, message := range prompt.Messages {
		for _, output := range message.Outputs {
			request.Messages = append(request.Messages, object{
				"role": "tool", "tool_call_id": output.CallID, "content": endpoint.FormatOutput(output),
			})
		}
		if message.FromModel {
			request.Messages = append(request.Messages, buildAssistantMessage(message))
		} else if message.Text != "" {
			request.Messages = append(request.Messages, object{"role": "user", "content": message.Text})
		}
	}
	return request
}

// buildAssistantMessage repeats a message with every vendor extension that came on it or on its calls,
// such as DeepSeek's reasoning_content and Gemini's extra_content. The standard fields come from
// message, in which the loop has repaired missing and repeated call IDs.
func buildAssistantMessage(message llm.Message) object {
	var received map[string]json.RawMessage
	var receivedCalls []map[string]json.RawMessage
	_ = json.Unmarshal(message.Native, &received) // a message of an earlier turn has no Native
	_ = json.Unmarshal(received["tool_calls"], &receivedCalls)
	sent := copyExtensions(received, "content", "refusal", "annotations", "audio", "function_call", "tool_calls")
	if sent["role"] = "assistant"; message.Text != "" {
		sent["content"] = message.Text
	}
	calls := make([]object, len(message.Calls))
	for i, call := range message.Calls {
		if calls[i] = (object{}); i < len(receivedCalls) {
			calls[i] = copyExtensions(receivedCalls[i])
		}
		function := object{"name": call.Tool, "arguments": string(endpoint.GetArgumentObject(call))}
		maps.Copy(calls[i], object{"id": call.ID, "type": "function", "function": function})
	}
	if len(calls) > 0 {
		sent["tool_calls"] = calls
	}
	return sent
}

// copyExtensions omits nulls, which carry no state and which some servers reject as input.
func copyExtensions(members map[string]json.RawMessage, standardNames ...string) object {
	extensions := object{}
	for name, value := range members {
		if string(value) != "null" && !slices.Contains(standardNames, name) {
			extensions[name] = value
		}
	}
	return extensions
}
