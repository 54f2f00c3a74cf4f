package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// describeColumn reads values, parted by |, as a CSV file's one column.
func describeColumn(values string, options Options) string {
	if options.HeaderRow = 1; options.Separator == "" {
		options.Separator = ","
	}
	content := "v\n\"" + strings.ReplaceAll(values, "|", "\"\n\"") + "\"\n"
	return strings.TrimPrefix(describe(openString(content, CSV, options)), "v ")
}

func TestTypesComeFromAllValues(t *testing.T) {
	for values, want := range map[string]string{
		"1|-2|+3||9223372036854775807":             "BIGINT: 1|-2|3|∅|9223372036854775807",
		"-9223372036854775808|1234567890123456789": "BIGINT: -9223372036854775808|1234567890123456789",
		"12.0|3.0":                         "BIGINT: 12|3",
		"1|9223372036854775808":            "DECIMAL(38,0): 1|9223372036854775808",
		"1|2.50|.5|１２．５":                   "DECIMAL(18,2): 1|2.5|0.5|12.5",
		"1.23450E+03|-2.025E+01|1e-02":     "DECIMAL(18,2): 1234.5|-20.25|0.01",
		"59.913868|10.752245":              "DECIMAL(38,6): 59.913868|10.752245",
		"0.30000000000000004|1":            "DOUBLE: 0.30000000000000004|1",
		"1.000000000000000001":             "DECIMAL(38,18): 1.000000000000000001",
		"1.5|NaN|-inf|1e+300":              "DOUBLE: 1.5|NaN|-Inf|1e+300",
		"1,200|3":                          "BIGINT: 1200|3",
		"12,34,567.5|(5)|7-|−2|1'000":      "DECIMAL(18,1): 1234567.5|-5|-7|-2|1000",
		"1 234,5 €|2\u00a0000 €|-€3":       "DECIMAL(18,1): 1234.5|2000|-3",
		"1.234|1.234.567":                  "BIGINT: 1234|1234567",
		"True|FALSE":                       "BOOLEAN: true|false",
		"10:30:00|1:05:09 PM":              "TIME: 10:30:00.000000|13:05:09.000000",
		"2024/1/5|5 Jan 2024|Sept 5, 2024": "DATE: 2024-01-05|2024-01-05|2024-09-05",
		"01/02/2024|13/02/2024":            "DATE: 2024-02-01|2024-02-13",
		"01/02/24|1/13/99":                 "DATE: 2024-01-02|1999-01-13",
		"01.02.2024|05-FEB-24":             "DATE: 2024-02-01|2024-02-05",
		"1/1/2024":                         "DATE: 2024-01-01",
		"9999-12-31|2024-01-05T01:02:03.1234567|1/15/2024 12:05 AM":               "TIMESTAMP: 9999-12-31T00:00:00|2024-01-05T01:02:03.123456|2024-01-15T00:05:00",
		"2024-01-05T01:00:00+05:30|2024-01-05 01:00:00 UTC|2024-01-05 01:00-0100": "TIMESTAMP WITH TIME ZONE: 2024-01-04T19:30:00Z|2024-01-05T01:00:00Z|2024-01-05T02:00:00Z",
	} {
		assert.Equal(t, want, describeColumn(values, Options{}), values)
	}
}

func TestCodesStayText(t *testing.T) {
	for _, values := range []string{
		"12|0171", "1|NA", "+4712345678", "912 345 678", "12E3", "$1|€2", "1,23,4", "1.2.10", "5%", "NaN", "2:15", "1.", "-", "yes|no",
		"2024-02-30", "2024-01-05|7", "2024-01-05 25:00:00", "10.0.0.1", strings.Repeat("9", 39), "#N/A", "NULL",
	} {
		assert.Equal(t, "VARCHAR: "+values, describeColumn(values, Options{}))
	}
}

func TestDoubtNamesTheLineAndTheSetting(t *testing.T) {
	for _, c := range []struct {
		values     string
		separator  rune
		message    string
		settlement Options
		settled    string
	}{
		{"1/1/2024|01/02/2024", ',', "line 3 .* set date_order", Options{DateOrder: "mdy"}, "DATE: 2024-01-01|2024-01-02"},
		{"24/01/15", ',', "line 2 .* set date_order", Options{DateOrder: "ymd"}, "DATE: 2024-01-15"},
		{"13/1/2024|1/13/2024", ',', "line 2 puts the day first and line 3 does not", declare(sql.TypeOf(sql.Varchar)), "VARCHAR: 13/1/2024|1/13/2024"},
		{"7|1.234", ';', "line 3 .* set decimal_mark", Options{DecimalMark: ","}, "BIGINT: 7|1234"},
		{"1,234", '\t', "line 2 .* set decimal_mark", Options{DecimalMark: ","}, "DECIMAL(18,3): 1.234"},
		{"1.5|2,5", ';', "line 2 writes numbers with a decimal point and line 3", Options{DecimalMark: "."},
			"VARCHAR: 1.5|2,5"},
		{"1|#REF!", ',', "line 3 holds a spreadsheet's error", declare(sql.TypeOf(sql.Varchar)), "VARCHAR: 1|#REF!"},
		{"2024-01-01 01:00Z|2024-01-01 02:00", ',', "line 2 gives a time zone and line 3", declare(sql.TypeOf(sql.TimestampTZ)),
			"TIMESTAMP WITH TIME ZONE: 2024-01-01T01:00:00Z|2024-01-01T02:00:00Z"},
	} {
		assert.Regexp(t, `: t: column "v": `+c.message,
			describeColumn(c.values, Options{Separator: string(c.separator)}))
		c.settlement.Separator = string(c.separator)
		assert.Equal(t, c.settled, describeColumn(c.values, c.settlement))
	}
}

