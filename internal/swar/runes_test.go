package swar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCountRunesAgreesWithPackageUTF8(t *testing.T) {
	valid := []string{"a", "abcdefghij", "é", "я", "世", "\u0800", "\ud7ff", "\ue000", "\u0080", "\u07ff", "\uffff"}
	other := []string{
		"😀", "\x80", "\xbf", "\xc0\x80", "\xc1\xbf", "\xc2", "\xe0\x9f\x80", "\xed\xa0\x80", "\xe4\xb8", "\xe4",
		"\xf0\x80\x80", "\xff",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var builder strings.Builder
		for range random.IntN(12) {
			if random.IntN(12) == 0 {
				builder.WriteString(other[random.IntN(len(other))])
			} else {
				builder.WriteString(valid[random.IntN(1+random.IntN(len(valid)))])
			}
		}
		text := builder.String()
		if expected, actual := utf8.RuneCountInString(text), CountRunes(text); actual != expected {
			t.Fatalf("CountRunes(%q) = %d, expected %d", text, actual, expected)
		}
		if expected := IsASCII([]byte(text)); IsASCIIString(text) != expected {
			t.Fatalf("IsASCIIString(%q) is not %v", text, expected)
		}
	}
}
