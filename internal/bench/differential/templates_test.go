//go:build integration

package differential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// macros are the fragments that templates share. A macro may use those after it.
var macros = []struct{ name, text string }{
	{"<hashable>", "{big;sparse_id;huge;dec18;dec38;special;url;duration;name;price;ts;x}"},
	{"<printable>", "{big;sparse_id;huge;dec18;dec38;url;name;price;ts;d;n}"},
	{"<key>", "{$a;$a;t1.k;t1.tag;t1.flag;t1.id % 7;year(t1.d);t1.ts::DATE;date_trunc('month', t1.d)::DATE;" +
		"upper(t1.tag);CASE WHEN $c THEN 'x' WHEN $c THEN 'y' END;length(t1.url);t1.n // 3}"},
	{"<lowkey>", "{t1.tag;t1.flag;t1.k % 5;t1.n;month(t1.d);t1.k}"},
	{"<join>", "{;;;LEFT ;LEFT ;RIGHT ;FULL }JOIN"},
	{"<where>", "{; WHERE $c}"},
	{"<limit>", "LIMIT {1;3;10;10;40;7 OFFSET 5;5 OFFSET 290}"},
	{"<compare>", "{=;<>;<;<=;>;>=}"},
	{"<pattern>", "{'%shop%';'https:%';'%7';'%example%shop%1%';'%/_t_/%';'http_://%/1__';'%a\\_b\\%c%' ESCAPE '\\';" +
		"'%ÉTÉ%';'%news.html#1%';'long/%/2_';'%';'%/1%1';'%SHOP/item?%';'_%_0'}"},
	{"<regexp>", "{'shop/[0-9]+1';'^https?://[a-z]+\\.com/[12]';'(?i)shop';'news|item';'[13]7\\z';'É.é';'a_b.c'}"},
	{"<frame>", "{ROWS BETWEEN {UNBOUNDED;1;5;40} PRECEDING AND {CURRENT ROW;2 FOLLOWING;UNBOUNDED FOLLOWING};" +
		"ROWS BETWEEN {4;9} PRECEDING AND {1;3} PRECEDING;ROWS BETWEEN {CURRENT ROW;2 FOLLOWING} AND 6 FOLLOWING}"},
	// <checksum> reduces the columns id and v to one row, which depends on the v of each id.
	{"<checksum>", "SELECT count(*), count(v), sum(v), sum(v * (id % 13)) FROM"},
}

// queryTemplates aim at the operators and fast paths that arbitrary expressions seldom reach. In a template:
//
//	{a;b}  is one of a and b
//	@ # ~  are, after a space, the main table, a small table and the dimension table
//	$i     is a column of t1, by the letters of kindsByLetter; all $a and $A have the same kind
//	$c     is a condition on t1, $e an expression, $g an aggregate, $w a window function and $o a sort direction
//
// An upper-case letter reads t2 instead of t1.
var queryTemplates = slices.Concat(
	filterTemplates, groupingTemplates, aggregateTemplates, joinTemplates, subqueryTemplates, windowTemplates,
	sortTemplates, reshapingTemplates,
)

var filterTemplates = []string{
	"SELECT count(*), sum(t1.id), $g FROM @ t1 WHERE $c AND $c",
	"SELECT count(*), sum(id) FROM @ t1 WHERE {id;k;n;price;x} <compare> {0;1;3;13;24;299;2999;3001;4095;4096;8192}",
	"SELECT count(*), sum(k) FROM @ t1 WHERE id {>;>=} {0;5;9;100;3001;4096} AND id {<;<=} {9;14;101;6002;8192}",
	"SELECT count(*), sum(id) FROM @ t1 WHERE id IN ({0;4;5}, {9;100;101}, {3000;3001;69999}) {OR id IS NULL;OR $c;}",
	"SELECT count(*), sum(id) FROM @ t1 WHERE x <compare> {0;2.25;10;-10;39.75}::DOUBLE{; AND $c}",
	"SELECT count(*), sum(id) FROM @ t1 WHERE special <compare> {'nan';'inf';'-inf';'0';'2.5';'-7'}::DOUBLE",
	"SELECT count(*), sum(id) FROM @ t1 WHERE {big;huge;dec18;dec38;sparse_id} <compare> " +
		"{0;2147483647;9223372036854775800;9999999999999990.99;-9223372036854775050}",
	"SELECT count(*), sum(id) FROM @ t1 WHERE {d;ts;ts::DATE} <compare> {DATE;TIMESTAMP} '2024-{02-29;03-01;03-05}'",
	"SELECT count(*), sum(id), min(url) FROM @ t1 WHERE url {;NOT }{LIKE;LIKE;ILIKE} <pattern>{; AND $c; OR $c}",
	"SELECT count(*), sum(id), max(url) FROM @ t1 WHERE {;NOT }regexp_matches({url;url;lower(url)}, <regexp>)",
	"SELECT count(*), sum(id) FROM @ t1 WHERE {contains;starts_with;ends_with}({url;name}, {'1';'http';'n1';'';tag})",
	"SELECT {regexp_extract(url, '//([^/]+)', 1);split_part(url, '/', {3;4});substring(url, {9;20}, 4);" +
		"regexp_replace(url, '[0-9]+', '');upper(left(url, 23));strpos(url, 'shop')}, count(*) FROM @ t1 GROUP BY 1",
	"SELECT count(*), sum(id) FROM @ t1 WHERE {url;name;tag} <compare> {'https://example.com/5';'n2';'ab';'long/'}",
	"SELECT count(*), $g FROM (SELECT * FROM @ t1 {ORDER BY id DESC LIMIT 12;QUALIFY $w IS NOT NULL}) t1 WHERE $c",
}

