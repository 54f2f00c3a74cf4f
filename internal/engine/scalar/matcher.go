package scalar

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// These bound a regular expression, since nothing can stop its compilation. To ignore case, that
	// visits each character of each range.
	maxPatternBytes, maxWideRanges = 8 << 10, 100
	// maxMatches bounds the matches in one text, as each takes far more memory than its characters.
	maxMatches = 1 << 20
	// quickSteps is the most work that a search may do without checking for cancellation.
	quickSteps = 1 << 24
)

// A matcher is a regular expression whose search of a long text finds nothing more once its query has stopped.
type matcher struct {
	env     Env
	pattern *regexp.Regexp
	size    int64 // of its program, which bounds the steps for each character
	// resumed is the pattern as group 1, after one character that gives ^ and \b their context.
	resumed func() (*regexp.Regexp, error)
}

func (e Env) compileRegexp(pattern, options string, whole bool) (*matcher, error) {
	if len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("a regular expression has at most %d bytes; use a shorter one, or several", maxPatternBytes)
	}
	if len(pattern) > maxWideRanges && wideRanges(pattern) > maxWideRanges {
		return nil, fmt.Errorf("a regular expression has at most %d ranges that end beyond ASCII; use fewer", maxWideRanges)
	}
	source := pattern
	if strings.Contains(options, "l") {
		source = regexp.QuoteMeta(source)
	}
	if strings.LastIndex(options, "i") > strings.LastIndex(options, "c") {
		source = "(?i)" + source
	}
	if strings.Contains(options, "s") {
		source = "(?s)" + source
	}
	m, err := e.newMatcher(source, whole)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression in RE2 syntax: %w", quoted(pattern), err)
	}
	return m, nil
}

func wideRanges(pattern string) (count int) {
	for _, end := range strings.Split(pattern, "-")[1:] {
		if end != "" && end[0] >= utf8.RuneSelf || strings.HasPrefix(end, `\x{`) {
			count++
		}
	}
	return count
}

func (e Env) newMatcher(source string, whole bool) (*matcher, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if whole {
		source = `\A(?:` + source + `)\z`
	}
	m := &matcher{env: e, size: int64(len(program.Inst))}
	m.resumed = sync.OnceValues(func() (*regexp.Regexp, error) {
		if resumed, err := regexp.Compile(`(?s:.)(` + source + `)`); err == nil {
			return resumed, nil
		}
		return regexp.Compile(`(?s:.)(` + source + `\E)`) // it ends inside \Q
	})
	m.pattern, err = regexp.Compile(source)
	return m, err
}

// A stoppingReader ends its text early once the query has stopped.
type stoppingReader struct {
	env  Env
	text *strings.Reader
}

func (r stoppingReader) ReadRune() (rune, int, error) {
	if err := r.env.stopped(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}

func (m *matcher) reader(text string) stoppingReader {
	return stoppingReader{m.env, strings.NewReader(text)}
}

func (m *matcher) isQuick(text string) bool { return int64(len(text))*m.size <= quickSteps }

func (m *matcher) matches(text string) bool {
	if m.isQuick(text) {
		return m.pattern.MatchString(text)
	}
	return m.pattern.MatchReader(m.reader(text))
}

// first returns the places of the first match and of its groups, or nil.
func (m *matcher) first(text string) []int {
	if m.isQuick(text) {
		return m.pattern.FindStringSubmatchIndex(text)
	}
	return m.pattern.FindReaderSubmatchIndex(m.reader(text))
}

// getSlotCount returns the number of offsets in one match: a start and an end, and the same for each group.
func (m *matcher) getSlotCount() int { return 2 * (m.pattern.NumSubexp() + 1) }

// findAll returns at most limit matches. Each may take a search of all the rest of the text.
func (m *matcher) findAll(text string, limit int) ([][]int, error) {
	switch {
	case limit == 1:
		return [][]int{m.first(text)}, nil
	case m.isQuick(text) && int64(len(text))*int64(len(text))*m.size <= quickSteps:
		return m.pattern.FindAllStringSubmatchIndex(text, limit), nil
	default:
		return m.oneByOne(text, limit)
	}
}

// oneByOne finds what FindAllStringSubmatchIndex does, which skips an empty match right after another match.
func (m *matcher) oneByOne(text string, most int) (found [][]int, err error) {
	resumed, err := m.resumed()
	for match, end := m.first(text), -1; match != nil && err == nil && len(found) < most; err = m.env.stopped() {
		if match[1] > end {
			found = append(found, match)
		}
		end = match[1]
		_, before := utf8.DecodeLastRuneInString(text[match[0]:end])
		match = m.from(resumed, text, end-before)
	}
	return found, err
}

// from returns the first match that starts after the character at a place.
func (m *matcher) from(resumed *regexp.Regexp, text string, at int) []int {
	match := resumed.FindReaderSubmatchIndex(m.reader(text[at:]))
	if match == nil {
		return nil
	}
	for i, place := range match {
		if place >= 0 {
			match[i] += at
		}
	}
	return match[2:]
}
