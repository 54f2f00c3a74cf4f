package planner_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

const randomCatalog = `
tables:
  - {name: customers, primary_key: id, columns: [{name: id, type: bigint}, {name: city, type: varchar}, {name: age, type: bigint}]}
  - {name: products, primary_key: id, columns: [{name: id, type: bigint}, {name: color, type: varchar}, {name: price, type: bigint}]}
  - name: orders
    primary_key: id
    time: day
    columns: [{name: id, type: bigint}, {name: day, type: date}, {name: status, type: varchar}, {name: total, type: bigint}, {name: customers_id, type: bigint, references: customers}]
  - name: lines
    primary_key: id
    time: orders.day
    columns: [{name: id, type: bigint}, {name: quantity, type: bigint}, {name: orders_id, type: bigint, references: orders}, {name: products_id, type: bigint, references: products}]
metrics:
  - {name: orders_sum, table: orders, sql: SUM(total)}
  - {name: lines_sum, table: lines, sql: SUM(quantity)}
roles:
  - {name: everything}
  - {name: bulk, grants: [customers, products, orders], row_filters: {lines: quantity > 1}}
default_role: everything
`

// A record is a row of the reference evaluator, by "table.column", with the columns of the rows that it references.
// A value is nil, a float64 or a string.
type record map[string]any

// A dataset holds the records of each table.
type dataset map[string][]record

var (
	tableNames = names("customers", "products", "orders", "lines")
	// reachedTables has the tables whose columns are in each table's records.
	reachedTables = map[string][]string{
		"customers": {"customers"}, "products": {"products"}, "orders": {"orders", "customers"},
		"lines": {"lines", "orders", "customers", "products"},
	}
	numberColumns = map[string]string{
		"customers": "customers.age",
		"products":  "products.price",
		"orders":    "orders.total",
		"lines":     "lines.quantity",
	}
	textColumns = map[string]string{
		"customers": "customers.city",
		"products":  "products.color",
		"orders":    "orders.status",
		"lines":     "orders.status",
	}
	textValues = names("Red", "dark red", "blue", "50%_off")
)

// generateDataset returns tables with NULLs, ties and references to missing rows, and their CSV files.
func generateDataset(random *rand.Rand) (dataset, map[string]string) {
	data, files := dataset{}, map[string]string{"catalog.yml": randomCatalog}
	rowCounts := map[string]int{"customers": 8, "products": 6, "orders": 16, "lines": 30}
	for _, table := range tableNames {
		for i := range rowCounts[table] {
			row := record{table + ".id": float64(i + 1), numberColumns[table]: float64(random.IntN(5))}
			if table != "lines" {
				row[textColumns[table]] = textValues[cmp.Or(max(0, 1-i/4)*(i%4+1), random.IntN(4)+1)-1]
			}
			if table == "orders" {
				row["orders.day"] = fmt.Sprintf("2025-%02d-%02d", i%4+1, random.IntN(28)+1)
			}
			parents := map[string][]string{"orders": {"customers"}, "lines": {"orders", "products"}}[table]
			for _, parent := range parents {
				row[table+"."+parent+"_id"] = float64(random.IntN(rowCounts[parent]+1) + 1)
			}
			columns := slices.Sorted(maps.Keys(row))
			var cells []string
			for _, column := range columns {
				if i >= 4 && column != table+".id" && random.IntN(7) == 0 {
					row[column] = nil
				}
				cells = append(cells, formatValue(row[column]))
			}
			if i == 0 {
				files[table+".csv"] = strings.ReplaceAll(strings.Join(columns, ","), table+".", "") + "\n"
			}
			files[table+".csv"] += strings.Join(cells, ",") + "\n"
			for _, parent := range parents {
				if id, isSet := row[table+"."+parent+"_id"].(float64); isSet && int(id) <= rowCounts[parent] {
					maps.Copy(row, data[parent][int(id)-1])
				}
			}
			data[table] = append(data[table], row)
		}
	}
	return data, files
}

func formatValue(value any) string {
	if number, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(number+0, 'g', 9, 64)
	}
	text, _ := value.(string)
	return text
}

// compareValues sorts NULL last in both directions.
func compareValues(a, b any, isDescending bool) int {
	if a == nil || b == nil {
		return cmp.Compare(map[bool]int{true: 1}[a == nil], map[bool]int{true: 1}[b == nil])
	}
	if isDescending {
		a, b = b, a
	}
	if text, isText := a.(string); isText {
		return cmp.Compare(text, b.(string))
	}
	return cmp.Compare(a.(float64), b.(float64))
}

