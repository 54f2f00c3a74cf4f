// Package openai is an [llm.Model] on OpenAI's Responses API, which OpenAI and Azure OpenAI serve, or
// on its Chat Completions API, which OpenRouter, Gemini, DeepSeek and most local servers implement.
// It reads no environment variable.
package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

// API names a wire protocol.
type API string

// The APIs. OpenAI's current models take tools only through Responses.
const (
	Responses       API = "responses"
	ChatCompletions API = "chat-completions"
)

// responsesDomains are those of OpenAI and Azure OpenAI.
var responsesDomains = []string{
	"api.openai.com", "openai.azure.com", "openai.azure.us", "cognitiveservices.azure.com", "services.ai.azure.com",
}

// Options say which model to ask, and where.
type Options struct {
	Model string // on Azure, the deployment
	// BaseURL is OpenAI's if empty. Azure's is https://RESOURCE.openai.azure.com/openai/v1.
	BaseURL string
	APIKey  string // may be empty for a local server
	// API defaults to Responses for a BaseURL of OpenAI or Azure, and to ChatCompletions for any other.
	API API
	// LegacyMaxTokens sends max_tokens to Chat Completions, for a server that ignores max_completion_tokens.
	LegacyMaxTokens bool
	HTTPClient      *http.Client
}

// Model implements [llm.Model].
type Model struct {
	options Options
	client  *endpoint.Client
}

// New returns a Model. It sends nothing.
func New(options Options) (*Model, error) {
	options.BaseURL = cmp.Or(options.BaseURL, "https://api.openai.com/v1")
	if err := endpoint.Check(options.BaseURL, options.APIKey, options.Model); err != nil {
		return nil, err
	}
	options.API = cmp.Or(options.API, getDefaultAPI(options.BaseURL))
	if options.API != Responses && options.API != ChatCompletions {
		return nil, fmt.Errorf("Options.API is %q; expected %q or %q", options.API, Responses, ChatCompletions)
	}
	client := endpoint.NewClient(options.BaseURL, options.APIKey, options.HTTPClient)
	if options.API == Responses {
		client.NotFoundHint = "the server has no Responses API; " +
			"for Chat Completions, give its address and name no provider"
	}
	return &Model{options, client}, nil
}

func getDefaultAPI(baseURL string) API {
	address, err := url.Parse(baseURL)
	if err == nil && slices.ContainsFunc(responsesDomains, func(domain string) bool {
		return strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+domain)
	}) {
		return Responses
	}
	return ChatCompletions
}

// String names the model, so that printing a Model shows no key.
func (m *Model) String() string { return m.options.Model }

// Complete implements [llm.Model].
func (m *Model) Complete(ctx context.Context, prompt llm.Prompt) (llm.Completion, error) {
	if m.options.API == Responses {
		return m.createResponse(ctx, prompt)
	}
	return m.createChatCompletion(ctx, prompt)
}

// An object is a JSON object whose members depend on its type or on a vendor.
type object = map[string]any

type functionDefinition struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Parameters  *jsonschema.Schema `json:"parameters"`
}

func defineFunction(tool agent.Tool) functionDefinition {
	return functionDefinition{tool.Name, tool.Description, tool.InputSchema()}
}
