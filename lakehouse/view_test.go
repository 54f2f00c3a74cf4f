package lakehouse_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

type tableOptions = map[string]lakehouse.TableOptions

func TestEachViewReadsWithItsOwnOptions(t *testing.T) {
	f := newFixture(t)
	f.put("t.csv", "day,code\n01/02/2024,7\n")
	dayFirst, err := f.WithTableOptions(tableOptions{"T": {Types: map[string]string{"code": "text"}, File: lakehouse.FileOptions{DateOrder: "dmy"}}})
	require.NoError(t, err)
	monthFirst, err := dayFirst.WithTableOptions(tableOptions{"t": {File: lakehouse.FileOptions{DateOrder: "mdy"}}})
	require.NoError(t, err)
	doubles, err := dayFirst.WithTableOptions(tableOptions{"t": {Types: map[string]string{"CODE": "double"}}})
	require.NoError(t, err)

	const query = "SELECT day, code || '' FROM t"
	for range 2 {
		assert.Equal(t, "2024-02-01|7", rowsOf(t, dayFirst, query))
		assert.Equal(t, "2024-01-02|7", rowsOf(t, monthFirst, query))
		assert.Equal(t, "2024-02-01|7.0", rowsOf(t, doubles, query))
	}
	assert.Equal(t, "2024-01-02|7", rowsOf(t, monthFirst.Restrict(lakehouse.ShownTable{Name: "t", AllColumns: true}), query))
	table, err := monthFirst.Describe(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, "VARCHAR", table.Columns[1].Type)

	f.put("t.csv", "day,code\n03/04/2024,88\n")
	assert.Equal(t, "2024-04-03|88", rowsOf(t, dayFirst, query))
	assert.Equal(t, "2024-03-04|88", rowsOf(t, monthFirst, query))
}

func TestViewsShareWhatTheyReadAlike(t *testing.T) {
	f := newFixture(t)
	f.commit("t", numbers("n", 1), lakehouse.WriteOptions{})
	view, err := f.WithTableOptions(tableOptions{"t": {Types: map[string]string{"n": "bigint"}}})
	require.NoError(t, err)
	inLake, err := f.Describe(t.Context(), "t")
	require.NoError(t, err)
	inView, err := view.Describe(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, inLake.Revision, inView.Revision)
}

func TestAViewOfAViewShowsNoMore(t *testing.T) {
	f := newFixture(t)
	f.put("t.csv", "a,b,c\n1,2,3\n")
	f.put("u.csv", "a\n1\n")
	narrow := f.Restrict(lakehouse.ShownTable{Name: "t", Columns: []string{"a", "b"}})
	wider := narrow.Restrict(lakehouse.ShownTable{Name: "t", AllColumns: true}, lakehouse.ShownTable{Name: "u", AllColumns: true})
	assert.Equal(t, "1|2", rowsOf(t, wider, "SELECT * FROM t"))
	_, err := wider.Describe(t.Context(), "u")
	assert.ErrorIs(t, err, lakehouse.ErrNoTable)
	assert.Equal(t, "2", rowsOf(t, narrow.Restrict(lakehouse.ShownTable{Name: "t", Columns: []string{"B", "c"}}), "SELECT * FROM t"))
}
