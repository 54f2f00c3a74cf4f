package plan

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A subquery is a dependent query rewritten to answer all its outer values at once.
type subquery struct {
	kind   JoinKind // Single or Mark
	node   Node
	domain *Shared
	keys   []*Col // the outer values to which each of its rows belongs
	result *Col
}

func (e *Expr) isDependent() bool { return e.Any(func(x *Expr) bool { return x.Op == dependent }) }

// attach joins the dependent subqueries of some expressions to their input, and makes the
// expressions read the joins' columns.
func (b *binder) attach(input Node, exprs ...**Expr) Node {
	var change func(e *Expr) *Expr
	change = func(e *Expr) *Expr {
		if e.Op != dependent {
			return nil
		}
		sub := e.subquery
		if !slices.Contains(Outputs(input), sub.result) {
			params := make([]*Expr, len(e.Args))
			for i, arg := range e.Args {
				params[i] = arg.rewrite(change)
			}
			join := &Join{Kind: sub.kind, Left: input, Right: sub.node, Conds: matching(params, sub.keys), Domain: sub.domain, Params: params}
			if input = join; sub.kind == Mark {
				join.Mark = sub.result
			}
		}
		return ref(sub.result)
	}
	for _, e := range exprs {
		if b.isStopped() {
			break
		}
		*e = (*e).rewrite(change)
	}
	return input
}

func matching(values []*Expr, keys []*Col) []*Expr {
	conds := make([]*Expr, len(keys))
	for i, key := range keys {
		conds[i] = compared(sql.NotDistinct, values[i], ref(key))
	}
	return conds
}

// depend returns the expression for a query that reads outer columns, or those of given.
func (b *binder) depend(kind JoinKind, n Node, result *Col, origin *sql.Query, given []Def) *Expr {
	outer := free(n)
	sub := &subquery{kind: kind, result: result}
	sub.node, sub.domain, sub.keys = b.decorrelate(n, outer, origin.Pos)
	args := Refs(outer)
	for i, arg := range args {
		arg.Pos = origin.Pos
		if d := slices.IndexFunc(given, func(def Def) bool { return def.Col == arg.Col }); d >= 0 {
			args[i] = given[d].Expr
		}
	}
	return (&Expr{Op: dependent, Type: result.Type, subquery: sub, origin: origin}).with(args)
}

// value returns a column of the one row of a query that reads no outer column.
func value(s *Shared, place int, origin *sql.Query) *Expr {
	return &Expr{Op: Scalar, Type: s.Cols[place].Type, Set: s, Place: place, Pos: origin.Pos, origin: origin}
}

// findOrigin returns the same pointer for q and for the copies that the resolver makes of it for an alias or an
// ordinal, so that their expressions are equal, as a GROUP BY key and its output must be.
func (b *binder) findOrigin(q *sql.Query) *sql.Query {
	first := b.origins[q.Pos]
	if first == nil {
		b.origins[q.Pos] = q
	} else if first == q || sql.Equal(&sql.Subquery{Query: first}, &sql.Subquery{Query: q}) {
		return first
	}
	return q
}

func (b *binder) scalarSubquery(e *sql.Subquery) *Expr {
	r, origin := b.query(e.Query), b.findOrigin(e.Query)
	if len(r.Cols) != 1 {
		return b.fail(e.Pos, "a subquery used as a value must give one column, not %d", len(r.Cols))
	}
	if len(free(r.Node)) == 0 {
		r.Node = &Sort{Input: r.Node, Limit: 2} // enough to see that there are too many
		return value(b.share("subquery", r), 0, origin)
	}
	return b.depend(Single, r.Node, r.Cols[0], origin, nil)
}

func (b *binder) exists(n Node, origin *sql.Query, given []Def) *Expr {
	if len(free(n)) == 0 {
		count := b.agg(origin.Pos, "count")
		counted := Relation{&Aggregate{Input: &Sort{Input: n, Limit: 1}, Aggs: []*Agg{count}}, []*Col{count.Col}}
		return compared(sql.Gt, value(b.share("subquery", counted), 0, origin), integer(0))
	}
	if sort, ok := n.(*Sort); ok && sort.Limit > 0 && sort.Offset == 0 {
		n = sort.Input
	}
	return b.depend(Mark, n, &Col{"exists", boolean}, origin, given)
}

// quantified binds ANY, and ALL as its negation. With nullIsFalse, the caller treats NULL as false.
func (b *binder) quantified(e *sql.Quantified, nullIsFalse bool) *Expr {
	x, r := b.row(e.X), b.query(e.Query)
	if len(x) != len(r.Cols) {
		return b.fail(e.Pos, "the subquery gives %d columns to compare with %d values", len(r.Cols), len(x))
	}
	op, origin := e.Op, b.findOrigin(e.Query)
	if e.All {
		op = opposites[op]
	}
	var some *Expr
	switch independent := len(free(r.Node)) == 0; {
	case independent && op == sql.Eq:
		some = b.inSubquery(x, r, origin)
	case independent && len(x) == 1:
		some = b.anyByExtremes(x[0], op, r, origin)
	default:
		some = b.anyByJoin(x, op, r, origin, nullIsFalse)
	}
	if e.All {
		return not(some)
	}
	return some
}

