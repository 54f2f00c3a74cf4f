package dialect

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// lower rewrites a clause that the target lacks in terms of those that it has, or refuses it.
func (t *translator) lower(n sql.Node) sql.Node {
	if t.Err != nil {
		return n
	}
	t.lowerSeries(n)
	if feature := findUnsupportedFeature(t.to, n); feature != "" {
		t.Failf(sql.CodeUnsupported, n.Position(), "%s has no %s; express it another way", t.to, feature)
		return n
	}
	switch n := n.(type) {
	case *sql.Query:
		t.lowerQuery(n)
	case *sql.Derived:
		if t.to == sql.SQLite { // which cannot name the columns of VALUES there
			t.lowerValues(n.Query)
		}
	case *sql.Call:
		t.lowerCall(n)
	case *sql.Binary:
		if n.Op == sql.Distinct && t.to == sql.MySQL {
			return &sql.Unary{
				Pos: n.Pos, Op: sql.Not, X: &sql.Binary{Pos: n.Pos, Op: sql.NotDistinct, Left: n.Left, Right: n.Right},
			}
		}
	case *sql.Unary:
		if t.to == sql.Trino && n.Op == sql.IsTrue {
			return t.expand("coalesce($1, FALSE)", t.to, n.Pos, n.X)
		} else if t.to == sql.Trino && n.Op == sql.IsFalse {
			return t.expand("coalesce(NOT $1, FALSE)", t.to, n.Pos, n.X)
		}
	}
	return n
}

// findUnsupportedFeature names the form of n that d does not have and lower cannot replace, or returns "".
func findUnsupportedFeature(d sql.Dialect, n sql.Node) string {
	switch n := n.(type) {
	case *sql.Select:
		if n.GroupBy != nil && !supportsGroupBy(d, n.GroupBy) {
			return "GROUP BY of this kind"
		}
		return reportIf(n.DistinctOn != nil && d != sql.PostgreSQL, "DISTINCT ON")
	case *sql.SetOp:
		_, isLeftNested := n.Left.(*sql.Query)
		_, isRightSelect := n.Right.(*sql.Select)
		if n.ByName || d == sql.SQLite && (isLeftNested || !isRightSelect || n.All && n.Kind != sql.Union) {
			return sql.SetKeywords[n.Kind] + " of this kind"
		}
		return reportIf(hasQualify(n.Left) || hasQualify(n.Right), "QUALIFY")
	}
	return cmp.Or(findUnsupportedSource(d, n), findUnsupportedExpr(d, n))
}

func reportIf(isUnsupported bool, feature string) string {
	if isUnsupported {
		return feature
	}
	return ""
}

func supportsGroupBy(d sql.Dialect, g *sql.GroupBy) bool {
	supportsSets := d != sql.SQLite && (d != sql.MySQL || g.Sets == nil || sql.IsRollup(g.Sets))
	return (!g.All || d == sql.Spark) && (g.Sets == nil || supportsSets)
}

// findUnsupportedSource is findUnsupportedFeature for the nodes of a FROM clause.
func findUnsupportedSource(d sql.Dialect, n sql.Node) string {
	switch n := n.(type) {
	case *sql.Join:
		if n.AsOf {
			return "ASOF JOIN"
		}
		return reportIf(n.Kind >= sql.SemiJoin && d != sql.Spark || n.Kind == sql.FullJoin && d == sql.MySQL,
			sql.JoinKeywords[n.Kind]+"of tables")
	case *sql.TableRef:
		return reportIf(n.AsOf != nil && d != sql.Spark && d != sql.Trino, "AS OF")
	case *sql.TableFunc:
		if _, isListed := GetAllowlist(d).TableFunctions[n.Name]; isListed || d == sql.PostgreSQL && n.Name != "range" {
			return ""
		}
		return reportIf((d != sql.Trino || n.Name != "unnest") && (d != sql.Spark || n.Name != "range"),
			"table function "+n.Name)
	case *sql.Derived:
		return reportIf(n.Lateral && d == sql.SQLite, "LATERAL")
	}
	return ""
}

// findUnsupportedExpr is findUnsupportedFeature for expressions.
func findUnsupportedExpr(d sql.Dialect, n sql.Node) string {
	switch n := n.(type) {
	case *sql.Star:
		return reportIf(n.Exclude != nil || n.Replace != nil, "EXCLUDE or REPLACE")
	case *sql.Quantified:
		return reportIf((n.Op != sql.Eq || n.All) && (d == sql.SQLite || d == sql.Spark), "ANY or ALL")
	case *sql.Like:
		return reportIf(n.Fold && d != sql.PostgreSQL && d != sql.Spark, "ILIKE")
	case *sql.Subscript: // PostgreSQL would read a missing field as a function's name
		return reportIf(d.IsLooselyTyped() || n.Dotted && d == sql.PostgreSQL,
			"fields or subscripts that can be checked")
	case *sql.Cast:
		if n.Type.IsNested() && n.TypeName == nil {
			return "CAST to " + n.Type.String()
		}
		return reportIf(n.Try && d != sql.Spark && d != sql.Trino, "TRY_CAST")
	case *sql.Call:
		if n.Distinct && n.Over != nil {
			return "DISTINCT in a window function"
		}
		return reportIf(n.IgnoreNulls && d != sql.Spark && d != sql.Trino, "IGNORE NULLS")
	}
	return ""
}

