package infer

import (
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// A textFallback keeps a column of numbers or dates text. As text it sorts wrongly: 9 comes after 100.
type textFallback struct {
	placeholder bool // a word for a missing value
	affix       bool // as in 5% or <5
}

var placeholders = []string{
	"NA", "n/a", "n.a.", "<NA>", "NaT", "null", "none", "nil", `\N`, "unknown", "missing", "TBD",
	"-", "--", "–", "—", "?", ".", "..", "...", ":", "0000-00-00", "0000-00-00 00:00:00",
}

func isPlaceholder(text string) bool {
	return text[0]-'1' > 8 && slices.ContainsFunc(placeholders, func(word string) bool {
		return len(word) == len(text) && strings.EqualFold(word, text)
	})
}

// remove returns the number or date that text may hold, or false for a placeholder.
func (d *textFallback) remove(text string) (string, bool) {
	if isPlaceholder(text) {
		d.placeholder = true
		return "", false
	}
	if text[0] == '<' || text[0] == '>' || text[len(text)-1] == '%' {
		if bare := strings.Trim(text, "<>=% "); bare != "" {
			d.affix = true
			return bare, true
		}
	}
	return text, true
}

func (d *textFallback) merge(later textFallback) {
	d.placeholder, d.affix = d.placeholder || later.placeholder, d.affix || later.affix
}

// sortHazard says why a column whose bare values have the type t must not be sorted, or is "" if it may.
// It names no line, since it is told to callers who may not see every row.
func (d textFallback) sortHazard(t sql.Type) string {
	switch {
	case d.placeholder && (t.IsNumber() || isDateTime(t) || t.Kind == sql.Time):
		return "it has a word such as n/a in place of a value; list that word under the table's file setting nulls, " +
			"or use TRY_CAST"
	case d.affix && t.IsNumber():
		return "it has a sign such as % or < beside a number; take the sign off with replace, then CAST"
	}
	return ""
}

const identifierHazard = "it holds dotted identifiers, such as versions; sort by their parts with split_part, " +
	"or CAST it to VARCHAR to sort it as text"

// A textSample recognises a text column that is mostly numbers, dates or times.
type textSample struct {
	valueCount, numberCount int
	dateCount               int  // of dates and times whose text order is not their order
	hasCodes                bool // such as 0171
	// a bit for each length of an integer part; numbers of one length sort correctly as text
	widths uint64
}

// samplesInBlock values are enough to find a majority.
const samplesInBlock = 16

// periodPattern matches months and quarters that do not start with their year.
var periodPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(?i)((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ /-]\d\d(\d\d)?|(q[1-4][ ` +
			`/-]|[01]?\d[/.-])(19|20)\d\d)$`)
})

func (s *textSample) add(c record.Cell) {
	const maxUnitLength, maxValueLength = 4, 64
	text, ok := c.TypedText()
	if !ok || isPlaceholder(text) {
		return
	}
	if s.valueCount++; len(text) > maxValueLength {
		return
	}
	number := strings.TrimLeft(text, "<>=~≈≤≥ ")
	if unitless := strings.TrimRightFunc(number,
		func(r rune) bool { return !unicode.IsDigit(r) }); !textparse.IsNumber(number) &&
		utf8.RuneCountInString(strings.TrimSpace(number[len(unitless):])) <= maxUnitLength {
		number = unitless // as in 12 kg or 1.5M
	}
	n, ok := textparse.ParseNumber(number, '.')
	if !ok {
		n, ok = textparse.ParseNumber(number, ',')
	}
	_, isISODate := textparse.ReadISODate(text)
	switch {
	case ok && n.Negative:
		s.numberCount, s.widths = s.numberCount+1, math.MaxUint64
	case ok:
		s.numberCount, s.widths = s.numberCount+1, s.widths|1<<min(n.IntegerDigits(), 63)
		s.hasCodes = s.hasCodes || n.CodeLike || n.Spaced && n.Fraction == "" && number == text
	case isISODate, len(text) >= len("00:00") && text[2] == ':' && swar.IsDigit(text[len(text)-1]):
	case textparse.IsDateOrTime(text) || swar.IsDigit(text[len(text)-1]) && periodPattern().MatchString(text):
		s.dateCount++
	}
}

func (s *textSample) merge(later textSample) {
	s.valueCount, s.numberCount = s.valueCount+later.valueCount, s.numberCount+later.numberCount
	s.dateCount, s.hasCodes, s.widths = s.dateCount+later.dateCount, s.hasCodes || later.hasCodes, s.widths|later.widths
}

func (s textSample) sortHazard() string {
	if 2*s.dateCount > s.valueCount || 2*s.numberCount > s.valueCount && !s.hasCodes && bits.OnesCount64(s.widths) > 1 {
		return "most of it is numbers or dates, with units or among other text; convert it with TRY_CAST or " +
			"try_strptime, " +
			"or CAST it to VARCHAR to sort it as text"
	}
	return ""
}

// IsSortHazard reports whether most of a sample of a text column is numbers or dates that sort wrongly as text.
func IsSortHazard(values []string) bool {
	var sample textSample
	for _, value := range values {
		sample.add(record.Cell{Text: value, Kind: record.TextCell})
	}
	return sample.sortHazard() != ""
}
