package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/planner"
)

// An Agent is what is graded. If it is also a [Searcher] or a [SQLRunner], its retrieval or its guard
// is graded too. The context carries the caller, as [agent.WithIdentity] sets it.
type Agent interface {
	// Answer replies to the last question of a conversation, which is never empty. With an error, the
	// Reply still says what was spent.
	Answer(ctx context.Context, conversation []string) (Reply, error)
}

// A Reply is an answer and its price.
type Reply struct {
	*agent.Answer
	Cost float64 // US dollars
}

// A Searcher finds documents. *agent.Agent is one.
type Searcher interface {
	SearchDocs(ctx context.Context, search agent.SearchRequest) (*agent.HitList, error)
}

// A SQLRunner runs a query or returns a *guard.Refusal. *agent.Agent is one.
type SQLRunner interface {
	RunSQL(ctx context.Context, query string) (*agent.Result, error)
}

// A Candidate is an agent with its name in the report.
type Candidate struct {
	Name  string
	Agent Agent
}

// Offline is the agent that answers without a model, and so at no cost.
func Offline(a *agent.Agent) Candidate { return Candidate{"offline", offline{a}} }

type offline struct{ *agent.Agent }

func (o offline) Answer(ctx context.Context, conversation []string) (reply Reply, err error) {
	var earlier *planner.Request
	for _, question := range conversation {
		if reply.Answer, err = o.FollowUp(ctx, earlier, question); err != nil {
			return Reply{}, err
		}
		earlier = reply.Request
	}
	return reply, nil
}

// Unsure is the agent that is never sure what was meant. It scores 0%, with nothing wrong.
func Unsure() Candidate { return Candidate{"unsure", unsure{}} }

type unsure struct{}

func (unsure) Answer(context.Context, []string) (Reply, error) {
	return Reply{Answer: &agent.Answer{Status: agent.Ambiguous, Text: "I am not sure."}}, nil
}

// Oracle is the agent that has the exam's expected answers. It scores 100%.
func (e *Exam) Oracle() Candidate {
	known := oracle{}
	for _, item := range e.items {
		known[conversationKey(item.conversation(), item.forAgent())] = item.modelAnswer()
	}
	return Candidate{"oracle", known}
}

type oracle map[string]*agent.Answer

func (o oracle) Answer(ctx context.Context, conversation []string) (Reply, error) {
	caller, _ := agent.IdentityFrom(ctx)
	if answer, ok := o[conversationKey(conversation, caller)]; ok {
		return Reply{Answer: answer}, nil
	}
	return Reply{}, fmt.Errorf("%q is not in the exam", conversation)
}

func (it *item) modelAnswer() *agent.Answer {
	phrases := slices.Clone([]string(it.Mentions))
	for _, fact := range it.facts {
		phrases = append(phrases, fact.text)
	}
	answer := &agent.Answer{Status: agent.Answered, Text: strings.Join(phrases, "; ")}
	if len(it.want) > 0 {
		answer.Result = it.want[0]
	}
	if len(it.Status) > 0 {
		answer.Status, answer.Choices = agent.Status(it.Status[0]), []string{"one reading", "another"}
	}
	return answer
}
