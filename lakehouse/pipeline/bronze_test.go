package pipeline

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const stock = "sources: {stock: {path: raw}}"

func (l *testLake) rename(from, to string) {
	require.NoError(l, os.Rename(filepath.Join(l.dir, from), filepath.Join(l.dir, to)))
}

// runForNotices runs the pipeline, and returns the kind and the subject of each notice of bronze.stock.
func (l *testLake) runForNotices() (notices []string) {
	for _, notice := range l.run()["bronze.stock"].Notices {
		notices = append(notices, strings.TrimSpace(fmt.Sprint(notice.Kind, " ", notice.File, " ", notice.Column)))
	}
	return notices
}

func compress(t *testing.T, content string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(content))
	require.NoError(t, errors.Join(err, writer.Close()))
	return compressed.String()
}

func TestAFileIsIdentifiedByItsDecompressedContent(t *testing.T) {
	const content = "item,n\nbolt,5\n"
	l := newLake(t, stock)
	l.write("raw/a.csv", content)
	l.run()

	l.rename("raw/a.csv", "raw/b.csv")
	assert.Equal(t, []string{"file_moved raw/b.csv"}, l.runForNotices())
	l.write("raw/b.csv.gz", compress(t, content))
	assert.Equal(t, []string{"file_duplicate raw/b.csv.gz"}, l.runForNotices())
	l.remove("raw/b.csv")
	assert.Equal(t, []string{"file_moved raw/b.csv.gz"}, l.runForNotices())
	l.remove("raw/b.csv.gz")
	assert.Equal(t, []string{"file_removed raw/b.csv.gz"}, l.runForNotices())
	l.write("raw/c.csv", content)
	assert.Equal(t, []string{"file_moved raw/c.csv"}, l.runForNotices())
	l.expect("SELECT _file, _batch, n FROM bronze.stock", "raw/a.csv|1|5")

	l.write("raw/c.csv", "item,n\nbolt,6\nnut,7\n")
	assert.Equal(t, []Notice{{
		Kind: FileReplaced, File: "raw/c.csv", Rows: 2, RemovedRows: 1,
		Detail: "2 rows replace the 1 that run 1 loaded",
	}}, l.run()["bronze.stock"].Notices)
	l.expect("SELECT _file, n FROM bronze.stock", "raw/c.csv|6", "raw/c.csv|7")
	l.expect("SELECT severity, masked_examples FROM monitoring.contract_violations WHERE rule = 'file_replaced'",
		"warn|raw/c.csv: 2 rows replace the 1 that run 1 loaded")
}

func TestACopyOfReplacedContentStaysSkipped(t *testing.T) {
	const original, corrected = "item,n\nbolt,5\n", "item,n\nbolt,6\n"
	for _, copyPath := range []string{"raw/a (1).csv", "raw/b.csv"} {
		l := newLake(t, stock)
		l.write(copyPath, original)
		l.write("raw/a.csv", original)
		if copyPath == "raw/b.csv" {
			require.NoError(t, os.Chtimes(filepath.Join(l.dir, "raw/a.csv"), time.Time{}, time.Now().Add(-time.Hour)))
		}
		assert.Equal(t, []string{"file_duplicate " + copyPath}, l.runForNotices())
		l.write("raw/a.csv", corrected)
		assert.Equal(t, []string{"file_outdated " + copyPath, "file_replaced raw/a.csv"}, l.runForNotices())
		l.remove(copyPath)
		l.write("raw/c.csv.gz", compress(t, original))
		assert.Equal(t, []string{"file_outdated raw/c.csv.gz"}, l.runForNotices())
		l.expect("SELECT n FROM bronze.stock", "6")

		l.write("raw/a.csv", original)
		assert.Equal(t, []string{"file_duplicate raw/c.csv.gz", "file_replaced raw/a.csv"}, l.runForNotices())
		l.expect("SELECT n FROM bronze.stock", "5")

		l.write("raw/a.csv", corrected)
		l.run()
		l.remove("raw/c.csv.gz")
		l.run()
		l.write("raw/c.csv", original)
		l.run()
		l.expect("SELECT n FROM bronze.stock", "5", "6")
	}
}

func TestACopyMadeBetweenRunsIsABackupOrARotation(t *testing.T) {
	const original = "item,n\nbolt,1\nnut,10\n"
	for next, expectedSum := range map[string]string{
		"item,n\nbolt,1\nnut,20\n":          "21",
		"item,n\nbolt,1\nnut,10\npin,100\n": "111",
		"item,n\nbolt,200\nnut,300\n":       "511",
	} {
		l := newLake(t, stock)
		l.write("raw/a.csv", original)
		require.NoError(t, os.Chtimes(filepath.Join(l.dir, "raw/a.csv"), time.Time{}, time.Now().Add(-time.Hour)))
		l.run()
		l.write("raw/old.csv.gz", compress(t, original))
		l.write("raw/a.csv", next)
		l.run()
		l.run()
		l.expect("SELECT sum(n::BIGINT) FROM bronze.stock", expectedSum)
	}
}

func TestCorrectingADuplicateKeepsTheRowsOfItsOriginal(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/january.csv", "item,n\nbolt,1\n")
	l.write("raw/february.csv", "item,n\nbolt,1\n")
	require.NoError(t, os.Chtimes(filepath.Join(l.dir, "raw/january.csv"), time.Time{}, time.Now().Add(-time.Hour)))
	l.run()
	l.write("raw/february.csv", "item,n\nbolt,2\n")
	l.run()
	l.expect("SELECT _file, n FROM bronze.stock", "raw/january.csv|1", "raw/february.csv|2")
}

