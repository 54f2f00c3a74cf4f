package parser

import (
	"slices"

	"github.com/xwb1989/sqlparser"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A lifter turns sqlparser's tree of a skeleton into ours. It walks that tree in the order of the
// text, so the next mark is always the one for the node at hand.
type lifter struct {
	sql.FirstError
	dialect sql.Dialect
	marks   []mark
	asides  []sql.Expr
}

func (l *lifter) next() *mark {
	for l.marks[0].glue {
		l.marks = l.marks[1:]
	}
	m := &l.marks[0]
	l.marks = l.marks[1:]
	return m
}

func (l *lifter) refuse(n sqlparser.SQLNode) {
	l.Failf(sql.CodeUnsupported, sql.Pos{}, "the query holds a form that is not supported (%T)", n)
}

func (l *lifter) statement(statement sqlparser.Statement, selects []*sql.Select) {
	var asides sqlparser.OrderBy
	blocks := make([]sqlparser.Statement, 0, 4)
	for union, ok := statement.(*sqlparser.Union); ok; union, ok = statement.(*sqlparser.Union) {
		asides = append(asides, union.OrderBy...)
		blocks, statement = append(blocks, union.Right), union.Left
	}
	blocks = append(blocks, statement)
	slices.Reverse(blocks)
	for i, block := range blocks {
		sel, ok := block.(*sqlparser.Select)
		if !ok {
			l.refuse(block)
			return
		}
		if len(selects) > 0 {
			l.block(sel, selects[i])
		}
		asides = append(asides, sel.OrderBy...)
	}
	l.asides = make([]sql.Expr, len(asides))
	for i, aside := range asides {
		l.asides[i] = l.expr(aside.Expr)
	}
}

func (l *lifter) block(block *sqlparser.Select, sel *sql.Select) {
	for i, item := range block.SelectExprs {
		if aliased, ok := item.(*sqlparser.AliasedExpr); ok {
			sel.Items[i].Expr = l.expr(aliased.Expr)
		} else {
			l.refuse(item)
		}
	}
	sel.From = l.tables(block.From)
	if block.Where != nil {
		sel.Where = l.expr(block.Where.Expr)
	}
	for i, key := range block.GroupBy {
		sel.GroupBy.Keys[i] = l.expr(key)
	}
	if block.Having != nil {
		sel.Having = l.expr(block.Having.Expr)
	}
}

func (l *lifter) tables(list sqlparser.TableExprs) sql.From {
	from := l.table(list[0])
	for _, table := range list[1:] {
		from = &sql.Join{Pos: l.next().pos, Kind: sql.CrossJoin, Left: from, Right: l.table(table)}
	}
	return from
}

func (l *lifter) table(table sqlparser.TableExpr) sql.From {
	switch table := table.(type) {
	case *sqlparser.AliasedTableExpr:
		from, _ := l.next().node.(sql.From) // the hole of a block without FROM is empty
		return from
	case *sqlparser.ParenTableExpr:
		return l.tables(table.Exprs)
	case *sqlparser.JoinTableExpr:
		left := l.table(table.LeftExpr)
		join := l.next().node.(*sql.Join)
		join.Left, join.Right = left, l.table(table.RightExpr)
		if table.Condition.On != nil {
			join.On = l.expr(table.Condition.On)
		} else if table.Condition.Using != nil {
			join.Using = l.next().node.(*sql.Join).Using
		}
		return join
	}
	l.refuse(table)
	return nil
}

func (l *lifter) expr(e sqlparser.Expr) sql.Expr {
	switch e := e.(type) {
	case *sqlparser.SQLVal:
		return l.next().node.(sql.Expr)
	case *sqlparser.ParenExpr:
		return l.expr(e.Expr)
	case *sqlparser.AndExpr:
		return l.chain(e, sql.And)
	case *sqlparser.OrExpr:
		return l.chain(e, sql.Or)
	case *sqlparser.NotExpr:
		return &sql.Unary{Pos: l.next().pos, Op: sql.Not, X: l.expr(e.Expr), Prefix: l.dialect == sql.PostgreSQL}
	case *sqlparser.IsExpr:
		x, m := l.expr(e.Expr), l.next()
		return m.negate(&sql.Unary{Pos: m.pos, Op: m.op, X: x})
	case *sqlparser.RangeCond:
		x, m, low := l.expr(e.Left), l.next(), l.expr(e.From)
		l.next()
		return m.negate(&sql.Between{Pos: m.pos, X: x, Low: low, High: l.expr(e.To), Symmetric: m.symmetric})
	case *sqlparser.BinaryExpr:
		left, m := l.expr(e.Left), l.next()
		return m.apply(left, l.expr(e.Right))
	case *sqlparser.ComparisonExpr:
		return l.comparison(e)
	}
	l.refuse(e)
	return nil
}

func (l *lifter) comparison(e *sqlparser.ComparisonExpr) sql.Expr {
	left, m := l.expr(e.Left), l.next()
	switch node := m.node.(type) {
	case *sql.In:
		node.X = left
		return m.negate(node)
	case *sql.ArrayComparison:
		node.X = left
		return node
	case *sql.Quantified:
		node.X = left
		return m.negate(node)
	}
	compared := m.apply(left, l.expr(e.Right))
	if e.Escape != nil {
		escape := l.expr(e.Escape)
		if like, ok := m.node.(*sql.Like); ok {
			like.Escape = escape
		} else {
			l.Failf(sql.CodeSyntax, m.pos, "ESCAPE goes only with LIKE and ILIKE")
		}
	}
	return compared
}

// chain lifts a run of ANDs or of ORs, which may be very long, without recursion.
func (l *lifter) chain(e sqlparser.Expr, op sql.Op) sql.Expr {
	rights := make([]sqlparser.Expr, 0, 8)
	for {
		if and, ok := e.(*sqlparser.AndExpr); ok && op == sql.And {
			e, rights = and.Left, append(rights, and.Right)
		} else if or, ok := e.(*sqlparser.OrExpr); ok && op == sql.Or {
			e, rights = or.Left, append(rights, or.Right)
		} else {
			break
		}
	}
	terms := append(make([]sql.Expr, 0, 8), l.expr(e))
	for _, right := range slices.Backward(rights) {
		l.next()
		terms = append(terms, l.expr(right))
	}
	return sql.Chain(op, terms...)
}

// replacePlaceholders replaces each placeholder under n with its deferred expression. It fails at sql.MaxDepth.
func (l *lifter) replacePlaceholders(n sql.Node, depth int) sql.Node {
	for aside, ok := n.(*pending); ok; aside, ok = n.(*pending) {
		n = l.asides[aside.Index]
	}
	if depth >= sql.MaxDepth {
		l.FailTooDeep(n.Position())
		return n
	}
	sql.MapChildren(n, func(child sql.Node) sql.Node { return l.replacePlaceholders(child, depth+1) })
	if not, ok := n.(*sql.Unary); ok && not.Prefix {
		test, ok := not.X.(*sql.Unary)
		not.Prefix = ok && test.Op == sql.IsNull
	}
	return n
}

func (m *mark) negate(e sql.Expr) sql.Expr {
	if m.negated {
		return &sql.Unary{Pos: m.pos, Op: sql.Not, X: e}
	}
	return e
}

// apply builds the infix operator that m stands for.
func (m *mark) apply(left, right sql.Expr) sql.Expr {
	if like, ok := m.node.(*sql.Like); ok {
		like.X, like.Pattern = left, right
		return m.negate(like)
	}
	if m.call != "" {
		return m.negate(&sql.Call{Pos: m.pos, Name: m.call, Args: []sql.Expr{left, right}})
	}
	return m.negate(&sql.Binary{Pos: m.pos, Op: m.op, Left: left, Right: right})
}
