package printer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// Print writes q, resolved or not, in a dialect: on one line, with every name in quotes and, once
// resolved, every column qualified. It refuses what it cannot write with the same meaning.
func Print(q *sql.Query, target sql.Dialect) (string, error) {
	if q.Dialect != target {
		q = sql.Clone(q)
		if err := dialect.Translate(q, target); err != nil {
			return "", err
		}
	}
	p := printer{dialect: target, out: make([]byte, 0, 512)}
	p.query(q)
	text, err := p.result()
	if err == nil && p.deepest > sql.MaxNesting/4 {
		// The print may nest deeper than its source did, as CAST does beside ::.
		if _, err = parser.Parse(text, target); err != nil {
			return "", sql.Errorf(sql.CodeTooLarge, q.Pos,
				"the query nests more than %d levels deep once written out; flatten it with CTEs", sql.MaxNesting)
		}
	}
	return text, err
}

// PrintExpr is Print for one expression, which has the meaning of our dialect.
func PrintExpr(e sql.Expr, target sql.Dialect) (string, error) {
	if target != sql.DuckDB {
		sel := &sql.Select{Items: []sql.Item{{Expr: sql.Clone(e)}}}
		if err := dialect.Translate(&sql.Query{Body: sel}, target); err != nil {
			return "", err
		}
		e = sel.Items[0].Expr
	}
	p := printer{dialect: target}
	p.expr(e)
	return p.result()
}

// FormatOutputName is the name of an output that has no alias: its expression, much as DuckDB writes it.
func FormatOutputName(e sql.Expr) string {
	p := printer{naming: true, out: make([]byte, 0, 32)}
	p.expr(e)
	return string(p.out)
}

type printer struct {
	sql.FirstError
	dialect sql.Dialect
	out     []byte
	naming  bool     // write an output's name: few quotes, and parentheses around every operator
	outputs []string // of the query whose ORDER BY is being written
	params  int      // the placeholders written so far
	// depth counts the expressions and queries being written, and deepest is its highest value.
	depth, deepest int
}

func (p *printer) result() (string, error) {
	if p.checkLength(); p.Err != nil {
		return "", p.Err
	}
	return string(p.out), nil
}

