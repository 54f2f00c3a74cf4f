package column

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowscalar "github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/lakecopilot/lakecopilot/internal/engine/budget"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// cacheShare is the inverse of the share of the budget that one query's columns of one table may take.
const cacheShare = 3

// A Table is one version of a table, whose columns are cached on first use.
type Table struct {
	Fields []sql.Field

	cacheID      atomic.Uint64 // changes when a later version inherits the cache
	hasInherited bool
	source       source.Table
	layout       atomic.Pointer[Layout]
	loading      chan struct{} // held while columns load, so that they load once
	streamed     atomic.Int64  // rows read past the cache because a query needed few
}

// A Layout is a table's parts.
type Layout struct {
	Parts []source.Part
	Rows  int64
}

// Fits reports whether one column can number all the rows.
func (l *Layout) Fits() bool { return l.Rows < math.MaxInt32 }

// NewTable returns a table that has read nothing yet.
func NewTable(from source.Table) *Table {
	t := &Table{Fields: vector.FieldsOf(from.Schema().Fields()), source: from, loading: make(chan struct{}, 1)}
	t.cacheID.Store(lastID.Add(1))
	return t
}

// Layout lists the table's parts.
func (t *Table) Layout(ctx context.Context) (*Layout, error) {
	if layout := t.layout.Load(); layout != nil {
		return layout, nil
	}
	parts, err := t.source.Parts(ctx)
	if err != nil {
		return nil, err
	}
	layout := &Layout{Parts: parts}
	for _, part := range parts {
		layout.Rows += part.Rows()
	}
	t.layout.Store(layout)
	return layout, nil
}

// CacheID names the table in the keys of what is cached of it.
func (t *Table) CacheID() uint64 { return t.cacheID.Load() }

func newColumnKey(cacheID uint64, field int) budget.Key {
	return budget.Key{Tables: [2]uint64{cacheID}, Name: strconv.Itoa(field)}
}

// Cached returns the given fields' columns, or nil unless the cache has them all.
func (t *Table) Cached(job *work.Job, layout *Layout, fields []int) (columns []*Column, err error) {
	if !layout.Fits() {
		return nil, nil
	}
	if columns = t.getColumns(job, layout, fields); t.hasInherited && slices.Contains(columns, nil) {
		err = t.extendCached(job, layout, fields)
		columns = t.getColumns(job, layout, fields)
	}
	if err != nil || slices.Contains(columns, nil) {
		return nil, err
	}
	return columns, nil
}

// getColumns returns nil for each field that has no cached column with the rows of layout.
func (t *Table) getColumns(job *work.Job, layout *Layout, fields []int) []*Column {
	columns, cacheID := make([]*Column, len(fields)), t.CacheID()
	isCurrent := func(c *Column) bool { return int64(c.rows) == layout.Rows }
	for i, field := range fields {
		columns[i], _ = budget.GetIf(job.Account, newColumnKey(cacheID, field), isCurrent)
	}
	return columns
}

func (t *Table) lockLoading(job *work.Job) error {
	select {
	case t.loading <- struct{}{}:
		return nil
	case <-job.Context.Done():
		return job.Context.Err()
	}
}

func (t *Table) unlockLoading() { <-t.loading }

func (l *Layout) countBytes(fields []int) (size int64) {
	for _, part := range l.Parts {
		for _, field := range fields {
			size += part.Bytes(field)
		}
	}
	return size
}

// quickLoad is a number of rows that loads in a moment.
const quickLoad = 1 << 24

// WorthLoading reports whether to load whole columns for a query that needs only some rows. The first
// such query streams. So do later ones, until their rows, at least quickLoad each, add up to the table's.
func (t *Table) WorthLoading(layout *Layout, needed int64) bool {
	cost := max(needed, quickLoad)
	return 2*needed > layout.Rows || t.streamed.Add(cost)-cost >= layout.Rows
}

// Load returns the given fields' columns, or false if they are too large to cache.
func (t *Table) Load(job *work.Job, layout *Layout, fields []int) ([]*Column, bool, error) {
	size := layout.countBytes(fields)
	if size > job.Account.Limit()/cacheShare || !layout.Fits() {
		return nil, false, nil
	}
	if err := t.lockLoading(job); err != nil {
		return nil, false, err
	}
	defer t.unlockLoading()
	columns := t.getColumns(job, layout, fields)
	var missing []int
	for i, field := range fields {
		if columns[i] == nil {
			missing = append(missing, field)
		}
	}
	err := t.loadInto(job, layout, missing, size)
	if errors.Is(err, budget.ErrExceeded) {
		return nil, false, nil
	}
	columns = t.getColumns(job, layout, fields)
	return columns, !slices.Contains(columns, nil), err
}

func (t *Table) loadInto(job *work.Job, layout *Layout, fields []int, size int64) error {
	if len(fields) == 0 {
		return nil
	}
	meter := job.Account.Meter()
	defer meter.Release()
	if err := meter.Set(2 * size); err != nil {
		return err
	}
	columns, err := t.load(job, layout, fields, true)
	if errors.Is(err, errWrongBounds) {
		columns, err = t.load(job, layout, fields, false)
	}
	if err != nil {
		return err
	}
	meter.Release()
	cacheID := t.CacheID()
	for i, c := range columns {
		key := newColumnKey(cacheID, fields[i])
		if _, err := budget.Put(job.Account, key, c.adopt(cacheID), c.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

var errRowCount = errors.New("a part of the table holds another number of rows than it declares")

func (t *Table) load(job *work.Job, layout *Layout, fields []int, useBounds bool) ([]*Column, error) {
	loaders := make([]loader, len(fields))
	for i, field := range fields {
		loaders[i] = newLoader(t.Fields[field].Type, layout, field, useBounds)
	}
	starts := make([]int, len(layout.Parts)+1)
	for i, part := range layout.Parts {
		starts[i+1] = starts[i] + int(part.Rows())
	}
	err := job.Run(job.Workers, len(layout.Parts), func(w *work.Worker, part int) error {
		row, appenders := starts[part], make([]appender, len(loaders))
		for i, l := range loaders {
			appenders[i] = l.openPart(job, w, part)
		}
		err := layout.Parts[part].Read(job.Context, fields, func(arrays []arrow.Array) error {
			if row+arrays[0].Len() > starts[part+1] {
				return errRowCount
			}
			for i, array := range arrays {
				w.Arena.Release(vector.Mark{})
				if err := appenders[i](row, array); err != nil {
					return err
				}
			}
			row += arrays[0].Len()
			return w.Err()
		})
		if err == nil && row != starts[part+1] {
			return errRowCount
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	columns := make([]*Column, len(fields))
	for i, l := range loaders {
		if columns[i], err = l.finish(job); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// Range returns a part's bounds for a field as vectors of one row, or false unless both are known.
func Range(part source.Part, field int, t sql.Type) (low, high vector.Vector, ok bool) {
	bound := func(s arrowscalar.Scalar) (vector.Vector, bool) {
		if s == nil || !s.IsValid() {
			return vector.Vector{}, false
		}
		array, err := arrowscalar.MakeArrayFromScalar(s, 1, memory.NewGoAllocator())
		if err != nil {
			return vector.Vector{}, false
		}
		v, err := vector.FromArrow(nil, array)
		return v, err == nil && v.Type.Kind == t.Kind && v.Type.Scale == t.Scale
	}
	first, last := part.Range(field)
	low, lowOK := bound(first)
	high, highOK := bound(last)
	return low, high, lowOK && highOK
}
