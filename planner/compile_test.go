package planner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner"
)

type (
	request = planner.Request
	filter  = planner.Filter
)

func names(list ...string) []string { return list }

const storeCatalog = `
tables:
  - name: orders
    primary_key: id
    time: day
    columns:
      - {name: id}
      - {name: day}
      - {name: total}
      - {name: customer_id, references: customers.id}
      - {name: employee_id, references: employees.id}
  - name: lines
    time: orders.day
    columns: [{name: order_id, references: orders.id}, {name: product}, {name: quantity}]
  - name: tickets
    columns: [{name: customer_id, references: customers.id}, {name: topic}]
  - name: customers
    primary_key: id
    columns: [{name: id}, {name: city}, {name: country, values: {Ireland: [Eire]}}, {name: secret}]
  - name: employees
    primary_key: id
    label: surname
    columns: [{name: id}, {name: surname}, {name: manager_id, references: employees.id}]
metrics:
  - {name: sales, table: orders, sql: SUM(total), format: currency}
  - {name: order_count, table: orders, sql: COUNT(*)}
  - {name: buyers, table: orders, sql: COUNT(DISTINCT customer_id)}
  - {name: big_orders, table: orders, sql: COUNT(*), filter: total >= 7}
  - {name: line_count, table: lines, sql: COUNT(*)}
  - {name: ticket_count, table: tickets, sql: COUNT(*)}
  - {name: sales_per_ticket, sql: sales / ticket_count}
  - {name: secrets, table: customers, sql: COUNT(DISTINCT secret)}
glossary:
  - {term: northern, filter: "city IN ('Oslo', 'Bergen')"}
`

// store has an order whose customer is NULL, and one whose customer is unknown.
func store(t *testing.T, hidden ...string) *fixture {
	return newFixture(t, "2025-06-01", map[string]string{
		"catalog.yml":   storeCatalog,
		"orders.csv":    "id,day,total,customer_id,employee_id\n1,2025-01-10,5,1,1\n2,2025-01-20,7,1,2\n3,2025-03-05,10,3,2\n4,2025-03-06,20,,3\n5,2025-03-31,40,99,3\n",
		"lines.csv":     "order_id,product,quantity\n1,tea,1\n1,tea,2\n1,jam,1\n2,tea,4\n3,jam,1\n",
		"tickets.csv":   "customer_id,topic\n1,late\n1,late\n1,lost\n2,late\n",
		"customers.csv": "id,city,country,secret\n1,Oslo,Norway,x\n2,Cork,Ireland,y\n3,,Ireland,z\n",
		"employees.csv": "id,surname,manager_id\n1,King,3\n2,King,3\n3,O'Neil,\n",
	}, hidden...)
}

