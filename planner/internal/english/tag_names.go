package english

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// matchQuality says how a word relates to a token of a name. Lower is better.
type matchQuality uint8

const (
	exactMatch matchQuality = iota
	abbreviationMatch
	rootMatch
	synonymMatch
	initialMatch
	noMatch
)

var matchQualityNames = [...]string{"exact", "abbreviation", "root", "synonym", "initial"}

const (
	maxNameLength = 12 // in tokens
	// maxPostings bounds the names that one token recalls, where a catalog repeats a column in very many tables.
	maxPostings = 200
)

// A tokenMatch says that one word, or two that are written as one in the catalog, stand for a token.
type tokenMatch struct {
	quality   matchQuality
	wordCount int
}

// matchTokens returns the tokens that the word at an index may stand for.
func (q *question) matchTokens(index int) map[string]tokenMatch {
	word, matches := q.words[index], map[string]tokenMatch{}
	add := func(token string, quality matchQuality, wordCount int) {
		if old, exists := matches[token]; q.namesByToken[token] != nil && (!exists || quality < old.quality) {
			matches[token] = tokenMatch{quality, wordCount}
		}
	}
	add(word.Stem, exactMatch, 1)
	add(word.Text, exactMatch, 1)
	if index+1 < len(q.words) {
		add(word.Text+q.words[index+1].Stem, exactMatch, 2)
	}
	if paraphrase := q.vocabulary.paraphrases[words.Phrase(q.words[index:min(index+2,
		len(q.words))])]; paraphrase != "" {
		for _, token := range q.tokensByRoot[words.Root(paraphrase)] {
			add(token, abbreviationMatch, 2)
		}
	}
	if index+2 < len(q.words) {
		add(word.Text[:1]+q.words[index+1].Text[:1]+q.words[index+2].Text[:1], abbreviationMatch, 3)
	}
	if q.vocabulary.isIn("light", word.Text) || word.IsDigits() {
		return matches
	}
	for _, token := range q.tokensByRoot[words.Root(word.Stem)] {
		add(token, rootMatch, 1)
	}
	for length := 3; length < len(word.Stem); length++ {
		if prefix := word.Stem[:length]; !q.vocabulary.isWord(prefix) {
			add(prefix, abbreviationMatch, 1)
		}
		if root := words.Root(word.Stem); length >= 4 && length >= len(root)-2 { // "directed" and "director"
			for _, suffix := range []string{"or", "ance", "ence", "ation", "ant", "ent", "ity"} {
				add(word.Stem[:length]+suffix, rootMatch, 1)
				add(root+suffix, rootMatch, 1)
			}
		}
	}
	for _, synonym := range slices.Concat(q.vocabulary.synonyms[word.Stem],
		q.vocabulary.synonyms[words.Root(word.Stem)]) {
		add(synonym, synonymMatch, 1)
	}
	if skeleton := word.Stem[:1] + strings.Map(dropVowel, word.Stem[1:]); len(skeleton) >= 3 {
		add(skeleton, abbreviationMatch, 1)
	}
	if slices.Contains([]string{"first", "last", "middle", "birth"}, word.Stem) ||
		q.hasWord(index+1, index+2, "id", "ids", "name", "names") && !q.vocabulary.known[word.Text] {
		add(word.Stem[:1], initialMatch, 1)
	}
	return matches
}

func dropVowel(letter rune) rune { return selectIf(strings.ContainsRune("aeiou", letter), -1, letter) }

// A nameMatch aligns a range of words with some tokens of a name.
type nameMatch struct {
	*name
	start, end  int
	used        uint // a bit for each matched token
	quality     matchQuality
	isReordered bool
	hasGap      bool
}

