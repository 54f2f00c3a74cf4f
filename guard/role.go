package guard

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
)

// An access is a compiled Role.
type access struct {
	visible *schema
	reach   *schema
	// views holds, by whole table, the resolved query that stands for one with a filter or mask.
	views map[*table]*sql.Query
	// quotingTables holds the names of the tables whose view can fail with a row's value in the error message.
	quotingTables map[string]bool
	extensions    resolver.Extensions // the policy's, and the enums of the visible columns
}

type columnKey struct {
	table *table
	name  string // empty for the table itself
}

// rules is a Role with its names found and its expressions parsed.
type rules struct {
	*settings
	filters  map[*table]sql.Expr
	masks    map[columnKey]sql.Expr
	grants   map[*table]bool
	hidden   map[columnKey]bool
	revealed map[columnKey]bool
	steps    int // the references followed for the table at hand
}

func (s *settings) compileRole(role Role) (*access, error) {
	if role.Grants != nil && len(role.Grants)+len(role.RowFilters) == 0 {
		return nil, errors.New("its Grants name no table, and it would see them all; name one, or leave Grants nil")
	}
	r := &rules{s, map[*table]sql.Expr{}, map[columnKey]sql.Expr{}, map[*table]bool{}, map[columnKey]bool{},
		map[columnKey]bool{}, 0}
	if err := r.readReveal(role.Reveal); err != nil {
		return nil, err
	}
	if err := errors.Join(r.readFilters(role.RowFilters), r.readMasks(role.Masks), r.readGrants(role.Grants), r.readHide(role.Hide)); err != nil {
		return nil, err
	}
	a := &access{
		visible:       &schema{dialect: s.dialect, searchPath: s.searchPath},
		views:         map[*table]*sql.Query{},
		quotingTables: map[string]bool{},
	}
	for _, t := range s.tables.tables {
		shown := t.only(func(c Column) bool {
			key := columnKey{t, c.Name}
			return (!c.Hidden || r.revealed[key]) && !r.hidden[key]
		})
		if t.hidden || r.hidden[columnKey{table: t}] || len(shown.columns) == 0 {
			continue
		}
		r.steps = 0
		filter := r.filter([]*table{t})
		if r.steps > maxSteps {
			return nil, fmt.Errorf("table %s reaches filtered tables by more than %d references; grant or hide it", t.name, maxSteps)
		}
		if filter == nil && !r.grants[t] && len(r.filters)+len(r.grants) > 0 {
			continue
		}
		a.visible.add(shown)
		if view := r.view(shown, filter); view != nil {
			if err := resolver.ResolveWith(view, s.tables, s.extensions); err != nil {
				return nil, fmt.Errorf("table %s: %w", t.name, err)
			}
			a.views[t], a.quotingTables[t.name] = view, canQuoteValues(view)
		}
	}
	a.reach, a.extensions = s.reachOf(a), addEnumTypes(s.extensions, a.visible)
	return a, nil
}

func (r *rules) table(name string) (*table, error) {
	if t := r.tables.named(name); t != nil {
		return t, nil
	}
	if path := splitName(name); len(path) == 1 && len(r.searchPath) == 0 && len(r.tables.byLast[lastKey(path)]) > 1 {
		return nil, fmt.Errorf("%q matches several tables; add its schema, or set SearchPath", name)
	}
	return nil, fmt.Errorf("no table %q%s", name, sql.DidYouMean(name, r.tables.TableNames()))
}

func (r *rules) column(name string) (columnKey, error) {
	for i, c := range name {
		if c != '.' {
			continue
		}
		if t := r.tables.named(name[:i]); t != nil && t.column(name[i+1:]) != nil {
			return columnKey{t, t.column(name[i+1:]).Name}, nil
		}
	}
	return columnKey{}, fmt.Errorf("%q is not a listed table.column", name)
}

func (r *rules) readFilters(filters map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(filters)) {
		t, err := r.table(name)
		if err == nil && r.filters[t] != nil {
			err = errors.New("it is given twice")
		} else if err == nil {
			r.filters[t], err = r.rowExpr(t, filters[name])
		}
		if err != nil {
			return fmt.Errorf("the row filter on %s: %w", name, err)
		}
	}
	return nil
}

func (r *rules) readMasks(masks map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(masks)) {
		key, err := r.column(name)
		switch {
		case err != nil:
		case r.masks[key] != nil:
			err = errors.New("it is given twice")
		case key.table.column(key.name).Hidden && !r.revealed[key]:
			err = errors.New("the column is hidden from everyone, so the mask shows nothing; " +
				"reveal the column to the role, or remove the mask")
		default:
			r.masks[key], err = r.rowExpr(key.table, masks[name])
		}
		if err != nil {
			return fmt.Errorf("the mask on %s: %w", name, err)
		}
	}
	return nil
}

