package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// Open returns an Agent over the tables in a local folder. Unless the options set Catalog or NoCatalog,
// the catalog is the folder's catalog.yml. It reads no data. The caller closes the Agent.
//
// For several folders, an object store or another memory budget, pass [New] a lake from [lakehouse.Open].
func Open(ctx context.Context, dir string, options Options) (*Agent, error) {
	lake, err := lakehouse.Open(ctx, lakehouse.Options{Roots: []string{dir}, Now: options.Now})
	if err != nil {
		return nil, err
	}
	if options.Catalog == nil && !options.NoCatalog {
		options.Catalog, err = catalog.Load(filepath.Join(dir, "catalog.yml"))
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; draft one with lhc init or profile.Draft, or set Options.NoCatalog to open every table", err)
		}
		if err != nil {
			return nil, errors.Join(err, lake.Close())
		}
	}
	a, err := New(lake, options)
	if err != nil {
		return nil, errors.Join(err, lake.Close())
	}
	a.owned = lake
	return a, nil
}

// Close frees the lake that [Open] opened. For an Agent from [New] it does nothing.
func (a *Agent) Close() error {
	if a.owned == nil {
		return nil
	}
	return a.owned.Close()
}
