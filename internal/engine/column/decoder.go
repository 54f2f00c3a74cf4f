package column

import (
	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A Decoder converts the successive arrays of one column to vectors, and each of their dictionaries only once.
type Decoder struct {
	dictionary arrow.ArrayData
	entries    vector.Vector
}

// Decode returns a vector that may share the buffers of values.
func (d *Decoder) Decode(a *vector.Arena, values arrow.Array) (vector.Vector, error) {
	encoded, ok := values.(*arrowarray.Dictionary)
	if !ok {
		return vector.FromArrow(a, values)
	}
	indexes, _, err := d.readIndexes(a, encoded)
	if err != nil {
		return vector.Vector{}, err
	}
	return d.entries.TakeOrNull(a, indexes), nil
}

// readIndexes returns each row's index in d.entries, or -1 for NULL, and whether d.entries has changed.
func (d *Decoder) readIndexes(a *vector.Arena, values *arrowarray.Dictionary) (_ []int32, isNew bool, err error) {
	if dictionary := values.Data().Dictionary(); dictionary != d.dictionary {
		if d.entries, err = vector.FromArrow(nil, values.Dictionary()); err != nil {
			return nil, false, err
		}
		d.dictionary, isNew = dictionary, true
	}
	indexes, err := vector.DictionaryCodes(a, values)
	return indexes, isNew, err
}

// forEachBatch converts an array a batch at a time, so that the values stay in the processor's cache.
func (d *Decoder) forEachBatch(
	job *work.Job, w *work.Worker, values arrow.Array, visit func(offset int, v vector.Vector) error,
) error {
	return job.Batches(w, 0, values.Len(), func(from, to int) error {
		v, err := d.Decode(w.Arena, arrowarray.NewSlice(values, int64(from), int64(to)))
		if err != nil {
			return err
		}
		return visit(from, v)
	})
}
