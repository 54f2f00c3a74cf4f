package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A grouping aggregates by one set of keys. Each worker keeps groups of its own until the end.
type grouping struct {
	p        *pipeline
	keyCount int
	keys     groupKeys
	dense    *bundle  // numbers the groups, if not nil
	hashed   []output // otherwise
	*measureList
	partials []*partial
}

// A partial is one worker's groups.
type partial struct {
	seen []bool // of dense groups
	// tracker, if not nil, knows the groups that seen does not yet mark, which saves a pass over each batch.
	tracker  aggregate.OccupancyTracker
	table    *keys.Table // of hashed ones
	states   []aggregate.State
	meter    budget.Meter
	rowCount int
}

// Bitmaps of distinct codes, and dense groups, may each take this share of the budget for a worker.
const (
	bitmapShare    = 32
	denseShare     = 8
	denseStateSize = 24 // a guess at the bytes that one aggregate keeps for a group
)

func (p *pipeline) newGrouping(defs []plan.Def, set []int, measures *measureList) (*grouping, error) {
	k, err := p.groupKeys(defs, set)
	g := &grouping{p: p, keyCount: len(defs), keys: k, measureList: measures, partials: make([]*partial, p.x.Workers)}
	if g.dense = k.denseBundle(p.rows); len(set) > 0 && g.dense != nil &&
		int64(g.dense.size*len(g.measures)*denseStateSize*g.workers()) > p.x.Account.Limit()/denseShare {
		g.dense = nil
	}
	if g.dense == nil {
		g.hashed = k.hashed()
	}
	return g, err
}

// workers returns how many are worth a set of groups of their own.
func (g *grouping) workers() int {
	switch {
	case slices.ContainsFunc(g.measures, func(m measure) bool { return m.Func.Ordered }):
		return 1
	case g.dense != nil:
		return int(max(1, min(max(g.p.size, g.p.rows)/float64(g.dense.size), float64(len(g.partials)))))
	default:
		return len(g.partials)
	}
}

func (g *grouping) newPartial() *partial {
	t := &partial{meter: g.p.x.Account.Meter()}
	if g.dense != nil {
		t.seen = make([]bool, g.dense.size)
		t.seen[0] = len(g.dense.digits) == 0
	} else {
		types := make([]sql.Type, len(g.hashed))
		for i, key := range g.hashed {
			types[i] = key.typ
		}
		t.table = keys.NewTable(types...)
	}
	for _, m := range g.measures {
		switch {
		case m.coded == nil:
			t.states = append(t.states, m.Func.New())
		case g.dense != nil && int64(g.dense.size)*int64(aggregate.CodeBitmapBytes(m.coded.size())) <= g.p.x.Account.Limit()/bitmapShare:
			t.states = append(t.states, aggregate.NewCodeBitmaps(m.coded.size()-1))
		default:
			t.states = append(t.states, aggregate.NewCodePairs(m.coded.size()-1))
		}
		if tracker, ok := t.states[len(t.states)-1].(aggregate.OccupancyTracker); ok && m.takesEveryRow &&
			g.dense != nil {
			t.tracker = tracker
		}
	}
	return t
}

func (t *partial) groups() int {
	if t.table != nil {
		return t.table.Len()
	}
	return len(t.seen)
}

// grow makes room for the groups seen so far, and charges for what the partial holds.
func (t *partial) grow() error {
	size := int64(len(t.seen))
	if t.table != nil {
		size = t.table.Bytes()
	}
	for _, state := range t.states {
		state.Grow(t.groups())
		size += state.Bytes()
	}
	if t.table != nil {
		size *= 2 // for the copies that growing makes
	}
	return t.meter.Set(size)
}

func (g *grouping) release() {
	for _, t := range g.partials {
		if t != nil {
			t.meter.Release()
		}
	}
	clear(g.partials)
}

func (g *grouping) number(a *vector.Arena, t *partial, b *batch) (*aggregate.Groups, error) {
	if g.dense == nil {
		values, err := evaluateAll(a, b, g.hashed)
		if err != nil {
			return nil, err
		}
		return &aggregate.Groups{IDs: t.table.Insert(a, values...)}, nil
	}
	if id, ok := g.dense.findConstant(a, b); ok {
		groups := &aggregate.Groups{IDs: zeros[:b.n], IsUniform: true}
		if t.seen[id] = true; id != 0 {
			groups.IDs = vector.Filled(a, b.n, id)
		}
		return groups, nil
	}
	ids, err := g.dense.dense(a, b)
	if err != nil {
		return nil, err
	}
	groups, seen := &aggregate.Groups{IDs: ids}, t.seen
	if t.tracker != nil {
		return groups, nil
	}
	sizes := groups.Sizes(a, len(seen))
	for group, size := range sizes {
		seen[group] = seen[group] || size > 0
	}
	if sizes == nil {
		for _, group := range groups.IDs {
			seen[group] = true
		}
	}
	return groups, nil
}

