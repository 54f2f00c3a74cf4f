package dialect

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// toOurs rewrites one expression of the source dialect, whose operands are already ours.
func (t *translator) toOurs(e sql.Expr) sql.Expr {
	if converted := t.convertNative(e); converted != nil {
		return converted
	}
	switch e := e.(type) {
	case *sql.Literal:
		if t.from == sql.SQLite && inferLiteralKind(e) == sql.Decimal {
			t.known[e] = sql.Double
		}
	case *sql.Call:
		name, converted := e.Name, t.callToOurs(e)
		if slices.Contains(neverWhole[t.from], name) {
			t.known[converted] = sql.Double
		}
		return converted
	case *sql.Binary:
		return t.binaryToOurs(e)
	case *sql.Cast:
		return t.castToOurs(e)
	case *sql.Like:
		pattern, literal := sql.TextOf(e.Pattern)
		if t.from == sql.SQLite || t.from == sql.MySQL { // which ignore case unless they are set not to
			if e.Fold = true; !literal || !isASCII(pattern) {
				return t.refuse(e, "LIKE with a pattern that is not ASCII text")
			}
		}
		if e.Escape == nil && t.from.EscapesLike() && (!literal || strings.Contains(pattern, `\`)) {
			e.Escape = &sql.Literal{Pos: e.Pos, Kind: sql.TextLiteral, Text: `\`}
		}
	case *sql.Subscript:
		if !e.Dotted {
			return t.refuse(e, "a subscript")
		}
	}
	return e
}

func isASCII(text string) bool {
	return strings.IndexFunc(text, func(r rune) bool { return r > 127 }) < 0
}

func (t *translator) binaryToOurs(b *sql.Binary) sql.Expr {
	left, right := sql.TypeOf(t.KindOf(b.Left)), sql.TypeOf(t.KindOf(b.Right))
	whole := left.IsInteger() && right.IsInteger()
	switch {
	case b.Op == sql.Div && !t.from.HasMySQLQuoting() && !keepsFraction(t.from, left.Kind) &&
		!keepsFraction(t.from, right.Kind):
		if !whole {
			return t.refuseKinds(b, "division", b.Left, b.Right)
		}
		b.Op = sql.IntDiv
	case b.Op == sql.IntDiv && !whole,
		b.Op == sql.Mod && t.from == sql.SQLite && !whole,
		b.Op == sql.Sub && t.from != sql.PostgreSQL && sql.IsDateTime(left.Kind) && sql.IsDateTime(right.Kind),
		(b.Op == sql.Add || b.Op == sql.Sub) && t.from.IsLooselyTyped() && right.Kind != sql.Interval &&
			(!left.IsNumber() || !right.IsNumber()):
		return t.refuseKinds(b, string(b.Op), b.Left, b.Right)
	}
	return b
}

// neverWhole are the functions whose result is no integer in a dialect, though it can be in ours.
var neverWhole = [sql.DialectCount][]string{
	sql.PostgreSQL: {"extract", "date_part", "round", "trunc"}, sql.SQLite: {"round"},
}

// keepsFraction reports whether dividing with a value of this kind is as ours, in a dialect that truncates
// integers. PostgreSQL sums a BIGINT as a decimal, SQLite stores a whole decimal as an integer, and
// Trino rounds a quotient of decimals to their scale.
func keepsFraction(d sql.Dialect, kind sql.Kind) bool {
	return kind == sql.Float || kind == sql.Double ||
		d == sql.PostgreSQL && (kind == sql.Decimal || kind == sql.HugeInt || kind == sql.Interval)
}

func (t *translator) castToOurs(c *sql.Cast) sql.Expr {
	spelling, from := c.Spelling, t.KindOf(c.X)
	c.Spelling, c.TypeName, c.Prefixed = "", nil, false
	sized := strings.Contains(spelling, "(")
	switch kind := c.Type.Kind; {
	case kind == sql.Varchar &&
		(sized || spelling == "UUID" || t.from != sql.MySQL && strings.HasPrefix(spelling, "CHAR")),
		sized && (kind == sql.Time || sql.IsDateTime(kind)) && !strings.Contains(spelling, "(6)"),
		spelling == "UNSIGNED", kind == sql.Null,
		t.from == sql.SQLite && kind != sql.Varchar && kind != sql.Double && !c.Type.IsInteger():
		return t.refuse(c, "a CAST to %s", spelling)
	case kind == sql.Varchar && !writesAlike(from, t.from):
		return t.refuseKinds(c, "a CAST to text", c.X)
	case kind == sql.Decimal && !sized && t.from == sql.PostgreSQL:
		c.Type = unboundedDecimal
	case c.Type.IsInteger() && (t.from == sql.SQLite || t.from == sql.Spark) && !sql.TypeOf(from).IsInteger() &&
		from != sql.Boolean:
		if !sql.TypeOf(from).IsNumber() {
			c.X = &sql.Cast{Pos: c.Pos, X: c.X, Type: unboundedDecimal, Try: c.Try}
		}
		c.X = &sql.Call{Pos: c.Pos, Name: "trunc", Args: []sql.Expr{c.X}}
	}
	return c
}

// unboundedDecimal stands for a decimal of any size.
var unboundedDecimal = sql.DecimalOf(sql.MaxPrecision, 12)

// writesAlike reports whether the dialect and ours turn values of a kind into the same text.
func writesAlike(kind sql.Kind, d sql.Dialect) bool {
	return kind == sql.Varchar || kind == sql.Date || sql.TypeOf(kind).IsInteger() ||
		(kind == sql.Decimal || kind == sql.Boolean) && !d.IsLooselyTyped()
}
