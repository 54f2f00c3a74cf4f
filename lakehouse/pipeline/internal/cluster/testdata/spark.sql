-- run 1

SHOW SCHEMAS

SHOW TABLES IN `dev_reference`

CREATE SCHEMA IF NOT EXISTS `dev_pipeline_store`

CREATE TABLE `dev_pipeline_store`.`run_1_2_lines` AS WITH relation_2 AS (SELECT *, CASE WHEN file IN (0) THEN CASE WHEN body LIKE '%"%' AND NOT regexp_like(body || ';', '\\A(?: *+("[^"]*+(?:""[^"]*+)*+"|(?:[^" \\x3b](?:[^\\x3b]*[^ \\x3b])?)?) *+\\x3b)*+\\z') THEN 'has a quote that does not close at the end of a field on that line, as when a value holds a line break' WHEN cardinality(filter(parts, p -> p NOT IN ('', '""'))) = 0 OR (((cardinality(parts) = 3) AND (CASE WHEN substr(try_element_at(parts, CAST(1 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(1 AS INTEGER)), 2, length(try_element_at(parts, CAST(1 AS INTEGER))) - 2), '""', '"') ELSE try_element_at(parts, CAST(1 AS INTEGER)) END IN ('id', '﻿id'))) AND ((CASE WHEN substr(try_element_at(parts, CAST(2 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(2 AS INTEGER)), 2, length(try_element_at(parts, CAST(2 AS INTEGER))) - 2), '""', '"') ELSE try_element_at(parts, CAST(2 AS INTEGER)) END IN ('amount', '﻿amount')) AND (CASE WHEN substr(try_element_at(parts, CAST(3 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(3 AS INTEGER)), 2, length(try_element_at(parts, CAST(3 AS INTEGER))) - 2), '""', '"') ELSE try_element_at(parts, CAST(3 AS INTEGER)) END IN ('ordered_at', '﻿ordered_at')))) THEN 'blank' WHEN cardinality(parts) < 3 OR NOT cardinality(filter(slice(parts, 4, cardinality(parts)), p -> p NOT IN ('', '""'))) = 0 THEN 'malformed' ELSE 'whole' END WHEN file IN (1) THEN CASE WHEN regexp_like(body, '\\A[ \\x09]*+\\{(?:[ \\x09]*+("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+")[ \\x09]*+:[ \\x09]*+("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+"|-?(?:(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][+-]?[0-9]++)?|NaN|Infinity)|true|false|null|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++)*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])[ \\x09]*+(?:,(?![ \\x09]*+\\})|(?=\\})))*+[ \\x09]*+\\}[ \\x09]*+,?[ \\x09]*+\\z') THEN
			CASE WHEN cardinality(array_distinct(keys)) < cardinality(keys) THEN 'repeats a key, or has a nested value that is too deep or not strict JSON'
			WHEN cardinality(filter(parts, p -> substr(p, 1, 1) IN ('{', '['))) = 0 THEN 'whole' WHEN try_parse_json(regexp_replace(body, ',[ \\x09]*+\\z', '')) IS NOT NULL THEN 'whole' ELSE 'repeats a key, or has a nested value that is too deep or not strict JSON' END
		WHEN regexp_like(body, '\\A[ \\x09]*+\\z') THEN 'blank' WHEN regexp_like(body, '\\A[ \\x09]*+\\{.*\\}[ \\x09]*+\\z') AND try_parse_json(regexp_replace(body, ',[ \\x09]*+\\z', '')) IS NOT NULL THEN 'repeats a key, or has a nested value that is too deep or not strict JSON' ELSE 'malformed' END END AS shape FROM (SELECT *, CASE WHEN file IN (0) THEN regexp_extract_all(body || ';', ' *+("[^"]*+(?:""[^"]*+)*+"|(?:[^" \\x3b](?:[^\\x3b]*[^ \\x3b])?)?) *+\\x3b', 1) WHEN file IN (1) THEN regexp_extract_all(body, '("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+")[ \\x09]*+:[ \\x09]*+("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+"|-?(?:(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][+-]?[0-9]++)?|NaN|Infinity)|true|false|null|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++)*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])', 2) END AS parts, CASE WHEN file IN (1) THEN regexp_extract_all(body, '("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+")[ \\x09]*+:[ \\x09]*+("(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+"|-?(?:(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][+-]?[0-9]++)?|NaN|Infinity)|true|false|null|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++|[\\[{](?:"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]{}]++)*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])*+[\\]}])', 1) WHEN file IN (0) THEN split('', ',') END AS keys FROM (SELECT file, CAST(row_number() OVER (PARTITION BY file ORDER BY block, id) AS BIGINT) AS line, body
		FROM (SELECT CASE url_decode(replace(_metadata.file_name, '+', '%2B')) WHEN 'o\u0027brien[1].csv' THEN 0 WHEN 'late.jsonl' THEN 1 END AS file, _metadata.file_block_start AS block, monotonically_increasing_id() AS id, value AS body FROM text.`s3://bucket/shop/raw/{o'brien\[1\].csv,late.jsonl}`) AS blocks) AS scanned WHERE line >= CASE WHEN file IN (1) THEN 1 WHEN file IN (0) THEN 2 END) AS parted) SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM relation_2

WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`) SELECT file, count(*), sum(crc32(CAST(body AS BINARY)) % 1000000007), sum(crc32(CAST(body AS BINARY)) % 1000000007 * (line % 1000000007) % 1000000007) FROM relation_3 GROUP BY file

WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`) SELECT file, k.name FROM relation_3 LATERAL VIEW posexplode(keys) k AS place, name WHERE shape = 'whole' AND k.name <> '' GROUP BY 1, 2 ORDER BY 1, min(line * 1001 + k.place)

WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`) SELECT file, line FROM relation_3 WHERE shape = 'whole' AND (cardinality(filter(keys, k -> k IN ('"Amount"', '"amount"'))) > 1) ORDER BY 1, 2 LIMIT 1

WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`) SELECT file, line, shape FROM relation_3 WHERE shape IN ('has a quote that does not close at the end of a field on that line, as when a value holds a line break', 'repeats a key, or has a nested value that is too deep or not strict JSON') ORDER BY 1, 2 LIMIT 1

CREATE TABLE `dev_pipeline_store`.`run_1_4_loaded` AS WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`), relation_4 AS (SELECT CAST(CASE WHEN shape = 'whole' THEN CASE WHEN file IN (1) THEN CASE WHEN substr(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null'), 1, 1) <> '"' THEN nullif(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null'), 'null') WHEN replace(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null'), '\\', '') = coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null') THEN substr(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null'), 2, length(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null')) - 2) ELSE get_json_object('[' || coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"id"'), 0) AS INTEGER)), 'null') || ']', '$[0]') END WHEN file IN (0) THEN nullif(CASE WHEN substr(try_element_at(parts, CAST(1 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(1 AS INTEGER)), 2, length(try_element_at(parts, CAST(1 AS INTEGER))) - 2), '""', '"') ELSE nullif(try_element_at(parts, CAST(1 AS INTEGER)), 'NULL') END, '') END END AS STRING) AS `id`, CAST(CASE WHEN shape = 'whole' THEN CASE WHEN file IN (1) THEN CASE WHEN substr(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null'), 1, 1) <> '"' THEN nullif(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null'), 'null') WHEN replace(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null'), '\\', '') = coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null') THEN substr(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null'), 2, length(coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null')) - 2) ELSE get_json_object('[' || coalesce(try_element_at(parts, CAST(nullif(array_position(keys, '"Amount"'), 0) AS INTEGER)), try_element_at(parts, CAST(nullif(array_position(keys, '"amount"'), 0) AS INTEGER)), 'null') || ']', '$[0]') END WHEN file IN (0) THEN nullif(CASE WHEN substr(try_element_at(parts, CAST(2 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(2 AS INTEGER)), 2, length(try_element_at(parts, CAST(2 AS INTEGER))) - 2), '""', '"') ELSE nullif(try_element_at(parts, CAST(2 AS INTEGER)), 'NULL') END, '') END END AS STRING) AS `amount`, CAST(CASE WHEN shape = 'whole' THEN CASE WHEN file IN (1) THEN NULL WHEN file IN (0) THEN nullif(CASE WHEN substr(try_element_at(parts, CAST(3 AS INTEGER)), 1, 1) = '"' THEN replace(substr(try_element_at(parts, CAST(3 AS INTEGER)), 2, length(try_element_at(parts, CAST(3 AS INTEGER))) - 2), '""', '"') ELSE nullif(try_element_at(parts, CAST(3 AS INTEGER)), 'NULL') END, '') END END AS STRING) AS `ordered_at`, CAST(CASE WHEN file IN (1) THEN 'raw/late.jsonl' WHEN file IN (0) THEN 'raw/o\u0027brien[1].csv' END AS STRING) AS `_file`, CAST(line AS BIGINT) AS `_line`, CAST(1 AS BIGINT) AS `_batch`, CAST('2024-03-01 12:00:00.000000' AS TIMESTAMP) AS `_ingested_at`, CAST(CASE WHEN shape = 'malformed' THEN body END AS STRING) AS `_malformed`, CAST(CASE WHEN shape = 'malformed' THEN CASE WHEN file IN (0) THEN 'does not have the table\u0027s 3 fields but ' || CAST(cardinality(parts) AS STRING) || '; fix the line, or set separator (now \u0027;\u0027), header_row or short_rows' WHEN file IN (1) THEN CASE WHEN try_parse_json(body) IS NOT NULL THEN 'holds a JSON value that is not an object' ELSE 'is not valid JSON' END END END AS STRING) AS `_error` FROM relation_3 WHERE shape <> 'blank') SELECT `id`, `amount`, `ordered_at`, `_file`, `_line`, `_batch`, CAST(`_ingested_at` AS TIMESTAMP) AS `_ingested_at`, `_malformed`, `_error` FROM relation_4

WITH relation_3 AS (SELECT `file`, `line`, `body`, `parts`, `keys`, `shape` FROM `dev_pipeline_store`.`run_1_2_lines`) SELECT file, count(*) FROM relation_3 WHERE shape <> 'blank' GROUP BY file

CREATE TABLE `dev_pipeline_store`.`run_1_6_input` AS WITH relation_5 AS (SELECT `id`, `amount`, `ordered_at`, `_file`, `_line`, `_batch`, `_ingested_at` AS `_ingested_at`, `_malformed`, `_error` FROM `dev_pipeline_store`.`run_1_4_loaded`), relation_6 AS (SELECT CAST(c0 AS BIGINT) AS `id`, CAST(c1 AS DECIMAL(10,2)) AS `amount`, CAST(c2 AS TIMESTAMP) AS `ordered_at` FROM (SELECT TRY_CAST(round(TRY_CAST(`orders`.`id` AS DECIMAL(38,18))) AS BIGINT) AS `id`, TRY_CAST(`orders`.`amount` AS DECIMAL(10,2)) AS `amount`, CASE WHEN CAST(from_utc_timestamp(to_utc_timestamp(CAST(CAST(TRY_CAST(regexp_replace(regexp_replace(regexp_replace(`orders`.`ordered_at`, '([0-9])T', '$1 '), '( [0-9]+:[0-9]+)(?![0-9:])', '$1:00'), ' 24(:00:00([.]0+)?)(?![.0-9])', ' 23$1') AS TIMESTAMP_NTZ) + CASE WHEN regexp_like(`orders`.`ordered_at`, '[T ]24:') THEN INTERVAL '1' HOUR ELSE INTERVAL '0' HOUR END AS TIMESTAMP_NTZ) + INTERVAL '3' HOUR AS TIMESTAMP), 'Europe/Berlin') - INTERVAL '3' HOUR, 'Europe/Berlin') AS TIMESTAMP_NTZ) = CAST(TRY_CAST(regexp_replace(regexp_replace(regexp_replace(`orders`.`ordered_at`, '([0-9])T', '$1 '), '( [0-9]+:[0-9]+)(?![0-9:])', '$1:00'), ' 24(:00:00([.]0+)?)(?![.0-9])', ' 23$1') AS TIMESTAMP_NTZ) + CASE WHEN regexp_like(`orders`.`ordered_at`, '[T ]24:') THEN INTERVAL '1' HOUR ELSE INTERVAL '0' HOUR END AS TIMESTAMP_NTZ) THEN to_utc_timestamp(CAST(CAST(TRY_CAST(regexp_replace(regexp_replace(regexp_replace(`orders`.`ordered_at`, '([0-9])T', '$1 '), '( [0-9]+:[0-9]+)(?![0-9:])', '$1:00'), ' 24(:00:00([.]0+)?)(?![.0-9])', ' 23$1') AS TIMESTAMP_NTZ) + CASE WHEN regexp_like(`orders`.`ordered_at`, '[T ]24:') THEN INTERVAL '1' HOUR ELSE INTERVAL '0' HOUR END AS TIMESTAMP_NTZ) + INTERVAL '3' HOUR AS TIMESTAMP), 'Europe/Berlin') - INTERVAL '3' HOUR ELSE to_utc_timestamp(CAST(CAST(TRY_CAST(regexp_replace(regexp_replace(regexp_replace(`orders`.`ordered_at`, '([0-9])T', '$1 '), '( [0-9]+:[0-9]+)(?![0-9:])', '$1:00'), ' 24(:00:00([.]0+)?)(?![.0-9])', ' 23$1') AS TIMESTAMP_NTZ) + CASE WHEN regexp_like(`orders`.`ordered_at`, '[T ]24:') THEN INTERVAL '1' HOUR ELSE INTERVAL '0' HOUR END AS TIMESTAMP_NTZ) AS TIMESTAMP), 'Europe/Berlin') END AS `ordered_at` FROM `relation_5` AS `orders`) AS q(c0, c1, c2)) SELECT `id`, `amount`, CAST(`ordered_at` AS TIMESTAMP) AS `ordered_at` FROM relation_6

WITH relation_7 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_6_input`) SELECT count(*) FROM relation_7

