// Package request defines the request language of package planner, which has an alias for each of these types.
package request

import "github.com/lakecopilot/lakecopilot/planner/internal/calendar"

// A Request asks for metrics by groups or, with Entity, for the rows of a table. It holds names and
// literal values, never SQL.
//
// A field is named by its column ("city"), with its table or role where that is needed
// ("customers.city", "origin.city"), or by one of its synonyms. Steps, measures and conditions give names
// to intermediate results, so that requests compose without recursion.
type Request struct {
	// Steps are requests whose results later steps and this request use. A step has a Name and no Steps.
	Steps []Request `json:"steps,omitempty" jsonschema:"named requests whose results later ones use, like CTEs"`
	Name  string    `json:"name,omitempty"`

	// Entity lists the rows of a table or step that pass Filters, From and To. A metric or measure in Select,
	// Filters or OrderBy is then aggregated over the rows related to each row, including a row with none.
	Entity   string   `json:"entity,omitempty" jsonschema:"a table or step whose rows to list"`
	Select   []string `json:"select,omitempty" jsonschema:"with entity: fields, metrics and measures"`
	Distinct bool     `json:"distinct,omitempty"`

	Metrics []string `json:"metrics,omitempty" jsonschema:"metrics or measures"`
	GroupBy []string `json:"group_by,omitempty"`
	Filters []Filter `json:"filters,omitempty" jsonschema:"all must hold; nested filters have the same keys"`
	Compare []Filter `json:"compare,omitempty" jsonschema:"filters, one row each"`

	Measures   []Measure   `json:"measures,omitempty" jsonschema:"named values, used like metrics"`
	Conditions []Condition `json:"conditions,omitempty" jsonschema:"named predicates, used as a filter's field"`

	From    string   `json:"from,omitempty" jsonschema:"first day, as YYYY-MM-DD"`
	To      string   `json:"to,omitempty" jsonschema:"last day, included, as YYYY-MM-DD"`
	Periods []Period `json:"periods,omitempty" jsonschema:"one row each"`
	Time    string   `json:"time,omitempty" jsonschema:"a date column to go by"`
	Grain   Grain    `json:"grain,omitempty" jsonschema:"day, week, month, quarter, year, fiscal_quarter or fiscal_year"`
	Fill    bool     `json:"fill,omitempty"`

	Calculations []Calculation `json:"calculations,omitempty"`

	OrderBy  []Order  `json:"order_by,omitempty"`
	Limit    int      `json:"limit,omitempty"`
	LimitPer []string `json:"limit_per,omitempty"`
	KeepTies bool     `json:"keep_ties,omitempty"`

	// AverageOver and CountOf fold one grouping away after thresholds are applied. Either names a
	// dimension or a grain that GroupBy and Grain do not.
	AverageOver string `json:"average_over,omitempty" jsonschema:"a dimension or grain to average over"`
	CountOf     string `json:"count_of,omitempty" jsonschema:"a dimension or grain whose passing members to count"`

	// Explain asks which segments account for the change in the one metric: from the period before From and To, or
	// from the first of two Periods to the second. GroupBy then limits the dimensions that are searched. An agent
	// answers it with several queries; the compiler ignores it.
	Explain Explanation `json:"explain,omitempty" jsonschema:"change, increase or decrease: answer as explain_change does"`

	// Verified is the text of one of the catalog's verified questions. It stands alone.
	Verified string `json:"verified,omitempty" jsonschema:"a verified question, alone"`
}

// Explanation is the premise of a question about why a metric changed.
type Explanation string

// The premises.
const (
	ExplainChange   Explanation = "change"
	ExplainIncrease Explanation = "increase"
	ExplainDecrease Explanation = "decrease"
)

// A Filter is one condition. On a metric or an aggregate measure it is a threshold, applied after grouping.
//
// A glossary term, a [Condition] or a step takes no values. A step matches the rows whose entity, or whose
// values of the step's groupings, are in the step's result.
type Filter struct {
	Field  string   `json:"field" jsonschema:"a dimension, metric or measure; or a glossary term, condition or step, with no values"`
	Op     Op       `json:"op,omitempty" jsonschema:"in (the default), not_in, >, >=, <, <=, between, is_null, not_null, contains, starts_with or ends_with"`
	Values []string `json:"values,omitempty"`
	// Other replaces Values. A step's column is a set for In and NotIn; for the other operators the step must have one
	// row.
	Other string `json:"other,omitempty" jsonschema:"in place of values: a field, metric or step.column"`
}

// Op is how a [Filter] compares. The zero value means [In].
type Op string

// The comparisons. NotIn keeps rows whose value is NULL. Between includes both ends. A glossary term
// takes In or NotIn. Text matches ignore case, and pass if any value matches.
const (
	In         Op = "in"
	NotIn      Op = "not_in"
	Above      Op = ">"
	AtLeast    Op = ">="
	Below      Op = "<"
	AtMost     Op = "<="
	Between    Op = "between"
	IsNull     Op = "is_null"
	NotNull    Op = "not_null"
	Contains   Op = "contains"
	StartsWith Op = "starts_with"
	EndsWith   Op = "ends_with"
)

