package profile

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/draft"
)

const (
	sampleSize = 500
	// sampleLength cuts long text, so that a column of documents costs no more than one of words.
	sampleLength = 2000
	// minCardNumber is the least integer with the 15 digits of a card number. Only such integers are sampled.
	minCardNumber = 1e14
)

// A profiler is a draft.Prover.
type profiler struct{ engine Engine }

// profileTable measures a table. A column that cannot be read is left out, with a note.
func (p profiler) profileTable(ctx context.Context, name string) (draft.Table, []draft.Note, error) {
	stored, err := p.engine.Describe(ctx, name)
	if err != nil {
		return draft.Table{}, nil, err
	}
	table := draft.Table{Name: name, Description: stored.Description, Inferred: isText(stored.Format)}
	if table.Rows, err = p.queryCount(ctx, "SELECT count(*) FROM "+quoteTable(name)); err != nil {
		return table, nil, err
	}
	var notes []draft.Note
	for _, c := range stored.Columns {
		if c.ReadError != "" {
			continue
		}
		column := draft.Column{Name: c.Name, Type: c.Type, Description: c.Description}
		switch err = p.profileColumn(ctx, quoteTable(name), &column); {
		case ctx.Err() != nil:
			return table, nil, ctx.Err()
		case err != nil:
			notes = append(notes, draft.Note{Subject: name + "." + c.Name, Text: "left out: " + err.Error()})
		default:
			table.Columns = append(table.Columns, column)
		}
	}
	if len(table.Columns) == 0 && err != nil {
		return table, nil, err
	}
	return table, notes, nil
}

func (p profiler) profileColumn(ctx context.Context, table string, c *draft.Column) (err error) {
	name := sql.QuoteName(c.Name)
	t, _ := parser.ParseType(c.Type) // a type that is not known is neither counted nor sampled
	aggregates := "count(%[1]s)"
	if t.IsNumber() {
		aggregates += ", CAST(min(%[1]s) AS DOUBLE), CAST(max(%[1]s) AS DOUBLE)"
		if !t.IsInteger() {
			aggregates += ", count(CASE WHEN %[1]s <> floor(%[1]s) THEN 1 END)"
		}
	}
	var statistics [4]float64
	if err := p.scanNumbers(ctx, fmt.Sprintf("SELECT "+aggregates+" FROM %[2]s", name, table),
		statistics[:]); err != nil {
		return err
	}
	c.Filled, c.Min, c.Max, c.HasFractions = int64(statistics[0]), statistics[1], statistics[2], statistics[3] > 0
	if t.Kind == sql.Varchar || t.IsNumber() && !c.HasFractions || t.Kind == sql.Date || t.IsTimestamp() {
		if c.Distinct, err = p.queryCount(ctx,
			fmt.Sprintf("SELECT count(DISTINCT %s) FROM %s", name, table)); err != nil {
			return err
		}
	}
	if c.HasFractions {
		c.Precise, err = p.summarizePrecise(ctx, table, name)
		return err
	}
	if t.Kind != sql.Varchar && !t.IsNested() && (!t.IsInteger() || c.Min < minCardNumber) {
		return nil
	}
	text := "CAST(" + name + " AS VARCHAR)"
	c.Samples, err = p.queryStrings(ctx,
		fmt.Sprintf("SELECT DISTINCT left(%[1]s, %d) FROM %s WHERE %[1]s <> '' LIMIT %[4]d",
			text, sampleLength, table, sampleSize))
	if err != nil {
		return err
	}
	c.EmailCandidates, err = p.queryStrings(ctx, fmt.Sprintf(
		"SELECT regexp_extract(%[1]s, '\\S{1,64}@\\S{1,200}') FROM %s WHERE %[1]s LIKE '%%_@_%%.__%%' LIMIT %[3]d",
		text, table, sampleSize))
	return err
}

