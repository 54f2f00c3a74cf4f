package guard

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// addGates makes conditions such as created_at > now() - $1::interval safe on hidden rows. Their only risk is an
// operand that is the same for every row, so each gets a gate, a conjunct "operand IS NOT NULL". That changes no
// result, and PostgreSQL evaluates it once, before any scan, so its error does not depend on any row.
func (p *scanPlanner) addGates() {
	for _, c := range p.clauses {
		if c.join != nil || c.isHaving || c.inSublink {
			continue
		}
		var terms []sql.Expr
		for rest := c.terms; len(rest) > 0; {
			term := rest[0]
			terms, rest = append(terms, term), rest[1:]
			for _, operand := range p.listGatedOperands(term) {
				gate := &sql.Unary{Op: sql.Not, X: &sql.Unary{Op: sql.IsNull, X: operand}}
				if len(rest) > 0 && sql.Equal(rest[0], gate) { // the guard's own output
					p.gated[rest[0]], rest = true, rest[1:]
				}
				terms, p.gated[term], p.gated[gate] = append(terms, gate), true, true
			}
		}
		c.terms = terms
	}
}

// listGatedOperands returns the operands that need a gate for term to be safe, or nil if gates are of no use.
func (p *scanPlanner) listGatedOperands(term sql.Expr) (operands []sql.Expr) {
	switch term := term.(type) {
	case *sql.Binary:
		if operands = []sql.Expr{term.Left, term.Right}; !term.Op.IsComparison() {
			return nil
		} else if isNode[*sql.Column](term.Right) {
			slices.Reverse(operands)
		}
	case *sql.ArrayComparison:
		if operands = []sql.Expr{term.X, term.Array}; !term.Op.IsComparison() {
			return nil
		}
	case *sql.Between:
		operands = []sql.Expr{term.X, term.Low, term.High}
	default:
		return nil
	}
	column, ok := operands[0].(*sql.Column)
	if class := p.classifyValue(operands[0]); !ok || class == noClass || class == decimalClass {
		return nil
	}
	if p.scans[column.Source] == nil || slices.ContainsFunc(operands[1:], isRowDependent) {
		return nil
	}
	return slices.DeleteFunc(operands[1:], p.isConstant)
}

func isRowDependent(e sql.Expr) bool {
	return containsNode(e, func(n sql.Node) bool {
		return isNode[*sql.Column](n) || isNode[*sql.WholeRow](n) || isNode[*sql.Query](n) || isVolatile(n)
	})
}

// pushConditions gives each fenced table the leakproof conditions on it, so that its indexes can serve them.
func (p *scanPlanner) pushConditions(q *sql.Query) {
	useCounts := map[sql.Param]int{}
	for _, c := range p.clauses {
		*c.condition = sql.Chain(sql.And, c.terms...)
	}
	countParams(q, useCounts)
	for _, c := range p.clauses {
		if c.isHaving {
			continue
		}
		targets, hasOuterJoin := p.listPushTargets(c)
		var remaining, moved []sql.Expr
		nextParam := 1
		for _, term := range c.terms {
			scan := p.findPushTarget(term, c, targets)
			switch {
			case scan == nil || hasOuterJoin && !rejectsNull(term):
			case !containsNode(term, isNode[*sql.Param]) || p.target == sql.SQLite:
				scan.pushed = append(scan.pushed, term)
			case p.target == sql.PostgreSQL && p.ownsParams(term, useCounts):
				scan.pushed = append(scan.pushed, term)
			case p.target == sql.MySQL && q.Body == c.block && c.block.From == scan.ref && takeParams(term, &nextParam):
				moved = append(moved, term) // since MySQL takes each placeholder once and in order
				continue
			}
			remaining = append(remaining, term)
		}
		if c.terms = remaining; moved != nil {
			scan := p.scans[c.block.From.(*sql.TableRef).Source]
			scan.pushed = append(scan.pushed, moved...)
		}
	}
}

