// Package dialogue recognises the phrases of a conversation that are about its turns, and not about the data.
package dialogue

import (
	"regexp"
	"sync"
)

var getRetractionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(?:(?:ok|okay|no|oh|actually|sorry)\W+)*` +
		`(?:never ?mind(?: that)?|(?:forget|scratch|ignore|undo) (?:it|that))\s*(?:[.,;:!–—-]+\s*|$)`)
})

// CutRetraction returns question without an opening such as "never mind," that withdraws the previous turn, and
// reports whether it had one. "Never mind Oslo" lifts a filter, and is no retraction.
func CutRetraction(question string) (rest string, isRetraction bool) {
	opening := getRetractionPattern().FindString(question)
	return question[len(opening):], opening != ""
}
