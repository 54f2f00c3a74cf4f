package profile_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/draft"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
	"github.com/lakecopilot/lakecopilot/lakehouse/profile"
)

type files = map[string]string

func open(t *testing.T, dir string, contents files) *lakehouse.Lake {
	for name, content := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{dir}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, lake.Close()) })
	return lake
}

// drafted returns the catalog as it loads from the draft's text, and the notes.
func drafted(t *testing.T, contents files, patterns ...string) (*catalog.Catalog, string) {
	d, err := profile.Draft(t.Context(), open(t, t.TempDir(), contents), profile.Options{Tables: patterns})
	require.NoError(t, err)
	return loaded(t, d), fmt.Sprint(d.Notes)
}

func loaded(t *testing.T, d *draft.Draft) *catalog.Catalog {
	text, err := d.YAML()
	require.NoError(t, err)
	c, err := catalog.Parse(text)
	require.NoError(t, err)
	return c
}

func column(c *catalog.Catalog, name string) *catalog.Column {
	_, found := c.Column(name)
	return found
}

var cafe = files{
	"raw_customers.csv": "id,first_name\n1,Ada\n2,Bo\n",
	"raw_orders.csv":    "id,user_id,order_date,status\n1,1,2024-01-05,open\n2,1,2024-02-05,done\n3,2,2024-02-06,done\n",
	"raw_payments.csv":  "id,order_id,amount\n1,1,1.50\n2,2,2.25\n3,2,4.00\n",
}

func TestADraftAnswersQuestionsUnedited(t *testing.T) {
	c, _ := drafted(t, cafe)
	later := files{"raw_payments.csv": cafe["raw_payments.csv"] + "4,3,0.004\n"}
	dir := t.TempDir()
	open(t, dir, cafe)
	a, err := agent.New(open(t, dir, later), agent.Options{Catalog: c})
	require.NoError(t, err)
	for question, want := range map[string]string{
		"number of orders by status":    "[[done 2] [open 1]]",
		"how many customers":            "[[2]]",
		"total amount in February 2024": "[[6.254]]", // by the order's date, and not rounded to the decimals first seen
	} {
		answer, err := a.Ask(t.Context(), question)
		require.NoError(t, err)
		require.Equal(t, agent.Answered, answer.Status, answer.Text)
		assert.Equal(t, want, fmt.Sprint(answer.Result.Rows), question)
	}
}

func TestKeysAndJoinsNeedBothTheNamesAndTheData(t *testing.T) {
	c, notes := drafted(t, files{
		"airports.csv":    "code,name\nLIS,Lisbon\nOPO,Porto\nMAD,Madrid\n",
		"planes.csv":      "id,seats\n1,100\n2,200\n3,300\n",
		"crews.csv":       "crew_id,base\n1,a\n1,a\n",
		"flights.csv":     "flightID,origin,destination,planeID,stops,crew_id\n1,LIS,OPO,1,1,1\n2,OPO,MAD,8,2,1\n3,MAD,LIS,9,3,1\n",
		"flight_legs.csv": "flightID,leg_no\n1,1\n1,2\n2,1\n",
	})
	assert.Equal(t, catalog.Names{"flightID"}, c.Table("flights").PrimaryKey)
	assert.Equal(t, catalog.Names{"flightID", "leg_no"}, c.Table("flight_legs").PrimaryKey)
	assert.Equal(t, "COUNT(*)", c.Metric("flight_leg_count").SQL)
	assert.Equal(t, "flights.flightID", column(c, "flight_legs.flightID").References)
	assert.Equal(t, "name", c.Table("airports").Label)
	assert.Equal(t, &catalog.Column{Name: "origin", Type: "varchar", References: "airports.code", Role: "origin"}, column(c, "flights.origin"))

	assert.Empty(t, column(c, "flights.stops").References, "small numbers fit any key")
	assert.Empty(t, column(c, "flights.planeID").References)
	assert.Contains(t, notes, "flights.planeID: not joined to planes, which lacks 2 of its 3 values")
	assert.Empty(t, c.Table("crews").PrimaryKey)
	assert.Empty(t, column(c, "flights.crew_id").References)
	assert.Equal(t, "COUNT(DISTINCT crew_id)", c.Metric("crew_count").SQL)
}

func TestPersonalDataIsFoundByContent(t *testing.T) {
	var rows strings.Builder
	for id := range 2000 {
		fmt.Fprintf(&rows, "%d,remark %[1]d,+44 20 7946 %04[1]d,4111 1111 1111 1111,10.0.0.%d,2024-01-05,AB-%[1]d\n", id, id%200)
	}
	c, notes := drafted(t, files{
		"calls.csv":    "id,remark,a,b,c,day,ref\n" + rows.String() + "2000,write to ada@example.com,,,,2024-01-05,AB\n",
		"events.jsonl": `{"id": 1, "who": {"surname": "Ng"}, "tags": ["bo@example.org"], "size": {"w": 1}}` + "\n",
	})
	for name, personal := range map[string]bool{
		"calls.remark": true, "calls.a": true, "calls.b": true, "calls.c": true, "calls.day": false, "calls.ref": false,
		"events.who": true, "events.tags": true, "events.size": false,
	} {
		assert.Equal(t, personal, column(c, name).PII, name)
	}
	assert.NotContains(t, notes, "example")
}

