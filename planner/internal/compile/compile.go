// Package compile translates a request into SQL. It binds names to expressions and conditions, checks their types
// and the data facts that the SQL relies on, and aggregates each metric on its own table, so that no join repeats
// or drops a row.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// Limits on a request.
const (
	maxListed = 32   // items in any list of a request
	maxValues = 1000 // in one filter
	maxNodes  = 2000 // expressions and conditions, with each name counted wherever it is used
)

// A session is the state that a request shares with its steps.
type session struct {
	*model.Model
	ctx  context.Context
	plan request.Plan

	steps       []*step
	stepColumns map[*model.Column]*stepColumn
	cteNames    []string
	ctes        []string // their definitions
	nodeCount   int
	err         error // the first error while writing SQL
}

// A compiler compiles one request, step or attribute subquery.
type compiler struct {
	*session
	request request.Request
	step    *step // nil unless the result is a step's table

	bases       []*model.Table // the tables from which the request's fields are looked up
	openNames   []string       // the measures and conditions that are being bound
	spans       []calendar.Span
	grain       calendar.Grain
	secondGrain bool        // another grain is among the groupings
	time        model.Field // the request's own date, if it has one
	groupings   []*grouping
	conditions  []*condition
	compared    []*condition
	outputs     []*output
	thresholds  []threshold
	sorts       []sortKey

	parts     map[string]*part
	sources   []*source
	wholes    []*whole
	members   *block // the groups that are listed even if they have no rows
	leafCount int
}

// Compile returns the plan for r. An invalid request gets a *request.Declined; any other error is a failure to
// read the data.
func Compile(ctx context.Context, m *model.Model, r request.Request) (*request.Plan, error) {
	if r.Verified != "" {
		return compileVerified(ctx, m, r)
	}
	if len(r.Steps) > maxListed {
		return nil, unanswerable("A request may have at most %d steps.", maxListed)
	}
	s := &session{Model: m, ctx: ctx, stepColumns: map[*model.Column]*stepColumn{}}
	for _, definition := range r.Steps {
		if err := s.compileStep(definition); err != nil {
			return nil, err
		}
	}
	c := s.newCompiler(r)
	result, err := c.compileSelection()
	if err != nil {
		return nil, err
	}
	s.plan.SQL = s.writeWithClause() + c.writeSelection(result)
	s.plan.Columns = lists.Map(result.columns, func(column resultColumn) request.Column { return column.Column })
	s.plan.Reading = result.reading.FormatSentence()
	return &s.plan, nil
}

func (s *session) newCompiler(r request.Request) *compiler {
	return &compiler{session: s, request: r, parts: map[string]*part{}}
}

func (c *compiler) compileSelection() (*selection, error) {
	if err := cmp.Or(c.ctx.Err(), c.checkSize(), c.checkLocalNames()); err != nil {
		return nil, err
	}
	if c.request.Entity != "" {
		return c.compileListing()
	}
	phases := []func() error{
		c.findBases, c.bindTime, c.bindGroupings, c.bindMetrics, c.bindCalculations, c.bindFilters, c.bindOrder,
		c.checkCoverage, c.addEmptyMembers,
	}
	for _, phase := range phases {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	result, err := c.selectGroups()
	return result, cmp.Or(c.err, err)
}

// recordError keeps err unless an error is recorded already. The SQL written after it is discarded.
func (s *session) recordError(err error) { s.err = cmp.Or(s.err, err) }

// reserveCTEName returns a name that no table and no other common table expression has.
func (s *session) reserveCTEName(name string) string {
	name = s.freeName(name)
	s.cteNames = append(s.cteNames, name)
	return name
}

func (s *session) addCTE(name, query string) {
	s.ctes = append(s.ctes, model.Name(name)+" AS (\n"+query+"\n)")
}

func (s *session) writeWithClause() string {
	if len(s.ctes) == 0 {
		return ""
	}
	return "WITH " + strings.Join(s.ctes, ",\n") + "\n"
}

// freeName returns a name for a subquery that no table has.
func (s *session) freeName(name string) string {
	candidate := name
	for n := 2; s.HasTableName(candidate) || slices.Contains(s.cteNames, candidate); n++ {
		candidate = fmt.Sprint(name, "_", n)
	}
	return candidate
}

func (c *compiler) checkSize() error {
	r := c.request
	longest := max(len(r.Metrics), len(r.GroupBy), len(r.Filters), len(r.Compare), len(r.Periods), len(r.Calculations),
		len(r.OrderBy), len(r.Select), len(r.Measures), len(r.Conditions), len(r.LimitPer))
	switch {
	case longest > maxListed:
		return unanswerable("A request may list at most %d of each thing.", maxListed)
	case r.Limit < 0:
		return unanswerable("The limit must not be negative.")
	case (len(r.LimitPer) > 0 || r.KeepTies) && (r.Limit == 0 || len(r.OrderBy) == 0):
		return unanswerable("limit_per and keep_ties need a limit and an order.")
	case r.Entity == "" && (len(r.Select) > 0 || r.Distinct):
		return unanswerable("select and distinct need an entity, whose rows they list.")
	}
	return nil
}

// checkLocalNames declines measures, conditions and steps that have no name or share one.
func (c *compiler) checkLocalNames() error {
	names := slices.Concat(
		lists.Map(c.steps, func(s *step) string { return s.name }),
		lists.Map(c.request.Measures, func(m request.Measure) string { return m.Name }),
		lists.Map(c.request.Conditions, func(k request.Condition) string { return k.Name }),
	)
	for i, name := range names {
		switch {
		case name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, isInvalidInName):
			return unanswerable("The name %q of a step, measure or condition must have 1 to %d bytes, with no dot.",
				sql.Abbreviate(name), maxNameLength)
		case model.Unused(name, names[:i]) != name:
			return unanswerable("The name %q is given to more than one step, measure or condition.", name)
		}
	}
	return nil
}

