package guard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// A leakAnalyzer decides which parts of a resolved query are leakproof: they cannot fail, so a database may
// evaluate them on rows that a filter hides. Whatever it does not recognize is not leakproof.
type leakAnalyzer struct {
	target  sql.Dialect
	origins map[*sql.Source]origin
	queries map[*sql.Query]bool // the results of isLeakproofQuery
}

// A typeClass is a set of types whose values compare with one another without a conversion that can fail.
type typeClass uint8

const (
	noClass typeClass = iota // the value itself, or comparing it, may fail
	// anyClass holds a key of unknown type, and every column of MySQL and SQLite, whose conversions do not fail.
	anyClass
	integerClass
	decimalClass
	floatClass
	dateTimeClass
	otherClass // converted implicitly to no other class
)

// comparableTypes are the types of PostgreSQL, beyond ours, whose comparisons never fail.
var comparableTypes = strings.Fields("cidr citext inet macaddr macaddr8")

func (a *leakAnalyzer) classifyTableColumn(t *table, index int) typeClass {
	column, columnType := &t.columns[index], t.Columns[index].Type
	switch kind := columnType.Kind; {
	case slices.Contains(t.maskedColumns, index):
		return noClass
	case a.target.IsLooselyTyped():
		return anyClass
	case columnType.IsInteger():
		return integerClass
	case kind == sql.Decimal:
		return decimalClass
	case columnType.IsNumber():
		return floatClass
	case sql.IsDateTime(kind):
		return dateTimeClass
	case columnType.IsNested() || strings.HasSuffix(column.NativeType, "[]"):
		return noClass
	case kind != sql.Null || column.Enum || slices.Contains(comparableTypes, column.NativeType):
		return otherClass
	case t.isKey(column.Name):
		return anyClass
	}
	return noClass
}

// findBaseColumn follows a column through the derived tables and CTEs that pass it on unchanged.
// It returns the expression at which that ends.
func (a *leakAnalyzer) findBaseColumn(e sql.Expr) sql.Expr {
	for {
		c, ok := e.(*sql.Column)
		if !ok || a.origins[c.Source].query == nil {
			return e
		}
		block, ok := a.origins[c.Source].query.Body.(*sql.Select)
		if !ok {
			return e
		}
		e = block.Items[c.Index].Expr
	}
}

// classifyValue returns the class of a table's column, or of an aggregate of one that cannot overflow.
func (a *leakAnalyzer) classifyValue(e sql.Expr) typeClass {
	switch e := a.findBaseColumn(e).(type) {
	case *sql.Column:
		if t := a.origins[e.Source].table; t != nil {
			return a.classifyTableColumn(t, e.Index)
		}
	case *sql.Call:
		return a.classifyAggregate(e)
	case *sql.Subquery:
		if block, ok := e.Query.Body.(*sql.Select); ok && !e.Array && block.GroupBy == nil &&
			a.isLeakproofQuery(e.Query) {
			if call, ok := block.Items[0].Expr.(*sql.Call); ok && a.aggregatesOwnRows(call, block) {
				return a.classifyAggregate(call) // exactly one row
			}
		}
	}
	return noClass
}

// aggregatesOwnRows reports whether call belongs to block. An aggregate of an outer block's column belongs to that.
func (a *leakAnalyzer) aggregatesOwnRows(call *sql.Call, block *sql.Select) bool {
	refs := listTableRefs(block.From)
	return !containsNode(call, func(n sql.Node) bool {
		c, ok := n.(*sql.Column)
		return ok && !slices.ContainsFunc(refs, func(ref *sql.TableRef) bool { return ref.Source == c.Source })
	})
}

func (a *leakAnalyzer) classifyAggregate(call *sql.Call) typeClass {
	if !call.HasNoClauses() || call.Schema != "" || len(call.Args) > 1 {
		return noClass
	} else if len(call.Args) == 0 {
		return map[string]typeClass{"count": integerClass}[call.Name]
	}
	switch class := a.classifyValue(call.Args[0]); {
	case class == noClass:
	case call.Name == "count":
		return integerClass
	case call.Name == "min" || call.Name == "max":
		return class
	case (call.Name == "sum" || call.Name == "avg") && class == integerClass && a.target == sql.PostgreSQL:
		return decimalClass
	}
	return noClass
}

