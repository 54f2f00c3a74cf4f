package json

import (
	"encoding/json/jsontext"
	"math/bits"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/swar"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

const maxDepth = 64

// A scanner checks JSON and finds where its values lie, without building them. Beyond RFC 8259 it
// takes NaN and Infinity, which Python writes. After a fault, at is where it was found.
type scanner struct {
	text    string
	at      int
	isLine  bool // text holds one record
	tooDeep bool
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (s *scanner) atEnd() bool { return s.peek() == 0 && s.at == len(s.text) }

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// value scans one value. If it is an array and elements is not nil, they are appended to it.
func (s *scanner) value(depth int, elements *[]record.Cell) (value record.Cell, ok bool) {
	first := s.peek()
	start := s.at
	switch first {
	case '"':
		value.Kind = record.TextCell
		value.Text, ok = s.string()
		return value, ok
	case '{':
		value.Kind, ok = record.ObjectCell, s.container('}', depth, nil)
	case '[':
		value.Kind, ok = record.ArrayCell, s.container(']', depth, elements)
	case 'n':
		return record.Cell{}, s.word("null")
	case 't', 'f':
		value.Kind, ok = record.TextCell, s.word("true") || s.word("false")
	default:
		value.Kind, ok = record.NumberCell, s.number()
	}
	value.Text = s.text[start:s.at]
	return value, ok
}

func (s *scanner) container(closer byte, depth int, elements *[]record.Cell) bool {
	if s.tooDeep = depth == maxDepth; s.tooDeep {
		return false
	}
	if s.at++; s.accept(closer) {
		return true
	}
	for {
		if closer == '}' {
			if _, ok := s.key(); !ok {
				return false
			}
		}
		element, ok := s.value(depth+1, nil)
		if !ok {
			return false
		}
		if elements != nil {
			*elements = append(*elements, element)
		}
		if !s.accept(',') {
			return s.accept(closer)
		}
	}
}

// key scans a key and its colon.
func (s *scanner) key() (string, bool) {
	if s.peek() != '"' {
		return "", false
	}
	key, ok := s.string()
	return key, ok && s.accept(':')
}

// plainValue quickly reads a string without escapes, or a number without an exponent. It returns a null
// cell for any other value, and near the end of the text.
func plainValue(text string, at int) (value record.Cell, end int) {
	if at < len(text) && text[at] == '"' {
		if end = plainUntil(text, at+1); end < len(text) && text[end] == '"' {
			return record.Cell{Text: text[at+1 : end], Kind: record.TextCell}, end + 1
		}
		return record.Cell{}, 0
	}
	if at+8 >= len(text) {
		return record.Cell{}, 0
	}
	if end = at + bits.TrailingZeros64(swar.NonDigits(swar.Load64(text[at:])))/8; end == at ||
		text[at] == '0' && end > at+1 {
		return record.Cell{}, 0
	}
	if text[end] == '.' && end+9 < len(text) && swar.IsDigit(text[end+1]) {
		end += 1 + bits.TrailingZeros64(swar.NonDigits(swar.Load64(text[end+1:])))/8
	}
	if text[end] != ',' && text[end] != '}' {
		return record.Cell{}, 0
	}
	return record.Cell{Text: text[at:end], Kind: record.NumberCell}, end
}

// plainUntil returns the place of the first quote, backslash or control character from at on. Near the end
// of the text it may stop short of that.
func plainUntil(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := swar.Load64(text[at:])
		// A borrow may mark a byte wrongly, but only after one that is marked rightly.
		if marked := (((word ^ '"'*swar.LowBits) - swar.LowBits) | ((word ^ '\\'*swar.LowBits) - swar.LowBits) |
			(word - ' '*swar.LowBits)) &^ word & swar.HighBits; marked != 0 {
			return at + bits.TrailingZeros64(marked)/8
		}
	}
	return at
}

func (s *scanner) string() (string, bool) {
	text, start, escaped := s.text, s.at, false
	for at := plainUntil(text, start+1); at < len(text); at = plainUntil(text, at+1) {
		switch c := text[at]; {
		case c == '"':
			if s.at = at + 1; escaped {
				return Unescape(text[start:s.at])
			}
			return text[start+1 : at], true
		case c == '\\':
			at, escaped = at+1, true
		case c < ' ':
			s.at = at
			return "", false
		}
	}
	s.at = len(text)
	return "", false
}

// Unescape takes half a surrogate pair for U+FFFD, as JavaScript writes one when it cuts a string short.
func Unescape(quoted string) (text string, ok bool) {
	var room [64]byte
	unquoted, err := jsontext.AppendUnquote(room[:0], quoted)
	return string(unquoted), err == nil || jsontext.Value(quoted).IsValid(jsontext.AllowInvalidUTF8(true))
}

func (s *scanner) word(word string) bool {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *scanner) digits() bool {
	start := s.at
	s.at += textparse.CountDigits(s.text[start:])
	return s.at > start
}

func (s *scanner) number() bool {
	s.word("-")
	if !s.word("0") && !s.digits() {
		return s.word("NaN") || s.word("Infinity")
	}
	if s.word(".") && !s.digits() {
		return false
	}
	if s.word("e") || s.word("E") {
		_ = s.word("+") || s.word("-")
		return s.digits()
	}
	return true
}
