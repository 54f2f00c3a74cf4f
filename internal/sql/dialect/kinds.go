package dialect

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// kinds works out as much of the types of our expressions as translation and ASOF JOIN need. Null stands for unknown.
type kinds struct {
	known   map[sql.Expr]sql.Kind
	sources map[*sql.Source]sql.From
}

// NewTypeInferrer returns an inferrer that knows no source.
func NewTypeInferrer() kinds { return kinds{map[sql.Expr]sql.Kind{}, map[*sql.Source]sql.From{}} }

// Declare registers the source of n, if n is a relation.
func (k kinds) Declare(n sql.Node) {
	switch n := n.(type) {
	case *sql.TableRef:
		k.sources[n.Source] = n
	case *sql.Derived:
		k.sources[n.Source] = n
	case *sql.TableFunc:
		k.sources[n.Source] = n
	}
}

// KindOf returns the kind of e, or Null if it is unknown.
func (k kinds) KindOf(e sql.Expr) sql.Kind {
	kind, ok := k.known[e]
	if !ok {
		kind = k.infer(e)
		k.known[e] = kind
	}
	return kind
}

func (k kinds) infer(e sql.Expr) sql.Kind {
	switch e := e.(type) {
	case *sql.Literal:
		return inferLiteralKind(e)
	case *sql.Column:
		return k.column(e)
	case *sql.Cast:
		return e.Type.Kind
	case *sql.Call:
		return k.call(e)
	case *sql.Subquery:
		return k.output(e.Query, 0)
	case *sql.Case:
		results := []sql.Expr{e.Else}
		for _, when := range e.Whens {
			results = append(results, when.Then)
		}
		return k.common(results...)
	case *sql.Unary:
		if e.Op == sql.Sub {
			return k.KindOf(e.X)
		}
		return sql.Boolean
	case *sql.Binary:
		return k.binary(e)
	case *sql.Between, *sql.Like, *sql.In, *sql.Exists, *sql.Quantified:
		return sql.Boolean
	}
	return sql.Null
}

func inferLiteralKind(l *sql.Literal) sql.Kind {
	switch {
	case l.Kind != sql.NumberLiteral:
		return [...]sql.Kind{
			sql.NullLiteral: sql.Null, sql.BoolLiteral: sql.Boolean, sql.TextLiteral: sql.Varchar,
		}[l.Kind]
	case strings.ContainsAny(l.Text, "eE"):
		return sql.Double
	case strings.Contains(l.Text, "."):
		return sql.Decimal
	case len(l.Text) < len("2147483647"):
		return sql.Integer
	}
	return sql.BigInt
}

func (k kinds) column(c *sql.Column) sql.Kind {
	if c.Source == nil {
		return sql.Null
	}
	switch from := k.sources[c.Source].(type) {
	case *sql.Derived:
		return k.output(from.Query, c.Index)
	case *sql.TableFunc:
		if k.isSeriesOfIntegers(from) {
			return sql.BigInt
		}
	case *sql.TableRef:
		if from.CTE != nil && from.CTE.Recursive { // whose first rows settle its types
			return k.output(from.CTE.Query.Body.(*sql.SetOp).Left, c.Index)
		} else if from.CTE != nil {
			return k.output(from.CTE.Query, c.Index)
		}
		return from.Table.Columns[c.Index].Type.Kind
	}
	return sql.Null
}

func (k kinds) output(body sql.Body, index int) sql.Kind {
	switch body := body.(type) {
	case *sql.Query:
		return k.output(body.Body, index)
	case *sql.Select:
		return k.KindOf(body.Items[index].Expr)
	case *sql.SetOp:
		return wider(k.output(body.Left, index), k.output(body.Right, index))
	case *sql.Values:
		column := make([]sql.Expr, len(body.Rows))
		for i, row := range body.Rows {
			column[i] = row[index]
		}
		return k.common(column...)
	}
	return sql.Null
}

