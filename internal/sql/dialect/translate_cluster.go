package dialect

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A clusterRule is a rule in Spark and in Trino.
type clusterRule struct{ spark, trino rule }

func (r clusterRule) in(d sql.Dialect) rule {
	if d == sql.Spark {
		return r.spark
	}
	return r.trino
}

// blanks are what our trim removes. Spark's removes only the first, and Trino's takes tabs but not a no-break space.
const blanks = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"

// clusterCalls holds calls by name and number of arguments.
var clusterCalls = map[string]clusterRule{
	"dayname/1":   {"date_format($1, 'EEEE')", "date_format($1, '%W')"},
	"monthname/1": {"date_format($1, 'MMMM')", "date_format($1, '%M')"},
	"from_base/2": {"CAST(conv($1, $2, 10) AS BIGINT)", "from_base($1, $2)"},
	"epoch_us/1": {
		"unix_micros(CAST($1 AS TIMESTAMP))",
		"date_diff('second', TIMESTAMP '1970-01-01 00:00:00', date_trunc('second', CAST($1 AS TIMESTAMP(6)))) * 1000000" +
			" + CAST(substr(CAST(CAST($1 AS TIMESTAMP(6)) AS VARCHAR), -6) AS BIGINT)",
	},
}

// These convert between an instant and the time on the clocks of the zone $1.
var (
	localTime    = clusterRule{"CAST(from_utc_timestamp($2, $1) AS TIMESTAMP_NTZ)", "CAST(at_timezone($2, $1) AS TIMESTAMP(6))"}
	firstInstant = clusterRule{"to_utc_timestamp(CAST($2 AS TIMESTAMP), $1)", "at_timezone(with_timezone(CAST($2 AS TIMESTAMP(6)), $1), 'UTC')"}
)

// clusterFromOurs writes the forms that Spark and Trino alone can take, or that they take in a way
// of their own. It returns nil for any other. Their sessions must be in UTC.
func (t *translator) clusterFromOurs(e sql.Expr) sql.Expr {
	if t.to != sql.Spark && t.to != sql.Trino {
		return nil
	}
	switch e := e.(type) {
	case *sql.Call:
		if function := sql.LookupFunction(e.Name); function != nil && len(e.Args) >= function.MinArgs {
			return t.clusterCall(function.Name, e)
		}
	case *sql.Cast:
		return t.clusterCast(e)
	}
	return nil
}

func (t *translator) clusterCall(name string, call *sql.Call) sql.Expr {
	args := call.Args
	switch {
	case len(args) == 1 && TrimSides[name] != "":
		return &sql.Call{Pos: call.Pos, Name: name,
			Args: []sql.Expr{args[0], &sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: blanks}}}
	case len(args) > 2 && t.to == sql.Trino && (name == "least" || name == "greatest"):
		// whose own give NULL if any value is
		extreme := map[string]rule{"least": "array_min", "greatest": "array_max"}[name]
		return t.expand(extreme+"(array_except($1, ARRAY[NULL]))", t.to, call.Pos,
			&sql.Call{Pos: call.Pos, Name: "list_value", Args: args})
	case name == "timezone":
		return t.timezone(call)
	case name == "try_strptime":
		return t.strptime(call)
	case strings.HasPrefix(name, "regexp_"):
		return t.regexpCall(name, call)
	}
	if by, ok := clusterCalls[name+"/"+strconv.Itoa(len(args))]; ok {
		return t.expand(by.in(t.to), t.to, call.Pos, args...)
	}
	return nil
}

func (t *translator) timezone(call *sql.Call) sql.Expr {
	local, first := string(localTime.in(t.to)), string(firstInstant.in(t.to))
	switch t.KindOf(call.Args[1]) {
	case sql.TimestampTZ:
		return t.expand(rule(local), t.to, call.Pos, call.Args...)
	case sql.Timestamp, sql.Date:
		// Of a time that the clocks show twice, they take the first instant and we the second.
		second := strings.Replace(first, "$2", "$2 + INTERVAL '3' HOUR", 1) + " - INTERVAL '3' HOUR"
		shown := strings.Replace(local, "$2", second, 1)
		moment := t.castFromOurs(&sql.Cast{Pos: call.Pos, X: call.Args[1], Type: sql.TypeOf(sql.Timestamp)})
		return t.expand(rule("CASE WHEN "+shown+" = $2 THEN "+second+" ELSE "+first+" END"), t.to, call.Pos, call.Args[0], moment)
	}
	return t.refuseKinds(call, "timezone", call.Args[1])
}

