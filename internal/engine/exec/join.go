package exec

import (
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

func (x *executor) join(n *plan.Join, want demand) (*pipeline, error) {
	below := want.and(plan.Inputs(n)...)
	left, err := x.open(n.Left, below)
	if err == nil && n.Domain != nil {
		if plain := n.WithoutDomain(); plain != nil && x.isNotMuchSmaller(left, plain) {
			n, below = plain, want.and(plan.Inputs(plain)...)
		} else {
			left, err = x.fillDomain(n, left, below.cols)
		}
	}
	if err != nil {
		return nil, err
	}
	right, err := x.open(n.Right, below)
	if err != nil {
		return nil, err
	}
	if n.Kind == plan.Mark && x.spiller == nil {
		if right, err = right.dropRepeatedRows(right.offered(plan.Inputs(n))); err != nil {
			return nil, err
		}
	}
	kind, keepSide := n.Kind, n.Kind == plan.Full
	if k := splitKeys(n.Conds, left.has, right.has); kind == plan.Left && len(k.rest) == 0 && len(right.pending) == 0 {
		if linked, err := left.link(right, k, false); linked || err != nil {
			return left, err
		}
	}
	if (kind == plan.Left || kind == plan.Full) && swapGain*left.size < right.size {
		if left, right, keepSide = right, left, true; kind == plan.Left {
			kind = plan.Each
		}
	}
	return left.joinWith(right, joinSpec{kind, n.Mark, n.Conds, keepSide, below.cols})
}

// dropRepeatedRows serves a consumer that ignores duplicates. If cols all come from one build side of p, it runs p and
// returns a scan of those rows of the side that it reached, once each. Otherwise it returns p.
func (p *pipeline) dropRepeatedRows(cols []*plan.Col) (*pipeline, error) {
	part, columns := p.stored(plan.Refs(cols))
	if part == 0 || p.parts[part].optional {
		return p, nil
	}
	side := &relation{p.parts[part].size, columns}
	if err := p.x.Account.Charge(9 * int64(side.rows)); err != nil {
		return nil, err
	}
	reached := newRowSet(side.rows)
	err := p.run(p.x.Workers, func(w *work.Worker, b *batch) error {
		reached.add(b.parts[part].rows.Numbers(w.Arena))
		return nil
	})
	return p.x.scan(side.pick(reached.appendRows(nil, 0, side.rows, true)), cols), err
}

// A rowSet is a bitmap of rows, to which goroutines may add at the same time.
type rowSet []atomic.Uint32

func newRowSet(rowCount int) rowSet { return make(rowSet, rowCount/32+1) }

func (s rowSet) add(rows []int32) {
	for _, row := range rows {
		if word, bit := &s[uint32(row)/32], uint32(1)<<(uint32(row)%32); word.Load()&bit == 0 {
			word.Or(bit)
		}
	}
}

// appendRows appends the rows from from up to to that are in the set, or unless isMember those that are not.
func (s rowSet) appendRows(rows []int32, from, to int, isMember bool) []int32 {
	for row := from; row < to; row++ {
		if (s[row/32].Load()>>(row%32)&1 == 1) == isMember {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// swapGain is how many times smaller an outer join's left side must be to become the build side.
const swapGain = 2

// domainGain is how many times smaller than a subquery's table the outer rows must be, for it to
// pay to narrow the table to them.
const domainGain = 8

func (x *executor) isNotMuchSmaller(left *pipeline, plain *plan.Join) bool {
	left.flushFilters()
	t, err := x.locate(plan.BaseTable(plain.Right), demand{})
	keyed := len(splitKeys(plain.Conds, left.has, func(col *plan.Col) bool { return !left.has(col) }).conds) > 0
	return err == nil && keyed && left.rows*domainGain >= float64(t.layout.Rows)
}

// fillDomain gives a dependent join's right side the distinct values that it reads of the left.
func (x *executor) fillDomain(n *plan.Join, left *pipeline, cols []*plan.Col) (*pipeline, error) {
	distinct := &plan.Aggregate{}
	for i, param := range n.Params {
		distinct.Keys = append(distinct.Keys, plan.Def{Col: n.Domain.Cols[i], Expr: param})
	}
	if x.spiller != nil {
		return x.spillDomain(n, left, cols, distinct)
	}
	rows, err := left.build(cols)
	if err != nil {
		return nil, err
	}
	x.shared[n.Domain], err = x.scan(rows.relation, rows.cols).group(distinct)
	return x.scan(rows.relation, rows.cols), err
}

// link joins a cached table through a join index, if the keys allow one. That adds no stage: the
// table's columns become columns of this pipeline's own rows, and its conditions become pending here.
func (p *pipeline) link(table *pipeline, k equiKeys, inner bool) (bool, error) {
	if !table.isScan() || len(k.conds) == 0 || slices.Contains(k.nullEqual, true) {
		return false, nil
	}
	part, left := p.stored(k.left)
	_, right := table.stored(k.right)
	if left == nil || right == nil || slices.ContainsFunc(right, func(c *column.Column) bool { return !c.Cached() }) {
		return false, nil
	}
	path, err := column.JoinIndex(p.x.Job, left, right)
	if path == nil {
		return false, err
	}
	for col, at := range table.bound {
		p.bound[col] = binding{part: part, column: at.column.Through(path...)}
	}
	if inner && (path.HasNull() || p.parts[part].optional) {
		p.pending = append(p.pending, plan.NotNull(p.codesOf(part, &column.Coding{Path: path, Values: right[0]})))
	}
	p.pending = append(p.pending, table.pending...)
	return true, nil
}
