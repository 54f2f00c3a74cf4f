//go:build cloud

package app

import (
	"context"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/lakecopilot/lakecopilot/agent/keyvault"
	"github.com/lakecopilot/lakecopilot/agent/telemetry"
	"github.com/lakecopilot/lakecopilot/retrieve"
	"github.com/lakecopilot/lakecopilot/retrieve/azuresearch"
)

func init() { readVault, openSearch, openRecorder = readKeyVault, openAzureSearch, exportTelemetry }

// azureCredential is shared, so that the search for a way to sign in happens once.
var azureCredential = sync.OnceValues(func() (azcore.TokenCredential, error) {
	return azidentity.NewDefaultAzureCredential(nil)
})

func readKeyVault(ctx context.Context, address, variable string) (string, error) {
	credential, err := azureCredential()
	if err != nil {
		return "", err
	}
	vault, err := keyvault.New(address, credential, nil)
	if err != nil {
		return "", err
	}
	return vault.Lookup(ctx, variable)
}

func openAzureSearch(ctx context.Context, f *Flags, embedder retrieve.Embedder) (_ newRetriever, err error) {
	options := azuresearch.Options{Embedder: embedder, EmbeddingModel: f.EmbeddingModel, SemanticRanker: f.SemanticRanker}
	if options.APIKey, err = Secret(ctx, "AZURE_SEARCH_API_KEY"); err != nil {
		return nil, err
	}
	if options.APIKey == "" {
		if options.Credential, err = azureCredential(); err != nil {
			return nil, err
		}
	}
	index, err := azuresearch.New(f.AzureSearch, options)
	if err != nil {
		return nil, err
	}
	return index.Retriever, nil
}

func exportTelemetry(ctx context.Context) (recorder, error) {
	exporter, err := telemetry.NewExporter(ctx)
	if exporter == nil {
		return nil, err
	}
	return exporter, nil
}
