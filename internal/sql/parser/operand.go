package parser

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// operand reads what fills one hole: a value with its signs, casts, subscripts and time zone.
func (p *parser) operand() sql.Expr {
	p.enter()
	defer p.leave()
	t := p.token()
	if p.accept("+") {
		return p.operand()
	}
	if p.accept("-") {
		x := p.operand()
		if n, ok := x.(*sql.Literal); ok && n.Kind == sql.NumberLiteral && n.Text[0] != '-' {
			return &sql.Literal{Pos: t.pos, Kind: sql.NumberLiteral, Text: "-" + n.Text}
		}
		return &sql.Unary{Pos: t.pos, Op: sql.Sub, X: x}
	}
	if p.dialect == sql.PostgreSQL && t.kind == symbolToken && t.isPostgresOperator() {
		return p.parsePrefixOperator()
	}
	e := p.parseCollations(p.suffixes(p.primary()))
	if _, isRow := e.(*sql.Row); isRow && p.dialect == sql.PostgreSQL && p.is("OVERLAPS") {
		return &sql.Binary{Pos: p.take().pos, Op: sql.Overlaps, Left: e, Right: p.primary()}
	}
	for at := p.token().pos; p.accept("AT", "TIME", "ZONE"); at = p.token().pos {
		if zone := p.suffixes(p.primary()); p.dialect == sql.Trino {
			e = &sql.Call{Pos: at, Name: "at_timezone", Args: []sql.Expr{e, zone}}
		} else {
			e = &sql.Call{Pos: at, Name: "timezone", Args: []sql.Expr{zone, e}}
		}
	}
	return e
}

// parseCollations reads the COLLATE clauses after e, in the dialects that have them.
func (p *parser) parseCollations(e sql.Expr) sql.Expr {
	for p.is("COLLATE") && (p.dialect == sql.PostgreSQL || p.dialect.IsLooselyTyped()) {
		at, name := p.take().pos, p.label().Name
		if name == systemSchema && p.accept(".") {
			name = p.label().Name
		}
		e = &sql.Collate{Pos: at, X: e, Name: name}
	}
	return e
}

func (p *parser) suffixes(e sql.Expr) sql.Expr {
	for {
		switch t := p.token(); t.key {
		case "::":
			p.at++
			e = p.conversion(t.pos, e, false)
		case ".":
			p.at++
			e = &sql.Subscript{Pos: t.pos, X: e,
				Key: &sql.Literal{Pos: t.pos, Kind: sql.TextLiteral, Text: p.label().Name}, Dotted: true}
		case "[":
			p.at++
			e = p.subscript(t.pos, e)
		case "->", "->>": // in MySQL, part of a column reference
			if p.dialect != sql.MySQL {
				return e
			}
			p.at++
			e = &sql.Binary{Pos: t.pos, Op: sql.Op(t.key), Left: e, Right: p.primary()}
		default:
			return e
		}
	}
}

func (p *parser) subscript(at sql.Pos, x sql.Expr) sql.Expr {
	defer p.expect("]")
	if p.dialect == sql.PostgreSQL {
		return p.parsePostgresSubscript(at, x)
	}
	var from, to sql.Expr = sql.IntegerLiteral(at, 1), sql.IntegerLiteral(at, -1)
	if !p.is(":") {
		from = p.expr()
	}
	if !p.accept(":") {
		return &sql.Subscript{Pos: at, X: x, Key: from}
	}
	if !p.is("]") {
		to = p.expr()
	}
	return &sql.Call{Pos: at, Name: "list_slice", Args: []sql.Expr{x, from, to}}
}

func (p *parser) primary() sql.Expr {
	switch t := p.token(); {
	case t.kind == numberToken:
		return &sql.Literal{Pos: t.pos, Kind: sql.NumberLiteral, Text: p.take().text}
	case t.kind == textToken:
		return &sql.Literal{Pos: t.pos, Kind: sql.TextLiteral, Text: p.take().text}
	case t.kind == paramToken:
		return p.param()
	case t.key != "":
		if e := p.keywordForm(); e != nil {
			return e
		}
	}
	switch t, next := p.token(), p.peek(1); {
	case next.key == "(" && (t.isName() || t.key == "LEFT" || t.key == "RIGHT" || t.key == "ANY" || t.key == "ISNULL"):
		return p.call()
	case p.startsQualifiedCall():
		schema := p.name().Name
		p.at++
		call := p.call()
		call.Schema = schema
		return call
	case p.dialect == sql.PostgreSQL && t.isName() && p.startsStar():
		return p.star()
	case t.kind == wordToken && !t.reserved && p.startsTypedLiteral():
		cast := p.castTo(t.pos, nil)
		if p.token().kind != textToken {
			p.unexpected("text in quotes")
		}
		cast.X, cast.Prefixed = &sql.Literal{Pos: p.token().pos, Kind: sql.TextLiteral, Text: p.take().text}, true
		return cast
	case t.isName():
		column := &sql.Column{Pos: t.pos, Path: p.path()}
		if p.is("(") {
			p.fail(sql.CodeUnknownFunction, t.pos,
				"a function cannot be called by a dotted name; write name(arguments)")
		}
		return column
	}
	p.unexpected("a value")
	return &sql.Literal{}
}

