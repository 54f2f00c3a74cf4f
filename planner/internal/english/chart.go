package english

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
)

// A rule builds an item from a sequence of items. Its functions are pure.
type rule struct {
	name     string
	category string
	// pattern lists categories, or words in quotes. "a|b" matches either. Light and unknown words may stand between
	// two elements, at a cost that the ranker fits.
	pattern string
	// build returns the meaning, or false if the parts do not fit together.
	build func(q *question, parts []*item) (meaning, bool)
}

type compiledRule struct {
	*rule
	elements [][]string
}

var getRules = sync.OnceValue(func() map[string][]compiledRule {
	byFirst := map[string][]compiledRule{}
	for _, r := range slices.Concat(valueRules, predicateRules, orderRules) {
		compiled := compiledRule{rule: &r}
		for element := range strings.FieldsSeq(r.pattern) {
			compiled.elements = append(compiled.elements, strings.Split(element, "|"))
		}
		for _, first := range compiled.elements[0] {
			byFirst[first] = append(byFirst[first], compiled)
		}
	}
	return byFirst
})

// Limits of the chart's beam.
const (
	maxItemsPerCell = 10 // for one range and category
	maxCellMargin   = 9  // below the best score of the cell
	maxGapLength    = 3  // skipped words between two elements of a pattern
	maxPhraseLength = 16
)

// fillChart applies the rules bottom-up. It works from the last word to the first, so that all items to the right
// of a position are final when a pattern is matched from it.
func (q *question) fillChart() error {
	for start := len(q.words) - 1; start >= 0; start-- {
		if err := q.ctx.Err(); err != nil {
			return err
		}
		pending := append(q.chart[start],
			&item{category: "'" + q.words[start].Text + "'", start: start, end: start + 1})
		q.chart[start] = nil
		for end := start + 1; len(pending) > 0; end++ {
			isInCell := func(it *item) bool { return it.end == end }
			var cell []*item
			for agenda := lists.Filter(pending, isInCell); len(agenda) > 0; agenda = lists.Filter(pending, isInCell) {
				pending = slices.DeleteFunc(pending, isInCell)
				agenda = pruneItems(agenda)
				cell = append(cell, agenda...)
				for _, first := range agenda {
					for _, r := range selectIf(first.rule == "implied count", nil, getRules()[first.category]) {
						pending = q.appendMatches(pending, r, []*item{first})
					}
				}
			}
			q.chart[start] = append(q.chart[start], pruneItems(cell)...)
		}
	}
	return nil
}

// pruneItems keeps the best items of each category, and of each meaning only the best derivation.
func pruneItems(items []*item) []*item {
	if len(items) < 2 {
		return items
	}
	slices.SortStableFunc(items, func(a, b *item) int {
		return cmp.Or(strings.Compare(a.category, b.category), cmp.Compare(b.total, a.total))
	})
	var accepted []*item
	var keys []string
	var best *item
	for _, it := range items {
		if best == nil || best.category != it.category {
			best, keys = it, keys[:0]
		}
		if len(keys) >= maxItemsPerCell || it.total < best.total-maxCellMargin {
			continue
		}
		if key := it.getKey(); !slices.Contains(keys, key) {
			keys, accepted = append(keys, key), append(accepted, it)
		}
	}
	return accepted
}

// appendMatches appends an item for each way to complete a rule whose first elements are matched by parts.
func (q *question) appendMatches(items []*item, r compiledRule, parts []*item) []*item {
	if len(parts) == len(r.elements) {
		if m, ok := r.build(q, parts); ok &&
			(r.name != "aggregate" || !q.isMetricName(parts[0].start, parts[len(parts)-1].end)) {
			items = append(items, q.combineItems(r, parts, m))
		}
		return items
	}
	element, from := r.elements[len(parts)], parts[len(parts)-1].end
	for start := from; start < len(q.words) && start <= from+maxGapLength; start++ {
		if q.words[start].Gap == '.' && !q.hasWord(start-1, start, "no", "dr") {
			break
		}
		for _, next := range q.chart[start] {
			if next.end-parts[0].start <= maxPhraseLength && slices.Contains(element, next.category) &&
				next.rule != "implied count" {
				items = q.appendMatches(items, r, append(slices.Clip(parts), next))
			}
		}
		if q.isMandatory[start] || q.nameStrengths[start] == 3 && !q.isFunctionWord(start) ||
			q.hasWord(start, start+1, "and", "or", "but") {
			break
		}
	}
	return items
}

func (q *question) combineItems(r compiledRule, parts []*item, m meaning) *item {
	combined := &item{
		category: r.category, start: parts[0].start, end: parts[len(parts)-1].end, meaning: m, rule: r.name,
	}
	combined.modifiers, combined.isShadowed = nil, r.category == "Predicate" &&
		slices.ContainsFunc(parts, func(part *item) bool { return part.isShadowed })
	for i, part := range parts {
		combined.include(part.score)
		combined.skipped = append(combined.skipped, part.skipped...)
		combined.isFuzzy = combined.isFuzzy || part.isFuzzy
		combined.modifiers = append(combined.modifiers, part.modifiers...)
		if part.value != nil || part.predicate != nil {
			q.addFeature(&combined.score, "rule", r.name, string(rune('0'+i)), part.getClass())
		}
		if i == 0 {
			continue
		}
		if q.isBoundary(part.start) || q.isBoundary(parts[i-1].end) {
			q.addFeature(&combined.score, "gap", r.name, ",")
			q.addFeature(&combined.score, "gap", ",")
		}
		for index := parts[i-1].end; index < part.start; index++ {
			combined.include(q.skipScores[index])
			combined.skipped = append(combined.skipped, index)
			q.addFeature(&combined.score, "gap", r.name, q.wordClasses[index])
			q.addFeature(&combined.score, "gap",
				selectIf(q.vocabulary.isIn("light", q.words[index].Text), "light", "other"))
		}
	}
	if m.absorbsModifiers {
		combined.modifiers = lists.Filter(combined.modifiers, func(modifier *item) bool {
			return modifier.predicate == nil
		})
	}
	combined.modifiers = append(combined.modifiers, m.modifiers...)
	q.addFeature(&combined.score, "rule", r.name)
	return combined
}

// isMetricName reports whether a range is the whole name of a metric, which beats an aggregate of raw columns.
func (q *question) isMetricName(start, end int) bool {
	return slices.ContainsFunc(q.tableMentions, func(tag *item) bool {
		return tag.category == "Metric" && tag.start == start && tag.end == end
	})
}
