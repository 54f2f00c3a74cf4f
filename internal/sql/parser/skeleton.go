package parser

import (
	"fmt"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A mark is one piece of a skeleton: a hole, an operator or glue. Its text is always a constant of
// this package. The rest is what the user wrote, which sqlparser never sees.
type mark struct {
	text      string
	pos       sql.Pos
	glue      bool // stands for nothing in our tree
	negated   bool
	symmetric bool // of BETWEEN
	op        sql.Op
	call      string   // the function that an operator stands for
	node      sql.Node // what fills a hole, or an operator's node that lacks only its operands
}

// The holes. They are filled in the order in which they were laid out.
const (
	valueHole = "1"
	tableHole = "t"
)

// A skeleton is a whole statement as sqlparser sees it: the UNION of all its SELECT blocks,
// ordered by the expressions that stand in forms and clauses which its grammar lacks.
type skeleton struct {
	open    []mark // of the blocks and expressions still being read
	blocks  []mark
	asides  []mark
	selects []*sql.Select // one for each block
	aside   int           // the number of expressions in asides
	text    []byte
}

// A pending stands in the tree for an expression of asides until sqlparser has read it.
type pending struct{ sql.Output }

func (s *skeleton) emptied() skeleton {
	return skeleton{open: s.open[:0], blocks: s.blocks[:0], asides: s.asides[:0], selects: s.selects[:0], text: s.text[:0]}
}

func (s *skeleton) lay(m mark) { s.open = append(s.open, m) }

func (s *skeleton) glue(text string) { s.lay(mark{text: text, glue: true}) }

// closeBlock moves the marks from start on into a block that will fill sel.
func (s *skeleton) closeBlock(start int, sel *sql.Select) {
	if len(s.selects) > 0 {
		s.blocks = append(s.blocks, mark{text: " union ", glue: true})
	}
	s.blocks = append(s.blocks, s.open[start:]...)
	s.selects = append(s.selects, sel)
	s.open = s.open[:start]
}

// closeAside takes the marks from start on, and returns the expression that stands for them.
func (s *skeleton) closeAside(start int) sql.Expr {
	marks := s.open[start:]
	s.open = s.open[:start]
	if len(marks) == 1 {
		return marks[0].node.(sql.Expr)
	}
	separator := ","
	if s.aside == 0 {
		separator = " order by "
	}
	s.asides = append(append(s.asides, mark{text: separator, glue: true}), marks...)
	s.aside++
	return &pending{sql.Output{Pos: marks[0].pos, Index: s.aside - 1}}
}

// fill has sqlparser read the skeleton, and completes the tree under root with what it found.
func (s *skeleton) fill(root sql.Node, dialect sql.Dialect) (sql.Node, error) {
	if len(s.selects) == 0 {
		s.blocks = append(s.blocks, mark{text: "select *", glue: true})
	}
	s.blocks = append(s.blocks, s.asides...)
	for i := range s.blocks {
		s.text = append(s.text, s.blocks[i].text...)
	}
	statement, err := parseSkeleton(s.text)
	if err != nil {
		return nil, sql.Errorf(sql.CodeSyntax, s.positionOf(err),
			"these operators cannot follow one another; add parentheses, or the AND of a BETWEEN")
	}
	l := lifter{dialect: dialect, marks: s.blocks}
	l.statement(statement, s.selects)
	if l.Err == nil {
		root = l.replacePlaceholders(root, 0)
	}
	return root, l.Err
}

// positionOf maps the place where sqlparser stopped, just past a token, to the user's text.
// Only its message holds that place.
func (s *skeleton) positionOf(fault error) (at sql.Pos) {
	var offset int
	if _, err := fmt.Sscanf(fault.Error(), "syntax error at position %d", &offset); err != nil {
		return at
	}
	for _, m := range s.blocks {
		if m.pos.Line > 0 {
			at = m.pos
		}
		if offset -= len(m.text); offset <= 1 {
			break
		}
	}
	return at
}
