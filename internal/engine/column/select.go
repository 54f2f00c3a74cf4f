package column

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/endian"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A Test picks codes: those that Mask marks, which has an entry for NULL too, or without a mask those from Low to High.
// IsInverted negates the range.
type Test struct {
	Mask       []bool
	Low, High  uint64
	IsInverted bool
}

// NewTest returns the test for a mask with markCount marks. If the marks or the gaps are contiguous it is a range,
// which reads no memory. Unless mayBeNull, the mask's entry for NULL is ignored.
func NewTest(mask []bool, markCount int, mayBeNull bool) Test {
	tested := mask
	if last := len(mask) - 1; !mayBeNull {
		tested, markCount = mask[:last], markCount-vector.Bit(mask[last])
	}
	if markCount == 0 { // the complement of every code of a width is no range
		return Test{Mask: mask}
	}
	for _, isInverted := range []bool{false, true} {
		first := slices.Index(tested, !isInverted)
		if first >= 0 && !slices.Contains(tested[first:first+markCount], isInverted) {
			return Test{Low: uint64(first), High: uint64(first + markCount - 1), IsInverted: isInverted}
		}
		markCount = len(tested) - markCount
	}
	return Test{Mask: mask}
}

// Select returns the indexes of the rows whose codes pass a test.
func (c *Codes) Select(a *vector.Arena, rows Rows, test *Test) []int32 {
	if test.Mask != nil {
		return c.data.selectMarked(a, rows, test.Mask)
	}
	return c.data.selectRange(a, rows, test, c.Size)
}

// CheckZoneMap reports whether the bounds of the rows' zones prove that all of them pass a test, or none.
func (c *Codes) CheckZoneMap(rows Rows, test *Test) (all, none bool) {
	z, ok := c.zone(rows)
	switch {
	case ok && test.Mask == nil:
		all, none = z.low >= test.Low && z.high <= test.High, z.high < test.Low || z.low > test.High
		if test.IsInverted {
			return none, all
		}
	case ok && z.high-z.low < maxZoneSpan:
		seen := test.Mask[z.low : z.high+1]
		return !slices.Contains(seen, false), !slices.Contains(seen, true)
	}
	return all, none
}

func (d array[T]) selectMarked(a *vector.Arena, rows Rows, mask []bool) []int32 {
	selected, n := vector.Alloc[int32](a, rows.N), 0
	data := d[rows.From:]
	if rows.List == nil {
		i := 0
		for ; i+vector.BlockRows <= rows.N; i += vector.BlockRows {
			if bitmap := markBlock((*[vector.BlockRows]T)(data[i:]), vector.ViewBytes(mask)); bitmap != 0 {
				n += vector.ListBits((*[vector.BlockRows]int32)(selected[n:]), bitmap, i)
			}
		}
		for ; i < rows.N; i++ {
			selected[n] = int32(i)
			n += vector.Bit(mask[data[i]])
		}
	}
	for i, row := range rows.List {
		selected[n] = int32(i)
		n += vector.Bit(mask[data[row]])
	}
	return selected[:n]
}

// markBlock returns a bitmap of the codes at which mask is 1.
func markBlock[T unsigned](codes *[vector.BlockRows]T, mask []byte) (bitmap uint64) {
	for i := vector.BlockRows - 8; i >= 0; i -= 8 {
		c := (*[8]T)(codes[i:])
		low := ((uint64(mask[c[3]])*2+uint64(mask[c[2]]))*2+uint64(mask[c[1]]))*2 + uint64(mask[c[0]])
		high := ((uint64(mask[c[7]])*2+uint64(mask[c[6]]))*2+uint64(mask[c[5]]))*2 + uint64(mask[c[4]])
		bitmap = bitmap<<8 | high<<4 | low
	}
	return bitmap
}

func (d array[T]) selectRange(a *vector.Arena, rows Rows, test *Test, null uint64) []int32 {
	selected, n := vector.Alloc[int32](a, rows.N), 0
	data, first, span := d[rows.From:], T(test.Low), T(test.High-test.Low)
	if test.IsInverted { // the complement is a range that wraps around
		first, span = T(test.High+1), ^span-1
	}
	if rows.List != nil {
		for i, row := range rows.List {
			selected[n] = int32(i)
			n += vector.Bit(data[row]-first <= span)
		}
		return selected[:n]
	}
	i := 0
	if d.width() < 8 && null < 1<<(8*d.width()-1) && !endian.IsBigEndian {
		i = rows.N / vector.BlockRows * vector.BlockRows
		n = selectBlocks(selected, data[:i], test)
	} else if uint64(span) < null/rareRatio {
		return selectRare(selected, data[:rows.N], first, span)
	}
	for data = data[:rows.N]; i < len(data); i++ {
		selected[n] = int32(i)
		n += vector.Bit(data[i]-first <= span)
	}
	return selected[:n]
}

// rareRatio is how many times narrower than all codes a range must be for branches on it to be predicted.
const rareRatio = 64

func selectRare[T unsigned](selected []int32, codes []T, first, span T) []int32 {
	n := 0
	for i, code := range codes {
		if code-first <= span {
			selected[n] = int32(i)
			n++
		}
	}
	return selected[:n]
}

// laneOnes and laneMultipliers are indexed by the bytes in a lane. The first has the lowest bit of each lane. The
// second moves the highest bit of each lane to the top of the word.
var (
	laneOnes        = [9]uint64{1: 0x0101010101010101, 2: 0x0001000100010001, 4: 0x0000000100000001, 8: 1}
	laneMultipliers = [9]uint64{1: 0x0002040810204081, 2: 0x0000200040008001, 4: 0x0000000080000001}
)

// selectBlocks tests several codes in each machine word (SWAR), and returns how many indexes it wrote to selected. The
// highest bit of every code must be clear, so that adding a bound sets it without a carry into the next lane.
func selectBlocks[T unsigned](selected []int32, codes []T, test *Test) (n int) {
	width := int(unsafe.Sizeof(codes[0]))
	laneCount, highBit := uint(8/width), uint64(1)<<(8*width-1)
	highBits, multiplier := highBit*laneOnes[width], laneMultipliers[width]
	fromLow, pastHigh := (highBit-test.Low)*laneOnes[width], (highBit-test.High-1)*laneOnes[width]
	inversion := -uint64(vector.Bit(test.IsInverted))
	testWord := func(word []byte) uint64 {
		lanes := binary.LittleEndian.Uint64(word)
		return ((lanes + fromLow) ^ (lanes + pastHigh)) & highBits * multiplier >> (64 - laneCount)
	}
	for first := 0; first < len(codes); first += vector.BlockRows {
		var bitmap uint64
		for bytes := vector.ViewBytes(codes[first : first+
			vector.BlockRows]); len(bytes) >= 64; bytes = bytes[:len(bytes)-64] {
			words := (*[64]byte)(bytes[len(bytes)-64:])
			bitmap = bitmap<<(8*laneCount) | testWord(words[0:]) | testWord(words[8:])<<laneCount |
				testWord(words[16:])<<(2*laneCount) | testWord(words[24:])<<(3*laneCount) |
				testWord(words[32:])<<(4*laneCount) | testWord(words[40:])<<(5*laneCount) |
				testWord(words[48:])<<(6*laneCount) | testWord(words[56:])<<(7*laneCount)
		}
		if bitmap ^= inversion; bitmap != 0 {
			n += vector.ListBits((*[vector.BlockRows]int32)(selected[n:]), bitmap, first)
		}
	}
	return n
}
