package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// addConditions combines the filters and mentions into predicates: lists first, then negations, then "or", then "both".
func (a *assembler) addConditions(q *query) {
	for _, clause := range a.listByRole(filterRole, mentionRole) {
		var p predicate
		switch {
		case clause.role == filterRole:
			p = *clause.predicate
		case clause.value.kind == fieldValue:
			continue
		default:
			p = predicate{kind: existsPredicate, value: clause.value}
		}
		p.start, p.end = clause.start, clause.end
		if a.completePredicate(&p); a.isRejected {
			return
		}
		q.predicates = append(q.predicates, &p)
	}
	for _, phase := range []func(*query){a.completePeriods, a.mergeLists, a.applyNegations, a.mergeAlternatives,
		a.distributeConjunctions, a.checkMarkers} {
		if !a.isRejected {
			phase(q)
		}
	}
}

// completePredicate supplies the subject that a comparison leaves out.
func (a *assembler) completePredicate(p *predicate) {
	if p.kind != comparePredicate {
		return
	}
	isMatch := p.op == request.Contains || p.op == request.StartsWith || p.op == request.EndsWith
	switch {
	case p.value != nil:
		p.value = a.completeValue(p.value, p.start)
	case isMatch:
		p.value = a.chooseMatchedField(p.start)
	case p.hint == "count":
		p.value = a.chooseCounted(p.start)
	case a.isBoundOnGrowth(p):
		return
	case p.other != nil && p.hint == "" && p.other.getOperand() != nil && p.other.getOperand().kind == fieldValue &&
		a.findQuantityBefore(p.start) == nil:
		p.value = p.other.getOperand()
	default:
		p.value = a.chooseQuantity(p.hint, p.start)
		// In "raised more than their goal", a column that no word names is unlikely to be the subject.
		a.isGuess = a.isGuess || p.value != nil && p.value.getColumn() != nil && p.other != nil && p.hint == "" &&
			p.other.kind == fieldValue && !slices.ContainsFunc(p.value.getColumn().Words(), a.isNameWordInQuestion)
	}
	if !a.isRejected && !isMatch {
		a.checkBound(p)
	}
}

// checkBound rejects a comparison whose subject does not fit its bound, and converts the bound's unit.
func (a *assembler) checkBound(p *predicate) {
	if p.value.isTemporal() && p.value.isAggregated() || p.op == request.In && p.value.kind == fieldValue ||
		p.op == request.NotNull || p.op == request.IsNull || p.op == request.NotIn {
		return
	}
	bound, fits := a.bindSubject(p, p.value)
	// "Above the average for their team" must not be read as above the overall average.
	isCorrelated := p.other != nil && p.other.isAggregated() && p.other.within == nil &&
		a.hasWord(p.start+1, p.end+5, "their", "its", "same", "own") && !a.hasWord(p.end, p.end+5, "and", "with")
	if *p, a.lastQuantity = *bound.predicate, p.value; isCorrelated ||
		!fits && (p.value.getColumn() == nil || !p.value.getColumn().IsText() || p.other == nil) {
		a.reject()
	}
}

func (a *assembler) findQuantityBefore(index int) *item {
	return lists.Find(a.clauses, func(c *item) bool {
		return c.end == index && c.value != nil && a.isQuantity(c.value)
	})
}

func (a *assembler) chooseMatchedField(index int) *value {
	var options []option
	for _, clause := range slices.Backward(a.clauses) {
		noun := getNoun(clause)
		if clause.predicate != nil && clause.predicate.op != request.In {
			noun = clause.predicate.value
		}
		if noun != nil && noun.kind == entityValue && noun.table.Naming() != nil {
			noun = newColumn(noun.table.Naming())
		}
		if noun != nil && noun.getColumn() != nil && clause.start < index &&
			(noun.getColumn().IsText() || clause.category == "Field") {
			options = append(options,
				option{noun, string(clause.role) + " " + noun.getClass() + selectIf(options == nil, " last", "")})
		}
	}
	return a.chooseValue("matched", options)
}

