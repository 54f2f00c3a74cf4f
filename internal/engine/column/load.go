package column

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A loader builds one column. Parts arrive at the same time, each in order on one worker.
type loader interface {
	openPart(job *work.Job, w *work.Worker, part int) appender
	finish(job *work.Job) (*Column, error)
}

// An appender takes a part's next values, which start at the given row of the column.
type appender func(row int, values arrow.Array) error

var errWrongBounds = errors.New("a value lies outside its part's statistics")

func newLoader(t sql.Type, layout *Layout, field int, useBounds bool) loader {
	rows := int(layout.Rows)
	switch {
	case t.Kind == sql.Boolean:
		values := &Column{Type: t, rows: 2, plain: vector.New(t, []bool{false, true}, nil), distinct: true}
		return &booleanLoader{column: values.Through(NewCodes(rows, 2))}
	case t.Kind == sql.Varchar || t.Kind == sql.Blob:
		return newTextLoader(t, layout, field)
	case vector.Holds[float64](vector.Empty(t)):
		nulls := sync.OnceValue(func() []bool { return vector.Make[bool](rows) })
		return &floatLoader{typ: t, values: makeWithSpare[float64](rows), nulls: nulls}
	case useBounds && vector.Holds[int64](vector.Empty(t)):
		if bounds, ok := getStatisticsSpan(t, layout, field); ok {
			return newIntegerLoader(t, layout, bounds)
		}
	}
	return &copyingLoader{typ: t, parts: make([][]vector.Vector, len(layout.Parts))}
}

// getStatisticsSpan returns false unless statistics bound all of a field's values, and the span has an encoding.
func getStatisticsSpan(t sql.Type, layout *Layout, field int) (s span, ok bool) {
	s = emptySpan
	for _, part := range layout.Parts {
		low, high, ok := Range(part, field, t)
		if !ok || !vector.Holds[int64](low) || !vector.Holds[int64](high) {
			return s, false
		}
		s = s.with(vector.Values[int64](low)[0], vector.Values[int64](high)[0])
	}
	_, _, ok = s.getEncoding()
	return s, ok
}

// A booleanLoader writes the codes 0 for false, 1 for true and 2 for NULL.
type booleanLoader struct {
	column  *Column
	hasNull atomic.Bool
}

func (l *booleanLoader) openPart(job *work.Job, w *work.Worker, _ int) appender {
	var decoder Decoder
	return func(row int, values arrow.Array) error {
		return decoder.forEachBatch(job, w, values, func(offset int, v vector.Vector) error {
			booleans, codes := vector.Values[bool](v), l.column.Codes.data.(array[uint8])[row+offset:]
			copy(codes, unsafe.Slice((*uint8)(unsafe.Pointer(unsafe.SliceData(booleans))), len(booleans)))
			for i, isNull := range v.Nulls {
				codes[i] = min(codes[i]+2*uint8(vector.Bit(isNull)), 2)
			}
			if slices.Contains(v.Nulls, true) {
				l.hasNull.Store(true)
			}
			return nil
		})
	}
}

func (l *booleanLoader) finish(*work.Job) (*Column, error) {
	l.column.Codes.HasNull = l.hasNull.Load()
	return l.column, nil
}

// A floatLoader copies values directly into the column.
type floatLoader struct {
	typ     sql.Type
	values  []float64
	nulls   func() []bool
	hasNull atomic.Bool
}

func (l *floatLoader) openPart(job *work.Job, w *work.Worker, _ int) appender {
	var decoder Decoder
	return func(row int, values arrow.Array) error {
		return decoder.forEachBatch(job, w, values, func(offset int, v vector.Vector) error {
			if copy(l.values[row+offset:], vector.Values[float64](v)); slices.Contains(v.Nulls, true) {
				copy(l.nulls()[row+offset:], v.Nulls)
				l.hasNull.Store(true)
			}
			return nil
		})
	}
}

func (l *floatLoader) finish(*work.Job) (*Column, error) {
	if l.hasNull.Load() {
		return Plain(vector.New(l.typ, l.values, l.nulls())), nil
	}
	return Plain(vector.New(l.typ, l.values, nil)), nil
}

// A copyingLoader buffers the values, and packs them at the end if they are integers.
type copyingLoader struct {
	typ   sql.Type
	parts [][]vector.Vector
}

func (l *copyingLoader) openPart(job *work.Job, w *work.Worker, part int) appender {
	var decoder Decoder
	return func(_ int, values arrow.Array) error {
		return decoder.forEachBatch(job, w, values, func(_ int, v vector.Vector) error {
			l.parts[part] = append(l.parts[part], v.Clone())
			return nil
		})
	}
}

func (l *copyingLoader) finish(job *work.Job) (*Column, error) {
	return pack(job, l.typ, slices.Concat(l.parts...)...)
}
