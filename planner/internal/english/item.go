package english

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A score is a list of features with the sum of their weights.
type score struct {
	total    float64
	features []ranker.Feature
}

func (s *score) include(other score) {
	s.total += other.total
	s.features = append(s.features, other.features...)
}

// A meaning is what an item stands for. Its category says which fields are set.
type meaning struct {
	argument, quality string   // of a keyword
	literals          []string // numbers or texts
	value             *value
	siblings          []*value // further values, as in "minimum and maximum price"
	predicate         *predicate
	modifiers         []*item // clauses that stand inside the phrase, as "late" does in "how many late orders"
	// absorbsModifiers is set where the parts' modifiers have become filters of a value.
	absorbsModifiers bool
}

// An item is an edge of the chart: a range of words with a category and a meaning. Lower-case categories are
// keywords. With a role, it is a clause.
type item struct {
	category   string
	start, end int
	meaning
	score
	rule    string
	role    role
	skipped []int // indexes of the words between its parts
	// isShadowed is set on a column's tag where its words are the whole name of a table or a metric.
	isShadowed bool
	isFuzzy    bool // some name inside it matches only in part, or through a synonym or another form
	isLeaf     bool // a tag, which no rule built
	isExact    bool // of a tag that matches a whole name
}

// getKey returns a text that is equal between items with the same meaning.
func (it *item) getKey() string {
	key := it.argument + " " + it.quality + " " + strings.Join(it.literals, ",") + it.value.getKey() +
		it.predicate.getKey()
	for _, sibling := range it.siblings {
		key += sibling.getKey()
	}
	for _, modifier := range it.modifiers {
		key += modifier.getKey()
	}
	return key
}

// getClass returns a name for the kind of meaning, for features.
func (it *item) getClass() string {
	switch {
	case it.predicate != nil:
		return it.predicate.getClass()
	case it.value != nil:
		return it.value.getClass()
	}
	return it.category
}

func (it *item) getRoleOrNone() role {
	if it == nil {
		return "none"
	}
	return it.role
}

func (it *item) getTable() *model.Table {
	if it.predicate != nil {
		return it.predicate.getTable()
	}
	return it.value.getTable()
}

// getFilteredValue returns v, which is derived from the item's value, restricted by the item's modifiers.
func (it *item) getFilteredValue(v *value) *value {
	for _, modifier := range it.modifiers {
		if modifier.predicate != nil {
			v = v.withFilters(modifier.predicate)
		}
	}
	return v
}

// withRole returns a copy of the item as a clause.
func (it *item) withRole(role role) *item {
	clause := *it
	clause.role, clause.features = role, append(make([]ranker.Feature, 0, len(it.features)+14), it.features...)
	return &clause
}

// addFeature adds the feature whose name is parts joined by "|".
func (q *question) addFeature(s *score, parts ...string) {
	feature := ranker.HashFeature(parts...)
	s.total += q.weights[feature]
	s.features = append(s.features, feature)
	if q.featureNames != nil && q.featureNames[feature] == "" {
		q.featureNames[feature] = strings.Join(parts, "|")
	}
}

// addTag adds a leaf to the lattice.
func (q *question) addTag(category string, start, end int, m meaning, rule string) *item {
	tag := &item{category: category, start: start, end: end, meaning: m, rule: rule, isLeaf: true}
	q.chart[start] = append(q.chart[start], tag)
	return tag
}

// getText returns a range of words as it was typed.
func (q *question) getText(start, end int) string {
	return q.text[q.words[start].Start:q.words[end-1].End]
}

// hasWord reports whether a range of the question has one of the words.
func (q *question) hasWord(start, end int, texts ...string) bool {
	start, end = max(start, 0), min(end, len(q.words))
	return start < end && slices.ContainsFunc(q.words[start:end], func(word words.Word) bool {
		return slices.Contains(texts, word.Text)
	})
}

// isBoundary reports whether punctuation separates the word at an index from the word before it.
func (q *question) isBoundary(index int) bool {
	return index < len(q.words) && strings.IndexByte(",.:", q.words[index].Gap) >= 0
}

// selectIf returns one of two values, for feature names and other constants. It evaluates both.
func selectIf[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}
