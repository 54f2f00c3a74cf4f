package dialect

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// fromOurs rewrites one of our expressions, whose operands are already in the target dialect.
func (t *translator) fromOurs(e sql.Expr) sql.Expr {
	t.convertOperands(e)
	kind := t.KindOf(e)
	if written := t.clusterFromOurs(e); written != nil {
		t.known[written] = kind
		return written
	}
	switch n := e.(type) {
	case *sql.Call:
		e = t.callFromOurs(n)
	case *sql.Binary:
		e = t.binaryFromOurs(n)
	case *sql.Cast:
		e = t.castFromOurs(n)
	case *sql.Like:
		e = t.likeFromOurs(n)
	case *sql.Between:
		n.Low, n.High = t.comparedWith(n.X, n.Low), t.comparedWith(n.X, n.High)
	case *sql.In:
		for i, item := range n.List {
			n.List[i] = t.comparedWith(n.X, item)
		}
	case *sql.Subscript:
		if !n.Dotted {
			t.refuse(n, "a subscript")
		}
	}
	t.known[e] = kind
	return e
}

func (t *translator) binaryFromOurs(b *sql.Binary) sql.Expr {
	left, right := sql.TypeOf(t.KindOf(b.Left)), sql.TypeOf(t.KindOf(b.Right))
	whole := left.IsInteger() && right.IsInteger()
	switch b.Op {
	case sql.Concat:
		if t.to == sql.MySQL {
			return &sql.Call{Pos: b.Pos, Name: "concat", Args: []sql.Expr{b.Left, b.Right}}
		}
	case sql.Div:
		if left.Kind != sql.Double && left.Kind != sql.Interval {
			b.Left = t.castFromOurs(&sql.Cast{Pos: b.Pos, X: b.Left, Type: sql.TypeOf(sql.Double)})
		}
	case sql.IntDiv:
		switch {
		case !whole && left.IsNumber() && right.IsNumber():
			b.Op = sql.Div
			return t.binaryFromOurs(b)
		case !whole:
			return t.refuseKinds(b, "division", b.Left, b.Right)
		}
		return t.expand(quotients[t.to-1], t.to, b.Pos, b.Left, b.Right)
	case sql.Mod:
		if t.to == sql.SQLite && !whole ||
			t.to == sql.PostgreSQL && (left.Kind == sql.Double || right.Kind == sql.Double) {
			return t.refuseKinds(b, "%", b.Left, b.Right)
		}
	case sql.BitAnd, sql.BitOr:
		if !whole || t.to == sql.MySQL { // which has no negative results
			return t.refuseKinds(b, string(b.Op), b.Left, b.Right)
		} else if t.to == sql.Trino {
			return &sql.Call{
				Pos: b.Pos, Name: map[sql.Op]string{sql.BitAnd: "bitwise_and", sql.BitOr: "bitwise_or"}[b.Op],
				Args: []sql.Expr{b.Left, b.Right},
			}
		}
	case sql.Add, sql.Sub:
		return t.sumFromOurs(b, left, right)
	case sql.Eq, sql.Ne, sql.Lt, sql.Le, sql.Gt, sql.Ge:
		b.Left, b.Right = t.comparedWith(b.Right, b.Left), t.comparedWith(b.Left, b.Right)
	}
	return b
}

// These hold integer // integer, date - date and date + days in PostgreSQL, MySQL, SQLite, Spark and Trino.
var (
	quotients   = [...]rule{"div($1, $2)", "$1 DIV $2", "CAST($1 / $2 AS INTEGER)", "$1 DIV $2", "$1 / $2"}
	daysBetween = [...]rule{"$1 - $2", "datediff($1, $2)", "CAST(julianday($1) - julianday($2) AS INTEGER)", "datediff($1, $2)", "date_diff('day', $2, $1)"}
	daysAfter   = [...]rule{"$1 + $2", "$1 + INTERVAL ($2) DAY", "date($1, $2 || ' days')", "date_add($1, $2)", "date_add('day', $2, $1)"}
)

