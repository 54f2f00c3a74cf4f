package openaiembed_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/retrieve/openaiembed"
)

// embedLengths answers with each text's length as its vector, in reverse order.
func embedLengths(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var items []string
	for i, text := range slices.Backward(request.Input) {
		items = append(items, fmt.Sprintf(`{"object": "embedding", "index": %d, "embedding": [%d]}`, i, len(text)))
	}
	fmt.Fprintf(w, `{"object": "list", "data": [%s]}`, strings.Join(items, ","))
}

func connect(t *testing.T, path string, handler http.HandlerFunc) *openaiembed.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := openaiembed.New(openaiembed.Options{BaseURL: server.URL + path, APIKey: "test-key", Model: "small"})
	require.NoError(t, err)
	return client
}

func TestEmbedKeepsOrderAcrossBatchesAndRetries(t *testing.T) {
	requests := 0
	client := connect(t, "/v1/", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/embeddings", r.URL.Path)
		assert.Equal(t, "Bearer test-key", r.Header.Get("Authorization"))
		if requests++; requests == 2 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		embedLengths(w, r)
	})
	var texts []string
	var want [][]float32
	for size := 1; size <= 100; size++ {
		texts, want = append(texts, strings.Repeat("x", size)), append(want, []float32{float32(size)})
	}
	vectors, err := client.Embed(t.Context(), texts)
	require.NoError(t, err)
	assert.Equal(t, want, vectors)
	assert.Equal(t, 3, requests)
}

func TestAzureDeploymentTakesTheKeyInItsOwnHeader(t *testing.T) {
	client := connect(t, "/openai/deployments/small?api-version=2024-10-21", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/openai/deployments/small/embeddings?api-version=2024-10-21", r.URL.String())
		assert.Equal(t, "test-key", r.Header.Get("api-key"))
		embedLengths(w, r)
	})
	_, err := client.Embed(t.Context(), []string{"a"})
	require.NoError(t, err)
}

func TestBadReplies(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{401, `{"error": {"message": "bad key test-key"}}`, `401 Unauthorized: {"error": {"message": "bad key [key]"}}`},
		{503, "down", "503 Service Unavailable: down"},
		{200, "<html>", "not a list of embeddings"},
		{200, `{"data": [{"index": 7, "embedding": [1]}]}`, "no vector for text 1 of 1"},
	} {
		client := connect(t, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		})
		_, err := client.Embed(t.Context(), []string{"a"})
		assert.ErrorContains(t, err, test.want)
	}
}

func ExampleClient_Embed() {
	service := httptest.NewServer(http.HandlerFunc(embedLengths))
	defer service.Close()

	client, err := openaiembed.New(openaiembed.Options{BaseURL: service.URL + "/v1", Model: "nomic-embed-text"})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(client.Embed(context.Background(), []string{"refund", "tax"}))
	// Output: [[6] [3]] <nil>
}

func TestTheKeyGoesOnlyWhereItIsSafe(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	client := connect(t, "?api-version=1", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := client.Embed(t.Context(), []string{"a"})
	assert.ErrorContains(t, err, "307")

	_, err = openaiembed.New(openaiembed.Options{BaseURL: "http://embed.invalid/v1", APIKey: "test-key", Model: "small"}) // sends nothing
	assert.ErrorContains(t, err, "only over https://")
}
