package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// define runs generated SQL. A place in that text would mean nothing to the user, so errors have none.
func (r *run) define(ctx context.Context, name, format string, args ...any) (executor.Relation, error) {
	query, err := ws.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		return executor.Relation{}, ws.WithoutPosition(err)
	}
	defined, err := r.executor.Define(ctx, name, query)
	if strings.HasPrefix(name, "_") {
		r.scratch = append(r.scratch, name)
	}
	return defined, ws.WithoutPosition(err)
}

func (r *run) rows(ctx context.Context, format string, args ...any) ([]ws.Row, error) {
	query, err := ws.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		return nil, ws.WithoutPosition(err)
	}
	rows, err := r.executor.Query(ctx, query)
	return rows, ws.WithoutPosition(err)
}

// count counts the rows of a FROM clause.
func (r *run) count(ctx context.Context, from string, args ...any) (int64, error) {
	rows, err := r.rows(ctx, "SELECT count(*) FROM %s", fmt.Sprintf(from, args...))
	if err != nil {
		return 0, err
	}
	return rows[0].Int(0), nil
}

// storedKinds replaces the types that Delta lacks.
var storedKinds = map[sql.Kind]sql.Kind{
	sql.HugeInt: sql.BigInt, sql.Null: sql.Varchar, sql.Time: sql.Varchar, sql.Interval: sql.Varchar,
}

func toStoredFields(fields []sql.Field) []sql.Field {
	stored := slices.Clone(fields)
	for i, field := range fields {
		if kind, ok := storedKinds[field.Type.Kind]; ok {
			stored[i].Type = sql.TypeOf(kind)
		}
	}
	return stored
}

// storable gives a relation the types in which it will be read back, so that later steps see the
// same whether or not this run wrote it.
func (r *run) storable(ctx context.Context, rows executor.Relation) (executor.Relation, error) {
	fields := toStoredFields(rows.Fields)
	for i, field := range fields {
		if _, twice := ws.Find(fields[:i], field.Name); twice {
			return executor.Relation{}, fmt.Errorf("two columns are named %s; rename one with AS", field.Name)
		}
	}
	if slices.EqualFunc(fields, rows.Fields, isSameField) {
		return rows, nil
	}
	return r.define(ctx, rows.Name, "SELECT %s FROM %s", ws.Align(rows.Fields, fields), ws.Path(rows.Name))
}

// replaceRows makes a relation the whole of a table.
func (r *run) replaceRows(
	ctx context.Context, table string, rows executor.Relation, description string, state executor.State,
) error {
	state.RowCount = rows.RowCount
	return r.write(ctx, executor.Write{Table: table, Rows: rows, Description: description, State: state})
}

// A selection is the rows of a table that meet a SQL condition. The zero value is no rows.
type selection struct {
	condition string
	rowCount  int64
}

// appendRows removes some rows of a table and adds those of a relation, in one write.
func (r *run) appendRows(
	ctx context.Context, name string, rows executor.Relation, removed selection, state executor.State,
) error {
	table, err := r.getPrimaryTable(ctx, name)
	if err != nil {
		return err
	}
	if table.stored == nil {
		return r.replaceRows(ctx, name, rows, "", state)
	}
	fields := ws.Merge(table.current.Fields, rows.Fields)
	if !slices.EqualFunc(rows.Fields, fields, isSameField) {
		if rows, err = r.define(ctx, "_appended", "SELECT %s FROM %s", ws.Align(rows.Fields, fields),
			rows.Name); err != nil {
			return err
		}
	}
	state.RowCount = table.current.RowCount - removed.rowCount + rows.RowCount
	return r.write(ctx, executor.Write{
		Table: name, Mode: executor.Append, Rows: rows, DeleteWhere: removed.condition, State: state,
	})
}

// writeState changes the state of a table and keeps its rows, so that its readers see no change.
func (r *run) writeState(ctx context.Context, name string, state executor.State) error {
	table := r.tables[name]
	state.Stamp, state.RowCount = table.version.Stamp, table.current.RowCount
	return r.write(ctx, executor.Write{Table: name, Mode: executor.StateOnly, Rows: table.current, State: state})
}

func (r *run) write(ctx context.Context, w executor.Write) error {
	table, err := r.getTable(ctx, w.Table)
	if err != nil {
		return err
	}
	w.State.Format, w.State.Run, w.State.Stamp = executor.StateFormat, r.report.Run, cmp.Or(w.State.Stamp, rand.Text())
	table.state, table.version = w.State, executor.Version{Stamp: w.State.Stamp, Number: table.version.Number + 1}
	table.current = executor.Relation{Name: w.Table, Fields: w.Rows.Fields, RowCount: w.State.RowCount}
	for _, field := range w.Rows.Fields {
		if field.Type.Kind == sql.Varchar && !strings.HasPrefix(w.Table, bronzeSchema) &&
			r.isRawColumn(w.Table, field.Name) {
			w.UntypedColumns = append(w.UntypedColumns, field.Name)
		}
	}
	return r.executor.Write(ctx, w)
}
