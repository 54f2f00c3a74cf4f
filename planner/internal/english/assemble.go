package english

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// An assembler turns one sequence of clauses into one request. Wherever the clauses leave something open it calls
// choose, and the search runs it again with other choices.
type assembler struct {
	*question
	score
	clauses []*item

	forcedChoices []int
	choices       []int
	alternatives  []variant

	isRejected bool              // the clauses do not fit together
	isGuess    bool              // the reading may be offered, but never answered outright
	declined   *request.Declined // the clauses fit, but ask for something that must be declined

	steps            []request.Request
	implicitOutputs  []string // selected, but not asked for
	usedNames        []string
	usedTables       []*model.Table
	usedColumns      []*model.Column
	isSimple         bool
	idleMentionCount int    // of mentions whose table or column the reading does not use
	class            string // for the confidence model
	lastQuantity     *value // the subject of the last comparison
	isFollowUp       bool   // the reading builds on the earlier request
	isRankNegated    bool   // as in "without the top three"
	ranked           rankedField
	facets           [ranker.FacetCount][]string
}

// The facets of a reading.
const (
	outputFacet = iota
	filterFacet
	orderFacet
	structureFacet
)

// A variant is a hypothesis with a prefix of choices, and the score that it is expected to reach.
type variant struct {
	hypothesis *hypothesis
	choices    []int
	estimate   float64
}

// choose returns the index of an option, which is a list of tags separated by spaces. Each tag is a feature, and
// the first is also paired with each context.
func (a *assembler) choose(name string, options []string, contexts ...string) int {
	if len(options) == 0 {
		a.reject()
	}
	if a.isRejected {
		return 0
	}
	scores, best := make([]score, len(options)), 0
	for i, option := range options {
		tags := strings.Fields(option)
		for _, tag := range tags {
			a.addFeature(&scores[i], "choice", name, tag)
		}
		for _, context := range contexts {
			a.addFeature(&scores[i], "choice", name, tags[0], context)
		}
		if scores[i].total > scores[best].total {
			best = i
		}
	}
	if position := len(a.choices); position < len(a.forcedChoices) {
		best = a.forcedChoices[position]
	} else {
		for i := range options {
			if i != best {
				a.alternatives = append(a.alternatives, variant{
					choices: append(slices.Clone(a.choices), i), estimate: scores[i].total - scores[best].total,
				})
			}
		}
	}
	// Joins that nothing in the question tells apart, such as origin and destination, are never picked silently.
	if name == "path" || name == "role" {
		a.isGuess = a.isGuess ||
			len(lists.Filter(options, func(option string) bool { return option == options[best] })) > 1
	}
	a.choices = append(a.choices, best)
	a.include(scores[best])
	return best
}

// chooseName is choose for options that are single tags. It returns the option.
func (a *assembler) chooseName(name string, options []string, contexts ...string) string {
	if index := a.choose(name, options, contexts...); !a.isRejected {
		return options[index]
	}
	return ""
}

// An option is a value with the tags that score it.
type option struct {
	value *value
	tags  string
}

// chooseValue picks one of the distinct values of the options. It returns nil if there is none.
func (a *assembler) chooseValue(name string, options []option, contexts ...string) *value {
	var distinct []option
	for _, o := range options {
		if !slices.ContainsFunc(distinct, func(other option) bool { return other.value.getKey() == o.value.getKey() }) {
			distinct = append(distinct, o)
		}
	}
	if index := a.choose(name, lists.Map(distinct, func(o option) string { return o.tags }),
		contexts...); !a.isRejected {
		return distinct[index].value
	}
	return nil
}

func (a *assembler) reject() {
	a.isRejected = true
}

func (a *assembler) decline(reason request.Reason, format string, arguments ...any) {
	if a.declined == nil {
		a.declined = &request.Declined{Reason: reason, Message: fmt.Sprintf(format, arguments...)}
	}
}

func (a *assembler) note(parts ...string) { a.addFeature(&a.score, parts...) }

func (a *assembler) listByRole(roles ...role) []*item {
	return lists.Filter(a.clauses, func(clause *item) bool { return slices.Contains(roles, clause.role) })
}

func (a *assembler) findByRole(roles ...role) *item {
	return lists.Find(a.clauses, func(clause *item) bool { return slices.Contains(roles, clause.role) })
}

