package plan

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// share registers a relation that is computed once.
func (b *binder) share(name string, r Relation) *Shared {
	s := &Shared{Relation: r, Name: name}
	if b.loops > 0 {
		walk(r.Node, func(n Node, exprs []**Expr, _ []*Col) {
			read, ok := n.(*Read)
			s.Varies = s.Varies || ok && read.From.Varies || slices.ContainsFunc(exprs, func(e **Expr) bool {
				return (*e).Any(func(x *Expr) bool { return x.Set != nil && x.Set.Varies })
			})
		})
	}
	b.shared = append(b.shared, s)
	return s
}

func (b *binder) read(s *Shared) Relation {
	s.readers += 1 + b.loops // a loop reads it again and again
	cols := copies(s.Cols)
	return Relation{&Read{s, cols}, cols}
}

func (b *binder) cte(c *sql.CTE) Relation {
	if s := b.ctes[c]; s != nil {
		return b.read(s)
	}
	var r Relation
	if c.Recursive {
		r = b.recursive(c)
	} else {
		r = b.query(c.Query)
	}
	if len(free(r.Node)) > 0 && b.err == nil {
		return r
	}
	b.ctes[c] = b.share(c.Name.Name, r)
	return b.read(b.ctes[c])
}

func (b *binder) recursive(c *sql.CTE) Relation {
	union, ok := c.Query.Body.(*sql.SetOp)
	if !ok || c.Query.OrderBy != nil || c.Query.Limit != nil || c.Query.Offset != nil {
		b.fail(c.Pos, "a recursive CTE must be a plain UNION; move ORDER BY and LIMIT to the query that reads it")
		return b.project(&Values{}, slices.Repeat([]*Expr{null(sql.Type{})}, len(c.Query.Columns)))
	}
	n := &Recursive{Seed: b.body(union.Left), Distinct: !union.All}
	n.Cols = copies(n.Seed.Cols)
	for _, col := range n.Cols {
		if col.Type.Kind == sql.Null {
			col.Type = sql.TypeOf(sql.Integer)
		}
	}
	n.Seed = b.castTo(n.Seed, n.Cols, union.Pos)
	n.Work = &Shared{Cols: n.Cols, Name: c.Name.Name, Varies: true}
	b.ctes[c] = n.Work
	b.loops++
	n.Step = b.castTo(b.body(union.Right), n.Cols, union.Pos)
	b.loops--
	delete(b.ctes, c)
	return Relation{n, n.Cols}
}
