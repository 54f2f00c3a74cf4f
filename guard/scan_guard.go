package guard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// visibilityColumn starts the name of a column that holds a row filter's result.
const visibilityColumn = "row_filter_passed"

// An exportKey identifies a visibility column in the block of a derived table or CTE.
type exportKey struct {
	query  *sql.Query
	column sourceColumn
}

// isGuardable reports whether term reads a filtered table, can reach the visibility column of each that it reads,
// and holds no equality between two tables, which inside a CASE could no longer be a hash join.
func (p *scanPlanner) isGuardable(term sql.Expr, block *sql.Select) bool {
	if !p.canReachVisibility(term, block, map[sourceColumn]bool{}) {
		return false
	}
	readsScan := false
	p.traceColumns(term, func(c *sql.Column) { readsScan = readsScan || p.scans[c.Source] != nil })
	return readsScan && !containsNode(term, func(n sql.Node) bool {
		equality, ok := n.(*sql.Binary)
		if !ok || equality.Op != sql.Eq {
			return false
		}
		tables := map[*sql.Source]bool{}
		p.traceColumns(equality, func(c *sql.Column) {
			if p.origins[c.Source].query == nil {
				tables[c.Source] = true
			}
		})
		return len(tables) > 1
	})
}

// canReachVisibility reports whether e reads only the relations of block, and through them only derived tables and
// CTEs that can take one more output. A whole row would show that output, so none may be read.
func (p *scanPlanner) canReachVisibility(e sql.Expr, block *sql.Select, seen map[sourceColumn]bool) bool {
	return !containsNode(e, func(n sql.Node) bool {
		c, ok := n.(*sql.Column)
		if p.steps++; !ok {
			return isNode[*sql.Query](n) || isNode[*sql.WholeRow](n) || p.steps > maxTraceSteps
		}
		query := p.origins[c.Source].query
		if p.blocks[c.Source] != block || p.wholeRows[c.Source] {
			return true
		} else if query == nil || seen[sourceColumn{c.Source, c.Index}] {
			return false
		}
		seen[sourceColumn{c.Source, c.Index}] = true
		inner, ok := query.Body.(*sql.Select)
		return !ok || len(p.wholeRows) > 0 || !p.isProjection(query, inner) ||
			!p.canReachVisibility(inner.Items[c.Index].Expr, inner, seen)
	})
}

// isProjection reports whether each row of a block's result is one row of its FROM clause.
func (p *scanPlanner) isProjection(q *sql.Query, block *sql.Select) bool {
	mayAggregate := func(n sql.Node) bool {
		p.steps++
		call, ok := n.(*sql.Call)
		return ok && (isAggregate(call, p.target) || call.Over != nil || isVolatile(call))
	}
	return !block.Distinct && block.DistinctOn == nil && block.GroupBy == nil && block.Having == nil &&
		!slices.ContainsFunc(block.Items, func(it sql.Item) bool { return containsNode(it.Expr, mayAggregate) }) &&
		!slices.ContainsFunc(q.OrderBy, func(o sql.Order) bool { return containsNode(o.Expr, mayAggregate) })
}

// guardCondition returns a condition that evaluates term only on visible rows. A visibility column is NULL in the
// rows that an outer join adds. The CASE also keeps PostgreSQL from running term on its statistics.
func (p *scanPlanner) guardCondition(term sql.Expr) sql.Expr {
	var tests []sql.Expr
	for _, column := range p.listVisibilityColumns(term, map[sourceColumn][]*sql.Column{}) {
		tests = append(tests, &sql.Unary{Op: sql.Not, X: &sql.Unary{Op: sql.IsFalse, X: column}})
	}
	if tests == nil { // every table that it reads is fenced
		p.traceColumns(term, p.hideStatistics)
		return term
	}
	return &sql.Case{Whens: []sql.When{{If: sql.Chain(sql.And, tests...), Then: term}}}
}

// listVisibilityColumns returns, in the scope of e, the visibility column of each unfenced table that e reads.
func (p *scanPlanner) listVisibilityColumns(e sql.Expr, known map[sourceColumn][]*sql.Column) (columns []*sql.Column) {
	sql.Walk(e, func(n sql.Node) bool {
		c, ok := n.(*sql.Column)
		if !ok {
			return true
		}
		key := sourceColumn{c.Source, c.Index}
		if _, ok := known[key]; !ok {
			known[key] = p.exportVisibility(c, known)
		}
		for _, column := range known[key] {
			if !slices.ContainsFunc(columns, func(other *sql.Column) bool { return sql.Equal(column, other) }) {
				columns = append(columns, column)
			}
		}
		return true
	})
	return columns
}

// exportVisibility adds to the source of c the visibility column of each unfenced table behind c, and returns them.
func (p *scanPlanner) exportVisibility(c *sql.Column, known map[sourceColumn][]*sql.Column) (columns []*sql.Column) {
	source, query := c.Source, p.origins[c.Source].query
	if scan := p.scans[source]; scan != nil && !scan.fenced && !p.fenceAll {
		if scan.visibility == nil {
			source.Columns = appendVisibilityName(source.Columns)
			scan.visibility = &sql.Column{Source: source, Index: len(source.Columns) - 1}
		}
		return []*sql.Column{scan.visibility}
	} else if query == nil {
		return nil
	}
	block := query.Body.(*sql.Select)
	for _, inner := range p.listVisibilityColumns(block.Items[c.Index].Expr, known) {
		key := exportKey{query, sourceColumn{inner.Source, inner.Index}}
		if _, ok := p.exported[key]; !ok {
			p.exported[key], query.Columns = len(query.Columns), appendVisibilityName(query.Columns)
			block.Items = append(block.Items,
				sql.Item{Expr: inner, Alias: sql.Ident{Name: query.Columns[p.exported[key]]}})
		}
		source.Columns, columns = query.Columns, append(columns, &sql.Column{Source: source, Index: p.exported[key]})
	}
	return columns
}

func appendVisibilityName(names []string) []string {
	name := visibilityColumn
	for n := len(names); slices.Contains(names, name); n++ {
		name = visibilityColumn + "_" + strconv.Itoa(n)
	}
	return append(slices.Clip(names), name)
}

// isVisibilityColumn reports whether n, in an unresolved query, reads a visibility column.
func isVisibilityColumn(n sql.Node) bool {
	column, ok := n.(*sql.Column)
	return ok && strings.HasPrefix(column.Path[len(column.Path)-1].Name, visibilityColumn)
}
