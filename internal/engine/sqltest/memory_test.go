package sqltest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
)

func TestMembershipMasksDoNotExhaustTheBudget(t *testing.T) {
	db := NewDatabase(engine.Options{Memory: 8 << 20, Workers: 2, SpillLimit: -1})
	require.NoError(t, db.Create(t.Context(), "t", "SELECT i * 7 AS id FROM range(60000) r(i)"))
	terms := make([]string, 24) // a mask for each would take 420 kB
	for i := range terms {
		terms[i] = fmt.Sprintf("CASE WHEN id IN (%d, 70000, 140000) THEN 1 ELSE 0 END", 7*i)
	}
	actual, err := db.Query(t.Context(),
		"SELECT count(*), sum(n) FROM (SELECT "+strings.Join(terms, " + ")+" AS n FROM t ORDER BY n DESC LIMIT 30000)")
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"30000", "72"}}, actual.Cells)
}
