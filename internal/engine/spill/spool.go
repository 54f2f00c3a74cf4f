package spill

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Spool is a sequence of rows in the blocks of a File. Once written it never changes, so goroutines may share it.
type Spool struct {
	file   *File
	types  []sql.Type
	blocks []block
}

type block struct {
	Extent
	rowCount int
	morsel   int // orders the blocks of several writers
}

// CountBlocks returns the number of blocks, none of which is empty.
func (s Spool) CountBlocks() int { return len(s.blocks) }

// CountRows returns the number of rows.
func (s Spool) CountRows() (count int64) {
	for _, b := range s.blocks {
		count += int64(b.rowCount)
	}
	return count
}

// SliceBlocks returns the blocks from index from up to to.
func (s Spool) SliceBlocks(from, to int) Spool { return Spool{s.file, s.types, s.blocks[from:to]} }

// ReadBlock returns the columns and the row count of one block, on the heap.
func (s Spool) ReadBlock(index int) (columns []vector.Vector, rowCount int, err error) {
	b := s.blocks[index]
	if len(s.types) == 0 {
		return nil, b.rowCount, nil
	}
	data, err := s.file.Read(b.Extent)
	if err != nil {
		return nil, 0, err
	}
	return (&decoder{data}).decodeColumns(s.types), b.rowCount, nil
}

// A Writer appends rows to a Spool. It is for one goroutine.
type Writer struct {
	spool      Spool
	blockBytes int
	columns    []columnEncoder
	pending    block   // the rows in columns
	buffer     *[]byte // for encoding a block
}

// maxBlockRows bounds the blocks of rows that have few or no columns.
const maxBlockRows = 1 << 16

// NewWriter returns a Writer of blocks of about blockBytes.
func NewWriter(file *File, types []sql.Type, blockBytes int) *Writer {
	return &Writer{
		spool: Spool{file: file, types: types}, blockBytes: blockBytes,
		columns: newColumnEncoders(types), buffer: new([]byte),
	}
}

// addStep is the most rows that Add encodes between two checks of the block's size.
const addStep = 256

// Add appends the given rows of columns.
func (w *Writer) Add(a *vector.Arena, columns []vector.Vector, rows []int32) error {
	for len(rows) > 0 {
		// A block starts with small steps, so that long rows overfill it by a bounded factor.
		count := min(len(rows), addStep, 1+4*w.pending.rowCount)
		for i, v := range columns {
			w.pending.size += w.columns[i].add(a, v, rows[:count])
		}
		w.pending.rowCount, rows = w.pending.rowCount+count, rows[count:]
		if w.pending.size >= w.blockBytes || w.pending.rowCount >= maxBlockRows {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) flush() (err error) {
	if w.pending.rowCount == 0 {
		return nil
	}
	data := (*w.buffer)[:0]
	for i := range w.columns {
		data = w.columns[i].flushTo(data)
	}
	if *w.buffer, w.pending.size = data, len(data); len(data) > 0 {
		w.pending.Extent, err = w.spool.file.Append(data)
	}
	w.spool.blocks, w.pending = append(w.spool.blocks, w.pending), block{morsel: w.pending.morsel}
	return err
}

// Finish returns the rows that were added.
func (w *Writer) Finish() (Spool, error) {
	err := w.flush()
	return w.spool, err
}

// A Reader reads a Spool, which has at least one column, in batches of any size. It is for one goroutine.
type Reader struct {
	spool  Spool
	unread []vector.Vector // the rest of the current block
}

// NewReader returns a Reader at the first row.
func (s Spool) NewReader() *Reader { return &Reader{spool: s} }

// Read returns the next rowCount rows, or fewer at the end, on the heap.
func (r *Reader) Read(rowCount int) (columns []vector.Vector, err error) {
	columns = make([]vector.Vector, len(r.spool.types))
	for i, t := range r.spool.types {
		columns[i] = vector.Empty(t)
	}
	for missing := rowCount; missing > 0; {
		if r.unread == nil || r.unread[0].Len() == 0 {
			if len(r.spool.blocks) == 0 {
				break
			}
			if r.unread, _, err = r.spool.ReadBlock(0); err != nil {
				return nil, err
			}
			r.spool.blocks = r.spool.blocks[1:]
		}
		available := r.unread[0].Len()
		count := min(missing, available)
		for i, v := range r.unread {
			if r.unread[i] = v.Slice(count, available); count == rowCount {
				columns[i] = v.Slice(0, count)
			} else {
				columns[i].Append(v.Slice(0, count))
			}
		}
		missing -= count
	}
	return columns, nil
}
