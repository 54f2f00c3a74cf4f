package pipeline

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seedCount = flag.Int("seeds", 4, "random pipelines for TestEveryTableEqualsARebuild")

// derivedQueries all have an incremental rule. They read silver.orders (id, customer, amount, day, code) and
// silver.customers (customer, city, seen).
var derivedQueries = []string{
	"SELECT id, amount * 2 AS twice, NULL AS nothing FROM silver.orders WHERE amount > 2 ORDER BY 1",
	"SELECT amount FROM silver.orders",
	"SELECT * FROM silver.orders JOIN silver.customers USING (customer)",
	"SELECT o.id, c.city FROM silver.orders o, silver.customers c WHERE o.customer = c.customer AND o.day >= c.seen",
	"SELECT o.id, c.city FROM silver.orders o LEFT JOIN silver.customers c ON c.customer = o.customer " +
		"AND c.seen <= o.day",
	"SELECT o.id, c.city FROM silver.customers c RIGHT JOIN silver.orders o ON c.customer = o.customer + 1 " +
		"WHERE c.city IS NULL",
	"SELECT c.* FROM silver.customers c ANTI JOIN silver.orders o ON c.customer = o.customer",
	"SELECT c.* FROM silver.customers c SEMI JOIN silver.orders o ON c.customer = o.customer AND o.amount > 3",
	"SELECT a.id, b.id AS next FROM silver.orders a JOIN silver.orders b ON a.id + 1 = b.id",
	"SELECT a.id, c.city, b.amount FROM silver.orders a LEFT JOIN silver.customers c USING (customer) " +
		"LEFT JOIN silver.orders b ON b.id = c.customer",
	"SELECT day, count(*) AS n, sum(amount) AS amount, count(DISTINCT customer) AS buyers FROM silver.orders " +
		"GROUP BY 1",
	"SELECT 'all' AS kind, max(amount) AS top FROM silver.orders GROUP BY 1, customer HAVING count(*) > 1",
	"SELECT city, date_trunc('week', day) AS week, avg(amount) AS mean FROM silver.orders " +
		"LEFT JOIN silver.customers USING (customer) GROUP BY ALL",
	"WITH spent AS (SELECT customer, sum(amount) AS total FROM silver.orders GROUP BY 1) " +
		"SELECT a.total, count(*) AS n FROM spent a JOIN spent b USING (total) GROUP BY 1",
	"SELECT id, sum(amount) OVER w AS running, rank() OVER w AS position FROM silver.orders " +
		"WINDOW w AS (PARTITION BY customer ORDER BY day)",
	"SELECT customer, day, sum(sum(amount)) OVER (PARTITION BY customer) AS total FROM silver.orders GROUP BY 1, 2",
	"SELECT customer, amount FROM silver.orders QUALIFY row_number() OVER (PARTITION BY customer " +
		"ORDER BY amount DESC) = 1",
	"SELECT DISTINCT customer, code FROM silver.orders",
	"SELECT customer, amount FROM silver.orders UNION ALL SELECT customer, 0.5 FROM silver.customers " +
		"UNION ALL SELECT -1, NULL",
	"SELECT customer FROM silver.orders UNION SELECT customer FROM silver.customers",
	"SELECT customer FROM silver.orders EXCEPT ALL SELECT customer FROM silver.customers",
	"SELECT customer FROM silver.orders INTERSECT SELECT customer FROM silver.customers",
	"SELECT id, n FROM silver.orders, unnest([1, amount]) AS t(n)",
	"SELECT orders.code, count(*) AS n FROM bronze.orders GROUP BY 1",
	"SELECT customer, list(amount ORDER BY amount) AS amounts FROM silver.orders GROUP BY 1",
	"SELECT id, h.city FROM silver.orders o JOIN silver.history h ON h.customer = o.customer " +
		"AND o.day >= h.effective_from AND o.day < h.effective_to",
	"SELECT id FROM silver.orders WHERE amount IN (SELECT n FROM range(4) AS t(n))",
}

// rebuiltQueries have no incremental rule, and the reason that the report gives.
var rebuiltQueries = [][2]string{
	{"SELECT count(*) AS n FROM silver.orders", "an aggregate or window over all rows"},
	{"SELECT amount FROM silver.orders ORDER BY 1 DESC LIMIT 3", "LIMIT"},
	{"SELECT customer, count(*) AS n FROM silver.orders GROUP BY ROLLUP (customer)", "grouping sets"},
	{"SELECT id, city FROM silver.orders FULL JOIN silver.customers USING (customer)", "a full join"},
	{"SELECT city FROM silver.customers WHERE customer NOT IN (SELECT amount FROM silver.orders)", "subquery"},
}

