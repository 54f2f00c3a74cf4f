package compile

import (
	"fmt"
	"slices"
	"time"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
)

// checkCoverage learns which days have data. It declines a period that has none, and notes one that
// has only some.
func (c *compiler) checkCoverage() error {
	for _, s := range c.sources {
		s.needsDate = c.isDateNeeded(s)
		if err := c.findExtent(s); err != nil {
			return err
		}
		if !s.offset.IsZero() && c.grain == "" && s.restrictSpan(c.spans[0]).IsAll() {
			return unanswerable(
				"%s is taken from an earlier period, so it needs a period or a grain.",
				describe.Capitalize(c.getFirstLabel()),
			)
		}
		if s.part != nil && s.offset.IsZero() {
			if err := c.checkSpan(s, s.part.span); err != nil {
				return err
			}
		}
	}
	for _, span := range c.spans {
		if span.IsAll() && c.grain == "" &&
			!slices.ContainsFunc(c.sources, func(s *source) bool { return !s.offset.IsZero() }) {
			continue
		}
		if c.extent().IsAll() {
			return unanswerable("There is no data with a date for %s.", c.sources[0].label())
		}
		if err := c.checkOverlap(span); err != nil {
			return err
		}
		for _, s := range c.sources {
			c.noteGaps(s, s.restrictSpan(span).Back(s.offset), c.grain)
		}
	}
	return nil
}

func (c *compiler) getFirstLabel() string {
	if len(c.outputs) > 0 {
		return c.outputs[0].Label
	}
	return c.sources[0].label()
}

// checkSpan checks the coverage of a period that applies to the source s alone.
func (c *compiler) checkSpan(s *source, span calendar.Span) error {
	switch {
	case span.IsAll() || !s.hasCoverage():
	case s.days.IsAll():
		return unanswerable("There is no data with a date for %s.", s.label())
	case span.Meet(s.days).IsEmpty():
		return c.newNoDataError(span, s.days)
	default:
		c.noteGaps(s, span, "")
	}
	return nil
}

func (c *compiler) newNoDataError(span, extent calendar.Span) error {
	return unanswerable("There is no data for %s: it runs from %s to %s.",
		c.Calendar.Name(span), calendar.ISO(extent.From), calendar.ISO(extent.Last()))
}

// isDateNeeded reports whether a source's rows are picked or split by their date.
func (c *compiler) isDateNeeded(s *source) bool {
	return !s.restrictSpan(c.spans[0]).IsAll() || len(c.spans) > 1 || s.usesSpine() || !s.offset.IsZero() ||
		s.balance != "" ||
		slices.ContainsFunc(c.groupings, (*grouping).usesDate) ||
		slices.ContainsFunc(slices.Concat(c.conditions, c.compared), (*condition).usesDate) ||
		s.part != nil && slices.ContainsFunc(s.part.conditions, (*condition).usesDate) ||
		slices.ContainsFunc(s.leaves, func(l *leaf) bool {
			return l.measure != nil && slices.ContainsFunc(l.measure.operands, (*expression).usesDatePart)
		})
}

func (c *compiler) findExtent(s *source) (err error) {
	if s.active != "" {
		return c.findActiveExtent(s)
	}
	var routes []model.Route
	if s.date.Column != nil && (s.date.Column.IsDate() || s.date.Column.IsText()) {
		routes = c.Routes(s.table, s.date)
	}
	switch {
	case len(routes) == 1 && !routes[0].IsMany() && (s.needsDate || s.date.Column.IsDate() && !s.table.IsDerived()):
		s.path = routes[0].Path
		if s.days, err = c.Extent(c.ctx, s.table, s.path, s.date.Column); !s.days.IsAll() && !s.table.IsDerived() {
			c.plan.DataThrough = max(c.plan.DataThrough, calendar.ISO(s.days.Last()))
		}
	case !s.needsDate:
	case len(routes) > 1:
		return ambiguous(c.Label(s.date), lists.Map(c.Choices(s.table, s.date), c.Name))
	default:
		return unanswerable("%s has no date in the catalog, so it cannot be limited to a period or split by time.",
			describe.Capitalize(s.label()))
	}
	return err
}

// extent returns the days from the first to the last on which any source has data.
func (c *compiler) extent() (extent calendar.Span) {
	for _, s := range c.sources {
		if extent.IsAll() || !s.days.IsAll() && s.days.From.Before(extent.From) {
			extent.From = s.days.From
		}
		if s.days.To.After(extent.To) {
			extent.To = s.days.To
		}
	}
	return extent
}

