package azuresearch_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/retrieve"
	"github.com/lakecopilot/lakecopilot/retrieve/azuresearch"
)

var handbook = []retrieve.Document{
	{ID: "metric:net_revenue", Title: "net_revenue", Keywords: []string{"takings"}, Text: "Sales less refunds."},
	{ID: "docs/délais.md#2", Title: "Delivery", Text: "Parcels arrive within a week."},
}

func start(t *testing.T) *service {
	s := newService()
	t.Cleanup(s.Close)
	return s
}

func (s *service) open(t *testing.T, options azuresearch.Options) *azuresearch.Index {
	if options.Credential == nil && options.APIKey == "" {
		options.APIKey = adminKey
	}
	options.Client = policy.ClientOptions{Transport: s.Client(), Retry: policy.RetryOptions{RetryDelay: time.Microsecond}}
	index, err := azuresearch.New(s.URL+"/docs", options)
	require.NoError(t, err)
	return index
}

func (s *service) retriever(t *testing.T, options azuresearch.Options, docs []retrieve.Document) retrieve.Retriever {
	r, err := s.open(t, options).Retriever(t.Context(), docs)
	require.NoError(t, err)
	return r
}

func find(t *testing.T, r retrieve.Retriever, query string) (titles []string) {
	hits, err := r.Search(t.Context(), query, 5)
	require.NoError(t, err)
	for _, hit := range hits {
		titles = append(titles, hit.Title)
	}
	return titles
}

func numbered(count int) (docs []retrieve.Document) {
	for i := range count {
		docs = append(docs, retrieve.Document{ID: fmt.Sprint("doc:", i), Title: fmt.Sprint("n", i)})
	}
	return docs
}

func TestQueriesAreWordsAndNeverOperators(t *testing.T) {
	r := start(t).retriever(t, azuresearch.Options{}, handbook)
	for _, query := range []string{"revenue", "net_revenue", "takings", "-refunds", `"(sales* | x)`} {
		assert.Equal(t, []string{"net_revenue"}, find(t, r, query), query)
	}
	for _, query := range []string{"", "*", " - ", "') or true or ('"} {
		assert.Empty(t, find(t, r, query), query)
	}
}

func TestOnlyWhatIsMissingIsUploaded(t *testing.T) {
	s, docs := start(t), numbered(1050)
	s.lag = 2
	assert.Equal(t, []string{"n1049"}, find(t, s.retriever(t, azuresearch.Options{}, docs), "n1049"))
	assert.Len(t, s.batches, 11)

	s.batches, docs[7].Title = nil, "renamed"
	r := s.retriever(t, azuresearch.Options{}, docs)
	assert.Equal(t, []int{1}, s.batches)
	assert.Equal(t, []string{"renamed"}, find(t, r, "renamed n7"))
}

func TestPassingFailuresAreRetried(t *testing.T) {
	s := start(t)
	s.throttle, s.failures = 2, map[string][]int{"n1": {503, 409}, "n2": {422}}
	s.retriever(t, azuresearch.Options{}, numbered(5))
	assert.Equal(t, []int{5, 2, 1}, s.batches)

	s.batches, s.maxBatch = nil, 2
	s.retriever(t, azuresearch.Options{}, numbered(9))
	assert.Equal(t, []int{2, 2}, s.batches)
	assert.Len(t, s.docs, 9)
}

func TestLastingFailuresSayWhatFailed(t *testing.T) {
	for want, spoil := range map[string]func(*service, *azuresearch.Options){
		"uploading doc:1: Azure AI Search answered 400": func(s *service, _ *azuresearch.Options) { s.failures = map[string][]int{"n1": {400}} },
		"uploading doc:2: Azure AI Search answered 503": func(s *service, _ *azuresearch.Options) {
			s.failures = map[string][]int{"n2": {503, 503, 503, 503, 503}}
		},
		"503: too many requests":        func(s *service, _ *azuresearch.Options) { s.throttle = 99 },
		"413: the batch is too large":   func(s *service, _ *azuresearch.Options) { s.maxBatch = 0 },
		"3 uploaded documents are not":  func(s *service, _ *azuresearch.Options) { s.lag = 99 },
		"Search Index Data Contributor": func(_ *service, o *azuresearch.Options) { o.APIKey = "stale-key" },
	} {
		s, options := start(t), azuresearch.Options{}
		spoil(s, &options)
		_, err := s.open(t, options).Retriever(t.Context(), numbered(3))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "-key")
	}
}

// topics puts texts on shipping along one axis and all others along the next.
type topics struct{ dimensions int }

func (e topics) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector, axis := make([]float32, e.dimensions), 1
		if strings.Contains(text, "Parcels") || strings.Contains(text, "shipping") {
			axis = 0
		}
		vector[axis] = 1
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

