-- union of channels
SELECT i.category, d.sales_year, sum(s.quantity * s.price) FROM (SELECT day_id, item_id, quantity, price FROM shop_sales
  UNION ALL SELECT day_id, item_id, quantity, price FROM web_sales) s JOIN items i USING (item_id) JOIN days d USING (day_id)
WHERE d.sales_month = 1 + {k} GROUP BY 1, 2;
SELECT count(*) FROM (SELECT shopper_id, item_id FROM shop_sales WHERE day_id < 500 + {k}
  UNION SELECT shopper_id, item_id FROM web_sales WHERE day_id < 500);
-- intersection and difference
SELECT count(*) FROM (SELECT first_name, last_name, sold_on FROM shop_sales JOIN shoppers USING (shopper_id) JOIN days USING (day_id)
  WHERE sales_year = 2022 AND sales_month > {k} INTERSECT SELECT first_name, last_name, sold_on FROM web_sales
  JOIN shoppers USING (shopper_id) JOIN days USING (day_id) WHERE sales_year = 2022);
SELECT count(*) FROM (SELECT item_id, day_id FROM shop_sales WHERE quantity > 50 + {k} EXCEPT SELECT item_id, day_id FROM web_sales);
-- rollup and cube
SELECT category, class, brand, avg(on_hand) a FROM stock JOIN items USING (item_id) WHERE day_id > {k}
GROUP BY ROLLUP (1, 2, 3) ORDER BY a, 1, 2, 3 LIMIT 100;
SELECT state, shop_id, sales_year, sum(profit) p, count(*) FROM shop_sales JOIN shoppers USING (shopper_id) JOIN days USING (day_id)
WHERE quantity > {k} GROUP BY CUBE (1, 2, 3) ORDER BY p DESC, 1, 2, 3 LIMIT 100;
-- joins of fact tables
SELECT shop_id, count(*), sum(amount), avg(r.day_id - s.day_id) FROM shop_sales s JOIN refunds r USING (ticket, item_id)
WHERE quantity > {k} GROUP BY 1;
SELECT shop_id, sum(price - coalesce(amount, 0)) FROM shop_sales s LEFT JOIN refunds r USING (ticket, item_id)
WHERE quantity > {k} GROUP BY 1;
SELECT depot_id, count(*) FROM web_sales w JOIN stock t ON t.item_id = w.item_id AND t.day_id = w.day_id // 7 * 7
WHERE t.on_hand < w.quantity + {k} GROUP BY 1;
SELECT count(s.n), count(w.n), count(*) FROM
  (SELECT shopper_id, item_id % 50 kind, count(*) n FROM shop_sales WHERE day_id < 400 + {k} GROUP BY 1, 2) s
  FULL JOIN (SELECT shopper_id, item_id % 50 kind, count(*) n FROM web_sales WHERE day_id < 400 GROUP BY 1, 2) w USING (shopper_id, kind);
SELECT count(DISTINCT a.order_id) FROM web_sales a WHERE a.day_id BETWEEN 100 AND 160 + {k}
AND EXISTS (SELECT 1 FROM web_sales b WHERE b.order_id = a.order_id AND b.depot_id <> a.depot_id);
SELECT a.item_id // 1000 x, b.item_id // 1000 y, count(*) FROM web_sales a JOIN web_sales b
ON a.order_id = b.order_id AND a.item_id < b.item_id WHERE a.quantity > {k} GROUP BY 1, 2;
-- a CTE that is read twice
WITH yearly AS (SELECT shopper_id, first_name, last_name, sales_year, sum(price) total FROM shop_sales
  JOIN shoppers USING (shopper_id) JOIN days USING (day_id) GROUP BY ALL)
SELECT a.first_name, a.last_name, b.total - a.total growth FROM yearly a JOIN yearly b USING (shopper_id)
WHERE a.sales_year = 2021 AND b.sales_year = 2022 AND a.total > {k} ORDER BY growth DESC, shopper_id LIMIT 100;
WITH totals AS (SELECT shopper_id, shop_id, sum(profit) total FROM shop_sales WHERE quantity > {k} GROUP BY 1, 2)
SELECT count(*) FROM totals a WHERE total > (SELECT avg(total) * 1.2 FROM totals b WHERE b.shop_id = a.shop_id);
-- a join on a range
SELECT band, count(*), sum(quantity) FROM web_sales JOIN (SELECT item_id band, item_id * 10 low, item_id * 10 + 10 high FROM items
  WHERE item_id < 20) ON price >= low AND price < high WHERE quantity > {k} GROUP BY 1;
SELECT count(*) FROM refunds r JOIN days d ON r.day_id BETWEEN d.day_id AND d.day_id + 2 + {k} WHERE d.day_name = 'Monday';
-- many conditional aggregates
SELECT shop_id, sum(CASE WHEN day_name = 'Monday' THEN price ELSE 0 END), sum(CASE WHEN day_name = 'Tuesday' THEN price ELSE 0 END),
  sum(CASE WHEN day_name = 'Friday' THEN price ELSE 0 END), sum(CASE WHEN quantity > 50 + {k} THEN 1 ELSE 0 END),
  avg(CASE WHEN profit > 0 THEN profit / quantity END) FROM shop_sales JOIN days USING (day_id) GROUP BY 1;
SELECT sales_year, count(*), sum(price), avg(price), min(price), max(price), sum(quantity), stddev(profit), sum(price * quantity)
FROM shop_sales JOIN days USING (day_id) WHERE shop_id <> {k} GROUP BY 1;
SELECT sum(quantity) FROM shop_sales JOIN shoppers USING (shopper_id) WHERE (state = 'State 1' AND price BETWEEN 100 AND 150 + {k})
OR (birth_year > 1990 AND profit < 0) OR (zip LIKE '12%' AND quantity < 10);
-- windows over groups, and ordered aggregates
SELECT max(change) FROM (SELECT sum(price) - lag(sum(price)) OVER (PARTITION BY item_id ORDER BY sales_year, sales_month) AS change
  FROM shop_sales JOIN days USING (day_id) WHERE quantity > {k} GROUP BY item_id, sales_year, sales_month);
SELECT max(length(basket)) FROM (SELECT string_agg(item_code, ',' ORDER BY price) basket FROM web_sales JOIN items USING (item_id)
  WHERE quantity > {k} GROUP BY order_id);
SELECT tile, avg(price) FROM (SELECT price, ntile(10) OVER (ORDER BY price) tile FROM web_sales WHERE quantity > {k}) GROUP BY 1;
SELECT count(*) FROM web_sales WHERE shopper_id NOT IN (SELECT shopper_id FROM refunds WHERE shopper_id IS NOT NULL AND amount > 150 + {k});
SELECT shop_id, count(DISTINCT shopper_id), count(DISTINCT item_id), count(DISTINCT (ticket, item_id % 10)) FROM shop_sales
WHERE quantity > {k} GROUP BY 1;
