// Package spark opens a Spark Connect server, or a Databricks cluster, as an agent's engine.
package spark

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/cleartext"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

const (
	defaultPort = "15002"
	// maxMessage is Spark's own limit on one message.
	maxMessage = 128 << 20
)

// errAddress quotes nothing, since a URL that does not parse may hold a token anywhere.
var errAddress = errors.New("write Spark's URL as sc://HOST:PORT, or sc://HOST:PORT/;NAME=VALUE;NAME=VALUE with each value percent-encoded")

// Open returns the engine at a Spark Connect URL: sc://HOST:PORT/;NAME=VALUE;... The names are token,
// use_ssl, user_id, user_agent, and our own catalog and schema; any other is sent as a header.
// A Databricks cluster is
//
//	sc://HOST:443/;token=TOKEN;x-databricks-cluster-id=ID
//
// A token implies TLS, unless the host is a loopback address. Open does not connect.
//
// The engine runs Spark SQL in one session, in UTC and with ANSI arithmetic. When the server ends that
// session the engine starts another, and temporary views are lost. A query whose stream breaks is reattached.
func Open(address string, options warehouse.Options) (*warehouse.Engine, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errAddress
	}
	headers, err := parameters(u.EscapedPath())
	if err != nil {
		return nil, err
	}
	take := func(name string) string {
		defer headers.Delete(name)
		return strings.Join(headers.Get(name), "")
	}
	s := &server{headers: headers, user: cmp.Or(take("user_id"), "lakecopilot"), agent: cmp.Or(take("user_agent"), "lakecopilot")}
	s.catalog, s.schema = take("catalog"), take("schema")
	secure := strings.EqualFold(take("use_ssl"), "true")
	if options.Password = cmp.Or(take("token"), options.Password); options.Password != "" ||
		options.TokenSource != nil {
		secure = secure || cleartext.CheckHost(u.Hostname()) != nil
	}
	s.getToken = options.GetToken
	transport := insecure.NewCredentials()
	if secure {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	s.conn, err = grpc.NewClient(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)),
		grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)))
	if err != nil {
		return nil, err
	}
	return warehouse.FromServer(s, guard.Spark, options)
}

// parameters reads the path of a URL: /;NAME=VALUE;NAME=VALUE.
func parameters(path string) (metadata.MD, error) {
	pairs, found := strings.Split(strings.TrimSuffix(path, ";"), ";"), metadata.MD{}
	if pairs[0] != "" && pairs[0] != "/" {
		return nil, errAddress
	}
	for _, pair := range pairs[1:] {
		name, escaped, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if !ok || err != nil || name == "" {
			return nil, errAddress
		}
		found.Set(name, value)
	}
	return found, nil
}
