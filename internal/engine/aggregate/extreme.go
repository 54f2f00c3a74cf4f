package aggregate

import (
	"math"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func extremeFunction(t sql.Type, greatest bool) *Function {
	f := newArgExtremeFunction([]sql.Type{t}, greatest)
	if f.Chains = vector.IsInt64(t) || vector.Holds[float64](vector.Empty(t)); f.Chains {
		f.New = func() State { return &numberExtremes{typ: t, flip: 1<<63 ^ -uint64(vector.Bit(!greatest))} }
	}
	return f
}

// newArgExtremeFunction returns the first argument of the first row that has the least or greatest last argument.
func newArgExtremeFunction(params []sql.Type, greatest bool) *Function {
	return &Function{
		Params: params, Result: params[0], Strict: len(params), AcceptsWeights: true,
		New:             func() State { return newPicks(params, keepByKey(order.Direction{Desc: greatest}, false)) },
		findDecisiveRow: func(args []vector.Vector) int { return findExtreme(args[len(args)-1], greatest) },
	}
}

// findExtreme returns the first row that has the least or greatest value of v, which has no NULL.
func findExtreme(v vector.Vector, greatest bool) (best int) {
	switch {
	case vector.Holds[int64](v):
		return findOrderedExtreme(vector.Values[int64](v), greatest)
	case vector.Holds[float64](v):
		return findOrderedExtreme(vector.Values[float64](v), greatest)
	case vector.Holds[string](v):
		return findOrderedExtreme(vector.Values[string](v), greatest)
	}
	compare, sign := vector.Comparer(nil, v, v), 2*vector.Bit(greatest)-1
	for row := range v.Len() {
		if sign*compare(row, best) > 0 {
			best = row
		}
	}
	return best
}

type ordered interface{ int64 | float64 | string }

// isLess orders NaN above every number.
func isLess[T ordered](x, y T) bool { return x < y || isNaN(y) && !isNaN(x) }

func isNaN[T ordered](x T) bool { return x != x }

func findOrderedExtreme[T ordered](values []T, greatest bool) (best int) {
	extreme := values[0]
	if greatest {
		for row, value := range values {
			if isLess(extreme, value) {
				best, extreme = row, value
			}
		}
		return best
	}
	for row, value := range values {
		if isLess(value, extreme) {
			best, extreme = row, value
		}
	}
	return best
}

// numberExtremes keeps the greatest of value^flip as an unsigned number, so that an empty cell loses to every value
// without a branch. It keeps a float as the integer of the same order.
type numberExtremes struct {
	cells[optional[uint64]]
	typ  sql.Type
	flip uint64
}

// flipNegative maps the bits of a float to an integer of the same order, and back.
func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func keepGreatest(cell *optional[uint64], value uint64) {
	cell.value, cell.set = max(cell.value, value), true
}

func (s *numberExtremes) Add(_ *vector.Arena, groups *Groups, args []vector.Vector) {
	cells, ids, flip := s.of, groups.IDs, s.flip
	if vector.Holds[int64](args[0]) {
		for i, value := range vector.Values[int64](args[0]) {
			keepGreatest(&cells[ids[i]], uint64(value)^flip)
		}
		return
	}
	for i, value := range vector.Values[float64](args[0]) {
		if isNaN(value) {
			value = math.NaN() // which has no sign bit
		}
		keepGreatest(&cells[ids[i]], uint64(flipNegative(int64(math.Float64bits(value))))^flip)
	}
}

func (s *numberExtremes) Merge(other State, from, to []int32) {
	theirs := other.(*numberExtremes).of
	for i, group := range from {
		if theirs[group].set {
			keepGreatest(&s.of[to[i]], theirs[group].value)
		}
	}
}

func (s *numberExtremes) MarkNonEmpty(marks []bool) {
	for group, cell := range s.of {
		marks[group] = marks[group] || cell.set
	}
}

func (s *numberExtremes) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	if vector.IsInt64(s.typ) {
		return results(s.typ, groups, func(group int32) (int64, bool) {
			return int64(s.of[group].value ^ s.flip), s.of[group].set
		}), nil
	}
	return results(s.typ, groups, func(group int32) (float64, bool) {
		return math.Float64frombits(uint64(flipNegative(int64(s.of[group].value ^ s.flip)))), s.of[group].set
	}), nil
}
