package plan

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// from gathers a block's inner joins into one node. It never looks inside a derived table, so that
// a fallible condition cannot reach rows that the derived table leaves out.
func (b *binder) from(from sql.From) *Inner {
	var n Node
	switch from := from.(type) {
	case nil:
		n = &Values{Rows: 1}
	case *sql.TableRef:
		n = b.table(from)
	case *sql.Derived:
		n = b.define(from.Source, b.query(from.Query))
	case *sql.TableFunc:
		n = b.define(from.Source, b.tableFunc(from))
	case *sql.Join:
		return b.join(from)
	}
	return &Inner{Inputs: []Node{n}}
}

func (b *binder) define(source *sql.Source, r Relation) Node {
	b.sources[source] = func(index int) *Col {
		if col := r.Cols[index]; col.Name == "" {
			col.Name = source.Columns[index]
		}
		return r.Cols[index]
	}
	return r.Node
}

func (b *binder) table(t *sql.TableRef) Node {
	if t.CTE != nil {
		return b.define(t.Source, b.cte(t.CTE))
	}
	scan, cols := &Scan{Table: t.Table}, make([]*Col, len(t.Table.Columns))
	b.sources[t.Source] = func(index int) *Col {
		if cols[index] == nil {
			cols[index] = &Col{t.Table.Columns[index].Name, t.Table.Columns[index].Type}
			scan.Cols = append(scan.Cols, cols[index])
		}
		return cols[index]
	}
	return scan
}

func (b *binder) tableFunc(f *sql.TableFunc) Relation {
	b.block.clause = "FROM"
	n := &Unnest{Col: &Col{Type: bigint}, Args: b.exprs(f.Args), Inclusive: f.Name == "generate_series"}
	switch last := n.Args[len(n.Args)-1]; {
	case f.Name == "unnest":
		if last.Type.Kind != sql.List {
			b.fail(f.Pos, "unnest takes a list, not %s", last.Type)
			break
		}
		n.Col.Type = last.Type.Fields()[0].Type
	case len(n.Args) == 3 && !n.Args[0].Type.IsNumber() && (last.Type.Kind == sql.Interval || last.literal):
		if n.Col.Type = sql.TypeOf(sql.Timestamp); n.Args[0].Type.Kind == sql.TimestampTZ {
			n.Col.Type = n.Args[0].Type
		}
		n.Args = []*Expr{b.cast(n.Args[0], n.Col.Type, f.Pos), b.cast(n.Args[1], n.Col.Type, f.Pos), b.cast(last, sql.TypeOf(sql.Interval), f.Pos)}
		add, err := scalar.Bind("+", []scalar.Arg{{Type: n.Col.Type}, {Type: n.Args[2].Type}}, b.env)
		b.check(f.Pos, err)
		n.Add = add.Kernel
	default:
		if len(n.Args) == 1 {
			n.Args = []*Expr{integer(0), last}
		}
		n.Args = append(n.Args, integer(1))[:3]
		for i, arg := range n.Args {
			if !arg.Type.IsInteger() && arg.Type.Kind != sql.Null {
				b.fail(f.Pos, "%s takes integers, or two dates and a step such as INTERVAL 1 DAY", f.Name)
			}
			n.Args[i] = b.cast(arg, bigint, f.Pos)
		}
	}
	n.Input = b.attach(&Values{Rows: 1}, places(n.Args)...)
	return Relation{n, []*Col{n.Col}}
}

