//go:build integration

package guarddb_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
)

// createPostgres returns a superuser's pool on a new database, and one whose role is bound by row-level security.
func createPostgres(t *testing.T, script string) (owner, reader *sql.DB) {
	config, err := pgx.ParseConfig(os.Getenv("TEST_POSTGRES_URL"))
	require.NoError(t, err)
	require.NotEmpty(t, os.Getenv("TEST_POSTGRES_URL"), "run .ci/integration postgres")
	server, name := stdlib.OpenDB(*config), fmt.Sprint("guarddb_", os.Getpid())
	_, err = server.Exec("CREATE DATABASE " + name)
	require.NoError(t, err)
	config.Database = name
	owner = stdlib.OpenDB(*config)
	reader = stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET ROLE pg_read_all_data")
		return err
	}))
	t.Cleanup(func() {
		owner.Close()
		reader.Close()
		_, err := server.Exec("DROP DATABASE " + name + " WITH (FORCE)")
		assert.NoError(t, err)
		server.Close()
	})
	_, err = owner.Exec(script)
	require.NoError(t, err)
	return owner, reader
}

func readTestdata(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

var firstTenant = guard.Identity{Role: "tenant", Attributes: map[string]string{"tenant": "1"}}

func newTenantGuard(t *testing.T, db *sql.DB, role guard.Role) *guard.Guard {
	tables, err := guarddb.Tables(t.Context(), db, guard.PostgreSQL, "public")
	require.NoError(t, err)
	role.Name = firstTenant.Role
	g, err := guard.New(guard.Policy{
		Dialect: guard.PostgreSQL, Tables: tables, Roles: []guard.Role{role}, MaxRows: 5000,
	})
	require.NoError(t, err)
	g, err = g.As(firstTenant)
	require.NoError(t, err)
	return g
}

// fetchReply returns the names and types of a query's columns, and then its rows, sorted.
func fetchReply(ctx context.Context, db *sql.DB, query string, args ...any) ([]string, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	header, values, targets := "", make([]sql.NullString, len(types)), make([]any, len(types))
	for i, columnType := range types {
		header, targets[i] = header+columnType.Name()+" "+columnType.DatabaseTypeName()+", ", &values[i]
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		lines = append(lines, fmt.Sprint(values))
	}
	slices.Sort(lines)
	return append([]string{header}, lines...), rows.Err()
}

func countBuffers(t *testing.T, db *sql.DB, query string, args []any) int {
	var text []byte
	require.NoError(t, db.QueryRow("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) "+query, args...).Scan(&text))
	var plans []struct {
		Plan struct {
			Hit  int `json:"Shared Hit Blocks"`
			Read int `json:"Shared Read Blocks"`
		}
	}
	require.NoError(t, json.Unmarshal(text, &plans))
	return plans[0].Plan.Hit + plans[0].Plan.Read
}

func describeParams(t *testing.T, db *sql.DB, query string) (typeOIDs []uint32) {
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.Raw(func(raw any) error {
		description, err := raw.(*stdlib.Conn).Conn().PgConn().Prepare(t.Context(), "", query, nil)
		if err == nil {
			typeOIDs = description.ParamOIDs
		}
		return err
	}))
	return typeOIDs
}

func TestPostgresGuardEqualsRowLevelSecurity(t *testing.T) {
	owner, reader := createPostgres(t, readTestdata(t, "postgres_schema.sql"))
	g := newTenantGuard(t, owner, guard.Role{
		RowFilters: map[string]string{"accounts": "tenant = :tenant", "tickets": "tenant = :tenant"},
		Grants:     []string{"plans", "plan_prices"},
	})
	for i, line := range strings.Split(readTestdata(t, "postgres_queries.sql"), "\n") {
		query, argText, hasArgs := strings.Cut(line, " -- ")
		if query == "" || strings.HasPrefix(query, "--") {
			continue
		}
		var args []any
		for arg := range strings.SplitSeq(argText, " | ") {
			if hasArgs {
				args = append(args, arg)
			}
		}
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			expected, err := fetchReply(t.Context(), reader, query, args...)
			require.NoError(t, err)
			verdict, err := g.Check(query)
			require.NoError(t, err)
			actual, err := fetchReply(t.Context(), owner, verdict.SQL, args...)
			require.NoError(t, err, verdict.SQL)
			require.Equal(t, expected[0], actual[0])
			require.Equal(t, expected[1:], actual[1:], verdict.SQL)
			assert.Equal(t, describeParams(t, reader, query), describeParams(t, owner, verdict.SQL), verdict.SQL)
			limit := 3*countBuffers(t, reader, query, args) + 20
			assert.LessOrEqual(t, countBuffers(t, owner, verdict.SQL, args), limit, verdict.SQL)
			again, err := g.Check(verdict.SQL)
			require.NoError(t, err)
			assert.Equal(t, verdict.SQL, again.SQL)
		})
	}
}

func TestPostgresTablesOmitsPartitions(t *testing.T) {
	owner, _ := createPostgres(t, readTestdata(t, "postgres_schema.sql"))
	tables, err := guarddb.Tables(t.Context(), owner, guard.PostgreSQL, "public")
	require.NoError(t, err)
	var names []string
	for _, table := range tables {
		names = append(names, strings.TrimPrefix(table.Name, "public."))
	}
	assert.Equal(t, []string{"accounts", "notes", "plan_prices", "plans", "replies", "tickets", "visits"}, names)
	assert.Equal(t, []string{"id"}, tables[0].PrimaryKey)
	assert.Contains(t, tables[0].Columns, guard.Column{Name: "rating", Type: "INTEGER"})
	assert.Contains(t, tables[5].Columns,
		guard.Column{Name: "history", NativeType: "public.ticket_state[]", Enum: true})

	g := newTenantGuard(t, owner, guard.Role{Hide: []string{"visits.token"}})
	for _, query := range []string{"SELECT token FROM visits_2025", "SELECT token FROM visits", "SELECT NULL::visits"} {
		_, err := g.Check(query)
		assert.IsType(t, &guard.Refusal{}, err, query)
	}
	verdict, err := g.Check("SELECT to_jsonb(v) FROM visits v WHERE id = 1")
	require.NoError(t, err)
	var row string
	require.NoError(t, owner.QueryRow(verdict.SQL).Scan(&row))
	assert.JSONEq(t, `{"id": 1, "tenant": 2, "day": "2025-01-02"}`, row)
}

func TestPostgresGroupsByKeyUnderMasks(t *testing.T) {
	owner, _ := createPostgres(t, readTestdata(t, "postgres_schema.sql"))
	db, err := guarddb.Open(owner, newTenantGuard(t, owner, guard.Role{
		Masks: map[string]string{"accounts.email": "left(email, 2)"},
	}), guarddb.Options{})
	require.NoError(t, err)
	defer db.Close()
	var email string
	var ticketCount int
	require.NoError(t, db.QueryRow(`SELECT a.email, count(*) FROM accounts a JOIN tickets t ON t.account_id = a.id
		WHERE a.id = ANY($1) GROUP BY a.id`, []int64{31}).Scan(&email, &ticketCount))
	assert.Equal(t, "U3", email)
	assert.Equal(t, 10, ticketCount)
}
