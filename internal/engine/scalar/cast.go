package scalar

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// A cast converts values of one type to another.
type cast struct {
	from, to sql.Type
	try      bool
	zone     *Zone
}

// Cast returns the conversion between two types. With try, a value that does not convert becomes NULL.
func (e Env) Cast(from, to sql.Type, try bool) (Bound, error) {
	kernel, total := cast{from, to, try, e.Zone}.choose()
	if kernel == nil {
		if !try {
			return Bound{}, fmt.Errorf("%s cannot be cast to %s", from, to)
		}
		kernel = allNull(to)
	}
	return labelled(Bound{
		Params: []sql.Type{from}, Result: to, Kernel: kernel, Strict: true, Total: total || try,
		Zoned: e.Zone != nil && isInstant(from) != isInstant(to),
	}), nil
}

// choose returns the cast's kernel, or nil if there is none, and whether every value converts.
func (c cast) choose() (kernel Kernel, total bool) {
	from, to := c.from.Kind, c.to.Kind
	switch {
	case c.from.Equal(c.to):
		return unchanged, true
	case from == sql.Null:
		return allNull(c.to), true
	case to == sql.Varchar:
		return c.zone.formatAll, true
	case from == sql.Varchar:
		return c.fromText(), false
	case from == sql.Boolean && c.to.IsNumber():
		kernel, total = cast{from: sql.TypeOf(sql.TinyInt), to: c.to, try: c.try}.choose()
		return labelled(Bound{Result: sql.TypeOf(sql.TinyInt), Kernel: map1(boolToInteger)}).Kernel.then(kernel), total
	case isExact(c.from):
		return c.fromExact()
	case isFloat(c.from):
		return c.fromFloat()
	case isDated(from):
		return c.fromDated()
	case c.from.IsNested() && from == to:
		return c.nested()
	default:
		return nil, false
	}
}

// fromDated casts a date or timestamp. An instant converts to and from the others through its local time.
func (c cast) fromDated() (kernel Kernel, total bool) {
	switch to := c.to.Kind; {
	case c.from.Kind == sql.Date && c.to.IsTimestamp():
		kernel = c.datesToTimestamps()
	case c.from.Kind == sql.Date:
		return nil, false
	case c.to.IsTimestamp():
		kernel, total = unchanged, true
	case to == sql.Date:
		kernel, total = timestampsToDates, true
	case to == sql.Time:
		kernel, total = map1(clockOf), true
	default:
		return nil, false
	}
	if c.zone != nil && isInstant(c.to) {
		local := labelled(Bound{Result: sql.TypeOf(sql.Timestamp), Kernel: kernel}).Kernel
		return local.then(converting(c, c.zone.toInstant)), false
	}
	return c.zone.withLocalArguments(kernel, []sql.Type{c.from}), total
}

func boolToInteger(b bool) int64 { return int64(vector.Bit(b)) }

var castHints = map[sql.Kind]string{
	sql.Boolean:     "write true or false",
	sql.Date:        "write YYYY-MM-DD, or use strptime for another format",
	sql.Time:        "write HH:MM:SS",
	sql.Timestamp:   "write YYYY-MM-DD HH:MM:SS, or use strptime for another format",
	sql.TimestampTZ: "write YYYY-MM-DD HH:MM:SS+HH:MM, or use strptime for another format",
	sql.Interval:    "write amounts with units, such as '1 month 2 days'",
}

// fail returns the outcome of a value that does not convert.
func (c cast) fail(v vector.Vector, row int) error {
	if c.try {
		return errNull
	}
	value, hint := Format(v, row), "it is out of range, so choose a wider type"
	if c.from.Kind == sql.Varchar {
		value, hint = quoted(value), cmp.Or(castHints[c.to.Kind], "TRY_CAST gives NULL for such values")
	}
	return fmt.Errorf("%s cannot be cast to %s; %s", value, c.to, hint)
}

// quoted shows a user's text in a message, cut short if it is long.
func quoted(text string) string {
	const most = 80
	if end := skipCharacters(text, most); end < len(text) {
		text = text[:end] + "..."
	}
	return strconv.Quote(text)
}

// converting makes a cast's kernel of a function that reports whether a value converts.
func converting[X, R vector.Element](c cast, convert func(X) (R, bool)) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, inputNulls := valuesOf[X](a, args[0]), args[0].Nulls
		out := vector.Zeros[R](a, len(x))
		var failures []bool
		for i, value := range x {
			if inputNulls != nil && inputNulls[i] {
				continue
			}
			if converted, ok := convert(value); ok {
				out[i] = converted
			} else if !c.try {
				return vector.Vector{}, c.fail(args[0], i)
			} else {
				if failures == nil {
					failures = vector.Zeros[bool](a, len(x))
				}
				failures[i] = true
			}
		}
		return vector.Narrow(a, untypedVector(out, vector.EitherNull(a, inputNulls, failures))), nil
	}
}

func (c cast) fromText() Kernel {
	switch c.to.Kind {
	case sql.Boolean:
		return converting(c, textparse.ParseBool)
	case sql.Float:
		return converting(c, parseSingle)
	case sql.Double:
		return converting(c, parseFloat)
	case sql.Blob:
		return converting(c, parseBlob)
	case sql.Date:
		return converting(c, parseDate)
	case sql.Time:
		return converting(c, parseTime)
	case sql.Timestamp:
		return converting(c, parseTimestamp)
	case sql.TimestampTZ:
		return converting(c, c.zone.parseInstant)
	case sql.Interval:
		return converting(c, parseInterval)
	case sql.Null, sql.List, sql.Struct, sql.Map:
		return nil
	}
	limits, scale := rangeOf(c.to), int(c.to.Scale)
	return converting(c, func(text string) (vector.Int128, bool) {
		value, ok := textparse.ParseDecimal(text, scale)
		return value, ok && limits.holds(value)
	})
}

