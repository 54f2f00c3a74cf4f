package exec

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

func (x *executor) aggregate(n *plan.Aggregate, want demand) (*pipeline, error) {
	used := *n
	used.Aggs = slices.DeleteFunc(slices.Clone(n.Aggs), func(agg *plan.Agg) bool { return !want.needs(agg.Col) })
	needsOrder := slices.ContainsFunc(used.Aggs, func(agg *plan.Agg) bool { return agg.Func.Ordered })
	p, err := x.open(n.Input, demand{cols: plan.Inputs(&used), ignoresOrder: !needsOrder})
	if err != nil {
		return nil, err
	}
	if p.flushFilters(); x.spiller == nil && p.prefersDistinctExpansion(&used) {
		return p.expandDistinctAggregates(&used)
	}
	return p.openGroups(&used)
}

// minExpandedBatches is the least input, in batches, whose distinct values are worth a grouping of their own.
const minExpandedBatches = 64

// prefersDistinctExpansion reports whether all of n's aggregates are DISTINCT over many values that have no codes. A
// grouping removes their duplicates in parallel, which an aggregate's own hash table cannot.
func (p *pipeline) prefersDistinctExpansion(n *plan.Aggregate) bool {
	isUncoded := func(agg *plan.Agg) bool {
		return agg.Distinct && !agg.Func.Ordered && agg.Filter == nil &&
			(len(agg.Args) > 1 || p.bound[agg.Args[0].Col].column == nil && p.domainOf(agg.Args[0], true) == nil)
	}
	return n.Sets == nil && p.rows >= float64(minExpandedBatches*p.x.Batch) &&
		(len(n.Aggs) == 1 || len(n.Aggs) > 1 && !p.streaming) &&
		!slices.ContainsFunc(n.Aggs, func(agg *plan.Agg) bool { return !isUncoded(agg) })
}

// group returns the keys, then the aggregates, then the number of the grouping set if there are any.
func (p *pipeline) group(n *plan.Aggregate) (*relation, error) {
	p.flushFilters()
	counted, weight, err := p.countCombinations(n)
	if err != nil {
		return nil, err
	}
	measures, err := counted.compileMeasures(n.Aggs, weight)
	if err != nil {
		return nil, err
	}
	return counted.runGroupings(n, measures)
}

func (p *pipeline) runGroupings(n *plan.Aggregate, measures *measureList) (r *relation, err error) {
	sets, workers := n.Sets, p.x.Workers
	if sets == nil {
		sets = [][]int{listIndexes(len(n.Keys))}
	}
	groupings := make([]*grouping, len(sets))
	for i, set := range sets {
		if groupings[i], err = p.newGrouping(n.Keys, set, measures); err != nil {
			return nil, err
		}
		defer groupings[i].release()
		workers = min(workers, groupings[i].workers())
	}
	err = p.run(workers, func(w *work.Worker, b *batch) error {
		kept, err := measures.applyFilters(w.Arena, b)
		for i := 0; i < len(groupings) && err == nil; i++ {
			err = cmp.Or(groupings[i].add(w, b, kept), w.Err())
		}
		if err == nil && n.Sets == nil && groupings[0].needsPartitioning(w, b) {
			return errNeedsPartitioning
		}
		return err
	})
	switch {
	case errors.Is(err, errNeedsPartitioning):
		return groupings[0].runPartitioned(workers)
	case err != nil:
		return nil, err
	case n.Sets == nil:
		return groupings[0].finish()
	default:
		return p.x.stackSets(n, groupings)
	}
}

// minCombinationRows is how many rows there must be for each possible combination, for countCombinations to pay.
const minCombinationRows = 16

// countCombinations is eager aggregation. If many aggregates read a few columns that have few values, it returns a
// pipeline of each combination of those once, and the column of its row count. Otherwise it returns p and nil.
func (p *pipeline) countCombinations(n *plan.Aggregate) (*pipeline, *plan.Col, error) {
	var cols []*plan.Col
	for _, col := range plan.Inputs(n) {
		if !slices.Contains(cols, col) {
			cols = append(cols, col)
		}
	}
	if len(cols) == 0 || len(n.Aggs) < 2*len(cols)+2 ||
		slices.ContainsFunc(n.Aggs, func(agg *plan.Agg) bool { return !agg.Func.AcceptsWeights }) {
		return p, nil, nil
	}
	counting, combinationCount := &plan.Aggregate{}, 1.0
	for i, ref := range plan.Refs(cols) {
		stored := p.bound[cols[i]].column
		if stored == nil || stored.ReadyCoding() == nil {
			return p, nil, nil
		}
		combinationCount *= float64(stored.ReadyCoding().Values.Len() + 1)
		counting.Keys = append(counting.Keys, plan.Def{Col: cols[i], Expr: ref})
	}
	if combinationCount*minCombinationRows > p.rows {
		return p, nil, nil
	}
	count, err := aggregate.Bind(aggregate.Call{Name: "count"})
	if err != nil {
		return nil, nil, err
	}
	weight := &plan.Col{Name: "weight", Type: bigint}
	counting.Aggs = []*plan.Agg{{Col: weight, Func: count}}
	r, err := p.group(counting)
	if err != nil {
		return nil, nil, err
	}
	return p.x.scan(r, append(cols, weight)), weight, nil
}

// stackSets lays the groupings' rows end to end, with NULL for the keys that a set leaves out.
func (x *executor) stackSets(n *plan.Aggregate, groupings []*grouping) (*relation, error) {
	cols := plan.Outputs(n)
	stacked := make([]vector.Vector, len(cols))
	for i, col := range cols {
		stacked[i] = vector.Empty(col.Type)
	}
	for set, g := range groupings {
		r, err := g.finish()
		if err != nil {
			return nil, err
		}
		for i, c := range append(r.columns, column.Plain(vector.Of(bigint, int64(set)).Repeat(nil, r.rows))) {
			v := vector.AllNull(nil, cols[i].Type, r.rows)
			if c != nil {
				v = c.All()
			}
			if err := x.Account.Charge(v.Bytes()); err != nil {
				return nil, err
			}
			stacked[i].Append(v)
		}
	}
	return plainRelation(stacked[0].Len(), stacked), nil
}
