package english

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A follow-up is read by the same parser as any question. Its clauses then edit a copy of the earlier request.

func (a *assembler) getEarlierSpan() calendar.Span {
	if a.earlier == nil {
		return calendar.Span{}
	}
	return parsePeriod(a.earlier.From, a.earlier.To)
}

// An editor applies the clauses of a follow-up to the earlier request.
type editor struct {
	*builder
	base *model.Table
	// growthLag is how far back the baseline lies that the follow-up names, or zero.
	growthLag calendar.Length
}

// editEarlier returns the earlier request as the clauses change it, or false if the question stands alone.
func (a *assembler) editEarlier() (request.Request, bool) {
	switch a.chooseFollowUpKind() {
	case "new":
		a.checkStandalone()
		return request.Request{}, a.isRejected
	case "refer":
		a.isFollowUp = true
		return a.referToResult(), true
	}
	e := a.newEditor(a.findBase(*a.earlier))
	if a.isFollowUp = true; e.base == nil || a.earlier.Verified != "" {
		a.reject()
		return request.Request{}, true
	}
	e.reserveNames(e.result)
	a.steps = e.result.Steps
	e.runPhases(e.applyRemovals, e.applyOutputs, e.applyConditions, e.applyOrder, e.applyCalculations, e.checkEdit)
	e.result.Steps = a.steps
	e.removeUnusedSteps()
	for _, clause := range a.listByRole(mentionRole) {
		isRelated := slices.Contains(a.usedTables, clause.getTable()) || e.base.Reaches(clause.getTable())
		a.note("editMention", clause.category, strconv.FormatBool(isRelated))
	}
	if a.formatMeaning(e.result) == a.formatMeaning(*a.earlier) {
		a.reject()
	}
	a.isSimple = len(e.result.Steps) <= len(a.earlier.Steps) && len(e.result.Conditions) == len(a.earlier.Conditions) &&
		len(e.result.Measures) == len(a.earlier.Measures)
	return e.result, true
}

// chooseFollowUpKind decides whether a question edits the earlier request, refers to its rows, or is new.
func (a *assembler) chooseFollowUpKind() string {
	hasAggregate := slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool { return c.value.isAggregated() })
	contexts := []string{
		"first:" + a.wordClasses[0],
		"aggregate:" + strconv.FormatBool(hasAggregate),
		"marker:" + string(a.findByRole("anaphor", "remove", "continuation").getRoleOrNone()),
		"length:" + strconv.Itoa(min(len(a.words)/3, 3)),
		"role:" + string(a.findByRole(showRole, groupRole, filterRole, rankRole, limitRole).getRoleOrNone()),
	}
	options := []string{"edit", "new"}
	if anaphor := a.findByRole("anaphor"); anaphor != nil {
		options = append(options, "refer")
		contexts = append(contexts, "anaphor:"+a.words[anaphor.end-1].Text+anaphor.argument)
	}
	if a.hasWord(0, 2, "different", "new", "separate", "unrelated") && a.hasWord(1, 3, "topic", "question") {
		options = []string{"new"}
	}
	return a.chooseName("followUp", options, contexts...)
}

// checkStandalone rejects the reading of a question as new if its words tie it to the earlier one.
func (a *assembler) checkStandalone() {
	hasLongAnaphor := slices.ContainsFunc(a.listByRole("anaphor"), func(c *item) bool { return c.end > c.start+1 })
	isElliptical := a.findByRole(filterRole, groupRole, rankRole) == nil &&
		!a.hasWord(0, len(a.words), "many", "much") &&
		(a.hasWord(0, 1, "and", "same") || a.hasWord(1, 2, "about") || a.hasCue("addition") || a.hasCue("replacement"))
	isElliptical = isElliptical ||
		len(a.clauses) <= 2 && a.hasWord(0, 1, "on", "for", "in", "from", "with", "at", "by", "only", "just") &&
			!slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool { return c.value.kind == metricValue })
	if a.findByRole("remove") != nil || hasLongAnaphor && len(a.listByRole(showRole, mentionRole)) < 3 || isElliptical {
		a.reject()
	}
}

// hasCue reports whether the question has a phrase of a class of the thesaurus, of up to two words.
func (q *question) hasCue(class string) bool {
	for index, word := range q.words {
		pair := words.Phrase(q.words[index:min(index+2, len(q.words))])
		if q.nameStrengths[index] < 3 && (q.vocabulary.isIn(class, word.Text) || q.vocabulary.isIn(class, pair)) {
			return true
		}
	}
	return false
}

