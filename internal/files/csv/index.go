package csv

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// indexBlock is the fast path. It reports false, and adds no rows, if a line needs more than splitting.
func (p *Parser) indexBlock(b record.Block, out *record.Batch) bool {
	if p.hasHeadings || !p.isStandard() && strings.ContainsAny(b.Text, string([]byte{'"', p.quote, p.escape})) {
		return false
	}
	index, width := &out.Index, len(p.Columns)
	index.IsJSON, index.Decode = false, decodeField
	rowCount, ok := index.FindEnds(b.Text, p.separator, b.HasSimpleQuotes)
	if !ok || len(index.Ends) != 1+rowCount*width {
		return false
	}
	index.Width, index.Paddings = width, append(index.Paddings[:0], make([]record.Padding, width)...)
	if !b.IsIndexed && p.hasIrregularRow(index, rowCount) {
		index.Width = 0
		return false
	}
	out.UseIndex()
	return true
}

// hasIrregularRow looks for a line of another width, and for one that may be blank, a comment, the header again
// or a labelled total.
func (p *Parser) hasIrregularRow(index *record.FieldIndex, rowCount int) bool {
	header := ""
	if i := slices.IndexFunc(p.Header, func(name string) bool { return name != "" }); i >= 0 {
		header = p.Header[i]
	}
	var isIrregularStart [256]bool
	isIrregularStart['#'] = !p.hasHashValues && !p.options.NoComment
	if p.options.Comment != "" {
		isIrregularStart[p.options.Comment[0]] = true
	}
	seeksTotals := p.options.Totals != KeepTotals
	for row := range rowCount {
		ends := index.Ends[row*index.Width:][:index.Width+1]
		if index.Text[ends[index.Width]] != '\n' || isIrregularStart[index.Text[ends[0]+1]] {
			return true
		}
		first, i := "", 0
		for ; first == ""; i++ {
			if i == index.Width {
				return true
			}
			if first = index.Text[ends[i]+1 : ends[i+1]]; !record.IsBare(first) {
				first = index.DecodeField(first).Text
			}
		}
		if first == header || first == "-" || strings.HasPrefix(first, record.ByteOrderMark) ||
			seeksTotals && (first[0] > '9' || endsInTotal(first)) && isTotalsLabel(first) {
			return true
		}
		for ; seeksTotals && i < min(index.Width, labelColumnCount); i++ {
			if !swar.IsDigit(index.Text[ends[i+1]-1]) &&
				endsInTotal(index.DecodeField(index.Text[ends[i]+1:ends[i+1]]).Text) {
				return true
			}
		}
	}
	return false
}

// decodeField reads a field as dialect.parseRow does.
func decodeField(field string, hasEscapes bool) record.Cell {
	if field = strings.TrimSuffix(field, "\r"); strings.HasPrefix(field, `"`) {
		if field = field[1 : len(field)-1]; hasEscapes {
			field = strings.ReplaceAll(field, `""`, `"`)
		}
	} else if field = strings.Trim(field, " "); field == "NULL" {
		return record.Cell{Text: field}
	}
	if field == "" {
		return record.Cell{}
	}
	return record.Cell{Text: field, Kind: record.TextCell}
}
