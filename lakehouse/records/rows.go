package records

import (
	"cmp"
	dbsql "database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// FromRows reads all of rows, closes them, and returns one or more batches. A column's type follows from the values
// that the driver gives and from the database's name for the type: integers are BIGINT, floats DOUBLE, and decimals
// stay exact. What has no SQL type here, such as JSON or a UUID, is VARCHAR.
func FromRows(rows *dbsql.Rows) ([]arrow.RecordBatch, error) {
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil || len(types) == 0 {
		return nil, cmp.Or(err, errors.New("the rows have no columns"))
	}
	values, row, targets := make([][]any, len(types)), make([]any, len(types)), make([]any, len(types))
	for i := range row {
		targets[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, value := range row {
			values[i] = append(values[i], value)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	columns := make([]sql.Field, len(types))
	for i, columnType := range types {
		columns[i] = sql.Field{Name: columnType.Name(), Type: inferColumnType(columnType, values[i])}
	}
	return buildBatches(columns, len(values[0]), func(row, column int) reflect.Value {
		return reflect.ValueOf(values[column][row])
	})
}

// valueKinds holds the types of driver values that settle a column's type, unless its declared type refines them.
var valueKinds = map[reflect.Type]sql.Kind{
	reflect.TypeFor[int64](): sql.BigInt, reflect.TypeFor[float64](): sql.Double,
	reflect.TypeFor[float32](): sql.Double,
	reflect.TypeFor[bool]():    sql.Boolean, timeType: sql.TimestampTZ,
}

func inferColumnType(column *dbsql.ColumnType, values []any) sql.Type {
	name, _, _ := strings.Cut(column.DatabaseTypeName(), "(")
	declared, _ := parser.ParseType(strings.TrimPrefix(name, "UNSIGNED ")) // an unknown name leaves it Null
	observed := sql.Null
	for _, value := range values {
		if value != nil { // the widest wins: a float over an integer, and text over both
			observed = max(observed, cmp.Or(valueKinds[reflect.TypeOf(value)], sql.Varchar))
		}
	}
	switch kind := declared.Kind; {
	case kind == sql.Decimal && observed != sql.Double, kind == sql.HugeInt:
		return inferDecimalType(column, values)
	case kind == sql.Blob, strings.HasSuffix(name, "BLOB"):
		return sql.TypeOf(sql.Blob)
	case kind == sql.Boolean, sql.IsDateTime(kind) && (observed == sql.TimestampTZ || observed == sql.Null):
		return declared
	case declared.IsInteger() && observed <= sql.BigInt:
		return sql.TypeOf(sql.BigInt)
	case declared.IsNumber() && observed <= sql.Double:
		return sql.TypeOf(sql.Double)
	}
	return sql.TypeOf(cmp.Or(observed, sql.Varchar))
}

// inferDecimalType returns the declared type or, where the database sets no bounds, the widest with the values' scale.
func inferDecimalType(column *dbsql.ColumnType, values []any) sql.Type {
	if precision, scale, ok := column.DecimalSize(); ok && precision > 0 && precision <= sql.MaxPrecision &&
		scale >= 0 && scale <= precision {
		return sql.DecimalOf(int(precision), int(scale))
	}
	scale := 0
	for _, value := range values {
		if encoded, ok := value.([]byte); ok {
			value = string(encoded)
		}
		_, fraction, _ := strings.Cut(fmt.Sprint(value), ".")
		scale = max(scale, len(fraction))
	}
	return sql.DecimalOf(sql.MaxPrecision, min(scale, sql.MaxPrecision))
}
