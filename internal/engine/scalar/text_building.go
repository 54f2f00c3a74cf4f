package scalar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/engine/textmatch"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// textBuildingBinders holds the functions that join, pad or fill in texts.
var textBuildingBinders = map[string]binder{
	"chr":       takes(sql.BigInt).tries(sql.Varchar, try1(character)),
	"concat":    overloads(bindListConcat, joining(concatenate)),
	"concat_ws": joining(concatenateWithSeparator),
	"format":    braceSyntax.bind,
	"lpad":      padding(true),
	"printf":    percentSyntax.bind,
	"repeat":    textAndInt.tries(sql.Varchar, repeat),
	"replace":   searching(bindReplace),
	"rpad":      padding(false),
}

var threeTexts = takes(sql.Varchar, sql.Varchar, sql.Varchar)

func character(code int64) (string, error) {
	if !fitsInt32(code) || !utf8.ValidRune(rune(code)) {
		return "", fmt.Errorf("%d is not the code point of a character", code)
	}
	return string(rune(code)), nil
}

func bindConcatOperator(c call) (Bound, error) {
	x, y := c.args[0].Type, c.args[1].Type
	bind := joining(concatenate)
	switch {
	case x.Kind == sql.List || y.Kind == sql.List:
		bind = bindListConcat
	case x.Kind == sql.Blob && y.Kind == sql.Blob:
		bind = takes(sql.Blob, sql.Blob).tries(sql.Blob, concatenate)
	}
	bound, err := bind(c)
	kernel := bound.Kernel
	bound.Strict = true
	bound.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		v, err := kernel(a, args)
		v.Nulls = vector.AnyNull(a, args)
		return v, err
	}
	if bound.isConcatenation = bound.Result.Kind == sql.Varchar; bound.isConcatenation {
		// The kernel takes any number of operands, so a chain copies each of them once.
		flattened := bound
		bound.fuse = func(outer Bound) (Bound, bool) { return flattened, outer.isConcatenation }
	}
	return bound, err
}

// joining binds a function that takes values of any type as text, and does not give NULL for NULL.
func joining(kernel Kernel) binder {
	return func(c call) (Bound, error) {
		text := sql.TypeOf(sql.Varchar)
		return Bound{Params: slices.Repeat([]sql.Type{text}, len(c.args)), Result: text, Kernel: kernel}, nil
	}
}

func concatenate(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	return joinTexts(a, nil, nil, args)
}

func concatenateWithSeparator(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	return joinTexts(a, vector.Values[string](args[0]), args[0].Nulls, args[1:])
}

// joinTexts joins the operands that are not NULL, in each row that nulls does not mark. separators may be nil.
func joinTexts(a *vector.Arena, separators []string, nulls []bool, operands []vector.Vector) (vector.Vector, error) {
	columns, rowCount, limit := make([][]string, len(operands)), len(separators), a.GetBuildLimit()
	for i, operand := range operands {
		columns[i], rowCount = vector.Values[string](operand), operand.Len()
	}
	return buildTexts(a, rowCount, nulls, func(b []byte, row int) ([]byte, error) {
		separator := ""
		for i, texts := range columns {
			if isNull := operands[i].Nulls; isNull != nil && isNull[row] {
				continue
			}
			if len(b)+len(separator)+len(texts[row]) > limit {
				return nil, ErrTooLong
			}
			if separators != nil {
				b, separator = append(b, separator...), separators[row]
			}
			b = append(b, texts[row]...)
		}
		return b, nil
	})
}

func appendRepeated(a *vector.Arena, b []byte, text string, n int64) ([]byte, error) {
	if n <= 0 || text == "" {
		return b, nil
	}
	if !hasRoom(a, b, n, len(text)) {
		return nil, ErrTooLong
	}
	return appendCopies(b, text, int(n)), nil
}

// appendCopies appends count copies of text, doubling what it has appended.
func appendCopies(b []byte, text string, count int) []byte {
	if count <= 0 {
		return b
	}
	start, end := len(b), len(b)+count*len(text)
	for b = append(slices.Grow(b, end-start), text...); len(b) < end; {
		b = append(b, b[start:start+min(len(b)-start, end-len(b))]...)
	}
	return b
}

func repeat(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	texts, counts := vector.Values[string](args[0]), vector.Values[int64](args[1])
	return buildTexts(a, len(texts), vector.AnyNull(a, args), func(b []byte, i int) ([]byte, error) {
		return appendRepeated(a, b, texts[i], counts[i])
	})
}

// bindReplace searches the whole batch for a constant substring. A row without it is not copied.
func bindReplace(c call) (Bound, error) {
	substring, isConstant := c.getConstantPattern()
	literal := textmatch.NewLiteral(substring)
	return threeTexts.tries(sql.Varchar, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts, olds, news := vector.Values[string](args[0]), vector.Values[string](args[1]),
			vector.Values[string](args[2])
		out, nulls, builder := vector.Alloc[string](a, len(texts)), vector.AnyNull(a, args),
			textBuilder{rowCount: len(texts)}
		copy(out, texts)
		// If the substring is not constant, literal is empty and yields every row.
		for row, offset := range literal.Search(texts) {
			old, rest := olds[row], texts[row]
			if !isConstant {
				offset = strings.Index(rest, old)
			}
			if offset < 0 || old == "" || nulls != nil && nulls[row] {
				continue
			}
			b := builder.getBuffer(row)
			for ; offset >= 0; offset = strings.Index(rest, old) {
				if len(b)+len(news[row]) > a.GetBuildLimit() {
					return vector.Vector{}, ErrTooLong
				}
				b, rest = append(append(b, rest[:offset]...), news[row]...), rest[offset+len(old):]
			}
			out[row] = builder.commit(append(b, rest...))
		}
		return untypedVector(out, nulls), nil
	})(c)
}

func padding(onLeft bool) binder {
	kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts, lengths, fills := vector.Values[string](args[0]), vector.Values[int64](args[1]), vector.Values[string](args[2])
		return buildTexts(a, len(texts), vector.AnyNull(a, args), func(b []byte, i int) ([]byte, error) {
			text := texts[i][:skipCharacters(texts[i], lengths[i])]
			missing := max(lengths[i], 0) - characterCount(text)
			if !onLeft {
				return appendFill(a, append(b, text...), fills[i], missing)
			}
			b, err := appendFill(a, b, fills[i], missing)
			return append(b, text...), err
		})
	}
	return withDefault(3, textValue(" "), takes(sql.Varchar, sql.BigInt, sql.Varchar).tries(sql.Varchar, kernel))
}

// appendFill appends n characters, going round and round the fill.
func appendFill(a *vector.Arena, b []byte, fill string, n int64) ([]byte, error) {
	if n == 0 {
		return b, nil
	}
	if fill == "" {
		return nil, errors.New("a text cannot be padded with an empty fill; give at least one character")
	}
	if len(fill) == 1 {
		return appendRepeated(a, b, fill, n)
	}
	size := characterCount(fill)
	b, err := appendRepeated(a, b, fill, n/size)
	return append(b, leftOf(fill, n%size)...), err
}
