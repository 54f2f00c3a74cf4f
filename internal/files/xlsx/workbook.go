// Package xlsx converts the sheets of Excel workbooks to CSV, so that they are read as any other report is.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

// Limits on a workbook.
const (
	maxUnzippedSize = 1 << 30
	maxPartSize     = 64 << 20 // of all parts but the sheets and the shared strings
	maxCellCount    = 1 << 27  // in the rectangle from A1 to a sheet's last value
)

// A Sheet is a worksheet that has values.
type Sheet struct {
	Name     string
	IsHidden bool
	isText   bool // as a cover or a read-me is
	part     *zip.File
}

// ListSheets returns a workbook's sheets in order. It reads only the start of each.
func ListSheets(ctx context.Context, st store.Store, name string) ([]Sheet, error) {
	object, err := st.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	book, err := readWorkbook(ctx, object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i := range book.sheets {
		book.sheets[i].part = nil // which refers to object
	}
	return book.sheets, nil
}

func openArchive(object store.File) (parts map[string]*zip.File, err error) {
	archive, err := zip.NewReader(object, object.Size())
	if err != nil {
		return nil, fmt.Errorf("it is not an xlsx workbook, or is encrypted; save it as .xlsx without a password: "+
			"%w", err)
	}
	parts = map[string]*zip.File{}
	var totalSize, inMemorySize uint64
	for _, part := range archive.File {
		name, size := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")),
			min(part.UncompressedSize64, maxUnzippedSize+1)
		if totalSize += size; !strings.HasPrefix(name, "xl/worksheets/sheet") && name != "xl/sharedstrings.xml" {
			inMemorySize += size
		}
		parts[name] = part
	}
	if totalSize > maxUnzippedSize || inMemorySize > maxPartSize {
		return nil, fmt.Errorf("unzipped, it exceeds the limit of %d MB, or of %d MB besides its cells; save the "+
			"sheet as CSV",
			maxUnzippedSize>>20, maxPartSize>>20)
	}
	return parts, nil
}

type relationships struct {
	List []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:",attr"`
		Target string `xml:",attr"`
	} `xml:"Relationship"`
}

// A workbook locates the parts of an archive. A part that the archive lacks is nil.
type workbook struct {
	sheets                        []Sheet
	stylesPart, sharedStringsPart *zip.File
	isDate1904                    bool
}

func readWorkbook(ctx context.Context, object store.File) (*workbook, error) {
	parts, err := openArchive(object)
	if err != nil {
		return nil, err
	}
	var related relationships
	var declared struct {
		Properties struct {
			IsDate1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := errors.Join(decodePart(parts["xl/workbook.xml"], &declared),
		decodePart(parts["xl/_rels/workbook.xml.rels"], &related)); err != nil {
		return nil, fmt.Errorf("it is not an xlsx workbook: %w", err)
	}
	book := &workbook{
		stylesPart: parts["xl/styles.xml"], sharedStringsPart: parts["xl/sharedstrings.xml"],
		isDate1904: declared.Properties.IsDate1904,
	}
	sheetParts := map[string]*zip.File{}
	for _, r := range related.List {
		target, isAbsolute := strings.CutPrefix(strings.ToLower(r.Target), "/")
		if !isAbsolute {
			target = path.Join("xl", target)
		}
		switch path.Base(r.Type) {
		case "worksheet":
			sheetParts[r.ID] = parts[target]
		case "styles":
			book.stylesPart = cmp.Or(parts[target], book.stylesPart)
		case "sharedStrings":
			book.sharedStringsPart = cmp.Or(parts[target], book.sharedStringsPart)
		}
	}
	for _, entry := range declared.Sheets {
		part, isWorksheet := sheetParts[entry.ID]
		if delete(sheetParts, entry.ID); !isWorksheet {
			continue
		}
		sheet := Sheet{Name: entry.Name, IsHidden: entry.State != "" && entry.State != "visible", part: part}
		if hasValues, err := sheet.inspectValues(ctx); err != nil {
			return nil, fmt.Errorf("sheet %q: %w", sheet.Name, err)
		} else if hasValues {
			book.sheets = append(book.sheets, sheet)
		}
	}
	return book, nil
}

var errMissingPart = errors.New("a part of the archive is missing")

func decodePart(part *zip.File, target any) error {
	return withDecoder(part, func(decoder *xml.Decoder) error { return decoder.Decode(target) })
}

func withDecoder(part *zip.File, use func(*xml.Decoder) error) error {
	if part == nil {
		return errMissingPart
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return use(xml.NewDecoder(content))
}

// forEachToken passes a part's XML tokens to visit until that returns false.
func forEachToken(ctx context.Context, part *zip.File, visit func(xml.Token) bool) error {
	const cancellationInterval = 4096
	return withDecoder(part, func(decoder *xml.Decoder) error {
		for count := 0; ; count++ {
			token, err := decoder.Token()
			if err == nil && count%cancellationInterval == 0 {
				err = ctx.Err()
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil || !visit(token) {
				return err
			}
		}
	})
}

// inspectValues reads until a row has two values. A sheet that has only a few rows of one value is text.
func (s *Sheet) inspectValues(ctx context.Context) (hasValues bool, err error) {
	const maxTextRowCount = 100
	rowCount, valueCount, isCounted := 0, 0, false
	s.isText = true
	err = forEachToken(ctx, s.part, func(token xml.Token) bool {
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "row":
			rowCount, valueCount = rowCount+min(valueCount, 1), 0
		case "c":
			isCounted = false
		case "v", "is", "f":
			if !isCounted {
				hasValues, isCounted, valueCount = true, true, valueCount+1
			}
		}
		s.isText = valueCount < 2 && rowCount <= maxTextRowCount
		return s.isText
	})
	return hasValues, err
}

// chooseSheet returns the named sheet or, for an empty name, the only visible one besides sheets of text.
func chooseSheet(sheets []Sheet, name string) (Sheet, error) {
	var visibleNames []string
	var chosen []Sheet
	for _, sheet := range sheets {
		if !sheet.IsHidden {
			visibleNames = append(visibleNames, fmt.Sprintf("%q", sheet.Name))
		}
		if name == "" && !sheet.IsHidden || strings.EqualFold(name, sheet.Name) {
			chosen = append(chosen, sheet)
		}
	}
	if len(chosen) > 1 {
		chosen = slices.DeleteFunc(chosen, func(sheet Sheet) bool { return sheet.isText })
	}
	switch list := strings.Join(visibleNames, ", "); {
	case len(chosen) == 1:
		return chosen[0], nil
	case list == "":
		return Sheet{}, errors.New("it has no visible sheet with values")
	case name != "":
		return Sheet{}, fmt.Errorf("it has no sheet %q with values, but %s", name, list)
	default:
		return Sheet{}, fmt.Errorf("it has the sheets %s; name one after the file's name and a dot, or set sheet", list)
	}
}
