package airflow_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse/airflow"
	"github.com/lakecopilot/lakecopilot/lakehouse/jobs"
)

const password = "test-secret"

type record struct {
	DAG      string     `json:"dag_id"`
	Run      string     `json:"dag_run_id"`
	Task     string     `json:"task_id,omitempty"`
	MapIndex int        `json:"map_index"`
	State    string     `json:"state"`
	Start    *time.Time `json:"start_date"`
	Tries    int        `json:"try_number,omitempty"`
}

// A standIn answers as Airflow 2 or 3 does, with pages of at most two entries.
type standIn struct {
	*httptest.Server
	major int

	mu          sync.Mutex
	runs, tasks []record // runs are newest first, as PostgreSQL sorts them
	logins      int
	token       string
	staleStatus int                                           // for a token other than the latest
	intercept   func(http.ResponseWriter, *http.Request) bool // reports whether it answered
}

func march(day int) *time.Time { return new(time.Date(2025, 3, day, 1, 0, 0, 0, time.UTC)) }

func startStandIn(major int) *standIn {
	const latest = "scheduled__2025-03-05T00:00:00+00:00"
	s := &standIn{major: major, staleStatus: http.StatusUnauthorized}
	s.runs = []record{
		{DAG: "nightly", Run: "waiting", State: "queued"},
		{DAG: "nightly", Run: "cancelled", State: "failed"},
		{DAG: "nightly", Run: latest, State: "failed", Start: march(5)},
		{DAG: "été ?#%", Run: "by hand?", State: "running", Start: march(4)},
		{DAG: "nightly", Run: "third", State: "success", Start: march(3)},
		{DAG: "nightly", Run: "second", State: "success", Start: march(2)},
		{DAG: "nightly", Run: "first", State: "success", Start: march(1)},
	}
	s.tasks = []record{
		{DAG: "nightly", Run: latest, Task: "announce", MapIndex: -1, State: "upstream_failed"},
		{DAG: "nightly", Run: latest, Task: "extract", MapIndex: 0, State: "success", Start: march(5), Tries: 1},
		{DAG: "nightly", Run: latest, Task: "load", MapIndex: -1, State: "failed", Start: march(6), Tries: 3},
		{DAG: "été ?#%", Run: "by hand?", Task: "copy", MapIndex: -1, State: "running", Start: march(4), Tries: 1},
	}
	mux, api := http.NewServeMux(), fmt.Sprintf("GET /airflow/api/v%d", major-1)
	mux.HandleFunc(api+"/version", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"version": "%d.0.0"}`, major) })
	mux.HandleFunc(api+"/dags/{dag}/dagRuns", s.guarded(s.listRuns))
	mux.HandleFunc(api+"/dags/{dag}/dagRuns/{run}", s.guarded(s.oneRun))
	mux.HandleFunc(api+"/dags/{dag}/dagRuns/{run}/taskInstances", s.guarded(func(w http.ResponseWriter, r *http.Request) {
		writePage(w, r, "task_instances", named(s.tasks, r))
	}))
	if major == 3 {
		mux.HandleFunc("POST /airflow/auth/token", s.logIn)
	}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.intercept == nil || !s.intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	return s
}

// settings are the arguments of airflow.New.
type settings struct {
	URL string
	airflow.Options
}

func (s *standIn) options() settings {
	return settings{URL: s.URL + "/airflow/", Username: "reader", Password: password}
}

// change alters the server between requests.
func (s *standIn) change(alter func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	alter()
}

func (s *standIn) logIn(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Username, Password string }
	if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.Username != "reader" || sent.Password != password {
		http.Error(w, fmt.Sprint(sent), http.StatusUnauthorized)
		return
	}
	s.logins++
	s.token = fmt.Sprint("secret-token-", s.logins)
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, `{"access_token": %q}`, s.token)
}

func (s *standIn) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, given, _ := r.BasicAuth()
		if s.major == 2 && user == "reader" && given == password || r.Header.Get("Authorization") == "Bearer "+s.token {
			next(w, r)
			return
		}
		http.Error(w, given+r.Header.Get("Authorization"), s.staleStatus)
	}
}

// named returns the records of the DAG and run in the request's path.
func named(records []record, r *http.Request) []record {
	return slices.DeleteFunc(slices.Clone(records), func(e record) bool {
		return r.PathValue("dag") != "~" && r.PathValue("dag") != e.DAG || cmp.Or(r.PathValue("run"), e.Run) != e.Run
	})
}

func (s *standIn) oneRun(w http.ResponseWriter, r *http.Request) {
	if runs := named(s.runs, r); len(runs) > 0 {
		_ = json.NewEncoder(w).Encode(runs[0])
		return
	}
	http.NotFound(w, r)
}

func (s *standIn) listRuns(w http.ResponseWriter, r *http.Request) {
	runs := named(s.runs, r)
	if len(runs) == 0 && s.major == 3 {
		http.NotFound(w, r)
		return
	}
	if r.FormValue("order_by") != "-start_date" {
		slices.Reverse(runs)
	}
	from, noFrom := time.Parse(time.RFC3339, r.FormValue("start_date_gte"))
	to, noTo := time.Parse(time.RFC3339, r.FormValue("start_date_lte"))
	writePage(w, r, "dag_runs", slices.DeleteFunc(runs, func(e record) bool {
		if e.Start == nil && s.major == 2 && (noFrom == nil || noTo == nil) {
			return true
		}
		start := cmp.Or(e.Start, march(9)) // Airflow 3 takes no start to be now
		return r.Form.Has("state") && !slices.Contains(r.Form["state"], e.State) ||
			noFrom == nil && start.Before(from) || noTo == nil && start.After(to)
	}))
}

func writePage(w http.ResponseWriter, r *http.Request, name string, all []record) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	rest := all[min(offset, len(all)):]
	_ = json.NewEncoder(w).Encode(map[string]any{name: rest[:min(limit, 2, len(rest))], "total_entries": len(all)})
}

func onBothVersions(t *testing.T, test func(*testing.T, *standIn)) {
	for _, major := range []int{2, 3} {
		t.Run(fmt.Sprint("version ", major), func(t *testing.T) {
			server := startStandIn(major)
			defer server.Close()
			test(t, server)
		})
	}
}

func newClient(t *testing.T, options settings) *airflow.Client {
	client, err := airflow.New(options.URL, options.Options)
	require.NoError(t, err)
	return client
}

func runsOf(t *testing.T, client *airflow.Client, query jobs.Query) jobs.Report {
	t.Helper()
	report, err := client.Runs(t.Context(), query)
	require.NoError(t, err)
	return report
}
