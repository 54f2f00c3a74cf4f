package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
)

// A candidate is an input of an inner join that has not been joined yet.
type candidate struct {
	*pipeline
	side *buildSide // once it has been computed
	join *hashJoin  // for the keys that it had when last weighed

	avoidsIndex bool // it is hashed because a join index would cost more
}

// innerJoin is the state of joining many inputs onto the largest, which is never held in memory.
type innerJoin struct {
	*pipeline
	waiting []*candidate
	conds   []*plan.Expr // not yet applied
	cols    []*plan.Col
}

func (x *executor) inner(n *plan.Inner, want demand) (*pipeline, error) {
	below := want.and(plan.Inputs(n)...)
	if x.spiller != nil {
		return x.spillInner(n, below)
	}
	j := &innerJoin{conds: slices.Clone(n.Conds), cols: below.cols}
	if err := j.open(x, n.Inputs, below); err != nil {
		return nil, err
	}
	first := j.largest()
	j.pipeline = first.pipeline
	j.done(first, nil)
	err := j.joinConnected()
	for err == nil && len(j.waiting) > 0 {
		if err = j.crossOne(); err == nil {
			err = j.joinConnected()
		}
	}
	return j.pipeline, err
}

// open opens the inputs. The largest table that must be read from storage comes last, so that the
// others' keys can rule out parts of it.
func (j *innerJoin) open(x *executor, inputs []plan.Node, want demand) (err error) {
	last, most := 0, int64(0)
	for i, input := range inputs {
		if rows := x.coldRows(input, want); rows > most {
			last, most = i, rows
		}
	}
	for i, input := range slices.Concat(inputs[:last], inputs[last+1:], inputs[last:last+1]) {
		if i == len(inputs)-1 && most > 0 {
			if want.conds, err = j.keyBounds(plan.Outputs(input), most); err != nil {
				return err
			}
		}
		p, err := x.open(input, want)
		if err != nil {
			return err
		}
		j.waiting = append(j.waiting, &candidate{pipeline: p})
	}
	return nil
}

func (j *innerJoin) largest() *candidate {
	return slices.MaxFunc(j.waiting, func(x, y *candidate) int { return cmp.Compare(x.size, y.size) })
}

// joinConnected joins inputs for as long as an equality connects one to those joined so far.
func (j *innerJoin) joinConnected() (err error) {
	for joined := true; joined && err == nil; {
		j.conds = j.takeReadyConditions(j.conds)
		if j.x.loaded {
			joined, err = j.linkOneInFirstQuery()
		} else {
			joined, err = j.linkOne(nil)
		}
		if !joined && err == nil {
			joined, err = j.hashOne()
		}
	}
	return err
}

// takeReadyConditions makes pending the conditions whose columns p has, and returns the others in place of conds.
func (p *pipeline) takeReadyConditions(conds []*plan.Expr) []*plan.Expr {
	return slices.DeleteFunc(conds, func(cond *plan.Expr) bool {
		isReady := !slices.ContainsFunc(plan.Cols(cond), func(col *plan.Col) bool { return !p.has(col) })
		if isReady {
			p.pending = append(p.pending, cond)
		}
		return isReady
	})
}

func (j *innerJoin) done(c *candidate, used []*plan.Expr) {
	j.waiting = slices.DeleteFunc(j.waiting, func(o *candidate) bool { return o == c })
	j.conds = slices.DeleteFunc(j.conds, func(cond *plan.Expr) bool { return slices.Contains(used, cond) })
}

// linkOne joins an input through a join index: by any one of its keys, or else by them all. isAllowed may be nil.
func (j *innerJoin) linkOne(isAllowed func(*candidate, equiKeys) bool) (bool, error) {
	for _, c := range j.waiting {
		all := splitKeys(j.conds, j.has, c.has).conds
		tries := slices.Collect(slices.Chunk(all, 1))
		if len(all) > 1 {
			tries = append(tries, all)
		}
		for _, conds := range tries {
			k := splitKeys(conds, j.has, c.has)
			if isAllowed != nil && !isAllowed(c, k) {
				continue
			}
			if linked, err := j.link(c.pipeline, k, true); linked || err != nil {
				j.done(c, conds)
				return linked, err
			}
		}
	}
	return false, nil
}

// hashOne joins the connected input that leaves the fewest rows.
func (j *innerJoin) hashOne() (bool, error) {
	var (
		best  *candidate
		least float64
	)
	for _, c := range j.waiting {
		if len(splitKeys(j.conds, j.has, c.has).conds) == 0 {
			continue
		}
		if err := j.prepare(c); err != nil {
			return false, err
		}
		if fanOut := c.join.fanOut(j.pipeline); best == nil || fanOut < least {
			best, least = c, fanOut
		}
	}
	if best != nil {
		j.add(best)
	}
	return best != nil, nil
}

func (j *innerJoin) add(c *candidate) {
	c.join.addTo(j.pipeline, plan.Each, nil, false)
	j.done(c, c.join.conds)
}

func (j *innerJoin) prepare(c *candidate) (err error) {
	if c.side == nil {
		if c.side, err = c.build(j.cols); err != nil {
			return err
		}
	}
	c.side.avoidsIndex = c.avoidsIndex
	if conds := splitKeys(j.conds, j.has, c.has).conds; c.join == nil || len(conds) != len(c.join.conds) {
		c.join, err = j.newHashJoin(c.side, conds)
	}
	return err
}

// crossOne pairs every row with those of the inputs that no equality connects to it. Those are first
// joined among themselves, as far as equalities connect them.
func (j *innerJoin) crossOne() error {
	first := j.largest()
	j.done(first, nil)
	group := &innerJoin{pipeline: first.pipeline, waiting: j.waiting, conds: j.conds, cols: j.cols}
	if err := group.joinConnected(); err != nil {
		return err
	}
	j.waiting, j.conds = group.waiting, group.conds
	joined := &candidate{pipeline: group.pipeline}
	if err := j.prepare(joined); err != nil {
		return err
	}
	if len(joined.join.conds) == 0 {
		joined.join.band = j.newBandIndex(joined.side, j.conds)
	}
	j.add(joined)
	return nil
}
