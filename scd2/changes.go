package scd2

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/source"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// Changes turn a history into the one that [Apply] would return. A version is identified by its key and [FromColumn].
// Each list has at least one batch, which may be empty.
type Changes struct {
	// Inserted holds the versions that are new.
	Inserted []arrow.RecordBatch
	// Closed holds the versions that were current and no longer are, with their new values.
	Closed []arrow.RecordBatch
	// Updated holds the other versions that changed, as by a late row or a type 1 column, with their new values.
	Updated []arrow.RecordBatch
	// Removed holds the versions that no longer exist, as when a late row moves a version's start.
	Removed []arrow.RecordBatch
	// Observations holds those that are new, or that replace the one of the same key and effective time.
	Observations []arrow.RecordBatch
}

// Diff returns the changes that the incoming rows make to a history. It changes neither. Apart from one scan of the key
// columns, its time follows the keys of the incoming rows; with Spec.Snapshots, every key is affected.
//
// It reads current.Observations, of which it needs only those of the incoming keys unless the spec has snapshots, and
// checks new surrogate keys against any current.Versions.
func Diff(ctx context.Context, current History, incoming []arrow.RecordBatch, spec Spec) (Changes, error) {
	if err := ws.Table(incoming).Validate(); err != nil {
		return Changes{}, fmt.Errorf("the incoming rows: %w", err)
	}
	if _, err := Compile(incoming[0].Schema(), spec); err != nil {
		return Changes{}, err
	}
	space := ws.New(0)
	affected, err := selectAffected(ctx, space, current.Observations, incoming, spec)
	if err != nil {
		return Changes{}, err
	}
	before, err := Apply(ctx, History{Observations: affected}, ws.Empty(incoming[0].Schema()), spec)
	if err != nil {
		return Changes{}, err
	}
	after, err := Apply(ctx, History{Observations: affected}, incoming, spec)
	if err != nil {
		return Changes{}, err
	}
	changes, err := compareHistories(ctx, space, before, after, spec)
	if err != nil || spec.SurrogateKey == "" || len(current.Versions) == 0 {
		return changes, err
	}
	if err := ws.Table(current.Versions).Validate(); err != nil {
		return Changes{}, fmt.Errorf("the versions: %w", err)
	}
	space.Put("versions", current.Versions)
	space.Put("inserted", changes.Inserted)
	query := fmt.Sprintf("SELECT %[1]s FROM versions WHERE %[1]s IN (SELECT %[1]s FROM inserted)",
		ws.Name(spec.SurrogateKey))
	if err := refuse(ctx, space, query, errCollision); err != nil {
		return Changes{}, err
	}
	return changes, nil
}

// selectAffected returns the observations whose versions the incoming rows can change.
func selectAffected(
	ctx context.Context, space *ws.Space, observations, incoming ws.Table, spec Spec,
) (ws.Table, error) {
	if _, err := combine(space, observations, incoming); err != nil || len(observations) == 0 || spec.Snapshots {
		return observations, err
	}
	// Only the key columns are scanned; the other columns are read from the batches that have a match.
	keyed := source.WithPositions(source.FromBatches(observations[0].Schema(), observations...), positionColumn)
	space.PutSource("earlier", keyed)
	found, err := space.Query(ctx, fmt.Sprintf("SELECT %s FROM earlier SEMI JOIN incoming ON %s ORDER BY 1",
		positionColumn, matchColumns("earlier", "incoming", spec.Key)))
	if err != nil {
		return nil, ws.WithoutPosition(err)
	}
	var positions []int64
	for _, batch := range found {
		positions = append(positions, batch.Column(0).(*array.Int64).Int64Values()...)
	}
	candidates, start := ws.Empty(observations[0].Schema()), int64(0)
	for _, batch := range observations {
		count, _ := slices.BinarySearch(positions, start+batch.NumRows())
		if count > 0 {
			candidates = append(candidates, batch.NewSlice(positions[0]-start, positions[count-1]-start+1))
		}
		positions, start = positions[count:], start+batch.NumRows()
	}
	space.Put("earlier", candidates)
	return space.Query(ctx, "SELECT * FROM earlier SEMI JOIN incoming ON "+matchColumns("earlier", "incoming",
		spec.Key))
}

const positionColumn = "_lakecopilot_position"

func matchColumns(left, right string, columns []string) string {
	return ws.Each(columns, " AND ", func(name string) string {
		return fmt.Sprintf("%s.%s IS NOT DISTINCT FROM %s.%[2]s", left, ws.Name(name), right)
	})
}

func compareHistories(
	ctx context.Context, space *ws.Space, before, after History, spec Spec,
) (changes Changes, err error) {
	space.Put("earlier", before.Versions)
	space.Put("later", after.Versions)
	space.Put("earlier_observations", before.Observations)
	space.Put("later_observations", after.Observations)
	isSameVersion := matchColumns("earlier", "later", append(slices.Clone(spec.Key), FromColumn))
	changed := "SELECT later.* FROM (SELECT * FROM later EXCEPT SELECT * FROM earlier) AS later JOIN earlier ON " +
		isSameVersion
	const isClosed = "(earlier.is_current AND NOT later.is_current)"
	for _, list := range []struct {
		batches *[]arrow.RecordBatch
		query   string
	}{
		{&changes.Inserted, "SELECT * FROM later ANTI JOIN earlier ON " + isSameVersion},
		{&changes.Closed, changed + " WHERE " + isClosed},
		{&changes.Updated, changed + " WHERE NOT " + isClosed},
		{&changes.Removed, "SELECT * FROM earlier ANTI JOIN later ON " + isSameVersion},
		{&changes.Observations, "SELECT * FROM later_observations EXCEPT SELECT * FROM earlier_observations"},
	} {
		if *list.batches, err = space.Query(ctx, list.query); err != nil {
			return Changes{}, ws.WithoutPosition(err)
		}
	}
	return changes, nil
}
