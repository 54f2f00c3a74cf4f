package column

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// maxIntegerEntries is the largest dictionary of a column of integers.
const maxIntegerEntries = 1 << 14

// An integerLoader writes integers of a known span directly in frame-of-reference encoding. If that would take 8 bytes
// for each row, as hashed keys do, and the source encodes all rows with small dictionaries, it merges those instead.
type integerLoader struct {
	typ       sql.Type
	rowCount  int
	getPacked func() *Column // allocates the frame-of-reference column on its first call
	isPacked  atomic.Bool    // the column gets no dictionary
	hasNull   atomic.Bool
	parts     [][]*dictionaryChunk
}

// A dictionaryChunk is the rows that share one dictionary of the source.
type dictionaryChunk struct {
	entries vector.Vector
	rows    []int    // the first row of each batch
	batches []*Codes // indexes in entries
}

func newIntegerLoader(t sql.Type, layout *Layout, bounds span) *integerLoader {
	l := &integerLoader{typ: t, rowCount: int(layout.Rows), parts: make([][]*dictionaryChunk, len(layout.Parts))}
	l.getPacked = sync.OnceValue(func() *Column { return newIntegers(t, l.rowCount, bounds) })
	_, size, _ := bounds.getEncoding()
	l.isPacked.Store(size <= math.MaxUint32)
	return l
}

func (l *integerLoader) openPart(job *work.Job, w *work.Worker, part int) appender {
	var decoder Decoder
	var chunk *dictionaryChunk // of the current dictionary, once it has a batch
	var toPacked translation   // of the current dictionary, once it is needed
	return func(row int, values arrow.Array) error {
		if values.NullN() > 0 {
			l.hasNull.Store(true)
		}
		encoded, ok := values.(*arrowarray.Dictionary)
		if !ok || encoded.Dictionary().NullN() > 0 {
			return decoder.forEachBatch(job, w, values, func(offset int, v vector.Vector) error {
				chunk, toPacked = nil, nil
				return l.packValues(row+offset, v)
			})
		}
		indexes, isNew, err := decoder.readIndexes(w.Arena, encoded)
		if err != nil || len(indexes) == 0 {
			return err
		} else if isNew {
			chunk, toPacked = nil, nil
		}
		if !vector.Holds[int64](decoder.entries) {
			return errWrongBounds
		}
		if !l.isPacked.Load() && decoder.entries.Len() <= maxIntegerEntries {
			if chunk == nil {
				chunk = &dictionaryChunk{entries: decoder.entries}
				l.parts[part] = append(l.parts[part], chunk)
			}
			chunk.rows = append(chunk.rows, row)
			chunk.batches = append(chunk.batches, CodesOf(indexes, chunk.entries.Len()))
			return nil
		}
		if toPacked == nil {
			if toPacked, err = l.packEntries(decoder.entries); err != nil {
				return err
			}
			toPacked = slices.Insert(toPacked, 0, l.getPacked().Codes.Size)
		}
		toPacked.translateIndexes(l.getPacked().Codes, row, indexes)
		return nil
	}
}

func (l *integerLoader) packValues(row int, v vector.Vector) error {
	l.isPacked.Store(true)
	if slices.Contains(v.Nulls, true) {
		l.hasNull.Store(true)
	}
	if c := l.getPacked(); !vector.Holds[int64](v) || !c.Codes.data.setValues(row, v, c.Base, c.Codes.Size) {
		return errWrongBounds
	}
	return nil
}

// packEntries returns the frame-of-reference code of each entry.
func (l *integerLoader) packEntries(entries vector.Vector) (translation, error) {
	l.isPacked.Store(true)
	c, codes := l.getPacked(), make(array[uint64], entries.Len(), entries.Len()+1)
	if !codes.setValues(0, entries, c.Base, c.Codes.Size) {
		return nil, errWrongBounds
	}
	return translation(codes), nil
}

func (l *integerLoader) finish(job *work.Job) (result *Column, err error) {
	chunks, translateEntries := slices.Concat(l.parts...), l.packEntries
	if distinct := l.mergeDictionaries(chunks); distinct == nil {
		result = l.getPacked()
	} else {
		sorted := vector.New(l.typ, slices.Sorted(slices.Values(distinct)), nil)
		entries, err := pack(job, l.typ, sorted)
		if err != nil {
			return nil, err
		}
		entries.distinct = true
		result = entries.Through(NewCodes(l.rowCount, uint64(entries.rows)))
		index := keys.NewTable(l.typ)
		index.Insert(nil, sorted)
		translateEntries = func(v vector.Vector) (translation, error) {
			return newTranslation(index.Find(nil, v), result.Codes.Size), nil
		}
	}
	result.Codes.HasNull = l.hasNull.Load()
	return result, job.Run(job.Workers, len(chunks), func(_ *work.Worker, i int) error {
		t, err := translateEntries(chunks[i].entries)
		if err != nil {
			return err
		}
		t = append(t, result.Codes.Size)
		for j, batch := range chunks[i].batches {
			t.translateCodes(result.Codes, chunks[i].rows[j], batch, 0, batch.Len())
		}
		return nil
	})
}

// mergeDictionaries returns the distinct entries, or nil if the column should get no dictionary.
func (l *integerLoader) mergeDictionaries(chunks []*dictionaryChunk) (distinct []int64) {
	if l.isPacked.Load() {
		return nil
	}
	table := keys.NewTable(l.typ)
	for _, chunk := range chunks {
		for i, id := range table.Insert(nil, chunk.entries) {
			if int(id) == len(distinct) {
				distinct = append(distinct, vector.Values[int64](chunk.entries)[i])
			}
		}
		if len(distinct) > min(maxIntegerEntries, l.rowCount/sparsity) {
			return nil
		}
	}
	return distinct
}
