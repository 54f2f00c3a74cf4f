// Package english reads a question as a request. It writes no SQL.
//
// A tagger builds a lattice of every meaning of every range of words. A chart parser combines tags into phrases. A
// beam search gives each phrase a role, from left to right, and an assembler turns each sequence into requests. A
// linear model ranks them, and a confidence model decides whether the best one is sure enough to answer.
package english

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// Limits on a question and its reply.
const (
	maxQuestionBytes = 2000
	maxWordCount     = 120
	maxReadingCount  = 3
)

//go:embed data/weights.tsv
var weightsText string

var getModel = sync.OnceValues(func() (*ranker.Model, error) { return ranker.ParseModel(weightsText) })

// A question is the state of one parse.
type question struct {
	*Parser
	ctx          context.Context
	today        time.Time
	earlier      *request.Request // the request that a follow-up edits, or nil
	model        *ranker.Model
	weights      ranker.Weights
	featureNames map[ranker.Feature]string // nil unless a trace asks for them
	rejected     [][]ranker.Feature        // of the hypotheses that gave no candidate
	dataError    error                     // a failure to read data during assembly

	text              string
	words             []words.Word
	isCaseSignificant bool // the question is not all in capitals or in title case

	// These have an element for each word.
	chart         [][]*item // by start
	tokenMatches  []map[string]tokenMatch
	nameStrengths []int // 3 for a word of a complete name, down to 0 for a word of none
	nameKinds     []string
	isValue       []bool
	isMandatory   []bool
	wordClasses   []string
	skipScores    []score

	smallTables   map[*model.Table]bool      // see findSmallTables
	yesValues     map[*model.Column][]string // of the named text columns that hold yes and no
	nameMatches   []nameMatch
	tableMentions []*item
}

// Input is a question with its context.
type Input struct {
	Text  string
	Today time.Time
	// Earlier is the request that the question may follow up, or nil.
	Earlier *request.Request
	// Describe returns a request in words, or an error if it cannot run. It is called for the readings to offer.
	Describe func(request.Request) (string, error)
}

// Parse returns the request that a question asks for. A question that gets none gets a [*request.Declined].
func (p *Parser) Parse(ctx context.Context, input Input) (request.Request, error) {
	q := &question{Parser: p, ctx: ctx, today: input.Today, earlier: input.Earlier, text: input.Text}
	if len(q.text) <= maxQuestionBytes {
		q.words = slices.DeleteFunc(words.Split(q.text), func(word words.Word) bool {
			return word.Text == "" || word.Stem == ""
		})
	}
	if len(q.words) == 0 || len(q.words) > maxWordCount {
		return request.Request{}, newUnanswerable("Ask a question of 1 to %d words.", maxWordCount)
	}
	if verified, exists := p.verified[p.getVerifiedKey(q.words)]; exists {
		return request.Request{Verified: verified}, nil
	}
	trace := ranker.GetTrace(ctx)
	if err := q.prepare(trace); err != nil {
		return request.Request{}, err
	}
	if declined := q.findIntent(true); declined != nil {
		return request.Request{}, declined
	}
	candidates, err := q.findCandidates(false)
	if err != nil {
		return request.Request{}, err
	}
	summaries := lists.Map(candidates, func(c candidate) ranker.Candidate { return c.Candidate })
	readings := ranker.Rank(q.weights, summaries)
	if trace != nil {
		trace.Rejected = q.rejected
	}
	if len(readings) == 0 {
		return request.Request{}, q.explainFailure()
	}
	confidence := q.model.EstimateConfidence(ranker.GatherEvidence(q.weights, summaries, readings, q.rejected))
	if trace != nil {
		trace.Candidates, trace.Readings, trace.Confidence = summaries, readings, confidence
		if err := q.fillTrace(trace, candidates); err != nil {
			return request.Request{}, err
		}
	}
	best := candidates[readings[0].Index]
	isConfident := confidence >= q.model.Threshold && best.declined == nil && !best.IsGuess
	switch {
	case best.declined != nil && best.declined.Reason == request.Refused:
		return request.Request{}, best.declined
	case isConfident && lists.All(best.skipped, q.isFunctionWord):
		return q.finishRequest(best)
	}
	if declined := q.findIntent(false); declined != nil && (!isConfident || declined.Reason != request.AboutSchema) {
		return request.Request{}, declined
	}
	if isConfident {
		return q.finishRequest(best)
	}
	if best.declined != nil {
		return request.Request{}, best.declined
	}
	return request.Request{}, q.offerReadings(candidates, readings, input.Describe)
}

