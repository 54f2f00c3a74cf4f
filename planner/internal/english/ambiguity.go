package english

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// isAmbiguous reports whether the wording has a second meaning that the ranker cannot rule out. Such a reading is
// offered, but never answered outright.
func (a *assembler) isAmbiguous(q *query) bool {
	filters := a.listByRole(filterRole)
	for i, clause := range filters {
		if a.isAmbiguousFilter(clause, filters[:i]) {
			return true
		}
	}
	return a.hasWrongAnswerType(q) || a.isAverageOfUnnamedRows(q) || a.isUnsupportedContrast() ||
		a.hasTwoBreakdowns() ||
		a.isCountRankedAsQuality(q) || a.hasDroppedAlternative() ||
		a.isBreakdownMissing(q) || a.hasMetricAsPredicate(q) || a.isRankingOfOne(q) || a.isRowRankingOfMetric(q) ||
		slices.ContainsFunc(a.clauses, a.hasHomonym) || a.hasDoubtfulComparison(q)
}

// hasDoubtfulComparison reports whether a query or one of its steps compares at a level that the wording does not
// support.
func (a *assembler) hasDoubtfulComparison(q *query) bool {
	return slices.ContainsFunc(q.predicates, func(p *predicate) bool {
		switch {
		case p.step != nil:
			return a.hasDoubtfulComparison(p.step)
		case p.kind == scopePredicate:
			return a.hasDoubtfulComparison(&query{predicates: p.children})
		case p.kind != comparePredicate || p.value == nil:
			return false
		case p.isThreshold():
			return a.isEqualityOfAmount(p) || isCountOfOwnKey(p, q)
		}
		return p.value.getClass() == "number" && a.isRowTestOfTotal(p)
	})
}

// isEqualityOfAmount reports whether "sale 8123" asks for a sum to equal a number, which is more likely an identifier.
func (a *assembler) isEqualityOfAmount(p *predicate) bool {
	return p.op == request.In && p.value.getClass() == "metric" && len(p.literals) > 0 && p.literals[0] != "0" &&
		!a.hasWord(0, len(a.words), "exactly", "equal", "equals")
}

// isCountOfOwnKey reports whether a threshold counts the distinct keys of each grouped entity, which gives 1 for all.
func isCountOfOwnKey(p *predicate, q *query) bool {
	metric := p.value.metric
	return p.value.kind == metricValue && metric.Nature == model.DistinctCount && metric.Of != nil &&
		metric.Of.Edge != nil &&
		len(q.nouns) == 1 && q.nouns[0].kind == entityValue && q.nouns[0].table == metric.Of.Edge.To
}

// isRowTestOfTotal reports whether single rows are compared although the wording names their total, as in "over 500 kg
// in all" or "sold more than their target".
func (a *assembler) isRowTestOfTotal(p *predicate) bool {
	for index := p.end; index < min(p.end+3, len(a.words)); index++ {
		isFinalAll := a.hasWord(index, index+1, "all") && index+1 == len(a.words)
		if a.hasWord(index, index+1, "altogether") ||
			a.hasWord(index-1, index, "in") && (isFinalAll || a.hasWord(index, index+1, "total")) {
			return true
		}
	}
	return slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool {
		return c.end == p.start && p.other != nil && c.value.kind == metricValue &&
			c.value.metric.Of == p.value.getColumn()
	})
}

