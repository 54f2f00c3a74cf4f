package scalar

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var listBinders = map[string]binder{
	"array_to_string": bindListToText,
	"list_concat":     bindListConcat,
	"list_contains":   bindListContains,
	"list_distinct":   reordering(distinctPlaces),
	"list_position":   lookup(sql.List, func(sql.Type) sql.Type { return sql.TypeOf(sql.Integer) }, listPosition),
	"list_slice":      overloads(bindListSlice, takes(sql.Varchar, sql.BigInt, sql.BigInt).gives(sql.Varchar, map3(textSlice))),
	"list_sort":       reordering(sortedPlaces),
	"list_value":      bindListValue,
}

var (
	textList         = sql.ListOf(sql.TypeOf(sql.Varchar))
	bindListContains = lookup(sql.List, func(sql.Type) sql.Type { return sql.TypeOf(sql.Boolean) }, contains)
)

// elementBytes is about the memory that one element of a list takes.
const elementBytes = 16

func bindListValue(c call) (Bound, error) {
	element, err := Common(c.args...)
	if err != nil {
		return Bound{}, err
	}
	kernel := func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		all, n := vector.Empty(element), 1
		for _, arg := range args {
			n = arg.Len()
			all.Append(arg)
		}
		byRow := make([]int32, all.Len())
		for i := range byRow {
			byRow[i] = int32(i%len(args)*n + i/len(args))
		}
		return nest(evenOffsets(n, len(args)), nil, all.Take(nil, byRow)), nil
	}
	return boundedNesting(Bound{Params: slices.Repeat([]sql.Type{element}, len(c.args)), Result: sql.ListOf(element), Kernel: kernel, Total: true})
}

// bindListConcat takes a NULL list as empty.
func bindListConcat(c call) (Bound, error) {
	t, err := Common(c.args...)
	if err != nil || t.Kind != sql.List {
		return Bound{}, errMismatch
	}
	kernel := func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		elements, offsets := vector.Empty(t.Fields()[0].Type), make([]int32, args[0].Len()+1)
		for i := range args[0].Len() {
			for _, arg := range args {
				if !arg.IsNull(i) {
					elements.Append(vector.Values[vector.Nested](arg)[i].Child(0))
				}
			}
			offsets[i+1] = int32(elements.Len())
		}
		return nest(offsets, nil, elements), nil
	}
	return boundedNesting(Bound{Params: slices.Repeat([]sql.Type{t}, len(c.args)), Result: t, Kernel: kernel})
}

func listPosition(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	return eachRow(a, args[0].Len(), args[0].Nulls, func(i int) (int64, error) {
		if at := find(args[0], args[1], i); at >= 0 {
			return at + 1, nil
		}
		return 0, errNull
	})
}

// sliceBounds returns the start, from 0, and the length of a slice whose ends count from 1.
func sliceBounds(first, last, length int64) (start, n int64) {
	start = min(max(fromStart(first, length), 0), length)
	return start, max(min(fromStart(last, length)+1, length), start) - start
}

func textSlice(text string, first, last int64) string {
	start, n := sliceBounds(first, last, characterCount(text))
	return substring(text, start+1, n)
}

func bindListSlice(c call) (Bound, error) {
	t, err := nestedType(c.args[0], sql.List)
	if err != nil || !c.args[1].fits(sql.BigInt) || !c.args[2].fits(sql.BigInt) {
		return Bound{}, cmp.Or(err, errMismatch)
	}
	kernel := map3(func(list vector.Nested, first, last int64) vector.Nested {
		start, n := sliceBounds(first, last, int64(list.Len))
		return vector.Nested{Children: list.Children, Start: list.Start + int32(start), Len: int32(n)}
	})
	place := sql.TypeOf(sql.BigInt)
	return Bound{Params: []sql.Type{t, place, place}, Result: t, Kernel: kernel, Strict: true, Total: true}, nil
}

