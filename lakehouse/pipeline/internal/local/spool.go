package local

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/lakecopilot/lakecopilot/internal/engine/spill"
	"github.com/lakecopilot/lakecopilot/internal/source"
)

// A spoolPool divides a memory budget among spools, and gives them temporary files for what does not fit.
type spoolPool struct {
	availableBytes atomic.Int64
	storage        *spill.Storage
}

// A spool stores the columns of one relation. It is filled by one goroutine, and then read by any.
type spool struct {
	pool       *spoolPool
	file       *spill.File
	heldBytes  int64
	references atomic.Int32
}

// newSpool returns a spool with one reference.
func (p *spoolPool) newSpool() *spool {
	s := &spool{pool: p, file: p.storage.NewFile()}
	s.references.Store(1)
	return s
}

// retain and release accept nil, which stands for rows that are not in a spool.
func (s *spool) retain() {
	if s != nil {
		s.references.Add(1)
	}
}

func (s *spool) release() {
	if s != nil && s.references.Add(-1) == 0 {
		s.pool.availableBytes.Add(s.heldBytes)
		s.file.Close()
	}
}

// A storedArray is one column of one batch.
type storedArray struct {
	byteCount int64
	read      func() (arrow.Array, error)
}

// storeArray keeps values in memory while the pool's budget lasts, and otherwise in the spool's file.
func (s *spool) storeArray(values arrow.Array) (storedArray, error) {
	size := source.EstimateArrayBytes(values)
	if values.Len() == 0 || s.pool.availableBytes.Load() >= size {
		s.pool.availableBytes.Add(-size)
		s.heldBytes += size
		return storedArray{size, func() (arrow.Array, error) { return values, nil }}, nil
	}
	readData, err := s.spillData(values.Data())
	return storedArray{size, func() (arrow.Array, error) {
		data, err := readData()
		if err != nil {
			return nil, err
		}
		return array.MakeFromData(data), nil
	}}, err
}

// spillData writes the buffers of data and its children as they are, and returns the function that reads them back.
// The data must not be dictionary-encoded.
func (s *spool) spillData(data arrow.ArrayData) (func() (arrow.ArrayData, error), error) {
	var err error
	extents := make([]*spill.Extent, len(data.Buffers())) // nil for an absent buffer
	for i, buffer := range data.Buffers() {
		if buffer == nil {
			continue
		}
		extents[i] = new(spill.Extent)
		if *extents[i], err = s.file.Append(buffer.Bytes()); err != nil {
			return nil, err
		}
	}
	childReaders := make([]func() (arrow.ArrayData, error), len(data.Children()))
	for i, child := range data.Children() {
		if childReaders[i], err = s.spillData(child); err != nil {
			return nil, err
		}
	}
	dataType, length, nullCount, offset := data.DataType(), data.Len(), data.NullN(), data.Offset()
	return func() (_ arrow.ArrayData, err error) {
		buffers, children := make([]*memory.Buffer, len(extents)), make([]arrow.ArrayData, len(childReaders))
		for i, extent := range extents {
			if extent == nil {
				continue
			}
			content, err := s.file.Read(*extent)
			if err != nil {
				return nil, err
			}
			buffers[i] = memory.NewBufferBytes(content)
		}
		for i, readChild := range childReaders {
			if children[i], err = readChild(); err != nil {
				return nil, err
			}
		}
		return array.NewData(dataType, length, buffers, children, nullCount, offset), nil
	}, nil
}

// storeRows reads rows to their end, and releases the reader.
func (s *spool) storeRows(rows array.RecordReader) (source.Table, error) {
	defer rows.Release()
	table := spooledTable{schema: rows.Schema()}
	for rows.Next() {
		part := spooledPart{rowCount: rows.RecordBatch().NumRows()}
		for _, values := range rows.RecordBatch().Columns() {
			stored, err := s.storeArray(values)
			if err != nil {
				return nil, err
			}
			part.columns = append(part.columns, stored)
		}
		table.parts = append(table.parts, part)
	}
	return table, rows.Err()
}

// A spooledTable is a source.Table whose arrays stay valid after Read.
type spooledTable struct {
	schema *arrow.Schema
	parts  []source.Part
}

func (t spooledTable) Schema() *arrow.Schema { return t.schema }

func (t spooledTable) Parts(context.Context) ([]source.Part, error) { return t.parts, nil }

type spooledPart struct {
	rowCount int64
	columns  []storedArray
}

func (p spooledPart) Rows() int64                         { return p.rowCount }
func (p spooledPart) Bytes(column int) int64              { return p.columns[column].byteCount }
func (p spooledPart) Range(int) (low, high scalar.Scalar) { return nil, nil }

func (p spooledPart) Read(_ context.Context, columns []int, yield func([]arrow.Array) error) (err error) {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		if arrays[i], err = p.columns[column].read(); err != nil {
			return err
		}
	}
	return yield(arrays)
}
