package aggregate

import (
	"errors"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func listFunction(call Call) *Function {
	t := call.Args[0].Type
	f := &Function{Params: []sql.Type{t}, Result: sql.ListOf(t), Ordered: true}
	return holistic(f, call, func(rows sortedRows) (vector.Vector, error) {
		children := &[]vector.Vector{rows.values}
		return results(f.Result, vector.Sequence(nil, rows.groups()), func(i int32) (vector.Nested, bool) {
			n := rows.starts[i+1] - rows.starts[i]
			return vector.Nested{Children: children, Start: rows.starts[i], Len: n}, n > 0
		}), nil
	})
}

// maxSeparator keeps the joined text within a small multiple of the memory charged for its rows.
const maxSeparator = 256

func joinFunction(call Call) (*Function, error) {
	separator := ","
	if len(call.Args) > 1 {
		given := call.Args[1].Const
		if given == nil || given.Type.Kind != sql.Varchar || given.IsNull(0) || len(vector.Values[string](*given)[0]) > maxSeparator {
			return nil, errors.New("the separator of string_agg must be constant text of at most 256 bytes")
		}
		separator = vector.Values[string](*given)[0]
	}
	f := &Function{Params: []sql.Type{varchar}, Result: varchar, Strict: 1, Ordered: true}
	return holistic(f, call, func(rows sortedRows) (vector.Vector, error) {
		return results(varchar, vector.Sequence(nil, rows.groups()), func(i int32) (string, bool) {
			texts := vector.Values[string](rows.values)[rows.starts[i]:rows.starts[i+1]]
			return strings.Join(texts, separator), len(texts) > 0
		}), nil
	}), nil
}

func descending(call Call) bool {
	return slices.ContainsFunc(call.Directions, func(d order.Direction) bool { return d.Desc })
}

func modeFunction(call Call) *Function {
	t := call.Args[0].Type
	return byValue(&Function{Params: []sql.Type{t}, Result: t}, descending(call), sorting{finish: func(rows sortedRows) (vector.Vector, error) {
		compare := vector.Comparer(nil, rows.values, rows.values)
		return rows.pickWith(func(from, to int) int {
			best, longest := from, 0
			for start, row := from, from; row < to; row++ {
				if compare(start, row) != 0 {
					start = row
				}
				if row-start > longest {
					best, longest = start, row-start
				}
			}
			return best
		}), nil
	}})
}
