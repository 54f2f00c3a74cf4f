package scalar

import (
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

type (
	layout     = textparse.Layout
	layoutItem = textparse.LayoutItem
)

// quarterField is the one field that strftime has no letter for.
const quarterField = 'Q'

// numericFields gives the width and the value of each field that is a number.
var numericFields = [utf8.RuneSelf]struct {
	width int
	of    func(days, clock int64) int64
}{
	'Y': {4, ofDays(yearOf)}, 'G': {4, ofDays(isoYear)}, 'm': {2, ofDays(monthOf)}, 'd': {2, ofDays(dayOfMonth)},
	'j': {3, ofDays(dayOfYear)}, 'V': {2, ofDays(isoWeek)}, 'w': {1, ofDays(weekday)}, 'u': {1, ofDays(isoWeekday)},
	'y': {2, func(days, _ int64) int64 { return floorMod(yearOf(days), 100) }},
	'U': {2, func(days, _ int64) int64 { return (dayOfYear(days) + 6 - weekday(days)) / 7 }},
	'W': {2, func(days, _ int64) int64 { return (dayOfYear(days) + 7 - isoWeekday(days)) / 7 }},
	'H': {2, ofClock(hourOf)}, 'M': {2, ofClock(minuteOf)}, 'S': {2, ofClock(secondOf)},
	'I': {2, func(_, clock int64) int64 { return (hourOf(clock)+11)%12 + 1 }},
	'f': {6, func(_, clock int64) int64 { return clock % microsPerSecond }},
	'g': {3, func(_, clock int64) int64 { return clock % microsPerSecond / microsPerMilli }},

	quarterField: {1, ofDays(quarterOf)},
}

func ofDays(f func(int64) int64) func(days, clock int64) int64 {
	return func(days, _ int64) int64 { return f(days) }
}

func ofClock(f func(int64) int64) func(days, clock int64) int64 {
	return func(_, clock int64) int64 { return f(clock) }
}

// appendByLayout formats a local time, which has a UTC offset in microseconds and a zone name.
func appendByLayout(b []byte, l layout, micros, offset int64, zone string) []byte {
	days, clock := dayOf(micros), clockOf(micros)
	year, month, day := textparse.SplitDate(days)
	for i := range l {
		item := &l[i]
		if number := &numericFields[item.Field]; number.of != nil {
			value := day
			switch item.Field { // The date is split once for all three.
			case 'Y':
				value = year
			case 'm':
				value = month
			case 'd':
			default:
				value = number.of(days, clock)
			}
			b = appendPadded(b, value, number.width*vector.Bit(!item.IsUnpadded))
			continue
		}
		text := item.Text
		switch item.Field {
		case 'A':
			text = dayName(days)
		case 'a':
			text = dayName(days)[:3]
		case 'B':
			text = monthName(days)
		case 'b':
			text = monthName(days)[:3]
		case 'p':
			text = textparse.DayPeriods[hourOf(clock)/12]
		case 'z':
			text = string(appendOffset(nil, offset))
		case 'Z':
			text = zone
		}
		if item.Restyle != nil {
			text = item.Restyle(text)
		}
		if len(text) == 1 {
			b = append(b, text[0])
		} else {
			b = append(b, text...)
		}
	}
	return b
}
