package scalar

import (
	"cmp"
	"errors"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// fixedMicros returns the length of an interval's days and time.
func fixedMicros(v vector.Interval) (int64, bool) {
	return addScaled(v.Micros, int64(v.Days), microsPerDay)
}

func (p *part) bindAdd(c call) (Bound, error) {
	bindIn := func(z *Zone, kind sql.Kind) binder {
		return takes(sql.BigInt, kind).tries(kind, try2(func(n, micros int64) (int64, error) {
			step, err := multiplyInterval(p.length, n)
			if err != nil {
				return 0, err
			}
			return z.addInterval(micros, step)
		}))
	}
	return overloads(bindIn(utc, sql.Timestamp), bindIn(c.env.Zone, sql.TimestampTZ))(c)
}

// bindDifference counts the boundaries crossed. Weeks are the exception: they are spans of seven days.
func (p *part) bindDifference(c call) (Bound, error) {
	if micros := p.length.Micros; micros != 0 {
		// The boundaries are those of local time, but an hour that a transition skips or repeats counts as elapsed.
		countIn := func(z *Zone) Kernel {
			toIndex := func(t int64) int64 { return vector.FloorDiv(t+floorMod(z.getOffset(t), micros), micros) }
			return try2(func(start, end int64) (int64, error) { return microsBetween(toIndex(start), toIndex(end)) })
		}
		return overloads(
			byTimestampKind(twoInstants.tries(sql.BigInt, countIn(utc)),
				twoInstants.tries(sql.BigInt, countIn(c.env.Zone))),
			takes(sql.Time, sql.Time).tries(sql.BigInt, countIn(utc)))(c)
	}
	betweenDates := p.buildBoundaryCounter()
	return overloads(
		takes(sql.Date, sql.Date).gives(sql.BigInt, betweenDates),
		onLocalTime(twoInstants.gives(sql.BigInt, applyToEach(timestampsToDates, betweenDates))))(c)
}

// buildBoundaryCounter returns the kernel of date_diff for a start date and an end date.
func (p *part) buildBoundaryCounter() Kernel {
	subtractStart := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return daysBetween(a, []vector.Vector{args[1], args[0]})
	}
	switch months, days := int64(p.length.Months), int64(p.length.Days); {
	case p == isoYearPart:
		return applyToEach(mapDays(isoYear), subtractStart)
	case months != 0:
		return applyToEach(mapDays(func(day int64) int64 {
			return vector.FloorDiv(monthNumber(day), months)
		}), subtractStart)
	case days == 1:
		return subtractStart
	default:
		return map2(func(start, end int64) int64 { return (end - start) / days })
	}
}

// bindElapsed counts whole units.
func (p *part) bindElapsed(c call) (Bound, error) {
	if months := int64(p.length.Months); months != 0 {
		count := func(start, end int64) int64 { return wholeMonths(start, end) / months }
		return onLocalTime(twoInstants.gives(sql.BigInt, map2(count)))(c)
	}
	unit, _ := fixedMicros(p.length)
	kernel := try2(func(start, end int64) (int64, error) {
		micros, err := microsBetween(start, end)
		return micros / unit, err
	})
	onTimestamps := onElapsedTime
	if p.length.Days != 0 {
		onTimestamps = onLocalTime
	}
	return overloads(
		onTimestamps(twoInstants.tries(sql.BigInt, kernel)), takes(sql.Time, sql.Time).tries(sql.BigInt, kernel))(c)
}

// wholeMonths counts from 31 January to the end of February as one.
func wholeMonths(start, end int64) int64 {
	if end < start {
		return -wholeMonths(end, start)
	}
	months := monthNumber(dayOf(end)) - monthNumber(dayOf(start))
	short := cmp.Or(cmp.Compare(dayOf(end), addMonths(dayOf(start), months)), cmp.Compare(clockOf(end), clockOf(start))) < 0
	return months - int64(vector.Bit(short))
}

// bindTimeBucket counts from Monday 3 January 2000, or that month, unless an origin is given.
func bindTimeBucket(c call) (Bound, error) {
	result, err := Common(c.args[1:]...)
	if err != nil || !isDated(result.Kind) {
		result = sql.TypeOf(sql.Timestamp)
	}
	kernel := try3(bucketStart)
	if result.Kind == sql.Date {
		kernel = kernel.then(timestampsToDates)
	}
	origin := textparse.CountDays(2000, 1, 3) * microsPerDay
	bind := takes(sql.Interval, sql.TimestampTZ, sql.TimestampTZ).tries
	if z := c.env.Zone; z != nil && isInstant(result) {
		origin, _ = z.toInstant(origin)
		return withDefault(3, vector.Of(result, origin), bind(result.Kind, try3(z.findBucketStart)))(c)
	}
	return withDefault(3, vector.Of(sql.TypeOf(sql.Timestamp), origin), onLocalTime(bind(result.Kind, kernel)))(c)
}

// findBucketStart is bucketStart for instants, with buckets in local time.
func (z *Zone) findBucketStart(width vector.Interval, instant, origin int64) (int64, error) {
	start, err := bucketStart(width, z.toLocal(instant), z.toLocal(origin))
	if err != nil {
		return 0, err
	}
	return z.floorInstant(instant, start, width)
}

func bucketStart(width vector.Interval, micros, origin int64) (int64, error) {
	months := int64(width.Months)
	switch span, ok := fixedMicros(width); {
	case ok && months == 0 && span > 0:
		distance, err := microsBetween(origin, micros)
		start, rangeErr := microsBetween(floorMod(distance, span), micros)
		return start, cmp.Or(err, rangeErr)
	case ok && span == 0 && months > 0 && months <= 12*maxYear:
		number := monthNumber(dayOf(micros))
		return inTimeRange(addScaled(0, monthStart(number-floorMod(number-monthNumber(dayOf(origin)), months)), microsPerDay))
	default:
		return 0, errors.New("the width of time_bucket must be positive, and either whole months or without months")
	}
}
