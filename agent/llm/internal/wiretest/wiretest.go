// Package wiretest holds a provider to what the loop expects of it, against a local server.
package wiretest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
)

// Key is the key that a provider under test is given.
const Key = "sk-test-0123456789"

// A Response is a status and a body, which is sent as JSON unless it starts like HTML.
type Response struct {
	Status int
	Body   string
}

// A Request is what the server was sent.
type Request struct {
	Path, Body string
	Header     http.Header
}

// Serve starts a server that gives the responses in order, and the last again and again. It returns
// the server's address, and a function that lists the requests so far.
func Serve(t *testing.T, responses ...Response) (string, func() []Request) {
	var mu sync.Mutex
	var requests []Request
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		response := responses[min(len(requests), len(responses)-1)]
		requests = append(requests, Request{r.URL.Path, string(body), r.Header})
		if !strings.HasPrefix(response.Body, "<") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.Header().Set("Retry-After", "0.001")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(response.Status)
		_, _ = io.WriteString(w, response.Body)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() []Request {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(requests)
	}
}

type city struct {
	Name string `json:"name"`
}

func (c city) String() string { return c.Name }

// Converse puts a question through the loop, with one tool: census, which takes a city's name.
func Converse(t *testing.T, model llm.Model) *llm.Answer {
	census := agent.NewTool("census", "Census", "Counts people.", func(_ context.Context, in city) (city, error) {
		return city{in.Name + " has 42 people."}, nil
	})
	assistant, err := llm.New(nil, llm.Options{Model: model, Tools: []agent.Tool{census}})
	require.NoError(t, err)
	answer, err := assistant.Ask(t.Context(), "How many live in Ur?")
	require.NoError(t, err)
	return answer
}

// Prompt is the least that a model can be asked.
var Prompt = llm.Prompt{System: "Be brief.", Messages: []llm.Message{{Text: "Hello"}}, MaxTokens: 16384}

// Failures checks retries, errors and cancellation. ok is a whole reply, and failure an error's body
// with %q for its message.
func Failures(t *testing.T, open func(address string) llm.Model, ok, failure string) {
	failing := func(status int, message string) Response { return Response{status, fmt.Sprintf(failure, message)} }
	for name, test := range map[string]struct {
		responses []Response
		requests  int
		want      string
	}{
		"429 and 5xx pass": {[]Response{failing(429, "slow down"), failing(529, "overloaded"), {502, "<html>"}, {200, ok}}, 4, ""},
		"429 lasts":        {[]Response{failing(429, "slow down")}, 4, "answered 429: slow down"},
		"a proxy's page":   {[]Response{{502, "<html>" + Key}}, 4, "answered 502"},
		"a bad request":    {[]Response{failing(400, "no model for "+Key)}, 1, "answered 400: no model for [key]"},
		"a bad key":        {[]Response{failing(401, "wrong key sk-test-01***89")}, 1, "the key was not accepted"},
		"a redirect":       {[]Response{{307, "<a>"}}, 1, "answered 307"},
		"half a body":      {[]Response{{200, ok[:len(ok)/2]}}, 1, "pars"},
		"no message":       {[]Response{{200, "{}"}}, 1, "holds no message"},
		"null":             {[]Response{{200, "null"}}, 1, "holds no message"},
		"a huge body":      {[]Response{{200, strings.Repeat(" ", 9<<20)}}, 1, "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			address, requests := Serve(t, test.responses...)
			model := open(address)
			_, err := model.Complete(t.Context(), Prompt)
			assert.Len(t, requests(), test.requests)
			if test.want == "" {
				assert.NoError(t, err)
				return
			}
			assert.ErrorContains(t, err, test.want)
			assert.NotContains(t, fmt.Sprintf("%v %#v %+v", err, err, model), "sk-test")
		})
	}

	t.Run("a connection lost within the body", func(t *testing.T) {
		var isRetry atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After-Ms", "1")
			if !isRetry.Swap(true) {
				w.Header().Set("Content-Length", strconv.Itoa(2*len(ok)))
			}
			_, _ = io.WriteString(w, ok)
		}))
		defer server.Close()
		_, err := open(server.URL).Complete(t.Context(), Prompt)
		assert.NoError(t, err)
	})

	t.Run("cancelled while told to wait", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			defer cancel()
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
			_ = http.NewResponseController(w).Flush()
		}))
		defer server.Close()
		_, err := open(server.URL).Complete(ctx, Prompt)
		assert.ErrorIs(t, err, context.Canceled)
	})
}
