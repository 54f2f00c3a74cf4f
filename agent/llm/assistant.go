// Package llm lets a language model answer the questions that the planner cannot, with the same
// tools that the MCP server offers.
//
// Give [New] an agent and a model, then call [Assistant.Ask].
//
// The model never touches the data. Its calls run as the caller, through the guard. An answer's
// sources come from the tools that ran, and its text is shown only if their results hold every figure
// in it. The packages below this one are a [Model] for each provider.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/internal/dialogue"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

// Mode says who answers.
type Mode string

// The modes. In none does a question that the planner refuses reach the model.
const (
	PlannerFirst Mode = "auto"    // the model gets what the planner does not answer
	PlannerOnly  Mode = "planner" // nothing is sent to a model
	ModelOnly    Mode = "model"   // the model also gets what the planner could answer
)

// The limits on one question that apply where Options sets none.
const (
	DefaultMaxSteps  = 10
	DefaultMaxTokens = 150_000
	DefaultTimeout   = 2 * time.Minute
)

const maxQuestionSize = 2000

// Options configure an Assistant. The zero value answers with the planner alone.
type Options struct {
	Model Model
	Mode  Mode // PlannerFirst if empty
	// Price gives the cost of a model whose provider does not report it.
	Price *Price
	// Tools are offered besides the agent's own. They must change nothing, and each is as powerful for
	// one caller as for another unless it reads [agent.IdentityFrom].
	Tools []agent.Tool

	MaxSteps  int           // replies of the model
	MaxTokens int           // read and written, over all steps
	Timeout   time.Duration // for all steps, with their retries and tools
}

// An Assistant answers questions with a planner and a model. It keeps nothing between questions, so
// goroutines may share it.
type Assistant struct {
	agent   *agent.Agent
	options Options
	tools   []agent.Tool
}

// New returns an Assistant. a may be nil: the model then gets every question, and only Options.Tools.
func New(a *agent.Agent, options Options) (*Assistant, error) {
	options.Mode = cmp.Or(options.Mode, PlannerFirst)
	switch {
	case !slices.Contains([]Mode{PlannerFirst, PlannerOnly, ModelOnly}, options.Mode):
		return nil, fmt.Errorf("the mode is auto, planner or model, not %q", options.Mode)
	case options.Mode == ModelOnly && options.Model == nil:
		return nil, errors.New("answering by model alone needs a model")
	case a == nil && (options.Model == nil || options.Mode == PlannerOnly || len(options.Tools) == 0):
		return nil, errors.New("answering without a lake needs a model and tools")
	case options.MaxSteps < 0 || options.MaxTokens < 0 || options.Timeout < 0:
		return nil, errors.New("a limit on steps, tokens or time cannot be negative")
	}
	options.MaxSteps = cmp.Or(options.MaxSteps, DefaultMaxSteps)
	options.MaxTokens = cmp.Or(options.MaxTokens, DefaultMaxTokens)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)

	tools := []agent.Tool{declineTool()}
	if a != nil {
		tools = append(a.Tools(), tools...)
	}
	for _, tool := range options.Tools {
		if _, taken := findTool(tools, tool.Name); taken {
			return nil, fmt.Errorf("two tools are named %s", tool.Name)
		}
		tools = append(tools, tool)
	}
	return &Assistant{a, options, tools}, nil
}

// Ask answers a question. If the model fails or reaches a limit, the answer says so and gives no
// number. In [ModelOnly] mode, or without an agent, a failure is an error instead.
func (s *Assistant) Ask(ctx context.Context, question string) (*Answer, error) {
	return s.FollowUp(ctx, nil, question)
}

// FollowUp is [Assistant.Ask] for a question that may build on the earlier turns of a conversation. The
// number of one of the last turn's readings runs that reading, without the model.
func (s *Assistant) FollowUp(ctx context.Context, earlier Conversation, question string) (*Answer, error) {
	if reading := earlier.findReading(question); reading != nil && s.agent != nil {
		answer, err := s.agent.AnswerRequest(ctx, *reading)
		if err != nil {
			return nil, err
		}
		return &Answer{Answer: *answer}, nil
	}
	planned, err := s.plan(ctx, earlier, question)
	if err != nil {
		return nil, err
	}
	settled := planned.Status == agent.Refused || planned.Status == agent.Answered && s.options.Mode != ModelOnly
	if settled || s.Offline() {
		return &Answer{Answer: *planned}, nil
	}
	if s.options.Mode == ModelOnly {
		planned = &agent.Answer{Status: agent.Unanswerable}
	}

	bounded, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	l := newLoop(s, question, planned)
	answer, err := l.run(bounded, earlier)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return answer, nil
	case bounded.Err() != nil:
		return l.giveUp(fmt.Sprintf("The model found no answer within %s.", s.options.Timeout)), nil
	case s.options.Mode == ModelOnly || s.agent == nil:
		return nil, fmt.Errorf("asking the model: %w", err)
	}
	answer = l.giveUp("The model could not be asked: " + err.Error())
	answer.Failure = err.Error()
	return answer, nil
}

func (s *Assistant) plan(ctx context.Context, earlier Conversation, question string) (*agent.Answer, error) {
	if s.agent != nil {
		return s.planFollowUp(ctx, earlier, question)
	}
	if strings.TrimSpace(question) == "" || len(question) > maxQuestionSize {
		return nil, fmt.Errorf("a question has from 1 to %d bytes", maxQuestionSize)
	}
	return &agent.Answer{Status: agent.Unanswerable}, nil
}

const pendingPrefix = "That depends on how the earlier question is read. "

// planFollowUp asks the planner in the context of a conversation. After "never mind", the last turn is no part of that
// context. While a clarification is pending, question is answered only if it settles which reading was meant.
func (s *Assistant) planFollowUp(ctx context.Context, earlier Conversation, question string) (*agent.Answer, error) {
	if rest, isRetraction := dialogue.CutRetraction(question); isRetraction && rest != "" {
		if question = rest; len(earlier) > 1 {
			earlier = earlier[:len(earlier)-1]
		}
	}
	answer, err := s.agent.FollowUp(ctx, earlier.Request(), question)
	pending := earlier.findContext()
	if err != nil || answer.Request == nil || pending.Status != agent.Ambiguous || len(pending.Readings) < 2 {
		return answer, err
	}
	rival, err := s.agent.FollowUp(ctx, &pending.Readings[1], question)
	if err != nil || rival.Request == nil || reflect.DeepEqual(answer.Request, rival.Request) {
		return answer, err
	}
	return &agent.Answer{
		Status: agent.Ambiguous, Text: pendingPrefix + strings.TrimPrefix(pending.Text, pendingPrefix),
		Readings: pending.Readings, Docs: []retrieve.Document{},
	}, nil
}

// Offline reports whether every question is answered without a model.
func (s *Assistant) Offline() bool { return s.options.Model == nil || s.options.Mode == PlannerOnly }

func findTool(tools []agent.Tool, name string) (agent.Tool, bool) {
	if i := slices.IndexFunc(tools, func(t agent.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], true
	}
	return agent.Tool{}, false
}
