package records

import (
	"cmp"
	dbsql "database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// A field is a struct field that is a column.
type field struct {
	reflect.StructField
	column string
}

// listFields returns the columns of a struct type, in order.
func listFields(structType reflect.Type) (fields []field, err error) {
	if structType.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct type", structType)
	}
	var omitted [][]int // embedded structs whose fields are no columns
	for _, f := range reflect.VisibleFields(structType) {
		name, _, _ := strings.Cut(f.Tag.Get("db"), ",")
		switch {
		case slices.ContainsFunc(omitted,
			func(prefix []int) bool { return slices.Equal(prefix, f.Index[:min(len(prefix), len(f.Index))]) }):
		case f.Anonymous && f.Type.Kind() == reflect.Pointer && name != "-":
			return nil, fmt.Errorf("%s embeds the pointer %s; embed the struct itself", structType, f.Type)
		case f.Anonymous && name == "" && isComposite(f.Type) && f.Type.Kind() == reflect.Struct:
		case name == "-" || !f.IsExported():
			omitted = append(omitted, f.Index)
		default:
			name, omitted = cmp.Or(name, toSnakeCase(f.Name)), append(omitted, f.Index)
			if slices.ContainsFunc(fields, func(other field) bool { return strings.EqualFold(other.column, name) }) {
				return nil, fmt.Errorf("two fields of %s have the column name %s", structType, name)
			}
			fields = append(fields, field{f, name})
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%s has no exported field", structType)
	}
	return fields, nil
}

var wordBoundary = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)

// toSnakeCase turns CustomerID into customer_id, HTTPStatus into http_status and OrderIDs into order_ids.
func toSnakeCase(name string) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}${3}_${2}${4}"))
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	valuerType  = reflect.TypeFor[driver.Valuer]()
	scannerType = reflect.TypeFor[dbsql.Scanner]()
)

// isComposite reports whether t is a list or a struct of further values, and not one value of database/sql.
func isComposite(t reflect.Type) bool {
	if pointer := reflect.PointerTo(
		t,
	); t == timeType || pointer.Implements(valuerType) ||
		pointer.Implements(scannerType) {
		return false
	}
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Map ||
		t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
}

var scalarKinds = map[reflect.Kind]sql.Kind{
	reflect.Bool: sql.Boolean, reflect.String: sql.Varchar, reflect.Float32: sql.Float, reflect.Float64: sql.Double,
	reflect.Int8: sql.TinyInt, reflect.Int16: sql.SmallInt, reflect.Int32: sql.Integer, reflect.Int64: sql.BigInt,
	reflect.Uint8: sql.SmallInt, reflect.Uint16: sql.Integer, reflect.Uint32: sql.BigInt, reflect.Uint64: sql.BigInt,
	reflect.Int: sql.BigInt, reflect.Uint: sql.BigInt,
}

// deriveType returns the SQL type of a Go type. enclosing holds the types that contain it.
func deriveType(t reflect.Type, enclosing []reflect.Type) (sql.Type, error) {
	if slices.Contains(enclosing, t) {
		return sql.Type{}, fmt.Errorf("the type %s contains itself", t)
	}
	enclosing = append(slices.Clip(enclosing), t)
	switch kind, isScalar := scalarKinds[t.Kind()]; {
	case isScalar:
		return sql.TypeOf(kind), nil
	case t == timeType:
		return sql.TypeOf(sql.TimestampTZ), nil
	case t.Kind() == reflect.Pointer:
		return deriveType(t.Elem(), enclosing)
	case t.Implements(valuerType) && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid":
		return deriveType(t.Field(0).Type, enclosing) // sql.Null[T] and its kin
	case t.Implements(valuerType):
		return sql.TypeOf(sql.Varchar), nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return sql.TypeOf(sql.Blob), nil
	case t.Kind() == reflect.Slice && isComposite(t):
		element, err := deriveType(t.Elem(), enclosing)
		return sql.ListOf(element), err
	case t.Kind() == reflect.Struct && isComposite(t):
		columns, err := deriveColumns(t, enclosing)
		return sql.StructOf(columns...), err
	}
	return sql.Type{}, fmt.Errorf(`the type %s has no SQL type; omit the field with db:"-"`, t)
}

func deriveColumns(structType reflect.Type, enclosing []reflect.Type) ([]sql.Field, error) {
	fields, err := listFields(structType)
	columns := make([]sql.Field, len(fields))
	for i, f := range fields {
		columns[i].Name = f.column
		if columns[i].Type, err = deriveType(f.Type, enclosing); err == nil && f.Tag.Get("type") != "" {
			columns[i].Type, err = parser.ParseType(f.Tag.Get("type"))
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return columns, err
}
