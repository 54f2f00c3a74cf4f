// Package column stores whole columns compactly, and derives from them what makes later queries
// cheap: dictionaries, bounds for each zone, and join indexes.
package column

import (
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A Column holds every value of one column and never changes. It takes one of four forms:
//
//   - integers: Codes, where a value is Base plus its code;
//   - linked: Codes that point at the rows of Entries, be they a dictionary or another table's column;
//   - packed text;
//   - a plain vector.
type Column struct {
	Type    sql.Type
	Codes   *Codes
	Base    int64
	Entries *Column

	rows  int
	texts *packedTexts
	plain vector.Vector

	counting bool   // row i holds Base plus i, and nothing is stored
	distinct bool   // the values differ from one another, and none is NULL
	table    uint64 // the table whose cache holds it, or 0
	id       uint64 // names it in the keys of what is derived from it
}

var lastID atomic.Uint64

// Plain returns a column over a vector, which must be on the heap.
func Plain(v vector.Vector) *Column { return &Column{Type: v.Type, rows: v.Len(), plain: v} }

// RowNumbers returns a column of n rows, each of which holds its own number.
func RowNumbers(n int) *Column {
	return &Column{Type: sql.TypeOf(sql.BigInt), rows: n, distinct: true, counting: true}
}

// Through returns the column as seen from the start of a path.
func (c *Column) Through(path ...*Codes) *Column {
	for _, p := range slices.Backward(path) {
		c = &Column{Type: c.Type, rows: p.Len(), Codes: p, Entries: c}
	}
	return c
}

// Len returns the number of rows.
func (c *Column) Len() int { return c.rows }

// IsIntegers reports whether a value is Base plus its code.
func (c *Column) IsIntegers() bool { return c.Codes != nil && c.Entries == nil }

// MayBeNull reports whether c could hold a NULL.
func (c *Column) MayBeNull() bool {
	path, end := c.End()
	return path.HasNull() || end.Codes != nil && end.Codes.HasNull || end.texts != nil && end.texts.hasNull || end.plain.Nulls != nil
}

// compactRange is the widest range of integers that a bitmap in the processor's cache covers.
const compactRange = 1 << 24

// IsCompact reports whether c's values are integers that lie close together.
func (c *Column) IsCompact() bool {
	_, end := c.End()
	return end.counting || end.IsIntegers() && end.Codes.Size <= max(compactRange, 4*uint64(end.rows))
}

// End follows a column's links as far as they go.
func (c *Column) End() (Path, *Column) {
	var path Path
	for ; c.Entries != nil; c = c.Entries {
		path = append(path, c.Codes)
	}
	return path, c
}

// Domain returns the column of values at which c's codes point. For integers that is every value
// of their range.
func (c *Column) Domain() *Column {
	if c.Entries != nil {
		return c.Entries
	}
	return &Column{Type: c.Type, rows: int(c.Codes.Size), Base: c.Base, distinct: true, counting: true}
}

// Bytes returns the memory that c holds, its entries' included.
func (c *Column) Bytes() int64 {
	switch {
	case c.Entries != nil:
		return c.Codes.Bytes() + c.Entries.Bytes()
	case c.Codes != nil:
		return c.Codes.Bytes()
	case c.texts != nil:
		return c.texts.bytes()
	default:
		return c.plain.Bytes()
	}
}

// All returns every value, on the heap.
func (c *Column) All() vector.Vector { return c.Read(nil, Span(0, c.rows)) }

// Read returns the values of some rows.
func (c *Column) Read(a *vector.Arena, rows Rows) vector.Vector {
	switch {
	case c.rows == 0:
		return vector.AllNull(a, c.Type, rows.N)
	case c.Entries != nil:
		return c.Entries.Read(a, c.Codes.Follow(a, rows))
	case c.Codes != nil:
		return c.integers(a, c.Codes.data.values(a, rows, c.Base), c.Codes.Size, rows.Absent || c.Codes.HasNull)
	case c.counting:
		values := vector.Alloc[int64](a, rows.N)
		for i, row := range rows.Numbers(a) {
			values[i] = c.Base + int64(row)
		}
		return c.integers(a, values, uint64(c.rows), rows.Absent)
	case rows.Absent:
		present, absent := vector.Alloc[int32](a, rows.N), vector.Alloc[bool](a, rows.N)
		for i, row := range rows.Numbers(a) {
			present[i], absent[i] = min(row, int32(c.rows-1)), int(row) == c.rows
		}
		v := c.Read(a, Listed(present, false))
		v.Nulls = vector.EitherNull(a, v.Nulls, absent)
		return v
	case c.texts != nil:
		return c.texts.read(a, c.Type, rows)
	default:
		return rows.Of(a, c.plain)
	}
}

func (c *Column) integers(a *vector.Arena, values []int64, nullCode uint64, mayBeNull bool) vector.Vector {
	if !mayBeNull {
		return vector.New(c.Type, values, nil)
	}
	nulls, null, count := vector.Alloc[bool](a, len(values)), c.Base+int64(nullCode), 0
	for i, value := range values {
		nulls[i] = value == null
		count += vector.Bit(value == null)
	}
	if count == 0 {
		nulls = nil
	}
	return vector.New(c.Type, values, nulls)
}

// adopt records that a table's cache holds c.
func (c *Column) adopt(table uint64) *Column {
	for part := c; part != nil; part = part.Entries {
		part.table, part.id = table, lastID.Add(1)
	}
	return c
}
