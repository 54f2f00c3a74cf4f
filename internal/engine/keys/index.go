package keys

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// An Index finds the rows that have a key. It never changes, so goroutines may share it.
type Index struct {
	nullEqual []bool
	first     *bitset // the first column's values, where they are close enough together
	table     *Table  // nil where first or directory holds the whole key
	directory *directory
	rows      []int32 // ordered by key number
	starts    []int32 // where each key's rows start; nil if every key has one row
	inOrder   bool    // each key's number is its row

	bloom *bloomFilter // of the first column, or nil
}

// maxReserved is the most keys for which a table is sized before they are seen.
const maxReserved = 1 << 22

// NewIndex indexes n rows by the given columns; with no column, every row has the same key.
// NULL matches nothing, except in the columns that nullEqual marks. That may be nil.
func NewIndex(job *work.Job, n int, columns []vector.Vector, nullEqual []bool) (*Index, error) {
	x := &Index{nullEqual: nullEqual}
	if len(columns) == 0 {
		x.rows, x.starts = vector.Sequence(nil, n), []int32{0, int32(n)}
		return x, nil
	}
	if !x.matchesNull(0) || !slices.Contains(columns[0].Nulls, true) {
		x.first = newBitset(columns[0])
	}
	meter := job.Account.Meter()
	defer meter.Release()
	err := meter.Set(32 * int64(n) * int64(vector.Bit(len(columns) > 1)))
	if err == nil {
		x.directory, err = x.newDirectory(job, columns)
	}
	if err != nil {
		return nil, err
	}
	if x.directory == nil && (x.first == nil || len(columns) > 1) {
		x.table = NewTable(Types(columns)...)
		x.table.Reserve(min(n, maxReserved, int(job.Account.Limit()>>10)))
	}
	rows, ids := make([]int32, 0, n), make([]int32, 0, n)
	err = job.InOrder(n, func(a *vector.Arena, from, to int) error {
		places, numbers := x.number(a, vector.SliceAll(columns, from, to), true)
		for _, place := range places {
			rows = append(rows, int32(from)+place)
		}
		ids = append(ids, numbers...)
		return meter.Set(x.Bytes() + 12*int64(n))
	})
	if err != nil {
		return nil, err
	}
	x.arrange(n, rows, ids)
	return x, nil
}

// arrange sorts those of n rows that have a key by its number.
func (x *Index) arrange(n int, rows, ids []int32) {
	var count int
	switch {
	case x.table != nil:
		count = x.table.Len()
	case x.directory != nil:
		count = x.directory.len()
	default:
		count = x.first.len()
	}
	if count == n && slices.IsSorted(ids) {
		x.rows, x.inOrder = rows, true
		return
	}
	x.rows = make([]int32, len(rows))
	if count == len(rows) {
		for i, id := range ids {
			x.rows[id] = rows[i]
		}
		return
	}
	var order []int32
	order, x.starts = vector.Buckets(ids, count)
	for i, place := range order {
		x.rows[i] = rows[place]
	}
}

func (x *Index) matchesNull(column int) bool { return x.nullEqual != nil && x.nullEqual[column] }

// Unique reports whether no two rows have the same key.
func (x *Index) Unique() bool { return x.starts == nil }

// Keys returns the number of distinct keys.
func (x *Index) Keys() int {
	if x.Unique() {
		return len(x.rows)
	}
	return len(x.starts) - 1
}

// RowRanges lists rows for each of some keys: those of key i are Rows[Starts[i]:Ends[i]].
type RowRanges struct{ Rows, Starts, Ends []int32 }

// FindRanges returns the rows of each key of an index that is not unique.
func (x *Index) FindRanges(a *vector.Arena, ids []int32) RowRanges {
	return RowRanges{x.rows, vector.Gather(a, x.starts, ids), vector.Gather(a, x.starts[1:], ids)}
}

// OnlyRows returns the row of each key of a unique index.
func (x *Index) OnlyRows(a *vector.Arena, ids []int32) []int32 {
	if x.inOrder {
		return ids
	}
	return vector.Gather(a, x.rows, ids)
}

// Bytes returns the memory that x holds.
func (x *Index) Bytes() int64 {
	size := int64(4 * (len(x.rows) + len(x.starts)))
	if x.first != nil {
		size += x.first.bytes()
	}
	if x.table != nil {
		size += x.table.Bytes()
	}
	if x.directory != nil {
		size += x.directory.bytes()
	}
	return size
}

// Find returns the places of those of n keys that some row has, and their numbers.
func (x *Index) Find(a *vector.Arena, n int, columns []vector.Vector) (places, ids []int32) {
	switch {
	case len(x.rows) == 0:
		return nil, nil
	case len(columns) == 0:
		return vector.Sequence(a, n), vector.Zeros[int32](a, n)
	}
	return x.number(a, columns, false)
}

func (x *Index) number(a *vector.Arena, columns []vector.Vector, insert bool) (places, ids []int32) {
	n := columns[0].Len()
	if x.first != nil {
		places = x.first.members(a, vector.Values[int64](columns[0]))
	} else if x.bloom != nil {
		places = x.bloom.selectCandidates(a, vector.Values[int64](columns[0]))
	} else {
		places = vector.Sequence(a, n)
	}
	for i, v := range columns {
		if v.Nulls != nil && (!x.matchesNull(i) || i == 0 && x.first != nil) {
			places = vector.WithoutNulls(places, v.Nulls)
		}
	}
	if x.table == nil && x.directory == nil {
		return places, x.first.rank(a, vector.Values[int64](columns[0]), places)
	}
	if len(places) < n {
		columns = vector.TakeAll(a, columns, places)
	}
	switch {
	case x.directory != nil:
		ids = x.directory.find(a, columns)
	case insert:
		return places, x.table.Insert(a, columns...)
	default:
		ids = x.table.Find(a, columns...)
	}
	found := 0
	for i, id := range ids {
		places[found], ids[found] = places[i], id
		found += vector.Bit(id >= 0)
	}
	return places[:found], ids[:found]
}