var groupingTemplates = []string{
	"SELECT <key>, $g, $g FROM @ t1<where> GROUP BY 1",
	"SELECT <lowkey>, <lowkey>, $g FROM @ t1<where> GROUP BY 1, 2{; HAVING count(*) > 1}",
	"SELECT count(*), sum(c * c), sum(s * m), max(a) FROM (SELECT <printable> a, <hashable>, <key>, count(*) c, " +
		"sum(k) s, min(id) m FROM @ t1<where> GROUP BY 1, 2, 3)",
	"SELECT count(*), sum(c * m) FROM (SELECT count(*) c, max(id) m FROM @ t1<where> GROUP BY <hashable>)",
	"SELECT count(*), sum(c * m) FROM (SELECT count(*) c, max(id) m FROM @ t1 GROUP BY " +
		"{id, name, tag;k, n, tag, flag;price, name, d, ts, sparse_id, url, k;id % 5000 * 1000003::BIGINT, " +
		"k;name || tag})",
	"SELECT <printable> a, count(*) c, $g FROM @ t1<where> GROUP BY 1 ORDER BY c DESC, a <limit>",
	"SELECT t2.id, t2.name, $A, $g FROM @ t1 <join> ~ t2 ON t1.k = t2.id<where> GROUP BY 1, 2, 3",
	"SELECT a, b, c, grouping(a, c), count(*), sum(price), count(DISTINCT k) FROM (SELECT t1.tag a, t1.flag b, " +
		"t1.k % 3 c, price, k FROM @ t1<where>) GROUP BY {ROLLUP (a, b, c);CUBE (a, b, c);b, ROLLUP (c, a);" +
		"GROUPING SETS ((a, b), (c), (c), ())}{; HAVING a IS NULL; HAVING b; HAVING c = 1}",
	"SELECT count(*), count(a), min(a) FROM (SELECT DISTINCT <printable> a{;, <hashable>;, <key>} FROM @ t1<where>)",
	"SELECT * FROM (SELECT <lowkey> a, count(*) c FROM @ t1 GROUP BY {1;ROLLUP (1)}) WHERE a IS {;NOT }NULL",
}

