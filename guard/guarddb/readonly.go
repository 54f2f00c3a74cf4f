package guarddb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"time"

	"github.com/lakecopilot/lakecopilot/guard"
)

// A Querier is the database, connection or transaction on which [ReadOnly] lets queries run.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// ReadOnly calls read where the database itself refuses writes. The drivers of DuckDB and SQLite
// reject or ignore a read-only sql.Tx, and those of Spark and Trino have no transactions.
func ReadOnly(ctx context.Context, db *sql.DB, dialect guard.Dialect, read func(Querier) error) error {
	var timeout time.Duration
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Until(deadline), 1)
	}
	s, err := openSession(ctx, db, dialect, timeout, sql.LevelDefault)
	if err != nil {
		return err
	}
	defer s.close()
	return read(s)
}

// A session runs queries read-only and, where the database has transactions, in one.
type session struct {
	Querier
	cleanups []func()
}

func (s *session) close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

// openSession takes a connection from db until the session is closed. timeout bounds each query on MySQL; 0 is none.
func openSession(
	ctx context.Context, db *sql.DB, dialect guard.Dialect, timeout time.Duration, isolation sql.IsolationLevel,
) (*session, error) {
	if dialect == guard.Spark || dialect == guard.Trino {
		return &session{Querier: db}, nil
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{conn, []func(){func() { _ = conn.Close() }}}
	switch dialect {
	case guard.DuckDB:
		err = s.configure(ctx, conn, "BEGIN TRANSACTION READ ONLY", "ROLLBACK")
	case guard.SQLite:
		var previous int
		if err = conn.QueryRowContext(ctx, "PRAGMA query_only").Scan(&previous); err == nil {
			err = s.configure(ctx, conn, "PRAGMA query_only = 1", fmt.Sprint("PRAGMA query_only = ", previous))
		}
		if err == nil {
			err = s.configure(ctx, conn, "BEGIN", "ROLLBACK")
		}
	case guard.MySQL:
		if limit := timeout + serverGrace; timeout > 0 {
			err = s.configure(ctx, conn, fmt.Sprintf(setMySQLLimit, limit.Seconds(), limit.Milliseconds()),
				resetMySQLLimit)
		}
	}
	if err == nil && dialect != guard.DuckDB && dialect != guard.SQLite {
		err = s.beginTransaction(ctx, conn, isolation)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// MySQL and MariaDB go on with a query after its client has left, unless the session has a time
// limit. Each has its own setting, and runs only the comment that is meant for it.
const (
	setMySQLLimit = `SET /*M! @guarddb_limit = @@max_statement_time, max_statement_time = %.3f */
		/*!50708 @guarddb_limit = @@max_execution_time, max_execution_time = %d */`
	resetMySQLLimit = `SET /*M! max_statement_time = @guarddb_limit */ /*!50708 max_execution_time = @guarddb_limit */`
	// serverGrace lets the caller's deadline come first, so that every system gives the same error.
	serverGrace = 250 * time.Millisecond
)

func (s *session) beginTransaction(ctx context.Context, conn *sql.Conn, isolation sql.IsolationLevel) error {
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: isolation})
	if err != nil {
		return fmt.Errorf("begin a read-only transaction: %w", err)
	}
	// Nothing was written, so nothing is lost if the rollback fails.
	s.Querier, s.cleanups = tx, append(s.cleanups, func() { _ = tx.Rollback() })
	return nil
}

const cleanupTimeout = 5 * time.Second

// configure runs set now, and reset when the session is closed. A connection on which reset fails leaves the pool.
func (s *session) configure(ctx context.Context, conn *sql.Conn, set, reset string) error {
	s.cleanups = append(s.cleanups, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		if _, err := conn.ExecContext(ctx, reset); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	})
	if _, err := conn.ExecContext(ctx, set); err != nil {
		return fmt.Errorf("prepare the connection: %w", err)
	}
	return nil
}
