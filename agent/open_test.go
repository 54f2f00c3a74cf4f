package agent_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// salesFolder holds a file that means something else without its catalog's options.
func salesFolder(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"sales.csv": "day;amount;code\n01/02/2024;1.250;7\n",
		"catalog.yml": `tables:
  - name: sales
    file: {date_order: dmy, decimal_mark: ","}
    columns: [{name: day}, {name: amount}, {name: code, type: varchar}]`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func TestEveryWayInAppliesTheCatalogsFileOptions(t *testing.T) {
	dir := salesFolder(t)
	opened, err := agent.Open(t.Context(), dir, agent.Options{})
	require.NoError(t, err)
	defer opened.Close()
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{dir}})
	require.NoError(t, err)
	defer lake.Close()

	agents := []*agent.Agent{opened}
	for _, engine := range []agent.Engine{lake, lake.Latest(), opened.Engine()} {
		a, err := agent.New(engine, agent.Options{Catalog: opened.Catalog()})
		require.NoError(t, err)
		agents = append(agents, a)
	}
	for _, a := range agents {
		result, err := a.RunSQL(t.Context(), "SELECT day, amount::BIGINT, code FROM sales")
		require.NoError(t, err)
		assert.Equal(t, [][]any{{"2024-02-01", int64(1250), "7"}}, result.Rows)
	}

	_, err = agent.New(struct{ agent.Engine }{lake}, agent.Options{Catalog: opened.Catalog()})
	assert.ErrorContains(t, err, "file options for sales")
}

func TestOpenNeedsACatalogOrLeaveToGoWithout(t *testing.T) {
	dir := salesFolder(t)
	file := filepath.Join(dir, "catalog.yml")
	require.NoError(t, os.WriteFile(file, []byte("tabels: []"), 0o644))
	_, err := agent.Open(t.Context(), dir, agent.Options{})
	var fault *catalog.ConfigError
	assert.ErrorAs(t, err, &fault)

	require.NoError(t, os.Remove(file))
	_, err = agent.Open(t.Context(), dir, agent.Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "NoCatalog")

	a, err := agent.Open(t.Context(), dir, agent.Options{NoCatalog: true, Now: func() time.Time { return time.Date(2020, 5, 6, 12, 0, 0, 0, time.UTC) }})
	require.NoError(t, err)
	assert.Nil(t, a.Catalog())
	result, err := a.RunSQL(t.Context(), "SELECT current_date, code FROM sales")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{"2020-05-06", int64(7)}}, result.Rows)
	assert.NoError(t, a.Close())
}
