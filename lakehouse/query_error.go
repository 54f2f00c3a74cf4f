package lakehouse

import (
	"errors"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A QueryError is an error in a query's text, such as bad syntax or an unknown name.
type QueryError struct {
	// Code is a stable name for the kind of error, and one of those that docs/guard.md lists: "syntax",
	// "unknown_column".
	Code string
	// Pos counts from 1. It is zero if the error has no position.
	Pos struct{ Line, Column int32 }
	// Message gives the cause and any hint.
	Message string

	cause error
}

// Error gives the position and the message, as in "1:8: no column ...".
func (e *QueryError) Error() string {
	if e.cause == nil {
		return (&sql.Error{Pos: e.Pos, Message: e.Message}).Error()
	}
	return e.cause.Error()
}

// Unwrap lets an unknown table match [ErrNoTable].
func (e *QueryError) Unwrap() error { return e.cause }

// wrapQueryError returns err as a *QueryError if its cause is in a query's text, and otherwise unchanged.
func wrapQueryError(err error) error {
	if cause, ok := errors.AsType[*sql.Error](err); ok {
		return &QueryError{Code: string(cause.Code), Pos: cause.Pos, Message: cause.Message, cause: err}
	}
	return err
}
