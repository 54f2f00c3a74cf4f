package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A selector gives the places of the rows of a batch that meet a condition, rising. Callers must not write to them.
type selector func(a *vector.Arena, b *batch) ([]int32, error)

func selectAll(_ *vector.Arena, b *batch) ([]int32, error) { return identity[:b.n], nil }

// A check is one compiled step of a conjunction: a test of stored codes, or else a selector.
type check struct {
	part int
	path column.Path // ends at the codes that are tested
	test column.Test

	general selector
	share   float64 // of the rows expected to pass
	// isImplied marks a check that only drops rows which a later join would, so that its share is counted there.
	isImplied bool

	cost       float64          // of general for one row, if above generalCost
	statistics *checkStatistics // nil unless the check can be reordered
	isFallible bool
}

// What is assumed of a condition that has to be computed for each row.
const (
	generalShare = 0.4
	generalCost  = 4
)

// gain is the share of rows removed for each unit of work.
func (c *check) gain() float64 {
	if c.general == nil {
		return (1 - c.share) / float64(len(c.path))
	}
	selectivity := c.share
	if s := c.statistics; s != nil && s.inputRows.Load() > 0 {
		selectivity = float64(s.outputRows.Load()) / float64(s.inputRows.Load())
	}
	return (1 - selectivity) / max(c.cost, generalCost)
}

func (c *check) foresee(b *batch) (all, none bool) {
	if len(c.path) != 1 {
		return false, false
	}
	return c.path[0].CheckZoneMap(b.parts[c.part].rows, &c.test)
}

func (c *check) apply(a *vector.Arena, b *batch) ([]int32, error) {
	if c.general != nil {
		passed, err := c.general(a, b)
		if c.statistics != nil {
			c.statistics.inputRows.Add(int64(b.n))
			c.statistics.outputRows.Add(int64(len(passed)))
		}
		return passed, err
	}
	if all, _ := c.foresee(b); all {
		return identity[:b.n], nil
	}
	last := len(c.path) - 1
	return c.path[last].Select(a, c.path[:last].Follow(a, b.parts[c.part].rows), &c.test), nil
}

type checks []*check

// narrow applies the checks in turn. If places is not nil, it follows the surviving rows.
func (cs checks) narrow(a *vector.Arena, b *batch, places *[]int32) (*batch, error) {
	for _, c := range cs {
		if _, none := c.foresee(b); none {
			return nil, nil
		}
	}
	whole := b.n
	for _, c := range cs {
		passed, err := c.apply(a, b)
		if err != nil || len(passed) == 0 {
			return nil, err
		}
		if places != nil && b.n == whole {
			*places = passed
		} else if places != nil && len(passed) < b.n {
			*places = vector.Gather(a, *places, passed)
		}
		b = b.narrow(a, passed)
	}
	return b, nil
}

// flushFilters turns the pending conditions, and some more checks that cannot fail, into a stage.
func (p *pipeline) flushFilters(more ...*check) {
	if len(p.pending)+len(more) == 0 {
		return
	}
	conds := p.pending
	p.pending = nil
	cs := p.checks(conds, more...)
	for _, c := range cs {
		if !c.isImplied {
			p.rows *= c.share
		}
	}
	getOrder := cs.newReorderer()
	p.addStage(func(w *work.Worker, b *batch, next sink) error {
		b, err := getOrder().narrow(w.Arena, b, nil)
		if b == nil {
			return err
		}
		return next(w, b)
	})
}

func (p *pipeline) selector(cond *plan.Expr) selector {
	getOrder := p.checks(cond.Terms(plan.And)).newReorderer()
	return func(a *vector.Arena, b *batch) ([]int32, error) {
		places := identity[:b.n]
		if b, err := getOrder().narrow(a, b, &places); b == nil {
			return nil, err
		}
		return places, nil
	}
}

