package scalar

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/textmatch"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// getConstantPattern returns the second argument if it is a constant string that is not NULL.
func (c call) getConstantPattern() (value string, ok bool) {
	if len(c.args) < 2 {
		return "", false
	}
	value, err := c.constantText(1, "argument")
	return value, err == nil && c.args[1].Type.Kind == sql.Varchar
}

// bindPredicate binds a test of a text against a substring, which every text that passes contains.
func bindPredicate(test func(text, substring string) bool) binder {
	return func(c call) (Bound, error) {
		bound, err := twoTexts.gives(sql.Boolean, map2(test))(c)
		if substring, ok := c.getConstantPattern(); ok {
			bound.requiredLiterals = []string{substring}
		}
		return bound, err
	}
}

// BindEquality returns text = constant as a function, so that Fuse applies to it.
func BindEquality(constant Arg) (Bound, error) {
	isEqual := func(x, y string) bool { return x == y }
	return bindPredicate(isEqual)(call{name: "=", args: []Arg{{Type: constant.Type}, constant}})
}

func bindContains(c call) (Bound, error) {
	bound, err := bindPredicate(strings.Contains)(c)
	if bound.requiredLiterals != nil {
		bound.Kernel = newContainsKernel(textmatch.NewLiteral(bound.requiredLiterals[0]))
	}
	return bound, err
}

func newContainsKernel(literal *textmatch.Literal) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		out := vector.Zeros[bool](a, args[0].Len())
		for row := range literal.Search(vector.Values[string](args[0])) {
			out[row] = true
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

func bindPosition(c call) (Bound, error) {
	substring, isConstant := c.getConstantPattern()
	if !isConstant {
		return twoTexts.gives(sql.BigInt, map2(position))(c)
	}
	literal := textmatch.NewLiteral(substring)
	return twoTexts.gives(sql.BigInt, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts, out := vector.Values[string](args[0]), vector.Zeros[int64](a, args[0].Len())
		for row, offset := range literal.Search(texts) {
			if out[row] = int64(offset) + 1; !args[0].IsASCII {
				out[row] = characterCount(texts[row][:offset]) + 1
			}
		}
		return untypedVector(out, args[0].Nulls), nil
	})(c)
}

// withPrefilter runs a strict predicate only on the rows of its first argument that prefilter accepts, and gives false
// for the others. Its other arguments must be constants.
func withPrefilter(prefilter *textmatch.Prefilter, predicate Kernel) Kernel {
	if prefilter == nil {
		return predicate
	}
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		out := vector.Alloc[bool](a, args[0].Len())
		prefilter.MarkCandidates(vector.Values[string](args[0]), args[0].IsASCII, out)
		if !slices.Contains(out, false) {
			return predicate(a, args)
		}
		if rows := vector.Where(a, out, true); len(rows) > 0 {
			candidates := vector.SliceAll(args, 0, len(rows))
			candidates[0] = args[0].Take(a, rows)
			v, err := predicate(a, candidates)
			if err != nil {
				return v, err
			}
			for i, isMatch := range vector.Values[bool](v) {
				out[rows[i]] = isMatch
			}
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

// applyBefore returns predicate as a function of the text before conversion. That converts only the rows that a
// case-insensitive search accepts.
func (m *caseMapping) applyBefore(predicate Bound) Bound {
	kernel, prefilter := predicate.Kernel, textmatch.NewPrefilter(predicate.requiredLiterals, true)
	predicate.requiredLiterals = nil
	predicate.Kernel = withPrefilter(prefilter, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return kernel(a, append([]vector.Vector{m.convertAll(a, a, args[0])}, args[1:]...))
	})
	return predicate
}
