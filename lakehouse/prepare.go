package lakehouse

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/delta"
	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
)

// prepared is a query with its tables. It is the sql.Schema that the query is resolved against.
type prepared struct {
	*reading
	query  *sql.Query
	inputs engine.Inputs
	tables map[*version]*sql.Table
	read   []TableVersion
}

func (v *View) newPrepared(ctx context.Context, query *sql.Query) *prepared {
	query.Timezone = TimezoneFrom(ctx)
	return &prepared{
		reading: v.newReading(ctx), query: query, tables: map[*version]*sql.Table{},
		inputs: engine.Inputs{Tables: map[*sql.Table]*engine.Table{}, Now: v.lake.now()},
	}
}

func (v *View) prepare(ctx context.Context, parse func() (*sql.Query, error), args ...any) (*prepared, error) {
	query, err := parse()
	if err != nil {
		return nil, err
	}
	p := v.newPrepared(ctx, query)
	err = resolver.Resolve(query, p)
	if fault, ok := errors.AsType[*sql.Error](err); ok && fault.Code == sql.CodeUnknownTable {
		err = unknownTable{fault}
	} else if err == nil {
		err = cmp.Or(bindArguments(query, args), p.checkOrder())
	}
	return p, err
}

// unknownTable makes the resolver's message, with its position and hint, match ErrNoTable.
type unknownTable struct{ fault *sql.Error }

func (e unknownTable) Error() string   { return e.fault.Error() }
func (e unknownTable) Unwrap() []error { return []error{e.fault, ErrNoTable} }

// Table implements sql.Schema.
func (p *prepared) Table(ref *sql.TableRef) (*sql.Table, error) {
	parts := make([]string, len(ref.Path))
	for i, part := range ref.Path {
		parts[i] = part.Name
	}
	when, err := readOptions(ref)
	if err != nil {
		return nil, err
	}
	bound, err := p.bind(strings.Join(parts, "."), when)
	if _, isUnread := errors.AsType[*UnreadFile](err); errors.Is(err, ErrNoTable) &&
		!errors.Is(err, errUnpublished) && !isUnread {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if known := p.tables[bound.version]; known != nil {
		return known, nil
	}
	table, fields := &sql.Table{Path: strings.Split(bound.at.name, ".")}, bound.data.Fields()
	table.Columns = slices.Grow(table.Columns, len(bound.columns))
	for _, column := range bound.columns {
		table.Columns = append(table.Columns, fields[column])
	}
	p.tables[bound.version], p.inputs.Tables[table] = table, bound.data
	p.read = append(p.read, TableVersion{bound.at.name, bound.number(), bound.iceberg != nil})
	return table, nil
}

// TableNames implements sql.Schema. A hint may go without the names that cannot be listed.
func (p *prepared) TableNames() []string {
	names, _ := p.view.Tables(p.ctx)
	return names
}

func readOptions(ref *sql.TableRef) (ReadOptions, error) {
	switch {
	case ref.AsOf == nil:
		return ReadOptions{}, nil
	case ref.AsOf.Timestamp == "":
		return ReadOptions{Version: &ref.AsOf.Version}, nil
	}
	moment, err := delta.ParseTime(strings.TrimSpace(ref.AsOf.Timestamp))
	if err != nil || moment.IsZero() {
		return ReadOptions{}, sql.Errorf(sql.CodeInvalid, ref.Pos, "%q is not a time; write it as '2025-01-31 12:00:00'", ref.AsOf.Timestamp)
	}
	return ReadOptions{At: moment}, nil
}
