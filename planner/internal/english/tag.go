package english

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// buildLattice tags every range of words with every meaning that it could have.
func (q *question) buildLattice() error {
	count := len(q.words)
	q.chart, q.tokenMatches = make([][]*item, count+1), make([]map[string]tokenMatch, count)
	q.nameStrengths, q.nameKinds, q.isValue = make([]int, count), make([]string, count), make([]bool, count)
	q.tableMentions = nil
	for index := range q.words {
		if noun, isSuffixed := strings.CutSuffix(q.words[index].Stem, "wise"); isSuffixed &&
			q.namesByToken[noun] != nil {
			q.words[index].Stem = noun
		}
		q.tokenMatches[index] = q.matchTokens(index)
	}
	q.tagNames()
	for _, tags := range q.chart {
		for _, tag := range tags {
			if tag.category == "Field" && tag.value.getColumn() != nil {
				q.addTableFeatures(tag, "field", tag.getTable())
			}
		}
	}
	if err := q.tagValues(); err != nil {
		return err
	}
	if err := cmp.Or(q.findYesNoColumns(), q.findSmallTables()); err != nil {
		return err
	}
	q.removeShadowedValues()
	for start := range q.words {
		q.tagKeywords(start)
		q.tagNumber(start)
		q.tagPeople(start)
		q.tagNegatedFlag(start)
		q.tagTime(start)
		q.tagText(start)
	}
	if q.earlier != nil {
		q.tagFollowUpIdioms()
	}
	q.removeTagsInFillers()
	return nil
}

// removeTagsInFillers deletes the period in "for tomorrow's meeting" and the growth in "add up to".
func (q *question) removeTagsInFillers() {
	for _, filler := range lists.Filter(slices.Concat(q.chart...),
		func(tag *item) bool { return tag.category == "filler" }) {
		for start := filler.start + 1; start < filler.end; start++ {
			q.chart[start] = slices.DeleteFunc(q.chart[start], func(tag *item) bool {
				return tag.category == "Period" && tag.end < filler.end ||
					tag.category == "growth" && tag.end <= filler.end
			})
		}
	}
}

// removeShadowedValues lets a filtered metric such as "cancelled orders" beat the value "Cancelled" inside its name.
func (q *question) removeShadowedValues() {
	for _, mention := range q.tableMentions {
		if metric := mention.value.metric; mention.category == "Metric" && metric.Condition != nil &&
			mention.end > mention.start+1 && q.Unconditioned(metric) != nil {
			for start := mention.start; start < mention.end; start++ {
				q.chart[start] = slices.DeleteFunc(q.chart[start], func(tag *item) bool {
					return tag.category == "Literal" && tag.end <= mention.end && tag.getTable() == metric.Table &&
						!q.hasWord(tag.end, tag.end+1, "or", "and", "vs") &&
						!q.hasWord(tag.start-1, tag.start, "or", "and", "vs")
				})
			}
		}
	}
}

// correctTypos replaces each word that nothing explains with the one known word that is an edit away. It reports
// whether it changed any. Data values are never targets: Iceland must not become Ireland.
func (q *question) correctTypos() (isChanged bool) {
	for index, word := range q.words {
		if len(word.Text) < 5 || word.Quoted || q.isCapitalized(index) || q.isValue[index] ||
			q.nameStrengths[index] > 0 ||
			q.isTagged(index) || q.vocabulary.known[word.Text] || q.vocabulary.known[word.Stem] ||
			q.vocabulary.isVerb(word) ||
			q.vocabulary.isIn("common", word.Stem) || q.vocabulary.isIn("common", word.Text) {
			continue
		}
		var corrections []string
		for _, candidates := range []func(func(string) bool){
			maps.Keys(q.namesByToken), maps.Keys(q.vocabulary.keywords),
		} {
			for candidate := range candidates {
				if len(candidate) >= 5 && candidate[0] == word.Text[0] && !strings.Contains(candidate, " ") &&
					(words.Within(word.Stem, candidate, 1) || words.Within(word.Text, candidate, 1)) {
					corrections = lists.AppendUnique(corrections, words.Stem(candidate))
				}
			}
		}
		if len(corrections) == 1 {
			q.words[index].Text, q.words[index].Stem = corrections[0]+selectIf(word.IsPlural(), "s", ""), corrections[0]
			isChanged = true
		}
	}
	return isChanged
}

