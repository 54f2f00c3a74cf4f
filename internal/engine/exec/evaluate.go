package exec

import (
	"errors"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// An evaluator gives an expression's value for each row of a batch. Goroutines share it.
type evaluator func(a *vector.Arena, b *batch) (vector.Vector, error)

// An output is an evaluator with its type.
type output struct {
	typ  sql.Type
	eval evaluator
}

var (
	boolean = sql.TypeOf(sql.Boolean)
	bigint  = sql.TypeOf(sql.BigInt)
)

// outputs compiles expressions for the next stage or the sink.
func (p *pipeline) outputs(exprs []*plan.Expr) []output {
	p.flushFilters()
	return p.evaluators(exprs)
}

func (p *pipeline) evaluators(exprs []*plan.Expr) []output {
	outputs := make([]output, len(exprs))
	for i, e := range exprs {
		outputs[i] = output{e.Type, p.evaluator(e)}
	}
	return outputs
}

func evaluateAll(a *vector.Arena, b *batch, outputs []output) (vectors []vector.Vector, err error) {
	vectors = make([]vector.Vector, len(outputs))
	for i, out := range outputs {
		if vectors[i], err = out.eval(a, b); err != nil {
			return nil, err
		}
		vectors[i].Type = out.typ
	}
	return vectors, nil
}

// A sharedValue lets a batch compute an expression once, however often a stage uses it.
type sharedValue struct {
	expr   *plan.Expr
	eval   evaluator
	reused bool
}

type knownValue struct {
	of    *sharedValue
	value vector.Vector
}

// maxShared bounds the search for an expression that was compiled before.
const maxShared = 64

func (s *sharedValue) evaluate(a *vector.Arena, b *batch) (vector.Vector, error) {
	if !s.reused {
		return s.eval(a, b)
	}
	if v, ok := s.findKnown(a, b); ok {
		return v, nil
	}
	v, err := s.eval(a, b)
	if err == nil {
		b.known = append(b.known, knownValue{s, v})
	}
	return v, err
}

func (s *sharedValue) findKnown(a *vector.Arena, b *batch) (v vector.Vector, ok bool) {
	if i := slices.IndexFunc(b.known, func(known knownValue) bool { return known.of == s }); i >= 0 {
		return b.known[i].value, true
	}
	if b.parent != nil {
		if v, ok = s.findKnown(a, b.parent); ok {
			v = v.Take(a, b.parentRows)
		}
	}
	return v, ok
}

// evaluator compiles an expression. What goes wrong in doing so is reported when a row reaches it.
func (p *pipeline) evaluator(e *plan.Expr) evaluator {
	if e.Op == plan.Const {
		return constant(e.Value)
	}
	if i := slices.IndexFunc(p.compiled, func(s *sharedValue) bool { return s.expr.Equal(e) }); i >= 0 {
		p.compiled[i].reused = true
		return p.compiled[i].evaluate
	}
	if err := p.x.Context.Err(); err != nil {
		return failing(err)
	}
	s := &sharedValue{expr: e}
	if l := p.liftCostlyValue(e); l != nil {
		s.eval = l.evaluate
	} else {
		s.eval = p.rowByRow(e)
	}
	if len(p.compiled) < maxShared {
		p.compiled = append(p.compiled, s)
	}
	return s.evaluate
}

func (p *pipeline) rowByRow(e *plan.Expr) evaluator {
	switch e.Op {
	case plan.Const:
		return constant(e.Value)
	case plan.Ref:
		return p.reader(e.Col)
	case plan.Scalar:
		v, err := p.x.scalar(e)
		if err != nil {
			return failing(err)
		}
		return constant(v)
	case plan.And, plan.Or:
		return p.logic(e)
	case plan.Case:
		return p.choice(e)
	case plan.Coalesce:
		return p.coalesce(e)
	case plan.Call, plan.Compare:
		e = p.x.fuseCalls(e)
	}
	args, kernel := p.evaluators(e.Args), p.kernel(e)
	return func(a *vector.Arena, b *batch) (vector.Vector, error) {
		vectors, err := evaluateAll(a, b, args)
		if err != nil {
			return vector.Vector{}, err
		}
		return kernel(a, vectors)
	}
}

// kernel returns the function of an expression that needs all its arguments for all rows.
func (p *pipeline) kernel(e *plan.Expr) func(*vector.Arena, []vector.Vector) (vector.Vector, error) {
	switch e.Op {
	case plan.Call:
		return p.x.call(e)
	case plan.InSet:
		members, err := p.x.set(e)
		return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			if err != nil {
				return vector.Vector{}, err
			}
			return members.contains(p.x.Context, a, args)
		}
	case plan.Compare:
		kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			return scalar.Compare(a, sql.Op(e.Name), args[0], args[1]), nil
		}
		return scalar.Env{Context: p.x.Context}.Paced(scalar.Bound{Params: []sql.Type{e.Args[0].Type}, Result: boolean, Kernel: kernel}).Kernel
	default:
		return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			switch x := args[0]; {
			case e.Op == plan.Not:
				return vector.New(boolean, negate(a, vector.Values[bool](x)), x.Nulls), nil
			case x.Nulls == nil:
				return vector.New(boolean, vector.Zeros[bool](a, x.Len()), nil), nil
			default:
				return vector.New(boolean, x.Nulls, nil), nil
			}
		}
	}
}

func (p *pipeline) reader(col *plan.Col) evaluator {
	at, ok := p.bound[col]
	switch {
	case !ok:
		return failing(errors.New("internal error in the query engine: column " + col.Name + " is out of reach"))
	case at.column != nil:
		return func(a *vector.Arena, b *batch) (vector.Vector, error) {
			return at.column.Read(a, b.parts[at.part].rows), nil
		}
	default:
		return func(a *vector.Arena, b *batch) (vector.Vector, error) {
			part := b.parts[at.part]
			return part.rows.Of(a, part.vectors[at.slot]), nil
		}
	}
}

func failing(err error) evaluator {
	return func(*vector.Arena, *batch) (vector.Vector, error) { return vector.Vector{}, err }
}

// constant repeats a value once for all batches.
func constant(value vector.Vector) evaluator {
	repeat := value.NewRepeater()
	return func(_ *vector.Arena, b *batch) (vector.Vector, error) { return repeat(b.n), nil }
}

func (x *executor) scalar(e *plan.Expr) (vector.Vector, error) {
	r, err := x.sharedRows(e.Set)
	switch {
	case err != nil:
		return vector.Vector{}, err
	case r.rows > 1:
		return vector.Vector{}, sql.Errorf(sql.CodeInvalid, e.Pos, "%v", errManyRows)
	case r.rows == 0:
		return vector.AllNull(nil, e.Type, 1), nil
	default:
		return r.columns[e.Place].All(), nil
	}
}

var errManyRows = errors.New("a subquery used as a value gave more than one row; aggregate it, or add ORDER BY and LIMIT 1")
