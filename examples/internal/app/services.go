package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

// VaultVariable holds the address of the Azure Key Vault that supplies missing keys.
const VaultVariable = "LAKECOPILOT_KEY_VAULT"

var errNoCloud = errors.New("this build has no cloud services; build or run it with -tags cloud")

type newRetriever = func(context.Context, []retrieve.Document) (retrieve.Retriever, error)

type recorder interface {
	Call(context.Context, agent.Call)
	Run(context.Context, *pipeline.Report)
	Close() error
}

// A build with -tags cloud replaces these.
var (
	readVault  = func(_ context.Context, _, _ string) (string, error) { return "", errNoCloud }
	openSearch = func(context.Context, *Flags, retrieve.Embedder) (newRetriever, error) { return nil, errNoCloud }
	// openRecorder returns nil if no telemetry is to be sent.
	openRecorder = func(context.Context) (recorder, error) { return nil, nil }
)

// Secret returns a key from its environment variable or else, if one is named, from the key vault.
// It is empty if neither has it. The vault's keys never enter the environment.
func Secret(ctx context.Context, variable string) (string, error) {
	value, vault := strings.TrimSpace(os.Getenv(variable)), os.Getenv(VaultVariable)
	if value != "" || vault == "" {
		return value, nil
	}
	value, err := readVault(ctx, vault, variable)
	if err != nil {
		return "", fmt.Errorf("%s: %w", VaultVariable, err)
	}
	return value, nil
}

// RecordRun sends a run's spans and metrics wherever the OTEL_* variables say, if anywhere. A run
// that was interrupted is recorded too.
func RecordRun(ctx context.Context, report *pipeline.Report) error {
	ctx = context.WithoutCancel(ctx)
	r, err := openRecorder(ctx)
	if r == nil {
		return err
	}
	r.Run(ctx, report)
	return r.Close()
}

// observe has the agent's calls sent wherever the OTEL_* variables say, if anywhere.
func (a *App) observe(ctx context.Context, options *agent.Options) error {
	r, err := openRecorder(ctx)
	if r != nil {
		options.Observe, a.closers = r.Call, append(a.closers, r)
	}
	return err
}
