package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// discovery shows the guard every table of an engine, for the length of one call.
type discovery struct {
	ctx    context.Context
	engine Engine
}

func (d discovery) Table(name string, asOf guard.AsOf) (*guard.Table, error) {
	stored, err := d.engine.Describe(d.ctx, name)
	if _, isUnread := errors.AsType[*lakehouse.UnreadFile](err); errors.Is(err, lakehouse.ErrNoTable) && !isUnread {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if asOf != (guard.AsOf{}) {
		return d.pastTable(stored.Name, asOf)
	}
	// Types serve only to translate, and would cost the time to parse them.
	_, translated := d.engine.(DialectEngine)
	return &guard.Table{Name: stored.Name, Columns: lists.Map(stored.Columns, func(c lakehouse.Column) guard.Column {
		if translated {
			return guard.Column{Name: c.Name, Type: c.Type}
		}
		return guard.Column{Name: c.Name}
	})}, nil
}

// pastTable finds the columns that a table had then, by reading none of its rows.
func (d discovery) pastTable(name string, asOf guard.AsOf) (*guard.Table, error) {
	when := "TIMESTAMP AS OF " + sql.QuoteText(asOf.Timestamp)
	if asOf.Version != nil {
		when = fmt.Sprint("VERSION AS OF ", *asOf.Version)
	}
	empty, err := d.engine.Query(d.ctx, "SELECT * FROM "+quoteTable(name)+" "+when+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer empty.Release()
	return &guard.Table{
		Name: name, Columns: lists.Map(columnsOf(empty.Schema), func(c Column) guard.Column {
			return guard.Column{Name: c.Name}
		}),
	}, nil
}

// Names may go without the tables that cannot be listed, since it serves only hints.
func (d discovery) Names() []string {
	names, _ := d.engine.Tables(d.ctx)
	return names
}
