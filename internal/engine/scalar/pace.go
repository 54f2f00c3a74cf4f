package scalar

import (
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// stretchBytes is the most text that a kernel reads between two checks for cancellation, unless one row has more.
const stretchBytes = 4 << 20

// stopped returns the error of a query that is cancelled or past its deadline.
func (e Env) stopped() error {
	if e.Context == nil {
		return nil
	}
	return e.Context.Err()
}

// Paced makes a function of texts or nested values stop with its query, by running a batch of long
// values a stretch at a time. A kernel whose work on one row can be more than a pass over it must
// check for itself. It may then return any values, since they are dropped here. described, if given,
// identifies the constant arguments, which are then measured by their first row.
func (e Env) Paced(b Bound, described ...Arg) Bound {
	if !slices.ContainsFunc(b.Params, func(t sql.Type) bool { return t.Kind == sql.Varchar || t.Kind == sql.Blob || t.IsNested() }) {
		return b
	}
	paced := b
	paced.Cost = max(b.Cost, textCost)
	paced.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if err := e.stopped(); err != nil {
			return vector.Vector{}, err
		}
		rowBytes := 1
		for i, arg := range args {
			if i < len(described) && described[i].Const != nil {
				arg = arg.Slice(0, min(arg.Len(), 1))
			}
			rowBytes += longest(arg)
		}
		n, stretch := args[0].Len(), max(stretchBytes/rowBytes, 1)
		if n > stretch {
			return e.inStretches(b, a, args, stretch)
		}
		v, err := b.Kernel(a, args)
		if err != nil {
			return v, err
		}
		return v, e.stopped()
	}
	return paced
}

func (e Env) inStretches(b Bound, a *vector.Arena, args []vector.Vector, stretch int) (vector.Vector, error) {
	var pieces []vector.Vector
	for from, n, built := 0, args[0].Len(), int64(0); from < n; from += stretch {
		v, err := b.Kernel(a, vector.SliceAll(args, from, min(from+stretch, n)))
		if err != nil {
			return v, err
		}
		if err := e.stopped(); err != nil {
			return v, err
		}
		if pieces = append(pieces, v); !b.Total {
			if built += v.Bytes(); built > int64(a.GetBuildLimit()) {
				return v, ErrTooLong
			}
		}
	}
	return vector.Concat(b.Result, pieces), nil
}

// longest returns the bytes of v's longest value, or some number past stretchBytes.
func longest(v vector.Vector) (size int) {
	switch {
	case vector.Holds[string](v):
		for _, text := range vector.Values[string](v) {
			size = max(size, len(text))
		}
	case vector.Holds[vector.Nested](v):
		var last vector.Nested
		for i, value := range vector.Values[vector.Nested](v) {
			if size <= stretchBytes && value != last && !v.IsNull(i) {
				size, last = max(size, nestedBytes(value)), value
			}
		}
	}
	return size
}

func nestedBytes(value vector.Nested) int {
	size := int(value.Len) * elementBytes
	for c := range *value.Children {
		child, from, to := &(*value.Children)[c], int(value.Start), int(value.Start+value.Len)
		if vector.Holds[string](*child) {
			for _, text := range vector.Values[string](*child)[from:to] {
				if size += len(text); size > stretchBytes {
					return size
				}
			}
			continue
		}
		for i := from; i < to && size <= stretchBytes && vector.Holds[vector.Nested](*child); i++ {
			if !child.IsNull(i) {
				size += nestedBytes(vector.Values[vector.Nested](*child)[i])
			}
		}
	}
	return size
}

// searching limits a function that looks for its second text in its first. That search cannot be
// stopped, and at worst it takes a small share of the product of their lengths. A short constant
// in second place needs no limit.
func searching(bind binder) binder {
	const shortText, maxProduct = 4096, 1 << 36
	return func(c call) (Bound, error) {
		bound, err := bind(c)
		if err != nil || c.args[1].Const != nil && longest(*c.args[1].Const) <= shortText {
			return bound, err
		}
		kernel := bound.Kernel
		bound.Total = false
		bound.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			texts := vector.Values[string](args[0])
			for i, part := range vector.Values[string](args[1]) {
				if len(part) > shortText && int64(len(texts[i]))*int64(len(part)) > maxProduct && !args[0].IsNull(i) && !args[1].IsNull(i) {
					return vector.Vector{}, fmt.Errorf("%s would take too long on texts of this length; shorten one side", c.name)
				}
			}
			return kernel(a, args)
		}
		return bound, nil
	}
}
