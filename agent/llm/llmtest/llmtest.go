// Package llmtest is a scripted [llm.Model], for tests and examples that need no provider.
package llmtest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
)

// A Script gives its replies in order, then fails.
type Script struct {
	mu      sync.Mutex
	replies []llm.Completion
	prompts []llm.Prompt
}

// New returns a Script. Each reply reports 100 tokens in and 10 out, unless it has a usage of its own.
func New(replies ...llm.Completion) *Script { return &Script{replies: replies} }

// Complete implements [llm.Model].
func (s *Script) Complete(_ context.Context, prompt llm.Prompt) (llm.Completion, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	prompt.Messages = slices.Clone(prompt.Messages)
	if s.prompts = append(s.prompts, prompt); len(s.prompts) > len(s.replies) {
		return llm.Completion{}, errors.New("the script has ended")
	}
	reply := s.replies[len(s.prompts)-1]
	if reply.Usage == (agent.Usage{}) {
		reply.Usage = agent.Usage{InputTokens: 100, OutputTokens: 10}
	}
	return reply, nil
}

// Prompts returns what the model has been shown.
func (s *Script) Prompts() []llm.Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Say is a reply of text alone.
func Say(text string) llm.Completion { return llm.Completion{Text: text} }

// Call is a reply that calls one tool.
func Call(tool, arguments string) llm.Completion {
	return llm.Completion{Calls: []llm.Call{{Tool: tool, Arguments: arguments}}}
}
