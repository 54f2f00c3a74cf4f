package parser

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A pivot is a PIVOT that waits for sqlparser to read its expressions. Until then, its block holds
// the aggregates as items, and the key whose values become columns as its WHERE.
type pivot struct {
	*sql.Select
	values []sql.Item
}

// pivotStatement reads PIVOT table ON key IN (values) [USING aggregates] [GROUP BY columns].
func (p *parser) pivotStatement() *sql.Select {
	v := pivot{Select: &sql.Select{Pos: p.take().pos, From: p.table()}}
	p.expect("ON")
	p.pivotKey(&v)
	if v.Items = []sql.Item{{Expr: &sql.Call{Pos: v.Pos, Name: "count"}}}; p.accept("USING") {
		v.Items = commaList(p, p.pivotAggregate)
	}
	return p.endPivot(v)
}

// pivotClause reads PIVOT (aggregates FOR key IN (values) [GROUP BY columns]) after a table.
func (p *parser) pivotClause(table sql.From) sql.From {
	v := pivot{Select: &sql.Select{Pos: p.take().pos, From: table}}
	p.expect("(")
	v.Items = commaList(p, p.pivotAggregate)
	p.expect("FOR")
	p.pivotKey(&v)
	q := &sql.Query{Pos: v.Pos, Body: p.endPivot(v)}
	p.expect(")")
	return &sql.Derived{Pos: v.Pos, Query: q, Alias: p.tableAlias()}
}

func (p *parser) pivotAggregate() sql.Item { return sql.Item{Expr: p.expr(), Alias: p.itemAlias()} }

func (p *parser) pivotKey(v *pivot) {
	if v.Where = p.operand(); !p.accept("IN") || p.opensQuery(p.at) {
		p.fail(sql.CodeUnsupported, v.Pos,
			"PIVOT takes one key and needs its values, as in status IN ('open', 'paid'); "+
				"look them up with SELECT DISTINCT")
	}
	v.values = parenList(p, func() sql.Item {
		at, value := p.token().pos, sql.Item{Expr: p.operand(), Alias: p.itemAlias()}
		literal, ok := value.Expr.(*sql.Literal)
		if !ok || literal.Kind == sql.NullLiteral || literal.Text == "" && value.Alias.Name == "" {
			p.fail(sql.CodeUnsupported, at,
				"a value of PIVOT must be a number or text in single quotes, which names its column unless AS does")
		} else if value.Alias.Name == "" {
			value.Alias.Name = literal.Text
		}
		return value
	})
}

func (p *parser) endPivot(v pivot) *sql.Select {
	if v.GroupBy = new(sql.GroupBy{All: !p.accept("GROUP", "BY")}); !v.GroupBy.All {
		v.GroupBy.Keys = commaList(p, func() sql.Expr { return &sql.Column{Pos: p.token().pos, Path: p.path()} })
	}
	if len(v.Items) > 1 && slices.ContainsFunc(v.Items, func(it sql.Item) bool { return it.Alias.Name == "" }) {
		p.fail(sql.CodeUnsupported, v.Pos, "a PIVOT of several aggregates needs a name for each; add AS name")
	}
	p.pivots = append(p.pivots, v)
	return v.Select
}

// expandPivot turns v into a grouping with one filtered aggregate for each value. Without GROUP BY, it
// groups by each column that it does not otherwise read.
func expandPivot(c *sql.NodeBudget, v pivot) {
	key, aggregates := v.Where, v.Items
	v.Where, v.Items = nil, nil
	if v.GroupBy.All {
		v.Items = []sql.Item{
			{Expr: &sql.Star{Pos: v.Pos, Exclude: namesRead(c, v.Pos, append([]sql.Item{{Expr: key}}, aggregates...))}},
		}
	}
	for _, column := range v.GroupBy.Keys {
		v.Items = append(v.Items, sql.Item{Expr: c.Duplicate(column)})
	}
	for _, value := range v.values {
		for _, aggregate := range aggregates {
			call, ok := c.Duplicate(aggregate.Expr).(*sql.Call)
			if !ok || !call.IsAggregate() || call.Filter != nil {
				c.Failf(sql.CodeUnsupported, v.Pos,
					"PIVOT takes plain aggregates, such as sum(amount); compute anything more in an outer query")
				return
			}
			call.Filter = &sql.Binary{Pos: v.Pos, Op: sql.Eq, Left: c.Duplicate(key), Right: c.Duplicate(value.Expr)}
			name := value.Alias
			if aggregate.Alias.Name != "" {
				name.Name += "_" + aggregate.Alias.Name
			}
			v.Items = append(v.Items, sql.Item{Expr: call, Alias: name})
		}
	}
}

// namesRead returns the names of the columns that items read, once each.
func namesRead(c *sql.NodeBudget, at sql.Pos, items []sql.Item) (names []sql.Ident) {
	for _, it := range items {
		sql.Walk(it.Expr, func(n sql.Node) bool {
			if column, ok := n.(*sql.Column); ok && c.Grow(at, len(names)) {
				name := column.Path[len(column.Path)-1]
				if !slices.ContainsFunc(names,
					func(other sql.Ident) bool { return sql.DuckDB.SameName(name.Name, other.Name) }) {
					names = append(names, name)
				}
			}
			_, nested := n.(*sql.Query)
			return !nested
		})
	}
	return names
}