// tagNames adds a tag for each range of words that matches all or part of a name.
func (q *question) tagNames() {
	var matches []nameMatch
	for start := range q.words {
		var recalled []*name
		for _, token := range slices.Sorted(maps.Keys(q.tokenMatches[start])) {
			postings := q.namesByToken[token]
			recalled = lists.AppendUnique(recalled, postings[:min(len(postings), maxPostings)]...)
		}
		for _, entry := range recalled {
			matches = q.appendAlignments(matches, entry, start)
		}
	}
	q.nameMatches = matches
	coverages := lists.Map(matches, q.classifyCoverage)
	var complete []nameMatch
	for i, match := range matches {
		if isComplete(coverages[i]) && match.quality <= abbreviationMatch {
			complete = append(complete, match)
		}
	}
	for i, match := range matches {
		q.addNameTag(match, coverages[i], complete)
	}
}

// appendAlignments appends each prefix of the greedy alignment of a name with the words from start.
func (q *question) appendAlignments(matches []nameMatch, entry *name, start int) []nameMatch {
	match, previous, gapLength := nameMatch{name: entry, start: start}, -1, 0
	for index := start; index < len(q.words) && gapLength <= 2 && (index == start || !q.isBoundary(index)); {
		best, bestMatch := -1, tokenMatch{quality: noMatch}
		for i, token := range entry.tokens {
			if found, exists := q.tokenMatches[index][token]; exists && match.used&(1<<i) == 0 &&
				found.quality < bestMatch.quality {
				best, bestMatch = i, found
			}
		}
		if best < 0 {
			if !q.vocabulary.isIn("light", q.words[index].Text) || q.words[index].Text == "by" {
				break
			}
			index, gapLength = index+1, gapLength+1
			continue
		}
		index += bestMatch.wordCount
		match.end, match.used, match.quality = index, match.used|1<<best, max(match.quality, bestMatch.quality)
		match.isReordered, match.hasGap = match.isReordered || best < previous, match.hasGap || gapLength > 0
		previous, gapLength = best, 0
		if q.hasContent(match) {
			matches = append(matches, match)
		}
	}
	return matches
}

// hasContent reports whether a match has more than stopwords, and more than an initial without its continuation.
func (q *question) hasContent(match nameMatch) bool {
	if match.quality == initialMatch && match.end == match.start+1 { // "first and last name"
		return match.end+1 < len(q.words) && (q.words[match.end].Text == "and" || q.isBoundary(match.end)) &&
			len(match.tokens) > 1
	}
	for i, token := range match.tokens {
		if match.used&(1<<i) != 0 && !q.vocabulary.isIn("stopword", token) && len(token) > 1 {
			return true
		}
	}
	return false
}

// The classes of tokens that a match omits, from the least to the most significant.
var coverageNames = [...]string{"full", "table", "keyword", "generic", "nearby", "elsewhere", "content", "contents"}

func isComplete(coverage string) bool { return coverage == "full" || coverage == "table" }

// classifyCoverage returns the class of the most significant token that a match omits.
func (q *question) classifyCoverage(match nameMatch) string {
	worst := 0
	for i, token := range match.tokens {
		if match.used&(1<<i) != 0 || q.vocabulary.isIn("stopword", token) {
			continue
		}
		distance := q.findTokenDistance(token, match.start, match.end)
		class := 6
		switch {
		case isTableToken(match.context, token):
			class = 1
		case q.vocabulary.isIn("keyword", token):
			class = 2
		case distance <= 3:
			class = 4
		case q.vocabulary.isIn("generic", token):
			class = 3
		case distance < len(q.words):
			class = 5
		case worst >= 6:
			class = 7
		}
		worst = max(worst, class)
	}
	return coverageNames[worst]
}

func isTableToken(context words.Set, token string) bool {
	for other := range context {
		if strings.HasPrefix(other, token) ||
			len(token) > 2 && other[0] == token[0] && strings.Map(dropVowel, other) == token {
			return true
		}
	}
	return false
}

// findTokenDistance returns how far outside a range the nearest word for a token is, or the question's length.
func (q *question) findTokenDistance(token string, start, end int) int {
	distance := len(q.words)
	for index, matches := range q.tokenMatches {
		if match, exists := matches[token]; exists && match.quality != synonymMatch && (index < start || index >= end) {
			distance = min(distance, max(start-index, index-end+1))
		}
	}
	return distance
}

