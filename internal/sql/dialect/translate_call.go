package dialect

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// callRules holds, for each dialect, the rules that write our functions in it and its functions in ours.
var callRules = sync.OnceValue(func() (rules [sql.DialectCount]struct{ out, in map[string]rule }) {
	for d := sql.PostgreSQL; d < sql.DialectCount; d++ {
		out, in := map[string]rule{}, map[string]rule{}
		for _, key := range sameEverywhere {
			out[key], in[key] = "=", "="
		}
		for key, spellings := range outbound {
			name, _, _ := strings.Cut(key, "/")
			if out[key] = spellings[d-1]; out[key] == "=" {
				in[key] = "="
			} else if sql.IsIdentifier(string(out[key])) {
				in[string(out[key])+key[len(name):]] = rule(name)
			}
		}
		maps.Copy(in, inbound[sql.DuckDB])
		maps.Copy(in, inbound[d])
		rules[d].out, rules[d].in = out, in
	}
	return rules
})

func ruleFor(call *sql.Call, rules map[string]rule) rule {
	keys := []string{call.Name + "/" + strconv.Itoa(len(call.Args)), call.Name}
	if len(call.Args) > 1 {
		if word, ok := sql.TextOf(call.Args[0]); ok {
			keys = slices.Insert(keys, 0, call.Name+":"+strings.ToLower(word))
		}
	}
	for _, key := range keys {
		if found, ok := rules[key]; ok {
			return found
		}
	}
	return ""
}

// applyRule writes call by a rule of the given dialect.
func (t *translator) applyRule(call *sql.Call, by rule, dialect sql.Dialect) sql.Expr {
	name := call.Name
	if sql.IsIdentifier(string(by)) && dialect == sql.DuckDB {
		name = string(by)
	}
	if first, ok := countArgs[name]; ok && slices.ContainsFunc(call.Args[min(first, len(call.Args)):], isNoCount) {
		return t.refuse(call, "%s with a place or length that is not a plain number above 0", call.Name)
	}
	switch {
	case by == "":
		return t.refuse(call, "this call of %s", call.Name)
	case by == "=":
		return call
	case sql.IsIdentifier(string(by)):
		call.Name = string(by)
		return call
	case call.Distinct && call.Name != "avg":
		return t.refuse(call, "%s with DISTINCT", call.Name)
	}
	e := t.expand(by, dialect, call.Pos, call.Args...)
	if moved := call.HasNoClauses(); !moved {
		sql.Walk(e, func(n sql.Node) bool {
			if inner, ok := n.(*sql.Call); ok && !moved && inner.IsAggregate() {
				inner.Distinct, inner.Filter, inner.Over, moved = call.Distinct, call.Filter, call.Over, true
				inner.OrderBy = append(inner.OrderBy, call.OrderBy...)
			}
			return !moved
		})
	}
	return e
}

func isNoCount(e sql.Expr) bool {
	l, ok := e.(*sql.Literal)
	if !ok || l.Kind != sql.NumberLiteral {
		return true
	}
	n, err := strconv.Atoi(l.Text)
	return err != nil || n < 1
}

