package column

// canSummarize reports whether rows are a range of a column of integers without NULL.
func (c *Column) canSummarize(rows Rows) bool {
	return rows.List == nil && rows.N > 0 && c.IsIntegers() && !c.Codes.HasNull
}

// GetBounds returns the least and the greatest value of a range of rows, from the zone map if the range is whole zones.
// It reports false for a list of rows, and unless c holds integers without NULL.
func (c *Column) GetBounds(rows Rows) (low, high int64, ok bool) {
	if !c.canSummarize(rows) {
		return 0, 0, false
	}
	var z zone
	if end := rows.From + rows.N; rows.From%zoneRows == 0 && (end%zoneRows == 0 || end == c.rows) {
		z, ok = c.Codes.zone(rows)
	}
	if !ok {
		z = c.Codes.data.bounds(rows.From, rows.From+rows.N)
	}
	return c.Base + int64(z.low), c.Base + int64(z.high), true
}

// SumCodes returns the sum of the offsets from Base in a range of rows, without decoding them. It reports false where
// GetBounds does, and for codes of 8 bytes.
func (c *Column) SumCodes(rows Rows) (sum uint64, ok bool) {
	if !c.canSummarize(rows) || c.Codes.data.width() == 8 {
		return 0, false
	}
	return c.Codes.data.sum(rows.From, rows.From+rows.N), true
}

// GetIntegerCodes returns the path to codes of which each stands for base plus itself, or nil if c has none.
func (c *Column) GetIntegerCodes() (path Path, base int64) {
	switch path, end := c.End(); {
	case end.IsIntegers():
		return append(path, end.Codes), end.Base
	case end.counting:
		return path, end.Base
	default:
		return nil, 0
	}
}
