package lakehouse

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/delta"
)

// Publish releases staged commits, up to the given versions of Delta tables in the first root, all
// at one instant: a query sees either all of them or none. Other tables keep what they had, and no
// table goes back to an earlier version. The run is a label for the record.
//
// Staging takes effect with a lake's first record, so that a table copied elsewhere can be read.
// Publish no versions before a first run to keep that run hidden too.
func (l *Lake) Publish(ctx context.Context, run string, versions map[string]int64) error {
	lake, r := place{root: l.roots[0]}, l.whole.newReading(ctx)
	pins := make(map[string]pin, len(versions))
	for name, version := range versions {
		var err error
		if pins[fold(name)], err = r.pin(lake, name, version); err != nil {
			return about(name, err)
		}
	}
	for {
		last, err := newestRecord(ctx, lake)
		if err != nil {
			return err
		}
		if last == nil {
			last = &record{}
		}
		next := record{Run: run, Time: time.Now().UTC(), Tables: merged(last.Tables, pins)}
		if last.number > 0 && maps.Equal(next.Tables, last.Tables) {
			return nil
		}
		content, err := json.MarshalIndent(next, "", "  ")
		if err != nil {
			return err
		}
		if won, err := delta.Claim(ctx, lake.root.store, recordName(lake, last.number+1), content); won || err != nil {
			return err
		}
	}
}

func (r *reading) pin(lake place, name string, version int64) (pin, error) {
	t, at, err := r.deltaTable(name)
	if err != nil {
		return pin{}, err
	}
	if at.root != lake.root || at.lake.path != "" {
		return pin{}, fmt.Errorf("it belongs to another lake than %s", lake)
	}
	latest, err := t.log.Latest(r.ctx)
	if err != nil {
		return pin{}, err
	}
	if version < 0 || version > latest.Version() {
		return pin{}, fmt.Errorf("there is no version %d; the newest is %d", version, latest.Version())
	}
	return pin{latest.ID(), version}, nil
}

func merged(old, pins map[string]pin) map[string]pin {
	all := maps.Clone(pins)
	for name, earlier := range old {
		if later, found := pins[name]; !found || later.ID == earlier.ID && later.Version < earlier.Version {
			all[name] = earlier
		}
	}
	return all
}
