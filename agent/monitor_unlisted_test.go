package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

func TestLineageColumnsAreThoseThatAPipelineAdds(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "raw.csv"), []byte("id\n1\n"), 0o644))
	_, err := pipeline.Run(t.Context(), dir, &pipeline.Config{Sources: map[string]pipeline.Source{"staff": {Path: "raw.csv"}}}, pipeline.Options{})
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{dir}})
	require.NoError(t, err)
	defer lake.Close()

	bronze, err := lake.Describe(t.Context(), "bronze.staff")
	require.NoError(t, err)
	assert.ElementsMatch(t, append([]string{"id"}, lineageColumns...),
		lists.Map(bronze.Columns, func(c lakehouse.Column) string { return c.Name }))
}
