package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// addOrder reads the rankings, limits and sort keys.
func (a *assembler) addOrder(q *query) {
	ranks, keys, limits := a.listByRole(rankRole), a.listByRole(keyRole), a.listByRole(limitRole)
	ranks = a.mergeRanks(ranks)
	// In "top 500 units" or "top 10%" the number is no count of rows.
	for _, limit := range limits {
		next := lists.Find(a.clauses, func(c *item) bool { return c.start == limit.end })
		if next != nil && a.findNounAfter(next.end) != nil && a.findNounAfter(next.end).start == next.end {
			continue
		}
		if next != nil && (next.role == "share" || next.value != nil && next.role != rankRole &&
			next.category != "Entity" && a.isQuantity(next.value) && !next.value.isTemporal()) {
			a.reject()
			return
		}
	}
	for i, rank := range ranks {
		limit := 0
		if index := findNearest(limits, rank, ranks); index >= 0 {
			limit, _ = strconv.Atoi(limits[index].literals[0])
			limits = slices.Delete(limits, index, index+1)
		}
		key := rank.value
		if index := slices.IndexFunc(keys, func(c *item) bool {
			return c.start > rank.start ||
				i+1 == len(ranks)
		}); key == nil && index >= 0 {
			key = keys[index].value
			keys = slices.Delete(keys, index, index+1)
		}
		if a.addRank(q, rank, key, limit); a.isRejected {
			return
		}
	}
	a.addSortKeys(q, keys)
	switch head := a.findByRole("head"); {
	case len(limits) == 1 && q.limit == 0 && len(q.order) > 0:
		q.limit, _ = strconv.Atoi(limits[0].literals[0])
		a.note("limitOfSort", strconv.FormatBool(head != nil))
	case len(limits) > 0 || head != nil && len(ranks) == 0:
		a.reject()
	}
}

// mergeRanks joins "top" with the superlative after it, as in "top 3 largest" or "top 5 with the most sales".
func (a *assembler) mergeRanks(ranks []*item) []*item {
	for i := 0; i+1 < len(ranks); i++ {
		if ranks[i].value == nil && ranks[i].quality == "" {
			a.note("mergedRank", a.words[ranks[i].start].Text)
			return a.mergeRanks(slices.Delete(ranks, i, i+1))
		}
	}
	return ranks
}

// findNearest returns the index of the first limit that no other rank is nearer to, or -1.
func findNearest(limits []*item, rank *item, ranks []*item) int {
	return slices.IndexFunc(limits, func(limit *item) bool {
		distance := func(other *item) int { return max(other.start-limit.end, limit.start-other.end) }
		return lists.All(ranks, func(other *item) bool { return distance(other) >= distance(rank) })
	})
}

func (a *assembler) addRank(q *query, rank *item, key *value, limit int) {
	if a.isConjoinedWithAggregate(rank) && limit == 0 {
		a.reject()
		return
	}
	if key = a.chooseRankKey(q, rank, key); a.isRejected {
		return
	}
	isDescending := a.isDescendingRank(rank, selectIf(key.kind == metricValue, key.metric, nil))
	if a.findByRole("growth") != nil && a.hasWord(rank.start, rank.end, "quickest", "fastest", "slowest") {
		isDescending = !a.hasWord(rank.start, rank.end, "slowest") // a rate of change, not a duration
	} else if a.hasWord(rank.start, rank.end, "quickest", "fastest", "slowest") && isDuration(key) {
		isDescending = a.hasWord(rank.start, rank.end, "slowest")
	}
	target := q
	if owner := a.chooseOwner(q, key, rank.start, rank.end, true); owner != nil {
		target = &query{nouns: []*value{getNoun(owner)}}
		q.predicates = append(q.predicates,
			&predicate{kind: stepPredicate, value: getNoun(owner), op: selectIf(a.isRankNegated, request.NotIn, ""),
				step: target, start: min(owner.start, rank.start), end: max(owner.end, rank.end)})
	} else if q.limit > 0 || a.isRankNegated {
		a.reject()
	}
	target.order, target.limit = append(target.order, orderKey{value: key, isDescending: isDescending}), limit
	if rank.literals != nil { // the second highest is the lowest of the top two
		if target != q || limit > 0 || len(q.nouns) == 0 || a.findByRole(groupRole) != nil {
			a.reject()
			return
		}
		top := &query{nouns: q.nouns[:1], order: slices.Clone(q.order)}
		top.limit, _ = strconv.Atoi(rank.literals[0])
		q.predicates = append(q.predicates,
			&predicate{kind: stepPredicate, value: q.nouns[0], step: top, start: rank.start, end: rank.end})
		q.order[0].isDescending, q.limit = !isDescending, 1
		return
	}
	if limit == 0 {
		noun := a.findNounAfter(0)
		isPlural := noun != nil && a.words[noun.end-1].IsPlural()
		options := selectIf(target == q && isPlural && key.isAggregated(), []string{"one", "all"}, []string{"one"})
		if a.chooseName("rankLimit", options, a.words[rank.start].Text, getNoun(noun).getClassOrNone()) == "one" {
			target.limit, target.keepsTies = 1, true
		}
	}
	if target == q && q.limit > 0 {
		a.chooseLimitPer(q)
	}
}

