package pipeline

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSQLDoesNotOrderUntypedNumbersAsText(t *testing.T) {
	const config = `
sources: {bills: {path: bills.csv}}
tables:
  silver.bills: {from: bronze.bills, columns: {code: string}}
  gold.result: {sql: "%s"}`
	newBillsLake := func(query string) *testLake {
		l := newLake(t, fmt.Sprintf(config, query))
		l.write("bills.csv", "name,day,paid,billed,code\nAnn,2024-01-31,100,20,100\nBo,2024-02-01,9,10,9\n")
		return l
	}
	for _, query := range []string{
		"SELECT max(paid) AS m FROM bronze.bills",
		"SELECT name FROM silver.bills WHERE paid <= billed",
		"SELECT name FROM silver.bills WHERE paid > '50'",
		"SELECT name FROM silver.bills ORDER BY paid DESC LIMIT 1",
	} {
		_, err := newBillsLake(query).try()
		assert.ErrorContains(t, err, `the column "paid" is text`, query)
	}
	for query, expected := range map[string]string{
		"SELECT max(paid::INT) a, max(day) b, max(name) c, max(code) d FROM silver.bills": "100|2024-02-01|Bo|9",
		"SELECT paid FROM bronze.bills WHERE paid > 50 ORDER BY paid":                     "100",
	} {
		l := newBillsLake(query)
		l.run()
		l.expect("SELECT * FROM gold.result", expected)
	}
}

func TestQueriesDoNotOrderRawNumbersAsText(t *testing.T) {
	l := newLake(t, "sources: {bills: {path: bills.csv}}")
	l.write("bills.csv", "name,day,due,paid,billed\nAnn,2024-01-31,31/01/2024,100,20\nBo,2024-02-01,01/02/2024,9,10\n")
	l.run()
	for _, query := range []string{
		"SELECT max(paid) FROM bronze.bills",
		"SELECT min(due) FROM bronze.bills",
		"SELECT name FROM bronze.bills WHERE billed >= paid",
		"SELECT name FROM bronze.bills WHERE paid > '50'",
		"SELECT * FROM bronze.bills ORDER BY paid DESC",
	} {
		_, err := l.query(query)
		assert.ErrorContains(t, err, "it is raw text that holds numbers or dates", query)
	}
	l.expect("SELECT max(paid::INT), max(paid::VARCHAR), max(day), max(name) FROM bronze.bills", "100|9|2024-02-01|Bo")
	l.expect("SELECT name FROM bronze.bills WHERE paid > 50 ORDER BY _file", "Ann")
}

func TestQueriesDoNotOrderUndeclaredNumbersAsText(t *testing.T) {
	l := newLake(t, "sources: {bills: {path: bills.csv}}\n"+
		"tables: {silver.bills: {from: bronze.bills, columns: {id: bigint, code: string}}}")
	l.write("bills.csv", "id,code,paid\n1,9,9\n2,100,100\n")
	l.run()
	l.write("bills.csv", "id,code,paid\n1,9,9\n2,100,100\n3,9,9\n")
	l.run()
	for _, query := range []string{
		"SELECT max(paid) FROM silver.bills", "SELECT id FROM silver.bills ORDER BY paid DESC LIMIT 1",
	} {
		_, err := l.query(query)
		assert.ErrorContains(t, err, "it is raw text that holds numbers or dates", query)
	}
	l.expect("SELECT max(paid::INT), max(code) FROM silver.bills", "100|9")
	l.expect("SELECT paid, count(*) FROM silver.bills GROUP BY 1 ORDER BY 1", "100|1", "9|2")
}