// A generator makes a random pipeline and its files.
type generator struct {
	*rand.Rand
	files map[string][]string // the lines of each raw file
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// generateConfig returns a pipeline with a third of the queries, so that any three consecutive seeds cover them all.
func (g *generator) generateConfig(seed int) string {
	config := `
sources: {orders: {path: orders}, customers: {path: customers}}
tables:
  silver.customers:
    from: bronze.customers
    columns: {customer: bigint, seen: date}
    ` + g.pick("", "duplicates: {}", "duplicates: {key: customer, latest: seen}",
		"duplicates: {key: [customer, seen]}") + `
  silver.history:
    from: ` + g.pick("bronze.customers", "silver.customers") + `
    columns: {customer: bigint, seen: date}
    ` + g.pick("", "", "duplicates: {key: [city, seen]}") + `
    scd2: {key: customer, effective: seen, surrogate_key: version` + g.pick("", ", type1: city") + `}
  silver.orders:
    from: bronze.orders
    time: day
    columns: {id: bigint, customer: bigint, amount: integer, day: date}
    ` + g.pick("", "duplicates: {key: id}", "duplicates: {key: id}", "duplicates: {key: [id, code], latest: day}") + `
    rules:
      - {name: paid, check: amount > 0}
      - {name: known, references: {columns: customer, table: silver.customers}, severity: ` +
		g.pick("error", "error", "warn") + `}
      ` + g.pick("", "", "- {name: one, unique: [code, day]}",
		"- {name: own, unique: [id, amount], owner: customer, severity: warn}") + `
  gold.checked:
    sql: SELECT customer, day, sum(amount) AS amount FROM silver.orders GROUP BY ALL
    rules: [{name: small, check: amount < 7}, {name: known, references: {columns: customer, table: silver.history}}]
    duplicates: {key: [day, amount]}
`
	queries := slices.Clone(derivedQueries)
	for _, rebuilt := range rebuiltQueries {
		queries = append(queries, rebuilt[0])
	}
	for i := seed % 3; i < len(queries); i += 3 {
		config += fmt.Sprintf("  gold.q%d: {sql: %q}\n", i, queries[i])
	}
	return config
}

func (g *generator) generateLine(source string) string {
	number := func(limit int) string {
		if g.IntN(12) == 0 {
			return g.pick("", "x")
		}
		return strconv.Itoa(g.IntN(limit))
	}
	day := g.pick("2025-01-01", "2025-01-02", "2025-01-09", "2025-01-10", "2025-01-20", "2025-01-21", "")
	switch {
	case g.IntN(25) == 0:
		return "1,2,3,4,5,6,7"
	case source == "customers":
		return strings.Join([]string{number(9), g.pick("Oslo", "Pune", "Lima", "it's"), day}, ",")
	}
	return strings.Join([]string{number(40), number(10), number(6), day, g.pick("a", "b", "c", "d", "e", "f", "")}, ",")
}

// changeFiles adds a file, or corrects or empties one, and returns its name and content.
func (g *generator) changeFiles(source string, round int) (name, content string) {
	name = fmt.Sprintf("%s/%d.csv", source, g.IntN(2*round+1))
	lines := slices.DeleteFunc(g.files[name], func(string) bool { return g.IntN(4) == 0 })
	for range 1 + g.IntN(5) + 12*max(1-round, 0) {
		lines = append(lines, g.generateLine(source))
	}
	if round > 0 && g.IntN(10) == 0 {
		lines = nil
	}
	g.files[name] = lines
	headers := map[string]string{"orders": "id,customer,amount,day,code", "customers": "customer,city,seen"}
	return name, headers[source] + "\n" + strings.Join(lines, "\n")
}

// readTables returns the rows of each table of a run. Of equal quarantined rows it is arbitrary which one is resolved.
func (l *testLake) readTables(steps map[string]Step) map[string][]string {
	queries := []string{"SELECT * FROM state.silver__history_observations"}
	for _, step := range steps {
		if queries = append(queries, "SELECT * FROM "+step.Table); step.Quarantine != "" {
			queries = append(queries, "SELECT * EXCLUDE (_run) FROM "+step.Quarantine+" WHERE _resolved_run IS NULL",
				"SELECT count(*), sum(_run), sum(_resolved_run) FROM "+step.Quarantine)
		}
	}
	tables := map[string][]string{}
	for _, query := range queries {
		rows, err := l.query(query)
		require.NoError(l, err)
		tables[query] = rows
	}
	return tables
}

func TestEveryTableEqualsARebuild(t *testing.T) {
	for seed := range *seedCount {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			g := &generator{rand.New(rand.NewPCG(uint64(seed), 0)), map[string][]string{}}
			config := g.generateConfig(seed)
			updated, rebuilt := newLake(t, config), newLake(t, config)
			updated.options.strategy, rebuilt.options.strategy = alwaysUpdate, alwaysRebuild
			if g.IntN(2) == 0 {
				updated.options.Retention = new(time.Duration)
			}
			updateCount := 0
			for round := range 6 {
				for _, source := range []string{"orders", "customers"} {
					if round == 0 || g.IntN(4) > 0 {
						name, content := g.changeFiles(source, round)
						updated.write(name, content)
						rebuilt.write(name, content)
					}
				}
				if round > 0 && g.IntN(3) == 0 && updated.runUnlocked(g.Int64N(50)) == nil {
					rebuilt.run()
				}
				expected, actual := rebuilt.run(), updated.run()
				actualTables := updated.readTables(actual)
				for query, rows := range rebuilt.readTables(expected) {
					require.Equal(t, rows, actualTables[query], "round %d: %s\n%s", round, query, config)
				}
				for table, step := range actual {
					if step.Updated != nil {
						updateCount++
					}
					checkStep(t, expected[table], step, round)
				}
			}
			assert.Greater(t, updateCount, 10)
		})
	}
}