// listContexts returns the classes of a range of words that belong to no clause, as contexts of a choice.
func (a *assembler) listContexts(start, end int) (contexts []string) {
	for index := max(start, 0); index < min(end, len(a.words)); index++ {
		if !slices.ContainsFunc(a.clauses,
			func(c *item) bool { return c.start <= index && index < c.end && c.getTable() != nil }) {
			contexts = lists.AppendUnique(contexts, a.wordClasses[index])
		}
	}
	return contexts
}

// A candidate is a complete reading of the question.
type candidate struct {
	ranker.Candidate
	request  request.Request
	declined *request.Declined
	ranked   rankedField
	clauses  []*item
	skipped  []int // indexes of words
}

// Limits of the search over variants.
const (
	maxAssemblyCount = 160
	maxVariantMargin = 8
)

// searchCandidates assembles the variants of the hypotheses, best first.
func (q *question) searchCandidates(hypotheses []*hypothesis) (candidates []candidate, err error) {
	queue := lists.Map(hypotheses, func(h *hypothesis) variant { return variant{hypothesis: h, estimate: h.total} })
	var maxEstimate float64
	for count := 0; len(queue) > 0 && count < maxAssemblyCount; count++ {
		index := 0
		for i := range queue {
			if queue[i].estimate > queue[index].estimate {
				index = i
			}
		}
		next := queue[index]
		if queue = slices.Delete(queue, index, index+1); candidates != nil &&
			next.estimate < maxEstimate-maxVariantMargin {
			break
		}
		clauses, total, skipped := next.hypothesis.unwind()
		a := &assembler{question: q, score: total, clauses: clauses, forcedChoices: next.choices}
		result := a.assemble()
		a.noteSkips(skipped)
		if err := cmp.Or(q.dataError, q.ctx.Err()); err != nil {
			return nil, err
		}
		for _, alternative := range a.alternatives {
			queue = append(queue, variant{next.hypothesis, alternative.choices, next.estimate + alternative.estimate})
		}
		if a.isRejected && next.choices == nil && a.alternatives == nil {
			q.rejected = append(q.rejected, total.features)
		} else if !a.isRejected {
			maxEstimate = selectIf(candidates == nil, next.estimate, maxEstimate)
			candidates = append(candidates,
				candidate{a.summarize(result, skipped), result, a.declined, a.ranked, clauses, skipped})
			candidates[len(candidates)-1].LocalCount = len(total.features)
		}
	}
	return candidates, nil
}

// assemble returns the request that the clauses ask for. It is meaningless if a.isRejected.
func (a *assembler) assemble() request.Request {
	a.expandModifiers()
	if a.earlier != nil {
		if edited, isEdit := a.editEarlier(); isEdit {
			return edited
		}
	}
	query := a.buildQuery()
	if a.isRejected {
		return request.Request{}
	}
	result := a.lowerQuery(query)
	result.Steps = a.steps
	a.isSimple = !query.isListing && (result.Conditions == nil || a.isCurated()) && len(a.listByRole("not")) < 2 &&
		result.Steps == nil && !slices.ContainsFunc(query.predicates, isQuantified) &&
		lists.All(result.Measures, isStatistic)
	a.noteShape(query)
	return result
}

func isQuantified(p *predicate) bool { return p.kind == scopePredicate || p.kind == anyPredicate }

func isStatistic(measure request.Measure) bool {
	return measure.Filters == nil && measure.From+measure.To == "" && measure.Function != request.Count &&
		measure.Function != request.CountDistinct
}

// expandModifiers makes clauses of the modifiers inside phrases. Among several aggregates, a modifier may instead
// restrict only its own, as in "all orders and late orders".
func (a *assembler) expandModifiers() {
	aggregateCount := len(lists.Filter(a.clauses, func(c *item) bool {
		return c.role == showRole && c.category != "Field"
	}))
	var expanded []*item
	for _, clause := range a.clauses {
		modifiers := clause.modifiers
		if len(modifiers) > 0 && clause.role == showRole && clause.category != "Field" && aggregateCount > 1 &&
			a.chooseName("modifier", []string{"own", "shared"}, strconv.FormatBool(len(expanded) == 0),
				clause.category) == "own" {
			clause = clause.withRole(showRole)
			clause.value = clause.getFilteredValue(countIfEntity(clause.value))
			modifiers = lists.Filter(modifiers, func(modifier *item) bool { return modifier.predicate == nil })
		}
		expanded = append(append(expanded, modifiers...), clause)
	}
	a.clauses = expanded
}
