package resolver

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// from adds the relations of a FROM clause to s, from left to right.
func (r *resolver) from(from sql.From, s *scope) {
	if r.Err != nil {
		return
	}
	switch from := from.(type) {
	case *sql.TableRef:
		r.tableRef(from, s)
	case *sql.Derived:
		reads := s.reads
		s.closed = !from.Lateral && r.dialect != sql.DuckDB
		r.query(from.Query, s)
		s.closed, from.Lateral = false, s.reads > reads
		visible := r.renameOutputs(from.Query, from.Alias.Columns, from.Pos)
		from.Source = r.add(s, relation{name: "unnamed_subquery", columns: visible}, &from.Alias, from.Query.Columns)
	case *sql.TableFunc:
		r.tableFunc(from, s)
	case *sql.Join:
		r.join(from, s)
	}
}

// add puts rel in scope under its alias, and returns its source.
func (r *resolver) add(s *scope, rel relation, alias *sql.Alias, columns []string) *sql.Source {
	if alias.Name.Name != "" {
		rel.name, rel.path = alias.Name.Name, nil
	}
	alias.Columns = nil
	rel.source = &sql.Source{Name: r.freeName(rel.name, s), Columns: columns}
	if s.relations == nil {
		s.relations = make([]relation, 0, 4)
	}
	s.relations = append(s.relations, rel)
	return rel.source
}

func (r *resolver) tableRef(ref *sql.TableRef, s *scope) {
	var rel relation
	var columns []string
	if cte := r.findCTE(ref); cte != nil {
		ref.CTE, cte.read = cte.CTE, true
		rel, columns = relation{name: cte.Name.Name, columns: cte.names}, cte.Query.Columns
		r.Grow(ref.Pos, 1)
	} else if ref.Table = r.findTable(ref); ref.Table != nil {
		columns = make([]string, len(ref.Table.Columns))
		for i := range columns {
			columns[i] = ref.Table.Columns[i].Name
		}
		rel = relation{name: ref.Path[len(ref.Path)-1].Name, path: ref.Table.Path, columns: columns}
		if len(ref.Path) > len(rel.path) { // the Schema implies its leading parts
			rel.path = append(strings.Split(sql.Dotted(ref.Path[:len(ref.Path)-len(rel.path)]), "."), rel.path...)
		}
	}
	if ref.Alias.Columns != nil {
		rel.columns, _ = r.aliased(rel.columns, ref.Alias.Columns, ref.Pos)
	}
	ref.Source = r.add(s, rel, &ref.Alias, columns)
	if r.dialect == sql.PostgreSQL && ref.Table != nil {
		if r.tables == nil {
			r.tables = map[*sql.Source]*sql.Table{}
		}
		r.tables[ref.Source] = ref.Table
	}
}

func (r *resolver) findCTE(ref *sql.TableRef) *cteEntry {
	for _, cte := range slices.Backward(r.ctes) {
		if len(ref.Path) == 1 && r.dialect.SameName(cte.Name.Name, ref.Path[0].Name) {
			if ref.AsOf != nil {
				r.Failf(sql.CodeInvalid, ref.Pos,
					"%q is a CTE and has no versions; put AS OF on the table that it reads", cte.Name.Name)
			}
			return cte
		}
	}
	return nil
}

func (r *resolver) findTable(ref *sql.TableRef) *sql.Table {
	table, err := r.schema.Table(ref)
	if err != nil {
		r.Err = err
		return nil
	}
	if table == nil {
		names := slices.Clone(r.schema.TableNames())
		for _, cte := range r.ctes {
			names = append(names, cte.Name.Name)
		}
		name := sql.Dotted(ref.Path)
		r.Failf(sql.CodeUnknownTable, ref.Pos, "no table %q%s", sql.Abbreviate(name), hint(name, names, "tables"))
	}
	return table
}

// tableFuncArgs holds the most arguments of each table function.
var tableFuncArgs = map[string]int{"unnest": 1, "generate_series": 3, "range": 3}

func (r *resolver) tableFunc(f *sql.TableFunc, s *scope) {
	written := f.Name
	if series := r.unnestedSeries(f); series != nil {
		f.Name, f.Args = series.Name, series.Args
	}
	names, listed := r.allowlist.TableFunctions[f.Name]
	switch most := tableFuncArgs[f.Name]; {
	case listed, r.dialect == sql.PostgreSQL && f.Name != "list_value" && r.isAllowedFunction(&sql.Call{Name: f.Name}):
	case most == 0:
		r.Failf(sql.CodeUnknownFunction, f.Pos,
			"no table function %q; name a table, or use unnest, generate_series or range",
			sql.Abbreviate(f.Name))
	default:
		r.checkArgCount(f.Pos, f.Name, len(f.Args), 1, most)
	}
	for _, list := range [][]sql.Expr{f.Args, f.ColumnTypes} {
		for i, e := range list {
			list[i] = r.expr(e, s)
		}
	}
	switch {
	case f.ColumnTypes != nil:
		names = make([]string, len(f.ColumnTypes))
	case names != nil:
	case f.Name == "unnest" && len(f.Args) > 1:
		names = slices.Repeat([]string{f.Name}, len(f.Args))
	case r.dialect == sql.PostgreSQL && f.Alias.Name.Name != "":
		names = []string{f.Alias.Name.Name}
	default:
		names = []string{written}
	}
	if f.Ordinality {
		names = append(slices.Clip(names), "ordinality")
	}
	if r.dialect == sql.SQLite && f.Alias.Columns != nil {
		r.Failf(sql.CodeUnsupported, f.Pos, "SQLite cannot rename the columns of a table function")
	}
	visible, distinct := r.aliased(names, f.Alias.Columns, f.Pos)
	rel := relation{name: written, columns: visible, scalar: len(names) == 1 && f.ColumnTypes == nil}
	f.Source = r.add(s, rel, &f.Alias, distinct)
}

func (r *resolver) join(join *sql.Join, s *scope) {
	first := len(s.relations)
	r.from(join.Left, s)
	middle := len(s.relations)
	r.from(join.Right, s)
	if r.Err != nil {
		return
	}
	s.nearest = first
	join.On = r.expr(join.On, s)
	s.nearest = 0
	left, right := s.relations[first:middle], s.relations[middle:]
	if join.Natural || join.Using != nil {
		s.relations = append(s.relations[:first], r.mergeSides(join, left, right)...)
	}
	if join.AsOf && r.Err == nil {
		r.asOf(join)
	}
	for i := len(s.relations) - len(right); i < len(s.relations) && join.Kind >= sql.SemiJoin; i++ {
		s.relations[i].gone = true
	}
}
