package keys

import (
	"math"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// floats numbers keys of one float by their canonical bits.
type floats struct{ integers }

func (t *floats) number(a *vector.Arena, v vector.Vector, insert bool) []int32 {
	words := vector.Alloc[int64](a, v.Len())
	for i, value := range vector.Values[float64](v) {
		words[i] = int64(floatWord(value))
	}
	return t.integers.number(a, vector.New(v.Type, words, v.Nulls), insert)
}

func (t *floats) vector(a *vector.Arena, typ sql.Type, from, to int) vector.Vector {
	values := vector.Alloc[float64](a, to-from)
	for i, word := range t.keys[from:to] {
		values[i] = math.Float64frombits(uint64(word))
	}
	return vector.New(typ, values, nullAt(a, t.null, from, to))
}
