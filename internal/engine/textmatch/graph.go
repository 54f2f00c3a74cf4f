package textmatch

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A graph is a program prepared for backtracking. It has one node for each instruction, at the same index.
type graph struct {
	nodes []node
	start *node
	// prefix starts every match, and is nil if there is no such literal.
	prefix *Literal
	// leadingClass is set if the pattern starts with a greedy loop over it. A failure at one offset then implies a
	// failure at each later offset in the same run of that class.
	leadingClass *runeClass
}

type opcode uint8

const (
	opFail opcode = iota
	opMatch
	opJump
	opLiteral
	opClass
	opGreedyLoop // zero or more runes of class, then next
	opLazyLoop   // next, or else alternative, which consumes one rune of class and returns
	opBranch     // next, or else alternative
	opCapture
	opAssert
)

type node struct {
	op                opcode
	next, alternative *node
	class             *runeClass
	literal           string
	argument          int // the slot of opCapture, or the syntax.EmptyOp of opAssert
	// first is the FIRST set: a superset of the bytes at which this node can succeed.
	first byteSet
	// isPossessive marks a greedy loop whose successor cannot start inside it, so that it needs no backtracking.
	isPossessive bool
}

// A byteSet has a bit for each byte value, and one for endSymbol.
type byteSet [5]uint64

const endSymbol = 256

func (s *byteSet) add(symbol uint)           { s[symbol/64] |= 1 << (symbol % 64) }
func (s *byteSet) contains(symbol uint) bool { return s[symbol/64]>>(symbol%64)&1 != 0 }

func (s *byteSet) addAll(other *byteSet) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s *byteSet) intersects(other *byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// containsAt tests the byte of text at offset, or endSymbol at its end.
func (s *byteSet) containsAt(text string, offset int) bool {
	if offset < len(text) {
		return s.contains(uint(text[offset]))
	}
	return s.contains(endSymbol)
}

// A runeClass is the set of runes that one instruction consumes.
type runeClass struct {
	// isMember is indexed by byte. Beyond ASCII it is true only if every such rune is a member.
	isMember [256]bool
	// partial is the instruction if only some runes beyond ASCII are members, and nil otherwise.
	partial *syntax.Inst
	// excluded is the only byte that is not a member, or -1.
	excluded int
	first    byteSet
}

func buildRuneClass(inst *syntax.Inst) *runeClass {
	c, ranges := &runeClass{excluded: -1}, inst.Rune
	if len(ranges) == 1 && syntax.Flags(inst.Arg)&syntax.FoldCase != 0 {
		ranges = []rune{slices.Max(listCaseVariants(ranges[0]))}
	}
	last := len(ranges) - 1
	hasAll := last > 0 && ranges[last-1] <= utf8.RuneSelf && ranges[last] == unicode.MaxRune
	if !hasAll && last >= 0 && ranges[last] >= utf8.RuneSelf {
		c.partial = inst
	}
	for b := range c.isMember {
		c.isMember[b] = b < utf8.RuneSelf && inst.MatchRune(rune(b)) || b >= utf8.RuneSelf && hasAll
		if c.isMember[b] || b >= utf8.RuneSelf && c.partial != nil {
			c.first.add(uint(b))
		}
	}
	if b := slices.Index(c.isMember[:], false); b >= 0 && !slices.Contains(c.isMember[b+1:], false) {
		c.excluded = b
	}
	return c
}

// matchRune returns the byte length of the rune at offset if it is a member, and otherwise 0.
func (c *runeClass) matchRune(text string, offset int) int {
	if offset >= len(text) {
		return 0
	}
	r, size := utf8.DecodeRuneInString(text[offset:])
	if c.isMember[text[offset]] || r >= utf8.RuneSelf && c.partial != nil && c.partial.MatchRune(r) {
		return size
	}
	return 0
}

// skipMembers returns the offset of the first rune from offset on that is not a member.
func (c *runeClass) skipMembers(text string, offset int) int {
	if c.excluded >= 0 {
		if skipped := strings.IndexByte(text[offset:], byte(c.excluded)); skipped >= 0 {
			return offset + skipped
		}
		return len(text)
	}
	for {
		for offset < len(text) && c.isMember[text[offset]] {
			offset++
		}
		if c.partial == nil {
			return offset
		}
		size := c.matchRune(text, offset)
		if size == 0 {
			return offset
		}
		offset += size
	}
}

func buildGraph(program *syntax.Prog) *graph {
	g := &graph{nodes: make([]node, len(program.Inst))}
	classes := map[*syntax.Inst]*runeClass{}
	for pc := range program.Inst {
		if inst := &program.Inst[pc]; consumesRune(inst) {
			classes[inst] = buildRuneClass(inst)
		}
	}
	for pc := range g.nodes {
		g.buildNode(program, uint32(pc), classes)
		g.nodes[pc].first = computeFirstSet(program, uint32(pc), classes)
	}
	for pc := range g.nodes {
		n := &g.nodes[pc]
		n.isPossessive = n.op == opGreedyLoop && !n.class.first.intersects(&n.next.first)
	}
	g.start = &g.nodes[program.Start]
	leading := g.start
	for leading.op == opCapture || leading.op == opJump {
		leading = leading.next
	}
	switch {
	case leading.op == opLiteral:
		g.prefix = NewLiteral(leading.literal)
	case leading.op == opGreedyLoop,
		leading.op == opClass && leading.next.op == opGreedyLoop && leading.next.class == leading.class:
		g.leadingClass = leading.class
	}
	return g
}

func (g *graph) buildNode(program *syntax.Prog, pc uint32, classes map[*syntax.Inst]*runeClass) {
	n, inst := &g.nodes[pc], &program.Inst[pc]
	n.next, n.argument = &g.nodes[inst.Out], int(inst.Arg)
	switch inst.Op {
	case syntax.InstFail:
		n.op = opFail
	case syntax.InstMatch:
		n.op = opMatch
	case syntax.InstNop:
		n.op = opJump
	case syntax.InstCapture:
		n.op = opCapture
	case syntax.InstEmptyWidth:
		n.op = opAssert
	case syntax.InstAlt, syntax.InstAltMatch:
		n.op, n.alternative = opBranch, &g.nodes[inst.Arg]
		if body := &program.Inst[inst.Out]; consumesRune(body) && body.Out == pc {
			n.op, n.class, n.next = opGreedyLoop, classes[body], n.alternative
		} else if body := &program.Inst[inst.Arg]; consumesRune(body) && body.Out == pc {
			n.op, n.class = opLazyLoop, classes[body]
		}
	default:
		n.op, n.class = opClass, classes[inst]
		// U+FFFD also matches any invalid byte, so it cannot be compared as bytes.
		for inst.Op == syntax.InstRune1 && inst.Rune[0] != utf8.RuneError && utf8.ValidRune(inst.Rune[0]) &&
			len(n.literal) < maxPrefilterBytes {
			n.op, n.literal, n.next = opLiteral, n.literal+string(inst.Rune[0]), &g.nodes[inst.Out]
			inst = &program.Inst[inst.Out]
		}
	}
}

func computeFirstSet(program *syntax.Prog, pc uint32, classes map[*syntax.Inst]*runeClass) (first byteSet) {
	visitClosure(program, []uint32{pc}, func(inst *syntax.Inst) bool {
		switch {
		case inst.Op == syntax.InstMatch:
			first = byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0), 1}
		case consumesRune(inst):
			first.addAll(&classes[inst].first)
		case inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&syntax.EmptyEndText != 0:
			first.add(endSymbol)
			return false
		}
		return true
	})
	return first
}
