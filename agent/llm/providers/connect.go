//go:build !offline

package providers

import (
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/anthropic"
	"github.com/lakecopilot/lakecopilot/agent/llm/ollama"
	"github.com/lakecopilot/lakecopilot/agent/llm/openai"
)

var connect = func(c choice) (llm.Model, error) {
	options := openai.Options{Model: c.model, BaseURL: c.address, APIKey: c.key}
	switch name := c.provider.name; {
	case name == "anthropic":
		return anthropic.New(anthropic.Options{Model: c.model, BaseURL: c.address, APIKey: c.key})
	case name == "ollama":
		return ollama.New(ollama.Options{
			Model: c.model, BaseURL: c.address, APIKey: c.key, ContextLength: c.contextLength,
		})
	case name == "azure", name == "openai" && c.isProviderNamed: // an address alone may be any compatible server
		options.API = openai.Responses
	}
	return openai.New(options)
}
