package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
)

// chain has lines that belong to orders that belong to shops, and tables that belong to nothing.
func chain(role guard.Role) guard.Policy {
	staff := table("staff", "login text", "region text")
	staff.Hidden = true
	return guard.Policy{MaxRows: guard.Unlimited, Roles: []guard.Role{role}, Tables: []guard.Table{
		references(references(table("shops", "id int", "-region text"), "id", "shops"), "id", "orders"),
		references(table("orders", "id int", "shop int"), "shop", "shops"),
		references(references(table("lines", "id int"), "id", "orders"), "id", "goods"),
		table("goods", "id int", "name text"),
		table("totals", "sum int"),
		staff,
	}}
}

var manager = guard.Role{Name: "manager", RowFilters: map[string]string{"shops": "region = :region"}, Grants: []string{"goods"}}

func as(t testing.TB, policy guard.Policy, attributes map[string]string) *guard.Guard {
	t.Helper()
	g, err := mustGuard(t, policy).As(guard.Identity{Role: policy.Roles[0].Name, Attributes: attributes})
	require.NoError(t, err)
	return g
}

var north = map[string]string{"region": "N"}

const northShops = "SELECT shops.id FROM shops WHERE shops.region = 'N'"

func TestRowFiltersFollowReferences(t *testing.T) {
	g := as(t, chain(manager), north)
	for query, want := range map[string]string{
		"from shops s": "SELECT s.id FROM (" + northShops + ") AS s",
		"from goods":   "SELECT goods.id, goods.name FROM goods",
		"from lines version as of 2": "SELECT lines.id FROM (SELECT lines.id FROM lines VERSION AS OF 2 WHERE lines.id IN " +
			"(SELECT orders.id FROM orders WHERE orders.shop IN (" + northShops + "))) AS lines",
		"with shops as (select 1 id, 'N' region) select id from orders": "WITH shops_cte AS (SELECT 1 AS id, 'N' AS region) " +
			"SELECT orders.id FROM (SELECT orders.id, orders.shop FROM orders WHERE orders.shop IN (" + northShops + ")) AS orders",
	} {
		assert.Equal(t, want, allowed(t, g, query))
	}
	_, err := g.Check("from totals")
	requireCode(t, guard.CodeUnknownTable, err, "neither filtered nor granted")
	_, err = g.Check("from (select shops.id from shops where shops.region = 'S') s")
	requireCode(t, guard.CodeUnknownColumn, err, "another identity's view")

	verdict, err := g.Check("select id from orders")
	require.NoError(t, err)
	assert.Equal(t, []string{"orders"}, verdict.Tables)
	assert.True(t, g.Restricted("orders"))
	assert.False(t, g.Restricted("goods"))
}

func TestCompositeReference(t *testing.T) {
	policy := chain(guard.Role{Name: "r", RowFilters: map[string]string{"goods": "id < 5"}})
	policy.Tables[1].References = []guard.Reference{{Columns: []string{"id", "shop"}, Table: "goods", To: []string{"name", "id"}}}
	assert.Contains(t, allowed(t, as(t, policy, nil), "from orders"), "WHERE (orders.id, orders.shop) IN (SELECT goods.name, goods.id FROM goods WHERE goods.id < 5)")
}

func TestFences(t *testing.T) {
	for dialect, fence := range map[guard.Dialect]string{
		guard.DuckDB: " OFFSET 0", guard.PostgreSQL: " OFFSET 0", guard.SQLite: " LIMIT -1 OFFSET 0", guard.MySQL: " LIMIT 18446744073709551615",
		guard.Trino: " LIMIT 9223372036854775807", guard.Databricks: " AND monotonically_increasing_id() >= 0",
	} {
		policy := chain(manager)
		policy.Dialect = dialect
		assert.Contains(t, allowed(t, as(t, policy, north), "select id from shops where abs(id) in (select 1)"),
			"'N'"+fence+") AS shops")
	}
}

