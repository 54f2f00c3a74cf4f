package scalar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// textMappingBinders holds the functions that change a text character by character.
var textMappingBinders = map[string]binder{
	"initcap":       oneText.gives(sql.Varchar, mapAppending(appendCapitalized)),
	"lower":         lowerCase.bind,
	"reverse":       oneText.gives(sql.Varchar, mapAppending(appendReversed)),
	"strip_accents": func(c call) (Bound, error) { return oneText.gives(sql.Varchar, map1(c.env.stripAccents))(c) },
	"translate":     threeTexts.gives(sql.Varchar, translate),
	"upper":         upperCase.bind,
}

// mapAppending makes a strict kernel of a function that appends the result for one text.
func mapAppending(appendResult func(b []byte, text string) []byte) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts := vector.Values[string](args[0])
		return buildTexts(a, len(texts), args[0].Nulls, func(b []byte, i int) ([]byte, error) {
			return appendResult(b, texts[i]), nil
		})
	}
}

// isMark is unicode.IsMark without the table search below the first combining mark.
func isMark(r rune) bool { return r >= 0x300 && unicode.IsMark(r) }

func appendCapitalized(b []byte, text string) []byte {
	isInWord := false
	for _, r := range text {
		converted := unicode.ToLower(r)
		if !isInWord {
			converted = unicode.ToUpper(r)
		}
		b, isInWord = utf8.AppendRune(b, converted), unicode.IsLetter(r) || unicode.IsDigit(r) || isMark(r)
	}
	return b
}

// appendReversed keeps each combining mark after its letter.
func appendReversed(b []byte, text string) []byte {
	if swar.IsASCIIString(text) {
		b = append(b, text...)
		slices.Reverse(b[len(b)-len(text):])
		return b
	}
	for start, end := len(text), len(text); start > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if start -= size; start == 0 || !isMark(r) {
			b, end = append(b, text[start:end]...), start
		}
	}
	return b
}

// stripAccents is slow enough to take a long text a piece at a time.
func (e Env) stripAccents(text string) string {
	const pieceBytes = 64 << 10
	if swar.IsASCIIString(text) {
		return text
	}
	var out strings.Builder
	for text != "" && e.stopped() == nil {
		end := len(text)
		if end > pieceBytes {
			if end = norm.NFC.LastBoundary([]byte(text[:pieceBytes])); end <= 0 {
				end = skipCharacters(text, pieceBytes)
			}
		}
		out.WriteString(norm.NFC.String(strings.Map(func(r rune) rune {
			if isMark(r) {
				return -1
			}
			return r
		}, norm.NFD.String(text[:end]))))
		text = text[end:]
	}
	return out.String()
}

// replacements maps each character of from to the one at its first place in to, or to -1.
func replacements(from, to string) map[rune]rune {
	pairs := map[rune]rune{}
	for _, r := range from {
		match, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			match = -1
		}
		if _, seen := pairs[r]; !seen {
			pairs[r] = match
		}
	}
	return pairs
}

// A translation is the result of replacements, with an array in place of the map for ASCII.
type translation struct {
	ascii [utf8.RuneSelf]rune
	pairs map[rune]rune
}

func buildTranslation(sets [2]string) (*translation, error) {
	t := &translation{pairs: replacements(sets[0], sets[1])}
	for r := range t.ascii {
		t.ascii[r] = rune(r)
	}
	for from, to := range t.pairs {
		if from < utf8.RuneSelf {
			t.ascii[from] = to
		}
	}
	return t, nil
}

func translate(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	texts, from, to := vector.Values[string](args[0]), vector.Values[string](args[1]), vector.Values[string](args[2])
	getTranslation := remembering(buildTranslation)
	return buildTexts(a, len(texts), vector.AnyNull(a, args), func(b []byte, i int) ([]byte, error) {
		t, err := getTranslation([2]string{from[i], to[i]})
		for _, r := range texts[i] {
			if r < utf8.RuneSelf {
				r = t.ascii[r]
			} else if replacement, isListed := t.pairs[r]; isListed {
				r = replacement
			}
			if r >= 0 {
				b = utf8.AppendRune(b, r)
			}
		}
		return b, err
	})
}
