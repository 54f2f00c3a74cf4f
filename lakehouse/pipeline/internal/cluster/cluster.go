// Package cluster runs a pipeline on Trino, Spark or Databricks.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// An Executor prints each query for a cluster. Every relation is a CTE of the
// statements that read it. One that is costly, or might differ if it ran twice, is stored first.
type Executor struct {
	Options
	*system
	dir       string
	attempt   string // starts the name of each table that this run stores
	serial    int
	relations map[string]*cte
	ledger    ledger
	schemas   []string        // that the pipeline reads or writes
	existing  map[string]bool // those of them that the cluster has, and their tables and views, by their names there
	staged    []entry
}

type cte struct {
	serial int
	fields []sql.Field
	query  string
	reads  []*cte
	stored string // the table in the store that holds its rows, if any
}

func (c *cte) name() string { return "relation_" + formatInt(int64(c.serial)) }

// Options configure an Executor. See pipeline.Cluster.
type Options struct {
	Engine                            Engine
	Files, FilesCatalog, SchemaPrefix string
	Directory                         string   // of the pipeline
	Tables                            []string // all that the pipeline reads or writes
	Timezone                          string
}

// Engine is pipeline.Engine.
type Engine interface {
	DialectName() string
	Exec(ctx context.Context, statement string) error
	Query(ctx context.Context, query string) (*lakehouse.Result, error)
	Describe(ctx context.Context, table string) (*lakehouse.Table, error)
}

// GetDialect returns the dialect of an engine on which a pipeline can run.
func GetDialect(engine Engine) (sql.Dialect, error) {
	dialect, _ := sql.ParseDialect(engine.DialectName())
	if systems[dialect] == nil {
		return dialect, fmt.Errorf("a pipeline runs on trino, spark or databricks, not on %q", engine.DialectName())
	}
	return dialect, nil
}

// New reads the cluster's state, and undoes what a killed run left.
func New(ctx context.Context, options Options) (*Executor, error) {
	dialect, err := GetDialect(options.Engine)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(options.Directory)
	if err != nil {
		return nil, err
	}
	options.SchemaPrefix, options.FilesCatalog = strings.ToLower(options.SchemaPrefix), cmp.Or(options.FilesCatalog,
		"hive")
	r := &Executor{
		Options: options, system: systems[dialect], dir: dir, attempt: storedPrefix + strings.ToLower(rand.Text()[:8]),
		relations: map[string]*cte{}, schemas: []string{schemaOf(ledgerTable)},
	}
	for _, table := range options.Tables {
		r.schemas = append(r.schemas, schemaOf(table))
	}
	return r, r.settle(ctx)
}

func formatInt(n int64) string { return strconv.FormatInt(n, 10) }

// path quotes the cluster's name for one of the pipeline's tables.
func (r *Executor) path(table string) string {
	return ws.Each(strings.Split(r.SchemaPrefix+table, "."), ".", r.name)
}

func (r *Executor) newCTE(fields []sql.Field, query string, reads ...*cte) *cte {
	r.serial++
	return &cte{serial: r.serial, fields: fields, query: query, reads: reads}
}

func (r *Executor) storedCTE(stored string, fields []sql.Field) *cte {
	c := r.newCTE(fields, r.selectAll(storeSchema+stored, fields))
	c.stored = stored
	return c
}

func (r *Executor) selectAll(table string, fields []sql.Field) string {
	return "SELECT " + r.reading(fields) + " FROM " + r.path(table)
}

// with writes the clause that defines the relations and all that they read.
func with(reads ...*cte) string {
	needed := map[int]*cte{}
	for reads = slices.Clone(reads); len(reads) > 0; reads = reads[1:] {
		if c := reads[0]; needed[c.serial] == nil {
			needed[c.serial], reads = c, append(reads, c.reads...)
		}
	}
	return "WITH " + ws.Each(slices.Sorted(maps.Keys(needed)), ", ", func(serial int) string {
		return needed[serial].name() + " AS (" + needed[serial].query + ")"
	}) + " "
}

