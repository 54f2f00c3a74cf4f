package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// rewrittenQueries use the forms that the SQL front turns into others, each with what the nurse must get.
var rewrittenQueries = map[string]string{
	`pivot patients on town in ('Ely', 'Rye') using sum(ward) order by id`:                                  `1 n/a {"a":1} 10 (null); 3 n/a {"a":3} 30 (null)`,
	`pivot patients on name in ('Ann', 'n/a') group by town`:                                                `Ely 0 2`,
	`from visits pivot (sum(fee) for patient in (1, 2) group by id) order by id`:                            `1 5 (null)`,
	`select p.* from (select 25 w) a asof join patients p on a.w >= p.ward`:                                 `1 n/a Ely 10 {"a":1}`,
	`select p.id from (select 35 w) a asof join patients p on a.w >= p.ward * (p.note ->> 'a')::int`:        `1`,
	`select p.id from (select 'Ann' n, 99 w) a asof left join patients p on a.n = p.name and a.w >= p.ward`: `(null)`,
	`select 'x' phone union all by name from patients order by id`:                                          `(null) 1 n/a Ely 10 {"a":1}; (null) 3 n/a Ely 30 {"a":3}; x (null) (null) (null) (null) (null)`,
	`select id from patients where note ->> 'a' = '3'`:                                                      `3`,
	`select printf('%s %d', name, ward), format('{}', note ->> 'a') from patients order by id`:              `n/a 10 1; n/a 30 3`,
	`select unnest(generate_series(count(*), count(*))) from patients`:                                      `2`,
	`select count(*) from (select unnest(generate_series(1, 1, ward - 20)) from patients)`:                  `2`,
	`pivot patients on phone in ('555')`:                                                                    string(guard.CodeUnknownColumn),
	`pivot patients on town in ('Ely') using max(phone)`:                                                    string(guard.CodeUnknownColumn),
	`pivot patients on town in ('Ely') group by phone`:                                                      string(guard.CodeUnknownColumn),
	`pivot patients on town in ('Ely') using max(unlisted)`:                                                 string(guard.CodeUnknownColumn),
	`from visits asof join patients using (phone, id)`:                                                      string(guard.CodeUnknownColumn),
	`from visits v asof join patients p on v.phone >= p.phone`:                                              string(guard.CodeUnknownColumn),
	`select phone ->> 'a' from patients`:                                                                    string(guard.CodeUnknownColumn),
	`select format('{}', p) from patients p`:                                                                string(guard.CodeUnknownColumn),
	`select unnest(range(max(length(phone)))) from patients`:                                                string(guard.CodeUnknownColumn),
	`pivot wages on id in (1)`:                                                                              string(guard.CodeUnknownTable),
	`from wages pivot (sum(amount) for id in (1))`:                                                          string(guard.CodeUnknownTable),
	`pivot patients on town in ('Ely') using max((select amount from wages))`:                               string(guard.CodeUnknownTable),
	`from visits asof join wages using (id)`:                                                                string(guard.CodeUnknownTable),
	`from visits union by name from wages`:                                                                  string(guard.CodeUnknownTable),
}

// The lake itself hides nothing here. Patient 2 is hidden, is the nearest in each ASOF JOIN, and makes
// JSON functions and series fail.
func TestRewrittenFormsShowNothingHidden(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"patients": "id|name|phone|town|ward|note|unlisted\n1|Ann|555|Ely|10|{\"a\":1}|u\n2|Bo|556|Rye|20|broken|v\n3|Cy|557|Ely|30|{\"a\":3}|w\n",
		"visits":   "id|patient|fee|phone\n1|1|5|a\n2|2|7|b\n",
		"wages":    "id|amount\n1|900\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name+".tsv"), []byte(strings.ReplaceAll(content, "|", "\t")), 0o600))
	}
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	defer lake.Close()

	policy := clinic()
	policy.Tables[0] = table("patients", "id int", "name text", "-phone text", "town text", "ward int", "note text")
	policy.Roles = []guard.Role{{Name: "nurse", RowFilters: map[string]string{"patients": "lower(town) = 'ely'"}, Masks: map[string]string{"patients.name": "'n/a'"}}}
	g := as(t, policy, nil)
	for query, want := range rewrittenQueries {
		verdict, err := g.Check(query)
		if err != nil {
			requireCode(t, guard.Code(want), err, query)
			continue
		}
		result, err := lake.Query(t.Context(), verdict.SQL)
		require.NoError(t, err, query)
		assert.Equal(t, want, spelled(result), query)
		result.Release()
	}
}

func spelled(result *lakehouse.Result) string {
	var rows []string
	for _, batch := range result.Batches {
		for i := range int(batch.NumRows()) {
			var row []string
			for _, column := range batch.Columns() {
				row = append(row, column.ValueStr(i))
			}
			rows = append(rows, strings.Join(row, " "))
		}
	}
	return strings.Join(rows, "; ")
}
