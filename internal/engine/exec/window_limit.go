package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// maxRankLimit is the most rows of each partition for which rows are pruned before a window.
const maxRankLimit = 1 << 10

// findRankLimit returns how many first rows of each partition can meet conds, or 0 if they give no bound or if any call
// of n reads later rows.
func findRankLimit(n *plan.Window, conds []*plan.Expr) (limit int) {
	for _, call := range n.Calls {
		if call.Func != nil || !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Name) {
			return 0
		}
		for _, cond := range conds {
			if cond.Op != plan.Compare || cond.Args[0].Col != call.Col || cond.Args[1].Op != plan.Const ||
				!slices.Contains([]sql.Op{sql.Eq, sql.Le, sql.Lt}, sql.Op(cond.Name)) || cond.Args[1].IsNullConst() {
				continue
			}
			bound := vector.Values[int64](cond.Args[1].Value)[0]
			if bound >= 1 && bound <= maxRankLimit && (call.Name != "dense_rank" || bound == 1) {
				limit = int(bound)
			}
		}
	}
	return limit
}

// rankCutoffs keeps the least words of each partition. A partition's are a min-heap of their complements, so that a
// zeroed heap admits every word and its root is the cutoff.
type rankCutoffs struct {
	heaps []uint64
	limit int
}

func (c rankCutoffs) offer(partitions []int32, words []uint64) {
	for i, word := range words {
		if root := int(partitions[i]) * c.limit; ^word > c.heaps[root] {
			replaceRoot(c.heaps[root:][:c.limit], ^word)
		}
	}
}

func (c rankCutoffs) merge(other rankCutoffs) {
	for root := 0; root < len(other.heaps); root += c.limit {
		for _, value := range other.heaps[root:][:c.limit] {
			if value > c.heaps[root] {
				replaceRoot(c.heaps[root:][:c.limit], value)
			}
		}
	}
}

func replaceRoot(heap []uint64, value uint64) {
	index := 0
	for child := 1; child < len(heap); index, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= value {
			break
		}
		heap[index] = heap[child]
	}
	heap[index] = value
}

func (c rankCutoffs) selectCandidates(a *vector.Arena, partitions []int32, words []uint64) []int32 {
	rows, n := vector.Alloc[int32](a, len(words)), 0
	for i, word := range words {
		rows[n] = int32(i)
		n += vector.Bit(^word >= c.heaps[int(partitions[i])*c.limit])
	}
	return rows[:n]
}

// pruneByRank is top-N for each partition. It runs p once to find each partition's cutoff on the first sort key, and
// adds a stage that drops the rows after it. It does nothing unless that can drop most rows.
func (p *pipeline) pruneByRank(n *plan.Window, limit int) error {
	first := slices.IndexFunc(n.Order.Keys, func(key *plan.Expr) bool {
		return !slices.ContainsFunc(n.Partition, key.Equal)
	})
	if p.flushFilters(); limit == 0 || first < 0 || p.streaming || p.x.spiller != nil {
		return nil
	}
	k, err := p.compileKeys(n.Partition)
	dense := k.denseBundle(p.rows)
	if err != nil || dense == nil || float64(2*dense.size*limit) > p.rows {
		return err
	}
	heapBytes := int64(8 * dense.size * limit)
	if p.x.Account.Charge(heapBytes*int64(p.x.Workers)) != nil {
		return p.x.Context.Err()
	}
	key, workers := p.evaluator(n.Order.Keys[first]), make([]rankCutoffs, p.x.Workers)
	for i := range workers {
		workers[i] = rankCutoffs{vector.Make[uint64](dense.size * limit), limit}
	}
	evaluate := func(a *vector.Arena, b *batch) (partitions []int32, words []uint64, err error) {
		v, err := key(a, b)
		if err != nil {
			return nil, nil, err
		}
		partitions, err = dense.dense(a, b)
		return partitions, order.EncodePrefixes(a, v, n.Order.Directions[first]), err
	}
	err = p.run(len(workers), func(w *work.Worker, b *batch) error {
		partitions, words, err := evaluate(w.Arena, b)
		if err == nil {
			workers[w.ID].offer(partitions, words)
		}
		return err
	})
	cutoffs := workers[0]
	for _, other := range workers[1:] {
		cutoffs.merge(other)
	}
	p.rows = float64(dense.size * limit)
	p.addStage(func(w *work.Worker, b *batch, next sink) error {
		partitions, words, err := evaluate(w.Arena, b)
		if err != nil {
			return err
		}
		if rows := cutoffs.selectCandidates(w.Arena, partitions, words); len(rows) > 0 {
			return next(w, b.narrow(w.Arena, rows))
		}
		return nil
	})
	return cmp.Or(err, p.x.Account.Charge(-heapBytes*int64(len(workers)-1)))
}
