package lakehouse_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

func TestTablesAreNamedByTheirPaths(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"Orders.CSV", "raw/people.tsv", "sales.2024.csv", ".hidden.csv", "_private/x.csv", "notes.txt"} {
		f.put(name, "n\n1\n")
	}
	f.put("events.jsonl", `{"n":1}`)
	f.commit("gold.facts", numbers("n", 1), appending)
	for _, name := range []string{
		"data.parquet", "gold/dim.parquet", "spark/part-00000-ab.snappy.parquet", "spark/part-00001-ab.snappy.parquet", "job.parquet/x.parquet",
		"hive/year=2024/month=1/000000_0", "hive/year=2025/month=2/a.parquet", "trips/trips_2024.parquet", "trips/trips_2025.parquet",
		"months/jan.parquet", "months/feb.parquet", "tpch/part.parquet", "killed/p=1/part-1.delta.parquet",
	} {
		f.parquet(name, numbers("n", 1))
	}
	f.parquet("tpch/partsupp.parquet", numbers("other", 1))
	f.put("hive/year=2024/_SUCCESS", "")
	f.put("unborn/_delta_log/.x.tmp", "")

	assert.Equal(t, []string{
		"data", "events", "gold.dim", "gold.facts", "hive", "job", "months", "months.feb", "months.jan", "Orders", "raw.people",
		"sales.2024", "spark", "tpch.part", "tpch.partsupp", "trips",
	}, f.names())
	for name, want := range map[string]string{
		"ORDERS": "1", "events": "1", "Raw.People": "1", `"sales.2024"`: "1", "gold.facts": "1", "job": "1",
		"spark": "2", "hive": "2", "trips": "2", "trips.trips_2024": "1", "months": "2",
	} {
		assert.Equal(t, want, f.rows("SELECT sum(n) FROM "+name), name)
	}
	assert.Equal(t, "2025|2", f.rows("SELECT year, month FROM hive WHERE year > 2024"))
	for _, name := range []string{"tpch", "killed", "unborn", "_private.x", "notes", `"../Orders"`} {
		assert.ErrorIs(t, f.failure("SELECT * FROM "+name), lakehouse.ErrNoTable, name)
	}
}

func TestARootMayItselfBeATable(t *testing.T) {
	f := newFixture(t)
	f.commit("orders", numbers("n", 7), appending)
	f.parquet("hive/p=1/a.parquet", numbers("n", 7))
	for _, name := range []string{"orders", "hive"} {
		inner := openFixture(t, f.path(name))
		assert.Equal(t, []string{name}, inner.names())
		assert.Equal(t, "7", inner.rows("SELECT n FROM "+name))
	}
}

func TestATableThatCannotBeReadFailsOnlyItsQueries(t *testing.T) {
	f := newFixture(t)
	f.put("good.csv", "n\n1\n")
	f.put("broken.parquet", "not Parquet")
	f.put("log/_delta_log/00000000000000000000.json", "{")
	f.put("twice.csv", "n\n1\n")
	f.put("twice.jsonl", `{"n":2}`)
	f.put("regions/r=1/_delta_log/00000000000000000000.json", "")
	f.put("ice/metadata/v1.metadata.json", "{}")
	f.parquet("ice/data/00000-0.parquet", numbers("n", 1))

	assert.Equal(t, []string{"broken", "good", "ice", "log", "regions", "twice"}, f.names())
	assert.Equal(t, "1", f.rows("SELECT n FROM good"))
	for name, want := range map[string]string{"broken": "broken.parquet", "log": "00000.json is damaged", "twice": "rename one", "ice": "Iceberg", "regions": "as a partition", "ice.data": "no table"} {
		assert.ErrorContains(t, f.failure("SELECT * FROM "+name), want)
	}
}

