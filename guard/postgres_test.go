package guard_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
)

// nativeQueries use the syntax of PostgreSQL, MySQL and SQLite, and each way of protecting a filtered table.
var nativeQueries = []string{
	"select to_jsonb(p), count(v.*), p.town collate nocase from patients p left join visits v on v.patient = p.id " +
		"group by p.id",
	"select id from patients where id = any($1::int[]) and town ilike any (array['a%']) and (id, " +
		"ward) is not null limit $2",
	"select e.key, u.* from visits, jsonb_each(phone::jsonb #> '{a}') e, " +
		"unnest(array(select 1)) with ordinality u(x, n)",
	"select ~ id # 1, (array[id])[1:2], make_interval(days => id), interval '1' day, town similar to 'a' from patients",
	"with c as materialized (select * from patients) select c.id from c join visits v on v.patient = c.id where " +
		"c.town || v.phone > ''",
	"select phone ->> '$.a', 1+1 from visits where id = ? and abs(fee) > ? and patient between 1 and 2",
	"select id, (select count(*) from visits v where v.patient = p.id and v.fee > p.ward + 1) from patients p where " +
		"id > 1 + 1",
}

func newPostgresPolicy() guard.Policy {
	policy := clinic()
	policy.Dialect, policy.MaxRows, policy.Tables[0].PrimaryKey = guard.PostgreSQL, guard.Unlimited, []string{"id"}
	return policy
}

func TestNativeSyntaxIsPrintedAsWritten(t *testing.T) {
	g := mustGuard(t, newPostgresPolicy())
	for query, expected := range map[string]string{
		"select 1 = any($1), sum(1)::float8": "SELECT 1 = ANY ($1) AS ?column?, CAST(sum(1) AS FLOAT8) AS sum",
		"select '{1}'::float[], not null is null": "SELECT CAST('{1}' AS FLOAT[]) AS float8, " +
			"NOT NULL IS NULL AS ?column?",
		"select interval '1.5' day": "SELECT CAST('1.5' AS INTERVAL DAY) AS interval",
		"select to_jsonb(p) from patients p": "SELECT to_jsonb((p.*)) AS to_jsonb " +
			"FROM (SELECT p.id, p.town, p.ward FROM patients AS p) AS p(id, town, ward)",
	} {
		assert.Equal(t, expected, allowed(t, g, query))
	}
}

func TestAllowlists(t *testing.T) {
	policy := newPostgresPolicy()
	g := mustGuard(t, policy)
	for query, code := range map[string]guard.Code{
		"select 'wages'::regclass": guard.CodeUnsupported, "select null::wages": guard.CodeUnsupported,
		"select 'x'::regconfig":                         guard.CodeUnsupported,
		"select pg_catalog.current_setting('x')":        guard.CodeUnknownFunction,
		"select * from ts_stat('table wages')":          guard.CodeUnknownFunction,
		"select other.lower('a')":                       guard.CodeUnknownFunction,
		"select 1 from json_to_record('{}') r(a wages)": guard.CodeUnsupported,
		"select 1 <=> 2":                                guard.CodeUnknownFunction,
	} {
		_, err := g.Check(query)
		requireCode(t, code, err, query)
	}
	policy.Functions, policy.Operators, policy.Types = []string{"ext.norm"}, []string{"<=>"}, []string{"ext.vector"}
	assert.Equal(t, "SELECT ext.norm(CAST($1 AS ext.vector(3))) <=> 2 AS x",
		allowed(t, mustGuard(t, policy), "select ext.norm($1::vector(3)) <=> 2 x"))
	policy.Operators = []string{"--"}
	_, err := guard.New(policy)
	assert.ErrorContains(t, err, "operator")
}

func TestSearchPathResolvesQueriesAndRoleKeys(t *testing.T) {
	policy := guard.Policy{
		Dialect: guard.PostgreSQL, MaxRows: guard.Unlimited,
		Tables: []guard.Table{table("a.orders", "id int"), table("b.orders", "id int")},
		Roles:  []guard.Role{{Name: "r", RowFilters: map[string]string{"orders": "id in (:ids)"}}},
	}
	_, err := guard.New(policy)
	require.ErrorContains(t, err, "matches several tables")
	policy.SearchPath = []string{"b", "a"}
	g, err := mustGuard(t, policy).As(guard.Identity{Role: "r", Lists: map[string][]string{"ids": {"1", "2"}}})
	require.NoError(t, err)
	assert.Equal(t, "SELECT orders.id FROM (SELECT orders.id FROM b.orders WHERE orders.id IN (1, 2)) AS orders",
		allowed(t, g, "table orders"))
}

func TestInvalidListsAreRefused(t *testing.T) {
	g := mustGuard(
		t,
		chain(guard.Role{Name: "r", RowFilters: map[string]string{"shops": "id in (:ids) and region = :region"}}),
	)
	for code, lists := range map[guard.Code]map[string][]string{
		guard.CodeMissingAttribute: {"ids": {}, "region": {"N"}},
		guard.CodeInvalidAttribute: {"ids": {"1"}, "region": {"N", "S"}},
	} {
		_, err := g.As(guard.Identity{Role: "r", Lists: lists})
		requireCode(t, code, err, string(code))
	}
}

func TestNullReferenceNeedsTheParentsAttributes(t *testing.T) {
	for filter, keepsNull := range map[string]bool{"id = :tenant": true, "id > 0": false, "id = :other": false} {
		policy := clinic()
		policy.Roles = []guard.Role{
			{Name: "r", RowFilters: map[string]string{"patients": "ward = :tenant", "visits": filter}},
		}
		printed := allowed(t, as(t, policy, map[string]string{"tenant": "1", "other": "2"}), "from visits")
		assert.Equal(t, keepsNull, strings.Contains(printed, "visits.patient IS NULL OR"), printed)
	}
}

func TestOnlyFallibleConditionsWaitForTheFilter(t *testing.T) {
	policy := newPostgresPolicy()
	policy.Roles = []guard.Role{{Name: "r", RowFilters: map[string]string{"patients": "ward = 3"}}}
	g := as(t, policy, nil)
	for query, expected := range map[string]string{
		"select town from patients where id = $1 order by id": "WHERE patients.ward = 3) AS " +
			"patients WHERE patients.id = $1 ORDER",
		"select id from patients where town like 'a'": "CASE WHEN patients.row_filter_passed IS NOT FALSE THEN " +
			"patients.town LIKE 'a' END",
		"select id from patients where id > $1 + 1": "WHERE patients.id > $1 + 1 AND $1 + 1 IS NOT NULL",
		"select 1 from patients p join visits v on v.id = 1 / p.ward " +
			"where p.id = 5": "patients.ward = 3 AND patients.id = 5 OFFSET 0",
		"select town from patients group by id": "GROUP BY patients.id, patients.town",
	} {
		assert.Contains(t, allowed(t, g, query), expected)
	}
}
