package english

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

const (
	maxValueLength = 14 // in words
	// nearTableCount is how many tables around the mentioned ones are searched for every phrase. The others are
	// searched only for words that nothing else explains.
	nearTableCount = 32
)

var singleQuotation = regexp.MustCompile("(?:^|[\\s(])(['‘`’][^'‘’`]+['’‘`])(?:$|[^\\pL])")

// markQuotations marks the words inside single quotation marks, which words.Split takes for apostrophes.
func (q *question) markQuotations() {
	for _, match := range singleQuotation.FindAllStringSubmatchIndex(q.text, -1) {
		for i, word := range q.words {
			if int(word.Start) > match[2] && int(word.End) < match[3] {
				q.words[i].Quoted = true
			}
		}
	}
}

const quotationMarks = "\"“”'‘’`"

// isQuotation reports whether a range of words is all that stands between two quotation marks.
func (q *question) isQuotation(start, end int) bool {
	hasMarkBefore := func(index int) bool {
		return index == 0 || index == len(q.words) ||
			strings.ContainsAny(q.text[q.words[index-1].End:q.words[index].Start], quotationMarks)
	}
	for index := start; index < end; index++ {
		if !q.words[index].Quoted || index > start && hasMarkBefore(index) {
			return false
		}
	}
	return hasMarkBefore(start) && hasMarkBefore(end)
}

// getQuotedText returns the text between the quotation marks around a range, with its own punctuation.
func (q *question) getQuotedText(start, end int) string {
	from, to := int(q.words[start].Start), int(q.words[end-1].End)
	if mark := strings.LastIndexAny(q.text[:from], quotationMarks); mark >= 0 {
		_, size := utf8.DecodeRuneInString(q.text[mark:])
		from = mark + size
	}
	return q.text[from : to+max(strings.IndexAny(q.text[to:], quotationMarks), 0)]
}

// isCapitalized reports whether a word has a capital that its position does not explain.
func (q *question) isCapitalized(index int) bool {
	word := q.words[index]
	first, _ := utf8.DecodeRuneInString(word.Raw)
	isInitial := index == 0 || word.Gap == '.' || word.Gap == ':' ||
		strings.Contains(q.text[q.words[index-1].End:word.Start], "!")
	return q.isCaseSignificant && unicode.IsUpper(first) && word.Raw != "I" && !strings.HasPrefix(word.Raw, "I'") &&
		(!isInitial || len(word.Raw) > 1 && word.IsCapitals())
}

func (q *question) isUnknown(index int) bool {
	return q.nameStrengths[index] < 3 && !q.vocabulary.known[q.words[index].Text]
}

type wordRange struct {
	start, end int
	isNegated  bool // the word is "un" and a value
}

// listValuePhrases returns the ranges that could be data values, with any names that a demonym stands for.
func (q *question) listValuePhrases() (phrases []model.ValuePhrase, ranges []wordRange) {
	for start := range q.words {
		isRare, isGeneral := false, true
		for end := start + 1; end <= min(start+maxValueLength, len(q.words)); end++ {
			word := q.words[end-1]
			isMarked := word.Quoted || q.isCapitalized(end-1)
			isRare = isRare || isMarked || q.isUnknown(end-1)
			isGeneral = isGeneral && !isMarked && q.isFunctionWord(end-1)
			if !isGeneral || end == start+1 && len(word.Text) > 3 && !q.vocabulary.isIn("light", word.Text) {
				phrases = append(phrases,
					model.ValuePhrase{Words: q.words[start:end], Text: q.getText(start, end), IsRare: isRare})
				ranges = append(ranges, wordRange{start: start, end: end})
			}
		}
		if positive, isNegative := strings.CutPrefix(q.words[start].Text, "un"); isNegative &&
			q.nameStrengths[start] < 3 && words.IsPast(positive) {
			phrases, ranges = append(phrases, model.ValuePhrase{Words: words.Split(positive), Text: positive}),
				append(ranges, wordRange{start, start + 1, true})
		}
		for _, country := range selectIf(q.words[start].Raw == "us", nil, q.vocabulary.demonyms[q.words[start].Text]) {
			phrases = append(phrases, model.ValuePhrase{Words: words.Split(country), Text: country})
			ranges = append(ranges, wordRange{start: start, end: start + 1})
		}
	}
	return phrases, ranges
}

func (q *question) isFunctionWord(index int) bool {
	return q.vocabulary.isIn("light", q.words[index].Text) || q.vocabulary.isIn("function", q.words[index].Text)
}

