package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

const shop = `currency: EUR
week_start: Sunday
fiscal_year_start: april
tables:
  - name: gold.stores
    primary_key: [country, code]
    columns: [{name: country}, {name: code}, {name: manager, pii: true}]
  - name: gold.orders
    primary_key: id
    time: placed
    references:
      - {role: seller, columns: [Country, store], table: stores}
    columns: [{name: id}, {name: country}, {name: store}, {name: placed, type: date}]
  - name: gold.lines
    time: orders.placed
    columns:
      - {name: order_id, references: gold.orders.ID}
      - {name: amount, type: "decimal(10,2)"}
  - name: gold.totals
    columns: [{name: amount}]
metrics:
  - {name: revenue, table: gold.lines, sql: SUM(amount), format: currency}
roles:
  - name: local
    row_filters: {gold.stores: "country = :country"}
    masks: {gold.lines.amount: round(amount)}
`

func TestParse(t *testing.T) {
	c, err := catalog.Parse([]byte(shop))
	require.NoError(t, err)
	assert.Equal(t, time.Sunday, c.WeekStart.Weekday())
	assert.Equal(t, time.April, c.FiscalYearStart.Month())

	stores, orders, lines := c.Table("STORES"), c.Table("gold.orders"), c.Table("lines")
	assert.Equal(t, []catalog.Join{{
		Role: "seller", From: orders, To: stores,
		FromColumns: []string{"country", "store"}, ToColumns: []string{"country", "code"},
	}}, c.Joins(orders))
	assert.Equal(t, []catalog.Join{{From: lines, To: orders, FromColumns: []string{"order_id"}, ToColumns: []string{"id"}}}, c.Joins(lines))

	holder, column := c.TimeColumn(lines)
	assert.Same(t, orders, holder)
	assert.Equal(t, "placed", column.Name)
}

func TestTablesAndColumnsSuffice(t *testing.T) {
	c, err := catalog.Parse([]byte("tables: [{name: t, columns: [{name: a}]}]"))
	require.NoError(t, err)
	assert.Equal(t, time.Monday, c.WeekStart.Weekday())
	assert.Equal(t, time.January, c.FiscalYearStart.Month())
	assert.Equal(t, time.UTC, c.Location())
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{"pii: true", "pi: true", `catalog:7: unknown key "pi"; the keys here are name, type,`},
		{"pii: true", "pii: maybe", "catalog:7: expected true or false"},
		{`"decimal(10,2)"`, "decimal(10,2)", `catalog:18: unknown key "2)"`},
		{"EUR", "Euro", `catalog:1: "Euro" is not a currency code`},
		{"Sunday", "Funday", `catalog:2: "Funday" is not a day`},
		{"april", "13", `catalog:3: "13" is not a month`},
		{"currency: EUR", "timezone: Mars/Olympus", `catalog:1: "Mars/Olympus" is not a time zone`},
		{"currency: EUR", "default_role: boss", `catalog:1: no role "boss"`},
		{"gold.orders.ID", "gold.orders.number", `catalog:17: table gold.orders lists no column "number"`},
		{"gold.orders.ID", "gold.order.id", `catalog:17: no table "gold.order"`},
		{"gold.orders.ID", "gold.stores", "catalog:17: table gold.stores has no primary key of one column"},
		{"[Country, store]", "store", "catalog:12: the reference pairs 1 columns of gold.orders with 2"},
		{"primary_key: id", "primary_key: key", `catalog:9: table gold.orders lists no column "key"`},
		{"time: placed", "time: lines.amount", "catalog:10: no references lead from gold.orders to gold.lines"},
		{"name: gold.totals", "name: GOLD.lines", "catalog:19: the table GOLD.lines is listed twice"},
		{"format: currency", "format: money", `catalog:22: metric revenue has the format "money"`},
		{"{gold.stores:", "{gold.shops:", `catalog:25: no table "gold.shops"`},
		{"country = :country", "land = :country", `catalog:24: role local: the row filter on gold.stores: 1:1: no column "land"`},
		{"{gold.stores:", "{stores: code = 1, gold.stores:", "catalog:25: gold.stores has two rules"},
		{"type: date", "type: day", `catalog:13: column placed has the type "day"`},
		{"round(amount)", "NULL", "catalog:26: the mask on gold.lines.amount is empty"},
		{"[{name: amount}]", "[amount]", "catalog:20: expected keys with values"},
		{"metrics:", "---\nmetrics:", "catalog:21: a second YAML document"},
		{"    time: placed", "    primary_key: id", `catalog:10: mapping key "primary_key" already defined`},
		{shop, "# nothing", "catalog: the file is empty"},
	} {
		t.Run(test.new, func(t *testing.T) {
			_, err := catalog.Parse([]byte(strings.Replace(shop, test.old, test.new, 1)))
			require.ErrorContains(t, err, test.want)
			var fault *catalog.ConfigError
			assert.ErrorAs(t, err, &fault)
		})
	}
}

func TestLoadReadsFilesAsEditorsSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(shop)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + shop, "CRLF": strings.ReplaceAll(shop, "\n", "\r\n"), "UTF-16": utf16, "fenced": "---\n" + shop + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "catalog.yml")
			require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
			c, err := catalog.Load(file)
			require.NoError(t, err)
			assert.Len(t, c.Tables, 4)
		})
	}
}

func TestMarshalledCatalogLoadsAgain(t *testing.T) {
	first, err := catalog.Parse([]byte(shop))
	require.NoError(t, err)
	text, err := yaml.Marshal(first)
	require.NoError(t, err)
	second, err := catalog.Parse(text)
	require.NoError(t, err)
	assert.Equal(t, first.Tables, second.Tables)
	assert.Equal(t, first.Roles, second.Roles)
	assert.Equal(t, first.WeekStart, second.WeekStart)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(shop))
	f.Add([]byte("tables: &a [{name: t, columns: *a}]"))
	f.Add([]byte("tables: [&t {name: t, <<: *t}]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if c, err := catalog.Parse(text); err == nil {
			assert.NoError(t, c.Validate())
		}
	})
}
