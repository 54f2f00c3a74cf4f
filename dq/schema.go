package dq

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// Schema requires the table to have some columns.
type Schema struct {
	// Columns maps each name to its type as a CAST spells it, or to "any". DECIMAL alone is any decimal.
	Columns map[string]string `yaml:"columns"`
	// Exact also fails a table with further columns, other than those whose name starts with an underscore.
	Exact bool `yaml:"exact"`
}

const anyType = "any"

func (s *Schema) validate() error {
	if len(s.Columns) == 0 {
		return errors.New("schema needs columns, such as {columns: {id: bigint, note: any}}")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		if _, err := parser.ParseType(s.Columns[name]); err != nil && !strings.EqualFold(s.Columns[name], anyType) {
			return fmt.Errorf("the type of column %s: %w", name, ws.WithoutPosition(err))
		}
	}
	return nil
}

// listDifferences describes each way in which fields depart from a valid Schema.
func (s *Schema) listDifferences(fields []sql.Field) (differences []string) {
	isListed := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		field, found := ws.Find(fields, name)
		expected, _ := parser.ParseType(s.Columns[name])
		isAnyDecimal := field.Type.Kind == sql.Decimal && expected.Kind == sql.Decimal &&
			!strings.Contains(s.Columns[name], "(")
		if isListed[field.Name] = true; !found {
			differences = append(differences, "the column "+name+" is missing")
		} else if expected.Kind != sql.Null && !isAnyDecimal && !expected.Equal(field.Type) {
			differences = append(differences, fmt.Sprintf("the column %s is %s, not %s", name, field.Type, expected))
		}
	}
	for _, field := range fields {
		if s.Exact && !isListed[field.Name] && !strings.HasPrefix(field.Name, "_") {
			differences = append(differences, "the column "+field.Name+" is not listed")
		}
	}
	return differences
}
