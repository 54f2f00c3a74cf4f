package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
	syntax "github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// New returns the engine of a database, whose sessions must be in UTC unless it is PostgreSQL. Closing the engine
// closes db.
//
// Queries run read-only where the system has that. Values of a type that the lake has no plain match
// for, such as intervals, arrays and rows, come as text.
func New(db *sql.DB, dialect guard.Dialect, options Options) (*Engine, error) {
	if db == nil {
		return nil, errors.New("an engine needs a database")
	}
	d := &database{db: db}
	engine, err := FromServer(d, dialect, options)
	if err != nil {
		return nil, err
	}
	d.dialect, d.parsed = engine.Dialect(), engine.dialect
	return engine, nil
}

// A database is a [Server] on database/sql.
type database struct {
	db      *sql.DB
	dialect guard.Dialect
	parsed  syntax.Dialect
}

func (d *database) Query(ctx context.Context, query string, maxBytes int) (*lakehouse.Result, error) {
	// Ending the context first stops the server, where closing the rows would read them all.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var columns []*column
	err := guarddb.ReadOnly(ctx, d.db, d.dialect, func(q guarddb.Querier) error {
		if err := d.setSessionTimezone(ctx, q); err != nil {
			return err
		}
		rows, err := q.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		if columns, err = d.fetch(rows, maxBytes); err != nil {
			stop()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return resultOf(columns)
}

// setSessionTimezone puts a PostgreSQL transaction in UTC, since that server's default is often its machine's zone.
func (d *database) setSessionTimezone(ctx context.Context, q guarddb.Querier) error {
	if d.parsed != syntax.PostgreSQL {
		return nil
	}
	rows, err := q.QueryContext(ctx, "SET LOCAL TIME ZONE 'UTC'")
	if err != nil {
		return err
	}
	defer rows.Close()
	return rows.Err()
}

func (d *database) fetch(rows *sql.Rows, room int) ([]*column, error) {
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	columns, targets := make([]*column, len(types)), make([]any, len(types))
	for i, described := range types {
		columns[i] = newColumn(described, d.parsed, &room)
		targets[i] = columns[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if room < 0 {
			return nil, ErrTooLarge
		}
	}
	return columns, rows.Err()
}

func (d *database) Exec(ctx context.Context, statement string) error {
	_, err := d.db.ExecContext(ctx, statement)
	return err
}

// ExecWith is Exec on Trino with session properties, such as "task_concurrency=1", in place of the connection's own.
func (e *Engine) ExecWith(ctx context.Context, statement string, properties ...string) error {
	d, ok := e.server.(*database)
	if !ok || e.dialect != syntax.Trino {
		return errors.New("only Trino takes session properties for one statement")
	}
	defer e.forget()
	if _, err := d.db.ExecContext(ctx, statement, sql.Named("X-Trino-Session", strings.Join(properties, ","))); err != nil {
		return e.failure(ctx, err)
	}
	return nil
}

func (d *database) Close() error { return d.db.Close() }
