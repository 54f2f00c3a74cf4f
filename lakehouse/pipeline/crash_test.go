package pipeline

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

var errKilled = errors.New("killed")

// A killedStore applies a number of changes and then none, as if the process had been killed.
type killedStore struct {
	store.Store
	remaining atomic.Int64
}

func (s *killedStore) applyChange(change func() error) error {
	if s.remaining.Add(-1) < 0 {
		return errKilled
	}
	return change()
}

func (s *killedStore) Put(ctx context.Context, name string, content io.Reader) error {
	return s.applyChange(func() error { return s.Store.Put(ctx, name, content) })
}

func (s *killedStore) PutIfAbsent(ctx context.Context, name string, content io.Reader) error {
	return s.applyChange(func() error { return s.Store.PutIfAbsent(ctx, name, content) })
}

func (s *killedStore) Delete(ctx context.Context, name string) error {
	return s.applyChange(func() error { return s.Store.Delete(ctx, name) })
}

// runUnlocked runs the pipeline without its lock, and kills it after changeCount changes of the store.
func (l *testLake) runUnlocked(changeCount int64) error {
	return l.runOnStore(func(local store.Store) store.Store {
		killed := &killedStore{Store: local}
		killed.remaining.Store(changeCount)
		return killed
	})
}

// runOnStore runs the pipeline without its lock, on the store that wrap returns for the lake's.
func (l *testLake) runOnStore(wrap func(store.Store) store.Store) error {
	ctx := context.Background()
	config, err := Load(filepath.Join(l.dir, "pipeline.yml"))
	if err != nil {
		return err
	}
	steps, err := config.plan()
	if err != nil {
		return err
	}
	lake, err := lakehouse.Open(ctx, lakehouse.Options{
		Roots: []string{"test://lake"},
		OpenStore: func(context.Context, string) (lakehouse.Store, error) {
			local, err := store.NewLocal(l.dir)
			return wrap(local), err
		},
	})
	if err != nil {
		return err
	}
	defer lake.Close()
	runner, err := l.options.newExecutor(ctx, lake, l.dir, config, steps)
	if err == nil {
		_, err = execute(ctx, runner, l.dir, config, steps, l.options)
	}
	return err
}

func (l *testLake) clone() *testLake {
	clone := &testLake{l.T, l.TempDir(), l.options}
	require.NoError(l, os.CopyFS(clone.dir, os.DirFS(l.dir)))
	return clone
}

// viewWithoutManifest reads one schema as other engines do: each table at its newest commit.
func (l *testLake) viewWithoutManifest(schema string) *testLake {
	return &testLake{T: l.T, dir: filepath.Join(l.dir, schema)}
}

const everything = `SELECT (SELECT count(*) FROM bronze.orders), (SELECT count(*) FROM silver.orders),
	(SELECT count(*) FROM quarantine.orders), (SELECT amount::BIGINT FROM gold.total)`

func TestARunKilledAtAnyWriteIsWhollyUndoneThenRedone(t *testing.T) {
	base := newLakeWithChanges(t)
	for changeCount := int64(0); ; changeCount++ {
		l := base.clone()
		err := l.runUnlocked(changeCount)
		if err == nil {
			require.Greater(t, changeCount, int64(16))
			return
		}
		require.ErrorIs(t, err, errKilled)
		l.expect(everything, "2|1|1|10")

		// Even a run that fails restores what other engines read.
		l.write("raw/3.csv", header+strings.Repeat("5,0,2025-01-02\n", 20))
		_, err = l.try()
		require.ErrorIs(t, err, dq.ErrStopped)
		l.viewWithoutManifest("gold").expect("SELECT amount::BIGINT FROM total", "10")
		l.viewWithoutManifest("bronze").expect("SELECT count(*) FROM orders", "2")

		l.remove("raw/3.csv")
		l.run()
		l.expect(everything, "4|2|2|25")
		l.expect("SELECT sum(rows_in) FROM monitoring.pipeline_health WHERE run_status = 'succeeded'", "6")
	}
}

func TestAFirstRunThatIsKilledShowsNoTable(t *testing.T) {
	for changeCount := int64(0); ; changeCount++ {
		l := newLake(t, orders)
		l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n")
		if l.runUnlocked(changeCount) == nil {
			return
		}
		_, err := l.query("SELECT * FROM bronze.orders")
		require.ErrorIs(t, err, lakehouse.ErrNoTable)
		l.run()
		l.expect(everything, "2|1|1|10")
	}
}

func TestAFailedRunCommitsNothing(t *testing.T) {
	l := newLake(t, orders+
		"  gold.gate: {from: gold.total, rules: [{name: few, max_rows: 1}, {name: small, check: amount < 50}, "+
		"{name: all_small, max_reject_percent: 0}]}\n")
	l.write("raw/1.csv", header+"1,10,2025-01-01\n")
	l.run()
	listFiles := func() []string {
		names, err := doublestar.FilepathGlob(filepath.Join(l.dir, "{bronze,silver,gold,quarantine}", "**",
			"*.parquet"))
		require.NoError(t, err)
		commits, err := filepath.Glob(filepath.Join(l.dir, "[bsgq]*", "*", "_delta_log", "*"))
		require.NoError(t, err)
		return append(names, commits...)
	}
	before := listFiles()
	l.write("raw/2.csv", header+"2,99,2025-01-01\n")
	_, err := l.try()
	require.ErrorIs(t, err, dq.ErrStopped)
	assert.ElementsMatch(t, before, listFiles())
}

func TestALakeWithoutItsPublicationManifestKeepsItsRows(t *testing.T) {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n")
	l.run()
	l.remove("raw/1.csv")
	l.run()
	require.NoError(t, os.RemoveAll(filepath.Join(l.dir, "_published")))
	l.run()
	l.run()
	l.expect(everything, "2|1|1|10")
}

func TestRunsAtOnceLoadEachFileOnce(t *testing.T) {
	l := newLake(t, orders)
	var runs sync.WaitGroup
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n")
	for range 4 {
		runs.Go(func() {
			_, err := l.try()
			assert.NoError(t, err)
		})
	}
	runs.Wait()
	l.expect(everything, "2|1|1|10")
	l.expect("SELECT DISTINCT run_id FROM monitoring.job_runs", "1", "2", "3", "4")

	// Where locks do not work, runs may fail, but still load nothing twice.
	l.write("raw/2.csv", header+"3,5,2025-01-02\n")
	for range 4 {
		runs.Go(func() { _ = l.runUnlocked(math.MaxInt64) })
	}
	runs.Wait()
	l.run()
	l.expect("SELECT (SELECT count(*) FROM bronze.orders), amount::BIGINT FROM gold.total", "3|15")
}
