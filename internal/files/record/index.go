package record

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// A FieldIndex is a block whose records all have the same fields, as nearly all blocks of CSV and of flat
// JSON Lines do. It holds only where the fields end, and makes a column's cells when they are asked for.
type FieldIndex struct {
	Text              string
	Width             int     // 0 if the index is not in use
	Ends              []int32 // -1, then the place of each separator and line feed
	Paddings          []Padding
	Lines             []int32 // on which each row starts
	HasMultilineField bool    // some value has a line break
	HasSimpleQuotes   bool    // see FindEnds
	IsJSON            bool
	Escaped           bool // some field has a doubled quote or, in JSON, a backslash
	// Decode converts a field, as it is written, to its cell.
	Decode  func(field string, escaped bool) Cell
	scratch []Cell
}

// A Padding is the bytes around the value in each field of a column: a JSON key, and the closing brace.
type Padding struct{ Before, After int }

func (g *FieldIndex) Rows() int { return (len(g.Ends) - 1) / g.Width }

// UseIndex gives the records the rows of their index.
func (r *Batch) UseIndex() {
	g := &r.Index
	r.Lines = slices.Grow(r.Lines, g.Rows())[:g.Rows()]
	line := int32(0)
	for row := range r.Lines {
		if r.Lines[row], line = line, line+1; g.HasMultilineField {
			line += int32(strings.Count(g.Text[g.Ends[row*g.Width]+1:g.Ends[(row+1)*g.Width]], "\n"))
		}
	}
	g.Lines = r.Lines
}

// FindEnds counts the records. It gives up at a CR without its LF, an open quote at the end, or a stray quote in CSV.
// With hasSimpleQuotes, the caller knows or will verify that no quotes enclose a separator, a line feed or a quote, so
// the text is searched only for the first two.
func (g *FieldIndex) FindEnds(text string, separator byte, hasSimpleQuotes bool) (rows int, ok bool) {
	feeds := strings.Count(text, "\n")
	if !strings.HasSuffix(text, "\n") || countLoneReturns(text) > 0 {
		return 0, false
	}
	var q QuoteState
	places, innerFeeds := append(g.Ends[:0], -1), 0
	hasQuotes, innerEnds := !hasSimpleQuotes && strings.Contains(text, `"`), uint64(0)
	for at := 0; at < len(text) && !q.Stray; at += swar.WindowSize {
		window := swar.WindowAt(text, at)
		ends := swar.MaskOf(window, separator, '\n')
		if hasQuotes {
			quotes := swar.MaskOf(window, '"', '"')
			within := q.Within(quotes)
			if !g.IsJSON {
				q.Check(window, ends, quotes, within)
			}
			for inner := ends & within; inner != 0; inner &= inner - 1 {
				if window[bits.TrailingZeros64(inner)] == '\n' {
					innerFeeds++
				}
			}
			ends, innerEnds = ends&^within, innerEnds|ends&within
		}
		places = swar.AppendPositions(places, ends, int32(at))
	}
	g.Text, g.Ends, g.Escaped, g.HasMultilineField = text, places, q.doubled, innerFeeds > 0
	g.HasSimpleQuotes = innerEnds == 0 && !q.doubled
	return feeds - innerFeeds, !q.Stray && q.open == 0
}

// IsBare reports a field that is its own value for certain.
func IsBare(field string) bool {
	return field != "" && field[0] > '"' && field[len(field)-1] > ' '
}

// cells returns the cells of a column, valid until the next call.
func (g *FieldIndex) cells(column int) []Cell {
	rows, m := g.Rows(), g.Paddings[column]
	g.scratch = slices.Grow(g.scratch[:0], rows)
	cells, text, ends, width := g.scratch[:rows], g.Text, g.Ends[column:], g.Width
	bare := TextCell
	if g.IsJSON {
		bare = NumberCell
	}
	for i := range cells {
		pair, c := ends[i*width:i*width+2], &cells[i]
		switch field := text[int(pair[0])+1+m.Before : int(pair[1])-m.After]; {
		case IsBare(field) && (field[0] <= '9' || !g.IsJSON && field != "NULL"):
			c.Text, c.Kind = field, bare
		case len(field) > 2 && field[len(field)-1] == '"' && !g.Escaped:
			c.Text, c.Kind = field[1:len(field)-1], TextCell
		default:
			value := g.DecodeField(field)
			c.Text, c.Kind = value.Text, value.Kind
		}
		c.Line = g.Lines[i]
	}
	return cells
}

func (g *FieldIndex) Field(row, column int) string {
	at, m := row*g.Width+column, g.Paddings[column]
	return g.Text[int(g.Ends[at])+1+m.Before : int(g.Ends[at+1])-m.After]
}

// textSize estimates the bytes of a column from some of its rows. It is never 0.
func (g *FieldIndex) textSize(column int) (size int) {
	const oneIn = 16
	for row := 0; row < g.Rows(); row += oneIn {
		size += oneIn * (len(g.Field(row, column)) + 1)
	}
	return size
}

// DecodeField converts a field of the index to its cell.
func (g *FieldIndex) DecodeField(field string) Cell { return g.Decode(field, g.Escaped) }
