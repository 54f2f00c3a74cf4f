package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// maxSteps bounds the work on one metric, whose inputs may run in a circle or double at each level.
const maxSteps = 200

var grains = []string{"day", "week", "month", "quarter", "year"}

func (im *importer) addMetrics() {
	declared, order := im.declaredMetrics()
	// A guess must not stand beside the project's own definition of the same thing.
	im.Catalog.Metrics = slices.DeleteFunc(im.Catalog.Metrics, func(starter catalog.Metric) bool {
		return declared[strings.ToLower(starter.Name)] != nil ||
			slices.ContainsFunc(starter.Synonyms, func(s string) bool { return declared[strings.ReplaceAll(s, " ", "_")] != nil }) ||
			slices.ContainsFunc(im.models, func(m *model) bool {
				return m.table.Name == starter.Table && m.hasAggregates
			})
	})
	for _, m := range order {
		t := &translation{importer: im, declared: declared, owner: m.Name}
		defined, err := t.define(m, nil)
		if err != nil {
			im.Notef("metric "+m.Name, "not carried over: %v", err)
			continue
		}
		defined.Name, defined.Label, defined.Description = m.Name, m.Label, im.prose("metric "+m.Name, m.Description)
		defined.Hidden = m.Params.IsPrivate
		for i := range t.sources {
			t.sources[i].looksBack = t.looksBack
		}
		im.sourcesByMetric[strings.ToLower(m.Name)] = t.sources
		im.Catalog.Metrics = append(append(im.Catalog.Metrics, defined), t.parts...)
	}
}

// declaredMetrics includes those that measures create. It leaves out a name with two definitions.
func (im *importer) declaredMetrics() (byName map[string]*metric, order []*metric) {
	byName = map[string]*metric{}
	var clashes []string
	for i := range im.project.metrics {
		m := &im.project.metrics[i]
		if earlier := byName[strings.ToLower(m.Name)]; earlier == nil && m.Name != "" {
			byName[strings.ToLower(m.Name)], order = m, append(order, m)
		} else if !reflect.DeepEqual(earlier, m) {
			clashes = append(clashes, strings.ToLower(m.Name))
			im.Notef("metric "+m.Name, "not carried over: it has no name of its own")
		}
	}
	for _, holder := range im.project.models {
		for _, s := range holder.Measures {
			if s.CreateMetric && s.Name != "" && byName[strings.ToLower(s.Name)] == nil {
				m := &metric{Name: s.Name, Label: s.Label, Description: s.Description, Type: "simple"}
				m.Params.Measure.Name = s.Name
				byName[strings.ToLower(s.Name)], order = m, append(order, m)
			}
		}
	}
	for _, name := range clashes {
		delete(byName, name)
	}
	return byName, slices.DeleteFunc(order, func(m *metric) bool { return byName[strings.ToLower(m.Name)] == nil })
}

// A translation is the work on one metric. An input that is filtered, shifted or filled in becomes a
// hidden metric of its own, a part.
type translation struct {
	*importer
	declared  map[string]*metric
	owner     string
	parts     []catalog.Metric
	steps     int
	sources   []metricSource
	looksBack bool // it has a window or an offset
}

// A metricSource is a semantic model that a metric aggregates, with the time dimension that it goes by.
type metricSource struct {
	model     *model
	time      *element
	isBalance bool
	looksBack bool // the metric reads rows from before the periods that it shows
}

// define returns a nameless metric for m. MetricFlow applies a metric's filters to all its inputs, so
// those of the metrics above are passed down.
func (t *translation) define(m *metric, where filters) (catalog.Metric, error) {
	if t.steps++; t.steps > maxSteps {
		return catalog.Metric{}, errTooDeep
	}
	where = slices.Concat(where, m.Filter, m.Params.Measure.Filter)
	switch m.Type {
	case "simple":
		defined, err := t.aggregate(m, where)
		return t.filled(m, defined), err
	case "cumulative":
		defined, err := t.cumulative(m, where)
		return t.filled(m, defined), err
	case "ratio":
		numerator, denominator := m.Params.Numerator, m.Params.Denominator
		numerator.Alias, denominator.Alias = "numerator", "denominator"
		return t.derived("numerator / denominator", []input{numerator, denominator}, where)
	case "derived":
		return t.derived(string(m.Params.Expr), m.Params.Metrics, where)
	}
	return catalog.Metric{}, fmt.Errorf("a catalog has no metrics of the type %q", m.Type)
}

var (
	errTooDeep    = fmt.Errorf("its inputs run in a circle, or number more than %d", maxSteps)
	errTimeFilter = errors.New("it filters on metric_time and also looks back in time")
)

func filtersOnTime(where filters) bool {
	return slices.ContainsFunc(where, func(template string) bool { return strings.Contains(template, metricTime) })
}

