package column

import (
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A translation maps one encoding to another in a single pass over packed codes. It holds the new code of each old
// code, the code of NULL included.
type translation []uint64

// newTranslation converts codes up to size. A negative code is NULL.
func newTranslation(codes []int32, size uint64) translation {
	t := make(translation, len(codes), len(codes)+1)
	for i, code := range codes {
		t[i] = min(uint64(code), size)
	}
	return t
}

// translateCodes stores in target, from row on, the translation of the codes of source from first up to last.
func (t translation) translateCodes(target *Codes, row int, source *Codes, first, last int) {
	switch codes := source.data.(type) {
	case array[uint8]:
		translateInto(target, row, codes[first:last], 0, t)
	case array[uint16]:
		translateInto(target, row, codes[first:last], 0, t)
	case array[uint32]:
		translateInto(target, row, codes[first:last], 0, t)
	case array[uint64]:
		translateInto(target, row, codes[first:last], 0, t)
	}
}

// translateIndexes is translateCodes for Arrow dictionary indexes, where NULL is -1. Its code comes first in t.
func (t translation) translateIndexes(target *Codes, row int, indexes []int32) {
	translateInto(target, row, indexes, 1, t)
}

func translateInto[S unsigned | int32](target *Codes, row int, codes []S, bias int, t translation) {
	switch out := target.data.(type) {
	case array[uint8]:
		gatherCodes(out[row:], codes, bias, t)
	case array[uint16]:
		gatherCodes(out[row:], codes, bias, t)
	case array[uint32]:
		gatherCodes(out[row:], codes, bias, t)
	case array[uint64]:
		gatherCodes(out[row:], codes, bias, t)
	}
}

// gatherCodes is unrolled by four, which the compiler does not do.
func gatherCodes[T unsigned, S unsigned | int32](out []T, codes []S, bias int, t translation) {
	i := 0
	for ; i+4 <= len(codes); i += 4 {
		o, c := (*[4]T)(out[i:i+4]), (*[4]S)(codes[i:i+4])
		o[0], o[1] = T(t[int(c[0])+bias]), T(t[int(c[1])+bias])
		o[2], o[3] = T(t[int(c[2])+bias]), T(t[int(c[3])+bias])
	}
	for ; i < len(codes); i++ {
		out[i] = T(t[int(codes[i])+bias])
	}
}

// composeCodes returns the code in second of each code in first.
func composeCodes(job *work.Job, first, second *Codes) (*Codes, error) {
	t := newTranslation(second.Follow(nil, Span(0, second.Len()+1)).List, second.Size)
	composed := NewCodes(first.Len(), second.Size)
	var hasNull atomic.Bool
	hasNull.Store(first.HasNull)
	err := job.Scan(job.Workers, first.Len(), func(_ *work.Worker, _, from, to int) error {
		t.translateCodes(composed, from, first, from, to)
		if second.HasNull && !hasNull.Load() && composed.data.bounds(from, to).high == composed.Size {
			hasNull.Store(true)
		}
		return nil
	})
	composed.HasNull = hasNull.Load()
	return composed, err
}
