package compile

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// describeQuery returns what listings and grouped requests have in common.
func (c *compiler) describeQuery() describe.Query {
	q := describe.Query{
		Filters: c.describeConditions(c.conditions), Limit: c.request.Limit, KeepTies: c.request.KeepTies,
	}
	tables := slices.Clone(c.bases)
	for _, s := range c.sources {
		tables = lists.AppendUnique(tables, s.table)
	}
	for _, table := range lists.Filter(tables, (*model.Table).IsDerived) {
		q.Sources = append(q.Sources, c.getStep(table).reading.FormatPhrase())
	}
	return q
}

func (c *compiler) describeGroups() describe.Query {
	q := c.describeQuery()
	for _, o := range c.outputs {
		if !o.working && !o.isHidden {
			q.Values = append(q.Values, o.Label)
		}
	}
	for _, g := range c.groupings {
		switch {
		case g.folded && c.request.AverageOver != "":
			q.AverageOver = g.Label
		case g.folded && len(c.thresholds) == 0 && len(q.Sources) == 0:
			q.CountedIn = c.sources[0].table.Short
		case !g.folded && !g.isComparison():
			q.Groupings = append(q.Groupings, g.Label)
		}
	}
	q.Compared = lists.Map(c.compared, (*condition).formatName)
	q.Thresholds = lists.Map(c.thresholds, func(t threshold) describe.Predicate { return t.condition.phrase })
	q.Time = c.describeTime()
	for _, key := range c.sorts {
		if o := key.output; o != nil {
			q.Order = append(q.Order, describeSortKey(o.Label, o.typ, true, key.desc))
		} else {
			q.Order = append(q.Order, describe.SortKey{Label: key.grouping.Label, IsDescending: key.desc})
		}
	}
	q.LimitPer = lists.Map(c.request.LimitPer, func(name string) string { return c.findGrouping(name).Label })
	return q
}

func describeSortKey(label string, typ sql.Type, isValue, isDescending bool) describe.SortKey {
	return describe.SortKey{
		Label:        label,
		IsValue:      isValue,
		IsDate:       sql.IsDateTime(typ.Kind),
		IsText:       typ.Kind == sql.Varchar,
		IsDescending: isDescending,
	}
}

func (c *compiler) describeTime() (t describe.Time) {
	isAll := c.spans[0].IsAll()
	for _, s := range c.sources {
		hasOwnPeriod := s.part != nil && !s.part.span.IsAll()
		if isAll && (hasOwnPeriod || slices.ContainsFunc(c.conditions, (*condition).hasPeriod)) {
			return describe.Time{}
		}
		if s.date.Column != nil && (!isAll || !s.table.IsDerived()) {
			t.Dates = lists.AppendUnique(t.Dates, c.Label(s.date))
		}
	}
	switch {
	case len(t.Dates) == 0:
	case lists.All(c.sources, func(s *source) bool { return s.active == c.sources[0].active && s.active != "" }):
		if t.Active, t.HasGrain = c.sources[0].active, c.grain != ""; !isAll {
			t.Periods, t.IsOpen = lists.Map(c.spans, c.Calendar.Name), !c.spans[0].IsClosed()
		}
	case isAll && c.sources[0].balance != "" && c.grain == "":
		t.BalanceDay, t.IsPerEntity = c.sources[0].balance, len(c.sources[0].findBalanceEntity()) > 0
	case !isAll || c.time.Column != nil:
		t.Periods, t.IsOpen = lists.Map(c.spans, c.Calendar.Name), !c.spans[0].IsClosed()
	}
	return t
}

func (k *condition) hasPeriod() bool {
	return slices.ContainsFunc(k.listLocal(), func(k *condition) bool { return k.related == nil && !k.span.IsAll() })
}

func (l *listing) describeListing(r *rows, selected, sorts, partition []*expression) describe.Query {
	q := l.describeQuery()
	getLabel := func(e *expression) string { return l.describeOperand(e, l.bases) }
	q.Entity, q.IsDistinct = l.entity.Noun, l.request.Distinct
	q.Values, q.LimitPer = lists.Map(selected, getLabel), lists.Map(partition, getLabel)
	if span := l.spans[0]; !span.IsAll() {
		q.Time = describe.Time{
			Dates: []string{"date"}, Periods: []string{l.Calendar.Name(span)}, IsOpen: !span.IsClosed(),
		}
		if r.date.Column != nil {
			q.Time.Dates[0] = l.Label(r.date)
		}
	}
	for i, e := range sorts {
		q.Order = append(
			q.Order,
			describeSortKey(getLabel(e), e.typ, e.typ.IsNumber() || e.isDate(), l.request.OrderBy[i].Desc),
		)
	}
	return q
}

func (*session) describeConditions(conditions []*condition) []describe.Predicate {
	return lists.Map(conditions, func(k *condition) describe.Predicate { return k.phrase })
}

// formatName names the rows that pass a compared condition.
func (k *condition) formatName() string {
	isText := k.left != nil && k.right == nil && (k.left.typ.Kind == sql.Varchar || k.left.field.Part != nil)
	return k.phrase.FormatName(isText)
}

// describeSpan returns "" for all dates.
func (s *session) describeSpan(span calendar.Span) string {
	if span.IsAll() {
		return ""
	}
	return describe.FormatPeriod(s.Calendar.Name(span), !span.IsClosed())
}

// describeOperand returns the label of e, with any step that it reads and that is not among bases inlined.
func (s *session) describeOperand(e *expression, bases []*model.Table) string {
	if isOutsideStep(e.field, bases) && !e.isMeasure {
		return s.getStep(e.field.Column.Table).describeColumn(e.label)
	}
	for _, table := range e.listBases() {
		if table.IsDerived() && e.metric != nil && !slices.Contains(bases, table) {
			return e.label + " in " + s.getStep(table).reading.FormatPhrase()
		}
	}
	return e.label
}

func (s *session) describeRelated(k *condition) string {
	noun := k.related.Noun
	if k.related.IsDerived() {
		noun = "row of " + s.getStep(k.related).reading.FormatPhrase()
	}
	return describe.FormatRelation(noun, k.via)
}

// describeColumn returns the phrase for the step's column that has label.
func (s *step) describeColumn(label string) string {
	q := s.reading
	if q.Values = []string{label}; slices.Contains(q.Groupings, label) {
		q.Values = nil
	}
	return q.FormatPhrase()
}

func (s *step) describeMembership(op request.Op) describe.Predicate {
	q := s.reading
	if !q.IsDistinct && (len(q.Order) > 0 || q.Entity != "" || len(q.Thresholds) > 0) {
		q.Values = nil
	}
	return describe.Predicate{Op: op, Subject: s.table.Noun, IsSet: true, Values: []string{q.FormatPhrase()}}
}