// isConjoinedWithAggregate reports whether a superlative is one of a list of aggregates, as in "total, average and
// largest payment". It then names an output, and ranks nothing.
func (a *assembler) isConjoinedWithAggregate(rank *item) bool {
	return slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool {
		start, end := min(c.end, rank.end), max(c.start, rank.start)
		return c.value.isAggregated() && start < end && end-start <= 2 && a.hasWord(start, start+1, "and") &&
			(end-start == 1 || a.hasWord(start+1, end, "the", "its", "their")) && c.start < rank.start
	})
}

// isDuration reports whether a value is a column whose name has a unit of time, or an aggregate of one.
func isDuration(v *value) bool {
	column := v.getColumn()
	if v.kind == metricValue {
		column = v.metric.Of
	} else if v.getOperand() != nil {
		column = v.getOperand().getColumn()
	}
	return column != nil && !hasToken(column, "per") &&
		slices.ContainsFunc(column.Words(), func(word words.Word) bool { return secondsByUnit[word.Stem] > 0 })
}

// isDescendingRank returns the direction of a ranking by a metric, which may be nil. The best has the least of a
// cost. Where the name of a rate does not say whether more is better, the reading is a guess.
func (a *assembler) isDescendingRank(rank *item, metric *model.Metric) bool {
	isDescending := rank.argument == "desc" || rank.argument == "best"
	if metric == nil || rank.argument != "best" && rank.argument != "worst" {
		return isDescending
	}
	if a.isNamedAs(metric, "undesirable") {
		return !isDescending
	}
	isRate := metric.Nature == model.Ratio && !metric.Money && slices.Contains(a.tokenizeName(metric.Def.Name), "rate")
	a.isGuess = a.isGuess || isRate && !a.isNamedAs(metric, "desirable")
	return isDescending
}

func (a *assembler) chooseRankKey(q *query, rank *item, key *value) *value {
	switch {
	case key != nil:
		return a.completeValue(key, rank.start)
	case rank.quality == "count":
		if table := a.findOnlyCountedTable(q); table != nil {
			return newAggregate(request.Count, a.newEntity(table))
		}
		return a.chooseCounted(rank.start)
	case rank.quality != "":
		return a.chooseQuantity(rank.quality, rank.start)
	}
	var options []option
	for i, v := range q.aggregates {
		options = append(options, option{v, selectIf(i == 0, "shown", "shownLater")})
	}
	for _, clause := range a.listByRole(mentionRole, showRole) {
		if v := clause.value; v.kind == metricValue || v.getClass() == "number" {
			if a.hasWord(clause.start-1, clause.start, "by") {
				return v
			}
			options = append(options, option{v, string(clause.role) + clause.category})
		}
	}
	if len(q.aggregates) > 0 || len(options) > 0 && a.chooseName("rankSource", []string{"named", "count"}) == "named" {
		return a.chooseValue("rankKey", options)
	}
	// Nothing says what is ranked: "which customer ordered the most" counts, and "the best customer" is a guess.
	isQuantifier := a.hasWord(rank.start, rank.end, "most", "least", "fewest")
	a.isGuess = a.isGuess || !isQuantifier && !a.hasWord(rank.start, rank.end, "selling", "grossing")
	if metric := a.findIncomeMetric(); metric != nil &&
		a.chooseName("rankDefault", []string{"count", "income"}, strconv.FormatBool(isQuantifier)) == "income" {
		return newMetric(metric)
	}
	return a.chooseCounted(rank.start)
}

