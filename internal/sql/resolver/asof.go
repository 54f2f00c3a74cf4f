package resolver

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// asOf turns an ASOF JOIN into a plain one. Each row of the right side gains the time of the next
// row with its keys, and matches only where that next row would not.
func (r *resolver) asOf(join *sql.Join) {
	slot := sourceOf(join.Right)
	if slot == nil {
		r.Failf(sql.CodeUnsupported, join.Pos,
			"the right side of an ASOF JOIN must be a table, or a query that does not read the left side")
		return
	}
	outer, inner, window := *slot, sql.CopyOf(*slot), new(sql.Window)
	var nearest *sql.Binary
	for _, term := range sql.Conjuncts(join.On) {
		b := rightSideLast(term, outer)
		if b == nil || b.Op != sql.Eq && nearest != nil {
			nearest = nil
			break
		}
		r.asOfTerms = append(r.asOfTerms, b)
		if key := r.readingFrom(inner, outer, b.Right); b.Op == sql.Eq {
			window.PartitionBy = append(window.PartitionBy, key)
		} else {
			nearest, window.OrderBy = b, []sql.Order{{Expr: key, Desc: b.Op == sql.Lt || b.Op == sql.Le}}
		}
	}
	if nearest == nil || !r.Grow(join.Pos, len(inner.Columns)) {
		r.Failf(sql.CodeUnsupported, join.Pos,
			"an ASOF JOIN takes equalities and one inequality between its two sides, "+
				"as in a.key = b.key AND a.time >= b.time")
		return
	}
	*slot, outer.Columns = inner, DistinctNames(append(slices.Clip(inner.Columns), "asof_next"))
	sel := &sql.Select{Pos: join.Pos, From: join.Right, Resolved: true}
	for i, name := range outer.Columns {
		sel.Items = append(sel.Items,
			sql.Item{Expr: &sql.Column{Pos: join.Pos, Source: inner, Index: i}, Alias: sql.Ident{Name: name}})
	}
	last := len(inner.Columns)
	sel.Items[last].Expr = &sql.Call{
		Pos: join.Pos, Name: "lead", Args: []sql.Expr{r.readingFrom(inner, outer, nearest.Right)}, Over: window,
	}
	join.Right = &sql.Derived{
		Pos: join.Pos, Query: &sql.Query{Pos: join.Pos, Body: sel, Columns: outer.Columns}, Source: outer,
	}

	next := func() sql.Expr { return &sql.Column{Pos: join.Pos, Source: outer, Index: last} }
	misses := &sql.Unary{Pos: join.Pos, Op: sql.Not,
		X: &sql.Binary{Pos: join.Pos, Op: nearest.Op, Left: r.Duplicate(nearest.Left), Right: next()}}
	join.On, join.AsOf = sql.Chain(sql.And, join.On,
		sql.Chain(sql.Or, &sql.Unary{Pos: join.Pos, Op: sql.IsNull, X: next()}, misses)), false
}

// checkAsOfTerms refuses text on the right side that may be compared as another type. The next row
// is found in the order of the text, in which '10' comes before '9' and differs from '010'.
func (r *resolver) checkAsOfTerms(q *sql.Query) {
	k := dialect.NewTypeInferrer()
	sql.Walk(q, func(n sql.Node) bool {
		k.Declare(n)
		return true
	})
	for _, b := range r.asOfTerms {
		switch right := k.KindOf(b.Right); {
		case k.KindOf(b.Left) == sql.Varchar:
		case right == sql.Varchar:
			r.Failf(sql.CodeUnsupported, b.Pos,
				"an ASOF JOIN compares text on its right side only with text; cast one side to the type of the other")
		case right == sql.Null:
			r.Failf(sql.CodeUnsupported, b.Pos,
				"an ASOF JOIN must know the type of what it compares on its right side; add a CAST")
		}
	}
}

// sourceOf returns the place of the source of a table, or of a query that is not lateral, or nil.
func sourceOf(from sql.From) **sql.Source {
	switch from := from.(type) {
	case *sql.TableRef:
		return &from.Source
	case *sql.Derived:
		if !from.Lateral {
			return &from.Source
		}
	}
	return nil
}

// rightSideLast returns a comparison whose right operand alone reads the source, and reads nothing
// else, or nil if e cannot be put so.
func rightSideLast(e sql.Expr, source *sql.Source) *sql.Binary {
	b, ok := e.(*sql.Binary)
	if !ok || b.Op != sql.Eq && b.Op.Mirrored() == b.Op {
		return nil
	}
	reads := func(e sql.Expr, own bool) bool {
		return holds(e, func(n sql.Node) bool {
			_, nested := n.(*sql.Query)
			c, ok := n.(*sql.Column)
			return nested || ok && (c.Source == source) == own
		})
	}
	if reads(b.Left, true) {
		b = &sql.Binary{Pos: b.Pos, Op: b.Op.Mirrored(), Left: b.Right, Right: b.Left}
	}
	if reads(b.Left, true) || !reads(b.Right, true) || reads(b.Right, false) {
		return nil
	}
	return b
}

// readingFrom returns a copy of e that reads a source in place of another.
func (r *resolver) readingFrom(source, old *sql.Source, e sql.Expr) sql.Expr {
	e = r.Duplicate(e)
	sql.Walk(e, func(n sql.Node) bool {
		if c, ok := n.(*sql.Column); ok && c.Source == old {
			c.Source = source
		}
		return true
	})
	return e
}