func (a *assembler) isAmbiguousFilter(clause *item, earlier []*item) bool {
	p := clause.predicate
	switch {
	case isPeriod(p): // "revenue to March" may mean up to March
		return a.hasWord(clause.start-1, clause.start, "to") && p.period.IsClosed() &&
			a.findByRole("versus", "growth", "why") == nil &&
			!slices.ContainsFunc(earlier, func(other *item) bool { return isPeriod(other.predicate) })
	case p.kind == termPredicate: // in "how many customers are late", it is their orders that are
		return a.hasWord(clause.start-1, clause.start, "are", "is") && clause.end == len(a.words) &&
			p.getTable() != nil &&
			slices.ContainsFunc(a.listByRole(showRole), func(c *item) bool {
				return c.end+1 == clause.start && c.value.getCounted() != nil && c.getTable() != nil &&
					!c.getTable().Reaches(p.getTable())
			})
	case clause.rule != "literal":
		return false
	case words.IsPast(a.words[clause.start].Text) && !a.isCapitalized(clause.start):
		// in "shipped to Oslo", the verb may be no status
		return a.hasWord(clause.end, clause.end+1, "to", "from") && clause.end+1 < len(a.words) &&
			a.isValue[clause.end+1]
	case a.hasWord(clause.start-1, clause.start, "but"):
		return a.findByRole("not") == nil && len(earlier) == 0
	case len(earlier) > 0: // "Oslo and Sweden" names two columns, and may mean either
		previous := earlier[len(earlier)-1]
		return previous.rule == "literal" && previous.end+1 == clause.start &&
			a.hasWord(previous.end, clause.start, "and") &&
			previous.getTable() == clause.getTable() && !hasSameSubject(previous.predicate, p) &&
			a.isCapitalized(previous.start)
	}
	return false
}

// isRowTestOfMetric reports whether "customers with revenue over 100" tests single sales, although revenue is a metric
// and the sales are not mentioned.
func (a *assembler) isRowTestOfMetric(p *predicate) bool {
	if p.kind != comparePredicate || p.value.getClass() != "number" {
		return false
	}
	column := p.value.getColumn()
	// A word that names summed money is no mention of its table, although "revenue" may also mean sales.
	isMoneyName := func(it *item) bool {
		return a.isSummedMoney(column) && a.hasWord(it.start, it.start+1, strings.ToLower(column.Def.Name))
	}
	isShadowed := slices.ContainsFunc(a.clauses, func(c *item) bool {
		return c.role == filterRole && c.start == p.start && c.isShadowed ||
			c.role == mentionRole && c.end == p.start && isMoneyName(c)
	})
	return isShadowed && !slices.ContainsFunc(a.tableMentions, func(tag *item) bool {
		return tag.category == "Entity" && tag.getTable() == column.Table && !isMoneyName(tag)
	})
}

// isSummedMoney reports whether a metric sums a column as money.
func (a *assembler) isSummedMoney(column *model.Column) bool {
	return slices.ContainsFunc(a.metrics[column.Table], func(metric *model.Metric) bool {
		return metric.Of == column && metric.Nature == model.Sum && metric.Money
	})
}

// isBreakdownMissing reports whether the question says "each" but the result is one row.
func (a *assembler) isBreakdownMissing(q *query) bool {
	isSingleRow := len(q.nouns) == 0 && q.periods == nil && q.compared == nil && q.averageOver == nil &&
		q.unit == nil && len(a.steps) == 0
	isMentionAfterBy := slices.ContainsFunc(a.listByRole(mentionRole), func(c *item) bool {
		return a.hasWord(c.start-1, c.start, "by") && !a.hasPassiveBefore(c.start-1) && c.end == len(a.words) &&
			c.modifiers == nil
	})
	return isSingleRow && isMentionAfterBy ||
		isSingleRow && slices.Contains(a.listContexts(0, len(a.words)-1), "each") &&
			!slices.ContainsFunc(q.aggregates, func(v *value) bool { return v.function == request.Average })
}

// isRankingOfOne reports whether a filter leaves one member to rank, as in "is Oslo our biggest city".
func (a *assembler) isRankingOfOne(q *query) bool {
	if group := a.findByRole(groupRole); q.limit > 0 && len(q.nouns) == 1 && group != nil &&
		a.hasWord(group.start-1, group.start, "each", "every") {
		return true // "the highest sales for each city" would keep one city
	}
	return q.limit > 0 && len(q.nouns) == 1 && q.isPinned(q.nouns[0])
}

