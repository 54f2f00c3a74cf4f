package eval

import (
	"context"
	"errors"

	"github.com/lakecopilot/lakecopilot/agent/llm"
)

// WithModel is the agent that answers through an assistant. A model that could not be asked is an
// error, and a cost that is not known counts as 0.
func WithModel(name string, assistant *llm.Assistant) Candidate {
	return Candidate{name, modelled{assistant}}
}

type modelled struct{ assistant *llm.Assistant }

func (m modelled) Answer(ctx context.Context, questions []string) (reply Reply, err error) {
	var conversation llm.Conversation
	for _, question := range questions {
		answer, err := m.assistant.FollowUp(ctx, conversation, question)
		if err != nil {
			return reply, err
		}
		if answer.Usage != nil && answer.Usage.Cost != nil {
			reply.Cost += *answer.Usage.Cost
		}
		if answer.Failure != "" {
			return reply, errors.New(answer.Failure)
		}
		reply.Answer, conversation = &answer.Answer, conversation.With(question, answer)
	}
	return reply, nil
}
