package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// isWithheld reports whether the guard refused a query for naming what the caller cannot see.
func isWithheld(err error) bool {
	refusal, ok := errors.AsType[*guard.Refusal](err)
	return ok && slices.Contains([]guard.Code{guard.CodeUnknownTable, guard.CodeUnknownColumn}, refusal.Code)
}

// withoutHiddenQueries returns the catalog less the verified questions, terms and metrics whose own
// queries name what a role cannot see. The planner finds the rest that is hidden, but reads no query.
func withoutHiddenQueries(full *catalog.Catalog, g *guard.Guard) *catalog.Catalog {
	hidden := func(query string) bool {
		_, err := g.Check(query)
		return isWithheld(err)
	}
	hiddenWithin := func(expression string) bool {
		return slices.ContainsFunc(nodesOf[*sql.Query](expression), func(q *sql.Query) bool {
			text, err := printer.Print(q, sql.DuckDB)
			return err == nil && hidden(text)
		})
	}
	kept := *full
	kept.VerifiedQuestions = slices.DeleteFunc(slices.Clone(full.VerifiedQuestions),
		func(q catalog.VerifiedQuestion) bool {
			return hidden(q.SQL) || q.Request != nil && slices.ContainsFunc(q.Request.GroupBy, func(name string) bool {
				table, column := full.Column(name)
				return column == nil || hidden("SELECT "+sql.QuoteName(column.Name)+" FROM "+quoteTable(table.Name))
			})
		})
	kept.Glossary = slices.DeleteFunc(slices.Clone(full.Glossary), func(t catalog.Term) bool { return hiddenWithin(t.Filter) })
	kept.Metrics = slices.DeleteFunc(slices.Clone(full.Metrics), func(m catalog.Metric) bool { return hiddenWithin(m.SQL) || hiddenWithin(m.Filter) })
	for before := len(full.Metrics); len(kept.Metrics) < before; { // then the formulas over those
		before = len(kept.Metrics)
		kept.Metrics = slices.DeleteFunc(slices.Clone(kept.Metrics), func(m catalog.Metric) bool {
			return m.Table == "" && slices.ContainsFunc(nodesOf[*sql.Column](m.SQL), func(c *sql.Column) bool {
				return full.Metric(sql.Dotted(c.Path)) != nil && kept.Metric(sql.Dotted(c.Path)) == nil
			})
		})
	}
	return &kept
}

// nodesOf returns the outermost nodes of one type in a catalog's expression. One that is empty or
// malformed has none; the planner reports the latter.
func nodesOf[T sql.Node](expression string) (nodes []T) {
	if e, err := parser.ParseExpr(expression, sql.DuckDB); err == nil {
		sql.Walk(e, func(n sql.Node) bool {
			node, found := n.(T)
			if found {
				nodes = append(nodes, node)
			}
			return !found
		})
	}
	return nodes
}

// tellable returns the error of a query that passed the guard, if it is the query's own. One that a
// row filter or mask raised may quote a hidden row or a value before its mask, so it is replaced.
func (s *scope) tellable(ctx context.Context, verdict guard.Verdict, err error) error {
	for _, table := range verdict.Tables {
		switch {
		case !s.narrowed(table):
		case ctx.Err() != nil:
			return ctx.Err()
		case strings.Contains(verdict.SQL, " AS OF "): // the present rows say nothing of the past ones
			return fmt.Errorf("the query failed on a past version, and the cause is withheld because your role sees only part of %s; "+
				"check the version with table_history, and the query on the present version", table)
		case !s.canRead(ctx, table, verdict.Columns):
			return fmt.Errorf("%s cannot be read under your role's filters and masks, and the cause is withheld because it may quote "+
				"hidden data; ask the catalog's owner to run their SQL under a role without filters", table)
		}
	}
	return err
}

// canRead reports whether a table's columns, among those given, can be read to the last row.
func (s *scope) canRead(ctx context.Context, table string, columns []guard.ColumnRef) bool {
	counts := []string{"COUNT(*)"}
	for _, column := range columns {
		if column.Table == table {
			counts = append(counts, "COUNT("+sql.QuoteName(column.Column)+")")
		}
	}
	_, _, err := runGuarded(ctx, s.guard, s.engine, "SELECT "+strings.Join(counts, ", ")+" FROM "+quoteTable(table), unlimited, unlimited)
	return err == nil
}
