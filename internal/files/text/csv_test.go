package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	header = "id,name,amount,day\n"
	rows   = "1,Zoë,1234.50,2024-01-15\n2,\"Lee, Jo\",-0.25,2024-02-03\n3,,7.00,NULL\n"
	clean  = header + rows
	read   = "id BIGINT: 1|2|3\nname VARCHAR: Zoë|Lee, Jo|∅\namount DECIMAL(18,2): 1234.5|-0.25|7\nday DATE: 2024-01-15|2024-02-03|∅"
)

func encoded(t *testing.T, as encoding.Encoding, content string) string {
	content, err := as.NewEncoder().String(content)
	require.NoError(t, err)
	return content
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	semicolons := replace(", ", ", ", ",", ";")
	for name, content := range map[string]string{
		"clean":                 clean,
		"CRLF":                  replace("\n", "\r\n"),
		"CR":                    replace("\n", "\r"),
		"no last line end":      strings.TrimSpace(clean),
		"byte-order mark":       "\ufeff" + clean,
		"UTF-16LE with tabs":    encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), replace(", ", ", ", ",", "\t")),
		"UTF-16BE":              encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"gzip":                  zipped(t, "\ufeff"+header) + zipped(t, rows),
		"semicolons":            semicolons,
		"bars":                  replace(", ", ", ", ",", "|"),
		"sep line":              "sep=;\r\n" + semicolons,
		"German":                strings.NewReplacer("1234.50", "1.234,50", ".", ",", "2024-01-15", "15.01.2024", "2024-02-03", "03.02.2024").Replace(semicolons),
		"American":              replace("1234.50", `"$1,234.50"`, "-0.25", "($0.25)", "2024-01-15", "1/15/2024", "2024-02-03", "2/3/2024"),
		"spaces":                replace(", ", ", ", ",", " , "),
		"all quoted":            `"id","name","amount","day"` + "\n" + `"1","Zoë","1234.50","2024-01-15"` + "\n" + `"2","Lee, Jo","-0.25","2024-02-03"` + "\n" + `"3","","7.00","NULL"`,
		"separate accents":      replace("ë", "e\u0308"),
		"blank rows":            "\n" + replace("\n2", "\n  \n,,,\n2") + ",,,\n\n",
		"trailing separator":    replace("\n", ",\n"),
		"only rows trail":       header + strings.ReplaceAll(rows, "\n", ",\n"),
		"title":                 "Sales\n" + clean,
		"padded title":          "Sales,,,\n,,,\n" + clean,
		"title with a comma":    "Sales, by day\n\n" + semicolons,
		"export details":        "# Exported: today, 10:00\n# By: finance\n" + clean,
		"details in two fields": "Account,Main\nFrom,2024-01-01\n\n" + clean,
		"group names":           "Who,,What,\n" + clean,
		"units":                 header + "-,,EUR,\n" + rows,
		"totals":                clean + "Total,,1241.25,\n",
		"totals above":          header + "Total,,1241.25,\n" + rows,
		"totals and more":       clean + "Total,,1241.25,\nAverage,,413.75,\n\nSource: finance,,,\nUnaudited\n",
		"Markdown fence":        "```csv\n" + clean + "```\n",
		"row count":             clean + "\n(3 rows affected)\n",
		"joined files":          replace("\n2", "\n"+header+"2"),
	} {
		assert.Equal(t, read, describe(openString(content, CSV, Options{})), name)
	}
}

func TestCSVLayouts(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n\"x \"\"y\"\"\r\nz\",5\" disk\n\" p \",\"NULL\"\n": "a VARCHAR: x \"y\"\r\nz| p \nb VARCHAR: 5\" disk|NULL",
		",value\n0,x\n1,y\n":                   "column1 BIGINT: 0|1\nvalue VARCHAR: x|y",
		"a,A,a_2, b\u00a0 c \n1,2,3,4\n":       "a BIGINT: 1\nA_3 BIGINT: 2\na_2 BIGINT: 3\nb c BIGINT: 4",
		"a,b,\nw,x,\n\ny,z,note\n":             "a VARCHAR: w|y\nb VARCHAR: x|z\ncolumn3 VARCHAR: ∅|note",
		"Title,,\na,b,\n1,x,note\n2,y,\n":      "a BIGINT: 1|2\nb VARCHAR: x|y\ncolumn3 VARCHAR: note|∅",
		"Title,\na,b\n1,\n2,\n":                "a BIGINT: 1|2\nb VARCHAR: ∅|∅",
		"a,b\n":                                "a VARCHAR: \nb VARCHAR: ",
		"#id,name\n1,x\n#2,y\n":                "#id VARCHAR: 1|#2\nname VARCHAR: x|y",
		"tags\nx\ny;z\nw\n":                    "tags VARCHAR: x|y;z|w",
		"n\n1\n\"\"\n\n2\n":                    "n BIGINT: 1|∅|2",
		"amount\n1,5\n2,25\n":                  "amount DECIMAL(18,2): 1.5|2.25",
		"net, EUR;tax, EUR\n1,5;2,5\n":         "net, EUR DECIMAL(18,1): 1.5\ntax, EUR DECIMAL(18,1): 2.5",
		"Plan,,\nregion,2023,2024\nEast,1,2\n": "region VARCHAR: East\n2023 BIGINT: 1\n2024 BIGINT: 2",
		"firm,sales\nShell,5\nTotal,7\n":       "firm VARCHAR: Shell|Total\nsales BIGINT: 5|7",
		"city,n\nOslo,5\nPune,7\nTotal,12\n":   "city VARCHAR: Oslo|Pune\nn BIGINT: 5|7",
		"size\nL\n38\n40\n":                    "size VARCHAR: L|38|40",
		"a,b\nx,1\nBob,\n":                     "a VARCHAR: x|Bob\nb BIGINT: 1|∅",
		"a,b\n1,\"x\nNote: y\"\n":              "a BIGINT: 1\nb VARCHAR: x\nNote: y",
		"a,b\nNA,NA\n1,2\n3,4\n":               "a VARCHAR: NA|1|3\nb VARCHAR: NA|2|4",
	} {
		assert.Equal(t, want, describe(openString(content, CSV, Options{})), content)
	}
}

