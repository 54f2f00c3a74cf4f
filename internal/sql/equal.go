package sql

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
)

// Equal reports whether two expressions of one scope are the same but for position and spelling.
func Equal(a, b Expr) bool { return new(Comparer).Equal(a, b) }

// A Comparer counts the work of its comparisons.
type Comparer struct{ Steps int }

// Equal is [Equal], and adds the nodes compared to the step count.
func (c *Comparer) Equal(a, b Expr) bool {
	c.Steps++
	if a == nil || b == nil {
		return a == b
	}
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.Source == b.Source && a.Index == b.Index && (a.Source != nil || slices.EqualFunc(a.Path, b.Path, sameIdent))
	case *Output:
		b, ok := b.(*Output)
		return ok && a.Index == b.Index
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.Kind == b.Kind && a.Text == b.Text
	case *Param:
		b, ok := b.(*Param)
		return ok && a.Number == b.Number && a.Name == b.Name
	}
	return c.equalOperation(a, b)
}

func (c *Comparer) equalOperation(a, b Expr) bool {
	switch a := a.(type) {
	case *Unary:
		b, ok := b.(*Unary)
		return ok && a.Op == b.Op && a.Prefix == b.Prefix && c.Equal(a.X, b.X)
	case *Binary:
		b, ok := b.(*Binary)
		return ok && a.Op == b.Op && c.Equal(a.Right, b.Right) && c.Equal(a.Left, b.Left)
	case *Between:
		b, ok := b.(*Between)
		return ok && a.Symmetric == b.Symmetric && c.Equal(a.X, b.X) && c.Equal(a.Low, b.Low) && c.Equal(a.High, b.High)
	case *Like:
		b, ok := b.(*Like)
		return ok && a.Fold == b.Fold && a.Similar == b.Similar &&
			c.Equal(a.X, b.X) && c.Equal(a.Pattern, b.Pattern) && c.Equal(a.Escape, b.Escape)
	case *In:
		b, ok := b.(*In)
		return ok && c.Equal(a.X, b.X) && slices.EqualFunc(a.List, b.List, c.Equal)
	case *Row:
		b, ok := b.(*Row)
		return ok && slices.EqualFunc(a.Items, b.Items, c.Equal)
	}
	return c.equalCompound(a, b)
}

func (c *Comparer) equalCompound(a, b Expr) bool {
	switch a := a.(type) {
	case *Case:
		b, ok := b.(*Case)
		return ok && c.Equal(a.Operand, b.Operand) && c.Equal(a.Else, b.Else) &&
			slices.EqualFunc(a.Whens, b.Whens, func(x, y When) bool {
				return c.Equal(x.If, y.If) && c.Equal(x.Then, y.Then)
			})
	case *Cast:
		b, ok := b.(*Cast)
		return ok && a.Try == b.Try && a.Spelling == b.Spelling && a.Type.Equal(b.Type) && c.Equal(a.X, b.X)
	case *Subscript:
		b, ok := b.(*Subscript)
		return ok && a.Slice == b.Slice && a.Enclosed == b.Enclosed &&
			c.Equal(a.Key, b.Key) && c.Equal(a.End, b.End) && c.Equal(a.X, b.X)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Name == b.Name && a.Schema == b.Schema && a.Distinct == b.Distinct &&
			a.WithinGroup == b.WithinGroup && a.IgnoreNulls == b.IgnoreNulls &&
			slices.EqualFunc(a.Args, b.Args, c.Equal) && c.orders(a.OrderBy, b.OrderBy) &&
			c.Equal(a.Filter, b.Filter) && c.windows(a.Over, b.Over)
	}
	return c.equalSubqueryOrNative(a, b)
}

