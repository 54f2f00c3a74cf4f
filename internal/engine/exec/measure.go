package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A measure is a compiled aggregate.
type measure struct {
	*plan.Agg
	filter        int // its index among the distinct filters, or -1
	args          []output
	coded         *codedKey // the argument of a distinct count, if it has codes
	stored        binding   // the only argument, if it is a stored column
	takesEveryRow bool
}

// A measureList is the aggregates of one operator.
type measureList struct {
	measures []measure
	filters  []selector
	weights  evaluator   // how many times each row counts; nil for once
	cols     []*plan.Col // all that they read
	detaches bool        // text that is kept must be copied
}

// compileMeasures compiles aggregates, and their filters once each. weight may be nil.
func (p *pipeline) compileMeasures(aggs []*plan.Agg, weight *plan.Col) (l *measureList, err error) {
	l = &measureList{cols: plan.Inputs(&plan.Aggregate{Aggs: aggs}), detaches: p.streaming}
	if weight != nil {
		l.weights, l.cols = p.reader(weight), append(l.cols, weight)
	}
	var conds []*plan.Expr
	for _, agg := range aggs {
		m := measure{Agg: agg, filter: -1, args: p.evaluators(agg.Args)}
		if agg.Filter != nil {
			if m.filter = slices.IndexFunc(conds, agg.Filter.Equal); m.filter < 0 {
				m.filter, conds, l.filters = len(conds), append(conds, agg.Filter), append(l.filters,
					p.selector(agg.Filter))
			}
		}
		if len(agg.Args) == 1 && !agg.Distinct {
			m.stored = p.bound[agg.Args[0].Col]
		}
		if agg.Func.Name == "count" && agg.Distinct && len(agg.Args) == 1 {
			if m.coded, err = p.codedKey(agg.Args[0]); err != nil {
				return nil, err
			}
		}
		c := m.stored.column
		isNeverNull := c != nil && !p.parts[m.stored.part].optional && !c.MayBeNull()
		m.takesEveryRow = agg.Filter == nil && (isNeverNull || len(agg.Args) == 0)
		if agg.Func.Name == "count" && isNeverNull {
			m.args = []output{{boolean, constant(vector.Of(boolean, true))}}
		}
		l.measures = append(l.measures, m)
	}
	return l, nil
}

// filtered is the rows of a batch that pass an aggregate's filter.
type filtered struct {
	batch   *batch
	indexes []int32
}

func (l *measureList) applyFilters(a *vector.Arena, b *batch) (kept []filtered, err error) {
	kept = make([]filtered, len(l.filters))
	for i, filter := range l.filters {
		if kept[i].indexes, err = filter(a, b); err != nil {
			return nil, err
		}
		kept[i].batch = b.narrow(a, kept[i].indexes)
	}
	return kept, nil
}

// update folds the rows of b into the state of each measure.
func (l *measureList) update(
	a *vector.Arena, states []aggregate.State, b *batch, all *aggregate.Groups, kept []filtered,
) error {
	if l.weights != nil {
		weights, err := l.weights(a, b)
		if err != nil {
			return err
		}
		all.Weights = vector.Values[int64](weights)
	}
	passed := make([]*aggregate.Groups, len(kept))
	for i := range l.measures {
		m, rows, groups := &l.measures[i], b, all
		if m.filter >= 0 && kept[m.filter].batch.n < b.n {
			if passed[m.filter] == nil {
				passed[m.filter] = all.Pick(a, kept[m.filter].indexes)
			}
			rows, groups = kept[m.filter].batch, passed[m.filter]
		}
		if rows.n == 0 || m.addSummary(a, states[i], rows, groups) {
			continue
		}
		if err := m.addRows(a, states[i], rows, groups, l.detaches); err != nil {
			return err
		}
	}
	return nil
}

func (m *measure) addRows(
	a *vector.Arena, state aggregate.State, b *batch, groups *aggregate.Groups, detach bool,
) error {
	if counts, ok := state.(aggregate.CodeCounter); ok {
		codes, err := m.coded.codes(a, b)
		counts.AddCodes(a, groups.IDs, codes)
		return err
	}
	args, err := evaluateAll(a, b, m.args)
	if err != nil {
		return err
	}
	for i := 0; detach && m.Func.Holistic && !m.Distinct && i < len(args); i++ {
		args[i] = args[i].Detach()
	}
	m.Func.Add(a, state, groups, args)
	return nil
}

// addSummary replaces a range of stored integers that belong to one group by two weighted values with the same bounds,
// or with the same count and sum. It reports false if that does not apply.
func (m *measure) addSummary(a *vector.Arena, state aggregate.State, b *batch, groups *aggregate.Groups) bool {
	c := m.stored.column
	if c == nil || !groups.IsUniform || groups.Weights != nil || !m.Func.AcceptsWeights || b.n < 2 {
		return false
	}
	rows, summary, ok := b.parts[m.stored.part].rows, aggregate.Groups{IDs: groups.IDs[:2]}, false
	values := vector.Alloc[int64](a, 2)
	switch m.Func.Name {
	case "min", "max":
		values[0], values[1], ok = c.GetBounds(rows)
	case "sum", "avg":
		var sum uint64
		sum, ok = c.SumCodes(rows)
		mean, remainder := c.Base+int64(sum/uint64(b.n)), int64(sum%uint64(b.n))
		values[0], values[1], summary.Weights = mean, mean+1, []int64{int64(b.n) - remainder, remainder}
	}
	if ok {
		m.Func.Add(a, state, &summary, []vector.Vector{vector.New(m.args[0].typ, values, nil)})
	}
	return ok
}