func (c cast) fromExact() (Kernel, bool) {
	switch {
	case c.to.Kind == sql.Boolean:
		return map1(func(x vector.Int128) bool { return x.Sign() != 0 }), true
	case c.to.Kind == sql.Double:
		return exactToDouble(int(c.from.Scale)), true
	case c.to.Kind == sql.Float:
		return exactToDouble(int(c.from.Scale)).then(map1(toSingle)), true
	case !isExact(c.to):
		return nil, false
	}
	shift := int(c.to.Scale) - int(c.from.Scale)
	r := rescaling{drop: max(-shift, 0), zeros: max(shift, 0), limits: rangeOf(c.to)}
	_, lowFits := r.wide(rangeOf(c.from).low)
	_, highFits := r.wide(rangeOf(c.from).high)
	if shift == 0 && lowFits && highFits {
		return narrowing, true
	}
	return r.kernel(c.fail), lowFits && highFits
}

// narrowing leaves the values as they are, in 64 bits if they fit.
func narrowing(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	return vector.Narrow(a, args[0]), nil
}

func exactToDouble(scale int) Kernel {
	divisor := math.Pow10(scale)
	careful := map1(func(x vector.Int128) float64 { return DecimalToFloat(x, scale) })
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if !vector.Holds[int64](args[0]) {
			return careful(a, args)
		}
		x := vector.Values[int64](args[0])
		out := vector.Alloc[float64](a, len(x))[:len(x)]
		var size uint64
		if scale == 0 {
			for i, value := range x {
				out[i] = float64(value)
			}
			return untypedVector(out, args[0].Nulls), nil
		}
		for i, value := range x {
			out[i] = float64(value) / divisor
			size |= sizeBits(value)
		}
		if size >= exactInFloat {
			return careful(a, args)
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

func (c cast) fromFloat() (Kernel, bool) {
	switch {
	case c.to.Kind == sql.Boolean:
		return map1(func(x float64) bool { return x != 0 }), true
	case c.to.Kind == sql.Double:
		return unchanged, true
	case c.to.Kind == sql.Float:
		return converting(c, doubleToSingle), false
	case !isExact(c.to):
		return nil, false
	}
	return c.floatsToExact(), false
}

// floatsToExact rounds a whole batch, and converts in 64 bits if every value is in range.
func (c cast) floatsToExact() Kernel {
	limits, factor, mode := rangeOf(c.to), math.Pow10(int(c.to.Scale)), halfAway
	if c.to.IsInteger() {
		mode = halfEven
	}
	limit := float64(min(limits.narrowLimit(), exactInFloat))
	convertWide := converting(c, func(x float64) (vector.Int128, bool) {
		value, ok := floatToWide(mode.roundFloat(float64(x * factor)))
		return value, ok && limits.holds(value)
	})
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		rounded := mode.roundScaled(a, vector.Values[float64](args[0]), factor)
		out := vector.Alloc[int64](a, len(rounded))[:len(rounded)]
		for i, value := range rounded {
			if out[i] = int64(value); !(math.Abs(value) <= limit) {
				return convertWide(a, args)
			}
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

func doubleToSingle(x float64) (float64, bool) {
	single := toSingle(x)
	return single, math.IsInf(single, 0) == math.IsInf(x, 0)
}

func timestampsToDates(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	x := vector.Values[int64](args[0])
	out := vector.Alloc[int64](a, len(x))[:len(x)]
	for i, micros := range x {
		out[i] = dayOf(micros)
	}
	return untypedVector(out, args[0].Nulls), nil
}

func (c cast) datesToTimestamps() Kernel {
	const limit = math.MaxInt64 / microsPerDay
	careful := converting(c, func(days int64) (int64, bool) { return addScaled(0, days, microsPerDay) })
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x := vector.Values[int64](args[0])
		out := vector.Alloc[int64](a, len(x))[:len(x)]
		var farthest uint64
		for i, days := range x {
			out[i] = days * microsPerDay
			farthest = max(farthest, uint64(days+limit))
		}
		if farthest > 2*limit {
			return careful(a, args)
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

// nested casts child by child. A struct's fields match by name, and a new one is NULL.
func (c cast) nested() (Kernel, bool) {
	fields := c.to.Fields()
	sources, casts, total := make([]int, len(fields)), make([]Bound, len(fields)), true
	for i, field := range fields {
		if sources[i] = fieldIndex(c.from, field.Name); sources[i] < 0 {
			continue
		}
		var err error
		if casts[i], err = (Env{Zone: c.zone}).Cast(c.from.Fields()[sources[i]].Type, field.Type, c.try); err != nil {
			return nil, false
		}
		total = total && casts[i].Total
	}
	if !slices.ContainsFunc(sources, func(source int) bool { return source >= 0 }) {
		return nil, false
	}
	return func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		flat, offsets := vector.Flatten(args[0])
		children := make([]vector.Vector, len(fields))
		for i, source := range sources {
			var err error
			if source < 0 {
				children[i] = vector.AllNull(nil, fields[i].Type, flat[0].Len())
			} else if children[i], err = casts[i].Kernel(nil, flat[source:source+1]); err != nil {
				return vector.Vector{}, err
			}
		}
		return nest(offsets, args[0].Nulls, children...), nil
	}, total
}
