// Package catalog describes what may be asked about a lake: its tables and columns, how they join,
// the metrics and terms defined on them, and what each role may see.
//
// Most callers [Load] a catalog.yml. A Catalog written in Go should pass [Catalog.Validate] before
// use. Goroutines may share a Catalog as long as none changes it.
package catalog

import (
	"github.com/lakecopilot/lakecopilot/internal/yamlfile"
	"github.com/lakecopilot/lakecopilot/lakehouse/configfile"
)

// A Catalog is the content of catalog.yml. Only Tables is required.
type Catalog struct {
	Currency        string  `yaml:"currency,omitempty"` // ISO 4217 code
	Locale          string  `yaml:"locale,omitempty"`   // BCP 47 tag; en-US if empty
	Timezone        string  `yaml:"timezone,omitempty"` // IANA name; UTC if empty
	WeekStart       Weekday `yaml:"week_start,omitempty"`
	FiscalYearStart Month   `yaml:"fiscal_year_start,omitempty"`

	Tables        []Table        `yaml:"tables"`
	Metrics       []Metric       `yaml:"metrics,omitempty"`
	Glossary      []Term         `yaml:"glossary,omitempty"`
	BusinessRules []BusinessRule `yaml:"business_rules,omitempty"`

	VerifiedQuestions []VerifiedQuestion `yaml:"verified_questions,omitempty"`

	Roles []Role `yaml:"roles,omitempty"`
	// DefaultRole governs a caller who names no role. If it is empty and there are Roles, that
	// caller is refused.
	DefaultRole string `yaml:"default_role,omitempty"`

	Monitoring Monitoring `yaml:"monitoring,omitempty"`

	document yamlfile.Document // for the lines in errors
	// tableIndexes maps a name to its index in Tables as parsed. Tables may have changed since, so it is a hint.
	tableIndexes map[string]int
}

// A Table lists the columns of a table that may be read. Columns left out do not exist for the tools.
type Table struct {
	Name        string   `yaml:"name"` // dotted, as in gold.fact_sales
	Description string   `yaml:"description,omitempty"`
	Synonyms    []string `yaml:"synonyms,omitempty,flow"`
	Grain       string   `yaml:"grain,omitempty"` // what one row stands for, in words
	PrimaryKey  Names    `yaml:"primary_key,omitempty,flow"`
	// BusinessKey identifies an entity in a table whose rows are versions, which PrimaryKey identifies.
	BusinessKey Names `yaml:"business_key,omitempty,flow"`
	// ValidFrom and ValidTo are the date columns of the interval in which a row is valid. NULL leaves that end
	// open. ValidTo is the first day on which it is no longer valid or, with ValidToInclusive, the last valid day.
	ValidFrom        string `yaml:"valid_from,omitempty"`
	ValidTo          string `yaml:"valid_to,omitempty"`
	ValidToInclusive bool   `yaml:"valid_to_inclusive,omitempty"`
	// Label is the column that names a row. Grouping by it groups by the primary key.
	Label string `yaml:"label,omitempty"`
	// Time is the date that the table's metrics go by: a column of its own, or table.column of a
	// table that it references.
	Time       string      `yaml:"time,omitempty"`
	References []Reference `yaml:"references,omitempty"`
	File       FileOptions `yaml:"file,omitempty"`
	Columns    []Column    `yaml:"columns"`
}

// A Column describes one column.
type Column struct {
	Name string `yaml:"name"`
	// Type is a SQL type. It sets how a text file's column is read, and stands in for the data where
	// there is none.
	Type        string `yaml:"type,omitempty"`
	Description string `yaml:"description,omitempty"`
	// PII marks personal data, which no query may read in any clause, unless its role reveals the column.
	PII bool `yaml:"pii,omitempty"`
	// NoSum marks a number whose rows overlap, such as an order's freight on each of its lines. Only a metric may sum
	// it.
	NoSum bool `yaml:"no_sum,omitempty"`
	// References is the table.column that this column points to, many to one. A table's name alone
	// stands for its primary key.
	References string `yaml:"references,omitempty"`
	// Role tells apart two references to one table, such as "origin" and "destination".
	Role     string   `yaml:"role,omitempty"`
	Synonyms []string `yaml:"synonyms,omitempty,flow"`
	// Values maps a value in the data to other words for it.
	Values map[string][]string `yaml:"values,omitempty,flow"`
}

// A Reference is a many-to-one join that needs several columns.
type Reference struct {
	Columns Names  `yaml:"columns,flow"`
	Table   string `yaml:"table"`
	To      Names  `yaml:"to,omitempty,flow"` // Table's primary key if empty
	Role    string `yaml:"role,omitempty"`    // as for a Column
}

// FileOptions describe the format of a table's files. A field with its zero value is detected from the file.
type FileOptions = configfile.FileOptions

// A Term is a word of the business, with its meaning.
type Term struct {
	Term       string   `yaml:"term"`
	Definition string   `yaml:"definition,omitempty"`
	Synonyms   []string `yaml:"synonyms,omitempty,flow"`
	Filter     string   `yaml:"filter,omitempty"` // the SQL predicate that the term stands for
}

// A BusinessRule is a passage that answers questions on how the numbers are counted.
type BusinessRule struct {
	Name  string `yaml:"name"`
	Title string `yaml:"title,omitempty"`
	Text  string `yaml:"text"`
}

// Names is a list of column names. In YAML, a single name needs no brackets.
type Names = configfile.Names
