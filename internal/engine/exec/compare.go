package exec

import "github.com/lakecopilot/lakecopilot/internal/engine/vector"

func negate(a *vector.Arena, marks []bool) []bool {
	out := vector.Alloc[bool](a, len(marks))[:len(marks)]
	for i, mark := range marks {
		out[i] = !mark
	}
	return out
}

// truths returns the places at which a condition's value is true.
func truths(a *vector.Arena, v vector.Vector) []int32 {
	values := vector.Values[bool](v)
	if v.Nulls == nil {
		return vector.Where(a, values, true)
	}
	return vector.WithoutNulls(vector.Where(a, values, true), v.Nulls)
}