// isNameWordInQuestion reports whether the question has a form of a distinctive word of a name.
func (q *question) isNameWordInQuestion(word words.Word) bool {
	return !q.vocabulary.isIn("generic", word.Stem) && !q.vocabulary.isIn("stopword", word.Stem) &&
		q.findTokenDistance(word.Stem, 0, 0) < len(q.words)
}

func (m nameMatch) getCategory() string {
	switch {
	case m.term != nil:
		return "Predicate"
	case m.target.kind == entityValue:
		return "Entity"
	case m.target.kind == metricValue:
		return "Metric"
	}
	return "Field"
}

// addNameTag tags a match, unless a better sense rules it out. complete holds the question's matches of whole names.
func (q *question) addNameTag(match nameMatch, coverage string, complete []nameMatch) {
	category, isExact := match.getCategory(), isComplete(coverage) && match.quality <= abbreviationMatch
	if q.isWeakMatch(match, coverage, isExact) || q.isShadowedMatch(match, coverage, isExact, complete) {
		return
	}
	m, kind := meaning{value: match.target}, "term"
	if match.term != nil {
		m.predicate = &predicate{kind: termPredicate, term: match.term}
	} else {
		kind = selectIf(match.target.edge != nil, "role", valueKindNames[match.target.kind])
	}
	rivals, counter := listRivalCategories(match, isExact, complete)
	if counter != nil {
		counted := *match.target
		counted.metric, m.value = counter, &counted
	}
	if kind == "entity" && strings.HasPrefix(coverage, "content") && slices.Contains(rivals, "Entity") &&
		q.isCurated() {
		return
	}
	tag := q.addTag(category, match.start, match.end, m, "name")
	tag.isFuzzy = !isExact && (match.quality > exactMatch || coverage != "keyword" && coverage != "generic")
	tag.isExact = isExact
	tag.isShadowed = category == "Field" && (slices.Contains(rivals, "Entity") || slices.Contains(rivals, "Metric"))
	quality := matchQualityNames[match.quality]
	q.addFeature(&tag.score, "name", kind, coverage)
	q.addFeature(&tag.score, "name", kind, quality)
	q.addFeature(&tag.score, "name", coverage, quality)
	for _, rival := range rivals {
		q.addFeature(&tag.score, "rival", kind, selectIf(isExact, "exact", "partial"), rival)
	}
	q.addNameShapeFeatures(tag, match, kind, coverage)
	q.recordNameStrength(match, kind, coverage, isExact)
	if category == "Entity" && slices.Contains([]string{"full", "generic", "nearby"}, coverage) ||
		category == "Metric" && isExact {
		q.tableMentions = append(q.tableMentions, tag)
	}
}

// recordNameStrength raises the name strength of each word of a match to that of the match.
func (q *question) recordNameStrength(match nameMatch, kind, coverage string, isExact bool) {
	isClose := match.quality <= rootMatch && !strings.HasPrefix(coverage, "content")
	strength := selectIf(isExact, 3, selectIf(isClose, 2, 1))
	if match.target != nil && q.personal[match.target.getColumn()] {
		kind = "personal"
	}
	for index := match.start; index < match.end; index++ {
		if strength > q.nameStrengths[index] {
			q.nameStrengths[index], q.nameKinds[index] = strength, kind
		}
	}
}

// listRivalCategories returns the categories of the whole names that cover a match. A metric that counts the entity of
// the same name is no rival, and is returned as counter.
func listRivalCategories(match nameMatch, isExact bool, complete []nameMatch) (rivals []string, counter *model.Metric) {
	for _, other := range complete {
		switch {
		case other.name == match.name || other.start > match.start || other.end < match.end:
		case !other.hasSameRange(match):
			rivals = lists.AppendUnique(rivals, "longer"+other.getCategory())
		case isExact && match.getCategory() == "Entity" && other.getCategory() == "Metric" &&
			other.target.metric.Nature.Counts():
			counter = other.target.metric
		default:
			rivals = lists.AppendUnique(rivals, other.getCategory())
		}
	}
	return rivals, counter
}

