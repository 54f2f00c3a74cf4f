package textmatch

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

var textFragments = []string{
	"a", "a", "b", "ab", "A", "k", "K", "\u212a", "s", "ſ", "i", "İ", "é", "É", "я", "Я", "世", "😀", "1", "23", " ",
	"\n", "-",
	"\xff", "\xc3", "\xa9", "\ufffd",
}

func generateText(random *rand.Rand, maxFragments int) string {
	var text strings.Builder
	fragments := textFragments[:1+random.IntN(len(textFragments))]
	for range random.IntN(maxFragments + 1) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

// generateBatch returns texts of which most are adjacent in one buffer.
func generateBatch(random *rand.Rand, rowCount, maxFragments int) []string {
	texts := make([]string, rowCount)
	for row := range texts {
		texts[row] = generateText(random, maxFragments)
	}
	buffer := strings.Join(texts, "")
	for row, text := range texts {
		if random.IntN(8) > 0 {
			texts[row] = buffer[:len(text)]
		}
		buffer = buffer[len(text):]
	}
	return texts
}

func generatePattern(random *rand.Rand, depth int) string {
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	if depth == 0 {
		return choose("a", "a", "b", "ab", "k", "s", "i", "é", "Я", "世", "-", " ", "", ".", `\d`, `\w`, `\s`, `\pL`,
			"[ab]",
			"[^a]", "[^é]", `[^\x00-\x{10FFFF}]`, `\x{FFFD}`, `\x{D800}`, "^", "$", `\b`, `\B`, `\n`)
	}
	sub := func() string { return generatePattern(random, random.IntN(depth)) }
	switch random.IntN(7) {
	case 0:
		return "(?:" + sub() + "|" + sub() + ")"
	case 1:
		return choose("(", "(", "(?i:", "(?s:", "(?m:", "(?U:") + sub() + sub() + ")"
	case 2, 3:
		return choose("(", "(?:", "(?:") + sub() + ")" + choose("*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,3}")
	default:
		return sub() + sub() + sub()
	}
}

// compareWithRegexp checks all three engines against package regexp, and counts the searches that exceeded a limit.
func compareWithRegexp(t *testing.T, pattern string, texts []string) (overLimitCount int) {
	reference, err := regexp.Compile(pattern)
	compiled := Compile(pattern)
	if err != nil || compiled == nil {
		return len(texts)
	}
	searcher, isCandidate := compiled.AcquireSearcher(), make([]bool, len(texts))
	defer searcher.Release()
	compiled.Prefilter.MarkCandidates(texts, false, isCandidate)
	for row, text := range texts {
		expected := slices.Concat(reference.FindAllStringSubmatchIndex(text, -1)...)
		isMatch, isMatchKnown := searcher.Match(text)
		actual, isComplete := searcher.AppendMatches(nil, text, len(text)+1)
		if isMatchKnown && isMatch != (len(expected) > 0) || isComplete && !slices.Equal(expected, actual) ||
			len(expected) > 0 && !isCandidate[row] {
			t.Fatalf("pattern %q, text %q: expected %v; DFA %v, backtracker %v, prefilter %v",
				pattern, text, expected, isMatch, actual, isCandidate[row])
		}
		if !isMatchKnown || !isComplete {
			overLimitCount++
		}
	}
	return overLimitCount
}

func TestRegexpAgreesWithPackageRegexp(t *testing.T) {
	const patternCount, rowCount = 2000, 20
	random, overLimitCount := rand.New(rand.NewPCG(1, 2)), 0
	for range patternCount {
		overLimitCount += compareWithRegexp(t, generatePattern(random, 4), generateBatch(random, rowCount, 10))
	}
	require.Less(t, overLimitCount, patternCount*rowCount/10)
}

func FuzzRegexp(f *testing.F) {
	f.Add(`^https?://(?:www\.)?([^/]+)/.*$`, "http://www.host.example/a")
	f.Add(`(?i)(kiss|\d+?-\b)(.*?)é*$`, "\u212aiſs 12-a\xffÉ")
	f.Add(`(\w+)@((a*)*|b)+`, "user@aab")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if len(pattern) <= 64 && len(text) <= 256 {
			compareWithRegexp(t, pattern, []string{text[:len(text)/2], text[len(text)/2:], text})
		}
	})
}

