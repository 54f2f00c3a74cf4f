package keys

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func TestTheKeysOfOneBucketSpreadOverATable(t *testing.T) {
	const rowCount, bucketCount = 1 << 14, 16
	values := make([]int64, rowCount)
	for i := range values {
		values[i] = int64(i)
	}
	column := vector.New(sql.TypeOf(sql.BigInt), values, nil)
	var rows []int32
	for row, hash := range HashRows(nil, rowCount, []vector.Vector{column, column}) {
		if ChooseBucket(hash, 0, bucketCount) == 0 {
			rows = append(rows, int32(row))
		}
	}
	table := NewTable(column.Type, column.Type)
	table.packed = nil
	table.Insert(nil, column.Take(nil, rows), column.Take(nil, rows))
	probeCount := 0
	for index, slot := range table.slots {
		if slot != 0 {
			probeCount += 1 + (index-int(table.slots.home(slot)))&(len(table.slots)-1)
		}
	}
	assert.Less(t, probeCount, 3*len(rows))
}
