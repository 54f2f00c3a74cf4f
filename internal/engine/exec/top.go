package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// morselShift is the bit at which a row's position has its morsel. The lower bits count the worker's rows.
const morselShift = 40

// A topN finds the first limit rows in order. Each row's position in the source is its last key, so that ties fall the
// same way on any number of workers.
type topN struct {
	*collector
	keys       []output
	directions []order.Direction
	limit      int
	buffers    []topNBuffer
}

// A topNBuffer is the rows that one worker has not ruled out.
type topNBuffer struct {
	chunks   []*chunk
	rowCount int
	size     int64
	meter    budget.Meter
	position int64
	// cutoff is the keys and the position of the last row that can still count, or nil.
	cutoff []vector.Vector
}

// collectTop returns a few rows among which are the first limit, with their keys and position as extra columns.
func (p *pipeline) collectTop(cols []*plan.Col, keys []output, by plan.Ordering, limit int) (*relation, error) {
	t := &topN{keys: keys, directions: by.Directions, limit: limit, buffers: make([]topNBuffer, p.x.Workers)}
	t.collector = p.newCollector(cols, append(slices.Clip(keys), output{bigint, constant(vector.Of[int64](bigint, 0))}))
	for i := range t.buffers {
		t.buffers[i].meter = p.x.Account.Meter()
	}
	if at := p.bound[by.Keys[0].Col]; at.column != nil && at.part == 0 && len(p.tails) == 0 {
		if _, _, ok := at.column.GetBounds(column.Span(0, 1)); ok {
			p = p.copyFor(p.x)
			p.feed = func(workers int, push sink) error { return t.scanBestFirst(at.column, workers, push) }
		}
	}
	if err := p.run(len(t.buffers), t.add); err != nil {
		return nil, err
	}
	var chunks []*chunk
	for _, buffer := range t.buffers {
		chunks = append(chunks, buffer.chunks...)
	}
	return t.relation(chunks)
}

// scanBestFirst feeds the source's morsels in order of the first key's zone map, until none can beat a cutoff.
func (t *topN) scanBestFirst(key *column.Column, workers int, push sink) error {
	x, flip := t.p.x, -int64(vector.Bit(t.directions[0].Desc))
	morsels, bounds := listIndexes(x.Morsels(key.Len())), make([]int64, x.Morsels(key.Len()))
	err := x.Run(workers, len(morsels), func(_ *work.Worker, morsel int) error {
		low, high, _ := key.GetBounds(column.Span(x.GetMorselRange(morsel, key.Len())))
		bounds[morsel] = min(low^flip, high^flip)
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(morsels, func(i, j int) int { return cmp.Compare(bounds[i], bounds[j]) })
	return x.Run(workers, len(morsels), func(w *work.Worker, i int) error {
		morsel, cutoff := morsels[i], t.buffers[w.ID].cutoff
		if cutoff != nil && bounds[morsel] > vector.Values[int64](vector.Narrow(nil, cutoff[0]))[0]^flip {
			return work.ErrEnough
		}
		first, last := x.GetMorselRange(morsel, key.Len())
		return x.Batches(w, first, last, func(from, to int) error {
			return push(w, newBatch(morsel, partRows{rows: column.Span(from, to)}))
		})
	})
}

func (t *topN) add(w *work.Worker, b *batch) error {
	buffer := &t.buffers[w.ID]
	if buffer.cutoff != nil {
		rows, err := t.selectBeforeCutoff(w.Arena, b, buffer.cutoff, 0)
		if err != nil || len(rows) == 0 {
			return err
		}
		b = b.narrow(w.Arena, rows)
	}
	kept, err := t.keep(w.Arena, b)
	if err != nil {
		return err
	}
	for i, positions := 0, vector.Values[int64](kept.vectors[len(t.values)-1]); i < b.n; i++ {
		positions[i], buffer.position = int64(b.morsel)<<morselShift+buffer.position, buffer.position+1
	}
	buffer.chunks, buffer.rowCount = append(buffer.chunks, kept), buffer.rowCount+b.n
	buffer.size += kept.bytes()
	if err := buffer.meter.Set(buffer.size); err != nil || buffer.rowCount < 2*t.limit {
		return err
	}
	all, err := t.join(buffer.chunks)
	if err != nil {
		return err
	}
	firstKey := len(t.values) - len(t.keys) - 1
	rows, err := t.p.x.sortRows(all.n, t.limit, all.vectors[firstKey:], t.directions)
	if err != nil {
		return err
	}
	best := all.take(rows)
	buffer.chunks, buffer.rowCount, buffer.size = []*chunk{best}, t.limit, best.bytes()
	buffer.cutoff = vector.SliceAll(best.vectors[firstKey:], t.limit-1, t.limit)
	return nil
}

// selectBeforeCutoff returns the rows of b that sort before cutoff, given that they tie with it on the keys before key.
func (t *topN) selectBeforeCutoff(a *vector.Arena, b *batch, cutoff []vector.Vector, key int) ([]int32, error) {
	if key == len(t.keys) {
		isEarlier := int64(b.morsel) < vector.Values[int64](cutoff[key])[0]>>morselShift
		return identity[:b.n*vector.Bit(isEarlier)], nil
	}
	values, err := t.keys[key].eval(a, b)
	if err != nil {
		return nil, err
	}
	rows := order.SelectNotAfter(a, values, cutoff[key], t.directions[key])
	if len(rows) == 0 {
		return nil, nil
	}
	if len(rows) < b.n {
		values, b = values.Take(a, rows), b.narrow(a, rows)
	}
	ties := order.SelectNotAfter(a, values, cutoff[key], t.directions[key].Reverse())
	if len(ties) == 0 {
		return rows, nil
	}
	winners, err := t.selectBeforeCutoff(a, b.narrow(a, ties), cutoff, key+1)
	if err != nil || len(ties) == b.n {
		return vector.Gather(a, rows, winners), err
	}
	isRejected := vector.Marks(a, b.n, ties)
	for _, winner := range winners {
		isRejected[ties[winner]] = false
	}
	return vector.Gather(a, rows, vector.Where(a, isRejected, false)), nil
}
