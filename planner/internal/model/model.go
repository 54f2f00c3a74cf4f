// Package model binds a catalog to the tables that one identity can read: how they join, what each
// metric is made of, and what has been learned from the data. What the identity cannot read is
// absent, so nothing built on a Model can name it.
package model

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A Model is a catalog at one version of the data. Goroutines may share it.
type Model struct {
	Catalog  *catalog.Catalog
	Calendar calendar.Calendar
	Location *time.Location
	now      func() time.Time

	Tables  []*Table
	Metrics []*Metric
	Terms   []*Term
	// Unreadable is why a table is missing, if one could not be read.
	Unreadable error

	tables            map[*catalog.Table]*Table
	tableNames        map[string]bool      // short, in lower case
	columnsByName     map[string][]*Column // in lower case
	edgesByRole       map[string][]*Edge   // in lower case
	metricsByName     map[string]*Metric   // in lower case
	definedNames      map[string]bool      // of all the catalog's metrics, in lower case
	hasCurrencyMetric bool
	implied           impliedMetrics
	namesakes         map[string]int // how many metrics, terms and columns joined to a metric have each lower-case name
	facts             *facts
	routeCache        *routeCache
}

// A Table is a readable table, or the result of a step.
type Table struct {
	Def     *catalog.Table
	Short   string // its name without the schema
	Noun    string // what one row is, such as "customer"
	Columns []*Column
	Key     []*Column
	// BusinessKey identifies an entity if the rows are versions. ValidFrom and ValidTo bound a row's validity.
	BusinessKey        []*Column
	ValidFrom, ValidTo *Column
	Label              *Column
	Edges              []*Edge
	Time               Field // the date of its rows; zero if it has none

	reaches             map[*Table]bool // by following Edges
	naming              *Column
	metrics             []*Metric // those that aggregate it
	hasUnreadableMetric bool
	isJoinedToMetric    bool
	isDerived           bool
	withClause          string // defines a derived table
}

// A Column is a readable column.
type Column struct {
	Def   *catalog.Column
	Table *Table
	Type  sql.Type
	Edge  *Edge // set if this column alone references another table

	words []words.Word
	label string // of a derived table's column
}

// An Edge is a many-to-one join.
type Edge struct {
	From, To               *Table
	FromColumns, ToColumns []*Column
	Role                   string // as declared, else the referencing column's name without "id"
}

// build makes a model of the catalog's tables that have types. It leaves out the metrics and terms
// that cannot be bound, and returns why.
func build(cat *catalog.Catalog, types map[*catalog.Table]map[string]string) (*Model, []error) {
	m := &Model{
		routeCache: &routeCache{},
		Catalog:    cat, Location: cat.Location(), tables: map[*catalog.Table]*Table{}, namesakes: map[string]int{},
		Calendar: calendar.Calendar{WeekStart: cat.WeekStart.Weekday(), FiscalStart: cat.FiscalYearStart.Month()},
	}
	for i := range cat.Tables {
		if def := &cat.Tables[i]; len(types[def]) > 0 {
			m.tables[def] = newTable(def, types[def])
			m.Tables = append(m.Tables, m.tables[def])
		}
	}
	for _, table := range m.Tables {
		m.addEdges(table)
	}
	for _, table := range m.Tables {
		table.reaches = map[*Table]bool{}
		table.markReach(table.reaches)
	}
	for _, table := range m.Tables {
		table.Time = m.findTimeField(table, table.Def.Time)
	}
	m.indexNames()
	m.hasCurrencyMetric = slices.ContainsFunc(cat.Metrics, func(def catalog.Metric) bool {
		return def.Format == catalog.FormatCurrency
	})
	faults := append(m.bindMetrics(), m.bindTerms()...)
	m.indexMetrics()
	m.markMetricTables()
	m.countNames()
	m.addImplied()
	return m, faults
}

