package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

// The bounds of Options.MetricsOnly.
const (
	metricsOnlyMetrics   = 5
	metricsOnlyGroupings = 3
	metricsOnlyRows      = 500
)

// A MetricList is a page of the metrics that the caller may use.
type MetricList struct {
	Metrics []Metric `json:"metrics"`
	Page
}

// A Metric is an entry of a [MetricList].
type Metric struct {
	Name        string         `json:"name"`
	Label       string         `json:"label,omitempty"`
	Description string         `json:"description,omitempty"`
	Synonyms    []string       `json:"synonyms,omitempty"`
	Format      catalog.Format `json:"format"`
	Definition  string         `json:"definition"` // its SQL, table and settings
}

// ListMetrics is the tool list_metrics.
func (a *Agent) ListMetrics(ctx context.Context, request ListRequest) (*MetricList, error) {
	return serve(ctx, a, "list_metrics", request, func(ctx context.Context, s *scope) (*MetricList, error) {
		all, err := s.metrics(ctx)
		if err != nil {
			return nil, err
		}
		metrics, page, err := list(all, request, a.options.MaxBytes, func(m Metric) []string {
			return append([]string{m.Name, m.Label, m.Description}, m.Synonyms...)
		})
		if err != nil {
			return nil, err
		}
		return &MetricList{metrics, page}, nil
	})
}

func (s *scope) metrics(ctx context.Context) ([]Metric, error) {
	names, err := s.planner.MetricNames(ctx)
	return lists.Map(names, func(name string) Metric { return metricOf(s.options.Catalog.Metric(name)) }), err
}

func metricOf(m *catalog.Metric) Metric {
	return Metric{m.Name, m.Label, m.Description, m.Synonyms, cmp.Or(m.Format, catalog.FormatNumber), m.Definition()}
}

func (l *MetricList) String() string {
	return format.JoinParagraphs(format.BuildTable(l.Metrics, []string{"metric", "format", "description", "definition"},
		func(m Metric) []string {
			return []string{m.Name, string(m.Format), m.Description, m.Definition}
		}), l.footer())
}

// A DimensionRequest asks for the dimensions that suit all of Metrics, or for one dimension's values.
type DimensionRequest struct {
	Metrics   []string `json:"metrics"`
	Dimension string   `json:"dimension,omitempty"`
	ListRequest
}

// A DimensionList is a page of dimensions or, if one was named, of its values.
type DimensionList struct {
	Dimensions []planner.Dimension `json:"dimensions,omitzero"`
	Values     []string            `json:"values,omitzero"`
	Page
}

// ListDimensions is the tool list_dimensions. Values come only from rows that the caller may read.
func (a *Agent) ListDimensions(ctx context.Context, request DimensionRequest) (*DimensionList, error) {
	return serve(ctx, a, "list_dimensions", request, func(ctx context.Context, s *scope) (*DimensionList, error) {
		if request.Dimension != "" {
			return s.values(ctx, request)
		}
		if len(request.Metrics) == 0 {
			return nil, errNoMetrics
		}
		all, err := s.planner.Dimensions(ctx, request.Metrics)
		if err != nil {
			return nil, err
		}
		dimensions, page, err := list(all, request.ListRequest, a.options.MaxBytes, func(d planner.Dimension) []string {
			return append([]string{d.Name, d.Description}, d.Synonyms...)
		})
		if err != nil {
			return nil, err
		}
		return &DimensionList{Dimensions: dimensions, Page: page}, nil
	})
}

var errNoMetrics = errors.New("name at least one metric; list_metrics gives the names")

func (s *scope) values(ctx context.Context, request DimensionRequest) (*DimensionList, error) {
	end, err := request.end()
	if err != nil {
		return nil, err
	}
	first, total, err := s.planner.Values(ctx, request.Dimension, format.Truncate(request.Search, maxPhraseSize), end)
	if err != nil {
		return nil, err
	}
	values, _, err := paginate(first, request.Paging, s.options.MaxBytes)
	if err != nil {
		return nil, err
	}
	return &DimensionList{Values: values, Page: pageOf(request.Paging, len(values), total)}, nil
}

