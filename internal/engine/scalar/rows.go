package scalar

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// errNull is what the function of a row returns to make that row NULL.
var errNull = errors.New("the row is NULL")

// ErrTooLong is the failure of a kernel whose output passes the build limit of its arena.
var ErrTooLong = fmt.Errorf("a function would build over %d MiB for one batch of rows; ask for shorter values",
	vector.MaxBuildLimit>>20)

// untypedVector returns a kernel's output, which labelled completes.
func untypedVector[T vector.Element](values []T, nulls []bool) vector.Vector {
	return vector.New(sql.Type{}, values, nulls)
}

// valuesOf is vector.Values, but widens where T is Int128.
func valuesOf[T vector.Element](a *vector.Arena, v vector.Vector) []T {
	if !vector.Holds[T](v) {
		v = vector.Widen(a, v)
	}
	return vector.Values[T](v)
}

// eachRow computes each of n rows that nulls does not mark.
func eachRow[R vector.Element](a *vector.Arena, n int, nulls []bool, row func(i int) (R, error)) (vector.Vector, error) {
	out, shared := vector.Zeros[R](a, n), true
	for i := range out {
		if nulls != nil && nulls[i] {
			continue
		}
		value, err := row(i)
		switch {
		case err == nil:
			out[i] = value
		case !errors.Is(err, errNull):
			return vector.Vector{}, err
		default:
			if shared {
				own := vector.Zeros[bool](a, n)
				copy(own, nulls)
				nulls, shared = own, false
			}
			nulls[i] = true
		}
	}
	return vector.Narrow(a, untypedVector(out, nulls)), nil
}

// strictRows computes each row in which no argument is NULL.
func strictRows[R vector.Element](a *vector.Arena, args []vector.Vector, row func(i int) (R, error)) (vector.Vector, error) {
	return eachRow(a, args[0].Len(), vector.AnyNull(a, args), row)
}

// map1, map2 and map3 make a strict kernel of a function that cannot fail. It is also called on
// the arbitrary values behind NULLs, which keeps the loop free of branches.
func map1[X, R vector.Element](f func(X) R) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x := valuesOf[X](a, args[0])
		out := vector.Alloc[R](a, len(x))[:len(x)]
		for i, value := range x {
			out[i] = f(value)
		}
		return untypedVector(out, args[0].Nulls), nil
	}
}

func map2[X, Y, R vector.Element](f func(X, Y) R) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, y := valuesOf[X](a, args[0]), valuesOf[Y](a, args[1])
		out := vector.Alloc[R](a, len(x))
		for i := range x {
			out[i] = f(x[i], y[i])
		}
		return untypedVector(out, vector.AnyNull(a, args)), nil
	}
}

func map3[X, Y, Z, R vector.Element](f func(X, Y, Z) R) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, y, z := valuesOf[X](a, args[0]), valuesOf[Y](a, args[1]), valuesOf[Z](a, args[2])
		out := vector.Alloc[R](a, len(x))
		for i := range x {
			out[i] = f(x[i], y[i], z[i])
		}
		return untypedVector(out, vector.AnyNull(a, args)), nil
	}
}

// try1, try2 and try3 make a strict kernel of a function that may fail or return errNull.
func try1[X, R vector.Element](f func(X) (R, error)) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x := valuesOf[X](a, args[0])
		return strictRows(a, args, func(i int) (R, error) { return f(x[i]) })
	}
}

func try2[X, Y, R vector.Element](f func(X, Y) (R, error)) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, y := valuesOf[X](a, args[0]), valuesOf[Y](a, args[1])
		return strictRows(a, args, func(i int) (R, error) { return f(x[i], y[i]) })
	}
}

func try3[X, Y, Z, R vector.Element](f func(X, Y, Z) (R, error)) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		x, y, z := valuesOf[X](a, args[0]), valuesOf[Y](a, args[1]), valuesOf[Z](a, args[2])
		return strictRows(a, args, func(i int) (R, error) { return f(x[i], y[i], z[i]) })
	}
}

// buildTexts computes each of n texts that nulls does not mark by appending it to a shared buffer.
func buildTexts(a *vector.Arena, n int, nulls []bool, row func(b []byte, i int) ([]byte, error)) (vector.Vector, error) {
	builder := textBuilder{rowCount: n}
	return eachRow(a, n, nulls, func(i int) (string, error) {
		grown, err := row(builder.getBuffer(i), i)
		if err != nil {
			return "", err
		}
		return builder.commit(grown), nil
	})
}

// A textBuilder writes the texts of a batch end to end. Bytes once written never change, so a text may point at them.
type textBuilder struct {
	buffer   []byte
	rowCount int
}

// getBuffer returns the buffer to append a row to.
func (t *textBuilder) getBuffer(row int) []byte {
	t.buffer = reserveForBatch(t.buffer, row, t.rowCount)
	return t.buffer
}

// reserveForBatch grows output, when it is nearly full, to the size that the rows before row predict for all rowCount.
func reserveForBatch[T any](output []T, row, rowCount int) []T {
	const sampleRowCount, maxReservedBytes = 16, 1 << 20
	size := int64(len(output))
	if row < sampleRowCount || (int64(cap(output))-size)*int64(row) >= 2*size {
		return output
	}
	predicted := size * int64(rowCount-row+2) / int64(row) * 9 / 8
	return slices.Grow(output, int(min(predicted, maxReservedBytes/int64(unsafe.Sizeof(output[0])))))
}

// commit returns the text that was appended to the result of getBuffer.
func (t *textBuilder) commit(grown []byte) string {
	start := len(t.buffer)
	t.buffer = grown
	return viewAsString(grown[start:])
}

// hasRoom reports whether count more pieces of a size may be appended to a batch's buffer.
func hasRoom(a *vector.Arena, b []byte, count int64, size int) bool {
	return size <= 0 || count <= int64(a.GetBuildLimit()-len(b))/int64(size)
}

// then returns a kernel that passes this one's output to next.
func (k Kernel) then(next Kernel) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		v, err := k(a, args)
		if err != nil {
			return vector.Vector{}, err
		}
		return next(a, []vector.Vector{v})
	}
}

// applyToEach returns a kernel that runs convert on each argument, and combine on the results.
func applyToEach(convert, combine Kernel) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (_ vector.Vector, err error) {
		converted := make([]vector.Vector, len(args))
		for i := range args {
			if converted[i], err = convert(a, args[i:i+1]); err != nil {
				return vector.Vector{}, err
			}
		}
		return combine(a, converted)
	}
}

// on returns a kernel that runs this one on the arguments from first up to end.
func (k Kernel) on(first, end int) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) { return k(a, args[first:end]) }
}

func unchanged(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) { return args[0], nil }

func allNull(t sql.Type) Kernel {
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return vector.AllNull(a, t, args[0].Len()), nil
	}
}

// always gives the same value for each row.
func always[T vector.Element](value T) Kernel {
	one := untypedVector([]T{value}, nil)
	return func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		if len(args) == 0 {
			return one, nil
		}
		return one.Repeat(a, args[0].Len()), nil
	}
}

// remembering returns compile for one goroutine, without the work where its source repeats.
func remembering[S comparable, T any](compile func(S) (T, error)) func(S) (T, error) {
	var (
		last     S
		compiled T
		known    bool
	)
	return func(source S) (_ T, err error) {
		if !known || source != last {
			compiled, err = compile(source)
			last, known = source, err == nil
		}
		return compiled, err
	}
}
