package csv

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/swar"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// A TotalsMode says what becomes of rows of totals.
type TotalsMode uint8

// The modes.
const (
	DetectTotals TotalsMode = iota // drop the table's total, and reject a row that may be a total
	KeepTotals
	DropTotals
)

// Sums show a total in any language. These labels only add evidence, which the fast path can test on every row.
var (
	isPlainLabel = compileLazily(
		`(grand |sub-?)?totals?|total général|sum|(zwischen)?summe|gesamt(summe|ergebnis)?|totale|totaal`)
	isStatisticLabel = compileLazily(`average|avg|mean|median|count|min|max|minimum|maximum`)
	isNamedLabel     = compileLazily(`(grand |sub-?)?totals?[ :(].*|.* (sub-?)?total`)
)

func compileLazily(pattern string) func(text string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?i)(" + pattern + ") ?:?$") })
	return func(text string) bool { return compiled().MatchString(text) }
}

// labelColumnCount bounds the column of a label that follows the names of its groups, as in North,Subtotal,500.
const labelColumnCount = 3

func isTotalsLabel(text string) bool {
	const lowerCase = 0x20
	if len(text) < len("sum") {
		return false
	}
	switch string([]byte{text[0] | lowerCase, text[1] | lowerCase, text[2] | lowerCase}) {
	case "tot", "gra", "sub", "sum", "zwi", "ges":
		return isNamedLabel(text) || isPlainLabel(text)
	}
	return endsInTotal(text) && isNamedLabel(text)
}

func endsInTotal(text string) bool {
	const otal, tal, lowerCase = 'o' | 't'<<8 | 'a'<<16 | 'l'<<24, 't' | 'a'<<8 | 'l'<<16 | ':'<<24, 0x20202020
	if len(text) < len("total") {
		return false
	}
	end := swar.Load32(text[len(text)-4:]) | lowerCase
	return end == otal || end == tal
}

// findLabel returns the label of a row of totals that has no other text after it, or "".
func (p *Parser) findLabel(batch *record.Batch, row int) string {
	isFirst := true
	for column := range min(p.RequiredWidth, max(labelColumnCount, p.RequiredWidth-1)) {
		text := batch.GetText(column, row)
		if (isFirst || endsInTotal(text)) && isTotalsLabel(text) {
			hasNumber := false
			for column++; column < p.RequiredWidth; column++ {
				kind := classifyValue(batch.GetText(column, row), p.options.Nulls)
				if hasNumber = hasNumber || kind == numberKind; kind == textKind || kind == dateKind {
					return ""
				}
			}
			if !hasNumber {
				return ""
			}
			return text
		}
		if isFirst = isFirst && (text == "" || text == "-"); !isFirst && column+1 >= labelColumnCount {
			break
		}
	}
	return ""
}

// summarizeRow returns what the classifier needs of a row. It stores the row's numbers in the given slice.
func (p *Parser) summarizeRow(batch *record.Batch, row int, numbers []float64) rowSummary {
	label := p.findLabel(batch, row)
	s := rowSummary{numbers: numbers, hasLabel: label != "", hasPlainLabel: label != "" && isPlainLabel(label)}
	textCount := 0
	s.categoryColumn = -1
	for column := range numbers {
		text, kind := batch.GetText(column, row), emptyKind
		if column < p.width {
			kind = p.kinds[column]
		}
		if column < labelColumnCount {
			if s.keyHashes[column] = xxhash.Sum64String(text); text == label && strings.EqualFold(label, "total") {
				s.categoryColumn = column
			}
		}
		switch numbers[column] = textparse.ParseFloatOrNaN(text, p.options.DecimalMark); {
		case !math.IsNaN(numbers[column]):
		case text == "" || text == "-":
			s.hasGap, s.lacksKey = s.hasGap || kind != emptyKind, s.lacksKey || column == 0 && kind != emptyKind
		case kind == textKind:
			textCount, s.hasStatisticLabel = textCount+1, textCount == 0 && len(text) <= len("maximum :") &&
				isStatisticLabel(text)
		case kind == dateKind && classifyValue(text, nil) == dateKind:
			s.hasKey = true
		case kind.isTyped() && column == 0:
			s.hasWordAsKey = classifyValue(text, p.options.Nulls) == textKind
		}
	}
	s.lacksKey = s.lacksKey && textCount == 0
	s.hasKey = s.hasKey || textCount > 1 && !s.hasLabel
	return s
}

// maxAddendCount bounds the rows that a quick test adds.
const maxAddendCount = 1000

// mayEndInTotal is a quick test, on the last rows of a file, of whether reading it again could show a total.
func (p *Parser) mayEndInTotal(batch *record.Batch) bool {
	rowCount := len(batch.Lines)
	for row := max(rowCount-1-maxStatisticCount, 0); row < rowCount; row++ {
		s := p.summarizeRow(batch, row, make([]float64, p.RequiredWidth))
		if s.hasWordAsKey || rowCount < 2*maxStatisticCount {
			return true
		}
		for column, value := range s.numbers {
			var sum columnSum
			isRecord := s.hasKey || column > 0 && !math.IsNaN(s.numbers[0])
			for above := row - 1; above >= max(row-maxAddendCount, 0) && math.Abs(value) > 0; above-- {
				addend := textparse.ParseFloatOrNaN(batch.GetText(column, above), p.options.DecimalMark)
				if sum.add(addend); !isRecord && sum.count > 1 && sum.countMatchingDigits(value) > 1 {
					return true
				}
				if isRecord && math.Abs(sum.total) > 2*math.Abs(value) {
					break
				}
			}
			if sum.count > 0 && math.Abs(sum.total) <= 2*math.Abs(value) {
				return true
			}
		}
	}
	return false
}