func (q *question) isTagged(index int) bool {
	return slices.ContainsFunc(q.chart[:index+1], func(tags []*item) bool {
		return slices.ContainsFunc(tags, func(tag *item) bool {
			return tag.end > index && tag.isLeaf && tag.category != "Text"
		})
	})
}

func (q *question) tagKeywords(start int) {
	if q.hasWord(start, start+1, "but") &&
		q.hasWord(start-4, start, "all", "any", "every", "everything", "everyone", "anywhere") {
		q.addTag("not", start, start+1, meaning{argument: "except"}, "keyword")
	}
	if q.earlier != nil && q.hasWord(start, start+1, "each") && start+1 == len(q.words) {
		q.addTag("anaphor", start, start+1, meaning{}, "keyword")
	}
	if q.hasWord(start+1, start+2, "wide") {
		q.addTag("overall", start, start+2, meaning{}, "keyword")
	}
	for end := start + 1; end <= min(start+maxKeywordLength, len(q.words)) && !q.words[end-1].Quoted; end++ {
		phrase := words.Phrase(q.words[start:end])
		for _, sense := range q.vocabulary.keywords[phrase] {
			if end == start+1 && !q.canBeKeyword(sense, start) {
				continue
			}
			tag := q.addTag(sense.category, start, end,
				meaning{argument: sense.argument, quality: sense.quality}, "keyword")
			q.addFeature(&tag.score, "keyword", sense.category, phrase)
			for range end - start - 1 {
				q.addFeature(&tag.score, "keyword", "extraWord")
			}
			if sense.quality != "" {
				q.addFeature(&tag.score, "quality", phrase, sense.quality)
			}
			if sense.category == "quality" {
				q.tagQuality(tag)
			}
		}
		if q.isBoundary(end) {
			break
		}
	}
}

// canBeKeyword rules out "order" as a way to sort where it names a table, and "who" as a relative pronoun.
func (q *question) canBeKeyword(sense keyword, index int) bool {
	switch {
	case q.isValue[index] && q.isCapitalized(index):
		return false
	case sense.category == "sort" && q.nameStrengths[index] >= 2 && q.nameKinds[index] != "field":
		return q.hasWord(index+1, index+2, "by", "alphabetically", "them", "the", "it", "from", "descending",
			"ascending") && !q.hasWord(index+2, index+3, "us") ||
			q.hasWord(index-1, index, "ascending", "descending", "alphabetical", "increasing", "decreasing")
	case sense.category == "growth" && q.words[index].Text == "fall":
		return !q.hasWord(index+1, index+2, "of") || !q.hasWord(index-2, index-1, "in", "during")
	case sense.category == "quality" &&
		(sense.argument == "person" || sense.argument == "date" || sense.argument == "location"):
		return q.isInterrogative(index)
	}
	return true
}

// isInterrogative reports whether "who" or "when" at an index opens a question, and not a relative clause.
func (q *question) isInterrogative(index int) bool {
	return index == 0 || q.isBoundary(index) ||
		q.hasWord(index-1, index, "me", "know", "see", "out", "and", "show", "find")
}

// tagQuality reads "how old" or "where" as the columns that have that quality.
func (q *question) tagQuality(adjective *item) {
	for _, column := range q.listQualityColumns(adjective.argument) {
		tag := q.addTag("Field", adjective.start, adjective.end, meaning{value: newColumn(column)}, "quality")
		q.addFeature(&tag.score, "qualityField", q.words[adjective.start].Text)
		q.addFeature(&tag.score, "qualityField")
		q.addTableFeatures(tag, "field", column.Table)
	}
}

// listQualityColumns returns the columns with a quality in the tables near the mentioned ones.
func (q *question) listQualityColumns(quality string) (columns []*model.Column) {
	tables := q.listTablesByDistance()
	for _, table := range tables[:min(len(tables), nearTableCount)] {
		columns = append(columns,
			lists.Filter(table.Columns, func(column *model.Column) bool { return q.hasQuality(column, quality) })...)
	}
	return columns
}

