package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

// ConvertSheet converts a sheet into compressed CSV in memory, a line for each row, and returns a store in which
// that has the workbook's name. An empty sheetName selects the only visible sheet with values.
func ConvertSheet(
	ctx context.Context, st store.Store, name, sheetName string, hasDecimalComma bool,
) (store.Store, error) {
	object, err := st.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	content, err := convertWorkbook(ctx, object, sheetName, hasDecimalComma)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return convertedStore{st, content}, nil
}

type convertedStore struct {
	store.Store
	content []byte
}

func (s convertedStore) Open(context.Context, string) (store.File, error) {
	return convertedFile{bytes.NewReader(s.content)}, nil
}

type convertedFile struct{ *bytes.Reader }

func (convertedFile) Close() error        { return nil }
func (convertedFile) Modified() time.Time { return time.Time{} }

func convertWorkbook(ctx context.Context, object store.File, sheetName string, hasDecimalComma bool) ([]byte, error) {
	book, err := readWorkbook(ctx, object)
	if err != nil {
		return nil, err
	}
	sheet, err := chooseSheet(book.sheets, sheetName)
	if err != nil {
		return nil, err
	}
	kindsByStyle, err := readStyles(book.stylesPart)
	if err != nil {
		return nil, fmt.Errorf("reading its styles: %w", err)
	}
	formatter := valueFormatter{isDate1904: book.isDate1904, hasDecimalComma: hasDecimalComma}
	if formatter.sharedStrings, err = readSharedStrings(ctx, book.sharedStringsPart); err != nil {
		return nil, fmt.Errorf("reading its shared strings: %w", err)
	}
	var content bytes.Buffer
	encoder, err := zstd.NewWriter(&content, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	cells, err := readCells(ctx, sheet, kindsByStyle)
	if err == nil {
		err = cells.writeCSV(ctx, formatter, csv.NewWriter(encoder))
	}
	if err := errors.Join(err, encoder.Close()); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", sheet.Name, err)
	}
	return content.Bytes(), nil
}

// writeCSV writes a record for each row up to the last that has a value.
func (s *sheetCells) writeCSV(ctx context.Context, formatter valueFormatter, out *csv.Writer) error {
	mergeBottoms := map[[2]int]int{} // by the column and row of the first cell
	for _, merge := range s.merges {
		if merge.left == merge.right {
			mergeBottoms[[2]int{merge.left, merge.top}] = merge.bottom
		}
	}
	fields, headers, hasNumber := make([]string, s.width), make([]string, s.width), make([]bool, s.width)
	repeatUntil := make([]int, s.width) // the last row to which a column's field extends
	for row, next := 1, 0; next < len(s.cells); row++ {
		for i := range fields {
			if row > repeatUntil[i] {
				fields[i] = ""
			}
		}
		for ; next < len(s.cells) && int(s.cells[next].row) == row; next++ {
			c := s.cells[next]
			i := int(c.column) - 1
			value, err := formatter.formatCell(s.rawValues.getString(next), c.kind)
			if bottom, isMerged := mergeBottoms[[2]int{i + 1, row}]; isMerged && err == nil {
				var isLabel bool
				if isLabel, err = isMergedLabel(c, value, headers[i]); isLabel {
					repeatUntil[i] = bottom
				}
			}
			if err != nil {
				return fmt.Errorf("row %d, column %d: %w", row, c.column, err)
			}
			if value != "" {
				fields[i] = value
			}
			if hasNumber[i] = hasNumber[i] || c.kind >= numberCell; !hasNumber[i] {
				headers[i] = value
			}
		}
		if err := cmp.Or(ctx.Err(), out.Write(fields)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