func (t *translation) filled(m *metric, defined catalog.Metric) catalog.Metric {
	fill := cmp.Or(m.Params.Measure.Fill, m.Params.Fill)
	if fill == nil {
		return defined
	}
	return catalog.Metric{SQL: fmt.Sprintf("COALESCE(%s, %s)", printer.PlainName(t.part("unfilled", defined)), fill)}
}

func (t *translation) cumulative(m *metric, where filters) (defined catalog.Metric, err error) {
	rule := m.Params.Cumulative
	window, toDate := cmp.Or(rule.Window, m.Params.Window), cmp.Or(rule.ToDate, m.Params.ToDate)
	switch defined.Window = "all"; {
	case window != "":
		defined.Window, err = window.length()
	case toDate != "" && (toDate == "day" || !slices.Contains(grains, string(toDate))):
		err = fmt.Errorf("a catalog has no %s to date", toDate)
	case toDate != "":
		defined.Window = string(toDate)
	}
	switch {
	case err != nil:
		return defined, err
	case !slices.Contains([]keyword{"", "first", "last"}, rule.PeriodAgg):
		return defined, fmt.Errorf("its period_agg is %s, and a catalog's window ends on a period's first or last day",
			rule.PeriodAgg)
	case filtersOnTime(where):
		return defined, errTimeFilter
	}
	if t.looksBack = true; rule.PeriodAgg != "last" {
		defined.WindowAt = "first"
	}
	var name string
	firstSource := len(t.sources)
	if rule.Metric.Name != "" {
		name, err = t.input(rule.Metric, where)
	} else {
		var base catalog.Metric
		base, err = t.aggregate(m, where)
		name = t.part("base", base)
	}
	if err == nil && slices.ContainsFunc(t.sources[firstSource:], func(s metricSource) bool { return s.isBalance }) {
		err = errors.New("it accumulates a balance")
	}
	defined.SQL = printer.PlainName(name)
	return defined, err
}

func (t *translation) derived(formula string, inputs []input, where filters) (defined catalog.Metric, err error) {
	names := map[string]string{}
	for _, in := range inputs {
		if names[strings.ToLower(cmp.Or(in.Alias, in.Name))], err = t.input(in, where); err != nil {
			return defined, err
		}
	}
	expr, err := substitute(formula, func(alias string) (sql.Expr, error) {
		if name, ok := names[strings.ToLower(alias)]; ok {
			return &sql.Column{Path: sql.Path(name)}, nil
		}
		return nil, fmt.Errorf("%s is not among its input metrics", alias)
	})
	if err != nil {
		return defined, err
	}
	defined.SQL, err = printer.PlainExpr(expr)
	return defined, err
}

// input returns the name of the catalog's metric that stands for an input.
func (t *translation) input(in input, where filters) (string, error) {
	source, where := t.declared[strings.ToLower(in.Name)], slices.Concat(where, in.Filter)
	switch {
	case source == nil:
		return "", fmt.Errorf("its input %s is not defined", in.Name)
	case in.OffsetToGrain != "":
		return "", errors.New("a catalog has no offset_to_grain")
	case in.Offset != "" && filtersOnTime(where):
		return "", errTimeFilter
	}
	before, name, role := len(t.parts), source.Name, cmp.Or(in.Alias, in.Name)
	defined, err := t.define(source, where)
	switch {
	case errors.Is(err, errTooDeep):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%s: %w", in.Name, err)
	case len(where) == 0:
		t.parts = t.parts[:before] // the input is carried over by itself
	default:
		name = t.part(role, defined)
	}
	if in.Offset == "" {
		return name, nil
	}
	t.looksBack = true
	offset, err := in.Offset.length()
	return t.part("earlier", catalog.Metric{SQL: printer.PlainName(name), Offset: offset}), err
}

// part names a metric after its owner, and returns the name.
func (t *translation) part(role string, defined catalog.Metric) string {
	taken := func(name string) bool {
		return t.declared[strings.ToLower(name)] != nil || t.Catalog.Metric(name) != nil ||
			slices.ContainsFunc(t.parts, func(m catalog.Metric) bool { return strings.EqualFold(m.Name, name) })
	}
	defined.Name, defined.Description, defined.Hidden = t.owner+"_"+role, "A part of "+t.owner+".", true
	for n := 2; taken(defined.Name); n++ {
		defined.Name = fmt.Sprint(t.owner, "_", role, "_", n)
	}
	t.parts = append(t.parts, defined)
	return defined.Name
}

// length spells a span as a catalog does.
func (s span) length() (string, error) {
	digits, unit, _ := strings.Cut(strings.ToLower(strings.TrimSpace(string(s))), " ")
	count, err := strconv.Atoi(digits)
	if unit = strings.TrimSuffix(unit, "s"); err != nil || count < 1 || !slices.Contains(grains, unit) {
		return "", fmt.Errorf("%q is not a number of days, weeks, months, quarters or years", string(s))
	}
	if count > 1 {
		unit += "s"
	}
	return fmt.Sprint(count, " ", unit), nil
}
