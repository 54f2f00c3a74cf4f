package column

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// packed is the loops over codes of one width.
type packed interface {
	len() int
	width() int
	grow(rowCount int, null uint64, isExclusive bool) packed
	set(from int, codes []int32, null uint64) (hasNull bool)
	setValues(from int, v vector.Vector, base int64, null uint64) (inRange bool)
	codes(a *vector.Arena, rows Rows) []int32
	values(a *vector.Arena, rows Rows, base int64) []int64
	selectRange(a *vector.Arena, rows Rows, test *Test, null uint64) []int32
	selectMarked(a *vector.Arena, rows Rows, mask []bool) []int32
	sum(from, to int) uint64
	bounds(from, to int) zone
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

type array[T unsigned] []T

func newArray[T unsigned](n int, null uint64) array[T] {
	data := makeWithSpare[T](n + 1)
	data[n] = T(null)
	return data
}

func (d array[T]) grow(rowCount int, null uint64, isExclusive bool) packed {
	grown := growSlice(d, rowCount+1, isExclusive)
	grown[rowCount] = T(null)
	return array[T](grown)
}

func (d array[T]) len() int   { return len(d) }
func (d array[T]) width() int { return int(unsafe.Sizeof(d[0])) }

func (d array[T]) set(from int, codes []int32, null uint64) bool {
	out, greatest := d[from:][:len(codes)], uint64(0)
	for i, code := range codes {
		stored := min(uint64(code), null)
		out[i], greatest = T(stored), max(greatest, stored)
	}
	return len(codes) > 0 && greatest == null
}

func (d array[T]) setValues(from int, v vector.Vector, base int64, null uint64) bool {
	values := vector.Values[int64](v)
	out, outside := d[from:][:len(values)], 0
	if v.Nulls == nil {
		for i, value := range values {
			out[i] = T(value - base)
			outside |= vector.Bit(uint64(value-base) >= null)
		}
	}
	for i, isNull := range v.Nulls {
		code := uint64(values[i] - base)
		outside |= vector.Bit(code >= null) &^ vector.Bit(isNull)
		if isNull {
			code = null
		}
		out[i] = T(code)
	}
	return outside == 0
}

func (d array[T]) codes(a *vector.Arena, rows Rows) []int32 { return widen(a, d, rows, int32(0)) }

func (d array[T]) values(a *vector.Arena, rows Rows, base int64) []int64 {
	return widen(a, d, rows, base)
}

func widen[W int32 | int64, T unsigned](a *vector.Arena, data []T, rows Rows, base W) []W {
	out := vector.Alloc[W](a, rows.N)
	if rows.List == nil {
		widenRun(out, data[rows.From:][:rows.N], base)
	} else {
		widenListed(out, data[rows.From:], rows.List, base)
	}
	return out
}

// widenRun takes four rows a turn, since the compiler does not unroll.
func widenRun[W int32 | int64, T unsigned](out []W, data []T, base W) {
	i := 0
	for ; i+4 <= len(data); i += 4 {
		o, d := (*[4]W)(out[i:i+4]), (*[4]T)(data[i:i+4])
		o[0], o[1], o[2], o[3] = base+W(d[0]), base+W(d[1]), base+W(d[2]), base+W(d[3])
	}
	for ; i < len(data); i++ {
		out[i] = base + W(data[i])
	}
}

func widenListed[W int32 | int64, T unsigned](out []W, data []T, list []int32, base W) {
	i := 0
	for ; i+4 <= len(list); i += 4 {
		o, r := (*[4]W)(out[i:i+4]), (*[4]int32)(list[i:i+4])
		o[0], o[1], o[2], o[3] = base+W(data[r[0]]), base+W(data[r[1]]), base+W(data[r[2]]), base+W(data[r[3]])
	}
	for ; i < len(list); i++ {
		out[i] = base + W(data[list[i]])
	}
}

func (d array[T]) bounds(from, to int) zone {
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, code := range d[from:to] {
		low, high = min(low, uint64(code)), max(high, uint64(code))
	}
	return zone{low, high}
}

// maxLaneWords is how many words can be added before a lane of twice a code's width could overflow.
const maxLaneWords = 128

// sum adds the even and the odd codes of each machine word in lanes of twice their width, which must be under 8 bytes.
func (d array[T]) sum(from, to int) (total uint64) {
	laneBits, bytes := uint(8*unsafe.Sizeof(d[0])), vector.ViewBytes(d[from:to])
	evenLanes := laneOnes[min(2*unsafe.Sizeof(d[0]), 8)] * (1<<laneBits - 1)
	for _, code := range d[to-len(bytes)%8/d.width() : to] {
		total += uint64(code)
	}
	for chunk := range slices.Chunk(bytes, 8*maxLaneWords) {
		var lanes uint64
		for ; len(chunk) >= 8; chunk = chunk[8:] {
			word := binary.NativeEndian.Uint64(chunk)
			lanes += word&evenLanes + word>>laneBits&evenLanes
		}
		for ; lanes != 0; lanes >>= 2 * laneBits {
			total += lanes & (1<<(2*laneBits) - 1)
		}
	}
	return total
}