func filterRecords(rows []record, predicate func(record) bool) []record {
	return slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return !predicate(row) })
}

// areRelated reports whether a row of outer and a row of inner are the same row, or one references the other, or a
// line references both.
func (d dataset) areRelated(outer string, a record, inner string, b record) bool {
	switch {
	case slices.Contains(reachedTables[inner], outer):
		return a[outer+".id"] == b[outer+".id"]
	case slices.Contains(reachedTables[outer], inner):
		return a[inner+".id"] == b[inner+".id"]
	}
	return slices.ContainsFunc(d["lines"], func(line record) bool {
		return line[outer+".id"] == a[outer+".id"] && line[inner+".id"] == b[inner+".id"]
	})
}

func computeAggregate(function planner.Function, rows []record, operand func(record) any) any {
	var numbers []float64
	total := 0.0
	for _, row := range rows {
		if number, isSet := operand(row).(float64); isSet {
			numbers, total = append(numbers, number), total+number
		}
	}
	slices.Sort(numbers)
	switch count := len(numbers); {
	case function == planner.Count:
		return float64(count)
	case function == planner.CountDistinct:
		return float64(len(slices.Compact(numbers)))
	case count == 0:
		return nil
	default:
		return map[planner.Function]float64{
			planner.Sum: total, planner.Average: total / float64(count), planner.Min: numbers[0],
			planner.Max:    numbers[count-1],
			planner.Median: (numbers[(count-1)/2] + numbers[count/2]) / 2,
		}[function]
	}
}

// A generator builds a random request together with functions that evaluate it row by row.
type generator struct {
	*rand.Rand
	data    dataset
	request request
	steps   *[]request
}

func pickOne[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) addMeasure(measure planner.Measure) string {
	measure.Name = fmt.Sprint("m", len(g.request.Measures))
	g.request.Measures = append(g.request.Measures, measure)
	return measure.Name
}

func (g *generator) addStep(step request) string {
	step.Name = fmt.Sprint("s", len(*g.steps))
	*g.steps = append(*g.steps, step)
	return step.Name
}

func (g *generator) newStepGenerator() *generator {
	return &generator{Rand: g.Rand, data: g.data, steps: g.steps}
}

func readColumn(name string) func(record) any { return func(row record) any { return row[name] } }

// An aggregate is a measure over the rows of a table that pass a predicate.
type aggregate struct {
	name      string
	function  planner.Function
	predicate func(record) bool
	operand   func(record) any
}

func (a aggregate) compute(rows []record) any {
	return computeAggregate(a.function, filterRecords(rows, a.predicate), a.operand)
}

func (g *generator) generateAggregate(table string, allowsSum bool, depth int) aggregate {
	functions := []planner.Function{
		planner.Count,
		planner.CountDistinct,
		planner.Average,
		planner.Median,
		planner.Min,
		planner.Max,
	}
	if allowsSum {
		functions = append(functions, planner.Sum, planner.Sum, planner.Sum)
	}
	a := aggregate{function: pickOne(g, functions...), predicate: func(record) bool { return true }}
	measure := planner.Measure{Function: a.function, Entity: table, Operands: names(numberColumns[table])}
	switch a.operand = readColumn(numberColumns[table]); {
	case a.function == planner.Count && g.IntN(2) == 0:
		measure.Operands, a.operand = nil, readColumn(table+".id")
	case a.function == planner.Sum && (table == "orders" || table == "lines") && g.IntN(2) == 0:
		measure = planner.Measure{Metric: table + "_sum"}
	case a.function == planner.Min || a.function == planner.Max:
		measure.Operands[0], a.operand = g.generateNumber(table, depth-1)
	}
	if depth > 0 && g.IntN(2) == 0 {
		measure.Filters = make([]filter, 1)
		measure.Filters[0], a.predicate = g.generateFilter(table, depth-1)
	}
	a.name = g.addMeasure(measure)
	return a
}

