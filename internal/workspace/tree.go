package workspace

import (
	"errors"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
)

// Parse reads a query in the product's own dialect.
func Parse(text string) (*sql.Query, error) { return parser.Parse(text, sql.DuckDB) }

// ParseExpr reads an expression in the product's own dialect.
func ParseExpr(text string) (sql.Expr, error) { return parser.ParseExpr(text, sql.DuckDB) }

// WithoutPosition drops an error's place in generated SQL, which no user has seen.
func WithoutPosition(err error) error {
	if fault, ok := errors.AsType[*sql.Error](err); ok {
		return &sql.Error{Code: fault.Code, Message: fault.Message}
	}
	return err
}

// TableName returns the dotted name that a reference reads, in lower case.
func TableName(ref *sql.TableRef) string { return strings.ToLower(sql.Dotted(ref.Path)) }

// TableRefs lists an unresolved query's references to tables, leaving out those named like one of its CTEs.
func TableRefs(query *sql.Query) []*sql.TableRef {
	var refs []*sql.TableRef
	ctes := map[string]bool{}
	sql.Walk(query, func(node sql.Node) bool {
		switch node := node.(type) {
		case *sql.TableRef:
			refs = append(refs, node)
		case *sql.Query:
			for _, cte := range node.With {
				ctes[strings.ToLower(cte.Name.Name)] = true
			}
		}
		return true
	})
	return slices.DeleteFunc(refs, func(ref *sql.TableRef) bool { return len(ref.Path) == 1 && ctes[TableName(ref)] })
}

// UsesClock reports whether a tree may read the present time.
func UsesClock(root sql.Node) bool {
	uses := false
	sql.Walk(root, func(node sql.Node) bool {
		if call, ok := node.(*sql.Call); ok {
			if f := sql.LookupFunction(call.Name); f != nil {
				uses = uses || slices.Contains([]string{"now", "current_date", "localtimestamp"}, f.Name) || f.Name == "age" && len(call.Args) == 1
			}
		}
		return !uses
	})
	return uses
}

func countsDistinct(query *sql.Query) (found bool) {
	sql.Walk(query, func(node sql.Node) bool {
		call, ok := node.(*sql.Call)
		found = found || ok && call.Distinct && strings.EqualFold(call.Name, "count")
		return !found
	})
	return found
}

// oneTable is a schema whose only table has a name that no query can spell.
type oneTable struct {
	ref   *sql.TableRef
	table *sql.Table
}

func (s oneTable) TableNames() []string { return nil }

func (s oneTable) Table(ref *sql.TableRef) (*sql.Table, error) {
	if ref != s.ref {
		return nil, nil
	}
	return s.table, nil
}

// BindRowExpr checks an expression on one row of the fields, and returns its type and the columns
// that it reads. It uses the tree up.
func BindRowExpr(e sql.Expr, fields []sql.Field) (sql.Type, []string, error) {
	var refused error
	sql.Walk(e, func(node sql.Node) bool {
		if call, ok := node.(*sql.Call); ok && call.IsAggregate() {
			refused = sql.Errorf(sql.CodeInvalid, call.Pos, "%s reads many rows, but a check is on one; add OVER (...)", call.Name)
		}
		return refused == nil
	})
	if refused != nil {
		return sql.Type{}, nil, refused
	}
	return BindExpr(e, fields)
}

// BindExpr is BindRowExpr for an expression that may aggregate all rows.
func BindExpr(e sql.Expr, fields []sql.Field) (sql.Type, []string, error) {
	ref := &sql.TableRef{Path: sql.Path("the input")}
	block := &sql.Select{Items: []sql.Item{{Expr: e}}, From: ref}
	query := &sql.Query{Body: block}
	if err := resolver.Resolve(query,
		oneTable{ref, &sql.Table{Path: []string{"the input"}, Columns: fields}}); err != nil {
		return sql.Type{}, nil, err
	}
	var columns []string
	sql.Walk(query, func(node sql.Node) bool {
		if column, ok := node.(*sql.Column); ok && column.Source == ref.Source && !slices.Contains(columns, fields[column.Index].Name) {
			columns = append(columns, fields[column.Index].Name)
		}
		return true
	})
	outputs, err := engine.Describe(query)
	if err != nil {
		return sql.Type{}, nil, err
	}
	return outputs[0].Type, columns, nil
}

// Literal returns the query whose rows are the given texts, cast to the fields' types. "" is NULL.
func Literal(fields []sql.Field, rows [][]string) *sql.Query {
	block := &sql.Select{}
	if len(rows) == 0 {
		rows, block.Where = [][]string{make([]string, len(fields))}, &sql.Literal{Kind: sql.BoolLiteral, Text: "false"}
	}
	values := &sql.Values{Rows: make([][]sql.Expr, len(rows))}
	for i, row := range rows {
		for _, text := range row {
			values.Rows[i] = append(values.Rows[i], &sql.Literal{Kind: sql.TextLiteral, Text: text})
		}
	}
	for _, field := range fields {
		text := &sql.Call{Name: "nullif", Args: []sql.Expr{&sql.Column{Path: sql.Path(field.Name)}, &sql.Literal{Kind: sql.TextLiteral}}}
		block.Items = append(block.Items, sql.Item{Expr: &sql.Cast{X: text, Type: field.Type}, Alias: sql.Path(field.Name)[0]})
	}
	block.From = &sql.Derived{Query: &sql.Query{Body: values}, Alias: sql.Alias{Name: sql.Ident{Name: "t"}, Columns: sql.Path(NamesOf(fields)...)}}
	return &sql.Query{Body: block}
}
