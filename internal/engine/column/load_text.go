package column

import (
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Text gets a dictionary while it has at most one distinct value in repeatFactor rows, past the
// first freeEntries values.
const (
	repeatFactor = 4
	freeEntries  = 2048
)

// A textLoader gives a column of repeated values one dictionary, and packs any other end to end.
type textLoader struct {
	typ    sql.Type
	rows   int
	parts  []textPart
	varied atomic.Bool // some part has too many values for a dictionary
	slabs  slabAllocator
}

type textPart struct {
	rows       int
	dictionary keys.Dictionary
	pieces     []textPiece
}

// A textPiece is a run of rows, as codes into its part's dictionary or else as they are.
type textPiece struct {
	row   int
	codes *Codes
	run   textRun
}

func newTextLoader(t sql.Type, layout *Layout, field int) *textLoader {
	l := &textLoader{typ: t, rows: int(layout.Rows), parts: make([]textPart, len(layout.Parts))}
	l.slabs.expectedSize = layout.countBytes([]int{field})
	return l
}

func (l *textLoader) openPart(job *work.Job, w *work.Worker, part int) appender {
	var decoder Decoder
	var toPart translation // from the source's dictionary to the part's
	p := &l.parts[part]
	return func(row int, values arrow.Array) error {
		encoded, ok := values.(*arrowarray.Dictionary)
		if !ok {
			return l.appendPlain(job, w, p, row, values)
		}
		indexes, isNew, err := decoder.readIndexes(w.Arena, encoded)
		if err != nil {
			return err
		}
		entries := decoder.entries
		if isNew || toPart[0] != uint64(p.dictionary.Len()) {
			ids := p.dictionary.Insert(w.Arena, vector.Values[string](entries), entries.Nulls)
			toPart = newTranslation(append([]int32{-1}, ids...), uint64(p.dictionary.Len()))
		}
		codes := NewCodes(len(indexes), toPart[0])
		toPart.translateIndexes(codes, 0, indexes)
		codes.HasNull = encoded.NullN() > 0 || entries.Nulls != nil
		p.pieces, p.rows = append(p.pieces, textPiece{row: row, codes: codes}), p.rows+len(indexes)
		return nil
	}
}

func (l *textLoader) appendPlain(job *work.Job, w *work.Worker, p *textPart, row int, values arrow.Array) error {
	if id := values.DataType().ID(); l.varied.Load() && (id == arrow.STRING || id == arrow.BINARY) && values.Len() > 0 {
		p.pieces = append(p.pieces, textPiece{row: row, run: copyTexts(values, &l.slabs)})
		return nil
	}
	return new(Decoder).forEachBatch(job, w, values, func(offset int, v vector.Vector) (err error) {
		piece := textPiece{row: row + offset}
		if l.varied.Load() {
			piece.run, err = packTexts(v)
		} else {
			ids := p.dictionary.Insert(w.Arena, vector.Values[string](v), v.Nulls)
			piece.codes = CodesOf(ids, p.dictionary.Len())
		}
		if p.pieces, p.rows = append(p.pieces, piece), p.rows+v.Len(); isVaried(&p.dictionary, p.rows) {
			l.varied.Store(true)
		}
		return err
	})
}

func isVaried(d *keys.Dictionary, rows int) bool {
	return d.Len() > freeEntries+rows/repeatFactor
}

func (l *textLoader) entries(a *vector.Arena, d *keys.Dictionary, from, to int) vector.Vector {
	return vector.New(l.typ, d.Strings(a, from, to), nil)
}

func (l *textLoader) finish(job *work.Job) (*Column, error) {
	var whole keys.Dictionary
	numbers := make([][]int32, len(l.parts))
	for i := range l.parts {
		if l.varied.Load() || isVaried(&whole, l.rows) {
			return l.finishPacked(job)
		}
		own := &l.parts[i].dictionary
		err := job.InOrder(own.Len(), func(a *vector.Arena, from, to int) error {
			numbers[i] = append(numbers[i], whole.Insert(a, own.Strings(a, from, to), nil)...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	var hasNull atomic.Bool
	codes := NewCodes(l.rows, uint64(whole.Len()))
	err := job.Run(job.Workers, len(l.parts), func(_ *work.Worker, part int) error {
		toWhole := newTranslation(numbers[part], codes.Size)
		// An earlier piece has the code of NULL that its smaller dictionary had.
		for _, piece := range slices.Backward(l.parts[part].pieces) {
			toWhole = append(toWhole[:piece.codes.Size], codes.Size)
			toWhole.translateCodes(codes, piece.row, piece.codes, 0, piece.codes.Len())
			if piece.codes.HasNull {
				hasNull.Store(true)
			}
		}
		return nil
	})
	if codes.HasNull = hasNull.Load(); err != nil {
		return nil, err
	}
	var runs []textRun
	err = job.InOrder(whole.Len(), func(a *vector.Arena, from, to int) error {
		run, err := packTexts(l.entries(a, &whole, from, to))
		runs = append(runs, run)
		return err
	})
	if err != nil {
		return nil, err
	}
	entries := textColumn(l.typ, runs)
	entries.distinct = true
	return entries.Through(codes), nil
}

func (l *textLoader) finishPacked(job *work.Job) (*Column, error) {
	runs := make([][]textRun, len(l.parts))
	err := job.Run(job.Workers, len(l.parts), func(w *work.Worker, part int) (err error) {
		p := &l.parts[part]
		entries := l.entries(nil, &p.dictionary, 0, p.dictionary.Len())
		for _, piece := range p.pieces {
			if w.Arena.Release(vector.Mark{}); piece.codes != nil {
				// The dictionary may have grown since, so cut it to where the piece's NULL points.
				coded := Plain(entries.Slice(0, int(piece.codes.Size))).Through(piece.codes)
				if piece.run, err = packTexts(coded.Read(w.Arena, Span(0, coded.rows))); err != nil {
					return err
				}
			}
			runs[part] = append(runs[part], piece.run)
		}
		*p = textPart{}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return textColumn(l.typ, slices.Concat(runs...)), nil
}
