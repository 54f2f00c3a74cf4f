package compile

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A ranking from the bottom, or a threshold that 0 may pass, must also see the members of a dimension that have no
// rows. They are added as a further branch, read from the dimension's table.

const absentGroups = "Groups with no rows at all are not included."

// canPassZero reports whether the comparison k may be true of 0.
func (k *condition) canPassZero() bool {
	if k.right != nil || len(k.values) != 1 {
		return k.op != request.Above && k.op != request.AtLeast
	}
	bound, _ := strconv.ParseFloat(k.values[0], 64) // 0 for a value that is no number
	switch k.op {
	case request.Above:
		return bound < 0
	case request.AtLeast:
		return bound <= 0
	case request.In:
		return bound == 0
	}
	return true
}

// needsEmptyMembers reports whether a group with no rows could be in the result, or ahead of others in it.
func (c *compiler) needsEmptyMembers() bool {
	if len(c.sorts) > 0 && !c.sorts[0].desc && c.sorts[0].output != nil {
		if e := c.sorts[0].output.expression; e != nil && e.isFlow {
			return true
		}
	}
	return slices.ContainsFunc(c.thresholds, func(t threshold) bool {
		local := t.condition.listLocal()
		isNegated := slices.ContainsFunc(local, func(k *condition) bool { return k.isGroup && k.op == request.NotIn })
		return slices.ContainsFunc(local, func(k *condition) bool {
			return k.left != nil &&
				(k.left.isFlow && (isNegated || k.canPassZero()) || k.right != nil && k.right.isFlow)
		})
	})
}

// addEmptyMembers sets c.members, or notes that groups with no rows are left out.
func (c *compiler) addEmptyMembers() error {
	if len(c.groupings) == 0 || !c.needsEmptyMembers() {
		return nil
	}
	if c.request.AverageOver == "" {
		c.members = c.selectMembers()
	}
	if c.members == nil {
		c.note(absentGroups)
	}
	return c.err
}

// A dimension is the table that all groupings come from, with the path to it from each aggregated table.
type dimension struct {
	table *model.Table
	paths map[*model.Table]model.Path
}

// findDimension returns the zero value unless the groupings all lie in or beyond one referenced table.
func (c *compiler) findDimension() dimension {
	for _, g := range c.groupings {
		if g.field.Column == nil {
			break
		}
		d := dimension{g.field.Column.Table, map[*model.Table]model.Path{}}
		for _, s := range c.sources {
			if routes := c.Routes(s.table, g.field); len(routes) == 1 && !routes[0].IsMany() {
				d.paths[s.table] = routes[0].Path
			}
		}
		if lists.All(c.sources, func(s *source) bool { return d.paths[s.table] != nil || s.table == d.table }) &&
			lists.All(c.groupings, func(g *grouping) bool { return c.rebaseField(d, g.field).Column != nil }) {
			return d
		}
	}
	return dimension{}
}

// rebaseField returns f as d's table names it, or the zero field unless every source reads f through that table.
func (c *compiler) rebaseField(d dimension, f model.Field) model.Field {
	if f.Column == nil {
		return model.Field{}
	}
	rebased := f
	for base, path := range d.paths {
		routes := c.Routes(base, f)
		if len(routes) != 1 || routes[0].IsMany() || len(routes[0].Path) < len(path) ||
			!slices.Equal(routes[0].Path[:len(path)], path) {
			return model.Field{}
		}
		if slices.ContainsFunc(path, func(edge *model.Edge) bool { return edge.Role == f.Role }) {
			rebased.Role = ""
		}
	}
	if len(c.Routes(d.table, rebased)) != 1 {
		return model.Field{}
	}
	return rebased
}

// selectMembers returns a block with the keys of every member that passes the filters on the dimension itself. It
// returns nil if there is no dimension table, or a filter restricts its members in a way that cannot be applied.
func (c *compiler) selectMembers() *block {
	d := c.findDimension()
	if d.table == nil || d.table.IsDerived() {
		return nil
	}
	r, b := c.newRows(&source{table: d.table, isListed: true}, slice{}), newBlock()
	for _, g := range c.groupings {
		rebased := *g
		rebased.field = c.rebaseField(d, g.field)
		keys, err := r.keysFor(&rebased)
		if c.recordError(err); err != nil {
			return nil
		}
		for i, key := range g.keys {
			b.group(key, keys[i])
		}
		r.where = append(r.where, keys[len(keys)-1]+" IS NOT NULL")
		if g.typ.Kind == sql.Varchar { // a placeholder row stands for no member
			r.where = append(r.where, "COALESCE(lower("+keys[0]+"), '') <> 'unknown'")
		}
	}
	if key := d.table.Key; len(key) == 1 && key[0].Type.IsNumber() {
		r.where = append(r.where, r.scope.Column(nil, key[0])+" >= 0")
	}
	for _, k := range c.conditions {
		switch c.classifyCondition(d, k) {
		case restrictsMembers:
			c.recordError(r.filter(k))
		case restrictsBoth:
			return nil
		}
	}
	filtered := r.toBlock()
	b.from, b.where = filtered.from, filtered.where
	return b
}

// A conditionScope is a set of what a condition restricts.
type conditionScope int

const (
	restrictsRows conditionScope = 1 << iota
	restrictsMembers
	restrictsBoth = restrictsRows | restrictsMembers
)

// classifyCondition reports whether k restricts the aggregated rows, the members of d, or both or neither for certain.
func (c *compiler) classifyCondition(d dimension, k *condition) (scope conditionScope) {
	for base, path := range d.paths {
		r := c.newRows(&source{table: base, isListed: true}, slice{})
		for _, member := range k.listLocal() {
			if member.related != nil || len(path) == 0 {
				return restrictsBoth
			}
			if member.usesDate() || member.isActive {
				scope |= restrictsRows
			}
			for _, f := range r.listFields(member) {
				switch rebased := c.rebaseField(d, f); {
				case rebased == f:
					scope |= restrictsMembers
				case rebased.Column != nil ||
					slices.ContainsFunc(path,
						func(e *model.Edge) bool { return slices.Contains(e.FromColumns, f.Column) }):
					return restrictsBoth
				default:
					scope |= restrictsRows
				}
			}
		}
	}
	return scope
}