// reordering binds a function that keeps the elements of each list at the chosen places.
func reordering(choose func(elements vector.Vector) []int32) binder {
	kernel := try1(func(list vector.Nested) (vector.Nested, error) {
		places := choose(list.Child(0))
		return vector.Nested{Children: &[]vector.Vector{list.Child(0).Take(nil, places)}, Len: int32(len(places))}, nil
	})
	return func(c call) (Bound, error) {
		t, err := nestedType(c.args[0], sql.List)
		return Bound{Params: []sql.Type{t}, Result: t, Kernel: kernel, Strict: true, Total: true}, err
	}
}

// nullsLast returns a function that orders the rows of v, with NULL the greatest.
func nullsLast(v vector.Vector) func(i, j int32) int {
	compare := vector.Comparer(nil, v, v)
	return func(i, j int32) int {
		if x, y := v.IsNull(int(i)), v.IsNull(int(j)); x || y {
			return vector.Bit(x) - vector.Bit(y)
		}
		return compare(int(i), int(j))
	}
}

func sortedPlaces(v vector.Vector) []int32 {
	places := evenOffsets(v.Len(), 1)[:v.Len()]
	slices.SortStableFunc(places, nullsLast(v))
	return places
}

// distinctPlaces returns the place of the first of each value that is not NULL.
func distinctPlaces(v vector.Vector) []int32 {
	compare := nullsLast(v)
	places := slices.CompactFunc(sortedPlaces(v), func(i, j int32) bool { return compare(i, j) == 0 })
	places = slices.DeleteFunc(places, func(i int32) bool { return v.IsNull(int(i)) })
	slices.Sort(places)
	return places
}

func bindListToText(c call) (Bound, error) {
	if _, err := nestedType(c.args[0], sql.List); err != nil || !c.args[1].fits(sql.Varchar) {
		return Bound{}, cmp.Or(err, errMismatch)
	}
	kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		lists, separators := vector.Values[vector.Nested](args[0]), vector.Values[string](args[1])
		return buildTexts(a, len(lists), vector.AnyNull(a, args), func(b []byte, i int) ([]byte, error) {
			return appendElements(a, b, lists[i].Child(0), separators[i])
		})
	}
	text := sql.TypeOf(sql.Varchar)
	return Bound{Params: []sql.Type{textList, text}, Result: text, Kernel: kernel, Strict: true}, nil
}

// appendElements joins the texts that are not NULL, and gives NULL if there are only NULLs.
func appendElements(a *vector.Arena, b []byte, texts vector.Vector, separator string) ([]byte, error) {
	before, allNull := "", texts.Len() > 0
	for i, text := range vector.Values[string](texts) {
		if texts.IsNull(i) {
			continue
		}
		if len(b)+len(before)+len(text) > a.GetBuildLimit() {
			return nil, ErrTooLong
		}
		b, before, allNull = append(append(b, before...), text...), separator, false
	}
	if allNull {
		return nil, errNull
	}
	return b, nil
}

// A textListBuilder gathers the elements of a batch's lists of text.
type textListBuilder struct {
	texts     []string
	nullRows  []int32
	maxLength int
}

func (l *textListBuilder) add(text string, null bool) {
	if len(l.texts) <= l.maxLength {
		if null {
			l.nullRows = append(l.nullRows, int32(len(l.texts)))
		}
		l.texts = append(l.texts, text)
	}
}

// buildTextLists computes each of n lists that nulls does not mark.
func buildTextLists(
	a *vector.Arena, n int, nulls []bool, row func(list *textListBuilder, i int) error,
) (vector.Vector, error) {
	list := textListBuilder{maxLength: a.GetBuildLimit() / elementBytes}
	offsets := make([]int32, n+1)
	for i := range n {
		list.texts = reserveForBatch(list.texts, i, n)
		if nulls == nil || !nulls[i] {
			if err := row(&list, i); err != nil {
				return vector.Vector{}, err
			}
		}
		if len(list.texts) > list.maxLength {
			return vector.Vector{}, ErrTooLong
		}
		offsets[i+1] = int32(len(list.texts))
	}
	elements := vector.New(sql.TypeOf(sql.Varchar), list.texts, nil)
	if list.nullRows != nil {
		elements.Nulls = vector.Marks(nil, len(list.texts), list.nullRows)
	}
	return nest(offsets, nulls, elements), nil
}
