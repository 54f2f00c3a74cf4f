package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// unknownLength is the guess at how many rows a list or series gives.
const unknownLength = 10

func (x *executor) unnest(n *plan.Unnest, want demand) (*pipeline, error) {
	p, err := x.open(n.Input, want.and(plan.Inputs(n)...))
	if err != nil {
		return nil, err
	}
	args := p.outputs(n.Args)
	p.addStage(func(w *work.Worker, b *batch, next sink) error {
		values, err := evaluateAll(w.Arena, b, args)
		if err != nil {
			return err
		}
		out := &expansion{w: w, b: b, next: next, size: x.Batch, values: vector.Empty(n.Col.Type), mark: w.Arena.Mark()}
		if len(values) == 1 {
			return out.addLists(values[0])
		}
		for row := 0; row < b.n && err == nil; row++ {
			if !slices.ContainsFunc(values, func(v vector.Vector) bool { return v.IsNull(row) }) {
				err = out.addSeries(n, row, vector.SliceAll(values, row, row+1))
			}
		}
		if err != nil {
			return err
		}
		return out.flush()
	})
	p.addComputed(n.Col)
	p.rows *= seriesLength(n)
	p.size = max(p.size, p.rows)
	return p, nil
}

func seriesLength(n *plan.Unnest) float64 {
	if len(n.Args) == 1 || n.Add != nil || slices.ContainsFunc(n.Args, func(arg *plan.Expr) bool { return arg.Op != plan.Const }) {
		return unknownLength
	}
	arg := func(i int) float64 { return float64(vector.Values[int64](n.Args[i].Value)[0]) }
	return max(1, (arg(1)-arg(0))/cmp.Or(arg(2), 1))
}

// An expansion gathers the rows that a batch turns into, and passes them on a batch at a time.
type expansion struct {
	w    *work.Worker
	b    *batch
	next sink
	size int
	mark vector.Mark

	places []int32
	values vector.Vector
}

func (e *expansion) add(row int, values vector.Vector) error {
	for values.Len() > 0 {
		n := min(values.Len(), e.size-len(e.places))
		for range n {
			e.places = append(e.places, int32(row))
		}
		e.values.Append(values.Slice(0, n))
		if values = values.Slice(n, values.Len()); len(e.places) == e.size {
			if err := e.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// addLists passes on the elements of a batch of lists. Consecutive lists are usually adjacent in one child vector,
// which is then sliced and not copied.
func (e *expansion) addLists(lists vector.Vector) error {
	var pending vector.Nested // the elements that e.places has and e.values lacks
	commit := func(isLast bool) {
		switch {
		case pending.Len == 0:
		case isLast && e.values.Len() == 0:
			elementType := e.values.Type
			e.values = pending.Child(0)
			e.values.Type = elementType
		default:
			e.values.Append(pending.Child(0))
		}
		pending.Start, pending.Len = pending.Start+pending.Len, 0
	}
	for row, list := range vector.Values[vector.Nested](lists) {
		if lists.Nulls != nil && lists.Nulls[row] || list.Len == 0 {
			continue
		}
		if list.Children != pending.Children || list.Start != pending.Start+pending.Len {
			commit(false)
			pending = vector.Nested{Children: list.Children, Start: list.Start}
		}
		for range list.Len {
			if e.places, pending.Len = append(e.places, int32(row)), pending.Len+1; len(e.places) < e.size {
				continue
			}
			commit(true)
			if err := e.flush(); err != nil {
				return err
			}
		}
	}
	commit(true)
	return e.flush()
}

func (e *expansion) flush() error {
	if len(e.places) == 0 {
		return nil
	}
	err := cmp.Or(e.w.Err(), e.next(e.w, e.b.take(e.w.Arena, e.places).withVectors(e.values)))
	e.w.Arena.Release(e.mark)
	e.places, e.values = e.places[:0], vector.Empty(e.values.Type)
	return err
}

// addSeries adds the values from a start up to a stop. A step that leads away from the stop gives none.
func (e *expansion) addSeries(n *plan.Unnest, row int, args []vector.Vector) error {
	value, stop := vector.Values[int64](args[0])[0], vector.Values[int64](args[1])[0]
	advance := func() (int64, error) { return value + vector.Values[int64](args[2])[0], nil }
	var direction int
	if n.Add == nil {
		direction = cmp.Compare(vector.Values[int64](args[2])[0], 0)
	} else {
		direction = vector.Comparer(nil, args[2], vector.Of(args[2].Type, vector.Interval{}))(0, 0)
		advance = func() (int64, error) {
			moved, err := n.Add(nil, []vector.Vector{vector.Of(n.Col.Type, value), args[2]})
			if err != nil {
				return 0, err
			}
			return vector.Values[int64](moved)[0], nil
		}
	}
	if direction == 0 {
		return sql.Errorf(sql.CodeInvalid, sql.Pos{}, "the step of a series cannot be zero")
	}
	var run []int64
	for cmp.Compare(stop, value) == direction || n.Inclusive && value == stop {
		if run = append(run, value); len(run) == e.size {
			if err := e.add(row, vector.New(n.Col.Type, run, nil)); err != nil {
				return err
			}
			run = run[:0]
		}
		moved, err := advance()
		if err != nil {
			return err
		}
		if cmp.Compare(moved, value) != direction { // the integers have run out
			break
		}
		value = moved
	}
	return e.add(row, vector.New(n.Col.Type, run, nil))
}
