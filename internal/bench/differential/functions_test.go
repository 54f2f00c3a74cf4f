//go:build integration

package differential

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/engine/sqltest"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var calls = flag.Int("calls", 20, "how many calls of each function to compare")

// edgeValues holds a family of constants on each line.
var edgeValues = []string{
	"0; 1; 2; 3; (-1); (-2); 7; 12; 31; 100; 2024; 2147483647; 5::BIGINT; (-128)::TINYINT; 9223372036854775807; NULL::INTEGER",
	"0.5; (-2.5); 1.005; 99.995; 0.00; 12345678901234.5678; (-1234567890123456789012.345); 100000000000000000000",
	"0e0; 0.1e0; 2.5e0; (-1.5e0); 1e18; 1e-7; 1e300; 'inf'::DOUBLE; 'nan'::DOUBLE; 1.1::FLOAT",
	"''; 'a'; 'ab'; 'banana'; ' a b '; 'Été'; ','; 'a,b,'; '%a_'; '(a)(n)?'; '1'; '-1.5'; '2024-02-29'; '10:30:00'; '3 days'; NULL::VARCHAR",
	"'year'; 'quarter'; 'month'; 'week'; 'day'; 'hour'; 'minute'; 'second'; 'millisecond'; 'decade'; 'century'; 'isoyear'; 'dow'; 'epoch'",
	"DATE '2024-02-29'; DATE '2023-01-31'; DATE '2021-01-03'; DATE '1969-12-31'; DATE '1900-03-01'; DATE '9999-12-31'",
	"TIMESTAMP '2024-03-31 23:59:59.999999'; TIMESTAMP '1969-12-31 12:30:00.5'; TIMESTAMP '2000-01-01'; TIMESTAMPTZ '2024-04-30 01:00:00+02'; TIME '13:14:15.5'",
	"INTERVAL '1 month'; INTERVAL '-13 months 2 days'; INTERVAL '7 days'; INTERVAL '-90 minutes'; INTERVAL '1 day 0.5 seconds'",
	"[1, 2, NULL, 1]; ['a', 'b']; []::INTEGER[]; map(['a'], [1]); true",
}

var operatorForms = []string{
	"$ + $", "$ - $", "$ * $", "$ / $", "$ // $", "$ % $", "- $", "$ || $", "$ LIKE $", "$ ILIKE $", "$ = $", "$ < $", "($)[$]",
	"TRY_CAST($ AS SMALLINT)", "TRY_CAST($ AS BIGINT)", "TRY_CAST($ AS DECIMAL(5,2))", "TRY_CAST($ AS DECIMAL(38,10))",
	"TRY_CAST($ AS DOUBLE)", "TRY_CAST($ AS FLOAT)", "TRY_CAST($ AS BOOLEAN)", "$::VARCHAR", "$::DATE", "$::TIMESTAMP", "$::INTERVAL",
}

// ownRules finds the calls that docs/sql.md lists as different from DuckDB's.
var ownRules = regexp.MustCompile(strings.Join([]string{
	`(regexp_extract|regexp_split_to_array|array_to_string)\(.*, NULL::`,
	`(coalesce|greatest|least|if|list_value)\(.*\d{21}`,
	`strptime\('epoch'`,
	`(round|trunc)\('(inf|nan)'::DOUBLE, \(-`,
	`FLOAT AS DECIMAL\(38`,
	`concat_ws\(.*\[`, // in 2.0 only, as is the next
	`epoch_ms\(TIMESTAMP '[^']*\.\d{4}`,
}, "|"))

func callForms() []string {
	forms := slices.Clone(operatorForms)
	for _, group := range sql.FunctionGroups() {
		for _, f := range group.Functions {
			if f.Kind != sql.ScalarFunction || f.Name == "hash" || f.Name == "list_distinct" {
				continue
			}
			for n := max(f.MinArgs, 1); n <= 3 && (n <= f.MaxArgs || f.MaxArgs == sql.Variadic); n++ {
				forms = append(forms, f.Name+"("+strings.TrimSuffix(strings.Repeat("$, ", n), ", ")+")")
			}
		}
	}
	return forms
}

// Each engine accepts a few calls that the other refuses, so only calls that both answer count.
func TestFunctionsGiveDuckDBsValuesAtTheEdges(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	duck, ours := newPeer(t), sqltest.NewDatabase(engine.Options{})
	compared := 0
	for _, form := range callForms() {
		for tries, answered := 0, 0; tries < 100**calls && answered < *calls; tries++ {
			query := "SELECT " + form
			for strings.Contains(query, "$") {
				query = strings.Replace(query, "$", oneOf(g, strings.Split(oneOf(g, edgeValues...), "; ")...), 1)
			}
			got, err := ours.Query(t.Context(), query)
			if err != nil || ownRules.MatchString(query) {
				continue
			}
			answered++
			if want, err := duck.query(t.Context(), query); err == nil {
				compared++
				if difference := want.Difference(got, true); difference != "" {
					t.Errorf("%s: %s", query, difference)
				}
			}
		}
	}
	t.Logf("%d calls compared", compared)
}
