package exec

import (
	"math"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A codedKey gives equal values the same row of values without looking at them, and NULL the row past its end.
type codedKey struct {
	values *column.Column
	codes  func(a *vector.Arena, b *batch) ([]int32, error)
	// path, if not nil, leads from the rows of part to their codes.
	part int
	path column.Path
}

// size is the number of codes, NULL's included.
func (k *codedKey) size() int { return k.values.Len() + 1 }

func storedKey(part int, coding *column.Coding) *codedKey {
	codes := func(a *vector.Arena, b *batch) ([]int32, error) {
		return coding.Path.Follow(a, b.parts[part].rows).Numbers(a), nil
	}
	return &codedKey{coding.Values, codes, part, coding.Path}
}

// postponesCoding reports whether a query should hash the few rows that it needs of a column, and leave
// numbering them all to a later one. A query that has had to load columns may be the only one.
func (x *executor) postponesCoding(c *column.Column, rows float64) bool {
	_, whole := c.End()
	return x.loaded && rows*skipGain < float64(whole.Len())
}

// codedKey returns codes for an expression that is a stored column, has a domain or picks one of
// some constants, and otherwise nil.
func (p *pipeline) codedKey(e *plan.Expr) (*codedKey, error) {
	if at := p.bound[e.Col]; at.column != nil {
		if at.column.ReadyCoding() == nil && p.x.postponesCoding(at.column, p.rows) {
			return nil, nil
		}
		coding, err := at.column.Coding(p.x.Job, int(p.rows/liftGain))
		if coding == nil {
			return nil, err
		}
		return storedKey(at.part, coding), nil
	}
	if l := p.liftValue(e); l != nil {
		coding, err := column.Plain(l.values).Coding(p.x.Job, math.MaxInt)
		if err != nil {
			return nil, err
		}
		return storedKey(l.part, &column.Coding{Path: append(l.path, coding.Path...), Values: coding.Values}), nil
	}
	conds, choices, ok := e.Choices()
	if !ok {
		return nil, nil
	}
	coding, err := column.Plain(choices).Coding(p.x.Job, math.MaxInt)
	if err != nil {
		return nil, err
	}
	chosen := p.firstHolding(conds)
	return &codedKey{values: coding.Values, codes: func(a *vector.Arena, b *batch) ([]int32, error) {
		places, err := chosen(a, b)
		if err != nil {
			return nil, err
		}
		return coding.Path.Follow(a, column.Listed(places, false)).List, nil
	}}, nil
}
