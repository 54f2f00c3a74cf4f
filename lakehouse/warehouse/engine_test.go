package warehouse_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

// A scripted server answers as a Trino would that has the tables gold.sales and gold.broken.
type scripted struct {
	last   string
	down   error
	closed bool
}

func (s *scripted) Query(_ context.Context, query string, _ int) (*lakehouse.Result, error) {
	switch {
	case s.down != nil:
		return nil, s.down
	case strings.Contains(query, "schemata"):
		return resultOf("name", arrow.BinaryTypes.String, `["gold", "information_schema"]`)
	case strings.Contains(query, "information_schema.tables"):
		return resultOf("name", arrow.BinaryTypes.String, `["sales", "broken", "a.b"]`)
	case strings.Contains(query, "current_schema"):
		return resultOf("name", arrow.BinaryTypes.String, `[null]`)
	case strings.Contains(query, "broken"):
		return nil, errors.New("its files are gone")
	case strings.HasSuffix(query, "LIMIT 0"):
		return resultOf("units", arrow.PrimitiveTypes.Int32, `[]`)
	case query != "SELECT 1":
		s.last = query
	}
	return resultOf("n", arrow.PrimitiveTypes.Int32, `[1]`)
}

func (s *scripted) Exec(context.Context, string) error { return s.down }

func (s *scripted) Close() error {
	s.closed = true
	return nil
}

func resultOf(name string, kind arrow.DataType, values string) (*lakehouse.Result, error) {
	column, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(values))
	if err != nil {
		return nil, err
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: kind, Nullable: true}}, nil)
	return &lakehouse.Result{Schema: schema, Batches: []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))}}, nil
}

func over(t *testing.T, server *scripted, options warehouse.Options) *warehouse.Engine {
	engine, err := warehouse.FromServer(server, guard.Trino, options)
	require.NoError(t, err)
	return engine
}

func TestOnlyListedTablesAreDescribed(t *testing.T) {
	engine := over(t, &scripted{}, warehouse.Options{})
	names, err := engine.Tables(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"gold.broken", "gold.sales"}, names)

	table, err := engine.Describe(t.Context(), "GOLD.Sales")
	require.NoError(t, err)
	assert.Equal(t, "gold.sales", table.Name)
	assert.Equal(t, []lakehouse.Column{{Name: "units", Type: "INTEGER"}}, table.Columns)
	for _, name := range []string{"", ".", "sales", "gold.", "gold.a.b", "other.gold.sales", "information_schema.sales"} {
		_, err := engine.Describe(t.Context(), name)
		assert.ErrorIs(t, err, lakehouse.ErrNoTable, name)
	}
}

func TestADescriptionLastsUntilARefreshOrAStatement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := over(t, &scripted{}, warehouse.Options{Refresh: time.Hour})
		revision := func() uint64 {
			table, err := engine.Describe(t.Context(), "gold.sales")
			require.NoError(t, err)
			return table.Revision
		}
		first := revision()
		time.Sleep(59 * time.Minute)
		assert.Equal(t, first, revision())
		time.Sleep(time.Minute)
		second := revision()
		assert.NotEqual(t, first, second)
		require.NoError(t, engine.Exec(t.Context(), "DELETE FROM gold.sales"))
		assert.NotEqual(t, second, revision())
	})
}

func TestNoErrorShowsThePassword(t *testing.T) {
	engine := over(t, &scripted{down: errors.New("refused p@ss word, p%40ss+word and p@ss%20word")}, warehouse.Options{Password: "p@ss word"})
	_, err := engine.Tables(t.Context())
	assert.EqualError(t, err, "Trino: refused ***, *** and ***")
	assert.NotContains(t, errors.Unwrap(err).Error(), "word")
	assert.EqualError(t, engine.Exec(t.Context(), "DROP TABLE t"), "Trino: refused ***, *** and ***")
}

func TestBadOptionsAreRefusedAndCloseTheServer(t *testing.T) {
	for dialect, options := range map[guard.Dialect]warehouse.Options{guard.MySQL: {}, "oracle": {}, guard.Trino: {MaxBytes: -1}} {
		server := &scripted{}
		_, err := warehouse.FromServer(server, dialect, options)
		assert.Error(t, err, dialect)
		assert.True(t, server.closed)
	}
}

func TestAnAgentTranslatesByTheServersTypes(t *testing.T) {
	shown, err := catalog.Parse([]byte(`tables:
  - {name: gold.sales, columns: [{name: units}]}
  - {name: gold.broken, columns: [{name: id}]}
  - {name: gold.missing, columns: [{name: id}]}`))
	require.NoError(t, err)
	server := &scripted{down: errors.New("no route")}
	a, err := agent.New(over(t, server, warehouse.Options{}), agent.Options{Catalog: shown})
	require.NoError(t, err)

	const query = "SELECT units // 2 || 'x' AS n FROM gold.sales"
	_, err = a.RunSQL(t.Context(), query)
	require.EqualError(t, err, "Trino: no route")

	server.down = nil
	_, err = a.RunSQL(t.Context(), query)
	require.NoError(t, err)
	assert.Equal(t, `SELECT CAST("sales"."units" / 2 AS VARCHAR) || 'x' AS "n" FROM "gold"."sales" LIMIT 201`, server.last)
}
