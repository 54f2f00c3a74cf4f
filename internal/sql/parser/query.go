package parser

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// otherStatements are the first words of statements that are not queries.
var otherStatements = strings.Fields(`ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE DECLARE DELETE DESC
	DESCRIBE DETACH DO DROP EXEC EXECUTE EXPLAIN EXPORT GRANT IMPORT INSERT INSTALL LOAD LOCK MERGE OPTIMIZE PRAGMA PREPARE
	REPLACE RESET REVOKE ROLLBACK SET SHOW START SUMMARIZE TRUNCATE UPDATE USE VACUUM`)

func (p *parser) statement() *sql.Query {
	q := p.query()
	q.Dialect = p.dialect
	if p.is(";") {
		for p.accept(";") {
		}
		if t := p.token(); t.kind != endToken {
			p.fail(sql.CodeNotSelect, t.pos, "only one statement is allowed; send a single SELECT")
		}
	}
	return q
}

func (p *parser) query() *sql.Query {
	p.enter()
	defer p.leave()
	q := &sql.Query{Pos: p.token().pos}
	if p.accept("WITH") {
		recursive := p.accept("RECURSIVE") || p.dialect == sql.SQLite
		q.With = commaList(p, func() *sql.CTE { return p.cte(recursive) })
	}
	q.Body = p.setOps(false)
	q.OrderBy = p.orderBy()
	p.limits(q)
	if inner, ok := q.Body.(*sql.Query); ok {
		return mergeQueries(q, inner)
	}
	return q
}

// mergeQueries reads the clauses around a query in parentheses as its own, unless it has them already.
func mergeQueries(outer, inner *sql.Query) *sql.Query {
	limited := func(q *sql.Query) bool { return q.Limit != nil || q.Offset != nil }
	if outer.With != nil && inner.With != nil || limited(inner) && (limited(outer) || outer.OrderBy != nil) {
		outer.Body = sql.SelectAll(inner)
		return outer
	}
	inner.With = append(inner.With, outer.With...)
	if outer.OrderBy != nil {
		inner.OrderBy = outer.OrderBy
	}
	if limited(outer) {
		inner.Limit, inner.Offset = outer.Limit, outer.Offset
	}
	return inner
}

func (p *parser) cte(recursive bool) *sql.CTE {
	cte := &sql.CTE{Pos: p.token().pos, Name: p.name(), Recursive: recursive}
	if p.is("(") {
		cte.Aliases = parenList(p, p.name)
	}
	p.expect("AS")
	if p.accept("MATERIALIZED") {
		cte.Materialization = "MATERIALIZED"
	} else if p.accept("NOT", "MATERIALIZED") {
		cte.Materialization = "NOT MATERIALIZED"
	}
	cte.Query = p.subquery()
	return cte
}

func (p *parser) subquery() *sql.Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

// opensQuery reports whether the token at i is a parenthesis that holds a query and nothing else.
func (p *parser) opensQuery(i int) bool {
	if p.tokens[i].key != "(" {
		return false
	}
	switch first := &p.tokens[i+1]; first.key {
	case "SELECT", "WITH", "FROM", "PIVOT", "TABLE":
		return true
	case "VALUES":
		return p.tokens[i+2].key == "(" || p.tokens[i+2].key == "ROW"
	case "(":
		switch p.tokens[first.closer+1].key {
		case ")", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH":
			return p.opensQuery(i + 1)
		}
	}
	return false
}

var setKinds = map[string]sql.SetKind{"UNION": sql.Union, "INTERSECT": sql.Intersect, "EXCEPT": sql.Except}

