package guard

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// A scanPlanner decides how each filtered table of one query is protected, so that no expression that can fail is
// evaluated on a hidden row while the database keeps as much use of its indexes as is safe:
//
//   - In a query that is leakproof as a whole, no table needs protection.
//   - Otherwise PostgreSQL applies each filter in its table's scan, as it does for row-level security. A condition
//     that can fail waits for the filter inside a CASE or, if that would hide a join, fences the tables that it reads.
//   - MySQL and SQLite, which move conditions between equated columns, fence every table.
//   - A fence takes in a copy of the leakproof conditions on its table.
//
// DuckDB, Spark and Trino convert types in ways that can fail in any comparison, so there every table is fenced.
type scanPlanner struct {
	leakAnalyzer
	views     map[*table]*view
	wholeRows map[*sql.Source]bool
	scans     map[*sql.Source]*filteredScan
	blocks    map[*sql.Source]*sql.Select // the block that declares each source
	clauses   []*clause
	equated   map[sourceColumn]bool // the base columns that an equality pairs with another column
	gated     map[sql.Expr]bool     // the gates, and the conditions that they make safe
	exported  map[exportKey]int     // the output through which a query passes on a visibility column
	fenceAll  bool
	steps     int // the nodes visited in tracing conditions to tables
}

// A clause is a WHERE, ON or HAVING.
type clause struct {
	condition *sql.Expr
	terms     []sql.Expr // its conjuncts
	block     *sql.Select
	join      *sql.Join // of an ON
	isHaving  bool
	inSublink bool // under EXISTS, IN, ANY or ALL
}

// planScans returns the filtered tables of q by source. It may rewrite the conditions of q.
func (g *Guard) planScans(
	q *sql.Query, visible *schema, wholeRows map[*sql.Source]bool,
) (map[*sql.Source]*filteredScan, error) {
	p := scanPlanner{
		leakAnalyzer: leakAnalyzer{g.target, map[*sql.Source]origin{}, map[*sql.Query]bool{}},
		views:        g.views,
		wholeRows:    wholeRows,
		scans:        map[*sql.Source]*filteredScan{},
		blocks:       map[*sql.Source]*sql.Select{},
		equated:      map[sourceColumn]bool{},
		gated:        map[sql.Expr]bool{},
		exported:     map[exportKey]int{},
	}
	p.collect(q, nil, false, &survey{origins: p.origins}, visible)
	isAnalyzable := g.target == sql.PostgreSQL || g.target.IsLooselyTyped()
	if len(p.scans) == 0 || !isAnalyzable {
		p.fenceEveryScan()
		return p.scans, nil
	}
	if g.target == sql.PostgreSQL {
		p.addGates()
	}
	if !p.isLeakproofRoot(q, p.gated) {
		if p.fenceAll = g.target != sql.PostgreSQL; !p.fenceAll {
			p.protectPostgresScans(q)
		}
		if p.fenceAll {
			p.fenceEveryScan()
		}
		p.pushConditions(q)
	}
	for _, c := range p.clauses {
		*c.condition = sql.Chain(sql.And, c.terms...)
	}
	if p.steps > maxTraceSteps {
		return nil, refuse(CodeTooLarge, q.Pos, "too many conditions depend on too many expressions; split the query")
	}
	return p.scans, nil
}

func (p *scanPlanner) fenceEveryScan() {
	for _, scan := range p.scans {
		scan.fenced = true
	}
}

// collect lists the sources, filtered tables, clauses and equated columns under n.
func (p *scanPlanner) collect(n sql.Node, block *sql.Select, inSublink bool, found *survey, visible *schema) {
	found.declare(n, visible)
	var clauses []clause
	switch n := n.(type) {
	case *sql.Select:
		block, clauses = n, []clause{{condition: &n.Where}, {condition: &n.Having, isHaving: true}}
	case *sql.Join:
		clauses = []clause{{condition: &n.On, join: n}}
	case *sql.Exists, *sql.Quantified:
		inSublink = true
	case *sql.Derived:
		p.blocks[n.Source] = block
	case *sql.TableFunc:
		p.blocks[n.Source] = block
	case *sql.TableRef:
		p.blocks[n.Source] = block
		if t := p.origins[n.Source].table; t != nil && p.views[t.whole] != nil &&
			p.views[t.whole].getBlock().Where != nil {
			p.scans[n.Source] = &filteredScan{ref: n, block: block}
		}
	}
	sql.MapChildren(n, func(child sql.Node) sql.Node {
		p.collect(child, block, inSublink, found, visible)
		return child
	})
	for _, c := range clauses {
		if *c.condition != nil {
			c.terms, c.block, c.inSublink = sql.Conjuncts(*c.condition), block, inSublink
			p.clauses = append(p.clauses, &c)
		}
	}
}