func (b *binder) join(j *sql.Join) *Inner {
	left, right := b.from(j.Left), b.from(j.Right)
	b.block.clause = "ON"
	conds := b.conditions(j.On)
	if unnest := findLateralUnnest(left, right); unnest != nil && (j.Kind == sql.CrossJoin || j.Kind == sql.InnerJoin) {
		unnest.Input = left
		return b.where(right, conds)
	}
	n := &Join{Left: left, Right: right}
	if _, plain := j.Right.(*sql.TableRef); !plain {
		b.lateral(n, j)
	}
	switch j.Kind {
	case sql.CrossJoin, sql.InnerJoin:
		if n.Domain != nil {
			return b.where(&Inner{Inputs: []Node{n}}, conds)
		}
		return b.where(&Inner{slices.Concat(left.Inputs, right.Inputs), slices.Concat(left.Conds, right.Conds)}, conds)
	case sql.LeftJoin:
		n.Kind = Left
	case sql.RightJoin:
		n.Kind, n.Left, n.Right = Left, n.Right, n.Left
	case sql.FullJoin:
		n.Kind = Full
	default:
		n.Kind, n.Mark = Mark, &Col{Type: boolean}
	}
	for _, cond := range conds {
		n.Conds = append(n.Conds, b.attachToSides(n, cond, j.Pos))
	}
	joined := &Inner{Inputs: []Node{n}}
	switch j.Kind {
	case sql.SemiJoin:
		joined.Conds = []*Expr{ref(n.Mark)}
	case sql.AntiJoin:
		joined.Conds = []*Expr{not(ref(n.Mark))}
	}
	return joined
}

// findLateralUnnest returns the table function that is all of right, if its arguments read left. It can expand the rows
// of left directly, without a join.
func findLateralUnnest(left, right *Inner) *Unnest {
	if len(right.Inputs) != 1 || len(right.Conds) > 0 {
		return nil
	}
	unnest, ok := right.Inputs[0].(*Unnest)
	if !ok {
		return nil
	}
	// The input is a join if an argument has a correlated subquery.
	_, hasNoInput := unnest.Input.(*Values)
	offered := Outputs(left)
	if !hasNoInput || !slices.ContainsFunc(unnest.Args, func(arg *Expr) bool { return arg.Reads(offered) }) {
		return nil
	}
	return unnest
}

// lateral makes a join whose right side reads its left run that side once for all the values read.
func (b *binder) lateral(n *Join, j *sql.Join) {
	outer, offered := free(n.Right), Outputs(n.Left)
	if !slices.ContainsFunc(outer, func(col *Col) bool { return slices.Contains(offered, col) }) {
		return
	}
	if j.Kind == sql.RightJoin || j.Kind == sql.FullJoin {
		b.fail(j.Pos, "the right side of a RIGHT or FULL JOIN cannot read the left side's columns")
	}
	n.Params = Refs(outer)
	var keys []*Col
	n.Right, n.Domain, keys = b.decorrelate(n.Right, outer, j.Pos)
	n.Conds = matching(n.Params, keys)
}

// attachToSides computes each dependent subquery of an outer join's condition on the side that it reads.
func (b *binder) attachToSides(n *Join, cond *Expr, at sql.Pos) *Expr {
	return cond.rewrite(func(e *Expr) *Expr {
		if e.Op != dependent {
			return nil
		}
		side := &n.Left
		if e.Reads(Outputs(n.Right)) {
			if side = &n.Right; e.Reads(Outputs(n.Left)) {
				return b.failAs(sql.CodeUnsupported, at, "a subquery in an outer join's ON cannot read both sides; move it to a derived table")
			}
		}
		*side = b.attach(*side, &e)
		return e
	})
}

// where adds conditions to a block's joins. Those with dependent subqueries come last, on the fewest rows.
func (b *binder) where(n *Inner, conds []*Expr) *Inner {
	for _, cond := range conds {
		if !cond.isDependent() {
			n.Conds = append(n.Conds, cond)
		}
	}
	for _, cond := range conds {
		if cond.isDependent() {
			input := b.attach(n, &cond)
			n = &Inner{[]Node{input}, []*Expr{cond}}
		}
	}
	return n
}

// conditions binds the terms of a WHERE, ON, HAVING or QUALIFY clause, which may be nil.
func (b *binder) conditions(e sql.Expr) []*Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *sql.Binary:
		if e.Op == sql.And {
			return append(b.conditions(e.Left), b.conditions(e.Right)...)
		}
	case *sql.Quantified:
		return []*Expr{b.quantified(e, !e.All)}
	}
	return slices.Clone(b.condition(e).Terms(And))
}
