package resolver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// Resolve binds every name of q, in place, by lexical scope and the rules of q.Dialect. It must be
// given each tree only once; after an error the tree is of no use. It leaves types, and the check
// that columns are grouped, to whatever runs the query.
//
// Column alias lists are applied and dropped. The Source of a table keeps the table's own column
// names, and a derived table or CTE has its outputs renamed so that no two are alike.
func Resolve(q *sql.Query, schema sql.Schema) error { return ResolveWith(q, schema, Extensions{}) }

// Extensions adds to the allowlist of a query's dialect.
type Extensions struct {
	// Functions holds lower-case names, with a schema and a dot if they have one. They take any arguments.
	Functions []string
	// Operators and Types apply to PostgreSQL. A query may leave out the schema of a type.
	Operators []string
	Types     [][]string
}

// ResolveWith is Resolve that also accepts the names of extensions.
func ResolveWith(q *sql.Query, schema sql.Schema, extensions Extensions) error {
	r := resolver{
		schema: schema, dialect: q.Dialect, allowlist: dialect.GetAllowlist(q.Dialect), extensions: extensions,
	}
	r.query(q, nil)
	r.failOnUnlistedCasts()
	if r.Err == nil && r.NodeCount > 0 {
		if size := sql.MeasureTree(q); size.Nodes > sql.MaxNodes {
			r.FailTooLarge(q.Pos)
		} else if size.Depth > sql.MaxDepth {
			r.FailTooDeep(q.Pos)
		}
	}
	if r.Err == nil && len(r.asOfTerms) > 0 {
		r.checkAsOfTerms(q)
	}
	return r.Err
}

type resolver struct {
	sql.NodeBudget
	sql.Comparer
	schema     sql.Schema
	dialect    sql.Dialect
	allowlist  *dialect.Allowlist
	extensions Extensions
	ctes       []*cteEntry // those in scope, innermost last

	asOfTerms []*sql.Binary // the comparisons of each ASOF JOIN, with its right side last
	// unlistedCasts holds the casts to types outside the allowlist that no enclosing expression has accepted.
	unlistedCasts map[*sql.Cast]bool
	tables        map[*sql.Source]*sql.Table // kept only in PostgreSQL
}

type cteEntry struct {
	*sql.CTE
	names []string // as the query may spell its columns
	read  bool
}

// spend accounts for names that are about to be compared, and reports whether Resolve may go on.
func (r *resolver) spend(at sql.Pos, steps int) bool {
	if r.Steps += steps; r.Steps > sql.MaxSteps {
		r.Failf(sql.CodeTooLarge, at,
			"the query uses too many names among too many columns; split it into simpler ones")
	}
	return r.Err == nil
}

func (r *resolver) query(q *sql.Query, outer *scope) { r.queryOf(nil, q, outer) }

// queryOf resolves q. If q is the query of a CTE that may read itself, self is that CTE.
func (r *resolver) queryOf(self *cteEntry, q *sql.Query, outer *scope) {
	if r.Err != nil {
		return
	}
	inScope := len(r.ctes)
	r.with(q.With, outer)
	if sel, ok := q.Body.(*sql.Select); ok {
		q.Columns = r.selectBlock(sel, &q.OrderBy, outer)
	} else {
		if union, ok := q.Body.(*sql.SetOp); ok && self != nil && union.Kind == sql.Union && !union.ByName {
			q.Columns = r.recursiveUnion(self, union, outer)
		} else {
			q.Columns = r.body(q.Body, outer)
		}
		r.orderOutputs(q, outer)
	}
	if q.Limit != nil || q.Offset != nil {
		constants := &scope{outer: outer}
		q.Limit, q.Offset = r.expr(q.Limit, constants), r.expr(q.Offset, constants)
	}
	r.ctes = r.ctes[:inScope]
}

func (r *resolver) with(ctes []*sql.CTE, outer *scope) {
	for i, cte := range ctes {
		if len(r.ctes) >= sql.MaxDepth {
			r.Failf(sql.CodeTooLarge, cte.Pos, "the query has more than %d CTEs; split it into simpler ones",
				sql.MaxDepth)
		} else if slices.ContainsFunc(ctes[:i],
			func(c *sql.CTE) bool { return r.dialect.SameName(c.Name.Name, cte.Name.Name) }) {
			r.Failf(sql.CodeAmbiguous, cte.Pos, "two CTEs are named %q; rename one", cte.Name.Name)
		}
		entry := &cteEntry{CTE: cte}
		if cte.Recursive {
			r.queryOf(entry, cte.Query, outer)
		} else {
			r.query(cte.Query, outer)
		}
		if r.Err != nil {
			return
		}
		cte.Recursive = entry.read
		entry.names = r.renameOutputs(cte.Query, cte.Aliases, cte.Pos)
		cte.Aliases = nil
		r.ctes = append(r.ctes, entry)
	}
}