// Describe implements executor.Executor.
func (r *Executor) Describe(ctx context.Context, table string) (*executor.StoredTable, error) {
	if versions := r.ledger.published[table]; len(versions) > 0 {
		newest := versions[0]
		state, err := executor.ParseState(table, newest.note)
		stored := &executor.StoredTable{
			Fields: newest.fields, RowCount: state.RowCount, Version: executor.Version{Stamp: state.Stamp},
			State:         state,
			IsUnpublished: !r.existing[r.SchemaPrefix+table],
		}
		if name := r.SchemaPrefix + storeSchema + newest.stored; !r.existing[name] {
			stored.Damage = fmt.Errorf("%s was stored as %s, which is gone", table, name)
		}
		r.relations[table] = r.storedCTE(newest.stored, newest.fields)
		return stored, err
	}
	if !r.existing[r.SchemaPrefix+table] {
		return nil, nil
	}
	described, err := r.Engine.Describe(ctx, r.SchemaPrefix+table)
	if errors.Is(err, lakehouse.ErrNoTable) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	fields, err := executor.ParseFields(described.Columns)
	r.relations[table] = r.newCTE(fields, "SELECT * FROM "+r.path(table))
	return &executor.StoredTable{Fields: fields}, err
}

// A binding resolves one query's tables, and lists the relations that it reads.
type binding struct {
	relations map[string]*cte
	reads     []*cte
}

func (b *binding) TableNames() []string { return slices.Sorted(maps.Keys(b.relations)) }

func (b *binding) Table(ref *sql.TableRef) (*sql.Table, error) {
	c := b.relations[ws.TableName(ref)]
	if c == nil {
		return nil, nil
	}
	if ref.AsOf != nil {
		return nil, sql.Errorf(sql.CodeUnsupported, ref.Pos, "%s has no earlier versions here", ws.TableName(ref))
	}
	b.reads = append(b.reads, c)
	return &sql.Table{Path: []string{c.name()}, Columns: c.fields}, nil
}

// print checks a query as the built-in engine would, which also gives its columns their types.
func (r *Executor) print(query *sql.Query) (*cte, error) {
	query.Timezone = r.Timezone
	tables := &binding{relations: r.relations}
	if err := resolver.Resolve(query, tables); err != nil {
		return nil, err
	}
	fields, err := engine.Describe(query)
	if err != nil {
		return nil, err
	}
	text, err := printer.Print(query, r.dialect)
	return r.newCTE(fields, text, tables.reads...), err
}

// Define implements executor.Executor.
func (r *Executor) Define(ctx context.Context, name string, query *sql.Query) (executor.Relation, error) {
	c, err := r.print(query)
	if err != nil {
		return executor.Relation{}, err
	}
	fields := c.fields
	c.fields = slices.Clone(fields)
	var places, items []string
	for i, unique := range resolver.DistinctNames(ws.NamesOf(fields)) {
		if r.spell(fields[i].Type) == "" {
			return executor.Relation{}, fmt.Errorf("the column %s is %s, which a pipeline cannot store on %s", unique,
				fields[i].Type, r.dialect)
		}
		c.fields[i].Name, places = unique, append(places, "c"+formatInt(int64(i)))
		items = append(items, r.cast(places[i], fields[i].Type)+" AS "+r.name(unique))
	}
	c.query = fmt.Sprintf("SELECT %s FROM (%s) AS q(%s)", strings.Join(items, ", "), c.query,
		strings.Join(places, ", "))
	if name == executor.InputRelation || isCostly(query) {
		if c, err = r.store(ctx, name, c); err != nil {
			return executor.Relation{}, err
		}
	}
	rows, err := r.put(ctx, name, c)
	return executor.Relation{Name: name, Fields: fields, RowCount: rows}, err
}

// isCostly picks out the generated queries that convert or rank rows.
func isCostly(query *sql.Query) (costly bool) {
	sql.Walk(query, func(node sql.Node) bool {
		call, ok := node.(*sql.Call)
		costly = costly || ok && call.Over != nil
		return !costly
	})
	return costly || len(query.With) > 0
}

// put names a relation and counts its rows.
func (r *Executor) put(ctx context.Context, name string, c *cte) (int64, error) {
	r.relations[name] = c
	rows, err := r.query(ctx, with(c)+"SELECT count(*) FROM "+c.name())
	if err != nil {
		return 0, err
	}
	return rows[0].Int(0), nil
}

// store makes a table of a relation, in the cluster's default format.
func (r *Executor) store(ctx context.Context, label string, c *cte) (*cte, error) {
	return r.storeBy(ctx, r.Engine.Exec, label, c)
}