func TestJoinsNeverInflateOrDrop(t *testing.T) {
	f := store(t)
	january := func(r request) request { r.From, r.To = "2025-01-01", "2025-01-31"; return r }
	tea := filter{Field: "product", Values: names("tea")}
	for name, c := range map[string]struct {
		request request
		want    string
	}{
		"a total beside its lines":       {january(request{Metrics: names("sales", "line_count")}), "12,4"},
		"a group that one table lacks":   {request{Metrics: names("sales", "ticket_count"), GroupBy: names("customers.id")}, ",60,0; 1,12,3; 3,10,0; 2,,1"},
		"NULL and unknown keys":          {request{Metrics: names("sales"), GroupBy: names("country")}, ",60; Norway,12; Ireland,10"},
		"an exclusion keeps NULL":        {request{Metrics: names("sales"), Filters: []filter{{Field: "city", Op: planner.NotIn, Values: names("Oslo")}}}, "70"},
		"so does a negated term":         {request{Metrics: names("sales"), Filters: []filter{{Field: "northern", Op: planner.NotIn}}}, "70"},
		"two rows with one label":        {request{Metrics: names("sales"), GroupBy: names("surname")}, "O'Neil,60; King,17; King,5"},
		"a table in a second role":       {request{Metrics: names("sales"), GroupBy: names("manager.surname")}, ",60; O'Neil,22"},
		"a denominator of 0":             {request{Metrics: names("sales_per_ticket"), GroupBy: names("country")}, "Ireland,10; Norway,4; ,"},
		"a filter on the many side":      {request{Metrics: names("order_count", "sales"), Filters: []filter{tea}}, "2,12"},
		"an exclusion on the many side":  {request{Metrics: names("order_count"), Filters: []filter{{Field: "product", Op: planner.NotIn, Values: names("tea")}}}, "3"},
		"a count split by the many side": {request{Metrics: names("order_count"), GroupBy: names("product")}, "jam,2; tea,2"},
		"a filtered metric":              {request{Metrics: names("big_orders", "order_count"), Grain: planner.Year}, "2025,4,5"},
		"a value by its synonym":         {request{Metrics: names("sales"), Filters: []filter{{Field: "country", Values: names("eire")}}}, "10"},
		"a quote in a value":             {request{Metrics: names("sales"), Filters: []filter{{Field: "surname", Values: names("O'Neil")}}}, "60"},
		"a threshold":                    {request{Metrics: names("sales"), GroupBy: names("country"), Filters: []filter{{Field: "sales", Op: planner.Between, Values: names("10", "12")}}}, "Norway,12; Ireland,10"},
		"empty periods":                  {request{Metrics: names("sales"), Grain: planner.Month, Fill: true}, "2025-01-01,12; 2025-02-01,0; 2025-03-01,70"},
		"empty periods in each group":    {request{Metrics: names("order_count"), GroupBy: names("product"), Grain: planner.Month, Fill: true, From: "2025-02-01"}, "2025-02-01,jam,0; 2025-03-01,jam,1"},
		"periods that overlap": {
			request{
				Metrics: names("sales"), Periods: []planner.Period{
					{From: "2025-03-01", To: "2025-03-31"}, {From: "2025-01-01", To: "2025-12-31"},
				},
			}, "March 2025,70; 2025,82",
		},
		"conditions side by side": {request{Metrics: names("sales"), Compare: []filter{{Field: "northern"}, {Field: "northern", Op: planner.NotIn}}}, "northern,12; not northern,70"},
		"a limit cuts a tie by name": {request{Metrics: names("order_count"), GroupBy: names("surname"),
			OrderBy: []planner.Order{{Field: "order_count", Desc: true}}, Limit: 1}, "King,2"},
		"or keeps it": {
			request{Metrics: names("order_count"), GroupBy: names("surname"), OrderBy: []planner.Order{
				{Field: "order_count", Desc: true},
			}, Limit: 1, KeepTies: true}, "King,2; O'Neil,2",
		},
		"a limit in each period": {
			request{
				Metrics: names("sales"), GroupBy: names("surname"), Grain: planner.Month,
				OrderBy: []planner.Order{{Field: "sales", Desc: true}}, Limit: 1, LimitPer: names("month"),
			}, "2025-01-01,King,7; 2025-03-01,O'Neil,60",
		},
		"an average over months with rows":  {request{Metrics: names("sales"), AverageOver: "month"}, "41"},
		"a count of members":                {request{Metrics: names("order_count"), CountOf: "surname", Filters: []filter{{Field: "order_count", Op: planner.Above, Values: names("1")}}}, "2"},
		"a share of a part":                 {request{Metrics: names("order_count"), Calculations: []planner.Calculation{{Kind: planner.Share, Of: []filter{tea}}}}, "5,2,40"},
		"shares that overlap":               {january(request{Metrics: names("buyers"), GroupBy: names("surname"), Calculations: []planner.Calculation{{Kind: planner.Share}}}), "King,1,100; King,1,100"},
		"shares of the total, then a limit": {request{Metrics: names("order_count"), GroupBy: names("country"), Limit: 1, Calculations: []planner.Calculation{{Kind: planner.Share}}}, "Norway,2,40"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, f.run(t, c.request)) })
	}
}

