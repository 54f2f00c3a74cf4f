//go:build integration

package differential

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// A kind is a family of types whose values mix in one expression.
type kind int

const (
	syntax kind = iota // a piece of a query that is no value
	integer
	decimal
	double // multiples of 1/4, whose sums are exact in any order
	text
	date
	timestamp
	boolean
)

type column struct {
	name string
	kind kind
}

// A table has the columns of tableColumns. Its id is unique and never NULL.
type table struct {
	name        string
	rows        int
	nullPercent int
	keys        int // k is below this
	idStep      int
}

var (
	smallTables = []table{
		{"nothing", 0, 0, 1, 1}, {"single", 1, 10, 3, 1}, {"holes", 14, 55, 8, 1},
		{"twins", 40, 10, 4, 1}, {"dense", 25, 0, 30, 1}, {"sparse", 20, 15, 60, 3},
	}
	dimension = table{"dim", 300, 5, 30, 1}
	events    = table{"events", 9000, 5, 330, 1} // spans several zone maps and batches
	facts     = table{"facts", 70_000, 5, 330, 1}
	allTables = append([]table{dimension, events, facts}, smallTables...)

	tableColumns = []column{
		{"id", integer}, {"k", integer}, {"n", integer}, {"price", decimal}, {"x", double},
		{"tag", text}, {"name", text}, {"d", date}, {"ts", timestamp}, {"flag", boolean},
	}
)

// extremeColumns are further columns of every table. Arbitrary expressions would overflow on them, so only
// queryTemplates read them. "?N" stands for a pseudo-random integer below N.
var extremeColumns = []struct{ name, expression string }{
	{"big", "[9223372036854775807, -9223372036854775000, 4611686018427387904, 2147483700, 50][1 + ?5] - ?90"},
	{"sparse_id", "?5000 * 1000003007"},
	{"huge", "(?41 - 20)::HUGEINT * 9223372036854775807 + ?3"},
	{"dec18", "([9999999999999999.99, 9999999999999999.99, -9999999999990000.00][1 + ?3] - ?50)::DECIMAL(18,2)"},
	{"dec38", "((?61 - 20)::DECIMAL(38,0) * 12345678901234567890123456.7891)::DECIMAL(38,4)"},
	{"special", "['nan', 'inf', '-inf', '-0.0', '0', '1e300', '-1e-300', '2.5', '-7'][1 + ?9]::DOUBLE"},
	{"url", "['https://example.com/', 'https://example.com/Été/', 'http://a_b%c/', repeat('long/', 15)][1 + ?4]" +
		" || ['', 'shop/', 'SHOP/item?', 'news.html#'][1 + ?4] || ?20000"},
	{"duration", "?5 * INTERVAL '1 month' + ?3 * INTERVAL '30 days' + ?4 * INTERVAL '7 hours'"},
}

var randomDigits = regexp.MustCompile(`\?\d+`)

// definition returns a query that both engines turn into the same rows. k is skewed toward 0, n
// may be dense or sparse, and d may rise with id.
func (t table) definition(r *rand.Rand) string {
	below := func(n int) string {
		return fmt.Sprintf("((i * i * %d + i * %d + %d) %% 1000003 %% %d)", 1+r.IntN(99_999), r.IntN(999_999), r.IntN(999_999), n)
	}
	values := []string{
		fmt.Sprintf("(%s * %s // %d)::INTEGER", below(t.keys), below(t.keys+1), t.keys),
		"(" + below(21) + " - 10) * " + []string{"1", "1", "1", "7001"}[r.IntN(4)],
		"((" + below(4000) + " - 500) * 0.05)::DECIMAL(10,2)",
		"(" + below(200) + " - 40) / 4",
		"['a', 'b', 'ab', '', 'A', 'é', 'a b', '10'][1 + " + below(8) + "]",
		"'n' || " + below(t.rows/2+3),
		"DATE '2023-11-20' + " + []string{below(500), fmt.Sprintf("(i * 500 // %d)", t.rows+1)}[r.IntN(2)] + "::INTEGER",
		"TIMESTAMP '2024-02-27' + " + below(900) + " * INTERVAL '17 minutes'",
		below(3) + " = 0",
	}
	items := []string{fmt.Sprintf("(i * %d)::INTEGER AS id", t.idStep)}
	for i, value := range values {
		items = append(items, fmt.Sprintf("CASE WHEN %s >= %d THEN %s END AS %s", below(100), t.nullPercent, value, tableColumns[i+1].name))
	}
	for _, c := range extremeColumns {
		expression := randomDigits.ReplaceAllStringFunc(c.expression, func(match string) string {
			limit, _ := strconv.Atoi(match[1:]) // the pattern admits only digits
			return below(limit)
		})
		items = append(items,
			fmt.Sprintf("CASE WHEN %s >= %d THEN %s END AS %s", below(100), t.nullPercent, expression, c.name))
	}
	return fmt.Sprintf("SELECT %s FROM range(%d) t(i)", strings.Join(items, ", "), t.rows)
}
