//go:build integration

package databases_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
)

// portable queries run on every system, though not always with the same result.
var portable = []string{
	"select * from shops",
	"select * from sales join shops using (n, id)",
	"select * from sales right join shops using (n, id)",
	"select * from wages natural right join sales join shops using (n, id)",
	"select -n as n, id from sales where n > 0 order by n + 0, id",
	"select shop % 4 as shop, count(*) from sales group by shop",
	"select shop, sum(n) as total from sales group by shop having sum(n) > 0 order by total, shop",
	"select * from shops natural left join wages",
	"select id, n from sales order by n, id",
	"select id, n from sales order by n desc, id limit 20 offset 3",
	"select n / 2, n % 2, -n * 3 - 1, price / 4, 7 / 2 from sales",
	"select shop, count(*) c, count(distinct n), sum(price), avg(n), min(sold) from sales group by shop having count(*) > 2 order by c desc, 1",
	"select name, upper(region), length(region), substr(name, 2, 3), replace(name, 'e', ''), coalesce(n, -1), nullif(n, 2) from shops",
	"select id from shops where name like 'b%' or name like '%!%' escape '!' or name = 'it''s'",
	"select id, case when n between 0 and 2 then 'low' when n is null then null else 'high' end from sales where n not in (3) or n is null",
	"select id, rank() over w, sum(n) over (order by id rows between 1 preceding and 1 following), lag(n) over (order by n, id) from sales window w as (partition by shop order by n desc)",
	"select id, (select max(price) from sales s where s.shop = shops.id) from shops where exists (select 1 from sales where n > shops.n)",
	"select id from shops where n not in (select n from sales where n > 2) and (id, n) in (select shop, n from sales)",
	"select n from shops union select id from shops except select n from sales order by 1",
	"with recursive up(i) as (select 1 union all select i + 1 from up where i < 5), wages as (select i * 2 as n from up) select n from wages",
	"select s.id, x.total from shops s right join (select shop, sum(n) total from sales group by 1) x on x.shop = s.id and s.n > 0",
	"select 5 as k, count(*) from sales, shops where sales.n = shops.n group by k",
	"select abs(n), round(price), round(price / 3, 1), floor(price), sign(n), power(n, 2), sqrt(price) from sales",
}

var native = map[guard.Dialect][]string{
	guard.PostgreSQL: {
		`select ID, "n", price::int, round(price::numeric / 7, 2), name::varchar(2), 2 ^ n, 'a\' || e'\\\'' from sales join (select id shop, name from shops) s using (shop)`,
		"select extract(dow from sold), date_trunc('month', sold), to_char(sold, 'YYYY-MM'), sold + interval '1 month', sold - date '2024-01-01' from sales",
		"select extract(dow from sold), extract(year from sold), to_char(sold, 'YYYY-MM'), sold + 3, price::int, sum(n) over () / 7 from sales",
		"select distinct on (shop) shop, id from sales order by shop, n desc, id",
		"select shop, string_agg(id::text, ',' order by id) filter (where n > 0), percentile_cont(0.5) within group (order by n) from sales group by rollup (shop)",
		`select name ~ 'r$', name !~* 'A', name ilike 'A%', name like 'c\_%', position('r' in name), trim(both 'a' from name), concat(name, n), greatest(n, 1) from shops`,
		"select g, x.m from generate_series(1, 3) g, lateral (select max(n) m from sales where shop = g) x where g = any (array[1, 3])",
		"select * from shops full join sales using (id)",
	},
	guard.MySQL: {
		"select `id`, \"it\\'s\\\\\", n div 2, n <=> null, n = 2 || n = 3 from sales # a note",
		"select date_add(sold, interval n month), sold - interval 1 week, timestampdiff(month, sold, '2025-06-01'), date_format(sold, '%b %Y') from sales",
		"select datediff(sold, '2024-01-01'), dayofweek(sold), weekday(sold), year(sold), date_format(sold, '%d/%m'), cast(price as signed), date_add(sold, interval 1 month) from sales",
		"select shop, group_concat(distinct n order by n desc separator '-') from sales group by shop with rollup",
		"select concat(name, region), length(name), char_length(name), if(n > 0, 1, 2), locate('r', name), name like 'A%' from shops",
		"select ID, (n), 1+1, 'text', null, COUNT( * ) over (), 1 | 2 & 3 << 1, json_extract(json_object('k', n), " +
			"'$.k') from sales",
		"select * from (select n+1, concat('a very long expression, which no column could be named after: ', " +
			"n) is null as x from sales) s",
		"select name from shops order by name collate utf8mb4_bin, id",
		"select trim(leading 'al' from name), name regexp '^a' from shops order by id limit 2, 3",
	},
	guard.SQLite: {
		"select [id], `n`, 2 * n || 1, n is 2, n is not 3, iif(n > 0, 1, 0), max(n, 1) from sales",
		"select strftime('%Y-%m', sold), cast(strftime('%Y', sold) as integer), cast(price as integer), cast(n as real) / 2, julianday(sold), date(sold) from sales",
		"select shop, total(n), count(*) filter (where n > 0) from sales group by shop",
		"select name like 'A%', instr(name, 'r') from shops",
		"select ID, (n), 1+1, 'text', null, COUNT( * ) over (), 1 | 2 & 3 << 1, json_object('k', n) -> 'k', " +
			"'[1,2]' ->> 1 || 'x' from sales",
		"select shops.id, e.key, e.value from shops, json_each(json_array(n, name)) e",
		"select * from (select n+1, abs( n ) from sales)",
		"select upper(name) as name from shops order by name collate nocase desc, id",
		"select 1 union select 2 intersect select 2",
		"select count(*) from shops, sales left join wages on wages.id = shops.id",
	},
	guard.DuckDB: {
		"from shops select * exclude (secret), [n, 1][1], {'k': n}.k, array_length([n]), strlen(name)",
		"select n // 2 h, h + 1, count(*) from sales group by all order by all",
		"select shop, id from sales semi join shops on shop = shops.id qualify row_number() over (partition by shop order by id desc) = 1",
	},
}

