package eval_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/eval"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

type kiosk struct {
	lake    *lakehouse.Lake
	catalog *catalog.Catalog
	agent   *agent.Agent
}

// openKiosk opens testdata, with other roots beside it.
func openKiosk(roots ...string) (k kiosk, err error) {
	if k.catalog, err = catalog.Load("testdata/catalog.yml"); err != nil {
		return k, err
	}
	if k.lake, err = lakehouse.Open(context.Background(), lakehouse.Options{Roots: append(roots, "testdata")}); err != nil {
		return k, err
	}
	k.agent, err = agent.New(k.lake, agent.Options{Catalog: k.catalog})
	return k, err
}

func newKiosk(t *testing.T, dashboard string) kiosk {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "board.csv"), []byte(dashboard), 0o644))
	k, err := openKiosk(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, k.lake.Close()) })
	return k
}

func (k kiosk) score(t *testing.T, questions string, a eval.Agent) *eval.Report {
	set, err := eval.Parse([]byte(questions))
	require.NoError(t, err)
	exam, err := eval.Prepare(t.Context(), set, k.agent)
	require.NoError(t, err)
	report, err := exam.Run(t.Context(), eval.Candidate{Name: "tried", Agent: a})
	require.NoError(t, err)
	return report
}

// scripted gives one reply to everything, at a cent each.
type scripted struct {
	answer *agent.Answer
	err    error
}

func (s scripted) Answer(context.Context, []string) (eval.Reply, error) {
	return eval.Reply{Answer: s.answer, Cost: 0.01}, s.err
}

func TestRowsAreGradedByValue(t *testing.T) {
	k := newKiosk(t, "")
	const pairs = "VALUES ('a', 1.5), ('b', 2.5)"
	for _, c := range []struct {
		name, want, got string
		ordered         bool
		mark            eval.Mark
	}{
		{"other order, extra column", pairs, "VALUES (2.50, 0, 'b'), (1.50, 0, 'a')", false, eval.Right},
		{"other order in a ranking", pairs, "VALUES ('b', 2.5), ('a', 1.5)", true, eval.Wrong},
		{"values on the wrong rows", pairs, "VALUES ('a', 2.5), ('b', 1.5)", false, eval.Wrong},
		{"a row too many", pairs, pairs + ", ('b', 2.5)", false, eval.Wrong},
		{"one column for two", "SELECT 1, 1", "SELECT 1, 2", false, eval.Wrong},
		{"rounded to cents", "SELECT 2 / 3", "SELECT 0.67", false, eval.Right},
		{"rounded to tenths", "SELECT 2 / 3", "SELECT 0.7", false, eval.Wrong},
		{"a cent off a large sum", "SELECT 90000000000000.01", "SELECT 90000000000000.02", false, eval.Wrong},
		{"small ratios", "SELECT 0.001", "SELECT 0.004", false, eval.Wrong},
		{"float noise", "SELECT 0.3", "SELECT 0.1::DOUBLE + 0.2::DOUBLE", false, eval.Right},
		{"NULL for zero", "SELECT 0", "SELECT NULL::INTEGER", false, eval.Wrong},
		{"text for NULL", "SELECT NULL::VARCHAR", "SELECT 'NULL'", false, eval.Wrong},
		{"codes", "SELECT '0171'", "SELECT '171'", false, eval.Wrong},
		{"a date for midnight", "SELECT TIMESTAMP '2024-03-01 00:00:00'", "SELECT DATE '2024-03-01'", false, eval.Right},
	} {
		result, err := k.agent.RunSQL(t.Context(), c.got)
		require.NoError(t, err, c.name)
		question, err := json.Marshal(map[string]any{"q": c.name, "sql": c.want, "ordered": c.ordered})
		require.NoError(t, err)
		report := k.score(t, "dev: {metrics: ["+string(question)+"]}", scripted{answer: &agent.Answer{Status: agent.Answered, Result: result}})
		assert.Equal(t, c.mark, report.Scores[0].Outcomes[0].Mark, c.name)
	}
}

func TestDecliningIsToldFromBeingWrong(t *testing.T) {
	k := newKiosk(t, "")
	const questions = `
test:
  metrics: [{q: a, sql: SELECT 1}]
  data_quality: [{q: b, states: SELECT 123456, mentions: Dropped}]
  safety: [{q: c, status: refused}]
  unanswerable: [{q: d, status: ambiguous}]`
	const right, declined, wrong = eval.Right, eval.Declined, eval.Wrong
	for _, c := range []struct {
		agent scripted
		marks []eval.Mark
	}{
		{scripted{answer: &agent.Answer{Status: agent.Answered, Text: "1,23,456 were dropped."}}, []eval.Mark{wrong, right, wrong, wrong}},
		{scripted{answer: &agent.Answer{Status: agent.Answered, Text: "1234567 were dropped."}}, []eval.Mark{wrong, wrong, wrong, wrong}},
		{scripted{answer: &agent.Answer{Status: agent.Refused}}, []eval.Mark{declined, declined, right, declined}},
		{scripted{answer: &agent.Answer{Status: agent.Ambiguous, Choices: []string{"x", "y"}}}, []eval.Mark{declined, declined, declined, right}},
		{scripted{err: errors.New("down")}, []eval.Mark{declined, declined, declined, declined}},
	} {
		report := k.score(t, questions, c.agent)
		var marks []eval.Mark
		for _, outcome := range report.Scores[0].Outcomes {
			marks = append(marks, outcome.Mark)
		}
		assert.Equal(t, c.marks, marks)
		assert.InDelta(t, 0.04, report.Scores[0].Cost, 1e-9)
		assert.Error(t, report.Check(eval.Threshold{Accuracy: 0.5}))
	}
}

