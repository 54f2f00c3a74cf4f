// Package lakehouse opens folders of Delta tables and data files, queries them with SQL, and writes
// Delta tables.
//
// Most callers [Open] a folder, then call [Lake.Query] or [Lake.Write].
//
// Every Delta table, Parquet, CSV, TSV or JSON file, directory of such files and sheet of an xlsx workbook under
// a root is a table named by its path: gold/fact_sales is gold.fact_sales. Names ignore case. Each query sees
// the tables as they are when it starts, and nothing outside the roots can be reached.
//
// A Lake trusts its caller. Pass SQL from anyone else through package guard, and run it on a view
// from [Lake.Restrict].
package lakehouse

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/delta"
	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/store"
)

var (
	// ErrNoTable marks a name that no table has, or none that the view shows.
	ErrNoTable = delta.ErrNoTable
	// ErrMemory marks a query that does not fit in Options.Memory, even by spilling.
	ErrMemory = engine.ErrMemory
	// ErrSpill marks, beside ErrMemory, a query that reached Options.SpillLimit or could not use its temporary files.
	ErrSpill = engine.ErrSpill
	// ErrConflict marks a write that changed nothing because its mode or IfVersion ruled it out.
	ErrConflict = delta.ErrConflict
	// ErrDamaged marks a Delta table of which a commit is missing, empty or truncated.
	ErrDamaged = delta.ErrDamaged
	// ErrUnknownOutcome marks a write whose last step failed in a way that may have committed it.
	// Repeating the write is safe if it has a Transaction.
	ErrUnknownOutcome = delta.ErrUnknownOutcome
)

// A Lake is a set of tables under one memory budget. Goroutines may share it.
type Lake struct {
	whole     *View // shows every table
	engine    *engine.Engine
	memory    int64
	roots     []*root
	iceberg   IcebergReader
	now       func() time.Time
	tables    sync.Map // tableKey to *table
	revisions atomic.Uint64

	registered sync.Map // lower-case name to the *binding of a table in memory

	defaultSettings tableSettings // from Options.File
}

// Open opens a lake. It reads no table.
func Open(ctx context.Context, options Options) (*Lake, error) {
	if len(options.Roots) == 0 && !options.NoRoots {
		return nil, errors.New("a lake needs at least one root, or Options.NoRoots")
	}
	if options.Memory < 0 {
		return nil, errors.New("the memory budget cannot be negative")
	}
	engineOptions := engine.Options{
		Memory: options.Memory, SpillDirectory: options.SpillDirectory, SpillLimit: options.SpillLimit,
	}
	l := &Lake{memory: options.Memory, engine: engine.New(engineOptions), now: options.Now, iceberg: options.Iceberg}
	var err error
	if l.defaultSettings, err = (TableOptions{File: options.File}).parse(); err != nil {
		return nil, err
	}
	if l.whole, err = (&View{lake: l}).WithTableOptions(options.Tables); err != nil {
		return nil, err
	}
	if l.now == nil {
		l.now = time.Now
	}
	for _, address := range options.Roots {
		opened, err := options.openRoot(ctx, address)
		if err != nil {
			return nil, fmt.Errorf("root %s: %w", address, err)
		}
		l.roots = append(l.roots, opened)
	}
	if err := l.checkRootsApart(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

func (o Options) openRoot(ctx context.Context, address string) (*root, error) {
	if strings.Contains(address, "://") {
		if o.OpenStore == nil {
			return nil, errors.New("object stores need Options.OpenStore; the programs have it when built with -tags cloud")
		}
		remote, err := o.OpenStore(ctx, address)
		address, _, _ = strings.Cut(address, "?")
		return &root{store: remote, address: address, name: path.Base(address)}, err
	}
	if address == "" {
		return nil, errors.New("the name is empty")
	}
	local, err := store.NewLocal(address)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(address)
	return &root{store: local, address: address, name: filepath.Base(absolute)}, err
}

func (l *Lake) checkRootsApart(ctx context.Context) error {
	if len(l.roots) == 1 {
		return nil
	}
	owners := map[string]*root{}
	for _, r := range l.roots {
		names, err := newFinder(ctx, l).listRoot(r)
		if err != nil {
			return err
		}
		for _, name := range names {
			if owner := owners[fold(name)]; owner != nil && owner != r {
				return fmt.Errorf("the roots %s and %s both have a table %s", owner.address, r.address, name)
			}
			owners[fold(name)] = r
		}
	}
	return nil
}

// Close frees what is cached of the tables. Running queries finish undisturbed.
func (l *Lake) Close() error {
	for key := range l.tables.Range {
		l.drop(key.(tableKey))
	}
	for name := range l.registered.Range {
		l.Unregister(name.(string))
	}
	return nil
}

// fold gives the form in which names are compared.
func fold(name string) string { return strings.ToLower(name) }
