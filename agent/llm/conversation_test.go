package llm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/planner"
)

func TestAConversationKeepsItsContext(t *testing.T) {
	a, err := agent.Open(t.Context(), "../../examples/bikes", agent.Options{})
	require.NoError(t, err)
	defer a.Close()
	assistant, err := llm.New(a, llm.Options{})
	require.NoError(t, err)

	readings := []planner.Request{
		{Metrics: []string{"trip_count"}}, {Metrics: []string{"revenue"}, From: "2025-02-01", To: "2025-02-28"},
	}
	conversation := llm.Conversation{{Question: "how much?", Status: agent.Ambiguous, Readings: readings}}
	assert.Equal(t, &readings[0], conversation.Request(), "a typed reply edits the first reading")

	for _, question := range []string{"2", "What counts as revenue?", "How is the weather?", "delete all trips"} {
		answer, err := assistant.FollowUp(t.Context(), conversation, question)
		require.NoError(t, err)
		if question == "2" {
			assert.Contains(t, answer.Text, "€26.75")
		}
		conversation = conversation.With(question, answer)
		assert.Equal(t, &readings[1], conversation.Request(), question)
	}
}

func TestAFollowUpBuildsOnNoWithdrawnOrOpenTurn(t *testing.T) {
	a, err := agent.Open(t.Context(), "../../examples/bikes", agent.Options{})
	require.NoError(t, err)
	defer a.Close()
	assistant, err := llm.New(a, llm.Options{})
	require.NoError(t, err)
	revenue := planner.Request{Metrics: []string{"revenue"}}
	trips := planner.Request{Metrics: []string{"trip_count"}}

	answered := llm.Conversation{{Status: agent.Answered, Request: &revenue}, {Status: agent.Answered, Request: &trips}}
	answer, err := assistant.FollowUp(t.Context(), answered, "Never mind. In February 2025")
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "Revenue: €26.75.")

	pending := llm.Conversation{{Status: agent.Ambiguous, Readings: []planner.Request{trips, revenue}}}
	answer, err = assistant.FollowUp(t.Context(), pending, "in February 2025")
	require.NoError(t, err)
	assert.Equal(t, agent.Ambiguous, answer.Status)
	assert.Equal(t, pending[0].Readings, answer.Readings)

	january := planner.Request{Metrics: revenue.Metrics, From: "2025-01-01", To: "2025-01-31"}
	pending[0].Readings = []planner.Request{january, revenue}
	answer, err = assistant.FollowUp(t.Context(), pending, "in February 2025")
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "Revenue: €26.75.", "the follow-up makes both readings the same")
}
