package scalar

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

var (
	oneText    = takes(sql.Varchar)
	twoTexts   = takes(sql.Varchar, sql.Varchar)
	textAndInt = takes(sql.Varchar, sql.BigInt)
)

// textBinders holds the functions that measure, search or cut a text.
var textBinders = map[string]binder{
	"ascii":       oneText.gives(sql.Integer, map1(firstCodePoint)),
	"contains":    overloads(searching(bindContains), bindListContains),
	"ends_with":   bindPredicate(strings.HasSuffix),
	"left":        textAndInt.gives(sql.Varchar, map2(leftOf)),
	"length":      overloads(oneText.gives(sql.BigInt, countCharacters), bindCardinality),
	"levenshtein": func(c call) (Bound, error) { return twoTexts.tries(sql.BigInt, try2(c.env.levenshtein))(c) },
	"ltrim":       trimming{left: true}.bind,
	"octet_length": overloads(
		oneText.gives(sql.BigInt, countBytes),
		takes(sql.Blob).gives(sql.BigInt, countBytes)),
	"right":        textAndInt.gives(sql.Varchar, map2(rightOf)),
	"rtrim":        trimming{right: true}.bind,
	"split_part":   searching(takes(sql.Varchar, sql.Varchar, sql.BigInt).gives(sql.Varchar, map3(splitPart))),
	"starts_with":  bindPredicate(strings.HasPrefix),
	"string_split": searching(bindStringSplit),
	"strpos":       searching(bindPosition),
	"substring": overloads(
		textAndInt.gives(sql.Varchar, map2(func(text string, start int64) string { return substring(text, start, math.MaxInt64) })),
		takes(sql.Varchar, sql.BigInt, sql.BigInt).gives(sql.Varchar, map3(substring))),
	"trim": trimming{left: true, right: true}.bind,
}

func byteCount(text string) int64      { return int64(len(text)) }
func characterCount(text string) int64 { return int64(swar.CountRunes(text)) }

func countBytes(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	out := vector.Alloc[int64](a, args[0].Len())
	for i, text := range vector.Values[string](args[0])[:len(out)] {
		out[i] = int64(len(text))
	}
	return untypedVector(out, args[0].Nulls), nil
}

func countCharacters(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	if args[0].IsASCII {
		return countBytes(a, args)
	}
	return map1(characterCount)(a, args)
}

// skipCharacters returns the number of bytes in the first n characters.
func skipCharacters(text string, n int64) int {
	if n >= int64(len(text)) {
		return len(text)
	}
	if n <= 0 || swar.IsASCIIString(text[:n]) {
		return int(max(n, 0))
	}
	for offset := range text {
		if n--; n < 0 {
			return offset
		}
	}
	return len(text)
}

func firstCodePoint(text string) int64 {
	for _, r := range text {
		return int64(r)
	}
	return 0
}

// substring counts start from 1, or from the end if it is negative. A negative length takes the
// characters before start.
func substring(text string, start, length int64) string {
	const far = 1 << 60
	first := min(max(start, -far), far) - 1
	if start < 0 {
		first += characterCount(text) + 1
	}
	end := first + min(max(length, -2*far), 2*far)
	if end < first {
		first, end = end, first
	}
	first = max(first, 0)
	text = text[skipCharacters(text, first):]
	return text[:skipCharacters(text, end-first)]
}

func characterAt(text string, place int64) string { return substring(text, place, 1) }

func leftOf(text string, n int64) string {
	if n < 0 {
		n += characterCount(text)
	}
	return text[:skipCharacters(text, n)]
}

func rightOf(text string, n int64) string {
	if n < 0 {
		return text[skipCharacters(text, -max(n, -math.MaxInt64)):]
	}
	return text[skipCharacters(text, characterCount(text)-n):]
}

func position(text, part string) int64 {
	at := strings.Index(text, part)
	if at < 0 {
		return 0
	}
	return characterCount(text[:at]) + 1
}

// A trimming says from which ends of a text characters are removed.
type trimming struct{ left, right bool }

// fewCharacters is the most bytes of a set beyond ASCII that is searched for each character of a text.
const fewCharacters = 32

func (t trimming) bind(c call) (Bound, error) {
	if len(c.args) == 1 {
		isBlank := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
		trimSpaces := t.constantASCII(" ")
		return oneText.gives(sql.Varchar, map1(func(text string) string {
			if text = trimSpaces(text, ""); text == "" || text[0]|text[len(text)-1] < utf8.RuneSelf {
				return text
			}
			return t.matching(text, isBlank)
		}))(c)
	}
	trim := t.characters
	if set, err := c.constantText(1, "set"); err == nil && !strings.ContainsFunc(set, func(r rune) bool { return r >= utf8.RuneSelf }) {
		trim = t.constantASCII(set)
	}
	return twoTexts.gives(sql.Varchar, map2(trim))(c)
}

