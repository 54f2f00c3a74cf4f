package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
)

func TestAirflowComesFromTheEnvironment(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/api/v1/version":
			fmt.Fprint(w, `{"version": "2.10.5"}`)
		case user != "reader" || password != "test-secret":
			http.Error(w, password, http.StatusUnauthorized)
		case r.FormValue("order_by") != "":
			fmt.Fprint(w, `{"total_entries": 1, "dag_runs": [{"dag_id": "nightly", "dag_run_id": "a", "state": "failed", "start_date": "2025-03-01T01:00:00+00:00"}]}`)
		default:
			fmt.Fprint(w, `{"total_entries": 0}`)
		}
	}))
	defer server.Close()
	t.Setenv("AIRFLOW_API_URL", server.URL+"/api/v1")
	t.Setenv("AIRFLOW_USERNAME", "reader")
	t.Setenv("AIRFLOW_API_TOKEN", "")

	audit := filepath.Join(t.TempDir(), "audit")
	for password, want := range map[string]string{"test-secret": "|a|nightly|2025-03-01T01:00:00Z|failed|", "wrong-secret": "401 Unauthorized"} {
		t.Setenv("AIRFLOW_PASSWORD", password)
		a, err := open(t, "--root", bikes, "--audit", audit)
		require.NoError(t, err)
		runs, err := a.JobRuns(t.Context(), agent.LogRequest{})
		require.NoError(t, err)
		assert.Contains(t, runs.String(), want)
		logged, err := os.ReadFile(audit)
		require.NoError(t, err)
		assert.NotContains(t, runs.String()+string(logged), "secret")
	}

	t.Setenv("AIRFLOW_PASSWORD", "")
	_, err := open(t, "--root", bikes)
	assert.ErrorContains(t, err, "AIRFLOW_PASSWORD")
}
