package pipeline

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/lakecopilot/lakecopilot/dq"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

const examplesPerRule = 3

// A rowCounts holds the counts of cleaned rows, and of the violations of each rule among them.
type rowCounts struct {
	Counts
	violations map[string]int64
}

// add adds other, times sign.
func (t *rowCounts) add(other rowCounts, sign int64) {
	t.Counts = balance(t.In+sign*other.In, t.Kept+sign*other.Kept, t.Quarantined+sign*other.Quarantined)
	for rule, count := range other.violations {
		t.violations[rule] += sign * count
	}
}

func readRowCounts(build *executor.Build) rowCounts {
	t := rowCounts{balance(build.InputCount, build.KeptCount, build.QuarantineCount), map[string]int64{}}
	maps.Copy(t.violations, build.ViolationCounts)
	return t
}

// recordBuild stores the counts of the whole input, which an incremental build adjusts instead of counting again.
func (c *cleaner) recordBuild(whole rowCounts, build *executor.Build) {
	build.Rules, build.ViolationCounts = c.rulesHash, maps.Clone(whole.violations)
	build.InputCount, build.KeptCount, build.QuarantineCount = whole.In, whole.Kept, whole.Quarantined
	maps.DeleteFunc(build.ViolationCounts, func(_ string, count int64) bool { return count == 0 })
}

func balance(in, kept, quarantined int64) Counts {
	return Counts{In: in, Kept: kept, Duplicates: in - kept - quarantined, Quarantined: quarantined}
}

// countFlawed counts the quarantined rows and the violations among the rows of _flawed that meet a condition.
func (c *cleaner) countFlawed(ctx context.Context, condition string) (int64, map[string]int64, error) {
	items := []string{"count(*) FILTER (WHERE NOT _ok)"}
	for i := range c.conditions {
		items = append(items, "count(*) FILTER (WHERE NOT "+passesColumn(i)+")")
	}
	rows, err := c.rows(ctx, "SELECT %s FROM _flawed WHERE %s", strings.Join(items, ", "), condition)
	if err != nil {
		return 0, nil, err
	}
	violations := map[string]int64{}
	for i, condition := range c.conditions {
		violations[condition.Rule.Name] = rows[0].Int(i + 1)
	}
	return rows[0].Int(0), violations, nil
}

// account fills in the step's report from the tallies of the rows in _checked and of the whole input. It returns the
// totals on which rules are judged: those of this run's new rows if there are any, so that a long clean past cannot
// hide one bad load. earlierRows is a FROM clause for the clean rows of earlier runs.
func (c *cleaner) account(
	ctx context.Context, checked, whole rowCounts, earlierRows string, report *Step,
) (dq.Totals, error) {
	report.Counts = whole.Counts
	totals := dq.Totals{Checked: whole.In, Quarantined: whole.Quarantined, Clean: whole.Kept, Broken: whole.violations}
	arrived, err := c.count(ctx, "_checked WHERE _new")
	if err == nil && arrived > 0 {
		totals.Checked = arrived
		if totals.Quarantined, totals.Broken, err = c.countFlawed(ctx, "_new"); err != nil {
			return totals, err
		}
		report.New, err = c.countArrivals(ctx, totals, checked.Counts, earlierRows)
	}
	if err != nil {
		return totals, err
	}
	return totals, c.describeViolations(ctx, totals, report)
}

func judgedRows(report *Step) string {
	if report.New != nil {
		return "_new"
	}
	return "true"
}

func (c *cleaner) countArrivals(
	ctx context.Context, arrived dq.Totals, checked Counts, earlierRows string,
) (*Arrivals, error) {
	arrivals := &Arrivals{Counts: checked}
	if arrived.Checked < checked.In {
		earlier, err := c.survivors(ctx, "_earlier", "_ok AND NOT _new")
		if err == nil && c.history != nil {
			earlier.RowCount, err = c.count(ctx, "(%s) AS t", c.history.Settle(earlier.Name))
		}
		if err != nil {
			return nil, err
		}
		arrivals.Counts = balance(arrived.Checked, checked.Kept-earlier.RowCount, arrived.Quarantined)
	}
	if c.timeColumn() == "" {
		return arrivals, nil
	}
	at := ws.Name(c.timeColumn())
	newest := ws.MaxPastInstant(at, c.report.Started)
	rows, err := c.rows(ctx,
		"SELECT epoch_us(%[1]s), count(*) FILTER (WHERE %[2]s < (SELECT %[1]s FROM %[3]s)) FROM _checked WHERE _ok "+
			"AND _new",
		newest, ws.Instant(at), earlierRows)
	if err != nil {
		return nil, err
	}
	arrivals.Newest, arrivals.Late = rows[0].Time(0), rows[0].Int(1)
	return arrivals, nil
}

func (c *cleaner) describeViolations(ctx context.Context, totals dq.Totals, report *Step) error {
	place := "'', 0, ''"
	if c.lineage {
		place = "raw._file, raw._line, raw._error"
	}
	for i, condition := range c.conditions {
		violation := Violation{
			Rule: condition.Rule.Name, Severity: cmp.Or(condition.Rule.Severity, dq.Error),
			Fields: append([]string(nil), condition.Columns...), Rows: totals.Broken[condition.Rule.Name],
		}
		if violation.Rows == 0 {
			continue
		}
		values := ""
		for _, name := range condition.Columns {
			if from := c.column(name).from; from >= 0 {
				values += ", CAST(" + c.raw(from) + " AS VARCHAR)"
			}
		}
		rows, err := c.rows(ctx, "SELECT %s%s FROM _flawed JOIN _numbered AS raw USING (_row) WHERE NOT %s AND %s ORDER BY 1, 2 LIMIT %d",
			place, values, passesColumn(i), judgedRows(report), examplesPerRule)
		if err != nil {
			return err
		}
		for _, row := range rows {
			example := ws.Each(row[3:], ", ", func(value string) string { return cmp.Or(dq.Shape(value), "(empty)") })
			if c.lineage {
				example = strings.TrimSpace(row[0] + ":" + row[1] + " " + row[2] + example)
			}
			violation.Examples = append(violation.Examples, example)
		}
		report.Violations = append(report.Violations, violation)
	}
	return nil
}
