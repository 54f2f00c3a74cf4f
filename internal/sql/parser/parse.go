package parser

import (
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Parse reads exactly one SELECT statement, which may end with a semicolon. Its errors are *Error.
func Parse(text string, dialect sql.Dialect) (*sql.Query, error) {
	return parseAll(text, dialect, (*parser).statement)
}

// ParseExpr reads one expression.
func ParseExpr(text string, dialect sql.Dialect) (sql.Expr, error) {
	return parseAll(text, dialect, (*parser).expr)
}

// ParseType reads a type as a CAST spells it.
func ParseType(text string) (sql.Type, error) {
	cast, err := parseAll(text, sql.DuckDB, func(p *parser) *sql.Cast { return p.castTo(sql.Pos{}, nil) })
	if err != nil {
		return sql.Type{}, err
	}
	return cast.Type, nil
}

// A parser reads the forms that sqlparser lacks, and lays out the skeleton of everything else.
// After a fault it stands at the end of the text, so every loop ends.
type parser struct {
	sql.FirstError
	skeleton
	dialect    sql.Dialect
	source     string
	tokens     []token
	at         int
	nesting    int
	pivots     []pivot // the inner ones first
	lastNumber int     // of the ? placeholders
}

// parsers keeps the buffers of tokens and marks between statements.
var parsers = sync.Pool{New: func() any { return new(parser) }}

func parseAll[N sql.Node](text string, dialect sql.Dialect, read func(*parser) N) (none N, err error) {
	if err := dialect.Validate(); err != nil {
		return none, err
	}
	p := parsers.Get().(*parser)
	defer func() {
		*p = parser{tokens: p.tokens[:0], skeleton: p.emptied()}
		parsers.Put(p)
	}()
	p.dialect, p.source = dialect, strings.TrimPrefix(text, "\ufeff")
	if p.tokens, err = lex(p.source, dialect, p.tokens); err != nil {
		return none, err
	}
	root := read(p)
	if p.token().kind != endToken {
		p.unexpected("the end")
	}
	if p.Err != nil {
		return none, p.Err
	}
	filled, err := p.fill(root, dialect)
	if err != nil {
		return none, err
	}
	var expansion sql.NodeBudget
	for _, v := range p.pivots {
		if expandPivot(&expansion, v); expansion.Err != nil {
			return none, expansion.Err
		}
	}
	return filled.(N), nil
}

func (p *parser) token() *token { return &p.tokens[p.at] }

func (p *parser) peek(ahead int) *token { return &p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

func (p *parser) take() *token {
	t := p.token()
	if t.kind != endToken {
		p.at++
	}
	return t
}

// is reports whether the next tokens are these keywords or symbols.
func (p *parser) is(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			return false
		}
	}
	return true
}

func (p *parser) isAny(keys ...string) bool { return slices.Contains(keys, p.token().key) }

func (p *parser) accept(keys ...string) bool {
	found := p.is(keys...)
	if found {
		p.at += len(keys)
	}
	return found
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.unexpected(strings.Clone(key))
		}
	}
}

func (p *parser) fail(code sql.Code, at sql.Pos, format string, args ...any) {
	p.Failf(code, at, format, args...)
	p.at = len(p.tokens) - 1
}

// unsupportedForms says what to write instead of each form that the tree cannot hold.
var unsupportedForms = map[string]string{
	"COLLATE":     "compare lower(x) instead",
	"PIVOT":       "use aggregates with FILTER (WHERE ...)",
	"UNPIVOT":     "use UNION ALL",
	"TABLESAMPLE": "use ORDER BY and LIMIT",
	"ASOF":        "join on an inequality and keep the nearest row with row_number()",
	"POSITIONAL":  "join on row_number()",
	"EXCLUDE":     "subtract the rows that the frame should leave out",
	"PERCENT":     "give a number of rows",
	"->":          "JSON paths and lambdas are not available in this dialect",
	"->>":         "JSON paths are not available in this dialect",
	"<<":          "multiply by a power of 2",
	">>":          "divide by a power of 2 with //",
	"=>":          "pass arguments by position",
	":=":          "pass arguments by position",
}

func (p *parser) unexpected(wanted string) {
	t := p.token()
	if instead, ok := unsupportedForms[t.key]; ok {
		p.fail(sql.CodeUnsupported, t.pos, "%s is not supported; %s", t.key, instead)
	} else if t.key == "INTO" || t.key == "FOR" {
		p.fail(sql.CodeNotSelect, t.pos, "a SELECT that writes or locks is not allowed; remove the %s clause", t.key)
	} else if t.reserved {
		p.fail(sql.CodeSyntax, t.pos, "expected %s but found the keyword %s; if it is a name, put it in quotes",
			wanted, t.key)
	} else {
		p.fail(sql.CodeSyntax, t.pos, "expected %s but found %s", wanted, t.describe())
	}
}

// enter counts a level of nesting, which leave ends.
func (p *parser) enter() {
	if p.nesting++; p.nesting > sql.MaxNesting {
		p.fail(sql.CodeTooLarge, p.token().pos, "the query nests more than %d levels deep; flatten it with CTEs",
			sql.MaxNesting)
	}
}

func (p *parser) leave() { p.nesting-- }

// name reads a name that is no reserved word.
func (p *parser) name() sql.Ident {
	if p.token().reserved {
		p.unexpected("a name")
	}
	return p.label()
}

// label reads a name where even a reserved word is one.
func (p *parser) label() sql.Ident {
	t := p.token()
	if t.kind != wordToken && t.kind != quotedToken {
		p.unexpected("a name")
		return sql.Ident{}
	}
	p.at++
	if t.kind == wordToken && p.dialect == sql.PostgreSQL {
		return sql.Ident{Name: strings.Map(lowerASCII, t.text)}
	}
	return sql.Ident{Name: t.text, Quoted: t.kind == quotedToken}
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// path reads a dotted name, and stops before ".*".
func (p *parser) path() []sql.Ident {
	path := append(make([]sql.Ident, 0, 2), p.name())
	for p.is(".") && p.peek(1).key != "*" {
		p.at++
		path = append(path, p.label())
	}
	return path
}

// commaList reads one or more items.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenList reads one or more items in parentheses.
func parenList[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := commaList(p, item)
	p.expect(")")
	return items
}