// recursiveUnion resolves a UNION whose right side may read the CTE that it defines.
func (r *resolver) recursiveUnion(self *cteEntry, union *sql.SetOp, outer *scope) []string {
	names := r.body(union.Left, outer)
	self.names, self.Query.Columns = r.aliased(names, self.Aliases, self.Pos)
	r.ctes = append(r.ctes, self)
	r.matchWidths(union, names, r.body(union.Right, outer))
	return names
}

// body resolves one side of a set operation, and returns the names of its outputs.
func (r *resolver) body(body sql.Body, outer *scope) []string {
	switch body := body.(type) {
	case *sql.Query:
		r.query(body, outer)
		return body.Columns
	case *sql.Select:
		return r.selectBlock(body, new([]sql.Order), outer)
	case *sql.SetOp:
		names := r.body(body.Left, outer)
		others := r.body(body.Right, outer)
		if body.ByName {
			return r.alignByName(body, names, others)
		}
		r.matchWidths(body, names, others)
		return names
	case *sql.Values:
		return r.values(body, outer)
	}
	r.Failf(sql.CodeInvalid, sql.Pos{}, "the query has no body")
	return nil
}

func (r *resolver) matchWidths(op *sql.SetOp, left, right []string) {
	if len(left) != len(right) {
		r.Failf(sql.CodeInvalid, op.Pos, "the two sides of %s have %d and %d columns; give them the same number",
			sql.SetKeywords[op.Kind], len(left), len(right))
	}
}

func (r *resolver) values(values *sql.Values, outer *scope) (names []string) {
	s := &scope{outer: outer}
	for _, row := range values.Rows {
		if len(row) != len(values.Rows[0]) {
			r.Failf(sql.CodeInvalid, values.Pos, "the rows of VALUES have %d and %d values; give them the same number",
				len(values.Rows[0]), len(row))
		}
		for i := range row {
			if row[i] = r.resolveListElement(row[i], s); i == len(names) {
				names = append(names, r.dialect.FormatValuesColumn(i))
			}
		}
	}
	return names
}

// aliased applies a column alias list. It returns the names by which the query reads the columns,
// and the same made distinct. In our dialect the two are one: a second "id" is read as "id_1".
func (r *resolver) aliased(names []string, aliases []sql.Ident, at sql.Pos) (visible, distinct []string) {
	if len(aliases) > len(names) {
		r.Failf(sql.CodeInvalid, at, "%d column names are given for %d columns", len(aliases), len(names))
		return names, names
	}
	const stepsToHash = 20
	r.spend(at, stepsToHash*len(names))
	visible = slices.Clone(names)
	for i, alias := range aliases {
		visible[i] = alias.Name
	}
	distinct = DistinctNames(r.replaceInvalidNames(visible))
	if r.dialect == sql.DuckDB {
		return distinct, distinct
	}
	return visible, distinct
}

// renameOutputs gives a derived table's or a CTE's outputs their final names, and returns those that read them.
func (r *resolver) renameOutputs(q *sql.Query, aliases []sql.Ident, at sql.Pos) (visible []string) {
	if r.Err != nil {
		return nil
	}
	visible, distinct := r.aliased(q.Columns, aliases, at)
	for body := sql.Body(q); ; {
		switch b := body.(type) {
		case *sql.Query:
			b.Columns, body = distinct, b.Body
		case *sql.SetOp:
			body = b.Left
		case *sql.Select:
			for i, name := range distinct {
				b.Items[i].Alias.Name = name
			}
			return visible
		default:
			return visible
		}
	}
}

// DistinctNames returns names with _1, _2 and so on added to each that repeats an earlier one in any case.
func DistinctNames(names []string) []string {
	distinct := make([]string, len(names))
	repeats := make(map[string]int, len(names))
	for i, name := range names {
		key := strings.ToLower(name)
		for distinct[i] = name; repeats[strings.ToLower(distinct[i])] > 0; repeats[key]++ {
			distinct[i] = name + "_" + strconv.Itoa(repeats[key])
		}
		repeats[strings.ToLower(distinct[i])] = 1
	}
	return distinct
}