CREATE TABLE `dev_pipeline_store`.`run_1_8_numbered` AS WITH relation_7 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_6_input`), relation_8 AS (SELECT *, monotonically_increasing_id() AS _row FROM relation_7) SELECT `id`, `amount`, CAST(`ordered_at` AS TIMESTAMP) AS `ordered_at`, `_row` FROM relation_8

CREATE TABLE `dev_pipeline_store`.`run_1_10_unique` AS WITH relation_9 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at`, `_row` FROM `dev_pipeline_store`.`run_1_8_numbered`), relation_10 AS (SELECT CAST(c0 AS BIGINT) AS `id`, CAST(c1 AS DECIMAL(10,2)) AS `amount`, CAST(c2 AS TIMESTAMP) AS `ordered_at` FROM (SELECT `qualified`.`c1` AS `id`, `qualified`.`c2` AS `amount`, `qualified`.`c3` AS `ordered_at` FROM (SELECT `_numbered`.`id` AS `c1`, `_numbered`.`amount` AS `c2`, `_numbered`.`ordered_at` AS `c3`, row_number() OVER (PARTITION BY `_numbered`.`id` ORDER BY `_numbered`.`_row` DESC) = 1 AS `c4` FROM `relation_9` AS `_numbered`) AS `qualified` WHERE `qualified`.`c4`) AS q(c0, c1, c2)) SELECT `id`, `amount`, CAST(`ordered_at` AS TIMESTAMP) AS `ordered_at` FROM relation_10

