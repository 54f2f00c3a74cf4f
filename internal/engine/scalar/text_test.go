package scalar

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// textFragments starts with ASCII. It has case variants of different lengths, and ends with invalid UTF-8.
var textFragments = []string{
	"a", "A", "k", "K", "i", "S", " ", "abcDEFgh", "\u212a", "İ", "ı", "ſ", "ß", "ẞ", "é", "É", "в", "В", "ᲀ", "Ⱥ",
	"ⱥ", "世", "𐐀",
	"\u00a0", "\ufffd", "\xff", "\xc3",
}

func generateText(random *rand.Rand, fragments []string, maxCount int) string {
	var text strings.Builder
	for range random.IntN(maxCount + 1) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

// generateColumn returns texts that are adjacent in one buffer, of which some are NULL.
func generateColumn(random *rand.Rand, fragments []string) vector.Vector {
	texts := make([]string, 1+random.IntN(160))
	nulls := make([]bool, len(texts))
	for row := range texts {
		texts[row], nulls[row] = generateText(random, fragments, 8), random.IntN(10) == 0
	}
	column := vector.New(sql.TypeOf(sql.Varchar), texts, nulls).Detach()
	column.IsASCII = random.IntN(2) == 0 && isASCII(column)
	return column
}

func bindWithConstants(t *testing.T, name string, constants ...string) Bound {
	described := []Arg{{Type: sql.TypeOf(sql.Varchar)}}
	for _, constant := range constants {
		described = append(described, Arg{Type: sql.TypeOf(sql.Varchar), Const: new(textValue(constant))})
	}
	bound, err := Bind(name, described, Env{})
	require.NoError(t, err)
	return bound
}

// testArena is reused, so that kernels receive memory that is not zeroed.
var testArena vector.Arena

// requireRows checks that bound gives NULL for each NULL row of column, and reference for the others.
func requireRows[T bool | int64 | string](
	t *testing.T, label string, bound Bound, column vector.Vector, reference func(string) T, constants ...string,
) {
	args := []vector.Vector{column}
	for _, constant := range constants {
		args = append(args, textValue(constant).Repeat(nil, column.Len()))
	}
	defer testArena.Release(testArena.Mark())
	actual, err := bound.Kernel(&testArena, args)
	require.NoError(t, err)
	for row, text := range vector.Values[string](column) {
		value := vector.Values[T](actual)[row]
		if actual.IsNull(row) != column.IsNull(row) || !column.IsNull(row) && value != reference(text) {
			t.Fatalf("%s(%q, %q) = %v (NULL: %v), expected %v", label, text, constants, value, actual.IsNull(row),
				reference(text))
		}
	}
}

func requireFunction[T bool | int64 | string](
	t *testing.T, name string, column vector.Vector, reference func(string) T, constants ...string,
) {
	requireRows(t, name, bindWithConstants(t, name, constants...), column, reference, constants...)
}

func convertToUpper(text string) string {
	return strings.ReplaceAll(strings.ToUpper(text), "ß", "ẞ")
}

func TestTextFunctionsAgreeWithPackageStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		fragments := textFragments[:1+random.IntN(len(textFragments))]
		column, part, replacement := generateColumn(random, fragments), generateText(random, fragments, 2),
			generateText(random, fragments, 2)
		requireFunction(t, "lower", column, strings.ToLower)
		requireFunction(t, "upper", column, convertToUpper)
		requireFunction(t, "length", column, func(text string) int64 { return int64(utf8.RuneCountInString(text)) })
		requireFunction(t, "trim", column, func(text string) string { return strings.Trim(text, " \u00a0") })
		requireFunction(t, "contains", column, func(text string) bool { return strings.Contains(text, part) }, part)
		equality, err := BindEquality(Arg{Type: column.Type, Const: new(textValue(part))})
		require.NoError(t, err)
		fused, ok := Env{}.Fuse(&equality, new(bindWithConstants(t, "upper")))
		require.True(t, ok)
		requireRows(t, "equality of upper", fused, column, func(text string) bool {
			return convertToUpper(text) == part
		}, part)
		requireFunction(t, "||", column, func(text string) string { return text + part }, part)
		requireFunction(t, "strpos", column, func(text string) int64 {
			before, _, isFound := strings.Cut(text, part)
			return int64((utf8.RuneCountInString(before) + 1) * vector.Bit(isFound))
		}, part)
		requireFunction(t, "replace", column, func(text string) string {
			return strings.Replace(text, part, replacement, -vector.Bit(part != ""))
		}, part, replacement)
	}
}

