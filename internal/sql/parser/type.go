package parser

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// typeNames are the types of every dialect, and dialectTypes the ones that differ.
var (
	typeNames = func() map[string]sql.Type {
		names := map[string]sql.Type{}
		for kind, spellings := range map[sql.Kind]string{
			sql.Boolean: "BOOLEAN BOOL LOGICAL", sql.TinyInt: "TINYINT INT1",
			sql.SmallInt: "SMALLINT INT2 SHORT INT16 UTINYINT",
			sql.Integer:  "INTEGER INT INT4 INT32 SIGNED USMALLINT", sql.BigInt: "BIGINT INT8 INT64 LONG UINTEGER",
			sql.HugeInt: "HUGEINT INT128 UBIGINT",
			sql.Float:   "FLOAT FLOAT4 REAL", sql.Double: "DOUBLE FLOAT8",
			sql.Varchar: "VARCHAR TEXT STRING CHAR CHARACTER BPCHAR NVARCHAR",
			sql.Blob:    "BLOB BYTEA BINARY VARBINARY", sql.Date: "DATE", sql.Time: "TIME",
			sql.Timestamp:   "TIMESTAMP DATETIME TIMESTAMP_NTZ",
			sql.TimestampTZ: "TIMESTAMPTZ", sql.Interval: "INTERVAL",
		} {
			for name := range strings.FieldsSeq(spellings) {
				names[name] = sql.TypeOf(kind)
			}
		}
		for _, name := range []string{"DECIMAL", "NUMERIC", "DEC"} {
			names[name] = sql.DecimalOf(18, 3)
		}
		return names
	}()
	dialectTypes = [sql.DialectCount]map[string]sql.Type{
		sql.MySQL: {"MEDIUMINT": sql.TypeOf(sql.Integer), "JSON": {},
			"TINYTEXT": sql.TypeOf(sql.Varchar), "MEDIUMTEXT": sql.TypeOf(sql.Varchar),
			"LONGTEXT": sql.TypeOf(sql.Varchar),
			"SIGNED":   sql.TypeOf(sql.BigInt), "UNSIGNED": sql.TypeOf(sql.HugeInt), "REAL": sql.TypeOf(sql.Double),
			"DECIMAL": sql.DecimalOf(10, 0)},
		sql.SQLite: {"REAL": sql.TypeOf(sql.Double), "FLOAT": sql.TypeOf(sql.Double), "INTEGER": sql.TypeOf(sql.BigInt),
			"INT": sql.TypeOf(sql.BigInt)},
		sql.Spark: {"DECIMAL": sql.DecimalOf(10, 0), "NUMERIC": sql.DecimalOf(10, 0), "DEC": sql.DecimalOf(10, 0)},
		sql.Trino: {"DECIMAL": sql.DecimalOf(sql.MaxPrecision, 0), "UUID": sql.TypeOf(sql.Varchar)},
	}
)

// ForeignType returns our match for the type that a system reports for a column, or Null if we have none.
func ForeignType(name string, dialect sql.Dialect) sql.Type {
	if dialect == sql.Spark && strings.EqualFold(name, "TIMESTAMP") {
		return sql.TypeOf(sql.TimestampTZ)
	}
	e, _ := ParseExpr("CAST(NULL AS "+name+")", dialect)
	if cast, ok := e.(*sql.Cast); ok {
		return cast.Type
	}
	return sql.Type{}
}

// conversion reads the type to which a query converts x. In our dialect, JSON is a function and no type.
func (p *parser) conversion(at sql.Pos, x sql.Expr, try bool) sql.Expr {
	if t := p.token(); p.dialect == sql.DuckDB && !try && t.kind == wordToken && strings.EqualFold(t.text, "JSON") {
		return &sql.Call{Pos: p.take().pos, Name: "json", Args: []sql.Expr{x}}
	}
	size := p.peek(2)
	coarse := p.dialect == sql.DuckDB && p.peek(1).key == "(" && len(size.text) == 1 && size.text < "4"
	cast := p.castTo(at, x)
	if cast.Try = try; coarse && sql.IsDateTime(cast.Type.Kind) {
		p.fail(sql.CodeUnsupported, size.pos,
			"a timestamp always keeps its microseconds; drop the precision, and cut them with date_trunc")
	}
	return cast
}

