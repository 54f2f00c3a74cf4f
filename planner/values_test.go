package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/planner"
)

func TestValuesOfAColumnThatIsNotIndexed(t *testing.T) {
	var content strings.Builder
	content.WriteString("shop,amount\n")
	for i := range 10_100 {
		fmt.Fprintf(&content, "outlet %05d,1\n", i)
	}
	content.WriteString("Café Müller & Söhne,2\nMcDonald's Straße,3\nİzmir-Şube,4\nBombay Stores,5\n東京 本店,6\n")
	f := newFixture(t, "2025-06-01", map[string]string{
		"sales.csv": content.String(),
		"catalog.yml": "tables: [{name: sales, columns: [{name: amount}, {name: shop, values: {Bombay Stores: " +
			"[flagship]}}]}]\n" +
			"metrics: [{name: revenue, table: sales, sql: SUM(amount)}]",
	})
	newRequest := func(value string) request {
		return request{Metrics: names("revenue"), Filters: []filter{{Field: "shop", Values: names(value)}}}
	}
	for value, expected := range map[string]string{
		"outlet 00007": "1", "cafe muller and sohne": "2", "mcdonald strasse": "3", "McDonald's Straße": "3",
		"izmir sube": "4", "flagship": "5", "東京-本店": "6",
	} {
		assert.Equal(t, expected, f.run(t, newRequest(value)), value)
	}
	assert.Equal(t, names("Bombay Stores"), f.declined(t, newRequest("Bombai Stores")).Choices)

	values, total, err := f.Values(t.Context(), "shop", "Outlet 100", 2)
	require.NoError(t, err)
	assert.Equal(t, names("outlet 10000", "outlet 10001"), values)
	assert.Equal(t, 100, total)
}

func TestListingsAreRecognized(t *testing.T) {
	f := store(t)
	for text, isListing := range map[string]bool{
		`{entity: customers}`:                                    true,
		`{entity: customers, select: [city, sales]}`:             true,
		`{entity: orders, select: [orders.id, sales]}`:           true,
		`{entity: employees, select: [surname], distinct: true}`: true,
		`{metrics: [order_count], group_by: [orders.id, total]}`: true,
		`{steps: [{name: s, entity: orders, select: [total]}], ` +
			`entity: s}`: true,
		`{steps: [{name: s, metrics: [sales], group_by: [orders.id]}], ` +
			`entity: s}`: true,
		`{metrics: [m], group_by: [customer_id], measures: [{name: m, function: max, operands: [city], ` +
			`entity: orders}]}`: true,
		`{metrics: [m], measures: [{name: m, function: max, operands: [city]}], filters: [{field: customers.id, ` +
			`values: ["1"]}]}`: true,
		`{entity: employees, select: [surname, sales]}`:          false,
		`{entity: customers, select: [country], distinct: true}`: false,
		`{metrics: [sales], group_by: [surname]}`:                false,
		`{steps: [{name: s, entity: customers}], metrics: [sales], filters: ` +
			`[{field: s}]}`: false,
		`{steps: [{name: s, metrics: [sales], group_by: [city]}], ` +
			`entity: s}`: false,
	} {
		plan, err := f.Compile(t.Context(), parseRequest(t, text))
		require.NoError(t, err, text)
		assert.Equal(t, isListing, plan.IsListing, text)
	}
}

func TestEveryDimensionNameResolves(t *testing.T) {
	f := store(t)
	dimensions, err := f.Dimensions(t.Context(), names("order_count"))
	require.NoError(t, err)
	for _, dimension := range dimensions {
		_, err := f.Compile(t.Context(), planner.Request{Metrics: names("order_count"), GroupBy: names(dimension.Name)})
		assert.NoError(t, err, dimension.Name)
	}
}
