package resolver

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// selectBlock resolves sel and the ORDER BY that goes with it, and returns the names of its outputs.
func (r *resolver) selectBlock(sel *sql.Select, orderBy *[]sql.Order, outer *scope) []string {
	r.foldSeriesBounds(sel)
	s := &scope{outer: outer, windows: sel.Windows, items: make([]item, 0, len(sel.Items))}
	r.from(sel.From, s)
	s.selecting = sel
	for _, it := range sel.Items {
		r.item(it, s)
		if len(s.items) > sql.MaxColumns {
			r.Failf(sql.CodeTooLarge, sel.Pos, "the select list has more than %d columns; select fewer", sql.MaxColumns)
		}
		if r.Err != nil {
			return nil
		}
	}
	if s.selecting = nil; len(s.items) == 0 {
		r.Failf(sql.CodeInvalid, sel.Pos, "the select list is empty; name a column")
	}
	names := make([]string, len(s.items))
	sel.Items = slices.Grow(sel.Items[:0], len(names))
	for i, it := range s.items {
		sel.Items, names[i] = append(sel.Items, it.Item), it.Alias.Name
	}
	sel.Where = r.expr(sel.Where, s)
	r.groupBy(sel.GroupBy, s)
	sel.Having = r.preferAliases(r.expr(sel.Having, s), sel.GroupBy, s)
	sel.Qualify = r.expr(sel.Qualify, s)
	for i, e := range sel.DistinctOn {
		sel.DistinctOn[i] = r.sortKey(e, s)
	}
	*orderBy = expandOrderByAll(*orderBy, len(names))
	for i, order := range *orderBy {
		(*orderBy)[i].Expr = r.sortKey(order.Expr, s)
	}
	if s.unnested {
		r.checkUnnested(sel, *orderBy)
	}
	sel.Windows, sel.Resolved = nil, true
	return names
}

func (r *resolver) item(it sql.Item, s *scope) {
	if r.Err != nil {
		return
	}
	if star, ok := it.Expr.(*sql.Star); ok {
		r.star(star, s)
		return
	}
	explicit := it.Alias.Name != ""
	var name string
	if column, isColumn := it.Expr.(*sql.Column); isColumn {
		written := column.Path[len(column.Path)-1].Name
		if it.Expr, name = r.column(column, s); r.dialect == sql.MySQL {
			name = written
		}
		it.Expr = encloseWholeRow(it.Expr)
	} else {
		var subquery *sql.Query
		if !explicit {
			name, subquery = r.deriveOutputName(it)
		}
		if it.Expr = r.expr(it.Expr, s); subquery != nil && r.Err == nil {
			name = subquery.Columns[0]
		}
	}
	if it.Text = ""; !explicit {
		it.Alias.Name = name
	}
	s.items = append(s.items, item{it, explicit})
}

func (r *resolver) star(star *sql.Star, s *scope) {
	var all []item
	found := false
	for i := range s.relations {
		rel := &s.relations[i]
		if star.Table != nil && !rel.answersTo(star.Table, r.dialect) {
			continue
		}
		found = true
		for index, name := range rel.columns {
			if star.Table != nil {
				all = append(all, item{Item: sql.Item{Expr: rel.column(star.Pos, index), Alias: sql.Ident{Name: name}}})
			} else if rel.shows(index) {
				all = append(all, item{
					Item: sql.Item{Expr: r.value(place{rel, index}, star.Pos), Alias: sql.Ident{Name: name}},
				})
			}
		}
		if !r.Grow(star.Pos, len(rel.columns)) {
			return
		}
	}
	if !found && star.Table != nil {
		r.unknownRelation(star.Pos, star.Table, s)
	} else if !found {
		r.Failf(sql.CodeInvalid, star.Pos, "* needs a FROM clause")
	}
	s.items = append(s.items, r.editStar(star, all, s)...)
}

// editStar applies EXCLUDE and REPLACE.
func (r *resolver) editStar(star *sql.Star, all []item, s *scope) []item {
	named := func(name sql.Ident) func(item) bool {
		matches := func(it item) bool { return r.dialect.SameName(it.Alias.Name, name.Name) }
		if r.spend(star.Pos, len(all)) && !slices.ContainsFunc(all, matches) {
			r.unknownColumn(&sql.Column{Pos: star.Pos, Path: []sql.Ident{name}}, s)
		}
		return matches
	}
	for _, name := range star.Exclude {
		if matches := named(name); r.Err == nil {
			all = slices.DeleteFunc(all, matches)
		}
	}
	for _, replacement := range star.Replace {
		if matches := named(replacement.Alias); r.Err == nil {
			all[slices.IndexFunc(all, matches)] = item{
				sql.Item{Expr: r.expr(replacement.Expr, s), Alias: replacement.Alias}, true,
			}
		}
	}
	return all
}

