package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

const (
	storeSchema  = "pipeline_store."
	ledgerTable  = storeSchema + "ledger"
	storedPrefix = "run_"
	ledgerSuffix = "__ledger"
	// keptVersions leaves a table's last version for the queries that began on it.
	keptVersions = 2
	// statementsAtOnce bounds the views that are replaced, and the tables that are dropped, together.
	statementsAtOnce = 4
)

// A ledger says which stored table each view should show. It is itself a view of a stored table, so
// that no table is ever changed: a run stores a new ledger, replaces the other views, and commits by
// replacing this one. Any other stored ledger names the views that a run may have left half done.
type ledger struct {
	stored    string
	published map[string][]entry // newest first
}

type entry struct {
	table, stored     string
	fields            []sql.Field
	description, note string
}

var ledgerFields = slices.Concat(executor.NewFields(sql.Varchar, "ledger", "table_name", "stored_as", "fields",
	"description", "note"), executor.NewFields(sql.BigInt, "run"))

func schemaOf(table string) string {
	schema, _, _ := strings.Cut(table, ".")
	return schema
}

// createSchema asks nothing of the cluster if the schema is there, so a run then needs no right to create one.
func (r *Executor) createSchema(ctx context.Context, schema string) error {
	if r.existing[r.SchemaPrefix+schema] {
		return nil
	}
	err := r.Engine.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+r.path(schema))
	r.existing[r.SchemaPrefix+schema] = err == nil
	return err
}

// list enters in existing those of the schemas that the cluster has, with their tables.
func (r *Executor) list(ctx context.Context, schemas []string) error {
	all, err := r.query(ctx, "SHOW SCHEMAS")
	if err != nil {
		return err
	}
	for _, row := range all {
		schema := strings.ToLower(row[0])
		if own, ok := strings.CutPrefix(schema, r.SchemaPrefix); !ok || !slices.Contains(schemas, own) ||
			r.existing[schema] {
			continue
		}
		tables, err := r.query(ctx, "SHOW TABLES IN "+r.name(schema))
		if err != nil {
			return err
		}
		r.existing[schema] = true
		for _, table := range tables {
			r.existing[schema+"."+strings.ToLower(table[r.tableColumn])] = true
		}
	}
	return nil
}

// settle reads the cluster's state, and undoes what a run did without committing.
func (r *Executor) settle(ctx context.Context) error {
	r.existing, r.ledger = map[string]bool{}, ledger{published: map[string][]entry{}}
	err := r.list(ctx, r.schemas)
	if err == nil && r.existing[r.SchemaPrefix+ledgerTable] {
		r.ledger, err = r.readLedger(ctx, ledgerTable)
	}
	if err != nil {
		return err
	}
	for _, stored := range r.storedTables() {
		if strings.HasSuffix(stored, ledgerSuffix) && stored != r.ledger.stored {
			if err := r.undo(ctx, stored); err != nil {
				return err
			}
		}
	}
	r.sweep(ctx)
	return nil
}

// undo puts back the views that a ledger which was never committed would have moved.
func (r *Executor) undo(ctx context.Context, stored string) error {
	pending, err := r.readLedger(ctx, storeSchema+stored)
	if err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(pending.published)) {
		name, err := r.SchemaPrefix+table, r.list(ctx, []string{schemaOf(table)})
		switch versions := r.ledger.published[table]; {
		case err != nil || !r.existing[name]:
		case len(versions) == 0:
			err = r.Engine.Exec(ctx, "DROP VIEW IF EXISTS "+r.path(table))
			delete(r.existing, name)
		case versions[0].stored != pending.published[table][0].stored:
			err = r.show(ctx, versions[0])
		}
		if err != nil {
			return fmt.Errorf("putting back %s: %w", name, err)
		}
	}
	return nil
}

func (r *Executor) readLedger(ctx context.Context, table string) (ledger, error) {
	read := ledger{published: map[string][]entry{}}
	rows, err := r.query(ctx, r.selectAll(table, ledgerFields)+" ORDER BY run DESC")
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		e := entry{table: row[1], stored: row[2], description: row[4], note: row[5]}
		var columns []lakehouse.Column
		if err = json.Unmarshal([]byte(row[3]), &columns); err == nil {
			e.fields, err = executor.ParseFields(columns)
		}
		read.stored, read.published[e.table] = row[0], append(read.published[e.table], e)
	}
	if err != nil {
		return ledger{}, fmt.Errorf("reading %s: %w", r.SchemaPrefix+table, err)
	}
	return read, nil
}