func newTable(def *catalog.Table, types map[string]string) *Table {
	short := def.Name[strings.LastIndexByte(def.Name, '.')+1:]
	table := &Table{Def: def, Short: short, Noun: nounOf(short)}
	folded := map[string]string{}
	for name, typ := range types {
		folded[strings.ToLower(name)] = typ
	}
	for i := range def.Columns {
		if typ, ok := folded[strings.ToLower(def.Columns[i].Name)]; ok {
			table.Columns = append(table.Columns, &Column{Def: &def.Columns[i], Table: table, Type: parseType(typ), words: slices.Clip(words.SplitName(def.Columns[i].Name))})
		}
	}
	table.Key, table.Label = table.columns(def.PrimaryKey), table.Column(def.Label)
	table.BusinessKey = table.columns(def.BusinessKey)
	table.ValidFrom, table.ValidTo = table.Column(def.ValidFrom), table.Column(def.ValidTo)
	table.naming = table.findNamingColumn()
	return table
}

var layerWords = words.NewSet("dim fact fct f d stg raw tbl table src")

// nounOf turns "dim_customers" into "customer".
func nounOf(table string) string {
	list := words.SplitName(table)
	if kept := slices.DeleteFunc(slices.Clone(list), func(w words.Word) bool { return layerWords[w.Text] }); len(kept) > 0 {
		list = kept
	}
	if last := len(list) - 1; last >= 0 {
		list[last].Text = list[last].Stem
	}
	return words.Phrase(list)
}

// Column returns the column of that name, ignoring case, or nil.
func (t *Table) Column(name string) *Column {
	for _, column := range t.Columns {
		if strings.EqualFold(column.Def.Name, name) {
			return column
		}
	}
	return nil
}

// columns returns the named columns, or nil if one is missing.
func (t *Table) columns(names []string) []*Column {
	var columns []*Column
	for _, name := range names {
		columns = append(columns, t.Column(name))
	}
	if slices.Contains(columns, nil) {
		return nil
	}
	return columns
}

func (m *Model) addEdges(from *Table) {
	for _, join := range m.Catalog.Joins(from.Def) {
		to := m.tables[join.To]
		if to == nil {
			continue
		}
		edge := &Edge{From: from, To: to, FromColumns: from.columns(join.FromColumns), ToColumns: to.columns(join.ToColumns), Role: join.Role}
		if edge.FromColumns == nil || edge.ToColumns == nil {
			continue
		}
		role := to.Noun
		if len(edge.FromColumns) == 1 {
			edge.FromColumns[0].Edge = edge
			role = words.Phrase(WithoutKeyWord(edge.FromColumns[0].Words()))
		}
		if edge.Role == "" {
			edge.Role = strings.ReplaceAll(role, " ", "_")
		}
		from.Edges = append(from.Edges, edge)
	}
}

func (t *Table) markReach(reached map[*Table]bool) {
	if !reached[t] {
		reached[t] = true
		for _, edge := range t.Edges {
			edge.To.markReach(reached)
		}
	}
}

// Reaches reports whether other is t, or a chain of references leads to it.
func (t *Table) Reaches(other *Table) bool { return t.reaches[other] }

func (m *Model) indexNames() {
	m.tableNames, m.columnsByName, m.edgesByRole = map[string]bool{}, map[string][]*Column{}, map[string][]*Edge{}
	for _, table := range m.Tables {
		m.tableNames[strings.ToLower(table.Short)] = true
		for _, column := range table.Columns {
			name := strings.ToLower(column.Def.Name)
			m.columnsByName[name] = append(m.columnsByName[name], column)
		}
		for _, edge := range table.Edges {
			role := strings.ToLower(edge.Role)
			m.edgesByRole[role] = append(m.edgesByRole[role], edge)
		}
	}
}

// HasTableName reports whether name is the name of a table without its schema, ignoring case.
func (m *Model) HasTableName(name string) bool { return m.tableNames[strings.ToLower(name)] }

// FindTable returns the readable table that the catalog finds by name, or nil.
func (m *Model) FindTable(name string) *Table { return m.tables[m.Catalog.Table(name)] }

// markMetricTables marks the tables that the table of some metric is joined to.
func (m *Model) markMetricTables() {
	for _, table := range m.Tables {
		if reached := slices.Collect(maps.Keys(table.reaches)); slices.ContainsFunc(reached,
			func(t *Table) bool { return len(t.metrics) > 0 }) {
			for _, other := range reached {
				other.isJoinedToMetric = true
			}
		}
	}
}

// IsJoinedToMetric reports whether some metric can be split or filtered by the columns of t.
func (t *Table) IsJoinedToMetric() bool { return t.isJoinedToMetric }

