// Package scalar holds the functions, operators and casts that work row by row, with DuckDB's
// rules for types. Logic and the conditional forms belong to package exec, which runs them on selections.
package scalar

import (
	"context"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Kernel computes one value for each row of its arguments, which all have the same length.
// Goroutines share a Kernel.
type Kernel func(a *vector.Arena, args []vector.Vector) (vector.Vector, error)

// An Arg is what is known of an argument before any row is read.
type Arg struct {
	Type sql.Type
	// Const holds the one value of a constant argument, and is nil for any other.
	Const *vector.Vector
	// Literal marks a bare text or integer literal, which takes the type that its place calls for.
	Literal bool
}

// A Bound function has been chosen for its arguments' types.
type Bound struct {
	Params []sql.Type // the caller casts each argument to its type
	Result sql.Type
	Kernel Kernel // a function without arguments gives one row
	// Strict promises NULL wherever any argument is NULL.
	Strict bool
	// Total promises that no value makes the kernel fail, so it may run before a filter.
	Total bool
	// Zoned reports that the result depends on a session time zone other than UTC.
	Zoned bool
	// Cost estimates the work for one row, relative to the addition of two integers. 0 means 1.
	Cost int

	// requiredLiterals is set for a strict predicate of a text and constants. It is true only for a text that contains
	// them all.
	requiredLiterals []string
	isElementAccess  bool // the function is list[index]
	isConcatenation  bool // the function is || of texts
	// fuse, if set, returns outer applied to this function's result as one function, where that is faster. Its
	// arguments are this function's, and then the others of outer.
	fuse func(outer Bound) (fused Bound, ok bool)
}

// Values of Bound.Cost.
const (
	textCost   = 10 // one pass over a string
	regexpCost = 50
)

// Env is what a function may know of the world. It is the same for a whole query.
type Env struct {
	Now  time.Time
	Zone *Zone // the session time zone; nil for UTC
	// BuildLimit bounds the bytes of one constant computed from others; 0 means vector.MaxBuildLimit.
	BuildLimit int
	// Context stops the kernels of a query that is cancelled. It may be nil.
	Context context.Context
}
