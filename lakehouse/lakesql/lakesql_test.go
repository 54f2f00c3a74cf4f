package lakesql_test

import (
	"database/sql"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/lakesql"
	"github.com/lakecopilot/lakecopilot/lakehouse/records"
)

func TestDriverReadsADirectory(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "towns.csv"),
		[]byte("name,size\nPune,7\nOslo,1\n"), 0o600))
	db, err := sql.Open("lakehouse", directory)
	require.NoError(t, err)
	defer db.Close()

	var total int
	require.NoError(
		t,
		db.QueryRow("SELECT sum(size) FROM towns WHERE name = ANY(?)", []string{"Pune", "x' OR true"}).Scan(&total),
	)
	assert.Equal(t, 7, total)
	var name string
	require.NoError(t, db.QueryRow("SELECT name FROM towns ORDER BY :key, size LIMIT :count",
		sql.Named("key", 2), sql.Named("count", 1)).Scan(&name))
	assert.Equal(t, "Oslo", name)

	_, err = db.Exec("DELETE FROM towns")
	assert.ErrorContains(t, err, "read-only")
	err = db.QueryRow("SELECT 1 FROM town").Scan(&total)
	assert.ErrorIs(t, err, lakehouse.ErrNoTable)
	assert.ErrorAs(t, err, new(*lakehouse.QueryError))
	assert.ErrorContains(t, db.QueryRow("SELECT ?, ?", 1).Scan(), "1:11: this placeholder has no value")
	assert.ErrorContains(t, db.QueryRow("SELECT ?", 1, 2).Scan(), "argument 2 has no placeholder")
}

func openInMemory(t *testing.T) *lakehouse.Lake {
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{NoRoots: true})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	return lake
}

func TestArgumentsRoundTrip(t *testing.T) {
	db := lakesql.OpenDB(openInMemory(t))
	defer db.Close()
	for _, value := range []any{
		nil, true, int64(math.MinInt64), 0.1, math.Inf(-1), "it's \x00 é", []byte{0, '\\', 255},
		time.Date(2025, 3, 1, 2, 3, 4, 5000, time.UTC),
	} {
		var actual any
		require.NoError(t, db.QueryRow("SELECT $1", value).Scan(&actual), value)
		assert.Equal(t, value, actual)
	}
	var isEqual bool
	require.NoError(t, db.QueryRow("SELECT ? = INTERVAL 36 HOUR", 36*time.Hour).Scan(&isEqual))
	assert.True(t, isEqual)
}

func TestRegisteredTablesFollowViews(t *testing.T) {
	lake := openInMemory(t)
	batches, err := records.FromStructs([]struct{ ID, Secret int }{{1, 2}})
	require.NoError(t, err)
	require.NoError(t, lake.Register("app.Users", batches...))
	names, err := lake.Tables(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"app.Users"}, names)

	result, err := lake.Restrict(lakehouse.ShownTable{Name: "app.users", Columns: []string{"id"}}).
		Query(t.Context(), "FROM app.users")
	require.NoError(t, err)
	assert.Equal(t, 1, result.Schema.NumFields())
	_, err = lake.Restrict().Query(t.Context(), "FROM app.users")
	assert.ErrorIs(t, err, lakehouse.ErrNoTable)
	assert.ErrorContains(t, lake.Write(t.Context(), "other", batches, lakehouse.WriteOptions{}), "no root")

	lake.Unregister("APP.users")
	_, err = lake.Query(t.Context(), "FROM app.users")
	assert.ErrorIs(t, err, lakehouse.ErrNoTable)
}
