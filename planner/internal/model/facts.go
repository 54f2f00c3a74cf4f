package model

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
)

// facts remembers what queries have shown, for as long as their tables stay at the same versions.
type facts struct {
	data     Data
	versions map[string]string

	mu       sync.Mutex
	known    map[string]*fact
	rowCount int // that the known facts were made from, at most
}

type fact struct {
	tables   []string      // nil if it may depend on any table
	turn     chan struct{} // held while value is read or learned
	rowCount atomic.Int64
	value    any // nil until learned; it must not point into a Model
}

// These limits bound the memory that facts take. Past either, all are dropped.
const (
	maxFacts    = 50_000
	maxFactRows = 250_000
)

func newFacts(data Data, versions map[string]string, last *Model) *facts {
	f := &facts{data: data, versions: versions, known: map[string]*fact{}}
	if last != nil {
		last.facts.mu.Lock()
		defer last.facts.mu.Unlock()
		f.known = maps.Clone(last.facts.known)
		maps.DeleteFunc(f.known, func(_ string, old *fact) bool {
			return old.tables == nil ||
				slices.ContainsFunc(old.tables, func(t string) bool { return versions[t] != last.facts.versions[t] })
		})
		for _, kept := range f.known {
			f.rowCount += int(kept.rowCount.Load())
		}
	}
	return f
}

// remember runs a query once for each version of its tables, and keeps what digest makes of the rows.
func remember[T any](ctx context.Context, f *facts, query string, tables []*Table, digest func([][]string) T) (T, error) {
	if tables[0].isDerived {
		query, tables = tables[0].withClause+query, nil
	}
	f.mu.Lock()
	entry := f.known[query]
	if entry == nil {
		if len(f.known) >= maxFacts || f.rowCount > maxFactRows {
			f.known, f.rowCount = map[string]*fact{}, 0
		}
		entry = &fact{turn: make(chan struct{}, 1)}
		for _, table := range tables {
			entry.tables = append(entry.tables, table.Def.Name)
		}
		f.known[query] = entry
	}
	f.mu.Unlock()

	var none T
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if entry.value == nil {
		rows, err := f.data.Query(ctx, query)
		if err != nil {
			return none, err
		}
		entry.value = digest(rows)
		entry.rowCount.Store(int64(len(rows)))
		f.mu.Lock()
		f.rowCount += len(rows)
		f.mu.Unlock()
	}
	return entry.value.(T), nil
}

// Any reports whether a row of the scope meets a condition.
func (m *Model) Any(ctx context.Context, scope *Scope, condition string) (bool, error) {
	query := "SELECT 'yes' FROM " + scope.From() + " WHERE " + condition + " LIMIT 1"
	return m.finds(ctx, query, scope.Tables())
}

// IsUnique reports whether no two rows share the values of the columns. NULLs join nothing, so they
// may repeat.
func (m *Model) IsUnique(ctx context.Context, key []*Column) (bool, error) {
	names := make([]string, len(key))
	for i, column := range key {
		names[i] = Name(column.Def.Name)
	}
	table := key[0].Table
	query := fmt.Sprintf("SELECT 'yes' FROM %s WHERE %s IS NOT NULL GROUP BY %s HAVING count(*) > 1 LIMIT 1",
		table.SQL(), strings.Join(names, " IS NOT NULL AND "), strings.Join(names, ", "))
	return remember(ctx, m.facts, query, []*Table{table}, func(rows [][]string) bool { return len(rows) == 0 })
}

// Varies reports whether a field takes several values for one of the things that a distinct count counts,
// as the product does within an order, and the means of payment does not.
func (m *Model) Varies(ctx context.Context, count *Metric, f Field) (bool, error) {
	things, routes := m.Routes(count.Table, Field{Column: count.Of}), m.Routes(count.Table, f)
	if f.Column == nil || len(things) != 1 || len(routes) != 1 || routes[0].IsMany() {
		return true, nil
	}
	scope := NewScope(count.Table)
	thing, value := scope.Column(things[0].Path, count.Of), scope.Column(routes[0].Path, f.Column)
	query := fmt.Sprintf("SELECT 'yes' FROM %s GROUP BY %s HAVING count(DISTINCT %s) > 1 LIMIT 1", scope.From(), thing, value)
	return m.finds(ctx, query, scope.Tables())
}

// Shared returns the values of a table's label that name more than one row.
func (m *Model) Shared(ctx context.Context, label *Column) (map[string]bool, error) {
	name := Name(label.Def.Name)
	query := fmt.Sprintf("SELECT CAST(%s AS VARCHAR) FROM %s GROUP BY %[1]s HAVING count(*) > 1", name, label.Table.SQL())
	return remember(ctx, m.facts, query, []*Table{label.Table}, func(rows [][]string) map[string]bool {
		shared := map[string]bool{}
		for _, row := range rows {
			shared[row[0]] = true
		}
		return shared
	})
}

