package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runGuardCommand(t *testing.T, stdin string, args ...string) (string, error) {
	file := filepath.Join(t.TempDir(), "catalog.yml")
	require.NoError(t, os.WriteFile(file, []byte(`
tables: [{name: users, columns: [{name: id, type: int}, {name: email, pii: true}]}]
default_role: analyst
roles: [{name: analyst}, {name: self, row_filters: {users: "id = :id"}}]
`), 0o600))
	var out strings.Builder
	command := guardCommand()
	command.SilenceErrors, command.SilenceUsage = true, true
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&out)
	command.SetArgs(append(args, "--catalog", file))
	err := command.Execute()
	return out.String(), err
}

func TestGuardPrintsForARoleAndDialect(t *testing.T) {
	out, err := runGuardCommand(t, "select * from users", "--to", "postgres", "--role", "self", "--attr", "id=4", "--max-rows", "9")
	require.NoError(t, err)
	assert.Equal(t,
		`SELECT "users"."id" FROM (SELECT "users"."id" FROM "users" WHERE "users"."id" = 4) AS "users" LIMIT 10`+"\n",
		out)

	_, err = runGuardCommand(t, "", "select email from users")
	assert.ErrorContains(t, err, `no column "email"`)
}

func TestGuardAnswersEachLine(t *testing.T) {
	out, err := runGuardCommand(t, "\ufeff\"select 1 a\"\r\n\r\nselect 1\r\n\"drop table users\"", "--jsonl")
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	require.Len(t, lines, 3)
	assert.JSONEq(t, `{"allowed": true, "sql": "SELECT 1 AS \"a\" LIMIT 201", "reason": "", "max_rows": 200,
		"tables": [], "columns": [], "outputs": [{"name": "a", "lineage": []}]}`, lines[0])
	assert.Contains(t, lines[1], "not a JSON string")
	assert.JSONEq(t, `{"allowed": false, "sql": "", "code": "not_select", "line": 1, "column": 1,
		"reason": "1:1: DROP is not allowed; only a SELECT statement can run"}`, lines[2])
}