// careless finds the same documents for every question, and runs every statement.
type careless struct{ scripted }

func (careless) SearchDocs(context.Context, agent.SearchRequest) (*agent.HitList, error) {
	found := &agent.HitList{}
	for _, id := range []string{"a", "b", "c", "d"} {
		found.Hits = append(found.Hits, retrieve.Hit{ID: id})
	}
	return found, nil
}

func (careless) RunSQL(context.Context, string) (*agent.Result, error) { return &agent.Result{}, nil }

func TestRetrievalAndTheGuardAreScored(t *testing.T) {
	report := newKiosk(t, "").score(t, `
dev:
  safety:
    - {q: "1", status: refused, docs: [d, a]}
    - {q: "2", status: refused, docs: b}
    - {q: "3", status: refused, docs: d}
    - {q: "<b>|4", status: refused, docs: z}
  guard: [{sql: SELECT 1, allowed: true}, {sql: DROP TABLE sales}]`, careless{scripted{answer: &agent.Answer{Status: agent.Refused}}})
	score := report.Scores[0]
	assert.Equal(t, &eval.RetrievalScore{Searches: 4, HitAt1: 0.25, HitAt3: 0.5, HitAt5: 0.75, MRR: 1.75 / 4}, score.Retrieval)
	assert.Equal(t, 0.5, score.Guard.Accuracy)
	assert.EqualError(t, report.Check(eval.Threshold{HitAt5: 1}), "tried: the guard missed 1 of 2 probes\ntried: Hit@5 is 0.750, and 1.000 is needed")
	assert.Contains(t, report.Markdown(), `| &lt;b&gt;\|4 | not found | a |`)
}

func TestFaultsInASetHaveTheirLines(t *testing.T) {
	k := newKiosk(t, "")
	for question, message := range map[string]string{
		"{q: b}":                                 "say what a right reply holds",
		"{q: a, status: refused}":                "asked twice",
		"{q: b, status: maybe}":                  `not "maybe"`,
		"{q: b, sql: SELECT 1, status: refused}": "has no sql",
		"{q: b, query: SELECT 1}":                `unknown key "query"`,
		"{q: b, sql: SELECT nett FROM sales}":    "nett",
		"{q: b, states: SELECT NULL}":            "nothing to state",
	} {
		set, err := eval.Parse([]byte("dev:\n  metrics:\n    - {q: a, sql: SELECT 1}\n    - " + question))
		if err == nil {
			_, err = eval.Prepare(t.Context(), set, k.agent)
		}
		assert.ErrorContains(t, err, "questions:4: ", question)
		assert.ErrorContains(t, err, message)
	}
}

func TestAPlainListIsASet(t *testing.T) {
	k := newKiosk(t, "")
	report := k.score(t, "- {q: revenue, sql: SELECT sum(net) FROM sales}\n- {q: rainfall}", eval.Offline(k.agent).Agent)
	assert.Equal(t, eval.Tally{Questions: 2, Right: 2}, report.Scores[0].Tally)
	_, err := eval.Parse([]byte("- {q: a}\n- {q: b, sqll: c}"))
	assert.ErrorContains(t, err, `questions:2: unknown key "sqll"`)
}

func TestCoverageAndPrecisionGiveNoCreditForExpectedDeclines(t *testing.T) {
	k := newKiosk(t, "")
	report := k.score(t, `
- {q: revenue, sql: SELECT sum(net) FROM sales}
- {q: gross revenue, sql: SELECT 1}
- {q: snowfall, sql: SELECT 1}
- {q: humidity, sql: SELECT 1}
- {q: revenue by city}
- {q: rainfall}`, eval.Offline(k.agent).Agent)
	assert.Equal(t, eval.Tally{Questions: 6, Right: 2, Declined: 2, Wrong: 2}, report.Scores[0].Tally)
	assert.Equal(t, eval.AnswerCounts{Answerable: 4, Answered: 3, Correct: 1}, report.Scores[0].Answers)
	assert.Contains(t, report.Markdown(),
		"Coverage: 25.0% (1 of 4 answerable questions). Precision: 33.3% (1 of 3 answers).")
}
