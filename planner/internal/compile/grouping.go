package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A grouping splits the result's rows. It is the grain, a comparison, a field, a row-level measure or a
// condition.
type grouping struct {
	request.Column
	typ       sql.Type
	format    catalog.Format
	grain     calendar.Grain
	periods   bool // one group for each of the compared periods
	compared  bool // one group for each of the compared conditions
	field     model.Field
	identity  []*model.Column // tell apart the rows of field's table that have the same label
	measure   *expression
	condition *condition
	// relations is set for the key of an attribute subquery, and has an entry for each aggregated table.
	relations map[*model.Table]model.Relation
	folded    bool // it is averaged or counted away

	// keys names the values that tell groups apart. The first is shown; any others identify a row or
	// give the order.
	keys []string
}

func (c *compiler) bindGroupings() error {
	r := c.request
	if len(r.Periods) > 0 {
		c.addGrouping(&grouping{Name: "period", Label: "period", typ: textType, periods: true}, 2)
	}
	if len(r.Compare) > 0 {
		c.addGrouping(&grouping{Name: "part", Label: "part", typ: textType, compared: true}, 2)
	}
	if r.Grain != "" {
		c.addGrouping(newGrainGrouping(r.Grain), 1)
	}
	for _, name := range r.GroupBy {
		if _, err := c.bindGrouping(name); err != nil {
			return err
		}
	}
	if folded := r.AverageOver + r.CountOf; folded != "" {
		if r.AverageOver != "" && r.CountOf != "" || len(r.Calculations) > 0 {
			return unanswerable("An average over a grouping, a count of it and calculations cannot be combined.")
		}
		before := len(c.groupings)
		g, err := c.bindGrouping(folded)
		if err != nil {
			return err
		}
		if g.folded = true; len(c.groupings) == before {
			return unanswerable("The result cannot both be split by %s and be taken over it.", g.Label)
		}
	}
	if r.Fill && c.grain == "" {
		return unanswerable("Filling empty periods needs a grain.")
	}
	return nil
}

// bindGrouping adds a grouping unless it is there already.
func (c *compiler) bindGrouping(name string) (*grouping, error) {
	g, keys, err := c.newGrouping(name)
	if err != nil {
		return nil, err
	}
	if same := c.sameGrouping(g); same != nil {
		return same, nil
	}
	if g.grain != "" {
		if slices.ContainsFunc(c.groupings, func(other *grouping) bool { return other.grain != "" }) {
			c.secondGrain = true
		} else if !c.isFolded(name) {
			c.grain = g.grain
		}
	}
	c.addGrouping(g, keys)
	return g, nil
}

func (c *compiler) isFolded(name string) bool { return name == c.request.AverageOver+c.request.CountOf }

func (c *compiler) sameGrouping(g *grouping) *grouping {
	for _, other := range c.groupings {
		if other.grain == g.grain && other.field == g.field && !other.isComparison() &&
			(g.measure == nil && g.condition == nil || other.Label == g.Label) {
			return other
		}
	}
	return nil
}

// findGrouping returns the request's grouping of that name, or nil.
func (c *compiler) findGrouping(name string) *grouping {
	if i := slices.IndexFunc(
		c.groupings,
		func(g *grouping) bool { return (g.isComparison() || g.grain != "") && g.Name == name },
	); i >= 0 {
		return c.groupings[i]
	}
	if g, _, err := c.newGrouping(name); err == nil {
		return c.sameGrouping(g)
	}
	return nil
}

func newGrainGrouping(grain calendar.Grain) *grouping {
	g := &grouping{Name: string(grain), Label: grain.Words(), Grain: grain, grain: grain, typ: dateType}
	if grain == calendar.Year {
		g.Grain = ""
	}
	return g
}

// newGrouping returns a grouping and how many keys it has.
func (c *compiler) newGrouping(name string) (*grouping, int, error) {
	if definition := c.findMeasure(name); definition != nil {
		return c.newMeasureGrouping(definition)
	}
	field, err := c.findStepColumn(name, c.bases)
	if err != nil {
		return nil, 0, err
	}
	if field.Column == nil {
		if grain := calendar.Grain(strings.ToLower(name)); grain.Valid() {
			return newGrainGrouping(grain), 1, nil
		}
		if c.findCondition(name) != nil || c.findStep(name) != nil || c.termNamed(name) != nil {
			return c.newConditionGrouping(name)
		}
		if field, err = c.findField(name, c.bases); err != nil {
			return nil, 0, err
		}
	}
	e := c.newFieldExpression(field)
	g := &grouping{
		Name:     e.name,
		Label:    e.label,
		typ:      e.typ,
		format:   e.format,
		field:    field,
		identity: c.getIdentity(field),
	}
	if column := c.stepColumns[field.Column]; column != nil {
		g.Grain = column.grain
	}
	if e.typ.IsTimestamp() {
		g.typ = dateType
	}
	if field.Part != nil && field.Part.Order != "" {
		return g, 2, nil
	}
	return g, 1 + len(g.identity), nil
}

func (c *compiler) newMeasureGrouping(definition *request.Measure) (*grouping, int, error) {
	e, err := c.bindMeasure(definition, c.bases)
	if err != nil {
		return nil, 0, err
	}
	if e.hasAggregate() || lists.All(e.listFields(), func(f model.Field) bool { return isOutsideStep(f, c.bases) }) {
		return nil, 0, unanswerable(
			"%s is not a value of each row. To group by it, compute it in a step.",
			describe.Capitalize(e.label),
		)
	}
	return &grouping{Name: e.name, Label: e.label, typ: e.typ, format: e.format, measure: e}, 1, nil
}

