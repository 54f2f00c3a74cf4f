package lakehouse_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

const peopleColumns = "id bigint, city varchar, n bigint"

func TestDeleteRewritesOnlyTheFilesWithMatchingRows(t *testing.T) {
	f := newFixture(t)
	partitioned := lakehouse.WriteOptions{PartitionBy: []string{"city"}}
	f.commit("gold.people", wt.Table(t, peopleColumns, "1|Oslo|1", "2|Oslo|", "3|Pune|3", "4|Lima|4"), partitioned)
	f.put("requests.csv", "id\n1\n3\n")
	rowCount, err := f.Delete(t.Context(), "gold.people", "people.id IN (SELECT id FROM requests) OR n > 100")
	require.NoError(t, err)
	assert.EqualValues(t, 2, rowCount)
	assert.Equal(t, "2|Oslo 4|Lima", f.rows("SELECT id, city FROM gold.people ORDER BY 1"))
	unused, err := f.Vacuum(t.Context(), "gold.people",
		lakehouse.VacuumOptions{Retention: new(time.Duration), Force: true})
	require.NoError(t, err)
	assert.Len(t, unused, 2)

	rowCount, err = f.Delete(t.Context(), "gold.people", "id = 99")
	require.NoError(t, err)
	assert.Zero(t, rowCount)
	history, err := f.History(t.Context(), "gold.people", 0)
	require.NoError(t, err)
	require.Len(t, history, 2)
	assert.Equal(t, "DELETE", history[0].Operation)
	assert.EqualValues(t, 2, *history[0].RowsRemoved)

	for _, condition := range []string{"", "nothing = 1", "true) OR (true", "true ORDER BY 1"} {
		_, err := f.Delete(t.Context(), "gold.people", condition)
		assert.ErrorAs(t, err, new(*lakehouse.QueryError), condition)
	}
	_, err = f.Delete(t.Context(), "absent", "true")
	assert.ErrorIs(t, err, lakehouse.ErrNoTable)
	f.publish(nil)
	f.commit("gold.people", wt.Table(t, peopleColumns, "5|Rome|5"), staging)
	_, err = f.Delete(t.Context(), "gold.people", "true")
	assert.ErrorIs(t, err, lakehouse.ErrConflict)
}

func TestMergeUpdatesAndInserts(t *testing.T) {
	f := newFixture(t)
	f.commit("people", wt.Table(t, peopleColumns, "1|Oslo|1", "2|Pune|2", "|Lima|3"), appending)
	byID := lakehouse.MergeOptions{Key: []string{"ID"}}
	counts, err := f.Merge(t.Context(), "people",
		wt.Table(t, "city varchar, id integer", "Rome|2", "Kiel|", "Bern|7"), byID)
	require.NoError(t, err)
	assert.Equal(t, lakehouse.MergeResult{Inserted: 1, Updated: 2}, counts)
	const expected = "1|Oslo|1 2|Rome|2 7|Bern|(null) (null)|Kiel|3"
	assert.Equal(t, expected, f.rows("SELECT * FROM people ORDER BY id"))
	history, err := f.History(t.Context(), "people", 1)
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 2, 0}, []int64{*history[0].RowsAdded, *history[0].RowsUpdated, *history[0].RowsRemoved})

	for expectedError, batches := range map[string][]arrow.RecordBatch{
		"in more than one row":     wt.Table(t, "id bigint, n bigint", "1|5", "1|6"),
		`no key column "ID"`:       wt.Table(t, "n bigint", "1"),
		"set AddColumns":           wt.Table(t, "id bigint, extra bigint", "1|5"),
		"does not fit the table's": wt.Table(t, "id bigint, n varchar", "1|5"),
		"no batch":                 nil,
	} {
		_, err := f.Merge(t.Context(), "people", batches, byID)
		assert.ErrorContains(t, err, expectedError)
	}
	assert.Equal(t, expected, f.rows("SELECT * FROM people ORDER BY id"))
}

func TestConcurrentChangesAreSerializable(t *testing.T) {
	f := newFixture(t)
	f.commit("t", numbers("id", 0, -1, -2, -3), appending)
	var writers errgroup.Group
	for i := range int64(3) {
		writer := openFixture(t, f.root)
		writers.Go(func() error {
			_, mergeErr := writer.Merge(t.Context(), "t", numbers("id", 7, 10+i),
				lakehouse.MergeOptions{Key: []string{"id"}})
			_, compactErr := writer.Compact(t.Context(), "t")
			_, deleteErr := writer.Delete(t.Context(), "t", fmt.Sprintf("id = %d", -1-i))
			return errors.Join(mergeErr, compactErr, deleteErr,
				writer.Write(t.Context(), "t", numbers("id", 20+i), appending))
		})
	}
	require.NoError(t, writers.Wait())
	assert.Equal(t, "0 7 10 11 12 20 21 22", f.rows("SELECT id FROM t ORDER BY 1"))
}

func TestCompactMergesTheSmallFilesOfEachPartition(t *testing.T) {
	f := newFixture(t)
	for _, row := range []string{"1|Oslo|1", "2|Oslo|2", "3|Oslo|3", "4|Pune|4"} {
		f.commit("people", wt.Table(t, peopleColumns, row), lakehouse.WriteOptions{PartitionBy: []string{"city"}})
	}
	for _, expected := range []int{3, 0} {
		fileCount, err := f.Compact(t.Context(), "people")
		require.NoError(t, err)
		assert.Equal(t, expected, fileCount)
	}
	assert.Equal(t, "Oslo|6 Pune|4", f.rows("SELECT city, sum(n) FROM people GROUP BY 1 ORDER BY 1"))
	commit, err := os.ReadFile(f.path("people/_delta_log/00000000000000000004.json"))
	require.NoError(t, err)
	assert.Equal(t, 4, strings.Count(string(commit), `"dataChange":false`))
}

func TestWriteStreamCommitsAllRowsOrNone(t *testing.T) {
	f := newFixture(t)
	batch := numbers("id", 1, 2)[0]
	writeStream := func(last error) error {
		reader := array.ReaderFromIter(batch.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
			if yield(batch.NewSlice(0, 2), nil) && yield(batch.NewSlice(1, 2), nil) && last != nil {
				yield(nil, last)
			}
		})
		defer reader.Release()
		_, err := f.WriteStream(t.Context(), "t", reader, appending)
		return err
	}
	require.NoError(t, writeStream(nil))
	require.ErrorIs(t, writeStream(io.ErrUnexpectedEOF), io.ErrUnexpectedEOF)
	assert.Equal(t, "1 2 2", f.rows("SELECT id FROM t"))
}
