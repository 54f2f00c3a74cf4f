package aggregate

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// sortedRows is the values of the wanted groups, one group after another, each in the call's order.
type sortedRows struct {
	values vector.Vector
	starts []int32 // one more than there are groups
}

func (r sortedRows) groups() int { return len(r.starts) - 1 }

// pick returns one value of each group, by its place among the group's n, or NULL for an empty group.
func (r sortedRows) pick(place func(n int) int) vector.Vector {
	return r.pickWith(func(from, to int) int { return from + place(to-from) })
}

func (r sortedRows) pickWith(row func(from, to int) int) vector.Vector {
	rows := vector.Filled(nil, r.groups(), int32(-1))
	for i := range rows {
		if from, to := int(r.starts[i]), int(r.starts[i+1]); to > from {
			rows[i] = int32(row(from, to))
		}
	}
	return r.values.TakeOrNull(nil, rows)
}

// A sorting says how a function wants each group's rows ordered, and what it makes of them.
type sorting struct {
	firstKey   int // the argument at which the sort keys begin
	directions []order.Direction
	// places, if not nil, gives the only two places among a group's n that finish reads. They are
	// the same or neighbours.
	places func(n int) (low, high int)
	finish func(sortedRows) (vector.Vector, error)
}

// holistic completes a function of one argument that keeps its rows and sorts them by the call's ORDER BY.
func holistic(f *Function, call Call, finish func(sortedRows) (vector.Vector, error)) *Function {
	f.Params = append(f.Params, call.OrderTypes...)
	return keeping(f, &sorting{firstKey: 1, directions: call.Directions, finish: finish})
}

// byValue completes a function that keeps its rows and sorts them by its one argument.
func byValue(f *Function, desc bool, s sorting) *Function {
	f.Strict, s.directions = 1, []order.Direction{{Desc: desc}}
	return keeping(f, &s)
}

func keeping(f *Function, s *sorting) *Function {
	f.Holistic, f.New = true, func() State { return &keptRows{sorting: s, types: f.Params} }
	return f
}

// keptRows holds batches as they came, since joining them early would copy them many times.
type keptRows struct {
	*sorting
	types   []sql.Type
	count   int // of groups
	batches []keptBatch
	rows    int
	size    int64
}

type keptBatch struct {
	groups  []int32 // one for all rows, if they have the same
	columns []vector.Vector
}

// keptBatchBytes is about what a batch takes beside its values.
const keptBatchBytes = 256

func (s *keptRows) Grow(groups int) { s.count = max(s.count, groups) }

// Bytes counts what Finish will need, too.
func (s *keptRows) Bytes() int64 { return 2*s.size + int64(s.rows)*(16+order.BytesPerRow) }

func (s *keptRows) Add(_ *vector.Arena, groups *Groups, args []vector.Vector) {
	ids := groups.IDs
	if groups.IsUniform {
		ids = ids[:1]
	}
	b := keptBatch{groups: slices.Clone(ids)}
	for _, arg := range args {
		b.columns = append(b.columns, arg.Clone())
	}
	s.batches, s.rows = append(s.batches, b), s.rows+len(groups.IDs)
	s.size += vector.BytesOf(args) + keptBatchBytes
}

// renumbering maps each group of from to its partner, and any other below count to -1.
func renumbering(count int, from, to []int32) []int32 {
	numbers := vector.Filled(nil, count, int32(-1))
	for i, group := range from {
		numbers[group] = to[i]
	}
	return numbers
}

func (s *keptRows) renumber(from, to []int32) {
	if slices.Equal(from, to) {
		return
	}
	numbers := renumbering(s.count, from, to)
	for _, b := range s.batches {
		for i, group := range b.groups {
			b.groups[i] = numbers[group]
		}
	}
}

// Merge takes over the other state's rows.
func (s *keptRows) Merge(other State, from, to []int32) {
	theirs := other.(*keptRows)
	theirs.renumber(from, to)
	s.batches, s.rows, s.size = append(s.batches, theirs.batches...), s.rows+theirs.rows, s.size+theirs.size
}

func (s *keptRows) Finish(job *work.Job, groups []int32) (vector.Vector, error) {
	s.renumber(groups, vector.Sequence(nil, len(groups)))
	arrange := s.sort
	if s.firstKey == 0 && !s.directions[0].Desc {
		if isOrdered[int64](s.batches) {
			arrange = s.sortNumbers[int64]
		} else if isOrdered[float64](s.batches) {
			arrange = s.sortNumbers[float64]
		}
	}
	rows, err := arrange(job, len(groups))
	if err != nil {
		return vector.Vector{}, err
	}
	return s.finish(rows)
}

// sort returns the first argument's values, by group and then in order.
func (s *keptRows) sort(job *work.Job, groupCount int) (sortedRows, error) {
	groups, columns := vector.Room(bigint, s.rows), make([]vector.Vector, len(s.types))
	for i, t := range s.types {
		columns[i] = vector.Room(t, s.rows)
	}
	for _, b := range s.batches {
		ids := vector.OfRows(nil, b.groups)
		if len(b.groups) == 1 {
			ids = ids.Repeat(nil, b.columns[0].Len())
		}
		groups.Append(ids)
		for i, v := range b.columns {
			columns[i].Append(v)
		}
	}
	s.batches = nil
	starts := make([]int32, groupCount+1)
	for _, group := range vector.Values[int64](groups) {
		starts[group+1]++
	}
	for i := range groupCount {
		starts[i+1] += starts[i]
	}
	keys := append([]vector.Vector{groups}, columns[s.firstKey:]...)
	rows, err := order.Sort(job, s.rows, s.rows, keys, append([]order.Direction{{}}, s.directions...))
	return sortedRows{columns[0].Take(nil, rows), starts}, err
}

// isOrdered reports whether the first argument holds T, and no NaN.
func isOrdered[T int64 | float64](batches []keptBatch) bool {
	for _, b := range batches {
		if !vector.Holds[T](b.columns[0]) {
			return false
		}
		for _, value := range vector.Values[T](b.columns[0]) {
			if isNaN(value) {
				return false
			}
		}
	}
	return len(batches) > 0
}

// sortNumbers is sort for values that are their own keys. It orders each group only as far as finish needs.
func (s *keptRows) sortNumbers[T int64 | float64](job *work.Job, groupCount int) (sortedRows, error) {
	runs := make([]order.Run[T], len(s.batches))
	for i, b := range s.batches {
		runs[i] = order.Run[T]{Groups: b.groups, Values: vector.Values[T](b.columns[0])}
	}
	s.batches = nil
	values, starts, err := order.Distribute(job, runs, groupCount)
	if err != nil {
		return sortedRows{}, err
	}
	err = order.ForEachGroup(job, starts, func(_ *work.Worker, _, from, to int) {
		group := values[from:to]
		if s.places == nil {
			order.SortNumbers(group)
			return
		}
		low, high := s.places(len(group))
		if order.Select(group, low); high > low {
			next := high + findOrderedExtreme(group[high:], false)
			group[high], group[next] = group[next], group[high]
		}
	})
	return sortedRows{vector.New(s.types[0], values, nil), starts}, err
}
