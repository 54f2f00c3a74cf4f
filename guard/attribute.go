package guard

import (
	"regexp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var decimalNumber = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// An attributeBinder replaces the placeholders of one view with an identity's values.
type attributeBinder struct {
	sql.FirstError
	identity Identity
	target   sql.Dialect
	tables   map[*sql.Source]*sql.Table
}

// bindAttributes replaces each :name with text or, where it is compared with a column of numbers, a number.
// In an IN list, it replaces the name of a list with all of its values.
func bindAttributes(view *sql.Query, identity Identity, target sql.Dialect) error {
	b := attributeBinder{identity: identity, target: target, tables: map[*sql.Source]*sql.Table{}}
	b.bindNode(view)
	return b.Err
}

func (b *attributeBinder) bindNode(n sql.Node) sql.Node {
	needsTextComparison := false
	switch n := n.(type) {
	case *sql.TableRef:
		b.tables[n.Source] = n.Table
	case *sql.Param:
		return b.bindOperand(nil, n)
	case *sql.Binary:
		needsTextComparison = n.Op == sql.Eq && (b.isCoercible(n.Left, n.Right) || b.isCoercible(n.Right, n.Left))
		if n.Op != sql.Concat {
			n.Left, n.Right = b.bindOperand(n.Right, n.Left), b.bindOperand(n.Left, n.Right)
		}
	case *sql.Between:
		n.Low, n.High = b.bindOperand(n.X, n.Low), b.bindOperand(n.X, n.High)
	case *sql.In:
		needsTextComparison = b.isCoercible(n.X, n.List...)
		n.List = b.bindList(n)
	}
	sql.MapChildren(n, b.bindNode)
	if needsTextComparison {
		return addTextComparison(n.(sql.Expr))
	}
	return n
}

func (b *attributeBinder) bindList(in *sql.In) (list []sql.Expr) {
	for _, item := range in.List {
		param, ok := item.(*sql.Param)
		if !ok {
			list = append(list, item)
			continue
		}
		for _, value := range b.getValues(param.Name) {
			list = append(list, b.buildLiteral(in.X, param.Name, value))
		}
	}
	return list
}

// getValues returns at least one value, which is empty if the identity has none.
func (b *attributeBinder) getValues(name string) []string {
	values := b.identity.Lists[name]
	if len(values) == 0 {
		return []string{b.identity.Attributes[name]}
	} else if b.identity.Attributes[name] != "" {
		b.Failf(sql.Code(CodeInvalidAttribute), sql.Pos{}, "the attribute %q is in both Attributes and Lists", name)
	}
	return values
}

// bindOperand returns e, or its value if it is a placeholder. other is what e is compared with, or nil.
func (b *attributeBinder) bindOperand(other, e sql.Expr) sql.Expr {
	param, ok := e.(*sql.Param)
	if !ok {
		return e
	}
	values := b.getValues(param.Name)
	if len(values) > 1 {
		b.Failf(sql.Code(CodeInvalidAttribute), sql.Pos{},
			"the attribute %q has %d values, but role %q reads it outside an IN list", param.Name, len(values),
			b.identity.Role)
	}
	return b.buildLiteral(other, param.Name, values[0])
}

func (b *attributeBinder) buildLiteral(other sql.Expr, name, value string) sql.Expr {
	columnType, _ := b.getColumnType(other)
	switch {
	case value == "":
		b.Failf(sql.Code(CodeMissingAttribute), sql.Pos{},
			"role %q needs the attribute %q; give it a value", b.identity.Role, name)
	case !columnType.IsNumber():
	case decimalNumber.MatchString(value):
		return number(value)
	default:
		b.Failf(sql.Code(CodeInvalidAttribute), sql.Pos{}, "the attribute %q must be a number", name)
	}
	return &sql.Literal{Kind: sql.TextLiteral, Text: value}
}

func (b *attributeBinder) getColumnType(e sql.Expr) (columnType sql.Type, isColumn bool) {
	if c, ok := e.(*sql.Column); ok && b.tables[c.Source] != nil {
		return b.tables[c.Source].Columns[c.Index].Type, true
	}
	return sql.Type{}, false
}

// isCoercible reports whether MySQL might read one of operands as a number that it does not spell. Beside a
// numeric column it takes '7x' for 7 and 'x' for 0, and a column without a Type may be numeric.
func (b *attributeBinder) isCoercible(column sql.Expr, operands ...sql.Expr) bool {
	if columnType, isColumn := b.getColumnType(column); b.target != sql.MySQL || !isColumn ||
		columnType.Kind != sql.Null {
		return false
	}
	return slices.ContainsFunc(operands, func(e sql.Expr) bool {
		param, ok := e.(*sql.Param)
		return ok &&
			slices.ContainsFunc(b.getValues(param.Name), func(v string) bool { return !decimalNumber.MatchString(v) })
	})
}

// addTextComparison requires an equality or a list test to hold for the text of its column as well.
// The original stays, for the column's index.
func addTextComparison(test sql.Expr) sql.Expr {
	asText := sql.Clone(test)
	sql.MapChildren(asText, func(n sql.Node) sql.Node {
		if c, ok := n.(*sql.Column); ok {
			return &sql.Binary{Op: sql.Concat, Left: c, Right: &sql.Literal{Kind: sql.TextLiteral}}
		}
		return n
	})
	return sql.Chain(sql.And, test, asText)
}
