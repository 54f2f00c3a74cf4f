// Package exec runs plans. Each chain of operators becomes a pipeline that the cores push batches
// through. A pipeline is compiled only once the rows that it depends on exist, so it is fitted to
// their real sizes and keys.
package exec

import (
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// MaxBatch is the most rows that a batch may have.
const MaxBatch = 1 << 13

// Every batch shares these, and nothing writes to them.
var (
	identity = vector.Sequence(nil, MaxBatch)
	zeros    = make([]int32, MaxBatch)
)

// Tables is the data of a query's tables.
type Tables struct {
	Data    map[*sql.Table]*column.Table
	NoCache bool
}

type executor struct {
	*work.Job
	tables  Tables
	shared  map[*plan.Shared]*relation
	sets    map[*plan.Shared]*set
	outer   *executor // around one round of a recursion
	spiller *Spiller  // nil unless the executor is in spill mode
	loaded  bool      // the query has had to load a table's columns

	maskBytes int64 // charged for membership masks
}

func newExecutor(job *work.Job, tables Tables, outer *executor) *executor {
	return &executor{Job: job, tables: tables, shared: map[*plan.Shared]*relation{}, sets: map[*plan.Shared]*set{}, outer: outer}
}

// A relation is rows in memory.
type relation struct {
	rows    int
	columns []*column.Column
}

func (x *executor) materialize(r plan.Relation) (*relation, error) {
	p, err := x.open(r.Node, demand{cols: r.Cols})
	if err != nil {
		return nil, err
	}
	return p.collect(r.Cols, nil, plan.NoLimit)
}

// sharedRows computes a shared relation on first use.
func (x *executor) sharedRows(s *plan.Shared) (*relation, error) {
	owner := x
	for scope := x; scope != nil; scope = scope.outer {
		if r := scope.shared[s]; r != nil {
			return r, nil
		}
		if !s.Varies {
			owner = scope
		}
	}
	r, err := owner.materialize(s.Relation)
	owner.shared[s] = r
	return r, err
}

// A demand is what the operators above ask of a node.
type demand struct {
	cols  []*plan.Col  // may list columns that the node does not offer
	conds []*plan.Expr // that a scan's rows are about to be filtered by
	rows  int          // if not 0, they will stop after so many
	// ignoresOrder promises that the order of the rows does not matter.
	ignoresOrder bool
}

func (d demand) needs(col *plan.Col) bool { return slices.Contains(d.cols, col) }

// and returns a demand for these columns too, and for all rows.
func (d demand) and(cols ...*plan.Col) demand { return demand{cols: slices.Concat(d.cols, cols)} }

// open returns a pipeline that gives a node's rows, having run whatever must finish first.
func (x *executor) open(node plan.Node, want demand) (*pipeline, error) {
	if err := x.Context.Err(); err != nil {
		return nil, err
	}
	switch n := node.(type) {
	case *plan.Scan:
		return x.scanTable(n, want)
	case *plan.Read:
		if x.spiller != nil {
			return x.readSpooled(n)
		}
		r, err := x.sharedRows(n.From)
		if err != nil {
			return nil, err
		}
		return x.scan(r, n.Cols), nil
	case *plan.Values:
		return x.scan(plainRelation(n.Rows, n.Vectors), n.Cols), nil
	case *plan.Filter:
		below := want.and(plan.Inputs(n)...)
		below.conds, below.ignoresOrder = slices.Concat(n.Conds, want.conds), want.ignoresOrder
		p, err := x.open(n.Input, below)
		if err == nil {
			p.pending = append(p.pending, n.Conds...)
		}
		return p, err
	case *plan.Project:
		return x.project(n, want)
	case *plan.Inner:
		return x.inner(n, want)
	case *plan.Join:
		return x.join(n, want)
	case *plan.Aggregate:
		return x.aggregate(n, want)
	case *plan.Window:
		return x.window(n, want)
	case *plan.Sort:
		return x.sort(n, want)
	case *plan.Union:
		return x.union(n, want)
	case *plan.Recursive:
		return x.recursive(n)
	case *plan.Unnest:
		return x.unnest(n, want)
	default:
		return nil, fmt.Errorf("no operator runs %T", node)
	}
}

func plainRelation(rows int, vectors []vector.Vector) *relation {
	r := &relation{rows: rows}
	for _, v := range vectors {
		r.columns = append(r.columns, column.Plain(v))
	}
	return r
}

func (r *relation) vectors() []vector.Vector {
	vectors := make([]vector.Vector, len(r.columns))
	for i, c := range r.columns {
		vectors[i] = c.All()
	}
	return vectors
}

// pick returns the given rows without copying a value.
func (r *relation) pick(rows []int32) *relation {
	picked, codes := &relation{rows: len(rows)}, column.CodesOf(rows, r.rows)
	for _, c := range r.columns {
		picked.columns = append(picked.columns, c.Through(codes))
	}
	return picked
}

func (x *executor) project(n *plan.Project, want demand) (*pipeline, error) {
	defs := slices.DeleteFunc(slices.Clone(n.Defs), func(def plan.Def) bool { return !want.needs(def.Col) })
	below := want.and(plan.Inputs(&plan.Project{Defs: defs})...)
	below.rows, below.ignoresOrder = want.rows, want.ignoresOrder
	p, err := x.open(n.Input, below)
	if err != nil {
		return nil, err
	}
	var (
		cols  []*plan.Col
		exprs []*plan.Expr
	)
	for _, def := range defs {
		if def.Expr.Op == plan.Ref {
			p.bound[def.Col] = p.bound[def.Expr.Col]
		} else {
			cols, exprs = append(cols, def.Col), append(exprs, def.Expr)
		}
	}
	if len(cols) > 0 {
		values := p.outputs(exprs)
		p.addStage(func(w *work.Worker, b *batch, next sink) error {
			vectors, err := evaluateAll(w.Arena, b, values)
			if err != nil {
				return err
			}
			return next(w, b.withVectors(vectors...))
		})
		p.addComputed(cols...)
	}
	return p, nil
}