func (c *Comparer) equalSubqueryOrNative(a, b Expr) bool {
	switch a := a.(type) {
	case *ArrayComparison:
		b, ok := b.(*ArrayComparison)
		return ok && a.Op == b.Op && a.All == b.All && c.Equal(a.X, b.X) && c.Equal(a.Array, b.Array)
	case *Collate:
		b, ok := b.(*Collate)
		return ok && a.Name == b.Name && c.Equal(a.X, b.X)
	case *NamedArgument:
		b, ok := b.(*NamedArgument)
		return ok && a.Name == b.Name && c.Equal(a.X, b.X)
	case *WholeRow:
		b, ok := b.(*WholeRow)
		return ok && a.Source == b.Source
	case *Subquery:
		b, ok := b.(*Subquery)
		return ok && a.Array == b.Array && c.queries(a.Query, b.Query)
	case *Exists:
		b, ok := b.(*Exists)
		return ok && c.queries(a.Query, b.Query)
	case *Quantified:
		b, ok := b.(*Quantified)
		return ok && a.Op == b.Op && a.All == b.All && c.Equal(a.X, b.X) && c.queries(a.Query, b.Query)
	}
	return false
}

func (c *Comparer) orders(a, b []Order) bool {
	return slices.EqualFunc(a, b, func(x, y Order) bool {
		return x.Desc == y.Desc && x.NullsFirst == y.NullsFirst && c.Equal(x.Expr, y.Expr)
	})
}

func sameIdent(a, b Ident) bool { return DuckDB.SameName(a.Name, b.Name) }

func (c *Comparer) windows(a, b *Window) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sameIdent(a.Base, b.Base) && slices.EqualFunc(a.PartitionBy, b.PartitionBy, c.Equal) &&
		c.orders(a.OrderBy, b.OrderBy) && c.frames(a.Frame, b.Frame)
}

func (c *Comparer) frames(a, b *Frame) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Unit == b.Unit && a.Start.Kind == b.Start.Kind && a.End.Kind == b.End.Kind &&
		c.Equal(a.Start.Offset, b.Start.Offset) && c.Equal(a.End.Offset, b.End.Offset)
}

// queries compares two subqueries node by node. They never share a source, so a column of a source that
// both declare is compared by the sources' order of declaration.
func (c *Comparer) queries(a, b *Query) bool {
	x, y := flattenQuery(a), flattenQuery(b)
	c.Steps += 8 * (len(x) + len(y))
	return reflect.DeepEqual(x, y)
}

// flattenQuery lists the nodes of q in walk order, each without its position and children.
func flattenQuery(q *Query) (nodes []Node) {
	sources, ctes := map[*Source]*Source{}, map[*CTE]*CTE{}
	declare := func(source **Source, alias *Alias) {
		if *source != nil {
			sources[*source] = &Source{Name: strconv.Itoa(len(sources))}
			*source, *alias = sources[*source], Alias{}
		}
	}
	Walk(q, func(original Node) bool {
		n := shallowCopy(original)
		n.(interface{ MoveTo(Pos) }).MoveTo(Pos{})
		MapChildren(n, func(child Node) Node { return reflect.Zero(reflect.TypeOf(child)).Interface().(Node) })
		switch n := n.(type) {
		case *CTE:
			ctes[original.(*CTE)], n.Name.Quoted = n, false
		case *Query:
			n.Columns = nil
		case *Select:
			for i := range n.Items {
				n.Items[i].Alias.Quoted = false
			}
		case *TableRef:
			if declare(&n.Source, &n.Alias); n.Source != nil {
				n.Path, n.CTE = nil, cmp.Or(ctes[n.CTE], n.CTE)
			}
		case *Derived:
			declare(&n.Source, &n.Alias)
		case *TableFunc:
			declare(&n.Source, &n.Alias)
		case *WholeRow:
			n.Source = cmp.Or(sources[n.Source], n.Source)
		case *Call:
			n.WrittenName = ""
		case *Column:
			if n.Source != nil {
				n.Path, n.Source = nil, cmp.Or(sources[n.Source], n.Source)
			}
		}
		nodes = append(nodes, n)
		return true
	})
	return nodes
}