// hasNamesake reports whether a metric, a term or another column has the name of column. With amongMetricTables,
// a column that a metric can use is compared only with such columns.
func (m *Model) hasNamesake(column *Column, amongMetricTables bool) bool {
	name := strings.ToLower(column.Def.Name)
	return m.namesakes[name] > 1 && column.Table.isJoinedToMetric ||
		(!amongMetricTables || !column.Table.isJoinedToMetric) && len(m.columnsByName[name]) > 1 ||
		!column.Table.isJoinedToMetric && m.namesakes[name] > 0
}

func (m *Model) countNames() {
	for _, table := range lists.Filter(m.Tables, (*Table).IsJoinedToMetric) {
		for _, column := range table.Columns {
			m.namesakes[strings.ToLower(column.Def.Name)]++
		}
	}
	for _, metric := range m.Metrics {
		m.namesakes[strings.ToLower(metric.Def.Name)]++
	}
	for _, term := range m.Terms {
		m.namesakes[strings.ToLower(term.Def.Term)]++
	}
}

var keyWords = words.NewSet("id key sk fk pk code uuid ref")

// WithoutKeyWord drops the "id" of "customer id".
func WithoutKeyWord(name []words.Word) []words.Word {
	if last := len(name) - 1; last > 0 && keyWords[name[last].Text] {
		return name[:last]
	}
	return name
}

// HasKeyWord reports whether the column's name ends in a word such as "id".
func (c *Column) HasKeyWord() bool { return len(WithoutKeyWord(c.words)) < len(c.words) }

// Words returns the words of the column's name, which the caller must not change.
func (c *Column) Words() []words.Word { return c.words }

// IsText reports whether the column holds text.
func (c *Column) IsText() bool { return c.Type.Kind == sql.Varchar }

// IsDate reports whether the column holds dates or timestamps.
func (c *Column) IsDate() bool { return c.Type.Kind == sql.Date || c.HasClock() }

// HasClock reports whether the column holds timestamps.
func (c *Column) HasClock() bool {
	return c.Type.Kind == sql.Timestamp || c.Type.Kind == sql.TimestampTZ
}

// IsBoolean reports whether the column holds true and false.
func (c *Column) IsBoolean() bool { return c.Type.Kind == sql.Boolean }

// IsKey reports whether the column is the whole of its table's primary key.
func (c *Column) IsKey() bool { return len(c.Table.Key) == 1 && c.Table.Key[0] == c }

// Naming returns the column that best names a row of t, or nil.
func (t *Table) Naming() *Column { return t.naming }

func (t *Table) findNamingColumn() *Column {
	if t.Label != nil {
		return t.Label
	}
	if len(t.BusinessKey) == 1 {
		return t.BusinessKey[0]
	}
	noun := words.StemKey(words.Split(t.Noun))
	for _, column := range t.Columns {
		if slices.ContainsFunc(column.Def.Synonyms, func(s string) bool { return words.StemKey(words.Split(s)) == noun }) {
			return column
		}
	}
	for _, name := range []string{noun + "name", "name", noun, noun + "id"} {
		for _, column := range t.Columns {
			if words.StemKey(column.Words()) == name {
				return column
			}
		}
	}
	if len(t.Key) == 1 {
		return t.Key[0]
	}
	return nil
}

// GetToday returns the current day in the catalog's time zone.
func (m *Model) GetToday() time.Time { return calendar.Date(m.now().In(m.Location).Date()) }

// GetEntityKey returns the columns that identify one entity: the business key, or else the primary key.
func (t *Table) GetEntityKey() []*Column {
	if len(t.BusinessKey) > 0 {
		return t.BusinessKey
	}
	return t.Key
}

// IsPersonalData reports whether name, a column with or without its table or role, is marked as personal data in a
// readable table.
func (m *Model) IsPersonalData(name string) bool {
	if table, column := m.Catalog.Column(name); table != nil {
		return column != nil && column.PII && m.tables[table] != nil
	}
	key := words.StemKey(words.SplitName(name[strings.LastIndexByte(name, '.')+1:]))
	hasKey := func(other string) bool { return words.StemKey(words.SplitName(other)) == key }
	return slices.ContainsFunc(m.Tables, func(t *Table) bool {
		return slices.ContainsFunc(t.Def.Columns, func(c catalog.Column) bool {
			return c.PII && (hasKey(c.Name) || slices.ContainsFunc(c.Synonyms, hasKey))
		})
	})
}