func (q *question) tagNumber(start int) {
	from := start
	if q.words[start].Text == "$" ||
		q.words[start].Text == "number" && start+1 < len(q.words) && q.words[start+1].IsDigits() {
		from++
	}
	if digits, length := words.Number(q.words[from:]); length > 0 {
		m := meaning{literals: []string{digits}, quality: selectIf(q.words[start].Text == "$", "money", "")}
		tag := q.addTag("Number", start, from+length, m, "number")
		q.addFeature(&tag.score, "number",
			selectIf(isYearNumber(digits), "year", selectIf(q.words[from].Text == "one", "one", "other")))
	} else if match := numberWithSuffix.FindStringSubmatch(q.words[min(from, len(q.words)-1)].Text); match != nil &&
		words.Ordinal(match[0]) == 0 {
		digits, length := words.Number(words.Split(match[1]))
		if length > 0 && match[2] == "+" {
			q.addTag("Bound", start, from+1,
				meaning{predicate: &predicate{op: request.AtLeast, literals: []string{digits}}}, "number")
		} else if length > 0 && slices.ContainsFunc(q.vocabulary.keywords[match[2]],
			func(sense keyword) bool { return sense.category == "unit" }) {
			q.addTag("Number", start, from+1,
				meaning{literals: []string{digits}, quality: words.Stem(match[2])}, "number")
		}
	} else if q.hasWord(start, start+1, "a", "an") && q.hasWord(start+1, start+2, "hour", "minute", "day", "week") &&
		q.hasWord(start-1, start, "over", "under", "than") {
		q.addTag("Number", start, start+2, meaning{literals: []string{"1"}, quality: q.words[start+1].Text}, "number")
	} else if ordinal := words.Ordinal(q.words[start].Text); ordinal > 0 {
		q.addTag("Ordinal", start, start+1, meaning{literals: []string{strconv.Itoa(ordinal)}}, "ordinal")
	}
}

var numberWithSuffix = regexp.MustCompile(`^([\d.]+k??)(\+|[a-z]+)$`)

// tagNegatedFlag reads "unfurnished" as the opposite of a flag or a term named "furnished".
func (q *question) tagNegatedFlag(start int) {
	positive, isNegative := strings.CutPrefix(q.words[start].Text, "un")
	if !isNegative || q.nameStrengths[start] == 3 || !words.IsPast(positive) {
		return
	}
	for _, entry := range q.namesByToken[positive] {
		content := lists.Filter(entry.tokens, func(token string) bool {
			return !q.vocabulary.isIn("stopword", token) && !q.vocabulary.isIn("generic", token) && token != "at"
		})
		child := &predicate{kind: termPredicate, term: entry.term}
		if entry.term == nil {
			child = newComparison(entry.target, request.NotNull)
		}
		if len(content) == 1 && (entry.term != nil || entry.target.getColumn() != nil) {
			q.addTag("Predicate", start, start+1,
				meaning{predicate: &predicate{kind: notPredicate, children: []*predicate{child}}}, "negated")
		}
	}
}

// tagPeople reads "people" or "who" as each table of persons.
func (q *question) tagPeople(start int) {
	isPronoun := q.hasWord(start, start+1, "who", "whose") && q.isInterrogative(start)
	if !isPronoun && !q.hasWord(start, start+1, "people", "persons", "anyone", "everyone", "users") ||
		q.nameStrengths[start] == 3 {
		return
	}
	var tables []*model.Table
	for _, entry := range slices.Concat(lists.Map(slices.Sorted(maps.Keys(q.vocabulary.classes["person"])),
		func(noun string) []*name { return q.namesByToken[noun] })...) {
		target := entry.target
		if target == nil || len(entry.tokens) > 2 || len(tables) == maxPathCount {
			continue
		}
		isCounter := target.kind == metricValue && target.metric.Nature == model.DistinctCount &&
			q.words[start].Text == "people"
		if isCounter || target.kind == entityValue && target.edge == nil && !slices.Contains(tables, target.table) {
			tag := q.addTag(selectIf(isCounter, "Metric", "Entity"), start, start+1, meaning{value: target}, "person")
			q.addFeature(&tag.score, "person", q.words[start].Text, tag.category)
			q.addTableFeatures(tag, "person", target.getTable())
			tables = append(tables, target.table)
		}
	}
}

