package planner

import (
	"context"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/compile"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// MetricNames returns the names of the metrics that the identity can use.
func (p *Planner) MetricNames(ctx context.Context) ([]string, error) {
	m, err := p.source.Model(ctx)
	if err != nil {
		return nil, err
	}
	return compile.ListMetricNames(m), nil
}

// TermNames returns the glossary's terms, but for those whose filter the identity cannot use.
func (p *Planner) TermNames(ctx context.Context) ([]string, error) {
	m, err := p.source.Model(ctx)
	if err != nil {
		return nil, err
	}
	usable := lists.Filter(m.Catalog.Glossary, func(t catalog.Term) bool {
		return t.Filter == "" || m.Term(t.Term) != nil
	})
	return lists.Map(usable, func(t catalog.Term) string { return t.Term }), nil
}

// Dimensions lists what all of the metrics can be grouped by. With no metrics, it lists what any can.
func (p *Planner) Dimensions(ctx context.Context, metrics []string) ([]Dimension, error) {
	m, err := p.source.Model(ctx)
	if err != nil {
		return nil, err
	}
	var named []*model.Metric
	for _, name := range metrics {
		metric, err := compile.FindMetric(m, name)
		if err != nil {
			return nil, explain(m, err)
		}
		named = append(named, metric)
	}
	fields := compile.ListGroupableFields(m, named...)
	if len(named) == 0 {
		for _, metric := range m.Metrics {
			fields = lists.AppendUnique(fields, compile.ListGroupableFields(m, metric)...)
		}
	}
	return lists.Map(fields, func(f model.Field) Dimension { return dimensionOf(m, f) }), nil
}

func dimensionOf(m *model.Model, f model.Field) Dimension {
	switch {
	case f.Part != nil && f.Part.Clock:
		return Dimension{Name: m.DimensionName(f), Type: "BIGINT", Synonyms: f.Part.Synonyms}
	case f.Part != nil:
		return Dimension{Name: m.DimensionName(f), Type: "VARCHAR", Synonyms: f.Part.Synonyms}
	}
	def := f.Column.Def
	return Dimension{
		m.DimensionName(f), f.Column.Table.Def.Name, def.Name, f.Column.Type.String(), def.Description, def.Synonyms,
	}
}

// Values returns up to limit of a dimension's values, and how many there are. With search, it returns
// those that hold it or, if none does, those nearest to it. A limit of 0 means all.
func (p *Planner) Values(ctx context.Context, dimension, search string, limit int) (values []string, total int, err error) {
	m, err := p.source.Model(ctx)
	if err != nil {
		return nil, 0, err
	}
	field, err := compile.FindField(m, nil, dimension)
	if err != nil {
		return nil, 0, explain(m, err)
	}
	values, total, err = m.ListValues(ctx, field, search, max(limit, 0))
	if err != nil || total > 0 || search == "" {
		return values, total, err
	}
	values, err = m.FindNearestValues(ctx, field, search, request.MaxChoices)
	if total = len(values); limit > 0 {
		values = values[:min(limit, total)]
	}
	return values, total, err
}
