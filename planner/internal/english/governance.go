package english

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// This file holds the checks that keep a fluent reading from contradicting what the catalog's metrics mean.

// getMetric returns the metric that a value is or counts by, or nil.
func getMetric(v *value) *model.Metric {
	if counted := v.getCounted(); counted != nil {
		return counted.metric
	}
	return selectIf(v.kind == metricValue, v.metric, nil)
}

// isCalledByGeneralName reports whether the question names a filtered metric only by words that also name its
// unfiltered twin, as "orders" may name both completed and all orders.
func (a *assembler) isCalledByGeneralName(metric *model.Metric) bool {
	listRoots := func(names ...string) []string {
		return lists.Map(a.tokenizeName(strings.Join(names, " ")), words.Root)
	}
	roots, primaryRoots := listRoots(metric.Table.Noun), listRoots(metric.Def.Name, metric.Def.Label)
	if twin := a.Unconditioned(metric); twin != nil {
		// A synonym such as "orders including cancellations" does not make "cancelled" a general word.
		synonymRoots := lists.Filter(listRoots(twin.Def.Synonyms...), func(root string) bool {
			return !slices.Contains(primaryRoots, root)
		})
		roots = slices.Concat(roots, listRoots(twin.Def.Name, twin.Def.Label), synonymRoots)
	}
	ownRoots := append(primaryRoots, listRoots(metric.Def.Synonyms...)...)
	for _, clause := range a.clauses {
		if clause.value == nil || getMetric(clause.value) != metric && clause.value.metric != metric {
			continue
		}
		for _, word := range a.words[clause.start:clause.end] {
			if root := words.Root(word.Stem); slices.Contains(ownRoots, root) && !slices.Contains(roots, root) &&
				!a.vocabulary.isIn("generic", word.Stem) {
				return false
			}
		}
	}
	return true
}

// getMentionedFilter returns the filtered metric whose rows a mention such as "with cancellations" selects, or nil.
func (a *assembler) getMentionedFilter(mention *predicate, base *model.Table) *model.Metric {
	metric := mention.value.metric
	if mention.value.kind != metricValue || metric.Condition == nil {
		return nil
	}
	isOwnTable := base != nil && base.Reaches(metric.Table)
	if isOwnTable && (!metric.Nature.Counts() || a.isCalledByGeneralName(metric)) {
		return nil
	}
	return metric
}

// applyGovernance handles a filter or breakdown on the column that decides which rows a metric counts. "Orders"
// that exclude cancelled ones give way to all orders, and a value that the metric never counts is declined.
func (b *builder) applyGovernance(q *query) {
	predicates := slices.Concat(q.predicates, q.compared)
	for _, c := range q.calculations {
		predicates = append(predicates, c.part...)
	}
	b.countsRows = slices.ContainsFunc(predicates, func(p *predicate) bool {
		return p.kind == scopePredicate || p.kind == stepPredicate
	})
	for _, v := range slices.Clone(q.aggregates) {
		metric := getMetric(v)
		if metric == nil {
			continue
		}
		excluded, isAffected := b.findExcludedValues(metric, predicates)
		switch twin := b.Unconditioned(metric); {
		case isAffected && twin != nil && b.isCalledByGeneralName(metric):
			q.replaceAggregate(v, newMetric(twin).withFilters(v.filters...))
		case excluded != "":
			b.decline(request.Unanswerable, "The metric %s leaves out %s.", metric.Label(), excluded)
		}
	}
}

// findExcludedValues reports whether a metric leaves out some value of a column that is filtered or grouped by, and
// describes the rows that are asked for but left out, if any.
func (b *builder) findExcludedValues(
	metric *model.Metric, predicates []*predicate,
) (description string, isAffected bool) {
	comparisons := lists.Map(b.groupings, func(field model.Field) *predicate {
		return newComparison(newField(field), request.In)
	})
	for _, p := range predicates {
		if p.kind == comparePredicate && p.op == request.In && p.value.getColumn() != nil {
			comparisons = append(comparisons, p)
		} else if p.kind == existsPredicate && metric.Condition != nil && p.getTable() == metric.Table {
			if other := b.getMentionedFilter(p, metric.Table); other != nil && other != metric {
				description, isAffected = "some or all of "+other.Label(), true
			}
		}
	}
	for _, aggregate := range lists.Filter(metric.Aggregates(),
		func(m *model.Metric) bool { return m.Condition != nil }) {
		for _, p := range comparisons {
			column := p.value.getColumn()
			if column == nil || column.Table != aggregate.Table || b.personal[column] || column.IsKey() ||
				column.Edge != nil || !column.IsText() && !column.IsBoolean() {
				continue
			}
			uncounted, err := b.Uncounted(b.ctx, aggregate, column)
			b.dataError, isAffected = cmp.Or(b.dataError, err), isAffected || len(uncounted) > 0
			if asked := lists.Filter(p.literals,
				func(literal string) bool { return slices.Contains(uncounted, literal) }); asked != nil {
				description = "rows whose " + b.Label(p.value.field) + " is " + strings.Join(asked, " or ")
			}
		}
	}
	return description, isAffected
}

