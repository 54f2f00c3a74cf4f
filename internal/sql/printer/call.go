package printer

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

func (p *printer) functionName(at sql.Pos, name string) {
	if !sql.IsIdentifier(name) {
		p.Failf(sql.CodeUnknownFunction, at, "no function %q", sql.Abbreviate(name))
	}
	p.write(name)
}

func (p *printer) call(call *sql.Call) {
	if call.Schema != "" {
		p.name(call.Schema)
		p.write(".")
	} else if call.HasNoClauses() && p.ownSyntax(call) {
		return
	}
	p.functionName(call.Pos, call.Spelling())
	countsRows := call.Name == "count" && len(call.Args) == 0
	p.writeIf(countsRows && p.naming, "_star")
	p.write("(")
	p.writeIf(countsRows && !p.naming, "*")
	p.writeIf(call.Distinct, "DISTINCT ")
	args, separator := call.Args, sql.Expr(nil)
	if p.dialect == sql.MySQL && call.Name == "group_concat" && len(args) == 2 {
		args, separator = args[:1], args[1]
	}
	each(p, args, ", ", p.expr)
	if !call.WithinGroup {
		p.orderBy(" ORDER BY ", call.OrderBy)
	}
	p.clause(" SEPARATOR ", separator)
	p.writeIf(call.IgnoreNulls && p.dialect == sql.DuckDB, " IGNORE NULLS")
	p.write(")")
	p.writeIf(call.IgnoreNulls && p.dialect != sql.DuckDB, " IGNORE NULLS")
	p.callClauses(call)
}

// ownSyntax writes a call that the dialect does not spell as name(arguments), and reports whether it is one.
func (p *printer) ownSyntax(call *sql.Call) bool {
	args, word := call.Args, ""
	if len(args) > 0 {
		word, _ = sql.TextOf(args[0])
	}
	switch name := call.Name; {
	case len(args) == 0 && slices.Contains([]string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}, name):
		p.write(name)
	case name == "list_value" && p.dialect != sql.DuckDB:
		p.list(args)
	case name == "named_struct" && p.dialect == sql.DuckDB && hasTextKeys(args):
		p.write("{")
		each(p, slices.Collect(slices.Chunk(args, 2)), ", ", func(field []sql.Expr) { each(p, field, ": ", p.expr) })
		p.write("}")
	case name == "extract" && len(args) == 2:
		if !sql.IsIdentifier(word) || parser.IsReserved(word) {
			p.Failf(sql.CodeSyntax, call.Pos, "%q is not a part of a date", sql.Abbreviate(word))
		}
		p.clause("EXTRACT("+strings.ToUpper(word)+" FROM ", args[1])
		p.write(")")
	case len(args) == 2 && dialect.TrimSides[name] != "" && (p.dialect.HasMySQLQuoting() || p.dialect == sql.Trino):
		p.clause("TRIM("+dialect.TrimSides[name], args[1])
		p.clause(" FROM ", args[0])
		p.write(")")
	case name == "regexp_like" && len(args) == 2 && p.dialect == sql.MySQL:
		p.write("(")
		each(p, args, " REGEXP ", func(e sql.Expr) { p.operand(e, sql.AtomPrecedence) })
		p.write(")")
	case name == "position" && len(args) == 2 && p.dialect == sql.PostgreSQL:
		p.write("POSITION(")
		each(p, []sql.Expr{args[1], args[0]}, " IN ", func(e sql.Expr) { p.operand(e, sql.AtomPrecedence) })
		p.write(")")
	case len(args) == 3 && p.dialect.HasMySQLQuoting() && sql.ParseTimeUnit(word) != "" &&
		slices.Contains(sql.UnitFirstFunctions, name):
		p.write(name, "(", strings.ToUpper(sql.ParseTimeUnit(word)), ", ")
		each(p, args[1:], ", ", p.expr)
		p.write(")")
	default:
		return false
	}
	return true
}

func (p *printer) list(elements []sql.Expr) {
	if p.dialect == sql.Spark {
		p.write("array")
		inParens(p, elements, p.expr)
		return
	}
	p.write("ARRAY[")
	each(p, elements, ", ", p.expr)
	p.write("]")
}

func hasTextKeys(args []sql.Expr) bool {
	for i := 0; i < len(args); i += 2 {
		if _, ok := sql.TextOf(args[i]); !ok {
			return false
		}
	}
	return len(args) > 0 && len(args)%2 == 0
}

func (p *printer) callClauses(call *sql.Call) {
	if call.WithinGroup {
		p.orderBy(" WITHIN GROUP (ORDER BY ", call.OrderBy)
		p.write(")")
	}
	if call.Filter != nil {
		p.clause(" FILTER (WHERE ", call.Filter)
		p.write(")")
	}
	if w := call.Over; w != nil && w.Base.Name != "" && w.PartitionBy == nil && w.OrderBy == nil && w.Frame == nil {
		p.write(" OVER ")
		p.ident(w.Base)
	} else if w != nil {
		p.write(" OVER ")
		p.window(w)
	}
}

func (p *printer) window(w *sql.Window) {
	p.write("(")
	start := len(p.out)
	space := func() { p.writeIf(len(p.out) > start, " ") }
	if w.Base.Name != "" {
		p.ident(w.Base)
	}
	if len(w.PartitionBy) > 0 {
		space()
		p.write("PARTITION BY ")
		each(p, w.PartitionBy, ", ", p.expr)
	}
	if len(w.OrderBy) > 0 {
		space()
		p.orderBy("ORDER BY ", w.OrderBy)
	}
	if w.Frame != nil {
		space()
		p.write(sql.FrameKeywords[w.Frame.Unit], " BETWEEN ")
		p.bound(w.Frame.Start)
		p.write(" AND ")
		p.bound(w.Frame.End)
	}
	p.write(")")
}

var boundWords = [...]string{
	sql.UnboundedPreceding: "UNBOUNDED PRECEDING", sql.Preceding: " PRECEDING", sql.CurrentRow: "CURRENT ROW",
	sql.Following: " FOLLOWING", sql.UnboundedFollowing: "UNBOUNDED FOLLOWING",
}

func (p *printer) bound(b sql.Bound) {
	if b.Offset != nil {
		p.operand(b.Offset, sql.ConcatPrecedence)
	}
	p.write(boundWords[b.Kind])
}
