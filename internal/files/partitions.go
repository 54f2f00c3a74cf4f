package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/lakecopilot/lakecopilot/internal/files/hive"
	"github.com/lakecopilot/lakecopilot/internal/files/text"
	"github.com/lakecopilot/lakecopilot/internal/source"
)

// addPartitionColumns extends the table of the text files in names, which are sorted, by the columns of their
// Hive partitions. A column that the files hold themselves is read from them.
func addPartitionColumns(ctx context.Context, table source.Table, dir string, names []string) (source.Table, error) {
	partitions, stored := hive.FindPartitions(dir, names), table.Schema()
	extended := partitionedTable{schema: arrow.NewSchema(partitions.AddColumns(stored.Fields()), nil)}
	if extended.schema.NumFields() == stored.NumFields() {
		return table, nil
	}
	parts, err := table.Parts(ctx)
	if err != nil {
		return nil, err
	}
	isStored := func(column string) bool {
		return slices.ContainsFunc(stored.Fields(), func(f arrow.Field) bool {
			return strings.EqualFold(f.Name, column)
		})
	}
	for _, part := range parts {
		fileIndex, _ := slices.BinarySearch(names, text.GetFileName(part))
		constants, err := partitions.GetConstants(fileIndex, extended.schema, isStored)
		if err != nil {
			return nil, err
		}
		extended.parts = append(extended.parts, &partitionedPart{part, extended.schema, stored.NumFields(), constants})
	}
	return extended, nil
}

type partitionedTable struct {
	schema *arrow.Schema
	parts  []source.Part
}

func (t partitionedTable) Schema() *arrow.Schema                        { return t.schema }
func (t partitionedTable) Parts(context.Context) ([]source.Part, error) { return t.parts, nil }

// A partitionedPart has constant columns after the first storedCount.
type partitionedPart struct {
	source.Part
	schema      *arrow.Schema
	storedCount int
	constants   map[int]scalar.Scalar // by column index; a NULL is absent
}

func (p *partitionedPart) Range(column int) (low, high scalar.Scalar) {
	if column < p.storedCount {
		return p.Part.Range(column)
	}
	return p.constants[column], p.constants[column]
}

func (p *partitionedPart) Bytes(column int) int64 {
	if column < p.storedCount {
		return p.Part.Bytes(column)
	}
	const typicalValueSize = 16
	return source.DecodedBytes(p.schema.Field(column).Type, p.Rows(), p.Rows()*typicalValueSize)
}

func (p *partitionedPart) Read(ctx context.Context, columns []int, yield func([]arrow.Array) error) error {
	yieldWithConstants := func(stored []arrow.Array, rowCount int) (err error) {
		arrays := make([]arrow.Array, len(columns))
		for i, column := range columns {
			if column < p.storedCount {
				arrays[i], stored = stored[0], stored[1:]
			} else if constant := p.constants[column]; constant == nil {
				arrays[i] = array.MakeArrayOfNull(memory.DefaultAllocator, p.schema.Field(column).Type, rowCount)
			} else if arrays[i], err = scalar.MakeArrayFromScalar(constant, rowCount,
				memory.DefaultAllocator); err != nil {
				return err
			}
		}
		return yield(arrays)
	}
	storedColumns := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column >= p.storedCount })
	if len(storedColumns) > 0 {
		return p.Part.Read(ctx, storedColumns, func(stored []arrow.Array) error {
			return yieldWithConstants(stored, stored[0].Len())
		})
	}
	const batchSize = 8192
	for remainingCount := p.Rows(); remainingCount > 0; remainingCount -= batchSize {
		if err := cmp.Or(ctx.Err(), yieldWithConstants(nil, int(min(remainingCount, batchSize)))); err != nil {
			return err
		}
	}
	return nil
}
