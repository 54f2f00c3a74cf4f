// Package textmatch searches batches of strings for literals and regular expressions.
//
// A Literal is searched for in a whole contiguous buffer at a time. A Prefilter uses the literals that a pattern
// requires to reject rows. A Regexp has a lazy DFA, which tests for a match, and a bounded backtracker, which finds
// submatches. Both agree with package regexp, and report when they exceed their limits, so that the caller can use
// that.
package textmatch

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/swar"
)

const (
	// maxLiteralBytes bounds the cost of verifying one candidate position. Longer literals use strings.Index.
	maxLiteralBytes = 64
	// Byte frequencies are estimated from sampleRowBytes bytes of each of sampleRowCount rows.
	sampleRowCount, sampleRowBytes = 16, 128
	// A byte that occurs less than once in rareByteInterval bytes is found faster by strings.IndexByte than by SWAR.
	rareByteInterval = 256
)

// A Literal is a byte sequence to search for. It is immutable, so goroutines may share it.
type Literal struct {
	value string
	// mask holds the significant bits of each byte, and is empty if all are significant.
	mask    string
	anchors anchors
}

// anchors are the two bytes of a literal that the search compares before it verifies the others.
type anchors struct {
	offsets       [2]int
	values, masks [2]uint64 // repeated in each byte of a word. The masks exclude the high bit.
	isFirstRare   bool
}

// NewLiteral returns the Literal that matches exactly value.
func NewLiteral(value string) *Literal { return newMaskedLiteral(value, "") }

func newMaskedLiteral(value, mask string) *Literal {
	l := &Literal{value: value}
	if strings.Count(mask, "\xff") < len(mask) {
		l.mask = mask
	}
	if value != "" {
		l.anchors = l.buildAnchors(0, len(value)-1)
	}
	return l
}

// Len returns the literal's length in bytes.
func (l *Literal) Len() int { return len(l.value) }

func (l *Literal) getMask(offset int) byte {
	if l.mask == "" {
		return 0xff
	}
	return l.mask[offset]
}

func (l *Literal) buildAnchors(first, second int) (a anchors) {
	a.offsets, a.isFirstRare = [2]int{first, second}, l.mask == "" && len(l.value) == 1
	for i, offset := range a.offsets {
		a.values[i], a.masks[i] = uint64(l.value[offset])*swar.LowBits, uint64(l.getMask(offset)&0x7f)*swar.LowBits
	}
	return a
}

// chooseAnchors selects the literal's two least frequent bytes in a sample of texts.
func (l *Literal) chooseAnchors(texts []string) anchors {
	if len(texts) < 4*sampleRowCount || l.value == "" || len(l.value) > maxLiteralBytes {
		return l.anchors
	}
	var histogram [256]int32
	sampleBytes := 0
	for row := range sampleRowCount {
		text := texts[row*(len(texts)/sampleRowCount)]
		text = text[:min(len(text), sampleRowBytes)]
		for i := range len(text) {
			histogram[text[i]]++
		}
		sampleBytes += len(text)
	}
	offsets, counts := [2]int{}, [2]int{sampleBytes + 1, sampleBytes + 1}
	for offset := range len(l.value) {
		ignored := ^l.getMask(offset) | 0x80
		value := l.value[offset] &^ ignored
		count := int(histogram[value])
		for subset := ignored; subset != 0; subset = (subset - 1) & ignored {
			count += int(histogram[value|subset])
		}
		if count < counts[0] {
			offsets, counts = [2]int{offset, offsets[0]}, [2]int{count, counts[0]}
		} else if count <= counts[1] {
			offsets[1], counts[1] = offset, count
		}
	}
	chosen := l.buildAnchors(offsets[0], offsets[1])
	chosen.isFirstRare = chosen.isFirstRare || l.getMask(offsets[0]) == 0xff && counts[0]*rareByteInterval < sampleBytes
	return chosen
}

// Index returns the offset of the first occurrence in text, or -1.
func (l *Literal) Index(text string) int { return l.index(text, &l.anchors) }

