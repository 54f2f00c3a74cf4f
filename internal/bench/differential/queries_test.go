//go:build integration

package differential

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A relation is something that FROM can read.
type relation struct {
	source  *node
	columns []column
	rows    int
	keyed   bool // it has tableColumns
}

// maxJoinRows keeps each query quick.
const maxJoinRows = 80_000

func (t table) relation() relation { return relation{piece(t.name), tableColumns, t.rows, true} }

// as returns the relation under a new alias.
func (g *generator) as(r relation) (relation, string) {
	alias := g.name("t")
	r.source, r.columns = piece("$ "+alias, r.source), slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].name = alias + "." + r.columns[i].name
	}
	return r, alias
}

func (g *generator) kinds() []kind {
	kinds := make([]kind, 1+g.IntN(4))
	for i := range kinds {
		kinds[i] = g.kind()
	}
	return kinds
}

func (g *generator) relation(depth int, large bool) relation {
	switch {
	case depth > 0 && g.chance(25):
		r := g.query(append(g.kinds(), integer), depth-1, large, false)
		r.source = piece("($)", r.source)
		return r
	case large:
		return g.mainTable.relation()
	case g.ctes != nil && g.chance(40):
		return oneOf(g, g.ctes...)
	case g.chance(10):
		return dimension.relation()
	default:
		return oneOf(g, slices.Concat(smallTables, smallTables[2:], smallTables[2:])...).relation()
	}
}

func (g *generator) from(depth int, large bool) (*node, scope) {
	first, _ := g.as(g.relation(depth, large))
	from, s := first.source, scope{columns: first.columns, rows: first.rows}
	for range oneOf(g, 0, 0, 1, 1, 1, 2, 2, 3) {
		from, s = g.join(from, s, depth)
	}
	return from, s
}

// source returns FROM and WHERE, which sometimes joins a further table after a comma.
func (g *generator) source(depth int, large bool) (*node, scope) {
	from, s := g.from(depth, large)
	s.subqueries = depth
	if !g.chance(15) {
		return piece(" FROM $$", from, g.where(s)), s
	}
	extra, alias := g.as(oneOf(g, dimension, oneOf(g, smallTables...)).relation())
	key := g.column(s, integer)
	s.columns = slices.Concat(s.columns, extra.columns)
	return piece(" FROM $, $ WHERE $ = "+alias+".id$", extra.source, from, key, optional(" AND $", g.condition(s))), s
}

func (g *generator) join(from *node, left scope, depth int) (*node, scope) {
	right := g.relation(depth, false)
	byKey := right.keyed && g.chance(45)
	if !byKey && left.rows*right.rows > maxJoinRows {
		right, byKey = oneOf(g, dimension, dimension, oneOf(g, smallTables...)).relation(), true
	}
	right, alias := g.as(right)
	inner := scope{columns: right.columns}
	both := scope{columns: slices.Concat(left.columns, right.columns), rows: max(left.rows, 1) * max(right.rows, 1)}
	var on *node
	switch {
	case byKey:
		on, both.rows = piece("$ = "+alias+".id", g.column(left, integer)), left.rows+right.rows
	case right.keyed && left.rows < 1000 && g.chance(10):
		lateral := piece("LATERAL (SELECT * FROM $ WHERE $ ORDER BY "+alias+".id LIMIT 2) "+alias, right.source, g.match(left, inner))
		return piece("$ "+oneOf(g, "", "LEFT ")+"JOIN $ ON true", from, lateral), both
	case g.chance(8):
		return piece("$ CROSS JOIN $", from, right.source), both
	case g.chance(12):
		on = g.condition(both)
	default:
		on = g.match(left, inner)
	}
	if g.chance(35) {
		on = piece("$$", on, optional(" AND $", oneOf(g, g.match(left, inner), g.condition(both), g.condition(inner), g.condition(left))))
	}
	how := oneOf(g, "", "", "", "", "LEFT ", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "SEMI ", "ANTI ")
	if how == "SEMI " || how == "ANTI " {
		both = left
	}
	return piece("$ "+how+"JOIN $ ON $", from, right.source, on), both
}

// match compares a value of one scope with a value of another, mostly for equality.
func (g *generator) match(x, y scope) *node {
	k := oneOf(g, integer, integer, text, oneOf(g, y.columns...).kind)
	operator := oneOf(g, "=", "=", "=", "=", "=", "=", "IS NOT DISTINCT FROM", "<", ">=", "<>")
	x.subqueries, y.subqueries = 0, 0
	return value(boolean, "($ "+operator+" $)", g.expression(x, k, g.IntN(6)/5), g.expression(y, k, g.IntN(6)/5))
}

func (g *generator) where(s scope) *node {
	if g.chance(40) {
		return piece("")
	}
	return optional(" WHERE $", g.condition(s))
}