// findPrevious returns the index of the last predicate before index that is more than a mention, or -1.
func findPrevious(predicates []*predicate, index int) int {
	for index--; index >= 0 && predicates[index].kind == existsPredicate; index-- {
	}
	return index
}

func (a *assembler) hasNegationBetween(left, right *predicate) bool {
	return slices.ContainsFunc(a.listByRole("not"), func(c *item) bool {
		return c.start >= left.end && c.end <= right.start && c.argument != "postfix" ||
			c.start > right.start && c.end == len(a.words) && a.hasWord(left.end, right.start, "but")
	})
}

func hasSameSubject(left, right *predicate) bool {
	if left.kind == periodPredicate && right.kind == periodPredicate {
		return left.value == nil || right.value == nil || left.value.getKey() == right.value.getKey()
	}
	return left.kind == comparePredicate && right.kind == comparePredicate && left.value != nil &&
		left.value.getKey() == right.value.getKey()
}

// mergeLists joins consecutive predicates on one subject: "Oslo or Bergen", "Oslo vs Bergen", "both 2024 and 2025".
func (a *assembler) mergeLists(q *query) {
	var lists [][]*predicate
	listIndexes := make([]int, len(q.predicates))
	for i, p := range q.predicates {
		if previous := findPrevious(q.predicates, i); previous >= 0 && p.kind != existsPredicate &&
			a.continuesList(q.predicates[previous], p) && !a.hasNegationBetween(q.predicates[previous], p) {
			listIndexes[i] = listIndexes[previous]
			lists[listIndexes[i]] = append(lists[listIndexes[i]], p)
		} else {
			listIndexes[i], lists = len(lists), append(lists, []*predicate{p})
		}
	}
	q.predicates = nil
	for _, list := range lists {
		if len(list) == 1 {
			q.predicates = append(q.predicates, list[0])
		} else if !a.isRejected {
			q.predicates = append(q.predicates, a.mergeList(q, list)...)
		}
	}
}

func (a *assembler) continuesList(left, right *predicate) bool {
	isContrast := a.hasWord(left.end, right.start, "vs", "versus", "against", "than") ||
		left.kind == termPredicate && right.kind == termPredicate &&
			left.getTable() == right.getTable() && slices.Equal(left.term.Predicate.Slots, right.term.Predicate.Slots)
	isBoth := a.hasWord(left.start-3, left.start, "both") && a.hasWord(left.end, right.start, "and")
	return hasSameSubject(left, right) ||
		(isContrast || isBoth) && (left.kind == periodPredicate) == (right.kind == periodPredicate)
}

func (a *assembler) mergeList(q *query, list []*predicate) []*predicate {
	first, last := list[0], list[len(list)-1]
	merged := &predicate{kind: anyPredicate, children: list, start: first.start, end: last.end}
	isPeriods := first.kind == periodPredicate
	isValues := lists.All(list, func(p *predicate) bool {
		return hasSameSubject(first, p) && p.op == first.op && p.other == nil && !isPeriods &&
			slices.Contains([]request.Op{request.In, request.Contains, request.StartsWith, request.EndsWith}, p.op)
	})
	if isValues {
		merged = newComparison(first.value, first.op)
		for _, p := range list {
			merged.literals, merged.start, merged.end = lists.AppendUnique(merged.literals,
				p.literals...), first.start, last.end
		}
	}
	if lists.All(list, func(p *predicate) bool { return p.getKey() == first.getKey() }) {
		return list[:1]
	}
	if isPeriods && a.findByRole("growth", "why") != nil {
		return list
	}
	switch a.chooseListReading(q, list, isValues) {
	case "all":
		return list
	case "each":
		merged = &predicate{kind: eachPredicate, children: list, start: first.start, end: last.end}
	case "columns":
		q.aggregates = slices.Concat(lists.Map(list, func(p *predicate) []*value {
			return lists.Map(q.aggregates, func(v *value) *value { return v.withFilters(p) })
		})...)
		return nil
	case "threshold":
		comparative := a.findByRole("comparative")
		subject := a.getComparedValue(q, comparative)
		if subject == nil {
			return nil
		}
		q.aggregates = slices.DeleteFunc(q.aggregates, func(v *value) bool { return v == subject })
		merged = &predicate{value: subject.withFilters(first), op: request.Op(comparative.argument),
			other: subject.withFilters(last), hint: "row", start: first.start, end: last.end}
	case "rows":
		return a.compareByRows(q, list, merged, isValues)
	}
	return []*predicate{merged}
}

