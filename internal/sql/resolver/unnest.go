package resolver

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// unnest reads unnest(list) in a select list as the column of one more relation in the FROM clause.
func (r *resolver) unnest(call *sql.Call, s *scope) sql.Expr {
	sel := s.selecting
	if sel == nil || s.unnested || !call.HasNoClauses() {
		r.Failf(sql.CodeUnsupported, call.Pos,
			"unnest can stand once in a select list; write FROM ..., unnest(list) AS u(value) instead")
		return call
	}
	s.unnested = true
	elements := &sql.TableFunc{Pos: call.Pos, Name: call.Name, Args: call.Args}
	if r.tableFunc(elements, s); sel.From == nil {
		sel.From = elements
	} else {
		sel.From = &sql.Join{Pos: call.Pos, Kind: sql.CrossJoin, Left: sel.From, Right: elements}
	}
	s.relations[len(s.relations)-1].gone = true
	return &sql.Column{Pos: call.Pos, Source: elements.Source}
}

// checkUnnested refuses a block whose unnest would have to run after its groups or windows.
func (r *resolver) checkUnnested(sel *sql.Select, orderBy []sql.Order) {
	folds := sel.GroupBy != nil || sel.Having != nil || sel.Qualify != nil ||
		slices.ContainsFunc(orderBy, func(o sql.Order) bool { return foldsRows(o.Expr) })
	sql.Walk(sel, func(n sql.Node) bool {
		e, isExpr := n.(sql.Expr)
		_, nested := n.(*sql.Query)
		folds = folds || isExpr && foldsRows(e)
		return !isExpr && !nested
	})
	if folds {
		r.Failf(sql.CodeUnsupported, sel.Pos,
			"unnest in a select list cannot go with aggregates or windows; write FROM ..., "+
				"unnest(list) AS u(value) instead")
	}
}

// unnestedSeries returns the inner call of unnest(generate_series(...)) or unnest(range(...)), which
// gives the same rows as a table function, or nil.
func (r *resolver) unnestedSeries(f *sql.TableFunc) *sql.Call {
	if f.Name != "unnest" || len(f.Args) != 1 || r.dialect != sql.DuckDB {
		return nil
	}
	if call, ok := f.Args[0].(*sql.Call); ok && call.HasNoClauses() &&
		(call.Name == "generate_series" || call.Name == "range") {
		return call
	}
	return nil
}

// foldSeriesBounds moves the aggregates of a block such as SELECT unnest(generate_series(min(d), max(d), ...))
// FROM t into a derived table, so that the series runs after them. It takes a block not yet resolved.
func (r *resolver) foldSeriesBounds(sel *sql.Select) {
	if len(sel.Items) != 1 || sel.GroupBy != nil || sel.Having != nil || sel.Qualify != nil {
		return
	}
	var series *sql.Call
	holds(sel.Items[0].Expr, func(n sql.Node) bool {
		if call, ok := n.(*sql.Call); ok {
			series = r.unnestedSeries(&sql.TableFunc{Name: call.Name, Args: call.Args})
		}
		return series != nil
	})
	if series == nil || !foldsRows(series) || !r.Grow(sel.Pos, len(series.Args)) {
		return
	}
	bounds := &sql.Select{Pos: sel.Pos, From: sel.From, Where: sel.Where, Windows: sel.Windows}
	for i, arg := range series.Args {
		if _, constant := arg.(*sql.Literal); !constant {
			name := sql.Ident{Name: "bound" + strconv.Itoa(i+1)}
			bounds.Items, series.Args[i] = append(bounds.Items, sql.Item{Expr: arg, Alias: name}), &sql.Column{
				Pos: arg.Position(), Path: []sql.Ident{name},
			}
		}
	}
	sel.From, sel.Where, sel.Windows = &sql.Derived{
		Pos: sel.Pos, Query: &sql.Query{Pos: sel.Pos, Body: bounds},
	}, nil, nil
}
