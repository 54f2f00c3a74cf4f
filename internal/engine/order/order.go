// Package order sorts rows by several columns.
package order

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A Direction says how one column sorts.
type Direction struct{ Desc, NullsFirst bool }

// BytesPerRow is the memory that Sort needs.
const BytesPerRow = 36

// An entry is a row, with a word that orders it as the column at hand does.
type entry struct {
	word uint64
	row  int32
}

type sorter struct {
	job        *work.Job
	columns    []vector.Vector
	directions []Direction
	limit      int
	entries    []entry
	scratch    []entry
}

// Sort returns the first limit of n rows in order. Ties keep the order in which they came.
func Sort(job *work.Job, n, limit int, columns []vector.Vector, directions []Direction) ([]int32, error) {
	switch isSorted, isReversed := CheckOrder(columns, directions); {
	case isSorted:
		return vector.Sequence(nil, min(n, limit)), nil
	case isReversed:
		rows := vector.Sequence(nil, n)
		slices.Reverse(rows)
		return rows[:min(n, limit)], nil
	}
	if isRestSorted, _ := CheckOrder(columns[1:], directions[1:]); isRestSorted && limit >= n && n > shortRun {
		if dense, err := NewDenseKey(job, n, columns[:1], directions[0].Desc); err != nil {
			return nil, err
		} else if dense != nil {
			rows, _, err := dense.SortRows(job, nil)
			return rows, err
		}
	}
	s := &sorter{job: job, columns: columns, directions: directions, limit: limit, entries: vector.Make[entry](n)}
	if n > shortRun {
		s.scratch = vector.Make[entry](n)
	}
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	if err := s.byAllColumns(); err != nil {
		return nil, err
	}
	rows := make([]int32, min(n, limit))
	for i := range rows {
		rows[i] = s.entries[i].row
	}
	return rows, nil
}

// byColumn sorts a run of entries that tie on all earlier columns.
func (s *sorter) byColumn(from, to, column int) error {
	if column == len(s.columns) {
		return nil
	}
	v, run := s.columns[column], s.entries[from:to]
	if v.Nulls == nil {
		return s.byValue(from, to, column, 0)
	}
	for i := range run {
		run[i].word = uint64(vector.Bit(v.Nulls[run[i].row] != s.directions[column].NullsFirst))
	}
	return s.byWord(from, to, func(from, to int) error {
		if v.Nulls[s.entries[from].row] {
			return s.byColumn(from, to, column+1)
		}
		return s.byValue(from, to, column, 0)
	})
}

// textStep is the bytes of text in one word; the last byte says how many of them the text has.
// Texts that tie for longer than maxTextDepth are compared whole.
const (
	textStep     = 7
	maxTextDepth = 10 * textStep
)

func (s *sorter) byValue(from, to, column, depth int) error {
	v, run := s.columns[column], s.entries[from:to]
	switch {
	case vector.Holds[int64](v):
		values := vector.Values[int64](v)
		for i := range run {
			run[i].word = uint64(values[run[i].row]) ^ 1<<63
		}
	case vector.Holds[float64](v):
		values := vector.Values[float64](v)
		for i := range run {
			run[i].word = floatWord(values[run[i].row])
		}
	case vector.Holds[string](v) && depth < maxTextDepth:
		values := vector.Values[string](v)
		for i := range run {
			run[i].word = textWord(values[run[i].row][depth:])
		}
	default:
		rankWords(run, vector.Comparer(nil, v, v))
	}
	if s.directions[column].Desc {
		for i := range run {
			run[i].word = ^run[i].word
		}
	}
	return s.byWord(from, to, func(from, to int) error {
		if vector.Holds[string](v) && depth < maxTextDepth && len(vector.Values[string](v)[s.entries[from].row]) > depth+textStep {
			return s.byValue(from, to, column, depth+textStep)
		}
		return s.byColumn(from, to, column+1)
	})
}

func floatWord(value float64) uint64 {
	word := math.Float64bits(value + 0)
	if math.IsNaN(value) {
		word = math.MaxInt64
	}
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func textWord(text string) uint64 {
	if len(text) > textStep { // one load, where copy would be a call
		return binary.BigEndian.Uint64([]byte(text[:8]))&^0xff | (textStep + 1)
	}
	var word [8]byte
	copy(word[:], text)
	word[textStep] = byte(len(text))
	return binary.BigEndian.Uint64(word[:])
}

// rankWords gives each entry its rank, for values that fit no word.
func rankWords(run []entry, compare func(i, j int) int) {
	slices.SortFunc(run, func(x, y entry) int {
		return cmp.Or(compare(int(x.row), int(y.row)), cmp.Compare(x.row, y.row))
	})
	for i := range run {
		if run[i].word = uint64(i); i > 0 && compare(int(run[i-1].row), int(run[i].row)) == 0 {
			run[i].word = run[i-1].word
		}
	}
}