// listTablesByDistance returns the tables that joins connect to the mentioned ones, nearest first, or all tables
// if none is mentioned. In a small catalog the unconnected tables follow.
func (q *question) listTablesByDistance() []*model.Table {
	var tables []*model.Table
	isListed := map[*model.Table]bool{}
	add := func(table *model.Table) {
		if !isListed[table] {
			isListed[table], tables = true, append(tables, table)
		}
	}
	for _, mention := range q.tableMentions {
		for _, table := range q.listAncestors(mention.getTable()) {
			add(table)
		}
	}
	for i := 0; i < len(tables); i++ {
		for _, edge := range slices.Concat(tables[i].Edges, q.incoming[tables[i]]) {
			add(edge.To)
			add(edge.From)
		}
	}
	if len(tables) == 0 || len(q.Tables) <= nearTableCount {
		for _, table := range q.Tables {
			add(table)
		}
	}
	return tables
}

// tagValues adds a tag for each column that has a phrase of the question as a value.
func (q *question) tagValues() error {
	phrases, ranges := q.listValuePhrases()
	tables := q.listTablesByDistance()
	nearCount := selectIf(len(tables) <= nearTableCount, len(tables), nearTableCount/4)
	for _, batch := range [][]*model.Table{tables[:nearCount], tables[nearCount:]} {
		matches, err := q.FindValues(q.ctx, batch, phrases)
		if err != nil {
			return err
		}
		for _, match := range matches {
			q.addValueTag(model.Field{Column: match.Column}, match.Values, ranges[match.PhraseIndex])
		}
		isExplained := true
		for index := range q.words {
			isExplained = isExplained &&
				(q.isValue[index] || !q.isUnknown(index) || q.words[index].IsDigits() ||
					q.vocabulary.isVerb(q.words[index]))
		}
		if isExplained {
			break
		}
	}
	for index, word := range q.words {
		for _, part := range []*model.Part{model.DayOfWeek, model.PartOfWeek, model.MonthOfYear} {
			found := lists.Filter(part.Values, func(text string) bool { return strings.EqualFold(text, word.Stem) })
			if found != nil && !q.isValue[index] && q.nameStrengths[index] < 3 &&
				(word.Text != "may" || q.isCapitalized(index)) {
				q.addValueTag(model.Field{Part: part}, found, wordRange{start: index, end: index + 1})
			}
		}
	}
	return nil
}

func (q *question) addValueTag(field model.Field, values []string, span wordRange) {
	subject := newField(field)
	// An everyday word is no one's name without its capital.
	if first := q.words[span.start]; subject.getClass() == "label" && span.end == span.start+1 &&
		q.vocabulary.known[first.Text] && !first.Quoted &&
		first.Raw == first.Text && !slices.Contains(values, first.Raw) && q.vocabulary.isIn("restrictive", first.Text) {
		return
	}
	tag := q.addTag("Literal", span.start, span.end,
		meaning{predicate: q.buildValuePredicate(field, values, span)}, "value")
	typed, first := q.getText(span.start, span.end), q.words[span.start]
	form := "plain"
	switch {
	case q.isQuotation(span.start, span.end):
		form = "quoted"
	case first.Quoted:
		form = "partOfQuotation"
	case first.IsDigits() && span.end == span.start+1:
		form = "digits"
	case q.isCapitalized(span.start):
		form = "capital"
	case q.nameStrengths[span.start] == 3 && span.end == span.start+1:
		form = "name"
	case q.vocabulary.known[first.Text] && span.end == span.start+1:
		form = "known"
	}
	spelling := selectIf(slices.Contains(values, typed), "exact",
		selectIf(strings.EqualFold(values[0], typed), "case", "variant"))
	tag.isFuzzy = q.vocabulary.demonyms[first.Text] != nil && spelling == "variant"
	q.addFeature(&tag.score, "value", form, spelling)
	q.addFeature(&tag.score, "value", subject.getClass())
	for index := span.start; index < span.end; index++ {
		q.isValue[index] = true
		if index > span.start {
			q.addFeature(&tag.score, "value", "extraWord")
		}
	}
	if field.Column == nil {
		return
	}
	q.addTableFeatures(tag, "value", field.Column.Table)
	distance := len(q.words)
	for _, word := range field.Column.Words() {
		if !q.vocabulary.isIn("stopword", word.Stem) {
			distance = min(distance, q.findTokenDistance(word.Stem, span.start, span.end))
		}
	}
	q.addFeature(&tag.score, "value", "column",
		selectIf(distance <= 3, "near", selectIf(distance < len(q.words), "far", "absent")))
	if cue := q.classifyDirection(words.Phrase(field.Column.Words()), span.start); cue != "" {
		q.addFeature(&tag.score, "direction", cue)
	}
}

