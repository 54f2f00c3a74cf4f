package databricks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse/databricks"
)

const token = "dapi-secret"

// A workspace stands in for version 2.0 of the Statement Execution API. Each statement is pending at
// first, and then has the state that answer gives it.
type workspace struct {
	answer    func(statement string) string // the fields of the reply
	chunks    []string                      // those after the first
	throttled atomic.Int32                  // requests still to refuse
	cancelled atomic.Bool
	intercept func(http.ResponseWriter, *http.Request) (isHandled bool) // may be nil

	mu         sync.Mutex
	statements []string
}

func (w *workspace) open(t *testing.T, options warehouse.Options) *warehouse.Engine {
	const statements = "/api/2.0/sql/statements"
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+statements, func(out http.ResponseWriter, r *http.Request) {
		var request map[string]string
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		assert.Equal(t, map[string]string{
			"statement": request["statement"], "warehouse_id": "1a2b", "catalog": "shop", "wait_timeout": "0s", "disposition": "INLINE", "format": "JSON_ARRAY",
		}, request)
		w.mu.Lock()
		defer w.mu.Unlock()
		fmt.Fprintf(out, `{"statement_id": "%d", "status": {"state": "PENDING"}}`, len(w.statements))
		w.statements = append(w.statements, request["statement"])
	})
	mux.HandleFunc("GET "+statements+"/{id}", func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		fmt.Fprintf(out, `{"statement_id": %q, %s}`, r.PathValue("id"), w.answer(w.statements[number(r.PathValue("id"))]))
	})
	mux.HandleFunc("GET "+statements+"/{id}/result/chunks/{index}", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, w.chunks[number(r.PathValue("index"))-1])
	})
	mux.HandleFunc("POST "+statements+"/{id}/cancel", func(out http.ResponseWriter, _ *http.Request) {
		w.cancelled.Store(true)
		fmt.Fprint(out, "{}")
	})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if w.intercept != nil && w.intercept(out, r) {
			return
		}
		if login := r.Header.Get("Authorization"); login != "Bearer "+token {
			http.Error(out, `{"error_code": "UNAUTHENTICATED", "message": "Invalid `+login+`"}`, http.StatusUnauthorized)
		} else if w.throttled.Add(-1) >= 0 {
			http.Error(out, `{"error_code": "REQUEST_LIMIT_EXCEEDED"}`, http.StatusTooManyRequests)
		} else {
			mux.ServeHTTP(out, r)
		}
	}))
	t.Cleanup(server.Close)
	if options.Password == "" {
		options.Password = token
	}
	engine, err := databricks.Open("databricks://"+server.Listener.Addr().String()+"/sql/1.0/warehouses/1a2b?catalog=shop&tls=false", options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return engine
}

func number(digits string) (n int) {
	_, _ = fmt.Sscan(digits, &n)
	return n
}

// succeeded is the reply for a first chunk, and for columns given as "name TYPE".
func succeeded(chunk string, columns ...string) string {
	for i, column := range columns {
		name, kind, _ := strings.Cut(column, " ")
		var precision, scale int
		_, _ = fmt.Sscanf(kind, "DECIMAL(%d,%d)", &precision, &scale)
		columns[i] = fmt.Sprintf(`{"name": %q, "position": %d, "type_text": %q, "type_precision": %d, "type_scale": %d}`, name, i, kind, precision, scale)
	}
	return fmt.Sprintf(`"status": {"state": "SUCCEEDED"}, "manifest": {"format": "JSON_ARRAY", "schema": {"columns": [%s]}}, "result": %s`, strings.Join(columns, ", "), chunk)
}

func always(reply string) func(string) string { return func(string) string { return reply } }

func TestValuesKeepTheirTypesAcrossChunks(t *testing.T) {
	w := &workspace{
		answer: always(succeeded(
			`{"data_array": [["9007199254740993", "12345678901234567.89", "1.0E10", "true", "2024-02-29", "2024-02-29T23:30:00.123Z", "2024-02-29T23:30:00.000", "aGk=", "[1,2]"]], "next_chunk_index": 1}`,
			"n BIGINT", "m DECIMAL(20,2)", "f DOUBLE", "y BOOLEAN", "d DATE", "z TIMESTAMP", "local TIMESTAMP_NTZ", "bytes BINARY", "list ARRAY<INT>")),
		chunks: []string{`{"next_chunk_index": 2}`, `{"data_array": [[null, null, "NaN", null, null, null, null, null, null]]}`},
	}
	w.throttled.Store(1)
	a, err := agent.New(w.open(t, warehouse.Options{}), agent.Options{NoCatalog: true})
	require.NoError(t, err)
	result, err := a.RunSQL(t.Context(), "SELECT 1")
	require.NoError(t, err)
	assert.Equal(t, [][]any{
		{"9007199254740993", "12345678901234567.89", 1e10, true, "2024-02-29", "2024-02-29T23:30:00.123Z", "2024-02-29T23:30:00", "aGk=", "[1,2]"},
		{nil, nil, "NaN", nil, nil, nil, nil, nil, nil},
	}, result.Rows)
	assert.Len(t, w.statements, 1)

	_, err = w.open(t, warehouse.Options{MaxBytes: 100}).Query(t.Context(), "SELECT 1")
	assert.ErrorIs(t, err, warehouse.ErrTooLarge)
}

