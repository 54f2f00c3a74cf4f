package delta

import (
	"context"
	"errors"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

// A head is the newest snapshot, with what proves that it still is.
type head struct {
	snapshot *Snapshot
	next     string // the commit that would follow
	anchor   anchor
}

// An anchor is the log file of a snapshot's version. While it is unchanged the table has not been
// replaced and, as logs are cleaned oldest first, no later commit has been deleted.
type anchor struct {
	name string
	hash uint64
	tag  string // empty until it is known to belong to that hash
}

// Latest returns the newest version: the same Snapshot for as long as nothing is committed.
func (t *Table) Latest(ctx context.Context) (*Snapshot, error) {
	if h := t.head.Load(); h != nil && h.anchor.tag != "" &&
		t.store.HasTag(ctx, h.next, "") && t.store.HasTag(ctx, h.anchor.name, h.anchor.tag) {
		return h.snapshot, nil
	}
	if err := t.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.loading.Release(1)
	h, err := t.refresh(ctx, t.head.Load())
	if errors.Is(err, ErrNoTable) {
		t.head.Store(nil)
	}
	if err != nil {
		return nil, err
	}
	t.head.Store(h)
	return h.snapshot, nil
}

// refresh reads the commits that follow a known head, or the whole log if that no longer holds.
func (t *Table) refresh(ctx context.Context, known *head) (*head, error) {
	if known == nil {
		return t.loadHead(ctx)
	}
	at, holds, err := t.confirm(ctx, known.anchor)
	if err != nil {
		return nil, err
	}
	if !holds {
		return t.loadHead(ctx)
	}
	var later [][]action
	for {
		name := t.commitName(known.snapshot.version + int64(len(later)) + 1)
		content, err := store.ReadAll(ctx, t.store, name)
		if errors.Is(err, fs.ErrNotExist) {
			snapshot, err := known.snapshot.after(later)
			return &head{snapshot, name, at}, err
		}
		if err != nil {
			return nil, err
		}
		actions, err := decodeActions(name, content)
		if err != nil {
			return nil, err
		}
		later, at = append(later, actions), anchor{name: name, hash: xxhash.Sum64(content)}
	}
}

// confirm reports whether an anchor's file has the same content, and notes its tag.
func (t *Table) confirm(ctx context.Context, at anchor) (anchor, bool, error) {
	entry, err := t.store.Stat(ctx, at.name)
	if err != nil || entry.Tag == at.tag {
		return at, err == nil, store.UnlessMissing(err)
	}
	content, err := store.ReadAll(ctx, t.store, at.name)
	at.tag = entry.Tag
	return at, err == nil && xxhash.Sum64(content) == at.hash, store.UnlessMissing(err)
}

// loadHead reads the anchor before the rest, so that a table replaced meanwhile fails the next check.
func (t *Table) loadHead(ctx context.Context) (*head, error) {
	log, err := t.listLog(ctx)
	if err != nil {
		return nil, err
	}
	name := t.commitName(log.newest)
	if !log.hasCommit(log.newest) {
		name = log.checkpoints[0].files[0]
	}
	content, err := store.ReadAll(ctx, t.store, name)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.replay(ctx, log, log.newest)
	if err != nil {
		return nil, err
	}
	return &head{snapshot, t.commitName(log.newest + 1), anchor{name: name, hash: xxhash.Sum64(content)}}, nil
}
