// Package aggregate holds the aggregate functions: their types, and their state for many groups at once.
package aggregate

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A State holds one function's running result for groups numbered from 0.
type State interface {
	// Grow makes room for that many groups.
	Grow(groups int)
	// Add folds each row of args into its group. Call it through Function.Add.
	Add(a *vector.Arena, groups *Groups, args []vector.Vector)
	// Merge folds group from[i] of another state of the same function into group to[i].
	// If the function is holistic, from must list every group that has rows, once.
	Merge(other State, from, to []int32)
	// Finish returns the results of the given groups, on the heap. A holistic function is asked
	// once, for every group that has rows.
	Finish(job *work.Job, groups []int32) (vector.Vector, error)
	// Bytes returns the memory that the state holds.
	Bytes() int64
}

// An OccupancyTracker is a State that knows which groups have rows.
type OccupancyTracker interface {
	// MarkNonEmpty sets the mark of each group that has rows.
	MarkNonEmpty(marks []bool)
}

// A Function is an aggregate chosen for its arguments' types.
type Function struct {
	Name   string
	Params []sql.Type // the caller casts the leading arguments to these, and drops the rest
	Result sql.Type
	New    func() State

	// Strict is the number of leading arguments in which a NULL makes the row count for nothing.
	Strict int
	// Holistic functions keep their rows, not a summary of them.
	Holistic bool
	// Ordered functions depend on the order of their rows.
	Ordered bool
	// Chains promises that a state may Merge with itself, each pair of groups seeing the merges before it.
	Chains bool
	// AcceptsWeights functions heed Groups.Weights, or give the same result however often a row is repeated.
	AcceptsWeights bool
	// WithDuplicates is the function that Distinct made this one from, or nil.
	WithDuplicates *Function

	// findDecisiveRow, if not nil, returns the one row of args that has the effect of them all on one group.
	findDecisiveRow func(args []vector.Vector) int
}

// Add folds rows into a state of f.
func (f *Function) Add(a *vector.Arena, state State, groups *Groups, args []vector.Vector) {
	if nulls := vector.AnyNull(a, args[:f.Strict]); len(nulls) > 0 {
		groups, args = groups.dropNulls(a, nulls, args)
	}
	if groups.IsUniform && len(groups.IDs) > 1 && f.findDecisiveRow != nil {
		row := f.findDecisiveRow(args)
		groups, args = &Groups{IDs: groups.IDs[:1]}, vector.SliceAll(args, row, row+1)
	}
	if len(groups.IDs) > 0 {
		state.Add(a, groups, args)
	}
}

// A Call is what is known of an aggregate's call before any row is read.
type Call struct {
	Name string
	Args []scalar.Arg
	// OrderTypes and Directions describe its ORDER BY. If the function heeds that, the keys follow
	// its own arguments in Params.
	OrderTypes []sql.Type
	Directions []order.Direction
}

var (
	bigint  = sql.TypeOf(sql.BigInt)
	double  = sql.TypeOf(sql.Double)
	boolean = sql.TypeOf(sql.Boolean)
	varchar = sql.TypeOf(sql.Varchar)
)

// Bind chooses a function.
func Bind(call Call) (*Function, error) {
	f, err := choose(call)
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, fmt.Errorf("%s does not take a value of type %s; add a CAST", call.Name, call.Args[0].Type)
	}
	f.Name = call.Name
	return f, nil
}

func choose(call Call) (*Function, error) {
	switch call.Name {
	case "count":
		return countFunction(call.Args), nil
	case "sum", "avg":
		return sumFunction(call.Args[0].Type, call.Name == "avg"), nil
	case "min", "max":
		return extremeFunction(call.Args[0].Type, call.Name == "max"), nil
	case "bool_and", "bool_or":
		if kind := call.Args[0].Type.Kind; kind != sql.Boolean && kind != sql.Null {
			return nil, nil
		}
		return extremeFunction(boolean, call.Name == "bool_or"), nil
	case "arg_min", "arg_max":
		return newArgExtremeFunction([]sql.Type{call.Args[0].Type, call.Args[1].Type}, call.Name == "arg_max"), nil
	case "first", "last", "any_value":
		return positionFunction(call), nil
	case "array_agg":
		return listFunction(call), nil
	case "string_agg":
		return joinFunction(call)
	case "mode":
		return modeFunction(call), nil
	case "median", "quantile_cont", "quantile_disc":
		return quantileFunction(call)
	case "product":
		return productFunction(call.Args[0].Type), nil
	default:
		return momentFunction(call), nil
	}
}

// cells is the state of a function that keeps one small value for each group.
type cells[T any] struct{ of []T }

func (c *cells[T]) Grow(groups int) {
	if groups > len(c.of) {
		c.of = vector.Reserve(c.of, groups)[:groups]
	}
}

func (c *cells[T]) Bytes() int64 { return int64(cap(c.of)) * int64(unsafe.Sizeof(*new(T))) }

type optional[T any] struct {
	value T
	set   bool
}

// results computes a value for each group; NULL where ok is false.
func results[R vector.Element](t sql.Type, groups []int32, result func(group int32) (value R, ok bool)) vector.Vector {
	values, nulls := vector.Make[R](len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		value, ok := result(group)
		values[i], nulls[i] = value, !ok
	}
	if !slices.Contains(nulls, true) {
		nulls = nil
	}
	return vector.New(t, values, nulls)
}
