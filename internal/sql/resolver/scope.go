package resolver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A scope holds the names of one SELECT block.
type scope struct {
	outer     *scope
	relations []relation
	reads     int // counts the columns found here, which tells whether a derived table is lateral
	// nearest is where, inside an ON, the join's own relations start. They win over earlier ones.
	nearest int
	// closed hides the relations from a derived table that may not read them.
	closed  bool
	items   []item // the outputs resolved so far
	windows []sql.NamedWindow
	// selecting is the block while its select list is being resolved, and unnested tells that the list has an unnest.
	selecting *sql.Select
	unnested  bool
	outputs   []string // of a body that is no Select, in its ORDER BY
}

// An item is a resolved output.
type item struct {
	sql.Item
	explicit bool // the query gave it its name
}

// A relation is a source as the query's text sees it.
type relation struct {
	name    string
	path    []string // the table's, unless it has an alias
	source  *sql.Source
	columns []string
	// merged holds the columns that USING changed: what a bare name or * gives for each, or nil if
	// only its partner shows.
	merged map[int]sql.Expr
	scalar bool // a table function of one column, whose alias stands for that column
	gone   bool // the right side of a semi or anti join
}

func (rel *relation) column(at sql.Pos, index int) *sql.Column {
	return &sql.Column{Pos: at, Source: rel.source, Index: index}
}

// shows reports whether a bare name or * reaches the column.
func (rel *relation) shows(index int) bool {
	e, merged := rel.merged[index]
	return !rel.gone && (!merged || e != nil)
}

func (rel *relation) merge(index int, e sql.Expr) {
	if rel.merged == nil {
		rel.merged = map[int]sql.Expr{}
	}
	rel.merged[index] = e
}

// answersTo reports whether qualifier names rel.
func (rel *relation) answersTo(qualifier []sql.Ident, d sql.Dialect) bool {
	if rel.gone || rel.source == nil {
		return false
	}
	if len(qualifier) == 1 {
		return d.SameName(qualifier[0].Name, rel.name)
	}
	return len(qualifier) <= len(rel.path) && slices.EqualFunc(qualifier, rel.path[len(rel.path)-len(qualifier):],
		func(a sql.Ident, b string) bool { return d.SameName(a.Name, b) })
}

// A place is one column of one relation. The zero place is none.
type place struct {
	*relation
	index int
}

// find looks for the one column of relations with this name. An empty qualifier means any relation.
func (r *resolver) find(relations []relation, qualifier []sql.Ident, name string, at sql.Pos) (found place) {
	for i := range relations {
		rel := &relations[i]
		if r.Steps++; len(qualifier) > 0 && !rel.answersTo(qualifier, r.dialect) {
			continue
		}
		if !r.spend(at, len(rel.columns)) {
			break
		}
		for index, column := range rel.columns {
			if len(column) != len(name) || !r.dialect.SameName(column, name) || len(qualifier) == 0 && !rel.shows(index) {
				continue
			}
			if found.relation != nil {
				r.Failf(sql.CodeAmbiguous, at,
					"column %q is ambiguous; write %s.%s or %s.%s, with a different alias for each table",
					name, found.name, found.columns[found.index], rel.name, column)
				return found
			}
			found = place{rel, index}
		}
	}
	return found
}

// value is what the column's bare name stands for.
func (r *resolver) value(p place, at sql.Pos) sql.Expr {
	if e := p.merged[p.index]; e != nil {
		return r.Duplicate(e)
	}
	return p.column(at, p.index)
}

// alias returns the place of the last output whose alias is the bare name c, or -1.
func (r *resolver) alias(c *sql.Column, s *scope) int {
	if len(c.Path) != 1 || !r.spend(c.Pos, len(s.items)) {
		return -1
	}
	for i, it := range slices.Backward(s.items) {
		if it.explicit && r.dialect.SameName(it.Alias.Name, c.Path[0].Name) {
			return i
		}
	}
	return -1
}

// IsPortableName reports whether every database keeps name apart from each other such name that
// differs by more than case. Some cut long names short, or fold letters outside ASCII.
func IsPortableName(name string) bool {
	return len(name) <= longestPortableName && sql.IsIdentifier(name)
}

const longestPortableName = 63

// freeName returns a portable name, like this one, that no source in scope has.
func (r *resolver) freeName(name string, s *scope) string {
	if !IsPortableName(name) || r.hasSource(name, s) && !IsPortableName(name+"_00000") {
		name = "t"
	}
	if !r.hasSource(name, s) {
		return name
	}
	for n := len(s.relations) + 1; ; n++ {
		if numbered := name + "_" + strconv.Itoa(max(n, 2)); !r.hasSource(numbered, s) {
			return numbered
		}
	}
}

func (r *resolver) hasSource(name string, s *scope) bool {
	for ; s != nil && r.spend(sql.Pos{}, len(s.relations)); s = s.outer {
		for i := range s.relations {
			if source := s.relations[i].source; source != nil && strings.EqualFold(source.Name, name) {
				return true
			}
		}
	}
	return false
}
