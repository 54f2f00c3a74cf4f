//go:build integration

package differential

import (
	"context"
	dbsql "database/sql"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/sqltest"
)

// A peer is a DuckDB database in memory.
type peer struct{ db *dbsql.DB }

func newPeer(t *testing.T) peer {
	db, err := dbsql.Open("duckdb", "?threads=1&autoinstall_known_extensions=false")
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	p := peer{db}
	p.exec(t, "SET GLOBAL TimeZone = 'UTC'")
	p.exec(t, "SET GLOBAL error_on_division_by_zero = false")
	return p
}

func (p peer) exec(t *testing.T, statement string) {
	_, err := p.db.ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

func (p peer) create(t *testing.T, name, query string) {
	p.exec(t, "CREATE TABLE "+name+" AS "+query)
}

func (p peer) query(ctx context.Context, query string) (rows sqltest.Rows, err error) {
	description, err := p.cells(ctx, "DESCRIBE "+query)
	if err != nil {
		return rows, err
	}
	for _, column := range description {
		rows.Types = append(rows.Types, column[1])
	}
	rows.Cells, err = p.cells(ctx, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
	return rows, err
}

// queryUnoptimized is query with DuckDB's optimizer off. It fails if that takes longer than queryTimeout.
func (p peer) queryUnoptimized(t *testing.T, query string) (sqltest.Rows, error) {
	p.exec(t, "PRAGMA disable_optimizer")
	defer p.exec(t, "PRAGMA enable_optimizer")
	ctx, cancel := context.WithTimeout(t.Context(), queryTimeout)
	defer cancel()
	return p.query(ctx, query)
}

func (p peer) cells(ctx context.Context, query string) (cells [][]string, err error) {
	rows, err := p.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]dbsql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]string, len(values))
		for i, value := range values {
			if row[i] = value.String; !value.Valid {
				row[i] = "NULL"
			}
		}
		cells = append(cells, row)
	}
	return cells, rows.Err()
}

// changedInDuckDB2 finds the cases to which DuckDB 2.0 gives another outcome than 1.5, whose outcome
// is ours. docs/sql.md lists them.
var changedInDuckDB2 = regexp.MustCompile(strings.Join([]string{
	`^SELECT (sqrt\(-1\)|ln\(0\)|log\(1, 2\)|'abc' ~ 'b'|-\(\(-128\)::TINYINT\)|\d{39,})$`,
	`^SELECT (1::DECIMAL\(18,2\) \+ 1::DECIMAL\(18,4\)|9{16}\.99 \+ 0\.01)$`,
	`avg\(hired\)`,
}, "|"))

// A failure prints DuckDB's rows in the form that the file needs.
func TestTextFilesHoldDuckDBsOutcomes(t *testing.T) {
	files, err := sqltest.ReadFiles("../../engine/sqltest/testdata")
	require.NoError(t, err)
	for name, cases := range files {
		duck := newPeer(t)
		for _, c := range cases {
			if c.Table != "" {
				duck.create(t, c.Table, c.Query)
				continue
			}
			if c.Own || changedInDuckDB2.MatchString(c.Query) {
				continue
			}
			got, err := duck.query(t.Context(), c.Query)
			agrees := err != nil && c.Error != "" ||
				err == nil && slices.Equal(got.Types, c.Want.Types) && got.Difference(c.Want, c.Ordered()) == ""
			if !agrees {
				t.Errorf("%s:%d: %s\nDuckDB gives (error: %v)\n%s", name, c.Line, c.Query, err, got)
			}
		}
	}
}
