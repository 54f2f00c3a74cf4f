// Package swar examines text eight bytes at a time, with integer arithmetic (SIMD within a register).
package swar

import "encoding/binary"

// These look at eight bytes of text at once, as a little-endian word.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

func Load32(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s))) }
func Load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

// LoadShort loads from one to eight bytes.
func LoadShort(s string) uint64 {
	n := uint(len(s))
	if n < 4 {
		return uint64(s[0]) | uint64(s[n/2])<<(n/2*8&63) | uint64(s[n-1])<<((n-1)*8&63)
	}
	return Load32(s) | Load32(s[n-4:])<<((n-4)*8&63)
}

// BytesFrom sets the high bit of each byte that is at least c, which must be ASCII and not 0.
func BytesFrom(word uint64, c byte) uint64 {
	return (word&^HighBits + uint64(0x80-c)*LowBits | word) & HighBits
}

// NonDigits sets the high bit of each byte that is not a digit.
func NonDigits(word uint64) uint64 { return BytesFrom(word^'0'*LowBits, 10) }

func IsDigit(c byte) bool { return c-'0' <= 9 }

func IsASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		all |= uint64(c)
	}
	return all&HighBits == 0
}

// BlankDigits turns each digit into a zero.
func BlankDigits(word uint64) uint64 { return word &^ ((NonDigits(word) ^ HighBits) >> 7 * 0x0f) }

// EightDigits returns the number whose digits, from 0 to 9, are the bytes of a word.
func EightDigits(word uint64) int64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32))
}

func CountControls(text string) (count int) {
	for ; len(text) >= 32; text = text[32:] {
		others := BytesFrom(Load64(text), ' ')>>7 + BytesFrom(Load64(text[8:]), ' ')>>7 +
			BytesFrom(Load64(text[16:]), ' ')>>7 + BytesFrom(Load64(text[24:]), ' ')>>7
		count += 32 - int(others*LowBits>>56)
	}
	for i := range len(text) {
		if text[i] < ' ' {
			count++
		}
	}
	return count
}
