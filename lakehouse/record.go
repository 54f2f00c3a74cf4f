package lakehouse

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/delta"
	"github.com/lakecopilot/lakecopilot/internal/store"
)

// recordFolder holds a lake's records, numbered from 1. Only the newest counts.
const recordFolder = "_published"

// A record names the versions of a lake's tables that belong together.
type record struct {
	Run    string         `json:"run"`
	Time   time.Time      `json:"time"`
	Tables map[string]pin `json:"tables"` // by lower-case name within the lake

	number     int64
	name, next string // its file and the one that would follow
	tag        string
}

type pin struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
}

// versionOf returns a table's published version, or -1. It goes by the table's id, which a rename
// keeps and a table made anew does not.
func (r *record) versionOf(at location, table *delta.Snapshot) int64 {
	if named, found := r.Tables[fold(at.name)]; found && named.ID == table.ID() {
		return named.Version
	}
	version := int64(-1)
	for _, other := range r.Tables {
		if other.ID == table.ID() {
			version = max(version, other.Version)
		}
	}
	return version
}

func recordName(lake place, number int64) string {
	return path.Join(lake.path, recordFolder, fmt.Sprintf("%020d.json", number))
}

// newestRecord returns nil if nothing has been published.
func newestRecord(ctx context.Context, lake place) (*record, error) {
	in := lake.root.store
	if cached, ok := lake.root.records.Load(lake.path); ok {
		if known := cached.(*record); in.HasTag(ctx, known.next, "") && in.HasTag(ctx, known.name, known.tag) {
			return known, nil
		}
	}
	names, err := in.Names(ctx, path.Join(lake.path, recordFolder))
	var highest int64
	for _, name := range names {
		if number, err := strconv.ParseInt(strings.TrimSuffix(name, ".json"), 10, 64); err == nil {
			highest = max(highest, number)
		}
	}
	if err != nil || highest == 0 {
		return nil, store.UnlessMissing(err)
	}
	newest, err := readRecord(ctx, lake, highest)
	if err != nil {
		return nil, err
	}
	lake.root.records.Store(lake.path, newest)
	return newest, nil
}

func readRecord(ctx context.Context, lake place, number int64) (*record, error) {
	r := &record{number: number, name: recordName(lake, number), next: recordName(lake, number+1)}
	entry, err := lake.root.store.Stat(ctx, r.name)
	if err != nil {
		return nil, err
	}
	r.tag = entry.Tag
	content, err := store.ReadAll(ctx, lake.root.store, r.name)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, r); err != nil {
		return nil, fmt.Errorf("%s, the record of published versions, is damaged: %w", r.name, err)
	}
	return r, nil
}

// lastUpTo returns the last record up to this one that has a table at no later than a version, or nil.
func (r *record) lastUpTo(ctx context.Context, at location, table *delta.Snapshot, version int64) (last *record, err error) {
	sort.Search(int(r.number), func(i int) bool {
		candidate, failure := readRecord(ctx, at.lake, int64(i)+1)
		if failure != nil {
			err = cmp.Or(err, store.UnlessMissing(failure))
			return false
		}
		if candidate.versionOf(at, table) > version {
			return true
		}
		last = candidate
		return false
	})
	return last, err
}