// isConstant reports whether e is evaluated before the query runs: a literal, a placeholder or, in PostgreSQL,
// a string with a built-in type or an array of such constants.
func (a *leakAnalyzer) isConstant(e sql.Expr) bool {
	switch e := e.(type) {
	case *sql.Literal, *sql.Param:
		return true
	case *sql.Cast:
		_, isText := sql.TextOf(e.X)
		isBuiltIn := e.TypeName == nil || dialect.GetAllowlist(a.target).Types[e.TypeName.Path[0]]
		return isText && isBuiltIn && a.target == sql.PostgreSQL && !strings.Contains(e.Spelling, "(")
	case *sql.Call:
		return e.Name == "list_value" &&
			!slices.ContainsFunc(e.Args, func(e sql.Expr) bool { return !isNode[*sql.Literal](e) })
	}
	return false
}

// isComparable reports whether left and right can be evaluated and compared without an error.
func (a *leakAnalyzer) isComparable(left, right sql.Expr) bool {
	if a.isConstant(left) {
		left, right = right, left
	}
	class := a.classifyValue(left)
	if a.isConstant(right) { // a cast to a float would make PostgreSQL convert a decimal column, which can overflow
		return class != noClass && (class != decimalClass || !isNode[*sql.Cast](right))
	}
	other := a.classifyValue(right)
	low, high := min(class, other), max(class, other)
	return low != noClass && (low == high || low == anyClass || low == integerClass && high <= floatClass)
}

// isLeakproofCondition reports whether e, as a condition, cannot fail on any row.
func (a *leakAnalyzer) isLeakproofCondition(e sql.Expr) bool {
	switch e := e.(type) {
	case nil, *sql.Literal, *sql.Param:
		return true
	case *sql.Column:
		return a.classifyValue(e) != noClass
	case *sql.Unary:
		if e.Op == sql.IsNull {
			return a.isLeakproofValue(e.X)
		}
		return (e.Op == sql.Not || e.Op == sql.IsTrue || e.Op == sql.IsFalse) && a.isLeakproofCondition(e.X)
	case *sql.Binary:
		if e.Op == sql.And || e.Op == sql.Or {
			return a.isLeakproofCondition(e.Left) && a.isLeakproofCondition(e.Right)
		}
		return (e.Op.IsComparison() || e.Op == sql.Distinct || e.Op == sql.NotDistinct) &&
			a.isComparablePair(e.Left, e.Right)
	case *sql.Between:
		return a.isComparable(e.X, e.Low) && a.isComparable(e.X, e.High)
	case *sql.In:
		return !slices.ContainsFunc(e.List, func(item sql.Expr) bool { return !a.isComparablePair(e.X, item) })
	case *sql.ArrayComparison:
		return e.Op.IsComparison() && a.isConstant(e.Array) && a.isComparable(e.X, e.Array)
	case *sql.Like:
		return a.isLeakproofLike(e)
	case *sql.Exists:
		return a.isLeakproofQuery(e.Query)
	case *sql.Quantified:
		return a.hasLeakproofComparison(e) && a.isLeakproofQuery(e.Query)
	}
	return false
}

// isComparablePair is isComparable that also takes two rows, as in keyset pagination, or two integers, as in 1 = 1.
func (a *leakAnalyzer) isComparablePair(left, right sql.Expr) bool {
	leftRow, isLeftRow := left.(*sql.Row)
	if rightRow, isRightRow := right.(*sql.Row); isLeftRow && isRightRow {
		return slices.EqualFunc(leftRow.Items, rightRow.Items, a.isComparable)
	}
	return isNode[*sql.Literal](left) && isNode[*sql.Literal](right) || a.isComparable(left, right)
}

// maxSQLitePatternBytes is the default length past which SQLite's LIKE fails.
const maxSQLitePatternBytes = 50_000

// isLeakproofLike is false for PostgreSQL, whose LIKE fails on a trailing escape only where the text before it matches.
func (a *leakAnalyzer) isLeakproofLike(like *sql.Like) bool {
	pattern, isText := sql.TextOf(like.Pattern)
	return like.Escape == nil && a.classifyValue(like.X) != noClass &&
		(a.target == sql.MySQL && a.isConstant(like.Pattern) ||
			a.target == sql.SQLite && isText && len(pattern) < maxSQLitePatternBytes)
}

