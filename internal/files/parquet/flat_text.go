package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/source"
)

const maxBatchText = 1 << 30

var errTextTooLong = fmt.Errorf("the values of one batch take more than %d bytes", maxBatchText)

// textValues decodes byte strings.
type textValues struct {
	entries byteStrings // the dictionary, which batches share, so its buffers are never reused
	page    []byte
	out     byteStrings
}

// byteStrings is Arrow's layout for strings: value i is data[offsets[i]:offsets[i+1]].
type byteStrings struct {
	offsets []int32
	data    []byte
}

// appendPlain copies n values, each after its length, from a page with slack. It returns the rest of the page.
func (s *byteStrings) appendPlain(page []byte, n int) ([]byte, error) {
	const prefix, short, initialSize = 4, 16, 1 << 20
	if n > len(page)/prefix {
		return nil, errTooFewValues
	}
	if len(s.data)+len(page) > maxBatchText {
		return nil, errTextTooLong
	}
	first, from, to := len(s.offsets), 0, len(s.data)
	s.offsets = slices.Grow(s.offsets, n)[:first+n]
	data := slices.Grow(s.data, min(len(page), initialSize)+slack) // a page may hold many batches
	data, padded, offsets := data[:cap(data)], page[:len(page)+slack], s.offsets[first:]
	for i := range offsets {
		size := uint(binary.LittleEndian.Uint32(padded[from : from+prefix]))
		if from += prefix; from > len(page) || size > uint(len(page)-from) {
			return nil, errTooFewValues
		}
		if int(size)+slack > len(data)-to {
			data = slices.Grow(data[:to], min(to+int(size), len(page)-from)+slack)
			data = data[:cap(data)]
		}
		if size <= short {
			*(*[short]byte)(data[to : to+short]) = [short]byte(padded[from : from+short])
		} else {
			copy(data[to:], padded[from:from+int(size)])
		}
		from, to = from+int(size), to+int(size)
		offsets[i] = int32(to)
	}
	s.data = data[:to]
	return page[from:], nil
}

func (v *textValues) setDictionary(p page) error {
	v.entries = byteStrings{offsets: []int32{0}}
	_, err := v.entries.appendPlain(p.values, p.count)
	return err
}

func (v *textValues) exportDictionary(entryCount int) arrow.ArrayData {
	offsets := arrow.GetBytes(v.entries.offsets)
	return source.NewData(arrow.BinaryTypes.Binary, entryCount, nil, 0, nil, offsets, v.entries.data)
}

func (v *textValues) setPage(p page) error {
	v.page = p.values
	return nil
}

func (v *textValues) start(rows int) {
	v.out = byteStrings{append(resize(v.out.offsets, rows+1)[:0], 0), v.out.data[:0]}
}

func (v *textValues) appendFromPage(n int) (err error) {
	v.page, err = v.out.appendPlain(v.page, n)
	return err
}

func (v *textValues) appendCodes(codes []uint32) error {
	for _, code := range codes {
		v.out.data = append(v.out.data, v.entries.data[v.entries.offsets[code]:v.entries.offsets[code+1]]...)
		if len(v.out.data) > maxBatchText {
			return errTextTooLong
		}
		v.out.offsets = append(v.out.offsets, int32(len(v.out.data)))
	}
	return nil
}

func (v *textValues) finish(rows int, bitmap []byte, nulls int) arrow.ArrayData {
	offsets := v.out.offsets[:rows+1]
	for row, gaps := rows-1, nulls; gaps > 0; row-- {
		offsets[row+1] = offsets[row+1-gaps]
		gaps -= int(^bitmap[row>>3] >> (row & 7) & 1)
	}
	return source.NewData(arrow.BinaryTypes.Binary, rows, bitmap, nulls, nil, arrow.GetBytes(offsets), v.out.data)
}
