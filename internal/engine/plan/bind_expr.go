package plan

import (
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func (b *binder) exprs(given []sql.Expr) []*Expr {
	bound := make([]*Expr, len(given))
	for i, e := range given {
		bound[i] = b.expr(e)
	}
	return bound
}

func (b *binder) condition(e sql.Expr) *Expr { return b.cast(b.expr(e), boolean, e.Position()) }

// maxTerms bounds an expression, since forms such as nullif and BETWEEN repeat an operand.
const maxTerms = 200_000

func (b *binder) expr(e sql.Expr) *Expr {
	if b.isStopped() {
		return null(sql.Type{})
	}
	bound := b.form(e)
	if bound.below > maxTerms {
		return b.failAs(sql.CodeTooLarge, e.Position(), "the expression expands to over %d terms; compute its inner parts in a subquery", maxTerms)
	}
	return bound
}

func (b *binder) form(e sql.Expr) *Expr {
	switch e := e.(type) {
	case *sql.Column:
		column := ref(b.sources[e.Source](e.Index))
		column.Pos = e.Pos
		return column
	case *sql.Output:
		return b.block.outputs[e.Index]
	case *sql.Literal:
		return b.literal(e)
	case *sql.Unary:
		return b.unary(e)
	case *sql.Binary:
		return b.binary(e)
	case *sql.Between:
		x := b.expr(e.X)
		return Combine(And, b.compare(e.Pos, sql.Ge, x, b.expr(e.Low)), b.compare(e.Pos, sql.Le, x, b.expr(e.High)))
	case *sql.Like:
		return b.like(e)
	case *sql.In:
		return b.in(e)
	case *sql.Case:
		return b.caseExpr(e)
	case *sql.Cast:
		return b.convert(b.castOperand(e), e.Type, e.Try, e.Pos)
	case *sql.Subscript:
		return b.call(e.Pos, "subscript", b.expr(e.X), b.expr(e.Key))
	case *sql.Call:
		return b.function(e)
	case *sql.Subquery:
		return b.scalarSubquery(e)
	case *sql.Exists:
		return b.exists(b.query(e.Query).Node, b.findOrigin(e.Query), nil)
	case *sql.Quantified:
		return b.quantified(e, false)
	case *sql.Row:
		return b.rowValue(e)
	case *sql.Param:
		return b.fail(e.Pos, "this placeholder has no value; pass one as an argument of Lake.QueryArgs")
	default:
		return b.failAs(sql.CodeUnsupported, e.Position(), "this form cannot stand for a value")
	}
}

// check records an error at a place, and reports whether all is still well.
func (b *binder) check(at sql.Pos, err error) bool {
	if err != nil {
		b.fail(at, "%v", err)
	}
	return b.err == nil
}

func (b *binder) literal(l *sql.Literal) *Expr {
	v, err := scalar.Literal(l)
	if !b.check(l.Pos, err) {
		return null(sql.Type{})
	}
	e := constant(v)
	e.literal, e.Pos = l.Kind == sql.TextLiteral || v.Type.IsInteger(), l.Pos
	return e
}

func (b *binder) unary(e *sql.Unary) *Expr {
	switch e.Op {
	case sql.Not:
		return not(b.condition(e.X))
	case sql.IsNull:
		return operation(IsNull, boolean, b.expr(e.X))
	case sql.IsTrue, sql.IsFalse:
		return compared(sql.NotDistinct, b.condition(e.X), truth(e.Op == sql.IsTrue))
	default:
		return b.call(e.Pos, string(e.Op), b.expr(e.X))
	}
}

func (b *binder) binary(e *sql.Binary) *Expr {
	switch _, comparison := opposites[e.Op]; {
	case e.Op == sql.And:
		return Combine(And, b.condition(e.Left), b.condition(e.Right))
	case e.Op == sql.Or:
		return Combine(Or, b.condition(e.Left), b.condition(e.Right))
	case comparison:
		return b.compareRows(e.Pos, e.Op, b.row(e.Left), b.row(e.Right))
	default:
		return b.call(e.Pos, string(e.Op), b.expr(e.Left), b.expr(e.Right))
	}
}

// row binds a list in parentheses, or any other expression as a list of one.
func (b *binder) row(e sql.Expr) []*Expr {
	if row, ok := e.(*sql.Row); ok {
		return b.exprs(row.Items)
	}
	return []*Expr{b.expr(e)}
}

// rowValue binds a list in parentheses as one value: a struct with the fields v1, v2 and so on.
func (b *binder) rowValue(row *sql.Row) *Expr {
	var args []*Expr
	for i, item := range b.row(row) {
		args = append(args, constant(vector.Of(sql.TypeOf(sql.Varchar), fmt.Sprint("v", i+1))), item)
	}
	return b.call(row.Pos, "named_struct", args...)
}

func (b *binder) compareRows(at sql.Pos, op sql.Op, left, right []*Expr) *Expr {
	if len(left) != len(right) {
		return b.fail(at, "%d values cannot be compared with %d", len(left), len(right))
	}
	first := b.compare(at, op, left[0], right[0])
	if len(left) == 1 {
		return first
	}
	rest := b.compareRows(at, op, left[1:], right[1:])
	switch op {
	case sql.Eq, sql.NotDistinct:
		return Combine(And, first, rest)
	case sql.Ne, sql.Distinct:
		return Combine(Or, first, rest)
	default:
		return operation(Case, boolean, b.compare(at, sql.Eq, left[0], right[0]), rest, first)
	}
}

// compare puts a constant on the right.
func (b *binder) compare(at sql.Pos, op sql.Op, left, right *Expr) *Expr {
	if left.Op == Const && right.Op != Const {
		left, right, op = right, left, op.Mirrored()
	}
	both := b.comparable(at, left, right)
	return compared(op, both[0], both[1])
}

func (b *binder) like(e *sql.Like) *Expr {
	name, args := "like", []*Expr{b.expr(e.X), b.expr(e.Pattern)}
	if e.Fold {
		name = "ilike"
	}
	if e.Escape != nil {
		args = append(args, b.expr(e.Escape))
	}
	return b.call(e.Pos, name, args...)
}

func (b *binder) in(e *sql.In) *Expr {
	x, rows := b.row(e.X), make([][]*Expr, len(e.List))
	for i, item := range e.List {
		rows[i] = b.row(item)
	}
	if len(x) == 1 && len(rows) > 1 && !slices.ContainsFunc(rows, func(row []*Expr) bool { return len(row) != 1 || row[0].Op != Const }) {
		all := b.comparable(e.Pos, append(x, slices.Concat(rows...)...)...)
		if b.err == nil && !slices.ContainsFunc(all[1:], func(item *Expr) bool { return item.Op != Const }) {
			values := vector.Empty(all[1].Type)
			for _, item := range all[1:] {
				values.Append(item.Value)
			}
			return Among(all[0], values)
		}
	}
	tests := make([]*Expr, len(rows))
	for i, row := range rows {
		tests[i] = b.compareRows(e.Pos, sql.Eq, x, row)
	}
	return Combine(Or, tests...)
}

func (b *binder) caseExpr(e *sql.Case) *Expr {
	var operand *Expr
	if e.Operand != nil {
		operand = b.expr(e.Operand)
	}
	var conds, values []*Expr
	for _, when := range e.Whens {
		if operand != nil {
			conds = append(conds, b.compare(when.If.Position(), sql.Eq, operand, b.expr(when.If)))
		} else {
			conds = append(conds, b.condition(when.If))
		}
		values = append(values, b.expr(when.Then))
	}
	otherwise := null(sql.Type{})
	if e.Else != nil {
		otherwise = b.expr(e.Else)
	}
	return b.choice(e.Pos, conds, append(values, otherwise))
}

// choice builds a CASE from its conditions and one more value.
func (b *binder) choice(at sql.Pos, conds, values []*Expr) *Expr {
	values = b.unify(at, values...)
	var args []*Expr
	for i, cond := range conds {
		args = append(args, cond, values[i])
	}
	return operation(Case, values[0].Type, append(args, values[len(conds)])...)
}