func (m nameMatch) hasSameRange(other nameMatch) bool {
	return m.start == other.start && m.end == other.end
}

// isWeakMatch reports whether a match starts or ends with a light word, or omits too much of its name.
func (q *question) isWeakMatch(match nameMatch, coverage string, isExact bool) bool {
	first := q.words[match.start].Text
	if q.vocabulary.isIn("light", first) && !slices.Contains([]string{"id", "value", "values"}, first) &&
		(!isExact || first == "is" || first == "has") || q.hasWord(match.end-1, match.end, "is", "has") {
		return true
	}
	needsAllTokens := match.term != nil || match.target.field.Part != nil
	// In "jobs that are open", other words separate those of the term.
	isSplitTerm := match.term != nil && match.used&1 != 0 && (coverage == "nearby" || coverage == "elsewhere")
	return needsAllTokens && !isComplete(coverage) && !isSplitTerm ||
		match.quality == synonymMatch && strings.HasPrefix(coverage, "content")
}

// isShadowedMatch reports whether another sense of the same words rules a match out.
func (q *question) isShadowedMatch(match nameMatch, coverage string, isExact bool, complete []nameMatch) bool {
	senses := q.vocabulary.keywords[words.Phrase(q.words[match.start:match.end])]
	if match.end > match.start+1 &&
		slices.ContainsFunc(senses, func(sense keyword) bool { return sense.category == "trend" }) {
		return true
	}
	sameRange := lists.Filter(complete, match.hasSameRange)
	switch category := match.getCategory(); {
	case category == "Metric":
		asksForMoney := q.hasWord(0, match.start, "much") && q.hasWord(match.start, match.end, "sell", "sold")
		return asksForMoney && !isExact && !match.target.metric.Money && q.findIncomeMetric() != nil ||
			q.isRedundantMetric(match, isExact)
	case category == "Field" && match.target.field.Part != nil:
		isValue := q.hasWord(match.start, match.end, "weekday", "weekdays") &&
			q.hasWord(0, len(q.words), "weekend", "weekends")
		return isValue || slices.ContainsFunc(sameRange, func(other nameMatch) bool {
			return other.target != nil && other.target.getColumn() != nil
		})
	case category == "Field":
		return q.isShadowedField(match, coverage, sameRange)
	}
	return false
}

// isShadowedField reports whether a better sense rules a column out: a metric beats a flag or a part of a column's
// name, and a unit of time beats a calendar table's column, which would merge the same month of different years.
func (q *question) isShadowedField(match nameMatch, coverage string, sameRange []nameMatch) bool {
	column := match.target.getColumn()
	if _, length := calendar.ReadGrain(q.words[match.start:]); length == match.end-match.start &&
		q.calendarTables[column.Table] {
		return true
	}
	if match.end == match.start+1 && q.hasWord(match.start, match.end, "first", "last") && !isComplete(coverage) &&
		coverage != "nearby" {
		return true
	}
	// "members" is no member_since
	if column.IsDate() && q.words[match.end-1].IsPlural() && strings.HasPrefix(coverage, "content") && match.used == 1 {
		return true
	}
	if q.personal[column] && q.hasWord(match.start, match.end, "number", "numbers") && match.end == match.start+1 {
		return true
	}
	if column.Edge != nil && column.Edge.To.Label != nil && q.isCurated() && !isComplete(coverage) &&
		slices.ContainsFunc(sameRange, func(other nameMatch) bool {
			return other.getCategory() == "Entity" && other.target.table == column.Edge.To
		}) {
		return true
	}
	if match.isSynonym && column == column.Table.Naming() && isComplete(coverage) { // the entity has this synonym too
		return true
	}
	return (column.IsBoolean() || strings.HasPrefix(coverage, "content")) &&
		slices.ContainsFunc(sameRange, func(other nameMatch) bool {
			return other.getCategory() == "Metric" && other.target.metric.Of != column
		})
}