// generateNumber returns a numeric value of the rows of table: a field, arithmetic, or an attribute.
func (g *generator) generateNumber(table string, depth int) (string, func(record) any) {
	switch kind := g.IntN(4); {
	case depth > 0 && kind == 0:
		leftName, left := g.generateNumber(table, depth-1)
		rightName, right := g.generateNumber(table, depth-1)
		function := pickOne(g, planner.Add, planner.Subtract, planner.Multiply)
		return g.addMeasure(planner.Measure{Function: function, Operands: names(leftName, rightName)}), func(
			row record,
		) any {
			a, isLeftSet := left(row).(float64)
			b, isRightSet := right(row).(float64)
			if !isLeftSet || !isRightSet {
				return nil
			}
			return map[planner.Function]float64{
				planner.Add: a + b, planner.Subtract: a - b, planner.Multiply: a * b,
			}[function]
		}
	case depth > 0 && kind <= 2:
		other := pickOne(g, slices.DeleteFunc(slices.Clone(tableNames),
			func(name string) bool { return name == table })...)
		a := g.generateAggregate(other, slices.Contains(reachedTables[other], table), depth-1)
		return a.name, func(row record) any {
			value := a.compute(
				filterRecords(g.data[other], func(b record) bool { return g.data.areRelated(table, row, other, b) }),
			)
			if value == nil && a.function == planner.Sum {
				return 0.0
			}
			return value
		}
	}
	name := numberColumns[pickOne(g, reachedTables[table]...)]
	return name, readColumn(name)
}

func evaluateComparison(a any, op planner.Op, b any) bool {
	if a == nil || b == nil {
		return op == planner.NotIn
	}
	order := compareValues(a, b, false)
	return map[planner.Op]bool{
		planner.In: order == 0, planner.NotIn: order != 0, planner.Above: order > 0, planner.AtLeast: order >= 0,
		planner.Below: order < 0, planner.AtMost: order <= 0,
	}[op]
}

func (g *generator) generateFilter(table string, depth int) (filter, func(record) bool) {
	op := pickOne(g, planner.In, planner.NotIn, planner.Above, planner.AtLeast, planner.Below, planner.AtMost)
	switch kind := g.IntN(3 + 6*min(depth, 1)); kind {
	case 0:
		name, value := textColumns[pickOne(g, reachedTables[table]...)], pickOne(g, textValues...)
		return filter{
			Field:  name,
			Op:     op,
			Values: names(value),
		}, func(row record) bool { return evaluateComparison(row[name], op, value) }
	case 1:
		name, part := textColumns[table], pickOne(g, "RED", "%", "_", "e", "d")
		op = pickOne(g, planner.Contains, planner.StartsWith, planner.EndsWith)
		matches := map[planner.Op]func(string, string) bool{
			planner.Contains: strings.Contains, planner.StartsWith: strings.HasPrefix,
			planner.EndsWith: strings.HasSuffix,
		}[op]
		return filter{Field: name, Op: op, Values: names(part)}, func(row record) bool {
			return matches(strings.ToLower(formatValue(row[name])), strings.ToLower(part))
		}
	case 2, 3:
		name, value := g.generateNumber(table, depth)
		bound := float64(g.IntN(5))
		return filter{
			Field:  name,
			Op:     op,
			Values: names(formatValue(bound)),
		}, func(row record) bool { return evaluateComparison(value(row), op, bound) }
	case 4:
		name, value := g.generateNumber(table, depth-1)
		otherName, other := g.generateNumber(table, depth-1)
		if g.IntN(2) == 0 {
			step, source := g.newStepGenerator(), pickOne(g, tableNames...)
			a := step.generateAggregate(source, true, 0)
			step.request.Metrics = names(a.name)
			otherName, other = g.addStep(step.request)+"."+a.name, func(record) any { return a.compute(g.data[source]) }
		}
		return filter{
			Field: name,
			Op:    op,
			Other: otherName,
		}, func(row record) bool { return evaluateComparison(value(row), op, other(row)) }
	case 5:
		step, entity := g.newStepGenerator(), pickOne(g, tableNames...)
		members := step.generateRows(entity, depth-1)
		return g.negateSometimes(g.addStep(step.request), func(row record) bool {
			return slices.ContainsFunc(
				members,
				func(member record) bool { return g.data.areRelated(table, row, entity, member) },
			)
		})
	default:
		return g.generateCondition(table, kind > 6, depth)
	}
}

func (g *generator) negateSometimes(name string, predicate func(record) bool) (filter, func(record) bool) {
	if g.IntN(3) == 0 {
		return filter{Field: name, Op: planner.NotIn}, func(row record) bool { return !predicate(row) }
	}
	return filter{Field: name}, predicate
}

