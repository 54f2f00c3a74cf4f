//go:build integration

package loading

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

const (
	ordersSQL = `SELECT i AS order_id, DATE '2024-01-01' + (hash(i, 1) %% 731)::INT AS ordered_on,
		'C' || hash(i, 2) %% 400000 AS customer, 'City ' || hash(i, 3) %% 30 AS city,
		['UPI', 'Credit Card', 'Wallet'][1 + (hash(i, 4) %% 3)::INT] AS payment, 1 + hash(i, 5) %% 4 AS quantity,
		(hash(i, 6) %% 2000000 / 100)::DECIMAL(12, 2) AS amount FROM range(%d) t(i)`
	groupedSumSQL = `SELECT round(max(total))::BIGINT FROM (SELECT city, sum(amount) AS total FROM %s GROUP BY 1)`
)

// BenchmarkTextScan times one grouped sum over a file of about 175 MB. Each run opens the file anew, so it includes
// dialect detection and type inference.
func BenchmarkTextScan(b *testing.B) {
	for extension, rowCount := range map[string]int{"csv": 3_400_000, "jsonl": 1_300_000} {
		b.Run(extension, func(b *testing.B) {
			root, db := b.TempDir(), openDuckDB(b)
			path := filepath.Join(root, "orders."+extension)
			execute(b, db, "COPY (%s) TO '%s'", fmt.Sprintf(ordersSQL, rowCount), path)
			info, err := os.Stat(path)
			require.NoError(b, err)
			peerQuery := fmt.Sprintf(groupedSumSQL, "'"+path+"'")
			expected := count(b, db, peerQuery)
			b.Run("lakecopilot", func(b *testing.B) {
				b.SetBytes(info.Size())
				for b.Loop() {
					lake, err := lakehouse.Open(b.Context(), lakehouse.Options{Roots: []string{root}})
					require.NoError(b, err)
					result, err := lake.Query(b.Context(), fmt.Sprintf(groupedSumSQL, "orders"))
					require.NoError(b, err)
					require.InDelta(b, expected, result.Batches[0].Column(0).GetOneForMarshal(0), 1)
					require.NoError(b, lake.Close())
				}
			})
			b.Run("duckdb", func(b *testing.B) {
				b.SetBytes(info.Size())
				for b.Loop() {
					count(b, db, peerQuery)
				}
			})
		})
	}
}