// protectPostgresScans guards or fences every conjunct that is not leakproof.
func (p *scanPlanner) protectPostgresScans(q *sql.Query) {
	for _, scan := range p.scans {
		scan.filtersAtScan = true
		// A fence costs a lone, unsorted table nothing, and leaves the filter's subqueries free to become joins.
		filter := p.views[p.origins[scan.ref.Source].table.whole].getBlock().Where
		scan.fenced = q.Body == scan.block && scan.block.From == scan.ref && q.OrderBy == nil &&
			slices.ContainsFunc(sql.Conjuncts(filter), isJoinable)
	}
	p.findEquatedColumns()
	var guardable []*sql.Expr
	for _, c := range p.clauses {
		for i, term := range c.terms {
			if p.gated[term] || p.isLeakproofCondition(term) {
				continue
			}
			// PostgreSQL evaluates a volatile condition in a scan even if it reads none of the table's columns.
			p.fenceAll = p.fenceAll || containsNode(term, isVolatile)
			if !c.isHaving && p.isGuardable(term, c.block) {
				guardable = append(guardable, &c.terms[i])
			} else {
				p.fenceTablesRead(term)
			}
		}
	}
	for _, term := range guardable {
		*term = p.guardCondition(*term)
	}
}

// volatileFunctions are those of PostgreSQL's allowlist that give a new value at each call.
var volatileFunctions = []string{"clock_timestamp", "gen_random_uuid", "random"}

// isVolatile reports whether n calls a volatile function, or one of an extension, which may be.
func isVolatile(n sql.Node) bool {
	call, ok := n.(*sql.Call)
	return ok && (slices.Contains(volatileFunctions, call.Name) || call.Schema != "" && call.Schema != "pg_catalog" ||
		!dialect.GetAllowlist(sql.PostgreSQL).Functions[call.Name])
}

// findEquatedColumns lists the columns of leakproof joins. PostgreSQL may compare either with what the other equals.
func (p *scanPlanner) findEquatedColumns() {
	mark := func(c *sql.Column) { p.equated[sourceColumn{c.Source, c.Index}] = true }
	for _, c := range p.clauses {
		for _, term := range c.terms {
			if !p.isJoinCondition(term) {
				continue
			}
			p.traceColumns(term, mark)
			if in, ok := term.(*sql.Quantified); ok {
				p.traceOutputs(in.Query, mark)
			}
		}
	}
}

// isJoinCondition reports whether term compares, without any risk of failure, one column with another.
func (p *scanPlanner) isJoinCondition(term sql.Expr) bool {
	if in, ok := term.(*sql.Quantified); ok {
		return p.hasLeakproofComparison(in)
	}
	columnCount := 0
	return !containsNode(term, isNode[*sql.Query]) && p.isLeakproofCondition(term) &&
		containsNode(term, func(n sql.Node) bool {
			if isNode[*sql.Column](n) {
				columnCount++
			}
			return columnCount > 1
		})
}

// fenceTablesRead fences every table in whose scan PostgreSQL could evaluate term.
func (p *scanPlanner) fenceTablesRead(term sql.Expr) {
	inner := term
	if not, ok := term.(*sql.Unary); ok && not.Op == sql.Not {
		inner = not.X
	}
	in, isQuantified := inner.(*sql.Quantified)
	// Only the subquery of such a term can fail, and its clauses are examined in their own turn.
	comparesSafely := isNode[*sql.Exists](inner) || isQuantified && p.hasLeakproofComparison(in)
	fence := func(c *sql.Column) {
		if scan := p.scans[c.Source]; scan != nil {
			scan.fenced = true
		}
		if !comparesSafely {
			p.fenceAll = p.fenceAll || p.equated[sourceColumn{c.Source, c.Index}]
			p.hideStatistics(c)
		}
	}
	p.traceColumns(term, fence)
	if isQuantified && !comparesSafely {
		p.traceOutputs(in.Query, fence)
	}
}

// hideStatistics marks c as opaque if it is a column of a filtered table.
func (p *scanPlanner) hideStatistics(c *sql.Column) {
	if scan := p.scans[c.Source]; scan != nil {
		if scan.opaqueColumns == nil {
			scan.opaqueColumns = map[int]bool{}
		}
		scan.opaqueColumns[c.Index] = true
	}
}