var aggregateTemplates = []string{
	"SELECT $g, $g, $g, $g FROM @ t1<where>",
	"SELECT {1;<lowkey>} g, sum({big;huge;dec18;dec38}), avg({big;dec18;dec38;price}), min(<printable>), " +
		"max(<printable>) FROM @ t1<where> GROUP BY g",
	"SELECT {1;<lowkey>} g, min(special), max(special), max(duration) - min(duration) > INTERVAL 2 MONTH, " +
		"count(special) FROM @ t1<where> GROUP BY g",
	"SELECT {1;<lowkey>} g, count(DISTINCT <hashable>), count(DISTINCT <key>){; FILTER (WHERE $c)}, " +
		"{sum;avg}(DISTINCT {k;price;big;dec18}) FROM @ t1<where> GROUP BY g",
	"SELECT {1;<lowkey>} g, median({id;x;n;sparse_id}), quantile_cont({x;k;id}, {0;0.1;0.5;0.99;1}), " +
		"quantile_disc(<printable>, {0;0.25;0.5;0.9;1}) FROM @ t1<where> GROUP BY g",
	"SELECT {1;t1.flag} g, quantile_{cont;disc}({x;id}, [0.75, 0.25, 0.5]) FROM @ t1<where> GROUP BY g",
	"SELECT {1;<lowkey>} g, arg_{min;max}($a, id), {first;last}($e ORDER BY $a$o, id) FROM @ t1<where> GROUP BY g",
	"SELECT {1;<lowkey>} g, {stddev_samp;stddev_pop;var_samp;var_pop}({x;k;price}), " +
		"{covar_pop;covar_samp}(x, id) FROM @ t1<where> GROUP BY g",
	"SELECT <lowkey>, {string_agg(name, '/' ORDER BY id DESC);array_agg(k ORDER BY d$o, id);" +
		"string_agg(DISTINCT tag, '' ORDER BY tag)} FROM @ t1<where> GROUP BY 1",
	"SELECT {1;<lowkey>} g, {sum;count;max;avg}(CASE WHEN $c THEN {price;k;1} {;;ELSE 0 }END){; FILTER (WHERE $c)}, " +
		"{count;array_agg}(CASE WHEN $c THEN 1 END) IS NULL FROM @ t1 GROUP BY g",
	"SELECT sum({dec18::DECIMAL(38,2) * k;dec38 + price;dec38 - dec18;huge * 3;big::HUGEINT * k;big // 7;big % 1000;" +
		"round(dec38, 1);dec38 % 97;dec18::DECIMAL(38,6);TRY_CAST(big AS INTEGER);TRY_CAST(dec38 AS DECIMAL(28,1));" +
		"price * (1 - price) * (1 + k);abs(dec18);floor(dec38);-huge}) FROM @ t1<where>",
}

var joinTemplates = []string{
	"SELECT $A, count(*), $g, $G FROM @ t1 <join> ~ t2 ON t1.k = t2.id{; AND $C; AND $c}{; WHERE $C; WHERE $c} " +
		"GROUP BY 1",
	"SELECT count(*), count(t1.id), sum(t1.id * t2.k) FROM ~ t1 <join> @ t2 ON {t1.id = t2.k;t1.name = t2.name;" +
		"t1.ts = t2.ts;t1.sparse_id = t2.sparse_id;t1.price = t2.price;t1.k = t2.k AND t1.d = t2.d}<where>",
	"SELECT count(*), count(t2.id), sum(t1.k * t2.id) FROM @ t1 <join> @ t2 ON {t1.url = t2.url;t1.id = t2.id + 3;" +
		"t1.id = t2.id AND t1.tag = t2.tag;t1.id * 1000003::BIGINT = t2.id * 3000009::BIGINT}{; AND $C}<where>",
	"SELECT count(*), sum(t1.id * t2.id) FROM @ t1 <join> # t2 ON {t1.big = t2.big;t1.huge = t2.huge;" +
		"t1.dec38 = t2.dec38;t1.special = t2.special;t1.duration = t2.duration;t1.k = t2.price;t1.d = t2.ts::DATE;" +
		"$a IS NOT DISTINCT FROM $A;t1.k IS NOT DISTINCT FROM t2.k AND t1.tag = t2.tag}",
	"SELECT t3.tag, $g, $G FROM @ t1 <join> ~ t2 ON t1.k = t2.id <join> # t3 ON {t2.k;t1.n} = t3.id" +
		"{; WHERE $C; WHERE t3.flag; WHERE t3.id IS NULL; WHERE coalesce(t3.k, 0) < 2} GROUP BY 1",
	"SELECT count(*), $g FROM @ t1, # t2 WHERE t1.{id;k} = t2.{id;k} AND {$C;t2.id < 4;t2.flag}",
	"SELECT count(*), $G FROM @ t1 JOIN ~ t2 ON t1.k = t2.id WHERE {($c AND $C) OR ($c AND $C);" +
		"(t1.flag AND $C) OR (t1.flag AND $c);($c AND $C) OR $C}",
	"SELECT count(*), sum(t1.id) FROM @ t1 {SEMI;ANTI} JOIN {#;~} t2 ON $a = $A{; AND $C; AND t1.id < t2.id}",
	"SELECT count(*), count(t2.id), sum(t1.k * t2.id) FROM @ t1 ASOF {;LEFT }JOIN # t2 ON " +
		"{;t1.flag = t2.flag AND }t1.k {>=;>;<=;<} t2.id",
	"SELECT {k;tag}, count(*) FROM (SELECT k, tag FROM @ t1<where>) a <join> (SELECT DISTINCT k, tag FROM #) b " +
		"USING (k, tag) GROUP BY 1",
}

