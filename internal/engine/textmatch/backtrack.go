package textmatch

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// The backtracker keeps no set of visited states. These limits bound its time and memory instead, and end the cycles
// of loops that match the empty string.
const (
	stepsPerByte  = 32
	maxStackDepth = 4096
)

type frameKind uint8

const (
	resumeNode     frameKind = iota // continue at node and offset
	restoreCapture                  // set the slot of node to offset
	shortenLoop                     // end the greedy loop at node before offset, and not before loopStart
)

type frame struct {
	kind              frameKind
	node              *node
	offset, loopStart int
}

// find stores in s.slots the leftmost-first match that starts at or after from. It returns false if there is none, or
// if s.stepsLeft becomes negative.
func (s *Searcher) find(text string, from int) bool {
	g := s.graph
	if s.regexp.isAnchored {
		return from == 0 && s.matchAt(text, 0)
	}
	for start := from; start <= len(text) && s.stepsLeft >= 0; start += getRuneSize(text, start) {
		if g.prefix != nil {
			skipped := g.prefix.Index(text[start:])
			if skipped < 0 {
				return false
			}
			start += skipped
		}
		// A FIRST set has all bytes beyond ASCII or none, so this stops at a rune boundary.
		for start < len(text) && !g.start.first.contains(uint(text[start])) {
			start++
		}
		if s.matchAt(text, start) {
			return true
		}
		if g.leadingClass != nil {
			start = g.leadingClass.skipMembers(text, start)
		}
	}
	return false
}

// matchAt searches depth first, in priority order, for a match that begins at start. FIRST sets prune the branches, so
// a pattern that one byte of lookahead makes deterministic pushes no frame.
func (s *Searcher) matchAt(text string, start int) bool {
	for i := range s.slots {
		s.slots[i] = -1
	}
	s.stack = s.stack[:0]
	for n, offset := s.graph.start, start; ; {
		if s.stepsLeft--; s.stepsLeft < 0 {
			return false
		}
		next, isViable := n.next, true
		switch n.op {
		case opMatch:
			s.slots[0], s.slots[1] = start, offset
			return true
		case opLiteral:
			isViable = offset < len(text) && text[offset] == n.literal[0] &&
				(len(n.literal) == 1 || strings.HasPrefix(text[offset:], n.literal))
			offset += len(n.literal)
		case opClass:
			size := 1
			if offset >= len(text) || text[offset] >= utf8.RuneSelf || !n.class.isMember[text[offset]] {
				size = n.class.matchRune(text, offset)
			}
			offset, isViable = offset+size, size > 0
		case opGreedyLoop:
			end := n.class.skipMembers(text, offset)
			if !n.isPossessive && end > offset {
				s.push(frame{shortenLoop, n, end, offset})
			}
			s.stepsLeft -= end - offset
			offset = end
		case opLazyLoop:
			offset = s.extendLazyLoop(n, text, offset)
			fallthrough
		case opBranch:
			if !next.first.containsAt(text, offset) {
				next = n.alternative
			} else if n.alternative.first.containsAt(text, offset) {
				s.push(frame{kind: resumeNode, node: n.alternative, offset: offset})
			}
		case opCapture:
			if len(s.stack) > 0 {
				s.push(frame{kind: restoreCapture, node: n, offset: s.slots[n.argument]})
			}
			s.slots[n.argument] = offset
		case opAssert:
			isViable = isAssertionTrue(syntax.EmptyOp(n.argument), text, offset)
		default:
			isViable = n.op == opJump
		}
		if n = next; !isViable {
			if n, offset = s.backtrack(text); n == nil {
				return false
			}
		}
	}
}

func (s *Searcher) push(f frame) {
	if len(s.stack) >= maxStackDepth {
		s.stepsLeft = -1
	}
	s.stack = append(s.stack, f)
}

// extendLazyLoop consumes the ASCII members of loop's class at which its successor cannot start.
func (s *Searcher) extendLazyLoop(loop *node, text string, offset int) int {
	end, first := offset, &loop.next.first
	for end < len(text) && text[end] < utf8.RuneSelf && loop.class.isMember[text[end]] &&
		!first.contains(uint(text[end])) {
		end++
	}
	s.stepsLeft -= end - offset
	return end
}

// backtrack returns the node and offset of the most recent untried choice, or nil.
func (s *Searcher) backtrack(text string) (*node, int) {
	for len(s.stack) > 0 {
		f := &s.stack[len(s.stack)-1]
		switch f.kind {
		case resumeNode:
			s.stack = s.stack[:len(s.stack)-1]
			return f.node, f.offset
		case restoreCapture:
			s.slots[f.node.argument] = f.offset
		case shortenLoop:
			for end, first := f.offset, &f.node.next.first; end > f.loopStart; {
				if end--; text[end] >= utf8.RuneSelf {
					_, size := utf8.DecodeLastRuneInString(text[f.loopStart : end+1])
					end -= size - 1
				}
				if first.contains(uint(text[end])) {
					f.offset = end
					return f.node.next, end
				}
			}
		}
		s.stack = s.stack[:len(s.stack)-1]
	}
	return nil, 0
}

// isAssertionTrue tests an empty-width assertion at offset. Assertions distinguish only ASCII runes, so bytes suffice.
func isAssertionTrue(assertion syntax.EmptyOp, text string, offset int) bool {
	switch assertion {
	case syntax.EmptyBeginText:
		return offset == 0
	case syntax.EmptyEndText:
		return offset == len(text)
	}
	before, after := endOfText, endOfText
	if offset > 0 {
		before = rune(text[offset-1])
	}
	if offset < len(text) {
		after = rune(text[offset])
	}
	return assertion&^syntax.EmptyOpContext(before, after) == 0
}
