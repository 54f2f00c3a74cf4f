-- whole-column aggregates
SELECT count(*) FROM impressions WHERE campaign_id <> {k};
SELECT sum(campaign_id), count(*) + {k}, avg(screen_width) FROM impressions;
SELECT avg(visitor_id), {k} FROM impressions;
SELECT min(day), max(day), min(shown_at), max(bid), sum(bid), sum(cost) + {k} FROM impressions;
SELECT sum(screen_width + {k}), sum(screen_width + 11), sum(screen_width + 12), sum(screen_width + 13), sum(screen_width + 14),
  sum(screen_width - 15), sum(screen_width - 16), sum(screen_width * 7), sum(screen_width + 18), sum(screen_width + 19),
  sum(screen_width + 20), sum(screen_width + 21), sum(screen_width + 22), sum(screen_width + 23), sum(screen_width + 24),
  sum(screen_width + 25), sum(screen_width + 26), sum(screen_width + 27), sum(screen_width + 28), sum(screen_width + 29)
FROM impressions;
SELECT min(page_url), max(headline), {k} FROM impressions;
SELECT stddev(bid), corr(bid, cost), var_pop(screen_width + {k}) FROM impressions;
-- distinct counts
SELECT count(DISTINCT visitor_id), {k} FROM impressions;
SELECT area_id, count(DISTINCT visitor_id) n FROM impressions WHERE network_id <> 50 + {k} GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
SELECT area_id, sum(campaign_id), count(*) n, avg(screen_width + {k}), count(DISTINCT visitor_id) FROM impressions
GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
SELECT keyword, count(DISTINCT visitor_id) n FROM impressions WHERE keyword <> '' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10 + {k};
SELECT day, count(DISTINCT page_url), sum(DISTINCT publisher_id + {k}) FROM impressions GROUP BY 1;
-- many groups
SELECT visitor_id, count(*) n FROM impressions GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10 + {k};
SELECT visitor_id, minute(shown_at), keyword, count(*) n FROM impressions GROUP BY ALL ORDER BY n DESC, 1, 2, 3 LIMIT 10 + {k};
SELECT impression_id, address, count(*) n, sum(is_repeat), avg(screen_width) FROM impressions GROUP BY 1, 2
ORDER BY n DESC, 1 LIMIT 10 + {k};
SELECT network_id, address, count(*) n, sum(is_click), avg(screen_width) FROM impressions WHERE keyword <> ''
GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 10 + {k};
SELECT address, address + {k}, address // 256, address % 7, count(*) n FROM impressions GROUP BY ALL ORDER BY n DESC, 1 LIMIT 10;
SELECT {k} AS one, page_url, count(*) n FROM impressions GROUP BY ALL ORDER BY n DESC, 2 LIMIT 10;
SELECT keyword, min(page_url), max(headline), count(*) n FROM impressions WHERE keyword <> '' GROUP BY 1
ORDER BY n DESC, 1 LIMIT 10 + {k};
SELECT publisher_id, area_id, network_id, device, day, is_click, sum(bid) total FROM impressions GROUP BY ALL
ORDER BY total DESC, 1, 2, 3, 4, 5 LIMIT 10 + {k};
SELECT count(*), {k} FROM (SELECT DISTINCT visitor_id, page_hash FROM impressions);
SELECT round(bid, 3) + {k} b, count(*) n FROM impressions GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
SELECT publisher_id, max(bid) - min(cost), arg_max(visitor_id, impression_id) FROM impressions GROUP BY 1 ORDER BY 1 LIMIT 10 + {k};
-- selective filters
SELECT page_url FROM impressions WHERE visitor_id = 1234567890123456789 + {k};
SELECT headline, count(*) n FROM impressions WHERE publisher_id = 0 AND day BETWEEN DATE '2025-03-02' AND DATE '2025-03-29'
AND is_repeat = 0 AND headline <> '' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10 OFFSET 1000 + {k};
SELECT network_id, CASE WHEN campaign_id = 0 AND is_click = 0 THEN headline ELSE '' END origin, page_url, count(*) n
FROM impressions WHERE publisher_id = {k} AND is_repeat = 0 GROUP BY ALL ORDER BY n DESC, 1, 2, 3 LIMIT 10 OFFSET 100;
SELECT date_trunc('minute', shown_at) m, count(*) FROM impressions WHERE publisher_id = {k}
AND day BETWEEN DATE '2025-03-14' AND DATE '2025-03-15' GROUP BY 1 ORDER BY 1 LIMIT 10;
-- sorts
SELECT keyword FROM impressions WHERE keyword <> '' ORDER BY shown_at, keyword LIMIT 10 + {k};
SELECT keyword FROM impressions WHERE keyword <> '' ORDER BY keyword LIMIT 10 + {k};
SELECT * FROM impressions ORDER BY shown_at DESC, impression_id LIMIT 10 + {k};
SELECT page_url FROM impressions ORDER BY cost, impression_id LIMIT 5 OFFSET 1000000 + {k};
-- quantiles and windows
SELECT publisher_id, network_id, median(bid), stddev(bid) FROM impressions GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 10 + {k};
SELECT quantile_cont(cost, 0.5), quantile_cont(cost, 0.9), quantile_cont(cost, 0.99), mode(area_id + {k}) FROM impressions;
SELECT count(*), sum(bid) FROM (SELECT bid FROM impressions QUALIFY row_number() OVER (PARTITION BY area_id ORDER BY bid DESC) <= 2 + {k});
SELECT max(a) FROM (SELECT avg(bid) OVER (PARTITION BY area_id ORDER BY shown_at, impression_id ROWS 6 PRECEDING) + {k} a FROM impressions);
SELECT count(*) FROM (SELECT cost / sum(cost) OVER (PARTITION BY visitor_id) AS part FROM impressions) WHERE part > 0.5 + {k} / 100;
SELECT max(r) + {k} FROM (SELECT dense_rank() OVER (ORDER BY cost) r FROM impressions);
