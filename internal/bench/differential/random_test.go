//go:build integration

package differential

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/engine/sqltest"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the tables and the queries")
	first   = flag.Int("first", 0, "the number of the first query")
	queries = flag.Int("queries", 2000, "how many random queries to compare")

	largePercent = flag.Int("large", 6, "the percentage of queries that read the largest table")
)

const (
	maxReports   = 8
	queryTimeout = 20 * time.Second
)

// configurations ends with the two under which operators spill: by force, and for lack of memory.
var configurations = append(slices.Clone(sqltest.Configurations),
	engine.Options{Workers: 2, BatchRows: 64, ForceSpill: true}, engine.Options{Memory: 2 << 20})

var forcedSpillIndex, smallBudgetIndex = len(configurations) - 2, len(configurations) - 1

// A comparison has the same tables in DuckDB and in the engine under several settings.
type comparison struct {
	t    *testing.T
	duck peer
	ours []*sqltest.Database // by configurations

	definitions []string // of the tables, as blocks of a text file
}

func newComparison(t *testing.T) comparison {
	c := comparison{t: t, duck: newPeer(t)}
	base, r := sqltest.NewDatabase(engine.Options{}), rand.New(rand.NewPCG(*seed, 0))
	for _, table := range allTables {
		definition := table.definition(r)
		c.definitions = append(c.definitions, "TABLE "+table.name+" AS "+definition)
		c.duck.create(t, table.name, definition)
		require.NoError(t, base.Create(t.Context(), table.name, definition))
	}
	for _, options := range configurations {
		c.ours = append(c.ours, base.Reopen(options))
	}
	for _, table := range allTables {
		require.Empty(t, c.difference("SELECT * FROM "+table.name+" ORDER BY id", 0), table.name)
	}
	return c
}

func chooseMainTable(r *rand.Rand) table {
	switch percentile := r.IntN(100); {
	case percentile < *largePercent:
		return facts
	case percentile < 2**largePercent:
		return events
	default:
		return table{}
	}
}

// chooseConfigurations returns the indexes of the default configuration, of one that spills, and of a random other.
// The largest table exceeds the small budget, and would take too long in single rows or forced spilling's tiny blocks.
func chooseConfigurations(r *rand.Rand, mainTable table) []int {
	for {
		otherIndex := 1 + r.IntN(len(sqltest.Configurations)-1)
		if mainTable != facts {
			return []int{0, forcedSpillIndex, otherIndex}
		}
		if other := configurations[otherIndex]; other.BatchRows != 1 && !other.ForceSpill {
			return []int{0, smallBudgetIndex, otherIndex}
		}
	}
}

// expected returns DuckDB's answer, or false if it refuses the query.
func (c comparison) expected(query string) (sqltest.Rows, bool) {
	ctx, cancel := context.WithTimeout(c.t.Context(), queryTimeout)
	defer cancel()
	want, err := c.duck.query(ctx, query)
	return want, err == nil
}

func (c comparison) departure(want sqltest.Rows, query string, configuration int) string {
	ctx, cancel := context.WithTimeout(c.t.Context(), queryTimeout)
	defer cancel()
	got, err := c.ours[configuration].Query(ctx, query)
	if err != nil {
		return "error: " + err.Error()
	}
	return want.Difference(got, sqltest.Case{Query: query}.Ordered())
}

func (c comparison) difference(query string, configuration int) string {
	want, ok := c.expected(query)
	if !ok {
		return ""
	}
	return c.departure(want, query, configuration)
}

// agreesUnoptimized reports whether DuckDB gives our answer once its optimizer is off, which puts
// the fault on its side.
func (c comparison) agreesUnoptimized(query string, configuration int) bool {
	expected, err := c.duck.queryUnoptimized(c.t, query)
	return err == nil && c.departure(expected, query, configuration) == ""
}

func (c comparison) report(number int, query *node, configuration int, difference string) {
	failed := strings.HasPrefix(difference, "error")
	query.shrink(func() bool {
		now := c.difference(query.String(), configuration)
		return now != "" && strings.HasPrefix(now, "error") == failed
	})
	c.t.Errorf("-seed %d -large %d -first %d -queries 1, under %+v:\n%s\n%s",
		*seed, *largePercent, number, configurations[configuration], query, c.difference(query.String(), configuration))
}

func TestRandomQueriesGiveDuckDBsRows(t *testing.T) {
	c := newComparison(t)
	var compared, withRows, refused, unsure, differing, overBudgetCount int
	for number := *first; compared < *queries && differing < maxReports; number++ {
		r := rand.New(rand.NewPCG(*seed, uint64(number)+1))
		mainTable := chooseMainTable(r)
		query := generateQuery(r, mainTable)
		want, ok := c.expected(query.String())
		if !ok {
			refused++
			continue
		}
		compared, withRows = compared+1, withRows+min(len(want.Cells), 1)
		for _, configuration := range chooseConfigurations(r, mainTable) {
			if difference := c.departure(want, query.String(), configuration); difference == "" {
				continue
			} else if configuration == smallBudgetIndex && strings.Contains(difference, engine.ErrMemory.Error()) {
				overBudgetCount++ // a result, or the values of one quantile, must fit in memory
				t.Logf("%s: %s", difference, query)
				continue
			} else if !c.agreesUnoptimized(query.String(), configuration) {
				differing++
				c.report(number, query, configuration, difference)
			} else {
				compared, withRows, unsure = compared-1, withRows-min(len(want.Cells), 1), unsure+1
				t.Logf("DuckDB gives our answer only with its optimizer off: %s", query)
			}
			break
		}
	}
	t.Logf("%d compared (%d with rows), %d differ; left out: %d that DuckDB refuses, %d on which it agrees only with its optimizer off",
		compared, withRows, differing, refused, unsure)
	t.Logf("%d were refused under the small budget", overBudgetCount)
}
