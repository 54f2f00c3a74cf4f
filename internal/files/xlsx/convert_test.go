package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// convertToText returns the CSV of a workbook's only sheet.
func convertToText(t testing.TB, workbook []byte) (string, error) {
	compressed, err := convertWorkbook(t.Context(), convertedFile{bytes.NewReader(workbook)}, "", false)
	if err != nil {
		return "", err
	}
	decoder, err := zstd.NewReader(bytes.NewReader(compressed), zstd.WithDecoderConcurrency(1))
	require.NoError(t, err)
	defer decoder.Close()
	text, err := io.ReadAll(decoder)
	return string(text), err
}

func saveWorkbook(t testing.TB, workbook *excelize.File) []byte {
	buffer, err := workbook.WriteToBuffer()
	require.NoError(t, err)
	return buffer.Bytes()
}

// replacePart returns a workbook in which one part has other content.
func replacePart(t testing.TB, workbook []byte, name, content string) []byte {
	reader, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	require.NoError(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range reader.File {
		if part.Name != name {
			require.NoError(t, writer.Copy(part))
		}
	}
	part, err := writer.CreateHeader(&zip.FileHeader{Name: name})
	require.NoError(t, err)
	_, err = io.WriteString(part, content)
	require.NoError(t, errors.Join(err, writer.Close()))
	return out.Bytes()
}

const sheetPart = "xl/worksheets/sheet1.xml"

func TestValuesFollowTheirCellStyle(t *testing.T) {
	for _, c := range []struct {
		value    any
		style    excelize.Style
		expected string
	}{
		{45351, excelize.Style{NumFmt: 14}, "2024-02-29"},
		{45351.75, excelize.Style{CustomNumFmt: new(`[$-407]d\.\ mmm\ yy;@`)}, "2024-02-29 18:00:00"},
		{45351, excelize.Style{CustomNumFmt: new("mmmm")}, "2024-02-29"},
		{1, excelize.Style{NumFmt: 14}, "1900-01-01"},
		{0.4375, excelize.Style{NumFmt: 20}, "10:30:00"},
		{1.5, excelize.Style{NumFmt: 46}, "36:00:00"},
		{1234.5678, excelize.Style{CustomNumFmt: new(`#,##0 "days";[Red]\-0`)}, "1234.5678"},
		{0.05, excelize.Style{NumFmt: 9}, "0.05"},
		{171, excelize.Style{CustomNumFmt: new("00000")}, "00171"},
		{0.30000000000000004, excelize.Style{}, "0.3"},
		{true, excelize.Style{}, "true"},
		{"007", excelize.Style{NumFmt: 14}, "007"},
	} {
		workbook := excelize.NewFile()
		style, err := workbook.NewStyle(&c.style)
		require.NoError(t, errors.Join(err, workbook.SetCellValue("Sheet1", "A1", c.value),
			workbook.SetCellStyle("Sheet1", "A1", "A1", style)))
		actual, err := convertToText(t, saveWorkbook(t, workbook))
		require.NoError(t, err)
		assert.Equal(t, c.expected+"\n", actual)
	}
}

func TestRowsKeepTheirPositionsAndMergedLabels(t *testing.T) {
	workbook := excelize.NewFile()
	require.NoError(t, errors.Join(
		workbook.SetSheetRow("Sheet1", "B3", &[]any{"North", 1, 5}), workbook.SetSheetRow("Sheet1", "C4", &[]any{2}),
		workbook.SetSheetRow("Sheet1", "C6", &[]any{3}),
		workbook.MergeCell("Sheet1", "B3", "B4"), workbook.MergeCell("Sheet1", "D3", "D4")))
	actual, err := convertToText(t, saveWorkbook(t, workbook))
	require.NoError(t, err)
	assert.Equal(t, ",,,\n,,,\n,North,1,5\n,North,2,\n,,,\n,,3,\n", actual)
}

func TestMergedNumbersRepeatOnlyAsLabels(t *testing.T) {
	for _, c := range []struct {
		header, column string
		value          any
		expected       string // the merged column's field in the second row, or an error
	}{
		{"Amount", "A", 100, ""},
		{"Freight", "A", 12.5, ""},
		{"Freight", "B", 12, ""},
		{"Sales per year", "A", 2024, ""},
		{"Fiscal year", "A", 2024, "2024"},
		{"Order No.", "B", 17, "17"},
		{"CustomerID", "A", 17, "17"},
		{"Freight", "A", 12, "row 2, column 1: an integer is merged"},
	} {
		workbook := excelize.NewFile()
		require.NoError(t, errors.Join(
			workbook.SetCellValue("Sheet1", c.column+"1", c.header),
			workbook.SetCellValue("Sheet1", c.column+"2", c.value),
			workbook.SetSheetCol("Sheet1", "C1", &[]any{"item", "x", "y"}),
			workbook.MergeCell("Sheet1", c.column+"2", c.column+"3")))
		actual, err := convertToText(t, saveWorkbook(t, workbook))
		if strings.HasPrefix(c.expected, "row") {
			assert.ErrorContains(t, err, c.expected)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, c.expected, strings.Trim(strings.Split(actual, "\n")[2], ",y"), c.header)
	}
}

func TestStringsAreJoinedAndUnescaped(t *testing.T) {
	workbook := replacePart(t, saveWorkbook(t, excelize.NewFile()), "xl/sharedStrings.xml", `<sst><si><t/></si>
		<si><r><t xml:space="preserve">Net </t></r> <r><rPr><b/></rPr><t>sales</t></r></si>
		<si><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></si><si><t>a_x0009_b_x005F_x0009_</t></si></sst>`)
	actual, err := convertToText(t, replacePart(t, workbook, sheetPart, `<worksheet><sheetData><row>
		<c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c><c t="s"><v>3</v></c>
		<c t="inlineStr"><is><t>R&amp;D</t></is></c><c t="str"><f>A1</f><v>text</v></c><c t="e"><v>#N/A</v></c>
		</row></sheetData></worksheet>`))
	require.NoError(t, err)
	assert.Equal(t, ",Net sales,東京,a\tb_x0009_,R&D,text,#N/A\n", actual)
}

func TestDatesFollowTheWorkbookEpoch(t *testing.T) {
	workbook := excelize.NewFile()
	style, err := workbook.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, errors.Join(err, workbook.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}),
		workbook.SetCellValue("Sheet1", "A1", 43889), workbook.SetCellStyle("Sheet1", "A1", "A1", style)))
	actual, err := convertToText(t, saveWorkbook(t, workbook))
	require.NoError(t, err)
	assert.Equal(t, "2024-02-29\n", actual)
}

