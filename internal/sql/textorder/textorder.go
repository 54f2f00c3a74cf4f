// Package textorder refuses queries that order numbers or dates as text, in which 9 comes after 100.
package textorder

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Hazards gives, by table and column name, why a column's order as text is not that of its values.
type Hazards map[*sql.Table]map[string]string

// Options narrow what Check refuses.
type Options struct {
	// AllowCoercion passes a comparison with an operand that is neither a text column nor a text literal, such as
	// amount < 50, in which the engine converts the text.
	AllowCoercion bool
	// AllowGroupOrder passes the ORDER BY of a query with GROUP BY, where a text column only labels the groups.
	AllowGroupOrder bool
}

// A misorder is a column of numbers or dates that was read as text. It has no reason for any other value.
type misorder struct {
	column, reason string
	isText         bool // the value comes from a text column
}

// merge returns the misorder of a value that is either m or other.
func (m misorder) merge(other misorder) misorder {
	if m.reason == "" && other.isText {
		return other
	}
	return m
}

// An orderCheck follows such columns through a query, to refuse a wrong maximum or ranking.
type orderCheck struct {
	Options
	tables  Hazards
	sources map[*sql.Source][]misorder
	outputs map[sql.Body][]misorder
	values  map[sql.Node]misorder
	err     error
}

var (
	// passingOn lists the functions whose result is still the text of their first argument.
	passingOn = []string{"coalesce", "ifnull", "nullif", "replace", "trim", "ltrim", "rtrim", "any_value", "first", "last", "lag", "lead"}
	ordering  = []string{"min", "max", "least", "greatest", "median", "quantile_disc", "quantile_cont"}
)

// Check returns a *sql.Error if a resolved query orders one of the columns in hazards.
func Check(query *sql.Query, hazards Hazards, options Options) error {
	if len(hazards) == 0 {
		return nil
	}
	c := orderCheck{
		Options: options, tables: hazards, sources: map[*sql.Source][]misorder{}, outputs: map[sql.Body][]misorder{},
		values: map[sql.Node]misorder{},
	}
	sql.Rewrite(query, func(n sql.Node) sql.Node {
		c.follow(n)
		c.check(n)
		return n
	})
	return c.err
}

// follow notes what a node gives, once all under it and all that it reads are known.
func (c *orderCheck) follow(n sql.Node) {
	switch n := n.(type) {
	case *sql.TableRef:
		if n.CTE != nil {
			c.sources[n.Source] = c.outputs[n.CTE.Query]
			return
		}
		for i, name := range n.Source.Columns {
			found := misorder{column: name, reason: c.tables[n.Table][name]}
			found.isText = found.reason != "" || i < len(n.Table.Columns) && n.Table.Columns[i].Type.Kind == sql.Varchar
			c.sources[n.Source] = append(c.sources[n.Source], found)
		}
	case *sql.Derived:
		c.sources[n.Source] = c.outputs[n.Query]
	case *sql.Query:
		c.outputs[n] = c.outputs[n.Body]
	case *sql.Select:
		for _, item := range n.Items {
			c.outputs[n] = append(c.outputs[n], c.values[item.Expr])
		}
	case *sql.SetOp:
		left, right := c.outputs[n.Left], c.outputs[n.Right]
		for i := range max(len(left), len(right)) {
			c.outputs[n] = append(c.outputs[n], misorderAt(left, i).merge(misorderAt(right, i)))
		}
	case *sql.Column:
		c.values[n] = misorderAt(c.sources[n.Source], n.Index)
	case *sql.Case:
		c.values[n] = c.values[n.Else]
		for _, when := range n.Whens {
			c.values[n] = c.values[n].merge(c.values[when.Then])
		}
	case *sql.Call:
		if slices.Contains(passingOn, n.Name) && len(n.Args) > 0 {
			c.values[n] = c.values[n.Args[0]]
		}
	}
}

func misorderAt(columns []misorder, i int) misorder {
	if i >= len(columns) {
		return misorder{}
	}
	return columns[i]
}

func (c *orderCheck) check(n sql.Node) {
	switch n := n.(type) {
	case *sql.Query:
		if block, ok := n.Body.(*sql.Select); !c.AllowGroupOrder || !ok || block.GroupBy == nil {
			c.refuseFirstKey(n.OrderBy, c.outputs[n])
		}
	case *sql.Binary:
		if slices.Contains([]sql.Op{sql.Lt, sql.Le, sql.Gt, sql.Ge}, n.Op) {
			c.refuse(n.Left, n.Right)
		}
	case *sql.Between:
		c.refuse(n.X, n.Low, n.High)
	case *sql.Call:
		if c.refuseFirstKey(n.OrderBy, nil); n.Over != nil {
			c.refuseFirstKey(n.Over.OrderBy, nil)
		}
		if slices.Contains(ordering, n.Name) {
			c.refuse(n.Args...)
		} else if (n.Name == "arg_min" || n.Name == "arg_max") && len(n.Args) > 1 {
			c.refuse(n.Args[1])
		}
	}
}

// refuseFirstKey lets later keys pass, since they only break ties.
func (c *orderCheck) refuseFirstKey(keys []sql.Order, outputs []misorder) {
	if len(keys) == 0 {
		return
	}
	if output, ok := keys[0].Expr.(*sql.Output); ok {
		c.values[output] = misorderAt(outputs, output.Index)
	}
	c.refuse(keys[0].Expr)
}

func (c *orderCheck) refuse(values ...sql.Expr) {
	if c.AllowCoercion && slices.ContainsFunc(values, func(value sql.Expr) bool {
		_, isText := sql.TextOf(value)
		return !isText && !c.values[value].isText
	}) {
		return
	}
	for _, value := range values {
		if found := c.values[value]; found.reason != "" && c.err == nil {
			c.err = sql.Errorf(sql.CodeInvalid, value.Position(), "the column %q is text, whose order is not that of its values: %s", found.column, found.reason)
		}
	}
}
