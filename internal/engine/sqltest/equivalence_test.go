package sqltest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
)

const equivalenceTable = `SELECT i AS id, i // 700 AS period, i * 7919 % 13 AS small, i * 7919 % 9001 * 1000003 AS sparse,
  CASE WHEN i % 11 > 0 THEN i * 31 % 500 END AS optional, 'text ' || i * 7919 % 4001 AS label,
  CASE i % 97 WHEN 0 THEN 'NaN'::DOUBLE WHEN 1 THEN NULL ELSE i * 37 % 1000 / 8 - 50 END AS score,
  9223372036854775807 - i % 3 AS huge FROM range(12000) r(i)`

// equivalentQueries pairs a query that takes a specialized path with one that cannot.
var equivalentQueries = map[string][2]string{
	"summaries of packed integers": {
		"SELECT period, sum(small), avg(small), min(id), max(id), sum(huge), max(score), min(score) FROM t GROUP BY 1",
		"SELECT period + small * 0, sum(small + id - id), avg(small + id - id), min(id + small - small), " +
			"max(id + small - small), " +
			"sum(huge::HUGEINT), last(score ORDER BY score NULLS FIRST), first(score ORDER BY score) FROM t " +
			"GROUP BY 1",
	},
	"eager aggregation": {
		"SELECT sum(optional + 1), avg(optional * 0.5), count(optional), count(*), max(optional - 3), " +
			"sum(optional::DOUBLE) FILTER (WHERE optional > 9) FROM t",
		"SELECT sum(optional + 1), avg(optional * 0.5), count(optional), count(id), max(optional - 3), " +
			"sum(optional::DOUBLE) FILTER (WHERE optional > 9) FROM t",
	},
	"partitioned aggregation": {
		"SELECT sparse + id % 2 k, label || '' l, count(*), sum(optional) FILTER (WHERE small > 3), median(small), " +
			"count(DISTINCT small), string_agg(label, '' ORDER BY id) FROM t GROUP BY 1, 2",
		"SELECT k, l, n, s, m, d, a FROM (SELECT sparse + id % 2 k, label || '' l, count(*) n, " +
			"sum(optional) FILTER (WHERE small > 3) s, median(small) m, count(DISTINCT small) d, " +
			"string_agg(label, '' ORDER BY id) a FROM t GROUP BY GROUPING SETS ((1, 2), ())) WHERE k IS NOT NULL",
	},
	"top-N by zone map": {
		"SELECT id FROM t WHERE small > 2 ORDER BY period DESC, score DESC NULLS FIRST, label, id LIMIT 9",
		"SELECT id FROM t WHERE small > 2 " +
			"QUALIFY 9 - row_number() OVER (ORDER BY period DESC, score DESC NULLS FIRST, label, id) >= 0",
	},
	"top-N for each partition": {
		"SELECT id FROM t QUALIFY rank() OVER (PARTITION BY small, period ORDER BY score DESC) <= 3",
		"SELECT id FROM t QUALIFY rank() OVER (PARTITION BY small, period ORDER BY score DESC) + 0 <= 3",
	},
	"top-N for each partition by text": {
		"SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY optional ORDER BY substr(label, 6), id) = 2",
		"SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY optional ORDER BY substr(label, 6), id) + 0 = 2",
	},
	"band join": {
		"SELECT a.id, count(b.id) FROM (FROM t WHERE id < 400) a LEFT JOIN (FROM t WHERE id % 60 = 1) b " +
			"ON a.score BETWEEN b.score AND b.optional::DOUBLE GROUP BY 1",
		"SELECT a.id, count(b.id) FROM (FROM t WHERE id < 400) a LEFT JOIN (FROM t WHERE id % 60 = 1) b " +
			"ON coalesce(a.score BETWEEN b.score AND b.optional::DOUBLE, false) GROUP BY 1",
	},
	"semi-join reduction through a union": {
		"SELECT count(*), sum(u.id) FROM (SELECT id, optional k FROM t UNION ALL SELECT id, small FROM t) u " +
			"JOIN (SELECT optional k FROM t WHERE id < 30) d USING (k)",
		"SELECT count(*), sum(u.id) FROM (SELECT id, optional k FROM t UNION ALL SELECT id, small FROM t) u " +
			"JOIN (SELECT optional k FROM t WHERE id < 30) d ON u.k + 0 = d.k",
	},
	"first and last by one key": {
		"SELECT small, first(id ORDER BY optional DESC NULLS FIRST), last(id ORDER BY score), " +
			"last(label ORDER BY period), " +
			"first(id ORDER BY label DESC), last(optional ORDER BY period DESC) FROM t GROUP BY 1",
		"SELECT small, first(id ORDER BY optional DESC NULLS FIRST, id), last(id ORDER BY score, id), " +
			"last(label ORDER BY period, id), first(id ORDER BY label DESC, id), " +
			"last(optional ORDER BY period DESC, id) FROM t GROUP BY 1",
	},
	"expanded distinct aggregates": {
		"SELECT period, count(DISTINCT score + small), sum(DISTINCT optional + small) FROM t GROUP BY 1",
		"SELECT period, count(DISTINCT score + small), sum(DISTINCT optional + small) FILTER (WHERE id >= 0) FROM t " +
			"GROUP BY 1",
	},
	"distinct rows": {
		"SELECT period, count(DISTINCT (optional, small)) FROM t GROUP BY 1",
		"SELECT period, count(*) FROM (SELECT DISTINCT period, optional, small FROM t) GROUP BY 1",
	},
}

func TestSpecializedPathsAgreeWithGeneralOnes(t *testing.T) {
	base := NewDatabase(engine.Options{})
	require.NoError(t, base.Create(t.Context(), "t", equivalenceTable))
	for name, queries := range equivalentQueries {
		t.Run(name, func(t *testing.T) {
			expected, err := base.Query(t.Context(), queries[1])
			require.NoError(t, err)
			require.NotEmpty(t, expected.Cells)
			for _, options := range []engine.Options{{}, {Workers: 3, BatchRows: 16}} {
				db := base.Reopen(options)
				for range 2 { // the second run finds the columns cached
					actual, err := db.Query(t.Context(), queries[0])
					require.NoError(t, err)
					assert.Empty(t, expected.Difference(actual, false), "under %+v", options)
				}
			}
		})
	}
}
