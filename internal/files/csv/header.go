package csv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
)

// findHeader returns the index of the row above the first block of rows that agree in width and types.
func (s *shape) findHeader(rows []typedRow) (header int) {
	dataRowCount := 0 // consecutive, below a header that is not sparse
	for i := 1; i < len(rows) && dataRowCount < 2; i++ {
		a, current := s.compareRow(&rows[i]), s.compareRow(&rows[header])
		switch {
		case s.supersedes(rows[i:], &rows[header]):
			header, dataRowCount = i, 0
		case s.isDense(a) && a.wordCount == 0 && (s.isDense(current) || current.wordCount > 1):
			dataRowCount++
		default:
			dataRowCount = 0
		}
	}
	return header
}

// supersedes reports whether rows[0] is a better header than the earlier row current.
func (s *shape) supersedes(rows []typedRow, current *typedRow) bool {
	r := &rows[0]
	a, old := s.compareRow(r), s.compareRow(current)
	gain := s.countNames(r) - s.countNames(current)
	isSeparated := startsBlock(rows)
	isPreamble := isSeparated || current.startsWithHash() || current.isKeyValue()
	isLabelRow := a.isLabelRow() || s.isPeriodRow(rows)
	switch {
	case !a.fitsWidth || a.coverage == 0 || a.coverage == 1 && s.usedCount > 2:
		return false
	case isLabelRow && !old.fitsWidth && current.filledCount > s.width: // a header above short rows, or prose
		return isSeparated || a.wordCount == s.typedCount && old.wordCount < s.typedCount || hasProseCommas(current)
	case isLabelRow:
		isTitle := current.hasOnlyFirstField() && r.filledCount > 1
		return gain > 0 || !old.fitsWidth || gain == 0 && (isPreamble || isTitle || old.matchCount > 0)
	case current.hasOnlyFirstField() && s.usedCount > 1: // a title
		return gain > 0
	case s.looksLikeData(rows):
		return false
	}
	isSparse := 2*old.coverage <= s.usedCount && len(current.fields) == s.width
	return gain > 0 && (isSparse || isPreamble) || !old.fitsWidth && isPreamble
}

// startsBlock reports whether rows[0] follows a blank line and rows[1] does not.
func startsBlock(rows []typedRow) bool {
	return rows[0].afterBlank && len(rows) > 1 && !rows[1].afterBlank
}

func (r *typedRow) hasOnlyFirstField() bool { return r.filledCount == 1 && r.kinds[0] != emptyKind }

// hasProseCommas recognises a sentence that the separator has split: its first fields have several words.
func hasProseCommas(r *typedRow) bool {
	return strings.Count(r.fields[0].Text, " ") > 2 || r.startsWithHash() || strings.Contains(r.fields[0].Text, ": ")
}

// countNames scores a row as a header: one point for each column in use that it names, and one for each
// distinct name. An index column needs no name.
func (s *shape) countNames(r *typedRow) (points int) {
	names := map[string]bool{}
	for column, field := range r.fields[:min(len(r.fields), s.width)] {
		if s.kinds[column] != emptyKind && (field.Text != "" || column == 0) {
			points, names[field.Text] = points+1, true
		}
	}
	return points + len(names)
}

func parseYear(text string) (year int, ok bool) {
	year, err := strconv.Atoi(text)
	return year, err == nil && len(text) == 4 && year >= 1800 && year < 2200
}

// isPeriodRow recognises the header of a pivot table in rows[0]: evenly spaced years, or dates, above numbers.
func (s *shape) isPeriodRow(rows []typedRow) bool {
	var years []int
	dateCount := 0
	for column, kind := range rows[0].kinds[:min(len(rows[0].kinds), s.width)] {
		year, isYear := parseYear(rows[0].fields[column].Text)
		switch {
		case kind == dateKind && s.kinds[column] == numberKind:
			dateCount++
		case isYear:
			years = append(years, year)
		case kind.isTyped():
			return false
		}
	}
	for i := 1; i < len(years); i++ {
		if step := years[i] - years[i-1]; step == 0 || step != years[1]-years[0] || max(step, -step) > 10 {
			return false
		}
	}
	return dateCount > 1 || len(years) > 1
}

