// Package unity publishes a catalog to Databricks' Unity Catalog: descriptions become comments, and
// each column marked pii gets the tag pii = true.
//
// [Plan] lists the changes, and [Apply] makes them.
//
// Nothing is ever removed. A comment stays where the catalog has no description, and a tag stays when
// its mark is gone, since a mask on the Databricks side may depend on it.
package unity

import (
	"context"
	"errors"
	"fmt"

	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// A Warehouse runs Databricks SQL. The engine that package warehouse/databricks opens is one.
type Warehouse interface {
	Query(ctx context.Context, query string) (*lakehouse.Result, error)
	Exec(ctx context.Context, statement string) error
}

// A Change is one statement to run.
type Change struct {
	Table, Statement string
}

// Plan returns the changes that publish c, and makes none. It leaves out comments that are already
// there, because each is a commit to its table. A table or column that is missing is an error.
func Plan(ctx context.Context, w Warehouse, c *catalog.Catalog) ([]Change, error) {
	var changes []Change
	for _, table := range c.Tables {
		statements, err := planTable(ctx, w, table)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
		for _, statement := range statements {
			changes = append(changes, Change{table.Name, statement})
		}
	}
	return changes, nil
}

// Apply makes the changes and returns those that were made. A table that refuses one, such as for
// want of a privilege, does not hold up the rest; the error gives each table's first refusal.
func Apply(ctx context.Context, w Warehouse, changes []Change) (made []Change, failure error) {
	failed := map[string]bool{}
	for _, change := range changes {
		if err := ctx.Err(); err != nil {
			return made, errors.Join(failure, err)
		}
		if err := w.Exec(ctx, change.Statement); err == nil {
			made = append(made, change)
		} else if !failed[change.Table] {
			failed[change.Table], failure = true, errors.Join(failure, fmt.Errorf("%s: %w", change.Table, err))
		}
	}
	return made, failure
}
