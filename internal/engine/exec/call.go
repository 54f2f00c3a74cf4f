package exec

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// freeCallBytes is what a call may build for a batch without a charge.
const freeCallBytes = 256 << 10

// call returns the kernel of a function. One that builds texts or nested values, which lie outside
// the arena, is charged for its largest batch: first by its arguments, so that it fails before it
// copies them, and then by its result.
func (x *executor) call(e *plan.Expr) scalar.Kernel {
	wrapError := func(err error) error {
		return cmp.Or[error](x.Context.Err(), sql.Errorf(sql.CodeInvalid, e.Pos, "%v", err))
	}
	if e.Type.Kind != sql.Varchar && !e.Type.IsNested() {
		return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			v, err := e.Func.Kernel(a, args)
			if err != nil {
				return v, wrapError(err)
			}
			return v, nil
		}
	}
	var mu sync.Mutex
	meter := x.Account.Meter()
	charge := func(size int64) error {
		mu.Lock()
		defer mu.Unlock()
		return meter.Set(size - freeCallBytes)
	}
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if err := charge(countTextBytes(e.Args, args)); err != nil {
			return vector.Vector{}, err
		}
		// A slice of rows that passes the arena's build limit is halved, so that its result is charged as it grows.
		var results []vector.Vector
		rowCount, size := args[0].Len(), int64(0)
		for from, step := 0, rowCount; from < rowCount || results == nil; {
			v, err := e.Func.Kernel(a, sliceArguments(args, from, min(from+step, rowCount)))
			isOverBudget := errors.Is(err, scalar.ErrTooLong) && a.GetBuildLimit() < vector.MaxBuildLimit
			switch {
			case isOverBudget && step > 1:
				step /= 2
				continue
			case isOverBudget:
				return v, x.Account.NewExceededError()
			case err != nil:
				return v, wrapError(err)
			case e.Func.Total && step == rowCount:
				return v, nil
			}
			size += v.Bytes()
			if err := charge(size); err != nil || step == rowCount {
				return v, err
			}
			results, from = append(results, v), from+step
		}
		return vector.Concat(e.Type, results), nil
	}
}

// fuseCalls merges a call, or an equality with a constant string, with the call that computes its first argument, if
// the pair has a faster kernel. It repeats that for the result.
func (x *executor) fuseCalls(e *plan.Expr) *plan.Expr {
	if len(e.Args) == 0 || e.Args[0].Op != plan.Call {
		return e
	}
	outer := e.Func
	if e.Op == plan.Compare {
		right := e.Args[1]
		if e.Name != string(sql.Eq) || right.Op != plan.Const || right.Type.Kind != sql.Varchar {
			return e
		}
		equality, err := scalar.BindEquality(scalar.Arg{Type: right.Type, Const: &right.Value})
		if err != nil {
			return e
		}
		outer = &equality
	}
	bound, ok := scalar.Env{Context: x.Context}.Fuse(outer, e.Args[0].Func)
	if !ok {
		return e
	}
	fused := *e
	fused.Op, fused.Func, fused.Args = plan.Call, &bound, slices.Concat(e.Args[0].Args, e.Args[1:])
	return x.fuseCalls(&fused)
}

func sliceArguments(args []vector.Vector, from, to int) []vector.Vector {
	if to-from == args[0].Len() {
		return args
	}
	return vector.SliceAll(args, from, to)
}

// countTextBytes returns the size of the text among vectors, which hold the values of exprs.
func countTextBytes(exprs []*plan.Expr, vectors []vector.Vector) (size int64) {
	for i, v := range vectors {
		switch {
		case v.Type.Kind != sql.Varchar:
		case exprs[i].Op == plan.Const:
			size += exprs[i].Value.Bytes() * int64(v.Len())
		default:
			size += v.Bytes()
		}
	}
	return size
}
