package scalar

import (
	"fmt"
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

var layoutBinders = map[string]binder{
	"date_format": spelling(sparkLayout),
	"strftime": overloads(typedFirst(spelling(textparse.CompileStrftime)),
		swapped(typedFirst(spelling(textparse.CompileStrftime))), spelling(textparse.CompileStrftime)),
	"strptime": reader{compile: textparse.CompileStrftime, year: 1900, result: sql.Timestamp}.bind,
	"to_char":  spelling(templateLayout),
	"to_date":  overloads(reader{compile: templateLayout, result: sql.Date}.bind, bindDate),
	"to_timestamp": overloads(
		reader{compile: templateLayout, result: sql.TimestampTZ}.bind,
		unlessText(oneDouble.tries(sql.TimestampTZ, try1(secondsToInstant))),
		func(c call) (Bound, error) { return c.env.Cast(c.args[0].Type, sql.TypeOf(sql.TimestampTZ), false) }),
	"try_strptime": reader{compile: textparse.CompileStrftime, year: 1900, result: sql.Timestamp, try: true}.bind,
}

func secondsToInstant(seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * microsPerSecond)
	return inTimeRange(int64(micros), math.Abs(micros) < 0x1p63)
}

// spelling binds a function that turns a date or timestamp into text.
func spelling(compile func(string) (layout, error)) binder {
	return func(c call) (Bound, error) {
		if !c.args[0].fits(sql.TimestampTZ) {
			return Bound{}, errMismatch
		}
		format, err := c.constantText(1, "format")
		if err != nil {
			return Bound{}, err
		}
		items, err := compile(format)
		if err != nil {
			return Bound{}, err
		}
		zone, zoneName := c.env.Zone, ""
		if kind := c.args[0].Type.Kind; kind == sql.TimestampTZ {
			zoneName = zone.getName()
		} else if isDated(kind) {
			zone = utc
		}
		bound, err := keepingZoneless(takes(sql.TimestampTZ, sql.Varchar).tries(sql.Varchar,
			func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
				timestamps := vector.Values[int64](args[0])
				return buildTexts(a, len(timestamps), args[0].Nulls, func(b []byte, i int) ([]byte, error) {
					if len(b) > a.GetBuildLimit() {
						return nil, ErrTooLong
					}
					return appendByLayout(b, items, zone.toLocal(timestamps[i]), zone.getOffset(timestamps[i]),
						zoneName), nil
				})
			}))(c)
		bound.Zoned = zone != nil
		return bound, err
	}
}

// A reader is a function that reads a timestamp from text by a format, or by the first of a list.
type reader struct {
	compile func(string) (layout, error)
	year    int64 // where the format has none
	result  sql.Kind
	try     bool
}

func (r reader) bind(c call) (Bound, error) {
	if len(c.args) == 1 {
		return Bound{}, errMismatch
	}
	if !c.args[0].fits(sql.Varchar) || !c.args[1].fits(sql.Varchar) && !c.args[1].Type.Equal(textList) {
		return Bound{}, c.mismatch()
	}
	formats, err := c.constant(1, "format")
	if err != nil {
		return Bound{}, err
	}
	layouts, err := r.layouts(formats)
	if err != nil {
		return Bound{}, err
	}
	hasZone := slices.ContainsFunc(layouts, func(l layout) bool { return l.HasField("zZ") })
	zone := utc // a zoneless result keeps the time as written
	if hasZone || r.result == sql.TimestampTZ {
		zone = c.env.Zone
	}
	kernel := try1(func(text string) (int64, error) {
		for _, items := range layouts {
			if micros, ok := zone.parseByLayout(text, items, r.year); ok {
				return micros, nil
			}
		}
		if r.try {
			return 0, errNull
		}
		return 0, fmt.Errorf("%s does not fit the format %s; try_strptime gives NULL for such values", quoted(text), quoted(Format(formats, 0)))
	})
	if r.result == sql.Date {
		kernel = kernel.then(map1(zone.toLocal)).then(timestampsToDates)
	} else if hasZone {
		r.result = sql.TimestampTZ
	}
	return Bound{Params: []sql.Type{sql.TypeOf(sql.Varchar), formats.Type}, Result: sql.TypeOf(r.result), Kernel: kernel, Strict: true, Total: r.try}, nil
}

func (r reader) layouts(formats vector.Vector) ([]layout, error) {
	if formats.Type.Kind == sql.List {
		formats = vector.Values[vector.Nested](formats)[0].Child(0)
	}
	layouts := make([]layout, formats.Len())
	for i := range layouts {
		format := textparse.TrimASCIISpace(Format(formats, i))
		items, err := r.compile(format)
		if err != nil {
			return nil, err
		}
		if err := items.ValidateForParsing(format); err != nil {
			return nil, err
		}
		layouts[i] = items
	}
	return layouts, nil
}
