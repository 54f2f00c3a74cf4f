package guard_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
)

// table builds a Table from columns written as "name type", with a leading - for a hidden one.
func table(name string, columns ...string) guard.Table {
	t := guard.Table{Name: name}
	for _, column := range columns {
		column, hidden := strings.CutPrefix(column, "-")
		name, typeName, _ := strings.Cut(column, " ")
		t.Columns = append(t.Columns, guard.Column{Name: name, Type: typeName, Hidden: hidden})
	}
	return t
}

func references(t guard.Table, column, to string) guard.Table {
	t.References = append(t.References, guard.Reference{Columns: []string{column}, Table: to, To: []string{"id"}})
	return t
}

// clinic has a hidden column whose name a visible one shares, and a hidden table.
func clinic() guard.Policy {
	wages := table("wages", "id int", "amount int")
	wages.Hidden = true
	return guard.Policy{Tables: []guard.Table{
		table("patients", "id int", "-phone text", "town text", "ward int"),
		references(table("visits", "id int", "patient int", "fee decimal(8,2)", "phone text"), "patient", "patients"),
		wages,
	}}
}

func mustGuard(t testing.TB, policy guard.Policy) *guard.Guard {
	t.Helper()
	g, err := guard.New(policy)
	require.NoError(t, err)
	return g
}

// allowed returns the SQL for a query without its quotes, and holds that it passes again unchanged.
func allowed(t *testing.T, g *guard.Guard, query string) string {
	t.Helper()
	verdict, err := g.Check(query)
	require.NoError(t, err, query)
	again, err := g.Check(verdict.SQL)
	require.NoError(t, err, verdict.SQL)
	require.Equal(t, verdict.SQL, again.SQL)
	return strings.NewReplacer(`"`, "", "`", "").Replace(verdict.SQL)
}

func requireCode(t *testing.T, code guard.Code, err error, about string) {
	t.Helper()
	var refusal *guard.Refusal
	require.ErrorAs(t, err, &refusal, about)
	require.Equal(t, code, refusal.Code, "%s: %v", about, err)
}

var refusedQueries = map[guard.Code][]string{
	guard.CodeUnknownColumn: {
		`select "PHONE" from patients`,
		`select id from patients where phone like '9%'`,
		`select count(*) filter (where phone > '5') from patients`,
		`select max(id) from patients group by left(phone, 1)`,
		`select 1 from patients having max(phone) > '5'`,
		`select rank() over w from patients window w as (order by phone)`,
		`select id from patients qualify lag(phone) over () is null`,
		`select distinct on (phone) id from patients`,
		`select id from patients order by patients.phone`,
		`select 1 limit (select length(max(phone)) from patients)`,
		`select 1 from visits v join patients p on p.phone = v.phone`,
		`select 1 from visits join patients using (phone)`,
		`select x from patients p, unnest([p.phone]) u(x)`,
		`select * exclude (phone) from patients`,
		`select p from patients p`,
		`select p::text from patients p`,
		`select e'\'', phone from patients --'`,
		`select $$'$$, phone from patients --'`,
		`select /* /* */ ' */ phone from patients --'`,
		`select '' phone union select '' order by (select count(*) from patients where phone > '5')`,
	},
	guard.CodeUnknownTable: {
		`from wages`,
		`from wages version as of 0`,
		`from information_schema.columns`,
		`with wages as (from wages) from wages`,
		`with recursive wages as (from wages union select 1, 2) from wages`,
		`with early as (from wages), wages as (select 1) from early`,
		`select (with wages as (select 1) from wages), amount from wages`,
		`with unused as (from wages) select 1`,
	},
	guard.CodeUnknownFunction: {`select getenv('PATH')`, `from read_text('notes.txt')`, `select columns('p.*') from patients`, `select main.lower('a')`},
	guard.CodeNotSelect: {
		`drop table visits`, `explain select 1`, `select 1; select 2`, `with a as (select 1) update visits set fee = 0`,
		`with a as (delete from visits returning 1) select 1`, `select id into other from visits`, `from visits for share`,
	},
	guard.CodeUnsupported: {`from 'wages.parquet'`},
}

