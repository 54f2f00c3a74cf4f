package scalar

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A call is a function about to be bound to its arguments.
type call struct {
	name string
	args []Arg
	env  Env
}

// A binder chooses a function's kernel, or returns errMismatch. The kernel need not set its
// vector's Type.
type binder func(c call) (Bound, error)

var (
	errMismatch     = errors.New("the arguments do not match")
	errNullConstant = errors.New("an argument that steers the function is NULL")
)

var binders = sync.OnceValue(func() map[string]binder {
	all := map[string]binder{}
	for _, group := range []map[string]binder{
		operators, datePartBinders(), dateBinders, intervalBinders, layoutBinders,
		mathBinders, roundingBinders, textBinders, textBuildingBinders, textMappingBinders,
		regexpBinders, jsonBinders, hashBinders, nestedBinders, listBinders,
	} {
		maps.Copy(all, group)
	}
	return all
})

// Bind chooses the kernel of a function, given by its own name, or of an operator: + - * / // % & | ||,
// "like" and "ilike" (text, pattern[, escape]) and "subscript" (value, key).
func Bind(name string, args []Arg, env Env) (Bound, error) {
	bind, ok := binders()[name]
	if !ok {
		return Bound{}, fmt.Errorf("%s is not a function of single rows", name)
	}
	c := call{name, args, env}
	if f := sql.LookupFunction(name); f != nil && (len(args) < f.MinArgs || f.MaxArgs != sql.Variadic && len(args) > f.MaxArgs) {
		return Bound{}, fmt.Errorf("%s cannot take %d arguments; write %s(%s)", name, len(args), name, f.Params)
	}
	if sql.LookupFunction(name) == nil && len(args) < 2-vector.Bit(name == "-") {
		return Bound{}, c.mismatch()
	}
	bound, err := bind(c)
	switch {
	case errors.Is(err, errNullConstant):
		bound = Bound{Params: c.types(), Kernel: allNull(sql.Type{}), Strict: true, Total: true}
	case errors.Is(err, errMismatch):
		return Bound{}, c.mismatch()
	case err != nil:
		return Bound{}, err
	}
	return env.Paced(labelled(bound), args...), nil
}

// Fuse returns one function for outer with inner as its first argument, if the pair has a faster form, such as
// lower(x) LIKE pattern. Its arguments are those of inner, and then the others of outer.
func (e Env) Fuse(outer, inner *Bound) (fused Bound, ok bool) {
	if inner.fuse != nil {
		fused, ok = inner.fuse(*outer)
	}
	if !ok {
		return Bound{}, false
	}
	fused.Params = slices.Concat(inner.Params, outer.Params[1:])
	return e.Paced(labelled(fused)), true
}

// labelled makes the kernel give its vectors the result's type.
func labelled(b Bound) Bound {
	kernel, result := b.Kernel, b.Result
	b.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		v, err := kernel(a, args)
		v.Type = result
		return v, err
	}
	return b
}

func (c call) types() []sql.Type {
	types := make([]sql.Type, len(c.args))
	for i, arg := range c.args {
		types[i] = arg.Type
	}
	return types
}

func (c call) mismatch() error {
	names := make([]string, len(c.args))
	for i, arg := range c.args {
		names[i] = arg.Type.String()
	}
	if f := sql.LookupFunction(c.name); f != nil {
		return fmt.Errorf("%s(%s) cannot take %s; CAST the arguments to the types it needs", c.name, f.Params, strings.Join(names, ", "))
	}
	return fmt.Errorf("%s cannot be applied to %s; CAST the values to types that it takes", strings.ToUpper(c.name), strings.Join(names, " and "))
}

// constant returns the value of an argument that must be known before any row is read.
func (c call) constant(i int, role string) (vector.Vector, error) {
	switch value := c.args[i].Const; {
	case value == nil:
		return vector.Vector{}, fmt.Errorf("the %s of %s must be a constant", role, c.name)
	case value.IsNull(0):
		return vector.Vector{}, errNullConstant
	default:
		return *value, nil
	}
}

func (c call) constantText(i int, role string) (string, error) {
	if !c.args[i].fits(sql.Varchar) {
		return "", errMismatch
	}
	value, err := c.constant(i, role)
	if err != nil {
		return "", err
	}
	return vector.Values[string](value)[0], nil
}

// untyped reports whether the argument takes any type that its place calls for.
func (arg Arg) untyped() bool {
	return arg.Type.Kind == sql.Null || arg.Literal && arg.Type.Kind == sql.Varchar
}

// fits reports whether the argument may be passed as a kind without a CAST.
func (arg Arg) fits(kind sql.Kind) bool {
	from := arg.Type.Kind
	switch {
	case from == kind || arg.untyped():
		return true
	case kind == sql.BigInt:
		return arg.Type.IsInteger()
	case kind == sql.Double:
		return arg.Type.IsNumber()
	default:
		return sql.TypeOf(kind).IsTimestamp() && isDated(from) && from <= kind
	}
}

func isDated(kind sql.Kind) bool { return kind == sql.Date || sql.TypeOf(kind).IsTimestamp() }
func isFloat(t sql.Type) bool    { return t.Kind == sql.Float || t.Kind == sql.Double }
func isExact(t sql.Type) bool    { return t.IsInteger() || t.Kind == sql.Decimal }
