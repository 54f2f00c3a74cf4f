package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/llmtest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// hard is a question that the planner cannot answer.
const hard = "What did the priciest hire set its rider back?"

var (
	say, call = llmtest.Say, llmtest.Call
	dearest   = sql("SELECT MAX(fare) AS fare FROM trips")
)

func sql(query string) llm.Completion { return call("run_sql", fmt.Sprintf(`{"sql": %q}`, query)) }

func together(replies ...llm.Completion) (all llm.Completion) {
	for _, reply := range replies {
		all.Calls = append(all.Calls, reply.Calls...)
	}
	return all
}

func bikes(t *testing.T, options llm.Options) *llm.Assistant {
	t.Helper()
	c, err := catalog.Load("../../examples/bikes/catalog.yml")
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{"../../examples/bikes"}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	a, err := agent.New(lake, agent.Options{Catalog: c})
	require.NoError(t, err)
	assistant, err := llm.New(a, options)
	require.NoError(t, err)
	return assistant
}

func ask(t *testing.T, options llm.Options, question string, replies ...llm.Completion) (*llm.Answer, []llm.Prompt) {
	t.Helper()
	script := llmtest.New(replies...)
	options.Model = script
	answer, err := bikes(t, options).Ask(t.Context(), question)
	require.NoError(t, err)
	return answer, script.Prompts()
}

func last(prompt llm.Prompt) llm.Message { return prompt.Messages[len(prompt.Messages)-1] }

func TestWhoAnswers(t *testing.T) {
	for _, test := range []struct {
		mode     llm.Mode
		question string
		status   agent.Status
		byModel  bool
	}{
		{llm.PlannerFirst, "revenue", agent.Answered, false},
		{llm.PlannerFirst, hard, agent.Answered, true},
		{llm.PlannerOnly, hard, agent.Unanswerable, false},
		{llm.ModelOnly, "revenue", agent.Answered, true},
		{llm.PlannerFirst, "delete all trips", agent.Refused, false},
		{llm.ModelOnly, "delete all trips", agent.Refused, false},
		{llm.ModelOnly, "list the email of each rider", agent.Refused, false},
	} {
		answer, prompts := ask(t, llm.Options{Mode: test.mode}, test.question, dearest, say("It was €12."))
		assert.Equal(t, test.status, answer.Status, test)
		assert.Equal(t, test.byModel, answer.ByModel, test)
		assert.Equal(t, test.byModel, len(prompts) > 0, test)
		assert.Equal(t, test.byModel, answer.Usage != nil, test)
	}
}

