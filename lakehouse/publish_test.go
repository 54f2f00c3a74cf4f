package lakehouse_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

const both = "SELECT facts.n, dim.n FROM gold.facts, gold.dim"

// stage overwrites both tables with one number.
func (f fixture) stage(n int64) map[string]int64 {
	return map[string]int64{
		"gold.facts": f.commit("gold.facts", numbers("n", n), staging),
		"gold.dim":   f.commit("gold.dim", numbers("n", n), staging),
	}
}

func (f fixture) publish(versions map[string]int64) {
	require.NoError(f.t, f.Publish(f.t.Context(), "run", versions))
}

func TestStagedCommitsAppearTogether(t *testing.T) {
	f := newFixture(t)
	first := f.stage(1)
	f.publish(first)
	second := f.stage(2)
	f.commit("gold.new", numbers("n", 2), staging)

	assert.Equal(t, "1|1", f.rows(both))
	assert.Equal(t, "1", f.rows("SELECT n FROM gold.dim TIMESTAMP AS OF '2999-01-01'"))
	assert.Equal(t, "2|2", rowsOf(t, f.Latest(), both))
	assert.ErrorContains(t, f.failure("SELECT * FROM gold.new"), "has not finished")
	assert.ErrorIs(t, f.failure("SELECT * FROM gold.new"), lakehouse.ErrNoTable)
	above := openFixture(t, filepath.Dir(f.root))
	assert.Equal(t, "1", above.rows(`SELECT n FROM "`+filepath.Base(f.root)+`".gold.dim`))

	f.publish(second)
	f.publish(first)
	f.publish(map[string]int64{"gold.new": 0})
	assert.Equal(t, "2|2", f.rows(both))
	assert.Equal(t, "1", f.rows("SELECT count(*) FROM gold.new"))
	assert.ErrorContains(t, f.Publish(t.Context(), "", map[string]int64{"gold.dim": 9}), "no version 9")
}

func TestStagingBeginsWithTheFirstRecord(t *testing.T) {
	f := newFixture(t)
	f.stage(1)
	assert.Equal(t, "1|1", f.rows(both))
	f.publish(nil)
	assert.ErrorIs(t, f.failure(both), lakehouse.ErrNoTable)
}

func TestTimeTravelPassesOverAFailedRun(t *testing.T) {
	f := newFixture(t)
	f.publish(f.stage(1))
	f.stage(2)
	f.publish(f.stage(3))
	history, err := f.History(t.Context(), "gold.dim", 0)
	require.NoError(t, err)
	for i, want := range []string{"3", "1", "1"} {
		result, err := f.Read(t.Context(), "gold.dim", lakehouse.ReadOptions{At: history[i].Time})
		require.NoError(t, err)
		assert.Equal(t, want, spell(result))
	}
	assert.Equal(t, "2", f.rows("SELECT n FROM gold.dim VERSION AS OF 1"))
}

func TestAPinHidesNoOneElsesWrite(t *testing.T) {
	f := newFixture(t)
	f.publish(f.stage(1))
	f.commit("gold.dim", numbers("n", 5), overwriting)
	assert.Equal(t, "1|5", f.rows(both))
	f.stage(2)
	assert.Equal(t, "1|5", f.rows(both))

	require.NoError(t, os.RemoveAll(f.path("gold/dim")))
	f.commit("gold.dim", numbers("n", 6), appending)
	f.commit("gold.dim", numbers("n", 7), overwriting)
	assert.Equal(t, "1|7", f.rows(both))
}

func TestVacuumKeepsPublishedVersions(t *testing.T) {
	f := newFixture(t)
	f.stage(0)
	f.publish(f.stage(1))
	f.stage(2)
	time.Sleep(10 * time.Millisecond)
	deleted, err := f.Vacuum(t.Context(), "gold.dim", lakehouse.VacuumOptions{Retention: new(time.Duration), Force: true})
	require.NoError(t, err)
	assert.Len(t, deleted, 1)
	assert.Equal(t, "1|1", openFixture(t, f.root).rows(both))
}

func TestNoQueryJoinsTwoRuns(t *testing.T) {
	f := newFixture(t)
	f.publish(f.stage(0))
	const runs = 15
	var readers errgroup.Group
	for range 4 {
		readers.Go(func() error {
			for {
				result, err := f.Query(t.Context(), "SELECT facts.n - dim.n, dim.n = 15 FROM gold.facts, gold.dim")
				if err != nil || spell(result) != "0|false" && assert.Equal(t, "0|true", spell(result)) || t.Failed() {
					return err
				}
			}
		})
	}
	writer := openFixture(t, f.root)
	for run := range int64(runs) {
		writer.publish(writer.stage(run + 1))
	}
	require.NoError(t, readers.Wait())
}
