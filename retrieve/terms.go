package retrieve

import (
	"cmp"
	"iter"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// Terms returns the [Words] of text as an [Index] compares them: in lower case, without English stop
// words, and stemmed. A few everyday words of one meaning, such as begin and start, share a term.
func Terms(text string) []string { return stemmer{}.terms(text) }

// equivalents maps a stem to that of a word which means the same in any business. Words that one
// business may tell apart, such as sales and revenue, belong in [Synonyms].
var equivalents = map[string]string{
	"begin": "start", "began": "start", "begun": "start", "commenc": "start",
	"finish": "end", "conclud": "end",
	"financi": "fiscal", "yr": "year", "qtr": "quarter", "wk": "week",
	"pct": "percent", "percentag": "percent", "qti": "quantiti", "avg": "averag",
	"omit": "exclud",
}

// A stemmer remembers each word's term, which is "" for a stop word.
type stemmer map[string]string

func (s stemmer) terms(text string) []string {
	var terms []string
	for word := range Words(text) {
		term, known := s[word]
		if !known {
			if lower := strings.ToLower(word); !english.IsStopWord(lower) {
				term = english.Stem(lower, true)
				term = cmp.Or(equivalents[term], term)
			}
			s[word] = term
		}
		if term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// Words splits text at spaces, punctuation, underscores and changes of case, and drops accents.
func Words(text string) iter.Seq[string] {
	text = strings.Map(dropAccent, norm.NFKD.String(strings.ReplaceAll(text, "%", " percent ")))
	return func(yield func(string) bool) {
		for run := range strings.FieldsFuncSeq(text, isSeparator) {
			start, previous := 0, rune(0)
			for i, r := range run {
				if i > 0 && startsWord(previous, r) {
					if !yield(run[start:i]) {
						return
					}
					start = i
				}
				previous = r
			}
			if !yield(run[start:]) {
				return
			}
		}
	}
}

// dropAccent drops the combining marks of Latin, Greek and Cyrillic. In other scripts marks are vowels.
func dropAccent(r rune) rune {
	if r >= 0x300 && r <= 0x36f {
		return -1
	}
	return r
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

// startsWord splits camelCase, and takes each Chinese character as a word, as no space parts them.
func startsWord(previous, r rune) bool {
	return unicode.IsLower(previous) && unicode.IsUpper(r) || unicode.Is(unicode.Han, previous) || unicode.Is(unicode.Han, r)
}
