package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/retrieve"
	"github.com/lakecopilot/lakecopilot/retrieve/openaiembed"
)

// addDocs wires --docs and how they are searched.
func (f *Flags) addDocs(ctx context.Context, options *agent.Options) (err error) {
	if options.Docs, err = retrieve.Load(f.Docs...); err != nil {
		return fmt.Errorf("--docs: %w", err)
	}
	options.NewRetriever, err = f.retriever(ctx)
	return err
}

// retriever returns nil for the agent's own search by keyword.
func (f *Flags) retriever(ctx context.Context) (_ newRetriever, err error) {
	var embedder retrieve.Embedder
	if f.EmbeddingModel != "" {
		if embedder, err = newEmbedder(ctx, f.EmbeddingModel); err != nil {
			return nil, err
		}
	}
	switch {
	case f.AzureSearch != "":
		search, err := openSearch(ctx, f, embedder)
		if err != nil {
			return nil, fmt.Errorf("--azure-search: %w", err)
		}
		return search, nil
	case f.SemanticRanker:
		return nil, errors.New("--semantic-ranker needs --azure-search")
	case embedder == nil:
		return nil, nil
	}
	return retrieve.Hybrid(embedder), nil
}

func newEmbedder(ctx context.Context, model string) (retrieve.Embedder, error) {
	key, err := Secret(ctx, "OPENAI_API_KEY")
	if err != nil {
		return nil, err
	}
	address := os.Getenv("OPENAI_BASE_URL")
	client, err := openaiembed.New(openaiembed.Options{BaseURL: address, APIKey: key, Model: model})
	if err != nil {
		return nil, fmt.Errorf("OPENAI_BASE_URL: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return retrieve.CacheOnDisk(client, filepath.Join(cache, "lakecopilot", "embeddings"), address+" "+model), nil
}
