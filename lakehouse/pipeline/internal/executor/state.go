package executor

import (
	"encoding/json"
	"fmt"
)

// StateFormat is the newest format of State that this release reads. A later release may add keys without raising it.
const StateFormat = 2

// State is what the pipeline stores with each write. It is part of the table's commit, so it never disagrees with
// the table's rows.
type State struct {
	Format   int    `json:"format"`
	Run      int64  `json:"run"`
	Stamp    string `json:"stamp,omitempty"` // see Version
	RowCount int64  `json:"rows,omitempty"`

	// Files lists the files of a bronze table by LoadedFile.GetKey. In format 1 the key is the path.
	Files map[string]LoadedFile `json:"files,omitempty"`
	// Suffixed is ColumnNamer.Suffixed.
	Suffixed map[string]string `json:"suffixed,omitempty"`
	// Build is set for a table that a step derives from others.
	Build *Build `json:"build,omitempty"`
}

// A LoadedFile describes a file whose rows are in a bronze table, or a duplicate that was skipped.
type LoadedFile struct {
	// Path and Batch are the values of FileColumn and BatchColumn in its rows. Batch is 0 for a duplicate.
	Path  string `json:"path"`
	Batch int64  `json:"batch"`
	// Location is its path at the last run, or "" if that run found it removed.
	Location string   `json:"location,omitempty"`
	SHA256   string   `json:"sha256"`             // of the decompressed content; in format 1, of the stored bytes
	Size     int64    `json:"size,omitempty"`     // of the decompressed content
	Tag      string   `json:"tag,omitempty"`      // while the store gives the same tag, the file is not hashed again
	Modified int64    `json:"modified,omitempty"` // in Unix nanoseconds
	Settings string   `json:"settings,omitempty"` // those that were declared for reading it
	Columns  []string `json:"columns,omitempty"`
	RowCount int64    `json:"rows,omitempty"`
	// ReplacedPath is set for a duplicate of content that was since replaced, to the path at which that happened.
	ReplacedPath string `json:"replaced_path,omitempty"`
}

// GetKey returns the file's key in State.Files. A path alone is not unique, since names are reused.
func (f LoadedFile) GetKey() string { return fmt.Sprintf("%d:%s", f.Batch, f.Path) }

// A Build records what a table was derived from.
type Build struct {
	Definition string             `json:"definition"` // a hash of the step's configuration
	Inputs     map[string]Version `json:"inputs,omitempty"`
	// Outputs has the stamps of the step's quarantine and state tables.
	Outputs map[string]string `json:"outputs,omitempty"`
	// Rules is a hash of the rules, which depend on the input's columns. The counts cover the whole input.
	Rules           string           `json:"rules,omitempty"`
	InputCount      int64            `json:"rows_in,omitempty"`
	KeptCount       int64            `json:"kept,omitempty"`
	QuarantineCount int64            `json:"quarantined,omitempty"`
	ViolationCounts map[string]int64 `json:"violations,omitempty"`
}

// ParseState reads the JSON of a table's state. An empty text gives the zero State.
func ParseState(table, text string) (state State, err error) {
	if text == "" {
		return state, nil
	}
	if err := json.Unmarshal([]byte(text), &state); err != nil {
		return state, fmt.Errorf("the pipeline's state of %s is damaged: %w", table, err)
	}
	if state.Format > StateFormat {
		return state, fmt.Errorf("%s was written by a newer release (state format %d); upgrade to run this pipeline",
			table, state.Format)
	}
	return state, nil
}
