// Package words splits English text and names into words that can be compared whatever their case,
// accents and number.
package words

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Word is one word, number or operator.
type Word struct {
	Raw  string // as typed
	Text string // in lower case, without accents or a possessive ending
	Stem string // Text in the singular, with abbreviations spelled out
	// Gap is the punctuation before the word: one of , - / : . and ', or 0 for none.
	Gap byte
	// Start and End are the byte offsets of Raw in the text.
	Start, End int32
	Quoted     bool // it stands inside quotation marks
}

// symbols are the marks that are read as words. Currency signs all read as "$".
var symbols = map[rune]string{
	'&': "and", '%': "percent", '#': "number", '+': "+", '*': "*", '=': "=", '<': "<", '>': ">",
	'≥': ">=", '≤': "<=", '≠': "!=",
}

var gaps = map[rune]byte{
	',': ',', ';': ',', '-': '-', '‐': '-', '‑': '-', '–': '-', '—': '-', '−': '-', '/': '/', ':': ':', '.': '.', '?': '.',
	'\'': '\'', '’': '\'', '‘': '\'',
}

var (
	operator = regexp.MustCompile(`^(<=|>=|<>|!=|==)`)
	// grouped is a number with separators, in the Western or the Indian style.
	grouped = regexp.MustCompile(`^\d{1,3}(,\d\d)*(,\d\d\d)+(\.\d+)?\b|^\d*\.\d+`)
)

// Split returns the words of a question or a value.
func Split(text string) []Word {
	var list []Word
	var gap byte
	quoted := false
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		spaced := at == 0 || text[at-1] == ' '
		if end := wordEnd(text[at:], spaced && !endsInNumber(list)); end > 0 {
			list = appendWord(list, Word{
				Raw: text[at : at+end], Gap: gap, Quoted: quoted, Start: int32(at), End: int32(at + end),
			})
			gap, at = 0, at+end
			continue
		}
		symbol := symbols[r]
		switch {
		case strings.ContainsRune("<>!=", r) && operator.MatchString(text[at:]):
			symbol, size = text[at:at+2], 2
		case unicode.Is(unicode.Sc, r):
			symbol = "$"
		case r == '"' || r == '“' || r == '”':
			quoted = !quoted
		case gaps[r] != 0 && gap != ',':
			gap = gaps[r]
		}
		if symbol != "" {
			list = append(list, Word{Raw: text[at : at+size], Text: symbol, Stem: symbol, Gap: gap, Quoted: quoted,
				Start: int32(at), End: int32(at + size)})
			gap = 0
		}
		at += size
	}
	return list
}

func endsInNumber(list []Word) bool { return len(list) > 0 && list[len(list)-1].IsDigits() }

// wordEnd returns the length of the word that text starts with, or 0. Where fresh is set, a number may
// start with a sign or a point.
func wordEnd(text string, fresh bool) int {
	end := 0
	if fresh && len(text) > 1 && text[0] == '-' && isDigit(text[1]) {
		end = 1
	}
	if (isDigit(text[end]) || fresh && text[end] == '.') && strings.ContainsAny(text, ",.") {
		end += len(grouped.FindString(text[end:]))
	}
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		next, _ := utf8.DecodeRuneInString(text[end+size:])
		inside := gaps[r] == '\'' && unicode.IsLetter(next)
		// The signs of "C++", "A-" and "65+" are part of the word.
		sign := (r == '+' || r == '#' || r == '-' && end <= 2 && !isDigit(text[0])) && !inWord(next)
		if !inWord(r) && (end == 0 || !inside && !sign) {
			break
		}
		end += size
	}
	return end
}

func inWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// contracted holds the verbs whose "n't" may be typed without its apostrophe.
var contracted = NewSet("is are was were do does did has have had")

func appendWord(list []Word, word Word) []Word {
	raw := word.Raw
	text, negated := Fold(raw), false
	if strings.Contains(text, "'") {
		text, negated = strings.CutSuffix(text, "n't")
		for _, ending := range []string{"'s", "'re", "'ve", "'d", "'m"} {
			text = strings.TrimSuffix(text, ending)
		}
		text = strings.ReplaceAll(text, "'", "")
	}
	if verb, ok := strings.CutSuffix(text, "nt"); ok && contracted[verb] {
		text, negated = verb, true
	}
	text = strings.ReplaceAll(text, ",", "")
	stem := Stem(text)
	if letters, ok := strings.CutSuffix(raw, "s"); ok && len(letters) > 1 && (Word{Raw: letters}).IsCapitals() && !strings.ContainsAny(letters, "'’") { // "MRIs"
		stem = text[:len(text)-1]
	}
	word.Text, word.Stem = text, stem
	list = append(list, word)
	if negated {
		list = append(list, Word{Raw: "not", Text: "not", Stem: "not", Start: word.End, End: word.End})
	}
	return list
}

// plainLetters spells the letters that Unicode does not split into a base and an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "ø", "o", "æ", "ae", "œ", "oe", "ł", "l", "đ", "d", "ı", "i", "’", "'", "‘", "'")

// Fold returns text in lower case and without accents.
func Fold(text string) string {
	text = strings.ToLower(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // other marks are the vowels of their scripts
			return -1
		}
		return r
	}, norm.NFKD.String(plainLetters.Replace(text)))
}

var caseChange = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}\p{Ll})`)

// SplitName returns the words of an identifier such as shipCountry or net_revenue.
func SplitName(name string) []Word {
	if strings.ContainsFunc(name, unicode.IsUpper) {
		name = caseChange.ReplaceAllString(name, "$1$3 $2$4")
	}
	return Split(name)
}

// Key joins the words' texts, so that "sub-category" and "subcategory" are equal.
func Key(list []Word) string { return join(list, func(w Word) string { return w.Text }) }

// StemKey is like Key, but makes singular and plural equal.
func StemKey(list []Word) string { return join(list, func(w Word) string { return w.Stem }) }

func join(list []Word, form func(Word) string) string {
	if len(list) == 1 {
		return form(list[0])
	}
	var key []byte
	for _, word := range list {
		text := form(word)
		if len(key) > 0 && text != "" && isDigit(key[len(key)-1]) && isDigit(text[0]) {
			key = append(key, ' ')
		}
		key = append(key, text...)
	}
	return string(key)
}

// Phrase returns the words in lower case with spaces between.
func Phrase(list []Word) string { return spaced(list, func(w Word) string { return w.Text }) }

func spaced(list []Word, form func(Word) string) string {
	parts := make([]string, len(list))
	for i, word := range list {
		parts[i] = form(word)
	}
	return strings.Join(parts, " ")
}

// IsDigits reports whether the word is only digits.
func (w Word) IsDigits() bool { return w.Text != "" && strings.Trim(w.Text, "0123456789") == "" }

// IsCapitals reports whether the word was typed all in capitals.
func (w Word) IsCapitals() bool {
	return w.Raw == strings.ToUpper(w.Raw) && w.Raw != strings.ToLower(w.Raw)
}

// A Set holds words or phrases.
type Set map[string]bool

// NewSet returns the set of the words in text, which are parted by spaces.
func NewSet(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
