package model

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// NewDerivedTable returns an empty table for the common table expression called name. No Model lists it.
func NewDerivedTable(name string) *Table {
	t := &Table{Def: &catalog.Table{Name: name}, Short: name, Noun: "row", isDerived: true}
	t.reaches = map[*Table]bool{t: true}
	return t
}

// IsDerived reports whether t comes from NewDerivedTable.
func (t *Table) IsDerived() bool { return t.isDerived }

// SetWithClause sets the text that precedes a query for facts about the derived table t.
func (t *Table) SetWithClause(clause string) { t.withClause = clause }

// AddColumn adds a column to the derived table t.
func (t *Table) AddColumn(name, label string, typ sql.Type) *Column {
	column := &Column{Def: &catalog.Column{Name: name}, Table: t, Type: typ, label: label}
	t.Columns = append(t.Columns, column)
	return column
}

// AddEdge makes the columns from of the derived table t reference the columns to, unless t already references
// their table in that role.
func (t *Table) AddEdge(from, to []*Column, role string) {
	target := to[0].Table
	if !slices.ContainsFunc(t.Edges, func(e *Edge) bool { return e.To == target && e.Role == role }) {
		t.Edges = append(t.Edges, &Edge{From: t, To: target, FromColumns: from, ToColumns: to, Role: role})
		maps.Copy(t.reaches, target.reaches)
	}
}

// HasSingleValue reports whether column has at most one distinct value other than NULL.
func (m *Model) HasSingleValue(ctx context.Context, column *Column) (bool, error) {
	query := fmt.Sprintf("SELECT 'yes' FROM %s HAVING count(DISTINCT %s) > 1", column.Table.SQL(),
		Name(column.Def.Name))
	hasSeveral, err := m.finds(ctx, query, []*Table{column.Table})
	return !hasSeveral, err
}

// NewMeasureMetric returns the metric for one aggregate function over table. It has no Aggregate template: the
// caller writes the call.
func NewMeasureMetric(name, label string, table *Table, function string, nature Nature) *Metric {
	return &Metric{
		Def: &catalog.Metric{Name: name}, Nature: nature, Implied: true, Table: table, Time: table.Time,
		Shape: Shape{Function: function}, label: label,
	}
}

// GetColumnFormat returns the format of a metric that aggregates column. Without one, a column whose name ends in
// a word such as "price" is money if the catalog has a currency.
func (m *Model) GetColumnFormat(column *Column) catalog.Format {
	for _, metric := range column.Table.metrics {
		if metric.Of == column && !metric.Nature.Counts() && metric.Def.Format != "" {
			return metric.Def.Format
		}
	}
	if name := column.words; m.Catalog.Currency != "" && len(name) > 0 && moneyWords[name[len(name)-1].Stem] {
		return catalog.FormatCurrency
	}
	return catalog.FormatNumber
}
