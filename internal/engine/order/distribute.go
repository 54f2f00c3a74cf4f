package order

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A Run is values with the group of each. If Groups has one element, all the values belong to that group.
type Run[T any] struct {
	Groups []int32
	Values []T
}

// minParallelRows is the fewest values that are worth another worker.
const minParallelRows = 1 << 15

// Distribute is a parallel, stable counting sort of the runs' values by group. Those of group i lie from starts[i] up
// to starts[i+1].
func Distribute[T any](job *work.Job, runs []Run[T], groupCount int) (values []T, starts []int32, err error) {
	valueCount := 0
	for _, run := range runs {
		valueCount += len(run.Values)
	}
	offsets := make([][]int32, max(1, min(job.Workers, valueCount/max(minParallelRows, groupCount))))
	forEachRun := func(do func(run Run[T], offsets []int32)) error {
		return job.Run(len(offsets), len(offsets), func(w *work.Worker, task int) error {
			for i := task * len(runs) / len(offsets); i < (task+1)*len(runs)/len(offsets) && w.Err() == nil; i++ {
				do(runs[i], offsets[task])
			}
			return w.Err()
		})
	}
	for task := range offsets {
		offsets[task] = vector.Make[int32](groupCount)
	}
	if err := forEachRun(countGroups); err != nil {
		return nil, nil, err
	}
	values, starts = vector.Make[T](valueCount), vector.Make[int32](groupCount+1)
	offset := int32(0)
	for group := range groupCount {
		for _, counts := range offsets {
			counts[group], offset = offset, offset+counts[group]
		}
		starts[group+1] = offset
	}
	return values, starts, forEachRun(func(run Run[T], offsets []int32) { scatterRun(values, run, offsets) })
}

func countGroups[T any](run Run[T], counts []int32) {
	if len(run.Groups) == 1 {
		counts[run.Groups[0]] += int32(len(run.Values))
		return
	}
	for _, group := range run.Groups {
		counts[group]++
	}
}

func scatterRun[T any](values []T, run Run[T], offsets []int32) {
	if len(run.Groups) == 1 {
		offsets[run.Groups[0]] += int32(copy(values[offsets[run.Groups[0]]:], run.Values))
		return
	}
	for i, group := range run.Groups {
		offset := offsets[group]
		values[offset], offsets[group] = run.Values[i], offset+1
	}
}

// ForEachGroup calls do, on all cores, for each group of Distribute that has values.
func ForEachGroup(job *work.Job, starts []int32, do func(w *work.Worker, group, from, to int)) error {
	groupCount := len(starts) - 1
	step := groupCount/(32*job.Workers) + 1
	workers := 1 + int(starts[groupCount])/minParallelRows
	return job.Run(workers, (groupCount+step-1)/step, func(w *work.Worker, task int) error {
		for group := task * step; group < min((task+1)*step, groupCount); group++ {
			if from, to := starts[group], starts[group+1]; to > from {
				do(w, group, int(from), int(to))
			}
		}
		return nil
	})
}
