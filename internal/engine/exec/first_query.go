package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
)

// A join index looks up the key of every row, and repays that only in later queries. A query that has had to load
// columns may be the only one, so it builds the index only if a hash join of the filtered inputs is not much cheaper.
const maxHashedSelectivity = 0.4

// isCheapLink reports whether linking c by keys costs little beside a scan of the pipeline.
func (p *pipeline) isCheapLink(c *candidate, k equiKeys) bool {
	_, left := p.stored(k.left)
	_, right := c.stored(k.right)
	return left != nil && right != nil && float64(column.CountJoinIndexLookups(p.x.Job, left, right))*skipGain <= p.size
}

// linkOneInFirstQuery is linkOne for a query that has had to load columns. The cheap links come first, since their
// filters decide whether the others are worth an index.
func (j *innerJoin) linkOneInFirstQuery() (bool, error) {
	if isLinked, err := j.linkOne(j.isCheapLink); isLinked || err != nil {
		return isLinked, err
	}
	for _, c := range j.waiting {
		if c.side != nil || !c.isScan() || len(splitKeys(j.conds, j.has, c.has).conds) == 0 {
			continue
		}
		// In a snowflake schema, the filter of a large dimension is often on a table that it refers to.
		others := slices.DeleteFunc(slices.Clone(j.waiting), func(other *candidate) bool { return other == c })
		branch := &innerJoin{pipeline: c.pipeline, waiting: others, conds: j.conds}
		if isLinked, err := branch.linkOne(branch.isCheapLink); isLinked || err != nil {
			j.waiting, j.conds = append(branch.waiting, c), branch.conds
			return isLinked, err
		}
	}
	return j.linkOne(func(c *candidate, _ equiKeys) bool {
		c.avoidsIndex = c.isScan() && j.estimateSelectivity()*c.estimateSelectivity() <= maxHashedSelectivity
		return !c.avoidsIndex
	})
}

// estimateSelectivity returns the expected share of the source's rows that leave the pipeline. On a relation in memory
// it evaluates the pending conditions that cannot fail on a systematic sample.
func (p *pipeline) estimateSelectivity() float64 {
	conds := slices.DeleteFunc(slices.Clone(p.pending), func(cond *plan.Expr) bool { return cond.Fallible })
	if !p.isScan() || len(conds) == 0 || p.parts[0].size == 0 {
		return p.rows / max(p.size, 1)
	}
	rows := make([]int32, min(sampleRows, p.x.Batch, p.parts[0].size))
	for i := range rows {
		rows[i] = int32(i * p.parts[0].size / len(rows))
	}
	sample := p.copyFor(p.x)
	sample.rows = float64(len(rows))
	batch := newBatch(0, partRows{rows: column.Listed(rows, false)})
	selected, err := sample.selector(plan.Combine(plan.And, conds...))(nil, batch)
	if err != nil {
		return 1
	}
	return float64(len(selected)) / float64(len(rows))
}
