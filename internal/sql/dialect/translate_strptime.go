package dialect

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A timeField is a field of strptime: the text that it takes, and the pattern that reads it in Spark and in Trino.
type timeField struct {
	shape string
	clusterRule
}

var timeFields = map[string]timeField{
	"%Y": {`\d{4}`, clusterRule{"yyyy", "%Y"}},
	"%y": {`\d\d?`, clusterRule{"yyyy", "%Y"}},
	"%m": {`\d\d?`, clusterRule{"M", "%m"}},
	"%b": {`[A-Za-z]{3}`, clusterRule{"MMM", "%b"}},
	"%B": {`(?i:january|february|march|april|may|june|july|august|september|october|november|december)`, clusterRule{"MMMM", "%M"}},
	"%d": {`\d\d?`, clusterRule{"d", "%d"}},
	"%H": {`\d\d?`, clusterRule{"H", "%H"}},
	"%I": {`0[1-9]|1[0-2]|[1-9]`, clusterRule{"h", "%h"}},
	"%p": {`[AaPp][Mm]`, clusterRule{"a", "%p"}},
	"%M": {`\d\d?`, clusterRule{"m", "%i"}},
	"%S": {`\d\d?`, clusterRule{"s", "%s"}},
}

// centuries completes the year at the start of a text as our %y does.
var centuries = [][2]string{{`\A(69|[7-9][0-9]) `, "19$1 "}, {`\A([0-9][0-9]) `, "20$1 "}, {`\A([0-9]) `, "200$1 "}}

var tryParseTime = clusterRule{"CAST(try_to_timestamp(upper($1), $2) AS TIMESTAMP_NTZ)", "CAST(try(date_parse(upper($1), $2)) AS TIMESTAMP(6))"}

// strptime cuts the fields out with a regular expression, since each system is lenient in its own
// ways, and leaves it only the calendar. The fields go to it between spaces, the year first.
func (t *translator) strptime(call *sql.Call) sql.Expr {
	format, _ := sql.TextOf(call.Args[1])
	shape, fields, ok := timeShape(format)
	year := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, "%Y") })
	if !ok || year < 0 || slices.Contains(fields, "%I") != slices.Contains(fields, "%p") {
		return t.refuse(call, "the format %q", format)
	}
	var groups, patterns []string
	for i := range fields {
		i = (year + i) % len(fields)
		groups, patterns = append(groups, "$"+strconv.Itoa(i+1)), append(patterns, string(timeFields[fields[i]].in(t.to)))
	}
	// Text of another shape leaves only spaces, which do not parse.
	steps := [][2]string{{`\A(?:` + shape + `\z|[\s\S]*)`, strings.Join(groups, " ")}}
	if fields[year] == "%y" {
		steps = append(steps, centuries...)
	}
	text := call.Args[0]
	for _, step := range steps {
		text = &sql.Call{
			Pos: call.Pos, Name: "regexp_replace",
			Args: []sql.Expr{text, &sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: step[0]},
				&sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: step[1]}},
		}
	}
	return t.expand(tryParseTime.in(t.to), t.to, call.Pos, text,
		&sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: strings.Join(patterns, " ")})
}

// timeShape returns the Java pattern of a format, with a group for each of its fields.
func timeShape(format string) (shape string, fields []string, ok bool) {
	java := func(pattern string) string {
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if ok = ok && err == nil; ok {
			pattern, ok = javaPattern(tree)
		}
		return pattern
	}
	const space = `[ \t\n\v\f\r]`
	ok = true
	shape = java(space + "*")
	for rest := strings.ReplaceAll(format, "%-", "%"); ok; {
		plain, after, found := strings.Cut(rest, "%")
		shape += java(strings.Join(strings.Fields("(?:"+regexp.QuoteMeta(plain)+")"), space+"+"))
		if !found {
			break
		}
		name := "%" + after[:min(1, len(after))]
		field, known := timeFields[name]
		if !known || slices.Contains(fields, name) {
			return "", nil, false
		}
		// A field never gives a digit back to the next, so its group is atomic.
		shape, fields, rest = shape+"((?>"+java(field.shape)+"))", append(fields, name), after[1:]
	}
	shape += java(space + "*")
	return shape, fields, ok
}
