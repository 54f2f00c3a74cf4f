// Package ranker holds the statistical side of the question parser: a linear model that scores readings, and the
// confidence in the best one, from a logistic regression and gradient-boosted trees. It knows features by name only.
package ranker

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Feature is the 64-bit FNV-1a hash of a feature's name.
type Feature uint64

// HashFeature returns the feature whose name is parts joined by "|".
func HashFeature(parts ...string) Feature {
	const offset, prime = 14695981039346656037, 1099511628211
	hash := uint64(offset)
	for i, part := range parts {
		if i > 0 {
			hash = (hash ^ '|') * prime
		}
		for j := range len(part) {
			hash = (hash ^ uint64(part[j])) * prime
		}
	}
	return Feature(hash)
}

// Weights is a sparse weight vector.
type Weights map[Feature]float64

// Sum returns the dot product with a list of indicator features, which may repeat.
func (w Weights) Sum(features []Feature) (sum float64) {
	for _, feature := range features {
		sum += w[feature]
	}
	return sum
}

// A Model is immutable once parsed, so goroutines may share it.
type Model struct {
	Ranking    Weights
	Confidence Weights
	Trees      Forest // the second half of the confidence model
	// Threshold is the minimum confidence at which a reading is answered.
	Threshold float64
}

// The names of the lines that are no features.
const (
	thresholdName = "threshold"
	treeName      = "tree"
)

// ParseModel reads lines of a name, a ranking weight and an optional confidence weight, separated by tabs. A line
// named "tree" holds a [Tree].
func ParseModel(text string) (*Model, error) {
	model := &Model{Ranking: make(Weights, strings.Count(text, "\n")), Confidence: Weights{}}
	for line := range strings.Lines(text) {
		name, numbers, isEntry := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !isEntry {
			continue
		}
		if name == treeName {
			tree, _, err := parseTree(numbers)
			if err != nil {
				return nil, fmt.Errorf("ranker: tree %d: %w", len(model.Trees), err)
			}
			model.Trees = append(model.Trees, tree)
			continue
		}
		first, second, hasConfidence := strings.Cut(numbers, "\t")
		weight, err := strconv.ParseFloat(first, 64)
		if err == nil && hasConfidence {
			model.Confidence[HashFeature(name)], err = strconv.ParseFloat(second, 64)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("ranker: weight of feature %q: %w", name, err)
		case name == thresholdName:
			model.Threshold = weight
		default:
			model.Ranking[HashFeature(name)] = weight
		}
	}
	return model, nil
}

// MinWeight is the magnitude below which a ranking weight is dropped.
const MinWeight = 0.03

// Format returns the text that [ParseModel] reads, sorted by name. It omits negligible weights.
func (m *Model) Format(names map[Feature]string) string {
	lines := map[string]bool{}
	for feature, name := range names {
		ranking, confidence := m.Ranking[feature], m.Confidence[feature]
		if math.Abs(confidence) >= MinWeight/2 {
			lines[fmt.Sprintf("%s\t%.2f\t%.2f\n", name, ranking, confidence)] = true
		} else if math.Abs(ranking) >= MinWeight {
			lines[fmt.Sprintf("%s\t%.2f\n", name, ranking)] = true
		}
	}
	text := append([]string{fmt.Sprintf("%s\t%.3f\n", thresholdName, m.Threshold)}, slices.Sorted(maps.Keys(lines))...)
	for _, tree := range m.Trees {
		text = append(text, fmt.Sprintf("%s\t%s\n", treeName, tree))
	}
	return strings.Join(text, "")
}