// looksLikeData reports whether rows[0] has a number or a date, and no text above a typed column.
// Years, and dates above numbers, are the names in a pivot table.
func (s *shape) looksLikeData(rows []typedRow) bool {
	r := &rows[0]
	if s.compareRow(r).wordCount > 0 {
		return false
	}
	for column, kind := range r.kinds {
		_, isYear := parseYear(r.fields[column].Text)
		if kind == numberKind && !isYear || kind == dateKind && column < s.width && s.kinds[column] == dateKind {
			return true
		}
	}
	return false
}

// checkHeader rejects a detected header that is data, or that has data or another table above it.
// firstLine is the line on which the sample starts.
func (c *candidate) checkHeader(firstLine int64) error {
	const hint = "looks like data, not column names; set header_row to the line of the names, or to -1 if there are " +
		"none"
	header, preamble := &c.rows[c.headerIndex], c.rows[:c.headerIndex]
	line, a := firstLine+int64(header.line), c.compareRow(header)
	switch rows := c.rows[c.headerIndex:]; {
	case c.looksLikeData(rows), c.typedCount == 0 && repeatsBelow(rows):
		return fmt.Errorf("line %d %s", line, hint)
	case c.hasAdjacentTables(rows):
		return fmt.Errorf("line %d starts several tables side by side; save each in a file of its own, "+
			"or set header_row to read them as one", line)
	case c.startsWithDetails(rows[1:]):
		return fmt.Errorf("line %d starts rows of text above the rows of numbers; "+
			"set header_row to the line of the column names", line)
	}
	for i := range preamble {
		r := &preamble[i]
		above := c.compareRow(r)
		isData := c.isDense(above) && above.matchCount > 0 && above.wordCount == 0 && !r.isKeyValue() &&
			!r.startsWithHash()
		if startsTable(preamble[i:], 2) || isData && i > 0 && startsTable(preamble[i-1:], 1) &&
			c.width == r.filledCount {
			return newSecondTableError(line)
		}
		if isData && !header.afterBlank && a.wordCount < 2 && !c.isPeriodRow(preamble[i:]) {
			return fmt.Errorf("line %d %s", firstLine+int64(r.line), hint)
		}
	}
	return nil
}

// repeatsBelow recognises a row of data in a table of text: a field of rows[0] recurs in its column, or is an email
// address as the one below it is.
func repeatsBelow(rows []typedRow) bool {
	for column, field := range rows[0].fields {
		repeatCount := 0
		for _, r := range rows[1:] {
			isRepeat := column < len(r.fields) && r.fields[column].Text == field.Text
			if isRepeat && r.fields[0].Text != rows[0].fields[0].Text && rows[0].kinds[column] == textKind {
				repeatCount++
			}
		}
		if repeatCount > 1 || len(rows) > 1 && column < len(rows[1].fields) && isEmail(field.Text) &&
			isEmail(rows[1].fields[column].Text) {
			return true
		}
	}
	return false
}

func isEmail(text string) bool {
	user, domain, _ := strings.Cut(text, "@")
	return user != "" && strings.Contains(domain, ".") && !strings.Contains(text, " ")
}

// hasAdjacentTables reports whether an empty column separates two groups of named columns, of which one ends early.
func (s *shape) hasAdjacentTables(rows []typedRow) bool {
	for gap := 2; gap < s.usedWidth-2 && len(rows) > 2; gap++ {
		if s.kinds[gap] != emptyKind || rows[0].getKind(gap) != emptyKind {
			continue
		}
		// The sides that a row fills must go from both, in the header, to one, and not back.
		const left, right = 1, 2
		sides := left | right
		for i, r := range rows {
			next := 0
			if len(r.fields) == s.width {
				next = min(countFilled(r.fields[:gap])/2, 1)*left | min(countFilled(r.fields[gap:])/2, 1)*right
			}
			if next&^sides != 0 || i < 2 && next != sides {
				return false
			}
			sides = cmp.Or(next, sides)
		}
		return sides != left|right
	}
	return false
}

