package planner_test

import "testing"

const historyCatalog = `
fiscal_year_start: april
tables:
  - name: customers
    primary_key: version_id
    business_key: code
    valid_from: since
    valid_to: until
    label: name
    columns: [{name: version_id}, {name: code}, {name: name}, {name: city}, {name: since}, {name: until}, {name: email, pii: true}]
  - name: products
    primary_key: product_id
    label: title
    columns: [{name: product_id}, {name: title}, {name: category}]
  - name: sales
    primary_key: sale_id
    time: day
    columns:
      - {name: sale_id}
      - {name: day}
      - {name: amount}
      - {name: channel}
      - {name: version_id, references: customers, role: customer}
      - {name: product_id, references: products}
  - name: subscriptions
    primary_key: subscription_id
    time: started
    valid_from: started
    valid_to: ended
    columns: [{name: subscription_id}, {name: started}, {name: ended}, {name: fee}]
  - name: staff
    primary_key: staff_id
    columns: [{name: staff_id}, {name: is_current}]
  - name: shifts
    columns: [{name: staff_id, references: staff}]
  - name: leases
    valid_from: first_day
    valid_to: last_day
    valid_to_inclusive: true
    columns: [{name: first_day}, {name: last_day}]
  - name: balances
    primary_key: [account, booked]
    time: booked
    columns: [{name: account}, {name: booked}, {name: value}]
metrics:
  - {name: revenue, table: sales, sql: SUM(amount), format: currency}
  - {name: active_count, table: subscriptions, sql: COUNT(*), active: end}
  - {name: mrr, table: subscriptions, sql: SUM(fee), active: end}
  - {name: balance, table: balances, sql: SUM(value), semi_additive: last}
`

func TestHistoryAndValidity(t *testing.T) {
	f := newFixture(t, "2025-02-15", map[string]string{
		"catalog.yml": historyCatalog,
		"customers.csv": "version_id,code,name,city,since,until,email\n" +
			"1,A,Acme,Oslo,2024-01-01,2024-06-01,a@example.com\n" +
			"2,A,Acme Ltd,Bergen,2024-06-01,,a@example.com\n3,B,Bolt,Oslo,2024-01-01,,b@example.com\n" +
			"4,C,Cog,Oslo,2024-03-01,,\n",
		"products.csv": "product_id,title,category\n-1,Unknown,Unknown\n1,Tea,Drink\n2,Coffee,Drink\n3,Cocoa,Drink\n" +
			"4,Bun,Food\n",
		"sales.csv": "sale_id,day,amount,channel,version_id,product_id\n1,2024-01-08,60,web,1,1\n" +
			"2,2024-07-01,60,shop,2,2\n" +
			"3,2025-01-06,70,web,3,2\n",
		"subscriptions.csv": "subscription_id,started,ended,fee\n1,2024-01-10,,100\n2,2024-02-10,2024-03-01,10\n" +
			"3,2024-03-31,2025-02-20,1\n4,2025-03-01,,1000\n",
		"staff.csv":  "staff_id,is_current\n1,false\n2,true\n3,true\n",
		"shifts.csv": "staff_id\n1\n",
		"leases.csv": "first_day,last_day\n2024-01-01,2024-03-01\n",
		"balances.csv": "account,booked,value\nA,2025-01-01,1000\nB,2025-01-01,2000\nA,2025-01-30,1500\n" +
			"B,2025-01-31,2500\nA,2025-02-03,7\n",
	})
	runRequestFile(t, f, "testdata/history_requests.txt")
}