// storeLedger stores the ledger that has the entries on top of the published ones.
func (r *Executor) storeLedger(ctx context.Context, run int64, entries []entry) (ledger, error) {
	next := ledger{r.attempt + ledgerSuffix, maps.Clone(r.ledger.published)}
	var rows, kept []string
	for _, e := range entries {
		// An entry that changes only the state replaces that of the same stored table.
		earlier := slices.DeleteFunc(slices.Clone(next.published[e.table]),
			func(old entry) bool { return old.stored == e.stored })
		versions := append([]entry{e}, earlier...)
		next.published[e.table] = versions[:min(len(versions), keptVersions)]
		columns := make([]lakehouse.Column, len(e.fields))
		for i, field := range e.fields {
			columns[i] = lakehouse.Column{Name: field.Name, Type: field.Type.String()}
		}
		fields, err := json.Marshal(columns)
		if err != nil {
			return ledger{}, err
		}
		rows = append(rows, fmt.Sprintf("(%s, %d)",
			ws.Each([]string{e.table, e.stored, string(fields), e.description, e.note}, ", ", r.text), run))
	}
	for _, table := range slices.Sorted(maps.Keys(next.published)) {
		kept = append(kept, ws.Each(next.published[table], ", ", func(e entry) string { return r.text(e.stored) }))
	}
	names := strings.Join(ws.NamesOf(ledgerFields[1:]), ", ")
	all := fmt.Sprintf("SELECT * FROM (VALUES %s) AS added(%s)", strings.Join(rows, ", "), names)
	if r.ledger.stored != "" {
		all += fmt.Sprintf(" UNION ALL SELECT %s FROM %s WHERE stored_as IN (%s) AND NOT (%s)",
			names, r.path(ledgerTable), strings.Join(kept, ", "), ws.Each(entries, " OR ", func(e entry) string {
				return "table_name = " + r.text(e.table) + " AND stored_as = " + r.text(e.stored)
			}))
	}
	items := ws.Each(ledgerFields, ", ",
		func(field sql.Field) string { return r.cast(field.Name, field.Type) + " AS " + field.Name })
	return next, r.Engine.Exec(ctx,
		fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM (SELECT %s AS ledger, entries.* FROM (%s) AS entries) AS t",
			r.path(storeSchema+next.stored), items, r.text(next.stored), all))
}

// show points a table's view at a stored table.
func (r *Executor) show(ctx context.Context, e entry) error {
	view, query := r.path(e.table), r.selectAll(storeSchema+e.stored, e.fields)
	if r.alterView != "" && r.existing[r.SchemaPrefix+e.table] {
		return r.Engine.Exec(ctx, fmt.Sprintf(r.alterView, view, query))
	}
	if e.description != "" {
		view += " COMMENT " + r.text(e.description)
	}
	return r.Engine.Exec(ctx, "CREATE OR REPLACE VIEW "+view+" AS "+query)
}

// Publish implements executor.Executor.
func (r *Executor) Publish(ctx context.Context, run int64, _ bool) error {
	err := r.commit(ctx, run, r.staged)
	if err == nil {
		r.sweep(ctx)
		return nil
	}
	if undone := r.settle(ctx); undone != nil {
		return errors.Join(err, fmt.Errorf("%w; the next run will do that", undone))
	}
	if r.ledger.stored == r.attempt+ledgerSuffix {
		return nil // only the answer to the commit was lost
	}
	return err
}

func (r *Executor) commit(ctx context.Context, run int64, entries []entry) error {
	for _, e := range entries {
		if err := r.createSchema(ctx, schemaOf(e.table)); err != nil {
			return err
		}
	}
	next, err := r.storeLedger(ctx, run, entries)
	if err != nil {
		return err
	}
	if err := together(entries, func(e entry) error { return r.show(ctx, e) }); err != nil {
		return err
	}
	r.ledger = next
	return r.show(ctx, entry{table: ledgerTable, stored: next.stored, fields: ledgerFields})
}

func (r *Executor) storedTables() (stored []string) {
	for table := range r.existing {
		if name, ok := strings.CutPrefix(table, r.SchemaPrefix+storeSchema); ok &&
			strings.HasPrefix(name, storedPrefix) {
			stored = append(stored, name)
		}
	}
	return stored
}

// sweep drops the stored tables that are no kept version. Any that will not go is left to the next run.
func (r *Executor) sweep(ctx context.Context) {
	kept := map[string]bool{r.ledger.stored: true}
	for _, versions := range r.ledger.published {
		for _, e := range versions {
			kept[e.stored] = true
		}
	}
	unwanted := slices.DeleteFunc(r.storedTables(), func(stored string) bool { return kept[stored] })
	for _, stored := range unwanted {
		delete(r.existing, r.SchemaPrefix+storeSchema+stored)
	}
	_ = together(unwanted, func(stored string) error {
		return r.Engine.Exec(ctx, "DROP TABLE IF EXISTS "+r.path(storeSchema+stored))
	})
}

// together does all the items, a few at a time, and returns the first error.
func together[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(statementsAtOnce)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}
