package exec

import (
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// rangeCheck compiles the comparison of a stored integer column with a constant, or returns nil.
func (p *pipeline) rangeCheck(cond *plan.Expr) *check {
	if cond.Op != plan.Compare || cond.Args[1].Op != plan.Const || cond.Args[1].IsNullConst() || !vector.Holds[int64](cond.Args[1].Value) {
		return nil
	}
	part, columns := p.stored(cond.Args[:1])
	if columns == nil {
		return nil
	}
	path, end := columns[0].End()
	if !end.IsIntegers() || end.Codes.Size == 0 {
		return nil
	}
	value := vector.Values[int64](cond.Args[1].Value)[0]
	low, high := end.Base, end.Base+int64(end.Codes.Size-1)
	switch op := sql.Op(cond.Name); {
	case op == sql.Eq:
		low, high = max(low, value), min(high, value)
	case op == sql.Le || op == sql.Lt && value > math.MinInt64:
		high = min(high, value-int64(vector.Bit(op == sql.Lt)))
	case op == sql.Ge || op == sql.Gt && value < math.MaxInt64:
		low = max(low, value+int64(vector.Bit(op == sql.Gt)))
	default:
		return nil
	}
	c := &check{part: part, path: append(path, end.Codes)}
	c.setRange(uint64(low-end.Base), uint64(high-end.Base), low > high)
	return c
}

func (c *check) setRange(low, high uint64, empty bool) {
	if empty {
		*c = check{general: func(*vector.Arena, *batch) ([]int32, error) { return nil, nil }}
		return
	}
	c.test.Low, c.test.High = low, high
	c.share = (float64(high-low) + 1) / float64(c.path[len(c.path)-1].Size)
}

// addRange merges two ranges of one column.
func (cs checks) addRange(c *check) checks {
	i := slices.IndexFunc(cs, func(o *check) bool { return o.general == nil && o.part == c.part && slices.Equal(o.path, c.path) })
	if i < 0 {
		return append(cs, c)
	}
	low, high := max(c.test.Low, cs[i].test.Low), min(c.test.High, cs[i].test.High)
	cs[i].setRange(low, high, low > high)
	return cs
}

// floatRangeCheck compiles the ordering of a float against a constant into one pass, or returns nil.
func (p *pipeline) floatRangeCheck(cond *plan.Expr) *check {
	if cond.Op != plan.Compare || cond.Args[1].Op != plan.Const || cond.Args[1].IsNullConst() || !vector.Holds[float64](cond.Args[1].Value) {
		return nil
	}
	op, bound := sql.Op(cond.Name), vector.Values[float64](cond.Args[1].Value)[0]
	if op != sql.Lt && op != sql.Le && op != sql.Gt && op != sql.Ge || math.IsNaN(bound) || math.IsInf(bound, 0) {
		return nil
	}
	if op == sql.Le || op == sql.Gt {
		bound = math.Nextafter(bound, math.Inf(1))
	}
	eval, above := p.evaluator(cond.Args[0]), vector.Bit(op == sql.Gt || op == sql.Ge)
	return &check{share: generalShare, cost: estimateCost(cond),
		general: func(a *vector.Arena, b *batch) ([]int32, error) {
			v, err := eval(a, b)
			if err != nil {
				return nil, err
			}
			places, n := vector.Alloc[int32](a, b.n), 0
			for i, value := range vector.Values[float64](v) {
				places[n] = int32(i)
				n += vector.Bit(value < bound) ^ above // NaN is above every number
			}
			if v.Nulls == nil {
				return places[:n], nil
			}
			return vector.WithoutNulls(places[:n], v.Nulls), nil
		}}
}
