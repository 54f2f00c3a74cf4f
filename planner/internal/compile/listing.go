package compile

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A listing is a request for the rows of an entity.
type listing struct {
	*compiler
	entity *model.Table
	// These restrict the listing's attributes: to the request's period if the entity has no date, and to the
	// request's filters on their own rows.
	inheritedSpan calendar.Span
	inherited     []*condition
}

func (c *compiler) compileListing() (*selection, error) {
	definition := c.request
	if len(definition.Metrics)+len(definition.GroupBy)+len(definition.Compare)+len(definition.Periods)+
		len(definition.Calculations) > 0 ||
		definition.Grain != "" || definition.Fill ||
		definition.AverageOver+definition.CountOf != "" {
		return nil, unanswerable(
			"An entity lists rows, so it takes select in place of metrics, and no group_by, grain, " +
				"fill, compare, periods, calculations, average_over or count_of.")
	}
	entity, err := c.findTable(definition.Entity)
	if err != nil {
		return nil, err
	}
	c.bases = []*model.Table{entity}
	if err := c.bindTime(); err != nil {
		return nil, err
	}
	if c.conditions, err = c.bindConditions(definition.Filters, c.bases); err != nil {
		return nil, err
	}
	l := &listing{compiler: c, entity: entity}
	selected, selectErr := l.bindSelect()
	sorts, sortErr := l.bindNames(lists.Map(definition.OrderBy, func(order request.Order) string {
		return order.Field
	}))
	partition, partitionErr := l.bindNames(definition.LimitPer)
	if err := cmp.Or(selectErr, sortErr, partitionErr); err != nil {
		return nil, err
	}
	r, err := l.selectRows(slices.Concat(selected, sorts, partition))
	if err != nil {
		return nil, err
	}
	result := &selection{block: newBlock(), reading: l.describeListing(r, selected, sorts, partition)}
	l.addColumns(result, r, selected)
	if err := l.addOrder(result, r, sorts, partition); err != nil {
		return nil, err
	}
	if c.setListing(l.showsRecords(selected, sorts)); c.step != nil {
		c.exportRows(result, r)
	}
	result.block.from, err = r.from()
	result.block.where = r.where
	return result, cmp.Or(c.err, err)
}

func (l *listing) bindNames(names []string) ([]*expression, error) {
	var bound []*expression
	for _, name := range names {
		e, err := l.bindValue(name, l.bases)
		if err != nil {
			return nil, err
		}
		bound = append(bound, e)
	}
	return bound, nil
}

// bindSelect defaults to a step's columns, a table's label, or all the columns of a table that has no label.
func (l *listing) bindSelect() ([]*expression, error) {
	columns := l.entity.Columns
	switch {
	case len(l.request.Select) > 0:
		return l.bindNames(l.request.Select)
	case l.entity.IsDerived():
		columns = lists.Map(l.getStep(l.entity).columns, func(c *stepColumn) *model.Column { return c.column })
	case l.entity.Naming() != nil:
		columns = []*model.Column{l.entity.Naming()}
	case len(columns) == 0:
		return nil, unanswerable("%s has no column that can be listed.", l.entity.Short)
	}
	return lists.Map(
		columns,
		func(c *model.Column) *expression { return l.newFieldExpression(model.Field{Column: c}) },
	), nil
}

// selectRows applies the request's period and filters to the entity. The listing also reads values.
func (l *listing) selectRows(values []*expression) (*rows, error) {
	span, date := l.spans[0], cmp.Or(l.time, l.entity.Time)
	hasAggregate := slices.ContainsFunc(values, (*expression).hasAggregate) ||
		slices.ContainsFunc(l.conditions, (*condition).hasAggregate)
	if date.Column == nil && hasAggregate {
		span, l.inheritedSpan = calendar.Span{}, span
	}
	needsDate := slices.ContainsFunc(values, (*expression).usesDatePart) ||
		slices.ContainsFunc(l.conditions, (*condition).usesDate)
	r, err := l.newTableRows(l.entity, date, span, needsDate)
	if err != nil {
		return nil, err
	}
	r.listing = l
	r.keepEntityRows(l.conditions)
	l.inherited = lists.Filter(l.conditions, func(k *condition) bool {
		return k.op != request.NotIn && k.step == nil && !k.hasAggregate() &&
			slices.ContainsFunc(r.listFields(k), r.isManySide)
	})
	for _, k := range l.conditions {
		if err := r.filter(k); err != nil {
			return nil, err
		}
	}
	r.within(span)
	return r, nil
}

