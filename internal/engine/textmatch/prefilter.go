package textmatch

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// maxAlternatives bounds the literals of a prefilter, each of which takes one pass over a batch.
	maxAlternatives = 6
	// maxPrefilterBytes is the length at which a required literal is truncated.
	maxPrefilterBytes = 32
	// A prefilter is skipped for a batch if it accepts over three quarters of the first trialRowCount rows.
	trialRowCount = 64
)

// A Prefilter holds literals of which every match of a pattern contains at least one. A nil *Prefilter accepts every
// row.
type Prefilter struct {
	literals []*Literal
	// variants match the case variants whose UTF-8 length differs from the literal's, such as the Kelvin sign for k.
	// None is ASCII.
	variants []*Literal
	// bitCount is the number of significant bits in the least selective literal.
	bitCount int
}

// NewPrefilter returns the prefilter of a pattern whose matches contain all of required. With ignoresCase, it also
// accepts any text that contains them after conversion to lower or upper case.
func NewPrefilter(required []string, ignoresCase bool) (best *Prefilter) {
	for _, text := range required {
		var b prefilterBuilder
		b.addRunes([]rune(text), ignoresCase)
		best = chooseSelective(best, b.finish())
	}
	return best
}

// MarkCandidates sets isCandidate to false for rows of texts that cannot match, and to true for the others. isASCII
// states that all texts are known to be ASCII.
func (p *Prefilter) MarkCandidates(texts []string, isASCII bool, isCandidate []bool) {
	if p != nil && len(texts) > 2*trialRowCount {
		p.MarkCandidates(texts[:trialRowCount], isASCII, isCandidate[:trialRowCount])
		acceptedCount := 0
		for _, isAccepted := range isCandidate[:trialRowCount] {
			if isAccepted {
				acceptedCount++
			}
		}
		if 4*acceptedCount > 3*trialRowCount {
			p = nil
		}
	}
	if p == nil {
		for row := range isCandidate {
			isCandidate[row] = true
		}
		return
	}
	clear(isCandidate)
	literals := p.literals
	if !isASCII {
		literals = slices.Concat(literals, p.variants)
	}
	for _, literal := range literals {
		for row := range literal.Search(texts) {
			isCandidate[row] = true
		}
	}
}

func chooseSelective(x, y *Prefilter) *Prefilter {
	if x == nil || y != nil && y.bitCount-4*len(y.literals) > x.bitCount-4*len(x.literals) {
		return y
	}
	return x
}

// A maskedBytes is a byte sequence with the significant bits of each byte.
type maskedBytes struct{ value, mask []byte }

// widen clears the mask bits in which other, of the same length, differs. An empty m takes other's value.
func (m *maskedBytes) widen(other []byte) {
	if m.value == nil {
		m.value, m.mask = other, slices.Repeat([]byte{0xff}, len(other))
	}
	for i, c := range other {
		m.mask[i] &^= m.value[i] ^ c
	}
}

// A prefilterBuilder finds the most selective literal in a concatenation.
type prefilterBuilder struct {
	best     *Prefilter
	current  maskedBytes
	variants []rune // of current
}

func (b *prefilterBuilder) addBytes(m maskedBytes) {
	if len(b.current.value)+len(m.value) > maxPrefilterBytes {
		b.finish()
	}
	b.current.value, b.current.mask = append(b.current.value, m.value...), append(b.current.mask, m.mask...)
}

func (b *prefilterBuilder) addRunes(runes []rune, ignoresCase bool) {
	for _, r := range runes {
		if r == utf8.RuneError || !utf8.ValidRune(r) { // U+FFFD also matches any invalid byte.
			b.finish()
			continue
		}
		forms := []rune{r}
		if ignoresCase {
			forms = listCaseVariants(r)
		}
		var encoded maskedBytes
		size := utf8.RuneLen(slices.Min(forms))
		forms = slices.DeleteFunc(forms, func(form rune) bool {
			if utf8.RuneLen(form) == size {
				encoded.widen(utf8.AppendRune(nil, form))
			}
			return utf8.RuneLen(form) == size
		})
		b.addBytes(encoded)
		b.variants = append(b.variants, forms...)
	}
}

// listCaseVariants returns r and the runes that case folding or case conversion relates to it.
func listCaseVariants(r rune) []rune {
	// The Turkish dotted and dotless I convert to ASCII, but are outside its folding orbit.
	if turkish := []rune{'i', 'I', 'İ', 'ı'}; slices.Contains(turkish, r) {
		return turkish
	}
	variants := []rune{r}
	for next := unicode.SimpleFold(r); next != r; next = unicode.SimpleFold(next) {
		variants = append(variants, next)
	}
	return variants
}

// finish ends the current literal, and returns the best prefilter so far.
func (b *prefilterBuilder) finish() *Prefilter {
	p := &Prefilter{literals: []*Literal{newMaskedLiteral(string(b.current.value), string(b.current.mask))}}
	for _, mask := range b.current.mask {
		p.bitCount += max(2*bits.OnesCount8(mask)-8, 0)
	}
	byLeadByte := map[byte]maskedBytes{}
	for _, r := range b.variants {
		encoded := utf8.AppendRune(nil, r)
		merged := byLeadByte[encoded[0]]
		merged.widen(encoded)
		byLeadByte[encoded[0]] = merged
	}
	for _, merged := range byLeadByte {
		p.variants = append(p.variants, newMaskedLiteral(string(merged.value), string(merged.mask)))
	}
	if p.bitCount > 0 {
		b.best = chooseSelective(b.best, p)
	}
	b.current, b.variants = maskedBytes{}, nil
	return b.best
}

// addTree appends what every match of a simplified syntax tree contains.
func (b *prefilterBuilder) addTree(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpLiteral:
		b.addRunes(tree.Rune, tree.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		b.addClass(tree.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range tree.Sub {
			b.addTree(sub)
		}
	case syntax.OpPlus:
		// The first repetition follows what precedes it. For a class, the last one also precedes what follows.
		b.addTree(tree.Sub[0])
		if b.finish(); tree.Sub[0].Op == syntax.OpCharClass {
			b.addTree(tree.Sub[0])
		}
	case syntax.OpAlternate:
		b.best = chooseSelective(b.finish(), buildUnion(tree.Sub))
	default:
		b.finish()
	}
}

func (b *prefilterBuilder) addClass(ranges []rune) {
	if len(ranges) == 0 || ranges[len(ranges)-1] >= utf8.RuneSelf {
		b.finish()
		return
	}
	var members maskedBytes
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			members.widen([]byte{byte(r)})
		}
	}
	b.addBytes(members)
}

// buildUnion returns the prefilter of an alternation, or nil if a branch has none or there are too many literals.
func buildUnion(branches []*syntax.Regexp) *Prefilter {
	union := &Prefilter{bitCount: 8 * maxPrefilterBytes}
	for _, branch := range branches {
		var b prefilterBuilder
		b.addTree(branch)
		p := b.finish()
		if p == nil || len(union.literals)+len(p.literals) > maxAlternatives {
			return nil
		}
		union.literals, union.variants = append(union.literals, p.literals...), append(union.variants, p.variants...)
		union.bitCount = min(union.bitCount, p.bitCount)
	}
	return union
}

func appendRequiredLiterals(literals []string, tree *syntax.Regexp) []string {
	switch {
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		return append(literals, string(tree.Rune))
	case tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus:
		for _, sub := range tree.Sub {
			literals = appendRequiredLiterals(literals, sub)
		}
	}
	return literals
}
