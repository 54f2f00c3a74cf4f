package ranker

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Evidence is what the confidence model knows of the first reading.
type Evidence struct {
	// IsCertain marks a simple reading without a serious rival. The models cannot say so themselves, because errors in
	// the labels keep their estimates well below 1.
	IsCertain bool
	// Features are those of the reading, each once, and Levels the names of thermometer codes of how clearly it wins.
	// They are the inputs of the logistic regression.
	Features []Feature
	Levels   []string
	// Inputs are those of the trees, which know them by index.
	Inputs []float32
}

// minSimpleProbability is the probability from which a simple reading counts as certain.
const minSimpleProbability = 0.7

// GatherEvidence describes the first of readings, which must not be empty. rejected holds the features of the
// hypotheses that gave no candidate.
func GatherEvidence(weights Weights, candidates []Candidate, readings []Reading, rejected [][]Feature) Evidence {
	best, probability := candidates[readings[0].Index], readings[0].Probability
	evidence := Evidence{
		IsCertain: best.IsSimple && probability >= minSimpleProbability,
		Features:  slices.Compact(slices.Sorted(slices.Values(best.Features))),
		Levels:    listLevels(weights, candidates, readings),
	}
	for _, input := range slices.Concat(
		measureAgreement(candidates, readings),
		measureScore(weights, candidates, readings, rejected),
		measureSupport(weights, candidates, best, func(c Candidate) []Feature { return c.Features[:c.LocalCount] }),
		measureSupport(weights, candidates, best, func(c Candidate) []Feature { return c.Features[c.LocalCount:] }),
	) {
		evidence.Inputs = append(evidence.Inputs, float32(input))
	}
	evidence.Inputs = append(evidence.Inputs, best.Signals...)
	return evidence
}

// EstimateConfidence returns the probability that the first reading is correct. It averages the log-odds of the
// logistic regression and of the trees.
func (m *Model) EstimateConfidence(evidence Evidence) float64 {
	if evidence.IsCertain {
		return 1
	}
	logit := m.Confidence.Sum(evidence.Features) + m.Trees.Evaluate(evidence.Inputs)
	for _, name := range evidence.Levels {
		logit += m.Confidence[HashFeature(name)]
	}
	return 1 / (1 + math.Exp(-logit/2))
}

// Bounds on the readings that are measured. The trainer grades at least this many of each question.
const (
	maxEntropyCount = 8
	maxRivalCount   = 12
)

// sumAgreements returns the probability of the readings that agree with the first on each facet, then on all.
func sumAgreements(candidates []Candidate, readings []Reading) []float64 {
	best, agreements := candidates[readings[0].Index], make([]float64, FacetCount+1)
	for _, reading := range readings {
		facets := candidates[reading.Index].Facets
		for i, facet := range facets {
			if facet == best.Facets[i] {
				agreements[i] += reading.Probability
			}
		}
		if facets == best.Facets {
			agreements[FacetCount] += reading.Probability
		}
	}
	return agreements
}

// measureAgreement returns how probable the first reading is, alone and together with the rivals that resemble it.
func measureAgreement(candidates []Candidate, readings []Reading) []float64 {
	best := candidates[readings[0].Index]
	outputs := strings.Split(best.Facets[0], FacetSeparator)
	isExtraOutput := func(output string) bool { return !slices.Contains(outputs, output) }
	var similar, subsumed, maxContrary, rivalRatio, entropy float64
	for i, reading := range readings {
		c := candidates[reading.Index]
		if c.isSimilar(best) {
			similar += reading.Probability
		}
		if slices.Equal(c.Facets[1:FacetCount-1], best.Facets[1:FacetCount-1]) &&
			!slices.ContainsFunc(strings.Split(c.Facets[0], FacetSeparator), isExtraOutput) {
			subsumed += reading.Probability
		} else {
			maxContrary = max(maxContrary, reading.Probability)
		}
		if i == 1 {
			rivalRatio = reading.Probability / readings[0].Probability
		}
		if i < maxEntropyCount && reading.Probability > 0 {
			entropy -= reading.Probability * math.Log(reading.Probability)
		}
	}
	return append(sumAgreements(candidates, readings),
		similar, subsumed, readings[0].Probability, rivalRatio, maxContrary, entropy)
}

