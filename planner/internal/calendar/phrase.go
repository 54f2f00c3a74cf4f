package calendar

import (
	"strconv"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A Phrase is a period as someone named it.
type Phrase struct {
	Span
	// Yearless is set for a phrase such as "March". Its Span has no meaning until In gives it a year.
	Yearless bool
	// Unit is the grain of "this month" or "year to date": how far back the period before it lies.
	Unit Grain
	// Relative is set for "the previous month", which counts from another period if one is named.
	Relative bool
	// Moment is set for "at the end of June", which suits only a balance.
	Moment bool
	// Ends holds the two periods of "from A to B".
	Ends []Span

	atStart, atEnd bool // it is "the start of" or "the end of" its Span
	counted        bool // a yearless quarter or half, which is counted from the start of whichever year it gets
}

// anyYear stands in for a missing year. It has a 29 February.
const anyYear = 2000

// In returns a yearless phrase moved into the calendar or fiscal year that starts on that day.
func (p Phrase) In(yearStart time.Time) Phrase {
	back := Length{Months: 12 * (anyYear - yearStart.Year())}
	if p.counted {
		back = Distance(yearStart, Date(anyYear, 1, 1))
	} else if p.From.Month() < yearStart.Month() {
		back.Months -= 12
	}
	moved := Phrase{Span: p.Back(back), atStart: p.atStart, atEnd: p.atEnd}
	for _, end := range p.Ends {
		moved.Ends = append(moved.Ends, end.Back(back))
	}
	return moved
}

// Read reads the period that the words start with, and returns how many it took, or 0.
func (c Calendar) Read(list []words.Word, today time.Time) (Phrase, int) {
	r := &reader{Calendar: c, list: list, today: today}
	phrase, ok := r.first(r.between, r.openEnded, r.fromTo)
	if !ok {
		return Phrase{}, 0
	}
	return phrase, r.at
}

// A reader is a backtracking parser. Each rule reports whether it matched.
type reader struct {
	Calendar
	list  []words.Word
	at    int
	today time.Time
}

type rule func() (Phrase, bool)

// first returns the result of the first rule that matches.
func (r *reader) first(rules ...rule) (Phrase, bool) {
	start := r.at
	for _, read := range rules {
		if phrase, ok := read(); ok {
			return phrase, true
		}
		r.at = start
	}
	return Phrase{}, false
}

func (r *reader) peek() words.Word {
	if r.at < len(r.list) {
		return r.list[r.at]
	}
	return words.Word{}
}

// take steps over the first of the phrases that comes next.
func (r *reader) take(phrases ...string) bool {
	for _, phrase := range phrases {
		at := r.at
		for at < len(r.list) {
			word, rest, more := strings.Cut(phrase, " ")
			if r.list[at].Text != word {
				break
			}
			if at, phrase = at+1, rest; !more {
				r.at = at
				return true
			}
		}
	}
	return false
}

// count reads a whole number of units.
func (r *reader) count() (int, bool) {
	digits, taken := words.Number(r.list[r.at:])
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || n > maxUnits {
		return 0, false
	}
	r.at += taken
	return n, true
}

func (r *reader) between() (Phrase, bool) {
	if !r.take("between") {
		return Phrase{}, false
	}
	from, ok := r.first(r.point, r.bareDay)
	if !ok || !r.take("and", "to") && r.peek().Gap != '-' {
		return Phrase{}, false
	}
	return r.rangeFrom(from)
}

func (r *reader) fromTo() (Phrase, bool) {
	from, ok := r.first(r.point, r.bareDay)
	if !ok {
		return Phrase{}, false
	}
	whole, isRange := r.first(func() (Phrase, bool) {
		if !r.take("to", "through", "thru", "until", "till", "up to", "up until") && r.peek().Gap != '-' {
			return Phrase{}, false
		}
		return r.rangeFrom(from)
	})
	switch {
	case isRange:
		return whole, true
	case from.IsAll():
		return Phrase{}, false
	case r.take("onwards", "onward", "and later", "or later", "and after", "or after"):
		return r.recent(from, func(s Span) Span { return Span{From: s.From} }), true
	case r.take("and earlier", "or earlier", "or before"):
		return r.recent(from, func(s Span) Span { return Span{To: s.To} }), true
	case r.take("to date", "till date"):
		if from.Yearless || from.pinned().IsEmpty() || !from.To.After(r.today) {
			return r.recent(from, func(s Span) Span { return Span{From: s.From} }), true
		}
	case from.pinned().IsEmpty():
		return Phrase{}, false
	case !r.take("so far", "ytd", "year to date") || from.Yearless:
		return from, true
	}
	from.Unit = r.grainOf(from.Span)
	current := from.To.After(r.today) // "1996 year to date" may mean either all of 1996 or part of it
	from.To = Next(r.today)
	return from, current
}

func (r *reader) grainOf(s Span) Grain {
	for _, grain := range []Grain{Year, FiscalYear, Quarter, Month, Week} {
		if r.Period(grain, s.From) == s {
			return grain
		}
	}
	return ""
}

// bareDay reads the "1" of "1 to 15 March". Its Span is open, and rangeFrom looks back for the day.
func (r *reader) bareDay() (Phrase, bool) {
	day := r.dayOfMonth()
	return Phrase{Ends: []Span{{From: Date(anyYear, 1, day)}}}, day > 0
}

// rangeFrom reads the end of a range. An end without a year takes it from the other.
func (r *reader) rangeFrom(from Phrase) (Phrase, bool) {
	to, ok := r.first(r.point, r.present, func() (Phrase, bool) { return r.dayAfter(from) })
	if !ok {
		return Phrase{}, false
	}
	if from.IsAll() {
		if to.Length() != Day.Length() {
			return Phrase{}, false
		}
		from = Phrase{Span: r.Period(Day, Date(to.From.Year(), to.From.Month(), from.Ends[0].From.Day())), Yearless: to.Yearless}
	}
	switch {
	case from.Yearless && !to.Yearless:
		if from = from.In(Date(to.From.Year(), 1, 1)); from.From.After(to.From) {
			from.Span = from.Back(Year.Length())
		}
	case to.Yearless:
		to.Span = to.In(Date(from.From.Year(), 1, 1)).Span
		if to.From.Before(from.From) {
			to.Span = to.Back(Year.Length().Times(-1))
		}
	}
	r.take("inclusive")
	whole := Phrase{Span: Span{from.pinned().From, to.pinned().To}, Yearless: from.Yearless}
	if !from.pinned().IsEmpty() && !to.pinned().IsEmpty() {
		whole.Ends = []Span{from.Span, to.Span}
	}
	return whole, true
}

func (r *reader) present() (Phrase, bool) {
	return Phrase{Span: r.Period(Day, r.today)}, r.take("now", "the present", "present")
}

// dayAfter reads the "15" of "March 1 to 15, 1997".
func (r *reader) dayAfter(from Phrase) (Phrase, bool) {
	if !from.IsClosed() || from.Length() != Day.Length() {
		return Phrase{}, false
	}
	day, ok := r.day(from.From.Year(), from.From.Month(), r.dayOfMonth())
	if day.Yearless = from.Yearless; ok && from.Yearless {
		return r.withYear(day), true
	}
	return day, ok
}

var openEnds = []struct {
	phrases []string
	span    func(Span) Span
}{
	{[]string{"since", "on or after", "starting from", "starting in", "starting", "beginning in"}, func(s Span) Span { return Span{From: s.From} }},
	{[]string{"after", "later than"}, func(s Span) Span { return Span{From: s.To} }},
	{[]string{"before", "prior to", "earlier than", "pre"}, func(s Span) Span { return Span{To: s.From} }},
	{[]string{"until", "till", "up to and including", "up to and incl", "up to", "up until", "up till", "up through", "upto", "through", "thru", "on or before", "as of", "as at"}, func(s Span) Span { return Span{To: s.To} }},
	{[]string{"by the end of", "by end of", "to the end of"}, func(s Span) Span { return Span{To: s.To} }},
}

func (r *reader) openEnded() (Phrase, bool) {
	if r.take("at the end of", "at end of", "end of", "at the close of") {
		point, ok := r.first(r.point)
		if point.Yearless {
			point = r.latest(point, func(s Span) bool { return !s.From.After(r.today) })
		}
		return Phrase{Span: point.Span, Moment: true}, ok && !r.take("to", "until", "through")
	}
	for _, end := range openEnds {
		if r.take(end.phrases...) {
			point, ok := r.first(r.point)
			return r.recent(point, end.span), ok
		}
	}
	return Phrase{}, false
}

// recent opens one end of a period. Without a year, the period is the latest that has begun.
func (r *reader) recent(p Phrase, open func(Span) Span) Phrase {
	if p.Yearless {
		p = r.latest(p, func(s Span) bool { return !s.From.After(r.today) })
	}
	return Phrase{Span: open(p.pinned())}
}

func (r *reader) latest(p Phrase, fits func(Span) bool) Phrase {
	for year := r.today.Year(); ; year-- {
		if moved := p.In(Date(year, 1, 1)); fits(moved.Span) {
			return moved
		}
	}
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

func (r *reader) month() time.Month {
	text := r.peek().Text
	for i, name := range monthNames {
		if text == name || text == name[:3] || text == "sept" && i == 8 {
			r.at++
			return time.Month(i + 1)
		}
	}
	return 0
}
