package order

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// CheckOrder reports whether rows are already sorted by columns, or in exactly the reverse order without ties. It stops
// at the first row that shows neither.
func CheckOrder(columns []vector.Vector, directions []Direction) (isSorted, isReversed bool) {
	if len(columns) == 0 {
		return true, false
	}
	if slices.ContainsFunc(columns, func(v vector.Vector) bool { return slices.Contains(v.Nulls, true) }) {
		return false, false
	}
	comparers := make([]func(i, j int) int, len(columns))
	for c, v := range columns {
		comparers[c] = vector.Comparer(nil, v, v)
	}
	var first []int64
	if vector.Holds[int64](columns[0]) {
		first = vector.Values[int64](columns[0])
	}
	isSorted, isReversed = true, true
	for row, rowCount := 1, columns[0].Len(); row < rowCount && (isSorted || isReversed); row++ {
		c, sign := 0, 0
		if first != nil {
			c, sign = 1, vector.Bit(first[row] > first[row-1])-vector.Bit(first[row] < first[row-1])
		}
		for ; sign == 0 && c < len(columns); c++ {
			sign = comparers[c](row, row-1)
		}
		if directions[c-1].Desc {
			sign = -sign
		}
		isSorted, isReversed = isSorted && sign >= 0, isReversed && sign < 0
	}
	return isSorted, isReversed && !isSorted
}
