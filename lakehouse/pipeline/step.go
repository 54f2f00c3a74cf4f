package pipeline

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/yamlfile"
)

// A step fills one table, from a source or from other tables. Table names in it are in lower case.
type step struct {
	name       string
	at         yamlfile.Path
	source     *Source
	table      Table
	columns    []conversion // in the order declared
	inputs     []string
	usesClock  bool   // so its rows may change though its inputs do not
	quarantine string // "" if it rejects no rows
}

// observations names the table that a history is derived from.
func (s *step) observations() string { return s.stateTable("observations") }

// withheld names the table of the keys that were quarantined from a history's snapshots.
func (s *step) withheld() string { return s.stateTable("withheld") }

func (s *step) stateTable(kind string) string {
	return stateSchema + strings.Replace(s.name, ".", "__", 1) + "_" + kind
}

// cleans reports whether the step does more than keep a query's rows.
func (s *step) cleans() bool {
	t := s.table
	return strings.HasPrefix(t.From, bronzeSchema) || len(t.Columns)+len(t.Drop)+len(t.Rules) > 0 ||
		t.Duplicates != nil || t.SCD2 != nil || t.Time != ""
}

func (s *step) outputs() []string {
	outputs := []string{s.name}
	if s.quarantine != "" {
		outputs = append(outputs, s.quarantine)
	}
	if s.table.SCD2 != nil {
		outputs = append(outputs, s.observations())
		if s.table.SCD2.Snapshots {
			outputs = append(outputs, s.withheld())
		}
	}
	return outputs
}
