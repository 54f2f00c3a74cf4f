package order

import (
	"math/rand/v2"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// Select puts at a place the value that sorting would, with none greater before it and none less
// after, in linear time on average. No value may be NaN. A negative place asks for nothing.
func Select[T int64 | float64](values []T, place int) {
	for place >= 0 && len(values) > shortRun {
		pivot := pivotNear(values, place)
		less := partition(values, pivot)
		if place < less {
			values = values[:less]
			continue
		}
		if less < len(values)/8 { // the pivot may be a common value
			less += setApart(values[less:], pivot)
		}
		values, place = values[less:], place-less
	}
	if place >= 0 {
		slices.Sort(values)
	}
}

// pivotNear returns a value from a random sample that should sort close to a place, on the side of the middle.
func pivotNear[T int64 | float64](values []T, place int) T {
	var room [63]T
	sample := room[:min(len(room), len(values)/16+3)]
	for i := range sample {
		sample[i] = values[rand.IntN(len(values))]
	}
	slices.Sort(sample)
	at := place * len(sample) / len(values)
	return sample[(7*at+len(sample)/2+4)/8]
}

// partition moves the values below a pivot to the front without a branch, and counts them.
func partition[T int64 | float64](values []T, pivot T) (less int) {
	for i, value := range values {
		values[i], values[less] = values[less], value
		less += vector.Bit(value < pivot)
	}
	return less
}

// setApart is partition for the values that equal the pivot.
func setApart[T int64 | float64](values []T, pivot T) (equal int) {
	for i, value := range values {
		values[i], values[equal] = values[equal], value
		equal += vector.Bit(value == pivot)
	}
	return equal
}

// SortNumbers sorts values, of which none may be NaN. Integers in a narrow range are sorted by counting.
func SortNumbers[T int64 | float64](values []T) {
	integers, ok := any(values).([]int64)
	if !ok || len(values) <= shortRun {
		slices.Sort(values)
		return
	}
	low, high := slices.Min(integers), slices.Max(integers)
	if uint64(high-low) > uint64(len(values)) {
		slices.Sort(values)
		return
	}
	counts := make([]int32, high-low+1)
	for _, value := range integers {
		counts[value-low]++
	}
	for offset, count := range counts {
		for i := range count {
			integers[i] = low + int64(offset)
		}
		integers = integers[count:]
	}
}
