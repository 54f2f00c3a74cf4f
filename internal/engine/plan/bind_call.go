package plan

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func (b *binder) function(c *sql.Call) *Expr {
	f := sql.LookupFunction(c.Name)
	switch fractions := listedFractions(c); {
	case f == nil:
		return b.failAs(sql.CodeUnknownFunction, c.Pos, "no function %s", c.Name)
	case fractions != nil:
		return b.percentiles(c, fractions)
	case c.Over != nil && f.Kind != sql.ScalarFunction:
		return b.window(c, f.Kind)
	case f.Kind == sql.WindowFunction:
		return b.fail(c.Pos, "%s needs an OVER clause", c.Name)
	case f.Kind == sql.AggregateFunction:
		return b.aggregate(c)
	case c.Over != nil || c.Distinct || c.Filter != nil || c.OrderBy != nil:
		return b.fail(c.Pos, "%s is no aggregate, so it takes no DISTINCT, ORDER BY, FILTER or OVER", c.Name)
	case c.Name == "json" || c.Name == "json_extract":
		return b.failAs(sql.CodeUnsupported, c.Pos, "a JSON value can only be cast or read further; for its text write ->> or json_extract_string")
	case strings.HasPrefix(c.Name, "json_"):
		return b.jsonCall(c.Name, c)
	}
	args := b.exprs(c.Args)
	switch c.Name {
	case "coalesce":
		args = b.unify(c.Pos, args...)
		return operation(Coalesce, args[0].Type, args...)
	case "if":
		return b.choice(c.Pos, []*Expr{b.cast(args[0], boolean, c.Pos)}, args[1:])
	case "nullif":
		return operation(Case, args[0].Type, b.compare(c.Pos, sql.Eq, args[0], args[1]), null(args[0].Type), args[0])
	case "list_append":
		return b.call(c.Pos, "list_concat", args[0], b.call(c.Pos, "list_value", args[1]))
	default:
		return b.call(c.Pos, c.Name, args...)
	}
}

// listedFractions returns the fractions of a percentile that is given a list of them, or nil.
func listedFractions(c *sql.Call) []sql.Expr {
	if len(c.Args) == 0 || !strings.HasPrefix(c.Name, "quantile_") && !strings.HasPrefix(c.Name, "percentile_") {
		return nil
	}
	list, ok := c.Args[len(c.Args)-1].(*sql.Call)
	if !ok || list.Name != "list_value" || slices.ContainsFunc(list.Args, isNoLiteral) {
		return nil
	}
	return list.Args
}

func isNoLiteral(e sql.Expr) bool {
	_, ok := e.(*sql.Literal)
	return !ok
}

// maxFractions bounds the percentiles of one call, each of which binds its operands again.
const maxFractions = 101

// percentiles binds a list with the percentile at each fraction, which is NULL if there are no rows.
func (b *binder) percentiles(c *sql.Call, fractions []sql.Expr) *Expr {
	if b.repeats = max(b.repeats, 1); b.repeats*len(fractions) > maxFractions {
		return b.failAs(sql.CodeTooLarge, c.Pos, "%s takes at most %d fractions", c.Name, maxFractions)
	}
	b.repeats *= len(fractions)
	defer func() { b.repeats /= len(fractions) }()
	values := make([]*Expr, len(fractions))
	for i, fraction := range fractions {
		one := *c
		one.Args = append(slices.Clone(c.Args[:len(c.Args)-1]), fraction)
		values[i] = b.function(&one)
	}
	list := b.call(c.Pos, "list_value", values...)
	return operation(Case, list.Type, operation(IsNull, boolean, values[0]), null(list.Type), list)
}

// jsonCall binds a function of JSON. There is no such type, so the JSON values that json and
// json_extract give are text that only these functions and casts may take.
func (b *binder) jsonCall(name string, c *sql.Call) *Expr {
	return b.call(c.Pos, name, append([]*Expr{b.json(c.Args[0])}, b.exprs(c.Args[1:])...)...)
}

func (b *binder) json(e sql.Expr) *Expr {
	switch c, _ := e.(*sql.Call); {
	case c != nil && c.Name == "json":
		return b.json(c.Args[0])
	case c != nil && c.Name == "json_extract":
		return b.jsonCall(c.Name, c)
	default:
		return b.expr(e)
	}
}

// castOperand binds what a cast converts. A JSON string keeps its quotes only in a cast to text.
func (b *binder) castOperand(cast *sql.Cast) *Expr {
	switch c, _ := cast.X.(*sql.Call); {
	case c == nil || c.Name != "json_extract":
		return b.expr(cast.X)
	case cast.Type.Kind == sql.Varchar:
		return b.json(c)
	default:
		return b.jsonCall("json_extract_string", c)
	}
}
