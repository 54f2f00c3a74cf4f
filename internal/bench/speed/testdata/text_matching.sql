-- a rare substring
SELECT count(*) FROM requests WHERE url LIKE '%campaign=c12{k}%';
-- a frequent substring, and a negated one
SELECT count(*), min(url) FROM requests WHERE url LIKE '%lamp%' AND url NOT LIKE '%page={k}%' AND email <> '';
-- case-insensitive
SELECT status, count(*) FROM requests WHERE log_line ILIKE '%timeout%user=1{k}%' GROUP BY 1;
-- case-insensitive, not ASCII
SELECT count(*) FROM tickets WHERE lower(body) LIKE '%прошу вернуть деньги%' AND priority <> {k};
-- single-character wildcards
SELECT count(*) FROM requests WHERE log_line LIKE '%10.1__.%took=_{k}ms%';
-- a regular expression with no long literal
SELECT count(*) FROM requests WHERE regexp_matches(log_line, '\b10\.\d{1,2}\.\d+\.2[0-4]{k} ');
-- validation
SELECT count(*) FROM requests WHERE status > {k} AND NOT regexp_full_match(email, '[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}');
-- host by replacement
SELECT regexp_replace(url, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host, avg(length(url)), count(*) FROM requests WHERE status > {k} GROUP BY 1;
-- a field of a log line
SELECT sum(regexp_extract(log_line, 'took=(\d+)ms', 1)::INT) FROM requests WHERE status > {k};
-- global replacement
SELECT sum(length(regexp_replace(log_line, '[0-9]+', 'N', 'g'))) FROM requests WHERE status > 300 + {k};
-- length
SELECT status, avg(length(url)), max(length(log_line)) FROM requests WHERE status > {k} GROUP BY 1;
-- length and substring, not ASCII
SELECT substring(body, 3, 6), sum(length(body)) FROM tickets WHERE priority <> {k} GROUP BY 1;
-- domain of an address
SELECT lower(split_part(trim(email), '@', 2)), count(*) FROM requests WHERE status > {k} GROUP BY 1;
-- replacement and concatenation
SELECT max(replace(url, 'http://', 'https://') || '#' || status) FROM requests WHERE status > {k};
-- position and CASE
SELECT CASE WHEN url LIKE '%.png' THEN 'image' WHEN position('?' IN url) > 50 + {k} THEN 'query' WHEN contains(url, '/checkout/') THEN 'checkout' ELSE 'page' END, count(*) FROM requests GROUP BY 1;
-- strftime
SELECT strftime(received, '%Y-%m-%d %H'), count(*) FROM requests WHERE status > {k} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
-- casts and decimal arithmetic
SELECT sum(amount_text::DECIMAL(12,2) * (1 - discount)), sum(round(price * discount, 2)) FROM requests WHERE status > {k};
