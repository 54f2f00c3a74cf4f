package column

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// Cached reports whether c outlives the query, and with it whatever is derived from it.
func (c *Column) Cached() bool { return c.table != 0 }

// A derivation is a value with the row count of each column that it was built from.
type derivation[T any] struct {
	value     T
	rowCounts []int
}

// An outdated value was derived before rows were appended to its columns.
type outdated[T any] struct {
	derivation[T]
	isExclusive bool
}

// getDerivationKey returns the cache key of a value that is derived from columns, and whether all of them are cached.
func getDerivationKey(kind byte, from []*Column) (key budget.Key, rowCounts []int, isCached bool) {
	name, isCached, rowCounts := []byte{kind}, true, make([]int, len(from))
	for i, c := range from {
		name, isCached, rowCounts[i] = binary.AppendUvarint(name, c.id), isCached && c.Cached(), c.rows
	}
	return budget.Key{
		Tables: [2]uint64{from[0].table, from[len(from)-1].table}, Name: string(name),
	}, rowCounts, isCached
}

// derive builds a value from columns once. It lives in the cache if they do, else as long as the query. build returns
// the value and its size, and gets the outdated value to extend, or nil.
func derive[T any](job *work.Job, kind byte, from []*Column, build func(*outdated[T]) (T, int64, error)) (T, error) {
	key, rowCounts, cached := getDerivationKey(kind, from)
	isCurrent := func(d derivation[T]) bool { return slices.Equal(d.rowCounts, rowCounts) }
	var old *outdated[T]
	if cached {
		if d, ok := budget.GetIf(job.Account, key, isCurrent); ok {
			return d.value, nil
		}
		if d, isExclusive, ok := budget.Take(job.Account, key, func(d derivation[T]) bool {
			return !isCurrent(d) && slices.EqualFunc(d.rowCounts, rowCounts, func(then, now int) bool {
				return then <= now
			})
		}); ok {
			old = &outdated[T]{d, isExclusive}
		}
	}
	value, size, err := build(old)
	if err != nil {
		return value, err
	}
	if cached {
		// A query on another version may have cached its own value.
		if d, err := budget.Put(job.Account, key, derivation[T]{value, rowCounts}, size); err != nil || isCurrent(d) {
			return d.value, err
		}
	}
	return value, job.Account.Charge(size)
}

// A codePrefix is the codes of some first rows, which need not be computed again. The zero value has none.
type codePrefix struct {
	codes       *Codes
	isExclusive bool
}

// fillCodes makes the codes of n rows on all cores. A negative code is NULL.
func fillCodes(
	job *work.Job, prefix codePrefix, n, size int, codesOf func(a *vector.Arena, rows Rows) []int32,
) (codes *Codes, err error) {
	first := 0
	if prefix.codes == nil {
		codes = NewCodes(n, uint64(size))
	} else if codes, err = prefix.codes.grow(job, n, uint64(size), 0, prefix.isExclusive); err != nil {
		return nil, err
	} else {
		first = prefix.codes.Len()
	}
	var hasNull atomic.Bool
	err = job.Scan(job.Workers, n-first, func(w *work.Worker, _, from, to int) error {
		if codes.Set(first+from, codesOf(w.Arena, Span(first+from, first+to))) {
			hasNull.Store(true)
		}
		return nil
	})
	codes.HasNull = codes.HasNull || hasNull.Load()
	return codes, err
}

// Midnights returns a cached column of timestamps with the time of day cut off, as links to its few
// days. It returns nil for any other column.
func (c *Column) Midnights(job *work.Job) (*Column, error) {
	path, end := c.End()
	if !end.Cached() || !end.IsIntegers() || end.Codes.Size == 0 ||
		end.Codes.Size/vector.MicrosPerDay >= uint64(end.rows/sparsity) || end.Base < -1<<62 {
		return nil, nil
	}
	days, err := derive(job, 'd', []*Column{end}, func(old *outdated[*Column]) (*Column, int64, error) {
		first := vector.FloorDiv(end.Base, vector.MicrosPerDay) * vector.MicrosPerDay
		midnights := make([]int64, (uint64(end.Base-first)+end.Codes.Size-1)/vector.MicrosPerDay+1)
		for i := range midnights {
			midnights[i] = first + int64(i)*vector.MicrosPerDay
		}
		var prefix codePrefix
		if old != nil && vector.Values[int64](old.value.Entries.plain)[0] == first {
			prefix = codePrefix{old.value.Codes, old.isExclusive}
		}
		codes, err := fillCodes(job, prefix, end.rows, len(midnights), func(a *vector.Arena, rows Rows) []int32 {
			v, codes := end.Read(a, rows), vector.Alloc[int32](a, rows.N)
			for i, micros := range vector.Values[int64](v) {
				codes[i] = int32(uint64(micros-first)/vector.MicrosPerDay) | -int32(vector.Bit(v.IsNull(i)))
			}
			return codes
		})
		if err != nil {
			return nil, 0, err
		}
		days := Plain(vector.New(end.Type, midnights, nil)).Through(codes)
		return days, days.Bytes(), nil
	})
	if err != nil {
		return nil, err
	}
	return days.Through(path...), nil
}