// startsWithDetails recognises a table of one typed column below pairs of a key and a value, with no header between.
func (s *shape) startsWithDetails(body []typedRow) bool {
	const minDetailCount = 3
	words := map[string]bool{}
	for i := range body {
		if a := s.compareRow(&body[i]); a.matchCount > 0 {
			return len(words) >= minDetailCount &&
				!slices.ContainsFunc(body[i:], func(r typedRow) bool { return r.getKind(1) == textKind })
		} else if a.wordCount > 0 && s.usedWidth == 2 && body[i].getKind(1) == textKind {
			words[body[i].fields[1].Text] = true
		}
	}
	return false
}

func newSecondTableError(line int64) error {
	return fmt.Errorf("line %d starts a second table; save each table in a file of its own, "+
		"or set header_row to the header line of the last one", line)
}

// startsTable reports whether rows[0] has only names, one of them above a number in each of the next
// rowCount rows, which have its width.
func startsTable(rows []typedRow, rowCount int) bool {
	header := &rows[0]
	if len(rows) <= rowCount || header.filledCount < 2 || header.isKeyValue() || header.startsWithHash() ||
		slices.ContainsFunc(header.kinds, valueKind.isTyped) {
		return false
	}
	for column, kind := range header.kinds {
		if kind == textKind && !slices.ContainsFunc(rows[1:1+rowCount], func(r typedRow) bool {
			return len(r.fields) != len(header.fields) || r.kinds[column] != numberKind || r.isKeyValue()
		}) {
			return true
		}
	}
	return false
}

// isSubheader recognises units or descriptions below the header in rows[0]: text above typed columns that hold
// no other text. A row of data can have such text too, so the row must lack a key or label every typed column.
func (s *shape) isSubheader(rows []typedRow) bool {
	r := &rows[0]
	a := s.compareRow(r)
	if !a.isLabelRow() || !a.fitsWidth || s.width == 1 || len(rows) < 2 ||
		slices.ContainsFunc(r.kinds, valueKind.isTyped) {
		return false
	}
	hasKey, hasBrackets, names := false, false, map[string]bool{}
	for column, kind := range r.kinds[:min(len(r.kinds), s.width)] {
		switch text := r.fields[column].Text; {
		case kind != textKind:
		case !s.kinds[column].isTyped():
			hasKey = true
		case slices.ContainsFunc(rows[1:], func(below typedRow) bool {
			return below.getKind(column) == textKind && below.fields[column].Text == text
		}):
			return false
		default:
			names[text], hasBrackets = true, hasBrackets || strings.ContainsAny(text[:1], "([#")
		}
	}
	return !hasKey || hasBrackets || a.wordCount == s.typedCount && len(names) > 1 &&
		(len(names) > 2 || s.kinds[0].isTyped())
}

func validateHeader(text string, header *typedRow, isTranscoded bool) error {
	switch {
	case !record.IsText(text[header.start:header.end], isTranscoded):
		return errors.New(record.InvalidTextReason)
	case header.hasQuoteError:
		return errors.New("holds the column names, but has a stray quote; fix the line, or set quote or escape")
	case len(header.fields) > maxColumns:
		return fmt.Errorf("has more than the limit of %d columns", maxColumns)
	}
	return nil
}

// nameColumns takes the header's names, generates those that are missing and numbers those that repeat.
func (p *Parser) nameColumns(header []record.Cell) {
	written, useCounts := make(map[string]bool), make(map[string]int)
	for _, field := range header {
		written[record.NameKey(record.CleanName(field.Text))] = true
	}
	for i, field := range header {
		c := record.Column{Name: record.CleanName(field.Text)}
		if c.Unnamed = c.Name == ""; c.Unnamed {
			c.Name = "column" + strconv.Itoa(i+1)
		} else {
			p.RequiredWidth = i + 1
		}
		base, key := c.Name, record.NameKey(c.Name)
		if useCounts[key] > 0 || c.Unnamed && written[key] {
			for written[record.NameKey(c.Name)] {
				useCounts[key] = max(useCounts[key], 1) + 1
				c.Name = base + "_" + strconv.Itoa(useCounts[key])
			}
		}
		useCounts[key], written[record.NameKey(c.Name)] = max(useCounts[key], 1), true
		p.Columns, p.Header = append(p.Columns, c), append(p.Header, strings.Clone(field.Text))
	}
}

// isRule recognises the line of dashes that database clients and Markdown put below a header.
func isRule(line string) bool {
	return strings.Contains(line, "---") && strings.Trim(line, "-+|:,;\t \r\n") == ""
}
