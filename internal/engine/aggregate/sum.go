package aggregate

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	arrowmath "github.com/apache/arrow-go/v18/arrow/math"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var errOverflow = errors.New("a sum has more than 38 digits; CAST its values to DOUBLE")

func sumFunction(t sql.Type, mean bool) *Function {
	f := &Function{Params: []sql.Type{t}, Result: double, Strict: 1, Chains: true}
	f.New = func() State { return &exactSums{result: f.Result, scale: int(t.Scale), mean: mean} }
	switch {
	case t.Kind == sql.Float || t.Kind == sql.Double:
		f.Params[0], f.New = double, func() State { return &floatSums{mean: mean} }
	case t.Kind == sql.Interval:
		f.Result, f.New = t, func() State { return &intervalSums{mean: mean} }
	case mean && t.Kind == sql.Date:
		f.Params[0], f.Result = sql.TypeOf(sql.Timestamp), sql.TypeOf(sql.Timestamp)
	case mean && (t.Kind == sql.Timestamp || t.Kind == sql.TimestampTZ || t.Kind == sql.Time):
		f.Result = t
	case t.Kind == sql.Decimal:
		if !mean {
			f.Result = sql.DecimalOf(sql.MaxPrecision, int(t.Scale))
		}
	case t.IsInteger() || t.Kind == sql.Null || t.Kind == sql.Boolean:
		if !t.IsInteger() {
			f.Params[0] = bigint
		}
		if !mean {
			f.Result = sql.TypeOf(sql.HugeInt)
		}
	default:
		return nil
	}
	f.AcceptsWeights = f.Params[0].Kind == sql.Double || vector.IsInt64(f.Params[0])
	return f
}

type total[T int64 | float64] struct {
	sum   T
	count int64
}

type totals[T int64 | float64] struct{ cells[total[T]] }

func (t *totals[T]) MarkNonEmpty(marks []bool) {
	for group, cell := range t.of {
		marks[group] = vector.Bit(marks[group])|vector.Bit(cell.count > 0) != 0
	}
}

// exactSums adds in 64 bits, and moves a group's sum to spilled just before it would overflow.
type exactSums struct {
	totals[int64]
	spilled  cells[vector.Int128] // empty until a sum needs it
	overflow bool

	result sql.Type
	scale  int
	mean   bool
}

func (s *exactSums) Bytes() int64 { return s.cells.Bytes() + s.spilled.Bytes() }

func (s *exactSums) spill(group int32, value vector.Int128) {
	s.spilled.Grow(len(s.of))
	s.spilled.of[group] = s.addWide(s.spilled.of[group], value)
}

func (s *exactSums) addWide(x, y vector.Int128) vector.Int128 {
	sum := x.Add(y)
	s.overflow = s.overflow || (x.HighBits()^sum.HighBits())&(y.HighBits()^sum.HighBits()) < 0
	return sum
}

func (s *exactSums) add(group int32, value, count int64) {
	cell := &s.of[group]
	if sum := cell.sum + value; (cell.sum^sum)&(value^sum) < 0 {
		s.spill(group, decimal128.FromI64(cell.sum))
		cell.sum = 0
	}
	cell.sum, cell.count = cell.sum+value, cell.count+count
}

func (s *exactSums) Add(a *vector.Arena, groups *Groups, args []vector.Vector) {
	if vector.Holds[vector.Int128](args[0]) {
		for i, value := range vector.Values[vector.Int128](args[0]) {
			s.spill(groups.IDs[i], value)
			s.of[groups.IDs[i]].count++
		}
		return
	}
	ids, values := groups.IDs, vector.Values[int64](args[0])
	if groups.Weights != nil {
		for i, weight := range groups.Weights {
			s.addTotal(ids[i], decimal128.FromI64(values[i]).Mul(decimal128.FromI64(weight)), weight)
		}
		return
	}
	if groups.IsUniform {
		s.addTotal(ids[0], sumExactly(values), int64(len(values)))
		return
	}
	if sizes := groups.Sizes(a, len(s.of)); sizes != nil {
		if sums := groups.sum(a, values, len(sizes)); sums != nil {
			for group, size := range sizes {
				s.add(int32(group), sums[group], size)
			}
			return
		}
	}
	for done := sumByGroup(s.of, ids, values); done < len(values); done = sumByGroup(s.of, ids, values) {
		s.add(ids[done], values[done], 1)
		ids, values = ids[done+1:], values[done+1:]
	}
}

func (s *exactSums) addTotal(group int32, sum vector.Int128, count int64) {
	low := int64(sum.LowBits())
	if sum.HighBits() != low>>63 {
		s.spill(group, sum)
		low = 0
	}
	s.add(group, low, count)
}

