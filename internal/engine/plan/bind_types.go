package plan

import (
	"errors"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

func scalarArgs(exprs []*Expr) []scalar.Arg {
	args := make([]scalar.Arg, len(exprs))
	for i, e := range exprs {
		if args[i] = (scalar.Arg{Type: e.Type, Literal: e.literal}); e.Op == Const {
			args[i].Const = &e.Value
		}
	}
	return args
}

func (b *binder) common(at sql.Pos, exprs ...*Expr) sql.Type {
	t, err := scalar.Common(scalarArgs(exprs)...)
	b.check(at, err)
	return t
}

// unify casts the expressions to their common type.
func (b *binder) unify(at sql.Pos, exprs ...*Expr) []*Expr {
	t, out := b.common(at, exprs...), make([]*Expr, len(exprs))
	for i, e := range exprs {
		out[i] = b.cast(e, t, at)
	}
	return out
}

// comparable is unify, but leaves a column as it is if the common type spells its values in the
// same int64, so that it can be compared and joined as it is stored.
func (b *binder) comparable(at sql.Pos, exprs ...*Expr) []*Expr {
	out := b.unify(at, exprs...)
	exact := func(t sql.Type) bool { return (t.IsInteger() || t.Kind == sql.Decimal) && !vector.MayBeWide(t) }
	for i, e := range exprs {
		if t := out[i].Type; e.Op != Const && exact(e.Type) && exact(t) && e.Type.Scale == t.Scale {
			out[i] = e
		}
	}
	return out
}

// cast converts a value implicitly. A literal that does not convert is an error at once.
func (b *binder) cast(e *Expr, to sql.Type, at sql.Pos) *Expr {
	converted := b.convert(e, to, false, at)
	if e.literal && converted.Op == Call {
		_, err := converted.Func.Kernel(nil, []vector.Vector{e.Value})
		b.check(e.Pos, err)
	}
	return converted
}

func (b *binder) convert(e *Expr, to sql.Type, try bool, at sql.Pos) *Expr {
	switch {
	case e.Type.Equal(to) && e.literal:
		return constant(e.Value)
	case e.Type.Equal(to):
		return e
	case e.IsNullConst():
		return null(to)
	}
	bound, err := b.env.Cast(e.Type, to, try)
	if !b.check(at, err) {
		return null(to)
	}
	name := "CAST"
	if try {
		name = "TRY_CAST"
	}
	return b.apply(at, name, new(b.env.Paced(bound)), []*Expr{e})
}

func (b *binder) call(at sql.Pos, name string, args ...*Expr) *Expr {
	if b.err != nil {
		return null(sql.Type{})
	}
	bound, err := scalar.Bind(name, scalarArgs(args), b.env)
	if !b.check(at, err) {
		return null(sql.Type{})
	}
	args = slices.Clone(args)
	for i, param := range bound.Params {
		args[i] = b.cast(args[i], param, at)
	}
	if b.err != nil {
		return null(bound.Result)
	}
	return b.apply(at, name, &bound, args)
}

// apply folds a call of constants, unless it fails: that error waits for a row to reach it.
func (b *binder) apply(at sql.Pos, name string, bound *scalar.Bound, args []*Expr) *Expr {
	if !slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Op != Const }) {
		values := make([]vector.Vector, len(args))
		for i, arg := range args {
			values[i] = arg.Value
		}
		v, err := bound.Kernel(b.constants, values)
		if err == nil {
			v.Type, b.folded = bound.Result, b.folded+v.Bytes()
		}
		if limit := min(maxFolded, int64(b.constants.GetBuildLimit())); b.folded > limit ||
			errors.Is(err, scalar.ErrTooLong) {
			return b.failAs(sql.CodeTooLarge, at,
				"the query's constants come to over %d MiB; ask for shorter values", limit>>20)
		}
		if err == nil {
			return constant(v)
		}
	}
	return (&Expr{Op: Call, Type: bound.Result, Name: name, Func: bound, Pos: at}).with(args)
}
