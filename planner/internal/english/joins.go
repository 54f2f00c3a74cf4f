package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
)

// A hop follows a reference from the many side to the one side, or in reverse.
type hop struct {
	*model.Edge
	isReverse bool
}

func (h hop) getTarget() *model.Table { return selectIf(h.isReverse, h.From, h.To) }

// A joinPath leads from one table to another.
type joinPath []hop

// findReverseHop returns the index of the first one-to-many hop, or -1.
func (path joinPath) findReverseHop() int {
	return slices.IndexFunc(path, func(h hop) bool { return h.isReverse })
}

const (
	maxPathLength = 5
	maxPathCount  = 6
)

func (p *Parser) listHops(table *model.Table) []hop {
	return slices.Concat(
		lists.Map(table.Edges, func(edge *model.Edge) hop { return hop{edge, false} }),
		lists.Map(p.incoming[table], func(edge *model.Edge) hop { return hop{edge, true} }))
}

// findPaths returns the shortest simple paths between two tables, and those that are one hop longer.
func (p *Parser) findPaths(from, to *model.Table) []joinPath {
	if from == to {
		return []joinPath{nil}
	}
	key := [2]*model.Table{from, to}
	if cached, exists := p.paths.Load(key); exists {
		return cached.([]joinPath)
	}
	distances := map[*model.Table]int{to: 0}
	for queue := []*model.Table{to}; len(queue) > 0 && distances[queue[0]] < maxPathLength; queue = queue[1:] {
		for _, h := range p.listHops(queue[0]) {
			if _, isVisited := distances[h.getTarget()]; !isVisited {
				distances[h.getTarget()], queue = distances[queue[0]]+1, append(queue, h.getTarget())
			}
		}
	}
	var paths []joinPath
	var extend func(path joinPath, table *model.Table, remaining int)
	extend = func(path joinPath, table *model.Table, remaining int) {
		if table == to && remaining == 0 {
			paths = append(paths, slices.Clone(path))
		}
		for _, h := range p.listHops(table) {
			distance, isConnected := distances[h.getTarget()]
			isVisited := h.getTarget() == from ||
				slices.ContainsFunc(path, func(other hop) bool { return other.getTarget() == h.getTarget() })
			if table != to && isConnected && distance < remaining && !isVisited && len(paths) < maxPathCount {
				extend(append(path, h), h.getTarget(), remaining-1)
			}
		}
	}
	if distance, isConnected := distances[from]; isConnected {
		extend(nil, from, distance)
		extend(nil, from, distance+1)
	}
	p.paths.Store(key, paths)
	return paths
}

// listRolePaths returns the paths to a table that use a role, which may be that of a self reference.
func (p *Parser) listRolePaths(from, to *model.Table, role string) (paths []joinPath) {
	if role == "" {
		return p.findPaths(from, to)
	}
	for _, edge := range p.Edges() {
		if edge.Role != role || !edge.To.Reaches(to) {
			continue
		}
		if before, after := p.findPaths(from, edge.From), p.findPaths(edge.To, to); len(before) > 0 && len(after) > 0 {
			paths = append(paths, slices.Concat(before[0], joinPath{{Edge: edge}}, after[0]))
		}
	}
	return paths
}

// choosePath picks the joins from base to a table for the phrase at a word index.
func (a *assembler) choosePath(base, target *model.Table, role string, index int) joinPath {
	paths := a.listRolePaths(base, target, role)
	if len(paths) == 0 {
		a.reject()
		return nil
	}
	path := paths[a.choose("path",
		lists.Map(paths, func(path joinPath) string { return a.describePath(path, len(paths[0]), index) }))]
	for _, h := range path {
		a.usedTables = lists.AppendUnique(a.usedTables, h.From, h.To)
	}
	return path
}

