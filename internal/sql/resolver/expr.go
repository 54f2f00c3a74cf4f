package resolver

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func (r *resolver) expr(e sql.Expr, s *scope) sql.Expr {
	if e == nil || r.Err != nil {
		return e
	}
	switch e := e.(type) {
	case *sql.Column:
		resolved, _ := r.column(e, s)
		return resolved
	case *sql.Literal:
		return e
	case *sql.Row:
		for i, item := range e.Items {
			e.Items[i] = r.resolveListElement(item, s)
		}
		return e
	case *sql.Star:
		if e.Table != nil && e.Exclude == nil && e.Replace == nil {
			return r.resolveQualifiedStar(e, s)
		}
		r.Failf(sql.CodeSyntax, e.Pos, "* and ALL cannot stand here; name the columns")
	case *sql.Call:
		if e.Name == "unnest" && r.dialect == sql.DuckDB {
			return r.unnest(e, s)
		}
		r.call(e, s)
	}
	sql.MapChildren(e, func(child sql.Node) sql.Node {
		if q, ok := child.(*sql.Query); ok {
			r.query(q, s)
			return q
		}
		return r.expr(child.(sql.Expr), s)
	})
	if r.dialect == sql.PostgreSQL && r.Err == nil {
		r.checkPostgresNames(e)
	}
	switch e := e.(type) {
	case *sql.Subquery:
		r.checkWidth(e.Query, 1)
	case *sql.Quantified:
		if row, ok := e.X.(*sql.Row); ok {
			r.checkWidth(e.Query, len(row.Items))
		} else {
			r.checkWidth(e.Query, 1)
		}
	}
	return e
}

func (r *resolver) checkWidth(q *sql.Query, width int) {
	if len(q.Columns) != width {
		r.Failf(sql.CodeInvalid, q.Pos, "the subquery gives %d columns where %d can stand", len(q.Columns), width)
	}
}

// column resolves a dotted name in the nearest scope that has it, and also returns the name of the
// output that it would make. A column wins over an alias of its scope and, in most other
// dialects, over that of an inner one.
func (r *resolver) column(c *sql.Column, innermost *scope) (sql.Expr, string) {
	for s := innermost; s != nil; s = s.outer {
		if s.closed {
			continue
		}
		e, name, parts := r.columnIn(c, s)
		if e == nil && (r.dialect == sql.DuckDB || r.dialect == sql.SQLite || s.outer == nil) {
			e, name, parts = r.aliasIn(c, s)
		}
		if i := r.outputIn(c, s); e == nil && i >= 0 && s == innermost {
			return &sql.Output{Pos: c.Pos, Index: i}, s.outputs[i]
		}
		if e == nil {
			continue
		}
		if len(c.Path) > sql.MaxDepth {
			r.FailTooDeep(c.Pos)
			return e, name
		}
		for _, field := range c.Path[parts:] {
			e, name = &sql.Subscript{Pos: c.Pos, X: e,
				Key: &sql.Literal{Pos: c.Pos, Kind: sql.TextLiteral, Text: field.Name}, Dotted: true}, field.Name
		}
		if parts < len(c.Path) {
			r.Grow(c.Pos, len(c.Path)-parts)
			c.Path = c.Path[:parts]
		}
		return e, name
	}
	if r.dialect == sql.PostgreSQL && len(c.Path) == 1 {
		if row := r.findWholeRow(c.Pos, c.Path, innermost); row != nil {
			return row, c.Path[0].Name
		}
	}
	if e, name, _ := r.aliasIn(c, innermost); e != nil {
		return e, name
	}
	r.unknownColumn(c, innermost)
	return c, ""
}

// longestQualifier is the most parts before a column's name: catalog, schema and table.
const longestQualifier = 3