func TestInvalidWorkbooksAreRefused(t *testing.T) {
	empty := saveWorkbook(t, excelize.NewFile())
	const end = "</sheetData></worksheet>"
	for rows, expected := range map[string]string{
		`<row r="2"><c r="B2"><f>1+1</f><v/></c></row>` +
			end: "formula in row 2, column 2 has no stored result",
		`<row><c><v>1</v></c></row><row><c><v>2`:                      "XML syntax error",
		`<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>` + end: "more than the limit",
		`<row><c t="s"><v>9</v></c></row>` + end:                      "row 1, column 1: the cell refers to none",
		end:                                                           "no visible sheet",
	} {
		_, err := convertToText(t, replacePart(t, empty, sheetPart, "<worksheet><sheetData>"+rows))
		assert.ErrorContains(t, err, expected)
	}
	_, err := convertToText(t, []byte("a,b\n"))
	assert.ErrorContains(t, err, "not an xlsx workbook")

	var bomb bytes.Buffer
	writer := zip.NewWriter(&bomb)
	_, err = writer.CreateRaw(&zip.FileHeader{Name: sheetPart, UncompressedSize64: maxUnzippedSize + 1})
	require.NoError(t, errors.Join(err, writer.Close()))
	_, err = convertToText(t, bomb.Bytes())
	assert.ErrorContains(t, err, "exceeds the limit of 1024 MB")
}

func FuzzSheet(f *testing.F) {
	empty := saveWorkbook(f, excelize.NewFile())
	f.Add(`<row r="2"><c r="B2" s="0"><v>1.5</v></c><c t="inlineStr"><is><t>x</t></is></c></row></sheetData>` +
		`<mergeCells><mergeCell ref="C2:C3"/></mergeCells>`)
	f.Fuzz(func(t *testing.T, rows string) {
		_, _ = convertToText(t, replacePart(t, empty, sheetPart, "<worksheet><sheetData>"+rows+"</worksheet>"))
	})
}
