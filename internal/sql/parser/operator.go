package parser

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// The skeleton's operators, loosest first. Each stands for all of ours that bind as tightly.
const (
	orLevel      = " or "
	andLevel     = " and "
	compareLevel = "="
	likeLevel    = " like "
	betweenLevel = " between "
	nullTest     = " is null "
	notLevel     = " not "
	otherLevel   = "|"
	bitAndLevel  = "&"
	shiftLevel   = "<<"
	addLevel     = "+"
	mulLevel     = "*"
	powerLevel   = "^"
	// The right side of a list test is part of its mark.
	listTest = " in ::list "
)

// infixes are the operators of every dialect, and dialectInfixes the ones that differ.
var (
	infixes = map[string]mark{
		"OR": {text: orLevel, op: sql.Or}, "AND": {text: andLevel, op: sql.And},
		"=": {text: compareLevel, op: sql.Eq}, "==": {text: compareLevel, op: sql.Eq},
		"<>": {text: compareLevel, op: sql.Ne}, "!=": {text: compareLevel, op: sql.Ne},
		"<": {text: compareLevel, op: sql.Lt}, "<=": {text: compareLevel, op: sql.Le},
		">": {text: compareLevel, op: sql.Gt}, ">=": {text: compareLevel, op: sql.Ge},
		"||": {text: otherLevel, op: sql.Concat},
		"+":  {text: addLevel, op: sql.Add}, "-": {text: addLevel, op: sql.Sub},
		"*": {text: mulLevel, op: sql.Mul}, "/": {text: mulLevel, op: sql.Div}, "%": {text: mulLevel, op: sql.Mod},
	}
	dialectInfixes = [sql.DialectCount]map[string]mark{
		sql.DuckDB: {
			"//": {text: mulLevel, op: sql.IntDiv}, "^": {text: powerLevel, call: "power"},
			"**": {text: powerLevel, call: "power"},
			"~":  {text: otherLevel, call: "regexp_full_match"}, "!~": {text: otherLevel, call: "regexp_full_match", negated: true},
			"->": {text: otherLevel, call: "json_extract"}, "->>": {text: otherLevel, call: "json_extract_string"},
			"&": {text: otherLevel, op: sql.BitAnd}, "|": {text: otherLevel, op: sql.BitOr},
		},
		sql.PostgreSQL: {"^": {text: powerLevel, op: "^"}},
		sql.MySQL: {
			"||": {text: orLevel, op: sql.Or}, "&&": {text: andLevel, op: sql.And},
			"<=>": {text: compareLevel, op: sql.NotDistinct},
			"DIV": {text: mulLevel, op: sql.IntDiv}, "MOD": {text: mulLevel, op: sql.Mod},
			"|": {text: otherLevel, op: sql.BitOr}, "&": {text: bitAndLevel, op: sql.BitAnd},
			"<<": {text: shiftLevel, op: "<<"}, ">>": {text: shiftLevel, op: ">>"},
		},
		sql.SQLite: {
			"||": {text: powerLevel, op: sql.Concat},
			"->": {text: powerLevel, op: "->"}, "->>": {text: powerLevel, op: "->>"},
			"|": {text: otherLevel, op: sql.BitOr}, "&": {text: otherLevel, op: sql.BitAnd},
			"<<": {text: otherLevel, op: "<<"}, ">>": {text: otherLevel, op: ">>"},
		},
		sql.Spark: {"||": {text: addLevel, op: sql.Concat}, "<=>": {text: compareLevel, op: sql.NotDistinct},
			"DIV": {text: mulLevel, op: sql.IntDiv}},
	}
)

// expr reads an expression that has no place of its own in the skeleton of a block.
func (p *parser) expr() sql.Expr {
	start := len(p.open)
	p.layExpr()
	return p.closeAside(start)
}

func (p *parser) hole(e sql.Expr) { p.lay(mark{text: valueHole, pos: e.Position(), node: e}) }

// layExpr lays out operands and the operators between them, and leaves their nesting to sqlparser.
func (p *parser) layExpr() {
	start := len(p.open)
	if p.dialect != sql.SQLite { // which ranks its tests otherwise, so there they need parentheses
		defer p.encloseTests(start)
	}
	for more, term := true, start; more; {
		for p.is("NOT") {
			p.lay(mark{text: notLevel, pos: p.take().pos})
		}
		p.hole(p.operand())
		for p.layPostfix() {
		}
		more = p.layInfix()
		if len(p.open)-term > 2*sql.MaxDepth {
			p.FailTooDeep(p.open[term].pos)
			p.at = len(p.tokens) - 1
		}
		if op := p.open[len(p.open)-1].op; op == sql.And || op == sql.Or {
			term = len(p.open)
		}
	}
}

var isTests = map[string]sql.Op{"NULL": sql.IsNull, "UNKNOWN": sql.IsNull, "TRUE": sql.IsTrue, "FALSE": sql.IsFalse}

// layPostfix lays out a test that takes no further operand, if one is next.
func (p *parser) layPostfix() bool {
	t := p.token()
	m := mark{text: nullTest, pos: t.pos, op: sql.IsNull}
	if p.emitQuantifiedTest() {
		return true
	}
	switch t.key {
	case "ISNULL", "NOTNULL":
		m.negated = p.take().key == "NOTNULL"
	case "IS":
		length := 2
		if m.negated = p.peek(1).key == "NOT"; m.negated {
			length++
		}
		if m.op = isTests[p.peek(length-1).key]; m.op == "" {
			return false
		}
		p.at += length
	case "NOT", "IN":
		if m.negated = t.key == "NOT"; p.accept("IN") || p.accept("NOT", "IN") {
			m.text, m.node = listTest, p.inList(t.pos)
		} else if !p.accept("NOT", "NULL") {
			return false
		}
	default:
		return false
	}
	p.lay(m)
	return true
}

