package lakehouse

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/files/infer"
	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/textorder"
)

const (
	// rawSampleSize is the number of a raw column's values that decide whether it holds numbers or dates.
	rawSampleSize  = 2000
	rawOrderReason = "it is raw text that holds numbers or dates; convert it with CAST or TRY_CAST, " +
		"or CAST it to VARCHAR to sort it as text"
)

// lineageColumns mark a pipeline's bronze or quarantine table, whose other columns hold raw text.
var lineageColumns = []string{"_file", "_line", "_batch", "_ingested_at", "_malformed", "_error"}

// listRawColumns returns the indexes of the version's columns of raw text: all of a bronze or quarantine table's, and
// those that a derived table lists as untyped.
func (v *version) listRawColumns() (columns []int, isDerived bool) {
	if v.snapshot == nil {
		return nil, false
	}
	var untyped []string
	if names := v.snapshot.Property(source.UntypedColumnsProperty); names != "" {
		isDerived = json.Unmarshal([]byte(names), &untyped) == nil
	}
	if !isDerived &&
		slices.ContainsFunc(lineageColumns, func(name string) bool { return !v.snapshot.Schema().HasField(name) }) {
		return nil, false
	}
	for i, field := range v.data.Fields() {
		if field.Type.Kind == sql.Varchar && !slices.Contains(lineageColumns, field.Name) &&
			(!isDerived || slices.Contains(untyped, field.Name)) {
			columns = append(columns, i)
		}
	}
	return columns, isDerived
}

// checkRawOrder refuses a query that orders a raw column of numbers or dates. It samples only the ordered columns.
func (p *prepared) checkRawOrder() error {
	for v, table := range p.tables {
		columns, isDerived := v.listRawColumns()
		options := textorder.Options{AllowCoercion: true, AllowGroupOrder: isDerived}
		for _, column := range columns {
			hazards := textorder.Hazards{table: {v.data.Fields()[column].Name: rawOrderReason}}
			refusal := textorder.Check(p.query, hazards, options)
			if refusal == nil {
				continue
			}
			sample, err := sampleText(p.ctx, v.snapshot, column)
			if err != nil {
				return err
			}
			if infer.IsSortHazard(sample) {
				return refusal
			}
		}
	}
	return nil
}

var errSampleComplete = errors.New("the sample is complete")

// sampleText returns the first rawSampleSize values of a text column that are not NULL.
func sampleText(ctx context.Context, table source.Table, column int) (sample []string, err error) {
	parts, err := table.Parts(ctx)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = parts[i].Read(ctx, []int{column}, func(arrays []arrow.Array) error {
			values, err := vector.FromArrow(nil, arrays[0])
			for row := 0; err == nil && row < values.Len(); row++ {
				if !values.IsNull(row) {
					sample = append(sample, strings.Clone(vector.Values[string](values)[row]))
				}
				if len(sample) == rawSampleSize {
					return errSampleComplete
				}
			}
			return err
		})
	}
	if errors.Is(err, errSampleComplete) {
		err = nil
	}
	return sample, err
}
