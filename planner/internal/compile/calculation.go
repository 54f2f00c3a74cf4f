package compile

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

func (c *compiler) bindCalculations() error {
	for _, calculation := range c.request.Calculations {
		if calculation.Metric == "" && len(c.request.Metrics) > 0 {
			calculation.Metric = c.request.Metrics[0]
		}
		base, err := c.bindCalculationOperand(calculation.Metric)
		if err != nil {
			return err
		}
		var length calendar.Length
		if calculation.Length != "" {
			if length, err = calendar.ParseLength(calculation.Length); err != nil {
				return unanswerable("%v.", err)
			}
		}
		switch calculation.Kind {
		case request.Share:
			err = c.bindShare(base, calculation)
		case request.Growth:
			err = c.bindGrowth(base, length)
		case request.Ratio:
			err = c.bindRatio(base, calculation.Per)
		case request.Cumulative:
			err = c.bindWindow(base, "_cumulative", "cumulative ", view{running: true})
		case request.Rolling, request.MovingAverage:
			err = c.bindRolling(base, calculation.Kind, length)
		default:
			err = unanswerable(
				"There is no calculation %q; use share, growth, ratio, cumulative, rolling or moving_average.",
				calculation.Kind,
			)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) bindCalculationOperand(name string) (*output, error) {
	o, err := c.metricOutput(name)
	if err == nil && (!o.typ.IsNumber() || !o.expression.hasAggregate()) {
		return nil, unanswerable("%s is not an aggregated number, so it takes no calculation.",
			describe.Capitalize(o.Label))
	}
	return o, err
}

func percentOf(numerator, denominator string) string {
	return "100.0 * (" + numerator + ") / NULLIF(" + denominator + ", 0)"
}

// orZero makes an amount 0 where it has no rows.
func orZero(e *expression, v value) value {
	if e.nature != model.Sum {
		return v
	}
	return func(b *block) string { return "COALESCE(" + v(b) + ", 0)" }
}

func (c *compiler) bindShare(base *output, share request.Calculation) error {
	metric := base.expression
	if !metric.nature.IsAmount() {
		return unanswerable("%s is not an amount that has parts, so it has no shares.",
			describe.Capitalize(metric.label))
	}
	if share.Per != "" {
		whole, err := c.bindCalculationOperand(share.Per)
		if err != nil {
			return err
		}
		base.working, whole.working = true, true
		c.addOutput(
			base.Name+"_share",
			base.Label+" as a share of "+whole.Label,
			catalog.FormatPercent,
			func(b *block) string {
				return percentOf(orZero(metric, base.value)(b), whole.value(b))
			},
		)
		return nil
	}
	if len(share.Of) > 0 {
		numerator, err := c.bindPart(share.Of, "", "", c.bases)
		if err != nil {
			return err
		}
		some, err := c.valueOf(metric, view{part: numerator})
		if err != nil {
			return err
		}
		some = orZero(metric, some)
		label := base.Label + " where " + describe.FormatPredicates(c.describeConditions(numerator.conditions))
		c.addOutput(base.Name+"_part", label, base.Format, some).working = true
		c.addOutput(
			base.Name+"_share",
			"share of "+label,
			catalog.FormatPercent,
			func(b *block) string { return percentOf(some(b), base.value(b)) },
		)
		return nil
	}
	total := &whole{}
	for _, name := range share.Within {
		g := c.findGrouping(name)
		if g == nil {
			return unanswerable("Shares can be taken only within one of the request's groupings, which %q is not.", name)
		}
		total.within = lists.AppendUnique(total.within, g)
	}
	if len(total.within) == len(c.groupings) {
		return unanswerable("A share needs a grouping to divide the total among, or a part to set against it.")
	}
	if len(c.request.Periods) > 0 {
		total.within = lists.AppendUnique(total.within, c.groupings[0])
	}
	c.wholes = append(c.wholes, total)
	all, err := c.valueOf(metric, view{whole: total})
	label := "share of " + base.Label
	if len(total.within) > 0 {
		label += " within each " + describe.JoinList(
			lists.Map(total.within, func(g *grouping) string { return g.Label }),
			"and",
		)
	}
	c.addOutput(
		base.Name+"_share",
		label,
		catalog.FormatPercent,
		func(b *block) string { return percentOf(base.value(b), all(b)) },
	)
	return err
}

func (c *compiler) bindGrowth(base *output, back calendar.Length) error {
	spans := c.spans
	if own := base.expression.part; own != nil {
		spans = lists.Map(spans, own.span.Meet)
	}
	if back = cmp.Or(back, c.grain.Length()); c.grain == "" && !lists.All(spans, calendar.Span.IsClosed) {
		return unanswerable("Growth needs a grain, or a period with both ends.")
	}
	back = cmp.Or(back, spans[0].Length())
	before, err := c.valueOf(base.expression, view{offset: back})
	if err != nil {
		return err
	}
	change := func(b *block) string { return "(" + orZero(base.expression, base.value)(b) + ") - (" + before(b) + ")" }
	c.addOutput(base.Name+"_previous", base.Label+" "+back.String()+" before", base.Format, before).working = true
	c.addOutput(base.Name+"_change", "change in "+base.Label, base.Format, change).working = true
	c.addOutput(
		base.Name+"_growth",
		"growth in "+base.Label+" on "+back.String()+" before",
		catalog.FormatPercent,
		func(b *block) string {
			return percentOf(change(b), "ABS("+before(b)+")")
		},
	)
	return nil
}

func (c *compiler) bindRatio(base *output, per string) error {
	divisor, err := c.bindCalculationOperand(per)
	if err != nil {
		return err
	}
	base.working, divisor.working = true, true
	c.addOutput(base.Name+"_ratio", base.Label+" divided by "+divisor.Label, base.Format, func(b *block) string {
		return "(" + base.value(b) + ") / NULLIF(" + divisor.value(b) + ", 0)"
	})
	return nil
}

func (c *compiler) bindWindow(base *output, suffix, prefix string, v view) error {
	windowed, err := c.valueOf(base.expression, v)
	c.addOutput(base.Name+suffix, prefix+base.Label, base.Format, windowed)
	return err
}

func (c *compiler) bindRolling(base *output, kind request.CalculationKind, length calendar.Length) error {
	if length.IsZero() {
		return unanswerable(`A %s window needs a length, such as "7 days".`, kind)
	}
	v := view{window: model.Window{Length: length}}
	if kind == request.Rolling {
		return c.bindWindow(base, "_rolling", "rolling "+length.String()+" of ", v)
	}
	if c.grain == "" || length.Count(c.grain.Length()) == 0 || !base.expression.nature.Adds() {
		return unanswerable(
			"A moving average needs a metric that adds up over time, and a length that is a whole number of periods " +
				"of the grain.",
		)
	}
	total, err := c.valueOf(base.expression, v)
	c.addOutput(
		base.Name+"_moving_average",
		"moving average over "+length.String()+" of "+base.Label,
		base.Format,
		func(b *block) string {
			// The first periods with data have fewer before them.
			return fmt.Sprintf(
				"(%s) / LEAST(%d, %s)",
				total(b),
				length.Count(c.grain.Length()),
				c.periodsSince(c.extent().From, b.keys[string(c.grain)]),
			)
		},
	)
	return err
}

// periodsSince returns the SQL that counts the periods from the one holding first to the given one.
func (c *compiler) periodsSince(first time.Time, period string) string {
	unit, length := "month", c.grain.Length()
	if length.Months == 0 {
		unit = "day"
	}
	return fmt.Sprintf(
		"date_diff('%s', %s, %s) / %d + 1",
		unit,
		model.Date(c.Calendar.Period(c.grain, first).From),
		period,
		length.Days+length.Months,
	)
}
