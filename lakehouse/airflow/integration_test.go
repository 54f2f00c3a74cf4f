//go:build integration

package airflow_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse/jobs"
)

// refusals counts the replies that turn credentials down.
type refusals int

func (n *refusals) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden) {
		*n++
	}
	return response, err
}

func realOptions(t *testing.T) settings {
	address := os.Getenv("TEST_AIRFLOW_URL")
	require.NotEmpty(t, address, "run .ci/integration airflow")
	return settings{URL: address, Username: "reader", Password: "test-secret", Timeout: 2 * time.Minute}
}

func TestAirflow3RenewsItsToken(t *testing.T) {
	var refused refusals
	options := realOptions(t)
	options.Transport = &refused
	client := newClient(t, options)
	before := runsOf(t, client, jobs.Query{Limit: 1})
	time.Sleep(6 * time.Second)
	assert.Equal(t, before, runsOf(t, client, jobs.Query{Limit: 1}))
	assert.Positive(t, refused)
}

// This expects what testdata/seed.py leaves, on a server whose pages hold two entries.
func TestAirflow3ListsRunsAndTasks(t *testing.T) {
	options := realOptions(t)
	client := newClient(t, options)

	all := runsOf(t, client, jobs.Query{Limit: 50})
	var runs, tasks []string
	for _, run := range all.Runs {
		runs = append(runs, fmt.Sprint(run.Pipeline, " ", run.Status))
		assert.True(t, run.End.After(run.Start), run)
	}
	for _, task := range all.Tasks {
		tasks = append(tasks, fmt.Sprint(task.Name, " ", task.Status, " ", task.Tries))
	}
	require.Equal(t, []string{"nightly failed", "nightly succeeded", "nightly succeeded", "ventes.été succeeded"}, runs)
	assert.ElementsMatch(t, []string{"load failed 1", "extract[0] succeeded 1", "extract[1] succeeded 1", "publish upstream_failed 0"}, tasks)
	assert.Equal(t, "load", all.Tasks[0].Name)
	assert.Equal(t, []int{4, 4, 1}, []int{all.TotalRuns, all.TotalTasks, all.Queued})

	assert.Equal(t, all.Runs[:3], runsOf(t, client, jobs.Query{Limit: 3}).Runs)
	assert.Equal(t, all.Runs[3:], runsOf(t, client, jobs.Query{Pipeline: "ventes.été", Limit: 50}).Runs)
	assert.Equal(t, all.Runs[1:3], runsOf(t, client, jobs.Query{From: all.Runs[2].Start, Before: all.Runs[0].Start, Limit: 50}).Runs)
	assert.Equal(t, all.Runs[1:2], runsOf(t, client, jobs.Query{Pipeline: "nightly", Run: all.Runs[1].ID, Limit: 1}).Runs)
	assert.Equal(t, jobs.Progress{Status: "queued"}, runsOf(t, client, jobs.Query{Pipeline: "nightly", Run: "waiting", Limit: 1}).Runs[0].Progress)
	assert.Zero(t, runsOf(t, client, jobs.Query{Pipeline: "no such?dag#", Limit: 1}))
	assert.Zero(t, runsOf(t, client, jobs.Query{Pipeline: "nightly", Run: "7", Limit: 1}))

	options.Password = "wrong-secret"
	_, err := newClient(t, options).Runs(t.Context(), jobs.Query{Limit: 1})
	require.ErrorContains(t, err, "401 Unauthorized")
	assert.NotContains(t, err.Error(), "secret")
}
