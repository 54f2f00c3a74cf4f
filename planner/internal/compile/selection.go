package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A selection is a block with its outputs and order, before the limit is applied.
type selection struct {
	block   *block
	columns []resultColumn
	hidden  []resultColumn // further columns of a step

	order         []sortTerm // leaves no two different rows tied
	explicitOrder int        // how many of order the request gave
	partition     []string   // the SQL of limit_per
	reading       describe.Query
}

// A resultColumn is an output with its SQL.
type resultColumn struct {
	request.Column
	sql    string
	typ    sql.Type
	format catalog.Format // also set for a field
	field  model.Field    // the field that it shows, if any
}

type sortTerm struct {
	sql  string
	desc bool
}

// isRanked reports whether the limit of r needs a window function.
func isRanked(r request.Request) bool { return len(r.LimitPer) > 0 || r.KeepTies }

// writeSortTerms returns the terms of an ORDER BY clause, each key once. NULLs sort last by default.
func writeSortTerms(order []sortTerm, writeKey func(string) string) []string {
	var keys, terms []string
	for _, term := range order {
		if slices.Contains(keys, term.sql) {
			continue
		}
		text := writeKey(term.sql)
		if term.desc {
			text += " DESC"
		}
		keys, terms = append(keys, term.sql), append(terms, text)
	}
	return terms
}

// writeSelection returns the query without its WITH clause.
func (c *compiler) writeSelection(s *selection) string {
	columns := slices.Concat(s.columns, s.hidden)
	if isRanked(c.request) {
		return c.writeRanked(s, columns)
	}
	query := s.block.query(lists.Map(columns, resultColumn.writeItem))
	if c.step == nil || c.request.Limit > 0 {
		query += sqlClause("ORDER BY", ", ", writeSortTerms(s.order, func(key string) string {
			i := slices.IndexFunc(columns, func(column resultColumn) bool {
				return column.IsMetric && column.sql == key
			})
			if i >= 0 {
				return model.Name(columns[i].Name)
			}
			return key
		}))
	}
	if c.request.Limit > 0 {
		query += fmt.Sprint("\nLIMIT ", c.request.Limit)
	}
	return query
}

func (column resultColumn) writeItem() string { return as(column.sql, column.Name) }

// writeRanked applies a limit that keeps ties, or holds within each partition.
func (c *compiler) writeRanked(s *selection, columns []resultColumn) string {
	function, ranking := "row_number()", s.order
	if c.request.KeepTies {
		function, ranking = "rank()", s.order[:s.explicitOrder]
	}
	window := sqlClause("PARTITION BY", ", ", s.partition) +
		sqlClause("ORDER BY", ", ", writeSortTerms(ranking, func(key string) string { return key }))
	outputs := lists.Map(columns, func(column resultColumn) string { return model.Name(column.Name) })
	// findOrAddColumn returns the name of the inner query's column for the SQL key.
	findOrAddColumn := func(name, key string) string {
		i := slices.IndexFunc(columns, func(column resultColumn) bool { return column.sql == key })
		if i < 0 {
			name = model.Unused(name, lists.Map(columns, func(column resultColumn) string { return column.Name }))
			i, columns = len(columns), append(columns, resultColumn{Name: name, sql: key})
		}
		return model.Name(columns[i].Name)
	}
	rank := findOrAddColumn("rank", function+" OVER ("+strings.TrimSpace(window)+")")
	var order []string
	if c.step == nil {
		terms := append(lists.Map(s.partition, func(key string) sortTerm { return sortTerm{sql: key} }), s.order...)
		order = writeSortTerms(terms, func(key string) string { return findOrAddColumn("sort_key", key) })
	}
	outer := &block{
		from:  nested(s.block.query(lists.Map(columns, resultColumn.writeItem)), c.freeName("ranked")),
		where: []string{fmt.Sprint(rank, " <= ", c.request.Limit)},
	}
	return outer.query(outputs) + sqlClause("ORDER BY", ", ", order)
}
