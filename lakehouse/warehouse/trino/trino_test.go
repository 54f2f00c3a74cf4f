package trino_test

import (
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse/trino"
)

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"trinos://ana:hunter2%zz@host/lake", "trinos://ana:hunter2/x@host/lake", "trinos://ana:hunter2@host", "https://ana:hunter2@host/lake",
		"trino://ana:hunter2@host/lake", "trino://ana@host/lake?accessToken=hunter2", "trinos://host/lake?accessToken=hunter2",
	} {
		_, err := trino.Open(address, warehouse.Options{})
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheLoginGoesOverTLSAndNotIntoErrors(t *testing.T) {
	jwt := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"RS256"}`)) + ".e30.c2ln"
	for secret, expected := range map[string]string{
		"hunter/2.a.b": "Basic " + base64.StdEncoding.EncodeToString([]byte("ana:hunter/2.a.b")), jwt: "Bearer " + jwt,
	} {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, []string{expected, "lake", "UTC"},
				[]string{
					r.Header.Get("Authorization"), r.Header.Get("X-Trino-Catalog"), r.Header.Get("X-Trino-Time-Zone"),
				})
			http.Error(w, "wrong password "+secret, http.StatusUnauthorized)
		}))
		defer server.Close()
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		address := "trinos://ana@" + server.Listener.Addr().String() + "/lake?SSLCert=" +
			url.QueryEscape(string(certificate))
		engine, err := trino.Open(address, warehouse.Options{Password: secret})
		require.NoError(t, err)
		defer engine.Close()
		_, err = engine.Query(t.Context(), "SELECT 1")
		assert.ErrorContains(t, err, "wrong password ***")
	}
}
