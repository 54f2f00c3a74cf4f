package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// versions stores the observations and returns their history. Observations outlive their input rows,
// so a file that is overwritten with each day's state still builds a history.
func (c *cleaner) versions(ctx context.Context, observed executor.Relation) (executor.Relation, error) {
	table := c.step.observations()
	state, err := c.getHistoryTable(ctx, table)
	if err != nil {
		return executor.Relation{}, err
	}
	if state.stored != nil && !c.rebuilds(c.step) {
		if observed, err = c.withEarlier(ctx, state.current, observed); err != nil {
			return executor.Relation{}, err
		}
	}
	if err := c.replaceRows(ctx, table, observed, "What "+c.step.name+" is derived from.",
		executor.State{}); err != nil {
		return executor.Relation{}, err
	}
	var withheld executor.Relation
	if c.step.table.SCD2.Snapshots {
		if withheld, err = c.withheld(ctx, observed); err != nil {
			return executor.Relation{}, err
		}
	}
	versions, err := c.define(ctx, "_versions", "%s", c.history.VersionsBeside(observed.Name, withheld.Name))
	if err != nil || c.step.table.SCD2.SurrogateKey == "" {
		return versions, err
	}
	return versions, c.checkSurrogateKeys(ctx, versions.Name)
}

func (c *cleaner) checkSurrogateKeys(ctx context.Context, versions string) error {
	count, err := c.count(ctx, "(%s) AS t", c.history.Collisions(versions))
	if count > 0 {
		return errors.New("two versions have the same surrogate key")
	}
	return err
}

// getHistoryTable returns a state table of a history. If it is damaged, only a requested rebuild may replace it.
func (c *cleaner) getHistoryTable(ctx context.Context, name string) (*tableState, error) {
	if c.rebuilds(c.step) {
		return c.getTable(ctx, name)
	}
	return c.getPrimaryTable(ctx, name)
}

// withEarlier adds the stored observations. For the same key, time and sequence, the input's row is
// a correction and wins. Columns that the input no longer has are kept, in case they come back.
func (c *cleaner) withEarlier(ctx context.Context, earlier, observed executor.Relation) (executor.Relation, error) {
	spec := c.step.table.SCD2
	instant := slices.Concat(spec.Key, Names{spec.Effective})
	for _, name := range instant {
		if _, ok := ws.Find(earlier.Fields, name); !ok {
			return executor.Relation{}, c.mustRebuild("its stored observations have no column " + name)
		}
	}
	fields := ws.Merge(observed.Fields, earlier.Fields)
	var stored []string
	for _, field := range fields {
		old, ok := ws.Find(earlier.Fields, field.Name)
		value := "CAST(NULL AS " + field.Type.String() + ")"
		if ok {
			value = restoreZoneless(old, field.Type)
		}
		if ok && !old.Type.Equal(field.Type) && (!old.Type.IsTimestamp() || field.Type.Kind != sql.Timestamp) {
			retype := conversion{to: field.Type, zone: cmp.Or(c.config.Timezone, "UTC")}
			if column := c.column(field.Name); column.conversion != nil {
				retype = *column.conversion
			}
			text := retype.clean(value, old.Type)
			value = retype.convert(text)
			if lost, err := c.count(ctx, "%s WHERE %s", ws.Path(earlier.Name),
				unread(text, "("+value+")")); err != nil {
				return executor.Relation{}, err
			} else if lost > 0 {
				return executor.Relation{}, c.mustRebuild(fmt.Sprintf("%d stored values of %s do not convert from "+
					"%s to %s", lost, old.Name, old.Type, field.Type))
			}
		}
		stored = append(stored, value+" AS "+ws.Name(field.Name))
	}
	order, undisputed := "_stored", "true"
	if spec.Sequence != "" {
		order = ws.Name(spec.Sequence) + " DESC, _stored"
	}
	if c.conflicts != nil {
		undisputed = c.unconflicted()
	}
	return c.define(ctx, "_observations", `
		SELECT %[1]s FROM (
			SELECT %[2]s, false AS _stored FROM %[3]s
			UNION ALL SELECT *, true FROM (SELECT %[4]s FROM %[5]s) AS t WHERE %[6]s
		) AS observations
		QUALIFY row_number() OVER (PARTITION BY %[7]s ORDER BY %[8]s, %[1]s) = 1`,
		ws.Names(ws.NamesOf(fields)), ws.Align(observed.Fields, fields), observed.Name,
		strings.Join(stored, ", "), ws.Path(earlier.Name), undisputed, ws.Names(instant), order)
}

// restoreZoneless writes a stored column. Format 1 stored a timestamp without a zone as that time in UTC.
func restoreZoneless(stored sql.Field, to sql.Type) string {
	if stored.Type.Kind == sql.TimestampTZ && to.Kind == sql.Timestamp {
		return "timezone('UTC', " + ws.Name(stored.Name) + ")"
	}
	return ws.Name(stored.Name)
}

func (c *cleaner) mustRebuild(reason string) error {
	return c.config.document.Errorf(c.step.at.To("scd2"),
		"%[1]s: %[2]s; undo the change, or start the history again from its present input with --rebuild %[1]s", c.step.name, reason)
}