func (r *rules) readGrants(names []string) error {
	for _, name := range names {
		t, err := r.table(name)
		if err != nil {
			return fmt.Errorf("grants: %w", err)
		}
		if r.filters[t] != nil {
			return fmt.Errorf("table %s is both filtered and granted whole; choose one", name)
		}
		r.grants[t] = true
	}
	return nil
}

func (r *rules) readReveal(names []string) error {
	for _, name := range names {
		key, err := r.column(name)
		if err != nil {
			return fmt.Errorf("reveal: %w", err)
		}
		if !key.table.column(key.name).Hidden {
			return fmt.Errorf("reveal: %s is not hidden or marked pii, so other roles read it too; mark it, "+
				"or remove it here", name)
		}
		r.revealed[key] = true
	}
	return nil
}

func (r *rules) readHide(names []string) error {
	for _, name := range names {
		key, err := r.column(name)
		if t := r.tables.named(name); t != nil {
			r.hidden[columnKey{table: t}] = true
		} else if err != nil {
			return fmt.Errorf("hide: %q is neither a listed table nor a table.column", name)
		}
		r.hidden[key] = true
	}
	return nil
}

// rowExpr parses a filter or mask, and checks that it is a value of one row of t.
func (r *rules) rowExpr(t *table, text string) (sql.Expr, error) {
	e, err := parser.ParseExpr(text, sql.DuckDB)
	if err != nil {
		return nil, err
	}
	sql.Walk(e, func(n sql.Node) bool {
		if param, ok := n.(*sql.Param); ok && param.Name == "" {
			err = errors.New("write an attribute as :name")
		}
		return true
	})
	sql.Walk(e, func(n sql.Node) bool {
		if call, ok := n.(*sql.Call); ok && (call.Over != nil || call.IsAggregate()) {
			err = fmt.Errorf("%s reads other rows; put it in a subquery", call.Name)
		}
		_, nested := n.(*sql.Query)
		return !nested
	})
	if err != nil {
		return nil, err
	}
	return e, resolver.ResolveWith(selectFrom(t, []sql.Item{{Expr: number("1")}}, sql.Clone(e)), r.tables, r.extensions)
}

// view returns the query that stands for a table, or nil if it has neither filter nor mask.
func (r *rules) view(shown *table, filter sql.Expr) *sql.Query {
	items, masked := make([]sql.Item, len(shown.columns)), false
	for i, c := range shown.columns {
		items[i] = sql.Item{Expr: columnOf(shown, c.Name), Alias: sql.Ident{Name: c.Name}}
		if mask := r.masks[columnKey{shown.whole, c.Name}]; mask != nil {
			// A mask may give another type than its column's.
			items[i].Expr, shown.Columns[i].Type, masked = sql.Clone(mask), sql.Type{}, true
			shown.maskedColumns = append(shown.maskedColumns, i)
		}
	}
	if filter == nil && !masked {
		return nil
	}
	return selectFrom(shown, items, filter)
}

// reachOf adds to what a role sees all that its views read.
func (s *settings) reachOf(a *access) *schema {
	read := map[columnKey]bool{}
	for _, t := range a.visible.tables {
		read[columnKey{table: t.whole}] = true
		for _, c := range t.columns {
			read[columnKey{t.whole, c.Name}] = true
		}
	}
	owners := map[*sql.Source]*table{}
	for _, view := range a.views {
		sql.Walk(view, func(n sql.Node) bool {
			if ref, ok := n.(*sql.TableRef); ok && ref.Table != nil {
				owners[ref.Source] = s.tables.owner(ref.Table)
				read[columnKey{table: owners[ref.Source]}] = true
			} else if c, ok := n.(*sql.Column); ok {
				read[columnKey{owners[c.Source], c.Source.Columns[c.Index]}] = true
			}
			return true
		})
	}
	reach := &schema{}
	for _, t := range s.tables.tables {
		if read[columnKey{table: t}] {
			reach.add(t.only(func(c Column) bool { return read[columnKey{t, c.Name}] }))
		}
	}
	return reach
}

// parsingFunctions can reject their argument with an error that quotes it.
var parsingFunctions = strings.Fields(`date from_base json json_array_length json_extract json_extract_string make_date
	make_time make_timestamp strptime timezone to_date to_timestamp`)

// canQuoteValues reports whether a resolved view parses a column's value or passes it to an extension function.
func canQuoteValues(view *sql.Query) bool {
	return containsNode(view, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Cast:
			return !n.Try && n.Type.Kind != sql.Varchar && containsNode(n, isNode[*sql.Column])
		case *sql.Call:
			parses := sql.LookupFunction(n.Name) == nil || slices.Contains(parsingFunctions, n.Name)
			return parses && containsNode(n, isNode[*sql.Column])
		}
		return false
	})
}
