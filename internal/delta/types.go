package delta

import (
	"encoding/json"
	"fmt"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// The keys of a field's metadata.
const (
	commentKey      = "comment"
	physicalNameKey = "delta.columnMapping.physicalName"
	fieldIDKey      = "delta.columnMapping.id"
	// wallClockKey marks a timestamp column whose values have no time zone. They are stored as if
	// in UTC, because the type timestamp_ntz would shut out older engines.
	wallClockKey = "lakecopilot.wallClock"
)

// A field is a column, or a part of one, as the log's schema spells it.
type field struct {
	Name     string                     `json:"name"`
	Type     dataType                   `json:"type"`
	Nullable bool                       `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata"`
}

// A dataType is written as its bare name unless it is a struct, array or map.
type dataType struct {
	Name              string    `json:"type"`
	Fields            []field   `json:"fields,omitzero"`
	Element           *dataType `json:"elementType,omitempty"`
	ContainsNull      *bool     `json:"containsNull,omitempty"`
	Key               *dataType `json:"keyType,omitempty"`
	Value             *dataType `json:"valueType,omitempty"`
	ValueContainsNull *bool     `json:"valueContainsNull,omitempty"`
}

// nestedType is dataType without its JSON methods.
type nestedType dataType

func (t *dataType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.Name)
	}
	return json.Unmarshal(text, (*nestedType)(t))
}

func (t dataType) MarshalJSON() ([]byte, error) {
	if t.Fields == nil && t.Element == nil && t.Key == nil {
		return json.Marshal(t.Name)
	}
	return json.Marshal(nestedType(t))
}

// children returns a struct's fields, an array's element, or a map's key and value.
func (t dataType) children() []field {
	switch {
	case t.Name == "struct":
		return t.Fields
	case t.Name == "array" && t.Element != nil:
		return []field{{Name: "element", Type: *t.Element, Nullable: t.ContainsNull == nil || *t.ContainsNull}}
	case t.Name == "map" && t.Key != nil && t.Value != nil:
		return []field{{Name: "key", Type: *t.Key}, {Name: "value", Type: *t.Value, Nullable: t.ValueContainsNull == nil || *t.ValueContainsNull}}
	}
	return nil
}

// text returns a metadata value, or "" if there is none or it is no string.
func (f field) text(key string) string {
	var value string
	_ = json.Unmarshal(f.Metadata[key], &value)
	return value
}

var kindsByName = map[string]sql.Kind{
	"boolean": sql.Boolean, "byte": sql.TinyInt, "short": sql.SmallInt, "integer": sql.Integer, "long": sql.BigInt,
	"float": sql.Float, "double": sql.Double, "string": sql.Varchar, "binary": sql.Blob,
	"date": sql.Date, "timestamp": sql.TimestampTZ, "timestamp_ntz": sql.Timestamp,
}

// primitive returns the SQL type of a type that has no children in the log. A variant is offered as
// the two binary values that store it. An unknown type is reported as false, with BLOB as a placeholder.
func (t dataType) primitive() (sql.Type, bool) {
	if kind, ok := kindsByName[t.Name]; ok {
		return sql.TypeOf(kind), true
	}
	switch t.Name {
	case "variant":
		return sql.StructOf(sql.Field{Name: "metadata", Type: sql.TypeOf(sql.Blob)},
			sql.Field{Name: "value", Type: sql.TypeOf(sql.Blob)}), true
	case "void":
		return sql.TypeOf(sql.Null), true
	case "decimal":
		return sql.DecimalOf(10, 0), true
	}
	var precision, scale int
	if _, err := fmt.Sscanf(t.Name, "decimal(%d,%d)", &precision, &scale); err == nil &&
		0 < precision && precision <= sql.MaxPrecision && 0 <= scale && scale <= precision {
		return sql.DecimalOf(precision, scale), true
	}
	return sql.TypeOf(sql.Blob), false
}

// newField returns the nullable field in which a column is stored.
func newField(column sql.Field) (field, error) {
	stored, err := newType(column.Type)
	if err != nil {
		return field{}, fmt.Errorf("column %q: %w", column.Name, err)
	}
	created := field{Name: column.Name, Type: stored, Nullable: true, Metadata: map[string]json.RawMessage{}}
	if column.Type.Kind == sql.Timestamp {
		created.Metadata[wallClockKey] = json.RawMessage("true")
	}
	return created, nil
}

func newType(t sql.Type) (dataType, error) {
	children := make([]field, len(t.Fields()))
	for i, child := range t.Fields() {
		var err error
		if children[i], err = newField(child); err != nil {
			return dataType{}, err
		}
	}
	switch t.Kind {
	case sql.Struct:
		return dataType{Name: "struct", Fields: children}, checkNames(children)
	case sql.List:
		return dataType{Name: "array", Element: &children[0].Type, ContainsNull: new(true)}, nil
	case sql.Map:
		return dataType{Name: "map", Key: &children[0].Type, Value: &children[1].Type, ValueContainsNull: new(true)}, nil
	case sql.Decimal:
		return dataType{Name: fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)}, nil
	case sql.HugeInt:
		return newType(sql.DecimalOf(sql.MaxPrecision, 0))
	case sql.Timestamp:
		return newType(sql.TypeOf(sql.TimestampTZ))
	case sql.Null:
		return newType(sql.TypeOf(sql.Integer))
	}
	for name, kind := range kindsByName {
		if kind == t.Kind {
			return dataType{Name: name}, nil
		}
	}
	return dataType{}, fmt.Errorf("a Delta table cannot hold the type %s; cast it to VARCHAR", t)
}
