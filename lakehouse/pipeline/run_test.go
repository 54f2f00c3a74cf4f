package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/dq"
	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

const orders = `
sources:
  orders: {path: raw, producer: Checkout}
tables:
  gold.total:
    sql: SELECT count(*) AS orders, sum(amount) AS amount FROM silver.orders
  silver.orders:
    from: bronze.orders
    time: day
    columns: {id: bigint, amount: "decimal(6,2)", day: date}
    duplicates: {key: id}
    rules:
      - {name: paid, check: amount > 0}
      - {name: mostly_clean, max_reject_percent: 60}
`

const header = "id,amount,day\n"

func TestEveryRowIsAccountedFor(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n1,10,2025-01-01\n2,5,2025-01-05\n3,0,2025-01-02\n4,1.005,soon\n5,1,2025-01-02,extra\n,2,2025-01-01\n,2,2025-01-01\n")
	step := l.run()["silver.orders"]
	assert.Equal(t, Counts{In: 8, Kept: 4, Duplicates: 1, Quarantined: 3}, step.Counts)
	l.expect("SELECT id, amount, day, _line, _rules FROM quarantine.orders",
		"3|0|2025-01-02|5|paid", "4|1.005|soon|6|amount_is_decimal, day_is_date", "|||7|well_formed")
	l.expect("SELECT _malformed FROM quarantine.orders WHERE _error IS NOT NULL", "5,1,2025-01-02,extra")
	l.expect("SELECT orders, amount::VARCHAR FROM gold.total", "4|19.00")

	l.write("raw/2.jsonl", `{"DAY": "2025-01-03", "Id": 2, "amount": 7}`+"\n"+`{"id": 6, "amount": 1, "day": "2025-01-09", "note": "new"}`+"\n{broken\n")
	step = l.run()["silver.orders"]
	assert.Equal(t, Counts{In: 11, Kept: 5, Duplicates: 2, Quarantined: 4}, step.Counts)
	assert.Equal(t, &Arrivals{Counts{In: 3, Kept: 1, Duplicates: 1, Quarantined: 1}, time.Date(2025, 1, 9, 0, 0, 0, 0, time.UTC), 1}, step.New)
	l.expect("SELECT id, amount::VARCHAR, note FROM silver.orders WHERE id > 1", "2|7.00|", "6|1.00|new")
	l.expect("SELECT run_id, source, rows_in, kept, duplicates, quarantined, late_rows FROM monitoring.pipeline_health", "1|orders|8|4|1|3|0", "2|orders|3|1|1|1|1")
	l.expect("SELECT producer, field, rule, violations, masked_examples FROM monitoring.contract_violations WHERE run_id = 1 AND field IS NOT NULL",
		"Checkout|amount|paid|1|raw/1.csv:5 9", "Checkout|amount|amount_is_decimal|1|raw/1.csv:6 9.999",
		"Checkout|day|day_is_date|1|raw/1.csv:6 aaaa")
	l.expect("SELECT masked_examples LIKE 'raw/1.csv:7 %3 fields but 4%' FROM monitoring.contract_violations WHERE run_id = 1 AND rule = 'well_formed'", "true")

	text, err := os.ReadFile(filepath.Join(l.dir, "_reports", "000002.json"))
	require.NoError(t, err)
	var stored Report
	require.NoError(t, json.Unmarshal(text, &stored))
	assert.Equal(t, step, stored.Steps[1])
}

func TestOnlyNewAndChangedFilesLoad(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n3,0,2025-01-01\n9,1,2025-01-01\n")
	l.write("raw/.partial.csv", header+"7,7,2025-01-01\n")
	l.run()

	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n3,0,2025-01-01\n9,1,2025-01-01\n")
	for table, step := range l.run() {
		assert.Equal(t, Unchanged, step.Status, table)
	}

	l.write("raw/deep/2.CSV", header+"4,1,2025-01-01\n")
	assert.Equal(t, []string{"raw/deep/2.CSV"}, l.run()["bronze.orders"].Files)

	l.remove("raw/deep/2.CSV")
	l.write("raw/1.csv", header+"3,0,2025-01-01\n1,10,2025-01-01\n2,5,2025-01-01\n")
	assert.EqualValues(t, 4, l.run()["bronze.orders"].TableRows)
	l.expect("SELECT id, _file, _batch FROM bronze.orders", "1|raw/1.csv|4", "2|raw/1.csv|4", "3|raw/1.csv|4", "4|raw/deep/2.CSV|3")
	l.expect("SELECT id, _line, _run, _resolved_run FROM quarantine.orders", "2|3|1|4", "3|2|1|")

	l.write("raw/1.csv", "")
	l.run()
	l.expect("SELECT id FROM silver.orders", "4")
}

