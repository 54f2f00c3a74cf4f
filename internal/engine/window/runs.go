package window

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// markChanges marks each place in sorted whose row differs from the one before in any key.
func markChanges(job *work.Job, marks []bool, sorted []int32, keys []vector.Vector) error {
	return job.Scan(job.Workers, len(sorted), func(w *work.Worker, _, from, to int) error {
		from = max(from-1, 0)
		changed := marks[from+1 : to]
		for _, v := range vector.TakeAll(w.Arena, keys, sorted[from:to]) {
			if vector.Holds[int64](v) && !slices.Contains(v.Nulls, true) {
				values := vector.Values[int64](v)
				for i := range changed {
					changed[i] = vector.Bit(changed[i])|vector.Bit(values[i] != values[i+1]) != 0
				}
				continue
			}
			compare := vector.Comparer(w.Arena, v, v)
			for i := range changed {
				changed[i] = changed[i] || v.IsNull(i) != v.IsNull(i+1) || !v.IsNull(i) && compare(i, i+1) != 0
			}
		}
		return nil
	})
}

// runs divides sorted rows into stretches of equal keys.
type runs struct {
	of     []int32 // each row's run
	starts []int32 // each run's first row, and then the number of rows
}

func (r runs) bounds(row int) (from, to int) {
	return int(r.starts[r.of[row]]), int(r.starts[r.of[row]+1])
}

func runsOf(begins []bool) runs {
	r := runs{of: vector.Make[int32](len(begins)), starts: []int32{0, int32(len(begins))}}
	if len(begins) > 0 && !slices.Contains(begins[1:], true) {
		return r
	}
	r.starts = append(vector.Where(nil, begins, true), int32(len(begins)))
	run := int32(-1)
	for row, begin := range begins {
		run += int32(vector.Bit(begin))
		r.of[row] = run
	}
	return r
}
