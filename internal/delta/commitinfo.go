package delta

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"uuid"
)

// commitInfo is what writers commonly say about a commit. The protocol requires none of it.
type commitInfo struct {
	InCommitTimestamp int64                      `json:"inCommitTimestamp,omitempty"`
	Timestamp         int64                      `json:"timestamp"`
	Operation         string                     `json:"operation"`
	Parameters        map[string]string          `json:"operationParameters"`
	Metrics           map[string]json.RawMessage `json:"operationMetrics"`
	BlindAppend       bool                       `json:"isBlindAppend"`
	Engine            string                     `json:"engineInfo"`
	ID                string                     `json:"txnId"`
	Own               ownInfo                    `json:"lakecopilot,omitzero"`
}

type ownInfo struct {
	Staged      bool              `json:"staged,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	ActionCount int               `json:"actions,omitempty"` // including the commitInfo itself
}

func infoOf(actions []action) (info commitInfo) {
	for _, next := range actions {
		if next.CommitInfo != nil {
			_ = json.Unmarshal(next.CommitInfo, &info) // a field of another shape stays empty
		}
	}
	return info
}

// metric returns the first of the named counts that the writer recorded, as a number or as text.
func (c commitInfo) metric(names ...string) *int64 {
	for _, name := range names {
		if count, err := strconv.ParseInt(strings.Trim(string(c.Metrics[name]), `"`), 10, 64); err == nil {
			return &count
		}
	}
	return nil
}

var modeNames = [...]string{Append: "Append", Overwrite: "Overwrite", Create: "ErrorIfExists"}

// describe uses Spark's names, and like Spark writes counts as text.
func (x *transaction) describe(timestamp int64) commitInfo {
	counts := map[string]*int64{
		"numFiles": new(int64(len(x.files) + len(x.removal.copies))), "numOutputRows": rowsIn(x.files), "numDeletedRows": x.removal.rows,
	}
	switch {
	case x.compacted != nil:
		counts["numOutputRows"] = nil
	case x.Operation == "MERGE": // an update removes a row and writes it again
		counts["numTargetRowsUpdated"], counts["numDeletedRows"] = x.removal.rows, new(int64)
		counts["numTargetRowsInserted"] = new(valueOf(rowsIn(x.files)) - valueOf(x.removal.rows))
	}
	metrics := map[string]json.RawMessage{}
	for name, count := range counts {
		if count != nil {
			metrics[name], _ = json.Marshal(strconv.FormatInt(*count, 10))
		}
	}
	return commitInfo{
		Timestamp: timestamp, Operation: cmp.Or(x.Operation, "WRITE"),
		Parameters:  map[string]string{"mode": modeNames[x.Mode]},
		Metrics:     metrics,
		BlindAppend: x.Mode == Append && len(x.ReplaceValues) == 0 && x.IfVersion == nil,
		Engine:      engineName, ID: uuid.NewV4().String(), Own: ownInfo{Staged: x.Staged, Metadata: x.Metadata},
	}
}
