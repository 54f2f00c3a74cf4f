// Package endpoint is the HTTP client that the providers share. It sends a key only to the configured address, and
// puts it in no error.
package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/lakecopilot/lakecopilot/internal/cleartext"
)

const (
	maxRetryCount  = 3
	maxBodySize    = 8 << 20
	maxMessageSize = 400
)

// Check reports settings with which no request could succeed. It quotes neither address nor key.
func Check(baseURL, key, model string) error {
	address, err := url.Parse(baseURL)
	switch {
	case model == "":
		return errors.New("no model is named")
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("the model's address must start with https:// or http://")
	case address.User != nil || address.RawQuery != "":
		return errors.New("the model's address cannot hold a password or a query; give the key by itself")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }):
		return errors.New("the key holds a space or a character that no key has")
	}
	return cleartext.CheckURL(address, key != "")
}

// A Client posts JSON to one API.
type Client struct {
	// Header is sent with every request.
	Header http.Header
	// NotFoundHint explains a 404 response that has no message of its own.
	NotFoundHint string

	baseURL, key string
	retrying     *retryablehttp.Client
}

// NewClient returns a client that sends key, unless it is empty, as a bearer token. It follows no redirect. base may
// be nil.
func NewClient(baseURL, key string, base *http.Client) *Client {
	client := *cmp.Or(base, &http.Client{})
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return &Client{Header: header, baseURL: strings.TrimRight(baseURL, "/"), key: key, retrying: &retryablehttp.Client{
		HTTPClient: &client, RetryMax: maxRetryCount, RetryWaitMin: 500 * time.Millisecond,
		RetryWaitMax: 8 * time.Second,
		CheckRetry:   shouldRetry, Backoff: getRetryDelay, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}}
}

// shouldRetry retries 408, 409, 429, 5xx and a lost connection, unless the server's X-Should-Retry says otherwise.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return false, nil
	}
	if err != nil || ctx.Err() != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	if advice := response.Header.Get("X-Should-Retry"); advice != "" && response.StatusCode != http.StatusOK {
		return advice == "true", nil
	}
	status := response.StatusCode
	return status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError, nil
}

// getRetryDelay follows the fractional Retry-After-Ms and Retry-After that providers send with any status.
func getRetryDelay(minDelay, maxDelay time.Duration, attempt int, response *http.Response) time.Duration {
	if response != nil {
		for _, text := range []string{
			response.Header.Get("Retry-After-Ms") + "ms", response.Header.Get("Retry-After") + "s",
		} {
			if delay, err := time.ParseDuration(text); err == nil {
				return delay
			}
		}
	}
	return retryablehttp.DefaultBackoff(minDelay, maxDelay, attempt, response)
}

// Post sends request to path and decodes the response, of at most 8 MiB, into reply.
func (c *Client) Post(ctx context.Context, path string, request, reply any) error {
	status, body, err := c.send(ctx, path, request)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var failure struct{ Error Failure }
	_ = json.Unmarshal(body, &failure) // the body may be a proxy's page
	message := string(failure.Error)
	switch {
	case status >= http.StatusMultipleChoices:
		switch status {
		case http.StatusUnauthorized:
			message = "the key was not accepted" // providers quote a part of it
		case http.StatusNotFound:
			message = cmp.Or(message, c.NotFoundHint)
		}
		return c.NewError(strings.TrimSuffix(fmt.Sprintf("the provider answered %d: %s", status, message), ": "))
	case err != nil:
		return c.NewError(err.Error())
	case message != "": // a server may fail after it has sent the status 200
		return c.NewError(message)
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return c.NewError("parsing the provider's reply: " + err.Error())
	}
	return nil
}

func (c *Client) send(ctx context.Context, path string, content any) (status int, body []byte, err error) {
	encoded, err := json.Marshal(content)
	if err != nil {
		return 0, nil, err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.baseURL+path, encoded)
	if err != nil {
		return 0, nil, err
	}
	request.Header = c.Header.Clone()
	readBody := func(response *http.Response) (err error) {
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBodySize))
		return err
	}
	request.SetResponseHandler(readBody) // so that a connection lost within the body is retried too
	response, err := c.retrying.Do(request)
	if response == nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if isRetryable, _ := shouldRetry(ctx, response, nil); isRetryable { // the handler is not called for those
		err = readBody(response)
	}
	return response.StatusCode, body, err
}

// NewError returns an error with a provider's message, without the key and of bounded length.
func (c *Client) NewError(message string) error {
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, "[key]")
	}
	if len(message) > maxMessageSize {
		message = strings.ToValidUTF8(message[:maxMessageSize], "") + "…"
	}
	return errors.New(message)
}

// A Failure is the message of an error member, which providers write as a string or as an object.
type Failure string

// UnmarshalJSON implements json.Unmarshaler. Any other value has no message.
func (f *Failure) UnmarshalJSON(data []byte) error {
	var object struct{ Message string }
	if json.Unmarshal(data, (*string)(f)) != nil && json.Unmarshal(data, &object) == nil {
		*f = Failure(object.Message)
	}
	return nil
}