// Extent returns the days from the first to the last on which a table has rows, going by the column
// at the end of a path. Both ends are open if it has none.
func (m *Model) Extent(ctx context.Context, base *Table, path Path, column *Column) (calendar.Span, error) {
	scope := NewScope(base)
	scope.Require(path)
	reference := scope.Column(path, column)
	first, last := m.Clock(column, "min("+reference+")"), m.Clock(column, "max("+reference+")")
	query := fmt.Sprintf("SELECT CAST(%s AS VARCHAR), CAST(%s AS VARCHAR) FROM %s", first.Day(), last.Day(), scope.From())
	return remember(ctx, m.facts, query, scope.Tables(), func(rows [][]string) calendar.Span {
		if len(rows) == 0 {
			return calendar.Span{}
		}
		from, errFrom := time.Parse(time.DateOnly, rows[0][0])
		to, errTo := time.Parse(time.DateOnly, rows[0][1])
		if errFrom != nil || errTo != nil {
			return calendar.Span{}
		}
		return calendar.Span{From: from, To: calendar.Next(to)}
	})
}

// Uncounted returns the values of a column of the metric's own table that the metric leaves out, such
// as the statuses that are not revenue. It returns none unless that column alone settles which rows count.
func (m *Model) Uncounted(ctx context.Context, metric *Metric, column *Column) ([]string, error) {
	scope := NewScope(metric.Table)
	counted, name := "count(*) FILTER (WHERE "+m.Read(scope, metric.Condition)+")", scope.Column(nil, column)
	query := fmt.Sprintf("SELECT CAST(%s AS VARCHAR), CAST(%s AS VARCHAR) FROM %s GROUP BY %[1]s HAVING %[2]s < count(*)", name, counted, scope.From())
	return remember(ctx, m.facts, query, scope.Tables(), func(rows [][]string) (values []string) {
		for _, row := range rows {
			if row[1] != "0" {
				return nil
			}
			values = append(values, row[0])
		}
		return values
	})
}

// lastingDays is the typical life from which a row is a thing that lasts rather than an event.
const lastingDays = 90

// Lasts reports whether the rows of a date's table typically outlive that date by months, going by their
// other dates and those of the rows that refer to them.
func (m *Model) Lasts(ctx context.Context, start *Column) (bool, error) {
	for _, table := range m.Tables {
		routes := m.Routes(table, Field{Column: start})
		if len(routes) != 1 || routes[0].IsMany() || !start.IsDate() {
			continue
		}
		for _, later := range table.Columns {
			if !later.IsDate() || later == start {
				continue
			}
			scope := NewScope(table)
			from, to := m.Clock(start, scope.Column(routes[0].Path, start)), m.Clock(later, scope.Column(nil, later))
			query := fmt.Sprintf("SELECT 'yes' FROM %s HAVING avg(date_diff('day', %s, %s)) > %d", scope.From(), from.Day(), to.Day(), lastingDays)
			if lasts, err := m.finds(ctx, query, scope.Tables()); lasts || err != nil {
				return lasts, err
			}
		}
	}
	return false, nil
}

// finds reports whether a query has any row.
func (m *Model) finds(ctx context.Context, query string, tables []*Table) (bool, error) {
	return remember(ctx, m.facts, query, tables, func(rows [][]string) bool { return len(rows) > 0 })
}

// HasPlaceholder reports whether a column has a value that stands for no real thing, which a count would
// take for one: a key below 0, or "Unknown".
func (m *Model) HasPlaceholder(ctx context.Context, column *Column) (bool, error) {
	scope := NewScope(column.Table)
	switch value := scope.Column(nil, column); {
	case column.IsText():
		return m.Any(ctx, scope, "lower("+value+") IN ('unknown', 'n/a', 'none', '-1', '')")
	case column.IsKey() && column.Type.IsNumber():
		return m.Any(ctx, scope, value+" < 0")
	}
	return false, nil
}

// HasGaps reports whether a column is empty in any row.
func (m *Model) HasGaps(ctx context.Context, column *Column) (bool, error) {
	scope := NewScope(column.Table)
	return m.Any(ctx, scope, scope.Column(nil, column)+" IS NULL")
}

// IsFullyUsed reports whether every row of the table that a column refers to has a row that refers to it.
func (m *Model) IsFullyUsed(ctx context.Context, reference *Column) (bool, error) {
	from, to := reference.Table, reference.Edge.To
	query := fmt.Sprintf("SELECT 'yes' FROM %s WHERE %s NOT IN (SELECT %s FROM %s WHERE %[3]s IS NOT NULL) LIMIT 1",
		to.SQL(), Name(reference.Edge.ToColumns[0].Def.Name), Name(reference.Def.Name), from.SQL())
	unused, err := m.finds(ctx, query, []*Table{from, to})
	return !unused, err
}

// DependsOn reports whether the rows that share the values of key all have the same value of column.
func (m *Model) DependsOn(ctx context.Context, column *Column, key []*Column) (bool, error) {
	names := lists.Map(key, func(c *Column) string { return Name(c.Def.Name) })
	query := fmt.Sprintf("SELECT 'yes' FROM %s GROUP BY %s HAVING min(%s) <> max(%[3]s) OR count(%[3]s) NOT IN (0, "+
		"count(*)) LIMIT 1",
		column.Table.SQL(), strings.Join(names, ", "), Name(column.Def.Name))
	varies, err := m.finds(ctx, query, []*Table{column.Table})
	return !varies, err
}

// HasMinimum reports whether the least value of the integer column is minimum.
func (m *Model) HasMinimum(ctx context.Context, column *Column, minimum int) (bool, error) {
	query := fmt.Sprintf("SELECT 'yes' FROM %s HAVING min(%s) = %d", column.Table.SQL(), Name(column.Def.Name), minimum)
	return m.finds(ctx, query, []*Table{column.Table})
}
