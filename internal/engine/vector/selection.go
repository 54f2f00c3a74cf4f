package vector

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/endian"
)

// BlockRows is the number of rows whose marks fill one bitmap word.
const BlockRows = 64

// ViewBytes returns the memory of values, which must have no pointers.
func ViewBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// Where returns the indexes of the marks that equal expected.
func Where(a *Arena, marks []bool, expected bool) []int32 {
	indexes, n, i := Alloc[int32](a, len(marks)), 0, 0
	bytes, inversion := ViewBytes(marks), -uint64(Bit(!expected))
	packWord := func(word []byte) uint64 { return binary.LittleEndian.Uint64(word) * 0x0102040810204080 >> 56 }
	for ; i+BlockRows <= len(marks); i += BlockRows {
		b := (*[BlockRows]byte)(bytes[i:])
		bitmap := packWord(b[0:]) | packWord(b[8:])<<8 | packWord(b[16:])<<16 | packWord(b[24:])<<24 |
			packWord(b[32:])<<32 | packWord(b[40:])<<40 | packWord(b[48:])<<48 | packWord(b[56:])<<56
		if bitmap ^= inversion; bitmap != 0 {
			n += ListBits((*[BlockRows]int32)(indexes[n:]), bitmap, i)
		}
	}
	for ; i < len(marks); i++ {
		indexes[n] = int32(i)
		n += Bit(marks[i] == expected)
	}
	return indexes[:n]
}

// bitLists holds, for each byte, the positions of its set bits as pairs of int32, and bitCounts their number.
var bitLists, bitCounts = func() (lists [256][4]uint64, counts [256]uint8) {
	for value := range lists {
		for rest := uint(value); rest != 0; rest &= rest - 1 {
			lists[value][counts[value]/2] |= uint64(bits.TrailingZeros(rest)) << (counts[value] % 2 * 32)
			counts[value]++
		}
	}
	return lists, counts
}()

// maxSparseBits is the most set bits for which a loop over them beats the lookup of each byte.
const maxSparseBits = 8

// ListBits writes first plus the position of each set bit to out, and returns their number.
func ListBits(out *[BlockRows]int32, bitmap uint64, first int) (n int) {
	if bits.OnesCount64(bitmap) <= maxSparseBits || endian.IsBigEndian {
		for ; bitmap != 0; bitmap, n = bitmap&(bitmap-1), n+1 {
			out[n] = int32(first + bits.TrailingZeros64(bitmap))
		}
		return n
	}
	offsets := uint64(first)<<32 | uint64(first)
	for range 8 {
		// Fewer than 57 indexes precede the last byte's, so its eight fit.
		pairs, list := (*[4]uint64)(unsafe.Pointer(&out[n])), &bitLists[uint8(bitmap)]
		pairs[0], pairs[1], pairs[2], pairs[3] = offsets+list[0], offsets+list[1], offsets+list[2], offsets+list[3]
		n, bitmap, offsets = n+int(bitCounts[uint8(bitmap)]), bitmap>>8, offsets+(8<<32|8)
	}
	return n
}
