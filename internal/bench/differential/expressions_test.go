//go:build integration

package differential

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

type generator struct {
	*rand.Rand
	names     int
	ctes      []relation
	mainTable table // what a large query reads first
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func (g *generator) kind() kind {
	return oneOf(g, integer, integer, integer, decimal, double, text, text, date, timestamp, boolean)
}

// A scope is what an expression may read.
type scope struct {
	columns    []column
	rows       int // a rough bound
	subqueries int // how deep they may still nest
}

var constants = map[kind][]string{
	integer:   {"1", "0", "2", "3", "(-4)", "7", "20", "NULL::INTEGER"},
	decimal:   {"1.50", "0.00", "(-2.25)", "99.95", "NULL::DECIMAL(6,2)"},
	double:    {"1e0", "0e0", "2.5e0", "(-0.25e0)", "NULL::DOUBLE"},
	text:      {"'a'", "''", "'b'", "'ab'", "'n1'", "'n12'", "'é'", "NULL::VARCHAR"},
	date:      {"DATE '2024-02-29'", "DATE '2023-12-31'", "DATE '2024-07-01'", "NULL::DATE"},
	timestamp: {"TIMESTAMP '2024-03-01'", "TIMESTAMP '2024-02-29 12:28:00'", "NULL::TIMESTAMP"},
	boolean:   {"true", "false", "NULL::BOOLEAN"},
}

// In a form, $ and a letter stand for a value of a kind. $v is the result's kind, and each $a is
// one kind chosen at random.
var (
	kindsByLetter = map[byte]kind{'i': integer, 'm': decimal, 'x': double, 's': text, 'd': date, 't': timestamp, 'b': boolean}

	formsOfAnyKind = []string{
		"coalesce($v, $v)", "nullif($v, $v)", "CASE WHEN $b THEN $v ELSE $v END", "CASE WHEN $b THEN $v WHEN $b THEN $v END",
		"CASE $a WHEN $a THEN $v ELSE $v END", "if($b, $v, $v)", "greatest($v, $v)", "least($v, $v, $v)", "[$v, $v][$i::INTEGER % 3]",
	}
	forms = map[kind][]string{
		integer: {
			"($i + $i)", "($i - $i)", "($i % 100 * ($i % 100))", "($i // $i)", "($i % $i)", "($i % 3)", "(- $i)", "abs($i)", "sign($m)::INTEGER",
			"length($s)", "strpos($s, $s)", "ascii($s)", "year($d)", "month($d)", "quarter($t)", "week($d)", "dayofweek($d)", "hour($t)",
			"($d - $d)", "date_diff('month', $d, $d)", "date_diff('hour', $t, $t)", "date_sub('month', $d, $d)", "$m::BIGINT", "$x::BIGINT",
			"$b::INTEGER", "TRY_CAST($s AS INTEGER)", "round($i, -1)", "{'f': $i, 'g': $s}.f",
		},
		decimal: {
			"($m + $m)", "($m - $i)", "($m * ($i % 10))", "($m * 0.15)::DECIMAL(18,2)", "($m % 7)", "round($m, 1)::DECIMAL(18,2)",
			"floor($m)::DECIMAL(18,2)", "abs($m)", "(- $m)", "$x::DECIMAL(18,2)", "$i::DECIMAL(30,2)",
		},
		double: {"($x + $x)", "($x - $i)", "($x * ($i % 10))", "($i / 4)", "round($x)", "ceil($x)", "abs($x)", "trunc($x)"},
		text: {
			"($s || $s)", "concat($s, $i)", "concat_ws('-', $s, $s)", "upper($s)", "lower($s)", "substring($s, 2)", "substring($s, $i::INTEGER % 4, 2)",
			"left($s, $i::INTEGER % 4)", "right($s, 1)", "trim($s, 'a')", "replace($s, $s, 'z')", "lpad($s, 3, '*')", "reverse($s)",
			"split_part($s, ' ', 1)", "regexp_extract($s, '[0-9]+')", "regexp_replace($s, '[ab]', 'x', 'g')", "$i::VARCHAR", "$m::VARCHAR",
			"$d::VARCHAR", "strftime($t, '%Y-%m %a')", "monthname($d)",
		},
		date: {"($d + ($i % 400)::INTEGER)", "($d - 30)", "$t::DATE", "last_day($d)", "date_trunc('month', $d)::DATE", "date_trunc('week', $t)::DATE"},
		timestamp: {
			"$d::TIMESTAMP", "($d + INTERVAL 1 MONTH)", "($t - INTERVAL '90 minutes')", "date_trunc('hour', $t)", "date_trunc('quarter', $t)",
			"($t + ($i % 50)::INTEGER * INTERVAL 1 DAY)",
		},
		boolean: {
			"($a = $a)", "($a <> $a)", "($a < $a)", "($a <= $a)", "($a > $a)", "($a >= $a)", "($i < $m)", "($x >= $i)", "($d < $t)",
			"($a IS NULL)", "($a IS NOT NULL)", "($a IS DISTINCT FROM $a)", "($a IS NOT DISTINCT FROM $a)",
			"($a BETWEEN $a AND $a)", "($a NOT BETWEEN $a AND $a)", "($a IN ($a, $a, $a))", "($a NOT IN ($a, $a))",
			"($i IN (0, 1, 5))", "($s NOT IN ('a', 'n1'))", "($i > 2)", "($s = 'a')", "($d >= '2024-06-01')", "($m < 50)",
			"($b AND $b)", "($b AND $b)", "($b OR $b)", "($b OR $b)", "(NOT $b)", "($b IS TRUE)", "($b IS NOT FALSE)",
			"($s LIKE 'a%')", "($s NOT LIKE '%1_')", "($s ILIKE '%A%')", "($s LIKE $s || '%')", "starts_with($s, $s)",
		},
	}
)

// fill turns a form into a node, with a child from next for each placeholder.
func (g *generator) fill(result kind, form string, next func(kind) *node) *node {
	n, shared := value(result, ""), g.kind()
	for i, text := range strings.Split(form, "$") {
		if i == 0 {
			n.template = text
			continue
		}
		k := cmp.Or(kindsByLetter[text[0]], shared)
		if text[0] == 'v' {
			k = result
		}
		n.template, n.children = n.template+"$"+text[1:], append(n.children, next(k))
	}
	return n
}

func (g *generator) column(s scope, k kind) *node {
	var names []string
	for _, c := range s.columns {
		if c.kind == k {
			names = append(names, c.name)
		}
	}
	if names == nil {
		names = constants[k]
	}
	return value(k, oneOf(g, names...))
}

func (g *generator) expression(s scope, k kind, depth int) *node {
	next := func(k kind) *node { return g.expression(s, k, depth-1-g.IntN(2)) }
	switch {
	case depth <= 0 && g.chance(15):
		return value(k, oneOf(g, constants[k]...))
	case depth <= 0:
		return g.column(s, k)
	case s.subqueries > 0 && g.chance(8+22*vector.Bit(k == boolean)):
		return g.subquery(s, k)
	case g.chance(15):
		return g.fill(k, oneOf(g, formsOfAnyKind...), next)
	default:
		return g.fill(k, oneOf(g, forms[k]...), next)
	}
}

// plainTests set a column against constants, which the engine runs on codes and bounds.
var plainTests = []string{
	"($i = 3)", "($i >= 2)", "($i < 250)", "($i BETWEEN 1 AND 20)", "($i IN (0, 2, 9, 69999))", "($i NOT IN (0, 3))", "($i > 1.5)", "($i <> 0)",
	"($m >= 99.95)", "($m < 10)", "($m BETWEEN 0.051 AND 70)", "($x > 2)", "($s = 'ab')", "($s <> 'a')", "($s > 'a')", "($s IN ('', 'b', 'n2'))",
	"($s LIKE '%1')", "(lower($s) = 'a')", "($d < DATE '2024-03-01')", "($d BETWEEN '2024-01-01' AND '2024-12-31')", "(year($d) = 2024)",
	"($d > TIMESTAMP '2024-02-29 10:00:00')", "($t::DATE = '2024-03-01')", "($t >= DATE '2024-03-02')", "($a IS NOT NULL)", "$b",
}

func (g *generator) condition(s scope) *node {
	switch {
	case g.chance(15):
		return value(boolean, oneOf(g, "($ AND $)", "($ OR $)", "($ AND NOT $)"), g.condition(s), g.condition(s))
	case g.chance(45):
		return g.fill(boolean, oneOf(g, plainTests...), func(k kind) *node { return g.column(s, k) })
	default:
		return g.expression(s, boolean, 1+g.IntN(2))
	}
}

var (
	aggregatesOfAnyKind = []string{"min($v)", "max($v)"}
	aggregates          = map[kind][]string{
		integer: {"count(*)", "count($a)", "count(DISTINCT $a)", "sum($i)", "sum($i)", "sum(DISTINCT $i)", "quantile_disc($i, 0.25)"},
		decimal: {"sum($m)", "sum($m)", "sum(DISTINCT $m)"},
		double:  {"sum($x)", "median($i)"},
		boolean: {"bool_and($b)", "bool_or($b)"},
	}
	// inexactAggregates depend on the order of the rows in their last digits, so they only stand
	// where nothing is computed from them.
	inexactAggregates = []string{"avg($i)", "avg($m)", "avg($x)", "stddev_samp($i)", "var_pop($x)", "covar_pop($i, $x)", "quantile_cont($x, 0.3)"}
)

func (g *generator) aggregate(s scope, k kind) *node {
	if k == text && s.rows < 1000 && g.chance(25) {
		item := g.column(s, text)
		return value(text, "string_agg($, ',' ORDER BY $ DESC)", item, item)
	}
	return g.aggregateOf(s, k, oneOf(g, slices.Concat(aggregatesOfAnyKind, aggregates[k])...))
}

func (g *generator) aggregateOf(s scope, k kind, form string) *node {
	s.subqueries = 0
	n := g.fill(k, form, func(k kind) *node {
		if g.chance(70) {
			return g.column(s, k)
		}
		return g.expression(s, k, 1)
	})
	if g.chance(15) {
		n.template, n.children = n.template+"$", append(n.children, optional(" FILTER (WHERE $)", g.condition(s)))
	}
	return n
}

func (g *generator) direction() string {
	return oneOf(g, "", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
}

// window returns a window function. Where byPosition, its result may depend on the order of ties,
// so the window orders by every column.
func (g *generator) window(s scope, k kind, byPosition bool) *node {
	s.subqueries = 0
	partition := piece("")
	if g.chance(70) {
		partition = optional("PARTITION BY $ ", g.expression(s, g.kind(), g.IntN(2)))
	}
	calls := slices.Concat(aggregatesOfAnyKind, aggregates[k])
	if s.rows > 1000 {
		calls = slices.DeleteFunc(calls, regexp.MustCompile("DISTINCT|median|quantile").MatchString)
	}
	call, order := oneOf(g, calls...), "ORDER BY "+oneOf(g, s.columns...).name+g.direction()
	frames := []string{"", "", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING"}
	switch {
	case byPosition:
		for _, c := range s.columns {
			order += ", " + c.name
		}
		frames = []string{"", " ROWS 2 PRECEDING", " ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING", " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"}
		call = oneOf(g, call, call, "lag($v)", "lead($v, 2, $v)", "first_value($v)", "last_value($v IGNORE NULLS)", "nth_value($v, 2)")
		if k == integer && g.chance(40) {
			call, frames = oneOf(g, "row_number()", "ntile(3)"), frames[:1]
		}
	case k == integer && g.chance(40):
		call, frames = oneOf(g, "rank()", "dense_rank()"), frames[:1]
	case g.chance(30):
		order, frames = "", frames[:1]
	case g.chance(40):
		order = "ORDER BY " + g.column(s, integer).template + " + 0" + g.direction()
		frames = []string{" RANGE 2 PRECEDING", " RANGE BETWEEN 1 PRECEDING AND 3 FOLLOWING", " RANGE BETWEEN 1 FOLLOWING AND 4 FOLLOWING"}
	}
	n := g.fill(k, call, func(k kind) *node { return g.column(s, k) })
	n.template, n.children = n.template+" OVER ($"+order+oneOf(g, frames...)+")", append(n.children, partition)
	return n
}