type staticCredential struct{}

func (staticCredential) GetToken(_ context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if len(request.Scopes) != 1 || request.Scopes[0] != "https://search.azure.com/.default" {
		return azcore.AccessToken{}, fmt.Errorf("no token for %v", request.Scopes)
	}
	return azcore.AccessToken{Token: token, ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestHybridSearchWithTheSemanticRanker(t *testing.T) {
	s := start(t)
	options := azuresearch.Options{Credential: staticCredential{}, Embedder: topics{2}, EmbeddingModel: "small", SemanticRanker: true}
	hits, err := s.retriever(t, options, handbook).Search(t.Context(), "shipping", 3)
	require.NoError(t, err)
	assert.Equal(t, []retrieve.Hit{{Document: handbook[1], Score: 0.25}}, hits)
	last := s.searches[len(s.searches)-1]
	assert.Equal(t, "preFilter", last.VectorFilterMode)
	assert.Equal(t, 50, last.VectorQueries[0].K)

	options.Embedder, options.EmbeddingModel = topics{3}, "large"
	_, err = s.open(t, options).Retriever(t.Context(), handbook)
	assert.ErrorContains(t, err, "made for another embedding model")
}

func TestCallersMayRaceToCreateTheIndex(t *testing.T) {
	s := start(t)
	index := s.open(t, azuresearch.Options{})
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error {
			_, err := index.Retriever(t.Context(), numbered(i))
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Len(t, s.docs, 7)
}

func bikesAgent(t *testing.T, options agent.Options) *agent.Agent {
	const root = "../../examples/bikes"
	c, err := catalog.Load(root + "/catalog.yml")
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, lake.Close()) })
	options.Catalog = c
	a, err := agent.New(lake, options)
	require.NoError(t, err)
	return a
}

func TestRunningOutOfTimeWhileIndexingSaysSo(t *testing.T) {
	s := start(t)
	index, err := azuresearch.New(s.URL, azuresearch.Options{
		APIKey: adminKey, Client: policy.ClientOptions{Transport: s.Client(), Retry: policy.RetryOptions{RetryDelay: time.Hour}},
	})
	require.NoError(t, err)
	a := bikesAgent(t, agent.Options{NewRetriever: index.Retriever, Timeout: time.Second})
	_, err = a.SearchDocs(t.Context(), agent.SearchRequest{Query: "fare"})
	require.ErrorIs(t, err, agent.ErrTimeout)
	assert.ErrorContains(t, err, "not all indexed yet")
}

func TestARoleFindsNothingThatItMayNotSee(t *testing.T) {
	s := start(t)
	a := bikesAgent(t, agent.Options{NewRetriever: s.open(t, azuresearch.Options{}).Retriever})
	search := func(role string) []retrieve.Hit {
		found, err := a.SearchDocs(agent.WithIdentity(t.Context(), agent.Identity{Role: role}), agent.SearchRequest{Query: "paid tax"})
		require.NoError(t, err)
		return found.Hits
	}

	// Both roles have a chunk named columns:trips, but only one has the fare in it.
	assert.Contains(t, fmt.Sprint(search("")), "What the rider paid")
	assert.Empty(t, search("fleet_planner"))
	s.ignoreFilter = true
	assert.Empty(t, search("fleet_planner"))
	assert.Contains(t, fmt.Sprint(search("")), "What the rider paid")
	assert.NotContains(t, fmt.Sprint(s.docs), "email")
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	elsewhere := start(t)
	front := httptest.NewTLSServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer front.Close()
	usual := http.DefaultTransport
	http.DefaultTransport = front.Client().Transport
	defer func() { http.DefaultTransport = usual }()

	index, err := azuresearch.New(front.URL, azuresearch.Options{APIKey: adminKey})
	require.NoError(t, err)
	_, err = index.Retriever(t.Context(), handbook)
	assert.ErrorContains(t, err, "answered 307")
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, test := range []struct {
		address, want string
		options       azuresearch.Options
	}{
		{"http://127.0.0.1/docs", "https://SERVICE", azuresearch.Options{APIKey: "k"}},
		{"https://127.0.0.1/docs?api-key=k", "no key in it", azuresearch.Options{APIKey: "k"}},
		{"https://127.0.0.1/My')Docs", "cannot name an index", azuresearch.Options{APIKey: "k"}},
		{"https://127.0.0.1", "APIKey or Credential", azuresearch.Options{}},
		{"https://127.0.0.1", "together", azuresearch.Options{APIKey: "k", Embedder: topics{2}}},
	} {
		_, err := azuresearch.New(test.address, test.options)
		assert.ErrorContains(t, err, test.want)
	}
}
