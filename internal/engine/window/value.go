package window

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// counted is the rows that a value function counts: all, or with IGNORE NULLS those that have a value.
type counted struct {
	rows   []int32 // in the input
	before []int32 // how many lie before each place in the window, and before its end
}

func (c call) counted() counted {
	k := counted{rows: c.sorted, before: vector.Sequence(nil, c.n+1)}
	if !c.IgnoreNulls {
		return k
	}
	values := c.operand(c.Args[0])
	k.rows = nil
	for place, row := range c.sorted {
		if !values.IsNull(place) {
			k.rows = append(k.rows, row)
		}
		k.before[place+1] = int32(len(k.rows))
	}
	return k
}

// nth returns the input's row that is the nth counted one at the places from up to to, going backward for a negative n, or else -1.
func (k counted) nth(n int64, from, to int) int32 {
	first, end := int64(k.before[from]), int64(k.before[to])
	switch {
	case n > 0 && n <= end-first:
		return k.rows[first+n-1]
	case n < 0 && n >= first-end:
		return k.rows[end+n]
	default:
		return -1
	}
}

// link computes a function whose result is another row's value, without copying the values.
func (r *Rows) link(of *plan.WindowCall, input func(*plan.Expr) *column.Column) (*column.Column, error) {
	rows, shifts := vector.Make[int32](len(r.sorted)), of.Name == "lag" || of.Name == "lead"
	whole := func(e *plan.Expr) *column.Column {
		if e.Op == plan.Const {
			return column.Plain(e.Value.Repeat(nil, len(rows)))
		}
		return input(e)
	}
	err := r.eachSection(of, input, func(c call, section int) (err error) {
		found := rows[r.cuts[section]:r.cuts[section+1]]
		if !r.usesWindowOrder {
			found = make([]int32, c.n)
		}
		if shifts {
			c.shift(found, len(rows))
		} else {
			err = c.pick(found)
		}
		for i := 0; !r.usesWindowOrder && i < len(found); i++ {
			rows[c.sorted[i]] = found[i]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	values, size := whole(of.Args[0]), int64(0)
	if shifts && !of.Args[2].IsNullConst() {
		values = column.Plain(vector.Concat(of.Col.Type, []vector.Vector{values.All(), whole(of.Args[2]).All()}))
		size = values.Bytes()
	}
	codes := column.CodesOf(rows, values.Len())
	return values.Through(codes), r.job.Account.Charge(size + codes.Bytes())
}

// shift finds the rows of lag and lead. The defaults are numbered after all the inputRowCount rows.
func (c call) shift(rows []int32, inputRowCount int) {
	if offset := c.Args[1]; offset.Op == plan.Const && !offset.IsNullConst() && !c.IgnoreNulls &&
		c.Args[2].IsNullConst() {
		distance := int(min(max(vector.Values[int64](offset.Value)[0], -int64(c.n)), int64(c.n)))
		c.shiftByConstant(rows, distance*(1-2*vector.Bit(c.Name == "lag")))
		return
	}
	offsets, hasDefault := c.operand(c.Args[1]), !c.Args[2].IsNullConst()
	k, sign := c.counted(), 1-2*int64(vector.Bit(c.Name == "lag"))
	for place, offset := range vector.Values[int64](offsets) {
		own := c.sorted[place]
		row := own
		if from, to := c.partitions.bounds(place); sign*offset > 0 {
			row = k.nth(sign*offset, place+1, to)
		} else if sign*offset < 0 {
			row = k.nth(sign*offset, from, place)
		}
		if offsets.IsNull(place) {
			row = -1
		} else if row < 0 && hasDefault {
			row = int32(inputRowCount) + own
		}
		rows[place] = row
	}
}

func (c call) shiftByConstant(rows []int32, distance int) {
	partitions := c.partitions.of
	for i := range rows {
		rows[i] = -1
		if other := i + distance; uint(other) < uint(len(rows)) {
			rows[i] = c.sorted[other] | -int32(vector.Bit(partitions[other] != partitions[i]))
		}
	}
}

// pick finds the rows of first_value, last_value and nth_value.
func (c call) pick(rows []int32) error {
	starts, ends, err := c.frames()
	if err != nil {
		return err
	}
	k, counts := c.counted(), c.operand(c.Args[1])
	for place, n := range vector.Values[int64](counts) {
		if n <= 0 || counts.IsNull(place) {
			n = 0
		} else if c.Name == "last_value" {
			n = -1
		}
		rows[place] = k.nth(n, int(starts[place]), int(ends[place]))
	}
	return nil
}