func TestCaseMappingOfEveryRune(t *testing.T) {
	var text []byte
	for r := range rune(0x20000) {
		text = utf8.AppendRune(text, r)
	}
	require.True(t, strings.ToLower(string(text)) == string(lowerCase.appendConverted(nil, string(text))))
	require.True(t, convertToUpper(string(text)) == string(upperCase.appendConverted(nil, string(text))))
}

func compileLikeReference(pattern string) func(string) bool {
	return regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$").MatchString
}

func TestConstantLikeAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		fragments := textFragments[:1+random.IntN(len(textFragments))]
		symbols := slices.DeleteFunc(slices.Clone(fragments), func(s string) bool {
			return strings.ContainsRune(s, utf8.RuneError)
		})
		symbols = append(symbols, slices.Repeat([]string{"%", "%", "%", "_"}, 1+len(symbols)/6)...)
		column, pattern := generateColumn(random, fragments), generateText(random, symbols, 5)
		isLike, isLikeLower := compileLikeReference(pattern), compileLikeReference(strings.ToLower(pattern))
		requireFunction(t, "like", column, isLike, pattern)
		requireFunction(t, "ilike", column, func(text string) bool {
			return isLikeLower(strings.ToLower(text))
		}, pattern)
		for name, convert := range map[string]func(string) string{"lower": strings.ToLower, "upper": convertToUpper} {
			fused, ok := Env{}.Fuse(new(bindWithConstants(t, "like", pattern)), new(bindWithConstants(t, name)))
			require.True(t, ok)
			requireRows(t, "like of "+name, fused, column, func(text string) bool {
				return isLike(convert(text))
			}, pattern)
		}
	}
}

func TestConstantRegexpFunctionsAgreeWithPackageRegexp(t *testing.T) {
	parts := []string{"a", "(?i:k)", "é", "A*", "(a|S)", `\w+`, "(a*)*", "^", "$", `\b`, ".", ".*?", " ", "|"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		column, pattern := generateColumn(random, textFragments[:1+random.IntN(len(textFragments))]),
			generateText(random, parts, 4)
		reference, whole := regexp.MustCompile(pattern), regexp.MustCompile("^(?:"+pattern+")$")
		requireFunction(t, "regexp_matches", column, reference.MatchString, pattern)
		fused, ok := Env{}.Fuse(new(bindWithConstants(t, "regexp_matches", pattern)),
			new(bindWithConstants(t, "lower")))
		require.True(t, ok)
		requireRows(t, "match of lower", fused, column, func(text string) bool {
			return reference.MatchString(strings.ToLower(text))
		}, pattern)
		requireFunction(t, "regexp_full_match", column, whole.MatchString, pattern)
		requireFunction(t, "regexp_extract", column, reference.FindString, pattern)
		requireFunction(t, "regexp_replace", column, func(text string) string {
			return reference.ReplaceAllString(text, "<$0>")
		}, pattern, `<\0>`, "g")
	}
}

func TestFusedSplitAgreesWithTheList(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		fragments := textFragments[:2+random.IntN(8)]
		column, separator := generateColumn(random, fragments), "a"+generateText(random, fragments, 1)
		indexes := make([]int64, column.Len())
		for row := range indexes {
			indexes[row] = random.Int64N(9) - 4
		}
		indexColumn := vector.New(sql.TypeOf(sql.BigInt), indexes, nil)
		args := []vector.Vector{column, textValue(separator).Repeat(nil, column.Len()), indexColumn}
		split := bindWithConstants(t, "string_split", separator)
		element, err := Bind("subscript", []Arg{{Type: textList}, {Type: indexColumn.Type}}, Env{})
		require.NoError(t, err)
		lists, err := split.Kernel(nil, args[:2])
		require.NoError(t, err)
		expected, err := element.Kernel(nil, []vector.Vector{lists, indexColumn})
		require.NoError(t, err)
		fused, ok := Env{}.Fuse(&element, &split)
		require.True(t, ok)
		actual, err := fused.Kernel(nil, args)
		require.NoError(t, err)
		for row := range indexes {
			require.Equal(t, Format(expected, row), Format(actual, row))
		}
	}
}
