package vector

import "unsafe"

// hugePage is the size of the processor's larger pages.
const hugePage = 2 << 20

// Make is make([]T, n). For a large slice it asks the system for huge pages, which are much
// quicker to touch for the first time and to read at random.
func Make[T any](n int) []T {
	values := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		adviseHugePages(uintptr(unsafe.Pointer(&values[0])), size)
	}
	return values
}

// Reserve returns s with room for n values in all. If it must grow, it at least doubles.
func Reserve[S ~[]T, T any](s S, n int) S {
	if n <= cap(s) {
		return s
	}
	return append(Make[T](max(n, 2*len(s)))[:0], s...)
}

// Append is append by way of Reserve, which copies a long slice far less often.
func Append[S ~[]T, T any](s S, more ...T) S { return append(Reserve(s, len(s)+len(more)), more...) }
