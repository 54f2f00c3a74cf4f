package engines_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse/engines"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

const warehousePath = "/sql/1.0/warehouses/abc"

func clearEnvironment(t *testing.T) {
	for _, name := range []string{"LAKECOPILOT_ENGINE_PASSWORD", "DATABRICKS_CLIENT_ID", "DATABRICKS_CLIENT_SECRET"} {
		t.Setenv(name, "")
	}
}

// A mockWorkspace is a Databricks workspace on the loopback interface that records credentials.
type mockWorkspace struct {
	host string

	mutex             sync.Mutex
	authorizations    []string // of the statements
	tokenRequestCount int
}

// startWorkspace also makes http.DefaultTransport trust the server until the test ends.
func startWorkspace(t *testing.T) *mockWorkspace {
	workspace, mux := &mockWorkspace{}, http.NewServeMux()
	mux.HandleFunc("POST /oidc/v1/token", func(w http.ResponseWriter, r *http.Request) {
		workspace.mutex.Lock()
		defer workspace.mutex.Unlock()
		workspace.tokenRequestCount++
		if id, secret, _ := r.BasicAuth(); id != "principal" || secret != "client-secret" {
			http.Error(w, "invalid_client", http.StatusUnauthorized)
			return
		}
		assert.Equal(t, "client_credentials", r.FormValue("grant_type"))
		assert.Equal(t, "all-apis", r.FormValue("scope"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "issued-token", "token_type": "Bearer", "expires_in": 3600}`)
	})
	mux.HandleFunc("POST /api/2.0/sql/statements", func(w http.ResponseWriter, r *http.Request) {
		workspace.mutex.Lock()
		defer workspace.mutex.Unlock()
		workspace.authorizations = append(workspace.authorizations, r.Header.Get("Authorization"))
		fmt.Fprint(w, `{"statement_id": "1", "status": {"state": "SUCCEEDED"}}`)
	})
	server, originalTransport := httptest.NewTLSServer(mux), http.DefaultTransport
	http.DefaultTransport, workspace.host = server.Client().Transport, server.Listener.Addr().String()
	t.Cleanup(func() {
		http.DefaultTransport = originalTransport
		server.Close()
	})
	return workspace
}

func openEngine(t *testing.T, address string, options engines.Options) *warehouse.Engine {
	engine, err := engines.Open(t.Context(), address, options)
	require.NoError(t, err, address)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return engine
}

// Open does not connect, so the addresses need no server.
func TestSchemeSelectsTheAdapter(t *testing.T) {
	clearEnvironment(t)
	for address, expectedDialect := range map[string]string{
		"trino://ana@127.0.0.1:1/lake":                     "trino",
		"trinos://ana:secret@127.0.0.1:1/lake":             "trino",
		"sc://127.0.0.1:1":                                 "spark",
		"databricks://token:x@127.0.0.1:1" + warehousePath: "spark",
		"postgres://ana:secret@127.0.0.1:1/shop":           "postgresql",
		"postgresql://ana:secret@127.0.0.1:1/shop":         "postgresql",
	} {
		assert.Equal(t, expectedDialect, openEngine(t, address, engines.Options{}).DialectName(), address)
	}
}

func TestErrorsDoNotQuoteTheURL(t *testing.T) {
	clearEnvironment(t)
	for address, expectedMessage := range map[string]string{
		"mysql://ana:hunter2@127.0.0.1/shop":       "starts with trino://",
		"ana:hunter2@127.0.0.1":                    "starts with trino://",
		"trinos://ana:hunter2%zz@127.0.0.1/lake":   "write Trino's URL",
		"postgres://ana:hunter2%zz@127.0.0.1/shop": "write PostgreSQL's URL",
		"databricks://token:hunter2@127.0.0.1/abc": "write Databricks' URL",
	} {
		_, err := engines.Open(t.Context(), address, engines.Options{})
		require.ErrorContains(t, err, expectedMessage)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCredentialPrecedence(t *testing.T) {
	clearEnvironment(t)
	t.Setenv("LAKECOPILOT_ENGINE_PASSWORD", " from-environment\n")
	t.Setenv("DATABRICKS_CLIENT_ID", "principal")
	fetchSecret := func(_ context.Context, variable string) (string, error) { return "fetched-" + variable, nil }
	getToken := func(context.Context) (string, error) { return "from-source", nil }
	for _, c := range []struct {
		userInfo      string
		options       engines.Options
		expectedToken string
	}{
		{"token:from-url@", engines.Options{Engine: warehouse.Options{Password: "from-options"}}, "from-url"},
		{"", engines.Options{Engine: warehouse.Options{Password: "from-options"}}, "from-options"},
		{"", engines.Options{Engine: warehouse.Options{TokenSource: getToken}}, "from-source"},
		{"", engines.Options{FetchSecret: fetchSecret}, "fetched-LAKECOPILOT_ENGINE_PASSWORD"},
		{"", engines.Options{}, "from-environment"},
	} {
		t.Run(c.expectedToken, func(t *testing.T) {
			workspace := startWorkspace(t)
			engine := openEngine(t, "databricks://"+c.userInfo+workspace.host+warehousePath, c.options)
			require.NoError(t, engine.Exec(t.Context(), "SELECT 1"))
			assert.Equal(t, []string{"Bearer " + c.expectedToken}, workspace.authorizations)
			assert.Zero(t, workspace.tokenRequestCount)
		})
	}
}

func TestServicePrincipalTokenIsRequestedOnce(t *testing.T) {
	clearEnvironment(t)
	t.Setenv("DATABRICKS_CLIENT_ID", "principal")
	t.Setenv("DATABRICKS_CLIENT_SECRET", "client-secret")
	workspace := startWorkspace(t)
	// The token source must outlive the context of Open.
	ctx, cancel := context.WithCancel(t.Context())
	engine, err := engines.Open(ctx, "databricks://"+workspace.host+warehousePath, engines.Options{})
	cancel()
	require.NoError(t, err)
	defer engine.Close()
	for range 2 {
		require.NoError(t, engine.Exec(t.Context(), "SELECT 1"))
	}
	assert.Equal(t, []string{"Bearer issued-token", "Bearer issued-token"}, workspace.authorizations)
	assert.Equal(t, 1, workspace.tokenRequestCount)
}

func TestServicePrincipalFailures(t *testing.T) {
	clearEnvironment(t)
	t.Setenv("DATABRICKS_CLIENT_ID", "principal")
	workspace := startWorkspace(t)
	address := "databricks://" + workspace.host + warehousePath

	for _, databricksAddress := range []string{address, "sc://" + workspace.host + "/;x-databricks-cluster-id=1"} {
		_, err := engines.Open(t.Context(), databricksAddress, engines.Options{})
		assert.ErrorContains(t, err, "DATABRICKS_CLIENT_ID needs DATABRICKS_CLIENT_SECRET")
	}
	// These do not use the service principal, so its missing secret is no error.
	openEngine(t, "sc://"+workspace.host, engines.Options{})
	openEngine(t, "sc://"+workspace.host+"/;token=x;x-databricks-cluster-id=1", engines.Options{})
	openEngine(t, "trino://ana@"+workspace.host+"/lake", engines.Options{})

	errVault := errors.New("the vault is sealed")
	_, err := engines.Open(t.Context(), address, engines.Options{
		FetchSecret: func(context.Context, string) (string, error) { return "", errVault },
	})
	assert.ErrorIs(t, err, errVault)

	t.Setenv("DATABRICKS_CLIENT_SECRET", "revoked-secret")
	err = openEngine(t, address, engines.Options{}).Exec(t.Context(), "SELECT 1")
	require.ErrorContains(t, err, "invalid_client")
	assert.NotContains(t, err.Error(), "revoked-secret")
	assert.Empty(t, workspace.authorizations)
}