func isYearNumber(digits string) bool {
	return len(digits) == 4 && digits >= "1800" && digits <= "2100" && !strings.Contains(digits, ".")
}

var clockTime = regexp.MustCompile(`^(\d\d?)(?: 00)? ?(am|pm)$|^(\d\d?) 00$`)

func (q *question) tagTime(start int) {
	if phrase, length := q.Calendar.Read(q.words[start:], q.today); length > 0 {
		q.addPeriodTag(phrase, start, start+length)
	} else if year, _ := strconv.Atoi(q.words[start].Text); isYearNumber(q.words[start].Text) &&
		strings.HasSuffix(q.words[start].Raw, "s") {
		// "2024's sales"
		q.addPeriodTag(calendar.Phrase{Span: q.Calendar.Period(calendar.Year, calendar.Date(year, time.January, 1))},
			start, start+1)
	}
	if q.hasWord(start, start+1, "that", "same") && q.hasWord(start+1, start+2, "year", "quarter", "month", "period") {
		for _, tags := range slices.Backward(q.chart[:start]) {
			if antecedent := lists.Find(tags,
				func(tag *item) bool { return tag.category == "Period" }); antecedent != nil {
				q.addPeriodTag(antecedent.predicate.period, start, start+2)
				break
			}
		}
	}
	if grain, length := calendar.ReadGrain(q.words[start:]); length > 0 {
		tag := q.addTag("Grain", start, start+length, meaning{value: &value{kind: grainValue, grain: grain}}, "grain")
		q.addFeature(&tag.score, "grain", selectIf(q.nameStrengths[start] == 3, "rival", "alone"))
	}
	if q.hasWord(start, start+1, "noon", "midday") {
		q.addTag("Hour", start, start+1, meaning{literals: []string{"12"}}, "hour")
	}
	for end := start + 1; end <= min(start+3, len(q.words)) && q.words[start].Text[0] <= '9'; end++ {
		if match := clockTime.FindStringSubmatch(words.Phrase(q.words[start:end])); match != nil {
			hour, _ := strconv.Atoi(match[1] + match[3])
			if match[2] != "" {
				hour = hour%12 + selectIf(match[2] == "pm", 12, 0)
			}
			q.addTag("Hour", start, end, meaning{literals: []string{strconv.Itoa(hour)}}, "hour")
		}
	}
}

func (q *question) addPeriodTag(phrase calendar.Phrase, start, end int) {
	tag := q.addTag("Period", start, end,
		meaning{predicate: &predicate{kind: periodPredicate, period: phrase}}, "period")
	q.addFeature(&tag.score, "period",
		selectIf(phrase.Yearless, "yearless", selectIf(q.words[start].IsDigits(), "digits", "words")))
	for range end - start - 1 {
		q.addFeature(&tag.score, "period", "extraWord")
	}
}

// tagText tags what could be the operand of a text match: a quotation, or up to four unusual words.
func (q *question) tagText(start int) {
	for end := start + 1; end <= len(q.words); end++ {
		isMarked := q.isCapitalized(end-1) || q.words[end-1].IsDigits()
		switch {
		case q.isQuotation(start, end):
			tag := q.addTag("Text", start, end,
				meaning{literals: []string{q.getQuotedText(start, end)}, argument: "quoted"}, "text")
			q.addFeature(&tag.score, "text", "quoted")
		case q.words[end-1].Quoted:
		case end-start > 4 || end > start+1 && (!isMarked || q.isBoundary(end-1)) ||
			!isMarked && !q.isUnknown(start) && len(q.words[start].Text) > 1:
			return
		default:
			tag := q.addTag("Text", start, end, meaning{literals: []string{q.getText(start, end)}}, "text")
			q.addFeature(&tag.score, "text", selectIf(isMarked, "capital", "plain"))
		}
	}
}

// reverseOp returns the operator that is true exactly where op is false, for values that are not NULL.
func reverseOp(op request.Op) (request.Op, bool) {
	for _, pair := range [][2]request.Op{
		{request.In, request.NotIn}, {request.Above, request.AtMost}, {request.Below, request.AtLeast},
		{request.IsNull, request.NotNull},
	} {
		if i := slices.Index(pair[:], op); i >= 0 {
			return pair[1-i], true
		}
	}
	return op, false
}
