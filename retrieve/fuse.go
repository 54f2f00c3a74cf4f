package retrieve

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	rankOffset  = 60 // the usual k of reciprocal rank fusion
	fusionDepth = 50 // the fewest hits asked of each retriever
)

// Fuse returns a Retriever that merges the retrievers' rankings by reciprocal rank: a document scores
// the sum of 1/(60+rank). They run at the same time, and the search fails if one does.
func Fuse(retrievers ...Retriever) Retriever { return fusion(retrievers) }

type fusion []Retriever

func (f fusion) Search(ctx context.Context, query string, limit int) ([]Hit, error) {
	rankings := make([][]Hit, len(f))
	group, ctx := errgroup.WithContext(ctx)
	for i, retriever := range f {
		group.Go(func() (err error) {
			rankings[i], err = retriever.Search(ctx, query, max(limit, fusionDepth))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var fused []Hit
	places := map[string]int{}
	for _, hits := range rankings {
		for rank, hit := range hits {
			if _, seen := places[hit.ID]; !seen {
				places[hit.ID] = len(fused)
				fused = append(fused, Hit{Document: hit.Document})
			}
			fused[places[hit.ID]].Score += 1 / float64(rankOffset+rank+1)
		}
	}
	slices.SortStableFunc(fused, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return fused[:min(max(limit, 0), len(fused))], nil
}

// Hybrid returns a function that indexes documents both by keyword and by the embedder's vectors, and
// fuses the two. It fits agent.Options.NewRetriever.
func Hybrid(embedder Embedder) func(context.Context, []Document) (Retriever, error) {
	return func(ctx context.Context, docs []Document) (Retriever, error) {
		byMeaning, err := NewVectorIndex(ctx, docs, embedder, nil)
		if err != nil {
			return nil, err
		}
		return Fuse(NewIndex(docs), byMeaning), nil
	}
}
