package scalar

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

var twoInstants = takes(sql.TimestampTZ, sql.TimestampTZ)

var dateBinders = map[string]binder{
	"add_months": typedDate(takes(sql.Date, sql.BigInt).tries(sql.Date, try2(func(days, months int64) (int64, error) {
		moved := addMonths(days, months)
		return inTimeRange(moved, -12*maxYear <= months && months <= 12*maxYear && fitsInt32(moved))
	}))),
	"age":          onLocalTime(overloads(twoInstants.gives(sql.Interval, map2(age)), bindAgeToday)),
	"current_date": fromNow(sql.Date, func(z *Zone, now int64) int64 { return dayOf(z.toLocal(now)) }),
	"date":         bindDate,
	"date_add":     byCount(add, byPart((*part).bindAdd)),
	"date_diff":    byCount(swapped(partsByName()["day"].bindDifference), byPart((*part).bindDifference)),
	"date_sub":     byCount(subtract, byPart((*part).bindElapsed)),
	"dayname":      ofDated(sql.Varchar, mapDays(dayName)),
	"epoch_ms": overloads(
		keepingZoneless(takes(sql.TimestampTZ).gives(sql.BigInt, map1(func(micros int64) int64 {
			return micros / microsPerMilli
		}))),
		takes(sql.BigInt).tries(sql.Timestamp, try1(func(millis int64) (int64, error) {
			return inTimeRange(addScaled(0, millis, microsPerMilli))
		}))),
	"epoch_us":       keepingZoneless(takes(sql.TimestampTZ).gives(sql.BigInt, unchanged)),
	"last_day":       ofDated(sql.Date, mapDays(lastDay)),
	"localtimestamp": fromNow(sql.Timestamp, (*Zone).toLocal),
	"make_date":      takes(sql.BigInt, sql.BigInt, sql.BigInt).tries(sql.Date, try3(makeDate)),
	"make_time":      takes(sql.BigInt, sql.BigInt, sql.Double).tries(sql.Time, try3(makeTime)),
	"make_timestamp": overloads(
		takes(sql.BigInt).gives(sql.Timestamp, unchanged),
		takes(sql.BigInt, sql.BigInt, sql.BigInt, sql.BigInt, sql.BigInt, sql.Double).tries(sql.Timestamp, makeTimestamps)),
	"monthname":      ofDated(sql.Varchar, mapDays(monthName)),
	"months_between": onLocalTime(twoInstants.gives(sql.Double, map2(monthsBetween))),
	"now":            fromNow(sql.TimestampTZ, func(_ *Zone, now int64) int64 { return now }),
	"time_bucket":    bindTimeBucket,
	"timezone":       bindTimezone,
}

// byCount chooses between a form of two arguments and one of three.
func byCount(two, three binder) binder {
	return func(c call) (Bound, error) {
		if len(c.args) == 2 {
			return two(c)
		}
		return three(c)
	}
}

// typedDate lets a timestamp stand for its date as the first argument.
func typedDate(bind binder) binder {
	return func(c call) (Bound, error) {
		if c.args[0].Type.IsTimestamp() {
			c.args = slices.Concat([]Arg{{Type: sql.TypeOf(sql.Date)}}, c.args[1:])
		}
		return bind(c)
	}
}

func bindDate(c call) (Bound, error) { return c.env.Cast(c.args[0].Type, sql.TypeOf(sql.Date), false) }

func fromNow(kind sql.Kind, value func(z *Zone, now int64) int64) binder {
	return func(c call) (Bound, error) {
		return takes().gives(kind, always(value(c.env.Zone, c.env.Now.UnixMicro())))(c)
	}
}

func bindAgeToday(c call) (Bound, error) {
	midnight := dayOf(c.env.Zone.toLocal(c.env.Now.UnixMicro())) * microsPerDay
	return takes(sql.TimestampTZ).gives(sql.Interval, map1(func(start int64) vector.Interval { return age(midnight, start) }))(c)
}

// age subtracts field by field. Days are borrowed from the month of the earlier timestamp.
func age(end, start int64) vector.Interval {
	sign := int64(1)
	if end < start {
		end, start, sign = start, end, -1
	}
	year, month, day := textparse.SplitDate(dayOf(start))
	months := monthNumber(dayOf(end)) - monthNumber(dayOf(start))
	days, micros := dayOfMonth(dayOf(end))-day, clockOf(end)-clockOf(start)
	if micros < 0 {
		days, micros = days-1, micros+microsPerDay
	}
	if days < 0 {
		months, days = months-1, days+textparse.CountMonthDays(year, month)
	}
	return vector.Interval{Months: int32(sign * months), Days: int32(sign * days), Micros: sign * micros}
}

// monthsBetween follows Spark: the result is whole between equal days, or last days, of their months.
func monthsBetween(end, start int64) float64 {
	endDay, startDay := dayOf(end), dayOf(start)
	months, days := float64(monthNumber(endDay)-monthNumber(startDay)), dayOfMonth(endDay)-dayOfMonth(startDay)
	if days == 0 || endDay == lastDay(endDay) && startDay == lastDay(startDay) {
		return months
	}
	rest := days*microsPerDay + clockOf(end) - clockOf(start)
	return math.Round((months+float64(rest)/(31*microsPerDay))*1e8) / 1e8
}

func makeDate(year, month, day int64) (int64, error) {
	days, ok := textparse.MakeDate(year, month, day)
	if !ok {
		return 0, fmt.Errorf("there is no date with year %d, month %d and day %d", year, month, day)
	}
	return days, nil
}

func makeTime(hour, minute int64, seconds float64) (int64, error) {
	micros := hour*microsPerHour + minute*microsPerMinute + int64(math.Round(seconds*microsPerSecond))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(seconds >= 0 && seconds <= 60) || micros > microsPerDay {
		return 0, fmt.Errorf("there is no time with hour %d, minute %d and second %g", hour, minute, seconds)
	}
	return micros, nil
}

func makeTimestamps(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	field := func(arg, row int) int64 { return vector.Values[int64](args[arg])[row] }
	return strictRows(a, args, func(i int) (int64, error) {
		days, dateErr := makeDate(field(0, i), field(1, i), field(2, i))
		clock, timeErr := makeTime(field(3, i), field(4, i), vector.Values[float64](args[5])[i])
		micros, rangeErr := inTimeRange(addScaled(clock, days, microsPerDay))
		return micros, cmp.Or(dateErr, timeErr, rangeErr)
	})
}
