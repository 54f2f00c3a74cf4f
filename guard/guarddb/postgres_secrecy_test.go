//go:build integration

package guarddb_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
)

// secrecySchema has 400 rows in each table, of which the even ones are visible. The first verb is the n of the hidden
// rows, and the second their label. The owner of a row is costly to test, so the planner would rather test it last.
const secrecySchema = `
	DROP TABLE IF EXISTS lines, heads;
	CREATE TABLE heads (id int PRIMARY KEY, owner text, parent int, n int, label text, doc jsonb, list json[]);
	CREATE TABLE lines (id int PRIMARY KEY, parent int REFERENCES heads, n int, label text, doc jsonb, list json[]);
	INSERT INTO heads SELECT i, (1 + i %% 2)::text, i, CASE WHEN i %% 2 = 0 THEN 1 + i %% 7 ELSE %[1]d END,
		CASE WHEN i %% 2 = 0 THEN (i %% 5)::text ELSE '%[2]s' END FROM generate_series(1, 400) i;
	UPDATE heads SET doc = jsonb_build_object('label', label), list = CASE WHEN n = 0 THEN ARRAY['1'::json] END;
	INSERT INTO lines SELECT id, id, n, label, doc, list FROM heads;
	CREATE INDEX ON heads (n);
	CREATE INDEX ON lines (parent);
	ANALYZE heads, lines`

