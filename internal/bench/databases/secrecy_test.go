//go:build integration

package databases_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// randomQuery reads shops and sales in many shapes, often through abs(n), which fails on some hidden
// rows. Now and then it names what is hidden or masked, or fails on every row.
func randomQuery(r *rand.Rand) string {
	table := func() string {
		if r.IntN(30) == 0 {
			return "wages"
		}
		return oneOf(r, "shops", "sales")
	}
	value := func(alias string) string {
		if r.IntN(25) == 0 {
			return oneOf(r, "length(secret)", "length(phone)", "abs("+poison+" + 0 * length(region))")
		}
		return strings.ReplaceAll(oneOf(r, "@.id", "@.n", "abs(@.n)", "abs(@.n)", "coalesce(abs(@.n), 1)", "@.id % 3"), "@", alias)
	}
	condition := func(alias string) string {
		return fmt.Sprintf("%s %s %d", value(alias), oneOf(r, "=", "<", ">", "<>"), r.IntN(7))
	}
	leakproof := func(alias string) string {
		return strings.ReplaceAll(oneOf(r, "@.id = 3", "@.id in (2, 10, 11)", "@.id between 1 and 30", "@.n < 0",
			"@.n is null"), "@", alias)
	}
	switch r.IntN(13) {
	case 8:
		return fmt.Sprintf("select id, %s from %s a where %s order by id desc limit 3", value("a"), table(),
			leakproof("a"))
	case 9:
		return fmt.Sprintf("select id from %s a where %s and %s", table(), leakproof("a"), condition("a"))
	case 10:
		return fmt.Sprintf("select a.id, %s from %s a %s join %s b on a.n = b.n and %s where %s",
			value("b"), table(), oneOf(r, "", "left", "right"), table(), leakproof("b"),
			oneOf(r, leakproof("a"), condition("b")))
	case 11:
		return fmt.Sprintf("select id from %s a where %s order by coalesce(%s, 0), id limit 3", table(),
			leakproof("a"), value("a"))
	case 12:
		return fmt.Sprintf("select id, (select count(*) from %s b where b.n = a.n and %s) from %s a where %s",
			table(), oneOf(r, leakproof("b"), condition("b")), table(), leakproof("a"))
	case 0:
		return fmt.Sprintf("select * from %s a where %s %s %s", table(), condition("a"), oneOf(r, "and", "or", "and not"), condition("a"))
	case 1:
		return fmt.Sprintf("select a.id, b.id from %s a %s join %s b on %s = %s where %s", table(), oneOf(r, "", "left", "right"), table(), value("a"), value("b"), condition("a"))
	case 2:
		return fmt.Sprintf("select %s, count(*), sum(%s) from %s a group by 1 having max(%s) > 0", value("a"), value("a"), table(), value("a"))
	case 3:
		return fmt.Sprintf("select id from %s a where %s exists (select 1 from %s b where %s = %s and %s)", table(), oneOf(r, "", "not"), table(), value("a"), value("b"), condition("b"))
	case 4:
		return fmt.Sprintf("select id, (select max(%s) from %s b where %s) from %s a", value("b"), table(), condition("b"), table())
	case 5:
		return fmt.Sprintf("select * from (select id, n from %s union all select id, n from %s) a where %s", table(), table(), condition("a"))
	case 6:
		return fmt.Sprintf("with shops as (select 1 as id, 'North' as region) select id, rank() over (order by %s) from sales a where %s", value("a"), condition("a"))
	}
	return fmt.Sprintf("select count(*) from %s a natural join %s b where %s", table(), table(), condition("b"))
}

// northFilters keep the same rows. A planner would rather run either after a query's cheaper conditions.
var northFilters = []string{
	"lower(upper(lower(trim(region)))) = :region",
	"EXISTS (SELECT 1 FROM shops s WHERE s.id = shops.id AND lower(s.region) = :region)",
}

var north = guard.Identity{Role: "manager", Attributes: map[string]string{"region": "north"}}

func managerPolicy(shops, filter string) guard.Policy {
	return guard.Policy{MaxRows: guard.Unlimited, Roles: []guard.Role{{
		Name:       north.Role,
		RowFilters: map[string]string{shops: filter},
		Masks:      map[string]string{shops + ".phone": "right(phone, 2)"},
		Hide:       []string{shops + ".secret"},
	}}}
}

type runner func(query string) ([][]any, error)

// requireSameReplies holds that seeded random queries get the same rows and errors in every world.
func requireSameReplies(t *testing.T, seed int, enter func(world uint64) runner) {
	r, queries := rand.New(rand.NewPCG(7, uint64(seed))), make([]string, 400)
	for i := range queries {
		queries[i] = randomQuery(r)
	}
	var first []string
	for world := range uint64(3) {
		run, answered := enter(world), 0
		for i, query := range queries {
			rows, err := run(query)
			if err == nil {
				answered++
			}
			reply := fmt.Sprint(comparableRows(query, rows), err)
			if world == 0 {
				first = append(first, reply)
			}
			require.Equal(t, first[i], reply, "world %d: %s", world, query)
		}
		require.Greater(t, answered, len(queries)*2/3)
	}
}

