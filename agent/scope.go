package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

// maxScopes bounds what is kept for identities that may never call again.
const maxScopes = 256

// A scope is the lake as one identity sees it. Whatever is derived from data is kept here, so that
// none of it passes from one identity to another.
type scope struct {
	agent   *Agent
	options *Options
	numbers *format.Style
	guard   *guard.Guard     // nil without a catalog
	engine  Engine           // itself kept to what the guard shows, if it can be
	visible *catalog.Catalog // only the tables and columns that the identity sees
	reach   []string         // the visible tables, and those that filters and masks read
	masks   masks
	planner *planner.Planner
	library atomic.Pointer[library]
	logs    logAccess

	visibleByName map[string]*catalog.Table // by the name as the catalog spells it
	filterInputs  sync.Map                  // a table's name to the []string of plannerData.listFilterInputs
}

type scopes struct {
	mu    sync.Mutex
	byKey map[string]*scope
}

func (a *Agent) scopeOf(identity Identity) (*scope, error) {
	key := identity.key()
	a.scopes.mu.Lock()
	defer a.scopes.mu.Unlock()
	if s := a.scopes.byKey[key]; s != nil {
		return s, nil
	}
	s, err := a.newScope(identity)
	if err != nil {
		return nil, err
	}
	for other := range a.scopes.byKey { // in no set order
		if len(a.scopes.byKey) < maxScopes {
			break
		}
		delete(a.scopes.byKey, other)
	}
	a.scopes.byKey[key] = s
	return s, nil
}

func (a *Agent) newScope(identity Identity) (*scope, error) {
	full := a.options.Catalog
	caller := full.Identity(identity.Role, identity.Attributes)
	caller.Lists = identity.Lists
	role := full.Role(caller.Role)
	switch {
	case identity.Role != "":
	case len(identity.Attributes)+len(identity.Lists) > 0 && (role == nil || len(role.RowFilters)+len(role.Masks) == 0):
		return nil, errors.New("attributes without a role would filter nothing; name the role")
	case role == nil && len(full.Roles) > 0:
		return nil, &guard.Refusal{
			Code:   guard.CodeUnknownRole,
			Reason: "the catalog has roles and the caller has none; give a role, or set default_role in the catalog",
		}
	}
	g, err := a.guard.As(caller)
	if err != nil {
		return nil, err
	}
	if role == nil && caller.Role != "" { // the guard and the catalog fold a few letters differently
		return nil, fmt.Errorf("no role %q; spell it as the catalog does", caller.Role)
	}
	s := &scope{agent: a, options: &a.options, numbers: a.numbers, engine: a.engine, visible: narrow(full, g)}
	s.visibleByName = map[string]*catalog.Table{}
	for i, table := range s.visible.Tables {
		s.visibleByName[table.Name] = &s.visible.Tables[i]
	}
	s.logs, s.masks = logAccess{a.engine, role}, masksOf(full, role)
	if !a.options.NoCatalog {
		reach := g.Reach()
		s.guard, s.engine, s.reach = g, restrict(a.engine, reach), lists.Map(reach, func(t guard.Table) string {
			return t.Name
		})
	}
	if role != nil {
		full = withRevealedColumns(withoutHiddenQueries(full, g), role)
	}
	s.planner, err = planner.New(full, plannerData{s}, planner.Options{Now: a.options.Now})
	return s, err
}

// withRevealedColumns returns c without the PII mark on the columns that role reveals.
func withRevealedColumns(c *catalog.Catalog, role *catalog.Role) *catalog.Catalog {
	if len(role.Reveal) == 0 {
		return c
	}
	revealed := *c
	revealed.Tables = slices.Clone(c.Tables)
	for i := range revealed.Tables {
		revealed.Tables[i].Columns = slices.Clone(revealed.Tables[i].Columns)
	}
	for _, name := range role.Reveal {
		_, column := revealed.Column(name)
		column.PII = false
	}
	return &revealed
}

// restrict keeps an engine to some tables and columns, if it can be kept so.
func restrict(engine Engine, tables []guard.Table) Engine {
	lake, ok := engine.(viewer)
	if !ok {
		return engine
	}
	return lake.Restrict(lists.Map(tables, func(t guard.Table) lakehouse.ShownTable {
		return lakehouse.ShownTable{
			Name: t.Name, Columns: lists.Map(t.Columns, func(c guard.Column) string { return c.Name }),
		}
	})...)
}

// narrow returns a catalog of the tables and columns that g shows. Its joins and times then resolve
// only among those.
func narrow(full *catalog.Catalog, g *guard.Guard) *catalog.Catalog {
	return &catalog.Catalog{Tables: lists.Map(g.Tables(), func(visible guard.Table) catalog.Table {
		table := *full.Table(visible.Name)
		table.Columns = lists.Map(visible.Columns, func(c guard.Column) catalog.Column { return *table.Column(c.Name) })
		if g.Restricted(table.Name) {
			for i := range table.Columns {
				table.Columns[i].Values = nil // they may be those of hidden rows, or behind a mask
			}
		}
		if slices.ContainsFunc(table.PrimaryKey, func(name string) bool { return table.Column(name) == nil }) {
			table.PrimaryKey = nil
		}
		return table
	})}
}

// tables returns the visible tables. Without a catalog they are the engine's, and list no columns.
func (s *scope) tables(ctx context.Context) (*catalog.Catalog, error) {
	if !s.options.NoCatalog {
		return s.visible, nil
	}
	names, err := s.engine.Tables(ctx)
	return &catalog.Catalog{
		Tables: lists.Map(names, func(name string) catalog.Table { return catalog.Table{Name: name} }),
	}, err
}

// narrowed reports whether the identity sees a table through a row filter or a mask.
func (s *scope) narrowed(table string) bool { return s.guard != nil && s.guard.Restricted(table) }

// describe is the engine's Describe. Why a narrowed table cannot be read is withheld, since the cause
// may point at a hidden row.
func (s *scope) describe(ctx context.Context, table string) (*lakehouse.Table, error) {
	stored, err := s.engine.Describe(ctx, table)
	_, isUnread := errors.AsType[*lakehouse.UnreadFile](err) // its reason names files and compares their columns
	switch {
	case err == nil || !s.narrowed(table) || errors.Is(err, lakehouse.ErrNoTable) && !isUnread:
		return stored, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%s cannot be read, and the cause is withheld because your role sees only part of it; "+
		"ask the catalog's owner to describe it under a role without filters", table)
}
