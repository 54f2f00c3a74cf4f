package exec

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A collector keeps rows. Of stored columns it keeps only the row numbers, once for each part.
type collector struct {
	p      *pipeline
	cols   []*plan.Col
	parts  []int    // whose row numbers are kept
	values []output // the computed columns, then the extras
}

// A chunk is some rows that a collector has kept, on the heap.
type chunk struct {
	morsel, n int
	numbers   [][]int32
	vectors   []vector.Vector
}

func (p *pipeline) newCollector(cols []*plan.Col, extras []output) *collector {
	p.flushFilters()
	c := &collector{p: p, cols: cols}
	for _, col := range cols {
		if at := p.bound[col]; at.column == nil {
			c.values = append(c.values, output{col.Type, p.reader(col)})
		} else if !slices.Contains(c.parts, at.part) {
			c.parts = append(c.parts, at.part)
		}
	}
	c.values = append(c.values, extras...)
	return c
}

func (c *collector) keep(a *vector.Arena, b *batch) (*chunk, error) {
	vectors, err := evaluateAll(a, b, c.values)
	if err != nil {
		return nil, err
	}
	kept := &chunk{morsel: b.morsel, n: b.n, vectors: vectors}
	for i, v := range vectors {
		vectors[i] = v.Keep(c.p.streaming)
	}
	for _, part := range c.parts {
		kept.numbers = append(kept.numbers, slices.Clone(b.parts[part].rows.Numbers(a)))
	}
	return kept, nil
}

// bytes counts the copy that joining the chunks will make, too.
func (k *chunk) bytes() int64 {
	return 2*(vector.BytesOf(k.vectors)+int64(4*k.n*len(k.numbers))) + 128
}

// join lays chunks end to end.
func (c *collector) join(chunks []*chunk) (*chunk, error) {
	if len(chunks) == 1 {
		return chunks[0], nil
	}
	whole := &chunk{numbers: make([][]int32, len(c.parts)), vectors: make([]vector.Vector, len(c.values))}
	for _, k := range chunks {
		whole.n += k.n
	}
	x := c.p.x
	return whole, x.Run(x.Morsels(whole.n), len(c.values)+len(c.parts), func(w *work.Worker, i int) error {
		var add func(k *chunk)
		if part := i - len(c.values); part >= 0 {
			whole.numbers[part] = vector.Make[int32](whole.n)[:0]
			add = func(k *chunk) {
				whole.numbers[part], k.numbers[part] = append(whole.numbers[part], k.numbers[part]...), nil
			}
		} else {
			whole.vectors[i] = vector.Room(c.values[i].typ, whole.n)
			add = func(k *chunk) { whole.vectors[i].Append(k.vectors[i]); k.vectors[i] = vector.Vector{} }
		}
		for _, k := range chunks {
			if add(k); w.Err() != nil {
				return w.Err()
			}
		}
		return nil
	})
}

func (k *chunk) take(rows []int32) *chunk {
	taken := &chunk{n: len(rows), vectors: vector.TakeAll(nil, k.vectors, rows)}
	for _, numbers := range k.numbers {
		taken.numbers = append(taken.numbers, vector.Gather(nil, numbers, rows))
	}
	return taken
}

// relation returns the chunks' columns, and then the extras.
func (c *collector) relation(chunks []*chunk) (*relation, error) {
	k, err := c.join(chunks)
	if err != nil {
		return nil, err
	}
	links := make([]*column.Codes, len(c.parts))
	for i, part := range c.parts {
		links[i] = column.CodesOf(k.numbers[i], c.p.parts[part].size)
	}
	r, vectors := &relation{rows: k.n}, k.vectors
	for _, col := range c.cols {
		if at := c.p.bound[col]; at.column != nil {
			r.columns = append(r.columns, at.column.Through(links[slices.Index(c.parts, at.part)]))
		} else {
			r.columns, vectors = append(r.columns, column.Plain(vectors[0])), vectors[1:]
		}
	}
	r.columns = append(r.columns, plainRelation(k.n, vectors).columns...)
	return r, nil
}

var errTooManyRows = errors.Join(budget.ErrExceeded, errors.New("an intermediate result has over 2 billion rows"))

// collect returns the given columns and then the extras, in the source's order. With a limit it
// stops once it has at least that many of the first rows.
func (p *pipeline) collect(cols []*plan.Col, extras []output, limit int) (*relation, error) {
	if p.flushFilters(); p.isScan() && len(extras) == 0 && len(p.tails) == 0 {
		_, columns := p.stored(plan.Refs(cols))
		return &relation{p.parts[0].size, columns}, nil
	}
	var (
		c      = p.newCollector(cols, extras)
		mu     sync.Mutex
		chunks []*chunk
		rows   = map[int]int{} // of each morsel
		total  int
		size   int64
		newest int
	)
	err := p.run(p.x.Workers, func(w *work.Worker, b *batch) error {
		kept, err := c.keep(w.Arena, b)
		if err != nil {
			return err
		}
		bytes := kept.bytes()
		mu.Lock()
		defer mu.Unlock()
		chunks, total, size, newest = append(chunks, kept), total+b.n, size+bytes, max(newest, b.morsel)
		if err := p.x.Account.Charge(bytes); err != nil {
			return err
		}
		if total >= limit && total-b.n < limit {
			p.lastMorsel.Store(int64(newest))
		}
		if rows[b.morsel] += b.n; rows[b.morsel] >= limit {
			return work.ErrEnough
		} else if total >= math.MaxInt32 {
			return errTooManyRows
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(chunks, func(x, y *chunk) int { return cmp.Compare(x.morsel, y.morsel) })
	r, err := c.relation(chunks)
	return r, cmp.Or(err, p.x.Account.Charge(-size/2))
}

// split parts a relation from its last n columns.
func (r *relation) split(n int) (*relation, []vector.Vector) {
	at := len(r.columns) - n
	return &relation{r.rows, r.columns[:at:at]}, (&relation{r.rows, r.columns[at:]}).vectors()
}
