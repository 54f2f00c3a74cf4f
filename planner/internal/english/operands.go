package english

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// getNoun returns the noun that a clause names or counts, or nil.
func getNoun(clause *item) *value {
	switch {
	case clause == nil || clause.value == nil ||
		clause.role != showRole && clause.role != groupRole && clause.role != mentionRole:
		return nil
	case clause.value.isNoun():
		return clause.value
	case clause.value.kind == metricValue && clause.value.metric.Nature == model.DistinctCount &&
		clause.value.metric.Of != nil:
		return newColumn(clause.value.metric.Of)
	}
	return clause.value.getCounted()
}

// findNounBefore returns the clause of the last noun that starts before a word index, or nil.
func (a *assembler) findNounBefore(index int) *item {
	for _, clause := range slices.Backward(a.clauses) {
		if clause.start < index && getNoun(clause) != nil {
			return clause
		}
	}
	return nil
}

func (a *assembler) findNounAfter(index int) *item {
	return lists.Find(a.clauses, func(clause *item) bool { return clause.start >= index && getNoun(clause) != nil })
}

// findNearestEntity returns the first entity from a word index, or else the last one before it, or nil.
func (a *assembler) findNearestEntity(index int) (nearest *value) {
	for _, clause := range a.clauses {
		if noun := getNoun(clause); noun != nil && noun.kind == entityValue {
			if nearest = noun; clause.start >= index {
				break
			}
		}
	}
	return nearest
}

// listNearTables returns the tables that the clauses read, nearest to a word index first.
func (a *assembler) listNearTables(index int) (tables []*model.Table) {
	clauses := slices.Clone(a.clauses)
	distance := func(c *item) int { return max(index-c.end, c.start-index, 0) }
	slices.SortStableFunc(clauses, func(x, y *item) int { return distance(x) - distance(y) })
	for _, clause := range clauses {
		if table := clause.getTable(); table != nil {
			tables = lists.AppendUnique(tables, table)
		}
	}
	return tables
}

// completeValue supplies the operand that an aggregate at a word index leaves out. It returns nil on rejection.
func (a *assembler) completeValue(v *value, index int) *value {
	operand := v.getOperand()
	switch {
	case v.kind != aggregateValue:
		return v
	case operand == nil && v.function == request.Count:
		if counted := a.chooseCounted(index); counted != nil {
			return counted.withFilters(v.filters...)
		}
		return nil
	case operand == nil:
		if operand = a.chooseQuantity(v.quality, index); operand == nil {
			return nil
		}
		return &value{kind: aggregateValue, function: v.function, operands: []*value{operand}, filters: v.filters}
	case v.function == request.Count && operand.kind == fieldValue:
		return a.completeFieldCount(v)
	case operand.kind == aggregateValue:
		if operand = a.completeValue(operand, index); operand == nil {
			return nil
		}
		return v.withOperands(operand)
	}
	return v
}

// completeFieldCount reads "number of X" for a column X, which may itself hold the number.
func (a *assembler) completeFieldCount(v *value) *value {
	operand := v.getOperand()
	if table := operand.getTable(); operand.getClass() == "key" && len(table.Key) == 1 && operand.field.Role == "" &&
		!a.historyTables[table] {
		return v.withOperands(a.newEntity(table))
	}
	options := []string{"distinct", "rows"}
	if operand.getClass() == "number" {
		options = []string{"itself", "sum", "distinct", "rows"}
	}
	hasGroups := selectIf(a.findByRole(groupRole) != nil, "grouped", "ungrouped")
	switch a.chooseName("fieldCount", options, operand.getClass(), hasGroups,
		selectIf(len(a.listByRole(showRole)) > 1, "several", "alone")) {
	case "itself":
		return operand
	case "sum":
		return newAggregate(request.Sum, operand).withFilters(v.filters...)
	case "distinct":
		return newAggregate(request.CountDistinct, operand).withFilters(v.filters...)
	}
	if operand.getColumn() == nil {
		a.reject()
		return v
	}
	if operand.isTemporal() {
		return v
	}
	return v.withOperands(a.newEntity(operand.getTable()))
}

