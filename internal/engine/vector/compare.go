package vector

import (
	"cmp"
	"strings"
)

// MicrosPerDay is the length of a day.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// Comparer returns a function that orders row i of x against row j of y, two vectors of one type.
// Neither row may be NULL. NaN equals itself and is greater than every other number.
func Comparer(a *Arena, x, y Vector) func(i, j int) int {
	x, y = Align(a, x, y)
	switch x.data.(type) {
	case slice[bool]:
		return comparer(x, y, func(l, r bool) int { return Bit(l) - Bit(r) })
	case slice[int64]:
		l, r := Values[int64](x), Values[int64](y)
		return func(i, j int) int { return cmp.Compare(l[i], r[j]) }
	case slice[Int128]:
		return comparer(x, y, Int128.Cmp)
	case slice[float64]:
		return comparer(x, y, func(l, r float64) int { return cmp.Compare(-r, -l) })
	case slice[string]:
		l, r := Values[string](x), Values[string](y)
		return func(i, j int) int { return strings.Compare(l[i], r[j]) }
	case slice[Interval]:
		return comparer(x, y, compareIntervals)
	default:
		return comparer(x, y, compareNested)
	}
}

func comparer[T Element](x, y Vector, compare func(l, r T) int) func(i, j int) int {
	l, r := Values[T](x), Values[T](y)
	return func(i, j int) int { return compare(l[i], r[j]) }
}

// Span returns the interval as days and the microseconds left over, at 30 days to the month.
// Intervals with the same span are equal.
func (v Interval) Span() (days, micros int64) {
	days, micros = int64(v.Months)*30+int64(v.Days)+v.Micros/MicrosPerDay, v.Micros%MicrosPerDay
	if micros < 0 {
		return days - 1, micros + MicrosPerDay
	}
	return days, micros
}

func compareIntervals(l, r Interval) int {
	if l.Months == r.Months && l.Days == r.Days {
		return cmp.Compare(l.Micros, r.Micros)
	}
	leftDays, leftMicros := l.Span()
	rightDays, rightMicros := r.Span()
	return cmp.Or(cmp.Compare(leftDays, rightDays), cmp.Compare(leftMicros, rightMicros))
}

// compareNested goes element by element, and within an element child by child. NULL is greatest.
func compareNested(l, r Nested) int {
	for i := range int(min(l.Len, r.Len)) {
		for child := range *l.Children {
			x, y := l.Child(child).Slice(i, i+1), r.Child(child).Slice(i, i+1)
			order := Bit(x.IsNull(0)) - Bit(y.IsNull(0))
			if order == 0 && !x.IsNull(0) {
				order = Comparer(nil, x, y)(0, 0)
			}
			if order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(l.Len, r.Len)
}
