package dq

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// BuildAggregateQuery returns the query for [Totals.Aggregates] on a quoted table of clean rows. Its one row has
// 1 for each rule that holds and 0 for any other. It is "" if no rule has an Aggregate.
func (s *Suite) BuildAggregateQuery(table string) string {
	if len(s.aggregates) == 0 {
		return ""
	}
	return "SELECT " + strings.Join(s.aggregates, ", ") + " FROM " + table
}

// bindAggregate returns the select item of a rule with an Aggregate.
func bindAggregate(rule Rule, fields []sql.Field) (string, error) {
	condition, err := ws.ParseExpr(rule.Aggregate)
	if err != nil {
		return "", err
	}
	text, err := printer.PrintExpr(condition, sql.DuckDB)
	if err != nil {
		return "", err
	}
	hasAggregate := false
	sql.Walk(condition, func(n sql.Node) bool {
		call, isCall := n.(*sql.Call)
		hasAggregate = hasAggregate || isCall && call.IsAggregate()
		_, isQuery := n.(*sql.Query)
		return !isQuery
	})
	if !hasAggregate {
		return "", errors.New("the aggregate calls no function such as avg or count; " +
			"use check for a condition on each row")
	}
	resultType, _, err := ws.BindExpr(condition, fields)
	if err == nil && resultType.Kind != sql.Boolean {
		err = fmt.Errorf("the aggregate gives %s; it must be a condition, such as avg(amount) BETWEEN 10 AND 50",
			resultType)
	}
	return fmt.Sprintf("CASE WHEN coalesce(%s, %t) THEN 1 ELSE 0 END", text, rule.AllowNull), err
}
