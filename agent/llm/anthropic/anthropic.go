// Package anthropic is an [llm.Model] on Anthropic's Messages API. It takes no key or address from
// the environment.
package anthropic

import (
	"cmp"
	"context"
	"net/http"

	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

// apiVersion fixes the format of requests and responses.
const apiVersion = "2026-10-21"

// Options say which model to ask, and where.
type Options struct {
	Model      string
	BaseURL    string // Anthropic's if empty; it does not end in /v1
	APIKey     string
	HTTPClient *http.Client
}

// Model implements [llm.Model].
type Model struct {
	options Options
	client  *endpoint.Client
}

// New returns a Model. It sends nothing.
func New(options Options) (*Model, error) {
	options.BaseURL = cmp.Or(options.BaseURL, "https://api.anthropic.com")
	if err := endpoint.Check(options.BaseURL, options.APIKey, options.Model); err != nil {
		return nil, err
	}
	client := endpoint.NewClient(options.BaseURL, options.APIKey, options.HTTPClient)
	client.Header.Set("Anthropic-Version", apiVersion)
	return &Model{options, client}, nil
}

// String names the model, so that printing a Model shows no key.
func (m *Model) String() string { return m.options.Model }

// Complete implements [llm.Model].
func (m *Model) Complete(ctx context.Context, prompt llm.Prompt) (llm.Completion, error) {
	request, err := buildRequest(m.options.Model, prompt)
	var reply messagesResponse
	if err == nil {
		err = m.client.Post(ctx, "/v1/messages", request, &reply)
	}
	if err != nil {
		return llm.Completion{}, err
	}
	return reply.toCompletion()
}