func TestAFileThatCannotBeReachedIsNotPassedOver(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n")
	elsewhere := newLake(t, orders)
	elsewhere.write("2.csv", header+"2,10,2025-01-01\n")
	if err := os.Symlink(filepath.Join(elsewhere.dir, "2.csv"), filepath.Join(l.dir, "raw", "2.csv")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	_, err := l.try()
	assert.ErrorContains(t, err, "raw/2.csv is not a plain file, or is a link that leads out of")
}

func TestAChangedDefinitionRebuildsItsReadersOnly(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n")
	l.run()
	l.write("pipeline.yml", strings.Replace(orders, "amount > 0", "amount >= 0", 1))
	steps := l.run()
	assert.Equal(t, []Status{Unchanged, Written, Written}, []Status{steps["bronze.orders"].Status, steps["silver.orders"].Status, steps["gold.total"].Status})
	l.expect("SELECT orders FROM gold.total", "2")
}

func TestABadLoadIsStoppedAndRecorded(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+strings.Repeat("1,10,2025-01-01\n", 50))
	l.run()
	l.write("raw/2.csv", header+"2,ada@example.com,2025-01-01\n3,0,2025-01-01\n4,1,2025-01-01\n")
	report, err := l.try()
	require.ErrorIs(t, err, dq.ErrStopped)
	assert.Equal(t, Failed, report.Status)
	l.expect("SELECT count(*) FROM bronze.orders", "50")
	l.expect("SELECT table_name, status, error FROM monitoring.job_runs WHERE run_id = 2", "bronze.orders|discarded|", "gold.total|not_run|",
		"silver.orders|failed|the load is stopped by rule mostly_clean: 2 of 3 rows (66.7%) were rejected, and at most 60% may be")
	l.expect("SELECT masked_examples FROM monitoring.contract_violations WHERE rule = 'amount_is_decimal'", "raw/2.csv:2 aaa@aaaaaaa.aaa")

	l.remove("raw/2.csv")
	l.run()
	l.expect("SELECT count(*) FROM bronze.orders", "50")
}

func TestStaleDataFailsEvenIfNothingArrives(t *testing.T) {
	l := newLake(t, orders+"      - {name: recent, freshness: {column: day, within: 48h}}\n")
	l.write("raw/1.csv", header+"1,10,2025-01-31\n")
	l.run()
	l.options.Now = func() time.Time { return time.Date(2025, 2, 3, 0, 0, 0, 0, time.UTC) }
	_, err := l.try()
	assert.ErrorContains(t, err, "the newest day is 72.0 hours old")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const rows = "1,10.50,2025-01-01\n2,3,2025-01-02\n"
	for name, content := range map[string]string{
		"BOM and CRLF":      "\uFEFF" + strings.ReplaceAll(header+rows, "\n", "\r\n"),
		"semicolons":        strings.ReplaceAll(header+rows, ",", ";"),
		"title and blanks":  "Orders of January\n\n" + header + "\n" + rows + "\n\n",
		"order and case":    " Day ,AMOUNT,Id\n2025-01-01,10.50,1\n2025-01-02,3,2",
		"quotes and spaces": header + `"1", 10.5 ,"2025-01-01 00:00:00"` + "\n2.0,3.00,2025/01/02\n",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, orders)
			l.write("raw/1.csv", content)
			assert.Equal(t, Counts{In: 2, Kept: 2}, l.run()["silver.orders"].Counts)
			l.expect("SELECT id, amount::VARCHAR, day FROM silver.orders", "1|10.50|2025-01-01", "2|3.00|2025-01-02")
		})
	}
}

func TestColumnsAreRenamedDroppedAndMissed(t *testing.T) {
	l := newLake(t, `
sources: {staff: {path: "raw/*.csv"}}
tables:
  silver.staff:
    from: bronze.staff
    columns:
      id: {type: integer, from: Staff No}
      boss: integer
      desk: {type: integer, optional: true}
    drop: secret
    duplicates: {}
    rules:
      - {name: one_id, unique: id}
      - {name: known_boss, references: {columns: boss, table: silver.staff, to: id}, allow_null: true}
`)
	l.write("raw/1.csv", "Staff No,boss,secret,_file\n1,,x,a\n1,,y,a\n2,1,x,b\n3,9,x,c\n4,1,x,d\n4,1,x,e\n")
	l.write("raw/2.csv", "staff_no,secret\n5,x\n")
	step := l.run()["silver.staff"]
	l.expect("SELECT * FROM silver.staff", "1|||a", "2|1||b", "5|||")
	l.expect("SELECT staff_no, _rules FROM quarantine.staff", "3|known_boss", "4|one_id", "4|one_id")
	assert.Contains(t, step.Violations, Violation{"boss_is_sent", dq.Warn, []string{"boss"}, 1, []string{"raw/2.csv:2 (empty)"}})
}