// tellTale fails on the hidden rows alone.
const tellTale = "select count(*) from sales where abs(n) > 0"

func TestHiddenDataChangesNoReply(t *testing.T) {
	eachDatabase(t, func(t *testing.T, d database) {
		for seed, filter := range northFilters {
			policy := managerPolicy(d.schema+".shops", filter)
			policy.Dialect = d.dialect
			safe, err := d.guarded(t, policy, guarddb.Options{}).As(t.Context(), north)
			require.NoError(t, err)
			requireSameReplies(t, seed, func(world uint64) runner {
				d.load(t, world)
				return func(query string) ([][]any, error) {
					result, err := safe.Query(t.Context(), query)
					if err != nil {
						return nil, err
					}
					return result.Rows, nil
				}
			})
		}
		assert.Error(t, d.QueryRow(tellTale).Scan(new(int)))
	})
}

func TestHiddenDataChangesNoReplyOfOurEngine(t *testing.T) {
	d := open(t, duck)
	tables, err := guarddb.Tables(t.Context(), d.DB, d.dialect, d.schema)
	require.NoError(t, err)
	var lake *lakehouse.Lake
	for seed, filter := range northFilters {
		policy := managerPolicy("main.shops", filter)
		policy.Tables = tables
		g, err := guard.New(policy)
		require.NoError(t, err)
		g, err = g.As(north)
		require.NoError(t, err)
		requireSameReplies(t, seed, func(world uint64) runner {
			d.load(t, world)
			lake = d.export(t, tables)
			return func(query string) ([][]any, error) {
				verdict, err := g.Check(query)
				if err != nil {
					return nil, err
				}
				return lakeRows(t.Context(), lake, verdict.SQL)
			}
		})
	}
	_, err = lakeRows(t.Context(), lake, strings.Replace(tellTale, "sales", "main.sales", 1))
	assert.ErrorContains(t, err, "abs")
}

// export copies DuckDB's tables into a new lake.
func (d database) export(t *testing.T, tables []guard.Table) *lakehouse.Lake {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, d.schema), 0o700))
	for _, table := range tables {
		_, err := d.Exec(fmt.Sprintf("COPY %s TO '%s/%s.parquet'", table.Name, root, strings.ReplaceAll(table.Name, ".", "/")))
		require.NoError(t, err)
	}
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	return lake
}

func lakeRows(ctx context.Context, lake *lakehouse.Lake, query string) (rows [][]any, err error) {
	result, err := lake.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	for _, batch := range result.Batches {
		for i := range int(batch.NumRows()) {
			var row []any
			for _, column := range batch.Columns() {
				row = append(row, column.ValueStr(i))
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func TestTheDatabaseItselfRefusesWrites(t *testing.T) {
	writers := map[guard.Dialect][]string{
		guard.PostgreSQL: {"CREATE OR REPLACE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM wages; SELECT 1'"},
		guard.MySQL:      {"CREATE OR REPLACE FUNCTION wipe() RETURNS int BEGIN DELETE FROM wages; RETURN 1; END"},
		guard.DuckDB:     {"CREATE SEQUENCE counter", "CREATE MACRO wipe() AS nextval('counter')"},
	}
	for _, s := range systems {
		if writers[s.dialect] == nil {
			continue // no function of SQLite writes
		}
		t.Run(s.name, func(t *testing.T) {
			d := open(t, s)
			for _, statement := range writers[d.dialect] {
				_, err := d.Exec(statement)
				require.NoError(t, err)
			}
			_, err := d.guarded(t, guard.Policy{Dialect: d.dialect, Functions: []string{"wipe"}}, guarddb.Options{}).Query(t.Context(), "select wipe()")
			require.Error(t, err)
			assert.Regexp(t, "(?i)read.only", err.Error())
			d.raw(t, "select wipe()")
		})
	}
}

func TestTimeoutStopsTheWork(t *testing.T) {
	running := map[guard.Dialect]string{
		guard.PostgreSQL: "select 1 from pg_stat_activity where state = 'active' and query like '%slow' || 'ly%'",
		guard.MySQL:      "select 1 from information_schema.processlist where info like concat('%slow', 'ly%')",
	}
	eachDatabase(t, func(t *testing.T, d database) {
		safe := d.guarded(t, guard.Policy{Dialect: d.dialect}, guarddb.Options{Timeout: 100 * time.Millisecond})
		_, err := safe.Query(t.Context(), "select max(a.id * b.id + c.id * d.id + e.id * f.id + g.id) as slowly from sales a, sales b, sales c, sales d, sales e, sales f, sales g")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		if query := running[d.dialect]; query != "" {
			assert.Eventually(t, func() bool { return len(d.raw(t, query)) == 0 }, 5*time.Second, 50*time.Millisecond)
		}
	})
}