// castTo reads a type, and returns the cast of x to it.
func (p *parser) castTo(at sql.Pos, x sql.Expr) *sql.Cast {
	if p.dialect == sql.PostgreSQL {
		return p.parsePostgresCast(at, x)
	}
	start := p.at
	cast := &sql.Cast{Pos: at, X: x, Type: p.typeName()}
	if p.dialect == sql.DuckDB || cast.Type.IsNested() {
		return cast
	}
	// Every token of a plain type is a known word, a whole number or punctuation.
	for i, t := range p.tokens[start:p.at] {
		if i > 0 && t.kind == wordToken {
			cast.Spelling += " "
		}
		cast.Spelling += strings.ToUpper(t.text)
	}
	return cast
}

func (p *parser) typeName() sql.Type {
	p.enter()
	defer p.leave()
	typ := p.baseType()
	for depth := 0; p.accept("[", "]"); depth++ {
		if depth+p.nesting >= sql.MaxNesting {
			p.fail(sql.CodeTooLarge, p.token().pos, "the type nests more than %d levels deep", sql.MaxNesting)
		}
		typ = sql.ListOf(typ)
	}
	return typ
}

func (p *parser) baseType() sql.Type {
	switch {
	case p.accept("STRUCT") || p.accept("ROW"):
		return sql.StructOf(parenList(p,
			func() sql.Field { return sql.Field{Name: p.label().Name, Type: p.typeName()} })...)
	case p.accept("MAP", "("):
		key := p.typeName()
		p.expect(",")
		defer p.expect(")")
		return sql.MapOf(key, p.typeName())
	case p.accept("ARRAY", "("):
		defer p.expect(")")
		return sql.ListOf(p.typeName())
	}
	return p.plainType()
}

func (p *parser) plainType() sql.Type {
	t := p.token()
	if t.kind != wordToken {
		p.unexpected("a type")
		return sql.Type{}
	}
	name := strings.ToUpper(p.take().text)
	typ, ok := dialectTypes[p.dialect][name]
	if !ok {
		typ, ok = typeNames[name]
	}
	if !ok {
		p.fail(sql.CodeUnsupported, t.pos, "no type %s%s", t.describe(),
			sql.DidYouMean(name, slices.Sorted(maps.Keys(typeNames))))
	}
	_ = name == "DOUBLE" && p.accept("PRECISION") || typ.Kind == sql.Varchar && p.accept("VARYING")
	if next := p.token(); strings.HasSuffix(name, "SIGNED") && next.kind == wordToken &&
		typeNames[strings.ToUpper(next.text)].Kind == sql.Integer {
		p.at++
	}
	if p.is("(") {
		typ = p.sized(t.pos, typ, parenList(p, p.typeSize))
	}
	if typ.Kind == sql.Timestamp && p.accept("WITH", "TIME", "ZONE") {
		return sql.TypeOf(sql.TimestampTZ)
	}
	_ = (typ.Kind == sql.Timestamp || typ.Kind == sql.Time) && p.accept("WITHOUT", "TIME", "ZONE")
	return typ
}

func (p *parser) typeSize() int {
	size, err := strconv.Atoi(p.token().text)
	if p.token().kind != numberToken || err != nil {
		p.unexpected("a whole number")
	}
	p.take()
	return size
}

// sized applies the numbers in parentheses after a type. As in DuckDB, a length of text is no limit.
func (p *parser) sized(at sql.Pos, typ sql.Type, sizes []int) sql.Type {
	const floatBits = 24
	switch {
	case typ.Kind == sql.Decimal && len(sizes) <= 2:
		sizes = append(sizes, 0)
		if sizes[0] < 1 || sizes[0] > sql.MaxPrecision || sizes[1] > sizes[0] {
			p.fail(sql.CodeInvalid, at, "a DECIMAL has 1 to %d digits, and no more of them after the point",
				sql.MaxPrecision)
		}
		return sql.DecimalOf(sizes[0], sizes[1])
	case typ.Kind == sql.Float && len(sizes) == 1 && sizes[0] > floatBits:
		return sql.TypeOf(sql.Double)
	case len(sizes) > 1 || typ.Kind < sql.Float:
		p.fail(sql.CodeSyntax, at, "the type %s does not take these sizes", typ)
	}
	return typ
}
