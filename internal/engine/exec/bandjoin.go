package exec

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// minBandRows is the fewest build rows for which a join without equalities searches them.
const minBandRows = 8

// A bandIndex serves a join on inequalities, such as x BETWEEN start AND end. The build rows are sorted by start,
// beside the running maximum of end, so that two binary searches give a range that has all the matches. Values are
// compared by their order-preserving prefixes, and the join still tests each pair.
type bandIndex struct {
	rows []int32
	// starts bounds the matches from above and maxEnds from below. Either may be unused.
	starts, maxEnds bandBound
}

type bandBound struct {
	build, probe *plan.Expr
	words        []uint64
	evaluate     evaluator
}

// findBandBounds returns an inequality of each direction between the sides, where conds has one.
func findBandBounds(conds []*plan.Expr, isProbe, isBuild func(*plan.Col) bool) (start, end bandBound) {
	for _, cond := range conds {
		op := sql.Op(cond.Name)
		if cond.Op != plan.Compare || !slices.Contains([]sql.Op{sql.Lt, sql.Le, sql.Gt, sql.Ge}, op) {
			continue
		}
		probe, build, ok := cond.SplitOperands(isProbe, isBuild)
		if !ok {
			continue
		}
		if isBuildLess := (op == sql.Lt || op == sql.Le) == (build == cond.Args[0]); isBuildLess {
			start = bandBound{build: build, probe: probe}
		} else {
			end = bandBound{build: build, probe: probe}
		}
	}
	return start, end
}

// newBandIndex returns nil if no condition bounds the matches, or if a bound fails for a row that might never be
// reached.
func (p *pipeline) newBandIndex(side *buildSide, conds []*plan.Expr) *bandIndex {
	index := &bandIndex{}
	index.starts, index.maxEnds = findBandBounds(conds, p.has, side.has)
	bounds := slices.DeleteFunc([]*bandBound{&index.starts, &index.maxEnds}, func(b *bandBound) bool {
		return b.build == nil
	})
	if len(bounds) == 0 || side.rows < minBandRows || p.x.Account.Charge(20*int64(side.rows)) != nil {
		return nil
	}
	for _, bound := range bounds {
		over := p.x.scan(side.relation, side.cols)
		r, err := over.collect(nil, over.outputs([]*plan.Expr{bound.build}), plan.NoLimit)
		if err != nil {
			return nil
		}
		values, direction := r.columns[0].All(), order.Direction{NullsFirst: bound == &index.maxEnds}
		if index.rows == nil {
			if index.rows, err = p.x.sortRows(side.rows, side.rows, []vector.Vector{values},
				[]order.Direction{direction}); err != nil {
				return nil
			}
		}
		bound.words = vector.Gather(nil, order.EncodePrefixes(nil, values, direction), index.rows)
	}
	for i := 1; i < len(index.maxEnds.words); i++ {
		index.maxEnds.words[i] = max(index.maxEnds.words[i], index.maxEnds.words[i-1])
	}
	return index
}

// compileProbes prepares the index for the next stage of p.
func (index *bandIndex) compileProbes(p *pipeline) {
	for _, bound := range []*bandBound{&index.starts, &index.maxEnds} {
		if bound.probe != nil {
			bound.evaluate = p.evaluator(bound.probe)
		}
	}
}

// findCandidates returns the build rows that may match each row of b.
func (index *bandIndex) findCandidates(a *vector.Arena, b *batch) keys.RowRanges {
	ranges := keys.RowRanges{
		Rows: index.rows, Starts: vector.Zeros[int32](a, b.n), Ends: vector.Filled(a, b.n, int32(len(index.rows))),
	}
	for row, word := range index.starts.encodeProbes(a, b, true) {
		if word < math.MaxUint64 {
			ranges.Ends[row] = countLess(index.starts.words, word+1)
		}
	}
	for row, word := range index.maxEnds.encodeProbes(a, b, false) {
		ranges.Starts[row] = countLess(index.maxEnds.words, word)
	}
	return ranges
}

// countLess is a binary search of sorted, which is not empty, without unpredictable branches.
func countLess(sorted []uint64, word uint64) int32 {
	first := 0
	for size := len(sorted); size > 1; size -= size / 2 {
		first += size / 2 * vector.Bit(sorted[first+size/2-1] < word)
	}
	return int32(first + vector.Bit(sorted[first] < word))
}

// encodeProbes returns nil if the bound is unused, or fails for a row: the join's own test then decides on the error.
func (bound *bandBound) encodeProbes(a *vector.Arena, b *batch, nullsFirst bool) []uint64 {
	if bound.evaluate == nil {
		return nil
	}
	v, err := bound.evaluate(a, b)
	if err != nil {
		return nil
	}
	return order.EncodePrefixes(a, v, order.Direction{NullsFirst: nullsFirst})
}
