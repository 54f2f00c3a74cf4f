package scalar

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// A caseMapping converts text to lower or upper case. Like strings.ToLower, it replaces an invalid byte by U+FFFD.
type caseMapping struct {
	firstLetter byte // of the 26 ASCII letters that change
	convert     func(rune) rune
	// getDifferences returns, for each rune of the Basic Multilingual Plane, its XOR with its conversion.
	getDifferences func() *[1 << 16]uint16
}

var (
	lowerCase = newCaseMapping('A', unicode.ToLower)
	upperCase = newCaseMapping('a', func(r rune) rune {
		if r == 'ß' {
			return 'ẞ'
		}
		return unicode.ToUpper(r)
	})
)

func newCaseMapping(firstLetter byte, convert func(rune) rune) *caseMapping {
	return &caseMapping{firstLetter, convert, sync.OnceValue(func() *[1 << 16]uint16 {
		differences := new([1 << 16]uint16)
		differences['ß'] = uint16('ß' ^ convert('ß'))
		for _, cased := range unicode.CaseRanges {
			for r := rune(cased.Lo); r <= rune(cased.Hi) && int(r) < len(differences); r++ {
				differences[r] = uint16(r ^ convert(r))
			}
		}
		return differences
	})}
}

func (m *caseMapping) bind(c call) (Bound, error) {
	bound, err := oneText.gives(sql.Varchar, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return m.convertAll(a, nil, args[0]), nil
	})(c)
	bound.fuse = func(outer Bound) (Bound, bool) {
		if outer.requiredLiterals == nil {
			return Bound{}, false
		}
		return m.applyBefore(outer), true
	}
	return bound, err
}

// convertAll writes a whole batch into one buffer from bufferArena. That must be nil unless the result is only read
// within the calling kernel, since the bytes of a vector's strings are never in an arena.
func (m *caseMapping) convertAll(a, bufferArena *vector.Arena, input vector.Vector) vector.Vector {
	const blockBytes = 32
	texts, size := vector.Values[string](input), 0
	for _, text := range texts {
		size += len(text)
	}
	out, buffer := vector.Alloc[string](a, len(texts)), vector.Alloc[byte](bufferArena, size+blockBytes)[:0]
	if !isASCII(input) {
		for row, text := range texts {
			start := len(buffer)
			buffer = m.appendConverted(buffer, text)
			out[row] = viewAsString(buffer[start:])
		}
		return vector.New(input.Type, out, input.Nulls)
	}
	for row, text := range texts {
		buffer = append(buffer, text...)
		out[row] = viewAsString(buffer[len(buffer)-len(text):])
	}
	bias := m.getBias()
	for rest := buffer[:size+blockBytes]; len(rest) > blockBytes; rest = rest[blockBytes:] {
		block := (*[blockBytes]byte)(rest)
		binary.LittleEndian.PutUint64(block[:], flipLetters(binary.LittleEndian.Uint64(block[:]), bias))
		binary.LittleEndian.PutUint64(block[8:], flipLetters(binary.LittleEndian.Uint64(block[8:]), bias))
		binary.LittleEndian.PutUint64(block[16:], flipLetters(binary.LittleEndian.Uint64(block[16:]), bias))
		binary.LittleEndian.PutUint64(block[24:], flipLetters(binary.LittleEndian.Uint64(block[24:]), bias))
	}
	v := vector.New(input.Type, out, input.Nulls)
	v.IsASCII = true
	return v
}

// viewAsString returns b without a copy. b must not change once the string is in use.
func viewAsString(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	return unsafe.String(&b[0], len(b))
}

// getBias returns the word whose addition sets the high bit of each ASCII byte that is at least m.firstLetter.
func (m *caseMapping) getBias() uint64 { return swar.LowBits * uint64(0x80-m.firstLetter) }

// flipLetters changes the case of the 26 letters that bias selects, in 8 ASCII bytes.
func flipLetters(word, bias uint64) uint64 {
	return word ^ (word+bias)&^(word+bias-26*swar.LowBits)&swar.HighBits>>2
}

func (m *caseMapping) appendConverted(b []byte, text string) []byte {
	differences, bias := m.getDifferences(), m.getBias()
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c < utf8.RuneSelf && i+8 <= len(text) && swar.Load64(text[i:])&swar.HighBits == 0:
			b, i = binary.LittleEndian.AppendUint64(b, flipLetters(swar.Load64(text[i:]), bias)), i+8
		case c < utf8.RuneSelf:
			b, i = append(b, c^byte(differences[c])), i+1
		case c >= 0xc2 && c < 0xe0 && i+1 < len(text) && !utf8.RuneStart(text[i+1]):
			r := uint16(c&0x1f)<<6 | uint16(text[i+1]&0x3f)
			if r, i = r^differences[r], i+2; r >= utf8.RuneSelf && r < 0x800 {
				b = append(b, 0xc0|byte(r>>6), 0x80|byte(r&0x3f))
			} else {
				b = utf8.AppendRune(b, rune(r))
			}
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if size == 3 && differences[uint16(r)] == 0 {
				b = append(b, c, text[i+1], text[i+2])
			} else {
				b = utf8.AppendRune(b, m.convert(r))
			}
			i += size
		}
	}
	return b
}

// isASCII reports whether every string of v is ASCII, including those behind NULLs.
func isASCII(v vector.Vector) bool {
	return v.IsASCII || !slices.ContainsFunc(vector.Values[string](v), func(text string) bool {
		return !swar.IsASCIIString(text)
	})
}