// chooseCounted picks the rows that "how many", "most often" or "twice" counts. It returns their count, or nil.
func (a *assembler) chooseCounted(index int) *value {
	var options []option
	var owner *model.Table
	for _, clause := range a.clauses {
		if v := clause.value; clause.role == showRole && clause.start < index && v.getCounted() != nil ||
			clause.role == mentionRole && v.getClass() == "counter" {
			options = append(options, option{v, "counter"})
		} else if clause.role == rankRole && v != nil && v.getCounted() != nil && clause.start != index {
			options = append(options, option{v, "ranked"})
		}
		if noun := getNoun(clause); noun != nil && owner == nil && clause.role != mentionRole {
			owner = noun.getTable()
		}
	}
	tables := a.listNearTables(index)
	nearCount := len(tables)
	for _, table := range tables[:nearCount] {
		for _, edge := range a.incoming[table][:min(len(a.incoming[table]), maxPathCount)] {
			tables = lists.AppendUnique(tables, edge.From)
		}
	}
	for i, table := range tables {
		relation := "free"
		if owner != nil {
			relation = a.classifyRelation(owner, table)
		}
		entity := a.newEntity(table)
		if mention := lists.Find(a.clauses,
			func(c *item) bool { return c.category == "Entity" && c.getTable() == table }); mention != nil {
			entity.metric = mention.value.metric
		}
		tags := relation + selectIf(i < nearCount, " read", " unread") + selectIf(i == 0, " nearest", "") +
			selectIf(a.isMentioned(table), " mentioned", "")
		options = append(options, option{newAggregate(request.Count, entity), tags})
	}
	context := "none"
	if noun := a.findNounAfter(0); noun != nil {
		context = getNoun(noun).getClass()
	}
	return a.chooseValue("counted", options, context)
}

// chooseQuantity picks what an adjective or a bare number at a word index measures. hint is a quality or a unit.
func (a *assembler) chooseQuantity(hint string, index int) *value {
	var options []option
	isQuality := a.vocabulary.qualities[hint] != nil || hint == "date"
	if a.lastQuantity != nil && a.isQuantity(a.lastQuantity) &&
		(a.hasWord(index-2, index, "and", "or", "but") || a.isFollowUp) {
		options = append(options, option{a.lastQuantity, "filter before last"})
	}
	for _, clause := range slices.Backward(a.clauses) {
		v := clause.value
		if clause.predicate != nil && clause.start < index {
			v = clause.predicate.value
		}
		if v != nil && v.kind == aggregateValue && v.getCounted() == nil && clause.role == showRole {
			v = v.getOperand()
		}
		if v != nil && clause.start != index && a.isQuantity(v) &&
			(!isQuality || v.getColumn() != nil && a.hasQuality(v.getColumn(), hint)) {
			options = append(options,
				option{
					v, string(clause.role) + selectIf(clause.start < index, " before", " after") +
						selectIf(options == nil, " last", ""),
				})
		}
	}
	tables := a.listNearTables(index)
	nearCount := len(tables)
	for _, table := range tables[:nearCount] {
		tables = lists.AppendUnique(tables,
			lists.Map(a.listHops(table), hop.getTarget)[:min(len(table.Edges)+len(a.incoming[table]), maxPathCount)]...)
	}
	for i, table := range tables {
		distance := selectIf(i == 0, " nearest", selectIf(i < nearCount, " read", " unread"))
		for _, column := range table.Columns {
			if tag := a.matchHint(column, hint); tag != "" {
				isNamed := slices.ContainsFunc(column.Words(), a.isNameWordInQuestion)
				options = append(options, option{newColumn(column), tag + distance + selectIf(isNamed, " named", "")})
			}
		}
	}
	if metric := a.findIncomeMetric(); metric != nil && hint == "money" {
		options = append(options, option{newMetric(metric), "income"})
	}
	return a.chooseValue("quantity", options,
		selectIf(hint == "" || hint == "money", hint, selectIf(isQuality, "quality", "unit")))
}

func (a *assembler) isQuantity(v *value) bool {
	column := v.getColumn()
	return v.kind == metricValue || v.kind == arithmeticValue || v.kind == aggregateValue && len(v.operands) > 0 ||
		column != nil && (column.Type.IsNumber() && !column.HasKeyWord() && column.Edge == nil || column.IsDate())
}

// matchHint returns a tag for how a column fits a quality or unit, or "" if it does not.
func (a *assembler) matchHint(column *model.Column, hint string) string {
	isNumber := newColumn(column).getClass() == "number" && !column.HasKeyWord()
	switch {
	case hint == "date" && column.Table.Time.Column == column:
		return "time"
	case hint == "date":
		return selectIf(isTemporal(column), selectIf(column.IsDate(), "date", "year"), "")
	case !isNumber:
		return selectIf(column.IsText() && a.hasQuality(column, hint), "quality", "")
	case hint == "money" &&
		(a.hasQuality(column, "price") || a.hasQuality(column, "wealth") || hasToken(column, "total")):
		return "money"
	case a.hasQuality(column, hint):
		return "quality"
	case hint != "" && (hasToken(column, hint) || hasToken(column, hint[:min(3, len(hint))])):
		return "unit"
	case secondsByUnit[hint] > 0 && a.hasQuality(column, "length"):
		return "duration"
	case hint == "" && a.hasQuality(column, "age"):
		return "age"
	case hint == "" && len(column.Table.Quantities()) == 1:
		return "only"
	case a.vocabulary.qualities[hint] == nil && slices.ContainsFunc(column.Words(), a.isNameWordInQuestion):
		return "word"
	}
	return ""
}
