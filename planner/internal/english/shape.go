package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

var shapeCues = words.NewSet(`each every per by which who what how many list show number total average different all
	most when count names name`)

// noteShape adds the features of the whole reading.
func (a *assembler) noteShape(query *query) {
	bucket := func(count int) string { return strconv.Itoa(min(count, 3)) }
	a.note("tables", strconv.Itoa(len(a.usedTables)))
	a.note("steps", bucket(len(a.steps)))
	a.note("shape", bucket(len(query.nouns)), bucket(len(query.aggregates)), strconv.FormatBool(len(query.order) > 0),
		strconv.FormatBool(query.isListing))
	a.note("opening", a.wordClasses[0], a.getClassAt(1), bucket(min(len(query.nouns), 1)),
		bucket(min(len(query.aggregates), 1)))
	form := selectIf(query.isListing, "listing", selectIf(len(query.nouns) > 0, "groups", "totals")) +
		selectIf(query.limit > 0, "Limit", "")
	for _, cue := range lists.AppendUnique(nil,
		lists.Map(a.words, func(word words.Word) string { return word.Text })...) {
		if shapeCues[cue] {
			a.note("shapeCue", cue, form)
		}
	}
	a.isGuess = a.isGuess || a.isAmbiguous(query)
	for i, noun := range query.nouns {
		if table := noun.getTable(); i > 0 && table != nil && query.nouns[0].getTable() != nil {
			a.note("outputTables", a.classifyRelation(query.nouns[0].getTable(), table))
		}
		if query.isPinned(noun) {
			a.note("constantOutput")
		}
		if !query.isListing {
			a.note("grouping", noun.getClass(), selectIf(len(query.nouns) == 1, "alone", "several"))
		}
	}
	for _, clause := range a.listByRole(mentionRole) {
		a.noteMention(query, clause)
	}
	for _, table := range a.usedTables {
		if !slices.ContainsFunc(a.tableMentions, func(tag *item) bool { return tag.getTable() == table }) {
			a.note("unmentionedTable")
		}
	}
}

// noteMention scores whether the reading uses what a mention names. It rejects one that drops a metric or a breakdown.
func (a *assembler) noteMention(query *query, clause *item) {
	isUsed := slices.Contains(a.usedTables, clause.getTable())
	if column := clause.value.getColumn(); column != nil {
		isUsed = slices.Contains(a.usedColumns, column) ||
			column.Edge != nil && slices.Contains(a.usedTables, column.Edge.To)
	} else if clause.value.kind == metricValue && !clause.value.metric.Nature.Counts() {
		isUsed = slices.Contains(a.facets[structureFacet], clause.value.metric.Def.Name) ||
			isUsed && !slices.ContainsFunc(query.aggregates, func(v *value) bool {
				return v.getTable() == clause.getTable() && v.getCounted() == nil
			})
	}
	if !isUsed && clause.isExact &&
		(clause.category == "Metric" || clause.category == "Field" &&
			a.hasWord(clause.start-1, clause.start, "by", "per") && !a.hasPassiveBefore(clause.start-1)) {
		a.reject()
	}
	if column := clause.value.getColumn(); column != nil && a.personal[column] && !clause.isFuzzy {
		a.useColumn(column)
	}
	a.isSimple, a.idleMentionCount = a.isSimple && isUsed, a.idleMentionCount+selectIf(isUsed, 0, 1)
	a.note("mention", clause.getClass(), strconv.FormatBool(isUsed))
	a.note("mention", clause.category, strconv.FormatBool(isUsed))
}

// noteSkips adds features for the words that the reading leaves unexplained. In a curated catalog, an unknown word is
// more likely to name something that the catalog lacks.
func (a *assembler) noteSkips(skipped []int) {
	kind := selectIf(a.isCurated(), "curated", "bare")
	a.note("catalog", kind)
	isLiteral := lists.All(skipped, a.isFunctionWord) && lists.All(a.clauses, func(c *item) bool { return !c.isFuzzy })
	a.isSimple = a.isSimple && !slices.ContainsFunc(a.clauses, func(c *item) bool { return c.isFuzzy }) &&
		lists.All(skipped, a.isNeutralWord)
	if a.class = kind + selectIf(isLiteral, "Literal", ""); isLiteral {
		a.note("literal", kind, strconv.Itoa(min(len(a.clauses), 5)))
	}
	for _, index := range skipped {
		a.isGuess = a.isGuess || a.isSignificantSkip(index) || a.isFollowUp && !a.isSkippableInFollowUp(index)
		switch class := a.wordClasses[index]; {
		case strings.HasPrefix(class, "UNKNOWN"):
			position := selectIf(a.isNameAt(index+1), "modifier",
				selectIf(index+1 == len(a.words) || a.isBoundary(index+1), "final", "inner"))
			a.note("unknown", kind)
			a.note("unknown", kind, selectIf(class == "UNKNOWN" || class == "UNKNOWNs", "noun", "verb"), position)
		case a.nameStrengths[index] >= 2 && !a.isFunctionWord(index):
			a.note("unusedName", kind, a.nameKinds[index])
		case !a.isFunctionWord(index):
			a.note("unusedWord", kind, selectIf(class == "VERB", "verb", "other"))
		}
	}
}

// isNeutralWord reports whether skipping the word at an index cannot change what is asked. A verb is neutral where
// "we" is its subject, or where a condition completes it.
func (a *assembler) isNeutralWord(index int) bool {
	word := a.words[index].Text
	if a.wordClasses[index] == "VERB" {
		isCompleted := slices.ContainsFunc(a.listByRole(filterRole, rankRole), func(c *item) bool {
			return c.start > index && c.start <= index+3
		})
		return a.hasWord(index-2, index, "we") ||
			isCompleted && !a.hasWord(index-1, index, "on", "of", "for", "in", "from", "by")
	}
	return a.vocabulary.isIn("light", word) && !strings.HasPrefix(word, "value") && word != "called" ||
		a.vocabulary.isIn("neutral", word) && !a.isValue[index]
}