// checkStep compares the report of a step with that of its rebuild, and checks that it is rebuilt only for a known
// reason.
func checkStep(t *testing.T, expected, actual Step, round int) {
	require.Equal(t, expected.TableRows, actual.TableRows, actual.Table)
	if actual.Status == Written && expected.Status == Written {
		require.Equal(t, expected.Counts, actual.Counts, actual.Table)
		require.Equal(t, expected.judged(), actual.judged(), actual.Table)
		for _, outcome := range actual.Rules {
			require.True(t, outcome.Passed || slices.Contains(expected.Rules, outcome), "%s: %v", actual.Table, outcome)
		}
	}
	if round > 0 && actual.Rebuilt != "" {
		var index int
		_, _ = fmt.Sscanf(actual.Table, "gold.q%d", &index)
		require.GreaterOrEqual(t, index, len(derivedQueries), "%s: %s", actual.Table, actual.Rebuilt)
		require.Contains(t, actual.Rebuilt, rebuiltQueries[index-len(derivedQueries)][1])
	}
}

func TestTheReportSaysHowEachTableWasBuilt(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,10,2025-01-01\n3,10,2025-01-01\n4,10,2025-01-01\n5,10,2025-01-01\n")
	assert.Equal(t, "it is new", l.run()["silver.orders"].Rebuilt)
	firstFiles := l.glob("silver/orders/*.parquet")

	l.write("raw/2.csv", header+"6,10,2025-01-02\n")
	l.options.Retention = new(time.Duration)
	steps := l.run()
	assert.Equal(t, &Update{Added: 1}, steps["silver.orders"].Updated)
	assert.Equal(t, "there is no incremental rule for an aggregate or window over all rows",
		steps["gold.total"].Rebuilt)

	l.write("raw/3.csv", header+"6,11,2025-01-02\n")
	assert.Equal(t, &Update{Added: 1, Removed: 1}, l.run()["silver.orders"].Updated)
	assert.Subset(t, l.glob("silver/orders/*.parquet"), firstFiles, "only the file with the corrected row is rewritten")

	l.write("raw/4.csv", header+"6,11,2025-01-02\n1,0,2025-01-01\n7,,\n")
	l.write("pipeline.yml", strings.Replace(orders, "percent: 60", "percent: 70", 1))
	assert.Equal(t, "its definition changed", l.run()["silver.orders"].Rebuilt)

	l.write("raw/5.csv", header+"6,11.0,2025-01-02\n")
	steps = l.run()
	assert.Equal(t, &Update{}, steps["silver.orders"].Updated)
	assert.Equal(t, Unchanged, steps["gold.total"].Status)

	l.write("raw/1.csv", header+
		"1,1,2025-01-01\n2,2,2025-01-01\n3,3,2025-01-01\n4,4,2025-01-01\n5,5,2025-01-01\n8,8,2025-01-01\n")
	assert.Equal(t, "most of its rows are affected", l.run()["silver.orders"].Rebuilt)
}
