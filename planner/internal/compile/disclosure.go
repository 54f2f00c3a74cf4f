package compile

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// This file decides Plan.IsListing: whether a result shows single rows of a table.

// isListing reports whether each row of table stands for one row of a table of the catalog.
func (s *session) isListing(table *model.Table) bool {
	return !table.IsDerived() || s.getStep(table).isListing
}

// setListing records whether the result of the request or step shows single rows.
func (c *compiler) setListing(isListing bool) {
	if c.step != nil {
		c.step.isListing = isListing
	} else {
		c.plan.IsListing = isListing
	}
}

// identifiesRow reports whether the values of fields leave at most one row of table.
func (s *session) identifiesRow(fields []model.Field, table *model.Table) bool {
	var known []*model.Column
	for _, f := range fields {
		if f.Column == nil {
			continue
		}
		known = append(append(known, f.Column), s.getIdentity(f)...)
		if edge := f.Column.Edge; edge != nil {
			known = append(known, edge.ToColumns...)
		}
		if origin := s.getOrigin(f); table.IsDerived() && origin.Column != nil && origin.Column.IsKey() &&
			s.getStep(table).entity == origin.Column.Table {
			return true
		}
	}
	isKnown := func(column *model.Column) bool { return slices.Contains(known, column) }
	return s.isListing(table) && len(table.Key) > 0 &&
		(lists.All(table.Key, isKnown) || lists.All(table.GetEntityKey(), isKnown))
}

// listPinnedFields returns the fields that conditions compare with a list of values.
func listPinnedFields(conditions []*condition) (fields []model.Field) {
	for _, k := range conditions {
		for _, member := range k.listLocal() {
			if member.left != nil &&
				(member.op == request.In || member.op == request.Between && member.values[0] == member.values[1]) {
				fields = append(fields, member.left.field)
			}
		}
	}
	return fields
}

// hasSingleRowGroups reports whether a group is one row of an aggregated table, or a measure reads the columns of
// a row that the groupings and filters identify.
func (c *compiler) hasSingleRowGroups() bool {
	var grouped []model.Field
	for _, g := range c.groupings {
		if !g.folded {
			grouped = append(append(grouped, g.field), g.measure.listFields()...)
		}
	}
	for _, s := range c.sources {
		if c.identifiesRow(grouped, s.table) {
			return true
		}
		pinned := slices.Concat(
			grouped,
			listPinnedFields(slices.Concat(c.conditions, c.compared, cmp.Or(s.part, &part{}).conditions)),
		)
		for _, l := range s.leaves {
			if l.measure != nil && !l.measure.nature.Counts() && slices.ContainsFunc(l.measure.operands[0].listFields(),
				func(f model.Field) bool { return f.Column != nil && c.identifiesRow(pinned, f.Column.Table) }) {
				return true
			}
		}
	}
	return false
}

// showsRecords reports whether a listing shows single rows. One that shows only its entity's label and aggregates of
// other tables is a breakdown, and so are the distinct values of one field that identifies no row.
func (l *listing) showsRecords(selected, sorts []*expression) bool {
	var fields []model.Field
	hasAggregate, readsOwnRow := false, false
	for _, e := range selected {
		fields = append(fields, e.listFields()...)
	}
	for _, e := range slices.Concat(selected, sorts) {
		hasAggregate = hasAggregate || e.hasAggregate()
		readsOwnRow = readsOwnRow || slices.ContainsFunc(e.listBases(), func(base *model.Table) bool {
			return l.entity.Reaches(base) || base.IsDerived()
		})
		for _, leaf := range e.listLeaves() {
			readsOwnRow = readsOwnRow || leaf.metric != nil && len(leaf.operands) > 0 && !leaf.nature.Counts() &&
				slices.ContainsFunc(
					leaf.operands[0].listFields(),
					func(f model.Field) bool { return f.Column != nil && l.entity.Reaches(f.Column.Table) },
				)
		}
	}
	switch {
	case readsOwnRow:
		return true
	case l.request.Distinct:
		return l.identifiesRow(fields, l.entity) || len(fields) > 1 && l.isListing(l.entity)
	case hasAggregate && lists.All(fields,
		func(f model.Field) bool { return f == model.Field{Column: l.entity.Naming()} }):
		return false
	}
	return l.isListing(l.entity)
}