// emitQuantifiedTest lays out an operator with ANY, SOME or ALL and its right side, if one is next.
func (p *parser) emitQuantifiedTest() bool {
	t, length := p.token(), 1
	if t.key == "NOT" {
		length = 2
	}
	quantifier := p.peek(length).key
	if quantifier != "ANY" && quantifier != "SOME" && quantifier != "ALL" {
		return false
	}
	var op sql.Op
	switch key := p.peek(length - 1).key; {
	case length == 1 && infixes[key].text == compareLevel:
		op = infixes[key].op
	case p.dialect != sql.PostgreSQL:
		return false
	case key == "LIKE" || key == "ILIKE":
		op = sql.Op(strings.Repeat("NOT ", length-1) + key)
	case t.isPostgresOperator():
		op = sql.Op(t.text)
	default:
		return false
	}
	p.at += length + 1
	p.lay(p.quantified(t.pos, op, quantifier == "ALL"))
	return true
}

func (p *parser) inList(at sql.Pos) sql.Node {
	switch {
	case p.opensQuery(p.at):
		return &sql.Quantified{Pos: at, Op: sql.Eq, Query: p.subquery()}
	case p.accept("["):
		return &sql.In{Pos: at, List: p.someExprs("]")}
	}
	p.expect("(")
	return &sql.In{Pos: at, List: p.someExprs(")")}
}

// quantified reads the query or list after ANY or ALL.
func (p *parser) quantified(at sql.Pos, op sql.Op, all bool) mark {
	m := mark{text: listTest, pos: at}
	if p.opensQuery(p.at) {
		m.node = &sql.Quantified{Pos: at, Op: op, All: all, Query: p.subquery()}
		return m
	}
	p.expect("(")
	list := p.expr()
	p.expect(")")
	if p.dialect == sql.PostgreSQL {
		m.node = &sql.ArrayComparison{Pos: at, Op: op, All: all, Array: list}
		return m
	}
	if call, ok := list.(*sql.Call); ok && call.Name == "list_value" && len(call.Args) > 0 &&
		(op == sql.Eq && !all || op == sql.Ne && all) {
		m.node, m.negated = &sql.In{Pos: at, List: call.Args}, all
		return m
	}
	elements := &sql.Select{Pos: at, Items: []sql.Item{{Expr: &sql.Star{Pos: at}}},
		From: &sql.TableFunc{Pos: at, Name: "unnest", Args: []sql.Expr{list}}}
	m.node = &sql.Quantified{Pos: at, Op: op, All: all, Query: &sql.Query{Pos: at, Body: elements}}
	return m
}

// layInfix lays out an operator that another operand must follow, if one is next.
func (p *parser) layInfix() bool {
	t := p.token()
	if t.key == "" && t.kind != paramToken || t.key == "," || t.key == ")" {
		return false
	}
	m, ok := dialectInfixes[p.dialect][t.key]
	if !ok {
		m, ok = infixes[t.key]
	}
	if !ok && p.dialect == sql.PostgreSQL && t.isPostgresOperator() && !strings.Contains(t.text, "~~") {
		m, ok = mark{text: otherLevel, op: sql.Op(t.text)}, true
	}
	if ok {
		p.at++
	} else if m, ok = p.wordOperator(); !ok {
		return false
	}
	m.pos = t.pos
	p.lay(m)
	return true
}

func (p *parser) wordOperator() (m mark, ok bool) {
	start, at := p.at, p.token().pos
	m = mark{text: likeLevel, negated: p.accept("NOT")}
	switch key := p.take().key; {
	case key == "BETWEEN":
		m.text, m.symmetric = betweenLevel, p.dialect == sql.PostgreSQL && p.accept("SYMMETRIC")
	case key == "SIMILAR" && p.dialect == sql.PostgreSQL && p.accept("TO"):
		m.node = &sql.Like{Pos: at, Similar: true}
	case key == "LIKE" || key == "ILIKE":
		m.node = &sql.Like{Pos: at, Fold: key == "ILIKE"}
	case key == "SIMILAR" && p.dialect == sql.DuckDB && p.accept("TO"):
		m.call = "regexp_full_match"
	case (key == "REGEXP" || key == "RLIKE") && p.dialect.HasMySQLQuoting():
		m.call = "regexp_like"
	case m.negated:
		p.at = start
		return m, false
	case key == "~~" || key == "~~*" || key == "!~~" || key == "!~~*":
		m.node, m.negated = &sql.Like{Pos: at, Fold: key[len(key)-1] == '*'}, key[0] == '!'
	case key == "ESCAPE" && p.token().kind >= textToken && p.token().kind <= paramToken:
		m = mark{text: " escape ", glue: true}
	case key == "IS":
		m.text, m.op = compareLevel, p.distinctTest()
	default:
		p.at = start
		return m, false
	}
	return m, true
}

// distinctTest reads what follows IS when it compares two values.
func (p *parser) distinctTest() sql.Op {
	negated, spelledOut := p.accept("NOT"), p.accept("DISTINCT", "FROM")
	if !spelledOut && p.dialect != sql.SQLite {
		p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	if negated == spelledOut {
		return sql.NotDistinct
	}
	return sql.Distinct
}