func hasQualify(body sql.Body) bool {
	sel, ok := body.(*sql.Select)
	return ok && sel.Qualify != nil
}

func (t *translator) lowerQuery(q *sql.Query) {
	if hasQualify(q.Body) {
		t.lowerQualify(q, q.Body.(*sql.Select))
	}
	if t.to == sql.MySQL {
		t.lowerValues(q)
		sel, _ := q.Body.(*sql.Select)
		q.OrderBy = t.lowerNulls(q.OrderBy, sel)
	}
}

// lowerQualify computes the condition beside the outputs, and filters on it in an outer block.
func (t *translator) lowerQualify(q *sql.Query, inner *sql.Select) {
	if !inner.Resolved || inner.DistinctOn != nil {
		t.Failf(sql.CodeUnsupported, inner.Pos, "%s has no QUALIFY; filter in an outer query", t.to)
		return
	}
	source, items := &sql.Source{Name: "qualified"}, inner.Items
	pass := func(e sql.Expr) sql.Expr {
		name := "c" + strconv.Itoa(len(source.Columns)+1)
		source.Columns, inner.Items = append(source.Columns, name), append(inner.Items,
			sql.Item{Expr: e, Alias: sql.Ident{Name: name}})
		return &sql.Column{Pos: e.Position(), Source: source, Index: len(source.Columns) - 1}
	}
	outer := &sql.Select{Pos: inner.Pos, Distinct: inner.Distinct, Resolved: true}
	inner.Items, inner.Distinct = nil, false
	for _, it := range items {
		outer.Items = append(outer.Items, sql.Item{Expr: pass(it.Expr), Alias: it.Alias})
	}
	for i, order := range q.OrderBy {
		if _, isOutput := order.Expr.(*sql.Output); !isOutput {
			q.OrderBy[i].Expr = pass(order.Expr)
		}
	}
	outer.Where, inner.Qualify = pass(inner.Qualify), nil
	outer.From = &sql.Derived{
		Pos: inner.Pos, Query: &sql.Query{Pos: inner.Pos, Body: inner, Columns: source.Columns}, Source: source,
	}
	q.Body = outer
}

// lowerValues turns a query of VALUES into a UNION ALL of its rows.
func (t *translator) lowerValues(q *sql.Query) {
	values, ok := q.Body.(*sql.Values)
	if !ok || q.Columns == nil || !t.Grow(values.Pos, len(values.Rows)) {
		return
	}
	for i, row := range values.Rows {
		sel := &sql.Select{Pos: values.Pos, Resolved: true}
		for j, e := range row {
			sel.Items = append(sel.Items, sql.Item{Expr: e, Alias: sql.Ident{Name: q.Columns[j]}})
		}
		if i == 0 {
			q.Body = sel
		} else {
			q.Body = &sql.SetOp{Pos: values.Pos, All: true, Left: q.Body, Right: sel}
		}
	}
}

// lowerNulls puts a test for NULL before each key whose NULLs do not sort where MySQL puts them.
// The keys may name the outputs of sel.
func (t *translator) lowerNulls(orders []sql.Order, sel *sql.Select) (lowered []sql.Order) {
	for _, order := range orders {
		if order.NullsFirst != sql.MySQL.NullsFirst(order.Desc) {
			key := order.Expr
			if output, ok := key.(*sql.Output); ok && sel != nil {
				key = sel.Items[output.Index].Expr
			} else if l, ok := key.(*sql.Literal); ok && l.Kind == sql.NumberLiteral {
				t.Failf(sql.CodeUnsupported, l.Pos,
					"MySQL cannot place the NULLs of a key that is given by its number; name it")
			}
			isNull := &sql.Unary{Pos: key.Position(), Op: sql.IsNull, X: t.Duplicate(key)}
			lowered = append(lowered,
				sql.Order{Expr: isNull, Desc: order.NullsFirst, NullsFirst: sql.MySQL.NullsFirst(order.NullsFirst)})
			order.NullsFirst = !order.NullsFirst
		}
		lowered = append(lowered, order)
	}
	return lowered
}

// skipsNulls are the aggregates for which a NULL argument is the same as no row.
var skipsNulls = []string{"count", "sum", "avg", "min", "max", "stddev_pop", "stddev_samp", "var_pop", "var_samp", "group_concat"}

func (t *translator) lowerCall(call *sql.Call) {
	if t.to == sql.MySQL {
		call.OrderBy = t.lowerNulls(call.OrderBy, nil)
		if call.Over != nil {
			call.Over.OrderBy = t.lowerNulls(call.Over.OrderBy, nil)
		}
	}
	if call.Filter != nil && (t.to == sql.MySQL || call.Over != nil && (t.to == sql.Spark || t.to == sql.Trino)) {
		t.lowerFilter(call)
	}
}

// lowerFilter moves an aggregate's FILTER into its argument.
func (t *translator) lowerFilter(call *sql.Call) {
	if !slices.Contains(skipsNulls, call.Name) {
		t.Failf(sql.CodeUnsupported, call.Pos, "%s has no FILTER for %s here; use CASE in its argument",
			t.to, call.Name)
	}
	if len(call.Args) == 0 {
		call.Args = []sql.Expr{sql.IntegerLiteral(call.Pos, 1)}
	}
	call.Args[0], call.Filter = &sql.Case{Pos: call.Pos, Whens: []sql.When{{If: call.Filter, Then: call.Args[0]}}}, nil
}