// mayStartWithTotal is the same test on the first rows of a file.
func (p *Parser) mayStartWithTotal(batch *record.Batch) bool {
	if len(batch.Lines) == 0 {
		return false
	}
	s := p.summarizeRow(batch, 0, make([]float64, p.RequiredWidth))
	for column, value := range s.numbers {
		var sum columnSum
		for row := 1; row < min(len(batch.Lines), maxAddendCount) && sum.total <= maxRoundingFactor*value &&
			!s.hasKey; row++ {
			sum.add(textparse.ParseFloatOrNaN(batch.GetText(column, row), p.options.DecimalMark))
		}
		if sum.count > 1 && sum.min >= 0 && sum.total <= maxRoundingFactor*value {
			return true
		}
	}
	return false
}

// A totalsFinder classifies the rows of a file by their sums. That reads the file again, so it happens at most
// once, and only if a block has a row that may be a total.
type totalsFinder func() (map[int64]rowClass, error)

// unfilteredParser takes rows of totals for data.
type unfilteredParser struct{ *Parser }

func (p unfilteredParser) Parse(b record.Block, request record.Request, out *record.Batch) error {
	return p.split(b, request, out)
}

func newTotalsFinder(p *Parser, rescan Rescanner) totalsFinder {
	summarizeBlock := func(b record.Block) ([]rowSummary, error) {
		return record.WithBatch(unfilteredParser{p}, b, record.Request{},
			func(batch *record.Batch) ([]rowSummary, error) {
				rows, numbers := make([]rowSummary, len(batch.Lines)), make([]float64, len(batch.Lines)*p.RequiredWidth)
				for row, line := range batch.Lines {
					rows[row] = p.summarizeRow(batch, row, numbers[row*p.RequiredWidth:][:p.RequiredWidth])
					rows[row].line = b.Line + int64(line)
				}
				return rows, nil
			})
	}
	return sync.OnceValues(func() (map[int64]rowClass, error) {
		classifier := newTotalsClassifier(p.RequiredWidth)
		err := rescan(func(ctx context.Context, in *record.Stream) error {
			return record.ForEachBlock(ctx, in, p, summarizeBlock, func(rows []rowSummary) error {
				for i := range rows {
					classifier.addRow(&rows[i])
				}
				return nil
			})
		})
		return classifier.finish(), err
	})
}

// removeTotals moves a block's rows of totals from its rows to its malformed lines.
func (p *Parser) removeTotals(b record.Block, out *record.Batch) error {
	mode, isIndexed := p.options.Totals, out.Index.Width > 0 // an indexed block has no label
	if mode == KeepTotals {
		return nil
	}
	var labelledRows []int
	for row := 0; row < len(out.Lines) && !isIndexed; row++ {
		if p.findLabel(out, row) != "" {
			labelledRows = append(labelledRows, row)
		}
	}
	mayHaveTotal := len(labelledRows) > 0 || b.Last && p.mayEndInTotal(out) ||
		b.Line == p.firstLine && p.mayStartWithTotal(out)
	if mode == DetectTotals && !mayHaveTotal {
		return nil
	}
	classes, err := p.findTotals()
	if err != nil {
		return err
	}
	if mode == DetectTotals && b.Last {
		if line := findUnlabelledLine(classes); line < b.Line { // its block has been passed on as data
			return fmt.Errorf("line %d %s", line, record.TotalsReason)
		}
	}
	var removedRows []int
	for row, line := range out.Lines {
		_, hasLabel := slices.BinarySearch(labelledRows, row)
		if classes[b.Line+int64(line)] != dataRow || hasLabel && mode == DropTotals {
			removedRows = append(removedRows, row)
		}
	}
	if len(removedRows) == 0 {
		return nil
	}
	if isIndexed {
		out.Index.Width, out.Lines = 0, out.Lines[:0]
		if err := p.splitRows(b, true, out); err != nil {
			return err
		}
	}
	remaining := removedRows
	for r := range p.parseRows(b.Text, 0) {
		if len(remaining) == 0 || r.line != out.Lines[remaining[0]] {
			continue
		}
		if line := b.Line + int64(r.line); mode == DropTotals || classes[line] == totalRow {
			out.Skip(line, b.Text[r.start:r.end], record.TotalsReason)
		} else {
			out.Reject(line, b.Text[r.start:r.end], record.TotalsReason)
		}
		remaining = remaining[1:]
	}
	out.DropRows(removedRows)
	return nil
}

// findUnlabelledLine returns the first line of a subtotal that only sums show.
func findUnlabelledLine(classes map[int64]rowClass) int64 {
	first := int64(math.MaxInt64)
	for line, class := range classes {
		if class == unlabelledSubtotalRow {
			first = min(first, line)
		}
	}
	return first
}