func (l *Literal) index(text string, a *anchors) int {
	if l.mask == "" && (len(l.value) <= 1 || len(l.value) > maxLiteralBytes) {
		return strings.Index(text, l.value)
	}
	end, missCount := len(text)-len(l.value)+1, 0
	for start := 0; start < end; start++ {
		var skipped int
		// The sample can underestimate a byte's frequency, so IndexByte is used only while it has few misses.
		first := text[start+a.offsets[0] : end+a.offsets[0]]
		if a.isFirstRare && missCount <= 2+start/(rareByteInterval/4) {
			skipped = strings.IndexByte(first, byte(a.values[0]))
		} else {
			skipped = a.indexPair(first, text[start+a.offsets[1]:end+a.offsets[1]])
		}
		if skipped < 0 {
			break
		}
		if start += skipped; l.isEqual(text[start : start+len(l.value)]) {
			return start
		}
		missCount++
	}
	return -1
}

func (l *Literal) isEqual(text string) bool {
	if l.mask == "" {
		return text == l.value
	}
	for i := range len(text) {
		if (text[i]^l.value[i])&l.mask[i] != 0 {
			return false
		}
	}
	return true
}

// indexPair returns the first offset at which x has the first anchor and y the second, or -1. len(y) equals len(x).
func (a *anchors) indexPair(x, y string) int {
	xValue, yValue, xMask, yMask := a.values[0], a.values[1], a.masks[0], a.masks[1]
	if y = y[:len(x)]; len(x) < 8 {
		for i := range len(x) {
			if (x[i]^byte(xValue))&byte(xMask)|(y[i]^byte(yValue))&byte(yMask) == 0 {
				return i
			}
		}
		return -1
	}
	xData, yData := unsafe.Pointer(unsafe.StringData(x)), unsafe.Pointer(unsafe.StringData(y))
	// compare clears the high bit of each byte that matches, among the 8 from offset. The masks exclude that bit, so
	// the addition does not carry between bytes. offset+8 must not exceed len(x).
	compare := func(offset int) uint64 {
		return ((loadWord(xData, offset)^xValue)&xMask | (loadWord(yData, offset)^yValue)&yMask) + 0x7f*swar.LowBits
	}
	i := 0
	for i+32 <= len(x) && compare(i)&compare(i+8)&compare(i+16)&compare(i+24)&swar.HighBits == swar.HighBits {
		i += 32
	}
	for ; i < len(x); i += 8 {
		start := min(i, len(x)-8)
		if found := ^compare(start) & swar.HighBits; found != 0 {
			return start + bits.TrailingZeros64(found)/8
		}
	}
	return -1
}

// loadWord is swar.Load64 without its bounds and nil checks, which would double the instructions of the search loop.
// The word may span two adjacent allocations; see joinAdjacent.
//
//go:nocheckptr
func loadWord(data unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(data, offset))[:])
}

// Search yields the index of each of texts that contains the literal, in order, with the offset of the first
// occurrence.
func (l *Literal) Search(texts []string) iter.Seq2[int, int] {
	return func(yield func(row, offset int) bool) {
		chosen := l.chooseAnchors(texts)
		for row := 0; row < len(texts); {
			buffer, rowCount := texts[row], 1
			if l.value != "" {
				buffer, rowCount = joinAdjacent(texts[row:])
			}
			// buffer starts at texts[row]. An occurrence that spans two rows rules out the rest of the first.
			endRow := row + rowCount
			for ; row < endRow; row++ {
				offset := l.index(buffer, &chosen)
				if offset < 0 {
					break
				}
				remaining := offset
				for ; remaining >= len(texts[row]) && l.value != ""; row++ {
					remaining -= len(texts[row])
				}
				if remaining+len(l.value) <= len(texts[row]) && !yield(row, remaining) {
					return
				}
				buffer = buffer[offset-remaining+len(texts[row]):]
			}
			row = endRow
		}
	}
}

// joinAdjacent returns, without a copy, the concatenation of the leading texts that are adjacent in memory, and their
// count, which is at least 1. Separate allocations can be adjacent too, so the result is valid only while texts is
// reachable, and checkptr must not inspect it.
//
//go:nocheckptr
func joinAdjacent(texts []string) (joined string, count int) {
	first, size := unsafe.StringData(texts[0]), len(texts[0])
	for count = 1; count < len(texts); count++ {
		text := texts[count]
		address := uintptr(unsafe.Pointer(unsafe.StringData(text)))
		if address != uintptr(unsafe.Pointer(first))+uintptr(size) && text != "" {
			break
		}
		size += len(text)
	}
	return unsafe.String(first, size), count
}
