package retrieve_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/retrieve"
)

var handbook = []retrieve.Document{
	{ID: "refunds", Title: "Refunds", Text: "A returned parcel is refunded within a week."},
	{ID: "shipping", Title: "Shipping", Text: "Parcels leave the café in São Paulo daily."},
	{ID: "margin_pct", Title: "gross_margin_pct", Text: "Gross margin over revenue."},
	{ID: "margin", Title: "gross_margin", Text: "What is left of revenue after paying for the goods that were sold.", Keywords: []string{"profit"}},
	{ID: "tax", Title: "税率", Text: "增值税是百分之十三。"},
}

func search(t *testing.T, r retrieve.Retriever, query string, limit int) []string {
	t.Helper()
	hits, err := r.Search(t.Context(), query, limit)
	require.NoError(t, err)
	var ids []string
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func TestTerms(t *testing.T) {
	assert.Equal(t, []string{"ship", "countri", "order", "id", "cafe"}, retrieve.Terms("The shipCountry of order_IDs: Cafés!"))
}

func TestIndex(t *testing.T) {
	index := retrieve.NewIndex(handbook)
	for query, want := range map[string][]string{
		"refunding returns":    {"refunds"},
		"SAO PAULO":            {"shipping"},
		"what is gross margin": {"margin", "margin_pct"},
		"gross margin pct":     {"margin_pct", "margin"},
		"profits":              {"margin"},
		"增值税":                  {"tax"},
		"the of a":             nil,
		"":                     nil,
	} {
		assert.Equal(t, want, search(t, index, query, 5), query)
	}
	assert.Empty(t, search(t, index, "parcel", 0))
	assert.Empty(t, search(t, retrieve.NewIndex(nil), "parcel", 5))
}

func TestAShortRankingStartsTheLongOne(t *testing.T) {
	index := retrieve.NewIndex(randomDocs(300))
	for word := range 20 {
		query := fmt.Sprintf("w%d w%d", word, word*7)
		assert.Equal(t, search(t, index, query, 300)[:5], search(t, index, query, 5))
	}
}

func TestSynonyms(t *testing.T) {
	var synonyms retrieve.Synonyms
	assert.Equal(t, "money back", synonyms.Rewrite("money back"))
	synonyms.Add("refund", "money back")
	synonyms.Add("revenue", "money", "takings")
	assert.Equal(t, "my money back; refund", synonyms.Rewrite("my money back"))
	assert.Equal(t, "Money and takings; revenue", synonyms.Rewrite("Money and takings"))
	assert.Equal(t, []string{"refunds"}, search(t, retrieve.WithSynonyms(retrieve.NewIndex(handbook), &synonyms), "money back", 5))
}

type fixed []string

func (f fixed) Search(context.Context, string, int) ([]retrieve.Hit, error) {
	if f == nil {
		return nil, errors.New("offline")
	}
	var hits []retrieve.Hit
	for _, id := range f {
		hits = append(hits, retrieve.Hit{ID: id})
	}
	return hits, nil
}

func TestFuse(t *testing.T) {
	hits, err := retrieve.Fuse(fixed{"a", "b"}, fixed{"c", "b"}).Search(t.Context(), "", 2)
	require.NoError(t, err)
	require.Len(t, hits, 2)
	assert.Equal(t, []string{"b", "a"}, []string{hits[0].ID, hits[1].ID})
	assert.InDelta(t, 2.0/62, hits[0].Score, 1e-12)

	_, err = retrieve.Fuse(fixed{"a"}, fixed(nil)).Search(t.Context(), "", 2)
	assert.EqualError(t, err, "offline")
}

// topics embeds a text by whether it speaks of money and of parcels.
type topics struct{ embedded int }

func (e *topics) Embed(_ context.Context, texts []string) ([][]float32, error) {
	e.embedded += len(texts)
	var vectors [][]float32
	for _, text := range texts {
		money := strings.Count(text, "refund") + strings.Count(text, "money")
		parcels := strings.Count(text, "leave") + strings.Count(text, "courier")
		vectors = append(vectors, []float32{float32(money), float32(parcels), 0.1})
	}
	return vectors, nil
}

func TestVectorIndex(t *testing.T) {
	store := &retrieve.MemoryStore{}
	require.NoError(t, store.Put(t.Context(), []string{"another's"}, [][]float32{{1, 0, 0.1}}))
	index, err := retrieve.NewVectorIndex(t.Context(), handbook, &topics{}, store)
	require.NoError(t, err)
	assert.Equal(t, []string{"shipping"}, search(t, index, "which courier", 1))
	assert.Equal(t, []string{"refunds"}, search(t, index, "my money", 2))

	assert.ErrorContains(t, store.Put(t.Context(), []string{"x"}, [][]float32{{1}}), "1 dimensions and the others 3")
	assert.ErrorContains(t, store.Put(t.Context(), []string{"x"}, [][]float32{{0, 0, 0}}), "zero")
	_, err = retrieve.NewVectorIndex(t.Context(), []retrieve.Document{{ID: "a"}, {ID: "a"}}, &topics{}, nil)
	assert.ErrorContains(t, err, `two documents have the ID "a"`)
}

func TestCacheOnDisk(t *testing.T) {
	dir, model := filepath.Join(t.TempDir(), "vectors"), &topics{}
	embed := func(name string, texts ...string) [][]float32 {
		vectors, err := retrieve.CacheOnDisk(model, dir, name).Embed(t.Context(), texts)
		require.NoError(t, err)
		return vectors
	}
	embed("small", "money")
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{0, 1, 0.1}, {1, 0, 0.1}}, embed("small", "courier", "money"))
	assert.Equal(t, 2, model.embedded)

	embed("large", "money")
	assert.Equal(t, 3, model.embedded, "another model's vector is not reused")

	require.NoError(t, os.Truncate(files[0], 12))
	assert.Equal(t, [][]float32{{1, 0, 0.1}}, embed("small", "money"), "a damaged file is replaced")
}

// randomDocs draws words as unevenly as prose does.
func randomDocs(count int) []retrieve.Document {
	word := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
	docs := make([]retrieve.Document, count)
	for i := range docs {
		var text strings.Builder
		for range 120 {
			fmt.Fprintf(&text, "w%d ", word.Uint64())
		}
		docs[i] = retrieve.Document{ID: fmt.Sprint(i), Title: fmt.Sprintf("w%d", word.Uint64()), Text: text.String()}
	}
	return docs
}

func BenchmarkSearch10000(b *testing.B) {
	index := retrieve.NewIndex(randomDocs(10_000))
	for b.Loop() {
		_, err := index.Search(b.Context(), "which w0 w1 has the w2 of w15 and w300 in w4000", 5)
		require.NoError(b, err)
	}
}
