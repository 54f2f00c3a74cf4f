package lakehouse

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/delta"
)

// A reading is one call's sight of the lake: each table has one state in it, however often it is
// named, and all are pinned by the same record.
type reading struct {
	*finder
	view    *View
	records map[place]*record
	current map[string]*binding // by lower-case name
}

// A binding is a version of a table, with the columns that a view shows of it.
type binding struct {
	*version
	at      location
	columns []int

	table  *table
	latest *delta.Snapshot
}

func (b *binding) number() *int64 {
	if b.iceberg != nil {
		return b.iceberg.ID()
	}
	if b.snapshot == nil {
		return nil
	}
	return new(b.snapshot.Version())
}

func (v *View) newReading(ctx context.Context) *reading {
	return &reading{newFinder(ctx, v.lake), v, map[place]*record{}, map[string]*binding{}}
}

// locate finds a table that the view shows, and closes one that is gone.
func (r *reading) locate(name string) (location, error) {
	if _, shown := r.view.shows(name); !shown {
		return location{}, ErrNoTable
	}
	at, err := r.find(name)
	if errors.Is(err, ErrNoTable) {
		r.lake.forget(fold(name), location{})
	}
	return at, err
}

// about says which table an error is about.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", name, wrapQueryError(err))
}

// bind returns a table as it is now or as it was.
func (r *reading) bind(name string, when ReadOptions) (*binding, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	bound, err := r.bindCurrent(name)
	if err == nil && when != (ReadOptions{}) {
		bound, err = r.travel(bound, when)
	}
	if err == nil && bound.version == nil {
		err = errUnpublished
	}
	if err == nil && len(bound.columns) == 0 {
		err = errors.New("it has no column that may be read")
	}
	return bound, about(name, err)
}

var errUnpublished = fmt.Errorf("%w yet; the run that creates it has not finished", ErrNoTable)

// bindCurrent leaves the version nil if the table has none that is released.
func (r *reading) bindCurrent(name string) (*binding, error) {
	key := fold(name)
	if known := r.current[key]; known != nil {
		return known, nil
	}
	if r.current[key] = r.bindRegistered(name); r.current[key] != nil {
		return r.current[key], nil
	}
	at, err := r.locate(name)
	if err != nil {
		return nil, err
	}
	bound := &binding{at: at, table: r.view.table(at)}
	switch at.format {
	case Delta:
		err = r.openReleased(bound)
	case Iceberg:
		bound.version, err = bound.table.openCurrentIceberg(r.ctx)
	default:
		bound.version, err = bound.table.currentFiles(r.ctx)
	}
	if err != nil {
		return nil, err
	}
	if bound.version != nil {
		bound.columns = r.shownColumns(bound, nil)
	}
	r.current[key] = bound
	return bound, nil
}

// openReleased reads the record before the log, so that the log has whatever the record names.
func (r *reading) openReleased(bound *binding) (err error) {
	var pins *record
	if !r.view.unpinned {
		if pins, err = r.record(bound.at.lake); err != nil {
			return err
		}
	}
	if bound.latest, err = bound.table.log.Latest(r.ctx); err != nil {
		return err
	}
	number := bound.latest.Version()
	if pins != nil {
		published := pins.versionOf(bound.at, bound.latest)
		if published > number {
			return fmt.Errorf("the table is %w: version %d was published, but the log ends at version %d",
				ErrDamaged, published, number)
		}
		number, err = bound.table.releasedVersion(r.ctx, bound.latest, published)
		if err != nil || number < 0 {
			return err
		}
	}
	bound.version, err = bound.table.deltaVersion(r.ctx, bound.latest, number, false)
	return err
}

// record returns the newest record of a lake, or nil if it has none.
func (r *reading) record(lake place) (*record, error) {
	if known, seen := r.records[lake]; seen || lake.root == nil {
		return known, nil
	}
	newest, err := newestRecord(r.ctx, lake)
	if err == nil {
		r.records[lake] = newest
	}
	return newest, err
}

// travel goes by number to any version, and by time to those that were released.
func (r *reading) travel(now *binding, when ReadOptions) (_ *binding, err error) {
	var number int64
	switch {
	case now.at.format == Iceberg:
		return r.bindPastIceberg(now, when)
	case now.latest == nil:
		return nil, errNoHistory(now.at.format)
	case when.Version != nil:
		number = *when.Version
	default:
		if number, err = r.releasedAt(now, when.At); err != nil {
			return nil, err
		}
	}
	past := *now
	if past.version, err = now.table.deltaVersion(r.ctx, now.latest, number, true); err != nil {
		return nil, err
	}
	present := now.latest
	if now.version != nil {
		present = now.snapshot
	}
	past.columns = r.shownColumns(&past, func(column int) (string, bool) {
		return past.snapshot.NameIn(present, column)
	})
	return &past, nil
}

// releasedAt passes over staged versions that no record names, such as those of a failed run.
func (r *reading) releasedAt(now *binding, moment time.Time) (int64, error) {
	number, err := now.table.log.VersionAt(r.ctx, moment)
	number = min(number, now.latest.Version())
	newest := r.records[now.at.lake]
	if err != nil || newest == nil {
		return number, err
	}
	pins, err := newest.lastUpTo(r.ctx, now.at, now.latest, number)
	if err != nil || pins == nil {
		return number, err
	}
	if number, err = now.latest.Released(r.ctx, number, pins.versionOf(now.at, now.latest)); err == nil && number < 0 {
		err = errUnpublished
	}
	return number, err
}

// shownColumns lists what the view shows of a version. If that is not the present one, a column
// must also be shown in the present, under the name that findPresentName returns.
func (r *reading) shownColumns(bound *binding, findPresentName func(column int) (string, bool)) []int {
	shown, _ := r.view.shows(bound.at.name)
	fields := bound.data.Fields()
	columns := make([]int, 0, len(fields))
	for i, field := range fields {
		visible := shown.has(field.Name)
		if visible && !shown.all && findPresentName != nil {
			name, exists := findPresentName(i)
			visible = exists && shown.has(name)
		}
		if visible {
			columns = append(columns, i)
		}
	}
	return columns
}

func errNoHistory(format Format) error {
	return fmt.Errorf("it is stored as %s, and only a Delta or Iceberg table has a history", format)
}
