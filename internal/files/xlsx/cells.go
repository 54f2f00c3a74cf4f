package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// The dimensions of a worksheet in Excel.
const (
	maxRowCount    = 1 << 20
	maxColumnCount = 1 << 14
)

// A cellKind says how to convert a cell's raw value.
type cellKind uint8

const (
	textCell       cellKind = iota
	sharedTextCell          // the raw value is an index into the shared strings
	booleanCell
	numberCell
	dateCell
	timeCell
	durationCell
	paddedCell // an integer with leading zeros; kinds above it have one more digit each
)

// A cell has a value. Rows and columns are numbered from 1.
type cell struct {
	row    int32
	column uint16
	kind   cellKind
}

// A cellRange is a rectangle of cells.
type cellRange struct{ left, top, right, bottom int }

// sheetCells is the content of a worksheet. It is buffered because the merged ranges follow the cells in the XML.
type sheetCells struct {
	cells     []cell // in row-major order
	rawValues stringList
	width     int
	merges    []cellRange // those of more than one row
}

// A cellScanner builds sheetCells from XML tokens.
type cellScanner struct {
	sheetCells
	kindsByStyle                []cellKind
	row, column                 int
	kind                        cellKind
	hasFormula, isStringFormula bool
	err                         error
}

func readCells(ctx context.Context, sheet Sheet, kindsByStyle []cellKind) (*sheetCells, error) {
	s := &cellScanner{kindsByStyle: kindsByStyle}
	err := forEachToken(ctx, sheet.part, func(token xml.Token) bool {
		s.rawValues.addToken(token)
		switch token := token.(type) {
		case xml.StartElement:
			s.startElement(token)
		case xml.EndElement:
			if token.Name.Local == "c" {
				s.endCell()
			}
		}
		return s.err == nil
	})
	return &s.sheetCells, cmp.Or(err, s.err)
}

func getAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// parseReference parses a reference such as "AB12". An invalid coordinate is returned as 0.
func parseReference(reference string) (column, row int) {
	letters := strings.TrimRight(reference, "0123456789")
	row, _ = strconv.Atoi(reference[len(letters):])
	for _, letter := range strings.ToUpper(strings.Trim(letters, "$")) {
		if column = column*26 + int(letter-'A') + 1; letter < 'A' || letter > 'Z' || column > maxColumnCount {
			return 0, row
		}
	}
	return column, row
}

func (s *cellScanner) startElement(element xml.StartElement) {
	switch element.Name.Local {
	case "row":
		previous := s.row
		if s.row, s.column = s.row+1, 0; getAttribute(element, "r") != "" {
			s.row, _ = strconv.Atoi(getAttribute(element, "r"))
		}
		if s.row <= previous || s.row > maxRowCount {
			s.err = fmt.Errorf("the row after row %d has an invalid number", previous)
		}
	case "c":
		s.startCell(element)
	case "f":
		s.hasFormula = true
	case "mergeCell":
		first, last, _ := strings.Cut(getAttribute(element, "ref"), ":")
		left, top := parseReference(first)
		if right, bottom := parseReference(last); min(left, top, right) > 0 && bottom > top {
			s.merges = append(s.merges, cellRange{left, top, right, bottom})
		}
	}
}

func (s *cellScanner) startCell(element xml.StartElement) {
	previous := s.column
	if s.column++; getAttribute(element, "r") != "" {
		s.column, _ = parseReference(getAttribute(element, "r"))
	}
	if s.row == 0 || s.column <= previous || s.column > maxColumnCount {
		s.err = fmt.Errorf("row %d has a cell with an invalid reference", s.row)
	}
	cellType := getAttribute(element, "t")
	s.kind, s.hasFormula, s.isStringFormula = textCell, false, cellType == "str"
	switch cellType {
	case "", "n":
		s.kind = numberCell
		if style, _ := strconv.Atoi(getAttribute(element, "s")); style >= 0 && style < len(s.kindsByStyle) {
			s.kind = s.kindsByStyle[style]
		}
	case "s":
		s.kind = sharedTextCell
	case "b":
		s.kind = booleanCell
	}
}

func (s *cellScanner) endCell() {
	if !s.rawValues.hasPendingText() {
		if s.hasFormula && !s.isStringFormula {
			s.err = fmt.Errorf("the formula in row %d, column %d has no stored result; "+
				"open the workbook in a spreadsheet program and save it", s.row, s.column)
		}
		return
	}
	if s.width = max(s.width, s.column); int64(s.width)*int64(s.row) > maxCellCount {
		s.err = fmt.Errorf("its values span more than the limit of %d cells", maxCellCount)
	} else if s.column == 0 {
		s.err = fmt.Errorf("row %d is nested in a cell", s.row)
	}
	s.rawValues.endString()
	s.cells = append(s.cells, cell{int32(s.row), uint16(s.column), s.kind})
}