func TestRefusals(t *testing.T) {
	g := mustGuard(t, clinic())
	for code, queries := range refusedQueries {
		for _, query := range queries {
			_, err := g.Check(query)
			requireCode(t, code, err, query)
		}
	}
	_, err := mustGuard(t, guard.Policy{}).Check("from visits")
	requireCode(t, guard.CodeUnknownTable, err, "the zero policy")
}

// Each of these would read the hidden column if its text went to a database as it is.
var harmlessOncePrinted = map[string]string{
	`select * from patients`:                                             "SELECT patients.id, patients.town, patients.ward FROM patients",
	`select b from patients p(a, b)`:                                     "SELECT p.town AS b FROM patients AS p",
	`select fee from patients natural join visits`:                       "SELECT visits.fee FROM patients JOIN visits ON patients.id = visits.id",
	`select town phone from patients where phone > ''`:                   "SELECT patients.town AS phone FROM patients WHERE patients.town > ''",
	`select /*! phone, */ id from patients`:                              "SELECT patients.id FROM patients",
	`select (select max(p.phone) m from patients p) x from visits p`:     "SELECT (SELECT max(p.phone) AS m FROM patients AS p_2) AS x FROM visits AS p",
	`select (select "é".phone from patients "e") x from visits "é"`:      "SELECT (SELECT t.phone FROM patients AS e) AS x FROM visits AS t",
	`with visits as (select town from patients) select town from visits`: "WITH visits_cte AS (SELECT patients.town FROM patients) SELECT visits.town FROM visits_cte AS visits",
}

func TestHiddenColumnsAreNeverPrinted(t *testing.T) {
	g := mustGuard(t, clinic()).WithMaxRows(guard.Unlimited)
	for query, want := range harmlessOncePrinted {
		assert.Equal(t, want, allowed(t, g, query))
	}
}

func TestHiddenIsLikeAbsent(t *testing.T) {
	absent := guard.Policy{Tables: []guard.Table{table("patients", "id int", "town text", "ward int"), clinic().Tables[1]}}
	a, b := mustGuard(t, clinic()), mustGuard(t, absent)
	queries := []string{"select phon from patients", "from wage", "from patients p(a, b, c, d)", "select 1 union from patients"}
	for _, refused := range refusedQueries {
		queries = append(queries, refused...)
	}
	for _, query := range queries {
		_, hidden := a.Check(query)
		_, missing := b.Check(query)
		require.Error(t, hidden, query)
		assert.Equal(t, missing, hidden, query)
	}
	assert.Equal(t, b.Tables(), a.Tables())
}

func TestRowCap(t *testing.T) {
	policy := clinic()
	policy.MaxRows = 2
	g := mustGuard(t, policy)
	for query, ending := range map[string]string{
		"from visits -- limit 1":                           "visits LIMIT 3",
		"from visits limit 1":                              "visits LIMIT 1",
		"from visits limit 99999999999999999999 offset 1":  "visits LIMIT 3 OFFSET 1",
		"from visits limit null":                           "visits LIMIT 3",
		"from visits fetch first 9 rows only":              "visits LIMIT 3",
		"from visits limit ?":                              "visits LIMIT least($1, 3)",
		"(from visits limit 4)":                            "visits LIMIT 3",
		"(from visits limit 4) union all from visits":      "visits LIMIT 3",
		"with v as (from visits limit 4) select id from v": "LIMIT 4) SELECT v.id FROM v LIMIT 3",
	} {
		printed := allowed(t, g, query)
		assert.True(t, strings.HasSuffix(printed, ending), printed)
	}
	_, err := g.Check("from visits limit -1")
	requireCode(t, guard.CodeInvalid, err, "a negative limit")

	verdict, err := g.Check("from visits")
	require.NoError(t, err)
	assert.False(t, verdict.Truncated(2))
	assert.True(t, verdict.Truncated(3))

	policy.Dialect = guard.MySQL
	assert.Equal(t, "SELECT unnamed_subquery.id FROM (SELECT visits.id FROM visits LIMIT ?) AS unnamed_subquery LIMIT 3",
		allowed(t, mustGuard(t, policy), "select id from visits limit ?"))
}

