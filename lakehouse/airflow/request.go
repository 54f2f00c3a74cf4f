package airflow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
)

// maxReplyBytes leaves room for a page of tasks, each of which carries its rendered templates.
const maxReplyBytes = 16 << 20

var errNotAirflow = errors.New("the reply is not that of Airflow's API; check the address, and any login page in front of it")

type request struct {
	method, path, authorization string
	body                        []byte // JSON
}

// send makes one request and decodes its reply. No error quotes the reply, since Airflow's own
// validation errors repeat what was sent, a password included.
func (c *Client) send(ctx context.Context, r request, reply any) error {
	sent, err := http.NewRequestWithContext(ctx, r.method, c.server+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	sent.Header.Set("Accept", "application/json")
	if r.body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	if r.authorization != "" {
		sent.Header.Set("Authorization", r.authorization)
	}
	response, err := c.http.Do(sent)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the server cannot be reached: %w", failure.Err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return statusError(response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("the reply broke off: %w", err)
	case len(body) > maxReplyBytes:
		return fmt.Errorf("a reply is larger than %d MiB", maxReplyBytes>>20)
	case json.Unmarshal(body, reply) != nil:
		return errNotAirflow
	}
	return nil
}

// A statusError is an HTTP status other than success.
type statusError int

func (e statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
	switch {
	case e < http.StatusBadRequest:
		return text + "; redirects are not followed, so give the final address"
	case e == http.StatusUnauthorized:
		return text + "; check the username and password, or the token"
	case e == http.StatusForbidden:
		return text + "; check the credentials, and that the account may read DAGs, DAG runs and task instances"
	}
	return text
}

func hasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && slices.Contains(codes, int(status))
}
