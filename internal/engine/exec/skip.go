package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
)

// coldRows returns the size of the table that a node filters, if that has to be read from storage, and otherwise 0.
func (x *executor) coldRows(node plan.Node, want demand) int64 {
	scan := plan.BaseTable(node)
	if scan == nil {
		return 0
	}
	t, err := x.locate(scan, want.and(plan.Inputs(node)...))
	if err != nil || t.columns != nil {
		return 0
	}
	return t.layout.Rows
}

// An input is computed ahead of a table that has at least skipGain times its rows. Its keys are
// held against the table's parts if there are at most maxSkipKeys.
const (
	skipGain    = 8
	maxSkipKeys = 1 << 12
)

// keyBounds computes each small, filtered input that an equality ties to a table's columns, and
// returns what its keys say of those. The table's scan can then skip the parts that hold none of them.
func (j *innerJoin) keyBounds(cols []*plan.Col, rows int64) (bounds []*plan.Expr, err error) {
	for _, c := range j.waiting {
		k := splitKeys(j.conds, func(col *plan.Col) bool { return slices.Contains(cols, col) }, c.has)
		if len(k.conds) == 0 || len(c.pending) == 0 || c.size*skipGain > float64(rows) {
			continue
		}
		filtered := c.pipeline
		if c.isScan() { // which stays as it is, so that it can still be linked
			if c.estimateSelectivity()*c.size > 2*maxSkipKeys {
				continue
			}
			filtered = c.copyFor(c.x)
		}
		side, err := filtered.build(j.cols)
		if err != nil {
			return nil, err
		}
		built := c.x.scan(side.relation, side.cols)
		if c.side = side; filtered == c.pipeline {
			c.pipeline = built
		}
		for i, key := range k.left {
			if _, columns := built.stored(k.right[i : i+1]); key.Op == plan.Ref && columns != nil && !k.nullEqual[i] &&
				side.rows <= maxSkipKeys {
				bounds = append(bounds, plan.Among(key, columns[0].All()))
			}
		}
	}
	return bounds, nil
}
