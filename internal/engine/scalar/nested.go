package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var nestedBinders = map[string]binder{
	"cardinality":       bindCardinality,
	"list_extract":      bindElement,
	"map":               bindMap,
	"map_contains":      lookup(sql.Map, func(sql.Type) sql.Type { return sql.TypeOf(sql.Boolean) }, contains),
	"map_extract_value": bindMapValue,
	"map_keys":          mapSide(0),
	"map_values":        mapSide(1),
	"named_struct":      bindNamedStruct,
	"struct_extract":    bindField,
}

// nest returns nested values over children on the heap. Row i runs from offsets[i] to offsets[i+1].
func nest(offsets []int32, nulls []bool, children ...vector.Vector) vector.Vector {
	values := make([]vector.Nested, len(offsets)-1)
	for i := range values {
		values[i] = vector.Nested{Children: &children, Start: offsets[i], Len: offsets[i+1] - offsets[i]}
	}
	return untypedVector(values, nulls)
}

// evenOffsets returns the offsets of n rows with the same number of elements.
func evenOffsets(n, each int) []int32 {
	offsets := make([]int32, n+1)
	for i := range offsets {
		offsets[i] = int32(i * each)
	}
	return offsets
}

// nestedType returns the type in which an argument of a nested kind is taken.
func nestedType(arg Arg, kind sql.Kind) (sql.Type, error) {
	switch arg.Type.Kind {
	case kind:
		return arg.Type, nil
	case sql.Null:
		return sql.Type{}, errNullConstant
	default:
		return sql.Type{}, errMismatch
	}
}

// pick returns one child's value for each row, at the place that the row's function gives. A place
// counts from 0, and any outside the row gives NULL.
func pick(v vector.Vector, child int, nulls []bool, place func(row int, length int64) int64) vector.Vector {
	out, values := vector.Empty(v.Type.Fields()[child].Type), vector.Values[vector.Nested](v)
	places := make([]int32, len(values))
	var source *[]vector.Vector // Rows that follow each other mostly share their children.
	first := 0
	flush := func(end int) {
		if source != nil {
			out.Append((*source)[child].TakeOrNull(nil, places[first:end]))
			first = end
		}
	}
	for i, value := range values {
		places[i] = -1
		if nulls != nil && nulls[i] {
			continue
		}
		if at := place(i, int64(value.Len)); at >= 0 && at < int64(value.Len) {
			if value.Children != source {
				flush(i)
			}
			source, places[i] = value.Children, value.Start+int32(at)
		}
	}
	if source == nil {
		return vector.AllNull(nil, out.Type, len(values))
	}
	flush(len(values))
	return out
}

func bindField(c call) (Bound, error) {
	t, err := nestedType(c.args[0], sql.Struct)
	if err != nil {
		return Bound{}, err
	}
	name, err := c.constantText(1, "field name")
	if err != nil {
		return Bound{}, err
	}
	field := fieldIndex(t, name)
	if field < 0 {
		return Bound{}, fmt.Errorf("there is no field %s in %s", quoted(name), t)
	}
	kernel := func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return pick(args[0], field, args[0].Nulls, func(int, int64) int64 { return 0 }), nil
	}
	return Bound{Params: c.types(), Result: t.Fields()[field].Type, Kernel: kernel, Strict: true, Total: true}, nil
}

// fromStart turns a place counted from 1, or from the end if negative, into one counted from 0.
func fromStart(place, length int64) int64 {
	if place < 0 {
		return length + place
	}
	return place - 1
}

func bindElement(c call) (Bound, error) {
	t, err := nestedType(c.args[0], sql.List)
	if err != nil || !c.args[1].fits(sql.BigInt) {
		return Bound{}, cmp.Or(err, errMismatch)
	}
	kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		places := vector.Values[int64](args[1])
		return pick(args[0], 0, vector.AnyNull(a, args), func(i int, length int64) int64 { return fromStart(places[i], length) }), nil
	}
	return Bound{Params: []sql.Type{t, sql.TypeOf(sql.BigInt)}, Result: t.Fields()[0].Type, Kernel: kernel,
		Strict: true, Total: true, isElementAccess: true}, nil
}

// lookup binds a function that looks for a value among a list's elements or a map's keys.
func lookup(kind sql.Kind, result func(container sql.Type) sql.Type, kernel Kernel) binder {
	return func(c call) (Bound, error) {
		t, err := nestedType(c.args[0], kind)
		if err != nil {
			return Bound{}, err
		}
		key, err := Common(Arg{Type: t.Fields()[0].Type}, c.args[1])
		if err != nil {
			return Bound{}, err
		}
		container := sql.ListOf(key)
		if kind == sql.Map {
			container = sql.MapOf(key, t.Fields()[1].Type)
		}
		return Bound{Params: []sql.Type{container, key}, Result: result(container), Kernel: kernel, Total: true}, nil
	}
}