// sumExactly totals under 2^31 values. The sum of their high halves restores the carries that the plain sum drops.
func sumExactly(values []int64) vector.Int128 {
	var wrapped, high int64
	for ; len(values) >= 4; values = values[4:] {
		wrapped += values[0] + values[1] + values[2] + values[3]
		high += values[0]>>32 + values[1]>>32 + values[2]>>32 + values[3]>>32
	}
	for _, value := range values {
		wrapped, high = wrapped+value, high+value>>32
	}
	return decimal128.New(high>>32, uint64(high<<32)).Add(decimal128.FromI64(wrapped - high<<32))
}

// sumByGroup adds values until one would overflow, and returns how many it added.
func sumByGroup(totals []total[int64], groups []int32, values []int64) int {
	groups = groups[:len(values)]
	for i, value := range values {
		cell := &totals[groups[i]]
		sum := cell.sum + value
		if (cell.sum^sum)&(value^sum) < 0 {
			return i
		}
		cell.sum = sum
		cell.count++
	}
	return len(values)
}

func (s *exactSums) Merge(other State, from, to []int32) {
	theirs := other.(*exactSums)
	s.overflow = s.overflow || theirs.overflow
	for i, group := range from {
		s.add(to[i], theirs.of[group].sum, theirs.of[group].count)
		if int(group) < len(theirs.spilled.of) {
			s.spill(to[i], theirs.spilled.of[group])
		}
	}
}

func (s *exactSums) whole(group int32) vector.Int128 {
	sum := decimal128.FromI64(s.of[group].sum)
	if int(group) < len(s.spilled.of) {
		return s.addWide(sum, s.spilled.of[group])
	}
	return sum
}

func (s *exactSums) Finish(_ *work.Job, groups []int32) (v vector.Vector, err error) {
	switch {
	case s.mean && s.result.Kind == sql.Double:
		v = results(s.result, groups, func(group int32) (float64, bool) {
			count := s.of[group].count
			return scalar.DecimalToFloat(s.whole(group), s.scale) / float64(count), count > 0
		})
	case s.mean:
		v = results(s.result, groups, func(group int32) (int64, bool) {
			count := s.of[group].count
			mean, rest := s.whole(group).Div(decimal128.FromI64(max(count, 1)))
			return int64(mean.LowBits()) + int64(vector.Bit(2*int64(rest.LowBits()) > count)), count > 0
		})
	case len(s.spilled.of) == 0:
		v = results(s.result, groups, func(group int32) (int64, bool) { return s.of[group].sum, s.of[group].count > 0 })
	default:
		v = vector.Narrow(nil, results(s.result, groups, func(group int32) (vector.Int128, bool) {
			sum := s.whole(group)
			s.overflow = s.overflow || !sum.FitsInPrecision(sql.MaxPrecision)
			return sum, s.of[group].count > 0
		}))
	}
	if s.overflow {
		return v, errOverflow
	}
	return v, nil
}

type floatSums struct {
	totals[float64]
	mean bool
}

func (s *floatSums) Add(_ *vector.Arena, groups *Groups, args []vector.Vector) {
	values := vector.Values[float64](args[0])
	totals, ids := s.of, groups.IDs[:len(values)]
	switch {
	case groups.Weights != nil:
		for i, weight := range groups.Weights {
			totals[ids[i]].sum += values[i] * float64(weight)
			totals[ids[i]].count += weight
		}
	case groups.IsUniform:
		totals[ids[0]].sum += arrowmath.Float64.Sum(wrapFloats(values))
		totals[ids[0]].count += int64(len(values))
	default:
		for i, value := range values {
			cell := &totals[ids[i]]
			cell.sum += value
			cell.count++
		}
	}
}

// wrapFloats returns an Arrow array that shares the memory of values.
func wrapFloats(values []float64) *array.Float64 {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.NewFloat64Data(array.NewData(arrow.PrimitiveTypes.Float64, len(values), buffers, nil, 0, 0))
}

func (s *floatSums) Merge(other State, from, to []int32) {
	theirs := other.(*floatSums).of
	for i, group := range from {
		s.of[to[i]].sum += theirs[group].sum
		s.of[to[i]].count += theirs[group].count
	}
}

func (s *floatSums) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return results(double, groups, func(group int32) (float64, bool) {
		cell := s.of[group]
		if s.mean {
			return cell.sum / float64(cell.count), cell.count > 0
		}
		return cell.sum, cell.count > 0
	}), nil
}