func (a *assembler) chooseListReading(q *query, list []*predicate, isValues bool) string {
	first, last := list[0], list[len(list)-1]
	isPeriods, hasOr := first.kind == periodPredicate, a.hasWord(first.end, last.start, "or", "nor")
	var options []string
	switch comparative := a.findByRole("comparative"); {
	case comparative != nil && a.findByRole("than", "versus") != nil && len(list) == 2 &&
		(len(q.nouns) > 0 || isPeriods && len(q.aggregates) > 0 && q.aggregates[0].getCounted() != nil &&
			comparative.value.getKey() != q.aggregates[0].getKey()):
		return "threshold"
	case comparative != nil || a.findByRole("versus") != nil && a.findByRole("together") == nil:
		options = []string{"rows", "columns"}
	case hasOr:
		options = []string{"any"}
	case isValues && first.op == request.In || first.kind == termPredicate ||
		isPeriods && lists.All(list, func(p *predicate) bool { return p.period.IsClosed() }):
		options = []string{"any", "each", "rows", "columns"}
	default:
		options = []string{"all", "each", "any"}
	}
	isOneRow := len(q.aggregates) == 0 || a.hasWord(last.end, last.end+2, "combined", "together")
	if isOneRow && a.findByRole("comparative") == nil {
		options = slices.DeleteFunc(options, func(name string) bool { return name == "rows" || name == "columns" })
	} else if len(q.nouns) == 0 {
		options = slices.DeleteFunc(options, func(name string) bool { return name == "columns" })
	}
	contexts := append(a.listContexts(first.end, last.start), first.getClass(), "before:"+a.getClassBefore(first.start))
	for _, cue := range []string{
		"both", "either", "also", "all", "well", "each", "together", "combined", "same", "column", "columns", "side",
	} {
		if a.hasWord(0, len(a.words), cue) {
			contexts = append(contexts, "has:"+cue)
		}
	}
	if noun := a.findNounAfter(0); noun != nil && noun.getTable() != nil && first.getTable() != nil {
		contexts = append(contexts, a.classifyRelation(noun.getTable(), first.getTable()))
	}
	if len(q.aggregates) > 0 {
		contexts = append(contexts,
			first.getClass()+selectIf(q.aggregates[0].getCounted() != nil, "Count", "Aggregate"))
	}
	return a.chooseName("list", options, contexts...)
}

// getComparedValue returns the aggregate that "more" or "fewer" is about. It rejects the reading if there is none.
func (a *assembler) getComparedValue(q *query, comparative *item) *value {
	subject := comparative.value
	if mention := lists.Find(a.listByRole(mentionRole),
		func(c *item) bool { return c.value.kind == metricValue }); subject == nil && mention != nil {
		return mention.value
	}
	if subject == nil && len(q.aggregates) > 0 {
		return q.aggregates[0]
	}
	if subject == nil || !subject.isAggregated() {
		a.reject()
		return nil
	}
	return a.completeValue(subject, comparative.start)
}

// compareByRows gives each member of a list a row of the result.
func (a *assembler) compareByRows(q *query, list []*predicate, merged *predicate, isValues bool) []*predicate {
	if comparative := a.findByRole("comparative"); comparative != nil {
		if subject := a.getComparedValue(q, comparative); subject != nil {
			q.addOutput(subject)
		}
	}
	switch {
	case isValues && merged.op == request.In && merged.value.kind == fieldValue:
		q.addOutput(merged.value)
		return []*predicate{merged}
	case q.periods != nil || q.compared != nil || slices.ContainsFunc(list, (*predicate).isThreshold):
		a.reject()
	case list[0].kind == periodPredicate && list[0].value == nil:
		for _, p := range list {
			q.periods = append(q.periods, p.period.Span)
		}
	default:
		q.compared = list
	}
	return nil
}

