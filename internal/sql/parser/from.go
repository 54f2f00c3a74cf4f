package parser

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// sqlparser has too few kinds of join, so the skeleton says only whether a join takes a condition.
const (
	joinWithCondition    = " left join "
	joinWithoutCondition = " natural join "
)

func (p *parser) fromClause() {
	p.glue(" from ")
	if p.accept("FROM") {
		p.layTables()
	} else {
		p.lay(mark{text: tableHole})
	}
}

// layTables lays out tables with the commas, joins and conditions between them.
func (p *parser) layTables() {
	var waiting []int // the marks of the joins that still lack a condition
	p.layTable()
	for count := 1; ; count++ {
		t := p.token()
		if count > 2*sql.MaxDepth {
			p.fail(sql.CodeTooLarge, t.pos, "the FROM clause joins more than %d tables; split the query", sql.MaxDepth)
		}
		switch {
		case len(waiting) > 0 && p.accept("ON"):
			waiting = waiting[:len(waiting)-1]
			p.glue(" on ")
			p.layExpr()
		case len(waiting) > 0 && p.accept("USING"):
			waiting = waiting[:len(waiting)-1]
			p.lay(mark{text: " using(c)", pos: t.pos, node: &sql.Join{Using: parenList(p, p.name)}})
		case len(waiting) == 0 && p.accept(","):
			if p.dialect == sql.SQLite { // where a comma binds as tightly as JOIN
				p.lay(mark{text: joinWithoutCondition, pos: t.pos, node: &sql.Join{Pos: t.pos}})
			} else {
				p.lay(mark{text: ",", pos: t.pos})
			}
			p.layTable()
		case p.dialect == sql.DuckDB && p.is("PIVOT"):
			p.fail(sql.CodeUnsupported, t.pos,
				"PIVOT takes one table or subquery; put what comes before it in a subquery")
		case p.startsJoin():
			if at := len(p.open); p.layJoin() {
				waiting = append(waiting, at)
			}
		case len(waiting) > 0:
			p.unexpected("the join's ON or USING")
			return
		default:
			return
		}
	}
}

func (p *parser) startsJoin() bool {
	return p.isAny("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL") || p.is("SEMI", "JOIN") || p.is("ANTI", "JOIN") ||
		p.dialect == sql.DuckDB && p.is("ASOF")
}

// layJoin lays out a join's keywords and its right side, and reports whether it needs a condition.
func (p *parser) layJoin() bool {
	join := &sql.Join{Pos: p.token().pos, AsOf: p.accept("ASOF"), Natural: p.accept("NATURAL"), Kind: p.joinKind()}
	if join.AsOf && (join.Natural || join.Kind != sql.InnerJoin && join.Kind != sql.LeftJoin) {
		p.fail(sql.CodeUnsupported, join.Pos, "write ASOF JOIN or ASOF LEFT JOIN, with ON or USING")
	}
	p.expect("JOIN")
	at := len(p.open)
	p.lay(mark{text: joinWithCondition, pos: join.Pos, node: join})
	p.layTable()
	if lenient := p.dialect.HasMySQLQuoting() || p.dialect == sql.SQLite; lenient && join.Kind <= sql.InnerJoin &&
		!join.Natural {
		if join.Kind = sql.CrossJoin; p.isAny("ON", "USING") {
			join.Kind = sql.InnerJoin
		}
	}
	if join.Natural || join.Kind == sql.CrossJoin {
		p.open[at].text = joinWithoutCondition
		return false
	}
	return true
}

func (p *parser) joinKind() sql.JoinKind {
	kind := sql.InnerJoin
	switch {
	case p.accept("CROSS"):
		return sql.CrossJoin
	case p.accept("SEMI") || p.accept("LEFT", "SEMI"):
		return sql.SemiJoin
	case p.accept("ANTI") || p.accept("LEFT", "ANTI"):
		return sql.AntiJoin
	case p.accept("LEFT"):
		kind = sql.LeftJoin
	case p.accept("RIGHT"):
		kind = sql.RightJoin
	case p.accept("FULL"):
		kind = sql.FullJoin
	default:
		p.accept("INNER")
		return kind
	}
	p.accept("OUTER")
	return kind
}