func newUnanswerable(format string, arguments ...any) *request.Declined {
	return &request.Declined{Reason: request.Unanswerable, Message: fmt.Sprintf(format, arguments...)}
}

// prepare tags the question and fills the chart.
func (q *question) prepare(trace *ranker.Trace) (err error) {
	if q.model, err = getModel(); err != nil {
		return err
	}
	if trace != nil && trace.Model != nil {
		q.model, q.featureNames = trace.Model, trace.Names
	}
	q.weights = q.model.Ranking
	q.isCaseSignificant = slices.ContainsFunc(q.words, func(word words.Word) bool {
		return unicode.IsLower([]rune(word.Raw)[0]) &&
			(len(word.Text) > 3 || len(q.words) <= 4 || !q.vocabulary.isIn("light", word.Text))
	})
	q.markQuotations()
	if err := q.buildLattice(); err != nil {
		return err
	}
	if q.correctTypos() {
		if err := q.buildLattice(); err != nil {
			return err
		}
	}
	q.classifyWords()
	return q.fillChart()
}

func (q *question) findCandidates(allowsViolations bool) ([]candidate, error) {
	if len(q.Tables) == 0 {
		return nil, nil
	}
	hypotheses, err := q.attachClauses(allowsViolations)
	if err != nil {
		return nil, err
	}
	return q.searchCandidates(hypotheses)
}

func (q *question) fillTrace(trace *ranker.Trace, candidates []candidate) error {
	trace.Derivations, trace.Requests = make([]string, len(candidates)), make([]string, len(candidates))
	for _, reading := range trace.Readings {
		c := candidates[reading.Index]
		if trace.Derivations[reading.Index] = q.formatClauses(c.clauses); c.declined == nil {
			result, err := q.finishRequest(c)
			if err != nil {
				return err
			}
			text, _ := json.Marshal(result) // a request has only strings, numbers and lists
			trace.Requests[reading.Index] = string(text)
		}
	}
	return nil
}

// minOfferedProbability keeps far-fetched readings from being offered.
const minOfferedProbability = 0.05

// offerReadings declines a question with the most probable readings that can run.
func (q *question) offerReadings(
	candidates []candidate, readings []ranker.Reading, describe func(request.Request) (string, error),
) error {
	declined := &request.Declined{Reason: request.Ambiguous}
	var firstError error
	for i, reading := range readings {
		c := candidates[reading.Index]
		if len(declined.Readings) == maxReadingCount || i > 0 && reading.Probability < minOfferedProbability {
			break
		}
		if c.declined != nil {
			continue
		}
		result, err := q.finishRequest(c)
		if err != nil {
			return err
		}
		if text, err := describe(result); err != nil && firstError == nil {
			firstError = err
		} else if err == nil && !slices.Contains(declined.Choices, text) {
			declined.Choices, declined.Readings = append(declined.Choices, text), append(declined.Readings, result)
		}
	}
	if len(declined.Readings) == 0 {
		return firstError
	}
	declined.Message = selectIf(len(declined.Readings) > 1, "The question can be read in more than one way.",
		"The reading of the question is not certain.")
	if unknown := q.listUnknownWords(candidates[readings[0].Index].skipped); unknown != nil {
		declined.Reason = request.Unanswerable
		declined.Message = "Nothing in the catalog or the data is called " + strings.Join(unknown, " or ") +
			". Without that, it could mean: " +
			strings.Join(declined.Choices, "; or ") + "."
		return declined
	}
	declined.Message += " Say which you mean: " + strings.Join(declined.Choices, "; or ") + "."
	return declined
}

func (q *question) listUnknownWords(indexes []int) (unknown []string) {
	for _, index := range indexes {
		if class := q.wordClasses[index]; class == "UNKNOWN" || class == "UNKNOWNs" || class == "UNKNOWNed" {
			unknown = lists.AppendUnique(unknown, fmt.Sprintf("%q", q.words[index].Raw))
		}
	}
	return unknown
}
