//go:build integration

package loading

import (
	"context"
	"database/sql"
	_ "embed"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/shop"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

var scale = flag.Int("scale", 1, "the size of the demo shop")

//go:embed shop.sql
var silverSQL string

func openDuckDB(tb testing.TB) *sql.DB {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	require.NoError(tb, err)
	db.SetMaxOpenConns(1)
	tb.Cleanup(func() { db.Close() })
	return db
}

func execute(tb testing.TB, db *sql.DB, format string, args ...any) {
	_, err := db.Exec(fmt.Sprintf(format, args...))
	require.NoError(tb, err)
}

func count(tb testing.TB, db *sql.DB, query string) (n int64) {
	require.NoError(tb, db.QueryRow(query).Scan(&n))
	return n
}

func generate(tb testing.TB) (dir string, config *pipeline.Config) {
	dir = tb.TempDir()
	_, err := shop.Generate(context.Background(), dir, shop.Options{Scale: *scale})
	require.NoError(tb, err)
	config, err = pipeline.Load(filepath.Join(dir, "pipeline.yml"))
	require.NoError(tb, err)
	return dir, config
}

// loadOurs runs the pipeline into a new lake, and returns its folder.
func loadOurs(tb testing.TB, dir string, config *pipeline.Config) string {
	root := tb.TempDir()
	lake, err := lakehouse.Open(context.Background(), lakehouse.Options{Roots: []string{root}})
	require.NoError(tb, err)
	defer lake.Close()
	_, err = pipeline.Run(context.Background(), dir, config, pipeline.Options{Lake: lake})
	require.NoError(tb, err)
	return root
}

var (
	loaded = strings.Fields(`bronze.customers bronze.products bronze.orders bronze.order_items quarantine.orders quarantine.order_items
		silver.customers silver.customer_history silver.products silver.orders silver.order_items`)
	modelled = strings.Fields(`gold.dim_customer gold.dim_product gold.dim_date gold.fact_sales
		gold.agg_daily_sales gold.agg_monthly_category_sales gold.agg_monthly_city_sales`)
)

// loadDuckDB builds the same tables in memory, gold from the pipeline's own SQL, and saves each as Parquet.
func loadDuckDB(tb testing.TB, dir string, config *pipeline.Config) *sql.DB {
	db, out := openDuckDB(tb), tb.TempDir()
	execute(tb, db, "%s", strings.ReplaceAll(silverSQL, "LAKE", dir))
	for _, table := range modelled {
		execute(tb, db, "CREATE TABLE %s AS %s", table, config.Tables[table].SQL)
	}
	for _, table := range append(loaded, modelled...) {
		execute(tb, db, "COPY %[1]s TO '%[2]s/%[1]s.parquet'", table, out)
	}
	return db
}

func TestThePipelineAgreesWithDuckDB(t *testing.T) {
	dir, config := generate(t)
	root, db := loadOurs(t, dir, config), loadDuckDB(t, dir, config)
	for _, table := range append(loaded, modelled...) {
		ours := fmt.Sprintf("'%s/%s/*.parquet'", root, strings.Replace(table, ".", "/", 1))
		require.Equal(t, count(t, db, "SELECT count(*) FROM "+table), count(t, db, "SELECT count(*) FROM "+ours), table)
		if strings.HasPrefix(table, "gold.") { // the two hash their surrogate keys differently
			const columns = "SELECT COLUMNS(lambda c: c <> 'customer_sk') FROM "
			require.Zero(t, count(t, db, "SELECT count(*) FROM ("+columns+table+" EXCEPT ALL "+columns+ours+")"), table)
		}
	}
}

func BenchmarkPipeline(b *testing.B) {
	dir, config := generate(b)
	b.Run("lakecopilot", func(b *testing.B) {
		for b.Loop() {
			loadOurs(b, dir, config)
		}
	})
	b.Run("duckdb", func(b *testing.B) {
		for b.Loop() {
			loadDuckDB(b, dir, config).Close()
		}
	})
}
