package xlsx

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// Headers that show whether a column of integers identifies rows or measures them.
var (
	keyHeaderPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[a-z]I[Dd]$|(?i:(^|[ _])(id|no\.?|nr\.?|number|code|key|#)$|` +
			`^((fiscal|financial|calendar)[ _])?(year|quarter|month|week|day)$)`)
	})
	measureHeaderPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)(^|[ _])(amount|total|price|cost|revenue|sales|budget|quantity|qty|count)($|\W|_)`)
	})
)

var errAmbiguousMerge = errors.New("an integer is merged over several rows, and its header does not show whether " +
	`it is a label to repeat or an amount to count once; unmerge the cells, or end the header in "ID" or "amount"`)

// isMergedLabel reports whether the value of a cell that is merged over several rows belongs to each of them. An amount
// does not, since a sum would count it once for each row. header is the last text above the column's numbers.
func isMergedLabel(c cell, value, header string) (bool, error) {
	switch {
	case c.kind == durationCell:
		return false, nil
	case c.kind != numberCell:
		return true, nil
	case strings.Trim(value, "0123456789") != "":
		return false, nil
	case keyHeaderPattern().MatchString(header):
		return true, nil
	case c.column == 1 && !measureHeaderPattern().MatchString(header): // the usual position of a group's label
		return false, errAmbiguousMerge
	}
	return false, nil
}
