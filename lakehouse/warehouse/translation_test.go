//go:build integration

package warehouse_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

func TestTrinoGivesOurValuesOrIsRefused(t *testing.T)    { givesOurValues(t, onTrino) }
func TestSparkGivesOurValuesOrIsRefused(t *testing.T)    { givesOurValues(t, onSpark) }
func TestPostgresGivesOurValuesOrIsRefused(t *testing.T) { givesOurValues(t, onPostgres) }

const withValues = "WITH t AS (SELECT * FROM remote_values.edges) "

func givesOurValues(t *testing.T, on system) {
	lake := openLake(t, t.TempDir())
	lake.write(t, "remote_values.edges", readTestdata(t, "values.sql"), lakehouse.WriteOptions{})
	engine := on.holding(t, lake, "remote_values")
	p := pair{openAgent(t, lake.Lake), openAgent(t, engine), openAgent(t, unrun{engine})}

	selecting := func(expressions ...string) string {
		return withValues + "SELECT " + strings.Join(expressions, ", ") + " FROM t ORDER BY t.id"
	}
	// A slow server gets many expressions at once, and each alone only to tell which of them differs.
	for batch := range slices.Chunk(p.translated(t.Context(), t, "expressions.txt",
		func(e string) string { return selecting(e) }), 12) {
		if p.same(t.Context(), silent{}, selecting(batch...)) {
			continue
		}
		t.Fail()
		for _, expression := range batch {
			p.same(t.Context(), t, selecting(expression))
		}
	}
	over := func(query string) string {
		if strings.HasPrefix(query, "WITH RECURSIVE") {
			return query
		}
		return strings.Replace(withValues+query, ") WITH ", "), ", 1)
	}
	for _, query := range p.translated(t.Context(), t, "queries.txt", over) {
		p.same(t.Context(), t, over(query))
	}
}

func readTestdata(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func openAgent(t *testing.T, engine agent.Engine) *agent.Agent {
	a, err := agent.New(engine, agent.Options{NoCatalog: true, Timeout: 5 * time.Minute})
	require.NoError(t, err)
	return a
}

// A pair holds our engine against a server. The third agent only translates.
type pair struct{ local, remote, translator *agent.Agent }

// translated returns the lines of a file that the guard can write for the server.
func (p pair) translated(
	ctx context.Context, t *testing.T, file string, queryOf func(line string) string,
) (passed []string) {
	var refused []string
	for _, line := range strings.Split(strings.TrimSpace(readTestdata(t, file)), "\n")[1:] {
		line, needed := strings.CutPrefix(line, "! ")
		_, err := p.translator.RunSQL(ctx, queryOf(line))
		if refusal, ok := errors.AsType[*guard.Refusal](err); ok && refusal.Code == guard.CodeUnsupported && !needed {
			refused = append(refused, line)
		} else if assert.ErrorIs(t, err, errUnrun, line) {
			passed = append(passed, line)
		}
	}
	t.Logf("%s: %d translated, %d refused: %s", file, len(passed), len(refused), strings.Join(refused, "; "))
	return passed
}

func (p pair) same(ctx context.Context, t assert.TestingT, query string) bool {
	want, err := p.local.RunSQL(ctx, query)
	if !assert.NoError(t, err, "in process: %s", query) {
		return false
	}
	got, err := p.remote.RunSQL(ctx, query)
	return assert.NoError(t, err, query) && assert.Equal(t, rounded(want), rounded(got), query)
}

type silent struct{}

func (silent) Errorf(string, ...any) {}

var errUnrun = errors.New("the query passed the guard")

type unrun struct{ *warehouse.Engine }

func (unrun) Query(context.Context, string) (*lakehouse.Result, error) { return nil, errUnrun }