func TestOtherColumnsSettleADoubt(t *testing.T) {
	assert.Equal(t, "a DATE: 2024-02-01\nb DATE: 2024-12-25\nc BIGINT: 1234\nd DECIMAL(18,1): 2.5",
		describe(openString("a;b;c;d\n01/02/2024;25/12/2024;1.234;2,5\n", CSV, Options{})))
	assert.Regexp(t, `^a DECIMAL.* set decimal_mark.*\nb DECIMAL\(18,1\): 2.5$`, describe(openString("a,b\n1.234,\"2,5\"\n", CSV, Options{})))
}

func declare(t sql.Type) Options { return Options{Types: map[string]sql.Type{"V": t}} }

func TestDeclaredTypes(t *testing.T) {
	for _, c := range []struct {
		declared     sql.Type
		values, want string
	}{
		{sql.TypeOf(sql.Varchar), "1|2.50", "VARCHAR: 1|2.50"},
		{sql.TypeOf(sql.Integer), "007|12.0|", "INTEGER: 7|12|∅"},
		{sql.TypeOf(sql.Integer), "1|12.5",
			`INTEGER: t: column "v": line 3 cannot be read as INTEGER; fix it, or set another type, ` +
				`decimal_mark or nulls`},
		{sql.TypeOf(sql.TinyInt), "128", "line 2 cannot be read as TINYINT"},
		{sql.DecimalOf(5, 2), "01,5|-0,125|0,004", "DECIMAL(5,2): 1.5|-0.13|0"},
		{sql.DecimalOf(5, 2), "999.995", "line 2 cannot be read as DECIMAL(5,2)"},
		{sql.TypeOf(sql.Float), "0.5|nan", "FLOAT: 0.5|NaN"},
		{sql.TypeOf(sql.Boolean), "Y|0", "BOOLEAN: true|false"},
		{sql.TypeOf(sql.Date), "2024-01-05 23:00:00.000", "DATE: 2024-01-05"},
		{sql.TypeOf(sql.Date), "01/02/2024", "set date_order"},
		{sql.TypeOf(sql.Date), "45306", "line 2 cannot be read as DATE"},
		{sql.ListOf(sql.TypeOf(sql.Integer)), "1", "cannot be read as INTEGER[]"},
	} {
		assert.Contains(t, describeColumn(c.values, declare(c.declared)), c.want)
	}
}

func TestDateFormat(t *testing.T) {
	assert.Equal(t, "DATE: 2024-01-05|2024-11-15", describeColumn("20240105|20241115", Options{DateFormat: "%Y%m%d"}))
	assert.Equal(t, "BIGINT: 20240105|20240230", describeColumn("20240105|20240230", Options{DateFormat: "%Y%m%d"}))
	assert.Equal(t, "TIMESTAMP WITH TIME ZONE: 2024-01-05T09:00:01Z", describeColumn("05/Jan/2024:10:00:01 +0100", Options{DateFormat: "%d/%b/%Y:%H:%M:%S %z"}))
	assert.Contains(t, describeColumn("1/13/2024", Options{DateOrder: "dmy"}), "line 2 cannot be read as DATE")
}

func TestTextThatWouldSortWronglyIsMarked(t *testing.T) {
	for values, want := range map[string]bool{
		"9|100|n/a":           true,
		"9%|100%":             true,
		"9|100|about 30|25|7": true,
		"1/2/2024|3/4/2023|soon|5/6/2022|7/8/2021": true,
		"536365|536366|C536379|536380|536381":      false,
		"0171|10115|22|SW1|80331":                  false,
		"9|100|S|M|L":                              false,
	} {
		table, err := openString("v\n"+strings.ReplaceAll(values, "|", "\n"), CSV, Options{HeaderRow: 1})
		require.NoError(t, err)
		assert.Equal(t, want, table.Schema().Field(0).Metadata.FindKey(source.MisorderKey) >= 0, values)
	}
}
