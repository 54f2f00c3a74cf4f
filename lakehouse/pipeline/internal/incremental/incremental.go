// Package incremental derives the change of a query's result from the changes of its inputs (incremental view
// maintenance).
//
// A change is a bag of removed rows and a bag of added rows. Filters, projections, inner joins and UNION ALL are
// linear, so their change is the same operator on the change of an input. Grouping, windows, DISTINCT and outer joins
// are recomputed for the affected keys, on the previous and on the current inputs.
package incremental

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// A RebuildError says why a change cannot be derived, or is not worth deriving.
type RebuildError struct{ Reason string }

func (e *RebuildError) Error() string { return e.Reason }

// NewRuleError reports a construct that has no delta rule.
func NewRuleError(construct string) error {
	return &RebuildError{"there is no incremental rule for " + construct}
}

// A Change turns a relation's previous rows into its current ones. The zero value changes nothing.
type Change struct{ Removed, Added executor.Relation }

// CountRows counts the removed and the added rows.
func (c Change) CountRows() int64 { return c.Removed.RowCount + c.Added.RowCount }

// SelectAll returns the query of the removed and the added rows together.
func (c Change) SelectAll() string { return SelectAll(c.Removed) + " UNION ALL " + SelectAll(c.Added) }

// SelectAll returns the query of a relation's rows.
func SelectAll(relation executor.Relation) string { return "SELECT * FROM " + ws.Path(relation.Name) }

// A Node is a table or a query in two states.
type Node struct {
	Fields            []sql.Field // set for a table, and for the result of Derive
	Previous, Current string      // queries
	Change
}

// A Deriver runs the queries that derive changes. It is for one goroutine.
type Deriver struct {
	executor    executor.Executor
	serial      int
	temporaries []string
}

// New returns a Deriver that defines its relations in runner.
func New(runner executor.Executor) *Deriver { return &Deriver{executor: runner} }

// Define materializes a query under a new name.
func (d *Deriver) Define(ctx context.Context, format string, args ...any) (executor.Relation, error) {
	query, err := ws.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		return executor.Relation{}, ws.WithoutPosition(err)
	}
	relation, err := d.executor.Define(ctx, d.newName(), query)
	return relation, ws.WithoutPosition(err)
}

func (d *Deriver) newName() string {
	d.serial++
	d.temporaries = append(d.temporaries, fmt.Sprintf("_change_%d", d.serial))
	return d.temporaries[len(d.temporaries)-1]
}

func (d *Deriver) query(ctx context.Context, format string, args ...any) ([]ws.Row, error) {
	query, err := ws.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		return nil, ws.WithoutPosition(err)
	}
	rows, err := d.executor.Query(ctx, query)
	return rows, ws.WithoutPosition(err)
}

// Retain exempts a change's relations from Release.
func (d *Deriver) Retain(change Change) {
	d.temporaries = slices.DeleteFunc(d.temporaries, func(name string) bool {
		return name == change.Removed.Name || name == change.Added.Name
	})
}

// Release frees the relations defined so far.
func (d *Deriver) Release() {
	for _, name := range d.temporaries {
		d.executor.Release(name)
	}
	d.temporaries = nil
}

// Consolidate returns the change from the rows of one query to those of another, without the rows that they share.
func (d *Deriver) Consolidate(ctx context.Context, removed, added string) (change Change, err error) {
	if change.Removed, err = d.Define(ctx, "%s", removed); err != nil {
		return change, err
	}
	if change.Added, err = d.Define(ctx, "%s", added); err != nil ||
		change.Removed.RowCount*change.Added.RowCount == 0 {
		return change, err
	}
	removed, added = SelectAll(change.Removed), SelectAll(change.Added)
	if change.Removed, err = d.Define(ctx, "%s EXCEPT ALL %s", removed, added); err != nil {
		return change, err
	}
	change.Added, err = d.Define(ctx, "%s EXCEPT ALL %s", added, removed)
	return change, err
}

// MatchRows finds one row of a table for each row of removed, by the columns of removed, and returns those rows with
// executor.RowColumn. Only rows that meet condition are candidates, and those first by order are preferred.
func (d *Deriver) MatchRows(
	ctx context.Context, table string, removed executor.Relation, condition, order string,
) (executor.Relation, error) {
	numberedTable, numberedRemoved := d.newName(), d.newName()
	err := errors.Join(d.executor.Number(ctx, numberedTable, table),
		d.executor.Number(ctx, numberedRemoved, removed.Name))
	if err != nil {
		return executor.Relation{}, err
	}
	const maxFilterColumns = 4 // the filter only serves to skip data files
	var filterColumns []string
	for _, field := range removed.Fields {
		if hasExactText(field.Type) && len(filterColumns) < maxFilterColumns {
			filterColumns = append(filterColumns, ws.Name(field.Name))
		}
	}
	filter, err := d.Restrict(ctx, SelectAll(removed), filterColumns, filterColumns)
	if err != nil {
		return executor.Relation{}, err
	}
	names := ws.NamesOf(removed.Fields)
	matched, err := d.Define(ctx, `
		SELECT stored.* FROM (SELECT * FROM %[1]s WHERE %[2]s AND %[3]s) AS stored
		JOIN (SELECT %[4]s, min(_row) AS _first_row, count(*) AS _row_count FROM %[5]s `+
		`GROUP BY %[4]s) AS removed ON %[6]s
		QUALIFY row_number() OVER (PARTITION BY removed._first_row ORDER BY %[7]s) <= removed._row_count`,
		numberedTable, condition, filter, ws.Names(names), numberedRemoved, ws.All(mapSlice(names,
			func(name string) string {
				return fmt.Sprintf("stored.%[1]s IS NOT DISTINCT FROM removed.%[1]s", ws.Name(name))
			})), order)
	if err == nil && matched.RowCount != removed.RowCount {
		// As when a floating-point sum or a tie in an ordering came out differently.
		err = &RebuildError{"its query does not reproduce the rows stored in " + table}
	}
	return matched, err
}

func mapSlice[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
