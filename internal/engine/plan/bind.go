package plan

import (
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Plan is a bound query.
type Plan struct {
	Relation
	Names []string

	shared []*Shared // every one that has a Node
}

// maxBlocks bounds the SELECT blocks bound, since a CTE that reads outer columns is bound for each use.
const maxBlocks = 20_000

// maxFolded bounds the bytes of all the constants computed in binding, which no memory budget covers.
const maxFolded = 64 << 20

// A binder keeps its first error and carries on with NULLs, so that its methods return plain values.
type binder struct {
	env       scalar.Env
	options   Options
	err       error
	sources   map[*sql.Source]func(index int) *Col
	ctes      map[*sql.CTE]*Shared
	origins   map[sql.Pos]*sql.Query // the first subquery bound at each position
	shared    []*Shared
	block     *block
	blocks    int
	folded    int64
	constants *vector.Arena // for constant folding
	repeats   int           // how often lists of percentiles have the expression at hand bound
	loops     int           // recursions around the query at hand
}

// Options choose among plans with the same rows.
type Options struct {
	// JoinsInSubqueries binds x IN (subquery) as a join, which can spill, instead of a set in memory.
	JoinsInSubqueries bool
}

// Bind gives a resolved query its types and operators.
func Bind(q *sql.Query, env scalar.Env, options Options) (*Plan, error) {
	b := &binder{env: env, options: options, sources: map[*sql.Source]func(int) *Col{}, ctes: map[*sql.CTE]*Shared{}}
	b.origins = map[sql.Pos]*sql.Query{}
	b.constants = &vector.Arena{BuildLimit: env.BuildLimit, OnHeap: true}
	root := b.query(q)
	if b.err != nil {
		return nil, b.err
	}
	return &Plan{Relation: root, Names: q.Columns, shared: b.shared}, nil
}

// CountTerms returns the number of expression nodes in the plan.
func (p *Plan) CountTerms() (count int) {
	addTerms := func(_ Node, exprs []**Expr, _ []*Col) {
		for _, e := range exprs {
			count += 1 + (*e).below
		}
	}
	walk(p.Node, addTerms)
	for _, s := range p.shared {
		if s.Node != nil {
			walk(s.Node, addTerms)
		}
	}
	return count
}

// isStopped reports whether binding has failed or its context has ended.
func (b *binder) isStopped() bool {
	if b.err == nil && b.env.Context != nil {
		b.err = b.env.Context.Err()
	}
	return b.err != nil
}

// Fields returns the names and types of the outputs.
func (p *Plan) Fields() []sql.Field {
	fields := make([]sql.Field, len(p.Cols))
	for i, col := range p.Cols {
		fields[i] = sql.Field{Name: p.Names[i], Type: col.Type}
	}
	return fields
}

func (b *binder) fail(at sql.Pos, format string, args ...any) *Expr {
	return b.failAs(sql.CodeInvalid, at, format, args...)
}

func (b *binder) failAs(code sql.Code, at sql.Pos, format string, args ...any) *Expr {
	if b.err == nil {
		b.err = sql.Errorf(code, at, format, args...)
	}
	return null(sql.Type{})
}

func (b *binder) query(q *sql.Query) Relation {
	outer := b.block
	defer func() { b.block = outer }()
	var (
		r        Relation
		ordering Ordering
	)
	if s, ok := q.Body.(*sql.Select); ok {
		r, ordering = b.selectBlock(s, q.OrderBy)
	} else {
		r = b.body(q.Body)
		b.block = &block{outputs: Refs(r.Cols), clause: "ORDER BY"}
		ordering = b.ordering(q.OrderBy)
		r.Node = b.attach(r.Node, places(ordering.Keys)...)
	}
	b.block = &block{clause: "LIMIT"}
	sort := &Sort{Input: r.Node, Order: ordering, Limit: b.rowCount(q.Limit, NoLimit), Offset: b.rowCount(q.Offset, 0)}
	if len(ordering.Keys) > 0 || sort.Limit != NoLimit || sort.Offset > 0 {
		r.Node = sort
	}
	return r
}

func (b *binder) rowCount(given sql.Expr, otherwise int) int {
	if given == nil {
		return otherwise
	}
	e := b.cast(b.expr(given), bigint, given.Position())
	switch {
	case e.IsNullConst():
	case e.Op != Const || vector.Values[int64](e.Value)[0] < 0:
		b.fail(given.Position(), "LIMIT and OFFSET take a constant that is not negative")
	default:
		return int(min(vector.Values[int64](e.Value)[0], int64(NoLimit)))
	}
	return otherwise
}

func (b *binder) ordering(keys []sql.Order) (o Ordering) {
	for _, key := range keys {
		o.Keys = append(o.Keys, b.expr(key.Expr))
		o.Directions = append(o.Directions, order.Direction{Desc: key.Desc, NullsFirst: key.NullsFirst})
	}
	return o
}

func (b *binder) body(body sql.Body) Relation {
	switch body := body.(type) {
	case *sql.Select:
		return b.query(&sql.Query{Body: body})
	case *sql.SetOp:
		return b.setOp(body)
	case *sql.Values:
		return b.values(body)
	default:
		return b.query(body.(*sql.Query))
	}
}

// project gives each expression a column, reusing the input's own where that is all it reads.
func (b *binder) project(input Node, exprs []*Expr) Relation {
	exprs = slices.Clone(exprs)
	input = b.attach(input, places(exprs)...)
	offered, cols := Outputs(input), make([]*Col, len(exprs))
	var defs []Def
	for i, e := range exprs {
		if cols[i] = e.Col; e.Op != Ref || !slices.Contains(offered, e.Col) {
			cols[i] = colFor(e)
			defs = append(defs, Def{cols[i], e})
		}
	}
	if defs != nil {
		input = &Project{input, defs}
	}
	return Relation{input, cols}
}

func colFor(e *Expr) *Col {
	if e.Op == Ref {
		return &Col{e.Col.Name, e.Type}
	}
	return &Col{Type: e.Type}
}

func copies(cols []*Col) []*Col {
	out := make([]*Col, len(cols))
	for i, col := range cols {
		out[i] = &Col{col.Name, col.Type}
	}
	return out
}

func (b *binder) values(v *sql.Values) Relation {
	outer := b.block
	defer func() { b.block = outer }()
	b.block = &block{clause: "VALUES"}
	table, allConst := &Values{Rows: len(v.Rows)}, true
	rows := make([][]*Expr, len(v.Rows))
	for c := range v.Rows[0] {
		cells := make([]*Expr, len(v.Rows))
		for r, row := range v.Rows {
			cells[r] = b.expr(row[c])
		}
		cells = b.unify(v.Pos, cells...)
		column := vector.Empty(cells[0].Type)
		for r, cell := range cells {
			rows[r] = append(rows[r], cell)
			if allConst = allConst && cell.Op == Const && b.err == nil; allConst {
				column.Append(cell.Value)
			}
		}
		table.Cols, table.Vectors = append(table.Cols, &Col{fmt.Sprint("col", c), column.Type}), append(table.Vectors, column)
	}
	if allConst {
		return Relation{table, table.Cols}
	}
	union := &Union{Cols: table.Cols}
	for _, row := range rows {
		union.Inputs = append(union.Inputs, b.project(&Values{Rows: 1}, row))
	}
	return Relation{union, union.Cols}
}

// castTo gives a relation's columns the types of others.
func (b *binder) castTo(r Relation, like []*Col, at sql.Pos) Relation {
	exprs := Refs(r.Cols)
	for i, e := range exprs {
		exprs[i] = b.cast(e, like[i].Type, at)
	}
	return b.project(r.Node, exprs)
}
