package column

import (
	"math"
	"slices"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// Rows picks N rows of a column: those of List, each plus From, or without a list those from From on.
type Rows struct {
	From, N int
	List    []int32
	// Absent allows the row one past the column's end, which reads as NULL.
	Absent bool

	within int // if not 0, all the rows lie among this many from From on
}

// Span returns the rows from up to to.
func Span(from, to int) Rows { return Rows{From: from, N: to - from, within: to - from} }

// Listed returns the given rows.
func Listed(list []int32, absent bool) Rows { return Rows{N: len(list), List: list, Absent: absent} }

// Pick returns the rows at the given places.
func (r Rows) Pick(a *vector.Arena, places []int32) Rows {
	if r.List != nil {
		places = vector.Gather(a, r.List, places)
	}
	r.N, r.List = len(places), places
	return r
}

func (r Rows) slice(from, to int) Rows {
	if r.N = to - from; r.List != nil {
		r.List = r.List[from:to]
		return r
	}
	return Span(r.From+from, r.From+to)
}

// Of returns these rows of a vector. None may be absent.
func (r Rows) Of(a *vector.Arena, v vector.Vector) vector.Vector {
	if r.List == nil {
		return v.Slice(r.From, r.From+r.N)
	}
	return v.Slice(r.From, v.Len()).Take(a, r.List)
}

// Numbers returns the number of each row.
func (r Rows) Numbers(a *vector.Arena) []int32 {
	if r.List != nil && r.From == 0 {
		return r.List
	}
	numbers := vector.Alloc[int32](a, r.N)
	if r.List == nil {
		for i := range numbers {
			numbers[i] = int32(r.From + i)
		}
	}
	for i, row := range r.List {
		numbers[i] = int32(r.From) + row
	}
	return numbers
}

// Codes gives each row a number below Size, in as few bytes as that takes; Size itself stands for
// NULL. The same structure holds integers (less their least), dictionary codes, join indexes (each
// row's partner) and the rows that survive a step. One more NULL follows the last row, so that
// the NULL of one Codes leads to the NULL of the next without a branch.
type Codes struct {
	Size    uint64
	HasNull bool
	data    packed

	zones []lazyZone
}

// A zone bounds the codes of zoneRows rows.
type zone struct{ low, high uint64 }

// A lazyZone is worked out by the first filter that asks, which is about to read its rows anyway.
type lazyZone struct {
	once sync.Once
	zone
}

const (
	zoneRows = 4096
	// maxZoneSpan is the widest zone for which reading a mask is cheaper than reading the rows.
	maxZoneSpan = 256
)

func countZones(rowCount int) int { return (rowCount + zoneRows - 1) / zoneRows }

func newZones(rowCount int) []lazyZone {
	if rowCount <= zoneRows {
		return nil
	}
	return makeWithSpare[lazyZone](countZones(rowCount))
}

// NewCodes returns room for the codes of n rows. Fill it with Set.
func NewCodes(n int, size uint64) *Codes {
	c := &Codes{Size: size, zones: newZones(n)}
	switch {
	case size <= math.MaxUint8:
		c.data = newArray[uint8](n, size)
	case size <= math.MaxUint16:
		c.data = newArray[uint16](n, size)
	case size <= math.MaxUint32:
		c.data = newArray[uint32](n, size)
	default:
		c.data = newArray[uint64](n, size)
	}
	return c
}

// CodesOf packs codes up to size.
func CodesOf(codes []int32, size int) *Codes {
	c := NewCodes(len(codes), uint64(size))
	c.HasNull = c.Set(0, codes)
	return c
}

// Set stores codes from a row on, and reports whether any is NULL. A negative code is NULL too.
func (c *Codes) Set(from int, codes []int32) (hasNull bool) { return c.data.set(from, codes, c.Size) }

// Len returns the number of rows.
func (c *Codes) Len() int { return c.data.len() - 1 }

// Bytes returns the memory that c holds.
func (c *Codes) Bytes() int64 { return int64(c.data.len() * c.data.width()) }

// Follow returns the rows to which the given rows' codes point. Size must fit 31 bits.
func (c *Codes) Follow(a *vector.Arena, rows Rows) Rows {
	return Listed(c.data.codes(a, rows), rows.Absent || c.HasNull)
}

// zone bounds the codes of rows that lie close together.
func (c *Codes) zone(rows Rows) (zone, bool) {
	if rows.within == 0 || c.zones == nil {
		return zone{}, false
	}
	z := zone{low: math.MaxUint64}
	for i := rows.From / zoneRows; i*zoneRows < rows.From+rows.within; i++ {
		part := &c.zones[i]
		part.once.Do(func() { part.zone = c.data.bounds(i*zoneRows, min((i+1)*zoneRows, c.Len())) })
		z = zone{min(z.low, part.low), max(z.high, part.high)}
	}
	return z, true
}

// A Path leads from rows through each Codes in turn to the rows of a smaller column.
type Path []*Codes

// Follow returns the rows at the path's end.
func (p Path) Follow(a *vector.Arena, rows Rows) Rows {
	for _, codes := range p {
		rows = codes.Follow(a, rows)
	}
	return rows
}

// HasNull reports whether any row may fail to reach the path's end.
func (p Path) HasNull() bool { return slices.ContainsFunc(p, func(c *Codes) bool { return c.HasNull }) }

// FindConstant returns the row at the path's end, if the zone map proves that all the given rows lead to the same one.
func (p Path) FindConstant(a *vector.Arena, rows Rows) (row int32, ok bool) {
	if len(p) == 0 {
		return 0, false
	}
	z, ok := p[0].zone(rows)
	if !ok || z.high-z.low >= maxZoneSpan {
		return 0, false
	}
	ends := p[1:].Follow(a, Span(int(z.low), int(z.high)+1)).Numbers(a)
	return ends[0], !slices.ContainsFunc(ends, func(end int32) bool { return end != ends[0] })
}
