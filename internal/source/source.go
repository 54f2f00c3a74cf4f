// Package source is the contract between the readers of stored tables and the engine.
package source

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// MisorderKey marks, in a field's metadata, a text column that holds numbers or dates and so must not
// be sorted. Its value says why it is text and what to do.
const MisorderKey = "misorder"

// UntypedColumnsProperty is the Delta table property that lists, as a JSON array, the text columns that a pipeline
// copied from raw files without a declared type.
const UntypedColumnsProperty = "lakecopilot.untypedColumns"

// A Table is one version of a table. It never changes, and goroutines may share it.
type Table interface {
	Schema() *arrow.Schema
	// Parts lists the pieces that can be read apart and at the same time, in row order.
	Parts(ctx context.Context) ([]Part, error)
}

// A Part is a run of a table's rows: a row group, a data file or a stretch of a text file.
type Part interface {
	// Rows is the exact number of rows that Read yields.
	Rows() int64
	// Bytes estimates the size of a column's values in this part once decoded.
	Bytes(column int) int64
	// Range bounds a column's values that are not NULL, in the column's type. A bound may be
	// loose, but never too tight; it is nil where unknown.
	Range(column int) (low, high scalar.Scalar)
	// Read yields the rows of the given columns (at least one) in order, in batches of bounded size.
	// A batch is valid only during the call, so its buffers may be used again. A column that is not
	// nested may come as an *array.Dictionary with int32 indices, and a decimal of up to 18 digits
	// as an *array.Decimal64. Batches that share a dictionary share its arrow.ArrayData, whose
	// contents never change.
	Read(ctx context.Context, columns []int, yield func([]arrow.Array) error) error
}