// hasPresent reports whether any source reads the request's own periods.
func (c *compiler) hasPresent() bool {
	return slices.ContainsFunc(c.sources, func(s *source) bool { return s.offset.IsZero() })
}

// checkOverlap declines a span without data, and so an earlier one that a single row is compared with.
func (c *compiler) checkOverlap(span calendar.Span) error {
	for _, s := range c.sources {
		if !s.offset.IsZero() && c.grain != "" && c.hasPresent() {
			continue
		}
		read := span.Back(s.offset)
		if !s.offset.IsZero() {
			read = s.restrictSpan(span).Back(s.offset)
		}
		overlaps := func(other *source) bool {
			return other.offset == s.offset && !other.days.IsAll() &&
				(!other.hasCoverage() || !read.Meet(other.days).IsEmpty())
		}
		if !slices.ContainsFunc(c.sources, overlaps) {
			return c.newNoDataError(read, c.extent())
		}
	}
	return nil
}

// noteGaps says where the data starts or ends inside a period of the result.
func (c *compiler) noteGaps(s *source, span calendar.Span, grain calendar.Grain) {
	if s.days.IsAll() || !s.hasCoverage() {
		return
	}
	first, last := span, span
	if grain != "" {
		first, last = c.Calendar.Period(grain, s.days.From), c.Calendar.Period(grain, s.days.Last())
		c.noteCut(span.Back(s.offset.Times(-1)))
	}
	if !first.From.IsZero() && first.From.Before(s.days.From) && span.From.Before(s.days.From) && s.balance != "last" {
		c.note(
			"%s is incomplete: the data starts on %s.",
			describe.Capitalize(c.periodName(first)),
			calendar.ISO(s.days.From),
		)
	}
	if last.To.After(s.days.To) && (span.To.IsZero() || span.To.After(s.days.To)) {
		c.note("%s is incomplete: the data ends on %s.", describe.Capitalize(c.periodName(last)),
			calendar.ISO(s.days.Last()))
	}
}

// noteCut says where the request's own range cuts a period of the grain short.
func (c *compiler) noteCut(span calendar.Span) {
	if !slices.Contains(c.spans, span) {
		return
	}
	if first := c.Calendar.Period(c.grain, span.From); !span.From.IsZero() && first.From != span.From {
		c.note("The first %s is counted only from %s.", c.grain.Words(), calendar.ISO(span.From))
	}
	if last := c.Calendar.Period(c.grain, span.Last()); !span.To.IsZero() && last.To != span.To {
		c.note("The last %s is counted only to %s.", c.grain.Words(), calendar.ISO(span.Last()))
	}
}

// noteFiscalQuarters gives the fiscal name of each period that is named as a calendar quarter.
func (c *compiler) noteFiscalQuarters() {
	for _, span := range c.spans {
		isQuarter := func(grain calendar.Grain) bool { return c.Calendar.Period(grain, span.From) == span }
		if span.IsClosed() && c.Calendar.FiscalStart != time.January && isQuarter(calendar.Quarter) &&
			isQuarter(calendar.FiscalQuarter) {
			c.note(
				"%s is the fiscal quarter %s.",
				c.Calendar.Name(span),
				catalog.FormatFiscalQuarter(span.From, c.Calendar.FiscalStart),
			)
		}
	}
}

func (c *compiler) periodName(span calendar.Span) string {
	return "the period " + c.Calendar.Name(span)
}

func (c *compiler) note(format string, args ...any) {
	c.plan.Notes = lists.AppendUnique(c.plan.Notes, fmt.Sprintf(format, args...))
}

// checkKeys declines where the data breaks a key that the SQL relies on.
func (c *compiler) checkKeys(table *model.Table, edges []*model.Edge) error {
	for _, key := range append(lists.Map(edges, func(e *model.Edge) []*model.Column { return e.ToColumns }),
		table.Key) {
		if len(key) == 0 || key[0].Table.IsDerived() {
			continue
		}
		unique, err := c.IsUnique(c.ctx, key)
		if err != nil {
			return err
		}
		if !unique {
			names := lists.Map(key, func(column *model.Column) string { return column.Def.Name })
			return unanswerable(
				"The catalog says that %s is a key of %s, but the data has duplicates, which would be counted twice.",
				describe.JoinList(names, "and"),
				key[0].Table.Def.Name,
			)
		}
	}
	return nil
}