func (c *compiler) newConditionGrouping(name string) (*grouping, int, error) {
	k, err := c.bindPredicateName(name, request.In, c.bases)
	if err != nil {
		return nil, 0, err
	}
	g := &grouping{Name: name, Label: "whether " + k.formatName(), typ: sql.TypeOf(sql.Boolean), condition: k}
	if k.term != nil {
		g.Name, g.Label = k.term.Def.Term, k.term.Def.Term
	}
	return g, 1, nil
}

// getIdentity returns the key that tells apart rows with the same value of f, if f is a label.
func (s *session) getIdentity(f model.Field) []*model.Column {
	if column := s.stepColumns[f.Column]; column != nil {
		return column.identity
	}
	if column := f.Column; column != nil && column == column.Table.Label {
		s.recordError(checkBusinessKey(column.Table))
		if key := column.Table.GetEntityKey(); !slices.Equal(key, []*model.Column{column}) {
			return key
		}
	}
	return nil
}

func (g *grouping) usesDate() bool {
	return g.grain != "" || g.field.Part != nil || g.measure.usesDatePart() ||
		g.condition != nil && g.condition.usesDate()
}

func (c *compiler) addGrouping(g *grouping, keys int) {
	g.Name = c.unusedName(g.Name)
	g.keys = []string{g.Name}
	c.groupings = append(c.groupings, g)
	for range keys - 1 {
		g.keys = append(g.keys, c.unusedName(g.Name+"_key"))
	}
}

func (c *compiler) unusedName(name string) string {
	taken := append(keysOf(c.groupings), lists.Map(c.outputs, func(o *output) string { return o.Name })...)
	return model.Unused(name, taken)
}

func keysOf(groupings []*grouping) []string {
	var keys []string
	for _, g := range groupings {
		keys = append(keys, g.keys...)
	}
	return keys
}

func (g *grouping) isComparison() bool { return g.periods || g.compared }

// isSequence reports whether the groups have an order of their own, which a reader expects to see.
func (g *grouping) isSequence() bool {
	column := g.field.Column
	return g.grain != "" || g.isComparison() || g.field.Part != nil || g.measure != nil ||
		column != nil && (column.IsDate() || column.Type.IsNumber() && column != column.Table.Naming())
}

// sortKeys returns the keys in the order in which they sort the groups.
func (g *grouping) sortKeys() []string {
	if len(g.keys) == 2 && g.field.Column == nil {
		return g.keys[1:]
	}
	return g.keys
}

// keysFor returns the SQL of a grouping's keys over a source's rows.
func (r *rows) keysFor(g *grouping) ([]string, error) {
	switch {
	case g.periods:
		return []string{
			model.Text(r.Calendar.Name(r.slice.span)), fmt.Sprint(slices.Index(r.spans, r.slice.span) + 1),
		}, nil
	case g.compared:
		return []string{model.Text(r.only.formatName()), fmt.Sprint(slices.Index(r.compared, r.only) + 1)}, nil
	case g.grain != "":
		return []string{r.PeriodStart(g.grain, model.Moved(r.clock.Day(), r.offset))}, nil
	case g.relations != nil:
		return r.readInnerKey(g.relations[r.table]), nil
	case g.measure != nil:
		return []string{r.read(g.measure)}, r.err
	case g.condition != nil:
		if term := g.condition.term; term != nil &&
			!lists.All(term.Predicate.Slots, func(f model.Field) bool { return r.table.Reaches(f.Column.Table) }) {
			return nil, unanswerable("%s cannot be split by %s.", describe.Capitalize(r.label()), g.Label)
		}
		predicate := r.writePredicate(g.condition)
		return []string{"COALESCE(" + predicate + ", FALSE)"}, r.err
	}
	if err := r.checkGroupable(g); err != nil {
		return nil, err
	}
	if part := g.field.Part; part != nil {
		return []string{r.part(part.SQL), r.part(part.Order)}[:len(g.keys)], nil
	}
	keys := []string{r.shown(g.field, g.field.Column)}
	for _, column := range g.identity {
		keys = append(keys, r.shown(g.field, column))
	}
	if table := g.field.Column.Table; len(table.BusinessKey) > 0 && len(g.identity) > 0 {
		keys[0] = r.readLatestLabel(table, keys[0], keys[1:])
	}
	if column := g.field.Column; column.HasClock() {
		keys[0] = r.Clock(column, keys[0]).Day()
	}
	return keys, nil
}

func (r *rows) checkGroupable(g *grouping) error {
	if err := r.checkRoutes(g.field); err != nil {
		return err
	}
	for _, leaf := range r.leaves {
		if g.field.Part == nil && !CanGroup(r.Model, leaf.metric, g.field) {
			return unanswerable(
				"%s cannot be split by %s: one row of %s can belong to several, and would count in each.",
				describe.Capitalize(
					leaf.metric.Label(),
				),
				g.Label,
				r.table.Short,
			).WithChoices("It can be split by", r.alternatives(leaf.metric))
		}
	}
	return nil
}

// alternatives returns the names of the categories that a metric can be split by.
func (c *compiler) alternatives(metric *model.Metric) []string {
	return lists.Map(lists.FilterOrAll(ListGroupableFields(c.Model, metric), IsCategory), c.DimensionName)
}
