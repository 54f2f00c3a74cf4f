package printer

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func (p *printer) selectBlock(sel *sql.Select) {
	p.write("SELECT ")
	if len(sel.DistinctOn) > 0 {
		p.write("DISTINCT ON ")
		inParens(p, sel.DistinctOn, p.sortKey)
		p.write(" ")
	} else if sel.Distinct {
		p.write("DISTINCT ")
	}
	each(p, sel.Items, ", ", p.item)
	if sel.From != nil {
		p.write(" FROM ")
		p.tables(sel.From)
	}
	p.clause(" WHERE ", sel.Where)
	if sel.GroupBy != nil {
		p.groupBy(sel)
	}
	p.clause(" HAVING ", sel.Having)
	p.writeIf(len(sel.Windows) > 0, " WINDOW ")
	each(p, sel.Windows, ", ", func(named sql.NamedWindow) {
		p.ident(named.Name)
		p.write(" AS ")
		p.window(named.Window)
	})
	p.clause(" QUALIFY ", sel.Qualify)
}

func (p *printer) item(it sql.Item) {
	p.expr(it.Expr)
	if c, ok := it.Expr.(*sql.Column); it.Alias.Name == "" ||
		ok && c.Source != nil && c.Source.Columns[c.Index] == it.Alias.Name {
		return
	}
	p.write(" AS ")
	p.ident(it.Alias)
}

func (p *printer) groupBy(sel *sql.Select) {
	group := sel.GroupBy
	key := func(i int) { p.groupKey(group.Keys[i], sel) }
	switch {
	case group.All:
		p.write(" GROUP BY ALL")
	case group.Sets == nil:
		p.writeIf(len(group.Keys) > 0, " GROUP BY ")
		each(p, group.Keys, ", ", func(e sql.Expr) { p.groupKey(e, sel) })
	case len(group.Keys) == 0 && len(group.Sets) == 1:
		p.write(" GROUP BY ()")
	case sql.IsRollup(group.Sets) && p.dialect == sql.MySQL:
		p.write(" GROUP BY ")
		each(p, group.Sets[0], ", ", key)
		p.write(" WITH ROLLUP")
	case sql.IsRollup(group.Sets):
		p.write(" GROUP BY ROLLUP ")
		inParens(p, group.Sets[0], key)
	default:
		p.write(" GROUP BY GROUPING SETS ")
		inParens(p, group.Sets, func(set []int) { inParens(p, set, key) })
	}
}

// groupKey writes a constant that came from an output as that output's place, since a number here is read as one.
func (p *printer) groupKey(key sql.Expr, sel *sql.Select) {
	if _, constant := key.(*sql.Literal); constant && sel.Resolved {
		if i := slices.IndexFunc(sel.Items, func(it sql.Item) bool { return sql.Equal(it.Expr, key) }); i >= 0 {
			p.number(i + 1)
			return
		}
	}
	p.expr(key)
}

// tables writes a whole FROM clause, with commas for the cross joins that it starts with.
func (p *printer) tables(from sql.From) {
	if join, ok := from.(*sql.Join); ok && join.Kind == sql.CrossJoin && join.On == nil && !join.Natural {
		p.tables(join.Left)
		p.write(", ")
		p.joined(join.Right, p.dialect == sql.SQLite)
		return
	}
	p.from(from)
}

// joined writes a join's right side. If that is a join itself, it may need parentheses.
func (p *printer) joined(from sql.From, enclose bool) {
	_, nested := from.(*sql.Join)
	p.enter()
	p.writeIf(nested && enclose, "(")
	p.from(from)
	p.writeIf(nested && enclose, ")")
	p.leave()
}

func (p *printer) from(from sql.From) {
	switch from := from.(type) {
	case *sql.TableRef:
		p.tableRef(from)
	case *sql.Derived:
		p.writeIf(from.Lateral, "LATERAL ")
		p.subquery(from.Query)
		if p.alias(from.Alias.Name, from.Source, "") {
			p.columnNames(from.Alias.Columns, from.Query)
		}
	case *sql.TableFunc:
		p.writeTableFunc(from)
	case *sql.Join:
		p.join(from)
	}
}

func (p *printer) writeTableFunc(f *sql.TableFunc) {
	p.functionName(f.Pos, f.Name)
	inParens(p, f.Args, p.expr)
	p.writeIf(f.Ordinality, " WITH ORDINALITY")
	columns := f.Alias.Columns
	if f.Source != nil {
		columns = sql.Path(f.Source.Columns...)
	}
	if !p.alias(f.Alias.Name, f.Source, "") || len(columns) == 0 || p.dialect == sql.SQLite {
		return
	}
	types := f.ColumnTypes
	inParens(p, columns, func(column sql.Ident) {
		if p.ident(column); len(types) > 0 {
			p.write(" ", types[0].(*sql.Cast).Spelling)
			types = types[1:]
		}
	})
}

// alias writes a relation's name unless it is the implied one, and reports whether it did.
func (p *printer) alias(alias sql.Ident, source *sql.Source, implied string) bool {
	if source != nil {
		alias.Name = source.Name
	}
	if alias.Name == "" || alias.Name == implied && source != nil {
		return false
	}
	p.write(" AS ")
	p.ident(alias)
	return true
}

func (p *printer) tableRef(ref *sql.TableRef) {
	var implied string
	switch {
	case ref.CTE != nil:
		implied = ref.CTE.Name.Name
		p.name(implied)
	case ref.Table != nil:
		implied = ref.Table.Path[len(ref.Table.Path)-1]
		each(p, ref.Table.Path, ".", p.name)
	default:
		each(p, ref.Path, ".", p.ident)
	}
	if ref.AsOf != nil {
		p.asOf(ref)
	}
	if p.alias(ref.Alias.Name, ref.Source, implied) && len(ref.Alias.Columns) > 0 {
		inParens(p, ref.Alias.Columns, p.ident)
	}
}

func (p *printer) asOf(ref *sql.TableRef) {
	p.writeIf(p.dialect == sql.Trino, " FOR")
	if ref.AsOf.Timestamp == "" {
		p.write(" VERSION AS OF ", strconv.FormatInt(ref.AsOf.Version, 10))
		return
	}
	p.write(" TIMESTAMP AS OF ")
	p.writeIf(p.dialect == sql.Trino, "TIMESTAMP ")
	p.text(ref.AsOf.Timestamp)
}

func (p *printer) join(join *sql.Join) {
	kind := join.Kind
	if kind == sql.CrossJoin && (join.On != nil || join.Natural) {
		kind = sql.InnerJoin
	}
	p.from(join.Left)
	p.writeIf(join.AsOf, " ASOF")
	p.writeIf(join.Natural, " NATURAL")
	p.write(" ", sql.JoinKeywords[kind])
	p.joined(join.Right, true)
	switch {
	case len(join.Using) > 0:
		p.write(" USING ")
		inParens(p, join.Using, p.ident)
	case join.On != nil:
		p.clause(" ON ", join.On)
	case kind != sql.CrossJoin && !join.Natural:
		p.write(" ON TRUE")
	}
}
