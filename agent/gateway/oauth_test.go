package gateway_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/gateway"
)

const oauthResource = "https://lake.example.com/mcp"

// A fakeIssuer publishes one key at a time, under the path /tenant.
type fakeIssuer struct {
	url        string
	currentKey atomic.Int32
}

func newSigningKey(id int32) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%032d", id))
}

func startIssuer(t *testing.T) *fakeIssuer {
	issuer, mux := &fakeIssuer{}, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	issuer.url = server.URL + "/tenant"
	mux.HandleFunc("/tenant/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer": %q, "jwks_uri": %q}`, issuer.url, server.URL+"/keys")
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		id := issuer.currentKey.Load()
		public := base64.RawURLEncoding.EncodeToString(newSigningKey(id).Public().(ed25519.PublicKey))
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "%d", "x": %q}]}`, id, public)
	})
	return issuer
}

// signToken signs valid claims with changes applied. A nil value removes a claim.
func (i *fakeIssuer) signToken(t *testing.T, keyID int32, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{
		"iss": i.url, "aud": oauthResource, "sub": "ana", "exp": time.Now().Add(time.Hour).Unix(),
		"scope":                        "openid read",
		"realm":                        map[string]any{"roles": []string{"staff", "district_manager"}},
		"https://example.com/district": "Harbour",
	}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = fmt.Sprint(keyID)
	signed, err := token.SignedString(newSigningKey(keyID))
	require.NoError(t, err)
	return signed
}

func openBikesAgent(t *testing.T) *agent.Agent {
	a, err := agent.Open(t.Context(), "../../examples/bikes", agent.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, a.Close()) })
	return a
}

// serveWithOAuth returns a function that gives the status, the challenge and the body of a GET.
func serveWithOAuth(t *testing.T, issuer *fakeIssuer) func(path, token string) string {
	oauth, err := gateway.NewOAuth(t.Context(), openBikesAgent(t), gateway.OAuthOptions{
		Issuer: issuer.url, Resource: oauthResource, Scopes: []string{"read"}, RoleClaim: "realm.roles",
		Attributes: map[string]string{"district": "https://example.com/district"},
	})
	require.NoError(t, err)
	gate, err := gateway.Listen("0", gateway.Options{
		OAuth: oauth, Tokens: []gateway.Token{{Name: "script", Secret: "0123456789abcdef"}},
	})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		stopped <- gate.Serve(ctx, gate.Authenticate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			identity, _ := agent.IdentityFrom(r.Context())
			fmt.Fprint(w, identity)
		})))
	}()
	t.Cleanup(func() { stop(); assert.NoError(t, <-stopped) })
	return func(path, token string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, gate.URL()+path, nil)
		require.NoError(t, err)
		request.Host = "lake.example.com"
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("WWW-Authenticate"), body)
	}
}

func TestOAuthDiscovery(t *testing.T) {
	issuer := startIssuer(t)
	get := serveWithOAuth(t, issuer)
	assert.Contains(t, get("/mcp", ""),
		`401 Bearer resource_metadata="https://lake.example.com/.well-known/oauth-protected-resource/mcp", `+
			`scope="read" send`)
	assert.Contains(t, get("/.well-known/oauth-protected-resource/mcp", ""),
		fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],`, oauthResource, issuer.url))
	assert.Contains(t, get("/mcp", "0123456789abcdef"), "200  {script")
}

func TestOAuthClaims(t *testing.T) {
	issuer := startIssuer(t)
	get := serveWithOAuth(t, issuer)
	for _, test := range []struct {
		changes  jwt.MapClaims
		expected string
	}{
		{nil, `^200  {ana district_manager map\[district:Harbour\] map\[\]}`},
		{jwt.MapClaims{"scope": nil, "scp": []string{"read"}}, "^200"},
		{jwt.MapClaims{"aud": "other"}, `^401 .*error="invalid_token" token has invalid audience`},
		{jwt.MapClaims{"iss": "https://other.example"}, "^401 .*invalid issuer"},
		{jwt.MapClaims{"exp": time.Now().Add(-time.Hour).Unix()}, "^401 .*expired"},
		{jwt.MapClaims{"exp": nil}, "^401 .*missing required claim"},
		{jwt.MapClaims{"scope": "openid"}, `^403 .*error="insufficient_scope"`},
		{jwt.MapClaims{"realm": nil}, "^403 .*names 0 of the catalog's roles"},
		{jwt.MapClaims{"realm": map[string]any{"roles": "staff"}}, "^403 .*names 0 of the catalog's roles"},
		{jwt.MapClaims{"https://example.com/district": []string{"Harbour", "Centre"}}, "^403 .*district"},
	} {
		assert.Regexp(t, test.expected, get("/mcp", issuer.signToken(t, 0, test.changes)), test.changes)
	}
	unsigned, err := jwt.New(jwt.SigningMethodNone).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	assert.Regexp(t, "^401", get("/mcp", unsigned))
}

func TestOAuthKeyRotation(t *testing.T) {
	issuer := startIssuer(t)
	get := serveWithOAuth(t, issuer)
	assert.Regexp(t, "^401", get("/mcp", issuer.signToken(t, 1, nil)))
	issuer.currentKey.Store(1)
	assert.Regexp(t, "^200", get("/mcp", issuer.signToken(t, 1, nil)))
	assert.Regexp(t, "^401", get("/mcp", issuer.signToken(t, 0, nil)))
}

func TestInvalidOAuthOptions(t *testing.T) {
	a, issuer := openBikesAgent(t), startIssuer(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that no request can be sent
	t.Setenv("LAKECOPILOT_INSECURE_HOSTS", "id.example")
	for expected, options := range map[string]gateway.OAuthOptions{
		"issuer: http:// is allowed only on loopback": {Issuer: "http://id.example",
			Resource: oauthResource},
		"resource: expected an https:// URL": {Issuer: issuer.url},
		`default role "ceo"`: {Issuer: issuer.url, Resource: oauthResource,
			DefaultRole: "ceo"},
	} {
		_, err := gateway.NewOAuth(ctx, a, options)
		require.ErrorContains(t, err, expected)
	}
	_, err := gateway.NewOAuth(t.Context(), a, gateway.OAuthOptions{Issuer: issuer.url + "/", Resource: oauthResource})
	assert.ErrorContains(t, err, "the metadata names the issuer")
}
