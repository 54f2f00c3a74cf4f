package scd2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// ErrConflict marks rows of one key and time that disagree, with no sequence to settle them.
var ErrConflict = errors.New("rows of one key and time disagree")

var errCollision = errors.New("two versions have the same surrogate key")

// A History is the state of a dimension. The zero value is an empty one. Its batches belong to the
// garbage collector, and their rows are in no particular order.
type History struct {
	// Versions has the incoming columns (less Deleted), the surrogate key, [FromColumn], [ToColumn] and [CurrentColumn].
	Versions []arrow.RecordBatch
	// Observations has one incoming row for each key and effective time, even where nothing changed:
	// a late row can split a version only if the rows around it are known. It is all that [Apply]
	// reads, so it is what must be stored between calls.
	Observations []arrow.RecordBatch
}

// Apply returns the history that current and the incoming rows make together. It changes neither.
// Columns match by name, and incoming may bring new ones, which are NULL in earlier observations.
func Apply(ctx context.Context, current History, incoming []arrow.RecordBatch, spec Spec) (History, error) {
	if len(incoming) == 0 {
		if len(current.Observations) == 0 {
			return History{}, spec.Validate()
		}
		current, incoming = History{}, current.Observations
	}
	space := ws.New(0)
	all, err := combine(space, current.Observations, incoming)
	if err != nil {
		return History{}, err
	}
	plan, err := Compile(incoming[0].Schema(), spec)
	if err != nil {
		return History{}, err
	}
	if err := refuse(ctx, space, fmt.Sprintf("SELECT %s FROM incoming WHERE NOT %s", ws.Names(spec.Key), plan.Dated()),
		fmt.Errorf("a row's %s is NULL or not before 9999-12-31", spec.Effective)); err != nil {
		return History{}, err
	}
	observations, err := selectObservations(ctx, space, plan, all)
	if err != nil {
		return History{}, err
	}
	space.Put("observations", observations)
	versions, err := space.Query(ctx, plan.Versions("observations"))
	if err != nil {
		return History{}, err
	}
	// The surrogate key is the first column. The query, which names a shared one, is slower than the check.
	if collisions := plan.Collisions("versions"); collisions != "" && versions.Repeats(0) {
		space.Put("versions", versions)
		if err := refuse(ctx, space, collisions, errCollision); err != nil {
			return History{}, err
		}
	}
	return History{versions, observations}, nil
}

// selectObservations returns one of the table's rows for each key and effective time. Ranking them takes a sort, so it
// first checks whether any key and time repeat.
func selectObservations(ctx context.Context, space *ws.Space, plan *Plan, table string) (ws.Table, error) {
	repeated, err := space.Query(ctx, fmt.Sprintf("SELECT 1 FROM %s AS t GROUP BY %s, %s HAVING count(*) > 1 LIMIT 1",
		table, ws.Names(plan.spec.Key), ws.Name(plan.spec.Effective)))
	if err != nil {
		return nil, err
	}
	if repeated.Len() == 0 {
		return space.Query(ctx, fmt.Sprintf("SELECT %s FROM %s AS t", ws.Names(ws.NamesOf(plan.fields)), table))
	}
	if err := refuse(ctx, space, plan.Conflicts(table), ErrConflict); err != nil {
		return nil, err
	}
	return space.Query(ctx, plan.Settle(table))
}

// combine returns a table of all the rows, in the incoming columns.
func combine(space *ws.Space, earlier, incoming ws.Table) (table string, err error) {
	if err := incoming.Validate(); err != nil {
		return "", fmt.Errorf("the incoming rows: %w", err)
	}
	space.Put("incoming", incoming)
	if len(earlier) == 0 {
		return "incoming", nil
	}
	if err := earlier.Validate(); err != nil {
		return "", fmt.Errorf("the observations: %w", err)
	}
	fields := incoming.Fields()
	for _, old := range earlier.Fields() {
		field, ok := ws.Find(fields, old.Name)
		if !ok {
			return "", fmt.Errorf("the incoming rows lack the history's column %s", old.Name)
		}
		if fits := field.Type.Equal(old.Type) || field.Type.IsTimestamp() && old.Type.IsTimestamp(); !fits {
			return "", fmt.Errorf("the column %s is %s in the history, but comes as %s", old.Name, old.Type, field.Type)
		}
	}
	space.Put("earlier", earlier)
	return "(SELECT * FROM incoming UNION ALL SELECT " + ws.Align(earlier.Fields(), fields) + " FROM earlier)", nil
}

// refuse returns fault, with the values of the query's first row, if the query has one.
func refuse(ctx context.Context, space *ws.Space, query string, fault error) error {
	found, err := space.Query(ctx, query+" ORDER BY 1 LIMIT 1")
	if err != nil || found.Len() == 0 {
		return err
	}
	values := found.Rows()[0]
	for i, field := range found.Fields() {
		values[i] = fmt.Sprintf("%s = %q", field.Name, values[i])
	}
	return fmt.Errorf("%w: %s", fault, strings.Join(values, ", "))
}

// On says how facts point to a history.
type On struct {
	Key  []string // the facts' columns for the spec's key; the same names if empty
	Time string   // the facts' date or timestamp
	// Columns are the versions' columns to add. If empty, all that the facts do not have are added.
	Columns []string
	// Timezone is the IANA zone in which a date starts, where a date is compared with an instant; UTC if empty.
	Timezone string
}

// Join returns each fact once, in order, followed by the columns of the version that was valid at
// its time. They are NULL where there was none, and where a part of the fact's key is NULL.
func Join(ctx context.Context, facts []arrow.RecordBatch, history History, spec Spec, on On) ([]arrow.RecordBatch, error) {
	if err := ws.Table(facts).Validate(); err != nil {
		return nil, fmt.Errorf("the facts: %w", err)
	}
	if err := ws.Table(history.Versions).Validate(); err != nil {
		return nil, fmt.Errorf("the versions: %w", err)
	}
	if len(on.Key) == 0 {
		on.Key = spec.Key
	}
	if len(on.Key) != len(spec.Key) {
		return nil, fmt.Errorf("the facts' key has %d columns, but the history's has %d", len(on.Key), len(spec.Key))
	}
	fields := ws.Table(facts).Fields()
	if at, ok := ws.Find(fields, on.Time); !ok || !ws.IsTime(at.Type) {
		return nil, fmt.Errorf("the facts have no date or timestamp column %q", on.Time)
	}
	own := ws.NamesOf(fields)
	if len(on.Columns) == 0 {
		on.Columns = slices.DeleteFunc(ws.NamesOf(ws.Table(history.Versions).Fields()), func(name string) bool { return contains(own, name) })
	}
	items := ws.Each(own, ", ", func(name string) string { return "facts." + ws.Name(name) })
	for _, name := range on.Columns {
		items += ", versions." + ws.Name(name)
	}
	// A current version also covers the open end itself.
	conditions := []string{fmt.Sprintf("facts.%[1]s >= versions.effective_from AND (facts.%[1]s < versions.effective_to OR versions.is_current)", ws.Name(on.Time))}
	for i, name := range on.Key {
		conditions = append(conditions, fmt.Sprintf("facts.%s = versions.%s", ws.Name(name), ws.Name(spec.Key[i])))
	}
	space := ws.New(0)
	space.Timezone = on.Timezone
	space.Put("facts", ws.Table(facts).Numbered("_row"))
	space.Put("versions", history.Versions)
	return space.Query(ctx, fmt.Sprintf("SELECT %s FROM facts LEFT JOIN versions ON %s ORDER BY facts._row", items, ws.All(conditions)))
}