// momentFromText returns the rule that reads ISO 8601. Neither system takes 24:00; Spark takes no offset
// straight after the minutes; and Trino takes neither the T nor a time in a date.
func (t *translator) momentFromText(to sql.Kind) rule {
	if to == sql.Date {
		return "CAST(regexp_replace($1, '([0-9])[T ][0-9].*', '$1') AS DATE)"
	}
	const (
		spaced      = "regexp_replace($1, '([0-9])T', '$1 ')"
		withSeconds = "regexp_replace(" + spaced + ", '( [0-9]+:[0-9]+)(?![0-9:])', '$1:00')"
		endOfDay    = "' 24(:00:00([.]0+)?)(?![.0-9])'"
	)
	read := "CAST(regexp_replace(" + withSeconds + ", " + endOfDay + ", ' 23$1') AS " + castSpellings[to][t.to-1] + ")" +
		" + CASE WHEN regexp_like($1, '[T ]24:') THEN INTERVAL '1' HOUR ELSE INTERVAL '0' HOUR END"
	if to == sql.TimestampTZ && t.to == sql.Trino { // whose value would keep the text's offset
		read = "at_timezone(" + read + ", 'UTC')"
	}
	return rule(read)
}

var timestampAsText = clusterRule{"CAST($1 AS STRING)", `regexp_replace(CAST(CAST($1 AS TIMESTAMP(6)) AS VARCHAR), '[.]?0{0,6}\z', '')`}

func (t *translator) clusterCast(c *sql.Cast) sql.Expr {
	var by rule
	_, constant := c.X.(*sql.Literal)
	switch from := t.KindOf(c.X); {
	case constant:
	case from == sql.Timestamp && c.Type.Kind == sql.Varchar:
		return t.expand(timestampAsText.in(t.to), t.to, c.Pos, c.X)
	case from == sql.TimestampTZ && c.Type.Kind == sql.Varchar:
		return t.expand(timestampAsText.in(t.to)+" || '+00'", t.to, c.Pos, c.X)
	case from == sql.Varchar && c.Type.IsInteger() && c.Type.Kind != sql.HugeInt:
		// they read no point, not even that of 5.0
		by = rule("CAST(round(CAST($1 AS DECIMAL(38,18))) AS " + castSpellings[c.Type.Kind][t.to-1] + ")")
	case from == sql.Varchar && sql.IsDateTime(c.Type.Kind):
		by = t.momentFromText(c.Type.Kind)
	}
	if by == "" {
		return nil
	}
	if c.Try {
		by = rule(strings.ReplaceAll(string(by), "CAST(", "TRY_CAST("))
	}
	return t.expand(by, t.to, c.Pos, c.X)
}

// lowerSeries writes generate_series(from, to), over whole numbers, as the target's own table function.
func (t *translator) lowerSeries(n sql.Node) {
	f, ok := n.(*sql.TableFunc)
	if !ok || t.from == t.to || f.Name != "generate_series" || len(f.Args) != 2 || !t.isSeriesOfIntegers(f) {
		return
	}
	switch t.to {
	case sql.Spark:
		f.Name, f.Args[1] = "range", &sql.Binary{
			Pos: f.Pos, Op: sql.Add, Left: f.Args[1], Right: sql.IntegerLiteral(f.Pos, 1),
		}
	case sql.Trino: // whose sequence would count down
		f.Name, f.Args = "unnest", []sql.Expr{
			t.expand("CASE WHEN $1 <= $2 THEN sequence($1, $2) END", t.to, f.Pos, f.Args...),
		}
	}
}

func (k kinds) isSeriesOfIntegers(f *sql.TableFunc) bool {
	return f.Name != "unnest" && sql.TypeOf(k.common(f.Args...)).IsInteger()
}

// Spelling returns the name of a type in another dialect, or "" if it has no such type.
func Spelling(t sql.Type, d sql.Dialect) string {
	spelled := castSpellings[t.Kind][d-1]
	if t.Kind == sql.Decimal && spelled != "" {
		return t.String()
	}
	return spelled
}