// setOps reads a chain of set operators. INTERSECT binds tighter than the others, except in SQLite.
func (p *parser) setOps(onlyIntersect bool) sql.Body {
	left := p.setOperand()
	for p.is("INTERSECT") || !onlyIntersect && p.isAny("UNION", "EXCEPT") {
		t := p.take()
		op := &sql.SetOp{Pos: t.pos, Kind: setKinds[t.key], Left: left, All: p.accept("ALL")}
		_ = op.All || p.accept("DISTINCT")
		if op.ByName = p.accept("BY", "NAME"); op.ByName && (op.Kind != sql.Union || p.dialect != sql.DuckDB) {
			p.fail(sql.CodeUnsupported, t.pos,
				"%s BY NAME is not supported; list the columns in the same order on both sides", t.key)
		}
		if op.Kind == sql.Intersect || p.dialect == sql.SQLite {
			op.Right = p.setOperand()
		} else {
			op.Right = p.setOps(true)
		}
		left = op
	}
	return left
}

func (p *parser) setOperand() sql.Body {
	switch t := p.token(); {
	case t.key == "SELECT" || t.key == "FROM":
		return p.selectBlock()
	case t.key == "PIVOT" && p.dialect == sql.DuckDB:
		return p.pivotStatement()
	case t.key == "TABLE" && p.dialect == sql.PostgreSQL:
		table := &sql.TableRef{Pos: p.take().pos, Path: p.path()}
		return &sql.Select{Pos: t.pos, Items: []sql.Item{{Expr: &sql.Star{Pos: t.pos}}}, From: table}
	case t.key == "(":
		q := p.subquery()
		if q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
			return q.Body
		}
		return q
	case p.accept("VALUES"):
		return &sql.Values{Pos: t.pos, Rows: commaList(p, func() []sql.Expr {
			p.accept("ROW")
			return parenList(p, p.expr)
		})}
	case t.kind == wordToken && slices.Contains(otherStatements, strings.ToUpper(t.text)):
		p.fail(sql.CodeNotSelect, t.pos, "%s is not allowed; only a SELECT statement can run", strings.ToUpper(t.text))
	default:
		p.unexpected("SELECT")
	}
	return &sql.Values{}
}

func (p *parser) orderBy() []sql.Order {
	if !p.accept("ORDER") {
		return nil
	}
	p.expect("BY")
	return commaList(p, p.order)
}

func (p *parser) order() (order sql.Order) {
	if at := p.token().pos; p.accept("ALL") {
		order.Expr = &sql.Star{Pos: at}
	} else {
		order.Expr = p.expr()
	}
	order.Desc = !p.accept("ASC") && p.accept("DESC")
	order.NullsFirst = p.accept("NULLS", "FIRST") || !p.accept("NULLS", "LAST") && p.dialect.NullsFirst(order.Desc)
	return order
}

// limits reads LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limits(q *sql.Query) {
	for limited := false; ; {
		switch {
		case !limited && p.accept("LIMIT"):
			limited = true
			p.limit(q)
		case !limited && p.accept("FETCH"):
			limited = true
			q.Limit = p.fetch()
		case q.Offset == nil && p.accept("OFFSET"):
			q.Offset = p.expr()
			_ = p.accept("ROWS") || p.accept("ROW")
		default:
			return
		}
	}
}

func (p *parser) limit(q *sql.Query) {
	if p.accept("ALL") {
		return
	}
	q.Limit = p.expr()
	if (p.dialect == sql.MySQL || p.dialect == sql.SQLite) && p.accept(",") {
		q.Offset, q.Limit = q.Limit, p.expr()
	}
	if n, ok := q.Limit.(*sql.Literal); ok && p.dialect == sql.SQLite && n.Kind == sql.NumberLiteral && n.Text == "-1" {
		q.Limit = nil
	}
}

func (p *parser) fetch() sql.Expr {
	if !p.accept("NEXT") {
		p.expect("FIRST")
	}
	var count sql.Expr = sql.IntegerLiteral(p.token().pos, 1)
	if !p.isAny("ROW", "ROWS") {
		count = p.operand()
	}
	if !p.accept("ROW") {
		p.expect("ROWS")
	}
	if p.is("WITH") {
		p.fail(sql.CodeUnsupported, p.token().pos,
			"WITH TIES is not supported; filter on rank() OVER (ORDER BY ...) instead")
	}
	p.expect("ONLY")
	return count
}