func (g *generator) generateCondition(table string, isRelated bool, depth int) (filter, func(record) bool) {
	condition, inner := planner.Condition{Any: g.IntN(2) == 0}, table
	if isRelated {
		inner = pickOne(g, tableNames...)
		condition.Related = inner
	}
	if slices.Contains(reachedTables[inner], "orders") && g.IntN(3) == 0 {
		condition.From, condition.To = "2025-02-01", pickOne(g, "2025-02-28", "2025-03-15")
	}
	var members []func(record) bool
	for range g.IntN(2) + 1 {
		member, predicate := g.generateFilter(inner, depth-1)
		if len(members) > 0 && strings.HasPrefix(member.Field, "s") && !condition.Any {
			continue // two filters on the many side apply to one row of it, which areRelated does not model
		}
		condition.Filters, members = append(condition.Filters, member), append(members, predicate)
	}
	passes := func(row record) bool {
		day := formatValue(row["orders.day"])
		hasDecisiveMember := slices.ContainsFunc(
			members,
			func(member func(record) bool) bool { return member(row) == condition.Any },
		)
		return hasDecisiveMember == condition.Any &&
			(condition.From == "" || day >= condition.From && day <= condition.To)
	}
	condition.Name = fmt.Sprint("c", len(g.request.Conditions))
	g.request.Conditions = append(g.request.Conditions, condition)
	return g.negateSometimes(condition.Name, func(row record) bool {
		return slices.ContainsFunc(
			g.data[inner],
			func(other record) bool { return g.data.areRelated(table, row, inner, other) && passes(other) },
		)
	})
}

// addFilter adds a random filter to the request, and returns the rows of table that pass.
func (g *generator) addFilter(table string, depth int) []record {
	f, predicate := g.generateFilter(table, depth)
	// The wrapper makes f apply to the row alone. Otherwise an aggregate would be a threshold on groups, and a step on
	// the many side would also restrict a listing's attributes.
	if g.request.Entity == "" && len(g.request.Measures) > 0 || strings.HasPrefix(f.Field, "s") {
		g.request.Conditions = append(
			g.request.Conditions,
			planner.Condition{Name: "wrapped", Related: table, Filters: []filter{f}},
		)
		f = filter{Field: "wrapped"}
	}
	g.request.Filters = []filter{f}
	return filterRecords(g.data[table], predicate)
}

// generateRows makes the request a listing of table, and returns its rows in order.
func (g *generator) generateRows(table string, depth int) []record {
	r := &g.request
	r.Entity, r.Select = table, names(table+".id")
	rows := g.addFilter(table, depth)
	if g.IntN(3) == 0 {
		return rows
	}
	name, key := g.generateNumber(table, min(depth, 1))
	r.OrderBy, r.Limit, r.KeepTies = []planner.Order{{Field: name, Desc: g.IntN(2) == 0}}, g.IntN(4)+1, g.IntN(3) == 0
	partition := func(record) any { return nil }
	if g.IntN(3) == 0 {
		r.LimitPer, partition = names(textColumns[table]), readColumn(textColumns[table])
	}
	if r.KeepTies || r.LimitPer != nil {
		rows = filterRecords(rows, func(row record) bool { return key(row) != nil })
	}
	slices.SortStableFunc(rows, func(a, b record) int {
		return cmp.Or(compareValues(partition(a), partition(b), false),
			compareValues(key(a), key(b), r.OrderBy[0].Desc))
	})
	var kept []record
	for i, row := range rows {
		ahead := filterRecords(rows[:i], func(other record) bool {
			return partition(other) == partition(row) && (!r.KeepTies || key(other) != key(row))
		})
		if len(ahead) < r.Limit {
			kept = append(kept, row)
		}
	}
	return kept
}

func (g *generator) generateListing(table string) (expected [][]any) {
	rows := g.generateRows(table, 2)
	name, value := g.generateNumber(table, 2)
	g.request.Select = append(g.request.Select, name)
	for _, row := range rows {
		expected = append(expected, []any{row[table+".id"], value(row)})
	}
	return expected
}

// generateGroups makes the request two measures by a text field, in the order of that field.
func (g *generator) generateGroups(table string) (expected [][]any) {
	field := textColumns[pickOne(g, reachedTables[table]...)]
	rows := g.addFilter(table, 2)
	first, second := g.generateAggregate(table, true, 1), g.generateAggregate(table, true, 1)
	r := &g.request
	r.Metrics, r.GroupBy, r.OrderBy = names(first.name, second.name), names(field), []planner.Order{{Field: field}}
	hasThreshold := g.IntN(3) == 0
	if hasThreshold {
		r.Filters = append(r.Filters, filter{Field: first.name, Op: planner.Above, Values: names("1")})
	}
	for _, value := range []any{"50%_off", "Red", "blue", "dark red", nil} {
		group := filterRecords(rows, func(row record) bool { return row[field] == value })
		hasRows := slices.ContainsFunc(group, first.predicate) || slices.ContainsFunc(group, second.predicate)
		if hasRows && (!hasThreshold || evaluateComparison(first.compute(group), planner.Above, 1.0)) {
			expected = append(expected, []any{value, first.compute(group), second.compute(group)})
		}
	}
	return expected
}