// buildValuePredicate compares a field with values, in the role that a preposition before them selects, as in
// "from Oslo to Bergen". "To or from Oslo" selects both.
func (q *question) buildValuePredicate(field model.Field, values []string, span wordRange) *predicate {
	compare := func(role string) *predicate {
		return newComparison(newField(model.Field{Column: field.Column, Part: field.Part, Role: role}),
			selectIf(span.isNegated, request.NotIn, request.In), values...)
	}
	var roles []string
	isEither := q.hasWord(span.start-2, span.start-1, "or") &&
		q.hasWord(span.start-3, span.start-2, "to", "from", "into") && q.hasWord(span.start-1, span.start, "to", "from")
	for _, table := range q.listDescendants(newField(field).getTable()) {
		for _, edge := range q.incoming[table][:min(len(q.incoming[table]), nearTableCount)] {
			isParallel := slices.ContainsFunc(edge.From.Edges, func(other *model.Edge) bool {
				return other != edge && other.To == table
			})
			if direction := q.classifyDirection(edge.Role, span.start); isParallel &&
				(direction == "agrees" || direction != "" && isEither) {
				roles = lists.AppendUnique(roles, edge.Role)
			}
		}
	}
	if isEither && len(roles) == 2 {
		return &predicate{kind: anyPredicate, value: compare("").value, children: lists.Map(roles, compare)}
	}
	return compare(selectIf(len(roles) == 1, strings.Join(roles, ""), ""))
}

// listDescendants returns a table, if it is not nil, and some of those that reference it directly.
func (p *Parser) listDescendants(table *model.Table) []*model.Table {
	if table == nil {
		return nil
	}
	edges := p.incoming[table][:min(len(p.incoming[table]), maxPathCount)]
	return lists.AppendUnique([]*model.Table{table},
		lists.Map(edges, func(edge *model.Edge) *model.Table { return edge.From })...)
}

// classifyDirection compares a role such as "origin" with a preposition such as "from" before an index.
func (q *question) classifyDirection(role string, index int) string {
	getDirection := func(word string) string {
		return selectIf(q.vocabulary.isIn("origin", word), "origin",
			selectIf(q.vocabulary.isIn("destination", word), "destination", ""))
	}
	for _, token := range q.tokenizeName(role) {
		for i := index - 1; i >= max(index-4, 0) && getDirection(token) != ""; i-- {
			if direction := getDirection(q.words[i].Text); direction != "" {
				return selectIf(direction == getDirection(token), "agrees", "conflicts")
			}
		}
	}
	return ""
}

// findYesNoColumns finds the named text columns that are flags.
func (q *question) findYesNoColumns() error {
	var tables []*model.Table
	for _, tag := range slices.Concat(q.chart...) {
		if tag.category == "Field" && tag.isExact && tag.value.getClass() == "text" && len(tables) < nearTableCount {
			tables = lists.AppendUnique(tables, tag.getTable())
		}
	}
	affirmatives := lists.Map([]string{"yes", "y", "true"}, func(text string) model.ValuePhrase {
		return model.ValuePhrase{Words: words.Split(text), Text: text}
	})
	matches, err := q.FindValues(q.ctx, tables, affirmatives)
	q.yesValues = map[*model.Column][]string{}
	for _, match := range matches {
		q.yesValues[match.Column] = match.Values
	}
	return err
}

// maxSmallTableSize is the most members for which "sales per region" means a row for each, and not one ratio.
const maxSmallTableSize = 20

// findSmallTables finds the tables named after "per" that have few members.
func (q *question) findSmallTables() error {
	q.smallTables = map[*model.Table]bool{}
	for _, tag := range q.tableMentions {
		if naming := tag.getTable().Naming(); tag.category == "Entity" && naming != nil && naming.IsText() &&
			q.hasWord(tag.start-2, tag.start, "per", "each") {
			values, err := q.Values(q.ctx, model.Field{Column: naming})
			if err != nil {
				return err
			}
			q.smallTables[naming.Table] = !values.TooMany && len(values.All) <= maxSmallTableSize
		}
	}
	return nil
}
