// Package azuresearch searches documents with Azure AI Search: by keyword, by keyword and vector at
// once, and with the semantic ranker.
//
// [Index.Retriever] fits agent.Options.NewRetriever. Any number of roles, catalogs and processes may
// share one index: a document is stored once, under a hash of its content, and each retriever asks
// only for the keys of its own documents.
package azuresearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/lakecopilot/lakecopilot/retrieve"
)

const (
	apiVersion   = "2024-07-01"
	tokenScope   = "https://search.azure.com/.default"
	defaultIndex = "lakecopilot"
	maxReplySize = 8 << 20
	// retryDelay lets the retries end, and their cause be told, well within an agent's usual timeout.
	retryDelay = 250 * time.Millisecond
)

// Options configure an Index. Set either APIKey or Credential.
type Options struct {
	APIKey     string // an admin key
	Credential azcore.TokenCredential

	// Embedder, if set, makes each search a hybrid of keywords and vectors. EmbeddingModel must then
	// name it, so that the vectors of two models are never compared.
	Embedder       retrieve.Embedder
	EmbeddingModel string
	// SemanticRanker has the service rerank the best 50 hits. Its tier must include that.
	SemanticRanker bool

	// Client sets the transport and the retries. Its zero value is the Azure SDK's defaults, except
	// that retries start after 250 ms and no redirect is followed.
	Client policy.ClientOptions
}

// An Index is one index of a search service. Goroutines may share it.
type Index struct {
	name, address string
	options       Options
	pipeline      runtime.Pipeline
}

// New returns the index at an address such as https://SERVICE.search.windows.net/INDEX. Without
// INDEX, its name is lakecopilot. New sends no request.
func New(address string, options Options) (*Index, error) {
	at, err := url.Parse(address)
	if err != nil || at.Scheme != "https" || at.Host == "" || at.User != nil || at.RawQuery != "" {
		return nil, errors.New("write the index's address as https://SERVICE.search.windows.net/INDEX, with no key in it")
	}
	name := cmp.Or(strings.Trim(at.Path, "/"), defaultIndex)
	switch {
	case len(name) < 2 || len(name) > 128 || !regexp.MustCompile(`^[a-z0-9]+([-_][a-z0-9]+)*$`).MatchString(name):
		return nil, fmt.Errorf("%q cannot name an index; use 2 to 128 lower-case letters, digits and single dashes", name)
	case (options.APIKey == "") == (options.Credential == nil):
		return nil, errors.New("set APIKey or Credential, and not both")
	case (options.Embedder == nil) != (options.EmbeddingModel == ""):
		return nil, errors.New("set Embedder and EmbeddingModel together")
	}
	options.Client.Retry.RetryDelay = cmp.Or(options.Client.Retry.RetryDelay, retryDelay)
	return &Index{name, fmt.Sprintf("https://%s/indexes('%s')", at.Host, name), options, options.pipeline()}, nil
}

func (o Options) pipeline() runtime.Pipeline {
	var signIn policy.Policy
	if o.Credential != nil {
		signIn = runtime.NewBearerTokenPolicy(o.Credential, []string{tokenScope}, nil)
	} else {
		signIn = runtime.NewKeyCredentialPolicy(azcore.NewKeyCredential(o.APIKey), "api-key", nil)
	}
	if o.Client.Transport == nil { // net/http would hand the key's header on to another host
		o.Client.Transport = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	}
	return runtime.NewPipeline("lakecopilot", "v1", runtime.PipelineOptions{PerRetry: []policy.Policy{signIn}}, &o.Client)
}

// A serviceError is a reply that is no success.
type serviceError struct {
	status  int
	message string
}

func (e *serviceError) Error() string {
	return fmt.Sprintf("Azure AI Search answered %d: %s", e.status, e.message)
}

// statusOf returns the HTTP status behind err, or 0.
func statusOf(err error) int {
	if failure, ok := errors.AsType[*serviceError](err); ok {
		return failure.status
	}
	return 0
}

// send makes one call, with retries, and decodes its reply.
func send[Reply any](ctx context.Context, x *Index, method, path string, body any) (reply Reply, err error) {
	request, err := runtime.NewRequest(ctx, method, x.address+path+"?api-version="+apiVersion)
	if err != nil {
		return reply, err
	}
	if err := runtime.MarshalAsJSON(request, body); err != nil {
		return reply, err
	}
	request.Raw().Header.Set("Accept", "application/json")
	runtime.SkipBodyDownload(request)
	response, err := x.pipeline.Do(request)
	if err != nil {
		return reply, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplySize)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return reply, failureOf(response)
	}
	return reply, runtime.UnmarshalAsJSON(response, &reply)
}

func failureOf(response *http.Response) error {
	var reply struct{ Error struct{ Message string } }
	_ = runtime.UnmarshalAsJSON(response, &reply) // gateways answer with no body, or with HTML
	message := cmp.Or(reply.Error.Message, http.StatusText(response.StatusCode))
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		message += "; use an admin key, or the roles Search Service Contributor and Search Index Data Contributor"
	}
	return &serviceError{response.StatusCode, message}
}
