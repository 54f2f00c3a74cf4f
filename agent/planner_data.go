package agent

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// plannerData shows a planner the data as one scope sees it.
type plannerData struct{ *scope }

// Version also covers the tables that a row filter or mask may read, since they decide what is seen.
func (d plannerData) Version(ctx context.Context, table string) (string, error) {
	if d.visibleByName[table] == nil {
		return "", nil
	}
	revision, err := getRevision(ctx, table, d.describe)
	if err != nil {
		return "", err
	}
	token := strconv.AppendUint(nil, revision, 10)
	for _, name := range d.listFilterInputs(table) {
		// else it fails the queries that read it
		if revision, err := getRevision(ctx, name, d.engine.Describe); err == nil {
			token = strconv.AppendUint(append(token, ' '), revision, 10)
		}
	}
	return string(token), nil
}

type revisionCacheKey struct{}

// withRevisionCache returns a context in which getRevision describes each table once. It is for one tool call.
func withRevisionCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, revisionCacheKey{}, &sync.Map{})
}

func getRevision(
	ctx context.Context,
	table string,
	describe func(context.Context, string) (*lakehouse.Table, error),
) (uint64, error) {
	cache, hasCache := ctx.Value(revisionCacheKey{}).(*sync.Map)
	if !hasCache {
		cache = &sync.Map{}
	}
	if revision, isCached := cache.Load(table); isCached {
		return revision.(uint64), nil
	}
	stored, err := describe(ctx, table)
	if err != nil {
		return 0, err
	}
	cache.Store(table, stored.Revision)
	return stored.Revision, nil
}

// listFilterInputs returns the other tables that the row filters and masks of table read. If that cannot be told
// from the guard's SQL, it returns every table in reach.
func (d plannerData) listFilterInputs(table string) []string {
	if inputs, isKnown := d.filterInputs.Load(table); isKnown {
		return inputs.([]string)
	}
	inputs := d.reach
	if !d.narrowed(table) {
		inputs = nil
	} else if verdict, err := d.guard.Check("SELECT * FROM " + quoteTable(table)); err == nil {
		if query, err := parser.Parse(verdict.SQL, sql.DuckDB); err == nil && dialectOf(d.engine) == guard.Lakecopilot {
			inputs = nil
			sql.Walk(query, func(node sql.Node) bool {
				if read, isTable := node.(*sql.TableRef); isTable && !strings.EqualFold(sql.Dotted(read.Path), table) {
					inputs = append(inputs, sql.Dotted(read.Path))
				}
				return true
			})
			inputs = slices.Compact(slices.Sorted(slices.Values(inputs)))
		}
	}
	d.filterInputs.Store(table, inputs)
	return inputs
}

func (d plannerData) Columns(ctx context.Context, name string) (map[string]string, error) {
	types := map[string]string{}
	table := d.visibleByName[name]
	if table == nil {
		return types, nil
	}
	stored, err := d.describe(ctx, table.Name)
	if err != nil {
		return nil, err
	}
	for _, column := range d.columns(table, stored) {
		if !d.masks.hideFromPlanner(table.Name, column) {
			types[column.Name] = column.Type
		}
	}
	return types, nil
}

func (d plannerData) Query(ctx context.Context, sql string) ([][]string, error) {
	result, err := d.query(ctx, sql, unlimited, unlimited)
	if err != nil {
		return nil, err
	}
	return lists.Map(result.Rows, func(row []any) []string {
		return lists.Map(row, func(value any) string {
			if value == nil {
				return ""
			}
			return valueText(value)
		})
	}), nil
}