// findOnlyCountedTable returns the table whose rows "most common status" or "busiest branch" counts, where the question
// names nothing else: the column's own table, or the one dated table with a count metric that references the entity.
// It returns nil if there is not exactly one.
func (a *assembler) findOnlyCountedTable(q *query) *model.Table {
	if !a.isCurated() || len(q.nouns) != 1 || len(q.aggregates) > 0 || !lists.All(q.predicates, isPeriod) {
		return nil
	}
	noun := q.nouns[0]
	tables := []*model.Table{noun.getTable()}
	if class := noun.getClass(); class == "entity" || class == "label" {
		tables = lists.Map(a.incoming[noun.getTable()], func(edge *model.Edge) *model.Table { return edge.From })
	} else if class != "text" {
		return nil
	}
	tables = lists.Filter(tables, func(table *model.Table) bool {
		return table.Time.Column != nil && a.newEntity(table).metric != nil
	})
	return lists.Find(tables, func(*model.Table) bool { return len(tables) == 1 })
}

// chooseLimitPer decides whether a ranking is within each group, as in "top product in each category".
func (a *assembler) chooseLimitPer(q *query) {
	for _, clause := range a.listByRole(groupRole) {
		if len(q.nouns) > len(q.limitPer)+1 &&
			a.chooseName("limitPer", []string{"within", "overall"}, a.getClassBefore(clause.start)) == "within" {
			q.limitPer = append(q.limitPer, clause.value)
		}
	}
}

func (a *assembler) addSortKeys(q *query, keys []*item) {
	markers, directions := a.listByRole("sort", "direction"), a.listByRole("direction")
	hasRank := len(q.order) > 0 || slices.ContainsFunc(q.predicates, func(p *predicate) bool { return p.step != nil })
	switch {
	case len(keys) > 0 && len(markers) == 0 && !hasRank:
		if len(keys) > 1 || !keys[0].value.isAggregated() || !a.hasWord(keys[0].start-2, keys[0].start, "by") {
			a.reject()
			return
		}
		a.note("unmarkedKey")
	case len(keys) == 0 && (len(markers) == 0 || len(q.order) > 0):
		return
	}
	if len(keys) == 0 {
		options := lists.Map(slices.Concat(q.aggregates, q.nouns), func(v *value) option {
			return option{
				v, v.getClass() + selectIf(len(q.nouns) > 0 && v == q.nouns[0], " first", "") +
					selectIf(v.isAggregated(), " aggregate", ""),
			}
		})
		marker := markers[len(markers)-1]
		keys = []*item{
			{start: marker.start, meaning: meaning{value: a.chooseValue("sortKey", options, "text:"+marker.quality)}},
		}
	}
	for i, clause := range keys {
		if a.isRejected {
			return
		}
		key := orderKey{value: a.completeValue(clause.value, clause.start)}
		if a.isRejected || len(q.order) > 0 && q.limit > 0 {
			if !a.isRejected && q.order[0].value.getKey() != key.value.getKey() {
				a.reject()
			}
			continue
		}
		if len(directions) > 0 {
			direction := directions[min(i, len(directions)-1)]
			key.isDescending = (direction.argument == "desc") != (direction.quality == "age" && key.value.isTemporal())
		} else {
			word := selectIf(len(markers) > 0, a.words[append(markers, clause)[0].start].Text, "none")
			key.isDescending = key.value.isAggregated() && !strings.HasPrefix(word, "sort") &&
				!strings.HasPrefix(word, "order") ||
				a.chooseName("direction", []string{"asc", "desc"}, word, key.value.getClass()) == "desc"
		}
		q.order = append(q.order, key)
	}
}

// chooseOwner picks the noun whose members a ranking or threshold selects. It returns nil for the rows of the
// result itself, and otherwise the clause of a noun that needs a step of its own.
func (a *assembler) chooseOwner(q *query, key *value, start, end int, isRank bool) *item {
	var owners []*item
	var options []string
	isSingleRow := len(q.nouns) == 0 && q.periods == nil && q.averageOver == nil && q.unit == nil
	if !isSingleRow && (key.isAggregated() || len(q.aggregates) == 0 || containsValue(q.nouns, key)) {
		owners, options = append(owners, nil), append(options, "result")
	}
	for i, clause := range []*item{a.findNounBefore(start), a.findNounAfter(end), a.findNounAfter(0)} {
		if clause == nil || slices.Contains(owners, clause) || i == 1 && !isRank {
			continue
		}
		noun := getNoun(clause)
		if !q.canSelectInStep(noun, key) {
			continue
		}
		distance := max(start-clause.end, clause.start-end)
		owners = append(owners, clause)
		options = append(options, []string{"before", "after", "first"}[i]+string(clause.role)+" "+noun.getClass()+
			selectIf(distance <= 2, " near", " far"))
	}
	index := a.choose(selectIf(isRank, "rankOwner", "thresholdOwner"), options,
		selectIf(len(q.aggregates) > 0, selectIf(containsValue(q.aggregates, key), "shownKey", "otherAggregate"),
			"noAggregate"),
		selectIf(len(a.listByRole(rankRole)) > 1, "several", "single"), a.getClassBefore(start))
	if a.isRejected {
		return nil
	}
	return owners[index]
}

