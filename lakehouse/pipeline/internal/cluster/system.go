package cluster

import (
	"fmt"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// A system holds the spellings in which Trino and Spark differ, beyond what the printer knows.
// Each is a format for its operands.
type system struct {
	dialect sql.Dialect
	quote   string
	number  string // differs for each row
	bytes   string // of a text, in UTF-8
	element string // of an array, or NULL
	isJSON  string
	// jsonText is the first element of a JSON array; and unnest joins the array keys as k.name and k.place.
	jsonText, unnest string
	// instant is the type that stores one; toInstant and fromInstant convert to it and back.
	instant, toInstant, fromInstant string
	// tableColumn is the place of the name in a row of SHOW TABLES.
	tableColumn int
	// alterView keeps a view's grants.
	alterView string
}

var systems = map[sql.Dialect]*system{
	sql.Trino: {
		dialect: sql.Trino, quote: `"`, number: "row_number() OVER ()", bytes: "to_utf8(%s)",
		element: "element_at(%s, %s)",
		isJSON:  "try(json_parse(%s)) IS NOT NULL", jsonText: "json_extract_scalar(%s, '$[0]')",
		unnest: "CROSS JOIN UNNEST(keys) WITH ORDINALITY AS k(name, place)",
		// Its connectors cut a timestamp with a zone to milliseconds, or have none.
		instant: "TIMESTAMP(6)", toInstant: "at_timezone(%s, 'UTC')", fromInstant: "with_timezone(%s, 'UTC')",
	},
	sql.Spark: {
		dialect: sql.Spark, quote: "`", number: "monotonically_increasing_id()", bytes: "CAST(%s AS BINARY)",
		element: "try_element_at(%s, CAST(%s AS INTEGER))", isJSON: "try_parse_json(%s) IS NOT NULL",
		jsonText: "get_json_object(%s, '$[0]')",
		unnest:   "LATERAL VIEW posexplode(keys) k AS place, name",
		instant:  "TIMESTAMP", toInstant: "%s", fromInstant: "%s", tableColumn: 1, alterView: "ALTER VIEW %s AS %s",
	},
}

func (s *system) name(name string) string {
	return s.quote + strings.ReplaceAll(name, s.quote, s.quote+s.quote) + s.quote
}

// text writes a literal. The printer refuses only a NUL, which becomes U+FFFD.
func (s *system) text(value string) string {
	literal, _ := printer.PrintExpr(&sql.Literal{Kind: sql.TextLiteral,
		Text: strings.ReplaceAll(value, "\x00", "\uFFFD")}, s.dialect)
	return literal
}

func (s *system) cast(value string, t sql.Type) string {
	return "CAST(" + value + " AS " + s.spell(t) + ")"
}

// spell is "" for a type that the system does not store.
func (s *system) spell(t sql.Type) string {
	switch t.Kind {
	case sql.HugeInt:
		t = sql.DecimalOf(sql.MaxPrecision, 0)
	case sql.Null:
		t = sql.TypeOf(sql.Varchar)
	case sql.Time:
		return ""
	}
	return dialect.Spelling(t, s.dialect)
}

// storing writes the select list that gives columns the types in which they are stored, and
// reading the one that gives them back their own.
func (s *system) storing(fields []sql.Field) string {
	return s.items(fields, "CAST("+s.toInstant+" AS "+s.instant+")")
}

func (s *system) reading(fields []sql.Field) string { return s.items(fields, s.fromInstant) }

func (s *system) items(fields []sql.Field, instant string) string {
	return ws.Each(fields, ", ", func(field sql.Field) string {
		name := s.name(field.Name)
		if field.Type.Kind == sql.TimestampTZ {
			return fmt.Sprintf(instant, name) + " AS " + name
		}
		return name
	})
}
