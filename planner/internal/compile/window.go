package compile

import (
	"fmt"
	"slices"
	"time"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
)

// maxPeriods bounds the periods that are made up rather than found in the data.
const maxPeriods = 20_000

// spine returns a query with a row for each period that meets a closed span: its first day, and the day
// after its last within the span.
func (c *compiler) spine(grain calendar.Grain, span calendar.Span) (string, error) {
	first, length := c.Calendar.Period(grain, span.From).From, grain.Length()
	count := 1
	for ; length.Times(count).After(first).Before(span.To); count++ {
		if count == maxPeriods {
			return "", unanswerable("That makes more than %d periods; ask for a shorter range or a longer grain.", maxPeriods)
		}
	}
	step := fmt.Sprintf("INTERVAL '%d' MONTH", length.Months)
	if length.Months == 0 {
		step = fmt.Sprintf("INTERVAL '%d' DAY", length.Days)
	}
	start := func(n string) string { return "CAST(" + model.Date(first) + " + " + n + " * " + step + " AS DATE)" }
	return fmt.Sprintf(`SELECT %s AS "first_day", LEAST(%s, %s) AS "stop_day" FROM generate_series(0, %d) AS "steps"("n")`,
		start(`"n"`), start(`("n" + 1)`), model.Date(span.To), count-1), nil
}

// emptyPeriods returns a row without values for every period and every group that was found.
func (c *compiler) emptyPeriods(found string, keys []string, leaves []*leaf) (string, error) {
	span, extent := c.spans[0], c.extent()
	if span.From.IsZero() {
		span.From = extent.From
	}
	if span.To.IsZero() {
		span.To = extent.To
	}
	spine, err := c.spine(c.grain, span)
	b := newBlock()
	b.from, b.keys[string(c.grain)] = nested(spine, "spine"), `"spine"."first_day"`
	if others := lists.Filter(keys, func(key string) bool { return key != string(c.grain) }); len(others) > 0 {
		groups := &block{from: model.Name(found)}
		for _, key := range others {
			groups.groupBy, b.keys[key] = append(groups.groupBy, model.Name(key)), model.Name("groups", key)
		}
		b.from += "\nCROSS JOIN " + nested(groups.query(groups.groupBy), "groups")
	}
	return b.query(b.items(keys, leaves)), err
}

// overWindows finishes a block whose aggregates reach back from the end of each period. Each window is
// aggregated afresh, so that distinct counts and ratios come out right.
func (r *rows) overWindows(b *block, groupings []*grouping, timed *grouping) (_ *block, err error) {
	shown := r.span.Meet(r.extent())
	if !shown.IsClosed() || shown.IsEmpty() {
		return nil, unanswerable("There is no data with a date for %s.", r.label())
	}
	stop := shown.Back(r.offset).To
	firstStop := stop
	if timed != nil {
		firstGrain := timed.grain
		if r.window.AtFirstDay {
			firstGrain = calendar.Day
		}
		firstStop = r.Calendar.Period(firstGrain, shown.From).Meet(shown).Back(r.offset).To
	}
	r.within(calendar.Span{From: r.windowStart(firstStop), To: stop})
	if b.from, err = r.from(); err != nil || timed == nil {
		b.where = r.where
		return b, err
	}
	b.where = r.where
	day := r.clock.Day()
	if lists.All(r.leaves, func(l *leaf) bool { return l.metric.Nature.Adds() && l.metric.Function != "" }) {
		b, day = r.byDay(b, groupings, timed)
	}
	spine, err := r.spine(timed.grain, shown)
	name := r.freeName("spine")
	end := model.Name(name, "stop_day")
	if r.window.AtFirstDay {
		end = model.Moved("GREATEST("+model.Name(name, "first_day")+", "+model.Date(shown.From)+")",
			calendar.Length{Days: 1})
	}
	end = model.Moved(end, r.offset.Times(-1))
	b.from += "\nJOIN " + nested(spine, name) + " ON " + day + " < " + end
	if length := r.window.Length; !length.IsZero() {
		b.from += " AND " + day + " >= " + model.Moved(end, length.Times(-1))
	} else if r.window.ToDate != "" {
		b.from += " AND " + day + " >= " + r.PeriodStart(r.window.ToDate, model.Moved(end, calendar.Length{Days: -1}))
	}
	b.group(timed.keys[0], model.Name(name, "first_day"))
	return b, err
}

// windowStart returns the first day of the window that ends before stop, or zero if it has none.
func (r *rows) windowStart(stop time.Time) time.Time {
	switch {
	case r.running:
		return r.span.Back(r.offset).From
	case r.window.ToDate != "":
		return r.Calendar.Period(r.window.ToDate, calendar.Previous(stop)).From
	case r.window.All:
		return time.Time{}
	default:
		return r.window.Length.Before(stop)
	}
}

// byDay adds up each day first, so that windows are made of days rather than rows. It returns the
// block over those days, and the SQL of their date.
func (r *rows) byDay(b *block, groupings []*grouping, timed *grouping) (*block, string) {
	b.group(timed.keys[0], r.clock.Day())
	name, days := r.freeName("days"), newBlock()
	days.from = nested(b.query(b.items(keysOf(groupings), r.leaves)), name)
	for _, key := range slices.DeleteFunc(keysOf(groupings), func(key string) bool { return key == timed.keys[0] }) {
		days.group(key, model.Name(name, key))
	}
	for _, l := range r.leaves {
		days.values[l] = "sum(" + model.Name(name, l.name) + ")"
	}
	return days, model.Name(name, timed.keys[0])
}
