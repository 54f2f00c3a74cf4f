package exec

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A scannedTable is the columns of a table that a scan needs.
type scannedTable struct {
	*column.Table
	layout  *column.Layout
	cols    []*plan.Col
	fields  []int
	columns []*column.Column // nil unless all are cached
}

func (x *executor) locate(n *plan.Scan, want demand) (t scannedTable, err error) {
	if t.Table = x.tables.Data[n.Table]; t.Table == nil {
		return t, fmt.Errorf("no data was given for table %v", n.Table.Path)
	}
	t.cols = slices.DeleteFunc(slices.Clone(n.Cols), func(col *plan.Col) bool { return !want.needs(col) })
	t.fields = make([]int, len(t.cols))
	for i, col := range t.cols {
		t.fields[i] = slices.IndexFunc(t.Fields, func(f sql.Field) bool { return f.Name == col.Name && f.Type.Equal(col.Type) })
		if t.fields[i] < 0 {
			return t, fmt.Errorf("table %v has no column %q of type %s", n.Table.Path, col.Name, col.Type)
		}
	}
	if t.layout, err = t.Layout(x.Context); err == nil && !x.tables.NoCache {
		t.columns, err = t.Cached(x.Job, t.layout, t.fields)
	}
	return t, err
}

// scanTable reads from the cache, loading columns into it if that is possible and worthwhile.
func (x *executor) scanTable(n *plan.Scan, want demand) (*pipeline, error) {
	table, err := x.locate(n, want)
	if err != nil {
		return nil, err
	}
	layout, cols, fields := table.layout, table.cols, table.fields
	if table.columns != nil {
		return x.scan(&relation{int(layout.Rows), table.columns}, cols), nil
	}
	parts, rows := x.prune(layout.Parts, want.conds, cols, fields)
	needed := rows
	if want.rows > 0 && len(parts) > 0 {
		needed = min(rows, max(int64(want.rows), parts[0].Rows()))
	}
	if !x.tables.NoCache && table.WorthLoading(layout, needed) {
		if columns, cached, err := table.Load(x.Job, layout, fields); err != nil {
			return nil, err
		} else if cached {
			x.loaded = true
			return x.scan(&relation{int(layout.Rows), columns}, cols), nil
		}
	}
	p := x.newStream(float64(rows), len(parts), cols)
	p.feed = func(workers int, push sink) error {
		return x.Run(min(workers, x.readers(parts, fields)), len(parts), func(w *work.Worker, i int) error { return x.stream(w, parts[i], i, fields, push) })
	}
	return p, nil
}

// maxReadBytes is about the most that reading one column holds at a time, however large its part.
const maxReadBytes = 16 << 20

// readers returns how many parts can be read at once within half the budget.
func (x *executor) readers(parts []source.Part, fields []int) int {
	size := int64(1)
	for i := 0; i < len(fields) && len(parts) > 0; i++ {
		size += min(2*parts[0].Bytes(fields[i]), maxReadBytes)
	}
	return int(max(1, x.Account.Limit()/2/size))
}

func (x *executor) stream(w *work.Worker, part source.Part, morsel int, fields []int, push sink) error {
	if len(fields) == 0 {
		return x.Batches(w, 0, int(part.Rows()), func(from, to int) error {
			return push(w, newBatch(morsel, partRows{rows: column.Span(0, to-from)}))
		})
	}
	decoders := make([]column.Decoder, len(fields))
	return part.Read(x.Context, fields, func(arrays []arrow.Array) error {
		return x.Batches(w, 0, arrays[0].Len(), func(from, to int) (err error) {
			vectors := make([]vector.Vector, len(arrays))
			for i, values := range arrays {
				if vectors[i], err = decoders[i].Decode(w.Arena,
					array.NewSlice(values, int64(from), int64(to))); err != nil {
					return err
				}
			}
			return push(w, newBatch(morsel, partRows{column.Span(0, to-from), vectors}))
		})
	})
}

// prune leaves out the parts whose statistics show that no row meets the conditions.
func (x *executor) prune(parts []source.Part, conds []*plan.Expr, cols []*plan.Col, fields []int) (kept []source.Part, rows int64) {
	kept = slices.Clone(parts)
	for _, cond := range conds {
		read := plan.Cols(cond)
		if len(read) != 1 || cond.Fallible {
			continue
		}
		field, test := fields[slices.Index(cols, read[0])], sync.OnceValue(func() selector {
			probe := x.newPipeline(1, 1)
			probe.addComputed(read[0])
			return probe.selector(cond)
		})
		kept = slices.DeleteFunc(kept, func(part source.Part) bool {
			low, high, ok := column.Range(part, field, read[0].Type)
			if !ok {
				return false
			}
			if vector.Comparer(nil, low, high)(0, 0) != 0 {
				return !mayHold(cond, low, high)
			}
			// The part has one value, as a partition has, and perhaps NULLs.
			values := vector.Concat(low.Type, []vector.Vector{low, vector.AllNull(nil, low.Type, 1)})
			places, err := test()(nil, newBatch(0, partRows{column.Span(0, 2), []vector.Vector{values}}))
			return err == nil && len(places) == 0
		})
	}
	for _, part := range kept {
		rows += part.Rows()
	}
	return kept, rows
}

// mayHold reports whether a condition on one column can be true for NULL or a value from low to high.
func mayHold(cond *plan.Expr, low, high vector.Vector) bool {
	against := func(values vector.Vector, test func(fromLow, fromHigh int) bool) bool {
		lows, highs := vector.Comparer(nil, values, low), vector.Comparer(nil, values, high)
		for i := range values.Len() {
			if !values.IsNull(i) && test(lows(i, 0), highs(i, 0)) {
				return true
			}
		}
		return false
	}
	within := func(fromLow, fromHigh int) bool { return fromLow >= 0 && fromHigh <= 0 }
	switch {
	case cond.Op == plan.And:
		return !slices.ContainsFunc(cond.Args, func(arg *plan.Expr) bool { return !mayHold(arg, low, high) })
	case cond.Op == plan.Or:
		return slices.ContainsFunc(cond.Args, func(arg *plan.Expr) bool { return mayHold(arg, low, high) })
	case cond.Op == plan.InSet && cond.Set == nil && cond.Args[0].Op == plan.Ref:
		return against(cond.Value, within)
	case cond.Op != plan.Compare || cond.Args[0].Op != plan.Ref || cond.Args[1].Op != plan.Const:
		return true
	}
	switch value := cond.Args[1].Value; sql.Op(cond.Name) {
	case sql.Eq:
		return against(value, within)
	case sql.Lt, sql.Le:
		return against(value, func(fromLow, _ int) bool { return fromLow >= vector.Bit(cond.Name == string(sql.Lt)) })
	case sql.Gt, sql.Ge:
		return against(value, func(_, fromHigh int) bool { return fromHigh <= -vector.Bit(cond.Name == string(sql.Gt)) })
	default:
		return true
	}
}