// ordinal returns the output that a whole number stands for, or -1 for any other expression.
func (r *resolver) ordinal(e sql.Expr, outputs int) int {
	n, ok := e.(*sql.Literal)
	if !ok || n.Kind != sql.NumberLiteral {
		return -1
	}
	number, err := strconv.Atoi(n.Text)
	if err != nil || number < 1 || number > outputs {
		r.Failf(sql.CodeInvalid, n.Pos, "%s is not the place of an output; use 1 to %d",
			sql.Abbreviate(n.Text), outputs)
		return -1
	}
	return number - 1
}

func (r *resolver) groupBy(group *sql.GroupBy, s *scope) {
	if group == nil {
		return
	}
	for i, key := range group.Keys {
		if index := r.ordinal(key, len(s.items)); index >= 0 {
			group.Keys[i] = r.Duplicate(s.items[index].Expr)
		} else if index := r.findGroupedOutput(key, s); index >= 0 {
			group.Keys[i] = r.Duplicate(s.items[index].Expr)
		} else {
			group.Keys[i] = r.expr(key, s)
		}
	}
	if !group.All {
		return
	}
	for _, it := range s.items {
		if isGroupable(it.Expr) {
			group.Keys = append(group.Keys, r.Duplicate(it.Expr))
		}
	}
	if group.All = false; group.Keys == nil {
		group.Sets = [][]int{nil}
	}
}

// findGroupedOutput returns the index of the output that a bare name in GROUP BY means, or -1. MySQL and SQLite
// take an output where the name matches columns of several tables, and PostgreSQL where it matches none.
func (r *resolver) findGroupedOutput(key sql.Expr, s *scope) int {
	c, ok := key.(*sql.Column)
	if !ok || len(c.Path) != 1 || r.dialect != sql.PostgreSQL && !r.dialect.IsLooselyTyped() {
		return -1
	}
	probe := resolver{dialect: r.dialect}
	found := probe.find(s.relations, nil, c.Path[0].Name, c.Pos)
	meansOutput := probe.Err != nil
	if r.dialect == sql.PostgreSQL {
		meansOutput = found.relation == nil
	}
	if !r.spend(c.Pos, probe.Steps) || !meansOutput {
		return -1
	}
	return r.outputNamed(c, s)
}

// isGroupable reports whether e may vary by row, and holds no aggregate or window function.
func isGroupable(e sql.Expr) bool {
	return !foldsRows(e) && holds(e, func(n sql.Node) bool {
		_, isColumn := n.(*sql.Column)
		_, isQuery := n.(*sql.Query)
		return isColumn || isQuery
	})
}

// foldsRows reports whether e holds an aggregate or window function of its own block.
func foldsRows(e sql.Expr) bool {
	return holds(e, func(n sql.Node) bool {
		call, ok := n.(*sql.Call)
		return ok && (call.Over != nil || call.IsAggregate())
	})
}

// holds reports whether a node of e matches. It does not look inside subqueries.
func holds(e sql.Expr, matches func(sql.Node) bool) (found bool) {
	sql.Walk(e, func(n sql.Node) bool {
		_, nested := n.(*sql.Query)
		found = found || matches(n)
		return !found && !nested
	})
	return found
}

// preferAliases applies the rule of HAVING: outside aggregates, a bare name that is both an
// ungrouped column and an alias means the alias, except in SQLite and PostgreSQL.
func (r *resolver) preferAliases(e sql.Expr, group *sql.GroupBy, s *scope) sql.Expr {
	if e == nil || r.Err != nil || r.dialect == sql.SQLite || r.dialect == sql.PostgreSQL {
		return e
	}
	// DuckDB alone looks for aliases even inside an expression that is a key.
	_, isColumn := e.(*sql.Column)
	if (isColumn || r.dialect != sql.DuckDB) && group != nil &&
		slices.ContainsFunc(group.Keys,
			func(key sql.Expr) bool { return r.spend(key.Position(), 0) && r.Equal(key, e) }) {
		return e
	}
	switch e := e.(type) {
	case *sql.Column:
		if i := r.alias(e, s); i >= 0 {
			return r.Duplicate(s.items[i].Expr)
		}
	case *sql.Call:
		if e.IsAggregate() {
			return e
		}
	}
	sql.MapOperands(e, func(child sql.Expr) sql.Expr { return r.preferAliases(child, group, s) })
	return e
}
