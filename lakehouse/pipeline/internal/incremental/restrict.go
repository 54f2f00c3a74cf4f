package incremental

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// maxListedValues bounds the literals of one IN list. A list lets the engine skip data files by their statistics.
const maxListedValues = 1024

// Restrict returns a condition that each target has a value that its key has in some row of source, NULL included.
// Keys are expressions over the query source. The condition depends on the targets alone, so it selects whole groups;
// with several keys, it may select groups that source does not have.
func (d *Deriver) Restrict(ctx context.Context, source string, keys, targets []string) (string, error) {
	return d.restrictFrom(ctx, "("+source+") AS source", keys, targets)
}

// restrictFrom is Restrict for keys over a FROM clause.
func (d *Deriver) restrictFrom(ctx context.Context, from string, keys, targets []string) (string, error) {
	if len(keys) == 0 {
		return "true", nil
	}
	values, err := d.Define(ctx, "SELECT %s FROM %s", formatItems(keys), from)
	if err != nil || values.RowCount == 0 {
		return "false", err
	}
	conditions := make([]string, len(keys))
	for i, field := range values.Fields {
		if conditions[i], err = d.restrictColumn(ctx, values.Name, field, "("+targets[i]+")"); err != nil {
			return "", err
		}
	}
	return ws.All(conditions), nil
}

func (d *Deriver) restrictColumn(ctx context.Context, relation string, key sql.Field, target string) (string, error) {
	distinct, err := d.query(ctx,
		"SELECT %[1]s IS NULL, CAST(%[1]s AS VARCHAR) FROM (SELECT DISTINCT %[1]s FROM %[2]s) AS t "+
			"ORDER BY 1 DESC LIMIT %[3]d",
		key.Name, relation, maxListedValues+1)
	if err != nil {
		return "", err
	}
	isListed := len(distinct) <= maxListedValues && hasExactText(key.Type)
	var alternatives []string
	if distinct[0][0] == "true" {
		alternatives, distinct = append(alternatives, target+" IS NULL"), distinct[1:]
	}
	membership := fmt.Sprintf("%s IN (SELECT %s FROM %s)", target, key.Name, relation)
	switch {
	case len(distinct) == 0:
		return ws.Any(alternatives), nil
	case isListed && !slices.ContainsFunc(distinct, func(row ws.Row) bool { return !isPrintable(row[1]) }):
		membership = target + " IN (" + ws.Each(distinct, ", ", func(row ws.Row) string {
			return formatLiteral(row[1], key.Type)
		}) + ")"
	case key.Type.IsInteger() || key.Type.Kind == sql.Date:
		bounds, err := d.query(ctx, "SELECT CAST(min(%[1]s) AS VARCHAR), CAST(max(%[1]s) AS VARCHAR) FROM %[2]s",
			key.Name, relation)
		if err != nil {
			return "", err
		}
		membership = fmt.Sprintf("%s BETWEEN %s AND %s AND %s",
			target, formatLiteral(bounds[0][0], key.Type), formatLiteral(bounds[0][1], key.Type), membership)
	}
	return ws.Any(append(alternatives, membership)), nil
}

// hasExactText reports whether every value of t survives a cast to text and back.
func hasExactText(t sql.Type) bool {
	return t.IsInteger() || slices.Contains([]sql.Kind{sql.Decimal, sql.Varchar, sql.Boolean, sql.Date, sql.Timestamp},
		t.Kind)
}

// isPrintable reports whether text is fit for a literal in a list.
func isPrintable(text string) bool {
	const maxLength = 256
	return len(text) <= maxLength && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func formatLiteral(text string, t sql.Type) string {
	return "CAST(" + ws.Text(text) + " AS " + t.String() + ")"
}

// formatItems writes a select list with the names of formatColumns.
func formatItems(expressions []string) string {
	items := make([]string, len(expressions))
	for i, name := range formatColumns(len(expressions)) {
		items[i] = expressions[i] + " AS " + name
	}
	return strings.Join(items, ", ")
}

func formatColumns(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("_c%d", i)
	}
	return names
}