func TestSearcherReportsExceededLimits(t *testing.T) {
	_, ok := Compile(`(a|aa)+b|c`).AcquireSearcher().AppendMatches(nil, strings.Repeat("a", 100)+"c", 1)
	require.False(t, ok, "exponential backtracking")
	_, ok = Compile(`(ab)*`).AcquireSearcher().AppendMatches(nil, strings.Repeat("ab", maxStackDepth), 1)
	require.False(t, ok, "a frame for each repetition")

	random, text := rand.New(rand.NewPCG(3, 4)), make([]byte, 1<<15)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	searcher := Compile(`a[ab]{20}c`).AcquireSearcher()
	_, ok = searcher.Match(string(text))
	require.False(t, ok, "exponentially many states")
	require.Less(t, 4*len(searcher.dfa.transitions), maxDFABytes)
}

func TestLiteralAgreesWithStringsIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		texts := generateBatch(random, random.IntN(150), 1+random.IntN(60))
		value := generateText(random, 4)
		if len(texts) > 0 && random.IntN(4) == 0 {
			value = texts[0][len(texts[0])/4:]
		}
		literal := NewLiteral(value)
		expected, actual, byRow := make([]int, len(texts)), slices.Repeat([]int{-1}, len(texts)),
			make([]int, len(texts))
		for row, text := range texts {
			expected[row], byRow[row] = strings.Index(text, value), literal.Index(text)
		}
		for row, offset := range literal.Search(texts) {
			actual[row] = offset
		}
		require.Equal(t, expected, actual, "%q", value)
		require.Equal(t, expected, byRow, "%q", value)
	}
}

// Strings of one size class are adjacent in the heap. The race detector's pointer checks must accept a search of them.
func TestLiteralSearchesSeparateAllocations(t *testing.T) {
	texts := make([]string, 500)
	for row := range texts {
		texts[row] = strings.Repeat("ab", 16)
	}
	for row := range NewLiteral("abababa?").Search(texts) {
		t.Fatalf("unexpected occurrence in row %d", row)
	}
}

func TestCaseVariantsCoverCaseConversion(t *testing.T) {
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(cased.Hi); r++ {
			require.Contains(t, listCaseVariants(unicode.ToLower(r)), r)
			require.Contains(t, listCaseVariants(unicode.ToUpper(r)), r)
		}
	}
}

func TestPrefilterRejectsRowsWithoutRequiredLiterals(t *testing.T) {
	texts := []string{"GET /index", "took=12ms", "Disk FAILURE", "555-0100"}
	for pattern, expected := range map[string][]bool{
		`took=(\d+)ms`:        {false, true, false, false},
		`(?i)failure|timeout`: {false, false, true, false},
		`\d{3}-\d{4}`:         {false, false, false, true},
		`x?`:                  {true, true, true, true},
	} {
		actual := make([]bool, len(texts))
		Compile(pattern).Prefilter.MarkCandidates(texts, true, actual)
		require.Equal(t, expected, actual, pattern)
	}
}

func BenchmarkSearch(b *testing.B) {
	const line = "ERROR [indexer] 10.182.218.91 request completed user=164712 took=1941ms trace=c81e728d9d4c2f636f06"
	for _, pattern := range []string{`^(\w+) \[(\w+)\]`, `took=(\d+)ms`, `(\d+)\.(\d+) .*user=(\d+)`} {
		reference, searcher := regexp.MustCompile(pattern), Compile(pattern).AcquireSearcher()
		var offsets []int
		for name, search := range map[string]func(){
			"regexp":      func() { reference.FindStringSubmatchIndex(line) },
			"backtracker": func() { offsets, _ = searcher.AppendMatches(offsets[:0], line, 1) },
			"dfa":         func() { searcher.Match(line) },
		} {
			b.Run(pattern+"/"+name, func(b *testing.B) {
				for b.Loop() {
					search()
				}
			})
		}
	}
}
