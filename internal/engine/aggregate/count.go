package aggregate

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

func countFunction(args []scalar.Arg) *Function {
	f := &Function{Result: bigint, Strict: len(args), Chains: true, AcceptsWeights: true}
	f.New = func() State { return &counts{} }
	for _, arg := range args {
		f.Params = append(f.Params, arg.Type)
	}
	return f
}

type counts struct{ cells[int64] }

func (c *counts) Add(a *vector.Arena, groups *Groups, _ []vector.Vector) {
	totals := c.of
	if groups.Weights != nil {
		for i, group := range groups.IDs {
			totals[group] += groups.Weights[i]
		}
		return
	}
	if groups.IsUniform {
		totals[groups.IDs[0]] += int64(len(groups.IDs))
		return
	}
	if sizes := groups.Sizes(a, len(totals)); sizes != nil {
		for group, size := range sizes {
			totals[group] += size
		}
		return
	}
	for _, group := range groups.IDs {
		totals[group]++
	}
}

func (c *counts) Merge(other State, from, to []int32) {
	theirs := other.(*counts).of
	for i, group := range from {
		c.of[to[i]] += theirs[group]
	}
}

func (c *counts) MarkNonEmpty(marks []bool) {
	for group, count := range c.of {
		marks[group] = vector.Bit(marks[group])|vector.Bit(count > 0) != 0
	}
}

func (c *counts) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return vector.New(bigint, vector.Gather(nil, c.of, groups), nil), nil
}
