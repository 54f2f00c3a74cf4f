package sql

// The limits of one statement. Past any of them it is refused with CodeTooLarge.
const (
	// MaxBytes bounds the text that is read or written.
	MaxBytes = 1 << 20
	// MaxNesting bounds parentheses, brackets and CASE expressions inside one another.
	MaxNesting = 128
	// MaxDepth bounds the tree's depth, with each CTE and alias counted where it is used.
	// Chains of AND and of OR are balanced, so their length hardly counts.
	MaxDepth = 1000
	// MaxNodes bounds the tree's size, with each star, CTE and alias counted where it is used.
	MaxNodes = 500_000
	// MaxColumns bounds a select list.
	MaxColumns = 4096
	// MaxGroupingSets bounds what ROLLUP, CUBE and GROUPING SETS expand to.
	MaxGroupingSets = 1024
	// MaxSteps bounds the names and nodes that Resolve compares, since each use may be compared with each declaration.
	MaxSteps = 30_000_000
)

// A FirstError keeps the first fault of a pass, which then winds down without checks at each step.
type FirstError struct{ Err error }

// Failf records an error unless one is recorded already.
func (f *FirstError) Failf(code Code, at Pos, format string, args ...any) {
	if f.Err == nil {
		f.Err = Errorf(code, at, format, args...)
	}
}

// FailTooDeep records that the tree exceeds MaxDepth.
func (f *FirstError) FailTooDeep(at Pos) {
	f.Failf(CodeTooLarge, at, "the query is more than %d operations deep; split it into simpler ones", MaxDepth)
}

// FailTooLarge records that the tree exceeds MaxNodes.
func (f *FirstError) FailTooLarge(at Pos) {
	f.Failf(CodeTooLarge, at,
		"the query has more than %d parts once its stars, aliases and CTEs are written out; split it into simpler ones",
		MaxNodes)
}

// A NodeBudget bounds what a pass adds to a tree.
type NodeBudget struct {
	FirstError
	NodeCount int
}

// Grow accounts for added nodes, and reports whether the pass may go on.
func (c *NodeBudget) Grow(at Pos, nodes int) bool {
	if c.NodeCount += nodes; c.NodeCount > MaxNodes {
		c.FailTooLarge(at)
	}
	return c.Err == nil
}

// Duplicate copies e for use in a second place.
func (c *NodeBudget) Duplicate(e Expr) Expr {
	if c.Err != nil || !c.Grow(e.Position(), MeasureTree(e).Nodes) {
		return &Literal{}
	}
	return Clone(e)
}

// An TreeSize is the size of a tree with its CTEs written out at each use.
type TreeSize struct{ Nodes, Depth int }

// A ruler measures resolved trees, each CTE once.
type ruler map[*CTE]TreeSize

// MeasureTree returns the size of the resolved tree n.
func MeasureTree(n Node) TreeSize { return ruler{}.measure(n) }

func (r ruler) measure(n Node) TreeSize {
	var total TreeSize
	if ref, ok := n.(*TableRef); ok {
		total = r[ref.CTE]
	}
	MapChildren(n, func(child Node) Node {
		size := r.measure(child)
		if cte, ok := child.(*CTE); ok {
			r[cte] = size
		}
		total = TreeSize{min(total.Nodes+size.Nodes, MaxNodes), max(total.Depth, size.Depth)}
		return child
	})
	return TreeSize{total.Nodes + 1, total.Depth + 1}
}
