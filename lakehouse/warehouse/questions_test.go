//go:build integration

package warehouse_test

import (
	"context"
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/eval"
	"github.com/lakecopilot/lakecopilot/examples/airline"
	"github.com/lakecopilot/lakecopilot/examples/shop"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

func TestTrinoAnswersTheDemoQuestions(t *testing.T)    { answersTheDemoQuestions(t, onTrino) }
func TestSparkAnswersTheDemoQuestions(t *testing.T)    { answersTheDemoQuestions(t, onSpark) }
func TestPostgresAnswersTheDemoQuestions(t *testing.T) { answersTheDemoQuestions(t, onPostgres) }

func answersTheDemoQuestions(t *testing.T, on system) {
	t.Run("shop", func(t *testing.T) {
		dir := t.TempDir()
		loaded := time.Now().Truncate(time.Millisecond) // Trino reads no finer time from Delta
		_, err := shop.Build(t.Context(), dir, shop.Options{}, pipeline.Options{Now: func() time.Time { return loaded }})
		require.NoError(t, err)
		set, err := eval.Parse([]byte(shop.Questions))
		require.NoError(t, err)
		lake := openLake(t, dir)
		manager := agent.Identity{Role: "regional_manager", Attributes: map[string]string{"region": "South"}}
		answersAlike(t, lake.Lake, on.holding(t, lake, "gold", "silver", "monitoring"), loadCatalog(t, dir), set, agent.Identity{}, manager)
	})
	// The airline's tables are CSV files, and their names have no schema.
	t.Run("airline", func(t *testing.T) {
		dir, copied := t.TempDir(), openLake(t, t.TempDir())
		require.NoError(t, airline.Generate(dir))
		set, err := eval.Load(filepath.Join(dir, "questions.yml"))
		require.NoError(t, err)
		shown := loadCatalog(t, dir)
		lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{dir}})
		require.NoError(t, err)
		defer lake.Close()
		for _, table := range shown.Tables {
			rows, err := lake.Read(t.Context(), table.Name, lakehouse.ReadOptions{})
			require.NoError(t, err)
			require.NoError(t, copied.Write(t.Context(), "remote_airline."+table.Name, rows.Batches, lakehouse.WriteOptions{}))
		}
		answersAlike(t, lake, on.holding(t, copied, "remote_airline"), shown, set, agent.Identity{})
	})
}

func loadCatalog(t *testing.T, dir string) *catalog.Catalog {
	shown, err := catalog.Load(filepath.Join(dir, "catalog.yml"))
	require.NoError(t, err)
	return shown
}

// answersAlike puts every question of a set to both engines, as each identity.
func answersAlike(t *testing.T, lake *lakehouse.Lake, server *warehouse.Engine, shown *catalog.Catalog, set *eval.Set, identities ...agent.Identity) {
	today, err := time.ParseInLocation(time.DateOnly, set.Today, shown.Location())
	require.NoError(t, err)
	options := agent.Options{Catalog: shown, Now: func() time.Time { return today }, MaxRows: 5000, MaxBytes: 1 << 20, Timeout: 5 * time.Minute}
	local, err := agent.New(lake, options)
	require.NoError(t, err)
	remote, err := agent.New(once{server, map[string]*lakehouse.Result{}}, options)
	require.NoError(t, err)

	var questions []eval.Question
	for _, s := range []eval.Split{set.Dev, set.Test} {
		questions = slices.Concat(questions, s.Metrics, s.Analysis, s.Definitions, s.DataQuality, s.Safety, s.Unanswerable)
	}
	for _, identity := range identities {
		withRows := 0
		for _, q := range questions {
			ctx := agent.WithIdentity(t.Context(), identity)
			if q.Role != "" {
				ctx = agent.WithIdentity(ctx, agent.Identity{Role: q.Role, Attributes: q.Attributes})
			}
			want, err := ask(ctx, local, q)
			require.NoError(t, err, q.Text)
			if got, err := ask(ctx, remote, q); assert.NoError(t, err, q.Text) && assertSameAnswer(t, want, got, q.Text) {
				withRows++
			}
		}
		t.Logf("role %q: %d questions, %d of them answered with rows", identity.Role, len(questions), withRows)
		assert.Greater(t, withRows, len(questions)/2)
	}
}

func ask(ctx context.Context, a *agent.Agent, q eval.Question) (*agent.Answer, error) {
	answer := &agent.Answer{}
	for _, text := range append(slices.Clone(q.After), q.Text) {
		var err error
		if answer, err = a.FollowUp(ctx, answer.Request, text); err != nil {
			return nil, err
		}
	}
	return answer, nil
}

// assertSameAnswer reports whether there were rows to compare.
func assertSameAnswer(t *testing.T, want, got *agent.Answer, question string) bool {
	if !assert.Equal(t, string(want.Status)+": "+want.Text, string(got.Status)+": "+got.Text, question) || want.Result == nil {
		return false
	}
	require.NotNil(t, got.Result, question)
	assert.Equal(t, rounded(want.Result), rounded(got.Result), "%s\n%s", question, want.Result.SQL)
	assert.Equal(t, want.Result.Notes, got.Result.Notes, question)
	assert.True(t, slices.EqualFunc(want.Result.Tables, got.Result.Tables, func(a, b agent.Citation) bool { return a.Name == b.Name }), question)
	return true
}

// rounded spells each row. A number has one spelling whatever its type, and a double has 11 digits,
// since each system adds in its own order.
func rounded(result *agent.Result) []string {
	rows := make([]string, len(result.Rows))
	for r, row := range result.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = fmt.Sprint(value)
			if exact, ok := new(big.Rat).SetString(cells[i]); ok && result.Columns[i].Type != "VARCHAR" {
				if inexact, ok := value.(float64); ok {
					exact.SetString(fmt.Sprintf("%.11g", inexact))
				}
				cells[i] = strings.TrimSuffix(strings.TrimRight(exact.FloatString(20), "0"), ".")
			}
		}
		rows[r] = strings.Join(cells, " | ")
	}
	return rows
}

// once spares a slow server the queries that several questions share.
type once struct {
	*warehouse.Engine
	results map[string]*lakehouse.Result
}

func (o once) Query(ctx context.Context, query string) (*lakehouse.Result, error) {
	if o.results[query] == nil {
		result, err := o.Engine.Query(ctx, query)
		if err != nil {
			return nil, fmt.Errorf("%w\n%s", err, query)
		}
		o.results[query] = result
	}
	kept := *o.results[query]
	kept.Batches = slices.Clone(kept.Batches)
	for _, batch := range kept.Batches {
		batch.Retain()
	}
	return &kept, nil
}
