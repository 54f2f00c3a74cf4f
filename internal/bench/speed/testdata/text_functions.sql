-- any of several substrings
SELECT count(*) FROM requests WHERE log_line LIKE '%reset%' OR log_line LIKE '%slow query%' OR url LIKE '%/blog/%{k}.html';
-- alternation, ignoring case
SELECT count(*) FROM requests WHERE regexp_matches(log_line, '(?i)(error|warn).*(timeout|reset)') AND duration > {k};
-- several groups of one pattern
SELECT regexp_extract(log_line, '^(\w+) \[(\w+)\]', 1), regexp_extract(log_line, '^(\w+) \[(\w+)\]', 2), count(*) FROM requests WHERE status > {k} GROUP BY 1, 2;
-- words, not ASCII
SELECT sum(len(regexp_extract_all(body, '\pL+'))) FROM tickets WHERE priority = {k};
-- splitting into a list
SELECT string_split(url, '/')[4], count(*) FROM requests WHERE status > {k} GROUP BY 1;
-- upper case, not ASCII
SELECT count(DISTINCT upper(left(body, 30))) FROM tickets WHERE priority <> {k};
-- prefix, suffix and equality
SELECT count(*) FILTER (starts_with(url, 'https://api.')), count(*) FILTER (ends_with(email, '.test')), count(*) FILTER (right(url, 4) = '.png'),
  count(*) FILTER (email = 'team.hq{k}@invalid') FROM requests;
-- padding, reversal and translation
SELECT max(lpad(byte_count::TEXT, 12, '0')), min(reverse(email)), max(translate(amount_text, '.', ',')) FROM requests WHERE status > {k};
-- casts of numbers
SELECT sum(duration::INT), sum((duration * 1.5)::DECIMAL(10,2)), sum(try_cast(amount_text AS DOUBLE)), sum(byte_count::DOUBLE / 1024) FROM requests WHERE status > {k};
-- date parts
SELECT dayofweek(received), hour(received), count(*), max(date_diff('day', received, TIMESTAMP '2026-01-01')) FROM requests WHERE status > {k} GROUP BY 1, 2;
-- timestamps to text and back
SELECT max(strptime(strftime(received, '%d/%m/%Y %H:%M:%S'), '%d/%m/%Y %H:%M:%S')), min(received::TEXT::TIMESTAMP) FROM requests WHERE status > 300 + {k};
-- intervals
SELECT count(*) FROM requests WHERE received + INTERVAL 1 MONTH > TIMESTAMP '2025-06-01' + INTERVAL ({k}) DAY AND date_trunc('hour', received) + INTERVAL 20 MINUTE < received;
-- IN lists
SELECT count(*) FROM requests WHERE byte_count % 1000 IN ({k}, 17, 230, 411, 512, 777, 901) OR substring(log_line, 1, 4) IN ('WARN', 'ERRO');
-- CASE with computed branches
SELECT sum(CASE WHEN duration > 900 THEN price * 2 WHEN byte_count < 1000000000 THEN price - {k} ELSE coalesce(nullif(price, 0), 1) END) FROM requests;
-- floating-point functions
SELECT sum(round(duration, 1)), avg(sqrt(duration) + ln(duration + 1)), sum(greatest(duration, 500 + {k})), sum(abs(duration - 300)), max(floor(duration / 7)) FROM requests;
-- decimal arithmetic in 128 bits
SELECT sum(price::DECIMAL(30,2) * discount * (1 + discount)), avg(price / (1 + discount)), sum(byte_count // 1024) FROM requests WHERE status > {k};
-- formatting and digests
SELECT max(printf('%s-%05d', left(email, 5), status)), max(md5(url)), max(concat_ws('|', email, status, price)) FROM requests WHERE status > 300 + {k};