func TestBadRequestsAreDeclined(t *testing.T) {
	f := store(t)
	sales := names("sales")
	for want, r := range map[string]request{
		`no country "Iceland". The nearest values are: Ireland`: {Metrics: sales, Filters: []filter{{Field: "country", Values: names("Iceland")}}},
		`no city "x' OR '1'='1"`:                                {Metrics: sales, Filters: []filter{{Field: "city", Values: names("x' OR '1'='1")}}},
		`total is a number, and "1 OR 1=1" is not`:              {Metrics: sales, Filters: []filter{{Field: "total", Op: planner.Above, Values: names("1 OR 1=1")}}},
		`no comparison "like"`:                                  {Metrics: sales, Filters: []filter{{Field: "city", Op: "like", Values: names("O%")}}},
		`between needs 2`:                                       {Metrics: sales, Filters: []filter{{Field: "total", Op: planner.Between, Values: names("1")}}},
		`no metric "buyrs". The nearest are: buyers`:            {Metrics: names("buyrs")},
		`no dimension "contry". The nearest are: country`:       {Metrics: sales, GroupBy: names("contry")},
		`orders.id; customers.id; employees.id`:                 {Metrics: sales, GroupBy: names("id")},
		`Sales cannot be split by product`:                      {Metrics: sales, GroupBy: names("product")},
		`no join in the catalog leads there from orders`:        {Metrics: sales, GroupBy: names("topic")},
		`Ticket count has no date`:                              {Metrics: names("ticket_count"), Grain: planner.Month},
		`no data for 2024: it runs from 2025-01-10`:             {Metrics: sales, From: "2024-01-01", To: "2024-12-31"},
		`before it starts`:                                      {Metrics: sales, From: "2025-02-01", To: "2025-01-01"},
		`not a day written as YYYY-MM-DD`:                       {Metrics: sales, From: "1/2/2025"},
		`no grain "decade"`:                                     {Metrics: sales, Grain: "decade"},
		`has no shares`:                                         {Metrics: names("sales_per_ticket"), GroupBy: names("city"), Calculations: []planner.Calculation{{Kind: planner.Share}}},
		`would not match`:                                       {Metrics: names("sales", "line_count"), Filters: []filter{{Field: "product", Op: planner.NotIn, Values: names("tea")}}},
		`Name at least one metric`:                              {},
	} {
		assert.Contains(t, f.declined(t, r).Message, want)
	}
}

func TestKeysAreCheckedOnceForEachVersion(t *testing.T) {
	f := store(t)
	byCity := request{Metrics: names("sales"), GroupBy: names("city")}
	_, err := f.Compile(t.Context(), byCity)
	require.NoError(t, err)
	before := f.data.queries.Load()
	_, err = f.Compile(t.Context(), byCity)
	require.NoError(t, err)
	assert.Equal(t, before, f.data.queries.Load())

	doubled := "id,city,country,secret\n1,Oslo,Norway,x\n1,Bergen,Norway,x\n"
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "customers.csv"), []byte(doubled), 0o600))
	f.data.edits["customers"]++
	assert.Contains(t, f.declined(t, byCity).Message, "id is a key of customers, but the data has duplicates")
	assert.Equal(t, "82", f.run(t, request{Metrics: names("sales")}), "a query without that join is unaffected")
}

func TestHiddenThingsAreNeverNamed(t *testing.T) {
	f := store(t, "customers.secret", "tickets")
	metrics, err := f.MetricNames(t.Context())
	require.NoError(t, err)
	assert.Equal(t, names("sales", "order_count", "buyers", "big_orders", "line_count"), metrics)

	for _, question := range []string{"sales by secrt", "secrt", "sales for x", "tickt count", "sales by topc"} {
		_, err := f.ask(t.Context(), question)
		require.Error(t, err)
		assert.NotRegexp(t, "secret|ticket|topic", err.Error())
	}
	_, _, err = f.Values(t.Context(), "secret", "", 0)
	assert.EqualError(t, err, `There is no dimension "secret".`)
}

