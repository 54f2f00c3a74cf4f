package ranker

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Candidate is one derivation of a question.
type Candidate struct {
	Features []Feature
	// LocalCount is how many of the first features the beam search saw, before the request was assembled.
	LocalCount int
	// Class is a kind of reading, such as one that explains every word, for which the evidence has weights of its own.
	Class string
	// IsSimple marks a reading that explains every word by exact names, and needs only the catalog's metrics.
	IsSimple bool
	// IsGuess marks a reading that may be offered, but never answered outright.
	IsGuess bool
	// Signals are counts that describe the reading, such as its skipped words. Each has a fixed index.
	Signals []float32
	// Meaning is equal between candidates that ask for the same thing.
	Meaning string
	// Facets are coarser views of the meaning, such as its outputs or its filters. Rivals that agree with the
	// best reading on a facet lower the confidence less than those that do not.
	Facets [FacetCount]string
}

// FacetSeparator separates the elements of a facet. The first facet lists the outputs, and the last the joins.
const FacetSeparator = "\n"

// FacetCount is the number of a candidate's facets.
const FacetCount = 4

// A Reading is a set of candidates with the same meaning.
type Reading struct {
	Index       int // of the candidate with the highest score
	Probability float64
}

// Rank returns the readings of the candidates, the most probable first.
func Rank(weights Weights, candidates []Candidate) []Reading {
	scores, maxScore := make([]float64, len(candidates)), math.Inf(-1)
	for i, candidate := range candidates {
		scores[i] = weights.Sum(candidate.Features)
		maxScore = max(maxScore, scores[i])
	}
	var readings []Reading
	var total float64
	indexByMeaning := map[string]int{}
	for i, candidate := range candidates {
		index, exists := indexByMeaning[candidate.Meaning]
		if !exists {
			index, indexByMeaning[candidate.Meaning] = len(readings), len(readings)
			readings = append(readings, Reading{Index: i})
		}
		mass := math.Exp(scores[i] - maxScore)
		readings[index].Probability += mass
		total += mass
		if scores[i] > scores[readings[index].Index] {
			readings[index].Index = i
		}
	}
	for i := range readings {
		readings[i].Probability /= total
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return cmp.Compare(b.Probability, a.Probability) })
	return readings
}

// A Trace receives the details of one parse. The trainer and verbose output use it.
type Trace struct {
	// Model replaces the embedded model if it is set.
	Model *Model
	// Names, if it is not nil, receives the name of each feature that fires.
	Names map[Feature]string

	// Rejected holds the features of the best hypotheses from which no request could be assembled.
	Rejected [][]Feature

	Candidates []Candidate
	// Derivations and Requests are parallel to Candidates. A request is JSON, or empty for a declined reading.
	Derivations, Requests []string
	Readings              []Reading
	Confidence            float64
}

type traceKey struct{}

// WithTrace returns a context in which the parser fills trace.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

// GetTrace returns the context's trace, or nil.
func GetTrace(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}
