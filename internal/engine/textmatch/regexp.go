package textmatch

import (
	"regexp/syntax"
	"sync"
	"unicode/utf8"
)

// maxInstructions bounds a program, since its analysis takes quadratic time.
const maxInstructions = 2000

// A Regexp is a compiled regular expression. Goroutines may share it; each searches with its own Searcher.
type Regexp struct {
	// Prefilter is nil if the pattern requires no literal.
	Prefilter *Prefilter
	// RequiredLiterals lists case-sensitive strings that every match contains. It is not nil.
	RequiredLiterals []string

	program     *syntax.Prog
	isAnchored  bool // every match starts at offset 0
	slotCount   int  // 2 for the match and 2 for each group
	getAlphabet func() *alphabet
	getGraph    func() *graph
	searchers   sync.Pool
}

// Compile compiles a pattern in the syntax of package regexp. It returns nil if the pattern is invalid or too large.
func Compile(pattern string) *Regexp {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	slotCount := 2 * (tree.MaxCap() + 1)
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	if err != nil || len(program.Inst) > maxInstructions {
		return nil
	}
	var literals prefilterBuilder
	literals.addTree(tree)
	return &Regexp{
		Prefilter: literals.finish(), RequiredLiterals: appendRequiredLiterals([]string{}, tree),
		program: program, slotCount: slotCount,
		isAnchored:  program.StartCond()&syntax.EmptyBeginText != 0,
		getAlphabet: sync.OnceValue(func() *alphabet { return buildAlphabet(program) }),
		getGraph:    sync.OnceValue(func() *graph { return buildGraph(program) }),
	}
}

// A Searcher holds one goroutine's DFA states and backtracking stack.
type Searcher struct {
	regexp *Regexp
	dfa    *dfa

	graph     *graph
	slots     []int
	stack     []frame
	stepsLeft int
}

// AcquireSearcher returns a Searcher, which the caller releases.
func (r *Regexp) AcquireSearcher() *Searcher {
	if s, ok := r.searchers.Get().(*Searcher); ok {
		return s
	}
	return &Searcher{regexp: r, slots: make([]int, r.slotCount)}
}

// Release makes s and its DFA states available for reuse.
func (s *Searcher) Release() { s.regexp.searchers.Put(s) }

// Match reports whether text contains a match. ok is false if the DFA would exceed its memory limit.
func (s *Searcher) Match(text string) (isMatch, ok bool) {
	if s.dfa == nil {
		symbols := s.regexp.getAlphabet()
		if symbols == nil {
			return false, false
		}
		s.dfa = newDFA(s.regexp, symbols)
	}
	return s.dfa.match(text)
}

// AppendMatches appends the concatenated result of regexp's FindAllStringSubmatchIndex(text, limit) to offsets. ok is
// false if backtracking would take more than linear time.
func (s *Searcher) AppendMatches(offsets []int, text string, limit int) (_ []int, ok bool) {
	if s.graph == nil {
		s.graph = s.regexp.getGraph()
	}
	s.stepsLeft = stepsPerByte * (len(text) + 4)
	initial := offsets
	for from, previousEnd := 0, -1; limit > 0 && from <= len(text) && s.find(text, from); {
		start, end := s.slots[0], s.slots[1]
		if end > from || start != previousEnd { // An empty match directly after another match is skipped.
			offsets = append(offsets, s.slots...)
			limit--
		}
		if previousEnd = end; end > from {
			from = end
		} else {
			from += getRuneSize(text, from)
		}
	}
	if s.stepsLeft < 0 {
		isMatch, ok := s.Match(text)
		return initial, ok && !isMatch
	}
	return offsets, true
}

// getRuneSize returns the byte length of the rune at offset, and 1 at the end of text.
func getRuneSize(text string, offset int) int {
	_, size := utf8.DecodeRuneInString(text[offset:])
	return max(size, 1)
}

func consumesRune(inst *syntax.Inst) bool {
	return inst.Op == syntax.InstRune || inst.Op == syntax.InstRune1 || inst.Op == syntax.InstRuneAny ||
		inst.Op == syntax.InstRuneAnyNotNL
}

// visitClosure calls visit once for each instruction that the instructions in stack reach without consuming a rune.
// It follows an empty-width assertion only if visit returns true for it.
func visitClosure(program *syntax.Prog, stack []uint32, visit func(*syntax.Inst) bool) {
	isVisited := make([]bool, len(program.Inst))
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; isVisited[pc] {
			continue
		}
		isVisited[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		default:
			if visit(inst) && inst.Op == syntax.InstEmptyWidth {
				stack = append(stack, inst.Out)
			}
		}
	}
}
