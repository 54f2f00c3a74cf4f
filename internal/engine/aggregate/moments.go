package aggregate

import (
	"math"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A moment holds means, and sums of products of the distances from them.
type moment struct{ n, meanX, meanY, xx, yy, xy float64 }

// distances sums the distances from a group's first values, and their products. Unlike sums of the
// values themselves, these lose no digits to a large mean.
type distances struct{ n, fromX, fromY, x, y, xx, yy, xy float64 }

func (d *distances) merge(o *distances) {
	if d.n == 0 {
		*d = *o
	} else if o.n > 0 {
		dx, dy := o.fromX-d.fromX, o.fromY-d.fromY
		d.xx += o.xx + dx*(2*o.x+o.n*dx)
		d.yy += o.yy + dy*(2*o.y+o.n*dy)
		d.xy += o.xy + dx*o.y + dy*(o.x+o.n*dx)
		d.n, d.x, d.y = d.n+o.n, d.x+o.x+o.n*dx, d.y+o.y+o.n*dy
	}
}

func (d *distances) moment() moment {
	x, y := d.x/d.n, d.y/d.n
	return moment{d.n, d.fromX + x, d.fromY + y, max(d.xx-d.x*x, 0), max(d.yy-d.y*y, 0), d.xy - d.x*y}
}

var statistics = map[string]func(m moment) (float64, bool){
	"var_pop":        func(m moment) (float64, bool) { return m.xx / m.n, m.n > 0 },
	"var_samp":       func(m moment) (float64, bool) { return m.xx / (m.n - 1), m.n > 1 },
	"stddev_pop":     func(m moment) (float64, bool) { return math.Sqrt(m.xx / m.n), m.n > 0 },
	"stddev_samp":    func(m moment) (float64, bool) { return math.Sqrt(m.xx / (m.n - 1)), m.n > 1 },
	"covar_pop":      func(m moment) (float64, bool) { return m.xy / m.n, m.n > 0 },
	"covar_samp":     func(m moment) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 },
	"corr":           func(m moment) (float64, bool) { return m.xy / math.Sqrt(m.xx) / math.Sqrt(m.yy), m.n > 0 },
	"regr_slope":     func(m moment) (float64, bool) { return m.xy / m.xx, m.n > 0 },
	"regr_intercept": func(m moment) (float64, bool) { return m.meanY - m.xy/m.xx*m.meanX, m.xx > 0 },
	"regr_r2": func(m moment) (float64, bool) {
		if m.yy == 0 {
			return 1, m.xx > 0
		}
		return m.xy / m.xx * m.xy / m.yy, m.xx > 0
	},
}

func isNumeric(t sql.Type) bool { return t.IsNumber() || t.Kind == sql.Null }

func momentFunction(call Call) *Function {
	statistic := statistics[call.Name]
	f := &Function{Result: double, Strict: len(call.Args), New: func() State { return &moments{statistic: statistic} }}
	for _, arg := range call.Args {
		if !isNumeric(arg.Type) || statistic == nil {
			return nil
		}
		f.Params = append(f.Params, double)
	}
	return f
}

type moments struct {
	cells[distances]
	statistic func(moment) (float64, bool)
}

func (s *moments) Add(_ *vector.Arena, groups *Groups, args []vector.Vector) {
	ys, xs := vector.Values[float64](args[0]), vector.Values[float64](args[len(args)-1])
	if groups.IsUniform {
		s.of[groups.IDs[0]].merge(sumDistances(xs, ys))
		return
	}
	for i, group := range groups.IDs {
		d := &s.of[group]
		if d.n == 0 {
			d.fromX, d.fromY = xs[i], ys[i]
		}
		x, y := xs[i]-d.fromX, ys[i]-d.fromY
		d.n, d.x, d.y, d.xx, d.yy, d.xy = d.n+1, d.x+x, d.y+y, d.xx+x*x, d.yy+y*y, d.xy+x*y
	}
}

// sumDistances summarizes the rows of one group, with its sums in registers.
func sumDistances(xs, ys []float64) *distances {
	var sumX, sumY, xx, yy, xy float64
	fromX, fromY, ys := xs[0], ys[0], ys[:len(xs)]
	for i := range xs {
		x, y := xs[i]-fromX, ys[i]-fromY
		sumX, sumY, xx, yy, xy = sumX+x, sumY+y, xx+x*x, yy+y*y, xy+x*y
	}
	return &distances{float64(len(xs)), fromX, fromY, sumX, sumY, xx, yy, xy}
}

func (s *moments) Merge(other State, from, to []int32) {
	for i, group := range from {
		s.of[to[i]].merge(&other.(*moments).of[group])
	}
}

func (s *moments) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return results(double, groups, func(group int32) (float64, bool) { return s.statistic(s.of[group].moment()) }), nil
}

func productFunction(t sql.Type) *Function {
	if !isNumeric(t) {
		return nil
	}
	return &Function{Params: []sql.Type{double}, Result: double, Strict: 1, New: func() State { return &products{} }}
}

type products struct{ cells[optional[float64]] }

func (s *products) multiply(group int32, factor float64) {
	if s.of[group].set {
		factor *= s.of[group].value
	}
	s.of[group] = optional[float64]{factor, true}
}

func (s *products) Add(_ *vector.Arena, groups *Groups, args []vector.Vector) {
	for i, value := range vector.Values[float64](args[0]) {
		s.multiply(groups.IDs[i], value)
	}
}

func (s *products) Merge(other State, from, to []int32) {
	for i, group := range from {
		if cell := other.(*products).of[group]; cell.set {
			s.multiply(to[i], cell.value)
		}
	}
}

func (s *products) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return results(double, groups, func(group int32) (float64, bool) { return s.of[group].value, s.of[group].set }), nil
}
