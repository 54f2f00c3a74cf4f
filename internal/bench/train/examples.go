package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/questionset"
	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner"
)

// An example is a question with the candidates of its latest parse.
type example struct {
	set      *questionSet
	question *questionset.Question
	expected questionset.Expected
	// previous is the turn before, in a conversation.
	previous *example

	// These are parallel.
	candidates   []ranker.Candidate
	descriptions []string  // the derivation and the request, for reports
	rewards      []float64 // above 0 where the rows are correct
	isRunnable   []bool

	rejected [][]ranker.Feature
	// contests are what the ranker is fitted on: one between candidates, and one between the beam's hypotheses.
	contests []contest

	correctRequest *planner.Request // the most probable correct reading
	grades         map[string]grade // by request
	parseErr       error
}

// A grade is the outcome of running a request.
type grade struct {
	isRunnable, isCorrect bool
	extraColumnCount      int
	problem               string
}

// Limits on how many readings of a question are run.
const (
	minGradedCount = 12
	maxGradedCount = 60
)

func (e *example) hasCorrectCandidate() bool {
	return slices.ContainsFunc(e.rewards, func(reward float64) bool { return reward > 0 })
}

// decode parses the question with a model, and grades the best readings. It goes on down the list until one is correct.
func (e *example) decode(ctx context.Context, model *ranker.Model, names map[ranker.Feature]string) error {
	earlier, err := e.set.database.GetEarlierRequest(ranker.WithTrace(ctx, &ranker.Trace{Model: model}), e.question)
	if err != nil {
		return err
	}
	if e.previous != nil && e.previous.correctRequest != nil {
		earlier = *e.previous.correctRequest
	}
	trace := &ranker.Trace{Model: model, Names: names}
	_, parseErr := e.set.database.FollowUp(ranker.WithTrace(ctx, trace), earlier, e.question.Text)
	declined, isDeclined := errors.AsType[*planner.Declined](parseErr)
	if parseErr != nil && !isDeclined {
		return fmt.Errorf("%s: %s: %w", e.set.name, e.question, parseErr)
	}
	gradesByMeaning, descriptionsByMeaning, correctIndex := map[string]grade{}, map[string]string{}, -1
	e.correctRequest = nil
	for i, reading := range trace.Readings {
		if i == maxGradedCount || i >= minGradedCount && (correctIndex >= 0 || !e.question.IsAnswerable()) {
			break
		}
		result := e.gradeRequest(ctx, trace.Requests[reading.Index])
		descriptionsByMeaning[trace.Candidates[reading.Index].Meaning] = fmt.Sprintf("%s\n    %s %s",
			trace.Derivations[reading.Index], trace.Requests[reading.Index], result.problem)
		if gradesByMeaning[trace.Candidates[reading.Index].Meaning] = result; result.isCorrect && correctIndex < 0 {
			correctIndex = i
			if err := json.Unmarshal([]byte(trace.Requests[reading.Index]), &e.correctRequest); err != nil {
				return err
			}
		}
	}
	e.candidates, e.rewards, e.isRunnable, e.rejected = nil, nil, nil, trace.Rejected[:min(len(trace.Rejected),
		maxGradedCount)]
	e.descriptions, e.parseErr = nil, parseErr
	if parseErr == nil && trace.Readings == nil {
		e.candidates, e.rewards, e.isRunnable = []ranker.Candidate{{IsSimple: true}}, []float64{1}, []bool{true}
		e.descriptions = []string{"a verified question"}
	}
	isOtherIntent := isDeclined && declined.Reason != planner.Ambiguous && declined.Reason != planner.Unanswerable
	for _, candidate := range trace.Candidates {
		if result, isGraded := gradesByMeaning[candidate.Meaning]; isGraded {
			e.candidates, e.isRunnable, e.rewards = append(e.candidates, candidate), append(e.isRunnable,
				result.isRunnable && !isOtherIntent && !candidate.IsGuess), append(e.rewards, 0)
			e.descriptions = append(e.descriptions, descriptionsByMeaning[candidate.Meaning])
			if result.isCorrect {
				e.rewards[len(e.rewards)-1] = math.Exp(-extraColumnPenalty * float64(result.extraColumnCount))
			}
		}
	}
	return nil
}

func (e *example) gradeRequest(ctx context.Context, text string) grade {
	result, isCached := e.grades[text]
	if isCached || text == "" {
		return result
	}
	var request planner.Request
	var rows [][]string
	err := json.Unmarshal([]byte(text), &request)
	if err == nil {
		rows, err = e.set.database.Run(ctx, request)
	}
	if result.isRunnable = err == nil; result.isRunnable {
		result.extraColumnCount, result.isCorrect = e.expected.Match(rows)
	} else {
		result.problem = err.Error()
	}
	e.grades[text] = result
	return result
}

// formatExpected returns the question's SQL or request, or "" if it must be declined.
func (e *example) formatExpected() string {
	if e.question.Request == nil {
		return e.question.SQL
	}
	text, _ := json.Marshal(e.question.Request) // a request has only strings, numbers and lists
	return string(text)
}

// formatReport describes the first two readings and the first correct one, for error analysis.
func (e *example) formatReport(readings []ranker.Reading) string {
	var report strings.Builder
	correctIndex := slices.IndexFunc(readings, func(reading ranker.Reading) bool {
		return e.rewards[reading.Index] > 0
	})
	fmt.Fprintf(&report, "%s: %s\n  rank %d; expected %s\n", e.set.name, e.question, correctIndex+1, e.formatExpected())
	if len(readings) == 0 {
		fmt.Fprintf(&report, "  declined: %v\n", e.parseErr)
	}
	for i, reading := range readings {
		if i < 2 || i == correctIndex {
			fmt.Fprintf(&report, "  %.2f %s\n", reading.Probability, e.descriptions[reading.Index])
		}
	}
	return report.String()
}