// applyNegations gives each negation its scope: one predicate, row by row, or the related rows of a noun.
func (a *assembler) applyNegations(q *query) {
	negations := a.listByRole("not")
	for i, negation := range negations {
		end := len(a.words)
		if i+1 < len(negations) {
			end = negations[i+1].start
		}
		var following []*predicate
		for _, p := range q.predicates {
			if p.start < negation.end || p.start >= end {
				continue
			}
			if n := len(following); n > 0 &&
				(a.hasWord(following[n-1].end, p.start, "but", "or") || a.isSentenceEnd(following[n-1].end, p.start)) {
				break
			}
			following = append(following, p)
		}
		// In "routine ones left out" and "Oslo has but Bergen has not", the negation follows its object.
		isPostfix := negation.argument == "postfix" ||
			len(following) == 0 && a.hasWord(negation.start-1, negation.start, "has", "have", "did", "does", "do", "is",
				"was") && negation.end == len(a.words)
		if earlier := lists.Filter(q.predicates, func(p *predicate) bool {
			return p.end <= negation.start &&
				p.kind != existsPredicate
		}); isPostfix && len(earlier) > 0 {
			following = earlier[len(earlier)-1:]
		}
		if rank := a.findByRole(rankRole); rank != nil && rank.start >= negation.end && rank.start <= negation.end+2 {
			a.isRankNegated = true
			continue
		}
		if a.negate(q, negation, following); a.isRejected {
			return
		}
	}
}

func (a *assembler) isSentenceEnd(start, end int) bool {
	return start <= end && slices.ContainsFunc(a.words[start:min(end+1, len(a.words))], func(word words.Word) bool {
		return word.Gap == '.'
	})
}

func (a *assembler) negate(q *query, negation *item, following []*predicate) {
	target := lists.Find(following, func(p *predicate) bool {
		return p.kind != existsPredicate || p.value.kind == metricValue && p.value.metric.Condition != nil
	})
	var options []option
	if target != nil && target.kind != eachPredicate && (target.getTable() != nil || target.kind == periodPredicate) {
		options = append(options, option{nil, "row" + selectIf(target == following[0], "", "Distant")})
	}
	for _, anchor := range a.listAnchors(negation.start) {
		isManySide := func(p *predicate) bool { return p.getTable() == nil || !anchor.getTable().Reaches(p.getTable()) }
		switch {
		case slices.ContainsFunc(following, (*predicate).isThreshold):
		case anchor.kind == fieldValue && len(following) > 0:
			options = append(options,
				option{anchor, "value" + selectIf(slices.ContainsFunc(following, isManySide), "Many", "")})
		case anchor.kind == entityValue &&
			(len(following) == 0 && negation.argument == "" || slices.ContainsFunc(following, isManySide)):
			if target != nil && target.getTable() != nil && isManySide(target) && len(q.aggregates) == 0 {
				options = slices.DeleteFunc(options, func(o option) bool { return o.value == nil })
			}
			options = append(options,
				option{
					anchor, "entity" + selectIf(len(following) == 0, "Empty", "") +
						selectIf(anchor == a.listAnchors(negation.start)[0], " first", ""),
				})
		}
	}
	contexts := []string{a.words[negation.start].Text, "next:" + a.getClassAt(negation.end)}
	if target != nil {
		contexts = append(contexts, target.getClass())
	}
	anchor := a.chooseValue("negation", options, contexts...)
	switch {
	case a.isRejected:
	case anchor == nil:
		a.checkRowNegation(q, target)
		q.predicates[slices.Index(q.predicates, target)] = &predicate{
			kind: notPredicate, children: []*predicate{target}, start: negation.start, end: target.end,
		}
	default:
		a.addScope(q, anchor, request.NotIn, negation.start, following)
	}
}

// checkRowNegation rejects "customers who did not pay by card" read as customers with another payment.
func (a *assembler) checkRowNegation(q *query, target *predicate) {
	for _, v := range q.aggregates {
		if counted := v.getCounted(); counted != nil && counted.kind == entityValue && target.getTable() != nil &&
			!counted.table.Reaches(target.getTable()) {
			a.reject()
		}
	}
}

