package swar

import "unicode/utf8"

// IsASCIIString is IsASCII for a string.
func IsASCIIString(text string) bool {
	if len(text) < 8 {
		return text == "" || LoadShort(text)&HighBits == 0
	}
	all := Load64(text[len(text)-8:])
	for ; len(text) >= 32 && all&HighBits == 0; text = text[32:] {
		all |= Load64(text) | Load64(text[8:]) | Load64(text[16:]) | Load64(text[24:])
	}
	for ; len(text) >= 8 && all&HighBits == 0; text = text[8:] {
		all |= Load64(text)
	}
	return all&HighBits == 0
}

// CountRunes equals utf8.RuneCountInString. It counts the continuation bytes of valid sequences of up to 3 bytes a
// word at a time, and calls that function for a text with anything else.
func CountRunes(text string) int {
	if IsASCIIString(text) {
		return len(text)
	}
	const lowBits, nibble = 0x7f * LowBits, 0x0f * LowBits
	// Only the high bit of each byte of a mask is significant. carry marks the continuation bytes due in the next word.
	var previous, carry, invalid uint64
	count := len(text)
	// The last word has at least one byte of zero padding, which exposes a truncated sequence.
	for rest, isLast := text, false; !isLast; {
		var word uint64
		if isLast = len(rest) < 8; !isLast {
			word, rest = Load64(rest), rest[8:]
		} else if rest != "" {
			word = LoadShort(rest)
		}
		continuation, lead := word&^(word<<1)&HighBits, word&(word<<1)&HighBits
		longLead := lead & (word << 2)
		invalid |= continuation ^ (lead<<8 | longLead<<16 | carry)
		invalid |= lead &^ longLead &^ (word&(0x1e*LowBits) + lowBits) // C0 or C1: overlong
		if longLead|carry>>8 != 0 {
			// E0 before 80 to 9F is overlong, and ED before A0 to BF is a surrogate. F0 and above start 4 bytes.
			before := word<<8 | previous>>56
			forbidden := word >> 5 & LowBits * 0x0d
			invalid |= longLead&(word<<3) | (longLead<<8|carry>>8)&^(before&nibble^forbidden+lowBits)
		}
		count -= int(continuation >> 7 * LowBits >> 56)
		previous, carry = word, lead>>56|longLead>>48
	}
	if invalid&HighBits != 0 {
		return utf8.RuneCountInString(text)
	}
	return count
}