func (p *parser) startsTypedLiteral() bool {
	next := p.peek(1)
	return next.kind == textToken || p.isAny("TIMESTAMP", "TIME") && (next.key == "WITH" || next.key == "WITHOUT") && p.peek(2).key == "TIME"
}

// keywordForm reads a value that starts with a keyword or symbol, or returns nil.
func (p *parser) keywordForm() sql.Expr {
	t, called := p.token(), p.peek(1).key == "("
	switch t.key {
	case "NULL":
		return &sql.Literal{Pos: p.take().pos}
	case "TRUE", "FALSE":
		return &sql.Literal{Pos: t.pos, Kind: sql.BoolLiteral, Text: strings.ToLower(p.take().key)}
	case "(":
		return p.parenthesized()
	case "CASE":
		return p.caseExpr()
	case "INTERVAL":
		return p.interval()
	case "ARRAY", "[":
		if p.accept("ARRAY", "[") || p.accept("[") {
			return &sql.Call{Pos: t.pos, Name: "list_value", Args: p.exprs("]")}
		} else if called && p.dialect == sql.PostgreSQL {
			return &sql.Subquery{Pos: p.take().pos, Query: p.subquery(), Array: true}
		} else if called && p.dialect == sql.Spark {
			p.at += 2
			return &sql.Call{Pos: t.pos, Name: "list_value", Args: p.exprs(")")}
		}
	case "{":
		return p.structValue()
	case "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP":
		if !called {
			return &sql.Call{Pos: t.pos, Name: strings.ToLower(p.take().key)}
		}
	default:
		if called {
			return p.specialCall()
		}
	}
	return nil
}

func (p *parser) param() sql.Expr {
	t := p.take()
	param := &sql.Param{Pos: t.pos}
	switch rest := t.text[1:]; {
	case t.text == "?":
		param.Number = p.lastNumber + 1
	case rest != "" && !sql.IsDigit(rest[0]):
		param.Name = rest
	default:
		number, err := strconv.ParseUint(rest, 10, 16)
		if err != nil || number == 0 {
			p.fail(sql.CodeSyntax, t.pos, "%s is not a placeholder; write ?, $1 or :name", t.describe())
		}
		param.Number = int(number)
	}
	p.lastNumber = max(p.lastNumber, param.Number)
	return param
}

func (p *parser) parenthesized() sql.Expr {
	at := p.token().pos
	if p.opensQuery(p.at) {
		return &sql.Subquery{Pos: at, Query: p.subquery()}
	}
	p.at++
	first := p.expr()
	if p.accept(",") {
		return &sql.Row{Pos: at, Items: append([]sql.Expr{first}, p.someExprs(")")...)}
	}
	p.expect(")")
	return first
}

// exprs reads a list, which may be empty or end with a comma, and the symbol that closes it.
func (p *parser) exprs(closer string) (list []sql.Expr) {
	for !p.is(closer) {
		if list = append(list, p.expr()); !p.accept(",") {
			break
		}
	}
	p.expect(closer)
	return list
}

// someExprs is exprs for a list that cannot be empty.
func (p *parser) someExprs(closer string) []sql.Expr {
	if p.is(closer) {
		p.unexpected("a value")
	}
	return p.exprs(closer)
}

func (p *parser) caseExpr() sql.Expr {
	c := &sql.Case{Pos: p.take().pos}
	if !p.is("WHEN") {
		c.Operand = p.expr()
	}
	for more := true; more; more = p.is("WHEN") {
		p.expect("WHEN")
		condition := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, sql.When{If: condition, Then: p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	return c
}

func (p *parser) structValue() sql.Expr {
	call := &sql.Call{Pos: p.take().pos, Name: "named_struct"}
	for more := true; more; more = p.accept(",") {
		key := &sql.Literal{Pos: p.token().pos, Kind: sql.TextLiteral, Text: p.token().text}
		if p.token().kind == textToken {
			p.at++
		} else {
			p.name()
		}
		p.expect(":")
		call.Args = append(call.Args, key, p.expr())
	}
	p.expect("}")
	return call
}
