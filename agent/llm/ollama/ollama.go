// Package ollama is an [llm.Model] on Ollama's native chat API. Unlike Ollama's OpenAI-compatible API,
// it can set the context length, whose default is too short for the tools' definitions and a question.
// It reads no environment variable.
package ollama

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

// DefaultContextLength is the number of tokens, in prompt and reply, for which the model is loaded.
const DefaultContextLength = 32768

// Options say which model to ask, and where.
type Options struct {
	Model   string
	BaseURL string // http://127.0.0.1:11434 if empty
	APIKey  string // may be empty for a local server
	// ContextLength is sent as num_ctx; DefaultContextLength if 0. It is the same in every request,
	// since a change makes Ollama reload the model. A longer prompt is an error, never truncated.
	ContextLength int
	HTTPClient    *http.Client
}

// Model implements [llm.Model].
type Model struct {
	options Options
	client  *endpoint.Client
}

// New returns a Model. It sends nothing.
func New(options Options) (*Model, error) {
	options.BaseURL = cmp.Or(options.BaseURL, "http://127.0.0.1:11434")
	if err := endpoint.Check(options.BaseURL, options.APIKey, options.Model); err != nil {
		return nil, err
	}
	if options.ContextLength = cmp.Or(options.ContextLength, DefaultContextLength); options.ContextLength < 0 {
		return nil, fmt.Errorf("Options.ContextLength is %d; expected a positive number", options.ContextLength)
	}
	return &Model{options, endpoint.NewClient(options.BaseURL, options.APIKey, options.HTTPClient)}, nil
}

// String names the model, so that printing a Model shows no key.
func (m *Model) String() string { return m.options.Model }

// Complete implements [llm.Model].
func (m *Model) Complete(ctx context.Context, prompt llm.Prompt) (llm.Completion, error) {
	var reply chatResponse
	if err := m.client.Post(ctx, "/api/chat", buildChatRequest(m.options, prompt), &reply); err != nil {
		return llm.Completion{}, err
	}
	if !reply.Done {
		return llm.Completion{}, endpoint.ErrNoMessage
	}
	return reply.toCompletion()
}
