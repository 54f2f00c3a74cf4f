// Package agent answers questions about a lake, and offers the tools that a model needs to do the same.
//
// Most callers [Open] a folder that holds tables and a catalog.yml, then call [Agent.Ask] with a
// question in words. [New] takes any [Engine] instead, such as a lake with options of its own or a
// SQL server. Each tool is a method with typed arguments, and [Agent.Tools] returns them all in the
// form that MCP servers and tool-calling models need.
//
// Every query passes the guard, under the [Identity] of its caller. That identity also decides what
// is described, listed and found.
package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/jobs"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

// The limits that apply where Options sets none.
const (
	DefaultMaxRows  = 200
	DefaultMaxBytes = 50_000
	DefaultTimeout  = 10 * time.Second
)

// The limits of [Agent.ExportRequest] where Options sets none.
const (
	ExportMaxRows  = 10_000
	ExportMaxBytes = 2 << 20
)

// resultLimits are the caps on one result.
type resultLimits struct{ maxRows, maxBytes int }

func (s *scope) getLimits() resultLimits { return resultLimits{s.options.MaxRows, s.options.MaxBytes} }

// Options configure an Agent. [New] needs either Catalog or NoCatalog; for [Open], the zero value is safe.
type Options struct {
	// Catalog lists the tables and columns that exist for the tools. It must not change afterwards;
	// give a new one to Agent.Reload.
	Catalog *catalog.Catalog
	// NoCatalog opens every table and column of the engine, personal data included.
	NoCatalog bool
	// MetricsOnly withholds SQL, sample rows and record listings, and bounds each request to 5 metrics, 3 groupings
	// and 500 rows.
	MetricsOnly bool
	// Identity is the caller of a call whose context names none; see [WithIdentity].
	Identity Identity

	MaxRows  int           // rows in one result
	MaxBytes int           // bytes of JSON in one result's columns and rows, or in one page of a list
	Timeout  time.Duration // for one call, its wait for a turn included
	// MaxConcurrent is the number of calls that run at once; others wait. 0 means twice the cores.
	MaxConcurrent int

	// Docs are searched along with the catalog. A role with row filters or grants reads only those whose
	// Source, or ID if they have none, is among its catalog.Role.Documents.
	Docs []retrieve.Document
	// NewRetriever builds the search over the documents that one identity may see. If it is nil, the
	// search is by keyword.
	NewRetriever func(ctx context.Context, docs []retrieve.Document) (retrieve.Retriever, error)

	// Scheduler, such as an *airflow.Client, adds its runs to job_runs, for the callers who may hear
	// about every table.
	Scheduler jobs.Scheduler

	// Now is the clock for "today" and "last month"; time.Now if nil.
	Now func() time.Time
	// Audit, if set, gets one record for each call: who made it, its arguments and how it ended.
	Audit *slog.Logger
	// Observe, if set, is told of each call as it ends, with the caller's context.
	Observe func(context.Context, Call)
}

// An Agent serves the tools over one engine. Goroutines may share it.
type Agent struct {
	engine  Engine
	options Options
	guard   *guard.Guard                // read and replaced under scopes.mu
	types   atomic.Pointer[storedTypes] // nil until the guard has the engine's own types
	numbers *format.Style
	turns   chan struct{} // holds one token for each running call
	scopes  scopes

	exportLimits resultLimits
	owned        io.Closer // the lake, if Open opened it

	baseEngine Engine                // as New was given it
	reloaded   atomic.Pointer[Agent] // serves every call after a Reload
}

// New returns an Agent over an engine, which stays the caller's to close. It checks the catalog and the
// identity, and reads no data. The agent reads a lake's files with the catalog's types and file options.
func New(engine Engine, options Options) (*Agent, error) {
	if engine == nil {
		return nil, errors.New("an agent needs an engine")
	}
	exportLimits := resultLimits{cmp.Or(options.MaxRows, ExportMaxRows), cmp.Or(options.MaxBytes, ExportMaxBytes)}
	if options.MetricsOnly {
		exportLimits.maxRows = min(exportLimits.maxRows, metricsOnlyRows)
	}
	if err := options.settle(); err != nil {
		return nil, err
	}
	baseEngine := engine
	engine, err := readingAs(engine, options.Catalog)
	if err != nil {
		return nil, err
	}
	policy := options.Catalog.Policy()
	policy.Target = dialectOf(engine)
	g, err := guard.New(policy)
	if err != nil {
		return nil, err
	}
	a := &Agent{
		engine: engine, options: options, guard: g, numbers: format.NewStyle(options.Catalog),
		exportLimits: exportLimits,
		turns:        make(chan struct{}, options.MaxConcurrent), scopes: scopes{byKey: map[string]*scope{}},
		baseEngine: baseEngine,
	}
	// A server whose callers all bring an identity needs none of its own, even if the default role
	// needs attributes.
	err = a.CheckIdentity(options.Identity)
	if _, refused := errors.AsType[*guard.Refusal](err); err != nil && (!refused || options.Identity.Role != "") {
		return nil, err
	}
	return a, nil
}

// Catalog returns the agent's whole catalog, whatever a caller may see of it, or nil under
// Options.NoCatalog. Do not change it.
func (a *Agent) Catalog() *catalog.Catalog {
	if a.options.NoCatalog {
		return nil
	}
	return a.getCurrent().options.Catalog
}

// Engine returns the engine with the catalog's types and file options applied. No guard stands before
// it, so give it only SQL that you trust; [Agent.RunSQL] takes any other.
func (a *Agent) Engine() Engine { return a.getCurrent().engine }

// settle checks the options and fills in the defaults.
func (o *Options) settle() error {
	switch {
	case o.Catalog == nil && !o.NoCatalog:
		return errors.New("an agent needs a Catalog, or NoCatalog to open every table")
	case o.Catalog != nil && o.NoCatalog:
		return errors.New("set Catalog or NoCatalog, not both")
	case o.MetricsOnly && (o.NoCatalog || len(o.Catalog.Metrics) == 0):
		return errors.New("serving only metrics needs a catalog that defines some")
	case o.MaxRows < 0 || o.MaxBytes < 0 || o.Timeout < 0 || o.MaxConcurrent < 0:
		return errors.New("a limit on rows, bytes, time or concurrent calls cannot be negative")
	}
	o.MaxRows = cmp.Or(o.MaxRows, DefaultMaxRows)
	o.MaxBytes = cmp.Or(o.MaxBytes, DefaultMaxBytes)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.MaxConcurrent = cmp.Or(o.MaxConcurrent, 2*runtime.GOMAXPROCS(0))
	if o.MetricsOnly {
		o.MaxRows = min(o.MaxRows, metricsOnlyRows)
	}
	if o.NoCatalog {
		o.Catalog = &catalog.Catalog{}
	} else if err := o.Catalog.Validate(); err != nil {
		return err
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	return nil
}