func (t *translator) callFromOurs(call *sql.Call) sql.Expr {
	function := sql.LookupFunction(call.Name)
	if function == nil {
		return call // one of the caller's extra functions
	} else if len(call.Args) < function.MinArgs {
		return t.refuse(call, "this call of %s", call.Name)
	}
	call.Name, call.WrittenName = function.Name, ""
	if part, ok := partFunctions[call.Name]; ok {
		call.Name, call.Args = "date_part", append([]sql.Expr{
			&sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: part},
		}, call.Args...)
	}
	switch {
	case call.Name == "strftime":
		return t.timeFormat(call, sql.DuckDB, t.to)
	case call.Name == "trunc" && len(call.Args) == 1 && sql.TypeOf(t.KindOf(call.Args[0])).IsInteger():
		return call.Args[0]
	case call.Name == "to_char" && t.to == sql.PostgreSQL:
		return call
	case call.Name == "split_part" && !isSomeText(call.Args[1]): // the systems disagree about an empty one
		return t.refuse(call, "split_part with a separator that is not plain text")
	case call.Name == "replace" && t.to == sql.Trino && !isSomeText(call.Args[1]): // it finds empty text everywhere
		return t.expand("if($2 = '', $1, replace($1, $2, $3))", t.to, call.Pos, call.Args...)
	case call.Name == "timezone" && t.to == sql.PostgreSQL:
		return t.checkPostgresTimezoneCall(call)
	case call.Name == "date_trunc" && t.KindOf(call.Args[1]) == sql.TimestampTZ && t.to != sql.MySQL:
		start := t.applyRule(call, ruleFor(call, callRules()[t.to].out), t.to)
		return &sql.Cast{Pos: call.Pos, X: start, Type: sql.TypeOf(sql.TimestampTZ),
			Spelling: Spelling(sql.TypeOf(sql.TimestampTZ), t.to)}
	case call.Name == "mod" && len(call.Args) == 2:
		return t.binaryFromOurs(&sql.Binary{Pos: call.Pos, Op: sql.Mod, Left: call.Args[0], Right: call.Args[1]})
	case call.Name == "round" && len(call.Args) == 2 && t.to == sql.SQLite && !isNoCount(call.Args[1]):
		return call // it takes fewer than no digits as none
	case call.Name == "median" && len(call.Args) == 1 && !sql.TypeOf(t.KindOf(call.Args[0])).IsNumber():
		return t.refuseKinds(call, "median", call.Args...)
	}
	return t.applyRule(call, ruleFor(call, callRules()[t.to].out), t.to)
}

// checkPostgresTimezoneCall refuses any argument but a timestamp, since PostgreSQL converts a date to an instant.
func (t *translator) checkPostgresTimezoneCall(call *sql.Call) sql.Expr {
	if kind := t.KindOf(call.Args[1]); kind != sql.Timestamp && kind != sql.TimestampTZ {
		return t.refuseKinds(call, "timezone", call.Args[1])
	}
	return call
}

func (t *translator) callToOurs(call *sql.Call) sql.Expr {
	switch {
	case !GetAllowlist(t.from).Functions[call.Name] && sql.LookupFunction(call.Name) == nil:
		return call // one of the caller's extra functions
	case call.Name == formatFunctions[t.from]:
		return t.timeFormat(call, t.from, sql.DuckDB)
	case call.Name == "mod" && len(call.Args) == 2:
		return &sql.Binary{Pos: call.Pos, Op: sql.Mod, Left: call.Args[0], Right: call.Args[1]}
	case call.Name == "concat" && len(call.Args) > 1 && t.from != sql.PostgreSQL && t.from != sql.SQLite:
		return sql.Chain(sql.Concat, call.Args...) // NULL if any part is
	}
	return t.applyRule(call, ruleFor(call, callRules()[t.from].in), sql.DuckDB)
}

// timeFormat converts a call that writes a date as text by a literal format of numbers and punctuation.
func (t *translator) timeFormat(call *sql.Call, from, to sql.Dialect) sql.Expr {
	if len(call.Args) != 2 {
		return t.refuse(call, "this call of %s", call.Name)
	}
	value, format := call.Args[0], call.Args[1]
	if from == sql.SQLite {
		value, format = format, value
	}
	text, ok := sql.TextOf(format)
	converted, known := convertFormat(text, from, to)
	if !ok || !known {
		return t.refuse(call, "%s with this format", call.Name)
	}
	if to == sql.DuckDB {
		value = &sql.Cast{Pos: call.Pos, X: value, Type: sql.TypeOf(sql.Timestamp)}
	}
	args := []sql.Expr{value, &sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: converted}}
	if to == sql.SQLite {
		slices.Reverse(args)
	}
	return &sql.Call{Pos: call.Pos, Name: formatFunctions[to], Args: args}
}

func convertFormat(format string, from, to sql.Dialect) (converted string, known bool) {
	var out strings.Builder
	for last := ""; format != ""; {
		field, spelled := format[:1], format[:1]
		known = strings.Contains("-/:., ", field)
		for ours, others := range timeFormats {
			spellings := append([]string{ours}, others[:]...)
			// A field twice in a row is another field, as MMMM is in Spark.
			if strings.HasPrefix(format, spellings[from]) && spellings[from] != last {
				field, spelled, known = spellings[from], spellings[to], true
			}
		}
		if !known {
			return "", false
		}
		out.WriteString(spelled)
		format, last = format[len(field):], field
	}
	return out.String(), known
}
