package parquet

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/lakecopilot/lakecopilot/internal/source"
)

// A flatReader decodes a column without nesting from plain and dictionary pages. A batch that comes entirely from
// dictionary pages stays dictionary-encoded, so that its consumer converts and encodes each distinct value once.
type flatReader struct {
	pool  *sync.Pool
	pages pageReader
	left  int  // rows in the current page
	coded bool // the current page holds dictionary codes
	valid runs
	codes runs

	plan           columnPlan
	values         valueDecoder
	dictionarySize int
	maxEntryCount  int             // of a dictionary that is passed on
	entries        arrow.ArrayData // that dictionary, converted; nil if the codes must be decoded
	pendingCodes   []uint32        // of the current batch, not yet passed to values
	isBatchEncoded bool            // values has received nothing of the current batch
	bitmap         []byte

	// The decoders are kept for their buffers.
	fixed    fixedValues
	text     textValues
	booleans booleanValues
}

// A valueDecoder gathers the values of one batch side by side, and last makes room for its NULLs.
type valueDecoder interface {
	setDictionary(p page) error
	// exportDictionary returns the dictionary in buffers that are never reused.
	exportDictionary(entryCount int) arrow.ArrayData
	setPage(p page) error
	start(rows int)
	appendFromPage(n int) error
	appendCodes(codes []uint32) error
	// finish is given a bitmap only if there are NULLs.
	finish(rows int, bitmap []byte, nulls int) arrow.ArrayData
}

// minRowsPerEntry is the repetition below which a dictionary of numbers costs its consumer more than it saves.
const minRowsPerEntry = 4

// flatReaders has a pool for each size of chunk. In one pool, every reader's buffers would grow to the largest.
var flatReaders [65]sync.Pool

// readsFromPages reports whether a flatReader can read a column of this row group.
func (g *rowGroup) readsFromPages(n *node) bool {
	if n.leaf == nil {
		return false
	}
	for _, encoding := range g.file.meta.RowGroups[g.index].Columns[n.index].MetaData.Encodings {
		switch pq.Encoding(encoding) {
		case pq.Encodings.Plain, pq.Encodings.PlainDict, pq.Encodings.RLEDict, pq.Encodings.RLE, pq.Encodings.BitPacked:
		default:
			return false
		}
	}
	return true
}

func (g *rowGroup) newFlatReader(object io.ReaderAt, plan columnPlan, to arrow.DataType) columnReader {
	n := plan.node
	pool := &flatReaders[bits.Len64(uint64(g.file.meta.RowGroups[g.index].Columns[n.index].MetaData.TotalUncompressedSize))]
	r, pooled := pool.Get().(*flatReader)
	if !pooled {
		r = &flatReader{pool: pool}
	}
	pages := g.pagesOf(object, n.index)
	pages.raw, pages.decoded = r.pages.raw, r.pages.decoded
	r.pages, r.plan, r.left, r.dictionarySize, r.maxEntryCount = pages, plan, 0, 0, 0
	if isText(to) {
		r.maxEntryCount = math.MaxInt32
	} else if id := to.ID(); arrow.IsInteger(id) || arrow.IsDecimal(id) || id == arrow.DATE32 || id == arrow.TIMESTAMP {
		r.maxEntryCount = int(min(g.Rows()/minRowsPerEntry, math.MaxInt32))
	}
	switch n.stored.ID() {
	case arrow.BOOL:
		r.values = &r.booleans
	case arrow.BINARY:
		r.values = &r.text
	default:
		r.fixed.storedType, r.values = n.stored, &r.fixed
		r.fixed.width = n.stored.(arrow.FixedWidthDataType).BitWidth() / 8
	}
	return r
}

func (r *flatReader) close() {
	r.pages.r, r.plan, r.entries, r.text.entries = nil, columnPlan{}, nil, byteStrings{}
	r.pool.Put(r)
}

func (r *flatReader) next(rows int) (arrow.ArrayData, error) {
	r.values.start(rows)
	r.bitmap, r.pendingCodes, r.isBatchEncoded = resize(r.bitmap, (rows+7)/8), resize(r.pendingCodes, rows)[:0], true
	nulls := 0
	for done := 0; done < rows; {
		if err := r.findRows(); err != nil {
			return nil, err
		}
		n := min(rows-done, r.left)
		present := n
		if r.pages.optional {
			if err := r.valid.readBits(r.bitmap, done, n); err != nil {
				return nil, err
			}
			present = bitutil.CountSetBits(r.bitmap, done, n)
		}
		if err := r.appendValues(present); err != nil {
			return nil, err
		}
		done, r.left, nulls = done+n, r.left-n, nulls+n-present
	}
	bitmap := r.bitmap
	if nulls == 0 {
		bitmap = nil
	}
	if len(r.pendingCodes) == 0 {
		return r.plan.convert(r.values.finish(rows, bitmap, nulls))
	}
	spread(r.pendingCodes[:rows], bitmap, nulls)
	return dictionaryData(r.pendingCodes[:rows], bitmap, nulls, r.entries), nil
}

func dictionaryData(codes []uint32, bitmap []byte, nulls int, entries arrow.ArrayData) *array.Data {
	t := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: entries.DataType()}
	data := source.NewData(t, len(codes), bitmap, nulls, nil, arrow.GetBytes(codes))
	data.SetDictionary(entries)
	return data
}

// findRows moves on to a page with rows left.
func (r *flatReader) findRows() error {
	for r.left == 0 {
		p, err := r.pages.next()
		switch {
		case err != nil:
		case p.isDictionary && r.dictionarySize > 0:
			err = corrupt("a column has two dictionaries")
		case p.isDictionary:
			err = r.setDictionary(p)
		case p.count > 0:
			err = r.setPage(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *flatReader) setDictionary(p page) (err error) {
	if r.dictionarySize, err = p.count, r.values.setDictionary(p); err == nil && p.count > 0 &&
		p.count <= r.maxEntryCount {
		r.entries, err = r.plan.convert(r.values.exportDictionary(p.count))
	}
	return err
}

func (r *flatReader) setPage(p page) error {
	const widestCode = 32
	r.left, r.valid = p.count, runs{data: p.levels, width: 1}
	r.coded = p.encoding == pq.Encodings.RLEDict || p.encoding == pq.Encodings.PlainDict
	switch {
	case !r.coded && p.encoding != pq.Encodings.Plain && (p.encoding != pq.Encodings.RLE || r.values != &r.booleans):
		return fmt.Errorf("a page is encoded as %s, which its column does not declare", p.encoding)
	case !r.coded:
		return r.values.setPage(p)
	case len(p.values) == 0:
		r.codes = runs{}
	case p.values[0] > widestCode:
		return corrupt("dictionary codes claim %d bits", p.values[0])
	default:
		r.codes = runs{data: p.values[1:], width: int(p.values[0])}
	}
	return nil
}

func (r *flatReader) appendValues(n int) error {
	if n == 0 {
		return nil
	}
	if r.coded {
		start := len(r.pendingCodes)
		r.pendingCodes = r.pendingCodes[:start+n]
		err := r.codes.readCodes(r.pendingCodes[start:], uint32(r.dictionarySize))
		if err != nil || r.entries != nil && r.isBatchEncoded {
			return err
		}
	}
	err := r.values.appendCodes(r.pendingCodes)
	if r.pendingCodes, r.isBatchEncoded = r.pendingCodes[:0], false; err != nil || r.coded {
		return err
	}
	return r.values.appendFromPage(n)
}
