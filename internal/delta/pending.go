package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// A Log is a table with its versions at one moment.
type Log struct {
	Table *Table
	// Latest is nil if the table has no commit. Visible is the version that queries see, or nil for none.
	Latest, Visible *Snapshot
	// PublishedAt is the time of the lake's last publication, or zero.
	PublishedAt time.Time
}

// A Pending write has stored its data files, and no reader sees it before Commit. It is for one goroutine.
type Pending struct {
	transaction *transaction
	base        *Snapshot
	actions     []action
	snapshot    *Snapshot
}

// Prepare stores the data files of a write that follows base, which is nil for a new table.
// The caller must call Commit or Discard.
func (t *Table) Prepare(ctx context.Context, base *Snapshot, w Write) (*Pending, error) {
	if base == nil {
		base = t.emptySnapshot()
	}
	w.IfVersion = &base.version
	if err := w.check(); err != nil {
		return nil, err
	}
	if err := w.checkAgainst(base); err != nil {
		return nil, err
	}
	p := &Pending{transaction: &transaction{Write: &w, table: t}, base: base}
	var err error
	if p.actions, err = p.transaction.prepare(ctx, base); err == nil {
		p.snapshot, err = base.after([][]action{p.actions})
	}
	w.Batches, w.Stream = nil, nil // the rows are stored, so p must not keep them in memory
	if err != nil {
		p.Discard(ctx)
		return nil, err
	}
	return p, nil
}

// Snapshot returns the version that Commit would create. It can be read before that.
func (p *Pending) Snapshot() *Snapshot { return p.snapshot }

// Commit fails with ErrConflict if another writer has committed since the base version.
func (p *Pending) Commit(ctx context.Context) error {
	won, err := p.transaction.commit(ctx, p.base, p.actions)
	if err == nil && !won {
		return fmt.Errorf("%w: another writer committed version %d", ErrConflict, p.base.version+1)
	}
	return err
}

// Discard deletes the data files, unless they were or may have been committed.
func (p *Pending) Discard(ctx context.Context) { p.transaction.discardUncommitted(ctx) }

// Restore commits a version with the rows, schema and properties of target, which is an earlier version than s.
// It fails with ErrConflict unless s is still the newest version.
func (s *Snapshot) Restore(ctx context.Context, target *Snapshot, commitMetadata map[string]string) error {
	x := &transaction{Write: &Write{Mode: Overwrite, Operation: "RESTORE", Metadata: commitMetadata}, table: s.table}
	x.removal.files = s.findFilesNotIn(target)
	var restored []action
	for _, file := range target.findFilesNotIn(s) {
		again := *file
		again.DataChange, again.PartitionValues = true, orEmpty(file.PartitionValues)
		restored = append(restored, action{Add: &again})
	}
	actions, err := x.listActions(s, target.metadata.complete(), restored...)
	if err != nil {
		return err
	}
	return (&Pending{transaction: x, base: s, actions: actions}).Commit(ctx)
}

// withInfo returns the actions of a commit, preceded by its commitInfo.
func withInfo(info commitInfo, actions []action) ([]action, error) {
	info.Own.ActionCount = len(actions) + 1
	encoded, err := json.Marshal(info)
	return append([]action{{CommitInfo: encoded}}, actions...), err
}