func (t *translator) sumFromOurs(b *sql.Binary, left, right sql.Type) sql.Expr {
	switch {
	case t.to == sql.PostgreSQL, left.IsNumber() && right.IsNumber():
		return b
	case left.Kind == sql.Date && right.Kind == sql.Date && b.Op == sql.Sub:
		return t.expand(daysBetween[t.to-1], t.to, b.Pos, b.Left, b.Right)
	case left.Kind == sql.Date && right.IsInteger():
		if b.Op == sql.Sub {
			b.Right = &sql.Unary{Pos: b.Pos, Op: sql.Sub, X: b.Right}
		}
		return t.expand(daysAfter[t.to-1], t.to, b.Pos, b.Left, b.Right)
	case left.Kind == sql.Date && right.Kind == sql.Interval:
		b.Left = t.castFromOurs(&sql.Cast{Pos: b.Pos, X: b.Left, Type: sql.TypeOf(sql.Timestamp)})
	case t.to.IsLooselyTyped() && right.Kind != sql.Interval:
		return t.refuseKinds(b, string(b.Op), b.Left, b.Right)
	}
	return b
}

func (t *translator) castFromOurs(c *sql.Cast) sql.Expr {
	from, spelling := sql.TypeOf(t.KindOf(c.X)), castSpellings[c.Type.Kind][t.to-1]
	text, isText := sql.TextOf(c.X)
	switch c.Prefixed = false; {
	case c.Type.Kind == sql.Interval && isText:
		return t.intervalFromOurs(c, text)
	case c.Type.Kind == sql.Date && t.to == sql.SQLite:
		return &sql.Call{Pos: c.Pos, Name: "date", Args: []sql.Expr{c.X}}
	case spelling == "":
		return t.refuse(c, "a CAST to %s", c.Type)
	case c.Type.Kind == sql.Decimal:
		spelling = c.Type.String()
	case sql.Equal(c.X, &sql.Literal{}):
	case c.Type.Kind == sql.Varchar && !writesAlike(from.Kind, t.to):
		return t.refuseKinds(c, "a CAST to text", c.X)
	case !c.Type.IsInteger() || t.to == sql.PostgreSQL || from.IsInteger() || from.Kind == sql.Boolean:
	case from.Kind == sql.Decimal:
		c.X = &sql.Call{Pos: c.Pos, Name: "round", Args: []sql.Expr{c.X}}
	case from.Kind != sql.Varchar || t.to.IsLooselyTyped():
		return t.refuseKinds(c, "a CAST to an integer", c.X)
	}
	c.Spelling = spelling
	return c
}

// intervalFromOurs spells out the one unit that PostgreSQL lacks. The printer does the rest.
func (t *translator) intervalFromOurs(c *sql.Cast, text string) sql.Expr {
	if count, unit := sql.SplitInterval(text); unit == "QUARTER" && t.to == sql.PostgreSQL {
		return &sql.Binary{Pos: c.Pos, Op: sql.Mul, Left: sql.IntegerLiteral(c.Pos, count),
			Right: t.expand("INTERVAL '3 months'", t.to, c.Pos)}
	}
	return c
}

// globOfLike turns a LIKE pattern into one for SQLite's glob, which minds case as our LIKE does.
var globOfLike = strings.NewReplacer("%", "*", "_", "?", "*", "[*]", "?", "[?]", "[", "[[]")

func (t *translator) likeFromOurs(like *sql.Like) sql.Expr {
	pattern, literal := sql.TextOf(like.Pattern)
	if t.to == sql.SQLite {
		switch {
		case literal && like.Fold && isASCII(pattern):
			like.Fold = false
			return like
		case literal && !like.Fold && like.Escape == nil:
			return &sql.Call{Pos: like.Pos, Name: "glob", Args: []sql.Expr{
				&sql.Literal{Pos: like.Pos, Kind: sql.TextLiteral, Text: globOfLike.Replace(pattern)}, like.X,
			}}
		}
		return t.refuse(like, "LIKE with this pattern")
	}
	if like.Escape == nil && t.to.EscapesLike() && (!literal || strings.Contains(pattern, `\`)) {
		like.Pattern = &sql.Call{
			Pos: like.Pos, Name: "replace",
			Args: []sql.Expr{like.Pattern, &sql.Literal{Pos: like.Pos, Kind: sql.TextLiteral, Text: `\`},
				&sql.Literal{Pos: like.Pos, Kind: sql.TextLiteral, Text: `\\`}},
		}
	}
	if like.Fold && (t.to == sql.MySQL || t.to == sql.Trino) {
		like.Fold, like.X, like.Pattern = false, t.expand("lower($1)", t.to, like.Pos, like.X), t.expand("lower($1)", t.to, like.Pos, like.Pattern)
	}
	return like
}
