package agent

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// unlimited lifts a cap on rows or bytes, for results that do not leave the agent.
const unlimited = math.MaxInt

// A budget is the bytes that are left for the items of a JSON list.
type budget int

// newBudget pays for the opening bracket. Each item pays for the comma or bracket after it.
func newBudget(bytes int) budget { return budget(bytes - 1) }

// rowBudget is what a result's columns leave for its rows.
func rowBudget(columns []Column, maxBytes int) (budget, error) {
	size := jsonSize(columns)
	if size+len("[]") > maxBytes {
		return 0, fmt.Errorf("the names and types of the %d columns take %d bytes, and a whole result may take %d; "+
			"ask for fewer columns, or give them shorter names", len(columns), size, maxBytes)
	}
	return newBudget(maxBytes - size), nil
}

// takes reports whether an item of that size fits after those before it.
func (b *budget) takes(size int) bool {
	*b -= budget(size + 1)
	return *b >= 0
}

// fitting returns the first rows, as many as fit.
func (b *budget) fitting(rows [][]any) [][]any {
	for i, row := range rows {
		if !b.takes(rowSize(row)) {
			return rows[:i]
		}
	}
	return rows
}

// rowSize is the jsonSize of a row, which has at least one value.
func rowSize(row []any) int {
	size := len(row) + 1
	for _, value := range row {
		size += jsonSize(value)
	}
	return size
}

// jsonSize is the length of what json.Marshal writes. Common values are measured without being encoded.
func jsonSize(value any) int {
	switch value := value.(type) {
	case nil:
		return len("null")
	case int64:
		return len(strconv.AppendInt(make([]byte, 0, 20), value, 10))
	case string:
		if isVerbatim(value) {
			return len(value) + len(`""`)
		}
	}
	encoded, _ := json.Marshal(value) // plain values and structs always encode
	return len(encoded)
}

// isVerbatim reports ASCII text of which json.Marshal escapes nothing.
func isVerbatim(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return false
		}
	}
	return true
}