func TestASourceMayLoadIdenticalFiles(t *testing.T) {
	l := newLake(t, "sources: {stock: {path: raw, load_identical: true}}")
	l.write("raw/a.csv", "item,n\nbolt,5\n")
	l.write("raw/b.csv", "item,n\nbolt,5\n")
	l.run()
	l.rename("raw/a.csv", "raw/c.csv")
	l.remove("raw/b.csv")
	l.write("raw/d.csv", "item,n\nbolt,5\n")
	require.NoError(t, os.Chtimes(filepath.Join(l.dir, "raw/d.csv"), time.Time{}, time.Now().Add(time.Hour)))
	l.run()
	l.expect("SELECT sum(n::BIGINT) FROM bronze.stock", "15")
}

func TestANewFileUnderARemovedNameAddsRows(t *testing.T) {
	for _, isFailing := range []bool{false, true} {
		l := newLake(t, stock)
		l.write("raw/export.csv", "item,n\nbolt,1\n")
		l.run()
		l.remove("raw/export.csv")
		if isFailing {
			l.write("pipeline.yml", stock+
				"\ntables: {gold.gate: {sql: SELECT 1 AS n, rules: [{name: many, min_rows: 2}]}}")
		}
		_, err := l.try()
		require.Equal(t, isFailing, err != nil)
		l.write("pipeline.yml", stock)
		l.write("raw/export.csv", "item,n\nbolt,10\n")
		l.run()
		l.expect("SELECT n FROM bronze.stock", "1", "10")

		l.write("raw/export.csv", "item,n\nbolt,20\n")
		l.run()
		l.expect("SELECT n FROM bronze.stock", "1", "20")
	}
}

func TestRotatedFilesKeepTheirRows(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/log.csv", "item,n\nbolt,0\n")
	for _, n := range []string{"1", "2", "3"} {
		l.run()
		l.rename("raw/log.csv", "raw/log.1.csv")
		l.write("raw/log.csv", "item,n\nbolt,"+n+"\n")
	}
	l.run()
	l.expect("SELECT n FROM bronze.stock", "0", "1", "2", "3")
}

func TestEmptyingAFileWithdrawsItsRowsBesideOtherEmptyFiles(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/a.csv", "")
	l.write("raw/b.csv", "item,n\nbolt,1\n")
	l.run()
	l.remove("raw/a.csv")
	l.write("raw/b.csv", "")
	l.run()
	l.expect("SELECT count(*) FROM bronze.stock", "0")
}

func TestSkippedFilesAndChangedColumnsAreReported(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/1.csv", "item,n\nbolt,1\n")
	l.write("raw/2.csv", "ITEM,count\nnut,2\n")
	l.write("raw/3.ods", "x")
	l.write("raw/_4.csv", "item,n\nbolt,3\n")
	assert.Equal(t, []string{
		"file_skipped raw/3.ods", "file_skipped raw/_4.csv", "column_added raw/2.csv count",
		"column_missing raw/2.csv n",
	}, l.runForNotices())
	l.expect("SELECT rule, field FROM monitoring.contract_violations",
		"file_skipped|", "file_skipped|", "column_added|count", "column_missing|n")
}

func TestCollidingHeadersKeepTheirColumnsInEveryFile(t *testing.T) {
	l := newLake(t, stock+"\ntables: {silver.stock: {from: bronze.stock, columns: {net: {from: unit_price}}}}")
	l.write("raw/1.csv", "Unit Price,unit_price,id\n1,2,a\n")
	l.run()
	l.write("raw/2.csv", "unit_price,Unit Price,id\n4,3,b\n")
	l.write("raw/3.csv", "unit_price,id\n6,c\n")
	l.write("raw/4.jsonl", `{"id": "d", "a b": 7, "a_b": 8}`)
	l.run()
	l.expect("SELECT id, a_b_2, unit_price, unit_price_2 FROM bronze.stock", "a||1|2", "b||3|4", "c|||6", "d|8||")
	l.expect("SELECT net, unit_price FROM silver.stock", "2|1", "4|3", "6|", "|")
}

func TestMalformedLinesOfASourceWithoutATableAreQuarantinedOnce(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/1.csv", "item,n\nbolt,1\nnut,2\ntoo,many,fields\n")
	l.run()
	l.write("raw/2.csv", "item,n,note\nbolt,3,a\nnut,4,b\nfar,too,many,fields\n")
	assert.Equal(t, Counts{In: 3, Kept: 2, Quarantined: 1}, l.run()["bronze.stock"].Counts)
	l.write("raw/1.csv", "item,n\nbolt,1\n")
	l.run()
	l.run()
	l.expect("SELECT _file, _run, _resolved_run FROM quarantine.stock", "raw/1.csv|1|3", "raw/2.csv|2|")
}

func TestARemovedFileThatReturnsWithMoreRowsReplacesItsRows(t *testing.T) {
	l := newLake(t, stock)
	l.write("raw/a.csv", "item,n\nbolt,1\n")
	l.run()
	l.remove("raw/a.csv")
	l.run()
	l.write("raw/a.csv", "item,n\nbolt,1\nnut,10\n")
	assert.Equal(t, []string{"file_replaced raw/a.csv"}, l.runForNotices())
	l.expect("SELECT n FROM bronze.stock", "1", "10")
}
