package cluster

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// A mockEngine records statements. It tracks which tables and views exist, and answers other queries from responses.
type mockEngine struct {
	t       *testing.T
	dialect string
	// responses holds the rows, with "|" between values, for the queries that contain each key.
	responses map[string][]string
	// failingText makes the statements that contain it fail, unless it is empty.
	failingText string

	mutex      sync.Mutex
	statements []string
	tables     map[string]bool // as schema.table
}

var (
	errInjected      = errors.New("injected failure")
	definitionSyntax = regexp.MustCompile(`^(CREATE|DROP) (?:OR REPLACE )?(?:TABLE|VIEW) (?:IF EXISTS )?(\S+)`)
	quoteRemover     = strings.NewReplacer(`"`, "", "`", "")
)

func (e *mockEngine) DialectName() string { return e.dialect }

func (e *mockEngine) Describe(context.Context, string) (*lakehouse.Table, error) {
	return &lakehouse.Table{Columns: []lakehouse.Column{
		{Name: "id", Type: "BIGINT"}, {Name: "region", Type: "VARCHAR"},
	}}, nil
}

func (e *mockEngine) record(statement string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.statements = append(e.statements, statement)
}

func (e *mockEngine) Exec(_ context.Context, statement string) error {
	e.record(statement)
	if e.failingText != "" && strings.Contains(quoteRemover.Replace(statement), e.failingText) {
		return errInjected
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if match := definitionSyntax.FindStringSubmatch(quoteRemover.Replace(statement)); match != nil {
		if delete(e.tables, match[2]); match[1] == "CREATE" {
			e.tables[match[2]] = true
		}
	}
	return nil
}

func (e *mockEngine) ExecWith(ctx context.Context, statement string, properties ...string) error {
	e.record("-- with the session properties " + strings.Join(properties, ", "))
	return e.Exec(ctx, statement)
}

func (e *mockEngine) Query(_ context.Context, query string) (*lakehouse.Result, error) {
	e.record(query)
	rows := e.findRows(quoteRemover.Replace(query))
	columns := "a varchar, b varchar, c varchar, d varchar, e varchar, f varchar, g varchar"
	for i, row := range rows {
		rows[i] += strings.Repeat("|", strings.Count(columns, ",")-strings.Count(row, "|"))
	}
	return &lakehouse.Result{Batches: wt.Table(e.t, columns, rows...)}, nil
}

func (e *mockEngine) findRows(query string) (rows []string) {
	for _, path := range slices.Sorted(maps.Keys(e.tables)) {
		schema, table, _ := strings.Cut(path, ".")
		switch {
		case query == "SHOW SCHEMAS":
			rows = append(rows, schema)
		case query == "SHOW TABLES IN "+schema && e.dialect == "trino":
			rows = append(rows, table)
		case query == "SHOW TABLES IN "+schema:
			rows = append(rows, schema+"|"+table)
		}
	}
	for text, response := range e.responses {
		if strings.Contains(query, text) {
			rows = append(rows, response...)
		}
	}
	return rows
}

// concurrentStatement matches the statements that the executor sends in parallel.
var concurrentStatement = regexp.MustCompile(`^(?:CREATE OR REPLACE|ALTER) (VIEW) |^DROP (TABLE) `)

// formatStatements returns the recorded statements, with those that were sent in parallel sorted.
func (e *mockEngine) formatStatements() string {
	getGroup := func(statement string) string {
		match := concurrentStatement.FindStringSubmatch(statement)
		if match == nil || strings.Contains(quoteRemover.Replace(statement), ledgerTable) {
			return ""
		}
		return match[1] + match[2]
	}
	for start, end := 0, 0; start < len(e.statements); start = end {
		group := getGroup(e.statements[start])
		for end++; group != "" && end < len(e.statements) && getGroup(e.statements[end]) == group; {
			end++
		}
		slices.Sort(e.statements[start:end])
	}
	return strings.Join(e.statements, "\n\n") + "\n"
}
