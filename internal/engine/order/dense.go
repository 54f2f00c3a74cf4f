package order

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A DenseKey numbers the keys of some rows, in their order, from 0 up to Size. Some numbers may be unused.
type DenseKey struct {
	IDs  []int32
	Size int
}

// NewDenseKey numbers the keys of n rows by their distance from the first in order. It returns nil unless there is no
// column, or one of integers without NULL whose range is about n at most.
func NewDenseKey(job *work.Job, n int, columns []vector.Vector, isDescending bool) (*DenseKey, error) {
	if len(columns) == 0 {
		return &DenseKey{vector.Make[int32](n), 1}, nil
	}
	v := columns[0]
	if len(columns) > 1 || n == 0 || !vector.Holds[int64](v) || slices.Contains(v.Nulls, true) {
		return nil, nil
	}
	low, high := vector.Bounds(v)
	if uint64(high-low) > min(2*uint64(n), 1<<30) {
		return nil, nil
	}
	k, flip := &DenseKey{vector.Make[int32](n), int(high-low) + 1}, -int64(vector.Bit(isDescending))
	first := min(low^flip, high^flip)
	return k, job.Scan(job.Workers, n, func(_ *work.Worker, _, from, to int) error {
		ids := k.IDs[from:to]
		for i, value := range vector.Values[int64](v)[from:to] {
			ids[i] = int32((value ^ flip) - first)
		}
		return nil
	})
}

// SortRows is a stable counting sort of the rows by key, from the given order or else their own. Those of key i lie
// from starts[i] up to starts[i+1].
func (k *DenseKey) SortRows(job *work.Job, order []int32) (rows, starts []int32, err error) {
	ids := k.IDs
	if order == nil {
		order = vector.Sequence(nil, len(ids))
	} else if k.Size > 1 {
		ids = vector.Gather(nil, ids, order)
	}
	if k.Size == 1 {
		return order, []int32{0, int32(len(order))}, nil
	}
	var runs []Run[int32]
	for from := 0; from < len(ids); from += minParallelRows {
		to := min(from+minParallelRows, len(ids))
		runs = append(runs, Run[int32]{ids[from:to], order[from:to]})
	}
	return Distribute(job, runs, k.Size)
}
