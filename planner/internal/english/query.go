package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A query is a reading before its joins and names are chosen.
type query struct {
	nouns      []*value // outputs that are not aggregated
	aggregates []*value
	predicates []*predicate
	// subject is the entity that the result has one row for, where the nouns are only some of its attributes.
	subject    *value
	isListing  bool
	isDistinct bool

	periods      []calendar.Span // to compare
	compared     []*predicate
	calculations []calculation
	explanation  request.Explanation
	averageOver  *value
	// unit is the noun for each of whose members the operands of nested aggregates are computed.
	unit *value

	order     []orderKey
	limit     int
	keepsTies bool
	limitPer  []*value
}

type calculation struct {
	kind   request.CalculationKind
	length string
	part   []*predicate
	within []*value
}

type orderKey struct {
	value        *value
	suffix       string // of a calculated column, such as "_growth"
	isDescending bool
}

// buildQuery interprets the clauses. Each phase reads what the earlier ones built.
func (a *assembler) buildQuery() *query {
	q := &query{}
	for _, phase := range []func(*query){
		a.addOutputs, a.addConditions, a.addOrder, a.addExplanation, a.addGrowth, a.nestAggregates, a.scopeThresholds,
		a.addShare, a.addWindows, a.chooseForm,
	} {
		if !a.isRejected {
			phase(q)
		}
	}
	return q
}

// chooseForm decides between a listing and groups, once the outputs, thresholds and order are known.
func (a *assembler) chooseForm(q *query) {
	var hidden []*value // aggregates that are tested or sorted by, but not shown
	for _, key := range q.order {
		hidden = append(hidden, key.value)
	}
	for _, threshold := range lists.Filter(q.predicates, (*predicate).isThreshold) {
		hidden = append(hidden, threshold.value)
	}
	hidden = lists.Filter(hidden, func(v *value) bool { return v != nil && v.isAggregated() })
	hasThreshold := slices.ContainsFunc(q.predicates, (*predicate).isThreshold)
	switch {
	case len(q.nouns) == 0 &&
		(len(q.aggregates) == 0 || hasThreshold && q.averageOver == nil && q.unit == nil ||
			q.limit > 0 && q.periods == nil):
		a.reject()
	case len(q.aggregates) == 0 && len(hidden) == 0 && !hasThreshold:
		a.buildListing(q)
	case len(q.nouns) > 0 && q.unit == nil && q.averageOver == nil:
		a.chooseSubject(q)
		isEntity := q.subject != nil || len(q.nouns) == 1 && q.nouns[0].kind == entityValue
		if q.isListing = isEntity && q.calculations == nil && q.periods == nil && q.compared == nil &&
			q.includesEmptyMembers(); q.isListing {
			a.note("emptyMembers")
		}
		for _, v := range hidden {
			q.addOutput(v)
		}
	}
	if (q.periods != nil || q.compared != nil) && q.isListing {
		a.reject()
	}
}

// buildListing makes a query without aggregates list rows, unless its wording asks for one number.
func (a *assembler) buildListing(q *query) {
	if a.isBareQuantityPhrase(q) {
		noun := q.nouns[0]
		isSummed := slices.ContainsFunc(a.metrics[noun.getTable()], func(metric *model.Metric) bool {
			return metric.Of == noun.getColumn() && metric.Nature == model.Sum
		})
		if isSummed || a.chooseName("bareQuantity", []string{"sum", "list"}) == "sum" {
			q.nouns, q.aggregates, a.isGuess = nil, []*value{newAggregate(request.Sum, noun)}, a.isGuess || !isSummed
			return
		}
		a.isGuess = true
	}
	q.isListing = true
	a.chooseDistinct(q)
	if len(q.nouns) == 1 && q.isPinned(q.nouns[0]) || a.isBareEventPhrase(q) {
		a.reject()
	}
	isPolarQuestion := a.hasWord(0, 1, "how", "can", "is", "are", "does") && len(q.nouns) == 1 &&
		q.nouns[0].kind == entityValue && !a.hasWord(0, 3, "you", "i", "we", "there", "any")
	a.isGuess = a.isGuess || isPolarQuestion || a.findByRole(showRole, "everything", "fullName") == nil ||
		a.findByRole("versus") != nil
}

// isPinned reports whether a predicate leaves a noun one value.
func (q *query) isPinned(noun *value) bool {
	return slices.ContainsFunc(q.predicates, func(p *predicate) bool {
		return p.op == request.In && len(p.literals) == 1 && p.value.getKey() == noun.getKey()
	})
}