// isSimilar reports whether two candidates agree on all facets but the last, which is their joins.
func (c Candidate) isSimilar(other Candidate) bool {
	return slices.Equal(c.Facets[:FacetCount-1], other.Facets[:FacetCount-1])
}

// minRejectedMargin stands for the margin of a rejected hypothesis where there is none.
const minRejectedMargin = -10.0

// measureScore returns how well the first reading fits in absolute terms, and by how much the beam search preferred
// a rejected hypothesis or a rival. A reading that wins only because better ones failed is often wrong.
func measureScore(weights Weights, candidates []Candidate, readings []Reading, rejected [][]Feature) []float64 {
	best := candidates[readings[0].Index]
	local, total := weights.Sum(best.Features[:best.LocalCount]), weights.Sum(best.Features)
	rejectedMargin, rivalMargin := minRejectedMargin, 0.0
	for _, features := range rejected {
		rejectedMargin = max(rejectedMargin, weights.Sum(features)-local)
	}
	for _, reading := range readings[:min(len(readings), maxRivalCount)] {
		c := candidates[reading.Index]
		rivalMargin = max(rivalMargin, weights.Sum(c.Features[:c.LocalCount])-local)
	}
	var unweightedCount, penalty, minWeight float64
	for _, feature := range best.Features {
		weight := weights[feature]
		if penalty, minWeight = penalty+min(weight, 0), min(minWeight, weight); weight == 0 {
			unweightedCount++
		}
	}
	count := float64(max(len(best.Features), 1))
	return []float64{
		rejectedMargin, rivalMargin, total / count, total - local, unweightedCount / count, unweightedCount,
		penalty / count, penalty, minWeight, count,
	}
}

// measureSupport ranks the candidates by only the features that selectFeatures returns, and returns the probability
// of best's meaning, alone and with similar ones. Both halves of the features seldom agree on a wrong reading.
func measureSupport(
	weights Weights, candidates []Candidate, best Candidate, selectFeatures func(Candidate) []Feature,
) []float64 {
	candidates = slices.Clone(candidates)
	for i, c := range candidates {
		candidates[i].Features = selectFeatures(c)
	}
	var same, similar float64
	for _, reading := range Rank(weights, candidates) {
		if c := candidates[reading.Index]; c.Meaning == best.Meaning {
			same, similar = reading.Probability, similar+reading.Probability
		} else if c.isSimilar(best) {
			similar += reading.Probability
		}
	}
	return []float64{same, similar}
}

// listLevels returns the names of the features that describe how clearly the first reading wins. Each quantity
// is a thermometer code, so that the linear confidence model can fit any monotonic curve to it.
func listLevels(weights Weights, candidates []Candidate, readings []Reading) []string {
	names := []string{"evidence|bias"}
	addProbability := func(name string, probability float64) {
		for _, level := range []float64{0.3, 0.45, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995} {
			if probability >= level {
				names = append(names, "evidence|"+name+">"+strconv.FormatFloat(level, 'f', -1, 64))
			}
		}
	}
	best := candidates[readings[0].Index]
	addCount := func(name string, count int, levels ...int) {
		for _, level := range levels {
			if count >= level {
				names = append(names, "evidence|"+name+">"+strconv.Itoa(level))
			}
		}
	}
	// Features without a weight mark wording that training rarely saw.
	unweightedCount := len(slices.DeleteFunc(slices.Clone(best.Features), func(feature Feature) bool {
		return weights[feature] != 0
	}))
	addCount("unweighted", 100*unweightedCount/max(len(best.Features), 1), 10, 15, 20, 25, 30, 40)
	addCount("length", len(best.Features), 60, 90, 120, 160, 220)
	addProbability("probability", readings[0].Probability)
	if len(readings) > 1 {
		addProbability("rival", 1-readings[1].Probability/readings[0].Probability)
	} else {
		addProbability("rival", 1)
	}
	for i, agreement := range sumAgreements(candidates, readings) {
		addProbability("facet"+strconv.Itoa(i), agreement)
	}
	for _, name := range names {
		names = append(names, name+"|"+best.Class)
	}
	return names
}
