// Package sqltest holds the SQL text tests, and what it takes to compare the engine's answers with
// another engine's.
package sqltest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// Configurations lists settings that may change the engine's speed, but never an answer.
var Configurations = []engine.Options{
	{},
	{Workers: 1, BatchRows: 1},
	{Workers: 4, BatchRows: 7},
	{Workers: 4, BatchRows: 1, NoCache: true},
	{Workers: 1, BatchRows: 7, NoRules: true},
	{Workers: 4, NoRules: true, NoCache: true},
	{Workers: 4, BatchRows: 2, ForceSpill: true},
	{Workers: 1, NoRules: true, ForceSpill: true},
}

// Rows is an answer, with each value as CAST to VARCHAR gives it.
type Rows struct {
	Types []string
	Cells [][]string
}

// A Database is an engine with named tables.
type Database struct {
	// Timezone is the session time zone of its queries. Instants in Rows are in UTC regardless.
	Timezone string

	engine *engine.Engine
	tables map[string]*engine.Table
	stored map[string]storedTable
}

// NewDatabase returns a Database without tables.
func NewDatabase(options engine.Options) *Database {
	return &Database{
		engine: engine.New(options), tables: map[string]*engine.Table{}, stored: map[string]storedTable{},
	}
}

// Reopen returns a Database with d's tables, other options and an empty cache.
func (d *Database) Reopen(options engine.Options) *Database {
	reopened := NewDatabase(options)
	for name, table := range d.stored {
		reopened.tables[name], reopened.stored[name] = reopened.engine.Open(table), table
	}
	return reopened
}

func (d *Database) run(ctx context.Context, query string) (*engine.Result, error) {
	q, err := parser.Parse(query, sql.DuckDB)
	if err != nil {
		return nil, err
	}
	q.Timezone = d.Timezone
	return d.engine.Query(ctx, q, d.tables)
}

// Create stores a query's rows as a table of several parts.
func (d *Database) Create(ctx context.Context, name, query string) error {
	result, err := d.run(ctx, query)
	if err != nil {
		return err
	}
	table := storedTable{schema: result.Schema}
	for _, batch := range result.Batches {
		for from, step := int64(0), batch.NumRows()/3+1; from < batch.NumRows(); from += step {
			if err := table.add(batch.NewSlice(from, min(from+step, batch.NumRows()))); err != nil {
				return err
			}
		}
	}
	d.tables[name], d.stored[name] = d.engine.Open(table), table
	return nil
}

// Query runs a query.
func (d *Database) Query(ctx context.Context, query string) (Rows, error) {
	result, err := d.run(ctx, query)
	if err != nil {
		return Rows{}, err
	}
	var rows Rows
	for _, field := range result.Schema.Fields() {
		spelling, _ := field.Metadata.GetValue(vector.TypeKey)
		rows.Types = append(rows.Types, spelling)
	}
	for _, batch := range result.Batches {
		cells := make([][]string, batch.NumRows())
		for _, column := range batch.Columns() {
			values, err := vector.FromArrow(nil, column)
			if err != nil {
				return Rows{}, err
			}
			for i := range cells {
				cells[i] = append(cells[i], scalar.Format(values, i))
			}
		}
		rows.Cells = append(rows.Cells, cells...)
	}
	return rows, nil
}

// Difference describes the first value in which got departs from r, or returns "". Floating-point
// numbers need only be close.
func (r Rows) Difference(got Rows, ordered bool) string {
	if len(got.Cells) != len(r.Cells) || len(got.Types) != len(r.Types) {
		return fmt.Sprintf("want %d rows of %d columns, got %d of %d", len(r.Cells), len(r.Types), len(got.Cells), len(got.Types))
	}
	if !ordered {
		r.Cells, got.Cells = r.sorted(r.Cells), r.sorted(got.Cells)
	}
	for i, want := range r.Cells {
		for column := range want {
			if r.compare(column, want[column], got.Cells[i][column]) != 0 {
				return fmt.Sprintf("row %d: want %q, got %q", i+1, want, got.Cells[i])
			}
		}
	}
	return ""
}

func (r Rows) sorted(cells [][]string) [][]string {
	return slices.SortedFunc(slices.Values(cells), func(x, y []string) int {
		for column := range x {
			if order := r.compare(column, x[column], y[column]); order != 0 {
				return order
			}
		}
		return 0
	})
}

var tolerances = map[string]float64{"DOUBLE": 1e-9, "FLOAT": 1e-6}

func (r Rows) compare(column int, x, y string) int {
	if x == y {
		return 0
	}
	tolerance := tolerances[r.Types[column]]
	if tolerance == 0 || x == "NULL" || y == "NULL" {
		return cmp.Or(vector.Bit(x == "NULL")-vector.Bit(y == "NULL"), strings.Compare(x, y))
	}
	left, right := parseFloat(x), parseFloat(y)
	if math.Abs(left-right) <= tolerance*max(1, min(math.Abs(left), math.Abs(right))) && !math.IsInf(left-right, 0) {
		return 0
	}
	return cmp.Compare(left, right)
}

func parseFloat(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}
