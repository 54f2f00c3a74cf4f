package json

import (
	"math"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// indexBlock reports false, and adds nothing, unless each line is a sound object with the keys of the
// first in their order, and no value is nested.
func indexBlock(b record.Block, out *record.Batch) bool {
	g := &out.Index
	firstLine, _, _ := strings.Cut(b.Text, "\n")
	if strings.Count(firstLine, "{") != 1 || strings.Contains(firstLine, "[") {
		return false
	}
	g.IsJSON, g.Decode = true, decodeField
	rows, ok := g.FindEnds(b.Text, ',', b.HasSimpleQuotes || !b.IsIndexed && hasOnlySeparatingCommas(g, b.Text))
	if !ok || g.HasMultilineField {
		return false
	}
	width := (len(g.Ends) - 1) / rows
	if width > MaxKeys || len(g.Ends) != 1+rows*width {
		return false
	}
	closer := "}"
	if strings.HasSuffix(firstLine, "\r") {
		closer = "}\r"
	}
	g.Width, g.Escaped = width, strings.Contains(b.Text, `\`)
	if ok = readKeys(g, out); ok {
		g.Paddings[width-1].After = len(closer)
	}
	if !ok || !b.IsIndexed && !isValidBlock(g, closer+"\n") {
		g.Width, out.Columns = 0, out.Columns[:0]
		return false
	}
	out.UseIndex()
	return true
}

// hasOnlySeparatingCommas reports whether text has as many commas as it takes to separate the members of the first line
// in every line. If a string has one even so, isValidBlock finds a field that is no member.
func hasOnlySeparatingCommas(g *record.FieldIndex, text string) bool {
	_, ok := g.FindEnds(text[:strings.IndexByte(text, '\n')+1], ',', false)
	return ok && strings.Count(text, ",") == strings.Count(text, "\n")*(len(g.Ends)-2)
}

// readKeys takes the columns and their margins from the first row.
func readKeys(g *record.FieldIndex, out *record.Batch) bool {
	taken := make(map[string]bool, g.Width)
	g.Paddings = g.Paddings[:0]
	for i := range g.Width {
		s := scanner{text: g.Text[g.Ends[i]+1 : g.Ends[i+1]]}
		if i == 0 && !s.accept('{') {
			return false
		}
		key, ok := s.key()
		name := KeyName(key)
		if s.peek(); !ok || taken[record.NameKey(name)] {
			return false
		}
		taken[record.NameKey(name)], g.Paddings = true, append(g.Paddings, record.Padding{Before: s.at})
		out.AddColumn(name)
	}
	return true
}

// isValidBlock may say no to a block that is sound, which is then scanned.
func isValidBlock(g *record.FieldIndex, lineEnd string) bool {
	if swar.CountControls(g.Text) != g.Rows()*(len(lineEnd)-1) || g.Escaped && !hasPlainEscapes(g.Text) {
		return false
	}
	for at := g.Width; at < len(g.Ends); at += g.Width {
		if !strings.HasSuffix(g.Text[:g.Ends[at]+1], lineEnd) {
			return false
		}
	}
	quoted := g.Rows() * g.Width
	for column := range g.Width {
		n, ok := countStrings(g, column)
		if quoted += n; !ok {
			return false
		}
	}
	return strings.Count(g.Text, `"`) == 2*quoted // so no string has a quote but its own two
}

// countStrings checks the key and the value in each field of a column, but for what lies within a string.
func countStrings(g *record.FieldIndex, column int) (count int, ok bool) {
	text, ends, m := g.Text, g.Ends, g.Paddings[column]
	key := newKeyPrefix(text[ends[column]+1:][:m.Before], column)
	for at := uint(column); at+1 < uint(len(ends)); at += uint(g.Width) {
		start, end := int(ends[at])+1, int(ends[at+1])-m.After
		if start+m.Before >= end {
			return 0, false
		}
		ok = key.starts(text[start:])
		switch value := text[start+m.Before : end]; {
		case !ok:
		case value[0] == '"':
			count, ok = count+1, len(value) > 1 && value[len(value)-1] == '"'
		case len(value) > 8 || end < 8 || !isPlainNumber(swar.Load64(text[end-8:end]), len(value)):
			s := scanner{text: value}
			scanned, sound := s.value(1, nil)
			ok = sound && s.at == len(value) && value[0] > ' ' && scanned.Kind <= record.NumberCell
		}
		if !ok {
			return 0, false
		}
	}
	return count, true
}

// isPlainNumber reports whether the last n bytes of a word are digits, with at most a point between two, and no
// leading zero.
func isPlainNumber(word uint64, n int) bool {
	const point = '.' * swar.LowBits
	word >>= (64 - 8*n) & 63
	inside := uint64(math.MaxUint64) >> ((64 - 8*n) & 63)
	others := swar.NonDigits(word) & inside
	misplaced := others&(others-1) | others&^(inside>>8&^0xff) | (word^point)&(others>>7*0xff)
	return misplaced == 0 && (byte(word) != '0' || n == 1 || others == 0x8000)
}

// hasPlainEscapes reports whether every escape is sound, and none is of a quote.
func hasPlainEscapes(text string) bool {
	for {
		_, rest, found := strings.Cut(text, `\`)
		switch {
		case !found:
			return true
		case len(rest) > 4 && rest[0] == 'u' && strings.Trim(rest[1:5], "0123456789abcdefABCDEF") == "",
			rest != "" && strings.IndexByte(`\/bfnrt`, rest[0]) >= 0:
			text = rest[1:]
		default:
			return false
		}
	}
}

func decodeField(field string, _ bool) record.Cell {
	value, _ := (&scanner{text: field}).value(1, nil)
	return value
}