// checks compiles a conjunction. Conditions that cannot fail come first, the most gainful leading,
// and those with the same domain become one. The others follow in their own order.
func (p *pipeline) checks(conds []*plan.Expr, more ...*check) (cs checks) {
	var (
		domains []*domain
		lifted  [][]*plan.Expr
		last    checks
	)
	for _, cond := range conds {
		cond = p.inByCodes(p.withKnownSubquery(cond))
		if cond.Op == plan.InSet && p.domainOf(cond, false) == nil {
			if c := p.inCheck(cond); c != nil {
				more = append(more, c)
				continue
			}
		}
		ranged := p.rangeCheck(cond)
		switch d := p.domainOf(cond, ranged == nil); {
		case cond.Fallible:
			c := p.maskCheck(d, cond)
			c.isFallible, last = true, append(last, c)
		case d != nil:
			i := slices.IndexFunc(domains, func(o *domain) bool { return o.part == d.part && slices.Equal(o.path, d.path) })
			if i < 0 {
				i, domains, lifted = len(domains), append(domains, d), append(lifted, nil)
			}
			lifted[i] = append(lifted[i], cond)
		case ranged != nil:
			cs = cs.addRange(ranged)
		default:
			cs = append(cs, p.generalCheck(cond))
		}
	}
	for _, terms := range lifted {
		all := plan.Combine(plan.And, terms...)
		cs = append(cs, p.maskCheck(p.domainOf(all, true), all))
	}
	cs = append(cs, more...)
	slices.SortStableFunc(cs, func(x, y *check) int { return cmp.Compare(y.gain(), x.gain()) })
	return append(cs, last...)
}

// withKnownSubquery puts a subquery's value in its place on the right of a comparison.
func (p *pipeline) withKnownSubquery(cond *plan.Expr) *plan.Expr {
	if cond.Op != plan.Compare || cond.Args[1].Op != plan.Scalar {
		return cond
	}
	value, err := p.x.scalar(cond.Args[1])
	if err != nil {
		return cond
	}
	known := *cond
	known.Args = []*plan.Expr{cond.Args[0], {Op: plan.Const, Type: cond.Args[1].Type, Value: value}}
	return &known
}

// inByCodes restates x IN (subquery) over codes, where both sides are cached columns that would
// have to be hashed. It is true for the same rows, but may be NULL for others.
func (p *pipeline) inByCodes(cond *plan.Expr) *plan.Expr {
	if cond.Op != plan.InSet || cond.Set == nil || len(cond.Args) > 1 {
		return cond
	}
	x := p.bound[cond.Args[0].Col]
	members, err := p.x.sharedRows(cond.Set)
	if err != nil || x.column == nil || members.columns[0].IsCompact() || p.x.postponesCoding(x.column, float64(members.rows)) {
		return cond
	}
	ofX, ofMembers, _, _ := column.SharedCoding(p.x.Job, x.column, members.columns[0]) // hashing needs no cache
	if ofX == nil {
		return cond
	}
	return plan.Among(p.codesOf(x.part, ofX), ofMembers.Codes().All())
}

func (p *pipeline) generalCheck(cond *plan.Expr) *check {
	if cond.Op == plan.Or && !cond.Fallible {
		return p.eitherCheck(cond)
	}
	if c := p.floatRangeCheck(cond); c != nil {
		return c
	}
	eval := p.rowByRow(cond)
	return &check{share: generalShare, cost: estimateCost(cond),
		general: func(a *vector.Arena, b *batch) ([]int32, error) {
			v, err := eval(a, b)
			if err != nil {
				return nil, err
			}
			return truths(a, v), nil
		}}
}

// eitherCheck passes the rows that any branch selects.
func (p *pipeline) eitherCheck(cond *plan.Expr) *check {
	selectors := make([]selector, len(cond.Args))
	for i, branch := range cond.Args {
		selectors[i] = p.selector(branch)
	}
	return &check{share: generalShare, cost: estimateCost(cond),
		general: func(a *vector.Arena, b *batch) ([]int32, error) {
			passed := vector.Zeros[bool](a, b.n)
			for _, branch := range selectors {
				places, err := branch(a, b)
				if err != nil {
					return nil, err
				}
				for _, place := range places {
					passed[place] = true
				}
			}
			return vector.Where(a, passed, true), nil
		}}
}

func (p *pipeline) maskCheck(d *domain, cond *plan.Expr) *check {
	if d == nil {
		return p.generalCheck(cond)
	}
	mask, count := p.liftMask(d, cond)
	if mask == nil {
		return p.generalCheck(cond)
	}
	share := float64(count) / float64(len(mask))
	if len(d.path) > 0 {
		test := column.NewTest(mask, count, d.path.HasNull() || p.parts[d.part].optional)
		return &check{part: d.part, path: d.path, test: test, share: share}
	}
	return &check{share: share, general: func(a *vector.Arena, b *batch) ([]int32, error) {
		return vector.Where(a, vector.Gather(a, mask, b.parts[d.part].rows.Numbers(a)), true), nil
	}}
}
