package draft

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// A table is an entry of the catalog beside its profile.
type table struct {
	*catalog.Table
	schema  string
	rows    int64
	entity  phrase // what one row is, such as "order line"
	keyNoun phrase // another word for a row, from its key: "customer" for customer_id in telco_churn
	subject phrase // what the rows are about, for the purpose of privacy
	columns []*column

	key          *column   // nil unless the primary key is one column
	compositeKey []*column // nil unless it is several
	repeatedKey  *column   // named as the key, but not unique
	businessKey  *column   // shared by the versions of one entity
	label        *column
	parents      []*table // the other tables that it references

	activeAdjective    phrase   // describes a row within its validity interval
	totalFilters       []string // the SQL predicates that exclude its rows of totals
	hasOverlappingRows bool     // it has totals that no predicate excludes
}

type column struct {
	*catalog.Column
	table            *table
	index            int
	filled, distinct int64
	minimum, maximum float64
	precise          Summary
	samples          []string
	emailCandidates  []string
	sqlType          sql.Type
	isIntegral       bool // numeric, with no fractions
	hasLetters       bool // in some sample

	words     phrase
	stem      phrase // words without keySuffix
	keySuffix string // "id" for customer_id; empty unless the column is named as a key

	target       *column // the column that it references
	isReferenced bool

	addsUpToTotal bool   // a total member equals the sum of the others
	sumMetric     string // the name of the metric that sums it
}

// newTable fills entry with the names and types of profile.
func newTable(profile Table, entity phrase, entry *catalog.Table) *table {
	*entry = catalog.Table{Name: profile.Name, Description: profile.Description,
		Columns: make([]catalog.Column, len(profile.Columns))}
	t := &table{Table: entry, rows: profile.Rows, entity: entity}
	t.schema, _ = splitName(profile.Name)
	names := listColumnNames(profile.Columns)
	for i, p := range profile.Columns {
		c := &column{
			Column: &entry.Columns[i], table: t, index: i, words: names[i],
			filled: p.Filled, distinct: p.Distinct, minimum: p.Min, maximum: p.Max,
			samples: p.Samples, emailCandidates: p.EmailCandidates, precise: p.Precise,
		}
		c.Name, c.Description = p.Name, p.Description
		c.hasLetters = slices.ContainsFunc(p.Samples, func(s string) bool {
			return strings.ContainsFunc(s, unicode.IsLetter)
		})
		// A type in the catalog binds a text file's reader, so a column with no values yet gets none.
		if parsed, err := parser.ParseType(p.Type); err == nil && p.Filled > 0 {
			c.sqlType, c.Type = parsed, strings.ToLower(p.Type)
		}
		c.isIntegral = c.sqlType.IsNumber() && !p.HasFractions
		if c.stem = c.words; c.isText() || c.isIntegral || p.Filled == 0 {
			c.stem, c.keySuffix = splitKeyName(c.words)
		}
		switch {
		case profile.Inferred && (c.sqlType.IsNested() || c.sqlType.IsNumber() && !c.isKeyLike()):
			c.Type = "" // it would round a later value with more decimals, or drop a new field
		case c.sqlType.IsNested():
			c.Type = p.Type // its fields' names keep their case
		}
		t.columns = append(t.columns, c)
	}
	return t
}

// filterVisible returns the columns that satisfy predicate and are not personal data.
func (t *table) filterVisible(predicate func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.PII || !predicate(c) })
}

func (t *table) hasColumn(predicate func(*column) bool) bool {
	return slices.ContainsFunc(t.columns, predicate)
}

// hasColumnNamed reports whether the name of a column of t includes one of the phrases.
func (t *table) hasColumnNamed(phrases ...string) bool {
	return t.hasColumn(func(c *column) bool { return c.words.has(phrases...) })
}

// findOnly returns the visible column that satisfies predicate, or nil unless there is exactly one.
func (t *table) findOnly(predicate func(*column) bool) *column {
	if columns := t.filterVisible(predicate); len(columns) == 1 {
		return columns[0]
	}
	return nil
}

// filterColumns returns the columns that satisfy predicate, personal data included.
func (t *table) filterColumns(predicate func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !predicate(c) })
}

func (c *column) qualifyName() string { return c.table.Name + "." + c.Name }

func (c *column) isText() bool { return c.sqlType.Kind == sql.Varchar }

func (c *column) isDate() bool {
	return c.sqlType.Kind == sql.Date || c.sqlType.Kind == sql.Timestamp || c.sqlType.Kind == sql.TimestampTZ
}
