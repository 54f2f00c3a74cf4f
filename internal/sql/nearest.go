package sql

import (
	"math"
	"strings"
	"unicode/utf8"
)

// longestHinted bounds the work of comparing two names.
const longestHinted = 96

// DidYouMean returns "; did you mean x?" for the candidate that name is most likely a slip for, or "" if
// none is near. A candidate is near if it, or a run of its parts between dots, spaces and underscores,
// is a few edits from name. Case is ignored.
func DidYouMean(name string, candidates []string) (hint string) {
	if len(name) > longestHinted {
		return ""
	}
	least := math.MaxInt
	for _, candidate := range candidates {
		if cost, near := slipCost(strings.ToLower(name), strings.ToLower(candidate)); near && cost < least {
			hint, least = "; did you mean "+candidate+"?", cost
		}
	}
	return hint
}

// slipCost ranks a match with the whole candidate before an equally good one with its start or end.
func slipCost(name, candidate string) (cost int, near bool) {
	if len(candidate) > longestHinted {
		return 0, false
	}
	allowed := min(len(name)/3, 3)
	distance := func(a, b string) int {
		if gap := utf8.RuneCountInString(a) - utf8.RuneCountInString(b); gap > allowed || -gap > allowed {
			return allowed + 1
		}
		return EditDistance(a, b)
	}
	cost = 2 * distance(name, candidate)
	for i, c := range candidate {
		if c == '.' || c == '_' || c == ' ' {
			cost = min(cost, 2*distance(name, candidate[:i])+1, 2*distance(name, candidate[i+1:])+1)
		}
	}
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		cost = min(cost, 2*distance(name[i+1:], candidate)+1)
	}
	return cost, cost/2 <= allowed
}

// EditDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func EditDistance(a, b string) int {
	x, y := []rune(a), []rune(b)
	older, old, row := make([]int, len(y)+1), make([]int, len(y)+1), make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range x {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range y {
			change := old[j]
			if x[i] != y[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && x[i] == y[j-1] && x[i-1] == y[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(y)]
}