func (r *Executor) storeBy(
	ctx context.Context, exec func(context.Context, string) error, label string, c *cte,
) (*cte, error) {
	if c.stored != "" {
		return c, nil
	}
	if err := r.createSchema(ctx, schemaOf(storeSchema)); err != nil {
		return nil, err
	}
	stored := fmt.Sprintf("%s_%d_%s", r.attempt, c.serial, plainLabel(label))
	r.existing[r.SchemaPrefix+storeSchema+stored] = true
	err := exec(ctx, fmt.Sprintf("CREATE TABLE %s AS %sSELECT %s FROM %s", r.path(storeSchema+stored), with(c),
		r.storing(c.fields), c.name()))
	return r.storedCTE(stored, c.fields), err
}

// plainLabel keeps of a name what any catalog takes, with no two underscores in a row.
func plainLabel(name string) string {
	return strings.Join(strings.FieldsFunc(name,
		func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "_")
}

// Number implements executor.Executor.
func (r *Executor) Number(ctx context.Context, name, from string) (err error) {
	source := r.relations[from]
	fields := append(slices.Clone(source.fields), sql.Field{Name: executor.RowColumn, Type: sql.TypeOf(sql.BigInt)})
	r.relations[name], err = r.store(ctx, name, r.newCTE(fields,
		fmt.Sprintf("SELECT *, %s AS %s FROM %s", r.number, executor.RowColumn, source.name()), source))
	return err
}

// Query implements executor.Executor.
func (r *Executor) Query(ctx context.Context, query *sql.Query) ([]ws.Row, error) {
	c, err := r.print(query)
	if err != nil {
		return nil, err
	}
	return r.query(ctx, with(c.reads...)+c.query)
}

func (r *Executor) query(ctx context.Context, text string) ([]ws.Row, error) {
	result, err := r.Engine.Query(ctx, text)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	return ws.Table(result.Batches).Rows(), nil
}

// Release has nothing to free: what a run stored and did not publish is dropped at its end.
func (r *Executor) Release(string) {}

// Close has nothing to free either.
func (r *Executor) Close() {}

// Wait implements executor.Executor. Writes are synchronous, and a cluster has no Delta versions.
func (r *Executor) Wait(context.Context) (map[string]int64, error) { return nil, nil }

// Maintain has nothing to do: Publish drops the versions that are not kept.
func (r *Executor) Maintain(context.Context) []error { return nil }

// Discard implements executor.Executor.
func (r *Executor) Discard(context.Context) {
	for _, e := range r.staged {
		if delete(r.relations, e.table); len(r.ledger.published[e.table]) > 0 {
			published := r.ledger.published[e.table][0]
			r.relations[e.table] = r.storedCTE(published.stored, published.fields)
		}
	}
	r.staged = nil
}

// Write stores the whole table anew, so that the published one is never changed.
func (r *Executor) Write(ctx context.Context, w executor.Write) error {
	if r.existing[r.SchemaPrefix+w.Table] && len(r.ledger.published[w.Table]) == 0 {
		return fmt.Errorf("%s already has a %s that the pipeline did not make; rename it, or set a schema prefix",
			r.dialect, r.SchemaPrefix+w.Table)
	}
	state, err := json.Marshal(w.State)
	if err != nil {
		return err
	}
	rows, err := r.selectResultingRows(w)
	if err == nil {
		rows, err = r.store(ctx, w.Table, rows)
	}
	if err != nil {
		return err
	}
	r.relations[w.Table] = rows
	r.staged = append(r.staged, entry{w.Table, rows.stored, rows.fields, w.Description, string(state)})
	return nil
}

func (r *Executor) selectResultingRows(w executor.Write) (*cte, error) {
	switch w.Mode {
	case executor.Replace:
		return r.relations[w.Rows.Name], nil
	case executor.StateOnly:
		return r.relations[w.Table], nil
	}
	query, err := ws.Parse(fmt.Sprintf("SELECT %s FROM %s WHERE NOT coalesce(%s, false) UNION ALL SELECT * FROM %s",
		ws.Align(r.relations[w.Table].fields, w.Rows.Fields), ws.Path(w.Table), cmp.Or(w.DeleteWhere,
			"false"), w.Rows.Name))
	if err != nil {
		return nil, err
	}
	return r.print(query)
}
