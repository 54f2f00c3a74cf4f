package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
)

// This file handles rows that are valid during an interval: see the catalog's valid_from and valid_to.

// The values of a metric's or measure's active.
const (
	activeAtEnd   = "end"
	activeAtStart = "start"
	activeDuring  = "during"
)

func checkValidity(table *model.Table) error {
	if table.ValidFrom == nil || table.ValidTo == nil {
		return unanswerable(
			"%s has no valid_from and valid_to in the catalog, so its active rows are not known.",
			table.Short,
		)
	}
	return nil
}

// writeValidity returns the conditions that a row is valid on some day from first to last, both SQL. An empty
// string leaves that end open.
func (r *rows) writeValidity(first, last string) (conditions []string) {
	writeBound := func(column *model.Column, operator, day string) {
		if reference := r.scope.Column(nil, column); day != "" {
			conditions = append(conditions,
				"("+reference+" IS NULL OR "+r.Clock(column, reference).Day()+operator+day+")")
		}
	}
	if err := checkValidity(r.table); err != nil {
		r.recordError(err)
		return nil
	}
	writeBound(r.table.ValidFrom, " <= ", last)
	writeBound(r.table.ValidTo, map[bool]string{false: " > ", true: " >= "}[r.table.Def.ValidToInclusive], first)
	return conditions
}

// writeActiveIn returns the conditions that a row is active, in the sense of mode, in span. An open end is today, and
// so is the end of a period that is in progress.
func (r *rows) writeActiveIn(mode string, span calendar.Span, offset calendar.Length) []string {
	span = r.limitToToday(span).Back(offset)
	first, last := "", model.Date(span.Last())
	switch {
	case mode == activeAtEnd:
		first = last
	case !span.From.IsZero():
		first = model.Date(span.From)
	case mode == activeAtStart:
		r.recordError(unanswerable("%s is taken at the start of a period, so it needs one.",
			describe.Capitalize(r.label())))
	}
	if mode == activeAtStart {
		last = first
	}
	return r.writeValidity(first, last)
}

// limitToToday ends span today if it contains today or has no end.
func (s *session) limitToToday(span calendar.Span) calendar.Span {
	tomorrow := calendar.Next(s.GetToday())
	switch {
	case span.From.Before(tomorrow) && (span.To.IsZero() || span.To.After(tomorrow)):
		span.To = tomorrow
	case span.To.IsZero():
		span.To = calendar.Next(span.From)
	}
	return span
}

// writePeriod returns the conditions for the period of the group k.
func (r *rows) writePeriod(k *condition) []string {
	switch {
	case !k.isActive:
		return r.writeSpan(k.span)
	case k.span.IsAll():
		return r.writeActiveIn(activeAtEnd, k.span, calendar.Length{})
	}
	return r.writeActiveIn(activeDuring, k.span, calendar.Length{})
}

// findActiveExtent sets the days of s to those from the first start to the last start or end, up to today.
func (c *compiler) findActiveExtent(s *source) error {
	if err := checkValidity(s.table); err != nil {
		return err
	}
	starts, startErr := c.Extent(c.ctx, s.table, nil, s.table.ValidFrom)
	ends, endErr := c.Extent(c.ctx, s.table, nil, s.table.ValidTo)
	if ends.To.After(starts.To) && !starts.IsAll() {
		starts.To = ends.To
	}
	if !starts.IsAll() {
		s.days = c.limitToToday(starts)
	}
	return cmp.Or(startErr, endErr)
}

// selectActive finishes a block whose rows are those that are active in each period.
func (r *rows) selectActive(b *block, groupings []*grouping, timed *grouping) (_ *block, err error) {
	if r.time.Column != nil || slices.ContainsFunc(groupings, func(g *grouping) bool { return g.field.Part != nil }) {
		return nil, unanswerable(
			"%s goes by the interval in which a row is valid, not by a single date.",
			describe.Capitalize(r.label()),
		)
	}
	if timed == nil {
		b.where = append(r.where, r.writeActiveIn(r.active, r.span, r.offset)...)
		b.from, err = r.from()
		return b, err
	}
	shown := r.span
	if shown.From.IsZero() && !r.days.IsAll() {
		shown.From = r.Calendar.Period(timed.grain, r.days.From).From
	}
	if shown.To.IsZero() && r.days.To.After(shown.From) {
		shown.To = r.Calendar.Period(timed.grain, r.days.Last()).To
	}
	if shown = r.limitToToday(shown); !shown.IsClosed() || shown.IsEmpty() {
		return nil, unanswerable("There is no data with a date for %s in that period.", r.label())
	}
	spine, err := r.spine(timed.grain, shown)
	if err != nil {
		return nil, err
	}
	name, back := r.freeName("spine"), r.offset.Times(-1)
	first := model.Moved("GREATEST("+model.Name(name, "first_day")+", "+model.Date(shown.From)+")", back)
	last := model.Moved(model.Moved(model.Name(name, "stop_day"), back), calendar.Length{Days: -1})
	switch r.active {
	case activeAtEnd:
		first = last
	case activeAtStart:
		last = first
	}
	on := strings.Join(r.writeValidity(first, last), " AND ")
	b.from, err = r.from()
	b.from, b.where = b.from+"\nJOIN "+nested(spine, name)+" ON "+on, r.where
	b.group(timed.keys[0], model.Name(name, "first_day"))
	return b, err
}
