package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRepeatsLooksAcrossBatches(t *testing.T) {
	table, err := New(0).Query(t.Context(), "SELECT n FROM range(1000) t(n)")
	require.NoError(t, err)
	assert.False(t, table.Repeats(0))
	assert.True(t, append(table, table[0].NewSlice(0, 1)).Repeats(0))
}
