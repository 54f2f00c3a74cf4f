package model

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
)

// A Relation pairs the rows of an outer table with those of an inner table. The zero value pairs each row of a
// table with itself.
type Relation struct {
	// Prefix leads from a derived outer table to the table that takes its place.
	Prefix Path
	// Outer and Inner lead from the two tables to one table. With IsLink they lead from a link table to the two.
	Outer, Inner Path
	IsLink       bool
	// ByVersion makes the tables meet on the referenced row, even if that row is one version of an entity.
	ByVersion bool
}

// ListEdges returns every join of the relation.
func (r Relation) ListEdges() Path { return slices.Concat(r.Prefix, r.Outer, r.Inner) }

// IsChild reports whether the inner table references the outer one.
func (r Relation) IsChild() bool { return len(r.Outer) == 0 && len(r.Inner) > 0 }

// FindRelations returns the relations between outer and inner that use the role via, if it is not empty. Chains
// of references take precedence over link tables, and link tables over a table that both reference.
func (m *Model) FindRelations(outer, inner *Table, via string) []Relation {
	if outer == inner && via == "" {
		return []Relation{{}}
	}
	var relations []Relation
	for _, path := range paths(inner, outer, via, nil) {
		relations = append(relations, Relation{Inner: path})
	}
	if outer.isDerived && relations == nil {
		return m.findDerivedRelations(outer, inner, via)
	}
	if outer != inner {
		for _, path := range paths(outer, inner, via, nil) {
			relations = append(relations, Relation{Outer: path})
		}
	}
	for _, isLink := range []bool{true, false} {
		for _, roles := range slices.Compact([][2]string{{via, ""}, {"", via}}) {
			if relations == nil {
				relations = FilterShortest(m.findIndirectRelations(outer, inner, roles, isLink))
			}
		}
	}
	return relations
}

func (m *Model) findDerivedRelations(outer, inner *Table, via string) (relations []Relation) {
	for _, edge := range outer.Edges {
		found := m.FindRelations(edge.To, inner, via)
		if found == nil && via == edge.Role {
			found = m.FindRelations(edge.To, inner, "")
		}
		for _, relation := range found {
			relation.Prefix = Path{edge}
			relations = append(relations, relation)
		}
	}
	return relations
}

// findIndirectRelations returns the relations through a third table. roles constrain the outer and inner paths.
func (m *Model) findIndirectRelations(outer, inner *Table, roles [2]string, isLink bool) (relations []Relation) {
	for _, third := range m.Tables {
		findPaths := func(end *Table, role string) []Path {
			switch {
			case third == end:
				return nil
			case isLink:
				return paths(third, end, role, nil)
			}
			return paths(end, third, role, nil)
		}
		for _, outerPath := range findPaths(outer, roles[0]) {
			for _, innerPath := range findPaths(inner, roles[1]) {
				if isLink && outerPath[0] != innerPath[0] ||
					!isLink && (outer != inner || slices.Equal(outerPath, innerPath)) {
					relations = append(relations, Relation{Outer: outerPath, Inner: innerPath, IsLink: isLink})
				}
			}
		}
	}
	return relations
}

// FilterShortest returns the relations with the fewest joins.
func FilterShortest(relations []Relation) []Relation {
	if len(relations) < 2 {
		return relations
	}
	shortest := slices.Min(lists.Map(relations, func(r Relation) int { return len(r.ListEdges()) }))
	return lists.Filter(relations, func(r Relation) bool { return len(r.ListEdges()) == shortest })
}

// ReadKey returns the SQL for the columns key at the end of path. It reads the foreign key in their place where
// that saves the last join.
func (s *Scope) ReadKey(path Path, key []*Column) []string {
	if last := len(path) - 1; last >= 0 && slices.Equal(path[last].ToColumns, key) {
		path, key = path[:last], path[last].FromColumns
	}
	return lists.Map(key, func(column *Column) string { return s.Column(path, column) })
}