func (g *grouping) add(w *work.Worker, b *batch, kept []filtered) error {
	if g.partials[w.ID] == nil {
		g.partials[w.ID] = g.newPartial()
	}
	a, t := w.Arena, g.partials[w.ID]
	all, err := g.number(a, t, b)
	if err == nil {
		err = t.grow()
	}
	if err != nil {
		return err
	}
	t.rowCount += b.n
	return g.update(a, t.states, b, all, kept)
}

// merge folds another worker's groups into t.
func (g *grouping) merge(t, other *partial) error {
	from, to := vector.Where(nil, other.seen, true), []int32(nil)
	for _, group := range from {
		t.seen[group] = true
	}
	if to = from; t.table != nil {
		from, to = vector.Sequence(nil, other.groups()), make([]int32, other.groups())
		err := g.p.x.InOrder(len(from), func(a *vector.Arena, first, last int) error {
			copy(to[first:], t.table.Insert(a, other.table.Keys(a, first, last)...))
			return t.grow()
		})
		if err != nil {
			return err
		}
	}
	err := g.p.x.Run(1+len(from)/fewGroups, len(t.states), func(_ *work.Worker, i int) error {
		t.states[i].Merge(other.states[i], from, to)
		return nil
	})
	if other.meter.Release(); err != nil {
		return err
	}
	return t.grow()
}

// finish returns the keys and then the aggregates. A key that is not in the set has no column.
func (g *grouping) finish() (*relation, error) {
	partials := slices.DeleteFunc(slices.Clone(g.partials), func(t *partial) bool { return t == nil })
	if len(partials) == 0 {
		g.partials[0] = g.newPartial()
		partials = g.partials[:1]
	}
	for _, t := range partials {
		if t.tracker != nil {
			t.tracker.MarkNonEmpty(t.seen)
		}
	}
	t := partials[0]
	err := t.grow()
	for _, other := range partials[1:] {
		if err == nil {
			err = g.merge(t, other)
		}
	}
	if err != nil {
		return nil, err
	}
	var groups []int32
	columns := make([]*column.Column, g.keyCount+len(t.states))
	if g.dense != nil {
		groups = vector.Where(nil, t.seen, true)
		err = g.dense.decode(g.p.x.Job, [][]int32{groups}, columns)
	} else {
		groups = vector.Sequence(nil, t.groups())
		err = g.decodeHashedKeys([][]vector.Vector{t.table.Keys(nil, 0, t.groups())}, columns)
	}
	if err != nil {
		return nil, err
	}
	return &relation{len(groups), columns}, g.p.x.Run(1+len(groups)/fewGroups, len(t.states),
		func(_ *work.Worker, i int) error {
			v, err := t.states[i].Finish(g.p.x.Job, groups)
			if err != nil {
				return err
			}
			columns[g.keyCount+i] = column.Plain(v)
			return g.p.x.Account.Charge(v.Bytes())
		})
}

// decodeHashedKeys sets the key columns, given the keys of each hash table.
func (g *grouping) decodeHashedKeys(tables [][]vector.Vector, columns []*column.Column) error {
	for i, u := range g.keys.bundles {
		pieces := make([][]int64, len(tables))
		for t, values := range tables {
			pieces[t] = vector.Values[int64](values[i])
		}
		if err := u.decode(g.p.x.Job, pieces, columns); err != nil {
			return err
		}
	}
	for i, index := range g.keys.places {
		columns[index] = concatColumn(tables, len(g.keys.bundles)+i)
	}
	return nil
}

// concatColumn joins the vectors at one index of each piece.
func concatColumn(pieces [][]vector.Vector, index int) *column.Column {
	if len(pieces) == 1 {
		return column.Plain(pieces[0][index])
	}
	vectors := make([]vector.Vector, len(pieces))
	for i, piece := range pieces {
		vectors[i], piece[index] = piece[index], vector.Vector{}
	}
	return column.Plain(vector.Concat(vectors[0].Type, vectors))
}