// listPushTargets returns the fenced tables whose rows the clause can only remove, and whether an outer join may
// replace their columns with NULL before the clause applies.
func (p *scanPlanner) listPushTargets(c *clause) (targets map[*sql.Source]bool, hasOuterJoin bool) {
	from := c.block.From
	if c.join != nil {
		from = map[sql.JoinKind]sql.From{
			sql.InnerJoin: c.join, sql.LeftJoin: c.join.Right, sql.RightJoin: c.join.Left,
		}[c.join.Kind]
	}
	targets = map[*sql.Source]bool{}
	sql.Walk(from, func(n sql.Node) bool {
		if ref, ok := n.(*sql.TableRef); ok && p.scans[ref.Source] != nil && p.scans[ref.Source].fenced {
			targets[ref.Source] = true
		}
		join, isJoin := n.(*sql.Join)
		hasOuterJoin = hasOuterJoin || isJoin && join.Kind > sql.InnerJoin
		return isJoin
	})
	return targets, hasOuterJoin
}

// findPushTarget returns the table of targets whose fence can take in term, or nil.
func (p *scanPlanner) findPushTarget(term sql.Expr, c *clause, targets map[*sql.Source]bool) (scan *filteredScan) {
	var others []*sql.Source
	readsOtherRows := containsNode(term, func(n sql.Node) bool {
		if column, ok := n.(*sql.Column); ok && scan == nil && targets[column.Source] {
			scan = p.scans[column.Source]
		} else if ok && (scan == nil || scan.ref.Source != column.Source) {
			others = append(others, column.Source)
		}
		call, isCall := n.(*sql.Call)
		return isNode[*sql.Query](n) || isCall && isAggregate(call, p.target)
	})
	if scan == nil || readsOtherRows || !p.gated[term] && !p.isLeakproofCondition(term) {
		return nil
	}
	// A column of an outer block is a constant here. MySQL cannot read one in a derived table, and under EXISTS
	// or IN it would prevent a semi-join. Inside the view, the table's own name must not capture it.
	viewName := p.views[p.origins[scan.ref.Source].table.whole].getBlock().From.(*sql.TableRef).Source.Name
	if slices.ContainsFunc(others, func(source *sql.Source) bool {
		return p.target == sql.MySQL || c.inSublink || p.blocks[source] == c.block ||
			strings.EqualFold(source.Name, viewName)
	}) {
		return nil
	}
	return scan
}

// rejectsNull reports whether a leakproof term is certainly not true where the columns of one table are all NULL.
func rejectsNull(term sql.Expr) bool {
	isColumn := isNode[*sql.Column]
	switch term := term.(type) {
	case *sql.Binary:
		return term.Op.IsComparison() && (isColumn(term.Left) || isColumn(term.Right))
	case *sql.Between:
		return isColumn(term.X)
	case *sql.In:
		return isColumn(term.X) && !slices.ContainsFunc(term.List, func(e sql.Expr) bool { return isColumn(e) })
	case *sql.ArrayComparison:
		return isColumn(term.X) && !term.All
	}
	return isColumn(term)
}

func countParams(root sql.Node, counts map[sql.Param]int) {
	sql.Walk(root, func(n sql.Node) bool {
		if param, ok := n.(*sql.Param); ok {
			counts[sql.Param{Number: param.Number, Name: param.Name}]++
		}
		return true
	})
}

// ownsParams reports whether term and its gates hold every use of their placeholders. PostgreSQL gives a
// placeholder the type of its first use, and the copy in a fence comes first.
func (p *scanPlanner) ownsParams(term sql.Expr, useCounts map[sql.Param]int) bool {
	own := map[sql.Param]int{}
	if countParams(term, own); p.gated[term] {
		for _, operand := range p.listGatedOperands(term) {
			countParams(operand, own)
		}
	}
	for param, count := range own {
		if count != useCounts[param] {
			return false
		}
	}
	return true
}

// takeParams reports whether the placeholders of term are numbered consecutively from *next, and then advances it.
func takeParams(term sql.Expr, next *int) bool {
	number := *next
	if containsNode(term, func(n sql.Node) bool {
		param, ok := n.(*sql.Param)
		if ok {
			number++
		}
		return ok && param.Number != number-1
	}) {
		return false
	}
	*next = number
	return true
}
