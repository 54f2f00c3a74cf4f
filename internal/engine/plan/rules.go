package plan

import (
	"context"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A rule rewrites a plan into one with the same rows.
type rule struct {
	name  string
	apply func(Node) Node
}

var rules = []rule{
	{"inline CTEs", everywhere(inlineCTE)},
	{"factor disjunctions", everywhere(factorDisjunctions)},
	{"push filters", func(n Node) Node { return pushFilters(n, nil) }},
	{"merge projections into aggregates", everywhere(mergeProjection)},
	{"remove dependent group keys", everywhere(removeDependentKeys)},
	{"turn CASE into FILTER", everywhere(caseIntoFilter)},
}

// Rewrite applies every rule, or fewer if ctx ends.
func (p *Plan) Rewrite(ctx context.Context) {
	for _, r := range rules {
		if ctx.Err() == nil {
			p.Node = r.apply(p.Node)
		}
		for _, s := range p.shared {
			if s.Node != nil && ctx.Err() == nil {
				s.Node = r.apply(s.Node)
			}
		}
	}
}

// everywhere applies a change to each node, from the top down.
func everywhere(change func(Node) Node) func(Node) Node {
	var apply func(Node) Node
	apply = func(n Node) Node {
		n = change(n)
		inputs, _, _ := n.parts()
		for _, input := range inputs {
			*input = apply(*input)
		}
		return n
	}
	return apply
}

// inlineCTE puts a CTE that is read once in its reader's place, where filters can reach it.
func inlineCTE(n Node) Node {
	read, ok := n.(*Read)
	if !ok || read.From.readers != 1 || read.From.Node == nil {
		return n
	}
	renamed := &Project{Input: read.From.Node}
	for i, col := range read.Cols {
		renamed.Defs = append(renamed.Defs, Def{col, ref(read.From.Cols[i])})
	}
	read.From.Node = nil
	return renamed
}

// maxFactored bounds the terms of an OR that is factored, which takes time quadratic in them.
const maxFactored = 4000

// factorDisjunctions pulls out of an OR what all its branches demand, such as a join's keys. Where
// each branch restricts one input, it adds the OR of those restrictions, which can be pushed down.
func factorDisjunctions(n Node) Node {
	inner, ok := n.(*Inner)
	if !ok || !slices.ContainsFunc(inner.Conds, func(cond *Expr) bool { return cond.Op == Or }) {
		return n
	}
	var conds []*Expr
	for _, cond := range inner.Conds {
		if cond.Op != Or || cond.below > maxFactored {
			conds = append(conds, cond)
			continue
		}
		common := slices.DeleteFunc(slices.Clone(cond.Args[0].Terms(And)), func(term *Expr) bool {
			return term.Fallible || slices.ContainsFunc(cond.Args[1:], func(branch *Expr) bool { return !slices.ContainsFunc(branch.Terms(And), term.Equal) })
		})
		rest, _ := keepTerms(cond, func(term *Expr) bool { return !slices.ContainsFunc(common, term.Equal) })
		conds = append(append(conds, common...), rest)
		for _, input := range inner.Inputs {
			cols := Outputs(input)
			if implied, restricts := keepTerms(rest, func(term *Expr) bool { return !term.Fallible && term.Within(cols) }); restricts && !rest.Within(cols) {
				conds = append(conds, implied)
			}
		}
	}
	inner.Conds = conds
	return n
}

// keepTerms keeps some terms of each branch of an OR, and reports whether every branch has one left.
func keepTerms(or *Expr, keep func(*Expr) bool) (*Expr, bool) {
	branches, all := slices.Clone(or.Terms(Or)), true
	for i, branch := range branches {
		terms := slices.DeleteFunc(slices.Clone(branch.Terms(And)), func(term *Expr) bool { return !keep(term) })
		branches[i], all = Combine(And, terms...), all && len(terms) > 0
	}
	return Combine(Or, branches...), all
}

// maxInlined bounds an expression that substitution has made, since each level could double it.
const maxInlined = 200

// inline replaces a projection's columns by their definitions, unless that makes e too large.
func inline(e *Expr, defs []Def) (*Expr, bool) {
	grew := false
	inlined := e.rewrite(func(x *Expr) *Expr {
		if i := slices.IndexFunc(defs, func(def Def) bool { return def.Col == x.Col }); i >= 0 {
			grew = grew || len(defs[i].Expr.Args) > 0
			return defs[i].Expr
		}
		return nil
	})
	return inlined, !grew || inlined.below <= maxInlined
}

// mergeProjection lets a grouping see the stored columns behind its keys.
func mergeProjection(n Node) Node {
	groups, ok := n.(*Aggregate)
	for ok {
		var below *Project
		if below, ok = groups.Input.(*Project); !ok {
			break
		}
		_, exprs, _ := groups.parts()
		inlined := make([]*Expr, len(exprs))
		for i, e := range exprs {
			if inlined[i], ok = inline(*e, below.Defs); !ok {
				return n
			}
		}
		for i, e := range exprs {
			*e = inlined[i]
		}
		groups.Input = below.Input
	}
	return n
}

// removeDependentKeys computes, once for each group, the keys that are constants or functions of other keys.
func removeDependentKeys(n Node) Node {
	groups, ok := n.(*Aggregate)
	if !ok || groups.Sets != nil {
		return n
	}
	var (
		inputs  []*Col
		outputs []*Expr
	)
	for _, key := range groups.Keys {
		// Equal floats and intervals can differ, as 0 and -0 do, and so can a function of them.
		if t := key.Expr.Type; key.Expr.Op == Ref && !t.IsNested() &&
			t.Kind != sql.Float && t.Kind != sql.Double && t.Kind != sql.Interval {
			inputs, outputs = append(inputs, key.Expr.Col), append(outputs, ref(key.Col))
		}
	}
	var kept, dependent []Def
	for _, key := range groups.Keys {
		if key.Expr.Op != Ref && key.Expr.Within(inputs) {
			dependent = append(dependent, Def{key.Col, key.Expr.substitute(inputs, outputs)})
		} else {
			kept = append(kept, key)
		}
	}
	if len(kept) == 0 || len(dependent) == 0 {
		return n
	}
	groups.Keys = kept
	return &Project{Input: groups, Defs: dependent}
}

// caseIntoFilter turns SUM(CASE WHEN c THEN x END) into SUM(x) FILTER (WHERE c).
func caseIntoFilter(n Node) Node {
	groups, ok := n.(*Aggregate)
	if !ok {
		return n
	}
	for _, agg := range groups.Aggs {
		for len(agg.Args) == 1 && agg.Func.Strict == 1 && agg.Args[0].Op == Case && len(agg.Args[0].Args) == 3 && agg.Args[0].Args[2].IsNullConst() {
			cond := agg.Args[0].Args[0]
			if agg.Filter != nil {
				cond = Combine(And, agg.Filter, cond)
			}
			agg.Filter, agg.Args = cond, []*Expr{agg.Args[0].Args[1]}
		}
	}
	return n
}

// rejectsNull reports whether a condition cannot be true where all the given columns are NULL.
func rejectsNull(cond *Expr, cols []*Col) bool {
	switch {
	case cond.Op == And:
		return slices.ContainsFunc(cond.Args, func(arg *Expr) bool { return rejectsNull(arg, cols) })
	case cond.Op == Or:
		return !slices.ContainsFunc(cond.Args, func(arg *Expr) bool { return !rejectsNull(arg, cols) })
	case cond.Op == Not && cond.Args[0].Op == IsNull:
		return becomesNull(cond.Args[0].Args[0], cols)
	default:
		return becomesNull(cond, cols)
	}
}

func becomesNull(e *Expr, cols []*Col) bool {
	strict := e.Op == Not || e.Op == Call && e.Func.Strict || e.Op == InSet && e.Set == nil ||
		e.Op == Compare && e.Name != string(sql.Distinct) && e.Name != string(sql.NotDistinct)
	return e.Op == Ref && slices.Contains(cols, e.Col) ||
		strict && slices.ContainsFunc(e.Args, func(arg *Expr) bool { return becomesNull(arg, cols) })
}