func TestALateParentReleasesItsRows(t *testing.T) {
	l := newLake(t, `
sources: {parents: {path: "p*.csv"}, children: {path: c.csv}}
tables:
  silver.children:
    from: bronze.children
    rules: [{name: has_parent, references: {columns: parent, table: bronze.parents, to: id}}]
`)
	l.write("p1.csv", "id,name\n1,a\n")
	l.write("c.csv", "id,parent\n10,1\n20,2\n")
	l.run()
	l.write("p2.csv", "id,name\n2,b\n3,c,too many\n")
	l.run()
	l.expect("SELECT id FROM silver.children", "10", "20")
	l.expect("SELECT id, _run, _resolved_run FROM quarantine.children", "20|1|2")
	l.expect("SELECT _line, _rules FROM quarantine.parents", "3|well_formed")
}

func TestSQLReadsBronzeAndOtherTables(t *testing.T) {
	l := newLake(t, `
sources: {orders: {path: "raw/*.csv"}}
tables:
  gold.priced:
    sql: SELECT orders.id, rate, TIMESTAMP '2025-01-01' AS at, NULL AS nothing FROM bronze.orders, other.rates
    columns: {id: bigint}
`)
	l.write("raw/1.csv", header+"1,1,x\n2,2,x,too many\n")
	lake, err := lakehouse.Open(context.Background(), lakehouse.Options{Roots: []string{l.dir}})
	require.NoError(t, err)
	defer lake.Close()
	for _, rate := range []string{"3", "4"} {
		require.NoError(t, lake.Write(context.Background(), "other.rates", wt.Table(t, "rate integer", rate), lakehouse.WriteOptions{Mode: lakehouse.Overwrite}))
		l.run()
		l.expect("SELECT id, rate FROM gold.priced", "1|"+rate)
	}
	assert.Equal(t, Unchanged, l.run()["gold.priced"].Status)
}

func TestMonitoringSurvivesCompaction(t *testing.T) {
	l := newLake(t, "tables: {gold.one: {sql: SELECT 1 AS n}}")
	const runCount = 20
	for range runCount {
		l.run()
	}
	l.expect("SELECT count(*), count(DISTINCT run_id) FROM monitoring.job_runs", fmt.Sprintf("%[1]d|%[1]d", runCount))
	l.options.Retention = new(time.Duration)
	l.run()
	l.run()
	assert.Less(t, len(l.glob("monitoring/job_runs/*.parquet")), runCount/2)
}

func TestTheTimezoneGovernsSQLAndRules(t *testing.T) {
	l := newLake(t, `
timezone: Europe/Berlin
sources: {c: {path: raw}}
tables:
  silver.c:
    from: bronze.c
    time: at
    columns: {at: timestamp, v: bigint}
    rules: [{name: in_march, check: month(at) = 3}]
  silver.history: {from: silver.c, scd2: {key: v, effective: at, surrogate_key: id}}
  gold.daily:
    sql: SELECT CAST(at AS DATE) AS day, date_trunc('month', CAST(at AS DATE)) AS month, sum(v) AS v FROM silver.c `+
		`GROUP BY ALL
`)
	l.write("raw/1.csv", "at,v\n2024-03-01 00:30:00,1\n2024-03-01 12:00:00,10\n")
	assert.Equal(t, time.Date(2024, 3, 1, 11, 0, 0, 0, time.UTC), l.run()["silver.c"].New.Newest)
	l.expect("SELECT day, CAST(month AS VARCHAR), v FROM gold.daily", "2024-03-01|2024-03-01 00:00:00|11")
	// Stored surrogate keys and the open end do not depend on the zone.
	l.expect(`SELECT DISTINCT CAST(effective_to AS VARCHAR),
		id = from_base(substring(md5(v || '|' || epoch_us(effective_from)), 1, 15), 16) FROM silver.history`,
		"9999-12-31 00:00:00+00|true")
}