func TestAnUnreadableTableFailsOnlyItsOwnMetrics(t *testing.T) {
	f := store(t)
	require.NoError(t, os.Remove(filepath.Join(f.dir, "tickets.csv")))
	assert.Equal(t, "82", f.run(t, request{Metrics: names("sales")}))
	assert.Contains(t, f.declined(t, request{Metrics: names("ticket_count")}).Message, "A table could not be read")
}

func TestRolesAndCompositeKeys(t *testing.T) {
	f := newFixture(t, "2025-06-01", map[string]string{
		"catalog.yml": `
tables:
  - name: moves
    time: sent_key
    references:
      - {columns: [site, from_bay], table: bays, role: source}
      - {columns: [site, to_bay], table: bays, role: target}
    columns:
      - {name: site}
      - {name: from_bay}
      - {name: to_bay}
      - {name: kg}
      - {name: sent_key, references: days.key}
      - {name: due_key, references: days.key}
  - {name: bays, primary_key: [site, bay], columns: [{name: site}, {name: bay}, {name: zone}]}
  - {name: days, primary_key: key, columns: [{name: key}, {name: day}]}
metrics: [{name: weight, table: moves, sql: SUM(kg)}]`,
		"moves.csv": "site,from_bay,to_bay,kg,sent_key,due_key\nN,1,2,5,1,2\nS,1,2,7,1,1\n",
		"bays.csv":  "site,bay,zone\nN,1,cold\nN,2,dry\nS,1,dry\nS,2,dry\n",
		"days.csv":  "key,day\n1,2025-01-31\n2,2025-02-01\n",
	})
	weight := names("weight")
	assert.Equal(t, "dry,dry,7; cold,dry,5", f.run(t, request{Metrics: weight, GroupBy: names("source.zone", "target.zone")}))
	assert.Equal(t, "2025-01-01,12", f.run(t, request{Metrics: weight, Grain: planner.Month}))
	assert.Equal(t, "2025-01-01,7; 2025-02-01,5", f.run(t, request{Metrics: weight, Grain: planner.Month, Time: "due.day"}))
	declined := f.declined(t, request{Metrics: weight, GroupBy: names("zone")})
	assert.Equal(t, planner.Ambiguous, declined.Reason)
	assert.Equal(t, names("source.zone", "target.zone"), declined.Choices)
}

func TestDimensionsAndValues(t *testing.T) {
	f := store(t)
	dimensions, err := f.Dimensions(t.Context(), names("sales", "ticket_count"))
	require.NoError(t, err)
	var found []string
	for _, dimension := range dimensions {
		found = append(found, dimension.Name)
	}
	assert.Equal(t, names("customers.id", "city", "country", "secret"), found)

	for search, want := range map[string][]string{"": {"Ireland"}, "WAY": {"Norway"}, "Iceland": {"Ireland"}, "eire": {"Ireland"}} {
		values, _, err := f.Values(t.Context(), "country", search, 1)
		require.NoError(t, err)
		assert.Equal(t, want, values, search)
	}
}

func TestFaultyDefinitionsFailWithTheirLine(t *testing.T) {
	for definition, want := range map[string]string{
		`{name: m, table: t, sql: SUM(y)}`:                  "no column y is listed",
		`{name: m, table: t, sql: x}`:                       "must be an aggregate",
		`{name: m, table: t, sql: SUM(x) + x}`:              "outside any aggregate",
		`{name: m, table: t, sql: "SUM(x"}`:                 "metric m",
		`{name: m, sql: SUM(x)}`:                            "needs a table",
		`{name: m, sql: m + 1}`:                             "in terms of itself",
		`{name: m, sql: other * 2}`:                         "no metric other",
		`{name: m, table: t, sql: SUM(x), window: soon}`:    "not a length of time",
		`{name: m, table: t, sql: SUM(x), filter: z > 1}`:   "no column z",
		`{name: m, table: t, sql: SUM(x), time: elsewhere}`: "its time must be",
	} {
		cat, err := catalog.Parse([]byte("tables: [{name: t, columns: [{name: x}]}]\nmetrics:\n  - " + definition))
		require.NoError(t, err)
		_, err = planner.New(cat, nil, planner.Options{})
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, ":3: ")
	}
}
