package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
)

// Hyperparameters, chosen by cross-validation.
const (
	rankingEpochs     = 8
	rankingRate       = 0.25
	rankingL2         = 0.004
	curatedWeight     = 2.0 // of a question about a curated catalog, against one about a draft
	beamContestWeight = 0.3
)

// extraColumnPenalty is the log-reward that a correct reading loses for each column that was not asked for.
const extraColumnPenalty = 0.7

// A featureIndex numbers the features that get a weight: those that two databases exercise, so that no weight
// describes one database.
type featureIndex struct {
	indexes  map[ranker.Feature]int32
	features []ranker.Feature
}

func newFeatureIndex(examples []*example, priors ranker.Weights) *featureIndex {
	firstSets, isShared := map[ranker.Feature]*questionSet{}, map[ranker.Feature]bool{}
	for _, e := range examples {
		for _, candidate := range e.candidates {
			for _, feature := range candidate.Features {
				if first := firstSets[feature]; first == nil {
					firstSets[feature] = e.set
				} else if first.name != e.set.name {
					isShared[feature] = true
				}
			}
		}
	}
	for feature := range priors {
		isShared[feature] = true
	}
	index := &featureIndex{indexes: map[ranker.Feature]int32{}}
	for feature := range isShared {
		index.features = append(index.features, feature)
	}
	slices.Sort(index.features)
	for i, feature := range index.features {
		index.indexes[feature] = int32(i)
	}
	return index
}

// A contest is a softmax over alternatives, of which those with a reward are correct.
type contest struct {
	features [][]int32 // less those that all alternatives share
	rewards  []float64
	weight   float64
}

// buildContests returns no contest for an example without a correct candidate.
func (index *featureIndex) buildContests(e *example) []contest {
	if !e.hasCorrectCandidate() {
		return nil
	}
	weight := 1.0
	if e.set.group == "curated" {
		weight = curatedWeight
	}
	var whole, local [][]ranker.Feature
	var localRewards []float64
	for i, candidate := range e.candidates {
		whole = append(whole, candidate.Features)
		features := candidate.Features[:candidate.LocalCount]
		if j := slices.IndexFunc(local,
			func(other []ranker.Feature) bool { return slices.Equal(other, features) }); j >= 0 {
			localRewards[j] = max(localRewards[j], e.rewards[i])
		} else {
			local, localRewards = append(local, features), append(localRewards, e.rewards[i])
		}
	}
	local, localRewards = append(local, e.rejected...), append(localRewards, make([]float64, len(e.rejected))...)
	return []contest{
		{index.encode(whole), e.rewards, weight}, {index.encode(local), localRewards, weight * beamContestWeight},
	}
}

func (index *featureIndex) encode(alternatives [][]ranker.Feature) [][]int32 {
	encoded, counts := make([][]int32, len(alternatives)), make([]int32, len(index.features))
	common := map[int32]int32{}
	for i, features := range alternatives {
		for _, feature := range features {
			if j, exists := index.indexes[feature]; exists {
				encoded[i] = append(encoded[i], j)
				if counts[j]++; i == 0 {
					common[j]++
				}
			}
		}
		for j := range common {
			common[j] = min(common[j], counts[j])
		}
		for _, j := range encoded[i] {
			counts[j] = 0
		}
	}
	for i := range encoded {
		for j, count := range common {
			counts[j] = count
		}
		encoded[i] = slices.DeleteFunc(encoded[i], func(j int32) bool { counts[j]--; return counts[j] >= 0 })
	}
	return encoded
}

// fitRanking maximizes the probability of the correct candidates with AdaGrad, regularized towards the priors.
func fitRanking(examples []*example, index *featureIndex, priors ranker.Weights) ranker.Weights {
	count := len(index.features)
	weights, centers, squares, gradient := make([]float64, count), make([]float64, count), make([]float64,
		count), make([]float64, count)
	for i, feature := range index.features {
		weights[i], centers[i], squares[i] = priors[feature], priors[feature], 1
	}
	var contests []contest
	for _, e := range examples {
		contests = append(contests, e.contests...)
	}
	random, average := rand.New(rand.NewPCG(1, 1)), make([]float64, count)
	for epoch := range rankingEpochs {
		random.Shuffle(len(contests), func(i, j int) { contests[i], contests[j] = contests[j], contests[i] })
		for _, c := range contests {
			for _, j := range accumulateGradient(c, weights, gradient) {
				if gradient[j] != 0 {
					step := gradient[j] - rankingL2*(weights[j]-centers[j])
					squares[j] += step * step
					weights[j] += rankingRate * step / math.Sqrt(squares[j])
					gradient[j] = 0
				}
			}
		}
		if averagedCount := rankingEpochs / 2; epoch >= rankingEpochs-averagedCount {
			for j, weight := range weights {
				average[j] += weight / float64(averagedCount)
			}
		}
	}
	fitted := make(ranker.Weights, count)
	for j, feature := range index.features {
		if math.Abs(average[j]) >= ranker.MinWeight {
			fitted[feature] = average[j]
		}
	}
	return fitted
}

// accumulateGradient adds the gradient of one contest's log-likelihood, and returns the indexes that it touched.
func accumulateGradient(c contest, weights, gradient []float64) (touched []int32) {
	masses := make([]float64, len(c.features))
	for i, features := range c.features {
		for _, j := range features {
			masses[i] += weights[j]
		}
	}
	maxScore := slices.Max(masses)
	var total, correctTotal float64
	for i := range masses {
		masses[i] = math.Exp(masses[i] - maxScore)
		total, correctTotal = total+masses[i], correctTotal+masses[i]*c.rewards[i]
	}
	for i, features := range c.features {
		if difference := masses[i]*c.rewards[i]/correctTotal - masses[i]/total; math.Abs(difference) > 1e-4 {
			for _, j := range features {
				gradient[j] += c.weight * difference
			}
			touched = append(touched, features...)
		}
	}
	return touched
}