// maxNameLength leaves room for a suffix within PostgreSQL's 63 bytes.
const maxNameLength = 45

func isInvalidInName(r rune) bool { return r == '.' || !unicode.IsPrint(r) }

// findBases finds the tables of the request's metrics or, if it shows none, of its thresholds and sort keys.
func (c *compiler) findBases() error {
	r := c.request
	for _, name := range r.Metrics {
		e, err := c.bindMetric(name)
		if err != nil {
			return err
		}
		c.bases = lists.AppendUnique(c.bases, e.listBases()...)
	}
	if len(c.bases) > 0 {
		return nil
	}
	names := lists.Map(r.OrderBy, func(order request.Order) string { return order.Field })
	filters := slices.Clone(r.Filters)
	for _, definition := range r.Conditions {
		if definition.Related == "" {
			filters = append(filters, definition.Filters...)
		}
	}
	for _, filter := range filters {
		names = append(names, filter.Field, filter.Other)
	}
	for _, calculation := range r.Calculations {
		names = append(names, calculation.Metric)
	}
	for _, name := range names {
		if c.findMeasure(name) == nil && c.Metric(name) == nil {
			continue
		}
		e, err := c.bindMetric(name)
		if err != nil {
			return err
		}
		c.bases = lists.AppendUnique(c.bases, e.listBases()...)
	}
	if len(r.Metrics) == 0 && (len(c.bases) == 0 || len(r.GroupBy) == 0 && r.Grain == "" && r.CountOf == "") {
		return unanswerable("Name at least one metric.").WithChoices("The metrics are", ListMetricNames(c.Model))
	}
	return nil
}

func (c *compiler) bindTime() (err error) {
	r := c.request
	if len(r.Periods) > 0 && (r.From != "" || r.To != "" || r.Fill) {
		return unanswerable("Periods to compare cannot be combined with from, to or fill.")
	}
	periods := r.Periods
	if len(periods) == 0 {
		periods = []request.Period{{From: r.From, To: r.To}}
	}
	for _, period := range periods {
		span, err := ParseSpan(period.From, period.To)
		if err != nil {
			return err
		}
		c.spans = lists.AppendUnique(c.spans, span)
	}
	c.noteFiscalQuarters()
	if c.grain = r.Grain; c.grain != "" && !c.grain.Valid() {
		return newGrainError(r.Grain)
	}
	if r.Time == "" {
		return nil
	}
	if c.time, err = c.findField(r.Time, c.bases); err != nil {
		return err
	}
	if column := c.stepColumns[c.time.Column]; column != nil && column.periodStart != nil {
		c.time.Column = column.periodStart
	}
	if c.time.Column == nil || !c.time.Column.IsDate() {
		return unanswerable("%s is not a date.", r.Time)
	}
	return nil
}

func newGrainError(grain calendar.Grain) error {
	return unanswerable("There is no grain %q; use day, week, month, quarter, year, fiscal_quarter or fiscal_year.",
		grain)
}

// ParseSpan returns the days from from to to, both included. An empty string leaves that end open.
func ParseSpan(from, to string) (span calendar.Span, err error) {
	if span.From, err = parseDay(from); err != nil {
		return span, err
	}
	if span.To, err = parseDay(to); !span.To.IsZero() {
		span.To = calendar.Next(span.To)
	}
	if span.IsEmpty() {
		return span, unanswerable("The period ends on %s, before it starts on %s.", to, from)
	}
	return span, err
}

// parseDay returns the zero time for empty text.
func parseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, cmp.Or(text, "0001-01-01"))
	if err != nil || text != "" && (day.Year() < 1000 || day.Year() > 9000) {
		return time.Time{}, unanswerable("%q is not a day written as YYYY-MM-DD, in the years 1000 to 9000.", text)
	}
	return day, nil
}