func TestCSVFaultsNameTheLineAndNoValue(t *testing.T) {
	whole := zipped(t, clean)
	for content, want := range map[string]string{
		"":                                    "t: the file is empty",
		clean + "4,secret\n":                  "t: line 5 does not have the table's 4 fields but 2",
		"a,b\n1,secret,x\n2,secret,y\n":       "t: line 2 does not have the table's 2 fields but 3",
		"a,b\nx,secret,x\ny,secret,y\n":       "t: line 2 does not have the table's 2 fields but 3",
		"a,b\n\"x\ny\",1\n\"secret,2\n":       "t: line 4 has a quote that is never closed",
		"a,b\n1,\"say \"secret\" now\"\n":     "t: line 2 has a quote",
		"a,b\n1,x\n2,secret\xeb\n":            "t: line 3 holds bytes that are not valid text; set encoding",
		"a\x00,\x00b\x00":                     "t: line 1 holds bytes that are not valid text",
		"\xff\xfea\x00\n\x00\x00\xd8x\x00":    "t: line 2 holds bytes that are not valid text",
		"1,secret,2024-01-01\n2,x,2024-01-02": "t: line 1 looks like data, not column names; set header_row",
		clean + "Total,,99,\n":                "t: line 5 looks like a row of totals",
		whole[:len(whole)-6]:                  "t: it cannot be read to its end",
		strings.Repeat("a,", 16385):           "t: line 1 has more than the limit",
	} {
		_, err := openString(content, CSV, Options{})
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}

func TestCSVOptions(t *testing.T) {
	assert.Equal(t, read, describe(openString(encoded(t, charmap.Windows1252, clean), CSV, Options{Encoding: "Windows-1252"})))
	assert.Equal(t, read, describe(openString("w,x,y,z\r\n\r\n"+clean, CSV, Options{HeaderRow: 3})))
	assert.Equal(t, "a,b VARCHAR: x,y\nc BIGINT: 1",
		describe(openString("a,b^c\nx,y^1\n", CSV, Options{Separator: "^"})))
	assert.Equal(t, "column1 BIGINT: 1|2\ncolumn2 VARCHAR: x|y", describe(openString("1,x\n2,y\n", CSV, Options{HeaderRow: NoHeader})))
	assert.Contains(t, describe(openString(clean, CSV, Options{HeaderRow: 9})), "header_row is 9")
	for setting, options := range map[string]Options{
		"separator": {Separator: "\""}, "encoding": {Encoding: "morse"}, "date_order": {DateOrder: "dym"},
		"date_format": {DateFormat: "%Y%Q"}, "decimal_mark": {DecimalMark: ";"}, "header_row": {HeaderRow: -2},
		"totals": {Totals: "x"},
	} {
		assert.ErrorContains(t, options.Validate(), setting)
	}
}

func TestRawCSVAccountsForEveryLine(t *testing.T) {
	lines, err := describeRaw("Title\nid,city,\n007,\"a\nb\",\n1\n2,\"open,\n3,NULL,\n4,\"x\",\n5,\xff,\n6,a,b,c\n", CSV)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"3 id=007 city=a\nb", "7 id=3", "8 id=4 city=x",
		"5 <1> does not have the table'", `6 <2,"open,> has a quote that is neve`,
		"9 <5,\ufffd,> holds bytes that are not", "10 <6,a,b,c> does not have the table'",
	}, lines)

	lines, err = describeRaw("\n", CSV)
	require.NoError(t, err)
	assert.Empty(t, lines)
}
