package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
)

// Hyperparameters of the logistic regression, chosen by cross-validation.
const (
	confidenceEpochs = 15
	confidenceRate   = 0.08
	confidenceL2     = 15.0
	evidenceL2       = 1.5
	knownWeight      = 3 // of a curated question as the final weights read it
)

// A prediction is the best reading of an example under weights that were fitted without its database.
type prediction struct {
	*example
	readings     []ranker.Reading
	evidence     ranker.Evidence
	levels       []ranker.Feature // those of evidence, hashed
	isCorrect    bool
	isAnswerable bool // the reading is a request that runs, so it would be answered if confident
	confidence   float64
}

func predict(e *example, weights ranker.Weights, names map[ranker.Feature]string) *prediction {
	p := &prediction{example: e, readings: ranker.Rank(weights, e.candidates)}
	if len(p.readings) == 0 {
		return p
	}
	best := p.readings[0].Index
	p.evidence = ranker.GatherEvidence(weights, e.candidates, p.readings, e.rejected)
	p.isCorrect, p.isAnswerable = e.rewards[best] > 0, e.isRunnable[best]
	for _, name := range p.evidence.Levels {
		feature := ranker.HashFeature(name)
		p.levels, names[feature] = append(p.levels, feature), name
	}
	return p
}

// getTarget returns 1 if the reading is correct, and otherwise 0.
func (p *prediction) getTarget() float64 {
	if p.isCorrect {
		return 1
	}
	return 0
}

// fitConfidence fits both halves of the confidence model to cross-validated predictions. The regression also sees
// known, the curated questions as the final weights read them, so that wording which the parser reads correctly
// stays answered.
func fitConfidence(
	predictions, known []*prediction, index *featureIndex, names map[ranker.Feature]string,
) *ranker.Model {
	var rows [][]float32
	var targets []float64
	for _, p := range predictions {
		if p.isAnswerable && len(p.evidence.Features) > 0 { // a verified question has no features
			rows, targets = append(rows, p.evidence.Inputs), append(targets, p.getTarget())
		}
	}
	weights := fitRegression(slices.Concat(predictions, slices.Repeat(known, knownWeight)), index, names)
	return &ranker.Model{Confidence: weights, Trees: fitForest(rows, targets)}
}

// contextTemplates start the names of the features that describe neighbouring words. They help to rank, but only add
// noise to the confidence.
var contextTemplates = []string{
	"before", "after", "before2", "after2", "first", "link", "cue", "skipAfterRole", "opening", "shapeCue", "form",
}

// fitRegression fits a logistic regression of whether the best reading is correct.
func fitRegression(predictions []*prediction, index *featureIndex, names map[ranker.Feature]string) ranker.Weights {
	type parameter struct{ weight, square, count, l2 float64 }
	type row struct {
		parameters []*parameter
		target     float64
	}
	parameters := map[ranker.Feature]*parameter{}
	var rows []row
	for _, p := range predictions {
		if !p.isAnswerable {
			continue
		}
		r := row{target: p.getTarget()}
		for i, feature := range slices.Concat(p.levels, p.evidence.Features) {
			template, _, _ := strings.Cut(names[feature], "|")
			_, isIndexed := index.indexes[feature]
			if i >= len(p.levels) && (!isIndexed || slices.Contains(contextTemplates, template)) {
				continue
			}
			if parameters[feature] == nil {
				parameters[feature] = &parameter{square: 1, l2: confidenceL2}
			}
			if parameters[feature].count++; i < len(p.levels) {
				parameters[feature].l2 = evidenceL2
			}
			r.parameters = append(r.parameters, parameters[feature])
		}
		rows = append(rows, r)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range confidenceEpochs {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		for _, r := range rows {
			var logit float64
			for _, p := range r.parameters {
				logit += p.weight
			}
			residual := r.target - 1/(1+math.Exp(-logit))
			for _, p := range r.parameters {
				step := residual - p.l2*p.weight/p.count
				p.square += step * step
				p.weight += confidenceRate * step / math.Sqrt(p.square)
			}
		}
	}
	weights := ranker.Weights{}
	for feature, p := range parameters {
		weights[feature] = p.weight
	}
	return weights
}

const foldCount = 5

// crossValidate predicts each example, and its confidence, with models that have not seen its database.
func crossValidate(
	examples []*example, known []*prediction, index *featureIndex, priors ranker.Weights,
	names map[ranker.Feature]string,
) (predictions []*prediction) {
	for fold := range foldCount {
		training := slices.DeleteFunc(slices.Clone(examples), func(e *example) bool { return e.set.fold == fold })
		weights := fitRanking(training, index, priors)
		for _, e := range examples {
			if e.set.fold == fold {
				predictions = append(predictions, predict(e, weights, names))
			}
		}
	}
	for fold := range foldCount {
		isInFold := func(p *prediction) bool { return p.set.fold == fold }
		model := fitConfidence(slices.DeleteFunc(slices.Clone(predictions), isInFold),
			slices.DeleteFunc(slices.Clone(known), isInFold), index, names)
		for _, p := range predictions {
			if isInFold(p) && p.isAnswerable {
				p.confidence = model.EstimateConfidence(p.evidence)
			}
		}
	}
	return predictions
}

// measure returns the coverage and precision of the predictions at a confidence threshold.
func measure(predictions []*prediction, threshold float64) (coverage, precision float64) {
	var answerableCount, answeredCount, correctCount float64
	for _, p := range predictions {
		if p.question.IsAnswerable() {
			answerableCount++
		}
		if p.isAnswerable && p.confidence >= threshold {
			if answeredCount++; p.isCorrect {
				correctCount++
			}
		}
	}
	return correctCount / max(answerableCount, 1), correctCount / max(answeredCount, 1)
}
