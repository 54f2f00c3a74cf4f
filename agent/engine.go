package agent

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// An Engine runs the queries that the guard has passed. *lakehouse.Lake is one. Goroutines must be
// able to share it, and each method must stop when its context ends.
//
// An engine may also be a [HistoryEngine] and a [DialectEngine].
type Engine interface {
	// Tables returns the dotted names of all tables.
	Tables(ctx context.Context) ([]string, error)
	// Describe returns a table's columns, or an error that matches lakehouse.ErrNoTable. It is called
	// for every question, and its Revision must change when the rows may have.
	Describe(ctx context.Context, table string) (*lakehouse.Table, error)
	// Query runs one SELECT. If the result names no Tables, the guard's list is cited. Unless the
	// engine is a DialectEngine, the session time zone is lakehouse.TimezoneFrom(ctx).
	Query(ctx context.Context, sql string) (*lakehouse.Result, error)
}

// A HistoryEngine is an [Engine] that knows its tables' past versions.
type HistoryEngine interface {
	// History returns at most limit commits, newest first.
	History(ctx context.Context, table string, limit int) ([]lakehouse.Commit, error)
}

// A DialectEngine is an [Engine] with a SQL dialect of its own, in which the guard then prints.
type DialectEngine interface {
	Dialect() guard.Dialect
}

// A viewer is an [Engine] that reads files, and so needs to be told how. It can also be kept to some
// tables and columns, behind the guard.
type viewer interface {
	WithTableOptions(tables map[string]lakehouse.TableOptions) (*lakehouse.View, error)
	Restrict(tables ...lakehouse.ShownTable) *lakehouse.View
}

// readingAs returns an engine that reads files with the catalog's column types and file options.
func readingAs(engine Engine, c *catalog.Catalog) (Engine, error) {
	if _, remote := engine.(DialectEngine); remote || len(c.Tables) == 0 {
		return engine, nil
	}
	lake, ok := engine.(viewer)
	if !ok {
		if i := slices.IndexFunc(c.Tables, func(t catalog.Table) bool { return !reflect.ValueOf(t.File).IsZero() }); i >= 0 {
			return nil, fmt.Errorf("the catalog has file options for %s, which only a *lakehouse.Lake or *lakehouse.View can apply, not a %T", c.Tables[i].Name, engine)
		}
		return engine, nil
	}
	tables, hiding := make(map[string]lakehouse.TableOptions, len(c.Tables)), mayHideRows(c)
	for _, table := range c.Tables {
		types := map[string]string{}
		for _, column := range table.Columns {
			if column.Type != "" {
				types[column.Name] = column.Type
			}
		}
		tables[table.Name] = lakehouse.TableOptions{Types: types, File: table.File, HiddenRows: hiding[table.Name]}
	}
	return lake.WithTableOptions(tables)
}

// mayHideRows marks each table that some role with row filters is not granted whole. A filter
// follows references, so it may reach a table that it does not name.
func mayHideRows(c *catalog.Catalog) map[string]bool {
	hiding := map[string]bool{}
	for _, role := range c.Roles {
		if len(role.RowFilters) == 0 {
			continue
		}
		granted := lists.Map(role.Grants, c.Table)
		for i := range c.Tables {
			if table := &c.Tables[i]; !slices.Contains(granted, table) {
				hiding[table.Name] = true
			}
		}
	}
	return hiding
}