func pickOne(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// generateCondition returns a condition on alias. Each fallible one fails only on hidden rows whose n is 0 and
// whose label is 'secret', or fails on any row that it reaches after a test that only such rows pass.
func generateCondition(r *rand.Rand, alias string) string {
	leakproof := pickOne(
		r,
		"@.id = 7",
		"@.id < 30",
		"@.id IN (2, 7)",
		"@.id = ANY('{4,9}')",
		"@.n = 0",
		"@.label = 'secret'",
		"@.id BETWEEN 3 AND 12",
		"@.n IS NOT NULL",
		"(@.n, @.id) < (2, 50)",
		"@.id > 300 + length('ab')",
	)
	fallible := pickOne(
		r,
		"10 / @.n > 1",
		"@.label::int > 1",
		"10 / @.n = @.id",
		`@.label LIKE 'secr\'`,
		`@.label::varchar ILIKE 'secr\'`,
		`@.label LIKE ANY (ARRAY['secr\'])`,
		"@.list = ARRAY['1'::json]",
		`@.doc @? '$ ? (@@.label == "secret" && @@.label == $x)'`,
		"(@.doc->>'label')::int = 2",
		"to_jsonb(@)->>'n' = (10 / @.n)::text",
		"EXISTS (SELECT 1 FROM heads z WHERE z.id = 2 AND z.n > 10 / @.n)",
		"@.id IN (SELECT 10 / z.n FROM lines z)",
		"@.id > (SELECT z.id FROM heads z WHERE z.n > @.n AND @.n = 0)",
		"@.n = 0 AND 1 / (random() * 0)::int = 1",
		"@.n = 0 AND @.parent > (SELECT 1 / (count(*) - count(*)) FROM heads)",
		"@.n = 0 AND @.parent > left('x' || now(), 1)::int",
		"@.n = 0 AND (@.id < 0 OR @.parent > left('x' || now(), 1)::int)",
	)
	condition := pickOne(r, leakproof, fallible, leakproof+" AND "+fallible, fallible+" AND "+leakproof,
		"("+leakproof+" OR "+fallible+")", "NOT ("+fallible+")")
	return strings.NewReplacer("@@", "@", "@?", "@?", "@", alias).Replace(condition)
}

func generateQuery(r *rand.Rand) string {
	shape := pickOne(
		r,
		"SELECT id FROM {t} a WHERE {a}",
		"SELECT id, 10 / n FROM {t} a WHERE {a} ORDER BY id DESC LIMIT 5",
		"SELECT id FROM {t} a WHERE a.id < 50 ORDER BY 10 / n, id LIMIT 5",
		"SELECT sum(10 / a.n), max(a.label::int) FROM {t} a JOIN {t} b ON b.parent = a.id",
		"SELECT a.id, b.id FROM {t} a {join} {t} b ON b.parent = a.id WHERE {a} AND {b}",
		"SELECT a.id, b.id FROM {t} a {join} {t} b ON b.parent = a.id AND {b} WHERE {a}",
		"SELECT a.id, b.id FROM {t} a JOIN {t} b ON b.id = 10 / a.n WHERE {b}",
		"SELECT a.id FROM {t} a JOIN {t} b ON b.id = a.id AND b.n = a.n WHERE 10 / b.n > 1 AND b.n = 10 / b.n AND {a}",
		"SELECT id FROM {t} a WHERE {a} AND {not} EXISTS (SELECT 1 FROM {t} b WHERE b.parent = a.id AND {b})",
		"SELECT id FROM {t} a WHERE a.id {not} IN (SELECT b.parent FROM {t} b WHERE {b})",
		"SELECT id, (SELECT count(*) FROM {t} b WHERE b.parent = a.id AND {b}) FROM {t} a WHERE {a}",
		"SELECT id FROM (SELECT * FROM {t} b WHERE {b}) a WHERE {a}",
		"SELECT id FROM (SELECT id, 10 / n AS ratio, label LIKE 'secr\\' AS hit FROM {t} b WHERE {b}) a WHERE ratio "+
			"> 1 OR hit",
		"SELECT id FROM (SELECT id, label LIKE 'secr\\' AS hit FROM {t} b) a WHERE hit",
		"WITH a AS (SELECT id, parent, n, label, doc, list FROM {t} UNION ALL SELECT * FROM lines) SELECT id FROM "+
			"a WHERE {a}",
		"SELECT n, count(*) FROM {t} a WHERE {a} GROUP BY n HAVING 10 / n > 1",
		"SELECT a.id, x.id FROM {t} a, LATERAL (SELECT b.id FROM {t} b WHERE b.parent = a.id AND {a} AND {b}) x",
		"SELECT a.id FROM {t} a {join} {t} b ON b.parent = a.id WHERE ({a} OR {b})",
		"WITH c AS NOT MATERIALIZED (SELECT h.id, l.parent, l.n + h.n AS n, h.label, l.doc, l.list FROM heads h "+
			"{join} lines l ON l.parent = h.id) SELECT a.id FROM c a JOIN c b ON b.id = a.id WHERE {a} AND {b}",
		"SELECT a.id, g FROM {t} a, generate_series(1, 2 / a.n) g WHERE {a}",
		"SELECT a.id, x.ratio FROM {t} a LEFT JOIN (SELECT id, coalesce(10 / n, 0) AS ratio FROM {t}) x ON x.id "+
			"= a.id + 1",
	)
	return regexp.MustCompile(`\{\w+\}`).ReplaceAllStringFunc(shape, func(placeholder string) string {
		switch name := strings.Trim(placeholder, "{}"); name {
		case "t":
			return pickOne(r, "heads", "lines")
		case "join":
			return pickOne(r, "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		case "not":
			return pickOne(r, "", "NOT")
		default:
			return generateCondition(r, name)
		}
	})
}

// Two databases that differ only in their hidden rows give the same replies, for every form that avoids a fence.
func TestPostgresHiddenRowsChangeNoReply(t *testing.T) {
	owner, _ := createPostgres(t, fmt.Sprintf(secrecySchema, 1, "1"))
	r, queries := rand.New(rand.NewPCG(1, 2)), make([]string, 600)
	for i := range queries {
		queries[i] = generateQuery(r)
	}
	for _, filter := range []string{
		"lower(upper(lower(upper(trim(owner))))) = :tenant",
		"id IN (SELECT h.id FROM heads h WHERE lower(upper(h.owner)) = :tenant)",
	} {
		g := newTenantGuard(t, owner, guard.Role{RowFilters: map[string]string{"heads": filter}})
		var expected []string
		for _, script := range []string{fmt.Sprintf(secrecySchema, 1, "1"), fmt.Sprintf(secrecySchema, 0, "secret")} {
			_, err := owner.Exec(script)
			require.NoError(t, err)
			answeredCount := 0
			for i, query := range queries {
				verdict, err := g.Check(query)
				require.NoError(t, err, query)
				reply, err := fetchReply(t.Context(), owner, verdict.SQL)
				if err == nil {
					answeredCount++
				}
				if actual := fmt.Sprint(reply, err); len(expected) == i {
					expected = append(expected, actual)
				} else if actual != expected[i] {
					t.Errorf("%s\n%s\nexpected %.150s\nactual %.150s", query, verdict.SQL, expected[i], actual)
				}
			}
			require.Greater(t, answeredCount, len(queries)*2/3)
		}
	}
}