// describePath returns the tags by which the ranker scores a path.
func (a *assembler) describePath(path joinPath, minLength, index int) string {
	tags := []string{"length" + strconv.Itoa(len(path)), selectIf(len(path) > minLength, "detour", "shortest")}
	for i, h := range path {
		if h.isReverse {
			tags = append(tags, selectIf(i > 0 && !path[i-1].isReverse, "sibling", "reverse"))
		}
		if i+1 < len(path) {
			tags = append(tags, selectIf(a.isMentioned(h.getTarget()), "throughMentioned", "throughUnmentioned"))
		}
		tags = append(tags, a.describeRole(h.Edge, index)...)
	}
	return strings.Join(tags, " ")
}

func (a *assembler) describeRole(edge *model.Edge, index int) (tags []string) {
	for _, token := range a.tokenizeName(edge.Role) {
		if !slices.Contains(a.tokenizeName(edge.To.Short), token) && a.findTokenDistance(token, 0, 0) < len(a.words) {
			tags = append(tags, "roleMentioned")
		}
	}
	if direction := a.classifyDirection(edge.Role, index); direction != "" {
		tags = append(tags, direction)
	}
	return tags
}

// isMentioned reports whether a clause reads a table, or a word names it.
func (a *assembler) isMentioned(table *model.Table) bool {
	return slices.ContainsFunc(a.clauses, func(clause *item) bool { return clause.getTable() == table }) ||
		slices.ContainsFunc(a.tableMentions, func(tag *item) bool { return tag.getTable() == table })
}

// isReachable reports whether each row of base has at most one value of a field.
func (p *Parser) isReachable(base *model.Table, field model.Field) bool {
	if field.Column == nil || field.Role == "" {
		return field.Column == nil || base.Reaches(field.Column.Table)
	}
	routes := p.Routes(base, field)
	return len(routes) > 0 && !routes[0].IsMany()
}

// findFieldOnPath returns the column in the role that makes the compiler follow a many-to-one path.
func (p *Parser) findFieldOnPath(base *model.Table, path joinPath, column *model.Column) (model.Field, bool) {
	edges := lists.Map(path, func(h hop) *model.Edge { return h.Edge })
	for _, role := range append([]string{""}, lists.Map(path, func(h hop) string { return h.Role })...) {
		field := model.Field{Column: column, Role: role}
		if routes := p.Routes(base, field); len(routes) == 1 && !routes[0].IsMany() &&
			slices.Equal(routes[0].Path, edges) {
			return field, true
		}
	}
	return model.Field{}, false
}

// chooseRoot picks a table from which all fields and tables are reachable. The preferred table wins if it is one.
func (a *assembler) chooseRoot(preferred *model.Table, fields []model.Field, tables []*model.Table) *model.Table {
	isRoot := func(table *model.Table) bool {
		return lists.All(fields, func(field model.Field) bool { return a.isReachable(table, field) }) &&
			lists.All(tables, table.Reaches)
	}
	if preferred != nil && isRoot(preferred) {
		return preferred
	}
	candidates := slices.Clone(tables)
	for _, field := range fields {
		if field.Column != nil {
			candidates = lists.AppendUnique(candidates, field.Column.Table)
		}
	}
	for i := 0; i < len(candidates) && len(candidates) < nearTableCount; i++ {
		for _, edge := range a.incoming[candidates[i]][:min(len(a.incoming[candidates[i]]), nearTableCount)] {
			candidates = lists.AppendUnique(candidates, edge.From)
		}
	}
	roots := lists.Filter(candidates, isRoot)
	isMinimal := func(table *model.Table) bool {
		return !slices.ContainsFunc(roots, func(other *model.Table) bool {
			return table.Reaches(other) && !other.Reaches(table)
		})
	}
	isNamed := func(table *model.Table) bool {
		return slices.ContainsFunc(a.clauses, func(clause *item) bool {
			return clause.category == "Entity" && clause.getTable() == table
		})
	}
	options := lists.Filter(roots, func(table *model.Table) bool { return isMinimal(table) || isNamed(table) })
	if len(options) == 0 {
		a.reject()
		return a.Tables[0]
	}
	return options[a.choose("root", lists.Map(options, func(table *model.Table) string {
		return selectIf(isMinimal(table), "minimal", "deeper") +
			selectIf(a.isMentioned(table), "Mentioned", "Unmentioned")
	}))]
}
