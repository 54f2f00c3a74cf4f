package parquet

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/store"
)

// A batch is small enough to stay in the processor's cache, and smaller still if its rows are wide.
const (
	batchRows  = 16 << 10
	batchBytes = 8 << 20
)

var errTooFewValues = corrupt("a column has fewer values than it claims")

// A rowGroup is one part of a view.
type rowGroup struct {
	*view
	index int
}

func (g *rowGroup) Rows() int64 { return g.file.meta.RowGroups[g.index].NumRows }

func (g *rowGroup) Bytes(column int) int64 {
	return source.DecodedBytes(g.schema.Field(column).Type, g.Rows(), g.storedBytes(column))
}

// storedBytes returns the size of a column's pages once decompressed.
func (g *rowGroup) storedBytes(column int) int64 {
	const greatestCredible = 1 << 40
	var size int64
	if n := g.plans[column].node; n != nil {
		for _, leaf := range n.leaves() {
			size += min(max(g.file.meta.RowGroups[g.index].Columns[leaf].MetaData.TotalUncompressedSize, 0), greatestCredible)
		}
	}
	return size
}

// A columnReader yields the values of one column of a row group, a batch at a time.
type columnReader interface {
	// next returns exactly the given number of rows in the view's type, valid until the next call.
	next(rows int) (arrow.ArrayData, error)
	close()
}

func (g *rowGroup) Read(ctx context.Context, columns []int, yield func([]arrow.Array) error) error {
	object, err := g.file.open(ctx)
	if err != nil {
		return err
	}
	defer object.Close()
	var size int64
	for _, column := range columns {
		size += g.storedBytes(column)
	}
	step := min(g.Rows(), batchRows, max(batchBytes/(size/g.Rows()+1), 1))
	readers := make([]columnReader, len(columns))
	for i, column := range columns {
		if readers[i], err = g.openColumn(ctx, object, column, int(step)); err != nil {
			return g.columnError(column, err)
		}
		defer readers[i].close()
	}
	arrays := make([]arrow.Array, len(columns))
	for left := g.Rows(); left > 0; left -= step {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, column := range columns {
			if arrays[i], err = readBatch(readers[i], int(min(left, step))); err != nil {
				return g.columnError(column, err)
			}
		}
		if err := yield(arrays); err != nil {
			return err
		}
	}
	return nil
}

func (g *rowGroup) columnError(column int, err error) error {
	return fmt.Errorf("%s: column %q: %w", g.file.name, g.schema.Field(column).Name, err)
}

func (g *rowGroup) openColumn(ctx context.Context, object store.File, column, step int) (_ columnReader, err error) {
	defer recoverCorrupt(&err)
	plan, to := g.plans[column], g.schema.Field(column).Type
	switch {
	case plan.node == nil:
		return newConstantReader(plan.constant, to, step)
	case g.readsFromPages(plan.node):
		return g.newFlatReader(object, plan, to), nil
	}
	return g.newGeneralReader(ctx, object, plan)
}

func readBatch(reader columnReader, rows int) (_ arrow.Array, err error) {
	defer recoverCorrupt(&err)
	data, err := reader.next(rows)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

// A constantReader yields one value, or NULL, in every row.
type constantReader struct{ batch arrow.ArrayData }

func newConstantReader(value scalar.Scalar, t arrow.DataType, rows int) (columnReader, error) {
	mem := memory.NewGoAllocator()
	if value == nil || !value.IsValid() {
		return constantReader{array.MakeArrayOfNull(mem, t, rows).Data()}, nil
	}
	if !isText(t) {
		values, err := scalar.MakeArrayFromScalar(value, rows, mem)
		if err != nil {
			return nil, err
		}
		return constantReader{values.Data()}, nil
	}
	entry, err := scalar.MakeArrayFromScalar(value, 1, mem)
	if err != nil {
		return nil, err
	}
	return constantReader{dictionaryData(make([]uint32, rows), nil, 0, entry.Data())}, nil
}

func (r constantReader) next(rows int) (arrow.ArrayData, error) {
	if rows == r.batch.Len() {
		return r.batch, nil
	}
	return array.NewSliceData(r.batch, 0, int64(rows)), nil
}

func (constantReader) close() {}