func (t trimming) matching(text string, removes func(rune) bool) string {
	if t.left {
		text = strings.TrimLeftFunc(text, removes)
	}
	if t.right {
		text = strings.TrimRightFunc(text, removes)
	}
	return text
}

func (t trimming) characters(text, set string) string {
	if len(set) > fewCharacters && characterCount(set) != byteCount(set) {
		members := replacements(set, "")
		return t.matching(text, func(r rune) bool { return members[r] < 0 })
	}
	if t.left {
		text = strings.TrimLeft(text, set)
	}
	if t.right {
		text = strings.TrimRight(text, set)
	}
	return text
}

// constantASCII is characters for a set that it reads once, and not for each row.
func (t trimming) constantASCII(set string) func(text, _ string) string {
	var members [256]bool
	for _, b := range []byte(set) {
		members[b] = true
	}
	return func(text, _ string) string {
		for t.left && text != "" && members[text[0]] {
			text = text[1:]
		}
		for t.right && text != "" && members[text[len(text)-1]] {
			text = text[:len(text)-1]
		}
		return text
	}
}

func splitPart(text, separator string, n int64) string {
	if separator == "" {
		return characterAt(text, n)
	}
	part, _ := findPart(text, separator, n)
	return part
}

// findPart returns part n of text, counted from 1 or, if negative, from the end. separator is not empty.
func findPart(text, separator string, n int64) (part string, exists bool) {
	if n < 0 {
		n += int64(strings.Count(text, separator)) + 2
	}
	for hasMore := true; hasMore && n > 0; n-- {
		if part, text, hasMore = strings.Cut(text, separator); n == 1 {
			return part, true
		}
	}
	return "", false
}

// extractPart is the kernel of string_split(text, separator)[n], which needs no list.
func extractPart(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	texts, separators, indexes := vector.Values[string](args[0]), vector.Values[string](args[1]),
		vector.Values[int64](args[2])
	out, isMissing := vector.Alloc[string](a, len(texts)), vector.Alloc[bool](a, len(texts))
	for i, text := range texts {
		part, exists := findPart(text, separators[i], indexes[i])
		out[i], isMissing[i] = part, !exists
	}
	return untypedVector(out, vector.EitherNull(a, isMissing, vector.AnyNull(a, args))), nil
}

func bindStringSplit(c call) (Bound, error) {
	bound, err := twoTexts.bind(c, textList, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts, separators := vector.Values[string](args[0]), vector.Values[string](args[1])
		return buildTextLists(a, len(texts), args[0].Nulls, func(list *textListBuilder, i int) error {
			if texts[i] == "" || args[1].IsNull(i) {
				list.add(texts[i], false)
				return nil
			}
			if len(separators[i]) == 1 {
				splitAtByte(list, texts[i], separators[i][0])
				return nil
			}
			for part := range strings.SplitSeq(texts[i], separators[i]) {
				list.add(part, false)
			}
			return nil
		})
	}, false)
	bound.Strict = false
	if separator, ok := c.getConstantPattern(); ok && separator != "" {
		bound.fuse = func(outer Bound) (Bound, bool) {
			return Bound{Result: outer.Result, Kernel: extractPart, Strict: true, Total: true}, outer.isElementAccess
		}
	}
	return bound, err
}

// splitAtByte adds the parts of text to list. It finds separators a word at a time, since parts are usually short.
func splitAtByte(list *textListBuilder, text string, separator byte) {
	start, offset := 0, 0
	for ; offset+8 <= len(text); offset += 8 {
		found := swar.BytesFrom(swar.Load64(text[offset:])^uint64(separator)*swar.LowBits, 1) ^ swar.HighBits
		for ; found != 0; found &= found - 1 {
			end := offset + bits.TrailingZeros64(found)/8
			list.add(text[start:end], false)
			start = end + 1
		}
	}
	for ; offset < len(text); offset++ {
		if text[offset] == separator {
			list.add(text[start:offset], false)
			start = offset + 1
		}
	}
	list.add(text[start:], false)
}

// maxEditBytes bounds the texts of levenshtein, whose work is the product of their lengths.
const maxEditBytes = 1000

func (e Env) levenshtein(x, y string) (int64, error) {
	if max(len(x), len(y)) > maxEditBytes {
		return 0, fmt.Errorf("levenshtein takes texts of at most %d bytes; cut them with left", maxEditBytes)
	}
	costs := make([]int, len(y)+1)
	for j := range costs {
		costs[j] = j
	}
	for i := range len(x) {
		diagonal := costs[0]
		costs[0]++
		for j := range len(y) {
			diagonal, costs[j+1] = costs[j+1], min(diagonal+vector.Bit(x[i] != y[j]), costs[j]+1, costs[j+1]+1)
		}
	}
	return int64(costs[len(y)]), e.stopped()
}