// listAnchors returns the nouns that a quantified condition at a word index could be about.
func (a *assembler) listAnchors(index int) (anchors []*value) {
	first := lists.Find(a.clauses, func(c *item) bool { return c.role == showRole && getNoun(c) != nil })
	for _, clause := range []*item{first, a.findNounAfter(0), a.findNounBefore(index)} {
		if clause == nil || clause.getTable() == nil {
			continue
		}
		noun := getNoun(clause)
		entity := &value{kind: entityValue, table: noun.getTable()}
		options := []*value{entity}
		if column := noun.getColumn(); column != nil && clause.role != mentionRole && !column.IsKey() &&
			column != column.Table.Label {
			options = []*value{entity, noun}
			if column.Edge != nil {
				options[0] = &value{kind: entityValue, table: column.Edge.To}
			}
		} else if a.historyTables[entity.table] && entity.table.Naming() != nil {
			options = []*value{newColumn(entity.table.Naming())}
		}
		for _, anchor := range options {
			if !containsValue(anchors, anchor) {
				anchors = append(anchors, anchor)
			}
		}
	}
	return anchors
}

// addScope replaces predicates by the test that an anchor has, or lacks, a related row that passes them.
func (a *assembler) addScope(q *query, anchor *value, op request.Op, start int, predicates []*predicate) {
	if anchor.kind == entityValue {
		predicates = lists.Filter(predicates, func(p *predicate) bool {
			return p.getTable() == nil || !anchor.table.Reaches(p.getTable())
		})
	}
	scope := a.buildScope(q, anchor, op, start, predicates)
	q.predicates = slices.DeleteFunc(q.predicates, func(p *predicate) bool { return slices.Contains(predicates, p) })
	index := len(lists.Filter(q.predicates, func(p *predicate) bool { return p.start < start }))
	q.predicates = slices.Insert(q.predicates, index, scope)
}

// buildScope builds a scope predicate. If its children name no table, as in "but not in 2025", it takes the rows
// from an earlier predicate or picks a table.
func (a *assembler) buildScope(q *query, anchor *value, op request.Op, start int, children []*predicate) *predicate {
	scope := &predicate{
		kind: scopePredicate, value: anchor, op: op, children: slices.Clone(children), start: start, end: start + 1,
	}
	for _, child := range children {
		scope.end = max(scope.end, child.end)
	}
	if slices.ContainsFunc(children, func(p *predicate) bool { return p.getTable() != nil }) ||
		anchor.kind == fieldValue && !a.historyTables[anchor.getTable()] {
		return scope
	}
	earlier := lists.Filter(q.predicates, func(p *predicate) bool {
		return p.start < start && (p.kind == existsPredicate || p.kind == comparePredicate && !p.isThreshold()) &&
			p.getTable() != nil && !anchor.getTable().Reaches(p.getTable())
	})
	if len(earlier) > 0 && len(children) > 0 {
		scope.children = append(earlier, scope.children...)
		return scope
	}
	options := lists.Map(a.incoming[anchor.getTable()], func(edge *model.Edge) option {
		isDated := edge.From.Time.Column != nil
		return option{&value{kind: entityValue, table: edge.From},
			selectIf(a.isMentioned(edge.From), "mentioned", "unmentioned") + selectIf(isDated, " dated", "")}
	})
	if related := a.chooseValue("related", options[:min(len(options), maxPathCount)]); related != nil {
		scope.children = append([]*predicate{{kind: existsPredicate, value: related, start: start, end: start + 1}},
			scope.children...)
	}
	return scope
}

