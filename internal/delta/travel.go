package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

var errNoVersion = errors.New("there is no version")

// At returns this version or an earlier one.
func (s *Snapshot) At(ctx context.Context, version int64) (*Snapshot, error) {
	if version == s.version {
		return s, nil
	}
	log, err := s.table.listLog(ctx)
	if err != nil {
		return nil, err
	}
	if oldest := log.oldestReadable(); version < oldest || version > s.version {
		return nil, fmt.Errorf("%w %d; the log holds versions %d to %d", errNoVersion, version, oldest, s.version)
	}
	past, err := s.table.replay(ctx, log, version)
	if err != nil {
		return nil, err
	}
	past.lineage = s.lineage
	return past, nil
}

// A tooEarly error reports a moment before the history that the log holds.
type tooEarly struct{ first Commit }

func (e tooEarly) Error() string {
	return fmt.Sprintf("the table's history begins with version %d at %s", e.first.Version, e.first.Time.Format(time.RFC3339Nano))
}

// VersionAt returns the version that was the newest at a moment.
func (t *Table) VersionAt(ctx context.Context, moment time.Time) (int64, error) {
	log, err := t.listLog(ctx)
	if err != nil {
		return 0, err
	}
	start, _ := slices.BinarySearch(log.commits, log.oldestReadable())
	versions := log.commits[start:]
	earliestLater := Commit{Version: log.newest, Time: time.Now().UTC()}
	isLater := func(i int) bool {
		commit, failure := t.describeCommit(ctx, versions[i])
		err = cmp.Or(err, failure)
		if commit.Time.After(moment) {
			earliestLater = commit
		}
		return commit.Time.After(moment)
	}
	// Retention mostly asks for a moment before the second commit, since it has cleaned the log up to there.
	later := 0
	for later < min(2, len(versions)) && !isLater(later) {
		later++
	}
	if later == 2 {
		later += sort.Search(len(versions)-later, func(i int) bool { return isLater(2 + i) })
	}
	if err != nil {
		return 0, err
	}
	if later == 0 {
		return 0, tooEarly{earliestLater}
	}
	return versions[later-1], nil
}

// Released returns the newest version up to a given one that is not staged, or else the published
// one, which is -1 for none.
func (s *Snapshot) Released(ctx context.Context, version, published int64) (int64, error) {
	for ; version > published; version-- {
		info := s.info
		if version != s.version {
			actions, err := s.table.readCommit(ctx, version)
			if err != nil {
				return published, store.UnlessMissing(err)
			}
			info = infoOf(actions)
		}
		if !info.Own.Staged {
			break
		}
	}
	return version, nil
}