func TestARuleMayNotOrderUntypedColumns(t *testing.T) {
	const config = "sources: {c: {path: raw}}\ntables: {silver.c: {from: bronze.c, columns: {%s}, rules: [{name: r, " +
		"check: %q}]}}"
	for _, c := range []struct{ columns, check, expectedError string }{
		{"", "paid <= billed", "orders paid and billed as text"},
		{"", "NOT (trim(paid) > coalesce(billed, '0'))", "orders paid and billed as text"},
		{"paid: string", "paid BETWEEN '1' AND billed", "orders billed as text"},
		{"", "greatest(paid, billed) = billed", "orders paid and billed as text"},
		{"", "paid < '20'", "orders paid as text"},
		{"", "paid <> billed AND length(paid) <= length(billed) AND paid < 'a'", ""},
		{"paid: string, billed: string", "paid <= billed", ""},
		{"paid: bigint, billed: bigint", "paid <= billed", ""},
	} {
		l := newLake(t, fmt.Sprintf(config, c.columns, c.check))
		l.write("raw/1.csv", "paid,billed\n9,10\n100,20\n")
		if _, err := l.try(); c.expectedError == "" {
			assert.NoError(t, err, c.check)
		} else {
			assert.ErrorContains(t, err, c.expectedError)
		}
	}
}

func TestAFutureDateIsNeitherFreshNorMakesRowsLate(t *testing.T) {
	l := newLake(t, orders+"      - {name: recent, freshness: {column: day, within: 48h}}\n")
	l.write("raw/1.csv", header+"1,10,2020-01-01\n2,10,2204-01-01\n")
	_, err := l.try()
	assert.ErrorContains(t, err, "rule recent: the newest day is")
	l.write("raw/2.csv", header+"3,10,2025-01-31\n")
	l.run()
	l.write("raw/3.csv", header+"4,10,2025-02-01\n")
	assert.Zero(t, l.run()["silver.orders"].New.Late)
}

func TestABareNullInAListIsText(t *testing.T) {
	l := newLake(t, "sources: {c: {path: raw}}\n"+
		"tables: {silver.c: {from: bronze.c, columns: {a: {nulls: [N/A, null]}, b: {nulls: ~, "+
		"values: {none: [null], x: null}}}}}")
	l.write("raw/1.csv", "id,a,b\n1,N/A,~\n2,null,null\n3,SE,X\n")
	l.run()
	l.expect("SELECT id, a, b FROM silver.c", "1||", "2||none", "3|SE|x")
}

func TestAPartlyNullKeyIdentifiesDuplicates(t *testing.T) {
	l := newLake(t, "sources: {c: {path: raw}}\ntables: {silver.c: {from: bronze.c, duplicates: {key: [a, b]}}}")
	l.write("raw/1.csv", "a,b,v\n1,,old\n1,,new\n,1,other\n,,first\n,,second\n")
	l.run()
	l.expect("SELECT v FROM silver.c", "new", "other", "first", "second")
}

func TestRelationsLargerThanMemoryGoToTemporaryFiles(t *testing.T) {
	const rowCount = 40_000
	var content strings.Builder
	for id := range rowCount {
		fmt.Fprintf(&content, "%d,%d.50,2025-01-01,%0200d\n", id%(rowCount-100), id%3, id)
	}
	config := orders + "  gold.types:\n    sql: |\n      SELECT id, note, [amount] AS list, {'day': day} AS pair, " +
		"NULL AS nothing, " +
		"id > 5 AS flag, id / 2 AS half, amount::DECIMAL(30,2) AS wide FROM silver.orders\n"
	const query = "SELECT count(*), sum(id), max(note), sum(list[1]), max(pair.day), count(nothing), " +
		"count(*) FILTER (flag), sum(half), sum(wide) FROM gold.types"
	var results [][]string
	for _, memory := range []int64{0, 16 << 20} {
		l := newLake(t, config)
		l.write("raw/1.csv", "id,amount,day,note\n"+content.String()+"1,2,3,4,5\n")
		if l.options.Memory = memory; memory > 0 {
			l.options.SpillDirectory = filepath.Join(l.dir, "_spill")
			_, err := l.try()
			require.ErrorIs(t, err, lakehouse.ErrSpill, "the directory does not exist")
			require.NoError(t, os.Mkdir(l.options.SpillDirectory, 0o755))
		}
		assert.Equal(t, Counts{In: rowCount + 1, Kept: rowCount - 100, Duplicates: 100, Quarantined: 1},
			l.run()["silver.orders"].Counts)
		assert.Empty(t, l.glob("_spill/*"))
		rows, err := l.query(query)
		require.NoError(t, err)
		results = append(results, rows)
	}
	assert.Equal(t, results[0], results[1])
}