// A Condition is a named predicate. A [Filter] on its name applies it, or with [NotIn] its negation, which
// keeps exactly the rows that the condition does not. Its filters may name earlier conditions.
type Condition struct {
	Name string `json:"name"`
	// Related makes the condition true of a row that has a related row in this table which passes Filters, From
	// and To. Their fields are then looked up from that table.
	Related string `json:"related,omitempty" jsonschema:"a table: true where a related row passes"`
	Via     string `json:"via,omitempty" jsonschema:"a join's role"`

	Filters []Filter `json:"filters,omitempty"`
	Any     bool     `json:"any,omitempty"`
	From    string   `json:"from,omitempty"`
	To      string   `json:"to,omitempty"`
	// Active keeps the rows whose validity interval has a day from From to To, or today if both are empty. The
	// table's time then plays no part.
	Active bool `json:"active,omitempty" jsonschema:"valid at some time from from to to"`
}

// A Measure is a named value: a Metric, or a Function of Operands, over the rows that pass its own Filters,
// From and To as well as those of the request.
type Measure struct {
	Name   string `json:"name"`
	Metric string `json:"metric,omitempty"`

	Function Function `json:"function,omitempty" jsonschema:"count, count_distinct, sum, avg, median, min, max; of two: add, subtract, multiply, divide, percent, growth, days_between"`
	// Operands are fields, metrics, earlier measures, numbers, or step.column of a step with one row. Arithmetic
	// on fields gives a value for each row, which can be selected, filtered and aggregated like a field.
	Operands []string `json:"operands,omitempty" jsonschema:"fields, metrics, measures, numbers or step.column"`
	Entity   string   `json:"entity,omitempty"`
	Grain    Grain    `json:"grain,omitempty"`
	Via      string   `json:"via,omitempty" jsonschema:"a join's role"`

	Filters []Filter `json:"filters,omitempty"`
	From    string   `json:"from,omitempty"`
	To      string   `json:"to,omitempty"`
	// Within makes the measure a value of each row, like a window function: the aggregate over all rows that share
	// that row's values of these fields. The request's filters and period do not apply to those rows.
	Within []string `json:"within,omitempty" jsonschema:"fields: partition by them, as a window"`
	// Active aggregates the rows that are valid at the "end" or "start" of each period, or "during" it, like the
	// catalog's key of that name.
	Active string `json:"active,omitempty" jsonschema:"end, start or during"`
}

// Function is what a [Measure] computes.
type Function string

// The aggregates, of one operand. Count without an operand counts rows.
const (
	Count         Function = "count"
	CountDistinct Function = "count_distinct"
	Sum           Function = "sum"
	Average       Function = "avg"
	Median        Function = "median"
	Min           Function = "min"
	Max           Function = "max"
)

// The arithmetic functions, of two operands a and b. Division by zero gives NULL.
const (
	Add           Function = "add"
	Subtract      Function = "subtract"     // a - b
	Multiply      Function = "multiply"     // a * b
	Divide        Function = "divide"       // a / b
	Percent       Function = "percent"      // 100 * a / b
	PercentChange Function = "growth"       // 100 * (a - b) / b
	DaysBetween   Function = "days_between" // calendar days from date a to date b
)

// A Period runs from one day to another, both included and written as YYYY-MM-DD.
type Period struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Grain is the length of the periods that a result has one row for.
type Grain = calendar.Grain

// The grains. Weeks and fiscal periods start where the catalog says.
const (
	Day           Grain = calendar.Day
	Week          Grain = calendar.Week
	Month         Grain = calendar.Month
	Quarter       Grain = calendar.Quarter
	Year          Grain = calendar.Year
	FiscalQuarter Grain = calendar.FiscalQuarter
	FiscalYear    Grain = calendar.FiscalYear
)

// A Calculation adds columns worked out from a metric.
type Calculation struct {
	Kind   CalculationKind `json:"kind" jsonschema:"share, growth, ratio, cumulative, rolling or moving_average"`
	Metric string          `json:"metric,omitempty"`
	Length string          `json:"length,omitempty" jsonschema:"such as 7 days: the lag of growth, or a window"`
	Per    string          `json:"per,omitempty" jsonschema:"for ratio or share: the metric to divide by"`
	Of     []Filter        `json:"of,omitempty" jsonschema:"for share: the numerator's filters"`
	Within []string        `json:"within,omitempty"`
}

// CalculationKind says what a [Calculation] works out.
type CalculationKind string

// The calculations, with the columns that each adds for a metric m.
const (
	// Share adds m_share, from 0 to 100: each row's share of the total or, with Of, the share of each
	// row's value that the part m_part makes up. With Per, it is the share of that other metric.
	Share CalculationKind = "share"
	// Growth adds m_previous, m_change and m_growth, the change in percent.
	Growth CalculationKind = "growth"
	// Ratio adds m_ratio, the metric divided by Per.
	Ratio CalculationKind = "ratio"
	// Cumulative adds m_cumulative, the value from the first day asked for to each period's end.
	Cumulative CalculationKind = "cumulative"
	// Rolling adds m_rolling, the value over the Length before each period's end.
	Rolling CalculationKind = "rolling"
	// MovingAverage adds m_moving_average, the mean of the periods in that Length.
	MovingAverage CalculationKind = "moving_average"
)

// An Order sorts by a metric, a calculated column, a grouping or the grain.
type Order struct {
	Field string `json:"field"`
	Desc  bool   `json:"desc,omitempty"`
}