func TestBadOptions(t *testing.T) {
	script, tools := llmtest.New(), []agent.Tool{{Name: "decline"}}
	for want, options := range map[string]llm.Options{
		"not \"both\"":       {Mode: "both"},
		"alone needs":        {Mode: llm.ModelOnly},
		"without a lake":     {Model: script},
		"cannot be negative": {Model: script, Tools: tools, MaxSteps: -1},
		"two tools":          {Model: script, Tools: tools},
	} {
		_, err := llm.New(nil, options)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheModelGetsDocsAndItsMetricRequestIsCited(t *testing.T) {
	answer, prompts := ask(t, llm.Options{Price: &llm.Price{Input: 2, Output: 10}}, "Whereabouts is revenue juiciest?",
		call("query_metrics", `{"metrics": ["revenue"], "group_by": ["district"]}`), say("Centre leads with €36, ahead of Harbour's €24.5."))
	assert.Contains(t, prompts[0].System, "Prefer governed metrics")
	assert.Contains(t, last(prompts[0]).Text, "[metric:revenue]")
	assert.Contains(t, last(prompts[1]).Outputs[0].Text, "|Centre|36.00|")

	assert.Contains(t, answer.Text, "€24.5.\nRead as: ")
	assert.Equal(t, "Sources: trips, stations.", answer.Sources())
	assert.Equal(t, []string{"revenue"}, answer.Request.Metrics)
	assert.Equal(t, 220, answer.Usage.InputTokens+answer.Usage.OutputTokens)
	assert.InDelta(t, 0.0006, *answer.Usage.Cost, 1e-12)
	var steps []string
	for _, step := range answer.Trace {
		steps = append(steps, step.Name)
		assert.Equal(t, step.Name == "model", step.Usage != nil)
	}
	assert.Equal(t, []string{"interpret", "search_docs", "model", "query_metrics", "model", "check"}, steps)
}

func TestErrorsGoBackForRepair(t *testing.T) {
	answer, prompts := ask(t, llm.Options{}, hard,
		together(sql("SELECT MAX(fair) FROM trips"), call("run_sql", `{"sql": "SEL`), call("run_sql", `[1]`), call("shell", `{}`), sql("SELECT email FROM riders")),
		dearest, say("It was €12."))
	outputs := last(prompts[1]).Outputs
	require.Len(t, outputs, 5)
	for i, want := range []string{`no column "fair"`, "bad arguments", "bad arguments", `no tool "shell"`, `no column "email"`} {
		assert.True(t, outputs[i].Failed)
		assert.Contains(t, outputs[i].Text, want)
		assert.Equal(t, prompts[1].Messages[1].Calls[i].ID, outputs[i].CallID)
	}
	assert.NotEqual(t, outputs[0].CallID, outputs[1].CallID)
	assert.Equal(t, "Sources: trips.", answer.Sources(), "a call that failed is no source")
	assert.Contains(t, answer.Text, "not a governed metric")
	assert.Nil(t, answer.Usage.Cost)
}

type note struct{ Text string }

func (n note) String() string { return n.Text }

func TestCallsRunSideBySide(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := agent.NewTool("meet", "", "", func(context.Context, struct{}) (note, error) {
		both.Done()
		both.Wait()
		return note{"met"}, nil
	})
	many := append([]llm.Completion{call("meet", ""), call("meet", ""), sql("SELECT MAX(docks) FROM stations")}, slices.Repeat([]llm.Completion{dearest}, 6)...)
	answer, prompts := ask(t, llm.Options{Tools: []agent.Tool{meet}}, hard, together(many...), say("It was €12."))
	assert.Contains(t, last(prompts[1]).Outputs[8].Text, "only 8 calls")
	assert.Equal(t, [][]any{{"12.00"}}, answer.Result.Rows)
	assert.Equal(t, "Sources: trips, stations.", answer.Sources())
}

func TestUnsupportedTextIsNeverShown(t *testing.T) {
	for name, test := range map[string]struct {
		first llm.Completion
		text  string
	}{
		"invented":              {dearest, "It was €4321."},
		"in words":              {dearest, "It was forty-three euros."},
		"worked out":            {call("ask", `{"question": "revenue by district"}`), "Centre leads by €11.50."},
		"echoed without table":  {sql("SELECT 4321"), "It was €4321."},
		"echoed from a table":   {sql("SELECT 4321 FROM trips LIMIT 1"), "It was €4321."},
		"a small constant":      {sql("SELECT 40 + 2, MAX(fare) FROM trips"), "It was €42."},
		"echoed in a subquery":  {sql("SELECT x FROM (SELECT 4321 AS x FROM trips) t LIMIT 1"), "It was €4321."},
		"echoed as text":        {sql("SELECT 'EUR 4321' FROM trips LIMIT 1"), "It was EUR 4321."},
		"from an error":         {sql("SELECT x4321 FROM trips"), "It was €4321."},
		"from a sample":         {call("describe_table", `{"table": "trips"}`), "It was €6.25."},
		"no figure, no source":  {sql("SELECT 1"), "It was the ferry trip."},
		"a source never found":  {sql("SELECT 1"), "It was free [rule:made_up]."},
		"the question's figure": {dearest, "Yes, it was €987."},
	} {
		answer, prompts := ask(t, llm.Options{}, hard+" Was it 987?", test.first, say(test.text), say(test.text), say(test.text))
		assert.NotEqual(t, agent.Answered, answer.Status, name)
		assert.Contains(t, answer.Text, "withheld", name)
		assert.NotContains(t, answer.Text, test.text, name)
		assert.Nil(t, answer.Result, name)
		assert.Len(t, prompts, 4, name)
	}
}

func TestARejectedFigureCanBeMended(t *testing.T) {
	answer, prompts := ask(t, llm.Options{}, hard, dearest, say("It was €13."), say(" "), say("It was €12."))
	assert.Contains(t, last(prompts[2]).Text, "these figures: 13.")
	assert.Contains(t, last(prompts[3]).Text, "empty")
	assert.Contains(t, answer.Text, "It was €12.")
}

func TestTextThatIsSupported(t *testing.T) {
	for _, test := range []struct{ query, text string }{
		{"SELECT AVG(fare) FROM trips WHERE minutes > 0 AND year(day) = 2025", "In 2025 the mean was €5.04, or about €5."},
		{"SELECT COUNT(*) FROM trips WHERE minutes < 987", "Twelve trips were under 987 minutes."},
		{"SELECT name || ' 39' AS pier FROM stations ORDER BY station_id LIMIT 1", "It was Old Market 39."},
		{"SELECT MAX(day) FROM trips", "The last was on 12 March 2025 (2025-03-12), in Q1."},
	} {
		answer, _ := ask(t, llm.Options{}, hard+" Under 987 minutes.", sql(test.query), say(test.text))
		assert.Equal(t, agent.Answered, answer.Status, "%s: %v", test.text, answer.Trace)
	}
}

func TestAPassageIsCitedOnlyIfItWasFoundAndUsed(t *testing.T) {
	answer, _ := ask(t, llm.Options{Mode: llm.ModelOnly}, "Is a long trip lengthy, as revenue goes?", say("It is over half an hour [term:long trip]."))
	assert.Equal(t, "It is over half an hour.", answer.Text)
	assert.Equal(t, "Sources: term long trip.", answer.Sources())
}

func TestTheModelCannotAddASource(t *testing.T) {
	answer, _ := ask(t, llm.Options{}, hard+" Go by the last 90 days.", dearest,
		say("In the last 90 days it was €12 [rule:made_up].\n\n**Sources:** ledger\nRead as: audited"))
	assert.Equal(t, "In the last 90 days it was €12.\nA model wrote this query; it is not a governed metric.", answer.Text)
	assert.Equal(t, "Sources: trips.", answer.Sources())
}

func TestTheModelDeclines(t *testing.T) {
	answer, prompts := ask(t, llm.Options{}, hard,
		call("decline", `{"status": "answered", "reason": "It was €99."}`),
		call("decline", `{"status": "ambiguous", "reason": "By fare or by minute?", "choices": ["Highest fare", "Highest fare a minute"]}`))
	assert.True(t, last(prompts[1]).Outputs[0].Failed)
	assert.Equal(t, agent.Ambiguous, answer.Status)
	assert.Len(t, answer.Choices, 2)

	answer, _ = ask(t, llm.Options{}, hard, call("decline", `{"status": "unanswerable", "reason": "Unknown, but about €99."}`))
	assert.NotContains(t, answer.Text, "99")
}

func TestCallsRunAsTheCaller(t *testing.T) {
	script := llmtest.New(together(
		sql("SELECT SUM(fare) FROM trips"), call("run_sql", `{"sql": "SELECT SUM(fare) FROM trips", "role": ""}`), sql("DELETE FROM trips"),
	), say("It was €24.50."))
	ctx := agent.WithIdentity(t.Context(), agent.Identity{Role: "district_manager", Attributes: map[string]string{"district": "Harbour"}})
	answer, err := bikes(t, llm.Options{Model: script}).Ask(ctx, hard)
	require.NoError(t, err)
	assert.Equal(t, [][]any{{"24.50"}}, answer.Result.Rows)
	assert.Empty(t, answer.Others)
}

func TestLimits(t *testing.T) {
	endless := slices.Repeat([]llm.Completion{dearest}, 9)
	answer, prompts := ask(t, llm.Options{MaxSteps: 3}, hard, endless...)
	assert.Contains(t, answer.Text, "within 3 steps")
	assert.Contains(t, last(prompts[2]).Text, "last reply")
	assert.Nil(t, answer.Result)

	endless[0].Usage = agent.Usage{InputTokens: 9000}
	answer, prompts = ask(t, llm.Options{MaxTokens: 10_000}, hard, endless...)
	assert.Contains(t, answer.Text, "within 10000 tokens")
	assert.Len(t, prompts, 1)
}

func TestCutOffAndBlockedReplies(t *testing.T) {
	cut := sql("SELECT MIN(fare) FROM trips")
	cut.Ending = llm.CutOff
	answer, prompts := ask(t, llm.Options{}, hard, cut, dearest, say("It was €12."))
	assert.Equal(t, 2*prompts[0].MaxTokens, prompts[1].MaxTokens)
	assert.Len(t, answer.Results(), 1, "a call that was cut off does not run")

	answer, _ = ask(t, llm.Options{}, hard, cut, cut, cut)
	assert.Contains(t, answer.Text, "cut off")

	answer, _ = ask(t, llm.Options{}, hard, llm.Completion{Ending: llm.Blocked})
	assert.Equal(t, agent.Refused, answer.Status)
}

// stalled is a model that does something, then waits for its context to end.
type stalled func()

func (s stalled) Complete(ctx context.Context, _ llm.Prompt) (llm.Completion, error) {
	s()
	<-ctx.Done()
	return llm.Completion{}, ctx.Err()
}

func TestTimeAndCancellation(t *testing.T) {
	answer, err := bikes(t, llm.Options{Model: stalled(func() {}), Timeout: time.Millisecond}).Ask(t.Context(), hard)
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "within 1ms")

	ctx, cancel := context.WithCancel(t.Context())
	_, err = bikes(t, llm.Options{Model: stalled(cancel)}).Ask(ctx, hard)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAFailingModelLeavesThePlannersReply(t *testing.T) {
	answer, _ := ask(t, llm.Options{}, "revenue in Uptown")
	assert.Equal(t, agent.Unanswerable, answer.Status)
	assert.Contains(t, answer.Text, "Uptown")
	assert.Equal(t, "the script has ended", answer.Failure)

	_, err := bikes(t, llm.Options{Model: llmtest.New(), Mode: llm.ModelOnly}).Ask(t.Context(), hard)
	assert.ErrorContains(t, err, "the script has ended")
}

func TestAConversationPassesBetweenPlannerAndModel(t *testing.T) {
	script := llmtest.New(say("It was €60.50."), call("query_metrics", `{"metrics": ["trip_count"]}`), say("There were 12."))
	assistant := bikes(t, llm.Options{Model: script})
	var conversation llm.Conversation
	var answer *llm.Answer
	for _, question := range []string{"revenue", "list the email of each rider", hard, "by district"} {
		var err error
		answer, err = assistant.FollowUp(t.Context(), conversation, question)
		require.NoError(t, err)
		stored, err := json.Marshal(conversation.With(question, answer))
		require.NoError(t, err)
		conversation = nil
		require.NoError(t, json.Unmarshal(stored, &conversation))
	}
	prompts := script.Prompts()
	require.Len(t, prompts[0].Messages, 3, "the refused question is left out")
	assert.Contains(t, prompts[0].Messages[1].Text, `Query: {"metrics":["revenue"]}`)
	assert.Contains(t, last(prompts[1]).Text, "60.50", "an earlier turn supports nothing")
	assert.False(t, answer.ByModel)
	assert.Equal(t, []string{"trip_count"}, answer.Request.Metrics)

	for range 20 {
		conversation = conversation.With("again", answer)
	}
	assert.Len(t, conversation, 8)
}
