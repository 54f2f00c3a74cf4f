package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/jobs"
)

type fakeScheduler struct {
	report jobs.Report
	err    error
	hangs  bool
	asked  []jobs.Query
}

func (*fakeScheduler) Name() string { return "Airflow" }

func (f *fakeScheduler) Runs(ctx context.Context, query jobs.Query) (jobs.Report, error) {
	f.asked = append(f.asked, query)
	if f.hangs {
		<-ctx.Done()
		return jobs.Report{}, ctx.Err()
	}
	return f.report, f.err
}

// scheduledRuns gives n failed runs, a minute apart, between the two of monitoredLake.
func scheduledRuns(n int) jobs.Report {
	report := jobs.Report{TotalRuns: n, TotalTasks: 2, Tasks: []jobs.Task{{Name: "load", Tries: 3, Status: jobs.Failed}, {Name: "announce"}}}
	for i := range n {
		start := time.Date(2025, 3, 1, 12, -i, 0, 0, time.UTC)
		report.Runs = append(report.Runs, jobs.Run{
			Pipeline: "payroll", ID: fmt.Sprint("r", i), Status: jobs.Failed, Start: start, End: start.Add(1500 * time.Millisecond),
		})
	}
	return report
}

func TestJobRunsWithAScheduler(t *testing.T) {
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{monitoredLake(t)}})
	require.NoError(t, err)
	defer lake.Close()
	listed, err := catalog.Parse([]byte(monitoredCatalog))
	require.NoError(t, err)
	newAgent := func(t *testing.T, options agent.Options) *agent.Agent {
		options.Catalog = listed
		a, err := agent.New(lake, options)
		require.NoError(t, err)
		return a
	}
	jobRuns := func(t *testing.T, options agent.Options, filter agent.LogRequest) (*agent.Result, string) {
		result, err := newAgent(t, options).JobRuns(t.Context(), filter)
		require.NoError(t, err)
		var ids []string
		for _, row := range result.Rows {
			require.Len(t, row, len(result.Columns))
			ids = append(ids, row[0].(string))
		}
		return result, strings.Join(ids, " ")
	}

	t.Run("runs are merged by time", func(t *testing.T) {
		scheduler := &fakeScheduler{report: scheduledRuns(2)}
		scheduler.report.Queued = 4
		result, ids := jobRuns(t, agent.Options{Scheduler: scheduler}, agent.LogRequest{})
		assert.Equal(t, "2 2 r0 r0 r0 r1 1 1", ids)
		assert.Equal(t, [][]any{
			{"r0", "payroll", "2025-03-01T12:00:00Z", "failed", nil, nil, nil, nil, nil, nil, nil, nil, 1.5, "Airflow", nil, nil},
			{"r0", "payroll", "2025-03-01T12:00:00Z", "failed", nil, "failed", nil, nil, nil, nil, nil, nil, nil, "Airflow", "load", int64(3)},
		}, result.Rows[2:4])
		assert.Equal(t, []string{"Runs queued in Airflow and not yet started: 4."}, result.Notes)
		assert.Contains(t, result.Sources(), "Airflow")
		assert.False(t, result.Truncated)
	})

	t.Run("filters", func(t *testing.T) {
		scheduler := &fakeScheduler{}
		options := agent.Options{Scheduler: scheduler}
		result, _ := jobRuns(t, options, agent.LogRequest{Table: "orders"})
		assert.Contains(t, result.String(), "leave out table")
		result, _ = jobRuns(t, options, agent.LogRequest{Run: "2"})
		assert.Contains(t, result.String(), "give its pipeline too")
		result, _ = jobRuns(t, options, agent.LogRequest{Pipeline: "payroll", From: "2025-03-01", To: "2025-03-01"})
		assert.Equal(t, [][]any{}, result.Rows)
		require.Len(t, scheduler.asked, 1)
		asked := scheduler.asked[0]
		assert.Equal(t, "payroll 2025-02-28 18:30:00 +0000 UTC 2025-03-01 18:30:00 +0000 UTC", fmt.Sprint(asked.Pipeline, " ", asked.From.UTC(), asked.Before.UTC()))
	})

	t.Run("caps are shared", func(t *testing.T) {
		scheduler := &fakeScheduler{report: scheduledRuns(300)}
		result, ids := jobRuns(t, agent.Options{Scheduler: scheduler, MaxRows: 10}, agent.LogRequest{})
		assert.Equal(t, "2 2 r0 r0 r0 r1 r2 r3 1 1", ids)
		assert.True(t, result.Truncated)
		assert.Contains(t, result.String(), "4 of 300 runs")
		result, _ = jobRuns(t, agent.Options{Scheduler: scheduler, MaxRows: 3}, agent.LogRequest{})
		assert.Len(t, result.Notes, 2)
		assert.Contains(t, result.Notes[0], "first 1 of the lake's own steps")
		for maxBytes := 550; maxBytes < 3000; maxBytes += 211 {
			result, _ = jobRuns(t, agent.Options{Scheduler: scheduler, MaxBytes: maxBytes}, agent.LogRequest{})
			encoded, err := json.Marshal(result.Rows)
			require.NoError(t, err)
			assert.LessOrEqual(t, len(encoded)+len(asJSON(t, result.Columns)), maxBytes)
		}
	})

	t.Run("a failure hides nothing else", func(t *testing.T) {
		result, ids := jobRuns(t, agent.Options{Scheduler: &fakeScheduler{hangs: true}, Timeout: time.Second}, agent.LogRequest{})
		assert.Equal(t, "2 2 1 1", ids)
		assert.Contains(t, result.String(), "in Airflow are missing")
		assert.NotContains(t, result.Sources(), "Airflow")
		result, ids = jobRuns(t, agent.Options{Scheduler: &fakeScheduler{report: scheduledRuns(1), err: errors.New("it broke")}}, agent.LogRequest{})
		assert.Equal(t, "2 2 r0 r0 r0 1 1", ids)
		assert.Contains(t, result.String(), "it broke")
	})

	for role, hears := range map[string]bool{"": true, "operator": true, "clerk": false, "northerner": false, "no_amounts": false} {
		t.Run("role "+role, func(t *testing.T) {
			scheduler := &fakeScheduler{report: scheduledRuns(1)}
			options := agent.Options{Scheduler: scheduler, Identity: agent.Identity{Role: role}}
			result, _ := jobRuns(t, options, agent.LogRequest{})
			assert.Equal(t, hears, strings.Contains(result.String(), "payroll"))
			assert.Equal(t, hears, len(scheduler.asked) > 0)
			answer, err := newAgent(t, options).Ask(t.Context(), "Why did the pipeline fail?")
			require.NoError(t, err)
			assert.Equal(t, hears, strings.Contains(answer.Text, "leaves out the runs in Airflow"))
		})
	}
}
