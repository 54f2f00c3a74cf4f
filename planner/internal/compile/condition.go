package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A condition is a bound filter: a comparison of left, a glossary term, membership in a step, or a group of
// members. The op NotIn negates the last three.
type condition struct {
	op request.Op

	left, right *expression
	values      []string // as the data spells them
	literals    []string // the same, as SQL
	hasTime     bool     // the literals are timestamps, not days

	term *model.Term
	step *step

	isGroup  bool
	members  []*condition
	isAny    bool
	isActive bool // span applies to the row's validity interval, not to its date
	span     calendar.Span
	related  *model.Table // if set, members and span apply to its rows
	via      string

	phrase describe.Predicate
}

// listLocal returns k and those of its descendants that apply to the same row.
func (k *condition) listLocal() []*condition {
	local := []*condition{k}
	if k.related == nil {
		for _, member := range k.members {
			local = append(local, member.listLocal()...)
		}
	}
	return local
}

// hasAggregate reports whether k compares an aggregate of the current row or group.
func (k *condition) hasAggregate() bool {
	return slices.ContainsFunc(
		k.listLocal(),
		func(k *condition) bool { return k.left.hasAggregate() || k.right.hasAggregate() },
	)
}

// usesDate reports whether k reads the date of the current row.
func (k *condition) usesDate() bool {
	return slices.ContainsFunc(k.listLocal(), func(k *condition) bool {
		return k.left.usesDatePart() || k.right.usesDatePart() || k.related == nil && !k.getDateSpan().IsAll() ||
			k.step != nil && slices.ContainsFunc(k.step.keys, stepKey.usesDate)
	})
}

// getDateSpan returns the period that the date of a row must be in.
func (k *condition) getDateSpan() calendar.Span {
	if k.isActive {
		return calendar.Span{}
	}
	return k.span
}

// toPositive returns the condition that NotIn is the negation of.
func (k *condition) toPositive() *condition {
	positive := *k
	positive.op = request.In
	return &positive
}

// dropsNull reports whether k compares a column so that no row passes where it is NULL.
func (k *condition) dropsNull() bool {
	return k.left != nil && k.left.field.Column != nil && k.op != request.NotIn && k.op != request.IsNull
}

func (c *compiler) bindConditions(filters []request.Filter, bases []*model.Table) ([]*condition, error) {
	if len(filters) > maxListed {
		return nil, unanswerable("A list of filters may have at most %d.", maxListed)
	}
	var conditions []*condition
	for _, filter := range filters {
		k, err := c.bindCondition(filter, bases)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, k)
	}
	return conditions, nil
}

func (c *compiler) bindCondition(f request.Filter, bases []*model.Table) (*condition, error) {
	f.Op = cmp.Or(f.Op, request.In)
	hasOperand := len(f.Values) > 0 || f.Other != "" || f.Op != request.In && f.Op != request.NotIn
	if !hasOperand {
		if k, err := c.bindPredicateName(f.Field, f.Op, bases); k != nil || err != nil {
			return k, err
		}
	}
	left, err := c.bindValue(f.Field, bases)
	switch {
	case err == nil:
		return c.bindComparison(left, f, bases)
	case c.Term(f.Field) != nil && len(c.Fields(f.Field)) == 0:
		return nil, unanswerable("%q is a glossary term, which takes in or not_in and no values.", f.Field)
	case c.findCondition(f.Field) != nil || c.findStep(f.Field) != nil:
		return nil, unanswerable("%q is a condition or step, which takes in or not_in and no values.", f.Field)
	}
	return nil, err
}

func (c *compiler) findCondition(name string) *request.Condition {
	for i := range c.request.Conditions {
		if strings.EqualFold(c.request.Conditions[i].Name, name) {
			return &c.request.Conditions[i]
		}
	}
	return nil
}

// bindPredicateName binds the name of a condition, step, filtered metric or glossary term. It returns nil for any
// other name.
func (c *compiler) bindPredicateName(name string, op request.Op, bases []*model.Table) (*condition, error) {
	if err := c.countNode(); err != nil {
		return nil, err
	}
	if definition := c.findCondition(name); definition != nil {
		return c.bindGroup(definition, op, bases)
	}
	if found := c.findStep(name); found != nil {
		if len(found.keys) == 0 {
			return nil, unanswerable("The step %q has no primary key, grouping or distinct field to match rows by.",
				name)
		}
		return &condition{op: op, step: found, phrase: found.describeMembership(op)}, nil
	}
	term := c.termNamed(name)
	if metric := c.Metric(name); metric != nil && metric.Condition != nil {
		term = &model.Term{Def: &catalog.Term{Term: metric.Label()}, Predicate: metric.Condition}
	} else if term != nil {
		c.plan.Terms = lists.AppendUnique(c.plan.Terms, term.Def.Term)
	} else {
		return nil, nil
	}
	return &condition{op: op, term: term, phrase: describe.Predicate{Op: op, Term: term.Def.Term}}, nil
}

// termNamed returns the glossary term of that name, unless only a synonym of it has the name of a field.
func (c *compiler) termNamed(name string) *model.Term {
	if term := c.Term(name); term != nil && (strings.EqualFold(term.Def.Term, name) || len(c.Fields(name)) == 0) {
		return term
	}
	return nil
}

func (c *compiler) bindGroup(
	definition *request.Condition,
	op request.Op,
	bases []*model.Table,
) (_ *condition, err error) {
	if slices.Contains(c.openNames, definition.Name) {
		return nil, unanswerable("The condition %q is defined in terms of itself.", definition.Name)
	}
	c.openNames = append(c.openNames, definition.Name)
	defer func() { c.openNames = c.openNames[:len(c.openNames)-1] }()

	k := &condition{op: op, isGroup: true, isAny: definition.Any, isActive: definition.Active, via: definition.Via}
	if k.span, err = ParseSpan(definition.From, definition.To); err != nil {
		return nil, err
	}
	k.phrase = describe.Predicate{Op: op, IsAny: k.isAny, IsActive: k.isActive, Period: c.describeSpan(k.span)}
	switch {
	case definition.Related != "":
		if k.related, err = c.findTable(definition.Related); err != nil {
			return nil, err
		}
		bases, k.phrase.Related = []*model.Table{k.related}, c.describeRelated(k)
	case definition.Via != "":
		return nil, unanswerable("The condition %q has via but no related table.", definition.Name)
	case len(definition.Filters) == 0 && k.span.IsAll() && !k.isActive:
		return nil, unanswerable("The condition %q needs filters, a period or a related table.", definition.Name)
	}
	k.members, err = c.bindConditions(definition.Filters, bases)
	k.phrase.Members = c.describeConditions(k.members)
	return k, err
}

// writeGroup combines the SQL of a group's members with the conditions of its period.
func (k *condition) writeGroup(writeMember func(*condition) string, period []string) string {
	terms := lists.Map(k.members, writeMember)
	if k.isAny && len(terms) > 1 {
		terms = []string{"(" + strings.Join(terms, " OR ") + ")"}
	}
	return cmp.Or(strings.Join(append(terms, period...), " AND "), "TRUE")
}

// applyNegation returns predicate or, for NotIn, its complement, which is true where predicate is NULL.
func (k *condition) applyNegation(predicate string) string {
	if k.op == request.NotIn {
		return "NOT COALESCE(" + predicate + ", FALSE)"
	}
	return "(" + predicate + ")"
}
