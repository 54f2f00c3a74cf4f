package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// agg binds a plain aggregate.
func (b *binder) agg(at sql.Pos, name string, args ...*Expr) *Agg {
	return b.orderedAgg(at, name, args, Ordering{})
}

func (b *binder) orderedAgg(at sql.Pos, name string, args []*Expr, ordering Ordering) *Agg {
	call := aggregate.Call{Name: name, Args: scalarArgs(args), Directions: ordering.Directions}
	for _, key := range ordering.Keys {
		call.OrderTypes = append(call.OrderTypes, key.Type)
	}
	f, err := aggregate.Bind(call)
	if !b.check(at, err) {
		return &Agg{Col: &Col{}, Func: &aggregate.Function{}}
	}
	agg := &Agg{Col: &Col{name, f.Result}, Func: f, signature: name}
	if ordering.Directions != nil {
		agg.signature += fmt.Sprint(ordering.Directions)
	}
	if len(args) > 1 && args[1].Op == Const && !args[1].IsNullConst() && f.Holistic {
		agg.signature += scalar.Format(args[1].Value, 0)
		args = args[:1]
	}
	for i, arg := range slices.Concat(args, ordering.Keys)[:len(f.Params)] {
		agg.Args = append(agg.Args, b.cast(arg, f.Params[i], at))
	}
	return agg
}

// aggCall binds an aggregate as written, spelling the derived ones through the basic ones.
func (b *binder) aggCall(c *sql.Call) *Agg {
	if c.Name == "count" && c.Distinct && len(c.Args) == 1 {
		if row, ok := c.Args[0].(*sql.Row); ok && len(row.Items) > 1 {
			return b.countDistinctRows(c, b.row(row))
		}
	}
	name, args, ordering, distinct := c.Name, b.exprs(c.Args), b.ordering(c.OrderBy), c.Distinct
	switch percentile := strings.HasPrefix(name, "percentile_"); {
	case percentile || name == "mode" && len(args) == 0:
		if !c.WithinGroup || len(ordering.Keys) != 1 {
			return b.agg(c.Pos, "count", b.fail(c.Pos, "%s needs WITHIN GROUP (ORDER BY value)", name))
		}
		name, args = strings.Replace(name, "percentile_", "quantile_", 1), append([]*Expr{ordering.Keys[0]}, args...)
	case name == "approx_count_distinct":
		name, distinct = "count", true
	case name == "count_if":
		name, args = "sum", []*Expr{b.cast(args[0], boolean, c.Pos)}
	case c.IgnoreNulls && name == "first":
		name = "any_value"
	}
	if name == "count" && !distinct && len(args) == 1 && args[0].Op == Const && !args[0].IsNullConst() {
		args = nil
	}
	agg := b.orderedAgg(c.Pos, name, args, ordering)
	if c.Filter != nil {
		agg.Filter = b.condition(c.Filter)
	}
	if c.IgnoreNulls && b.err == nil {
		agg.Func.Strict = max(agg.Func.Strict, min(1, len(agg.Args)))
		agg.signature += " IGNORE NULLS"
	}
	if agg.Distinct = distinct && len(agg.Args) > 0 && name != "min" && name != "max"; agg.Distinct && b.err == nil {
		if agg.Func.Ordered && slices.ContainsFunc(ordering.Keys, func(key *Expr) bool { return !key.Equal(args[0]) }) {
			b.fail(c.Pos, "with DISTINCT, %s can be ordered only by its own argument", name)
		}
		agg.Func = aggregate.Distinct(agg.Func)
	}
	return agg
}

// countDistinctRows binds count(DISTINCT (x, y, ...)) over the fields, so that no struct is built. A NULL field counts.
func (b *binder) countDistinctRows(c *sql.Call, fields []*Expr) *Agg {
	agg := b.agg(c.Pos, "count", fields...)
	if c.Filter != nil {
		agg.Filter = b.condition(c.Filter)
	}
	agg.Func.Strict = 0
	agg.Func, agg.Distinct = aggregate.Distinct(agg.Func), true
	return agg
}

func (a *Agg) equal(o *Agg) bool {
	return a.signature == o.signature && a.Distinct == o.Distinct && slices.EqualFunc(a.Args, o.Args, (*Expr).Equal) &&
		(a.Filter == o.Filter || a.Filter != nil && o.Filter != nil && a.Filter.Equal(o.Filter))
}

func (b *binder) aggregate(c *sql.Call) *Expr {
	k := b.block
	if !k.allowAggs {
		return b.fail(c.Pos, "the aggregate %s cannot stand in %s; compute it in a subquery, or filter groups with HAVING", c.Name, k.clause)
	}
	defer k.enter(k.clause, k.allowAggs, k.allowWindows)
	k.enter("another aggregate", false, false)
	k.grouped = true
	if c.Name == "grouping" {
		return b.grouping(c)
	}
	agg := b.aggCall(c)
	if i := slices.IndexFunc(k.groups.Aggs, agg.equal); i >= 0 {
		return ref(k.groups.Aggs[i].Col)
	}
	if cols := Cols(agg.Args...); k.nested && len(cols) > 0 && !slices.ContainsFunc(cols, k.owns) {
		return b.failAs(sql.CodeUnsupported, c.Pos, "%s reads only the outer query's columns; compute it there, in a derived table", c.Name)
	}
	k.groups.Aggs = append(k.groups.Aggs, agg)
	return ref(agg.Col)
}

func (k *block) owns(col *Col) bool { return slices.Contains(Outputs(k.from), col) }

// grouping looks each grouping set's bits up by its number.
func (b *binder) grouping(c *sql.Call) *Expr {
	groups := b.block.groups
	masks := make([]int64, len(groups.Sets))
	for i, arg := range b.exprs(c.Args) {
		key := b.block.keyNumber(arg)
		if key < 0 || i > 62 {
			return b.fail(c.Args[i].Position(), "GROUPING takes up to 63 keys of the GROUP BY clause")
		}
		for set, keys := range groups.Sets {
			if masks[set] <<= 1; !slices.Contains(keys, key) {
				masks[set]++
			}
		}
	}
	var args []*Expr
	for set, mask := range masks {
		args = append(args, compared(sql.Eq, ref(groups.SetID), integer(int64(set))), integer(mask))
	}
	return operation(Case, bigint, append(args, integer(0))...)
}
