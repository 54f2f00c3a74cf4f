package model

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A Field is something to group or filter by: a column, perhaps in one of its table's roles, or a
// part of the date that a metric goes by.
type Field struct {
	Column *Column
	Role   string
	Part   *Part
}

// A Part is a dimension that every metric with a date has.
type Part struct {
	Name     string
	Synonyms []string
	Values   []string // nil for whole numbers
	SQL      string   // with %s for the local date or time
	Order    string   // likewise, where SQL does not sort well
	Clock    bool     // it needs a time of day
}

// The parts of a date.
var (
	DayOfWeek = &Part{
		Name: "day_of_week", Synonyms: []string{"day of the week", "weekday name"}, SQL: "dayname(%s)", Order: "isodow(%s)",
		Values: strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
	}
	PartOfWeek  = &Part{Name: "part_of_week", SQL: "CASE isodow(%s) >= 6 WHEN TRUE THEN 'Weekend' WHEN FALSE THEN 'Weekday' END", Values: []string{"Weekday", "Weekend"}}
	MonthOfYear = &Part{
		Name: "month_of_year", Synonyms: []string{"month of the year"}, SQL: "monthname(%s)", Order: "month(%s)",
		Values: strings.Fields("January February March April May June July August September October November December"),
	}
	HourOfDay = &Part{Name: "hour_of_day", Synonyms: []string{"hour", "hour of the day"}, SQL: "hour(%s)", Clock: true}

	Parts = []*Part{DayOfWeek, PartOfWeek, MonthOfYear, HourOfDay}
)

// Name returns the shortest name by which Fields finds f and nothing else.
func (m *Model) Name(f Field) string { return m.formatName(f, false) }

// DimensionName is like Name, but ignores the tables that no metric is joined to, unless f is in one.
func (m *Model) DimensionName(f Field) string { return m.formatName(f, true) }

func (m *Model) formatName(f Field, amongMetricTables bool) string {
	if f.Part != nil {
		return f.Part.Name
	}
	name, table := f.Column.Def.Name, f.Column.Table
	if table.isDerived {
		return name
	}
	qualified := table.Short + "." + name
	if m.Catalog.Table(table.Short) != table.Def {
		qualified = table.Def.Name + "." + name
	}
	folded := strings.ToLower(name)
	isShared := m.hasNamesake(f.Column, amongMetricTables) || calendar.Grain(folded).Valid()
	switch {
	case f.Role == "" && (isShared || strings.Contains(name, ".") && !m.isExactName(name, f)):
		return qualified
	case f.Role == "":
		return name
	case (m.roleTarget(f.Role, table) || !isShared) && m.isExactName(f.Role+"."+name, f):
		return f.Role + "." + name
	}
	return f.Role + "." + qualified
}

func (m *Model) isExactName(name string, f Field) bool {
	return slices.Equal(m.Fields(name), []Field{f})
}

// roleTarget reports whether a join in that role ends at the table.
func (m *Model) roleTarget(role string, table *Table) bool {
	return slices.ContainsFunc(m.edgesByRole[strings.ToLower(role)], func(e *Edge) bool { return e.To == table })
}

// Edges returns all joins.
func (m *Model) Edges() []*Edge {
	var edges []*Edge
	for _, table := range m.Tables {
		edges = append(edges, table.Edges...)
	}
	return edges
}

// Label returns f in words.
func (m *Model) Label(f Field) string {
	if f.Part != nil {
		return strings.ReplaceAll(f.Part.Name, "_", " ")
	}
	if f.Column.Table.isDerived {
		return f.Column.label
	}
	label, noun := strings.TrimPrefix(words.Phrase(f.Column.Words()), "is "), f.Column.Table.Noun
	role := words.Phrase(words.SplitName(f.Role))
	switch {
	case f.Column == f.Column.Table.Naming() && role != "" && m.roleTarget(f.Role, f.Column.Table):
		return role
	case f.Column == f.Column.Table.Naming():
		label = noun
	case role == "" && m.hasNamesake(f.Column, true) && !strings.HasPrefix(label, noun):
		label = noun + " " + label
	}
	return strings.TrimSpace(role + " " + label)
}

// Fields returns what a name in a request may stand for: a column, by its name or else a synonym; a
// table or role, for the column that names its rows; or a part of the date.
func (m *Model) Fields(name string) []Field {
	if def, column := m.Catalog.Column(name); column != nil && m.tables[def] != nil {
		if column := m.tables[def].Column(column.Name); column != nil {
			return []Field{{Column: column}}
		}
	}
	if columns := m.columnsByName[strings.ToLower(name)]; columns != nil {
		return lists.Map(columns, func(c *Column) Field { return Field{Column: c} })
	}
	if role, rest, ok := strings.Cut(name, "."); ok {
		return m.inRole(role, m.Fields(rest))
	}
	for _, part := range Parts {
		if strings.EqualFold(part.Name, name) {
			return []Field{{Part: part}}
		}
	}
	return m.fieldsByWords(words.StemKey(words.SplitName(name)))
}

func (m *Model) fieldsByWords(key string) []Field {
	spells := func(name string) bool { return words.StemKey(words.SplitName(name)) == key }
	fields := m.columnsWhere(func(c *Column) bool { return spells(c.Def.Name) || slices.ContainsFunc(c.Def.Synonyms, spells) })
	if fields == nil {
		fields = m.columnsWhere(func(c *Column) bool { return (spells(c.Table.Short) || spells(c.Table.Noun)) && c == c.Table.Naming() })
	}
	if fields == nil {
		for _, edge := range m.Edges() {
			if field := (Field{Column: edge.To.Naming(), Role: edge.Role}); spells(edge.Role) && field.Column != nil && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func (m *Model) columnsWhere(keep func(*Column) bool) []Field {
	var fields []Field
	for _, table := range m.Tables {
		for _, column := range table.Columns {
			if keep(column) {
				fields = append(fields, Field{Column: column})
			}
		}
	}
	return fields
}

// inRole keeps the fields that a join in that role leads to: directly if any are, else further on.
func (m *Model) inRole(role string, fields []Field) []Field {
	var direct, further []Field
	for _, field := range fields {
		edges := m.edgesByRole[strings.ToLower(role)]
		i := slices.IndexFunc(edges, func(e *Edge) bool {
			return field.Column != nil && e.To.Reaches(field.Column.Table)
		})
		if i < 0 || field.Role != "" {
			continue
		}
		if field.Role = edges[i].Role; m.roleTarget(role, field.Column.Table) {
			direct = append(direct, field)
		} else {
			further = append(further, field)
		}
	}
	if direct != nil {
		return direct
	}
	return further
}

// AllFields returns a field for every column.
func (m *Model) AllFields() []Field { return m.columnsWhere(func(*Column) bool { return true }) }