// generateStepAggregate makes the request an aggregate over the rows of a grouped step.
func (g *generator) generateStepAggregate(table string) [][]any {
	step := g.newStepGenerator()
	var rows []record
	for _, row := range step.generateGroups(table) {
		rows = append(rows, record{"value": row[1]})
	}
	name, function := g.addStep(step.request), pickOne(g, planner.Sum, planner.Median, planner.Max, planner.Count)
	g.request.Metrics = names(
		g.addMeasure(planner.Measure{Function: function, Entity: name, Operands: step.request.Metrics[:1]}),
	)
	return [][]any{{computeAggregate(function, rows, readColumn("value"))}}
}

func formatRows[T any](rows [][]T, format func(T) string) string {
	var text strings.Builder
	for _, row := range rows {
		for _, value := range row {
			text.WriteString(format(value) + ",")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func formatCell(cell string) string {
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return formatValue(number)
	}
	return cell
}

func newGuard(t *testing.T, f *fixture, role string, target guard.Dialect) *guard.Guard {
	cat, err := catalog.Load(filepath.Join(f.dir, "catalog.yml"))
	require.NoError(t, err)
	for _, table := range cat.Tables { // translation needs the types
		types, err := f.data.Columns(t.Context(), table.Name)
		require.NoError(t, err)
		for i, column := range table.Columns {
			table.Columns[i].Type = types[column.Name]
		}
	}
	policy := cat.Policy()
	policy.Target, policy.MaxRows = target, guard.Unlimited
	g, err := guard.New(policy)
	require.NoError(t, err)
	g, err = g.As(cat.Identity(role, nil))
	require.NoError(t, err)
	return g
}

// newPrinters returns a guard for each dialect that an engine speaks.
func newPrinters(t *testing.T, f *fixture, role string) map[guard.Dialect]*guard.Guard {
	printers := map[guard.Dialect]*guard.Guard{}
	for _, target := range []guard.Dialect{guard.DuckDB, guard.PostgreSQL, guard.Spark, guard.Databricks, guard.Trino} {
		printers[target] = newGuard(t, f, role, target)
	}
	return printers
}

// canExpress is false for a median in Trino, which has only an approximate one.
func canExpress(target guard.Dialect, query string) bool {
	return target != guard.Trino || !strings.Contains(query, "median(")
}

// A queryFunc runs SQL in the planner's dialect, and returns its rows as text.
type queryFunc func(ctx context.Context, query string) ([][]string, error)

func TestRandomRequestsMatchTheReferenceEvaluator(t *testing.T) {
	checkRandomRequests(t, func(f *fixture, _ map[string]string, _ string) queryFunc { return f.data.Query })
}

// checkRandomRequests compares an engine with the reference evaluator. connect loads the files into that engine.
func checkRandomRequests(t *testing.T, connect func(f *fixture, files map[string]string, role string) queryFunc) {
	const datasetCount, requestCount = 4, 100
	for seed := range uint64(datasetCount) {
		random := rand.New(rand.NewPCG(seed, 14))
		data, files := generateDataset(random)
		f, role := newFixture(t, "2025-06-01", files), "everything"
		if seed%2 == 1 {
			role = "bulk"
			data["lines"] = filterRecords(
				data["lines"],
				func(row record) bool { return evaluateComparison(row["lines.quantity"], planner.Above, 1.0) },
			)
		}
		f.data.guard = newGuard(t, f, role, guard.Lakecopilot)
		runQuery := connect(f, files, role)
		printers := newPrinters(t, f, role)
		for range requestCount {
			g := &generator{Rand: random, data: data, steps: new([]request)}
			expected := pickOne(
				g,
				g.generateListing,
				g.generateListing,
				g.generateGroups,
				g.generateStepAggregate,
			)(
				pickOne(g, tableNames...),
			)
			g.request.Steps = *g.steps
			encoded, err := json.Marshal(g.request)
			require.NoError(t, err)
			plan, err := f.Compile(t.Context(), g.request)
			require.NoError(t, err, "%s", encoded)
			actual, err := runQuery(t.Context(), plan.SQL)
			require.NoError(t, err, "%s", encoded)
			require.Equal(t, formatRows(expected, formatValue), formatRows(actual, formatCell), "%s\n%s",
				encoded, plan.SQL)
			require.NotRegexp(t, `\b[smc]\d+\b|step_`, plan.Reading, "%s", encoded)
			for target, printer := range printers {
				if _, err := printer.Check(plan.SQL); canExpress(target, plan.SQL) {
					require.NoError(t, err, plan.SQL)
				}
			}
		}
	}
}
