package gateway_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/gateway"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

const northSecret, southSecret = "north-0123456789abcdef", "south-0123456789abcdef"

var tokens = []gateway.Token{
	{Name: "north", Secret: northSecret, Role: "manager", Attributes: map[string]string{"region": "North"}},
	{Name: "south", SHA256: fmt.Sprintf("%X", sha256.Sum256([]byte(southSecret))), Role: "manager"},
}

func whoAmI(w http.ResponseWriter, r *http.Request) {
	if _, err := io.ReadAll(r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	identity, _ := agent.IdentityFrom(r.Context())
	fmt.Fprint(w, identity.Name, " ", identity.Role, " ", identity.Attributes["region"])
}

func serve(t *testing.T, options gateway.Options) string {
	g, err := gateway.Listen("0", options)
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- g.Serve(t.Context(), g.Authenticate(http.HandlerFunc(whoAmI))) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	return g.URL()
}

func post(t *testing.T, url string, body io.Reader, header, value string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	require.NoError(t, err)
	if request.Header.Set(header, value); header == "Host" {
		request.Host = value
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestHostAndOrigin(t *testing.T) {
	open, proxied := serve(t, gateway.Options{}), serve(t, gateway.Options{Tokens: tokens, Hosts: []string{"Lake.example"}})
	assert.Contains(t, open, "http://127.0.0.1:")
	for _, test := range []struct {
		url, header, value string
		want               int
	}{
		{open, "Host", "localhost:8080", http.StatusOK},
		{open, "Host", "[::1]:8080", http.StatusOK},
		{open, "Host", "other.example", http.StatusForbidden},
		{open, "Host", "localhost.other.example", http.StatusForbidden},
		{open, "Host", "192.0.2.1", http.StatusForbidden},
		{open, "Origin", open, http.StatusOK},
		{open, "Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{open, "Origin", "https://other.example", http.StatusForbidden},
		{open, "Origin", "null", http.StatusForbidden},
		{proxied, "Host", "lake.example:443", http.StatusUnauthorized},
		{proxied, "Host", "other.example", http.StatusForbidden},
		{proxied, "Origin", "https://lake.example", http.StatusUnauthorized},
	} {
		status, _ := post(t, test.url, nil, test.header, test.value)
		assert.Equal(t, test.want, status, test)
	}
}

func TestTokensGiveIdentities(t *testing.T) {
	url := serve(t, gateway.Options{Tokens: tokens})
	for header, want := range map[string]string{"Bearer " + northSecret: "north manager North", "bearer " + southSecret: "south manager "} {
		_, text := post(t, url, nil, "Authorization", header)
		assert.Equal(t, want, text)
	}
	for _, header := range []string{"", "Bearer", northSecret, "Basic " + northSecret, "Bearer " + northSecret[1:], "Bearer " + tokens[1].SHA256} {
		status, _ := post(t, url, nil, "Authorization", header)
		assert.Equal(t, http.StatusUnauthorized, status, header)
	}
}

func TestOtherMachinesNeedTokens(t *testing.T) {
	_, err := gateway.Listen("0.0.0.0:0", gateway.Options{})
	require.ErrorContains(t, err, "needs bearer tokens")
	_, err = gateway.Listen("0", gateway.Options{Hosts: []string{"lake.example"}})
	assert.ErrorContains(t, err, "needs bearer tokens")
}

func TestBodyLimit(t *testing.T) {
	url := serve(t, gateway.Options{MaxBodyBytes: 4})
	for name, body := range map[string]io.Reader{"declared": strings.NewReader("12345"), "chunked": io.MultiReader(strings.NewReader("12345"))} {
		status, _ := post(t, url, body, "Accept", "*/*")
		assert.Equal(t, http.StatusRequestEntityTooLarge, status, name)
	}
}

func TestShutdownLetsARunningRequestFinish(t *testing.T) {
	g, err := gateway.Listen("127.0.0.1:0", gateway.Options{})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- g.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			assert.Eventually(t, func() bool { // until the port is closed
				probe, err := net.Dial("tcp", r.Host)
				return err != nil || probe.Close() != nil
			}, 5*time.Second, time.Millisecond)
			fmt.Fprint(w, "finished ", r.Context().Err())
		}))
	}()
	_, text := post(t, g.URL(), nil, "Accept", "*/*")
	assert.Equal(t, "finished <nil>", text)
	assert.NoError(t, <-ended)
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	response, err := donor.Client().Get(serve(t, gateway.Options{TLS: donor.TLS.Clone()}))
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.NotNil(t, response.TLS)
}

func TestLoadTokens(t *testing.T) {
	c, err := catalog.Parse([]byte(`
tables: [{name: sales, columns: [{name: region}]}]
roles: [{name: manager, row_filters: {sales: "region = :region"}}]`))
	require.NoError(t, err)
	a, err := agent.Open(t.Context(), t.TempDir(), agent.Options{Catalog: c})
	require.NoError(t, err)
	defer a.Close()
	file := filepath.Join(t.TempDir(), "tokens.yml")
	load := func(entries string) ([]gateway.Token, error) {
		require.NoError(t, os.WriteFile(file, []byte("tokens:\n"+entries), 0o600))
		return gateway.LoadTokens(file, a)
	}
	const north = "  - {name: north, token: " + northSecret + ", role: manager, attributes: {region: North}}\n"
	loaded, err := load(north)
	require.NoError(t, err)
	assert.Equal(t, tokens[:1], loaded)

	for entries, want := range map[string]string{
		"":                              "tokens.yml:1: no tokens",
		"  - {name: a, token: short}":   "tokens.yml:2: token a: the secret needs at least 16",
		"  - {name: a, sha256: abc}":    "tokens.yml:2: token a: sha256 is not 64 hex digits",
		"  - {name: a, roles: manager}": `tokens.yml:2: unknown key "roles"`,
		"  - {name: a, token: " + southSecret + "}":                "tokens.yml:2: token a: it names no role",
		"  - {name: a, token: " + southSecret + ", role: manager}": "region",
		north + north: "tokens.yml:3: tokens north and north have the same secret",
	} {
		_, err := load(entries)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), northSecret)
	}
}

func Example() {
	g, err := gateway.Listen("127.0.0.1:0", gateway.Options{Tokens: []gateway.Token{
		{Name: "dashboard", Secret: "a-long-random-secret", Role: "manager", Attributes: map[string]string{"region": "North"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { _ = g.Serve(ctx, g.Authenticate(http.HandlerFunc(whoAmI))) }()

	request, _ := http.NewRequest(http.MethodGet, g.URL(), nil)
	request.Header.Set("Authorization", "Bearer a-long-random-secret")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(os.Stdout, response.Body)
	// Output: dashboard manager North
}

func TestCloseFreesThePort(t *testing.T) {
	first, err := gateway.Listen("0", gateway.Options{})
	require.NoError(t, err)
	require.NoError(t, first.Close())

	second, err := gateway.Listen(strings.TrimPrefix(first.URL(), "http://"), gateway.Options{})
	require.NoError(t, err)
	assert.NoError(t, second.Close())
}
