package guarddb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/lakecopilot/lakecopilot/guard"
)

// guardedRows streams one query's result to database/sql, and audits the query when it is closed.
type guardedRows struct {
	connector *connector
	ctx       context.Context
	cancel    context.CancelFunc
	session   *session // nil in the caller's transaction
	rows      *sql.Rows
	types     []*sql.ColumnType
	values    []any
	targets   []any // pointers to values
	byteCount int
	start     time.Time
	event     Event
}

func (r *guardedRows) open(transaction *session, namedArgs []driver.NamedValue) error {
	g, identity, err := r.connector.getGuard(r.ctx)
	if r.event.Identity = identity; err != nil {
		return err
	}
	if r.event.Verdict, err = g.Check(r.event.Query); err != nil {
		return err
	}
	r.event.Verdict.MaxRows = r.connector.maxRows
	if transaction == nil {
		if r.session, err = openSession(r.ctx, r.connector.db, g.Target(), r.connector.options.Timeout, 0); err != nil {
			return err
		}
		transaction = r.session
	}
	args := make([]any, len(namedArgs))
	for i, arg := range namedArgs {
		if args[i] = arg.Value; arg.Name != "" {
			args[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	if r.rows, err = transaction.QueryContext(r.ctx, r.event.Verdict.SQL, args...); err != nil {
		return err
	}
	r.types, err = r.rows.ColumnTypes()
	r.values, r.targets = make([]any, len(r.types)), make([]any, len(r.types))
	for i := range r.values {
		r.targets[i] = &r.values[i]
	}
	return err
}

// fail records err for the audit, and returns the error that the caller may see.
func (r *guardedRows) fail(err error) error {
	if r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
	}
	r.event.Err = err
	return redactError(r.event.Verdict, err)
}

func (r *guardedRows) Next(destination []driver.Value) error {
	if !r.rows.Next() {
		if err := r.rows.Err(); err != nil {
			return r.fail(err)
		}
		return io.EOF
	}
	if err := r.rows.Scan(r.targets...); err != nil {
		return r.fail(err)
	}
	r.byteCount += sizeOf(r.values)
	if err := r.checkCaps(); err != nil {
		defer r.cancel() // or closing the rows would fetch all the rest
		r.event.Truncated = true
		return r.fail(err)
	}
	for i, value := range r.values {
		destination[i] = value
	}
	r.event.Rows++
	return nil
}

func (r *guardedRows) checkCaps() error {
	if maxRows := r.connector.maxRows; maxRows != guard.Unlimited && r.event.Rows >= maxRows {
		return fmt.Errorf("%w: it exceeds Policy.MaxRows (%d); add a LIMIT or raise the cap",
			ErrResultTooLarge, maxRows)
	} else if maxBytes := r.connector.options.MaxBytes; r.byteCount > maxBytes {
		return fmt.Errorf("%w: it exceeds Options.MaxBytes (%d); select less or raise the cap",
			ErrResultTooLarge, maxBytes)
	}
	return nil
}

func (r *guardedRows) Close() (err error) {
	if r.rows != nil {
		if closeErr := r.rows.Close(); closeErr != nil && r.event.Err == nil {
			err = r.fail(closeErr)
		}
	}
	if r.session != nil {
		r.session.close()
	}
	r.cancel()
	r.event.Duration = time.Since(r.start)
	r.connector.audit(context.WithoutCancel(r.ctx), r.event)
	return err
}

func (r *guardedRows) Columns() []string {
	names := make([]string, len(r.types))
	for i, columnType := range r.types {
		names[i] = columnType.Name()
	}
	return names
}

func (r *guardedRows) ColumnTypeDatabaseTypeName(i int) string { return r.types[i].DatabaseTypeName() }

func (r *guardedRows) ColumnTypeScanType(i int) reflect.Type { return r.types[i].ScanType() }

func (r *guardedRows) ColumnTypeLength(i int) (int64, bool) { return r.types[i].Length() }

func (r *guardedRows) ColumnTypeNullable(i int) (nullable, ok bool) { return r.types[i].Nullable() }

func (r *guardedRows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	return r.types[i].DecimalSize()
}