var subqueryTemplates = []string{
	"SELECT v, count(*), sum(id) FROM (SELECT id, $a {;NOT }IN (SELECT $A FROM {#;~} t2{; WHERE $C}) v FROM @ t1) " +
		"GROUP BY 1",
	"SELECT count(*), sum(id) FROM @ t1 WHERE $a {;NOT }IN (SELECT $A FROM @ t2 WHERE $C{; AND $A IS NOT NULL})",
	"SELECT count(*), sum(id) FROM {@;#} t1 WHERE {;NOT }EXISTS (SELECT 1 FROM @ t2 WHERE " +
		"{t2.id = t1.k;t2.name = t1.name;t2.url = t1.url}{; AND $C; AND t2.id <> t1.id})",
	"<checksum> (SELECT id, (SELECT {count(*);sum(t2.n);max(t2.id);count(t2.x) + 1} FROM @ t2 WHERE t2.k = t1.k" +
		"{; AND $C}) v FROM {@;#} t1<where>)",
	"SELECT count(*), sum(id) FROM @ t1 WHERE price > (SELECT {min;max}(price) - 9 FROM ~ t2 WHERE {$C;$a = $A})",
	"WITH c AS (SELECT k, count(*) n FROM @ t1<where> GROUP BY k) SELECT count(*), sum(a.n * b.n) FROM c a " +
		"<join> c b ON a.k = b.k + 1{; WHERE a.n > 1}",
	"WITH RECURSIVE r(id, depth) AS (SELECT id, 0 FROM # t1<where> UNION{; ALL} SELECT t2.k, depth + 1 FROM r " +
		"JOIN @ t2 ON t2.id = r.id WHERE depth < 4) SELECT depth, count(*), sum(id) FROM r GROUP BY 1",
}

var windowTemplates = []string{
	"<checksum> (SELECT id, {sum;min;max;count}({k;price;x;big::HUGEINT;dec38 % 1000}) OVER " +
		"({;PARTITION BY <key> }ORDER BY {;$a$o, }id <frame>) v FROM @ t1<where>)",
	"<checksum> (SELECT id, {rank();dense_rank();count(*);sum(k);percent_rank();cume_dist()} OVER " +
		"({;PARTITION BY <key> }ORDER BY <hashable>$o) v FROM @ t1<where>)",
	"<checksum> (SELECT id, {row_number();ntile(7);lag(k);lead(price, 3);lag(n, 2, 5);lag(k IGNORE NULLS)} OVER " +
		"({;PARTITION BY <key> }ORDER BY {;<hashable>$o, }id) v FROM @ t1<where>)",
	"<checksum> (SELECT id, {first_value(k;last_value(k;nth_value(k, 3}{; IGNORE NULLS}) OVER " +
		"({;PARTITION BY <lowkey> }ORDER BY id$o <frame>) v FROM @ t1)",
	"<checksum> (SELECT id, {sum;max;count}(k) OVER ({;PARTITION BY <lowkey> }ORDER BY " +
		"{{price;x;k}$o RANGE BETWEEN {2;10} PRECEDING AND {CURRENT ROW;1 FOLLOWING};" +
		"{d;ts}$o RANGE BETWEEN INTERVAL {3 DAY;1 MONTH} PRECEDING AND CURRENT ROW;" +
		"$a$o GROUPS BETWEEN 2 PRECEDING AND {1 PRECEDING;CURRENT ROW}}) v FROM @ t1)",
	"<checksum> (SELECT id, {sum(price);count(DISTINCT tag);median(k);max(n);sum(k) FILTER (WHERE $c)} OVER " +
		"({;PARTITION BY <key>;PARTITION BY <hashable>}) v FROM @ t1)",
	"SELECT count(*), sum(id), sum(r) FROM (SELECT id, {row_number() OVER (PARTITION BY <key> ORDER BY $a$o, id);" +
		"{rank;dense_rank}() OVER (PARTITION BY <key> ORDER BY $a$o)} r FROM @ t1<where>) WHERE r {= 1;<= 3;< 3;= 2}",
	"SELECT count(*), sum(v) FROM (SELECT *, sum(n) OVER (PARTITION BY tag ORDER BY id) v FROM @) t1 WHERE $c",
	"SELECT <lowkey> g, sum(price), rank() OVER (ORDER BY count(*)$o), sum(sum(price)) OVER () FROM @ t1 GROUP BY g",
}

