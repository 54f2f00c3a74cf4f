package questionset

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/dialogue"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

// LakeData shows a planner all of a lake that does not change.
type LakeData struct{ Lake *lakehouse.Lake }

// Version implements [planner.Data].
func (LakeData) Version(context.Context, string) (string, error) { return "", nil }

// Columns implements [planner.Data].
func (d LakeData) Columns(ctx context.Context, name string) (map[string]string, error) {
	table, err := d.Lake.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	types := map[string]string{}
	for _, column := range table.Columns {
		types[column.Name] = column.Type
	}
	return types, nil
}

// Query implements [planner.Data].
func (d LakeData) Query(ctx context.Context, sql string) ([][]string, error) {
	result, err := d.Lake.Query(ctx, sql)
	if err != nil {
		return nil, fmt.Errorf("%w in %s", err, sql)
	}
	defer result.Release()
	var rows [][]string
	for _, batch := range result.Batches {
		for i := range int(batch.NumRows()) {
			row := make([]string, batch.NumCols())
			for j, column := range batch.Columns() {
				if column.IsValid(i) {
					row[j] = strings.Clone(column.ValueStr(i))
				}
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// A Database is a lake with a planner, on the day that a file of questions names.
type Database struct {
	*planner.Planner
	data LakeData
	file *File
}

// NewDatabase returns the database that a file's questions are about.
func NewDatabase(lake *lakehouse.Lake, cat *catalog.Catalog, file *File) (*Database, error) {
	today, err := time.ParseInLocation(time.DateOnly, file.Today, cat.Location())
	if err != nil {
		return nil, fmt.Errorf("today: %w", err)
	}
	d := &Database{data: LakeData{lake}, file: file}
	d.Planner, err = planner.New(cat, d.data, planner.Options{Now: func() time.Time { return today }})
	return d, err
}

// Run returns the rows of a request.
func (d *Database) Run(ctx context.Context, request planner.Request) ([][]string, error) {
	plan, err := d.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	return d.data.Query(ctx, plan.SQL)
}

// GetEarlierRequest returns the request that a question follows up. After an ambiguous turn it is the
// first reading, and any other decline leaves it unchanged. After "never mind" it is that of the turn before.
func (d *Database) GetEarlierRequest(ctx context.Context, question *Question) (earlier planner.Request, err error) {
	var previous planner.Request
	for _, text := range question.Earlier {
		previous = earlier
		request, err := d.FollowUp(ctx, earlier, text)
		switch declined, isDeclined := errors.AsType[*planner.Declined](err); {
		case err == nil:
			earlier = request
		case !isDeclined:
			return earlier, err
		case declined.Reason == planner.Ambiguous && len(declined.Readings) > 0:
			earlier = declined.Readings[0]
		}
	}
	if _, isRetraction := dialogue.CutRetraction(question.Text); isRetraction && len(question.Earlier) > 1 {
		return previous, nil
	}
	return earlier, nil
}

// ComputeExpected returns each result that answers a question correctly.
func (d *Database) ComputeExpected(ctx context.Context, question *Question) (expected Expected, err error) {
	expected.isOrdered = question.IsOrdered
	if question.Request != nil {
		rows, err := d.Run(ctx, *question.Request)
		return Expected{[][][]string{rows},
			question.Request.Limit > 1 && !question.Request.KeepTies && question.Request.LimitPer == nil}, err
	}
	for _, sql := range append([]string{question.SQL}, question.Alternatives...) {
		if sql == "" {
			continue
		}
		rows, err := d.data.Query(ctx, d.file.expandViews(sql))
		if err != nil {
			return expected, err
		}
		expected.results = append(expected.results, rows, deduplicateRows(rows))
	}
	return expected, nil
}
