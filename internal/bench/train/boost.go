package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
)

// Hyperparameters of gradient boosting, chosen by cross-validation.
const (
	treeCount      = 250
	treeDepth      = 4
	treeRate       = 0.04
	leafL2         = 10.0
	minLeafHessian = 3.0
	sampleShare    = 0.6 // of the rows and of the inputs, for each tree
)

const maxBinCount = 24

// A booster fits trees to the gradient of the logistic loss, on inputs that are binned by quantile.
type booster struct {
	bounds              [][]float32 // by input, ascending
	bins                [][]uint8   // by input and row: how many of the input's bounds the value reaches
	gradients, hessians []float64   // by row
}

// fitForest returns trees whose sum is the log-odds that a row's target is 1.
func fitForest(rows [][]float32, targets []float64) (forest ranker.Forest) {
	b := newBooster(rows)
	random, logits := rand.New(rand.NewPCG(1, 1)), make([]float64, len(rows))
	sample := func(count int) []int { return random.Perm(count)[:int(sampleShare*float64(count))] }
	for range treeCount {
		for i, logit := range logits {
			probability := 1 / (1 + math.Exp(-logit))
			b.gradients[i], b.hessians[i] = targets[i]-probability, probability*(1-probability)
		}
		tree := b.growTree(sample(len(rows)), sample(len(b.bins)), treeDepth)
		for i, row := range rows {
			logits[i] += tree.Evaluate(row)
		}
		forest = append(forest, tree)
	}
	return forest
}

func newBooster(rows [][]float32) *booster {
	b := &booster{gradients: make([]float64, len(rows)), hessians: make([]float64, len(rows))}
	for input := range rows[0] {
		values := make([]float32, len(rows))
		for i, row := range rows {
			values[i] = row[input]
		}
		bounds := slices.Compact(slices.Sorted(slices.Values(values)))
		if sorted := slices.Sorted(slices.Values(values)); len(bounds) > maxBinCount {
			bounds = bounds[:0]
			for i := range maxBinCount {
				bounds = append(bounds, float32(math.Round(float64(sorted[i*len(sorted)/maxBinCount])*1000)/1000))
			}
		}
		bounds = slices.Compact(bounds)[1:]
		bins := make([]uint8, len(rows))
		for i, value := range values {
			for int(bins[i]) < len(bounds) && value >= bounds[bins[i]] {
				bins[i]++
			}
		}
		b.bounds, b.bins = append(b.bounds, bounds), append(b.bins, bins)
	}
	return b
}

// growTree returns the tree of at most depth levels of splits that greedily lowers the loss of rows the most.
func (b *booster) growTree(rows, inputs []int, depth int) *ranker.Tree {
	var gradient, hessian float64
	for _, row := range rows {
		gradient, hessian = gradient+b.gradients[row], hessian+b.hessians[row]
	}
	computeGain := func(gradient, hessian float64) float64 { return gradient * gradient / (hessian + leafL2) }
	maxGain, bestInput, bestBin := computeGain(gradient, hessian), -1, 0
	for _, input := range inputs[:min(depth, 1)*len(inputs)] {
		var histogram [maxBinCount][2]float64
		for _, row := range rows {
			bin := &histogram[b.bins[input][row]]
			bin[0], bin[1] = bin[0]+b.gradients[row], bin[1]+b.hessians[row]
		}
		var leftGradient, leftHessian float64
		for bin := range b.bounds[input] {
			leftGradient, leftHessian = leftGradient+histogram[bin][0], leftHessian+histogram[bin][1]
			gain := computeGain(leftGradient, leftHessian) + computeGain(gradient-leftGradient, hessian-leftHessian)
			if gain > maxGain && min(leftHessian, hessian-leftHessian) >= minLeafHessian {
				maxGain, bestInput, bestBin = gain, input, bin
			}
		}
	}
	if bestInput < 0 {
		return &ranker.Tree{Value: float32(treeRate * gradient / (hessian + leafL2))}
	}
	var left, right []int
	for _, row := range rows {
		if int(b.bins[bestInput][row]) <= bestBin {
			left = append(left, row)
		} else {
			right = append(right, row)
		}
	}
	return &ranker.Tree{
		InputIndex: bestInput, Value: b.bounds[bestInput][bestBin],
		Left: b.growTree(left, inputs, depth-1), Right: b.growTree(right, inputs, depth-1),
	}
}
