package english

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// mandatoryCategories are those whose words no reading may skip, unless they are also function words.
var mandatoryCategories = words.NewSet(`Number Bound Ordinal Hour Period Literal Predicate not comparator comparative superlative aggregate
	sort direction share growth cumulative rolling trend periodic numeral versus ratio multiple match than why`)

// classifyWords gives each word a class for context features, and says whether and at what cost it may be skipped.
// Only general English is named in a feature, so the weights know no catalog's vocabulary.
func (q *question) classifyWords() {
	count := len(q.words)
	q.wordClasses, q.isMandatory, q.skipScores = make([]string, count), make([]bool, count), make([]score, count)
	tagCategories := make([]string, count)
	for _, tags := range q.chart {
		for _, tag := range tags {
			isKeywordPhrase := tag.rule == "keyword" && tag.end > tag.start+1 ||
				tag.category == "Predicate" && !tag.isExact
			for index := tag.start; index < tag.end && mandatoryCategories[tag.category] && !isKeywordPhrase; index++ {
				if q.isMandatory[index] = true; tag.rule != "keyword" {
					tagCategories[index] = tag.category
				}
			}
		}
	}
	for index := range q.words {
		q.isMandatory[index] = q.isMarkedWord(index) || q.isHeadWord(index) ||
			q.isMandatory[index] && !q.isFunctionWord(index) && !q.isIncidentalValue(index, tagCategories[index])
		q.wordClasses[index] = q.classifyWord(index, tagCategories[index])
	}
	for index := range q.words {
		q.addSkipFeatures(index)
	}
}

// isIncidentalValue reports whether a word with a mandatory tag may be a verb or a noun that only looks like that tag.
func (q *question) isIncidentalValue(index int, tagCategory string) bool {
	word := q.words[index]
	isVerb := q.vocabulary.isVerb(word) && tagCategory == "" ||
		q.isValue[index] && q.vocabulary.isIn("verb", word.Text) && !words.IsPast(word.Text)
	// In "club members", a plural after a name is the head of its phrase, even if some column has it as a value.
	return isVerb ||
		tagCategory == "Literal" && word.IsPlural() && !q.isCapitalized(index) && index > 0 &&
			q.nameStrengths[index-1] == 3
}

// isMarkedWord reports whether a word's form or meaning shows that it restricts the question.
func (q *question) isMarkedWord(index int) bool {
	word, strength := q.words[index], q.nameStrengths[index]
	isProperNoun := q.isCapitalized(index) && strength == 0 && !q.vocabulary.known[word.Text]
	hasInnerCapital := q.isCaseSignificant && strength < 2 && len(word.Raw) > 2 && !word.IsCapitals() &&
		word.Raw[1:] != strings.ToLower(word.Raw[1:])
	isRestrictive := q.vocabulary.isIn("restrictive", word.Text) ||
		strings.HasPrefix(word.Text, "un") && words.IsPast(word.Text)
	return word.Quoted || isProperNoun || hasInnerCapital || isRestrictive && strength < 3 ||
		strings.ContainsAny(word.Text, "0123456789") || word.Text == "instead" && q.hasWord(index+1, index+2, "of")
}

// isHeadWord reports whether a word says what the question is about: a metric's name, an unknown word where a breakdown
// belongs, or an opening "how many".
func (q *question) isHeadWord(index int) bool {
	word, strength, kind := q.words[index], q.nameStrengths[index], q.nameKinds[index]
	isMetric := strength == 3 && (kind == "metric" || kind == "personal")
	isBreakdown := strength < 2 && q.hasWord(index-1, index, "by", "per", "each") && !q.isNameAt(index+1) &&
		!q.hasPassiveBefore(index-1)
	isCount := word.Text == "many" && q.hasWord(index-1, index, "how") ||
		word.Text == "number" && q.hasWord(index+1, index+2, "of")
	return (isMetric || isBreakdown) && !q.isFunctionWord(index) && !q.vocabulary.isVerb(word) ||
		isCount && index < 5 ||
		q.isMainVerb(index)
}

// isMainVerb reports whether "need" or "like" follows a noun, where it is the question's own verb and no courtesy.
func (q *question) isMainVerb(index int) bool {
	next := index + 1
	return q.vocabulary.isIn("asking", q.words[index].Text) && index > 0 && q.nameStrengths[index-1] == 3 &&
		q.nameKinds[index-1] != "field" && !q.isBoundary(index) && !q.isNameAt(next) &&
		(next == len(q.words) || !q.words[next].Quoted && !q.isCapitalized(next))
}

func (q *question) isNameAt(index int) bool {
	return index < len(q.words) && !q.isBoundary(index) && (q.nameStrengths[index] > 1 || q.isValue[index])
}

// hasPassiveBefore reports whether the word at an index follows a participle, as "by" does in "written by".
func (q *question) hasPassiveBefore(index int) bool {
	return index > 0 && q.words[index].Text == "by" && words.IsPast(q.words[index-1].Text) &&
		q.nameStrengths[index-1] < 3
}

func (q *question) classifyWord(index int, tagCategory string) string {
	switch word := q.words[index]; {
	case q.isFunctionWord(index) && !word.Quoted &&
		(q.nameStrengths[index] < 3 || q.vocabulary.isIn("light", word.Text)):
		return word.Text
	case tagCategory != "":
		return tagCategory
	case q.nameStrengths[index] >= 2:
		return strings.ToUpper(q.nameKinds[index])
	case q.vocabulary.isVerb(word) && q.vocabulary.keywords[word.Text] == nil:
		return "VERB"
	case q.vocabulary.known[word.Text]:
		return word.Text
	case words.IsPast(word.Text):
		return "UNKNOWNed"
	case strings.HasSuffix(word.Text, "ing"):
		return "UNKNOWNing"
	case strings.HasSuffix(word.Text, "ly"):
		return "UNKNOWNly"
	}
	return selectIf(q.words[index].IsPlural(), "UNKNOWNs", "UNKNOWN")
}

func (q *question) addSkipFeatures(index int) {
	s, class := &q.skipScores[index], q.wordClasses[index]
	q.addFeature(s, "skip", class)
	if q.isValue[index] {
		q.addFeature(s, "skipValue", q.getClassBefore(index))
		q.addFeature(s, "skipValue")
	}
	switch isFunction := q.isFunctionWord(index); {
	case q.nameStrengths[index] > 0:
		strength := strconv.Itoa(q.nameStrengths[index])
		q.addFeature(s, "skipName", strength,
			selectIf(isFunction, "function", selectIf(q.vocabulary.isVerb(q.words[index]), "verb", "other")))
		q.addFeature(s, "skipName", strength, q.nameKinds[index])
	case !isFunction && class != "VERB":
		q.addFeature(s, "skipUnknown")
	}
	if strings.HasPrefix(class, "UNKNOWN") || class == "VERB" || q.nameStrengths[index] >= 2 {
		q.addFeature(s, "skipAfter", class, q.getClassBefore(index))
		q.addFeature(s, "skipBefore", class, q.getClassAt(index+1))
	}
}

// getClassBefore returns the class of the word before an index, or the punctuation between them.
func (q *question) getClassBefore(index int) string {
	switch {
	case index <= 0:
		return "START"
	case q.isBoundary(index):
		return string(q.words[index].Gap)
	}
	return q.wordClasses[index-1]
}

// getClassAt returns the class of the word at an index, or the punctuation before it.
func (q *question) getClassAt(index int) string {
	switch {
	case index >= len(q.words):
		return "END"
	case q.isBoundary(index):
		return string(q.words[index].Gap)
	}
	return q.wordClasses[index]
}