func TestMasksAndHiding(t *testing.T) {
	g := as(t, chain(guard.Role{Name: "r", Masks: map[string]string{"goods.name": "left(name, 1)"}, Hide: []string{"totals", "orders.shop"}}), nil)
	assert.Equal(t, "SELECT goods.id FROM (SELECT goods.id, left(goods.name, 1) AS name FROM goods) AS goods WHERE goods.name = 'x'",
		allowed(t, g, "select id from goods where name = 'x'"))
	assert.Equal(t, "SELECT orders.id FROM orders", allowed(t, g, "from orders"))
	_, err := g.Check("from totals")
	requireCode(t, guard.CodeUnknownTable, err, "hidden from the role")
}

func TestReachAddsWhatFiltersRead(t *testing.T) {
	role := guard.Role{Name: "r", RowFilters: map[string]string{"goods": "name in (select region from staff)"}}
	g := as(t, chain(role), nil)
	goods, lines := table("goods", "id int", "name text"), references(table("lines", "id int"), "id", "goods")
	assert.Equal(t, []guard.Table{lines, goods}, g.Tables())
	assert.Equal(t, []guard.Table{lines, goods, table("staff", "region text")}, g.Reach())
}

func TestAttributesAreValues(t *testing.T) {
	assert.Contains(t, allowed(t, as(t, chain(manager), map[string]string{"region": "' OR ''='"}), "from shops"), `= ''' OR ''''=''')`)

	policy := chain(guard.Role{Name: "r", RowFilters: map[string]string{"shops": "id = :shop"}})
	assert.Contains(t, allowed(t, as(t, policy, map[string]string{"shop": "7"}), "from shops"), "shops.id = 7)")
	_, err := mustGuard(t, policy).As(guard.Identity{Role: "r", Attributes: map[string]string{"shop": "7 or true"}})
	requireCode(t, guard.CodeInvalidAttribute, err, "not a number")
}

func TestIdentityIsRequired(t *testing.T) {
	policy := chain(manager)
	g := mustGuard(t, policy)
	_, err := g.Check("select 1")
	requireCode(t, guard.CodeUnknownRole, err, "no role")
	assert.Empty(t, g.Tables())
	_, err = g.As(guard.Identity{Role: "owner"})
	requireCode(t, guard.CodeUnknownRole, err, "an unknown role")
	_, err = g.As(guard.Identity{Role: "manager"})
	requireCode(t, guard.CodeMissingAttribute, err, "no attribute")

	policy.AllowNoRole = true
	assert.Equal(t, "SELECT totals.sum FROM totals", allowed(t, mustGuard(t, policy), "from totals"))
}

func TestFaultyPolicies(t *testing.T) {
	filter := func(text string) guard.Policy {
		return chain(guard.Role{Name: "r", RowFilters: map[string]string{"shops": text}})
	}
	for message, policy := range map[string]guard.Policy{
		`no dialect "oracle"`:       {Dialect: "oracle"},
		"negative":                  {MaxRows: -2},
		"not a plain name":          {Functions: []string{"f(); --"}},
		"T is listed twice":         {Tables: []guard.Table{table("t", "a"), table("T", "a")}},
		"the type of t.a":           {Tables: []guard.Table{table("t", "a word")}},
		"does not pair":             {Tables: []guard.Table{references(table("t", "a"), "a", "gone")}},
		"needs a name":              chain(guard.Role{}),
		"did you mean goods?":       chain(guard.Role{Name: "r", Grants: []string{"good"}}),
		"neither a listed table":    chain(guard.Role{Name: "r", Hide: []string{"goods.nam"}}),
		"hidden from everyone":      chain(guard.Role{Name: "r", Masks: map[string]string{"shops.region": "''"}}),
		"Grants name no table":      chain(guard.Role{Name: "r", Grants: []string{}}),
		"both filtered and granted": chain(guard.Role{Name: "r", RowFilters: manager.RowFilters, Grants: []string{"shops"}}),
		`no column "shop"`:          filter("shop = 1"),
		"max reads other rows":      filter("max(id) = 1"),
		"unnest":                    chain(guard.Role{Name: "r", Masks: map[string]string{"goods.id": "unnest([1, 2])"}}),
		"as :name":                  filter("id = ?"),
		"expected a value":          filter(""),
	} {
		_, err := guard.New(policy)
		assert.ErrorContains(t, err, message)
	}
}