func TestVerdict(t *testing.T) {
	verdict, err := mustGuard(t, clinic()).Check(`
		with recursive paid(who, sum) as (select patient, fee from visits where id > 0 union all select sum, who from paid)
		select upper(town) as town, sum + (select max(ward) from patients) as total, count(*) as n
		from paid join patients p on p.id = who group by all`)
	require.NoError(t, err)
	assert.Equal(t, []string{"visits", "patients"}, verdict.Tables)
	assert.Equal(t, "[visits.patient visits.fee visits.id patients.id patients.town patients.ward]", fmt.Sprint(verdict.Columns))
	assert.Equal(t, "[{town [patients.town]} {total [visits.fee visits.patient patients.ward]} {n []}]", fmt.Sprint(verdict.Outputs))
}

func TestLimitsAndExtraFunctions(t *testing.T) {
	policy := clinic()
	policy.MaxQueryBytes, policy.MaxDepth, policy.MaxJoins, policy.Functions = 150, 2, 1, []string{"Soundex"}
	g := mustGuard(t, policy)
	allowed(t, g, "select (select soundex('a') x) y from visits, patients")
	for _, query := range []string{
		"select 1" + strings.Repeat(" ", 150), "select *, *, * from visits", "select (select (select 1 x) y) z", "select 1 from visits a, visits b, visits c",
	} {
		_, err := g.Check(query)
		requireCode(t, guard.CodeTooLarge, err, query)
	}
}

func TestTableNames(t *testing.T) {
	policy := guard.Policy{Dialect: guard.PostgreSQL, MaxRows: guard.Unlimited, Tables: []guard.Table{
		table("a.orders", "id", "ID"), table("b.orders", "id"), table("b.Items", "id"), table(`"c"."x.y"`, "id"),
	}}
	g := mustGuard(t, policy)
	assert.Equal(t, "SELECT orders.id, orders.ID FROM a.orders", allowed(t, g, `select ID, "ID" from A.Orders`))
	assert.Equal(t, "SELECT Items.id FROM b.Items", allowed(t, g, `select * from "Items"`))
	assert.Equal(t, "SELECT t.id FROM c.x.y AS t", allowed(t, g, `select * from "x.y"`))
	for _, query := range []string{"select * from orders", "select * from Items"} {
		_, err := g.Check(query)
		requireCode(t, guard.CodeUnknownTable, err, query)
	}
	policy.Target = guard.MySQL
	_, err := guard.New(policy)
	assert.ErrorContains(t, err, "a.orders.ID is listed twice")
}

type growingLake struct{}

var errUnreadable = errors.New("unreadable")

func (growingLake) Names() []string { return []string{"events"} }

func (growingLake) Table(name string, asOf guard.AsOf) (*guard.Table, error) {
	switch {
	case name == "broken":
		return nil, errUnreadable
	case name != "events":
		return nil, nil
	case asOf.Version != nil:
		return new(table(name, "id")), nil
	}
	return new(table(name, "id", "kind", "-secret")), nil
}

func TestDiscover(t *testing.T) {
	g := mustGuard(t, guard.Policy{Discover: growingLake{}, MaxRows: guard.Unlimited})
	assert.Equal(t, "SELECT a.id, a.kind, b.id FROM events AS a, events VERSION AS OF 0 AS b", allowed(t, g, "from events a, events version as of 0 b"))
	_, err := g.Check("from event")
	assert.ErrorContains(t, err, "did you mean events?")
	_, err = g.Check("from broken")
	assert.ErrorIs(t, err, errUnreadable)
}
