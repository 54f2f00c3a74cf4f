package databricks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/sparkerror"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

const (
	minPollInterval, maxPollInterval = 20 * time.Millisecond, 2 * time.Second
	// maxInlineBytes is the API's limit on a whole inline result. It aborts a statement that exceeds it.
	maxInlineBytes = 25 << 20
)

// A client runs statements on one warehouse.
type client struct {
	statements string // the API's URL
	getToken   func(context.Context) (string, error)
	target     target
	http       *http.Client
}

type target struct {
	Warehouse string `json:"warehouse_id"`
	Catalog   string `json:"catalog,omitempty"`
	Schema    string `json:"schema,omitempty"`
}

type submission struct {
	target
	Statement   string `json:"statement"`
	WaitTimeout string `json:"wait_timeout"`
	Disposition string `json:"disposition"`
	Format      string `json:"format"`
}

type statement struct {
	ID     string `json:"statement_id"`
	Status struct {
		State string       `json:"state"`
		Error serviceError `json:"error"`
	} `json:"status"`
	Manifest struct {
		Schema struct {
			Columns []column `json:"columns"`
		} `json:"schema"`
		Truncated bool `json:"truncated"`
	} `json:"manifest"`
	Result chunk `json:"result"`
}

type column struct {
	Name      string `json:"name"`
	Type      string `json:"type_text"`
	Precision int64  `json:"type_precision"`
	Scale     int64  `json:"type_scale"`
}

type chunk struct {
	Rows [][]*string `json:"data_array"`
	Next *int        `json:"next_chunk_index"`
}

type serviceError struct {
	Message string `json:"message"`
}

// run returns a statement that has succeeded. One that it gives up on is cancelled.
func (c *client) run(ctx context.Context, text string) (*statement, error) {
	// The API is asked not to wait, since only its reply tells the ID by which to cancel.
	var s statement
	if err := c.call(ctx, http.MethodPost, "", submission{c.target, text, "0s", "INLINE", "JSON_ARRAY"},
		&s); err != nil {
		return nil, err
	}
	path := "/" + url.PathEscape(s.ID)
	for pause := minPollInterval; s.Status.State == "PENDING" ||
		s.Status.State == "RUNNING"; pause = min(pause*3/2, maxPollInterval) {
		err := sleep(ctx, pause)
		if err == nil {
			err = c.call(ctx, http.MethodGet, path, nil, &s)
		}
		if err != nil {
			return nil, errors.Join(err, c.cancel(ctx, path))
		}
	}
	switch {
	case strings.Contains(s.Status.Error.Message, "Inline byte limit exceeded"):
		return nil, warehouse.ErrTooLarge
	case s.Status.State != "SUCCEEDED":
		return nil, errors.New(cmp.Or(sparkerror.Cause(s.Status.Error.Message), "the statement ended as "+s.Status.State))
	case s.Manifest.Truncated:
		return nil, errors.New("the warehouse cut the result short; ask for fewer rows")
	}
	return &s, nil
}

func (c *client) cancel(ctx context.Context, path string) error {
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), detachedTimeout)
	defer done()
	return c.call(ctx, http.MethodPost, path+"/cancel", struct{}{}, &struct{}{})
}

func (c *client) chunk(ctx context.Context, id string, index int) (next chunk, err error) {
	err = c.call(ctx, http.MethodGet, fmt.Sprintf("/%s/result/chunks/%d", url.PathEscape(id), index), nil, &next)
	return next, err
}
