package column

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// numberRuns numbers a column that is sorted, as keys often are, without hashing, and gives the first
// row of each number. It returns nil at the first value out of order.
func (c *Column) numberRuns(job *work.Job) (codes, firsts *Codes, err error) {
	var unsorted atomic.Bool
	starts, before := vector.Make[bool](c.rows), make([]int32, job.Morsels(c.rows)+1)
	err = job.Scan(job.Workers, c.rows, func(w *work.Worker, morsel, from, to int) error {
		from = max(from-1, 0)
		count, sorted := markRises(c.Read(w.Arena, Span(from, to)), starts[from+1:to])
		if before[morsel+1] += count; !sorted {
			unsorted.Store(true)
			return work.ErrEnough
		}
		return nil
	})
	if err != nil || unsorted.Load() || c.rows == 0 {
		return nil, nil, err
	}
	for morsel := 1; morsel < len(before); morsel++ {
		before[morsel] += before[morsel-1]
	}
	size := int(before[len(before)-1]) + 1
	codes, firsts = NewCodes(c.rows, uint64(size)), NewCodes(size, uint64(c.rows))
	return codes, firsts, job.Scan(job.Workers, c.rows, func(w *work.Worker, morsel, from, to int) error {
		ids, id := vector.Alloc[int32](w.Arena, to-from), before[morsel]
		firsts.Set(int(id)+1, Span(from, to).Pick(nil, vector.Where(w.Arena, starts[from:to], true)).Numbers(w.Arena))
		for i, start := range starts[from:to] {
			id += int32(vector.Bit(start))
			ids[i] = id
		}
		before[morsel] = id
		codes.Set(from, ids)
		return nil
	})
}

// markRises marks each value after the first that is greater than the one before, and counts them.
func markRises(v vector.Vector, rises []bool) (count int32, sorted bool) {
	switch {
	case slices.Contains(v.Nulls, true):
		return 0, false
	case vector.Holds[string](v):
		return markRisesBy(vector.Values[string](v), rises, strings.Compare)
	case vector.Holds[int64](v):
		return markRisesBy(vector.Values[int64](v), rises, cmp.Compare)
	}
	return 0, false
}

func markRisesBy[T any](values []T, rises []bool, compare func(x, y T) int) (count int32, sorted bool) {
	for i := range rises {
		sign := compare(values[i+1], values[i])
		if rises[i], count = sign > 0, count+int32(sign); sign < 0 {
			return 0, false
		}
	}
	return count, true
}

// fewValues is the most that one worker numbers alone. More are shared out by their hashes.
const fewValues = 1 << 16

var errManyValues = errors.New("too many values for one table")

// numberByHash is numberRuns for a column in any order. Values are numbered as they first come.
func (c *Column) numberByHash(job *work.Job) (codes, firsts *Codes, err error) {
	ids := vector.Make[int32](c.rows)
	err = job.Run(1, 1, func(w *work.Worker, _ int) error { return c.findFirsts(job, w, Span(0, c.rows), ids, fewValues) })
	if errors.Is(err, errManyValues) {
		err = c.findFirstsInShares(job, ids)
	}
	if err != nil {
		return nil, nil, err
	}
	var rows []int32
	for row, first := range ids {
		if int(first) == row {
			ids[row], rows = int32(len(rows)), vector.Append(rows, first)
		} else if first >= 0 {
			ids[row] = ids[first]
		}
	}
	return CodesOf(ids, len(rows)), CodesOf(rows, c.rows), nil
}

// findFirsts gives each of some rows, which rise, the first of them that has its value, or -1 for NULL.
func (c *Column) findFirsts(job *work.Job, w *work.Worker, rows Rows, firstOf []int32, maxValues int) error {
	var firsts []int32
	table, meter := keys.NewTable(c.Type), job.Account.Meter()
	defer meter.Release()
	return job.Batches(w, 0, rows.N, func(from, to int) error {
		batch := rows.slice(from, to)
		v, numbers := c.Read(w.Arena, batch), batch.Numbers(w.Arena)
		for i, id := range table.Insert(w.Arena, v) {
			if int(id) == len(firsts) {
				firsts = vector.Append(firsts, numbers[i]|-int32(vector.Bit(v.IsNull(i))))
			}
			firstOf[numbers[i]] = firsts[id]
		}
		if len(firsts) > maxValues {
			return errManyValues
		}
		return meter.Set(table.Bytes())
	})
}

func (c *Column) findFirstsInShares(job *work.Job, firstOf []int32) error {
	count, shares := job.Workers, firstOf
	err := job.Scan(job.Workers, c.rows, func(w *work.Worker, _, from, to int) error {
		keys.Share(c.Read(w.Arena, Span(from, to)), count, shares[from:to])
		return nil
	})
	if err != nil {
		return err
	}
	rows, starts := vector.Buckets(shares, count)
	return job.Run(job.Workers, count, func(w *work.Worker, i int) error {
		return c.findFirsts(job, w, Listed(rows[starts[i]:starts[i+1]], false), firstOf, math.MaxInt)
	})
}
