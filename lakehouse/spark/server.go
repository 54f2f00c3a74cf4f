package spark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

// briefWait bounds the calls that outlive their caller: those that stop a query or end a session.
const briefWait = 5 * time.Second

// A server is a warehouse.Server on Spark Connect.
type server struct {
	conn            *grpc.ClientConn
	headers         metadata.MD
	getToken        func(context.Context) (string, error) // returns "" for no token
	user, agent     string
	catalog, schema string // where each session starts; empty for the server's default
	session         atomic.Pointer[session]
}

// A session has been given our settings.
type session struct {
	id string
	// serverID names this life of the session. A restarted server refuses it, where it would take id
	// for a new session with its own settings.
	serverID string
}

func (s *server) currentSession(ctx context.Context) (*session, error) {
	if current := s.session.Load(); current != nil {
		return current, nil
	}
	fresh := &session{id: uuid.NewV4().String()}
	if err := s.prepare(ctx, fresh); err != nil {
		return nil, err
	}
	if !s.session.CompareAndSwap(nil, fresh) {
		s.release(ctx, fresh)
		return s.currentSession(ctx)
	}
	return fresh, nil
}

func (s *server) prepare(ctx context.Context, fresh *session) error {
	settings := []fields{{"key": "spark.sql.session.timeZone", "value": "UTC"}, {"key": "spark.sql.ansi.enabled", "value": "true"}}
	err := s.call(ctx, "Config", fresh, fields{"operation": fields{"set": fields{"pairs": settings}}}, func(r reply) error {
		fresh.serverID = r.get("server_side_session_id").String()
		return nil
	})
	if err == nil && s.catalog != "" {
		err = s.executeIn(ctx, fresh, onCatalog("set_current_catalog", fields{"catalog_name": s.catalog}), nil)
	}
	if err == nil && s.schema != "" {
		err = s.executeIn(ctx, fresh, onCatalog("set_current_database", fields{"db_name": s.schema}), nil)
	}
	return err
}

func onCatalog(operation string, arguments fields) fields {
	return fields{"root": fields{"catalog": fields{operation: arguments}}}
}

// release ends a session. The server ends an idle one by itself, so a failure loses nothing.
func (s *server) release(ctx context.Context, ended *session) {
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), briefWait)
	defer done()
	_ = s.call(ctx, "ReleaseSession", ended, nil, nil)
}

// execute runs a plan, in a new session if the server has ended ours.
func (s *server) execute(ctx context.Context, plan fields, read func(reply) error) (err error) {
	for range 2 {
		var current *session
		if current, err = s.currentSession(ctx); err != nil {
			return err
		}
		err = s.executeIn(ctx, current, plan, read)
		if ended, ok := errors.AsType[statusError](err); !ok ||
			!strings.HasPrefix(ended.message, "[INVALID_HANDLE.SESSION_") {
			return err
		}
		s.session.CompareAndSwap(current, nil)
	}
	return err
}

func (s *server) Query(ctx context.Context, query string, room int) (*lakehouse.Result, error) {
	result := &lakehouse.Result{}
	err := s.execute(ctx, fields{"root": fields{"sql": fields{"query": query}}}, func(r reply) error {
		stream := r.get("arrow_batch", "data").Bytes()
		if len(stream) == 0 {
			return nil
		}
		if room -= len(stream); room < 0 {
			return warehouse.ErrTooLarge
		}
		if start := r.get("arrow_batch", "start_offset").Int(); start != 0 && start != result.NumRows() {
			return fmt.Errorf("a batch starts at row %d, after %d rows", start, result.NumRows())
		}
		return addBatches(result, stream)
	})
	if err == nil && result.Schema == nil { // even an empty result has one batch
		err = errIncomplete
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func addBatches(result *lakehouse.Result, stream []byte) error {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return err
	}
	defer reader.Release()
	for result.Schema = reader.Schema(); reader.Next(); {
		batch := reader.RecordBatch()
		batch.Retain()
		result.Batches = append(result.Batches, batch)
	}
	return reader.Err()
}

func (s *server) Exec(ctx context.Context, statement string) error {
	return s.execute(ctx, fields{"command": fields{"sql_command": fields{"sql": statement}}}, nil)
}

func (s *server) Close() error {
	if current := s.session.Swap(nil); current != nil {
		s.release(context.Background(), current)
	}
	return s.conn.Close()
}
