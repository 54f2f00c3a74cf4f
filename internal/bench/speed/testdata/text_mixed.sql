-- many short pieces
SELECT count(*) FROM requests WHERE url LIKE '%/%/%/%/%-{k}%';
-- a byte that nearly every row has
SELECT count(*) FROM requests WHERE log_line LIKE '%e%' AND status > {k};
-- equality, ignoring case
SELECT count(*) FROM requests WHERE lower(email) = 'admin.north2191{k}@corp.example.org';
-- substrings, not ASCII
SELECT count(*) FROM tickets WHERE body LIKE '%返金を 確認 届きません%' OR body LIKE '%Straße Bestellung #{k}%';
-- alternation, not ASCII
SELECT count(*) FROM tickets WHERE regexp_matches(body, '(?i)r[üu]ckerstattung|rembours|возврат|επιστροφή') AND priority <> {k};
-- a prefix and a range
SELECT count(*) FROM requests WHERE url NOT LIKE 'https://%' AND url >= 'http://m' AND byte_count > {k};
-- substring at a position
SELECT max(substring(url, position('//' IN url) + 2, 12 + {k})) FROM requests;
-- counting a character
SELECT sum(length(url) - length(replace(url, '/', ''))) FROM requests WHERE status > {k};
-- an optional parameter
SELECT regexp_extract(url, '[?&]utm_campaign=([^&]*)', 1), count(*) FROM requests WHERE status > {k} GROUP BY 1;
-- replacement with a group
SELECT count(DISTINCT regexp_replace(email, '^\s*([^.]+)\..*@', '\1@')) FROM requests WHERE status > {k};
-- case conversion
SELECT max(upper(log_line)), min(lower(url)) FROM requests WHERE status > {k};
-- nested splitting
SELECT sum(split_part(split_part(log_line, 'took=', 2), 'ms', 1)::BIGINT) FROM requests WHERE status > {k};
-- the end of a text, not ASCII
SELECT max(right(body, 20)), min(strpos(body, '#')), max(rtrim(body, '0123456789#')) FROM tickets WHERE priority <> {k};
-- a substring that differs for each row
SELECT count(*) FROM requests WHERE contains(url, split_part(trim(email), '.', 1)) AND status > {k};
-- numbers and dates as text
SELECT max(duration::TEXT), max(price::TEXT), max(received::DATE::TEXT) FROM requests WHERE status > 300 + {k};
-- weeks and epochs
SELECT year(received + INTERVAL ({k}) HOUR), week(received), count(*), max(epoch(received)), max(minute(received)) FROM requests GROUP BY 1, 2;
-- powers and logarithms
SELECT sum(pow(duration, 2)), sum(exp(duration / 1000)), sum(byte_count % (97 + {k})), sum(log10(byte_count + 1)) FROM requests;
-- words as rows
SELECT count(*) FROM (SELECT unnest(string_split(body, ' ')) w FROM tickets WHERE priority = {k}) WHERE length(w) > 5;
-- a regular expression of lower case
SELECT count(*) FROM requests WHERE regexp_matches(lower(url), 'coffee-grinder-\d*{k}\.png$');
-- a computed key
SELECT coalesce(nullif(split_part(email, '@', 2), 'invalid'), 'none') || ':' || status, count(*) FROM requests WHERE byte_count > {k} GROUP BY 1;
