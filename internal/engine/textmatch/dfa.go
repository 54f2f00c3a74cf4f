package textmatch

import (
	"encoding/binary"
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// maxDFABytes bounds the states and transitions of one Searcher.
	maxDFABytes = 256 << 10
	// maxAlphabetSteps bounds the product of a program's instructions and rune intervals.
	maxAlphabetSteps = 1 << 20
	// endOfText is the rune of class 0, as in syntax.EmptyOpContext.
	endOfText rune = -1
)

// An alphabet partitions runes into equivalence classes, whose members no instruction distinguishes.
type alphabet struct {
	smallClasses [0x800]uint8 // by rune, for those of 1 or 2 bytes
	starts       []rune       // of each interval, ascending
	classes      []uint8      // of each interval
	examples     []rune       // one rune of each class
}

// buildAlphabet returns nil if program has too many intervals or classes.
func buildAlphabet(program *syntax.Prog) *alphabet {
	// The initial boundaries are those of the line and word assertions.
	starts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for i := range program.Inst {
		ranges := program.Inst[i].Rune
		if len(ranges) == 1 {
			for _, r := range listCaseVariants(ranges[0]) {
				starts = append(starts, r, r+1)
			}
			continue
		}
		for bounds := range slices.Chunk(ranges, 2) {
			starts = append(starts, bounds[0], bounds[1]+1)
		}
		if len(starts) > maxAlphabetSteps {
			return nil
		}
	}
	slices.Sort(starts)
	a := &alphabet{starts: slices.Compact(starts), examples: []rune{endOfText}}
	if len(a.starts)*len(program.Inst) > maxAlphabetSteps {
		return nil
	}
	bySignature := map[string]uint8{}
	var signature []byte
	for _, r := range a.starts {
		signature = append(signature[:0], byte(reduceContext(r)))
		for pc := range program.Inst {
			if inst := &program.Inst[pc]; consumesRune(inst) && inst.MatchRune(r) {
				signature = binary.AppendUvarint(signature, uint64(pc))
			}
		}
		class, exists := bySignature[string(signature)]
		if !exists {
			if len(a.examples) > math.MaxUint8 {
				return nil
			}
			class, a.examples = uint8(len(a.examples)), append(a.examples, r)
			bySignature[string(signature)] = class
		}
		a.classes = append(a.classes, class)
	}
	interval := 0
	for r := range a.smallClasses {
		if interval+1 < len(a.starts) && a.starts[interval+1] == rune(r) {
			interval++
		}
		a.smallClasses[r] = a.classes[interval]
	}
	return a
}

// reduceContext maps the runes that assertions treat alike to one of them.
func reduceContext(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	default:
		return ' '
	}
}

func (a *alphabet) getClass(r rune) uint8 {
	if int(r) < len(a.smallClasses) {
		return a.smallClasses[r]
	}
	interval, isStart := slices.BinarySearch(a.starts, r)
	if !isStart {
		interval--
	}
	return a.classes[interval]
}

// A transition is the offset of the target state's row in the table, which is positive, or one of these values.
const (
	notComputed int32 = -iota
	accepted
	rejected
	overLimit
)

// A dfa is a deterministic automaton whose states are built by subset construction when a text first reaches them.
type dfa struct {
	regexp      *Regexp
	alphabet    *alphabet
	transitions []int32 // a row for each state and a column for each class. Row 0 is unused, and row 1 is the start.
	states      []dfaState
	rowsByKey   map[string]int32
	byteCount   int
}

// A dfaState is the NFA's threads after a rune, before the epsilon closure, which depends on the next rune too.
type dfaState struct {
	pcs      []uint32
	previous rune
}

func newDFA(r *Regexp, symbols *alphabet) *dfa {
	return &dfa{
		regexp: r, alphabet: symbols, rowsByKey: map[string]int32{},
		transitions: make([]int32, 2*len(symbols.examples)), states: []dfaState{{}, {previous: endOfText}},
	}
}

func (d *dfa) match(text string) (isMatch, ok bool) {
	row := int32(len(d.alphabet.examples))
	for offset := 0; row > 0; {
		row, offset = d.followASCII(text, row, offset)
		class := uint8(0)
		if offset < len(text) {
			r, size := utf8.DecodeRuneInString(text[offset:])
			class, offset = d.alphabet.getClass(r), offset+size
		}
		index := int(row) + int(class)
		if d.transitions[index] == notComputed {
			target := d.computeTransition(d.states[int(row)/len(d.alphabet.examples)], d.alphabet.examples[class])
			d.transitions[index] = target
		}
		row = d.transitions[index]
	}
	return row == accepted, row != overLimit
}

// followASCII advances from offset while the bytes are ASCII and their transitions lead to existing states.
func (d *dfa) followASCII(text string, row int32, offset int) (int32, int) {
	transitions, classes := d.transitions, &d.alphabet.smallClasses
	for ; offset < len(text) && text[offset] < utf8.RuneSelf; offset++ {
		next := transitions[uint32(row)+uint32(classes[text[offset]])]
		if next <= 0 {
			break
		}
		row = next
	}
	return row, offset
}

func (d *dfa) computeTransition(from dfaState, r rune) int32 {
	program, context := d.regexp.program, syntax.EmptyOpContext(from.previous, r)
	to, isMatch := dfaState{previous: reduceContext(r)}, false
	visitClosure(program, append(slices.Clone(from.pcs), uint32(program.Start)), func(inst *syntax.Inst) bool {
		isMatch = isMatch || inst.Op == syntax.InstMatch
		if consumesRune(inst) && r != endOfText && inst.MatchRune(r) {
			to.pcs = append(to.pcs, inst.Out)
		}
		return syntax.EmptyOp(inst.Arg)&^context == 0
	})
	switch {
	case isMatch:
		return accepted
	case r == endOfText || len(to.pcs) == 0 && d.regexp.isAnchored:
		return rejected
	}
	slices.Sort(to.pcs)
	to.pcs = slices.Compact(to.pcs)
	key := []byte{byte(to.previous)}
	for _, pc := range to.pcs {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if row, exists := d.rowsByKey[string(key)]; exists {
		return row
	}
	const stateOverheadBytes = 80
	classCount, row := len(d.alphabet.examples), int32(len(d.transitions))
	if d.byteCount += stateOverheadBytes + len(key) + 4*(cap(to.pcs)+classCount); d.byteCount > maxDFABytes {
		return overLimit
	}
	d.rowsByKey[string(key)], d.states = row, append(d.states, to)
	d.transitions = append(d.transitions, make([]int32, classCount)...)
	return row
}
