package parser

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func (t *token) timeUnit() string {
	if t.kind != wordToken {
		return ""
	}
	return sql.ParseTimeUnit(t.text)
}

// interval reads an INTERVAL value, or returns nil where the word is a column's name.
func (p *parser) interval() sql.Expr {
	at, next := p.token().pos, p.peek(1)
	signed := next.key == "-" && p.peek(2).kind == numberToken && p.peek(3).timeUnit() != ""
	if next.kind < textToken && (!next.isName() || p.peek(2).timeUnit() == "") || next.kind == symbolToken && next.key != "(" && !signed {
		return nil
	}
	p.at++
	fields := ""
	of := func(text string) sql.Expr {
		literal := &sql.Literal{Pos: at, Kind: sql.TextLiteral, Text: text}
		cast := &sql.Cast{Pos: at, X: literal, Type: sql.TypeOf(sql.Interval)}
		if p.dialect == sql.PostgreSQL {
			cast.Spelling, cast.TypeName = "INTERVAL"+fields, &sql.TypeName{Path: []string{"interval"}}
		}
		return cast
	}
	var count sql.Expr
	if next.kind == textToken {
		text := p.take().text
		if p.dialect == sql.PostgreSQL {
			if fields = p.parseIntervalFields(); fields != "" {
				return of(text)
			}
		}
		if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || p.token().timeUnit() == "" {
			return of(text)
		}
		count = &sql.Literal{Pos: at, Kind: sql.TextLiteral, Text: text}
	} else {
		count = p.operand()
	}
	unit := p.token().timeUnit()
	if unit == "" {
		p.unexpected("a unit such as DAY or MONTH")
	}
	p.take()
	if n, ok := count.(*sql.Literal); ok && n.Kind >= sql.NumberLiteral &&
		(!p.cutsFraction(unit) || !strings.ContainsAny(n.Text, ".eE")) {
		return of(n.Text + " " + unit)
	}
	if p.cutsFraction(unit) {
		if _, isText := sql.TextOf(count); isText {
			count = &sql.Cast{Pos: at, X: count, Type: sql.TypeOf(sql.Double)}
		}
		count = &sql.Call{Pos: at, Name: "trunc", Args: []sql.Expr{count}}
	}
	return &sql.Binary{Pos: at, Op: sql.Mul, Left: count, Right: of("1 " + unit)}
}

// cutsFraction reports whether INTERVAL n unit counts only whole units.
func (p *parser) cutsFraction(unit string) bool {
	return p.dialect == sql.DuckDB && unit != "second" && unit != "millisecond"
}