func TestLinksWorkOnlyInsideTheRoot(t *testing.T) {
	f, outside := newFixture(t), newFixture(t)
	f.put("real/t.csv", "n\n1\n")
	outside.put("secret.csv", "n\n2\n")
	outside.commit("log", numbers("n", 2), appending)
	require.NoError(t, os.Mkdir(f.path("borrowed"), 0o777))
	for link, target := range map[string]string{
		"alias.csv": f.path("real/t.csv"), "real/loop": ".", "leak.csv": outside.path("secret.csv"), "out": outside.root,
		"borrowed/_delta_log": outside.path("log/_delta_log"),
	} {
		if err := os.Symlink(target, f.path(link)); err != nil {
			t.Skip("symbolic links cannot be made:", err)
		}
	}
	assert.Equal(t, []string{"alias", "borrowed", "real.loop.t", "real.t"}, f.names())
	assert.Equal(t, "1", f.rows("SELECT n FROM alias"))
	assert.ErrorIs(t, f.failure("SELECT * FROM leak"), lakehouse.ErrNoTable)
	assert.ErrorIs(t, f.failure("SELECT * FROM out.secret"), lakehouse.ErrNoTable)
	assert.ErrorContains(t, f.failure("SELECT * FROM borrowed"), "outside")
	assert.ErrorContains(t, f.Write(t.Context(), "out.new", numbers("n", 1), appending), "outside")
}

func TestSeveralRoots(t *testing.T) {
	first, second := newFixture(t), newFixture(t)
	first.put("a.csv", "n\n1\n")
	second.commit("b", numbers("n", 2), appending)
	options := lakehouse.Options{Roots: []string{first.root, second.root}}
	lake, err := lakehouse.Open(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, lake.Write(t.Context(), "B", numbers("n", 3), appending))
	assert.Equal(t, "7", rowsOf(t, lake, "SELECT sum(a.n + b.n) FROM a, b"))

	second.put("A.csv", "n\n3\n")
	_, err = lake.Query(t.Context(), "SELECT * FROM a")
	assert.ErrorContains(t, err, "fits both")
	_, err = lakehouse.Open(t.Context(), options)
	assert.ErrorContains(t, err, "both have a table A")
}

func TestBadOptionsFailOpen(t *testing.T) {
	roots := []string{t.TempDir()}
	for want, options := range map[string]lakehouse.Options{
		"at least one root": {},
		"missing":           {Roots: []string{filepath.Join(roots[0], "missing")}},
		"-tags cloud":       {Roots: []string{"s3://bucket"}},
		"negative":          {Roots: roots, Memory: -1},
		"table t: column c": {Roots: roots, Tables: map[string]lakehouse.TableOptions{"t": {Types: map[string]string{"c": "nonsense"}}}},
		"one character":     {Roots: roots, Tables: map[string]lakehouse.TableOptions{"t": {File: lakehouse.FileOptions{Separator: "||"}}}},
		"date_order":        {Roots: roots, Tables: map[string]lakehouse.TableOptions{"t": {File: lakehouse.FileOptions{DateOrder: "x"}}}},
	} {
		_, err := lakehouse.Open(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}

func TestAWriteNeverHidesWhatIsThere(t *testing.T) {
	f := newFixture(t)
	f.put("file.csv", "n\n1\n")
	f.parquet("parts/part-0.parquet", numbers("n", 1))
	f.parquet("killed/p=1/part-1.delta.parquet", numbers("n", 5))
	f.commit("Gold.t", numbers("n", 1), appending)
	for name, want := range map[string]string{
		"file": "not a Delta table", "parts": "not a Delta table", "gold": "holds other tables", "gold.t.inner": "inside the table",
		"": "starts with a letter", "../x": "starts with a letter", "a/b": "starts with a letter", "_published": "starts with a letter",
	} {
		assert.ErrorContains(t, f.Write(t.Context(), name, numbers("n", 1), appending), want, name)
	}
	f.commit("killed", numbers("n", 2), appending)
	assert.Equal(t, "2", f.rows("SELECT n FROM killed"))
	f.commit("gold.u", numbers("n", 1), appending)
	assert.Equal(t, []string{"file", "Gold.t", "Gold.u", "killed", "parts"}, f.names())
}