func wider(a, b sql.Kind) sql.Kind {
	if a == b || sql.TypeOf(a).IsNumber() && sql.TypeOf(b).IsNumber() {
		return max(a, b)
	}
	return sql.Null
}

// common is the kind that holds each of values but a bare NULL.
func (k kinds) common(values ...sql.Expr) (kind sql.Kind) {
	first := true
	for _, e := range values {
		if e == nil || sql.Equal(e, &sql.Literal{}) {
			continue
		}
		if first {
			kind, first = k.KindOf(e), false
		}
		kind = wider(kind, k.KindOf(e))
	}
	return kind
}

func (k kinds) binary(b *sql.Binary) sql.Kind {
	if sql.PrecedenceOf(b) <= sql.TestPrecedence {
		return sql.Boolean
	}
	switch left, right := k.KindOf(b.Left), k.KindOf(b.Right); {
	case b.Op == sql.Concat:
		return sql.Varchar
	case sql.IsDateTime(left) && right == sql.Interval:
		return max(left, sql.Timestamp)
	case left == sql.Date && right == sql.Date:
		return sql.BigInt
	case left == sql.Date && sql.TypeOf(right).IsInteger():
		return sql.Date
	case sql.IsDateTime(left) && sql.IsDateTime(right), b.Op == sql.Mul && right == sql.Interval,
		left == sql.Interval && b.Op != sql.Add:
		return sql.Interval
	case b.Op == sql.Div:
		return sql.Double
	default:
		return wider(left, right)
	}
}

var functionKinds = func() map[string]sql.Kind {
	byName := map[string]sql.Kind{}
	for kind, names := range map[sql.Kind]string{
		sql.BigInt: "count count_if date_diff day dayofweek dayofyear dense_rank epoch_us from_base hour isodow " +
			"length minute month ntile octet_length quarter rank row_number strpos week year",
		sql.Double: "avg corr epoch exp ln log log10 log2 percent_rank pi pow sqrt stddev_pop stddev_samp " +
			"try_divide var_pop var_samp",
		sql.Varchar: "chr concat concat_ws dayname format initcap json_extract_string left lower lpad ltrim md5 " +
			"monthname printf regexp_extract regexp_replace repeat replace reverse right rpad rtrim sha256 " +
			"split_part strftime string_agg strip_accents substring to_char translate trim upper",
		sql.Date:        "current_date date last_day make_date",
		sql.Timestamp:   "date_trunc try_strptime",
		sql.TimestampTZ: "now",
		sql.Boolean:     "bool_and bool_or contains ends_with starts_with",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

func (k kinds) call(call *sql.Call) sql.Kind {
	function := sql.LookupFunction(call.Name)
	if function == nil || len(call.Args) < function.MinArgs {
		return sql.Null
	}
	switch function.Name {
	case "coalesce", "greatest", "least", "mod":
		return k.common(call.Args...)
	case "date_trunc":
		if k.KindOf(call.Args[1]) == sql.TimestampTZ {
			return sql.TimestampTZ
		}
	case "timezone":
		return map[sql.Kind]sql.Kind{sql.Date: sql.TimestampTZ, sql.Timestamp: sql.TimestampTZ,
			sql.TimestampTZ: sql.Timestamp}[k.KindOf(call.Args[1])]
	case "if":
		return k.common(call.Args[1:]...)
	case "abs", "min", "max", "nullif", "round", "trunc", "lag", "lead", "first_value", "last_value", "nth_value", "any_value", "first", "last", "arg_min", "arg_max":
		return k.KindOf(call.Args[0])
	case "sum":
		if kind := k.KindOf(call.Args[0]); kind >= sql.Boolean && kind <= sql.Integer {
			return sql.BigInt
		}
		return wider(sql.HugeInt, k.KindOf(call.Args[0]))
	case "date_part":
		if part, _ := sql.TextOf(call.Args[0]); outbound["date_part:"+part][0] != "" {
			return sql.BigInt
		}
	}
	return functionKinds[function.Name]
}