var sortTemplates = []string{
	"SELECT id, $a FROM @ t1<where> ORDER BY <hashable>$o, id$o <limit>",
	"SELECT id, url FROM @ t1<where> ORDER BY $a$o, {url;name;$m;$d}$o, id <limit>",
	"SELECT id FROM @ t1 ORDER BY <hashable>$o, {;<hashable>$o, }id LIMIT 20 OFFSET {0;10;5000;8000}",
	"SELECT id, $e FROM {#;~} t1<where> ORDER BY <hashable>$o, $a$o, id",
	"SELECT t1.id, t2.name FROM @ t1 JOIN ~ t2 ON t1.k = t2.id<where> ORDER BY $A$o, $a$o, 1 <limit>",
	"SELECT DISTINCT ON (g) <lowkey> g, id, $a FROM @ t1<where> ORDER BY g, $a$o, id",
	"SELECT count(*) FROM (SELECT * FROM @ t1<where> <limit>)",
}

var reshapingTemplates = []string{
	"SELECT count(*), count(a), min(a), sum(b) FROM (SELECT $a a, k b FROM @ t1<where> " +
		"{UNION;INTERSECT;EXCEPT}{; ALL} SELECT $A, {k;n} FROM {@;~} t2{; WHERE $C}){; WHERE b > 1}",
	"SELECT tag, count(*), sum(v) FROM (SELECT tag, price v FROM @ t1<where> UNION ALL SELECT name, k FROM # " +
		"UNION ALL SELECT 'z', NULL) WHERE {v > 3;tag <> 'a';true} GROUP BY 1",
	"SELECT u, count(*) FROM @ t1, unnest({[t1.k, t1.n];string_split(t1.tag, ' ');[t1.tag, NULL]}) l(u)<where> " +
		"GROUP BY 1",
	"PIVOT (SELECT flag, tag, price FROM @ t1<where>) ON tag IN ('a', 'b', 'z') USING {sum;max;count}(price)",
	"SELECT {[k % 3, n % 2];[tag];[name, tag]} g, count(*) FROM @ t1<where> GROUP BY g",
}

var (
	innermostChoice = regexp.MustCompile(`\{[^{}]*\}`)
	tableSymbol     = regexp.MustCompile(` [@#~]`)
)

// expandTemplate returns a random instance of one of queryTemplates.
func (g *generator) expandTemplate(template string) *node {
	for _, macro := range macros {
		template = strings.ReplaceAll(template, macro.name, macro.text)
	}
	for innermostChoice.MatchString(template) {
		template = innermostChoice.ReplaceAllStringFunc(template, func(choice string) string {
			return oneOf(g, strings.Split(choice[1:len(choice)-1], ";")...)
		})
	}
	nonEmptyTables := smallTables[2:]
	mainTable := cmp.Or(g.mainTable, oneOf(g, dimension, oneOf(g, nonEmptyTables...), oneOf(g, nonEmptyTables...)))
	template = tableSymbol.ReplaceAllStringFunc(template, func(symbol string) string {
		return " " + map[string]table{" @": mainTable, " #": oneOf(g, nonEmptyTables...), " ~": dimension}[symbol].name
	})
	fragments := strings.Split(template, "$")
	query, sharedKind := piece(fragments[0]), g.kind()
	for _, fragment := range fragments[1:] {
		query.template += "$" + fragment[1:]
		query.children = append(query.children, g.expandPlaceholder(rune(fragment[0]), sharedKind, mainTable.rows))
	}
	return query
}

func (g *generator) expandPlaceholder(letter rune, sharedKind kind, rowCount int) *node {
	alias, s := "t1.", scope{rows: rowCount}
	if unicode.IsUpper(letter) {
		alias, letter = "t2.", unicode.ToLower(letter)
	}
	for _, c := range tableColumns {
		s.columns = append(s.columns, column{alias + c.name, c.kind})
	}
	switch letter {
	case 'c':
		return g.condition(s)
	case 'e':
		return g.expression(s, g.kind(), 1)
	case 'g':
		return g.aggregate(s, g.kind())
	case 'w':
		return g.window(s, g.kind(), true)
	case 'o':
		return piece(g.direction())
	default:
		return g.column(s, cmp.Or(kindsByLetter[byte(letter)], sharedKind))
	}
}
