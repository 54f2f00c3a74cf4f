package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

var (
	// ErrTimeout marks a call that ran past Options.Timeout. It also matches context.DeadlineExceeded.
	ErrTimeout error = timeoutError{}
	// ErrBusy marks a call that got no turn within Options.Timeout.
	ErrBusy = errors.New("too many calls are running; try again shortly")
)

type timeoutError struct{}

func (timeoutError) Error() string { return "the call ran out of time" }
func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// serve is the frame of every tool: it takes a turn, bounds the time, finds the caller's scope,
// turns a panic into an error, and writes the audit record.
func serve[Out any](ctx context.Context, a *Agent, tool string, arguments any, run func(context.Context, *scope) (Out, error)) (out Out, err error) {
	a, start := a.getCurrent(), time.Now()
	defer func() {
		a.audit(ctx, tool, arguments, out, err, start)
		a.observe(ctx, tool, out, err, start)
	}()
	defer recoverInto(&err, tool)

	if !a.options.NoCatalog {
		ctx = lakehouse.WithTimezone(ctx, a.options.Catalog.Timezone)
	}
	ctx = withRevisionCache(ctx)
	bounded, cancel := context.WithTimeout(ctx, a.options.Timeout)
	defer cancel()
	select {
	case a.turns <- struct{}{}:
		defer func() { <-a.turns }()
	case <-bounded.Done():
		if ctx.Err() != nil {
			return out, ctx.Err()
		}
		return out, ErrBusy
	}

	var s *scope
	if err = a.learnTypes(bounded); err == nil {
		s, err = a.scopeOf(a.caller(ctx))
	}
	if err == nil {
		out, err = run(bounded, s)
	}
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		advice := "filter or aggregate to read less"
		if errors.Is(err, errIndexing) {
			advice = "the docs are not all indexed yet, so try again"
		}
		err = fmt.Errorf("%w after %s; %s", ErrTimeout, a.options.Timeout, advice)
	}
	return out, err
}

// recoverInto must be deferred directly.
func recoverInto(err *error, tool string) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error in %s: %v", tool, cause)
	}
}

// RecordCall reports a finished call of the program's own tool to Options.Audit and Options.Observe, as the
// agent's tools report theirs. Package mcpadapter and package llm call it for every tool that they serve.
func (a *Agent) RecordCall(ctx context.Context, tool string, arguments json.RawMessage, start time.Time, err error) {
	var recorded any = arguments
	if !json.Valid(arguments) {
		recorded = string(arguments)
	}
	a.audit(ctx, tool, recorded, nil, err, start)
	a.observe(ctx, tool, nil, err, start)
}

// An audited reply has something to add to its call's record. It never adds values from the data.
type audited interface{ auditAttributes() []slog.Attr }

func (a *Agent) audit(ctx context.Context, tool string, arguments, reply any, err error, start time.Time) {
	if a.options.Audit == nil {
		return
	}
	caller := a.caller(ctx)
	encoded, _ := json.Marshal(arguments) // plain structs always encode
	record := []slog.Attr{
		slog.String("tool", tool), slog.String("caller", caller.Name), slog.String("role", caller.Role),
		slog.Any("attributes", caller.Attributes),
		slog.String("arguments", format.Truncate(string(encoded), maxAuditedArguments)),
		slog.Float64("ms", since(start).Milliseconds),
	}
	if len(caller.Lists) > 0 {
		record = append(record, slog.Any("lists", caller.Lists))
	}
	if err != nil {
		a.options.Audit.LogAttrs(ctx, slog.LevelWarn, "tool call failed", append(record, slog.String("error", err.Error()))...)
		return
	}
	if reply, ok := reply.(audited); ok {
		record = append(record, reply.auditAttributes()...)
	}
	a.options.Audit.LogAttrs(ctx, slog.LevelInfo, "tool call", record...)
}

const maxAuditedArguments = 16 << 10

// Timing is how long something took. No other part of a reply differs between equal calls.
type Timing struct {
	Milliseconds float64 `json:"ms"`
}

func since(start time.Time) Timing {
	return Timing{float64(time.Since(start).Microseconds()) / 1000}
}

// maxPhraseSize bounds a question, a search or a name.
const maxPhraseSize = 2000

// checkPhrase refuses a required text argument that is blank or too long.
func checkPhrase(argument, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("the argument %s is required", argument)
	case len(text) > maxPhraseSize:
		return fmt.Errorf("the %s is longer than %d bytes; shorten it", argument, maxPhraseSize)
	}
	return nil
}
