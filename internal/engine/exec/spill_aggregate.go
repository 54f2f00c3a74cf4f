package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
)

// openGroups returns the output of n over the rows of p, and spills if the groups do not fit.
func (p *pipeline) openGroups(n *plan.Aggregate) (*pipeline, error) {
	var r *relation
	group := func(input *pipeline) (err error) {
		r, err = input.group(n)
		return err
	}
	fits, err := p.tryInMemory(group)
	switch {
	case fits:
	case n.Sets != nil:
		return p.spillGroupingSets(n)
	case slices.ContainsFunc(n.Aggs, func(agg *plan.Agg) bool { return agg.Distinct }):
		return p.expandDistinctAggregates(n)
	case len(n.Keys) > 0:
		return p.spillGroups(n)
	default: // one group cannot be partitioned
		err = group(p)
	}
	if err != nil {
		return nil, err
	}
	return p.x.scan(r, plan.Outputs(n)), nil
}

func (p *pipeline) spillGroups(n *plan.Aggregate) (*pipeline, error) {
	input := partitionedInput{pipeline: p, cols: plan.Inputs(n)}
	for _, key := range n.Keys {
		input.keys = append(input.keys, key.Expr)
	}
	return p.x.openPartitioned(&partitionedOperator{
		inputs: []partitionedInput{input}, outputs: plan.Outputs(n), node: n,
		keepsOrder: slices.ContainsFunc(n.Aggs, func(agg *plan.Agg) bool {
			return agg.Func.Ordered || agg.Func.Holistic
		}),
		open: func(inputs []*pipeline) (*pipeline, error) { return inputs[0].openGroups(n) },
	})
}

// spillGroupingSets aggregates by each set in turn.
func (p *pipeline) spillGroupingSets(n *plan.Aggregate) (*pipeline, error) {
	var branches []unionBranch
	for index := range n.Sets {
		ofSet, outputs := n.ExtractSet(index)
		groups, err := p.copyFor(p.x).openGroups(ofSet)
		if err != nil {
			return nil, err
		}
		branches = append(branches, unionBranch{groups, outputs})
	}
	return p.x.concatPipelines(plan.Outputs(n), branches), nil
}

// expandDistinctAggregates removes duplicates by a grouping for each DISTINCT aggregate, which is partitioned by its
// arguments too, so that one group may have more distinct values than fit in memory.
func (p *pipeline) expandDistinctAggregates(n *plan.Aggregate) (*pipeline, error) {
	expansion := n.ExpandDistinct()
	var branches []unionBranch
	for _, branch := range expansion.Branches {
		input := p.copyFor(p.x)
		if branch.Filter != nil {
			input.pending = append(input.pending, branch.Filter.Terms(plan.And)...)
		}
		if branch.Deduplication != nil {
			var err error
			if input, err = input.openGroups(branch.Deduplication); err != nil {
				return nil, err
			}
		}
		branches = append(branches, unionBranch{input, branch.Outputs})
	}
	return p.x.concatPipelines(expansion.Cols, branches).openGroups(expansion.Final)
}
