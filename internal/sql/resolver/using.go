package resolver

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// mergeSides resolves USING or NATURAL, and returns the join's relations in the order in which * shows them.
func (r *resolver) mergeSides(join *sql.Join, left, right []relation) []relation {
	first, second := left, right
	if r.dialect == sql.MySQL && join.Kind == sql.RightJoin { // which it reads as a LEFT JOIN
		first, second = right, left
	}
	if join.Natural {
		if join.Using = r.sharedNames(first, second); join.Using == nil {
			r.Failf(sql.CodeInvalid, join.Pos, "the two sides of the NATURAL JOIN share no column; join them with ON")
		}
	} else if r.dialect == sql.MySQL {
		r.sortByPlace(join.Using, first)
	}
	if leading := r.using(join, left, right); leading.columns != nil {
		return slices.Concat([]relation{leading}, first, second)
	}
	return slices.Concat(first, second)
}

// sortByPlace puts names in the order of the columns that they name.
func (r *resolver) sortByPlace(names []sql.Ident, relations []relation) {
	next := 0
	for i := range relations {
		for index, column := range relations[i].columns {
			if !r.spend(sql.Pos{}, len(names)) {
				return
			}
			at := slices.IndexFunc(names[next:], func(name sql.Ident) bool {
				return r.dialect.SameName(name.Name, column)
			})
			if at >= 0 && relations[i].shows(index) {
				names[next], names[next+at] = names[next+at], names[next]
				next++
			}
		}
	}
}

func (r *resolver) sharedNames(left, right []relation) (names []sql.Ident) {
	for i := range left {
		for index, name := range left[i].columns {
			if r.Err == nil && left[i].shows(index) && r.find(right, nil, name, sql.Pos{}).relation != nil {
				names = append(names, sql.Ident{Name: name})
			}
		}
	}
	return names
}

// using turns a USING list into a condition, and makes each pair of columns one. DuckDB and SQLite
// leave that column in the left one's place. The others put it first, in the relation returned.
func (r *resolver) using(join *sql.Join, left, right []relation) (leading relation) {
	var terms []sql.Expr
	for _, name := range join.Using {
		a, b := r.find(left, nil, name.Name, join.Pos), r.find(right, nil, name.Name, join.Pos)
		if a.relation == nil || b.relation == nil {
			r.Failf(sql.CodeUnknownColumn, join.Pos,
				"no column %q on both sides of the join; use ON to pair columns of different names",
				sql.Abbreviate(name.Name))
			return leading
		}
		terms = append(terms, &sql.Binary{
			Pos: join.Pos, Op: sql.Eq, Left: r.value(a, join.Pos), Right: r.value(b, join.Pos),
		})
		value := r.value(a, join.Pos)
		switch join.Kind {
		case sql.RightJoin:
			value = r.value(b, join.Pos)
		case sql.FullJoin:
			value = &sql.Call{Pos: join.Pos, Name: "coalesce", Args: []sql.Expr{value, r.value(b, join.Pos)}}
		}
		b.merge(b.index, nil)
		if r.dialect != sql.DuckDB && r.dialect != sql.SQLite {
			leading.merge(len(leading.columns), value)
			leading.columns, value = append(leading.columns, a.columns[a.index]), nil
		}
		a.merge(a.index, value)
	}
	if join.AsOf {
		terms[len(terms)-1].(*sql.Binary).Op = sql.Ge
	}
	if join.Kind == sql.CrossJoin {
		join.Kind = sql.InnerJoin
	}
	join.On, join.Using, join.Natural = sql.Chain(sql.And, terms...), nil, false
	return leading
}