WITH relation_11 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`) SELECT count(*) FROM relation_11

WITH relation_1 AS (SELECT * FROM `dev_reference`.`stores`), relation_11 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`), relation_12 AS (SELECT CAST(c0 AS STRING) AS `region`, CAST(c1 AS DATE) AS `order day`, CAST(c2 AS DECIMAL(38,2)) AS `total` FROM (SELECT `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE) AS `order day`, sum(`orders`.`amount`) AS `total` FROM `relation_11` AS `orders` LEFT JOIN `relation_1` AS `stores` ON `orders`.`id` = `stores`.`id` GROUP BY `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE)) AS q(c0, c1, c2)) SELECT count(*) FROM relation_12

WITH relation_1 AS (SELECT * FROM `dev_reference`.`stores`), relation_11 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`), relation_12 AS (SELECT CAST(c0 AS STRING) AS `region`, CAST(c1 AS DATE) AS `order day`, CAST(c2 AS DECIMAL(38,2)) AS `total` FROM (SELECT `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE) AS `order day`, sum(`orders`.`amount`) AS `total` FROM `relation_11` AS `orders` LEFT JOIN `relation_1` AS `stores` ON `orders`.`id` = `stores`.`id` GROUP BY `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE)) AS q(c0, c1, c2)) SELECT count(*) FILTER (WHERE `_sales`.`total` < 0) AS `count_star() FILTER (WHERE (total < 0))` FROM `relation_12` AS `_sales`

CREATE TABLE `dev_pipeline_store`.`run_1_12_gold_sales` AS WITH relation_1 AS (SELECT * FROM `dev_reference`.`stores`), relation_11 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`), relation_12 AS (SELECT CAST(c0 AS STRING) AS `region`, CAST(c1 AS DATE) AS `order day`, CAST(c2 AS DECIMAL(38,2)) AS `total` FROM (SELECT `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE) AS `order day`, sum(`orders`.`amount`) AS `total` FROM `relation_11` AS `orders` LEFT JOIN `relation_1` AS `stores` ON `orders`.`id` = `stores`.`id` GROUP BY `stores`.`region`, CAST(CAST(from_utc_timestamp(`orders`.`ordered_at`, 'Europe/Berlin') AS TIMESTAMP_NTZ) AS DATE)) AS q(c0, c1, c2)) SELECT `region`, `order day`, `total` FROM relation_12

CREATE SCHEMA IF NOT EXISTS `dev_bronze`

CREATE SCHEMA IF NOT EXISTS `dev_silver`

CREATE SCHEMA IF NOT EXISTS `dev_gold`

CREATE TABLE `dev_pipeline_store`.`run_1__ledger` AS SELECT CAST(ledger AS STRING) AS ledger, CAST(table_name AS STRING) AS table_name, CAST(stored_as AS STRING) AS stored_as, CAST(fields AS STRING) AS fields, CAST(description AS STRING) AS description, CAST(note AS STRING) AS note, CAST(run AS BIGINT) AS run FROM (SELECT 'run_1__ledger' AS ledger, entries.* FROM (SELECT * FROM (VALUES ('bronze.orders', 'run_1_4_loaded', '[{"Name":"id","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"amount","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"ordered_at","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"_file","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"_line","Type":"BIGINT","Description":"","ReadError":""},{"Name":"_batch","Type":"BIGINT","Description":"","ReadError":""},{"Name":"_ingested_at","Type":"TIMESTAMP WITH TIME ZONE","Description":"","ReadError":""},{"Name":"_malformed","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"_error","Type":"VARCHAR","Description":"","ReadError":""}]', '', '{"format":2,"run":0}', 1), ('silver.orders', 'run_1_10_unique', '[{"Name":"id","Type":"BIGINT","Description":"","ReadError":""},{"Name":"amount","Type":"DECIMAL(10,2)","Description":"","ReadError":""},{"Name":"ordered_at","Type":"TIMESTAMP WITH TIME ZONE","Description":"","ReadError":""}]', 'One row\u0027s an order', '{"format":2,"run":0}', 1), ('gold.sales', 'run_1_12_gold_sales', '[{"Name":"region","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"order day","Type":"DATE","Description":"","ReadError":""},{"Name":"total","Type":"DECIMAL(38,2)","Description":"","ReadError":""}]', '', '{"format":2,"run":0}', 1)) AS added(table_name, stored_as, fields, description, note, run)) AS entries) AS t

CREATE OR REPLACE VIEW `dev_bronze`.`orders` AS SELECT `id`, `amount`, `ordered_at`, `_file`, `_line`, `_batch`, `_ingested_at` AS `_ingested_at`, `_malformed`, `_error` FROM `dev_pipeline_store`.`run_1_4_loaded`

CREATE OR REPLACE VIEW `dev_gold`.`sales` AS SELECT `region`, `order day`, `total` FROM `dev_pipeline_store`.`run_1_12_gold_sales`

CREATE OR REPLACE VIEW `dev_silver`.`orders` COMMENT 'One row\u0027s an order' AS SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`

CREATE OR REPLACE VIEW `dev_pipeline_store`.`ledger` AS SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`run_1__ledger`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_1_2_lines`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_1_6_input`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_1_8_numbered`

-- run 2

SHOW SCHEMAS

SHOW TABLES IN `dev_bronze`

SHOW TABLES IN `dev_gold`

SHOW TABLES IN `dev_pipeline_store`

SHOW TABLES IN `dev_reference`

SHOW TABLES IN `dev_silver`

SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`ledger` ORDER BY run DESC

WITH relation_2 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`), relation_5 AS (SELECT CAST(c0 AS BIGINT) AS `id`, CAST(c1 AS DECIMAL(10,2)) AS `amount`, CAST(c2 AS TIMESTAMP) AS `ordered_at`, CAST(c3 AS STRING) AS `channel` FROM (SELECT `orders`.`id`, `orders`.`amount`, `orders`.`ordered_at`, 'web' AS `channel` FROM `relation_2` AS `orders` WHERE `orders`.`id` = 1) AS q(c0, c1, c2, c3)) SELECT count(*) FROM relation_5

CREATE TABLE `dev_pipeline_store`.`run_2_6_silver_orders` AS WITH relation_2 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at` FROM `dev_pipeline_store`.`run_1_10_unique`), relation_5 AS (SELECT CAST(c0 AS BIGINT) AS `id`, CAST(c1 AS DECIMAL(10,2)) AS `amount`, CAST(c2 AS TIMESTAMP) AS `ordered_at`, CAST(c3 AS STRING) AS `channel` FROM (SELECT `orders`.`id`, `orders`.`amount`, `orders`.`ordered_at`, 'web' AS `channel` FROM `relation_2` AS `orders` WHERE `orders`.`id` = 1) AS q(c0, c1, c2, c3)), relation_6 AS (SELECT `orders`.`id`, `orders`.`amount`, `orders`.`ordered_at`, CAST(NULL AS STRING) AS `channel` FROM `relation_2` AS `orders` WHERE NOT coalesce(`orders`.`id` = 1, FALSE) UNION ALL SELECT `_added`.`id`, `_added`.`amount`, `_added`.`ordered_at`, `_added`.`channel` FROM `relation_5` AS `_added`) SELECT `id`, `amount`, CAST(`ordered_at` AS TIMESTAMP) AS `ordered_at`, `channel` FROM relation_6

CREATE TABLE `dev_pipeline_store`.`run_2__ledger` AS SELECT CAST(ledger AS STRING) AS ledger, CAST(table_name AS STRING) AS table_name, CAST(stored_as AS STRING) AS stored_as, CAST(fields AS STRING) AS fields, CAST(description AS STRING) AS description, CAST(note AS STRING) AS note, CAST(run AS BIGINT) AS run FROM (SELECT 'run_2__ledger' AS ledger, entries.* FROM (SELECT * FROM (VALUES ('silver.orders', 'run_2_6_silver_orders', '[{"Name":"id","Type":"BIGINT","Description":"","ReadError":""},{"Name":"amount","Type":"DECIMAL(10,2)","Description":"","ReadError":""},{"Name":"ordered_at","Type":"TIMESTAMP WITH TIME ZONE","Description":"","ReadError":""},{"Name":"channel","Type":"VARCHAR","Description":"","ReadError":""}]', '', '{"format":2,"run":0}', 2), ('gold.sales', 'run_1_12_gold_sales', '[{"Name":"region","Type":"VARCHAR","Description":"","ReadError":""},{"Name":"order day","Type":"DATE","Description":"","ReadError":""},{"Name":"total","Type":"DECIMAL(38,2)","Description":"","ReadError":""}]', '', '{"format":2,"run":0}', 2)) AS added(table_name, stored_as, fields, description, note, run) UNION ALL SELECT table_name, stored_as, fields, description, note, run FROM `dev_pipeline_store`.`ledger` WHERE stored_as IN ('run_1_4_loaded', 'run_1_12_gold_sales', 'run_2_6_silver_orders', 'run_1_10_unique') AND NOT (table_name = 'silver.orders' AND stored_as = 'run_2_6_silver_orders' OR table_name = 'gold.sales' AND stored_as = 'run_1_12_gold_sales')) AS entries) AS t

ALTER VIEW `dev_gold`.`sales` AS SELECT `region`, `order day`, `total` FROM `dev_pipeline_store`.`run_1_12_gold_sales`

ALTER VIEW `dev_silver`.`orders` AS SELECT `id`, `amount`, `ordered_at` AS `ordered_at`, `channel` FROM `dev_pipeline_store`.`run_2_6_silver_orders`

ALTER VIEW `dev_pipeline_store`.`ledger` AS SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`run_2__ledger`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_1__ledger`

-- run 3

SHOW SCHEMAS

SHOW TABLES IN `dev_bronze`

SHOW TABLES IN `dev_gold`

SHOW TABLES IN `dev_pipeline_store`

SHOW TABLES IN `dev_reference`

SHOW TABLES IN `dev_silver`

SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`ledger` ORDER BY run DESC

WITH relation_2 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at`, `channel` FROM `dev_pipeline_store`.`run_2_6_silver_orders`), relation_5 AS (SELECT CAST(c0 AS BIGINT) AS `order_count` FROM (SELECT count(*) AS `order_count` FROM `relation_2` AS `orders`) AS q(c0)) SELECT count(*) FROM relation_5

CREATE TABLE `dev_pipeline_store`.`run_3_5_gold_sales` AS WITH relation_2 AS (SELECT `id`, `amount`, `ordered_at` AS `ordered_at`, `channel` FROM `dev_pipeline_store`.`run_2_6_silver_orders`), relation_5 AS (SELECT CAST(c0 AS BIGINT) AS `order_count` FROM (SELECT count(*) AS `order_count` FROM `relation_2` AS `orders`) AS q(c0)) SELECT `order_count` FROM relation_5

CREATE TABLE `dev_pipeline_store`.`run_3__ledger` AS SELECT CAST(ledger AS STRING) AS ledger, CAST(table_name AS STRING) AS table_name, CAST(stored_as AS STRING) AS stored_as, CAST(fields AS STRING) AS fields, CAST(description AS STRING) AS description, CAST(note AS STRING) AS note, CAST(run AS BIGINT) AS run FROM (SELECT 'run_3__ledger' AS ledger, entries.* FROM (SELECT * FROM (VALUES ('gold.sales', 'run_3_5_gold_sales', '[{"Name":"order_count","Type":"BIGINT","Description":"","ReadError":""}]', '', '{"format":2,"run":0}', 3)) AS added(table_name, stored_as, fields, description, note, run) UNION ALL SELECT table_name, stored_as, fields, description, note, run FROM `dev_pipeline_store`.`ledger` WHERE stored_as IN ('run_1_4_loaded', 'run_3_5_gold_sales', 'run_1_12_gold_sales', 'run_2_6_silver_orders', 'run_1_10_unique') AND NOT (table_name = 'gold.sales' AND stored_as = 'run_3_5_gold_sales')) AS entries) AS t

ALTER VIEW `dev_gold`.`sales` AS SELECT `order_count` FROM `dev_pipeline_store`.`run_3_5_gold_sales`

ALTER VIEW `dev_pipeline_store`.`ledger` AS SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`run_3__ledger`

SHOW SCHEMAS

SHOW TABLES IN `dev_bronze`

SHOW TABLES IN `dev_gold`

SHOW TABLES IN `dev_pipeline_store`

SHOW TABLES IN `dev_reference`

SHOW TABLES IN `dev_silver`

SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`ledger` ORDER BY run DESC

SELECT `ledger`, `table_name`, `stored_as`, `fields`, `description`, `note`, `run` FROM `dev_pipeline_store`.`run_3__ledger` ORDER BY run DESC

SHOW SCHEMAS

ALTER VIEW `dev_gold`.`sales` AS SELECT `region`, `order day`, `total` FROM `dev_pipeline_store`.`run_1_12_gold_sales`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_3_5_gold_sales`

DROP TABLE IF EXISTS `dev_pipeline_store`.`run_3__ledger`
