package parser

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// groupBy lays out every key of a GROUP BY as one flat list, and works out the sets over them.
func (p *parser) groupBy() *sql.GroupBy {
	group := &sql.GroupBy{All: p.accept("ALL")}
	if group.All {
		return group
	}
	sets := [][]int{nil}
	for more := true; more; more = p.accept(",") && !p.token().endsList() {
		sets = p.crossSets(sets, p.groupingElement(group))
	}
	if p.accept("WITH", "ROLLUP") {
		sets = p.rollup(len(group.Keys), func(i int) []int { return []int{i} })
	}
	if len(sets) > 1 || len(group.Keys) == 0 {
		group.Sets = sets
	}
	return group
}

// endsList reports whether t, after a comma, shows that the comma was a trailing one.
func (t *token) endsList() bool {
	return t.kind == endToken || slices.Contains([]string{")", ";", "HAVING", "ORDER", "LIMIT", "QUALIFY"}, t.key)
}

func (p *parser) groupingElement(group *sql.GroupBy) [][]int {
	unit := func() []int { return p.groupingUnit(group) }
	switch {
	case p.is("ROLLUP", "("):
		p.at++
		units := parenList(p, unit)
		return p.rollup(len(units), func(i int) []int { return units[i] })
	case p.is("CUBE", "("):
		p.at++
		sets := [][]int{nil}
		for _, keys := range parenList(p, unit) {
			sets = p.crossSets(sets, [][]int{keys, nil})
		}
		return sets
	case p.accept("GROUPING", "SETS"):
		p.enter()
		defer p.leave()
		count := 0
		return slices.Concat(parenList(p, func() [][]int {
			sets := p.groupingElement(group)
			count += len(sets)
			p.checkSets(count, 0)
			return sets
		})...)
	}
	return [][]int{unit()}
}

// groupingUnit reads a key, or a list of keys in parentheses, and returns their places.
func (p *parser) groupingUnit(group *sql.GroupBy) []int {
	key := func() int {
		if len(group.Keys) == 0 {
			p.glue(" group by ")
		} else {
			p.glue(",")
		}
		p.layExpr()
		group.Keys = append(group.Keys, nil)
		return len(group.Keys) - 1
	}
	if p.accept("(", ")") {
		return nil
	}
	if p.is("(") && !p.opensQuery(p.at) {
		if after := &p.tokens[p.token().closer+1]; after.key == "," || after.endsList() {
			return parenList(p, key)
		}
	}
	return []int{key()}
}

func (p *parser) rollup(units int, unit func(int) []int) [][]int {
	sets, keys := [][]int{nil}, 0
	for i := 0; i < units && p.checkSets(i+2, keys); i++ {
		sets = append(sets, slices.Concat(sets[i], unit(i)))
		keys += len(sets[i+1])
	}
	slices.Reverse(sets)
	return sets
}

// crossSets joins each of left with each of right. It takes over left.
func (p *parser) crossSets(left, right [][]int) [][]int {
	if len(left) == 0 || len(right) == 0 || !p.checkSets(len(left)*len(right), len(left)*len(right)*(len(left[0])+len(right[0]))) {
		return nil
	}
	if len(right) == 1 {
		for i := range left {
			left[i] = append(left[i], right[0]...)
		}
		return left
	}
	var sets [][]int
	keys := 0
	for _, a := range left {
		for _, b := range right {
			if keys += len(a) + len(b); !p.checkSets(len(sets), keys) {
				return nil
			}
			sets = append(sets, slices.Concat(a, b))
		}
	}
	return sets
}

func (p *parser) checkSets(sets, keys int) bool {
	if sets > sql.MaxGroupingSets || keys > sql.MaxNodes {
		p.fail(sql.CodeTooLarge, p.token().pos,
			"the GROUP BY expands to more than %d grouping sets or %d keys; list only the sets that you need",
			sql.MaxGroupingSets, sql.MaxNodes)
	}
	return p.Err == nil
}
