package pipeline

import (
	"time"

	"github.com/lakecopilot/lakecopilot/dq"
)

// Status says how a run or one of its steps ended.
type Status string

// The statuses. A run is Succeeded or Failed.
const (
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Written   Status = "written"
	Unchanged Status = "unchanged" // neither its inputs nor its definition changed
	Discarded Status = "discarded" // it was built, but the run failed and published nothing
	NotRun    Status = "not_run"   // an earlier step failed
)

// A Report accounts for one run. It is also stored as JSON in the lake's folder _reports.
type Report struct {
	Pipeline string    `json:"pipeline"`
	Run      int64     `json:"run"` // counts the lake's runs from 1
	Status   Status    `json:"status"`
	Error    string    `json:"error,omitempty"`
	Started  time.Time `json:"started"`
	Seconds  float64   `json:"seconds"`
	Steps    []Step    `json:"steps"`
	// Warnings describe failures of compaction and retention, which follow publication and do not fail the run.
	Warnings []string `json:"warnings,omitempty"`
}

// Counts account for rows: In = Kept + Duplicates + Quarantined.
type Counts struct {
	In          int64 `json:"rows_in"`
	Kept        int64 `json:"kept"`
	Duplicates  int64 `json:"duplicates"`
	Quarantined int64 `json:"quarantined"`
}

// Arrivals accounts for the rows that this run's files brought. A row whose key was already there
// is a duplicate, even if it took the earlier row's place.
type Arrivals struct {
	Counts
	// Newest is the latest value of the table's time column among the clean rows, and Late counts
	// those that are older than the newest of earlier runs. Both are zero without that column.
	Newest time.Time `json:"newest,omitzero"`
	Late   int64     `json:"late"`
}

// A Step reports on one table.
type Step struct {
	Table  string `json:"table"`
	Status Status `json:"status"`
	// Rebuilt says why the table was built from the whole of its inputs. It is "" if it was not.
	Rebuilt string `json:"rebuilt,omitempty"`
	// Updated is set if only the affected rows were changed.
	Updated *Update `json:"updated,omitempty"`
	// Counts cover all of the step's input; for a bronze table, that is the rows of Files.
	Counts
	// New is nil unless the step took rows of this run's files straight from bronze. Where it is
	// set, Rules and Violations count only those rows.
	New        *Arrivals    `json:"new,omitempty"`
	Source     string       `json:"source,omitempty"`
	Producer   string       `json:"producer,omitempty"`
	Files      []string     `json:"files,omitempty"`
	Notices    []Notice     `json:"notices,omitempty"`
	Rules      []dq.Outcome `json:"rules,omitempty"`
	Violations []Violation  `json:"violations,omitempty"`
	Quarantine string       `json:"quarantine,omitempty"` // the table of its rejected rows
	TableRows  int64        `json:"table_rows"`
	Version    *int64       `json:"version,omitempty"` // the Delta version that was published
	Seconds    float64      `json:"seconds"`
}

// An Update counts the rows that an incremental build changed. A modified row is removed and added.
type Update struct {
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
}

// A NoticeKind classifies a Notice. It is the rule of its row in monitoring.contract_violations.
type NoticeKind string

// The kinds of Notice.
const (
	FileSkipped   NoticeKind = "file_skipped"   // the source's path matches it, but its name rules it out
	FileDuplicate NoticeKind = "file_duplicate" // it has the content of another file
	FileOutdated  NoticeKind = "file_outdated"  // it is a copy of content that was since replaced
	FileMoved     NoticeKind = "file_moved"     // it has the content of a loaded file that is gone
	FileRemoved   NoticeKind = "file_removed"
	FileReplaced  NoticeKind = "file_replaced"
	ColumnAdded   NoticeKind = "column_added"
	ColumnMissing NoticeKind = "column_missing"
	ColumnRenamed NoticeKind = "column_renamed" // it got a suffix, because its header collides with another
)

// A Notice reports a file that a source did not simply append, or a change in its columns.
type Notice struct {
	Kind   NoticeKind `json:"kind"`
	File   string     `json:"file,omitempty"`
	Column string     `json:"column,omitempty"`
	// Rows counts the rows loaded from File, and RemovedRows the earlier rows that they replace.
	Rows        int64  `json:"rows,omitempty"`
	RemovedRows int64  `json:"removed_rows,omitempty"`
	Detail      string `json:"detail"`
}

// String returns the file and the detail.
func (n Notice) String() string {
	if n.File == "" {
		return n.Detail
	}
	return n.File + ": " + n.Detail
}

// judged returns the counts that the step's rules were judged on.
func (s *Step) judged() Counts {
	if s.New != nil {
		return s.New.Counts
	}
	return s.Counts
}

// A Violation describes the rows that broke one rule.
type Violation struct {
	Rule     string      `json:"rule"`
	Severity dq.Severity `json:"severity"`
	Fields   []string    `json:"fields,omitempty"`
	Rows     int64       `json:"rows"`
	// Examples give a row's file and line, and the [dq.Shape] of its value; never the value itself.
	Examples []string `json:"examples,omitempty"`
}
