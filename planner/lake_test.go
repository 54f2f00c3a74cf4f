package planner_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/questionset"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

// lakeData shows a planner a whole lake, less any hidden tables and columns.
type lakeData struct {
	questionset.LakeData
	hidden  map[string]bool // "table" or "table.column"
	edits   map[string]int  // each table's version
	guard   *guard.Guard    // rewrites each query, if set
	queries atomic.Int64
}

func (d *lakeData) Version(ctx context.Context, name string) (string, error) {
	_, err := d.Lake.Describe(ctx, name)
	return fmt.Sprint(d.edits[name]), err
}

func (d *lakeData) Columns(ctx context.Context, name string) (map[string]string, error) {
	if d.hidden[name] {
		return nil, nil
	}
	types, err := d.LakeData.Columns(ctx, name)
	maps.DeleteFunc(types, func(column, _ string) bool { return d.hidden[name+"."+column] })
	return types, err
}

func (d *lakeData) Query(ctx context.Context, sql string) ([][]string, error) {
	d.queries.Add(1)
	if d.guard != nil {
		verdict, err := d.guard.Check(sql)
		if err != nil {
			return nil, fmt.Errorf("%w in %s", err, sql)
		}
		sql = verdict.SQL
	}
	return d.LakeData.Query(ctx, sql)
}

// A fixture is a planner over a folder of files.
type fixture struct {
	*planner.Planner
	data    *lakeData
	dir     string
	catalog *catalog.Catalog
}

// newFixture writes the files, one of which is catalog.yml, and opens them as on that day.
func newFixture(t testing.TB, today string, files map[string]string, hidden ...string) *fixture {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return openFixture(t, today, dir, hidden...)
}

func openFixture(t testing.TB, today, dir string, hidden ...string) *fixture {
	t.Helper()
	cat, err := catalog.Load(filepath.Join(dir, "catalog.yml"))
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{dir}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	f := &fixture{
		data: &lakeData{LakeData: questionset.LakeData{Lake: lake}, hidden: map[string]bool{}, edits: map[string]int{}},
		dir:  dir, catalog: cat,
	}
	for _, name := range hidden {
		f.data.hidden[name] = true
	}
	now, err := time.ParseInLocation(time.DateOnly, today, cat.Location())
	require.NoError(t, err)
	f.Planner, err = planner.New(cat, f.data, planner.Options{Now: func() time.Time { return now }})
	require.NoError(t, err)
	return f
}

// ask reads a question, or several parted by " >> " of which each follows up the one before.
func (f *fixture) ask(ctx context.Context, questions string) (*planner.Plan, error) {
	var request planner.Request
	for question := range strings.SplitSeq(questions, " >> ") {
		var err error
		if request, err = f.FollowUp(ctx, request, question); err != nil {
			return nil, err
		}
	}
	return f.Compile(ctx, request)
}

// rows runs a query and returns its rows as "a,b; c,d", with nothing for NULL.
func (f *fixture) rows(t testing.TB, sql string) string {
	t.Helper()
	rows, err := f.data.Query(t.Context(), sql)
	require.NoError(t, err)
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, ",")
	}
	return strings.Join(lines, "; ")
}

// run compiles a request and returns its rows.
func (f *fixture) run(t testing.TB, request planner.Request) string {
	t.Helper()
	plan, err := f.Compile(t.Context(), request)
	require.NoError(t, err)
	return f.rows(t, plan.SQL)
}

// declined returns why a request gets no plan.
func (f *fixture) declined(t testing.TB, request planner.Request) *planner.Declined {
	t.Helper()
	_, err := f.Compile(t.Context(), request)
	var declined *planner.Declined
	require.ErrorAs(t, err, &declined)
	return declined
}
