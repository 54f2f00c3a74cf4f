package lakehouse_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// describeQuery returns a query's rows, or its error.
func (f fixture) describeQuery(query string) string {
	result, err := f.Query(f.t.Context(), query)
	if err != nil {
		return err.Error()
	}
	defer result.Release()
	return strings.Join(wt.Lines(result.Batches), " ")
}

func TestDirectoryOfTextFilesIsOneTable(t *testing.T) {
	f := newFixture(t)
	f.put("sales/2024-01.csv", "id,v,day\n1,2,01/02/2024\n")
	f.put("sales/2024-02.csv", "V;day;id\n3.25;13/02/2024;2\n")
	f.put("sales/2024-03.csv", "")
	f.put("sales/README.txt", "x")
	f.put("events/1.jsonl", `{"id": 1, "v": 2}`)
	f.put("events/2.json", `{"rows": [{"id": 2, "v": 3, "note": "x"}]}`)
	f.put("mixed/a.csv", "id\n1\n")
	f.put("mixed/b.csv", "name\nx\n")
	assert.Equal(t, []string{"events", "mixed.a", "mixed.b", "sales"}, f.names())
	assert.Equal(t, "5.25|2024-02-01", f.describeQuery("SELECT sum(v), min(day) FROM sales"))
	assert.Equal(t, "2", f.describeQuery(`SELECT v FROM sales."2024-01"`))
	assert.Equal(t, "5|1", f.describeQuery("SELECT sum(v), count(note) FROM events"))
	assert.Contains(t, f.describeQuery("SELECT * FROM mixed"), "mixed/a.csv and mixed/b.csv have different columns")

	f.put("sales/2024-04.csv", "id,v,day\n3,1,02/13/2024\n")
	assert.Equal(t, "6.25", f.describeQuery("SELECT sum(v) FROM sales"))
	assert.Contains(t, f.describeQuery("SELECT day FROM sales"), "line 2 of sales/2024-02.csv puts the day first")

	for _, name := range []string{"sales/2024-05.ods", "sales/2024-04.csv.zst"} {
		f.put(name, "x")
		assert.Contains(t, f.describeQuery("SELECT sum(v) FROM sales"), "a directory is one table only if", name)
		require.NoError(t, os.Remove(f.path(name)))
	}
}

func TestHivePartitionsOfTextFiles(t *testing.T) {
	f := newFixture(t)
	f.put("sales/year=2024/shop=A%20B/part-0.csv", "v\n1\n2\n")
	f.put("sales/year=2025/shop=__HIVE_DEFAULT_PARTITION__/data.csv", "v\n4.5\n")
	f.put("sales/shops.csv", "name\nx\n")
	f.put("events/day=2024-01-05/0.json", `{"v": 3}`)
	assert.Equal(t, []string{"events", "sales", "sales.shops"}, f.names())
	assert.Equal(t, "7.5|6073|2", f.describeQuery("SELECT sum(v), sum(year), count(shop) FROM sales"))
	assert.Equal(t, "A B|2", f.describeQuery("SELECT shop, count(*) FROM sales WHERE year = 2024 GROUP BY 1"))
	assert.Equal(t, "3", f.describeQuery("SELECT v FROM events WHERE day < DATE '2024-02-01'"))

	for name, expected := range map[string]string{
		"sales/year=2024/shop=A%20B/part-0.csv.gz": "may hold the same rows",
		"sales/year=2024/shop=A%20B/part-1.ods":    "not in the same format",
	} {
		f.put(name, "x")
		assert.Contains(t, f.describeQuery("SELECT sum(v) FROM sales"), expected)
		require.NoError(t, os.Remove(f.path(name)))
	}
}

func TestEachSheetIsATable(t *testing.T) {
	f := newFixture(t)
	workbook := excelize.NewFile()
	_, err := workbook.NewSheet("Q1 Sales")
	require.NoError(t, err)
	require.NoError(t, workbook.SetSheetCol("Q1 Sales", "A1", &[]any{"n", 5}))
	require.NoError(t, workbook.SaveAs(f.path("book.xlsx")))
	f.put("~$book.xlsx", "lock")
	assert.Equal(t, []string{"book"}, f.names())
	assert.Equal(t, "5", f.describeQuery("SELECT n FROM book"))

	require.NoError(t, workbook.SetSheetCol("Sheet1", "A1", &[]any{"n", 7}))
	require.NoError(t, workbook.SaveAs(f.path("book.xlsx")))
	assert.Equal(t, []string{"book.Q1 Sales", "book.Sheet1"}, f.names())
	assert.Equal(t, "12", f.describeQuery(`SELECT a.n + b.n FROM book."q1 sales" a, book.sheet1 b`))
	assert.Contains(t, f.describeQuery("SELECT n FROM book"), `it has the sheets "Sheet1", "Q1 Sales"`)

	require.NoError(t, workbook.SetSheetCol("Sheet1", "B1", &[]any{"m", 1}))
	require.NoError(t, workbook.SaveAs(f.path("book.xlsx")))
	assert.Equal(t, "7", f.describeQuery("SELECT n FROM book"), "the other sheet may be a read-me")

	f.put("book.csv", "n\n9\n")
	assert.Equal(t, "9", f.describeQuery("SELECT n FROM book"))
}

func TestUnreadFileIsNamed(t *testing.T) {
	f := newFixture(t)
	f.put("raw/t.ods", "x")
	f.put("logo.png", "x")
	_, err := f.Describe(t.Context(), "raw.t")
	require.ErrorIs(t, err, lakehouse.ErrNoTable)
	assert.Contains(t, f.describeQuery("SELECT * FROM raw.t"),
		"raw/t.ods is not read: .ods workbooks are not supported")
	unread, err := f.UnreadFiles(t.Context())
	require.NoError(t, err)
	require.Len(t, unread, 1)
	assert.Equal(t, f.root+"/raw/t.ods", unread[0].Path)
}

func TestDefaultFileOptionsYieldToATable(t *testing.T) {
	f := newFixture(t)
	f.put("a.csv", "day\n01/02/2024\n")
	f.put("b.csv", "day\n01/02/2024\n")
	var err error
	f.Lake, err = lakehouse.Open(t.Context(), lakehouse.Options{
		Roots: []string{f.root}, File: lakehouse.FileOptions{DateOrder: "dmy"},
		Tables: map[string]lakehouse.TableOptions{"b": {File: lakehouse.FileOptions{DateOrder: "mdy"}}},
	})
	require.NoError(t, err)
	defer f.Close()
	assert.Equal(t, "2024-02-01|2024-01-02", f.describeQuery("SELECT a.day, b.day FROM a, b"))
}
