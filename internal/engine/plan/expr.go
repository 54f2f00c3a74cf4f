// Package plan turns a resolved query into typed relational operators, and rewrites them by rule.
package plan

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Col is one column of a plan. One node defines it, and its address is its identity.
type Col struct {
	Name string
	Type sql.Type
}

// Op is the form of an Expr.
type Op uint8

// The forms of expression.
const (
	Ref      Op = iota // Col
	Const              // Value, of one row
	Call               // Func of Args
	Compare            // two Args of one type, by Name
	And                // of Args
	Or                 // of Args
	Not                // of one argument
	IsNull             // of one argument
	Case               // Args are pairs of condition and value, then the value for all other rows
	Coalesce           // of Args
	InSet              // whether Args equal a row of Set, or else of Value; NULL where that is unknown
	Scalar             // column Place of the one row of Set
	// dependent is a subquery that reads Args. The binder turns each into a join.
	dependent
)

// An Expr is a typed expression. It never changes, so plans share them freely.
type Expr struct {
	Op    Op
	Type  sql.Type
	Args  []*Expr
	Name  string // of a Call or Compare
	Col   *Col
	Value vector.Vector
	Func  *scalar.Bound
	Set   *Shared
	Place int
	Pos   sql.Pos

	// Fallible reports that some value could make it raise an error.
	Fallible bool

	// hash is the same for expressions that are Equal, which makes Equal quick on those that differ.
	hash     uint64
	literal  bool
	below    int // the expressions under it, counting a repeated one each time
	subquery *subquery
	origin   *sql.Query // of a subquery, which may be bound more than once
}

var (
	boolean = sql.TypeOf(sql.Boolean)
	bigint  = sql.TypeOf(sql.BigInt)
)

var hashSeed = maphash.MakeSeed()

func ref(col *Col) *Expr {
	return &Expr{Op: Ref, Type: col.Type, Col: col, hash: maphash.Comparable(hashSeed, col)}
}

// Refs returns an expression for each column.
func Refs(cols []*Col) []*Expr {
	exprs := make([]*Expr, len(cols))
	for i, col := range cols {
		exprs[i] = ref(col)
	}
	return exprs
}

func constant(v vector.Vector) *Expr {
	e := &Expr{Op: Const, Type: v.Type, Value: v}
	switch {
	case v.IsNull(0):
	case vector.IsInt64(v.Type):
		e.hash = uint64(vector.Values[int64](v)[0])
	case vector.Holds[float64](v):
		e.hash = math.Float64bits(vector.Values[float64](v)[0])
	case vector.Holds[string](v):
		e.hash = maphash.String(hashSeed, vector.Values[string](v)[0])
	}
	return e
}

func truth(value bool) *Expr    { return constant(vector.Of(boolean, value)) }
func integer(value int64) *Expr { return constant(vector.Of(bigint, value)) }
func null(t sql.Type) *Expr     { return constant(vector.AllNull(nil, t, 1)) }

func operation(op Op, t sql.Type, args ...*Expr) *Expr { return (&Expr{Op: op, Type: t}).with(args) }

// with returns a copy of e over other arguments.
func (e *Expr) with(args []*Expr) *Expr {
	c := *e
	c.Args, c.below, c.hash = args, 0, uint64(c.Op)
	for _, arg := range args {
		c.below += 1 + arg.below
		c.hash = maphash.Comparable(hashSeed, [2]uint64{c.hash, arg.hash})
	}
	c.Fallible = c.Op == Call && !c.Func.Total || slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Fallible })
	return &c
}

func compared(op sql.Op, left, right *Expr) *Expr {
	e := operation(Compare, boolean, left, right)
	e.Name = string(op)
	return e
}

func not(e *Expr) *Expr {
	if e.Op == Not {
		return e.Args[0]
	}
	if opposite, ok := opposites[sql.Op(e.Name)]; ok && e.Op == Compare {
		return compared(opposite, e.Args[0], e.Args[1])
	}
	return operation(Not, boolean, e)
}

// NotNull returns the condition that a value is not NULL.
func NotNull(e *Expr) *Expr { return not(operation(IsNull, boolean, e)) }

// Among returns the condition that x is one of some values.
func Among(x *Expr, values vector.Vector) *Expr {
	e := operation(InSet, boolean, x)
	e.Value = values
	return e
}

var opposites = map[sql.Op]sql.Op{
	sql.Eq: sql.Ne, sql.Ne: sql.Eq, sql.Lt: sql.Ge, sql.Ge: sql.Lt, sql.Gt: sql.Le, sql.Le: sql.Gt,
	sql.Distinct: sql.NotDistinct, sql.NotDistinct: sql.Distinct,
}

// Combine joins conditions by And or Or.
func Combine(op Op, conds ...*Expr) *Expr {
	var flat []*Expr
	for _, cond := range conds {
		flat = append(flat, cond.Terms(op)...)
	}
	switch len(flat) {
	case 0:
		return truth(op == And)
	case 1:
		return flat[0]
	}
	return operation(op, boolean, flat...)
}

