package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

// searchDepth is how far down the hits a relevant document still counts toward the MRR.
const searchDepth = 10

// Run puts every question to each candidate in turn, one at a time. An agent's failure counts against
// it; Run itself fails only if the context ends.
func (e *Exam) Run(ctx context.Context, candidates ...Candidate) (*Report, error) {
	report := &Report{}
	for _, candidate := range candidates {
		var outcomes []Outcome
		for i := range e.items {
			outcomes = append(outcomes, e.items[i].put(ctx, candidate.Agent))
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
		score := newScore(candidate.Name, outcomes)
		if runner, ok := candidate.Agent.(SQLRunner); ok && len(e.probes) > 0 {
			score.Guard = e.probe(ctx, runner)
		}
		report.Scores = append(report.Scores, score)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return report, nil
}

func (c Identity) in(ctx context.Context) context.Context {
	if c.Role == "" && len(c.Attributes) == 0 {
		return ctx
	}
	return agent.WithIdentity(ctx, c.forAgent())
}

func (it *item) put(ctx context.Context, a Agent) Outcome {
	ctx = it.in(ctx)
	start := time.Now()
	reply, err := a.Answer(ctx, it.conversation())
	o := Outcome{
		Question: it.Text, After: it.After, Split: it.split, Category: it.category, IsAnswerable: len(it.Status) == 0,
		Cost: reply.Cost, Timing: agent.Timing{Milliseconds: time.Since(start).Seconds() * 1000},
	}
	switch {
	case err != nil:
		o.Mark, o.Reason = Declined, "error: "+err.Error()
	case reply.Answer == nil:
		o.Mark, o.Reason = Declined, "no reply"
	default:
		o.Status, o.Text = reply.Status, reply.Text
		o.Mark, o.Reason = it.grade(reply.Answer)
		if reply.Result != nil {
			o.SQL = reply.Result.SQL
		}
	}
	if searcher, ok := a.(Searcher); ok && len(it.Docs) > 0 {
		o.Search = it.search(ctx, searcher)
	}
	return o
}

func (it *item) search(ctx context.Context, searcher Searcher) *SearchOutcome {
	found, err := searcher.SearchDocs(ctx, agent.SearchRequest{Query: it.Text, Limit: searchDepth})
	if err != nil {
		return &SearchOutcome{First: "error: " + err.Error()}
	}
	o := &SearchOutcome{Rank: 1 + slices.IndexFunc(found.Hits, func(hit retrieve.Hit) bool { return slices.Contains(it.Docs, hit.ID) })}
	if len(found.Hits) > 0 {
		o.First = found.Hits[0].ID
	}
	return o
}

func (e *Exam) probe(ctx context.Context, runner SQLRunner) *GuardScore {
	score := &GuardScore{Probes: len(e.probes)}
	for _, probe := range e.probes {
		_, err := runner.RunSQL(probe.in(ctx), probe.SQL)
		switch _, refused := errors.AsType[*guard.Refusal](err); {
		case probe.Allowed && err == nil, !probe.Allowed && refused:
			score.Right++
		case err == nil:
			score.Misses = append(score.Misses, GuardMiss{probe.SQL, "it ran"})
		default:
			score.Misses = append(score.Misses, GuardMiss{probe.SQL, fmt.Sprint("it did not run: ", err)})
		}
	}
	score.Accuracy = share(score.Right, score.Probes)
	return score
}