func (l *DimensionList) String() string {
	if l.Values != nil {
		return format.JoinParagraphs(format.BuildTable(l.Values, []string{"value"},
			func(v string) []string { return []string{v} }), l.footer())
	}
	return format.JoinParagraphs(format.BuildTable(l.Dimensions, []string{"dimension", "type", "description"},
		func(d planner.Dimension) []string {
			return []string{d.Name, d.Type, d.Description}
		}), l.footer())
}

// A MetricResult is a [Result] with how its request was understood.
type MetricResult struct {
	Result
	Reading     string `json:"reading"`                // the request in words
	DataThrough string `json:"data_through,omitempty"` // the last day with data
}

// QueryMetrics is the tool query_metrics. A request that makes no sense gets a *planner.Declined.
func (a *Agent) QueryMetrics(ctx context.Context, request planner.Request) (*MetricResult, error) {
	return serve(ctx, a, "query_metrics", request, func(ctx context.Context, s *scope) (*MetricResult, error) {
		if len(request.Metrics)+len(request.Filters)+len(request.OrderBy) == 0 &&
			request.Verified+request.Entity == "" {
			return nil, errNoMetrics
		}
		if request.Explain != "" {
			e, result, err := s.explainChange(ctx, request)
			if err == nil {
				result.Notes = slices.Insert(result.Notes, 0, e.summarize())
			}
			return result, err
		}
		plan, err := s.compile(ctx, request)
		if err != nil {
			return nil, err
		}
		return s.runPlan(ctx, plan, s.getLimits())
	})
}

func (s *scope) compile(ctx context.Context, request planner.Request) (*planner.Plan, error) {
	plan, err := s.planner.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	if s.options.MetricsOnly {
		if err := checkMetricsOnly(request, plan); err != nil {
			return nil, err
		}
	}
	return plan, s.checkMasks(plan)
}

// checkMetricsOnly refuses a request that lists records, or exceeds the bounds of Options.MetricsOnly.
func checkMetricsOnly(request planner.Request, plan *planner.Plan) error {
	metricCount, groupingCount := len(request.Metrics), len(request.GroupBy)
	if request.Entity != "" {
		groupingCount = len(slices.DeleteFunc(slices.Clone(plan.Columns), func(c planner.Column) bool {
			return c.IsMetric
		}))
		metricCount = len(plan.Columns) - groupingCount
	}
	switch {
	case metricCount > metricsOnlyMetrics || groupingCount > metricsOnlyGroupings:
		return &planner.Declined{Reason: planner.Refused, Message: fmt.Sprintf(
			"One request may have at most %d metrics and %d groupings here. Split it.", metricsOnlyMetrics, metricsOnlyGroupings)}
	case plan.IsListing:
		return &planner.Declined{Reason: planner.Refused,
			Message: "Single records are not listed here. Ask for a count or another metric instead."}
	}
	return nil
}

func (s *scope) runPlan(ctx context.Context, plan *planner.Plan, limits resultLimits) (*MetricResult, error) {
	result, err := s.query(ctx, plan.SQL, limits.maxRows, limits.maxBytes)
	if err != nil {
		return nil, err
	}
	for i, planned := range plan.Columns {
		column := &result.Columns[i]
		column.Label, column.Grain = planned.Label, planned.Grain
		if planned.IsMetric {
			column.Format = cmp.Or(planned.Format, catalog.FormatNumber)
		}
	}
	if err := result.refit(limits.maxBytes); err != nil {
		return nil, err
	}
	result.Notes = slices.Concat(plan.Notes, result.Notes)
	return &MetricResult{*result, plan.Reading, plan.DataThrough}, nil
}

// Explanation says how the request was read and how far the data goes, then gives the notes.
func (r *MetricResult) Explanation() string {
	context := format.LabelList("Read as", []string{format.EscapeLine(r.Reading)})
	if r.DataThrough != "" {
		context = format.JoinLines(context, "The data runs through "+r.DataThrough+".")
	}
	return format.JoinLines(context, format.JoinLines(r.Notes...))
}

func (r *MetricResult) String() string {
	return format.JoinParagraphs(r.table(), format.JoinLines(r.Explanation(), r.Sources()))
}