// isSkippableInFollowUp reports whether a follow-up means the same without the word at an index. A follow-up is so
// short that a word such as "other" or "over" may carry all of its meaning.
func (q *question) isSkippableInFollowUp(index int) bool {
	word := q.words[index].Text
	return q.wordClasses[index] == "VERB" || q.vocabulary.isVerb(q.words[index]) && q.nameStrengths[index] > 0 ||
		q.vocabulary.isIn("light", word) || q.vocabulary.isIn("neutral", word) ||
		q.isFunctionWord(index) && !q.vocabulary.isIn("relational", word)
}

func (a *assembler) newEditor(base *model.Table) *editor {
	b := &builder{assembler: a, result: cloneRequest(*a.earlier), measureNames: map[string]string{}}
	return &editor{builder: b, base: base}
}

// runPhases calls each phase until one rejects the reading.
func (e *editor) runPhases(phases ...func()) {
	for _, phase := range phases {
		if !e.isRejected {
			phase()
		}
	}
}

// checkEdit rejects an edit that ignores a marker, and one whose pronoun no longer stands for the earlier rows.
func (e *editor) checkEdit() {
	r, earlier := &e.result, e.earlier
	isCompared := r.Periods != nil || r.Compare != nil || len(r.Metrics) > 1 || len(r.Calculations) > 0 ||
		r.Explain != "" || len(r.GroupBy) > len(earlier.GroupBy)
	if e.findByRole("versus") != nil && !isCompared || e.findByRole("head") != nil && r.Limit == 0 {
		e.reject()
	}
	if e.findByRole("together") != nil && len(r.GroupBy) > 0 {
		e.isGuess = true
	}
	if anaphor := e.findByRole("anaphor"); anaphor != nil && anaphor.argument != "" {
		e.reject()
	}
	isSameSelection := slices.Equal(r.OrderBy, earlier.OrderBy) && slices.Equal(r.GroupBy, earlier.GroupBy) &&
		r.Grain == earlier.Grain && r.From == earlier.From && r.To == earlier.To &&
		len(r.Filters) == len(earlier.Filters)
	if earlier.Limit > 0 && !isSameSelection && e.hasWord(0, len(e.words), "those", "these", "them", "they", "their") {
		e.isGuess = true
	}
}

// isEarlierTruncated reports whether the earlier request shows only some of its groups.
func (e *editor) isEarlierTruncated() bool {
	return e.earlier.Limit > 0 || slices.ContainsFunc(e.earlier.Filters, func(filter request.Filter) bool {
		return slices.Contains(e.earlier.Metrics, filter.Field) && len(filter.Values) > 0
	})
}

// removeUnusedSteps drops the steps of the earlier request if the edit removed the last filter that could use them.
func (e *editor) removeUnusedSteps() {
	rest := e.result
	rest.Steps = nil
	text, _ := json.Marshal(rest) // a request has only strings, numbers and lists
	if !slices.ContainsFunc(e.result.Steps,
		func(step request.Request) bool { return strings.Contains(string(text), `"`+step.Name) }) {
		e.result.Steps = nil
	}
}

func cloneRequest(r request.Request) request.Request {
	r.Steps, r.Select, r.Metrics, r.GroupBy = slices.Clone(r.Steps), slices.Clone(r.Select), slices.Clone(r.Metrics),
		slices.Clone(r.GroupBy)
	r.Filters, r.Measures, r.Conditions = slices.Clone(r.Filters), slices.Clone(r.Measures), slices.Clone(r.Conditions)
	r.Calculations, r.OrderBy = slices.Clone(r.Calculations), slices.Clone(r.OrderBy)
	return r
}

func (a *assembler) reserveNames(r request.Request) {
	for _, part := range append(slices.Clip(r.Steps), r) {
		a.usedNames = slices.Concat(a.usedNames, []string{part.Name},
			lists.Map(part.Measures, func(m request.Measure) string { return m.Name }),
			lists.Map(part.Conditions, func(c request.Condition) string { return c.Name }))
	}
}

// findBase returns the table whose rows a request lists or first aggregates, or nil.
func (p *Parser) findBase(r request.Request) *model.Table {
	if r.Entity != "" || len(r.Metrics) == 0 {
		return p.FindTable(r.Entity)
	}
	name := r.Metrics[0]
	for range len(r.Measures) + 1 {
		if metric := p.Metric(name); metric != nil {
			return metric.Aggregates()[0].Table
		}
		measure := lists.Find(r.Measures, func(m request.Measure) bool { return m.Name == name })
		if name = measure.Metric; measure.Entity != "" || name == "" && len(measure.Operands) == 0 {
			return p.FindTable(measure.Entity)
		} else if name == "" {
			name = measure.Operands[0]
		}
	}
	return nil
}

// findField returns the field that a request names, or the zero field.
func (p *Parser) findField(name string) model.Field {
	return lists.Find(p.Fields(name), func(model.Field) bool { return true })
}