// canSelectInStep reports whether a step could select members of noun by key. The noun must have one value of key,
// must not be what key counts, and must not be what the result already shows.
func (q *query) canSelectInStep(noun, key *value) bool {
	table, isEntity := noun.getTable(), noun.kind == entityValue
	isOwnRow := isEntity && table == key.getTable() && (key.getCounted() != nil || key.getClass() == "counter")
	isForeign := !key.isAggregated() && (!isEntity || !table.Reaches(key.getTable()))
	isShown := containsValue(q.nouns, noun) && key.isAggregated() || isEntity && len(q.aggregates) == 0 &&
		len(q.nouns) > 0 && lists.All(q.nouns, func(v *value) bool { return v.getTable() == table })
	return !isOwnRow && !isForeign && !isShown && (noun.kind != grainValue || len(q.nouns) == 0)
}

// scopeThresholds moves each threshold on a noun that is not in the result into a step, then divides the other
// predicates between the steps and the query.
func (a *assembler) scopeThresholds(q *query) {
	for i, p := range q.predicates {
		if !p.isThreshold() || p.kind == stepPredicate || a.isRejected {
			continue
		}
		key := p.value
		if key == nil {
			key = lists.Find(p.children, (*predicate).isThreshold).value
		}
		if key == nil {
			a.reject()
			return
		}
		if owner := a.chooseOwner(q, key, p.start, p.end, false); owner != nil &&
			getNoun(owner).table == key.getTable() &&
			p.value != nil && key.kind == metricValue && key.metric.Of != nil && !key.metric.Nature.Counts() &&
			key.filters == nil {
			q.predicates[i] = p.withValue(newColumn(key.metric.Of)) // the sum of one row is its own value
		} else if owner != nil {
			step := &query{nouns: []*value{getNoun(owner)}, predicates: []*predicate{p}}
			q.predicates[i] = &predicate{
				kind: stepPredicate, value: getNoun(owner), step: step, start: min(owner.start, p.start), end: p.end,
			}
		}
	}
	for _, p := range slices.Clone(q.predicates) {
		if p.step != nil && !a.isRejected {
			a.fillStep(q, p)
		}
	}
}

func (a *assembler) fillStep(q *query, membership *predicate) {
	owner := membership.value.getTable() // nil for a grain
	others := lists.Filter(q.predicates, func(p *predicate) bool {
		return p.kind != stepPredicate && p.kind != existsPredicate && p.kind != scopePredicate && !p.isThreshold()
	})
	membership.step.isListing = membership.value.kind == entityValue && !a.historyTables[owner]
	membership.step.isDistinct = membership.step.isListing && len(owner.Key) == 0
	if len(others) == 0 {
		return
	}
	isAboutOwner := len(q.aggregates) == 0 ||
		strings.HasPrefix(q.aggregates[0].getClass(), "count") && q.aggregates[0].getTable() == owner
	for _, p := range others {
		isOwn := p.getTable() != nil && owner != nil && owner.Reaches(p.getTable())
		position := selectIf(p.start < membership.start, "before",
			selectIf(p.start < membership.end, "inside", "after"))
		isSeparated := slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool {
			return c.start >= min(p.end, membership.end) && c.end <= max(p.start, membership.start)
		})
		switch a.chooseName("placement", []string{"both", "inner", "outer"}, position, p.getClass(),
			"own:"+strconv.FormatBool(isOwn),
			"about:"+strconv.FormatBool(isAboutOwner), "separated:"+strconv.FormatBool(isSeparated),
			"share:"+strconv.FormatBool(a.findByRole("share") != nil)) {
		case "inner":
			q.predicates = slices.DeleteFunc(q.predicates, func(other *predicate) bool { return other == p })
			fallthrough
		case "both":
			membership.step.predicates = append(membership.step.predicates, p)
		}
	}
}