// subquery returns a subquery as a value, correlated more often than not.
func (g *generator) subquery(outer scope, k kind) *node {
	r, alias := g.as(g.relation(0, false))
	if outer.rows > 1000 {
		r, alias = g.as(oneOf(g, smallTables...).relation())
	}
	inner := scope{r.columns, r.rows * outer.rows, outer.subqueries - 1}
	where := g.where(inner)
	if g.chance(65) {
		both := scope{slices.Concat(outer.columns, inner.columns), inner.rows, inner.subqueries}
		where = piece(" WHERE $", g.match(outer, inner))
		if g.chance(40) {
			where = piece("$$", where, optional(oneOf(g, " AND $", " AND $", " OR $"), g.condition(oneOf(g, inner, both))))
		}
	}
	body, compared := piece(" FROM $$", r.source, where), oneOf(g, inner.columns...).kind
	outer.subqueries = 0
	switch {
	case k == boolean && g.chance(40):
		return value(k, "("+oneOf(g, "", "NOT ")+"EXISTS (SELECT 1$))", body)
	case k == boolean:
		test := oneOf(g, "IN", "IN", "NOT IN", "NOT IN", "> ANY", "<= ALL", "<> ANY", "= ALL")
		return value(k, "($ "+test+" (SELECT $$))", g.expression(outer, compared, 0), g.column(inner, compared), body)
	case r.keyed && g.chance(25):
		return value(k, "(SELECT $$ ORDER BY "+alias+".id DESC LIMIT 1)", g.column(inner, k), body)
	default:
		return value(k, "(SELECT $$)", g.aggregate(inner, k), body)
	}
}

// query returns a query with outputs c1, c2, ... of the given kinds. The outermost may have one more.
func (g *generator) query(kinds []kind, depth int, large, outermost bool) relation {
	var r relation
	if depth > 0 && g.chance(15) {
		left, right := g.query(kinds, depth-1, large, false), g.query(kinds, depth-1, false, false)
		operator := oneOf(g, "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
		r = relation{source: piece("($) "+operator+" ($)", left.source, right.source), rows: left.rows + right.rows}
	} else {
		r = g.block(kinds, depth, large, outermost)
	}
	var order []string
	for i, k := range kinds {
		r.columns = append(r.columns, column{fmt.Sprint("c", i+1), k})
		order = append(order, fmt.Sprint(i+1, g.direction()))
	}
	if !outermost && g.chance(12) || outermost && r.rows > 1000 && g.chance(70) {
		g.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		limit := oneOf(g, "1", "5", "10 OFFSET 3", "100")
		r.source, r.rows = piece("$ ORDER BY "+strings.Join(order, ", ")+" LIMIT "+limit, r.source), min(r.rows, 100)
	}
	return r
}

func (g *generator) block(kinds []kind, depth int, large, outermost bool) relation {
	tail, s := g.source(depth, large)
	var items []*node
	switch {
	case g.chance(40 + 35*vector.Bit(large)):
		items, tail = g.grouped(s, kinds, tail, outermost)
	case g.chance(25):
		for i, k := range kinds {
			items = append(items, oneOf(g, g.window(s, k, i == 0 && g.chance(60)), g.window(s, k, false), g.column(s, k)))
		}
		if g.chance(20) {
			tail = piece("$$", tail, optional(" QUALIFY $ <= 2", g.window(s, integer, false)))
		}
	default:
		for _, k := range kinds {
			items = append(items, g.expression(s, k, g.IntN(3)))
		}
	}
	for i, item := range items {
		items[i] = piece(fmt.Sprint("$ AS c", i+1), item)
	}
	distinct := piece("")
	if len(items) == len(kinds) && g.chance(12) {
		distinct = optional("DISTINCT ")
	}
	return relation{source: piece("SELECT $$$", distinct, list(items), tail), rows: s.rows}
}

var readsColumn = regexp.MustCompile(`\bt\d+\.`)

func (g *generator) grouped(s scope, kinds []kind, tail *node, outermost bool) (items []*node, _ *node) {
	s.subqueries = 0
	var keys []*node
	for _, k := range kinds {
		if key := g.expression(s, k, g.IntN(4)/3); g.chance(45) && readsColumn.MatchString(key.String()) {
			keys, items = append(keys, key), append(items, key)
		} else {
			items = append(items, g.aggregate(s, k))
		}
	}
	if outermost && s.rows <= 1000 && g.chance(30) {
		items = append(items, g.aggregateOf(s, double, oneOf(g, inexactAggregates...)))
	}
	if keys != nil {
		grouping := oneOf(g, "$", "$", "$", "$", "ROLLUP ($)", "CUBE ($)", "GROUPING SETS (($), ())")
		tail = piece("$ GROUP BY "+grouping, tail, list(keys))
		if outermost && grouping != "$" && s.rows <= 1000 {
			items = append(items, piece("grouping($)", list(keys)))
		}
	}
	if g.chance(20) {
		tail = piece("$$", tail, optional(" HAVING $ > 1", g.aggregate(s, integer)))
	}
	return items, tail
}

// generateQuery returns a query with one correct result. It reads mainTable, or only small tables if that is zero.
func generateQuery(r *rand.Rand, mainTable table) *node {
	g := &generator{Rand: r, mainTable: mainTable}
	if g.chance(50) {
		return g.expandTemplate(oneOf(g, queryTemplates...))
	}
	with := piece("")
	if g.chance(15) {
		cte := g.query(append(g.kinds(), integer), 1, false, false)
		with, cte.source = piece("WITH w AS ($) ", cte.source), piece("w")
		g.ctes = append(g.ctes, cte)
	}
	return piece("$$", with, g.query(g.kinds(), oneOf(g, 0, 1, 1, 1, 2), mainTable != table{}, true).source)
}
