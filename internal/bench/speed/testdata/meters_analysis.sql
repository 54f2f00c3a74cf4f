SELECT date_trunc('day', read_at), segment, sum(kwh), avg(volts), max(volts) FROM readings JOIN meters USING (meter_id)
WHERE volts > 220 + {k} GROUP BY 1, 2;
SELECT hour(read_at), dayofweek(read_at), avg(kwh), stddev(kwh), count(kwh) + {k} FROM readings GROUP BY 1, 2;
SELECT grid, sum(kwh * rate) FROM readings JOIN meters m USING (meter_id) JOIN tariffs t
ON t.plan_id = m.plan_id AND read_at >= valid_from AND read_at < valid_to WHERE kwh > {k} / 10 GROUP BY 1;
SELECT floor(volts) + {k}, count(*) FROM readings GROUP BY 1;
SELECT status, sum(kwh * kwh), sum(abs(volts - 230 - {k})), max(kwh / volts), bool_or(is_estimated) FROM readings GROUP BY 1;
SELECT sum(sqrt(kwh) * ln(volts + {k})), avg(least(kwh, 4) * greatest(volts, 230)) FROM readings;
SELECT max(v) FROM (SELECT meter_id, arg_max(kwh, read_at) v FROM readings WHERE volts > 220 + {k} GROUP BY 1);
SELECT sum(a - b) FROM (SELECT first(volts ORDER BY read_at) a, last(volts ORDER BY read_at) b FROM readings
  WHERE kwh > {k} / 10 GROUP BY meter_id);
SELECT count(*), sum(kwh) FROM (SELECT DISTINCT ON (meter_id) kwh FROM readings WHERE volts > 220 + {k} ORDER BY meter_id, read_at DESC);
SELECT count(*) FROM readings r JOIN (SELECT meter_id, avg(kwh) m, stddev(kwh) s FROM readings GROUP BY 1) USING (meter_id)
WHERE kwh > m + (1 + {k} / 10) * s;
SELECT max(total) FROM (SELECT sum(kwh) OVER (PARTITION BY meter_id ORDER BY read_at) total FROM readings WHERE volts > 220 + {k});
SELECT avg(peak) FROM (SELECT max(kwh) OVER (PARTITION BY meter_id ORDER BY read_at RANGE BETWEEN INTERVAL 6 HOUR PRECEDING
  AND CURRENT ROW) peak FROM readings WHERE meter_id % 4 = {k} % 4);
SELECT sum(filled) FROM (SELECT last_value(kwh IGNORE NULLS) OVER (PARTITION BY meter_id ORDER BY read_at) filled FROM readings
  WHERE volts > 220 + {k});
SELECT segment, quantile_disc(kwh, 0.99), median(volts) FROM readings JOIN meters USING (meter_id) WHERE plan_id <> {k} GROUP BY 1;
SELECT count(*) FROM (SELECT meter_id, read_at::DATE FROM readings WHERE status = 'tamper' GROUP BY ALL HAVING count(*) > 3 + {k});
SELECT count(*) FROM readings WHERE kwh IS NULL OR status IS NULL OR is_estimated AND volts < 230 + {k};
SELECT read_at, kwh FROM readings WHERE meter_id = 17 + {k} ORDER BY read_at DESC LIMIT 24;
SELECT count(*), sum(kwh) FROM readings WHERE read_at >= TIMESTAMP '2025-01-20' AND read_at < TIMESTAMP '2025-01-20 06:00' + INTERVAL {k} HOUR;
SELECT count(DISTINCT round(kwh, 2)), count(DISTINCT volts + {k}) FROM readings;
SELECT meter_id, read_at, coalesce(kwh, 0) * 1.19 AS gross FROM readings WHERE volts > 239.95 - {k} / 1000 AND status = 'late';
