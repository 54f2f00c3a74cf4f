package source

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// CountRows counts a table's rows without reading them.
func CountRows(ctx context.Context, table Table) (count int64, err error) {
	parts, err := table.Parts(ctx)
	for _, part := range parts {
		count += part.Rows()
	}
	return count, err
}

// WithPositions returns table with a last BIGINT column that holds each row's position, from 0.
func WithPositions(table Table, column string) Table {
	fields := append(table.Schema().Fields(), arrow.Field{Name: column, Type: arrow.PrimitiveTypes.Int64})
	return positionedTable{table, arrow.NewSchema(fields, nil)}
}

type positionedTable struct {
	inner  Table
	schema *arrow.Schema
}

func (t positionedTable) Schema() *arrow.Schema { return t.schema }

func (t positionedTable) Parts(ctx context.Context) ([]Part, error) {
	inner, err := t.inner.Parts(ctx)
	parts, start := make([]Part, len(inner)), int64(0)
	for i, part := range inner {
		parts[i] = positionedPart{part, t.schema.NumFields() - 1, start}
		start += part.Rows()
	}
	return parts, err
}

type positionedPart struct {
	Part
	column int
	start  int64
}

func (p positionedPart) Bytes(column int) int64 {
	if column == p.column {
		return DecodedBytes(arrow.PrimitiveTypes.Int64, p.Rows(), 0)
	}
	return p.Part.Bytes(column)
}

func (p positionedPart) Range(column int) (low, high scalar.Scalar) {
	if column == p.column {
		return scalar.NewInt64Scalar(p.start), scalar.NewInt64Scalar(p.start + p.Rows())
	}
	return p.Part.Range(column)
}

func (p positionedPart) Read(ctx context.Context, columns []int, yield func([]arrow.Array) error) error {
	index := slices.Index(columns, p.column)
	if index < 0 {
		return p.Part.Read(ctx, columns, yield)
	}
	next := p.start
	var positions []int64
	yieldWithPositions := func(arrays []arrow.Array, rowCount int) error {
		positions = slices.Grow(positions[:0], rowCount)[:rowCount]
		for i := range positions {
			positions[i] = next + int64(i)
		}
		next += int64(rowCount)
		data := NewData(arrow.PrimitiveTypes.Int64, rowCount, nil, 0, nil, arrow.GetBytes(positions))
		return yield(slices.Insert(slices.Clone(arrays), index, array.MakeFromData(data)))
	}
	if len(columns) == 1 {
		return yieldWithPositions(nil, int(p.Rows()))
	}
	stored := slices.Delete(slices.Clone(columns), index, index+1)
	return p.Part.Read(ctx, stored, func(arrays []arrow.Array) error {
		return yieldWithPositions(arrays, arrays[0].Len())
	})
}
