package app

import (
	"context"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// LoadCatalog loads the catalog that the flags name, without opening the lake.
func (f *Flags) LoadCatalog(ctx context.Context) (*catalog.Catalog, error) {
	if f.Catalog != "" {
		return catalog.Load(f.Catalog)
	}
	roots, err := f.roots(ctx)
	if err != nil {
		return nil, err
	}
	return f.loadCatalog(roots)
}
