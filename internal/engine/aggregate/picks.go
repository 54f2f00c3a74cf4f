package aggregate

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func positionFunction(call Call) *Function {
	t, last := call.Args[0].Type, call.Name == "last"
	f := &Function{Params: []sql.Type{t}, Result: t, Strict: vector.Bit(call.Name == "any_value"), Ordered: true}
	if len(call.Directions) == 1 {
		f.Params = append(f.Params, call.OrderTypes...)
		f.New = func() State { return newPicks(f.Params, keepByKey(call.Directions[0], last)) }
		return f
	}
	if call.Directions != nil {
		return holistic(f, call, func(rows sortedRows) (vector.Vector, error) {
			return rows.pick(func(n int) int { return vector.Bit(last) * (n - 1) }), nil
		})
	}
	f.New = func() State { return newPicks(f.Params, keepByPosition(last)) }
	return f
}

// A preference returns the rows that in turn replace the row kept for their group, and marks those groups as filled.
// It may overwrite a kept key by the offered one.
type preference func(a *vector.Arena, groups []int32, filled []bool, offered, kept vector.Vector) []int32

func keepByPosition(last bool) preference {
	return func(a *vector.Arena, groups []int32, filled []bool, _, _ vector.Vector) []int32 {
		rows := vector.Alloc[int32](a, len(groups))[:0]
		for row, group := range groups {
			if last || !filled[group] {
				rows, filled[group] = append(rows, int32(row)), true
			}
		}
		return rows
	}
}

// keepByKey prefers the row that a stable sort by the key would put first, or last.
func keepByKey(direction order.Direction, last bool) preference {
	if last {
		direction = direction.Reverse()
	}
	hasNullKey := false
	return func(a *vector.Arena, groups []int32, filled []bool, offered, kept vector.Vector) []int32 {
		rows := vector.Alloc[int32](a, len(groups))[:0]
		switch hasNullKey = hasNullKey || slices.Contains(offered.Nulls, true); {
		case hasNullKey:
		case vector.Holds[int64](offered):
			return appendBetter[int64](rows, groups, filled, offered, kept, direction.Desc, last)
		case vector.Holds[float64](offered):
			return appendBetter[float64](rows, groups, filled, offered, kept, direction.Desc, last)
		case vector.Holds[string](offered):
			return appendBetter[string](rows, groups, filled, offered, kept, direction.Desc, last)
		}
		compare := order.NewComparer(a, offered, kept, direction)
		for row, group := range groups {
			if !filled[group] || compare(row, int(group)) < vector.Bit(last) {
				kept.Set(int(group), offered, row)
				rows, filled[group] = append(rows, int32(row)), true
			}
		}
		return rows
	}
}

func appendBetter[T ordered](
	rows, groups []int32, filled []bool, offered, kept vector.Vector, greatest, replacesTies bool,
) []int32 {
	best := vector.Values[T](kept)
	for row, value := range vector.Values[T](offered) {
		group := groups[row]
		low, high := value, best[group]
		if greatest != replacesTies {
			low, high = high, low
		}
		if !filled[group] || isLess(low, high) != replacesTies {
			rows, best[group], filled[group] = append(rows, int32(row)), value, true
		}
	}
	return rows
}

// picks keeps one row of any types for each group. Its last column decides, and its first is the result.
type picks struct {
	filled  cells[bool]
	columns []vector.Vector
	prefer  preference
	extra   int64 // estimated bytes of the text kept for each group
}

func newPicks(types []sql.Type, prefer preference) *picks {
	s := &picks{prefer: prefer}
	for _, t := range types {
		s.columns = append(s.columns, inFullWidth(nil, vector.Empty(t)))
	}
	return s
}

func inFullWidth(a *vector.Arena, v vector.Vector) vector.Vector {
	if vector.MayBeWide(v.Type) {
		return vector.Widen(a, v)
	}
	return v
}

func (s *picks) Grow(groups int) {
	if more := groups - len(s.filled.of); more > 0 {
		s.filled.Grow(groups)
		for i := range s.columns {
			s.columns[i].Append(vector.AllNull(nil, s.columns[i].Type, more))
		}
	}
}

func (s *picks) Bytes() int64 { return s.filled.Bytes()*int64(1+17*len(s.columns)) + s.extra }

func (s *picks) Add(a *vector.Arena, groups *Groups, args []vector.Vector) {
	offered := make([]vector.Vector, len(args))
	for c, arg := range args {
		offered[c] = inFullWidth(a, arg)
	}
	emptyCount := 0
	for _, group := range groups.IDs {
		emptyCount += vector.Bit(!s.filled.of[group])
	}
	rows := s.prefer(a, groups.IDs, s.filled.of, offered[len(args)-1], s.columns[len(args)-1])
	ids := vector.Gather(a, groups.IDs, rows)
	for c, values := range vector.TakeAll(a, offered, rows) {
		if !vector.Holds[string](values) {
			s.columns[c].Scatter(a, values, ids)
			continue
		}
		for i, group := range ids {
			s.columns[c].Set(int(group), values, i)
		}
		s.extra += values.Bytes() * int64(min(emptyCount, len(rows))) / int64(max(len(rows), 1))
	}
}

func (s *picks) Merge(other State, from, to []int32) {
	theirs := other.(*picks)
	filled := vector.Where(nil, vector.Gather(nil, theirs.filled.of, from), true)
	s.Add(nil, &Groups{IDs: vector.Gather(nil, to, filled)}, vector.TakeAll(nil, theirs.columns, vector.Gather(nil, from, filled)))
}

func (s *picks) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return vector.Narrow(nil, s.columns[0].Take(nil, groups)), nil
}
