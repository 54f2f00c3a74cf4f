package scalar

import (
	"errors"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A signature lists the kinds of a strict function's parameters.
type signature []sql.Kind

// takes returns a signature. A parameter of kind TimestampTZ accepts any date or timestamp, which the
// session zone converts to an instant, unless the binder is wrapped in onLocalTime or keepingZoneless.
func takes(kinds ...sql.Kind) signature { return kinds }

// gives completes a function that cannot fail.
func (s signature) gives(result sql.Kind, kernel Kernel) binder {
	return func(c call) (Bound, error) { return s.bind(c, sql.TypeOf(result), kernel, true) }
}

// tries completes a function that some values make fail.
func (s signature) tries(result sql.Kind, kernel Kernel) binder {
	return func(c call) (Bound, error) { return s.bind(c, sql.TypeOf(result), kernel, false) }
}

func (s signature) bind(c call, result sql.Type, kernel Kernel, total bool) (Bound, error) {
	if len(c.args) != len(s) {
		return Bound{}, errMismatch
	}
	params := make([]sql.Type, len(s))
	for i, kind := range s {
		if !c.args[i].fits(kind) {
			return Bound{}, errMismatch
		}
		params[i] = sql.TypeOf(kind)
	}
	return Bound{Params: params, Result: result, Kernel: kernel, Strict: true, Total: total}, nil
}

// overloads binds the first of several forms that matches the arguments.
func overloads(forms ...binder) binder {
	return func(c call) (Bound, error) {
		for _, form := range forms {
			if bound, err := form(c); !errors.Is(err, errMismatch) {
				return bound, err
			}
		}
		return Bound{}, errMismatch
	}
}

// swapped binds a function of two arguments to them in the other order.
func swapped(bind binder) binder {
	return func(c call) (Bound, error) {
		if len(c.args) != 2 {
			return Bound{}, errMismatch
		}
		c.args = []Arg{c.args[1], c.args[0]}
		bound, err := bind(c)
		if err != nil {
			return Bound{}, err
		}
		kernel := bound.Kernel
		bound.Params = []sql.Type{bound.Params[1], bound.Params[0]}
		bound.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			return kernel(a, []vector.Vector{args[1], args[0]})
		}
		return bound, nil
	}
}

// withDefault binds a function of count arguments, of which the last may be left out.
func withDefault(count int, value vector.Vector, bind binder) binder {
	return func(c call) (Bound, error) {
		if len(c.args) != count-1 {
			return bind(c)
		}
		c.args = append(slices.Clip(c.args), Arg{Type: value.Type, Const: &value})
		bound, err := bind(c)
		if err != nil {
			return Bound{}, err
		}
		kernel, repeat := bound.Kernel, value.NewRepeater()
		bound.Params = bound.Params[:count-1]
		bound.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			return kernel(a, append(slices.Clip(args), repeat(args[0].Len())))
		}
		return bound, nil
	}
}