// isRowRankingOfMetric reports whether "the doctor with the highest rating" ranks single ratings, although the
// catalog has a metric of them.
func (a *assembler) isRowRankingOfMetric(q *query) bool {
	if !a.isCurated() || !q.isListing || q.limit == 0 || q.order[0].value.getColumn() == nil {
		return false
	}
	column := q.order[0].value.getColumn()
	return !slices.ContainsFunc(a.tableMentions,
		func(tag *item) bool { return tag.category == "Entity" && tag.getTable() == column.Table }) &&
		q.nouns[0].getTable() != column.Table &&
		slices.ContainsFunc(a.metrics[column.Table], func(metric *model.Metric) bool { return metric.Of == column })
}

// hasHomonym reports whether a clause reads a column of an unmentioned table, while another referenced table has a
// column of the same name that fits the same words.
func (a *assembler) hasHomonym(clause *item) bool {
	getColumn := func(it *item) *model.Column {
		if it.predicate != nil && it.predicate.value != nil {
			return it.predicate.value.getColumn()
		} else if it.value != nil {
			return it.value.getColumn()
		}
		return nil
	}
	column := getColumn(clause)
	if column == nil || column.Edge != nil || column.IsKey() || clause.role == mentionRole || len(a.usedTables) == 0 ||
		column.Table == a.usedTables[0] ||
		slices.ContainsFunc(a.tableMentions, func(tag *item) bool { return tag.getTable() == column.Table }) {
		return false
	}
	return slices.ContainsFunc(a.chart[clause.start], func(other *item) bool {
		rival := getColumn(other)
		return rival != nil && other.end == clause.end && other.rule == clause.rule && rival.Table != column.Table &&
			rival.Table != a.usedTables[0] &&
			strings.EqualFold(rival.Def.Name, column.Def.Name) && a.usedTables[0].Reaches(rival.Table)
	})
}

// isSignificantSkip reports whether the word at an index, which the reading skips, probably restricts the question.
func (a *assembler) isSignificantSkip(index int) bool {
	word, class := a.words[index], a.wordClasses[index]
	isBeforeName := a.isNameAt(index + 1)
	switch {
	case word.Text == "same" && index > 0: // "the same course twice" counts within each course
		return isBeforeName && !a.hasWord(index-2, index-1, "for", "with", "do")
	case word.Text == "morning" || word.Text == "like" && index > 0 && a.nameStrengths[index-1] == 3:
		// not courtesies here
		return isBeforeName
	case a.vocabulary.isIn("transition", word.Text): // "moved to Oslo" is not "is in Oslo"
		return true
	case strings.HasPrefix(class, "UNKNOWN") && class != "UNKNOWNly" && isBeforeName && a.isCurated(): // "urgent cases"
		return true
	}
	if len(a.clauses) != 1 {
		return false
	}
	// In "how many customers moved", the verb is all that narrows the count.
	counted := a.clauses[0].value.getClassOrNone()
	return (class == "VERB" || class == "UNKNOWNed") && words.IsPast(word.Text) &&
		a.clauses[0].end == index && (counted == "count" || counted == "counter")
}

// hasWrongAnswerType reports whether the question asks for money or a thing, and the first output is something else.
func (a *assembler) hasWrongAnswerType(q *query) bool {
	if len(q.aggregates) == 0 {
		return false
	}
	first := q.aggregates[0]
	if first.isTemporal() { // "what was in her first order"
		return len(q.aggregates) == 1 && len(q.nouns) == 0 &&
			(a.hasWord(0, 3, "much") || a.hasWord(0, 1, "what") && a.hasWord(2, 3, "in", "on"))
	}
	metric := getMetric(first)
	return a.isOwnSpending() && metric != nil && (metric == a.findIncomeMetric() ||
		len(q.aggregates) == 1 && a.hasWord(0, 2, "what", "much") && !metric.Money && !metric.Nature.Counts() &&
			metric.Nature != model.Ratio &&
			a.hasWord(0, len(a.words), "pay", "paid") &&
			slices.ContainsFunc(a.Metrics, func(m *model.Metric) bool { return m.Money }))
}