func (p *parser) layTable() {
	at := p.token().pos
	if !p.opensQuery(p.at) && p.accept("(") {
		p.glue("(")
		p.layTables()
		p.glue(")")
		p.expect(")")
		if p.tableAlias().Name.Name != "" {
			p.fail(sql.CodeUnsupported, at,
				"a join in parentheses cannot take an alias; write (SELECT ... FROM ...) AS name")
		}
		return
	}
	table := p.table()
	if joined := p.open[len(p.open)-1].node != nil; !joined && p.dialect == sql.DuckDB && p.is("PIVOT") {
		table = p.pivotClause(table)
	}
	p.lay(mark{text: tableHole, pos: at, node: table})
}

func (p *parser) table() sql.From {
	at := p.token().pos
	switch lateral := p.accept("LATERAL"); {
	case p.opensQuery(p.at):
		return &sql.Derived{Pos: at, Lateral: lateral, Query: p.subquery(), Alias: p.tableAlias()}
	case p.token().kind == textToken:
		p.fail(sql.CodeUnsupported, at, "files cannot be read by path; name a table")
		return nil
	case p.startsQualifiedCall() && p.token().text == systemSchema:
		p.at += 2
		return p.parseTableFunc(at)
	case p.token().kind == wordToken && p.peek(1).key == "(":
		return p.parseTableFunc(at)
	default:
		return &sql.TableRef{Pos: at, Path: p.path(), AsOf: p.asOf(), Alias: p.tableAlias()}
	}
}

func (p *parser) parseTableFunc(at sql.Pos) *sql.TableFunc {
	f := &sql.TableFunc{Pos: at, Name: strings.ToLower(p.take().text), Args: p.tableArgs()}
	if p.dialect != sql.PostgreSQL {
		f.Alias = p.tableAlias()
		return f
	}
	f.Ordinality = p.accept("WITH", "ORDINALITY")
	f.Alias = p.parseAlias(func() sql.Ident {
		name := p.name()
		if t := p.token(); !p.isAny(",", ")") {
			f.ColumnTypes = append(f.ColumnTypes, p.castTo(t.pos, &sql.Literal{Pos: t.pos}))
		}
		return name
	})
	if f.ColumnTypes != nil && len(f.ColumnTypes) != len(f.Alias.Columns) {
		p.fail(sql.CodeSyntax, at, "a column definition list needs a type for every column")
	}
	return f
}

func (p *parser) tableArgs() []sql.Expr {
	if p.accept("(", ")") {
		return nil
	}
	return parenList(p, p.parseArgument)
}

func (p *parser) asOf() *sql.AsOf {
	switch {
	case p.accept("VERSION", "AS", "OF") || p.accept("FOR", "VERSION", "AS", "OF"):
		version, err := strconv.ParseInt(p.token().text, 10, 64)
		if p.token().kind != numberToken || err != nil {
			p.unexpected("a version number")
		}
		p.take()
		return &sql.AsOf{Version: version}
	case p.accept("TIMESTAMP", "AS", "OF") || p.accept("FOR", "TIMESTAMP", "AS", "OF"):
		if t := p.token(); t.key == "TIMESTAMP" || t.kind == wordToken && strings.EqualFold(t.text, "DATE") {
			p.at++
		}
		if t := p.token(); t.kind != textToken || t.text == "" {
			p.unexpected("a time in quotes, such as '2025-01-31 18:00:00',")
		}
		return &sql.AsOf{Timestamp: p.take().text}
	}
	return nil
}

func (p *parser) tableAlias() sql.Alias { return p.parseAlias(p.name) }

func (p *parser) parseAlias(parseColumn func() sql.Ident) (alias sql.Alias) {
	if !p.accept("AS") && (!p.token().isName() || p.startsJoin() || p.isAny("ASOF", "POSITIONAL")) {
		return alias
	}
	alias.Name = p.name()
	if p.is("(") {
		alias.Columns = parenList(p, parseColumn)
	}
	return alias
}
