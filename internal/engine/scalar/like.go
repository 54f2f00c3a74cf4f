package scalar

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/engine/textmatch"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// In a compiled pattern, these stand for _ and %. Neither is a character.
const (
	anyCharacter rune = -1 - iota
	anyText
)

// A likePattern is a compiled LIKE pattern.
type likePattern struct {
	env    Env
	pieces []string // the literal texts around each % and _
	// If the pattern has no _, it is matched by searching for middle, the pieces other than the first and last.
	middle  []*textmatch.Literal
	symbols []rune // nil unless the pattern has a _
}

func (e Env) compileLike(pattern, escape string) (*likePattern, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, fmt.Errorf("the ESCAPE of LIKE must be one character, not %s", quoted(escape))
	}
	symbols, escaped := []rune{}, false
	for _, r := range pattern {
		switch {
		case escaped:
			escaped = false
		case strings.ContainsRune(escape, r):
			escaped = true
			continue
		case r == '_':
			r = anyCharacter
		case r == '%':
			r = anyText
		}
		symbols = append(symbols, r)
	}
	if escaped {
		return nil, fmt.Errorf("the LIKE pattern %s ends with its escape character; double it to match it", quoted(pattern))
	}
	p, start := &likePattern{env: e}, 0
	for i, r := range symbols {
		if r < 0 {
			p.pieces, start = append(p.pieces, string(symbols[start:i])), i+1
		}
	}
	p.pieces = append(p.pieces, string(symbols[start:]))
	if slices.Contains(symbols, anyCharacter) {
		p.symbols = symbols
		return p, nil
	}
	for i := 1; i < len(p.pieces)-1; i++ {
		p.middle = append(p.middle, textmatch.NewLiteral(p.pieces[i]))
	}
	return p, nil
}

func (p *likePattern) matches(text string) bool {
	switch {
	case p.symbols != nil:
		return p.matchesSymbols(text)
	case len(p.pieces) == 1:
		return text == p.pieces[0]
	}
	first, last := p.pieces[0], p.pieces[len(p.pieces)-1]
	if len(text) < len(first)+len(last) || first != "" && !strings.HasPrefix(text, first) ||
		last != "" && !strings.HasSuffix(text, last) {
		return false
	}
	text = text[len(first) : len(text)-len(last)]
	for _, piece := range p.middle {
		offset := piece.Index(text)
		if offset < 0 {
			return false
		}
		text = text[offset+piece.Len():]
	}
	return true
}

// buildKernel returns the kernel of a constant pattern. One that must scan each text searches the whole batch first.
func (p *likePattern) buildKernel() Kernel {
	first, last := p.pieces[0], p.pieces[len(p.pieces)-1]
	switch {
	case len(p.middle) == 1 && first == "" && last == "":
		return newContainsKernel(p.middle[0])
	case len(p.middle) > 0 || slices.Contains(p.symbols[:max(len(p.symbols)-1, 0)], anyText):
		return withPrefilter(textmatch.NewPrefilter(p.pieces[1:], false), map1(p.matches))
	default:
		return map1(p.matches)
	}
}

// matchesSymbols goes back only to the latest %, which is enough and keeps it from taking
// exponential time.
func (p *likePattern) matchesSymbols(text string) bool {
	next, retry, retryText := 0, -1, ""
	for step := 0; text != ""; step++ {
		if step%4096 == 0 && p.env.stopped() != nil {
			return false
		}
		if next == retry { // directly after a %
			if next == len(p.symbols) {
				return true
			}
			if symbol := p.symbols[next]; symbol >= 0 {
				offset := strings.IndexRune(text, symbol)
				if offset < 0 {
					return false
				}
				text, retryText = text[offset:], text[offset:]
			}
		}
		r, size := utf8.DecodeRuneInString(text)
		switch more := next < len(p.symbols); {
		case more && p.symbols[next] == anyText:
			next++
			retry, retryText = next, text
		case more && (p.symbols[next] == r || p.symbols[next] == anyCharacter):
			next, text = next+1, text[size:]
		case retry < 0:
			return false
		default:
			_, size = utf8.DecodeRuneInString(retryText)
			retryText = retryText[size:]
			next, text = retry, retryText
		}
	}
	return !slices.ContainsFunc(p.symbols[next:], func(r rune) bool { return r != anyText })
}

var bindLike = withDefault(3, textValue(""), searching(bindLikeWithEscape))

func bindLikeWithEscape(c call) (Bound, error) {
	escape, err := c.constantText(2, "ESCAPE")
	if err != nil {
		return Bound{}, err
	}
	fold := func(text string) string { return text }
	if c.name == "ilike" {
		fold = strings.ToLower
	}
	compile := func(pattern string) (*likePattern, error) { return c.env.compileLike(fold(pattern), fold(escape)) }
	signature := takes(sql.Varchar, sql.Varchar, sql.Varchar)
	if c.args[1].Const == nil {
		return signature.tries(sql.Boolean, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			compiled := remembering(compile)
			return try2(func(text, pattern string) (bool, error) {
				p, err := compiled(pattern)
				return err == nil && p.matches(fold(text)), err
			})(a, args)
		})(c)
	}
	pattern, err := c.constantText(1, "pattern")
	if err != nil {
		return Bound{}, err
	}
	p, err := compile(pattern)
	if err != nil {
		return Bound{}, err
	}
	bound, err := signature.gives(sql.Boolean, p.buildKernel())(c)
	if bound.requiredLiterals = p.pieces; c.name == "ilike" {
		bound = lowerCase.applyBefore(bound)
	}
	return bound, err
}
