package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/lakecopilot/lakecopilot/internal/source"
)

// fixedValues decodes numbers and byte strings of one length.
type fixedValues struct {
	storedType            arrow.DataType
	width                 int
	page, dictionary, out []byte
}

func (v *fixedValues) setDictionary(p page) error {
	if p.count > len(p.values)/v.width {
		return errTooFewValues
	}
	v.dictionary = resize(v.dictionary, p.count*v.width)
	copy(v.dictionary, p.values)
	return nil
}

func (v *fixedValues) exportDictionary(entryCount int) arrow.ArrayData {
	return source.NewData(v.storedType, entryCount, nil, 0, nil, slices.Clone(v.dictionary))
}

func (v *fixedValues) setPage(p page) error {
	v.page = p.values
	return nil
}

func (v *fixedValues) start(rows int) { v.out = resize(v.out, credible(rows*v.width))[:0] }

func (v *fixedValues) appendFromPage(n int) error {
	if n *= v.width; n > len(v.page) {
		return errTooFewValues
	}
	v.out, v.page = append(v.out, v.page[:n]...), v.page[n:]
	return nil
}

func (v *fixedValues) appendCodes(codes []uint32) error {
	start := len(v.out)
	v.out = v.out[:start+len(codes)*v.width]
	switch out := v.out[start:]; v.width {
	case 4:
		gather(arrow.GetData[uint32](out), arrow.GetData[uint32](v.dictionary), codes)
	case 8:
		gather(arrow.GetData[uint64](out), arrow.GetData[uint64](v.dictionary), codes)
	default:
		gatherBytes(out, v.dictionary, v.width, codes)
	}
	return nil
}

// gatherBytes needs slack behind out and dictionary.
func gatherBytes(out, dictionary []byte, width int, codes []uint32) {
	const short = 16
	for i, code := range codes {
		if to, from := i*width, int(code)*width; width <= short {
			*(*[short]byte)(out[to : to+short]) = [short]byte(dictionary[from : from+short])
		} else {
			copy(out[to:to+width], dictionary[from:])
		}
	}
}

func gather[T uint32 | uint64](out, dictionary []T, codes []uint32) {
	out = out[:len(codes)]
	for i, code := range codes {
		out[i] = dictionary[code]
	}
}

func (v *fixedValues) finish(rows int, bitmap []byte, nulls int) arrow.ArrayData {
	out := v.out[:rows*v.width]
	switch {
	case nulls == 0:
	case v.width == 4:
		spread(arrow.GetData[uint32](out), bitmap, nulls)
	case v.width == 8:
		spread(arrow.GetData[uint64](out), bitmap, nulls)
	default:
		for row, gaps := rows-1, nulls; gaps > 0; row-- {
			if slot := out[row*v.width:][:v.width]; bitutil.BitIsSet(bitmap, row) {
				copy(slot, out[(row-gaps)*v.width:])
			} else {
				clear(slot)
				gaps--
			}
		}
	}
	return source.NewData(v.storedType, rows, bitmap, nulls, nil, out)
}

// spread moves the values at the front of a slice to their rows, and zeroes the NULL rows. It does not branch on the
// bitmap, which is unpredictable.
func spread[T uint32 | uint64](values []T, bitmap []byte, nulls int) {
	for row := len(values) - 1; nulls > 0; row-- {
		isValid := int(bitmap[row>>3] >> (row & 7) & 1)
		nulls -= 1 - isValid
		values[row] = values[row-nulls] & -T(isValid)
	}
}

// booleanValues decodes booleans. A plain page is read as one bit-packed run.
type booleanValues struct {
	page       runs
	dictionary []byte
	out        []byte
	count      int
}

func (v *booleanValues) setDictionary(p page) error {
	if p.count > 8*len(p.values) {
		return errTooFewValues
	}
	v.dictionary = append(v.dictionary[:0], p.values...)
	return nil
}

func (v *booleanValues) exportDictionary(entryCount int) arrow.ArrayData {
	return source.NewData(arrow.FixedWidthTypes.Boolean, entryCount, nil, 0, nil, slices.Clone(v.dictionary))
}

func (v *booleanValues) setPage(p page) (err error) {
	v.page = runs{width: 1}
	if p.encoding == pq.Encodings.Plain {
		v.page.packed, v.page.left = p.values, 8*len(p.values)
	} else if len(p.values) > 0 {
		v.page.data, _, err = cutSized(p.values)
	}
	return err
}

func (v *booleanValues) start(rows int) { v.out, v.count = resize(v.out, (rows+7)/8), 0 }

func (v *booleanValues) appendFromPage(n int) error {
	v.count += n
	return v.page.readBits(v.out, v.count-n, n)
}

func (v *booleanValues) appendCodes(codes []uint32) error {
	for _, code := range codes {
		bitutil.SetBitTo(v.out, v.count, bitutil.BitIsSet(v.dictionary, int(code)))
		v.count++
	}
	return nil
}

func (v *booleanValues) finish(rows int, bitmap []byte, nulls int) arrow.ArrayData {
	for row, gaps := rows-1, nulls; gaps > 0; row-- {
		isValid := bitmap[row>>3] >> (row & 7) & 1
		gaps -= int(1 - isValid)
		value := v.out[(row-gaps)>>3] >> ((row - gaps) & 7) & isValid
		v.out[row>>3] = v.out[row>>3]&^(1<<(row&7)) | value<<(row&7)
	}
	return source.NewData(arrow.FixedWidthTypes.Boolean, rows, bitmap, nulls, nil, v.out)
}
