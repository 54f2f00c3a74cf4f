// Package executor is the contract between a pipeline's logic and the system that runs its queries and stores its
// tables.
package executor

import (
	"context"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/files/text"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/store"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// An Executor receives all of a pipeline's logic as query trees; only counts and a few examples come back.
//
// A query may name a relation that Define or Load made, or a table that Describe was called for. A table is read as
// this run last wrote it, or else as published. No other reader sees a write before Publish.
type Executor interface {
	// Describe returns a table as it was published when the run began, or nil if there is none.
	Describe(ctx context.Context, table string) (*StoredTable, error)
	// Load makes a relation of raw files: their columns as text, matched by name, then the lineage columns.
	// It also describes each file.
	Load(ctx context.Context, name string, raw RawFiles) (Relation, []FileContent, error)
	// Define makes a relation of a query's rows, replacing any of that name.
	Define(ctx context.Context, name string, query *sql.Query) (Relation, error)
	// Number makes a relation of another's rows with RowColumn added, a BIGINT that differs for each.
	Number(ctx context.Context, name, from string) error
	// Query runs a query with a small result.
	Query(ctx context.Context, query *sql.Query) ([]ws.Row, error)
	// Release says that the run is done with a relation or table.
	Release(name string)
	// Write changes a table, at most once between calls of Discard. It may return early and leave its error to Wait.
	Write(ctx context.Context, w Write) error
	// Wait ends the writes begun so far, and returns the version that each table will have.
	Wait(ctx context.Context) (map[string]int64, error)
	// Discard undoes all writes.
	Discard(ctx context.Context)
	// Publish shows the writes to all readers at once. succeeded is false for a run that only records its failure.
	Publish(ctx context.Context, run int64, succeeded bool) error
	// Maintain compacts the pipeline's tables and applies their retention, after Publish.
	Maintain(ctx context.Context) []error
	// Close releases all relations.
	Close()
}

// A Differ is an Executor that can compare a table with an earlier version.
type Differ interface {
	// Diff defines relations with names that start with prefix. It returns nil if the version is no longer stored.
	Diff(ctx context.Context, table, prefix string, since Version) (*Diff, error)
}

// A Diff describes a change of a table: its rows now are Previous without Removed, plus Added. The unit is the data
// file, so Removed and Added may share rows.
type Diff struct{ Previous, Removed, Added Relation }

// A Relation is a named set of rows that lasts for one run.
type Relation struct {
	Name     string
	Fields   []sql.Field
	RowCount int64
}

// A Version identifies the rows of a table.
type Version struct {
	// Stamp differs whenever the rows may. It is "" if that cannot be known, as for a CSV file.
	Stamp string `json:"stamp"`
	// Number is the Delta version, where there is one.
	Number int64 `json:"version"`
}

// A StoredTable describes a table at the start of a run.
type StoredTable struct {
	Fields   []sql.Field
	RowCount int64
	Version  Version
	// State is what the pipeline's last write recorded. Its Format is 0 if there is none.
	State State
	// IsEdited reports that another tool changed the rows after that write.
	IsEdited bool
	// IsUnpublished reports that queries do not see the table, though it is complete.
	IsUnpublished bool
	// Damage is not nil if the rows cannot be read. The table can only be replaced.
	Damage error
}

// A WriteMode says what becomes of a table's rows.
type WriteMode uint8

// The modes.
const (
	Replace   WriteMode = iota // the relation replaces the rows and the schema
	Append                     // the relation is added, with any new columns
	StateOnly                  // the rows stay
)

// A Write is one atomic change of a table and its state.
type Write struct {
	Table       string
	Mode        WriteMode
	Rows        Relation
	Description string
	State       State
	// DeleteWhere is a SQL condition on the rows that an Append removes, or "". With a Differ it may read RowColumn,
	// as Number defines it for the table.
	DeleteWhere string
	// UntypedColumns are the text columns of a derived table that come from raw files without a declared type.
	UntypedColumns []string
}

// RawFiles are the files of one load.
type RawFiles struct {
	Store   store.Store
	Files   []RawFile
	Options text.Options
	Namer   *ColumnNamer
	Run     int64
	Time    time.Time
}

// A RawFile names a file.
type RawFile struct {
	Name string // in the store
	Path string // from the lake's directory, as in FileColumn
}

// FileContent describes what was loaded from a file.
type FileContent struct {
	Columns  []string
	RowCount int64
}

const (
	// RowColumn is the column that Number adds.
	RowColumn = "_row"
	// InputRelation holds the rows of a step's from or sql.
	InputRelation = "_input"
)