// isBareQuantityPhrase reports whether the question is only a phrase such as "hectares in organic blocks": one column
// of numbers, over rows that it neither names nor narrows to one.
func (a *assembler) isBareQuantityPhrase(q *query) bool {
	noun := q.nouns[0]
	if len(q.nouns) > 1 || noun.getClass() != "number" || q.order != nil || a.findByRole("distinct") != nil ||
		a.hasWord(0, len(a.words), "which", "what", "list", "show", "find", "give", "return", "each", "every", "all") {
		return false
	}
	return !slices.ContainsFunc(q.predicates, func(p *predicate) bool {
		class := p.value.getClassOrNone()
		return p.step != nil || p.op == request.In && p.getTable() == noun.getTable() &&
			(class == "label" || class == "key")
	})
}

// isBareEventPhrase reports whether the question is only a phrase such as "late orders in 2025", which asks for the
// count of unnamed events and not for their keys.
func (a *assembler) isBareEventPhrase(q *query) bool {
	noun := q.nouns[0]
	return len(q.nouns) == 1 && noun.kind == entityValue && noun.metric != nil && noun.table.Label == nil &&
		noun.table.Time.Column != nil && q.order == nil &&
		!a.hasWord(0, len(a.words), "which", "what", "list", "show", "find", "give", "pull", "who", "return", "name",
			"that", "any") &&
		lists.All(q.predicates, func(p *predicate) bool {
			return p.kind == termPredicate || p.kind == periodPredicate || p.kind == existsPredicate ||
				p.op == request.In || p.op == request.NotNull
		})
}

// includesEmptyMembers reports whether a member without rows could be in the result.
func (q *query) includesEmptyMembers() bool {
	isAdditive := func(v *value) bool {
		return v.getCounted() != nil || v.function == request.Sum || v.kind == metricValue && v.metric.Nature.IsAmount()
	}
	return len(q.order) > 0 && q.limit > 0 && !q.order[0].isDescending && isAdditive(q.order[0].value) &&
		q.limitPer == nil ||
		slices.ContainsFunc(q.predicates, func(p *predicate) bool {
			return p.isThreshold() && p.hint != "share" && (p.kind != comparePredicate || isAdditive(p.value) &&
				(p.op == request.Below || p.op == request.AtMost ||
					len(p.literals) > 0 && p.literals[0] == "0" && p.op != request.Above))
		})
}

// chooseSubject decides whether the groups are the values of the shown fields, or the entities that have them.
func (a *assembler) chooseSubject(q *query) {
	if slices.ContainsFunc(q.nouns, func(noun *value) bool { return noun.kind != fieldValue }) && len(q.nouns) == 1 {
		return
	}
	options := []option{{nil, "values"}}
	for _, clause := range a.clauses {
		entity := clause.value
		if clause.category != "Entity" || entity.kind != entityValue || len(entity.table.Key) == 0 ||
			entity.edge != nil {
			continue
		}
		describesAll := lists.All(q.nouns, func(noun *value) bool {
			return noun.getTable() != nil && entity.table.Reaches(noun.getTable())
		})
		isAggregated := slices.ContainsFunc(slices.Concat(q.aggregates,
			lists.Map(q.order, func(key orderKey) *value { return key.value })),
			func(v *value) bool { return v.isAggregated() && v.getTable() == entity.table })
		if describesAll && !isAggregated {
			options = append(options, option{entity, string(clause.role)})
		}
	}
	if len(options) > 1 {
		q.subject = a.chooseValue("subject", options, q.nouns[0].getClass(),
			selectIf(len(q.aggregates) > 0, "shown", "hidden"))
	}
}

// chooseDistinct decides whether a listing repeats equal rows. Rows that identify an entity are never merged,
// unless the question asks for that.
func (a *assembler) chooseDistinct(q *query) {
	isSortedByOthers := slices.ContainsFunc(q.order, func(key orderKey) bool {
		return !containsValue(q.nouns, key.value)
	})
	isIdentified := slices.ContainsFunc(q.nouns, func(noun *value) bool {
		return slices.Contains([]string{"entity", "label", "key"}, noun.getClass()) &&
			lists.All(q.nouns, func(other *value) bool {
				return other.getTable() != nil && noun.getTable().Reaches(other.getTable())
			})
	})
	hasNumber := slices.ContainsFunc(q.nouns, func(noun *value) bool {
		return noun.getClass() == "number" || noun.kind == arithmeticValue
	})
	switch {
	case isSortedByOthers || q.limit > 0:
	case a.findByRole("distinct") != nil || a.hasWord(0, len(a.words), "distinct", "unique"):
		q.isDistinct = true
	case !isIdentified && !hasNumber:
		q.isDistinct = true
	}
}
