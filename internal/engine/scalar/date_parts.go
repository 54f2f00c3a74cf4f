package scalar

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// A part is a field of a date or time, and often a unit of time as well.
type part struct {
	names []string // the usual one first
	// length is the span to which date_trunc cuts and by which date_diff counts.
	length vector.Interval
	isUnit bool // whether an interval may be written in it
	// One of ofDate and ofClock reads the part from days or from microseconds since midnight.
	ofDate, ofClock func(int64) int64
	ofInterval      func(vector.Interval) int64
}

func monthsUnit(months int32, ofDate func(int64) int64, names ...string) *part {
	return &part{
		names: names, length: vector.Interval{Months: months}, isUnit: true, ofDate: ofDate,
		ofInterval: func(v vector.Interval) int64 {
			switch months {
			case 1:
				return int64(v.Months % 12)
			case 3:
				return int64(v.Months%12/3 + 1)
			default:
				return int64(v.Months / months)
			}
		},
	}
}

func clockUnit(micros int64, ofClock func(int64) int64, names ...string) *part {
	return &part{
		names: names, length: vector.Interval{Micros: micros}, isUnit: true, ofClock: ofClock,
		ofInterval: func(v vector.Interval) int64 { return ofClock(v.Micros) },
	}
}

// ordinalOf numbers spans of years from 1, with no span 0.
func ordinalOf(years int64) func(int64) int64 {
	return func(days int64) int64 {
		year := yearOf(days)
		if year > 0 {
			return (year-1)/years + 1
		}
		return year/years - 1
	}
}

func hourOf(clock int64) int64   { return clock / microsPerHour }
func minuteOf(clock int64) int64 { return clock % microsPerHour / microsPerMinute }
func secondOf(clock int64) int64 { return clock % microsPerMinute / microsPerSecond }

var (
	oneDay      = vector.Interval{Days: 1}
	oneWeek     = vector.Interval{Days: 7}
	isoYearPart = &part{names: []string{"isoyear"}, ofDate: isoYear, length: vector.Interval{Months: 12}}
	epochPart   = &part{names: []string{"epoch"}, length: vector.Interval{Micros: microsPerSecond}}
)

var parts = []*part{
	monthsUnit(12000, ordinalOf(1000), "millennium", "millennia", "millenniums", "mil", "mils"),
	monthsUnit(1200, ordinalOf(100), "century", "centuries", "cent"),
	monthsUnit(120, func(days int64) int64 { return yearOf(days) / 10 }, "decade", "decades", "dec", "decs"),
	monthsUnit(12, yearOf, "year", "years", "y", "yr", "yrs"),
	monthsUnit(3, quarterOf, "quarter", "quarters"),
	monthsUnit(1, monthOf, "month", "months", "mon", "mons"),
	{names: []string{"week", "weeks", "w", "weekofyear"}, length: oneWeek, isUnit: true, ofDate: isoWeek},
	{
		names: []string{"day", "days", "d", "dayofmonth"}, length: oneDay, isUnit: true, ofDate: dayOfMonth,
		ofInterval: func(v vector.Interval) int64 { return int64(v.Days) },
	},
	clockUnit(microsPerHour, hourOf, "hour", "hours", "h", "hr", "hrs"),
	clockUnit(microsPerMinute, minuteOf, "minute", "minutes", "m", "min", "mins"),
	clockUnit(microsPerSecond, secondOf, "second", "seconds", "s", "sec", "secs"),
	clockUnit(microsPerMilli, func(c int64) int64 { return c % microsPerMinute / microsPerMilli }, "millisecond", "milliseconds", "ms", "msec", "msecs"),
	clockUnit(1, func(c int64) int64 { return c % microsPerMinute }, "microsecond", "microseconds", "us", "usec", "usecs"),
	{names: []string{"dayofweek", "dow", "weekday"}, length: oneDay, ofDate: weekday},
	{names: []string{"isodow"}, length: oneDay, ofDate: isoWeekday},
	{names: []string{"dayofyear", "doy"}, length: oneDay, ofDate: dayOfYear},
	{names: []string{"yearweek"}, length: oneWeek, ofDate: func(days int64) int64 { return isoYear(days)*100 + isoWeek(days) }},
	isoYearPart,
	epochPart,
}

var partsByName = sync.OnceValue(func() map[string]*part {
	byName := map[string]*part{}
	for _, p := range parts {
		for _, name := range p.names {
			byName[name] = p
		}
	}
	return byName
})

func datePartBinders() map[string]binder {
	byName := map[string]binder{"date_part": byPart((*part).bindRead), "date_trunc": byPart((*part).bindTruncate)}
	for _, p := range parts {
		if sql.LookupFunction(p.names[0]) != nil {
			byName[p.names[0]] = p.bindRead
		}
	}
	return byName
}

