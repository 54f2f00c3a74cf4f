package dialect

import (
	"fmt"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// Translate rewrites q, in place, to mean the same in another dialect, or refuses. The meaning is
// the same wherever both systems give a value, up to the rounding of inexact arithmetic and the
// database's collation. Some forms pass only when q is resolved and its columns have types.
//
// The result has the meaning of q.Timezone in a session in UTC. Within one dialect other than DuckDB,
// Translate changes only the clauses that Parse accepts and that system lacks.
func Translate(q *sql.Query, to sql.Dialect) error {
	if err := to.Validate(); err != nil {
		return err
	}
	hasTimezone := q.Timezone != "" && q.Timezone != "UTC"
	if q.Dialect == sql.DuckDB && to == sql.DuckDB && !hasTimezone {
		return nil
	}
	t := translator{from: q.Dialect, to: to}
	if t.from != to && t.from != sql.DuckDB {
		t.pass(q, t.toOurs)
	}
	if hasTimezone && (t.from != to || to == sql.DuckDB) {
		t.applyTimezone(q)
	}
	if t.from != to && to != sql.DuckDB {
		t.pass(q, t.fromOurs)
	}
	if to != sql.DuckDB && t.Err == nil {
		sql.Rewrite(q, t.lower)
	}
	if t.Err == nil && t.NodeCount > 0 && sql.MeasureTree(q).Depth > sql.MaxDepth {
		t.FailTooDeep(q.Pos)
	}
	q.Dialect = to
	return t.Err
}

// A translator goes from one dialect to another by way of ours.
type translator struct {
	sql.NodeBudget
	kinds
	from, to sql.Dialect
}

// pass converts each expression of q, from the leaves up.
func (t *translator) pass(q *sql.Query, convert func(sql.Expr) sql.Expr) {
	t.kinds = NewTypeInferrer()
	sql.Rewrite(q, func(n sql.Node) sql.Node {
		if t.Err != nil {
			return n
		}
		if e, ok := n.(sql.Expr); ok {
			return convert(e)
		}
		if f, ok := n.(*sql.TableFunc); ok && isNativeTableFunc(f) {
			t.Failf(sql.CodeUnsupported, f.Pos, "this call of %s cannot be written in %s", f.Name, t.to)
		}
		t.Declare(n)
		return n
	})
}

// refuse reports a form that has no counterpart, and returns it.
func (t *translator) refuse(e sql.Expr, format string, args ...any) sql.Expr {
	t.Failf(sql.CodeUnsupported, e.Position(),
		"%s in %s cannot be written in %s with the same meaning; express it another way", fmt.Sprintf(format, args...),
		t.from, t.to)
	return e
}

// refuseKinds is refuse for a form whose meaning depends on the types of its operands.
func (t *translator) refuseKinds(e sql.Expr, what string, operands ...sql.Expr) sql.Expr {
	for _, operand := range operands {
		if t.KindOf(operand) == sql.Null {
			t.Failf(sql.CodeUnsupported, e.Position(),
				"%s differs between %s and %s by type, and an operand's type is not known; CAST it", what, t.from, t.to)
		}
	}
	return t.refuse(e, "%s on values of these types", what)
}

// expand parses a template in a dialect, and puts args in the places of $1, $2 and $all.
func (t *translator) expand(template rule, dialect sql.Dialect, at sql.Pos, args ...sql.Expr) sql.Expr {
	e, err := parser.ParseExpr(string(template), dialect)
	if err != nil || !t.Grow(at, 1) {
		t.Failf(sql.CodeUnsupported, at, "this cannot be written in %s", dialect)
		return &sql.Literal{}
	}
	sql.Walk(e, func(n sql.Node) bool {
		n.(interface{ MoveTo(sql.Pos) }).MoveTo(at)
		return true
	})
	used := make([]bool, len(args))
	return sql.Rewrite(e, func(n sql.Node) sql.Node {
		switch n := n.(type) {
		case *sql.Call:
			if last := len(n.Args) - 1; last >= 0 && sql.Equal(n.Args[last], &sql.Param{Name: "all"}) && used != nil {
				n.Args, used = append(n.Args[:last], args...), nil
			}
		case *sql.Param:
			switch i := n.Number - 1; {
			case i >= len(args):
				t.Failf(sql.CodeInvalid, at, "this call has too few arguments")
			case i >= 0 && used[i]:
				return t.Duplicate(args[i])
			case i >= 0:
				used[i] = true
				return args[i]
			}
		}
		return n
	})
}
