package scalar

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A placeholder says how printf or format writes one argument.
type placeholder struct {
	before      string // the text that leads up to it
	arg         int    // from 0, after the format
	fill, align string // "=" fills between the sign and the digits
	width       int
	digits      int // after the point, or -1
	plus, comma bool
	verb        string // d, f, e, s or none
}

// A placeholderSyntax is the way in which printf or format spells its placeholders.
type placeholderSyntax struct {
	specials, example string
	pattern           func() *regexp.Regexp
}

var (
	percentSyntax = placeholderSyntax{"%", "%s, %05d or %,.2f", sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^%(?P<flags>[-+0,]*)(?P<width>\d{0,3})(?:\.(?P<digits>\d\d?))?(?P<verb>[dfes])`)
	})}
	braceSyntax = placeholderSyntax{"{}", "{}, {:>8} or {:,.2f}", sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\{(?P<arg>\d{0,3})(?::(?:(?P<fill>[^{}])?(?P<align>[<>^]))?(?P<flags>\+?0?)(?P<width>\d{0,3})` +
			`(?P<comma>,?)(?:\.(?P<digits>\d\d?))?(?P<verb>[dfes]?))?\}`)
	})}
)

// parse returns a format's placeholders, and the text after the last.
func (s placeholderSyntax) parse(format string) (all []placeholder, end string, err error) {
	var text strings.Builder
	for at := strings.IndexAny(format, s.specials); at >= 0; at = strings.IndexAny(format, s.specials) {
		text.WriteString(format[:at])
		if format = format[at:]; len(format) > 1 && format[1] == format[0] {
			text.WriteByte(format[0])
			format = format[2:]
			continue
		}
		match := s.pattern().FindStringSubmatch(format)
		if match == nil {
			return nil, "", fmt.Errorf("the format cannot be read from %s on; write placeholders such as %s, and double a plain %c", quoted(format), s.example, format[0])
		}
		p := s.placeholder(match, len(all))
		p.before, format = text.String(), format[len(match[0]):]
		all = append(all, p)
		text.Reset()
	}
	return all, text.String() + format, nil
}

func (s placeholderSyntax) placeholder(match []string, place int) placeholder {
	part := func(name string) string {
		if i := s.pattern().SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	number := func(name string, otherwise int) int {
		if n, err := strconv.Atoi(part(name)); err == nil {
			return n
		}
		return otherwise
	}
	flag := func(c string) bool { return strings.Contains(part("flags")+part("comma"), c) }
	p := placeholder{
		arg: number("arg", place), fill: cmp.Or(part("fill"), " "), align: part("align"),
		width: number("width", 0), digits: number("digits", -1), plus: flag("+"), comma: flag(","), verb: part("verb"),
	}
	switch {
	case flag("-"):
		p.align = "<"
	case flag("0"):
		p.fill, p.align = "0", "="
	case s.specials == "%":
		p.align = ">"
	}
	return p
}

// maxFormatBytes bounds a format, whose placeholders each take far more than their text.
const maxFormatBytes = 64 << 10

func (s placeholderSyntax) bind(c call) (Bound, error) {
	format, err := c.constantText(0, "format")
	if err != nil {
		return Bound{}, err
	} else if len(format) > maxFormatBytes {
		return Bound{}, fmt.Errorf("the format of %s has at most %d bytes", c.name, maxFormatBytes)
	}
	all, end, err := s.parse(format)
	params := c.types()
	for _, p := range all {
		if p.arg+1 >= len(params) {
			return Bound{}, fmt.Errorf("the format %s has more placeholders than %s has values", quoted(format), c.name)
		}
		if t := params[p.arg+1]; !p.takes(t) {
			return Bound{}, fmt.Errorf("a placeholder of %s cannot write a %s; d takes integers, and f and e, which alone take a precision, any number", quoted(format), t)
		} else if t.IsNumber() && !t.IsInteger() {
			params[p.arg+1] = sql.TypeOf(sql.Double)
		} else if isInstant(t) || t.IsNested() { // the cast applies the session zone
			params[p.arg+1] = sql.TypeOf(sql.Varchar)
		}
	}
	kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return buildTexts(a, args[0].Len(), vector.AnyNull(a, args), func(b []byte, i int) ([]byte, error) {
			for _, p := range all {
				if b = p.appendTo(append(b, p.before...), args[p.arg+1], i); len(b) > a.GetBuildLimit() {
					return nil, ErrTooLong
				}
			}
			return append(b, end...), nil
		})
	}
	return Bound{Params: params, Result: sql.TypeOf(sql.Varchar), Kernel: kernel, Strict: true}, err
}

func (p placeholder) takes(t sql.Type) bool {
	switch {
	case t.Kind == sql.Null:
		return true
	case p.verb == "f" || p.verb == "e":
		return t.IsNumber()
	case p.verb == "d":
		return t.IsInteger() && p.digits < 0
	default:
		return p.digits < 0 && (t.IsNumber() || !p.plus && !p.comma && p.align != "=")
	}
}

func (p placeholder) appendTo(b []byte, v vector.Vector, row int) []byte {
	sign, text, align := "", Format(v, row), cmp.Or(p.align, "<")
	if v.Type.IsNumber() {
		sign, text = p.number(text)
		align = cmp.Or(p.align, ">")
	}
	gap := max(p.width-len(sign)-int(characterCount(text)), 0)
	before, between := 0, 0 // the fill before the sign, and between the sign and text
	switch align {
	case "=":
		between = gap
	case "^":
		before = gap / 2
	case ">":
		before = gap
	}
	b = appendCopies(append(appendCopies(b, p.fill, before), sign...), p.fill, between)
	return appendCopies(append(b, text...), p.fill, gap-before-between)
}

// number respells the shortest text of a number.
func (p placeholder) number(text string) (sign, digits string) {
	if p.verb == "f" || p.verb == "e" {
		if value, _ := strconv.ParseFloat(text, 64); !math.IsNaN(value - value) {
			const usualDigits = 6
			text = strconv.FormatFloat(value, p.verb[0], cmp.Or(p.digits+1, usualDigits+1)-1, 64)
		}
	}
	digits, negative := strings.CutPrefix(text, "-")
	if negative {
		sign = "-"
	} else if p.plus {
		sign = "+"
	}
	if !p.comma {
		return sign, digits
	}
	grouped := []byte(digits)
	for at := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; at > 0; at -= 3 {
		grouped = slices.Insert(grouped, at, ',')
	}
	return sign, string(grouped)
}
