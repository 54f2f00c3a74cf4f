package ranker

import (
	"fmt"
	"strconv"
	"strings"
)

// A Tree is a regression tree. A leaf has no children.
type Tree struct {
	// Value is a leaf's output, or the bound below which an input goes to Left.
	Value       float32
	InputIndex  int
	Left, Right *Tree
}

// Evaluate returns the output of the leaf that inputs reach. An input that is absent counts as 0.
func (t *Tree) Evaluate(inputs []float32) float64 {
	for t.Left != nil {
		var input float32
		if t.InputIndex < len(inputs) {
			input = inputs[t.InputIndex]
		}
		if input < t.Value {
			t = t.Left
		} else {
			t = t.Right
		}
	}
	return float64(t.Value)
}

// String returns the nodes in preorder, separated by spaces: "index<bound" for a split, and a number for a leaf.
func (t *Tree) String() string {
	if t.Left == nil {
		return strconv.FormatFloat(float64(t.Value), 'f', 3, 32)
	}
	return fmt.Sprintf("%d<%g %s %s", t.InputIndex, t.Value, t.Left, t.Right)
}

// parseTree reads one tree of [Tree.String] from the start of text, and returns the text after it.
func parseTree(text string) (tree *Tree, rest string, err error) {
	node, rest, _ := strings.Cut(text, " ")
	indexText, valueText, isSplit := strings.Cut(node, "<")
	if !isSplit {
		valueText = node
	}
	value, err := strconv.ParseFloat(valueText, 32)
	if tree = (&Tree{Value: float32(value)}); err != nil || !isSplit {
		return tree, rest, err
	}
	index, err := strconv.ParseUint(indexText, 10, 16)
	if tree.InputIndex = int(index); err == nil {
		tree.Left, rest, err = parseTree(rest)
	}
	if err == nil {
		tree.Right, rest, err = parseTree(rest)
	}
	return tree, rest, err
}

// A Forest is a sum of trees.
type Forest []*Tree

// Evaluate returns the sum of the trees' outputs.
func (f Forest) Evaluate(inputs []float32) (sum float64) {
	for _, tree := range f {
		sum += tree.Evaluate(inputs)
	}
	return sum
}