// mergeAlternatives joins the predicates on both sides of each remaining "or".
func (a *assembler) mergeAlternatives(q *query) {
	for i := 1; i < len(q.predicates); i++ {
		p, previous := q.predicates[i], findPrevious(q.predicates, i)
		if previous < 0 {
			previous = i - 1
		}
		left := q.predicates[previous]
		hasLaterFilter := p.kind == existsPredicate &&
			slices.ContainsFunc(q.predicates[i+1:], func(other *predicate) bool {
				return other.kind != existsPredicate
			})
		if hasLaterFilter || !slices.Contains(a.listContexts(left.end, p.start), "or") {
			continue
		}
		// "A and B or C and D" may group either way.
		a.isGuess = a.isGuess || findPrevious(q.predicates, previous) >= 0 &&
			slices.ContainsFunc(q.predicates[i+1:], func(other *predicate) bool {
				return other.kind == comparePredicate
			})
		children := selectIf(left.kind == anyPredicate, left.children, []*predicate{left})
		q.predicates[previous] = &predicate{
			kind: anyPredicate, children: append(slices.Clip(children), p), start: left.start, end: p.end,
		}
		q.predicates = slices.Delete(q.predicates, previous+1, i+1)
		i = previous
	}
}

// distributeConjunctions turns "bought both tea and coffee" into one scope for each member.
func (a *assembler) distributeConjunctions(q *query) {
	index := slices.IndexFunc(q.predicates, func(p *predicate) bool { return p.kind == eachPredicate })
	if index < 0 {
		return
	}
	each := q.predicates[index]
	var options []option
	for i, anchor := range a.listAnchors(each.start) {
		isManySide := each.getTable() == nil || !anchor.getTable().Reaches(each.getTable())
		if anchor.kind == fieldValue &&
			(each.children[0].value == nil || anchor.getColumn() != each.children[0].value.getColumn()) ||
			anchor.kind == entityValue && isManySide {
			options = append(options,
				option{
					anchor,
					valueKindNames[anchor.kind] + selectIf(isManySide, "Many", "") + selectIf(i == 0, " first", ""),
				})
		}
	}
	anchor := a.chooseValue("conjunction", options)
	if a.isRejected || slices.ContainsFunc(each.children, (*predicate).isThreshold) {
		a.reject()
		return
	}
	q.predicates = slices.Delete(q.predicates, index, index+1)
	shared := lists.Filter(q.predicates, func(p *predicate) bool {
		return p.kind != scopePredicate && p.kind != eachPredicate && !p.isThreshold() &&
			(p.getTable() == nil || !anchor.getTable().Reaches(p.getTable()))
	})
	q.predicates = slices.DeleteFunc(q.predicates, func(p *predicate) bool { return slices.Contains(shared, p) })
	for _, child := range each.children {
		scope := a.buildScope(q, anchor, request.In, each.start, append(slices.Clip(shared), child))
		if len(scope.children) > len(shared)+1 {
			shared = append(shared, scope.children[0])
		}
		q.predicates = append(q.predicates, scope)
	}
	a.distributeConjunctions(q)
}

// checkMarkers rejects a reading in which a word of comparison has found nothing to compare.
func (a *assembler) checkMarkers(q *query) {
	if rest := a.findByRole("rest"); rest != nil {
		index := slices.IndexFunc(q.predicates, func(p *predicate) bool {
			return p.kind == comparePredicate || p.kind == termPredicate
		})
		if index < 0 || q.compared != nil {
			a.reject()
			return
		}
		q.compared = []*predicate{
			q.predicates[index], {kind: notPredicate, children: []*predicate{q.predicates[index]}},
		}
		q.predicates = slices.Delete(q.predicates, index, index+1)
	}
	hasComparison := q.periods != nil || q.compared != nil || a.findByRole("growth", "why") != nil ||
		slices.ContainsFunc(q.predicates, func(p *predicate) bool {
			return p.hint == "row" || len(p.literals) > 1 && containsValue(q.nouns, p.value)
		})
	if a.findByRole("comparative", "than") != nil && !hasComparison {
		a.reject()
	}
	if a.findByRole("versus") != nil && !hasComparison {
		a.isGuess = a.isGuess || len(q.aggregates) < 2 && len(q.nouns) == 0 && a.earlier == nil
		a.note("idleVersus", selectIf(len(q.aggregates) > 1, "aggregates",
			selectIf(len(q.nouns) > 0, "nouns", "nothing")))
	}
	if a.findByRole("anaphor") != nil {
		a.note("idleAnaphor")
	}
}