// findCurrentCount returns the metric for "how many employees" where the table holds all who ever joined, or nil.
func (b *builder) findCurrentCount(counted *value) *model.Metric {
	if counted.kind != entityValue || counted.table.Time.Column == nil || b.listed != nil ||
		!slices.ContainsFunc(counted.table.Time.Column.Words(), b.isJoiningWord) ||
		slices.ContainsFunc(b.words, b.isJoiningWord) || slices.ContainsFunc(b.clauses, func(c *item) bool {
		return c.category == "Grain" || c.predicate != nil &&
			(c.predicate.kind != comparePredicate || c.predicate.op != request.In) || c.role == "not"
	}) {
		return nil
	}
	return lists.Find(b.metrics[counted.table], func(metric *model.Metric) bool {
		return metric.Nature.Counts() && slices.Equal(b.tokenizeName(metric.Def.Name), []string{"headcount"})
	})
}

func (p *Parser) isJoiningWord(word words.Word) bool {
	return p.vocabulary.isIn("joining", word.Text) || p.vocabulary.isIn("joining", word.Stem)
}

// checkManySideFilters declines "freight for tea", where freight belongs to a whole order and tea to one line.
func (b *builder) checkManySideFilters(q *query, predicates []*predicate) {
	for _, v := range q.aggregates {
		if v.kind != metricValue || v.metric.Nature != model.Sum || v.metric.Table == nil {
			continue
		}
		table := v.metric.Table
		isNamed := slices.ContainsFunc(b.clauses, func(c *item) bool {
			return c.role == mentionRole && c.getTable() == table
		})
		for _, p := range predicates {
			if !isNamed && p.kind == comparePredicate && !p.isThreshold() && p.getTable() != nil &&
				!table.Reaches(p.getTable()) {
				b.decline(request.Unanswerable,
					"The metric %s belongs to a whole %s, which may have several %s. "+
						"Ask for the %[1]s of each %[2]s that has one.",
					v.metric.Label(), table.Noun, p.getTable().Short)
			}
		}
	}
}

// checkPeriod declines "at the end of June" for a flow. It also marks "how many members did we have in 2023" as a
// guess where members go by the day that they joined. period is nil for a grain.
func (b *builder) checkPeriod(q *query, period *predicate) {
	for _, v := range q.aggregates {
		metric := getMetric(v)
		isBalance := metric != nil &&
			(metric.Window != model.Window{} ||
				lists.All(metric.Aggregates(), func(m *model.Metric) bool {
					return m.Def.SemiAdditive == "last" || m.Def.Active != ""
				}))
		if period != nil && period.period.Moment && !isBalance {
			b.decline(request.Unanswerable, "%q applies only to a balance. Say \"in\" or \"up to\".",
				b.getText(period.start, period.end))
		}
		date := b.dates[0].Column
		if !isBalance && date != nil && date.Table == v.getTable() &&
			slices.ContainsFunc(date.Words(), b.isJoiningWord) && !slices.ContainsFunc(b.words, b.isJoiningWord) &&
			!slices.ContainsFunc(words.Split(date.Table.Noun), b.isJoiningWord) &&
			(period == nil || !period.period.From.IsZero()) {
			b.isGuess = true
		}
	}
}

// A rankedField is the grouping whose members a request ranks.
type rankedField struct {
	name  string
	base  *model.Table
	field model.Field
}

// finishRequest makes the changes that depend on the data. It runs only for the readings that are returned.
func (q *question) finishRequest(c candidate) (request.Request, error) {
	result, err := q.separateNamesakes(c.request)
	if err != nil {
		return result, err
	}
	return q.excludeBlankRank(result, c.ranked)
}

// separateNamesakes gives a row to each entity where a filter's label names several, so that two people with one
// name are not added together.
func (q *question) separateNamesakes(result request.Request) (request.Request, error) {
	for _, filter := range result.Filters {
		if filter.Op != "" || len(filter.Values) != 1 || result.Entity != "" || result.Limit > 0 ||
			result.Calculations != nil || result.Explain != "" {
			continue
		}
		if column := q.findField(filter.Field).Column; column != nil && column == column.Table.Label && q.isCurated() &&
			!q.historyTables[column.Table] {
			shared, err := q.Shared(q.ctx, column)
			if err != nil {
				return result, err
			}
			if shared[filter.Values[0]] {
				result.GroupBy = lists.AppendUnique(slices.Clip(result.GroupBy), filter.Field)
			}
		}
	}
	return result, nil
}

// excludeBlankRank leaves the group of rows without a value out of a ranking.
func (q *question) excludeBlankRank(result request.Request, ranked rankedField) (request.Request, error) {
	if ranked.name == "" || !slices.Contains(result.GroupBy, ranked.name) || result.Limit == 0 {
		return result, nil
	}
	columns := []*model.Column{ranked.field.Column}
	if routes := q.Routes(ranked.base, ranked.field); len(routes) > 0 {
		for _, edge := range routes[0].Path {
			columns = append(columns, edge.FromColumns...)
		}
	}
	for _, column := range columns {
		if hasNulls, err := q.HasGaps(q.ctx, column); err != nil || hasNulls {
			result.Filters = append(slices.Clip(result.Filters),
				request.Filter{Field: ranked.name, Op: request.NotNull})
			return result, err
		}
	}
	return result, nil
}
