package mcpadapter_test

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/gateway"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

// versions holds a version of the protocol with sessions, and one without.
var versions = []string{"2025-06-18", "2026-07-28"}

func openLake(t *testing.T, root string) (*lakehouse.Lake, *catalog.Catalog) {
	c, err := catalog.Load(root + "/catalog.yml")
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	t.Cleanup(func() { lake.Close() })
	return lake, c
}

func bikesServer(t *testing.T, options agent.Options) *mcp.Server {
	lake, c := openLake(t, "../examples/bikes")
	options.Catalog = c
	return newServer(t, lake, options)
}

func newServer(t *testing.T, engine agent.Engine, options agent.Options) *mcp.Server {
	a, err := agent.New(engine, options)
	require.NoError(t, err)
	return mcpadapter.NewServer(a.Tools(), nil)
}

func connect(t *testing.T, transport mcp.Transport, version string) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func overStream(t *testing.T, server *mcp.Server, version string) *mcp.ClientSession {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(mcpadapter.ServeStream(t.Context(), server, serverIn, serverOut)) }()
	return connect(t, &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, version)
}

func serveHTTP(t *testing.T, server *mcp.Server, tokens ...gateway.Token) (url string) {
	gate, err := gateway.Listen("127.0.0.1:0", gateway.Options{Tokens: tokens})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- mcpadapter.Serve(ctx, server, gate) }()
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		stop()
		assert.NoError(t, <-ended)
	})
	return gate.URL() + mcpadapter.Path
}

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return transport.RoundTrip(request)
}

func overHTTP(t *testing.T, url, secret, version string) *mcp.ClientSession {
	return connect(t, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(secret)}}, version)
}

// eachTransport runs a test over the stream and over HTTP, in each version.
func eachTransport(t *testing.T, test func(t *testing.T, dial func(*mcp.Server) *mcp.ClientSession)) {
	for _, version := range versions {
		t.Run("stream "+version, func(t *testing.T) {
			test(t, func(server *mcp.Server) *mcp.ClientSession { return overStream(t, server, version) })
		})
		t.Run("HTTP "+version, func(t *testing.T) {
			test(t, func(server *mcp.Server) *mcp.ClientSession { return overHTTP(t, serveHTTP(t, server), "", version) })
		})
	}
}

func runSQL(query string) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "run_sql", Arguments: map[string]string{"sql": query}}
}

func textOf(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }

func field(result *mcp.CallToolResult, name string) any {
	return result.StructuredContent.(map[string]any)[name]
}
