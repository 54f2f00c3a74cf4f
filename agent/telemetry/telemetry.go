// Package telemetry records tool calls and pipeline runs as OpenTelemetry spans and metrics.
//
// [Recorder.Call] fits agent.Options.Observe, and [Recorder.Run] takes a pipeline's report. Attributes
// hold counts, outcomes, and the names of tools, roles, tables and rules. They never hold a question,
// SQL, an error's message, a caller's attributes or a value from the data.
package telemetry

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
)

const scope = "github.com/lakecopilot/lakecopilot/agent/telemetry"

// A Recorder turns calls and runs into spans and metrics. Goroutines may share it.
type Recorder struct {
	tracer                      trace.Tracer
	callSeconds, runSeconds     metric.Float64Histogram
	rows, tableRows, brokenRows metric.Int64Gauge
}

// New returns a Recorder over a program's own providers. [NewExporter] makes one with providers of its own.
func New(traces trace.TracerProvider, metrics metric.MeterProvider) (*Recorder, error) {
	meter := metrics.Meter(scope)
	var failure error
	seconds := func(name, description string, bounds ...float64) metric.Float64Histogram {
		made, err := meter.Float64Histogram(name, metric.WithDescription(description), metric.WithUnit("s"), metric.WithExplicitBucketBoundaries(bounds...))
		failure = errors.Join(failure, err)
		return made
	}
	rows := func(name, description string) metric.Int64Gauge {
		made, err := meter.Int64Gauge(name, metric.WithDescription(description), metric.WithUnit("{row}"))
		failure = errors.Join(failure, err)
		return made
	}
	r := &Recorder{
		tracer:      traces.Tracer(scope),
		callSeconds: seconds("lakecopilot.tool.duration", "How long a tool call took", .001, .005, .025, .1, .5, 2.5, 10, 60),
		runSeconds:  seconds("lakecopilot.pipeline.duration", "How long a pipeline run took", 1, 5, 15, 60, 300, 900, 3600, 14400),
		rows:        rows("lakecopilot.pipeline.rows", "What became of the rows that a step last took in"),
		tableRows:   rows("lakecopilot.table.rows", "The rows in a table after a run"),
		brokenRows:  rows("lakecopilot.rule.broken_rows", "The rows that broke a rule when it was last checked"),
	}
	if failure != nil {
		return nil, failure
	}
	return r, nil
}

// Call records one call of a tool, as a child of any span in ctx.
func (r *Recorder) Call(ctx context.Context, call agent.Call) {
	outcome := []attribute.KeyValue{attribute.String("gen_ai.tool.name", call.Tool)}
	if call.Err != nil {
		outcome = append(outcome, attribute.String("error.type", errorType(call.Err)))
	}
	if call.Status != "" {
		outcome = append(outcome, attribute.String("lakecopilot.status", string(call.Status)))
	}
	ctx, span := r.tracer.Start(ctx, "execute_tool "+call.Tool, trace.WithTimestamp(call.Started), trace.WithAttributes(outcome...))
	defer span.End(trace.WithTimestamp(call.Ended))
	r.callSeconds.Record(ctx, call.Ended.Sub(call.Started).Seconds(), metric.WithAttributes(outcome...))

	span.SetAttributes(attribute.String("gen_ai.operation.name", "execute_tool"))
	if call.Role != "" {
		span.SetAttributes(attribute.String("lakecopilot.role", call.Role))
	}
	if len(call.Tables) > 0 {
		span.SetAttributes(attribute.StringSlice("lakecopilot.tables", call.Tables),
			attribute.Int("lakecopilot.rows", call.Rows), attribute.Bool("lakecopilot.truncated", call.Truncated))
	}
	if call.Err != nil {
		span.SetStatus(codes.Error, "")
	}
}

// errorType names an error's class, since its message may quote the data.
func errorType(err error) string {
	if refusal, ok := errors.AsType[*guard.Refusal](err); ok {
		return string(refusal.Code)
	}
	switch {
	case errors.Is(err, agent.ErrBusy):
		return "busy"
	case errors.Is(err, agent.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "canceled"
	}
	return "_OTHER"
}