// byPart binds a function whose first argument names a part. bind sees only the others.
func byPart(bind func(*part, call) (Bound, error)) binder {
	return func(c call) (Bound, error) {
		name, err := c.constantText(0, "part")
		if err != nil {
			return Bound{}, err
		}
		p := partsByName()[strings.ToLower(name)]
		if p == nil {
			return Bound{}, fmt.Errorf("%s is not a part of a date; use year, quarter, month, week, day, dow, doy, hour, minute, second or epoch", quoted(name))
		}
		c.args = c.args[1:]
		bound, err := bind(p, c)
		if err != nil {
			return Bound{}, err
		}
		bound.Params = slices.Insert(bound.Params, 0, sql.TypeOf(sql.Varchar))
		bound.Kernel = bound.Kernel.on(1, len(bound.Params))
		return bound, nil
	}
}

// ofDated binds a function of a date, given in days, which a timestamp may stand for.
func ofDated(result sql.Kind, kernel Kernel) binder {
	return overloads(
		takes(sql.Date).gives(result, kernel),
		onLocalTime(takes(sql.TimestampTZ).gives(result, Kernel(timestampsToDates).then(kernel))))
}

func (p *part) bindRead(c call) (Bound, error) {
	var forms []binder
	switch {
	case p == epochPart:
		return bindEpoch(c)
	case p.ofDate != nil:
		forms = append(forms, ofDated(sql.BigInt, mapDays(p.ofDate)))
	default:
		forms = append(forms,
			onLocalTime(takes(sql.TimestampTZ).gives(sql.BigInt, map1(clockOf).then(map1(p.ofClock)))),
			takes(sql.Time).gives(sql.BigInt, map1(p.ofClock)))
	}
	if p.ofInterval != nil {
		forms = append(forms, takes(sql.Interval).gives(sql.BigInt, map1(p.ofInterval)))
	}
	return overloads(forms...)(c)
}

func microsToSeconds(micros int64) float64 { return float64(micros) / microsPerSecond }

var bindEpoch = overloads(
	keepingZoneless(takes(sql.TimestampTZ).gives(sql.Double, map1(microsToSeconds))),
	takes(sql.Time).gives(sql.Double, map1(microsToSeconds)),
	takes(sql.Interval).gives(sql.Double, map1(func(v vector.Interval) float64 {
		days := float64(v.Months/12)*365.25 + float64(v.Months%12*daysPerMonth) + float64(v.Days)
		return days*(microsPerDay/microsPerSecond) + microsToSeconds(v.Micros)
	})),
)

// startOf returns the function that gives the first day of the span which holds a day.
func (p *part) startOf() func(days int64) int64 {
	switch months := int64(p.length.Months); {
	case p == isoYearPart:
		return isoYearStart
	case months == 1:
		return func(days int64) int64 { return days - dayOfMonth(days) + 1 }
	case months == 3:
		return func(days int64) int64 { return monthStart(vector.FloorDiv(monthNumber(days), 3) * 3) }
	case months == 12:
		return func(days int64) int64 { return textparse.CountDays(yearOf(days), 1, 1) }
	case months > 12:
		return func(days int64) int64 { return textparse.CountDays(yearOf(days)/(months/12)*(months/12), 1, 1) }
	case p.length == oneWeek:
		return weekStart
	default:
		return func(days int64) int64 { return days }
	}
}

func (p *part) bindTruncate(c call) (Bound, error) {
	date, timestamp := sql.TypeOf(sql.Date), sql.TypeOf(sql.Timestamp)
	toFirstDay := labelled(Bound{Result: date, Kernel: mapDays(p.startOf())}).Kernel
	ofDates := toFirstDay.then(cast{from: date, to: timestamp}.datesToTimestamps())
	ofTimestamps := Kernel(timestampsToDates).then(ofDates)
	if micros := p.length.Micros; micros != 0 {
		ofTimestamps = map1(func(t int64) int64 { return t - floorMod(t, micros) })
	}
	return overloads(
		unlessText(takes(sql.Date).tries(sql.Timestamp, ofDates)),
		takes(sql.Timestamp).tries(sql.Timestamp, ofTimestamps),
		inSessionZone(func(z *Zone) binder {
			if z == nil {
				return takes(sql.TimestampTZ).tries(sql.TimestampTZ, ofTimestamps)
			}
			return takes(sql.TimestampTZ).tries(sql.TimestampTZ, try1(p.truncateInstant(z)))
		}),
		takes(sql.Interval).gives(sql.Interval, map1(p.truncateInterval)),
	)(c)
}

// truncateInstant returns the function that truncates an instant in the local time of z.
func (p *part) truncateInstant(z *Zone) func(instant int64) (int64, error) {
	startOf := p.startOf()
	return func(instant int64) (int64, error) {
		local := z.toLocal(instant)
		if micros := p.length.Micros; micros != 0 {
			return z.floorInstant(instant, local-floorMod(local, micros), p.length)
		}
		start, err := inTimeRange(addScaled(0, startOf(dayOf(local)), microsPerDay))
		if err != nil {
			return 0, err
		}
		return z.floorInstant(instant, start, p.length)
	}
}

func (p *part) truncateInterval(v vector.Interval) vector.Interval {
	switch unit := p.length; {
	case unit.Months != 0:
		return vector.Interval{Months: v.Months - v.Months%unit.Months}
	case unit.Days != 0:
		return vector.Interval{Months: v.Months, Days: v.Days - v.Days%unit.Days}
	default:
		v.Micros -= v.Micros % unit.Micros
		return v
	}
}