func TestWhatIsLeftOutIsListed(t *testing.T) {
	lake := files{"gold/a.csv": "id\n1\n", "gold/broken.parquet": "not Parquet", "quarantine/a.csv": "id\n1\n"}
	c, notes := drafted(t, lake)
	require.Len(t, c.Tables, 1)
	assert.Contains(t, notes, "gold.broken: left out")
	assert.Contains(t, notes, "quarantine.*: left out")

	c, _ = drafted(t, lake, "Quarantine.*")
	assert.Equal(t, "quarantine.a", c.Tables[0].Name)
	_, err := profile.Draft(t.Context(), open(t, t.TempDir(), lake), profile.Options{Tables: []string{"silver.*"}})
	assert.ErrorContains(t, err, `no table matches "silver.*"`)
}

func TestOddNamesStayNames(t *testing.T) {
	c, _ := drafted(t, files{"Sales 2024.csv": "order,\"Net Amount (€)\",\"a: \"\"b\"\" #c\",null\n1,2.5,x,1\n2,3.5,y,2\n"})
	assert.NotNil(t, c.Tables[0].Column(`a: "b" #c`))
	assert.Equal(t, `SUM("Net Amount (€)")`, c.Metric("total_net_amount").SQL)
}

func TestDigitsKeptAsTextAreNotTakenForCodes(t *testing.T) {
	c, _ := drafted(t, files{"rooms.csv": "code\n01\n02\n03\n", "shifts.csv": "id,hour\n1,01\n2,02\n3,03\n"})
	assert.Equal(t, "varchar", column(c, "shifts.hour").Type)
	assert.Empty(t, column(c, "shifts.hour").References)
}

func TestAPipelinesLakeGivesOnlyItsFinishedTables(t *testing.T) {
	dir := t.TempDir()
	lake := open(t, dir, files{
		"raw/orders.csv":   "id,sku\n1,A\n1,A\n2,B\n",
		"raw/products.csv": "sku,name\nA,Tea\nB,Rye\nbroken\n",
	})
	config, err := pipeline.Parse([]byte(`
sources: {orders: {path: raw/orders.csv}, products: {path: raw/products.csv}}
tables:
  silver.orders: {from: bronze.orders, duplicates: {key: id}}
  silver.products: {from: bronze.products}
  gold.fact_order: {from: silver.orders}`))
	require.NoError(t, err)
	_, err = pipeline.Run(t.Context(), dir, config, pipeline.Options{})
	require.NoError(t, err)

	d, err := profile.Draft(t.Context(), lake, profile.Options{})
	require.NoError(t, err)
	c := loaded(t, d)
	require.Len(t, c.Tables, 2)
	assert.Equal(t, "gold.fact_order", c.Metric("order_count").Table)
	assert.Equal(t, "silver.products.sku", column(c, "gold.fact_order.sku").References)
	assert.Contains(t, fmt.Sprint(d.Notes), "silver.orders: left out in favour of gold.fact_order")
}

// served names its tables' format as a warehouse does, by its dialect.
type served struct{ profile.Engine }

func (s served) Describe(ctx context.Context, name string) (*lakehouse.Table, error) {
	table, err := s.Engine.Describe(ctx, name)
	if err == nil {
		table.Format = "spark"
	}
	return table, err
}

func TestAWarehousesTablesAreNotTakenForRawFiles(t *testing.T) {
	const rows = "id\n1\n"
	lake := open(t, t.TempDir(), files{"monitoring/job_runs.csv": rows, "bronze/orders.csv": rows, "gold/orders.csv": rows})
	d, err := profile.Draft(t.Context(), served{lake}, profile.Options{})
	require.NoError(t, err)
	require.Len(t, d.Catalog.Tables, 1)
	assert.Equal(t, "gold.orders", d.Catalog.Tables[0].Name)
}

func TestACustomerWhoMovedCountsInOneTown(t *testing.T) {
	history := files{"customers.csv": "customer_sk,customer_id,town,is_current\n1,7,Leeds,false\n2,7,Bath,true\n3,8,Leeds,true\n"}
	c, _ := drafted(t, history)
	a, err := agent.New(open(t, t.TempDir(), history), agent.Options{Catalog: c})
	require.NoError(t, err)
	answer, err := a.Ask(t.Context(), "how many customers in Leeds")
	require.NoError(t, err)
	require.Equal(t, agent.Answered, answer.Status, answer.Text)
	assert.Equal(t, "[[1]]", fmt.Sprint(answer.Result.Rows))
}
