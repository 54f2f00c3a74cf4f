package aggregate

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Distinct returns f over each group's distinct rows.
func Distinct(f *Function) *Function {
	distinct := *f
	distinct.Holistic, distinct.AcceptsWeights, distinct.WithDuplicates = true, false, f
	distinct.New = func() State {
		return &distinctRows{inner: f, seen: keys.NewTable(append([]sql.Type{bigint}, f.Params...)...)}
	}
	return &distinct
}

// distinctRows keeps each pair of group and arguments once, and runs the inner function at the end.
type distinctRows struct {
	inner *Function
	seen  *keys.Table
	count int
}

const replayRows = 4096

func (s *distinctRows) Grow(groups int) { s.count = max(s.count, groups) }

// Bytes counts the copy that growing makes, too.
func (s *distinctRows) Bytes() int64 { return 2 * s.seen.Bytes() }

func (s *distinctRows) Add(a *vector.Arena, groups *Groups, args []vector.Vector) {
	s.seen.Insert(a, append([]vector.Vector{vector.OfRows(a, groups.IDs)}, args...)...)
}

func (s *distinctRows) replay(add func(a *vector.Arena, groups *Groups, args []vector.Vector)) {
	var a *vector.Arena
	if s.seen.Len() > replayRows {
		a = new(vector.Arena)
	}
	for from := 0; from < s.seen.Len(); from += replayRows {
		columns := s.seen.Keys(a, from, min(from+replayRows, s.seen.Len()))
		if add(a, &Groups{IDs: columns[0].AsRows(a)}, columns[1:]); a != nil {
			a.Release(vector.Mark{})
		}
	}
}

func (s *distinctRows) Merge(other State, from, to []int32) {
	theirs := other.(*distinctRows)
	numbers := renumbering(theirs.count, from, to)
	theirs.replay(func(a *vector.Arena, groups *Groups, args []vector.Vector) {
		s.Add(a, &Groups{IDs: vector.Gather(a, numbers, groups.IDs)}, args)
	})
}

func (s *distinctRows) Finish(job *work.Job, groups []int32) (vector.Vector, error) {
	state := s.inner.New()
	state.Grow(s.count)
	s.replay(state.Add)
	return state.Finish(job, groups)
}