// find returns the place, from 0, of a row's key in that row's list or map, or -1. NULL finds NULL.
func find(containers, keys vector.Vector, row int) int64 {
	members, key := vector.Values[vector.Nested](containers)[row].Child(0), keys.Slice(row, row+1)
	compare := vector.Comparer(nil, members, key)
	for i := range members.Len() {
		if members.IsNull(i) == key.IsNull(0) && (key.IsNull(0) || compare(i, 0) == 0) {
			return int64(i)
		}
	}
	return -1
}

func contains(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	return strictRows(a, args, func(i int) (bool, error) { return find(args[0], args[1], i) >= 0, nil })
}

var bindMapValue = lookup(sql.Map, func(t sql.Type) sql.Type { return t.Fields()[1].Type },
	func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		return pick(args[0], 1, vector.AnyNull(a, args), func(i int, _ int64) int64 { return find(args[0], args[1], i) }), nil
	})

func bindCardinality(c call) (Bound, error) {
	if len(c.args) == 2 && (c.args[1].Const == nil || Format(*c.args[1].Const, 0) != "1") {
		return Bound{}, errors.New("only dimension 1 of a list can be measured")
	}
	if c.args[0].Type.Kind != sql.Map {
		if _, err := nestedType(c.args[0], sql.List); err != nil {
			return Bound{}, err
		}
	}
	kernel := map1(func(value vector.Nested) int64 { return int64(value.Len) })
	return Bound{Params: c.types(), Result: sql.TypeOf(sql.BigInt), Kernel: kernel, Strict: true, Total: true}, nil
}

func mapSide(child int) binder {
	return func(c call) (Bound, error) {
		t, err := nestedType(c.args[0], sql.Map)
		if err != nil {
			return Bound{}, err
		}
		kernel := func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			children, offsets := vector.Flatten(args[0])
			return nest(offsets, args[0].Nulls, children[child]), nil
		}
		return Bound{Params: c.types(), Result: sql.ListOf(t.Fields()[child].Type), Kernel: kernel, Strict: true, Total: true}, nil
	}
}

func bindMap(c call) (Bound, error) {
	keys, keysErr := nestedType(c.args[0], sql.List)
	values, valuesErr := nestedType(c.args[1], sql.List)
	if err := cmp.Or(keysErr, valuesErr); err != nil {
		return Bound{}, err
	}
	kernel := try2(func(keys, values vector.Nested) (vector.Nested, error) {
		children := []vector.Vector{keys.Child(0), values.Child(0)}
		if keys.Len != values.Len || len(distinctPlaces(children[0])) != int(keys.Len) {
			return keys, errors.New("a map needs one value for each key, and keys that differ and are not NULL")
		}
		return vector.Nested{Children: &children, Len: keys.Len}, nil
	})
	return boundedNesting(Bound{Params: c.types(), Result: sql.MapOf(keys.Fields()[0].Type, values.Fields()[0].Type), Kernel: kernel, Strict: true})
}

func bindNamedStruct(c call) (Bound, error) {
	if len(c.args)%2 != 0 {
		return Bound{}, errors.New("named_struct takes a name and a value for each field")
	}
	var fields []sql.Field
	seen := map[string]bool{}
	for i := 0; i < len(c.args); i += 2 {
		name, err := c.constantText(i, "field name")
		if err != nil {
			return Bound{}, err
		}
		if seen[strings.ToLower(name)] {
			return Bound{}, fmt.Errorf("the struct has two fields named %s; rename one", quoted(name))
		}
		seen[strings.ToLower(name)] = true
		fields = append(fields, sql.Field{Name: name, Type: c.args[i+1].Type})
	}
	kernel := func(_ *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		children := make([]vector.Vector, len(fields))
		for i := range children {
			children[i] = args[2*i+1].Clone()
		}
		return nest(evenOffsets(args[0].Len(), 1), nil, children...), nil
	}
	return boundedNesting(Bound{Params: c.types(), Result: sql.StructOf(fields...), Kernel: kernel, Total: true})
}

// maxTypeFields bounds the fields, at all levels, of a type that a function builds.
const maxTypeFields = 10_000

func countFields(t sql.Type) int {
	count := len(t.Fields())
	for _, field := range t.Fields() {
		count += countFields(field.Type)
	}
	return count
}

// boundedNesting limits a function that puts nested values into another. As these share their
// contents, each level could otherwise multiply the size at no cost until the value is read.
func boundedNesting(bound Bound) (Bound, error) {
	if !slices.ContainsFunc(bound.Params, sql.Type.IsNested) {
		return bound, nil
	}
	if countFields(bound.Result) > maxTypeFields {
		return Bound{}, fmt.Errorf("a nested value would have over %d fields; build a smaller one", maxTypeFields)
	}
	kernel := bound.Kernel
	bound.Total = false
	bound.Kernel = func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		var size int64
		for _, arg := range args {
			for row := range arg.Len() {
				if size += arg.Slice(row, row+1).Bytes(); size > int64(a.GetBuildLimit()) {
					return vector.Vector{}, ErrTooLong
				}
			}
		}
		return kernel(a, args)
	}
	return bound, nil
}
