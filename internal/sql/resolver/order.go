package resolver

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
)

// expandOrderByAll turns ORDER BY ALL into the ordinals of every output.
func expandOrderByAll(orders []sql.Order, outputs int) []sql.Order {
	if len(orders) != 1 {
		return orders
	}
	all, ok := orders[0].Expr.(*sql.Star)
	if !ok || all.Table != nil {
		return orders
	}
	expanded := make([]sql.Order, outputs)
	for i := range expanded {
		expanded[i] = sql.Order{
			Expr: &sql.Output{Pos: all.Pos, Index: i}, Desc: orders[0].Desc, NullsFirst: orders[0].NullsFirst,
		}
	}
	return expanded
}

// sortKey resolves a key of ORDER BY or DISTINCT ON, where a bare name means an output first.
func (r *resolver) sortKey(e sql.Expr, s *scope) sql.Expr {
	if r.Err != nil {
		return e
	}
	at, index := e.Position(), r.ordinal(e, len(s.items))
	if c, ok := e.(*sql.Column); ok && len(c.Path) == 1 {
		index = r.outputNamed(c, s)
	}
	if collate, ok := e.(*sql.Collate); ok && r.dialect == sql.SQLite { // where an alias wins under COLLATE too
		if c, ok := collate.X.(*sql.Column); ok && r.alias(c, s) >= 0 {
			collate.X = r.Duplicate(s.items[r.alias(c, s)].Expr)
			return collate
		}
	}
	if index < 0 {
		// where an alias wins inside an expression too
		if e = r.expr(e, s); r.dialect == sql.Spark || r.dialect == sql.Trino {
			e = r.preferAliases(e, nil, s)
		}
		index = slices.IndexFunc(s.items, func(it item) bool { return r.spend(at, 0) && r.Equal(it.Expr, e) })
	}
	if index < 0 {
		return e
	}
	return &sql.Output{Pos: at, Index: index}
}

// outputNamed returns the output that a bare name means, or -1 if none or several different ones have it.
func (r *resolver) outputNamed(c *sql.Column, s *scope) int {
	index := r.alias(c, s)
	if index >= 0 {
		return index
	}
	for i, it := range s.items {
		if !r.dialect.SameName(it.Alias.Name, c.Path[0].Name) {
			continue
		}
		if index >= 0 && !r.Equal(it.Expr, s.items[index].Expr) {
			return -1
		}
		if index < 0 {
			index = i
		}
	}
	return index
}

// orderOutputs resolves the ORDER BY of a body that is no Select, which sees only the outputs.
func (r *resolver) orderOutputs(q *sql.Query, outer *scope) {
	if r.Err != nil || q.OrderBy == nil {
		return
	}
	s := &scope{outer: outer, outputs: q.Columns}
	q.OrderBy = expandOrderByAll(q.OrderBy, len(q.Columns))
	for i, order := range q.OrderBy {
		index := r.ordinal(order.Expr, len(q.Columns))
		if _, isCall := order.Expr.(*sql.Call); isCall {
			index = r.blockOutput(q.Body, printer.FormatOutputName(order.Expr))
		} else if c, ok := order.Expr.(*sql.Column); ok {
			index = r.blockOutput(q.Body, c.Path[len(c.Path)-1].Name)
		}
		if index >= 0 {
			q.OrderBy[i].Expr = &sql.Output{Pos: order.Expr.Position(), Index: index}
		} else {
			q.OrderBy[i].Expr = r.expr(order.Expr, s)
		}
	}
}

// blockOutput returns the place of the output that any block of body, from the left, names so, or -1.
func (r *resolver) blockOutput(body sql.Body, name string) int {
	switch body := body.(type) {
	case *sql.Query:
		return r.blockOutput(body.Body, name)
	case *sql.SetOp:
		if index := r.blockOutput(body.Left, name); index >= 0 {
			return index
		}
		return r.blockOutput(body.Right, name)
	case *sql.Select:
		if !r.spend(body.Pos, 2*len(body.Items)) {
			return -1
		}
		if index := slices.IndexFunc(body.Items,
			func(it sql.Item) bool { return r.dialect.SameName(it.Alias.Name, name) }); index >= 0 {
			return index
		}
		return slices.IndexFunc(body.Items, func(it sql.Item) bool {
			c, ok := it.Expr.(*sql.Column)
			return ok && r.dialect.SameName(c.Source.Columns[c.Index], name)
		})
	}
	return -1
}
