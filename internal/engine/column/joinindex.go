package column

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// SharedPath returns the links that all the columns begin with, and the columns past them.
func SharedPath(columns []*Column) (Path, []*Column) {
	var path Path
	columns = slices.Clone(columns)
	for !slices.ContainsFunc(columns, func(c *Column) bool { return c.Entries == nil || c.Codes != columns[0].Codes }) {
		path = append(path, columns[0].Codes)
		for i, c := range columns {
			columns[i] = c.Entries
		}
	}
	return path, columns
}

// findKeyColumns is SharedPath, but stops at a single dictionary-encoded column of integers. Its join index then has
// an entry for each row, as that of other integers does, and spares each query a lookup.
func findKeyColumns(columns []*Column) (Path, []*Column) {
	path, ends := SharedPath(columns)
	if last := len(path) - 1; len(columns) == 1 && last >= 0 && ends[0].distinct && ends[0].IsIntegers() {
		key := columns[0]
		for range last {
			key = key.Entries
		}
		if key.Cached() {
			return path[:last], []*Column{key}
		}
	}
	return path, ends
}

// hasSmallDomain reports whether c has so few possible values that it pays to compute a result once for each.
func (c *Column) hasSmallDomain() bool {
	return c.Codes != nil && c.Codes.Size < uint64(c.rows/sparsity)
}

// CountJoinIndexLookups estimates the keys that JoinIndex would look up, which is none if the cache has the index.
func CountJoinIndexLookups(job *work.Job, left, right []*Column) int {
	_, left = findKeyColumns(left)
	key, _, _ := getDerivationKey('j', slices.Concat(left, right))
	if _, isCached := budget.Get[derivation[*Codes]](job.Account, key); isCached {
		return 0
	}
	if len(left) == 1 && left[0].hasSmallDomain() {
		return int(left[0].Codes.Size)
	}
	return left[0].rows
}

// JoinIndex returns the path from each row of the left columns to the row of a cached table whose
// right columns equal them. It returns nil unless those are unique and the result can be cached.
func JoinIndex(job *work.Job, left, right []*Column) (Path, error) {
	path, left := findKeyColumns(left)
	if slices.ContainsFunc(left, func(c *Column) bool { return !c.Cached() }) {
		return nil, nil
	}
	if only := right[0]; len(right) == 1 && only.Codes != nil && !only.Codes.HasNull && only.Codes.Size < uint64(only.rows) {
		return nil, nil
	}
	codes, err := derive(job, 'j', slices.Concat(left, right), func(old *outdated[*Codes]) (*Codes, int64, error) {
		var prefix codePrefix
		// A row without a partner may have one among the rows appended on the right.
		if old != nil && old.value != nil && (!old.value.HasNull || old.rowCounts[len(left)] == right[0].rows) {
			prefix = codePrefix{old.value, old.isExclusive}
			// The right keys are then known to be unique, and indexing them would cost more than the new rows do.
			if old.rowCounts[len(left)] == right[0].rows && left[0].rows-old.value.Len() < right[0].rows/sparsity {
				return extendPartners(job, prefix, left, right)
			}
		}
		values := make([]vector.Vector, len(right))
		meter := job.Account.Meter()
		defer meter.Release()
		if err := meter.Set(16*int64(len(right)*right[0].rows) + 4*int64(left[0].rows)); err != nil {
			return nil, 0, err
		}
		for i, c := range right {
			values[i] = c.All()
		}
		index, err := keys.NewIndex(job, right[0].rows, values, nil)
		if err != nil || !index.Unique() {
			return nil, 0, err
		}
		codes, err := partners(job, prefix, left, index, right[0].rows)
		if err != nil {
			return nil, 0, err
		}
		return codes, codes.Bytes(), nil
	})
	if codes == nil || err != nil {
		return nil, err
	}
	return append(path, codes), nil
}

// partners looks up each row's key, or each value once if the key has a small domain.
func partners(job *work.Job, prefix codePrefix, left []*Column, index *keys.Index, size int) (*Codes, error) {
	if only := left[0]; prefix.codes == nil && len(left) == 1 && only.hasSmallDomain() {
		ofDomain, err := partners(job, prefix, []*Column{only.Domain()}, index, size)
		if err != nil {
			return nil, err
		}
		return composeCodes(job, only.Codes, ofDomain)
	}
	return fillCodes(job, prefix, left[0].rows, size, func(a *vector.Arena, rows Rows) []int32 {
		places, ids := index.Find(a, rows.N, readColumns(a, left, rows))
		return vector.Spread(a, index.OnlyRows(a, ids), places, rows.N, -1)
	})
}

// extendPartners returns prefix followed by the partners of the other rows of left, and the size of those codes. It
// indexes the keys of these few rows, and scans right, whose keys are unique.
func extendPartners(job *work.Job, prefix codePrefix, left, right []*Column) (*Codes, int64, error) {
	appended := Span(prefix.codes.Len(), left[0].rows)
	values := readColumns(nil, left, appended)
	index, err := keys.NewIndex(job, appended.N, values, nil)
	if err != nil {
		return nil, 0, err
	}
	rightRowsByKey := vector.Filled(nil, index.Keys(), int32(-1))
	err = job.Scan(job.Workers, right[0].rows, func(w *work.Worker, _, from, to int) error {
		offsets, ids := index.Find(w.Arena, to-from, readColumns(w.Arena, right, Span(from, to)))
		for i, id := range ids {
			rightRowsByKey[id] = int32(from) + offsets[i]
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	offsets, ids := index.Find(nil, appended.N, values)
	rightRows := vector.Spread(nil, vector.Gather(nil, rightRowsByKey, ids), offsets, appended.N, -1)
	codes, err := prefix.codes.extend(job, rightRows, right[0].rows, prefix.isExclusive)
	if err != nil {
		return nil, 0, err
	}
	return codes, codes.Bytes(), nil
}

func readColumns(a *vector.Arena, columns []*Column, rows Rows) []vector.Vector {
	values := make([]vector.Vector, len(columns))
	for i, c := range columns {
		values[i] = c.Read(a, rows)
	}
	return values
}

// SharedCoding numbers the values of two cached columns alike: by the coding of the second. Unless
// exact, a value that only the first has gets the code of NULL. It returns nil for other columns.
func SharedCoding(job *work.Job, first, second *Column) (ofFirst, ofSecond *Coding, exact bool, err error) {
	firstPath, firstEnd := first.End()
	_, secondEnd := second.End()
	if !firstEnd.Cached() || !secondEnd.Cached() {
		return nil, nil, false, nil
	}
	if ofSecond, err = second.Coding(job, 0); err != nil || !ofSecond.Values.Cached() {
		return nil, nil, false, err
	}
	if firstEnd == secondEnd {
		ofFirst, err = first.Coding(job, 0)
		return ofFirst, ofSecond, true, err
	}
	path, err := JoinIndex(job, []*Column{firstEnd}, []*Column{ofSecond.Values})
	if path == nil {
		return nil, nil, false, err
	}
	return &Coding{append(firstPath, path...), ofSecond.Values}, ofSecond, false, nil
}
