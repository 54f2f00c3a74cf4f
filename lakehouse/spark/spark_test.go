package spark

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

// A cluster stands in for a Spark Connect server. It records each call, and ends a plan as execute says.
type cluster struct {
	execute func(ctx context.Context) error
	// streams lists the responses, as JSON, of each ExecutePlan or ReattachExecute. Once it is empty, they complete.
	streams [][]string
	options warehouse.Options

	mu       sync.Mutex
	methods  []string
	requests []reply
	headers  metadata.MD
}

func (c *cluster) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	method = path.Base(method)
	request, err := newMessage(method + "Request")
	if err != nil {
		return err
	}
	if err := stream.RecvMsg(request.Interface()); err != nil {
		return err
	}
	c.mu.Lock()
	c.methods, c.requests = append(c.methods, method), append(c.requests, reply{request})
	c.headers, _ = metadata.FromIncomingContext(stream.Context())
	c.mu.Unlock()
	if method != "ExecutePlan" && method != "ReattachExecute" {
		return nil
	}
	if len(c.streams) > 0 {
		responses := c.streams[0]
		c.streams = c.streams[1:]
		return cmp.Or(sendResponses(stream, responses...), c.execute(stream.Context()))
	}
	if err := c.execute(stream.Context()); err != nil {
		return err
	}
	return sendResponses(stream, `{"result_complete": {}}`)
}

func sendResponses(stream grpc.ServerStream, responses ...string) error {
	for _, text := range responses {
		response, err := newMessage("ExecutePlanResponse")
		if err != nil {
			return err
		}
		if err := cmp.Or(protojson.Unmarshal([]byte(text), response.Interface()),
			stream.SendMsg(response.Interface())); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) open(t *testing.T, parameters string) *warehouse.Engine {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(grpc.UnknownServiceHandler(c.serve))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	engine, err := Open("sc://"+listener.Addr().String()+parameters, c.options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return engine
}

func TestDatabricksGetsItsTokenAndClusterAndErrorsDoNot(t *testing.T) {
	c := &cluster{execute: func(context.Context) error {
		return status.Error(codes.PermissionDenied, "dapi=secret; may not read x. Did you mean email?\n== SQL ==")
	}}
	err := c.open(t, "/;token=dapi=secret%3B;x-databricks-cluster-id=0123-45;user_id=ana").Exec(t.Context(), "DROP TABLE x")
	assert.EqualError(t, err, "Spark: *** may not read x.")
	assert.Equal(t, []string{"Bearer dapi=secret;"}, c.headers.Get("authorization"))
	assert.Equal(t, []string{"0123-45"}, c.headers.Get("x-databricks-cluster-id"))
	assert.Empty(t, c.headers.Get("token"))
	assert.Equal(t, "ana", c.requests[1].get("user_context", "user_id").String())
}

func TestAnOperationIsInterruptedWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := &cluster{execute: func(call context.Context) error {
		cancel()
		<-call.Done()
		return nil
	}}
	_, err := c.open(t, "").Query(ctx, "SELECT 1")
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, []string{"Config", "ExecutePlan", "Interrupt", "ReleaseExecute"}, c.methods)
	assert.Equal(t, c.requests[1].get("operation_id").String(), c.requests[2].get("operation_id").String())
}

func TestAnEndedSessionIsReplacedAndSetUpAgain(t *testing.T) {
	c, ended := &cluster{}, status.Error(codes.Internal, "[INVALID_HANDLE.SESSION_CLOSED] The handle is invalid.")
	c.execute = func(context.Context) (err error) {
		err, ended = ended, nil
		return err
	}
	require.NoError(t, c.open(t, "").Exec(t.Context(), "DROP TABLE x"))
	require.Equal(t, []string{
		"Config", "ExecutePlan", "Interrupt", "ReleaseExecute", "Config", "ExecutePlan", "ReleaseExecute",
	}, c.methods)
	assert.NotEqual(t, c.requests[1].get("session_id").String(), c.requests[5].get("session_id").String())
}

func TestABrokenStreamIsReattachedWithAFreshToken(t *testing.T) {
	outcomes, tokenCount := []error{status.Error(codes.Unavailable, "connection reset"), nil, nil}, 0
	c := &cluster{streams: [][]string{{`{"response_id": "a"}`}, {`{"response_id": "b"}`}}}
	c.execute = func(context.Context) (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	}
	c.options.TokenSource = func(context.Context) (string, error) {
		tokenCount++
		return fmt.Sprint("token-", tokenCount), nil
	}
	require.NoError(t, c.open(t, "").Exec(t.Context(), "INSERT INTO t VALUES (1)"))
	require.Equal(t, []string{
		"Config", "ExecutePlan", "ReattachExecute", "ReattachExecute", "ReleaseExecute",
	}, c.methods)
	assert.True(t, reply{c.requests[1].get("request_options").List().Get(0).Message()}.get("reattach_options",
		"reattachable").Bool())
	assert.Equal(t, "a", c.requests[2].get("last_response_id").String())
	assert.Equal(t, "b", c.requests[3].get("last_response_id").String())
	assert.Equal(t, []string{"Bearer token-5"}, c.headers.Get("authorization"))
}

func TestAPlanIsNotRepeatedIfItsSessionEndsMidway(t *testing.T) {
	outcomes := []error{nil, status.Error(codes.Internal, "[INVALID_HANDLE.SESSION_NOT_FOUND] The handle is invalid.")}
	c := &cluster{streams: [][]string{{`{"response_id": "a"}`}}, execute: func(context.Context) (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	}}
	require.ErrorContains(t, c.open(t, "").Exec(t.Context(), "INSERT INTO t VALUES (1)"), "SESSION_NOT_FOUND")
	assert.Equal(t, []string{"Config", "ExecutePlan", "ReattachExecute", "Interrupt", "ReleaseExecute"}, c.methods)
}

func TestAStreamWithoutRowsIsNoEmptyResult(t *testing.T) {
	_, err := (&cluster{execute: func(context.Context) error { return nil }}).open(t, "/").Query(t.Context(), "SELECT 1")
	assert.ErrorContains(t, err, "without a result")
}

func TestABadURLIsRefusedWithoutItsToken(t *testing.T) {
	for _, address := range []string{"sc://host/;token=hunter2%zz", "sc://host/token=hunter2", "sc://host/;hunter2", "sc://host?token=hunter2", "sc://a:hunter2@host", "http://host/;token=hunter2"} {
		_, err := Open(address, warehouse.Options{})
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
