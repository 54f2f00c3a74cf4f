package text

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/filetest"
)

// describeValues returns a table as "name=value|value name=...", or its error.
func describeValues(content string, format Format, options Options) string {
	table, err := openString(content, format, options)
	if err != nil {
		return err.Error()
	}
	var columns []string
	for i, field := range table.Schema().Fields() {
		values, err := filetest.Column(table, i)
		if err != nil {
			return err.Error()
		}
		columns = append(columns, field.Name+"="+strings.Join(values, "|"))
	}
	return strings.Join(columns, " ")
}

type readCase struct{ content, expected string }

// checkCases takes an expected text that starts with "t: " as the start of an error.
func checkCases(t *testing.T, format Format, options Options, cases ...readCase) {
	t.Helper()
	for _, c := range cases {
		actual := describeValues(c.content, format, options)
		if strings.HasPrefix(c.expected, "t: ") {
			actual = actual[:min(len(actual), len(c.expected))]
		}
		assert.Equal(t, c.expected, actual, "%.300q", c.content)
	}
}

func TestDialectIsDetected(t *testing.T) {
	checkCases(t, CSV, Options{},
		readCase{"a,b,c\nx,\"-1.00\"\t,\"2,499\"\t\ny,\"2.50\"\t,\"7\"\t\n", "a=x|y b=-1|2.5 c=2499|7"},
		readCase{"id\ttitle\n1\t\"Blue\" and more\n2\tLast\n", `id=1|2 title="Blue" and more|Last`},
		readCase{"id,name\n1,\"Ann \\\"Red\\\" Lee\"\n2,\"Bo, \\\\\"\n", `id=1|2 name=Ann "Red" Lee|Bo, \`},
		readCase{"id,name\n1,Lee\\, Jo\n2,Bo\n", "id=1|2 name=Lee, Jo|Bo"},
		readCase{"id,path\n1,\"C:\\dir\\\"\n2,D:\\\n", `id=1|2 path=C:\dir\|D:\`},
		readCase{"'id','name'\n'1','Lee, Jo'\n'2','O''Neil'\n", "id=1|2 name=Lee, Jo|O'Neil"},
		readCase{"id,name\n1,'tis\n2,'Bo'\n", "id=1|2 name='tis|'Bo'"},
		readCase{"id,tags\n1,a|b|c\n2,d|e|f\n3,g|h|i\n", "id=1|2|3 tags=a|b|c|d|e|f|g|h|i"},
		readCase{"a;b\n1,5;2,5\n3,5;4,5\n", "a=1.5|3.5 b=2.5|4.5"},
		readCase{"name\nSmith, John\nDoe, Jane\n", "name=Smith, John|Doe, Jane"},
		readCase{"day\nJan 5, 2024\nFeb 6, 2024\n", "day=2024-01-05|2024-02-06"},
		readCase{"a b c\n1 2.5 x\n3 4.5 \"y z\"\n", "a=1|3 b=2.5|4.5 c=x|y z"},
		readCase{"  a    b\n  1  2.5\n 30  4.5\n", "t: its columns are aligned with spaces"},
		readCase{"Full name\nRoom 12\nRoom 13\n", "Full name=Room 12|Room 13"},
		readCase{"Brokerage\n\nday,n\n 01/15/2024, 5\n\nNo advice is given here\nAll rights are reserved\n",
			"day=2024-01-15 n=5"},
		readCase{"id,code\n1,=\"007\"\n2,=\"a\"&\"b\"\n", `id=1|2 code=007|="a"&"b"`},
		readCase{"a|b;c\nx|y;z\n", "t: the separators ';' and '|' both fit"},
		readCase{"a\tb\tc\nx\t\"\t1\ny\t\"\t2\n", "t: double quotes may enclose line breaks"},
		readCase{"a,b\n1,\"x\ny,z\"\n", "a=1 b=x\ny,z"},
		readCase{"# export\na;b\n# first batch\n1;3\n6;7\n", "a=1|6 b=3|7"},
		readCase{"tag,n\n#go,4\n#sql,5\nplain,6\n", "tag=#go|#sql|plain n=4|5|6"},
		readCase{"id,v\n1,2\n#2,3\n3,4\n4,8\n", "t: line 3 starts with # but"},
		readCase{"id,v,w\n1,2,x\n2,3\n3,4,y\n", "t: line 3 does not have the table's 3 fields but 2"},
	)
	lateQuote := "id\ttitle\n" + strings.Repeat("1\tx\n", 1000) + "2\t\"Blue\" song\n"
	assert.Contains(t, describeValues(lateQuote, TSV, Options{}), `x|"Blue" song`)
}

func TestDialectSettings(t *testing.T) {
	checkCases(t, CSV, Options{Quote: None}, readCase{"a,b\n\"x\",\"y\n", `a="x" b="y`})
	checkCases(t, CSV, Options{Quote: "~", Escape: "^"}, readCase{"a,b\n~x,^~~,1\n", "a=x,~ b=1"})
	checkCases(t, CSV, Options{Escape: None}, readCase{"a,b\n1,\"x\\\"y\"\n", "t: line 2 has a quote"})
	checkCases(t, CSV, Options{Comment: "//"}, readCase{"// a,b\nid,v\n1,2\n//2,3\n3,4\n", "id=1|3 v=2|4"})
	checkCases(t, CSV, Options{Comment: None}, readCase{"id,v\n1,2\n#2,3\n3,4\n4,8\n", "id=1|#2|3|4 v=2|3|4|8"})
	checkCases(t, CSV, Options{ShortRows: "pad"},
		readCase{"id,v,w\n1,2\n2,3\n3,4,y\n4\n", "id=1|2|3|4 v=2|3|4|∅ w=∅|∅|y|∅"},
		readCase{"Title\nid,v\n1,2\n2,3,4\n3,5\n", "t: line 4 does not have"})
	for setting, options := range map[string]Options{
		"quote": {Quote: "ab"}, "escape": {Escape: ";", Separator: ";"}, "short_rows": {ShortRows: "x"},
		"century_start": {CenturyStart: 30}, "comment": {Comment: "\n"},
	} {
		assert.ErrorContains(t, options.Validate(), setting)
	}
}

func TestHeaderIsFoundBelowAnyPreamble(t *testing.T) {
	const table = "day,shop,amount\n2024-01-05,A,4\n2024-01-06,B,7\n"
	const expected = "day=2024-01-05|2024-01-06 shop=A|B amount=4|7"
	for _, preamble := range []string{
		strings.Repeat("Notice about this statement.\n", 120),
		"This file lists sales, by day, by shop, and by amount, as booked\n",
		"Account,Main\nFrom,2024-01-01\nTo,2024-02-01\n",
		"Account,Main,\nOpening balance,,100\n,,\n",
		"Account:,Main,EUR\n",
		"# Exported: today, 10:00, by finance\n",
		",Sales,\n",
	} {
		checkCases(t, CSV, Options{}, readCase{preamble + table, expected})
	}
	checkCases(t, CSV, Options{},
		readCase{"Table A,,,,\n,,,,\n,,Work,Study,\n,,,,\nHome,F,160,60,\nHome,M,25,20,\n",
			"column1=Home|Home column2=F|M Work=160|25 Study=60|20"},
		readCase{"Report,Sales\nFrom,2024-01-01\n\nregion,amount\nN,1\nS,5\n", "region=N|S amount=1|5"},
		readCase{",Sales,Sales\nregion,2023,2024\nN,1,2\nS,5,7\n", "region=N|S 2023=1|5 2024=2|7"},
		readCase{"id,mass,day\nID,Mass (kg),Day\n1,2,2024-01-05\n2,7,2024-01-06\n",
			"id=1|2 mass=2|7 day=2024-01-05|2024-01-06"},
		readCase{"name,score\nAnn,absent\nBo,1\nCy,7\n", "name=Ann|Bo|Cy score=absent|1|7"},
		readCase{"a,,c\nx,y,z\nu,v,w\n", "a=x|u column2=y|v c=z|w"},
		readCase{"Staff\nname,city\nAnn,Oslo\n", "name=Ann city=Oslo"},
		readCase{"| id | name |\n|----|------|\n| 1 | Ann |\n| 2 | Bo |\n", "id=1|2 name=Ann|Bo"},
		readCase{"Ann,ann@x.org\nBo,bo@x.org\n", "t: line 1 looks like data"},
		readCase{"Ann,Oslo\nBo,Oslo\nCy,Pune\nDi,Oslo\n", "t: line 1 looks like data"},
		readCase{"Title,CPI\nID,D7\nSource,MM\nUnit,%\nJan,5.2\nFeb,7.0\nMar,7.5\nApr,4.9\n",
			"t: line 1 starts rows of text"},
		readCase{"Staff\n1,Ann\n2,Bo\n", "t: line 2 looks like data"},
		readCase{"1,a\n2,b\nx,c\n4,d\n5,e\n", "t: line 1 looks like data"},
	)
}

func TestFooterIsLeftOut(t *testing.T) {
	const table = "name,day,n\nAnn,2024-01-05,4\nBo,2024-01-06,7\n"
	const expected = "name=Ann|Bo day=2024-01-05|2024-01-06 n=4|7"
	for _, footer := range []string{
		",,\nDoes not include other events.,,\n", "\nVertraulich\n", "Źródło: GUS,,\n", "* estimated\n",
		"\nExported by,Ann Lee\nChecked by,Bo\n", "These figures are provisional, and may change, a lot, or not\n",
	} {
		checkCases(t, CSV, Options{}, readCase{table + footer, expected})
	}
	checkCases(t, CSV, Options{},
		readCase{table + "Cy,,\n", "name=Ann|Bo|Cy day=2024-01-05|2024-01-06|∅ n=4|7|∅"},
		readCase{"a,b,c,d\nx,1,2,3\ny,4,5,7\nSee,,,\n,the notes,,\n", "a=x|y b=1|4 c=2|5 d=3|7"},
		readCase{table + "Cy,2024-0", "t: line 4 does not have"},
		readCase{table + "Cy", "t: line 4 does not have"},
	)
}

func TestSecondTableIsAnError(t *testing.T) {
	const table = "channel,users\nDirect,50\nSearch,60\n"
	checkCases(t, CSV, Options{},
		readCase{table + "\nday,users\n4/13/24,30\n4/14/24,40\n", "t: line 5 starts a second table"},
		readCase{table + "\nday,a,b\nx,1,2\ny,3,4\nz,5,7\n", "t: line 5 starts a second table"},
		readCase{table + ",\nSouth,\n" + table, "t: line 6 starts a second table"},
		readCase{table + "Mail,7\nAds,9\nApp,3\n\nKey,Meaning\nusers,people\n", "t: line 8 starts a second table"},
		readCase{"name,n,,city,pop\nAnn,3,,Oslo,700\nBo,7,,Pune,3100\nCy,4,,,\n",
			"t: line 1 starts several tables side by side"},
		readCase{table + "users,channel\n7,Mail\n", "t: line 4 starts a second table"},
		readCase{"a,b,c\nx,1,2\ny,3,4\nz,5,7\n\n" + table, "t: line 6 starts a second table"},
	)
	checkCases(t, CSV, Options{HeaderRow: 5}, readCase{table + "\nday,n\nx,30\n", "day=x n=30"})
	_, err := describeRaw(table+"\nday,users\nx,30\n", CSV)
	assert.ErrorContains(t, err, "second table")
}

func TestSecondTableOfTextIsAnError(t *testing.T) {
	const table = "name,city\nAnn,Oslo\nBo,Pune\n"
	checkCases(t, CSV, Options{},
		readCase{table + "\nteam,coach\nReds,Cy\nBlues,Di\n", "t: line 5 starts a second table"},
		readCase{"Name,City\nAnn,Oslo\nBo,Pune\n\nName,Team\nCy,Reds\n", "t: line 5 starts a second table"},
		readCase{table + ",\nTeams,\nTeam,Coach\nReds,Cy\n", "t: line 5 has one value"},
		readCase{table + "\nCy,Rome\nDi,Lima\n", "name=Ann|Bo|Cy|Di city=Oslo|Pune|Rome|Lima"},
	)
}

func TestSectionHeadingsAreNotRows(t *testing.T) {
	const ambiguous = "shop,n,m\nNorth,,\nA,1,5\nB,4,9\nSouth,,\nC,7,2\nD,3,8\n"
	checkCases(t, CSV, Options{},
		readCase{
			"day,shop,n\nNorth,,\n2024-01-05,A,4\n2024-01-06,B,7\nSouth,,\n2024-01-07,C,2\n",
			"day=2024-01-05|2024-01-06|2024-01-07 shop=A|B|C n=4|7|2",
		},
		readCase{ambiguous, "t: line 2 has one value, and may be the heading of a section; set headings"},
		readCase{"id,item,n\n,Food,\n1,a,5\n2,b,6\n,Travel,\n3,c,71\n4,d,8\n", "t: line 2 has one value"},
		readCase{"item,n\nA,1\nB,4\n\nCosts,\nC,7\nD,3\n", "t: line 5 has one value"},
		readCase{"shop,n,m\nA,1,5\nB,,\nC,7,2\nD,,\nE,3,8\n", "shop=A|B|C|D|E n=1|∅|7|∅|3 m=5|∅|2|∅|8"},
	)
	checkCases(t, CSV, Options{Headings: "drop"}, readCase{ambiguous, "shop=A|B|C|D n=1|4|7|3 m=5|9|2|8"})
	checkCases(t, CSV, Options{Headings: "keep"},
		readCase{ambiguous, "shop=North|A|B|South|C|D n=∅|1|4|∅|7|3 m=∅|5|9|∅|2|8"})
}

func TestTotalsInAnyLanguage(t *testing.T) {
	const rows = "m;v\nsty;110\nlut;220\nmar;35\nkwi;7\n"
	checkCases(t, CSV, Options{},
		readCase{rows + "Razem;372\n", "m=sty|lut|mar|kwi v=110|220|35|7"},
		readCase{rows + "合計;372\n平均;93\n", "t: line 6 looks like a row of totals"},
		readCase{rows + "Total;372\nAverage;93\nMax;220\n", "m=sty|lut|mar|kwi v=110|220|35|7"},
		readCase{"m;v\na;10\nb;20\nc;30\nRazem;60\n", "t: line 5 looks like a row of totals"},
		readCase{"m,v\nInsgesamt,8321\na,1340\nb,378\nc,6603\n", "t: line 2 looks like a row of totals"},
		readCase{"page,views\n/a,1200\n/b,300\n,2577\n", "t: line 4 looks like a row of totals"},
		readCase{"m,v\na,1\nb,2\nc,3\n", "m=a|b|c v=1|2|3"},
		readCase{"m,v,w\na,10,100\nb,20,200\nc,30,300\n", "m=a|b|c v=10|20|30 w=100|200|300"},
		readCase{"year,v\n2021,120\n2022,135\n2023,255\n", "year=2021|2022|2023 v=120|135|255"},
		readCase{"day,x,v\n2024-01-05,a,1\n2024-01-06,b,5\nYhteensä,,9\n", "t: line 4 looks like a row of totals"},
		readCase{"m,v\na,123\nb,456\nИтого А,579\nc,211\nd,322\nИтого Б,533\n", "t: line 4 looks like a row of totals"},
	)
	checkCases(t, CSV, Options{Totals: "drop"},
		readCase{
			"m,v\na,123\nb,456\nИтого А,579\nc,211\nd,322\nИтого Б,533\nВсего,1112\n", "m=a|b|c|d v=123|456|211|322",
		})

	const rowCount = 200_000
	long := "m,v\n" + strings.Repeat("a,1.25\n", rowCount) + "b,0.37\n"
	table, err := openString(fmt.Sprintf("%sRazem,%.2f\n", long, 1.25*rowCount+0.37), CSV, Options{})
	require.NoError(t, err)
	labels, err := filetest.Column(table, 0)
	require.NoError(t, err)
	assert.Len(t, labels, rowCount+1)
}

func TestIdentifiersStayText(t *testing.T) {
	checkCases(t, CSV, Options{},
		readCase{"ip,n\n192.168.100.200,1.234\n10.100.200.250,2\n", "ip=192.168.100.200|10.100.200.250 n=1.234|2"},
		readCase{"k;n\na;1.168.100.200\nb;5.900\n", "k=a|b n=1168100200|5900"},
		readCase{"App Version,amount\n1.1,1.1\n1.10,1.10\n", "App Version=1.1|1.10 amount=1.1|1.1"},
	)
}

func TestTwoDigitYearsStayTogether(t *testing.T) {
	checkCases(t, CSV, Options{},
		readCase{"d\n16/07/68\n23/10/64\n14/02/95\n", "d=1968-07-16|1964-10-23|1995-02-14"},
		readCase{"d\n16/07/25\n23/10/55\n", "d=2025-07-16|2055-10-23"},
		readCase{"d\n16/07/70\n23/10/24\n", "d=1970-07-16|2024-10-23"},
		readCase{"d\n16-Jul-55\n23-Oct-80\n23-Oct-03\n", "d=1955-07-16|1980-10-23|2003-10-23"},
		readCase{"d\n16/07/45\n23/10/62\n", `t: column "d": its years have two digits`},
	)
	checkCases(t, CSV, Options{CenturyStart: 1920}, readCase{"d\n16/07/45\n23/10/19\n", "d=1945-07-16|2019-10-23"})
}

func TestWrappedJSON(t *testing.T) {
	const records = `[{"id": 1, "s": "]}\""}, {"id": 2, "s": NaN}]`
	const expected = `id=1|2 s=]}"|NaN`
	checkCases(t, JSON, Options{},
		readCase{`{"count": 2, "next": "a,}", "results": ` + records + `, "errors": []}`, expected},
		readCase{zipped(t, "\ufeff{\n\"data\": {\"tags\": [1], \"items\": "+records+"}}\n"), expected},
		readCase{"// note\n[\n{\"id\": 1}\n]", "t: line 1 is not valid JSON; take out the comment"},
		readCase{`{"name": "x", "tags": [1]}`, "name=x tags=[1]"},
		readCase{`{"a": ` + records + `, "b": ` + records + `}`,
			`t: the file is one object whose records may be those under "a" or "b"`},
		readCase{`{"order_id": 7, "lines": ` + records + `}`, "t: the file is one object whose records may be"},
		readCase{`{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}`, "t: the file is one object of columns"},
		readCase{"{\"rows\": [\n{\"id\": 1},\n{\"id\": }]}", "t: line 3 is not valid JSON"},
		readCase{"{\"rows\": [\n{\"id\": 1},\n", "t: line 1 is not valid JSON"},
	)
	checkCases(t, JSON, Options{RecordsPath: "x.b"},
		readCase{`{"a": [{"z": 1}], "x": {"b": ` + records + `}}`, expected},
		readCase{`{"a": [{"z": 1}]}`, `t: records_path is "x.b", but`})
	checkCases(t, JSON, Options{RecordsPath: "."}, readCase{`{"a": [{"z": 1}]}`, `a=[{"z":1}]`})
	checkCases(t, JSONLines, Options{}, readCase{`{"a": [{"z": 1}]}`, `a=[{"z":1}]`})

	const rowCount = 30_000
	padding := strings.Repeat("x", 3<<20)
	large := `{"pad": "` + padding + `", "rows": [` +
		strings.Repeat(`{"id": 1, "text": "`+padding[:90]+"\"},\n", rowCount) + `{"id": 2}], "n": 1}`
	for _, content := range []string{large, zipped(t, large)} {
		table, err := openString(content, JSON, Options{})
		require.NoError(t, err)
		ids, err := filetest.Column(table, 0)
		require.NoError(t, err)
		assert.Len(t, ids, rowCount+1)
	}
}

func TestZstandard(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	compressed := string(encoder.EncodeAll([]byte(clean), nil))
	assert.Equal(t, read, describe(openString(compressed, CSV, Options{})))
	checkCases(t, CSV, Options{}, readCase{compressed[:len(compressed)-6], "t: it cannot be read to its end"})
}
