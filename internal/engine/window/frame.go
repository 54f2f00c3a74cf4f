package window

import (
	"sort"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// frames returns where each row's frame starts, and where it ends, which is never before that.
func (c call) frames() (starts, ends []int32, err error) {
	if starts, err = c.edges(c.Start, 0); err != nil {
		return nil, nil, err
	}
	if ends, err = c.edges(c.End, 1); err != nil {
		return nil, nil, err
	}
	for row, start := range starts {
		ends[row] = max(ends[row], start)
	}
	return starts, ends, c.job.Context.Err()
}

// edges places one edge of each frame: at the row that it names, or with past = 1 after that row.
func (c call) edges(edge plan.Edge, past int) ([]int32, error) {
	var values vector.Vector
	if edge.Value != nil {
		values = c.operand(edge.Value)
	}
	search := c.rangeSearch(edge, values, past)
	var peers runs
	if c.Unit != sql.RowsFrame && edge.Kind != sql.UnboundedPreceding && edge.Kind != sql.UnboundedFollowing {
		peers = c.peers()
	}
	places := make([]int32, c.n)
	for row := range places {
		from, to := c.partitions.bounds(row)
		offset := 0
		if edge.Value != nil && search == nil {
			given := vector.Values[int64](values)[row]
			if given < 0 || values.IsNull(row) {
				return nil, invalid("a frame's offset must be neither NULL nor negative")
			}
			if offset = int(min(given, int64(c.n))); edge.Kind == sql.Preceding {
				offset = -offset
			}
		}
		var place int
		switch {
		case edge.Kind == sql.UnboundedPreceding:
			place = from
		case edge.Kind == sql.UnboundedFollowing:
			place = to
		case c.Unit == sql.RowsFrame:
			place = row + offset + past
		case search != nil && !values.IsNull(row):
			place = search(row, from, to)
		default:
			place = int(peers.starts[min(max(int(peers.of[row])+offset+past, 0), len(peers.starts)-1)])
		}
		places[row] = int32(min(max(place, from), to))
	}
	return places, nil
}

// rangeSearch returns a search of a partition for a row's moved key, or nil unless the edge is a RANGE offset.
func (c call) rangeSearch(edge plan.Edge, moved vector.Vector, past int) func(row, from, to int) int {
	if edge.Key == nil {
		return nil
	}
	keys, direction := c.operand(edge.Key), c.directions[0]
	compare, sign := vector.Comparer(nil, keys, moved), 1-2*vector.Bit(direction.Desc)
	return func(row, from, to int) int {
		return from + sort.Search(to-from, func(i int) bool {
			if keys.IsNull(from + i) {
				return !direction.NullsFirst
			}
			return sign*compare(from+i, row) >= past
		})
	}
}
