package calendar

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// ReadGrain reads the unit of time that the words start with, and returns how many it took, or 0.
func ReadGrain(list []words.Word) (Grain, int) {
	r := &reader{list: list}
	grain := r.grain()
	return grain, r.at
}

func (r *reader) grain() Grain {
	start, prefix := r.at, ""
	if r.take("fy") {
		return FiscalYear
	} else if r.take("fiscal", "financial") {
		prefix = "fiscal_"
	} else {
		r.take("calendar", "full", "complete")
	}
	if grain := Grain(prefix + r.peek().Stem); grain.Valid() {
		r.at++
		return grain
	}
	r.at = start
	return ""
}

var toDateGrains = map[string]Grain{"ytd": Year, "qtd": Quarter, "mtd": Month, "wtd": Week, "fytd": FiscalYear}

// toDate reads "year to date" and its short forms. Today is included.
func (r *reader) toDate() (Phrase, bool) {
	fiscal := r.take("fiscal ytd")
	grain := toDateGrains[r.peek().Text]
	if fiscal {
		grain = FiscalYear
	} else if grain != "" {
		r.at++
	} else if grain = r.grain(); grain == "" || !r.take("to date") {
		return Phrase{}, false
	}
	return Phrase{Span: Span{r.Period(grain, r.today).From, Next(r.today)}, Unit: grain}, true
}

// relative reads "today", "this month", "last 3 years" and "last March". The last N periods are whole
// ones, and end where the current one starts.
func (r *reader) relative() (Phrase, bool) {
	switch {
	case r.take("today"):
		return Phrase{Span: r.Period(Day, r.today), Unit: Day}, true
	case r.take("yesterday"):
		return Phrase{Span: r.Period(Day, Previous(r.today)), Unit: Day}, true
	case r.take("tomorrow"):
		return Phrase{Span: r.Period(Day, Next(r.today)), Unit: Day}, true
	case r.take("this past"):
		r.at--
	case r.take("this", "current"):
		return r.this()
	case r.take("next", "coming", "upcoming"):
		n, grain := r.countedGrain()
		from := r.Period(grain, r.today).To
		return Phrase{Span: Span{from, grain.Length().Times(n).After(from)}}, grain != ""
	}
	trailing := r.take("past", "trailing")
	if !trailing && !r.take("last", "previous", "prior", "preceding", "prev") {
		return Phrase{}, false
	}
	opening := r.list[r.at-1].Text
	if month := r.month(); month != 0 {
		p := Phrase{Span: r.Period(Month, Date(anyYear, month, 1))}
		return r.latest(p, func(s Span) bool { return !s.To.After(r.today) }), true
	}
	for day := Previous(r.today); opening == "last" && r.today.Sub(day).Hours() <= 7*24; day = Previous(day) {
		if r.take(strings.ToLower(day.Weekday().String())) {
			return Phrase{Span: r.Period(Day, day)}, true
		}
	}
	n, grain := r.countedGrain()
	to := r.Period(grain, r.today).From
	if trailing && n == 1 { // "the past year" ends now
		to = r.today
	}
	p := Phrase{Span: Span{grain.Length().Times(n).Before(to), to}, Relative: !trailing && opening != "last"}
	if n == 1 {
		p.Unit = grain
	}
	return p, grain != ""
}

func (r *reader) this() (Phrase, bool) {
	if month := r.month(); month != 0 {
		return Phrase{Span: r.Period(Month, Date(r.today.Year(), month, 1))}, true
	}
	grain := r.grain()
	return Phrase{Span: r.Period(grain, r.today), Unit: grain}, grain != ""
}

func (r *reader) countedGrain() (int, Grain) {
	if r.take("fortnight") {
		return 14, Day
	}
	n, _ := r.count()
	if n == 0 && r.take("couple of") {
		n = 2
	}
	return max(n, 1), r.grain()
}

// ago reads "two months ago", "the year before last" and "the month before".
func (r *reader) ago() (Phrase, bool) {
	counted := r.take("a")
	n, numbered := r.count()
	grain := r.grain()
	switch {
	case grain == "":
		return Phrase{}, false
	case (counted || numbered) && r.take("ago"):
	case !counted && !numbered && r.take("before last", "before yesterday"):
		n = 2
	case !counted && !numbered && r.take("before") && (r.at == len(r.list) || r.take("that")):
		return Phrase{Span: r.Period(grain, grain.Length().Before(r.today)), Unit: grain, Relative: true}, true
	default:
		return Phrase{}, false
	}
	return Phrase{Span: r.Period(grain, grain.Length().Times(max(n, 1)).Before(r.today)), Unit: grain, Relative: counted && grain == Year}, true
}

// partOf reads "the first three months of 1997" and "the last quarter of last year".
func (r *reader) partOf() (Phrase, bool) {
	fromStart := r.take("first")
	if !fromStart && !r.take("last", "final") {
		return Phrase{}, false
	}
	length := Length{Months: 6}
	if !r.take("half") {
		n, grain := r.countedGrain()
		length = grain.Length().Times(n)
	}
	if length.IsZero() || !r.take("of", "in") {
		return Phrase{}, false
	}
	whole, ok := r.first(r.point)
	part := Span{whole.From, length.After(whole.From)}
	if !fromStart {
		part = Span{length.Before(whole.To), whole.To}
	}
	return Phrase{Span: part, Yearless: whole.Yearless}, ok && part.Meet(whole.Span) == part
}

// weekOf reads "the week of 3 March 1997".
func (r *reader) weekOf() (Phrase, bool) {
	if !r.take("week of", "week beginning", "week commencing", "week starting", "w c") {
		return Phrase{}, false
	}
	day, ok := r.first(r.numericDate, r.namedDate)
	return Phrase{Span: r.Period(Week, day.From)}, ok && !day.Yearless && day.Length() == Day.Length()
}