// columnIn resolves as many leading parts of c as name a column of s, or returns nil.
func (r *resolver) columnIn(c *sql.Column, s *scope) (e sql.Expr, name string, parts int) {
	for n := min(len(c.Path)-1, longestQualifier); n >= 0; n-- {
		found := r.find(s.relations[s.nearest:], c.Path[:n], c.Path[n].Name, c.Pos)
		if found.relation == nil {
			found = r.find(s.relations[:s.nearest], c.Path[:n], c.Path[n].Name, c.Pos)
		}
		if found.relation == nil {
			continue
		}
		s.reads++
		if n == 0 && found.merged[found.index] != nil {
			return r.value(found, c.Pos), found.columns[found.index], 1
		}
		c.Source, c.Index = found.source, found.index
		return c, found.columns[found.index], n + 1
	}
	return nil, "", 0
}

func (r *resolver) aliasIn(c *sql.Column, s *scope) (e sql.Expr, name string, parts int) {
	if i := r.alias(c, s); i >= 0 && !s.closed {
		return clearColumnPaths(r.Duplicate(s.items[i].Expr)), s.items[i].Alias.Name, 1
	}
	return nil, "", 0
}

func (r *resolver) outputIn(c *sql.Column, s *scope) int {
	r.spend(c.Pos, len(s.outputs))
	return slices.IndexFunc(s.outputs, func(name string) bool { return len(c.Path) == 1 && r.dialect.SameName(name, c.Path[0].Name) })
}

// clearColumnPaths clears the Path of each column in e, the copy of an alias, so that none resolves to an alias again.
func clearColumnPaths(e sql.Expr) sql.Expr {
	sql.Walk(e, func(n sql.Node) bool {
		if c, ok := n.(*sql.Column); ok {
			c.Path = nil
		}
		return true
	})
	return e
}

func (r *resolver) unknownColumn(c *sql.Column, innermost *scope) {
	if r.Err != nil {
		return
	}
	qualifier, name := c.Path[:len(c.Path)-1], c.Path[len(c.Path)-1].Name
	var tables, names []string
	for s := innermost; s != nil; s = s.outer {
		for i := range s.relations {
			if rel := &s.relations[i]; !rel.gone && rel.source != nil && !s.closed && (len(qualifier) == 0 || rel.answersTo(qualifier, r.dialect)) {
				tables, names = append(tables, rel.describe()), append(names,
					rel.columns[:max(0, min(len(rel.columns), sql.MaxColumns-len(names)))]...)
			}
		}
		for _, it := range s.items {
			if it.explicit && len(qualifier) == 0 {
				names = append(names, it.Alias.Name)
			}
		}
		names = append(names, s.outputs...)
	}
	if len(qualifier) > 0 && len(tables) == 0 {
		r.unknownRelation(c.Pos, qualifier, innermost)
		return
	}
	where, advice := "", hint(name, names, "columns")
	if len(tables) > 0 {
		where = " in " + listSome(tables)
	}
	if len(c.Path) == 1 && c.Path[0].Quoted && sql.DidYouMean(name, names) == "" && !r.dialect.HasMySQLQuoting() {
		advice = "; text goes in single quotes" + advice
	}
	r.Failf(sql.CodeUnknownColumn, c.Pos, "no column %q%s%s", sql.Abbreviate(name), where, advice)
}

func (rel *relation) describe() string {
	if rel.path != nil {
		return strings.Join(rel.path, ".")
	}
	return rel.name
}

func (r *resolver) unknownRelation(at sql.Pos, qualifier []sql.Ident, s *scope) {
	var names []string
	for ; s != nil; s = s.outer {
		for _, rel := range s.relations {
			if !rel.gone && rel.source != nil && !s.closed {
				names = append(names, rel.name)
			}
		}
	}
	name := sql.Dotted(qualifier)
	r.Failf(sql.CodeUnknownTable, at, "no table or alias %q in the FROM clause%s", sql.Abbreviate(name),
		hint(name, names, "names there"))
}

// hint offers the nearest of names or, if none is near, the first few.
func hint(name string, names []string, plural string) string {
	if near := sql.DidYouMean(name, names); near != "" || len(names) == 0 {
		return near
	}
	return "; the " + plural + " are " + listSome(names)
}

func listSome(names []string) string {
	const most = 20
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