// Terms returns the conditions that e joins by And or Or.
func (e *Expr) Terms(op Op) []*Expr {
	if e.Op == op {
		return e.Args
	}
	return []*Expr{e}
}

// IsNullConst reports whether e is the constant NULL.
func (e *Expr) IsNullConst() bool { return e.Op == Const && e.Value.IsNull(0) }

// Equal reports whether two expressions are the same computation.
func (e *Expr) Equal(o *Expr) bool {
	return e == o || e.hash == o.hash && e.Op == o.Op &&
		e.Col == o.Col && e.Name == o.Name && e.origin == o.origin && e.Place == o.Place &&
		e.Type.Equal(o.Type) && slices.EqualFunc(e.Args, o.Args, (*Expr).Equal) &&
		(e.Op != Const && (e.Op != InSet || e.Set != nil) || sameValues(e.Value, o.Value))
}

// sameValues is stricter than SQL equality, under which 1 month equals 30 days and -0 equals 0.
func sameValues(x, y vector.Vector) bool {
	if x.Len() != y.Len() {
		return false
	}
	compare := vector.Comparer(nil, x, y)
	if vector.Holds[vector.Interval](x) || vector.Holds[vector.Nested](x) || vector.Holds[float64](x) {
		compare = func(i, j int) int { return strings.Compare(scalar.Format(x, i), scalar.Format(y, j)) }
	}
	for i := range x.Len() {
		if x.IsNull(i) != y.IsNull(i) || !x.IsNull(i) && compare(i, i) != 0 {
			return false
		}
	}
	return true
}

// Any reports whether e or any expression inside it passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return false
}

// Cols lists, once each, the columns that the expressions read. An expression may be nil.
func Cols(exprs ...*Expr) []*Col {
	var cols []*Col
	for _, e := range exprs {
		if e != nil {
			cols = e.appendCols(cols)
		}
	}
	return cols
}

func (e *Expr) appendCols(cols []*Col) []*Col {
	if e.Op == Ref && !slices.Contains(cols, e.Col) {
		return append(cols, e.Col)
	}
	for _, arg := range e.Args {
		cols = arg.appendCols(cols)
	}
	return cols
}

// Within reports whether e reads no column but these.
func (e *Expr) Within(cols []*Col) bool {
	return !e.Any(func(x *Expr) bool { return x.Op == Ref && !slices.Contains(cols, x.Col) })
}

// Reads reports whether e reads any of these columns.
func (e *Expr) Reads(cols []*Col) bool {
	return e.Any(func(x *Expr) bool { return x.Op == Ref && slices.Contains(cols, x.Col) })
}

// rewrite replaces each outermost expression for which change returns one.
func (e *Expr) rewrite(change func(*Expr) *Expr) *Expr {
	if changed := change(e); changed != nil {
		return changed
	}
	var args []*Expr
	for i, arg := range e.Args {
		if changed := arg.rewrite(change); changed != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = changed
		}
	}
	if args == nil {
		return e
	}
	return e.with(args)
}

// substitute replaces each column of from by its partner.
func (e *Expr) substitute(from []*Col, to []*Expr) *Expr {
	return e.rewrite(func(x *Expr) *Expr {
		if i := slices.Index(from, x.Col); i >= 0 {
			return to[i]
		}
		return nil
	})
}

// EquiJoin reports whether e equates an expression of the left columns with one of the right.
func (e *Expr) EquiJoin(isLeft, isRight func(*Col) bool) (left, right *Expr, ok bool) {
	if e.Op != Compare || e.Name != string(sql.Eq) && e.Name != string(sql.NotDistinct) {
		return nil, nil, false
	}
	return e.SplitOperands(isLeft, isRight)
}

// SplitOperands reports whether one operand of a comparison reads only left columns, and the other only right ones.
func (e *Expr) SplitOperands(isLeft, isRight func(*Col) bool) (left, right *Expr, ok bool) {
	only := func(x *Expr, is func(*Col) bool) bool {
		cols := Cols(x)
		return len(cols) > 0 && !slices.ContainsFunc(cols, func(col *Col) bool { return !is(col) })
	}
	for i := range 2 {
		if left, right = e.Args[i], e.Args[1-i]; only(left, isLeft) && only(right, isRight) {
			return left, right, true
		}
	}
	return nil, nil, false
}

// Choices reports whether e can only give one of some constants. It gives the value of the first
// condition that holds, or else the last value.
func (e *Expr) Choices() (conds []*Expr, values vector.Vector, ok bool) {
	switch {
	case e.Op == Const:
		return nil, e.Value, true
	case e.Type.Kind == sql.Boolean && e.Op != Case:
		return []*Expr{e, not(e)}, vector.New(boolean, []bool{true, false, false}, []bool{false, false, true}), true
	case e.Op != Case:
		return nil, values, false
	}
	values = vector.Empty(e.Type)
	for i, arg := range e.Args {
		if i%2 == 0 && i < len(e.Args)-1 {
			conds = append(conds, arg)
		} else if arg.Op == Const {
			values.Append(arg.Value)
		} else {
			return nil, values, false
		}
	}
	return conds, values, true
}
