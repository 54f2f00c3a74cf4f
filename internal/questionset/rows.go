package questionset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Expected holds the results that answer a question correctly.
type Expected struct {
	results   [][][]string
	isOrdered bool
}

const maxExtraColumns = 5

// Match reports whether some columns of actual are an expected result, to the cent, and how many are left over.
// The rows that an expected query repeats may appear once.
func (e Expected) Match(actual [][]string) (extraColumnCount int, isMatch bool) {
	for _, expected := range e.results {
		if len(actual) != len(expected) {
			continue
		}
		if len(expected) == 0 {
			return 0, true
		}
		extraColumnCount = len(actual[0]) - len(expected[0])
		if extraColumnCount >= 0 && extraColumnCount <= maxExtraColumns && e.matchColumns(actual, expected, nil) {
			return extraColumnCount, true
		}
	}
	return 0, false
}

// matchColumns extends an assignment of actual columns to the first expected columns, by backtracking.
func (e Expected) matchColumns(actual, expected [][]string, columns []int) bool {
	if len(columns) == len(expected[0]) {
		return true
	}
	prefix := make([]int, len(columns)+1)
	for i := range prefix {
		prefix[i] = i
	}
	expectedCells := e.project(expected, prefix)
	for column := range actual[0] {
		extended := append(slices.Clip(columns), column)
		if !slices.Contains(columns, column) && slices.EqualFunc(e.project(actual, extended), expectedCells,
			isEqualRow) && e.matchColumns(actual, expected, extended) {
			return true
		}
	}
	return false
}

// A cell is a number, or else a text.
type cell struct {
	number float64
	text   string
}

func parseCell(text string) cell {
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return cell{number: number}
	}
	for _, midnight := range []string{" 00:00:00", "T00:00:00"} {
		text = strings.TrimSuffix(strings.TrimSuffix(text, midnight+"Z"), midnight)
	}
	return cell{text: "'" + text}
}

func (e Expected) project(rows [][]string, columns []int) [][]cell {
	projected := make([][]cell, len(rows))
	for i, row := range rows {
		for _, column := range columns {
			projected[i] = append(projected[i], parseCell(row[column]))
		}
	}
	if !e.isOrdered {
		slices.SortFunc(projected, func(a, b []cell) int {
			return slices.CompareFunc(a, b, func(x, y cell) int {
				return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(float32(x.number), float32(y.number)))
			})
		})
	}
	return projected
}

func isEqualRow(a, b []cell) bool {
	return slices.EqualFunc(a, b, func(x, y cell) bool {
		return x.text == y.text && math.Abs(x.number-y.number) <= max(0.0051, 1e-6*math.Abs(y.number))
	})
}

func deduplicateRows(rows [][]string) (distinct [][]string) {
	isSeen := map[string]bool{}
	for _, row := range rows {
		if key := strings.Join(row, "\x00"); !isSeen[key] {
			isSeen[key], distinct = true, append(distinct, row)
		}
	}
	return distinct
}
