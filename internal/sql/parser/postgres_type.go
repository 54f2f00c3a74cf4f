package parser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// postgresTypeKeywords maps the type names of PostgreSQL's grammar to those of its system catalog.
var postgresTypeKeywords = map[string]string{
	"INT": "int4", "INTEGER": "int4", "SMALLINT": "int2", "BIGINT": "int8", "BOOLEAN": "bool",
	"REAL": "float4", "FLOAT": "float8", "DOUBLE PRECISION": "float8", "DECIMAL": "numeric", "DEC": "numeric",
	"CHAR": "bpchar", "CHARACTER": "bpchar", "CHAR VARYING": "varchar", "CHARACTER VARYING": "varchar",
	"BIT VARYING": "varbit",
}

// postgresKinds holds the types of the system catalog that our dialect also has.
var postgresKinds = map[string]sql.Kind{
	"bool": sql.Boolean, "int2": sql.SmallInt, "int4": sql.Integer, "int8": sql.BigInt, "numeric": sql.Decimal,
	"float4": sql.Float, "float8": sql.Double, "text": sql.Varchar, "varchar": sql.Varchar, "bpchar": sql.Varchar,
	"uuid": sql.Varchar, "bytea": sql.Blob, "date": sql.Date, "time": sql.Time, "timestamp": sql.Timestamp,
	"timestamptz": sql.TimestampTZ, "interval": sql.Interval,
}

// parsePostgresCast reads any type name, and returns the cast of x to it. The resolver checks the name.
func (p *parser) parsePostgresCast(at sql.Pos, x sql.Expr) *sql.Cast {
	path, typeText := p.parsePostgresTypeName()
	name, suffix := path[len(path)-1], ""
	if typeText == "INTERVAL" {
		suffix = p.parseIntervalFields()
	}
	var sizes []int
	if p.is("(") {
		sizes = parenList(p, p.typeSize)
		suffix += formatTypeSizes(sizes)
	}
	const float4Bits = 24
	switch zoned := typeText == "TIME" || typeText == "TIMESTAMP"; {
	case zoned && p.accept("WITH", "TIME", "ZONE"):
		name, suffix = name+"tz", suffix+" WITH TIME ZONE"
	case zoned && p.accept("WITHOUT", "TIME", "ZONE"):
		suffix += " WITHOUT TIME ZONE"
	case typeText == "FLOAT" && len(sizes) == 1 && sizes[0] <= float4Bits:
		name = "float4"
	}
	path[len(path)-1] = name
	cast := &sql.Cast{Pos: at, X: x}
	if len(path) == 1 {
		cast.Type = convertPostgresType(name, sizes)
	}
	if p.skipArrayBounds() {
		if suffix += "[]"; cast.Type.Kind != sql.Null {
			cast.Type = sql.ListOf(cast.Type)
		}
	}
	cast.Spelling, cast.TypeName = typeText+suffix, &sql.TypeName{Path: path, Suffix: suffix}
	return cast
}

// parsePostgresTypeName returns a type's name in the system catalog, less any pg_catalog, and the text to print for it.
func (p *parser) parsePostgresTypeName() (path []string, typeText string) {
	t := p.token()
	if !t.isName() {
		p.unexpected("a type")
		return []string{""}, ""
	}
	if t.kind == wordToken && sql.IsIdentifier(t.text) && p.peek(1).key != "." {
		typeText = strings.ToUpper(p.take().text)
		if next := p.token().key; next != "" && postgresTypeKeywords[typeText+" "+next] != "" {
			typeText += " " + p.take().key
		}
		return []string{cmp.Or(postgresTypeKeywords[typeText], strings.ToLower(typeText))}, typeText
	}
	for _, part := range p.path() {
		path = append(path, part.Name)
	}
	if typeText = sql.QuotePath(path...); len(path) == 2 && path[0] == systemSchema {
		path = path[1:]
	}
	return path, typeText
}

func formatTypeSizes(sizes []int) string {
	texts := make([]string, len(sizes))
	for i, size := range sizes {
		texts[i] = strconv.Itoa(size)
	}
	return "(" + strings.Join(texts, ",") + ")"
}

// convertPostgresType returns our match for a built-in type, or Null.
func convertPostgresType(name string, sizes []int) sql.Type {
	switch kind := postgresKinds[name]; {
	case kind != sql.Decimal:
		return sql.TypeOf(kind)
	case sizes == nil:
		return typeNames["NUMERIC"]
	}
	if sizes = append(sizes, 0); sizes[0] < 1 || sizes[0] > sql.MaxPrecision || sizes[1] > sizes[0] {
		return sql.Type{}
	}
	return sql.DecimalOf(sizes[0], sizes[1])
}

// skipArrayBounds reports whether the type is an array. PostgreSQL ignores the count and sizes of its dimensions.
func (p *parser) skipArrayBounds() bool {
	isArray := p.accept("ARRAY")
	for p.accept("[") {
		if isArray = true; !p.is("]") {
			p.typeSize()
		}
		p.expect("]")
	}
	return isArray
}

var intervalFields = []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}

// parseIntervalFields reads a restriction such as DAY or YEAR TO MONTH, and returns it after a space, or "".
func (p *parser) parseIntervalFields() string {
	isField := func(t *token) bool {
		return t.kind == wordToken && slices.Contains(intervalFields, strings.ToUpper(t.text))
	}
	if !isField(p.token()) {
		return ""
	}
	fields := " " + strings.ToUpper(p.take().text)
	if isField(p.peek(1)) && p.accept("TO") {
		fields += " TO " + strings.ToUpper(p.take().text)
	}
	return fields
}
