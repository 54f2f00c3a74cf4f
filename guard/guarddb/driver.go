package guarddb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lakecopilot/lakecopilot/guard"
)

// ErrResultTooLarge ends the rows of a query that has more than the policy's MaxRows or Options.MaxBytes.
var ErrResultTooLarge = errors.New("guarddb: the result is too large")

type identityKey struct{}

// WithIdentity returns a context in which the queries of a database from [Open] run as identity.
func WithIdentity(ctx context.Context, identity guard.Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, identity)
}

// Open returns a read-only *sql.DB that checks each query, as the caller that [WithIdentity] put in its context,
// and runs it on db. Without an identity it checks the query with g, which refuses it if the policy has roles.
//
// Arguments and values pass through unchanged. A refused query, such as any write, gives a *guard.Refusal.
// A result past a cap is never cut short silently: Rows.Err gives [ErrResultTooLarge].
// The returned pool holds a connection of db only during a query or a transaction, and closing it leaves db open.
func Open(db *sql.DB, g *guard.Guard, options Options) (*sql.DB, error) {
	base, err := New(db, g, options)
	if err != nil {
		return nil, err
	}
	// The rows enforce the cap, so the query keeps its own LIMIT and its plan.
	base.guard = g.WithMaxRows(guard.Unlimited)
	return sql.OpenDB(&connector{DB: base, maxRows: g.MaxRows(), guards: map[string]*guard.Guard{}}), nil
}

type connector struct {
	*DB
	maxRows int

	mutex  sync.Mutex
	guards map[string]*guard.Guard // by identity
}

const maxCachedGuards = 256

// getGuard returns the guard for the identity in ctx. Binding one translates every filter, so recent ones are cached.
func (c *connector) getGuard(ctx context.Context) (*guard.Guard, guard.Identity, error) {
	identity, ok := ctx.Value(identityKey{}).(guard.Identity)
	if !ok {
		return c.guard, identity, nil
	}
	key := fmt.Sprintf("%q", identity)
	c.mutex.Lock()
	g := c.guards[key]
	c.mutex.Unlock()
	if g != nil {
		return g, identity, nil
	}
	g, err := c.guard.As(identity)
	if err != nil {
		return nil, identity, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.guards) >= maxCachedGuards {
		clear(c.guards)
	}
	c.guards[key] = g
	return g, identity, nil
}

func (c *connector) Connect(context.Context) (driver.Conn, error) {
	return &connection{connector: c}, nil
}

func (c *connector) Driver() driver.Driver { return c }

func (c *connector) Open(string) (driver.Conn, error) { return &connection{connector: c}, nil }

// A connection is also its own driver.Tx.
type connection struct {
	*connector
	transaction *session // nil outside a transaction
}

func (c *connection) Ping(ctx context.Context) error { return c.db.PingContext(ctx) }

// CheckNamedValue leaves the conversion of every argument to the driver underneath.
func (c *connection) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *connection) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

func (c *connection) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	c.transaction, err = openSession(ctx, c.db, c.guard.Target(), c.options.Timeout,
		sql.IsolationLevel(options.Isolation))
	return c, err
}

func (c *connection) Commit() error { return c.Close() }

func (c *connection) Rollback() error { return c.Close() }

func (c *connection) Close() error {
	if c.transaction != nil {
		c.transaction.close()
		c.transaction = nil
	}
	return nil
}

func (c *connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	r := &guardedRows{connector: c.connector, start: time.Now(), event: Event{Query: query}}
	r.ctx, r.cancel = c.withTimeout(ctx)
	if err := r.open(c.transaction, args); err != nil {
		err = r.fail(err)
		_ = r.Close() // the first error is the one to report
		return nil, err
	}
	return r, nil
}

// ExecContext runs a query and discards its rows. The guard refuses any other statement.
func (c *connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	rows, err := c.QueryContext(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return driver.ResultNoRows, rows.Close()
}

// Prepare defers the check to each execution, which has its own identity.
func (c *connection) Prepare(query string) (driver.Stmt, error) {
	return &preparedQuery{connection: c, query: query}, nil
}

type preparedQuery struct {
	driver.Stmt // nil: database/sql calls Exec and Query only in the absence of the methods below
	connection  *connection
	query       string
}

func (q *preparedQuery) NumInput() int { return -1 }

func (q *preparedQuery) Close() error { return nil }

func (q *preparedQuery) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return q.connection.QueryContext(ctx, q.query, args)
}

func (q *preparedQuery) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return q.connection.ExecContext(ctx, q.query, args)
}