// ours are written in our dialect, and must give DuckDB's rows wherever they are allowed.
var ours = []string{
	"select n // 2 h, h + 1, count(*) from sales group by all order by all",
	"select name || '!', concat(name, n), length(name), left(name, 2), right(name, 2), strpos(name, 'r'), name ilike 'A%', name like '%_d%' from shops",
	`select 'a\b' like 'a\b', 'a\b' like 'a\_', '\'''`,
	"select greatest(n, 1), least(n, id), if(n > 0, 1, 2), n is distinct from 2, (n > 0) is true, price::int, n::varchar from sales",
	"select year(sold), quarter(sold), month(sold), day(sold), dayofweek(sold), isodow(sold), dayofyear(sold), strftime(sold, '%d.%m.%Y') from sales",
	"select sold - date '2024-01-01', sold + 40, sold - 1, date_diff('day', sold, date '2025-01-01') from sales where sold >= '2024-03-01'",
	"select date_trunc('year', sold), date_trunc('quarter', sold), date_trunc('month', sold), date_trunc('week', sold), week(sold) from sales",
	"select sold + interval 1 month, sold - interval '2 quarters', sold + interval (id) day from sales",
	"select shop, count(*) filter (where n > 0), sum(n) filter (where n < 3), count_if(n > 0), bool_or(n > 2), bool_and(n > 0), sum(n) // 2 from sales group by 1",
	"select shop, id from sales qualify row_number() over (partition by shop order by n desc, id) = 1 order by price, id",
	"select a, b from (values (1, 'x'), (2, null)) v(a, b) order by b nulls first offset 1",
	"select shop, stddev_samp(n), median(n), string_agg(n::text, '' order by n) from sales group by rollup (shop)",
	"select log(price + 1), log2(price + 1), trunc(price), round(n / 2), md5(id::text) from sales",
}

func TestGuardedRowsEqualTheOriginals(t *testing.T) {
	eachDatabase(t, func(t *testing.T, d database) {
		safe := d.guarded(t, guard.Policy{Dialect: d.dialect}, guarddb.Options{})
		for _, query := range slices.Concat(portable, native[d.dialect]) {
			result, err := safe.Query(t.Context(), query)
			if !assert.NoError(t, err, query) {
				continue
			}
			assert.Equal(t, d.raw(t, query), comparableRows(query, result.Rows), result.SQL)
			if d.dialect != guard.DuckDB {
				assert.Equal(t, d.listOutputNames(t, query), d.listOutputNames(t, result.SQL), query)
			}
		}
	})
}

func (d database) listOutputNames(t *testing.T, query string) []string {
	rows, err := d.Query(query)
	require.NoError(t, err, query)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(t, err)
	return names
}

// translate holds that each query gives the same rows on to as on from, or is refused as unsupported.
func translate(t *testing.T, from, to database, queries []string) {
	safe, passed := to.guarded(t, guard.Policy{Dialect: from.dialect}, guarddb.Options{}), 0
	for _, query := range queries {
		result, err := safe.Query(t.Context(), query)
		if refusal, ok := errors.AsType[*guard.Refusal](err); ok && refusal.Code == guard.CodeUnsupported {
			t.Logf("refused: %v", refusal)
		} else if assert.NoError(t, err, query) && assert.Equal(t, from.raw(t, query), comparableRows(query, result.Rows), result.SQL) {
			passed++
		}
	}
	t.Logf("%s to %s: %d of %d translated", from.name, to.name, passed, len(queries))
	require.Greater(t, passed, len(queries)*3/5)
}

func TestTranslationsKeepTheirMeaning(t *testing.T) {
	reference := open(t, duck)
	eachDatabase(t, func(t *testing.T, d database) {
		translate(t, reference, d, slices.Concat(portable, ours))
		translate(t, d, reference, slices.Concat(portable, native[d.dialect]))
	})
}