func (l *listing) addColumns(result *selection, r *rows, selected []*expression) {
	var names []string
	for _, e := range selected {
		column := resultColumn{
			Name: model.Unused(e.name, names), Label: l.describeOperand(e, l.bases), IsMetric: !e.isField(),
			sql: r.read(e), typ: e.typ, format: e.format, field: e.field,
		}
		if earlier := l.stepColumns[e.field.Column]; earlier != nil {
			column.IsMetric, column.Grain = earlier.isMetric, earlier.grain
		}
		if column.IsMetric {
			column.Format = cmp.Or(e.format, catalog.FormatNumber)
		}
		names, result.columns = append(names, column.Name), append(result.columns, column)
	}
	if l.request.Distinct {
		// A constant in GROUP BY would be read as a position, and tells no rows apart.
		for i, column := range result.columns {
			if selected[i].hasAggregate() || len(r.listRowFields(selected[i])) > 0 {
				result.block.groupBy = lists.AppendUnique(result.block.groupBy, column.sql)
			}
		}
		if len(result.block.groupBy) == 0 {
			l.recordError(unanswerable("distinct needs a field of %s in select.", describe.Pluralize(l.entity.Noun)))
		}
	}
}

// addOrder sorts by the request's keys, then so that no two rows tie.
func (l *listing) addOrder(result *selection, r *rows, sorts, partition []*expression) error {
	groupBy := result.block.groupBy
	for i, e := range sorts {
		term := sortTerm{r.read(e), l.request.OrderBy[i].Desc}
		if e.typ.IsNested() {
			return unanswerable("%s is of type %s, which has no order.", describe.Capitalize(e.label), e.typ)
		}
		isGrouped := slices.Contains(groupBy, term.sql)
		if part := e.field.Part; part != nil && part.Order != "" {
			term.sql, isGrouped = r.part(part.Order), false
		}
		if i == 0 && isRanked(l.request) {
			r.where = append(r.where, "("+term.sql+") IS NOT NULL")
		}
		if l.request.Distinct && !isGrouped { // equal rows take the position of the first of them
			term.sql = map[bool]string{false: "min(", true: "max("}[term.desc] + term.sql + ")"
		}
		result.order = append(result.order, term)
	}
	result.explicitOrder = len(result.order)
	for _, e := range partition {
		keys := []string{r.read(e)}
		if l.request.Distinct && !slices.Contains(groupBy, keys[0]) {
			return unanswerable("With distinct, limit_per takes only selected fields, which %s is not.", e.label)
		}
		if identity := l.getIdentity(
			e.field,
		); len(identity) > 0 && !l.request.Distinct && l.err == nil &&
			len(r.listRowFields(e)) > 0 {
			keys = append(keys, r.scope.ReadKey(r.route(e.field).Path, identity)...)
		}
		result.partition = append(result.partition, keys...)
	}
	tieBreakers := lists.Map(l.entity.Key, func(column *model.Column) string { return r.scope.Column(nil, column) })
	switch {
	case l.request.Distinct:
		tieBreakers = groupBy
	case l.entity.IsDerived():
		for _, key := range l.getStep(l.entity).order {
			result.order = append(result.order, sortTerm{r.scope.Column(nil, key.column), key.desc})
		}
	case len(tieBreakers) == 0:
		for _, column := range result.columns {
			if column.field.Column != nil && !column.typ.IsNested() || column.IsMetric {
				tieBreakers = append(tieBreakers, column.sql)
			}
		}
	}
	for _, reference := range tieBreakers {
		result.order = append(result.order, sortTerm{sql: reference})
	}
	return nil
}