// isAverageOfUnnamedRows reports whether "average revenue" averages single rows, although the wording does not say
// whether it is per row, per order, per day or per customer.
func (a *assembler) isAverageOfUnnamedRows(q *query) bool {
	return a.isCurated() && q.averageOver == nil &&
		slices.ContainsFunc(a.listByRole(showRole, rankRole), func(c *item) bool {
			if c.value == nil || c.value.function != request.Average && c.value.function != request.Median ||
				c.value.getOperand() == nil {
				return false
			}
			isUnitNamed := slices.ContainsFunc(a.clauses, func(other *item) bool {
				return other.category == "Entity" && other.getTable() == c.getTable()
			})
			return !isUnitNamed && q.unit == nil &&
				a.hasWord(c.end-1, c.end, "revenue", "sales", "turnover", "takings") &&
				!slices.ContainsFunc(q.aggregates, func(v *value) bool { return v.kind == arithmeticValue })
		})
}

// isUnsupportedContrast reports whether the question has "with and without", of which a reading keeps one side.
func (a *assembler) isUnsupportedContrast() bool {
	return slices.ContainsFunc(a.listByRole("not"), func(c *item) bool {
		return a.hasWord(c.start-1, c.start, "and", "or", "vs", "versus") &&
			a.hasWord(c.start-2, c.start-1, "with", "including")
	})
}

// hasMetricAsPredicate reports whether a second metric stands where a condition belongs, as in "how many customers
// were refunded".
func (a *assembler) hasMetricAsPredicate(q *query) bool {
	shown := a.listByRole(showRole)
	return len(shown) == 2 && len(q.aggregates) == 2 && shown[0].value.getCounted() != nil && shown[1].rule == "name" &&
		!a.isBoundary(shown[1].start) &&
		(words.IsPast(a.words[shown[1].start].Text) || a.hasWord(shown[1].start-1, shown[1].start, "a", "an", "any")) &&
		!a.hasWord(shown[0].end, shown[1].start, "and", "with", "vs", "versus")
}

// hasTwoBreakdowns reports whether "sales by city and orders by channel" asks two questions, which no one result
// answers.
func (a *assembler) hasTwoBreakdowns() bool {
	outputs := a.listByRole(showRole, groupRole)
	return len(outputs) == 4 && outputs[0].value.isAggregated() && outputs[1].role == groupRole &&
		outputs[2].value.isAggregated() && outputs[3].role == groupRole &&
		outputs[1].value.getKey() != outputs[3].value.getKey() &&
		a.hasWord(outputs[3].start-1, outputs[3].start, "by", "per")
}

// isCountRankedAsQuality reports whether "the worst reviews" ranks by how many there are, and not by how good.
func (a *assembler) isCountRankedAsQuality(q *query) bool {
	rank := a.findByRole(rankRole)
	return rank != nil && len(q.order) > 0 && q.order[0].value.getCounted() != nil &&
		a.hasWord(rank.start, rank.start+1, "best", "worst") &&
		slices.ContainsFunc(a.clauses, func(c *item) bool {
			return c.start <= rank.start+1 && c.end == rank.start+2 && c.value.getKey() == q.order[0].value.getKey()
		})
}

// hasDroppedAlternative reports whether a column after "or", as in "free delivery or a promo code", restricts nothing.
func (a *assembler) hasDroppedAlternative() bool {
	return slices.ContainsFunc(a.listByRole(mentionRole), func(c *item) bool {
		return c.value.getColumn() != nil && a.hasWord(c.start-2, c.start, "or") &&
			!slices.Contains(a.usedColumns, c.value.getColumn())
	})
}
