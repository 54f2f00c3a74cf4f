// Package draft writes a first catalog from profiles of tables: types, keys, joins, labels, time
// columns, likely personal data and starter metrics.
//
// Names suggest a key or a join, and only the data confirms it. The only data values in a draft are null markers,
// the true values of yes/no columns, and labels of totals.
//
// Most callers get a [Draft] of a lake from profile.Draft, then call [Draft.Save]. [FromTables] takes
// profiles from anywhere else, and package dbt adds a dbt project to a Draft.
package draft

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// A Table is what is known of a table's data.
type Table struct {
	Name, Description string
	Rows              int64
	Inferred          bool // its types were worked out from text, and later rows may widen them
	Columns           []Column
}

// A Column is what is known of a column's data.
type Column struct {
	Name, Description string
	Type              string   // as in a CAST
	Filled, Distinct  int64    // values that are not NULL, and how many of them differ
	Samples           []string // some distinct values of a text or nested column
	EmailCandidates   []string // parts of values, from any row, that may be email addresses
	Min, Max          float64  // of a numeric column
	HasFractions      bool     // whether a numeric column has a value that is not an integer
	Precise           Summary  // of the values that have more than three decimals, as coordinates do
}

// A Summary describes some values of a numeric column.
type Summary struct {
	Count    int64
	Min, Max float64
}

// A Prover answers what a profile of single columns cannot.
type Prover interface {
	// CountDistinct counts the different combinations of the columns' values.
	CountDistinct(ctx context.Context, table string, columns []string) (int64, error)
	// CountOrphans counts the rows of table whose columns are neither NULL nor found in the key of target.
	CountOrphans(ctx context.Context, table string, columns []string, target string, key []string) (int64, error)
	// SumByMember sums measure over the rows whose dimension equals member, and over all other rows.
	SumByMember(ctx context.Context, table, measure, dimension, member string) (memberSum, otherSum float64, err error)
	// CountIntervals classifies the intervals between two date or timestamp columns.
	CountIntervals(ctx context.Context, table, start, end string) (IntervalCounts, error)
}

// IntervalCounts are numbers of rows, by their interval.
type IntervalCounts struct {
	Closed      int64 // the end is neither NULL nor a placeholder such as 9999-12-31
	Inverted    int64 // closed, and the end is before the start
	WholeMonths int64 // closed, and the day after the end starts a month or is the start's day of the month
}

// A Draft is a catalog to be reviewed, with what its reviewer should know.
type Draft struct {
	Catalog catalog.Catalog
	Notes   []Note
}

// A Note says what was guessed, or left out and why.
type Note struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

func (n Note) String() string { return n.Subject + ": " + n.Text }

// Notef adds a note, unless the draft has it.
func (d *Draft) Notef(subject, format string, args ...any) {
	if note := (Note{subject, fmt.Sprintf(format, args...)}); !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

// FromTables drafts a catalog of the tables. It fails only if the prover does.
func FromTables(ctx context.Context, profiles []Table, prover Prover) (*Draft, error) {
	d := &drafter{
		Draft: &Draft{}, prover: prover,
		entityCounts: map[phrase]int{}, columnCounts: map[phrase]int{}, bestKeyMatch: map[string]nameMatch{},
		keyNounCounts: map[phrase]int{}, metricNames: map[phrase]bool{}, historiesByKey: map[phrase]*table{},
	}
	d.Catalog.Tables = make([]catalog.Table, len(profiles))
	for i, entity := range listEntities(profiles) {
		d.addTable(newTable(profiles[i], entity, &d.Catalog.Tables[i]))
	}
	d.applySteps(d.findOwnKey, d.findBusinessKey, d.findLabel, d.markPersonalData)
	d.keyIndex = buildKeyIndex(d.tables)
	if err := d.runQuerySteps(ctx, d.dropForeignOwnKey, d.findReferences, d.findInterval, d.completeKey); err != nil {
		return nil, err
	}
	d.compositeKeyIndex = indexCompositeKeys(d.tables)
	d.applySteps(d.markPersonalReferences, d.noteBusinessKeyReferences)
	if err := d.runQuerySteps(ctx, d.findCompositeReferences, d.findTotalMembers, d.findRepeatedMeasures); err != nil {
		return nil, err
	}
	d.applySteps(d.nameRows, d.addColumnSynonyms, d.findOwnTime, d.borrowTime)
	d.applySteps(d.addRowCount, d.addMeasures, d.addActiveMetrics, d.addDistinctCounts, d.addRates)
	d.addRevenue()
	d.sortMetrics()
	return d.Draft, nil
}

type drafter struct {
	*Draft
	prover Prover
	tables []*table

	entityCounts      map[phrase]int       // the number of tables of each entity
	columnCounts      map[phrase]int       // the number of columns of each name
	keyNounCounts     map[phrase]int       // the number of tables with each keyNoun
	bestKeyMatch      map[string]nameMatch // by the name of a unique column, its best match with its own table
	historiesByKey    map[phrase]*table    // by the name of the business key
	keyIndex          keyIndex
	compositeKeyIndex map[string][]*table
	metricNames       map[phrase]bool // the names and synonyms that are taken
}

// applySteps runs each step on every table before the next step starts.
func (d *drafter) applySteps(steps ...func(*table)) {
	for _, step := range steps {
		for _, t := range d.tables {
			step(t)
		}
	}
}

// runQuerySteps is applySteps for the steps that call the prover.
func (d *drafter) runQuerySteps(ctx context.Context, steps ...func(context.Context, *table) error) error {
	for _, step := range steps {
		for _, t := range d.tables {
			if err := step(ctx, t); err != nil {
				return fmt.Errorf("drafting %s: %w", t.Name, err)
			}
		}
	}
	return nil
}

func (d *drafter) addTable(t *table) {
	d.tables = append(d.tables, t)
	d.entityCounts[t.entity]++
	for _, c := range t.columns {
		d.columnCounts[c.words]++
		if name := c.words.concatenate(); c.isUnique() || t.rows == 0 {
			d.bestKeyMatch[name] = max(d.bestKeyMatch[name], c.matchOwnEntity())
		}
	}
}