func (p *printer) checkLength() {
	if len(p.out) > sql.MaxBytes {
		p.Failf(sql.CodeTooLarge, sql.Pos{},
			"the query is over %d bytes long once written out; split it into simpler ones", sql.MaxBytes)
	}
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

func (p *printer) writeIf(condition bool, text string) {
	if condition {
		p.write(text)
	}
}

func (p *printer) number(n int) { p.out = strconv.AppendInt(p.out, int64(n), 10) }

func (p *printer) name(name string) {
	if p.naming && sql.IsIdentifier(name) && !parser.IsReserved(name) {
		p.write(name)
		return
	}
	if p.dialect == sql.Spark && strings.Contains(name, "${") {
		p.Failf(sql.CodeUnsupported, sql.Pos{}, "Spark reads ${ in a name as a variable; choose another name")
	}
	if p.dialect.HasMySQLQuoting() {
		p.quoted(name, '`')
	} else {
		p.quoted(name, '"')
	}
}

// sparkEscapes also breaks up ${, which Spark would replace with a variable even inside quotes.
var sparkEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\u0027`, `${`, `$\u007B`)

// text writes a literal that ends in the same place however the server is set to treat backslashes.
func (p *printer) text(text string) {
	switch {
	case p.dialect == sql.Spark:
		text = sparkEscapes.Replace(text)
	case (p.dialect == sql.MySQL || p.dialect == sql.PostgreSQL) && strings.Contains(text, `\`):
		p.writeIf(p.dialect == sql.PostgreSQL, "E")
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	p.quoted(text, '\'')
}

func (p *printer) quoted(text string, quote byte) {
	if strings.IndexByte(text, 0) >= 0 {
		p.Failf(sql.CodeInvalid, sql.Pos{}, "a name or text cannot hold a NUL character")
	}
	p.out = sql.AppendQuoted(p.out, text, quote)
}

func (p *printer) ident(ident sql.Ident) { p.name(ident.Name) }

// each writes items with a separator between them.
func each[T any](p *printer, items []T, separator string, write func(T)) {
	for i, item := range items {
		p.writeIf(i > 0, separator)
		write(item)
	}
}

func inParens[T any](p *printer, items []T, write func(T)) {
	p.write("(")
	each(p, items, ", ", write)
	p.write(")")
}

// clause writes a keyword and its expression, if there is one.
func (p *printer) clause(keyword string, e sql.Expr) {
	if e != nil {
		p.write(keyword)
		p.expr(e)
	}
}

func (p *printer) query(q *sql.Query) {
	if len(q.With) > 0 {
		p.write("WITH ")
		p.writeIf(slices.ContainsFunc(q.With, func(cte *sql.CTE) bool { return cte.Recursive }), "RECURSIVE ")
		each(p, q.With, ", ", p.cte)
		p.write(" ")
	}
	p.body(q.Body)
	outer := p.outputs
	p.outputs = q.Columns
	p.orderBy(" ORDER BY ", q.OrderBy)
	p.outputs = outer
	p.limits(q)
}

// noLimit is the LIMIT of the dialects that need one before an OFFSET.
var noLimit = [sql.DialectCount]string{sql.MySQL: " LIMIT 18446744073709551615", sql.SQLite: " LIMIT -1"}

func (p *printer) limits(q *sql.Query) {
	if p.dialect == sql.Trino {
		p.clause(" OFFSET ", q.Offset)
		p.clause(" LIMIT ", q.Limit)
		return
	}
	p.clause(" LIMIT ", q.Limit)
	p.writeIf(q.Limit == nil && q.Offset != nil, noLimit[p.dialect])
	p.clause(" OFFSET ", q.Offset)
}

func (p *printer) enter() {
	p.depth++
	p.deepest = max(p.deepest, p.depth)
}

func (p *printer) leave() { p.depth-- }

func (p *printer) subquery(q *sql.Query) {
	p.write("(")
	p.query(q)
	p.write(")")
}

func (p *printer) cte(cte *sql.CTE) {
	p.ident(cte.Name)
	if cte.Recursive && p.dialect == sql.Trino && cte.Query.Columns != nil {
		inParens(p, cte.Query.Columns, p.name)
	} else {
		p.columnNames(cte.Aliases, cte.Query)
	}
	p.write(" AS ")
	if cte.Materialization != "" && (p.dialect == sql.PostgreSQL || p.dialect == sql.SQLite) {
		p.write(cte.Materialization, " ")
	}
	p.subquery(cte.Query)
}

// columnNames writes a column alias list. A resolved query needs one only if it starts with VALUES.
func (p *printer) columnNames(aliases []sql.Ident, q *sql.Query) {
	if len(aliases) > 0 {
		inParens(p, aliases, p.ident)
	} else if _, ok := sql.FirstBlock(q).(*sql.Values); ok && q.Columns != nil {
		inParens(p, q.Columns, p.name)
	}
}

func (p *printer) body(body sql.Body) {
	p.enter()
	defer p.leave()
	switch body := body.(type) {
	case *sql.Query:
		p.subquery(body)
	case *sql.Select:
		p.selectBlock(body)
	case *sql.Values:
		p.write("VALUES ")
		each(p, body.Rows, ", ", func(row []sql.Expr) { inParens(p, row, p.expr) })
	case *sql.SetOp:
		left, isChain := body.Left.(*sql.SetOp)
		p.setOperand(body.Left, isChain && body.Kind == sql.Intersect && left.Kind != sql.Intersect &&
			p.dialect != sql.SQLite)
		p.write(" ", sql.SetKeywords[body.Kind], " ")
		p.writeIf(body.All, "ALL ")
		p.writeIf(body.ByName, "BY NAME ")
		_, isChain = body.Right.(*sql.SetOp)
		p.setOperand(body.Right, isChain)
	default:
		p.Failf(sql.CodeInvalid, sql.Pos{}, "the query has no body")
	}
}

func (p *printer) setOperand(body sql.Body, enclosed bool) {
	p.writeIf(enclosed, "(")
	p.body(body)
	p.writeIf(enclosed, ")")
}

func (p *printer) orderBy(keyword string, orders []sql.Order) {
	if len(orders) == 0 {
		return
	}
	p.write(keyword)
	each(p, orders, ", ", func(order sql.Order) {
		p.sortKey(order.Expr)
		p.writeIf(order.Desc, " DESC")
		if order.NullsFirst != p.dialect.NullsFirst(order.Desc) {
			p.writeIf(order.NullsFirst, " NULLS FIRST")
			p.writeIf(!order.NullsFirst, " NULLS LAST")
		}
	})
}

func (p *printer) sortKey(e sql.Expr) {
	switch e := e.(type) {
	case *sql.Output:
		p.number(e.Index + 1)
	case *sql.Star:
		p.write("ALL")
	default:
		p.expr(e)
	}
}
