// Package delta reads and writes Delta Lake tables by the published protocol.
package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

// LogFolder is the folder that makes its parent a Delta table.
const LogFolder = "_delta_log"

// ErrNoTable marks a folder without a commit.
var ErrNoTable = errors.New("no such table")

// A Table is the log of one Delta table. It remembers the newest version that it has seen, and
// goroutines may share it.
type Table struct {
	store   store.Store
	dir     string
	zone    *time.Location
	head    atomic.Pointer[head]
	loading *semaphore.Weighted
}

// Open returns a handle on the table in a folder, which need not exist yet. It does no I/O.
func Open(s store.Store, dir string) *Table {
	return &Table{store: s, dir: dir, loading: semaphore.NewWeighted(1)}
}

// Exists reports whether anything has been committed, without reading the log.
func (t *Table) Exists(ctx context.Context) (bool, error) {
	for _, name := range []string{t.commitName(0), t.logName(lastCheckpoint)} {
		if _, err := t.store.Stat(ctx, name); !errors.Is(err, fs.ErrNotExist) {
			return err == nil, err
		}
	}
	_, err := t.listLog(ctx)
	if errors.Is(err, ErrNoTable) {
		return false, nil
	}
	return err == nil, err
}

func (t *Table) logName(file string) string { return path.Join(t.dir, LogFolder, file) }

func (t *Table) commitName(version int64) string {
	return t.logName(fmt.Sprintf("%020d.json", version))
}

var absolutePath = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*:)?/`)

// locate turns a path in the log, which is a URI, into the name of an object. The store refuses a
// relative one that climbs out of its root.
func (t *Table) locate(dir, uri string) (string, error) {
	if absolutePath.MatchString(uri) {
		location, err := url.Parse(uri)
		if err != nil {
			return "", err
		}
		return t.store.NameOf(location)
	}
	name, err := url.PathUnescape(uri)
	if err != nil {
		return "", fmt.Errorf("the path %q in the log: %w", uri, err)
	}
	return path.Join(dir, name), nil
}

// canonical gives one spelling to each file, as writers differ in what they escape.
func (t *Table) canonical(uri string) string {
	if strings.ContainsAny(uri, "%:") || strings.HasPrefix(uri, "/") {
		if name, err := t.locate(t.dir, uri); err == nil {
			return strings.TrimPrefix(name, t.dir+"/")
		}
	}
	return uri
}