// isRedundantMetric reports whether the words of a match read as well through the table that the metric counts, or
// the column that it aggregates.
func (q *question) isRedundantMetric(match nameMatch, isExact bool) bool {
	metric := match.target.metric
	return slices.ContainsFunc(q.nameMatches, func(other nameMatch) bool {
		if other.start != match.start || other.end != match.end || other.target == nil ||
			other.quality > match.quality {
			return false
		}
		if other.target.kind == entityValue && other.target.edge == nil {
			isRowCount := metric.Table == other.target.table && metric.Operand == "*" && metric.Condition == nil
			return metric.Nature.Counts() && (isRowCount || isExact && q.classifyCoverage(other) == "full")
		}
		return !isExact && metric.Condition == nil && metric.Of != nil && metric.Of == other.target.getColumn() &&
			metric.Nature != model.Ratio
	})
}

func (q *question) addNameShapeFeatures(tag *item, match nameMatch, kind, coverage string) {
	for range bits.OnesCount(match.used) - 1 {
		q.addFeature(&tag.score, "name", "extraToken", kind)
	}
	flags := map[string]bool{
		"reordered": match.isReordered, "gap": match.hasGap, "synonym": match.isSynonym,
		"headless": match.used&(1<<(len(match.tokens)-1)) == 0 && !isComplete(coverage),
		"quoted":   q.words[match.start].Quoted, "capital": q.isCapitalized(match.start),
	}
	for _, flag := range []string{"reordered", "gap", "synonym", "headless", "quoted", "capital"} {
		if flags[flag] {
			q.addFeature(&tag.score, "name", flag, kind)
		}
	}
	if first := q.words[match.start]; match.end == match.start+1 && q.vocabulary.known[first.Text] {
		q.addFeature(&tag.score, "nameWord", first.Text, selectIf(coverage == "full", "full", "partial"))
	}
}

// addTableFeatures scores how well the tables that the question mentions support reading a tag from a table.
func (q *question) addTableFeatures(tag *item, kind string, table *model.Table) {
	var before, after *item
	nearest := "none"
	for _, mention := range q.tableMentions {
		relation := q.classifyRelation(mention.getTable(), table)
		switch {
		case mention.start >= tag.start && mention.start < tag.end && relation != "same":
			continue
		case mention.start >= tag.end &&
			(after == nil || mention.start < after.start || mention.start == after.start && relation == "same"):
			after = mention
		case mention.end <= tag.start &&
			(before == nil || mention.end > before.end || mention.end == before.end && relation == "same"):
			before = mention
		}
		if nearest == "none" || slices.Index(relationNames, relation) < slices.Index(relationNames, nearest) {
			nearest = relation
		}
	}
	q.addFeature(&tag.score, "table", kind, "any", nearest)
	if before != nil {
		isNear := selectIf(tag.start-before.end <= 3, "near", "far")
		q.addFeature(&tag.score, "table", kind, "before", isNear, q.classifyRelation(before.getTable(), table))
	}
	if after != nil {
		link := cmp.Or(selectIf(q.hasWord(tag.end, after.start, "of", "for"), "of", ""), "other")
		q.addFeature(&tag.score, "table", kind, "after", link, q.classifyRelation(after.getTable(), table))
	}
}

var relationNames = []string{"same", "parent", "child", "ancestor", "descendant", "linked", "unlinked"}

// classifyRelation returns what the table to is to the table from.
func (p *Parser) classifyRelation(from, to *model.Table) string {
	references := func(a, b *model.Table) bool {
		return slices.ContainsFunc(a.Edges, func(edge *model.Edge) bool { return edge.To == b })
	}
	switch {
	case from == to:
		return "same"
	case references(from, to):
		return "parent"
	case references(to, from):
		return "child"
	case from.Reaches(to):
		return "ancestor"
	case to.Reaches(from):
		return "descendant"
	case slices.ContainsFunc(p.incoming[from], func(edge *model.Edge) bool { return edge.From.Reaches(to) }):
		return "linked"
	}
	return "unlinked"
}