func (a *leakAnalyzer) hasLeakproofComparison(q *sql.Quantified) bool {
	block, ok := q.Query.Body.(*sql.Select)
	return ok && q.Op.IsComparison() && len(block.Items) == 1 && a.isComparable(q.X, block.Items[0].Expr)
}

// isLeakproofValue reports whether evaluating e, without comparing it, cannot fail.
func (a *leakAnalyzer) isLeakproofValue(e sql.Expr) bool {
	if c, ok := a.findBaseColumn(e).(*sql.Column); ok && a.origins[c.Source].table != nil {
		return !slices.Contains(a.origins[c.Source].table.maskedColumns, c.Index)
	}
	return a.isConstant(e) || a.classifyValue(e) != noClass
}

// isLeakproofQuery reports whether no part of a nested query can fail.
func (a *leakAnalyzer) isLeakproofQuery(q *sql.Query) bool {
	result, known := a.queries[q]
	if !known {
		block, ok := q.Body.(*sql.Select)
		result = ok && isRowCount(q.Limit) && isRowCount(q.Offset) && a.hasLeakproofClauses(q, block) &&
			!slices.ContainsFunc(splitConjuncts(block.Where),
				func(e sql.Expr) bool { return !a.isLeakproofCondition(e) }) &&
			!slices.ContainsFunc(block.Items, func(it sql.Item) bool { return !a.isLeakproofValue(it.Expr) })
		a.queries[q] = result
	}
	return result
}

func isRowCount(e sql.Expr) bool {
	literal, ok := e.(*sql.Literal)
	if !ok {
		return e == nil
	}
	_, err := strconv.ParseUint(literal.Text, 10, 63)
	return err == nil
}

// hasLeakproofClauses checks the FROM and HAVING of a block, and every key that it groups or sorts by.
func (a *leakAnalyzer) hasLeakproofClauses(q *sql.Query, block *sql.Select) bool {
	keys := slices.Clone(block.DistinctOn)
	if block.GroupBy != nil {
		keys = append(keys, block.GroupBy.Keys...)
	}
	for _, order := range q.OrderBy {
		keys = append(keys, order.Expr)
	}
	for i := 0; i < len(block.Items) && block.Distinct; i++ {
		keys = append(keys, block.Items[i].Expr)
	}
	return a.isLeakproofFrom(block.From) && a.isLeakproofCondition(block.Having) &&
		!slices.ContainsFunc(keys, func(key sql.Expr) bool {
			if output, ok := key.(*sql.Output); ok {
				key = block.Items[output.Index].Expr
			}
			return a.classifyValue(key) == noClass
		})
}

func (a *leakAnalyzer) isLeakproofFrom(from sql.From) bool {
	switch from := from.(type) {
	case nil:
		return true
	case *sql.TableRef:
		return from.CTE == nil || a.isLeakproofQuery(from.CTE.Query)
	case *sql.Derived:
		return a.isLeakproofQuery(from.Query)
	case *sql.Join:
		return a.isLeakproofFrom(from.Left) && a.isLeakproofFrom(from.Right) && a.isLeakproofCondition(from.On)
	}
	return false
}

// isLeakproofRoot reports whether a whole query is leakproof, except for what a database evaluates last: the
// outputs, outside their aggregates, windows and subqueries. gated holds the conditions that a gate makes safe.
func (a *leakAnalyzer) isLeakproofRoot(q *sql.Query, gated map[sql.Expr]bool) bool {
	block, ok := q.Body.(*sql.Select)
	if !ok || !a.hasLeakproofClauses(q, block) ||
		slices.ContainsFunc(
			splitConjuncts(block.Where),
			func(e sql.Expr) bool { return !gated[e] && !a.isLeakproofCondition(e) },
		) {
		return false
	}
	return !slices.ContainsFunc(block.Items, func(it sql.Item) bool {
		return containsNode(it.Expr, func(n sql.Node) bool {
			switch n := n.(type) {
			case *sql.Query:
				return !a.isLeakproofQuery(n)
			case *sql.Call:
				return n.Over != nil || isAggregate(n, a.target) &&
					(n.Filter != nil ||
						slices.ContainsFunc(n.Args, func(e sql.Expr) bool { return !a.isLeakproofValue(e) }))
			}
			return false
		})
	})
}

// splitConjuncts returns the terms of a chain of ANDs, or nil for no condition.
func splitConjuncts(e sql.Expr) []sql.Expr {
	if e == nil {
		return nil
	}
	return sql.Conjuncts(e)
}
