package scalar

import (
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

const (
	microsPerMilli  = 1000
	microsPerSecond = 1000 * microsPerMilli
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = vector.MicrosPerDay

	daysPerMonth = 30 // where an interval's months must be turned into days
	maxYear      = textparse.MaxYear
)

func dayOf(micros int64) int64   { return vector.FloorDiv(micros, microsPerDay) }
func clockOf(micros int64) int64 { return floorMod(micros, microsPerDay) }

// mapDays is map1 for a function of dates. If a batch spans few days, it calls f once for each day.
func mapDays[R vector.Element](f func(days int64) R) Kernel {
	const minRowsPerDay = 2
	byRow := map1(f)
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		days := vector.Values[int64](args[0])
		first, last := vector.Bounds(args[0])
		if first > last || uint64(last-first) >= uint64(len(days)/minRowsPerDay) {
			return byRow(a, args)
		}
		table, out := vector.Alloc[R](a, int(last-first)+1), vector.Alloc[R](a, len(days))[:len(days)]
		for i := range table {
			table[i] = f(first + int64(i))
		}
		for i, day := range days {
			out[i] = table[min(uint64(day-first), uint64(last-first))] // The value behind a NULL may be out of range.
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

func yearOf(days int64) int64 {
	year, _, _ := textparse.SplitDate(days)
	return year
}

func monthOf(days int64) int64 {
	_, month, _ := textparse.SplitDate(days)
	return month
}

func dayOfMonth(days int64) int64 {
	_, _, day := textparse.SplitDate(days)
	return day
}

func quarterOf(days int64) int64 { return (monthOf(days) + 2) / 3 }
func dayOfYear(days int64) int64 { return days - textparse.CountDays(yearOf(days), 1, 1) + 1 }

// weekday counts from 0 for Sunday, and isoWeekday from 1 for Monday.
func weekday(days int64) int64    { return floorMod(days+4, 7) }
func isoWeekday(days int64) int64 { return floorMod(days+3, 7) + 1 }

func weekStart(days int64) int64 { return days - isoWeekday(days) + 1 }

// An ISO week belongs to the year of its Thursday.
func isoYear(days int64) int64      { return yearOf(weekStart(days) + 3) }
func isoWeek(days int64) int64      { return (dayOfYear(weekStart(days)+3) + 6) / 7 }
func isoYearStart(days int64) int64 { return weekStart(textparse.CountDays(isoYear(days), 1, 4)) }

// monthNumber counts months from January of the year 0.
func monthNumber(days int64) int64 {
	year, month, _ := textparse.SplitDate(days)
	return year*12 + month - 1
}

// monthStart is the first day of the month with that number.
func monthStart(number int64) int64 {
	return textparse.CountDays(vector.FloorDiv(number, 12), floorMod(number, 12)+1, 1)
}

func lastDay(days int64) int64 { return monthStart(monthNumber(days)+1) - 1 }

// addMonths keeps the day of the month, or takes the last if the month is too short.
func addMonths(days, months int64) int64 {
	year, month, day := textparse.SplitDate(days)
	number := year*12 + month - 1 + months
	year, month = vector.FloorDiv(number, 12), floorMod(number, 12)+1
	return textparse.CountDays(year, month, min(day, textparse.CountMonthDays(year, month)))
}

func monthName(days int64) string { return textparse.MonthNames[monthOf(days)-1] }
func dayName(days int64) string   { return textparse.DayNames[weekday(days)] }
