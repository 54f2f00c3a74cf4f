package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// An undecided value is one that later operands compute only for the rows that earlier ones left open.
type undecided struct {
	a      *vector.Arena
	rest   *batch
	places []int32 // of the rest in the whole batch
}

func newUndecided(a *vector.Arena, b *batch) *undecided { return &undecided{a, b, identity[:b.n]} }

// keep leaves open only the given places of the rest.
func (u *undecided) keep(places []int32) {
	if len(places) < u.rest.n {
		u.rest, u.places = u.rest.narrow(u.a, places), vector.Gather(u.a, u.places, places)
	}
}

func complement(a *vector.Arena, places []int32, n int) []int32 {
	return vector.Where(a, vector.Marks(a, n, places), false)
}

// logic computes AND or OR in three values.
func (p *pipeline) logic(e *plan.Expr) evaluator {
	args, decisive := p.evaluators(e.Args), e.Op == plan.Or
	return func(a *vector.Arena, b *batch) (vector.Vector, error) {
		values, nulls := vector.Filled(a, b.n, !decisive), vector.Zeros[bool](a, b.n)
		for u, i := newUndecided(a, b), 0; i < len(args) && u.rest.n > 0; i++ {
			v, err := args[i].eval(a, u.rest)
			if err != nil {
				return v, err
			}
			open, n := vector.Alloc[int32](a, u.rest.n), 0
			for row, value := range vector.Values[bool](v) {
				place, null := u.places[row], vector.Bit(v.IsNull(row))
				undone := null | vector.Bit(value != decisive)
				values[place], nulls[place] = (undone == 0) == decisive, (vector.Bit(nulls[place])|null)&undone != 0
				open[n] = int32(row)
				n += undone
			}
			if i+1 < len(args) {
				u.keep(open[:n])
			}
		}
		return withoutEmptyNulls(vector.New(boolean, values, nulls)), nil
	}
}

func withoutEmptyNulls(v vector.Vector) vector.Vector {
	if !slices.Contains(v.Nulls, true) {
		v.Nulls = nil
	}
	return v
}

// firstHolding gives each row the place of the first condition that it meets, or else their number.
func (p *pipeline) firstHolding(conds []*plan.Expr) func(*vector.Arena, *batch) ([]int32, error) {
	selectors := make([]selector, len(conds))
	for i, cond := range conds {
		selectors[i] = p.selector(cond)
	}
	// Trying a condition on every row is quicker than setting the open ones apart, but only if it cannot fail.
	narrows := slices.ContainsFunc(conds, func(cond *plan.Expr) bool { return cond.Fallible })
	return func(a *vector.Arena, b *batch) ([]int32, error) {
		first := vector.Filled(a, b.n, int32(len(conds)))
		for u, i := newUndecided(a, b), 0; i < len(selectors) && u.rest.n > 0; i++ {
			chosen, err := selectors[i](a, u.rest)
			if err != nil {
				return nil, err
			}
			if narrows {
				open := complement(a, chosen, u.rest.n)
				chosen = vector.Gather(a, u.places, chosen)
				u.keep(open)
			}
			for _, place := range chosen {
				first[place] = min(first[place], int32(i))
			}
		}
		return first, nil
	}
}

func (p *pipeline) choice(e *plan.Expr) evaluator {
	if conds, values, ok := e.Choices(); ok {
		chosen := p.firstHolding(conds)
		return func(a *vector.Arena, b *batch) (vector.Vector, error) {
			places, err := chosen(a, b)
			return withoutEmptyNulls(values.Take(a, places)), err
		}
	}
	var (
		conds  []selector
		values []evaluator
	)
	for i := 0; i+1 < len(e.Args); i += 2 {
		conds, values = append(conds, p.selector(e.Args[i])), append(values, p.evaluator(e.Args[i+1]))
	}
	otherwise := e.Args[len(e.Args)-1]
	if otherwise.Op != plan.Const {
		conds, values = append(conds, selectAll), append(values, p.evaluator(otherwise))
	}
	// newDefault returns the value of the rows that no condition selects.
	newDefault := func(a *vector.Arena, rowCount int) vector.Vector {
		if otherwise.Op != plan.Const || otherwise.IsNullConst() {
			return vector.AllNull(a, e.Type, rowCount)
		}
		v := otherwise.Value.Repeat(a, rowCount)
		v.Nulls = vector.Zeros[bool](a, rowCount)
		return v
	}
	return func(a *vector.Arena, b *batch) (out vector.Vector, err error) {
		started := false
		for u, i := newUndecided(a, b), 0; i < len(conds); i++ {
			chosen, err := conds[i](a, u.rest)
			if err != nil {
				return out, err
			}
			if len(chosen) == 0 {
				continue
			}
			v, err := values[i](a, u.rest.narrow(a, chosen))
			if err != nil || len(chosen) == b.n {
				return v, err
			}
			if !started {
				out, started = newDefault(a, b.n), true
			}
			if out.Scatter(a, v, vector.Gather(a, u.places, chosen)); len(chosen) == u.rest.n || i+1 == len(conds) {
				break
			}
			u.keep(complement(a, chosen, u.rest.n))
		}
		if !started {
			out = newDefault(a, b.n)
		}
		return withoutEmptyNulls(out), nil
	}
}

func (p *pipeline) coalesce(e *plan.Expr) evaluator {
	args := p.evaluators(e.Args)
	return func(a *vector.Arena, b *batch) (vector.Vector, error) {
		var out vector.Vector
		for u, i := newUndecided(a, b), 0; i < len(args); i++ {
			v, err := args[i].eval(a, u.rest)
			complete := !slices.Contains(v.Nulls, true)
			if err != nil || i == 0 && complete {
				return v, err
			}
			if i == 0 {
				out = vector.AllNull(a, e.Type, b.n)
			}
			if out.Scatter(a, v, u.places); complete {
				break
			}
			u.keep(vector.Where(a, v.Nulls, true))
		}
		return withoutEmptyNulls(out), nil
	}
}
