package lakehouse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/workspace"
)

// Register makes Arrow batches a table of this lake, without writing anything, until [Lake.Unregister] or Close.
// It replaces an earlier registration of the name, and hides a stored table that has it. For no rows, pass one empty
// batch. The lake retains the batches, which must not change, and leaves them to the garbage collector.
func (l *Lake) Register(name string, batches ...arrow.RecordBatch) error {
	if slices.Contains(strings.Split(name, "."), "") {
		return fmt.Errorf("%q is not a table's name", name)
	}
	if err := workspace.Table(batches).Validate(); err != nil {
		return about(name, err)
	}
	for _, batch := range batches {
		batch.Retain()
	}
	data := l.engine.Open(source.FromBatches(batches[0].Schema(), batches...))
	registered := &binding{
		version: &version{data: data, revision: l.revisions.Add(1)}, at: location{name: name, format: InMemory},
	}
	if previous, replaced := l.registered.Swap(fold(name), registered); replaced {
		previous.(*binding).data.Close()
	}
	return nil
}

// Unregister removes a table that [Lake.Register] added, if there is one. Running queries finish undisturbed.
func (l *Lake) Unregister(name string) {
	if previous, found := l.registered.LoadAndDelete(fold(name)); found {
		previous.(*binding).data.Close()
	}
}

// bindRegistered returns a registered table that the view shows, or nil.
func (r *reading) bindRegistered(name string) *binding {
	registered, found := r.lake.registered.Load(fold(name))
	if _, shown := r.view.shows(name); !found || !shown {
		return nil
	}
	bound := new(*registered.(*binding))
	bound.columns = r.shownColumns(bound, nil)
	return bound
}

// listRegistered returns the names of the registered tables that the view shows.
func (v *View) listRegistered() (names []string) {
	for _, registered := range v.lake.registered.Range {
		name := registered.(*binding).at.name
		if _, shown := v.shows(name); shown {
			names = append(names, name)
		}
	}
	return names
}

// checkWritable refuses a write that no query would see, or that has no root to go to.
func (l *Lake) checkWritable(name string) error {
	if _, found := l.registered.Load(fold(name)); found {
		return errors.New("it is registered in memory; replace it with Register")
	} else if len(l.roots) == 0 {
		return errors.New("the lake has no root to write to")
	}
	return nil
}
