package lakehouse

import "context"

// Query runs one SELECT. A Delta table's name may be followed by VERSION AS OF 3 or
// TIMESTAMP AS OF '2025-01-31 12:00:00', which is in UTC unless it has an offset.
// A fault in the query's text is a [*QueryError].
func (l *Lake) Query(ctx context.Context, query string) (*Result, error) {
	return l.whole.Query(ctx, query)
}

// Explain describes how a query would run.
func (l *Lake) Explain(ctx context.Context, query string) (string, error) {
	return l.whole.Explain(ctx, query)
}

// Read returns all of a table's rows, in the order in which they are stored.
func (l *Lake) Read(ctx context.Context, name string, options ReadOptions) (*Result, error) {
	return l.whole.Read(ctx, name, options)
}

// Tables returns the tables' names in order, those that cannot be read included.
func (l *Lake) Tables(ctx context.Context) ([]string, error) { return l.whole.Tables(ctx) }

// Describe returns a table's columns and version.
func (l *Lake) Describe(ctx context.Context, name string) (*Table, error) {
	return l.whole.Describe(ctx, name)
}

// History returns a Delta table's commits, staged ones included, newest first. A limit of 0 means
// all that the log still holds.
func (l *Lake) History(ctx context.Context, name string, limit int) ([]Commit, error) {
	return l.whole.History(ctx, name, limit)
}

// Restrict returns a view in which only the given tables and columns exist: the rest cannot be
// named, and no hint mentions them. A past version shows a column only if the table still has it,
// and both its name then and its name now are given.
func (l *Lake) Restrict(tables ...ShownTable) *View { return l.whole.Restrict(tables...) }

// WithTableOptions returns a view that reads the named tables with these options. What they leave
// open is taken from Options.Tables. The lake itself reads as before.
func (l *Lake) WithTableOptions(tables map[string]TableOptions) (*View, error) {
	return l.whole.WithTableOptions(tables)
}

// Latest returns a view that also sees staged commits that have not been published.
func (l *Lake) Latest() *View {
	latest := *l.whole
	latest.unpinned = true
	return &latest
}
