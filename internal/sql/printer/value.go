package printer

import (
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

func (p *printer) literal(l *sql.Literal) {
	switch l.Kind {
	case sql.NullLiteral:
		p.write("NULL")
	case sql.BoolLiteral:
		p.writeIf(l.Text == "true", "TRUE")
		p.writeIf(l.Text != "true", "FALSE")
	case sql.NumberLiteral:
		if !parser.IsNumber(l.Text) {
			p.Failf(sql.CodeInvalid, l.Pos, "%q is not a number", sql.Abbreviate(l.Text))
		}
		p.write(l.Text)
	default:
		p.text(l.Text)
	}
}

// param writes a placeholder that takes the same argument as the one that was read.
func (p *printer) param(param *sql.Param) {
	if param.Name == "" {
		p.params++
	}
	switch name := param.Name; {
	case name != "" && !sql.IsIdentifier(name):
		p.Failf(sql.CodeSyntax, param.Pos, "a placeholder's name takes only ASCII letters, digits and underscores")
	case name != "" && p.dialect == sql.DuckDB:
		p.write("$", name)
	case name != "" && (p.dialect == sql.SQLite || p.dialect == sql.Spark):
		p.write(":", name)
	case name != "":
		p.Failf(sql.CodeUnsupported, param.Pos, "%s has no named placeholders; write ?", p.dialect)
	case p.dialect <= sql.PostgreSQL:
		p.write("$", strconv.Itoa(param.Number))
	case p.dialect == sql.SQLite:
		p.write("?", strconv.Itoa(param.Number))
	case p.params == param.Number:
		p.write("?")
	default:
		p.Failf(sql.CodeUnsupported, param.Pos,
			"%s takes each placeholder once and in order; give this use one of its own, not an alias or ordinal",
			p.dialect)
	}
}

func (p *printer) cast(c *sql.Cast) {
	text, isText := sql.TextOf(c.X)
	switch {
	case p.dialect == sql.DuckDB:
	case isText && c.Type.Kind == sql.Interval && !c.Try && (c.TypeName == nil || c.Spelling == "INTERVAL"):
		p.interval(c.Pos, text)
		return
	case isText && c.Prefixed && c.Spelling != "":
		p.write(c.Spelling, " ")
		p.text(text)
		return
	}
	typeName := c.Spelling
	if typeName == "" {
		typeName = c.Type.String()
	}
	p.writeIf(c.Try, "TRY_")
	p.clause("CAST(", c.X)
	p.write(" AS ", typeName, ")")
}

func (p *printer) interval(at sql.Pos, text string) {
	count, unit := sql.SplitInterval(text)
	switch unit {
	case "WEEK":
		count, unit = 7*count, "DAY"
	case "QUARTER":
		count, unit = 3*count, "MONTH"
	}
	switch {
	case p.dialect == sql.PostgreSQL || p.dialect == sql.Spark && unit == "":
		p.write("INTERVAL ")
		p.text(text)
	case unit == "" || p.dialect == sql.SQLite:
		p.Failf(sql.CodeUnsupported, at,
			"this interval cannot be written in %s; use a whole number of one unit", p.dialect)
	case p.dialect == sql.MySQL:
		p.write("INTERVAL ", strconv.Itoa(count), " ", unit)
	default:
		p.write("INTERVAL '", strconv.Itoa(count), "' ", unit)
	}
}

// intervalOf writes count times one unit as MySQL does, and reports whether one is such a unit.
func (p *printer) intervalOf(count, one sql.Expr) bool {
	cast, ok := one.(*sql.Cast)
	if !ok || cast.Type.Kind != sql.Interval {
		return false
	}
	text, _ := sql.TextOf(cast.X)
	n, unit := sql.SplitInterval(text)
	if n != 1 || unit == "" {
		return false
	}
	if l, ok := count.(*sql.Literal); ok && l.Kind == sql.NumberLiteral {
		p.interval(l.Pos, l.Text+" "+unit)
		return true
	}
	p.clause("INTERVAL (", count)
	p.write(") ", unit)
	return true
}

func (p *printer) subscript(s *sql.Subscript) {
	_, isColumn := s.X.(*sql.Column)
	_, isSubscript := s.X.(*sql.Subscript)
	field, isText := sql.TextOf(s.Key)
	enclosed := !isColumn && !isSubscript || s.Enclosed
	p.writeIf(enclosed, "(")
	p.expr(s.X)
	p.writeIf(enclosed, ")")
	if s.Dotted && isText && p.dialect == sql.Trino {
		p.write(".")
		p.name(field)
		return
	}
	p.write("[")
	p.clause("", s.Key)
	p.writeIf(s.Slice, ":")
	p.clause("", s.End)
	p.write("]")
}
