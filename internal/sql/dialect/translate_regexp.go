package dialect

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// regexpCall writes a call with a literal pattern for Spark or Trino.
func (t *translator) regexpCall(name string, call *sql.Call) sql.Expr {
	args := call.Args
	text := func(value string) sql.Expr { return &sql.Literal{Pos: call.Pos, Kind: sql.TextLiteral, Text: value} }
	written, literal := sql.TextOf(args[1])
	tree, err := syntax.Parse(written, syntax.Perl)
	if !literal || err != nil {
		return t.refuse(call, "%s without a literal pattern", name)
	}
	pattern, ok := javaPattern(tree)
	switch {
	case !ok:
		return t.refuse(call, "%s with this pattern", name)
	case name == "regexp_matches" && len(args) == 2:
		return t.expand("regexp_like($1, $2)", t.to, call.Pos, args[0], text(pattern))
	case name == "regexp_full_match" && len(args) == 2:
		return t.expand("regexp_like($1, $2)", t.to, call.Pos, args[0], text(`\A(?:`+pattern+`)\z`))
	case name == "regexp_extract" && len(args) <= 3:
		return t.expand("CASE WHEN $1 IS NOT NULL THEN coalesce(regexp_extract($1, $2, $3), '') END", t.to, call.Pos,
			args[0], text(pattern), append(args, sql.IntegerLiteral(call.Pos, 0))[2])
	case name == "regexp_replace":
		// They replace every match, which is the first alone if the pattern starts with ^.
		all := len(args) == 4 && sql.Equal(args[3], text("g")) ||
			len(args) == 3 && tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText
		if replacement, literal := sql.TextOf(args[2]); all && literal && tree.MaxCap() < 10 {
			return t.expand("regexp_replace($1, $2, $3)", t.to, call.Pos, args[0], text(pattern), text(javaReplacement(replacement)))
		}
	}
	return t.refuse(call, "this call of %s", name)
}

func javaReplacement(replacement string) string {
	pairs := []string{`\\`, `\\`, `$`, `\$`}
	for group := '0'; group <= '9'; group++ {
		pairs = append(pairs, `\`+string(group), `$`+string(group))
	}
	return strings.NewReplacer(pairs...).Replace(replacement)
}

var javaAtoms = map[syntax.Op]string{
	syntax.OpEmptyMatch: `(?:)`, syntax.OpAnyCharNotNL: `[^\x0a]`, syntax.OpAnyChar: `[\s\S]`, syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`,
}

// javaPattern spells out every class and anchor, since Java's \d, \s, . and $ are not RE2's.
func javaPattern(re *syntax.Regexp) (pattern string, ok bool) {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		if parts[i], ok = javaPattern(sub); !ok {
			return "", false
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			pattern += javaLetter(r, re.Flags&syntax.FoldCase != 0)
		}
		return pattern, true
	case syntax.OpCharClass:
		return javaClass(re.Rune)
	case syntax.OpConcat:
		return strings.Join(parts, ""), true
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")", true
	case syntax.OpCapture:
		return "(" + parts[0] + ")", true
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if op := re.Sub[0].Op; op != syntax.OpCharClass && op != syntax.OpCapture && op != syntax.OpAnyCharNotNL {
			parts[0] = "(?:" + parts[0] + ")"
		}
		return parts[0] + javaRepeat(re), true
	}
	pattern, ok = javaAtoms[re.Op]
	return pattern, ok
}

func javaRepeat(re *syntax.Regexp) string {
	repeat := map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	if repeat == "" {
		repeat = strings.Replace(fmt.Sprintf("{%d,%d}", re.Min, re.Max), "-1", "", 1)
	}
	if re.Flags&syntax.NonGreedy != 0 {
		repeat += "?"
	}
	return repeat
}

func javaLetter(r rune, anyCase bool) string {
	if !anyCase {
		return javaRune(r)
	}
	class := javaRune(r)
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		class += javaRune(other)
	}
	return "[" + class + "]"
}

// javaClass writes pairs of bounds. A class that starts at NUL is written as what it leaves out.
func javaClass(bounds []rune) (string, bool) {
	class := "["
	if last := len(bounds) - 1; last > 1 && bounds[0] == 0 && bounds[last] == unicode.MaxRune {
		class, bounds = "[^", slices.Clone(bounds[1:last])
		for i := 0; i < len(bounds); i += 2 {
			bounds[i], bounds[i+1] = bounds[i]+1, bounds[i+1]-1
		}
	}
	for pair := range slices.Chunk(bounds, 2) {
		if class += javaRune(pair[0]); pair[1] != pair[0] {
			class += "-" + javaRune(pair[1])
		}
	}
	return class + "]", len(bounds) > 0 && !slices.ContainsFunc(bounds, utf16.IsSurrogate)
}

func javaRune(r rune) string {
	if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}