func TestARoleAndTheRowCapReachTheWarehouse(t *testing.T) {
	w := &workspace{answer: func(statement string) string {
		switch {
		case statement == "SHOW SCHEMAS":
			return succeeded(`{"data_array": [["gold"], ["information_schema"]]}`, "databaseName STRING")
		case strings.HasPrefix(statement, "SHOW TABLES"):
			return succeeded(`{"data_array": [["gold", "sales", "false"]]}`, "database STRING", "tableName STRING", "isTemporary BOOLEAN")
		case strings.HasSuffix(statement, "LIMIT 0"):
			return succeeded(`{}`, "region STRING")
		}
		return succeeded(`{"data_array": [["South"], ["South"]]}`, "region STRING")
	}}
	shown, err := catalog.Parse([]byte(`{tables: [{name: gold.sales, columns: [{name: region}]}], roles: [{name: south, row_filters: {gold.sales: "region = 'South'"}}]}`))
	require.NoError(t, err)
	a, err := agent.New(w.open(t, warehouse.Options{}), agent.Options{Catalog: shown, Identity: agent.Identity{Role: "south"}, MaxRows: 1})
	require.NoError(t, err)
	result, err := a.RunSQL(t.Context(), "SELECT region FROM sales")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{"South"}}, result.Rows)
	assert.True(t, result.Truncated)
	assert.Equal(t, []agent.Citation{{Name: "gold.sales"}}, result.Tables)
	assert.Regexp(t, "FROM `gold`.`sales` WHERE `sales`.`region` = 'South' .* LIMIT 2$", w.statements[len(w.statements)-1])
}

func TestAStatementIsCancelledWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := &workspace{answer: func(string) string {
		cancel()
		return `"status": {"state": "RUNNING"}`
	}}
	assert.ErrorIs(t, w.open(t, warehouse.Options{}).Exec(ctx, "OPTIMIZE gold.sales"), context.Canceled)
	assert.True(t, w.cancelled.Load())
}

func TestPollingSurvivesTransientFailures(t *testing.T) {
	var pollCount atomic.Int32
	w := &workspace{answer: always(succeeded(`{"data_array": [["1"]]}`, "n INT"))}
	w.intercept = func(out http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			return false
		}
		switch pollCount.Add(1) {
		case 1:
			out.WriteHeader(http.StatusGatewayTimeout)
		case 2: // the connection closes inside the body
			out.Header().Set("Content-Length", "100")
		case 3:
			out.Header().Set("Retry-After", "1")
			out.WriteHeader(http.StatusServiceUnavailable)
		default:
			return false
		}
		return true
	}
	start := time.Now()
	result, err := w.open(t, warehouse.Options{}).Query(t.Context(), "SELECT 1")
	require.NoError(t, err)
	assert.EqualValues(t, 1, result.NumRows())
	assert.Greater(t, time.Since(start), time.Second)
	assert.Len(t, w.statements, 1)
}

func TestASubmissionThatMayHaveStartedIsNotRepeated(t *testing.T) {
	var requestCount atomic.Int32
	w := &workspace{intercept: func(out http.ResponseWriter, _ *http.Request) bool {
		requestCount.Add(1)
		out.WriteHeader(http.StatusGatewayTimeout)
		return true
	}}
	require.ErrorContains(t, w.open(t, warehouse.Options{}).Exec(t.Context(), "INSERT INTO t VALUES (1)"), "504")
	assert.EqualValues(t, 1, requestCount.Load())
}

func TestTokenSourceIsAskedForEachRequest(t *testing.T) {
	tokens := []string{token, token, "rotated", "rotated"}
	w := &workspace{answer: always(succeeded(`{}`, "n INT"))}
	engine := w.open(t, warehouse.Options{Password: "unused", TokenSource: func(context.Context) (string, error) {
		next := tokens[0]
		tokens = tokens[1:]
		return next, nil
	}})
	require.NoError(t, engine.Exec(t.Context(), "SELECT 1"))
	assert.ErrorContains(t, engine.Exec(t.Context(), "SELECT 1"), "Invalid Bearer ***")
}

func TestTheInlineLimitIsErrTooLarge(t *testing.T) {
	w := &workspace{
		answer: always(`"status": {"state": "FAILED", "error": {"message": "Inline byte limit exceeded."}}`),
	}
	_, err := w.open(t, warehouse.Options{}).Query(t.Context(), "SELECT 1")
	require.ErrorIs(t, err, warehouse.ErrTooLarge)
	assert.ErrorContains(t, err, "26214400 bytes")
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	for reply, want := range map[string]string{
		`"status": {"state": "FAILED", "error": {"message": "\n[UNRESOLVED_COLUMN] No column x. Did you mean one of the following? [email]\n== SQL =="}}`: "Spark: [UNRESOLVED_COLUMN] No column x.",
		`"status": {"state": "CANCELED"}`:                                   "Spark: the statement ended as CANCELED",
		`"status": {"state": "SUCCEEDED"}, "manifest": {"truncated": true}`: "Spark: the warehouse cut the result short; ask for fewer rows",
		succeeded(`{"data_array": [["1", "2"]]}`, "n INT"):                  "Spark: the workspace sent a row of 2 values for 1 columns",
	} {
		_, err := (&workspace{answer: always(reply)}).open(t, warehouse.Options{}).Query(t.Context(), "SELECT x")
		assert.EqualError(t, err, want)
	}
	_, err := new(workspace).open(t, warehouse.Options{Password: "expired"}).Query(t.Context(), "SELECT 1")
	assert.EqualError(t, err, "Spark: the workspace answered 401 Unauthorized: Invalid Bearer ***")

	for _, address := range []string{
		"databricks://token:hunter2%zz@host/sql/1.0/warehouses/1", "databricks://token:hunter2@host/sql/protocolv1/o/1/2", "databricks://host/sql/1.0/warehouses/1",
		"databricks://token:hunter2@host/sql/1.0/warehouses/1?tls=false", "databricks://token:a@host/sql/1.0/warehouses/1?hunter2",
	} {
		_, err := databricks.Open(address, warehouse.Options{})
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
