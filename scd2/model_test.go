package scd2_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
	"github.com/lakecopilot/lakecopilot/scd2"
)

const lastDay = 7

type key struct{ shop, id string }

type observation struct {
	key
	day, sequence int
	city, email   string
	deleted       bool
}

func (o observation) String() string {
	return fmt.Sprintf("%s|%s|2025-01-%02d|%d|%s|%s|%t", o.shop, o.id, o.day, o.sequence, o.city, o.email, o.deleted)
}

// naiveHistory walks through the days for each key, as a person would by hand.
func naiveHistory(rows []observation, snapshots bool) []string {
	var lines []string
	for _, k := range []key{{"x", "1"}, {"x", "2"}, {"y", "1"}, {"y", "2"}, {"", "1"}, {"", "2"}} {
		type version struct{ city, from, to string }
		var versions []version
		open, email := false, ""
		for day := 1; day <= lastDay; day++ {
			var seen *observation
			for i, row := range rows {
				if row.key == k && row.day == day && (seen == nil || row.sequence > seen.sequence) {
					seen = &rows[i]
				}
			}
			absent := seen == nil && snapshots && slices.ContainsFunc(rows, func(row observation) bool { return row.day == day })
			if open && (absent || seen != nil && (seen.deleted || seen.city != versions[len(versions)-1].city)) {
				versions[len(versions)-1].to, open = fmt.Sprint(day), false
			}
			if seen != nil && !seen.deleted {
				if email = seen.email; !open {
					versions, open = append(versions, version{city: seen.city, from: fmt.Sprint(day)}), true
				}
			}
		}
		for _, v := range versions {
			lines = append(lines, fmt.Sprintf("%s|%s|%s|%s|%s|%s", k.shop, k.id, v.city, email, v.from, v.to))
		}
	}
	slices.Sort(lines)
	return lines
}

// checkDiff applies the changes to a copy of the earlier history, and expects the later one.
func checkDiff(t *rapid.T, earlier, later scd2.History, incoming []arrow.RecordBatch, spec scd2.Spec) {
	changes, err := scd2.Diff(context.Background(), earlier, incoming, spec)
	require.NoError(t, err)
	// index returns rows by key and time.
	index := func(batches ...[]arrow.RecordBatch) map[string]string {
		rows := map[string]string{}
		for _, list := range slices.DeleteFunc(batches, func(list []arrow.RecordBatch) bool { return list == nil }) {
			for _, line := range wt.Select(t, list, "shop, id, seen, '#', *") {
				identity, row, _ := strings.Cut(line, "#")
				rows[identity] = row
			}
		}
		return rows
	}
	before := index(earlier.Versions)
	for identity := range index(changes.Inserted) {
		require.NotContains(t, before, identity)
	}
	for identity, row := range index(changes.Closed) {
		require.True(t, strings.HasSuffix(before[identity], "|true") && strings.HasSuffix(row, "|false"))
	}
	for identity, row := range index(changes.Updated) {
		require.NotContains(t, []string{"", row}, before[identity])
	}
	actual := index(earlier.Versions, changes.Inserted, changes.Closed, changes.Updated)
	for identity := range index(changes.Removed) {
		delete(actual, identity)
	}
	require.Equal(t, index(later.Versions), actual)
	require.Equal(t, index(later.Observations), index(earlier.Observations, changes.Observations))
}

// BenchmarkOneRowAgainstAMillion compares Diff with Apply.
func BenchmarkOneRowAgainstAMillion(b *testing.B) {
	spec := scd2.Spec{Key: []string{"id"}, Effective: "seen", SurrogateKey: "sk"}
	const query = "SELECT id, 'city ' || (id + %[1]d) %% 100 AS city, DATE '2025-01-01' + %[1]d AS seen " +
		"FROM range(%[2]d) t(id)"
	history, err := scd2.Apply(b.Context(), scd2.History{}, wt.Query(b, fmt.Sprintf(query, 0, 1_000_000)), spec)
	require.NoError(b, err)
	incoming := wt.Query(b, fmt.Sprintf(query, 1, 1))
	b.Run("Diff", func(b *testing.B) {
		for b.Loop() {
			_, err := scd2.Diff(b.Context(), history, incoming, spec)
			require.NoError(b, err)
		}
	})
	b.Run("Apply", func(b *testing.B) {
		for b.Loop() {
			_, err := scd2.Apply(b.Context(), history, incoming, spec)
			require.NoError(b, err)
		}
	})
}

func TestAnySplitOrderOrReplayGivesTheNaiveHistory(t *testing.T) {
	texts := rapid.SampledFrom([]string{"", "x", "y"})
	rapid.Check(t, func(t *rapid.T) {
		spec := scd2.Spec{
			Key: []string{"shop", "id"}, Effective: "seen", Sequence: "n", Tracked: []string{"city"}, Type1: []string{"email"},
			SurrogateKey: "sk", Snapshots: rapid.Bool().Draw(t, "snapshots"), Deleted: rapid.SampledFrom([]string{"", "gone"}).Draw(t, "deleted"),
		}
		rows := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) observation {
			return observation{
				key: key{texts.Draw(t, "shop"), rapid.SampledFrom([]string{"1", "2"}).Draw(t, "id")},
				day: rapid.IntRange(1, lastDay).Draw(t, "day"), sequence: rapid.IntRange(1, 2).Draw(t, "sequence"),
				city: texts.Draw(t, "city"), email: texts.Draw(t, "email"), deleted: spec.Deleted != "" && rapid.IntRange(0, 4).Draw(t, "gone") == 4,
			}
		}), 1, 30, func(o observation) string { return fmt.Sprint(o.key, o.day, o.sequence) }).Draw(t, "rows")
		apply := func(history scd2.History, rows []observation) scd2.History {
			lines := make([]string, len(rows))
			for i, row := range rows {
				lines[i] = row.String()
			}
			incoming := wt.Table(t, "shop varchar, id bigint, seen date, n bigint, city varchar, email varchar, gone boolean", lines...)
			next, err := scd2.Apply(context.Background(), history, incoming, spec)
			require.NoError(t, err)
			if rapid.IntRange(0, 3).Draw(t, "diff") == 0 && history.Versions != nil {
				checkDiff(t, history, next, incoming, spec)
			}
			return next
		}

		replays := rapid.SliceOfN(rapid.SampledFrom(rows), 0, 10).Draw(t, "replays")
		var history scd2.History
		for batch := range slices.Chunk(rapid.Permutation(slices.Concat(rows, replays)).Draw(t, "order"), rapid.IntRange(4, 20).Draw(t, "batch")) {
			history = apply(history, batch)
		}
		require.Equal(t, naiveHistory(rows, spec.Snapshots),
			wt.Select(t, history.Versions, "shop, id, city, email, day(effective_from), CASE WHEN NOT is_current THEN day(effective_to) END"))
		require.Equal(t, wt.Select(t, apply(scd2.History{}, rows).Versions, "*"), wt.Select(t, history.Versions, "*"))
	})
}
