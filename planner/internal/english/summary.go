package english

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// summarize returns the reading as the ranker sees it. skipped holds the indexes of the words that it leaves out.
func (a *assembler) summarize(result request.Request, skipped []int) ranker.Candidate {
	summary := ranker.Candidate{
		Features: a.features, Class: a.class, IsSimple: a.isSimple, IsGuess: a.isGuess,
		Signals: a.listSignals(result, skipped),
	}
	for i, facet := range a.facets {
		slices.Sort(facet)
		summary.Facets[i] = strings.Join(slices.Compact(facet), ranker.FacetSeparator)
	}
	if a.declined != nil {
		summary.Meaning = a.declined.Message
	} else {
		summary.Meaning = a.formatMeaning(result)
	}
	return summary
}

// formatMeaning returns a text that is equal between requests that must give the same answer. They may differ in the
// order of their outputs and filters, in the names of measures, in columns that were not asked for, and in naming a
// key by a reference to it.
func (a *assembler) formatMeaning(r request.Request) string {
	r.Select = lists.Filter(r.Select, func(name string) bool { return !slices.Contains(a.implicitOutputs, name) })
	r.Select, r.GroupBy = slices.Sorted(slices.Values(r.Select)), slices.Sorted(slices.Values(r.GroupBy))
	if r.Calculations == nil && (r.OrderBy != nil || r.Limit == 0) { // otherwise the first metric is a default
		r.Metrics = slices.Sorted(slices.Values(r.Metrics))
	}
	r.Filters = a.normalizeFilters(r.Filters)
	r.Conditions = lists.Map(r.Conditions, func(condition request.Condition) request.Condition {
		condition.Filters = a.normalizeFilters(condition.Filters)
		return condition
	})
	text, _ := json.Marshal(r) // a request has only strings, numbers and lists
	var renames []string
	for i, measure := range r.Measures {
		renames = append(renames, strconv.Quote(measure.Name), "#"+strconv.Itoa(i))
	}
	if renames == nil {
		return string(text)
	}
	return strings.NewReplacer(renames...).Replace(string(text))
}

// normalizeFilters returns a sorted copy of filters without repeats, in which a key stands for each reference to it.
func (a *assembler) normalizeFilters(filters []request.Filter) []request.Filter {
	normalized := lists.Map(filters, func(filter request.Filter) request.Filter {
		if filter.Op == "" && len(filter.Values) > 0 {
			filter.Field = a.nameReferencedKey(filter.Field)
		}
		return filter
	})
	compare := func(x, y request.Filter) int {
		return cmp.Or(cmp.Compare(x.Field, y.Field), cmp.Compare(x.Op, y.Op), slices.Compare(x.Values, y.Values),
			cmp.Compare(x.Other, y.Other))
	}
	slices.SortFunc(normalized, compare)
	return slices.CompactFunc(normalized, func(x, y request.Filter) bool { return compare(x, y) == 0 })
}

// nameReferencedKey returns the name of the key that a field references, if no other column of the reading's tables
// references it too. Otherwise it returns name.
func (a *assembler) nameReferencedKey(name string) string {
	column := a.findField(name).Column
	if column == nil || column.Edge == nil || len(column.Edge.FromColumns) != 1 || len(column.Edge.To.Key) != 1 {
		return name
	}
	edges := lists.Filter(a.incoming[column.Edge.To], func(edge *model.Edge) bool {
		return slices.Contains(a.usedTables, edge.From)
	})
	return selectIf(len(edges) == 1, a.Name(model.Field{Column: column.Edge.To.Key[0]}), name)
}

// listSignals returns the quantities that the confidence model's trees test. The trees know a signal by its index,
// so a change to this list needs a new fit.
func (a *assembler) listSignals(r request.Request, skipped []int) []float32 {
	isContent := func(index int) bool { return !a.isFunctionWord(index) }
	content := lists.Filter(skipped, isContent)
	countRole := func(roles ...role) int {
		return countIf(a.clauses, func(c *item) bool { return slices.Contains(roles, c.role) })
	}
	counts := []int{
		selectIf(a.isCurated(), 1, 0), selectIf(a.earlier != nil, 1, 0), selectIf(a.isFollowUp, 1, 0),
		selectIf(a.isSimple, 1, 0), len(a.words), len(a.clauses), len(a.choices),

		len(content),
		countIf(content, func(index int) bool { return strings.HasPrefix(a.wordClasses[index], "UNKNOWN") }),
		countIf(content, func(index int) bool { return a.wordClasses[index] == "VERB" }),
		countIf(content, func(index int) bool { return a.nameStrengths[index] > 0 }),
		countIf(skipped, func(index int) bool { return a.nameStrengths[index] == 3 || a.isValue[index] }),
		countIf(skipped, func(index int) bool { return a.vocabulary.isIn("relational", a.words[index].Text) }),
		countIf(skipped, func(index int) bool { return !a.isNeutralWord(index) }),

		countIf(a.clauses, func(c *item) bool { return c.isFuzzy && c.role != mentionRole }),
		countIf(a.clauses, func(c *item) bool { return c.isFuzzy && c.role == mentionRole }),
		countIf(a.clauses, func(c *item) bool { return strings.HasPrefix(c.rule, "implicit") || c.rule == "presence" }),
		countIf(a.clauses, func(c *item) bool {
			return strings.HasPrefix(c.rule, "bare") || c.rule == "implied count"
		}),
		countRole(showRole), countRole(groupRole), countRole(mentionRole), countRole(filterRole),
		countRole(rankRole), countRole("not"), a.idleMentionCount,

		len(a.usedTables), countIf(a.usedTables, func(table *model.Table) bool { return !a.isMentioned(table) }),
		len(r.Steps), len(r.Conditions), len(r.Measures), len(r.Calculations), len(r.Select), len(r.Metrics),
		len(r.GroupBy), len(r.OrderBy), min(r.Limit, 2),
	}
	return lists.Map(counts, func(count int) float32 { return float32(count) })
}

func countIf[T any](list []T, accept func(T) bool) (count int) {
	for _, element := range list {
		if accept(element) {
			count++
		}
	}
	return count
}