func (b *binder) inSubquery(x []*Expr, r Relation, origin *sql.Query) *Expr {
	members := Refs(r.Cols)
	for i := range x {
		both := b.comparable(origin.Pos, x[i], members[i])
		x[i], members[i] = both[0], both[1]
	}
	set := b.share("subquery", b.project(r.Node, members))
	if b.options.JoinsInSubqueries && len(x) == 1 && !x[0].Fallible && len(Cols(x...)) > 0 && b.loops == 0 {
		return b.inByJoin(x[0], set, origin)
	}
	in := operation(InSet, boolean, x...)
	in.Set, in.origin = set, origin
	return in
}

// inByJoin binds x IN set as a mark join with the distinct members. Without a match, the result is NULL if the set has
// rows and either x or a member is NULL.
func (b *binder) inByJoin(x *Expr, set *Shared, origin *sql.Query) *Expr {
	at, counted, joined := origin.Pos, b.read(set), b.read(set)
	counts := &Aggregate{
		Input: counted.Node, Aggs: []*Agg{b.agg(at, "count"), b.agg(at, "count", ref(counted.Cols[0]))},
	}
	summary := b.share("subquery", Relation{counts, Outputs(counts)})
	rowCount, nonNullCount := value(summary, 0, origin), value(summary, 1, origin)
	members, keys := groupBy(joined.Node, Refs(joined.Cols))
	sub := &subquery{kind: Mark, node: members, keys: keys, result: &Col{"in", boolean}}
	hasMatch := (&Expr{Op: dependent, Type: boolean, subquery: sub, origin: origin}).with([]*Expr{x})
	return operation(Case, boolean,
		compared(sql.Eq, rowCount, integer(0)), truth(false),
		operation(IsNull, boolean, x), null(boolean),
		hasMatch, truth(true),
		compared(sql.Lt, nonNullCount, rowCount), null(boolean),
		truth(false))
}

// anyByExtremes relies on this: if an inequality holds for any value, it holds for the least or the greatest.
func (b *binder) anyByExtremes(x *Expr, op sql.Op, r Relation, origin *sql.Query) *Expr {
	at := origin.Pos
	both := b.unify(at, x, ref(r.Cols[0]))
	x, y := both[0], both[1]
	summary := &Aggregate{Input: r.Node, Aggs: []*Agg{b.agg(at, "min", y), b.agg(at, "max", y), b.agg(at, "count", y), b.agg(at, "count")}}
	s := b.share("subquery", Relation{summary, Outputs(summary)})
	least, greatest, known, all := value(s, 0, origin), value(s, 1, origin), value(s, 2, origin), value(s, 3, origin)
	unknown := operation(Case, boolean, compared(sql.Lt, known, all), null(boolean), truth(false))
	return Combine(And, compared(sql.Gt, all, integer(0)), Combine(Or, compared(op, x, least), compared(op, x, greatest), unknown))
}

func (b *binder) anyByJoin(x []*Expr, op sql.Op, r Relation, origin *sql.Query, nullIsFalse bool) *Expr {
	given, cols := make([]Def, len(x)), make([]*Col, len(x))
	for i, e := range x {
		if e.literal {
			e = b.unify(origin.Pos, e, ref(r.Cols[i]))[0]
		}
		cols[i] = colFor(e)
		given[i] = Def{cols[i], e}
	}
	test := b.compareRows(origin.Pos, op, Refs(cols), Refs(r.Cols))
	if nullIsFalse {
		return b.exists(&Inner{[]Node{r.Node}, slices.Clone(test.Terms(And))}, origin, given)
	}
	const no, unknown, yes = 0, 1, 2
	best := b.agg(origin.Pos, "max", operation(Case, bigint, test, integer(yes), not(test), integer(no), integer(unknown)))
	verdict := b.depend(Single, &Aggregate{Input: r.Node, Aggs: []*Agg{best}}, best.Col, origin, given)
	return operation(Case, boolean, compared(sql.Eq, verdict, integer(yes)), truth(true), compared(sql.Eq, verdict, integer(unknown)), null(boolean), truth(false))
}

// WithoutDomain returns the plain join that a dependent EXISTS over one table amounts to, or nil
// for any other join. Which of the two is quicker depends on the sizes of their sides.
func (n *Join) WithoutDomain() *Join {
	right := n.Right
	if project, ok := right.(*Project); ok {
		right = project.Input
	}
	inner, ok := right.(*Inner)
	if !ok || n.Kind != Mark || len(inner.Inputs) != 2 || len(n.Conds) != len(n.Params) {
		return nil
	}
	domain, ok := inner.Inputs[1].(*Read)
	if !ok || domain.From != n.Domain || BaseTable(inner.Inputs[0]) == nil {
		return nil
	}
	plain := &Join{Kind: Mark, Left: n.Left, Right: inner.Inputs[0], Mark: n.Mark}
	for _, cond := range inner.Conds {
		plain.Conds = append(plain.Conds, cond.substitute(domain.Cols, n.Params))
	}
	return plain
}

// BaseTable returns the scan that a node is, or that it only filters, and otherwise nil.
func BaseTable(n Node) *Scan {
	if filter, ok := n.(*Filter); ok {
		n = filter.Input
	}
	scan, _ := n.(*Scan)
	return scan
}
