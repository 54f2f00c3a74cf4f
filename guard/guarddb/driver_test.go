package guarddb_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
)

func TestOpenTakesTheIdentityFromTheContext(t *testing.T) {
	inner, _ := open(t, guarddb.Options{})
	tables, err := guarddb.Tables(t.Context(), inner, guard.SQLite, "main")
	require.NoError(t, err)
	g, err := guard.New(guard.Policy{Dialect: guard.SQLite, Tables: tables, MaxRows: 1, Roles: []guard.Role{
		{Name: "reader", RowFilters: map[string]string{"days": "d IN (:days)"}},
		{Name: "parser", Masks: map[string]string{"days.note": "CAST(y AS DOUBLE)"}},
	}})
	require.NoError(t, err)
	var events []guarddb.Event
	db, err := guarddb.Open(
		inner,
		g,
		guarddb.Options{Audit: func(_ context.Context, e guarddb.Event) { events = append(events, e) }},
	)
	require.NoError(t, err)
	defer db.Close()
	withDays := func(days ...string) context.Context {
		return guarddb.WithIdentity(t.Context(),
			guard.Identity{Role: "reader", Lists: map[string][]string{"days": days}})
	}

	statement, err := db.Prepare("SELECT note FROM days WHERE y = ? ORDER BY d LIMIT ?")
	require.NoError(t, err)
	defer statement.Close()
	var note string
	for day, expected := range map[string]string{"1": "first", "2": "second"} {
		require.NoError(t, statement.QueryRowContext(withDays(day), 1, 9).Scan(&note))
		assert.Equal(t, expected, note)
	}
	assert.ErrorAs(t, statement.QueryRow(1, 9).Scan(&note), new(*guard.Refusal))

	rows, err := statement.QueryContext(withDays("1", "2"), 1, 9)
	require.NoError(t, err)
	assert.True(t, rows.Next())
	assert.False(t, rows.Next())
	assert.ErrorIs(t, rows.Err(), guarddb.ErrResultTooLarge)

	_, err = db.ExecContext(withDays("1"), "DELETE FROM days")
	assert.ErrorAs(t, err, new(*guard.Refusal))
	parser := guarddb.WithIdentity(t.Context(), guard.Identity{Role: "parser"})
	assert.ErrorIs(t, db.QueryRowContext(parser, "SELECT json('x') FROM days").Scan(&note), guarddb.ErrRedacted)
	require.Len(t, events, 6)
	assert.ErrorContains(t, events[5].Err, "JSON")
	_, err = inner.Exec("DELETE FROM days")
	assert.NoError(t, err, "the pool's only connection is free and writable")
}
