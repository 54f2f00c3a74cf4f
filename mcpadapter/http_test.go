package mcpadapter_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/gateway"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

func districtToken(district string) gateway.Token {
	return gateway.Token{Name: "manager", Secret: district + "-0123456789abcdef", Role: "district_manager", Attributes: map[string]string{"district": district}}
}

func TestEachTokenSeesItsOwnRows(t *testing.T) {
	url := serveHTTP(t, bikesServer(t, agent.Options{}), districtToken("Centre"), districtToken("Harbour"))
	for _, version := range versions {
		for district, trips := range map[string]string{"Centre": "7", "Harbour": "5"} {
			session := overHTTP(t, url, districtToken(district).Secret, version)
			result, err := session.CallTool(t.Context(), runSQL("SELECT COUNT(*) FROM trips"))
			require.NoError(t, err)
			assert.Contains(t, textOf(result), "|"+trips+"|")

			resource, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "lakecopilot://tables/trips"})
			require.NoError(t, err)
			assert.Contains(t, resource.Contents[0].Text, "trips has "+trips+" rows")
		}
	}
}

func TestASessionServesOnlyTheTokenThatOpenedIt(t *testing.T) {
	centre, harbour := districtToken("Centre"), districtToken("Harbour")
	url := serveHTTP(t, bikesServer(t, agent.Options{}), centre, harbour)
	session := overHTTP(t, url, centre.Secret, versions[0])

	for secret, want := range map[string]int{centre.Secret: http.StatusOK, harbour.Secret: http.StatusNotFound, "unknown": http.StatusUnauthorized} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(`{"jsonrpc":"2.0","id":99,"method":"ping"}`))
		require.NoError(t, err)
		request.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session.ID()},
		}
		response, err := bearer(secret).RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}
}

// withDistrictIdentity is a host's middleware, whose bearer token is the caller's district.
func withDistrictIdentity(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		district := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		identity := agent.Identity{Role: "district_manager", Attributes: map[string]string{"district": district}}
		next.ServeHTTP(w, r.WithContext(agent.WithIdentity(r.Context(), identity)))
	})
}

// switchableBearer sends the token that it points to at the time of each request.
type switchableBearer struct{ atomic.Pointer[bearer] }

func (b *switchableBearer) RoundTrip(request *http.Request) (*http.Response, error) {
	return b.Load().RoundTrip(request)
}

func TestBehindHostMiddlewareNoRequestRunsAsAnotherCaller(t *testing.T) {
	newSDKHandler := func(server *mcp.Server) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	}
	countTripsAsSecondCaller := func(t *testing.T, handler http.Handler) (string, error) {
		host := httptest.NewServer(withDistrictIdentity(handler))
		t.Cleanup(host.Close)
		token := &switchableBearer{}
		token.Store(new(bearer("Centre")))
		session := connect(t, &mcp.StreamableClientTransport{
			Endpoint: host.URL, HTTPClient: &http.Client{Transport: token},
		}, versions[0])
		result, err := session.CallTool(t.Context(), runSQL("SELECT COUNT(*) FROM trips"))
		require.NoError(t, err)
		assert.Contains(t, textOf(result), "|7|")

		token.Store(new(bearer("Harbour")))
		if result, err = session.CallTool(t.Context(), runSQL("SELECT COUNT(*) FROM trips")); err != nil {
			return "", err
		}
		return textOf(result), nil
	}
	t.Run("SDK handler", func(t *testing.T) {
		text, err := countTripsAsSecondCaller(t, newSDKHandler(bikesServer(t, agent.Options{})))
		require.NoError(t, err)
		assert.Contains(t, text, "|5|")
	})
	t.Run("NewHandler", func(t *testing.T) {
		_, err := countTripsAsSecondCaller(t, mcpadapter.NewHandler(bikesServer(t, agent.Options{})))
		assert.ErrorIs(t, err, mcp.ErrSessionMissing)
	})
	t.Run("both handlers on one server", func(t *testing.T) {
		server := bikesServer(t, agent.Options{})
		mcpadapter.NewHandler(server)
		host := httptest.NewServer(withDistrictIdentity(newSDKHandler(server)))
		defer host.Close()
		transport := &mcp.StreamableClientTransport{
			Endpoint: host.URL, HTTPClient: &http.Client{Transport: bearer("Centre")},
		}
		_, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: versions[0]})
		assert.ErrorContains(t, err, "mcpadapter.NewHandler")
	})
}