// summarizePrecise describes the values with more than three decimals. The tolerance covers the error of a FLOAT.
func (p profiler) summarizePrecise(ctx context.Context, table, column string) (draft.Summary, error) {
	var numbers [3]float64
	err := p.scanNumbers(ctx, fmt.Sprintf(`SELECT count(*), min(x), max(x)
		FROM (SELECT CAST(%s AS DOUBLE) AS x FROM %s) numbers WHERE abs(x * 1000 - round(x * 1000)) > 0.02`,
		column, table), numbers[:])
	return draft.Summary{Count: int64(numbers[0]), Min: numbers[1], Max: numbers[2]}, err
}

func (p profiler) CountDistinct(ctx context.Context, table string, columns []string) (int64, error) {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = sql.QuoteName(column)
	}
	return p.queryCount(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT DISTINCT %s FROM %s) combinations",
		strings.Join(quoted, ", "), quoteTable(table)))
}

func (p profiler) CountOrphans(
	ctx context.Context, table string, columns []string, target string, key []string,
) (int64, error) {
	var equalities, conditions []string
	for i, column := range columns {
		equalities = append(equalities, fmt.Sprintf("a.%s = b.%s", sql.QuoteName(column), sql.QuoteName(key[i])))
		conditions = append(conditions, fmt.Sprintf("a.%s IS NOT NULL", sql.QuoteName(column)))
	}
	return p.queryCount(ctx, fmt.Sprintf("SELECT count(*) FROM %s a LEFT JOIN %s b ON %s WHERE b.%s IS NULL AND %s",
		quoteTable(table), quoteTable(target), strings.Join(equalities, " AND "),
		sql.QuoteName(key[0]), strings.Join(conditions, " AND ")))
}

func (p profiler) SumByMember(
	ctx context.Context, table, measure, dimension, member string,
) (memberSum, otherSum float64, err error) {
	var sums [2]float64
	err = p.scanNumbers(ctx, fmt.Sprintf(
		"SELECT sum(CASE WHEN %[1]s THEN %[2]s END), sum(CASE WHEN %[1]s THEN NULL ELSE %[2]s END) FROM %[3]s",
		sql.QuoteName(dimension)+" = "+sql.QuoteText(member), "CAST("+sql.QuoteName(measure)+" AS DOUBLE)",
		quoteTable(table),
	), sums[:])
	return sums[0], sums[1], err
}

func (p profiler) CountIntervals(ctx context.Context, table, start, end string) (draft.IntervalCounts, error) {
	var counts [3]float64
	err := p.scanNumbers(ctx, fmt.Sprintf(`SELECT count(*), count(CASE WHEN %[2]s < %[1]s THEN 1 END),
		count(CASE WHEN day(%[2]s + INTERVAL 1 DAY) IN (1, day(%[1]s)) THEN 1 END)
		FROM %[3]s WHERE year(%[2]s) < 2200`,
		"CAST("+sql.QuoteName(start)+" AS DATE)", "CAST("+sql.QuoteName(end)+" AS DATE)", quoteTable(table),
	), counts[:])
	return draft.IntervalCounts{Closed: int64(counts[0]), Inverted: int64(counts[1]), WholeMonths: int64(counts[2])},
		err
}

// scanNumbers stores the single row of query in numbers. A NULL leaves its element unchanged.
func (p profiler) scanNumbers(ctx context.Context, query string, numbers []float64) error {
	result, err := p.engine.Query(ctx, query)
	if err != nil {
		return err
	}
	defer result.Release()
	for _, batch := range result.Batches {
		for i, values := range batch.Columns() {
			if values.Len() == 0 || values.IsNull(0) {
				continue
			}
			if numbers[i], err = strconv.ParseFloat(values.ValueStr(0), 64); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p profiler) queryCount(ctx context.Context, query string) (int64, error) {
	var count [1]float64
	err := p.scanNumbers(ctx, query, count[:])
	return int64(count[0]), err
}

// queryStrings returns the first column of a query's rows.
func (p profiler) queryStrings(ctx context.Context, query string) ([]string, error) {
	result, err := p.engine.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	var values []string
	for _, batch := range result.Batches {
		for i := range int(batch.NumRows()) {
			values = append(values, strings.Clone(batch.Column(0).ValueStr(i)))
		}
	}
	return values, nil
}

func quoteTable(name string) string { return sql.QuotePath(strings.Split(name, ".")...) }
