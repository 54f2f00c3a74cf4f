-- A retailer with two sales channels, returns and stock levels, for reports that combine several fact tables.
CREATE TABLE days AS SELECT i::INT day_id, DATE '2021-01-01' + i::INT AS sold_on, year(sold_on)::INT sales_year,
  month(sold_on)::INT sales_month, (i // 7)::INT week_id, dayname(sold_on) day_name FROM range(1500) t(i);
CREATE TABLE items AS SELECT i::INT item_id, 'I' || lpad(i::TEXT, 9, '0') item_code, 'Brand ' || draw(i, 1, 700) brand,
  'Class ' || i % 90 AS class, 'Category ' || i % 10 category, (draw(i, 2, 30000) / 100)::DECIMAL(7,2) list_price
  FROM range(20000) t(i);
CREATE TABLE shoppers AS SELECT i::INT shopper_id, 'First' || skewed(i, 3, 5000) first_name, 'Last' || skewed(i, 4, 9000) last_name,
  'State ' || skewed(i, 5, 50) state, lpad(draw(i, 6, 99999)::TEXT, 5, '0') zip, (1930 + draw(i, 7, 75))::INT birth_year
  FROM range({rows} // 25) t(i);
CREATE TABLE shop_sales AS SELECT (i // 10)::INT ticket, (i // 10 * 15000 // {rows})::INT day_id, draw(i // 10, 8, 60)::INT shop_id,
  CASE WHEN draw(i // 10, 9, 25) > 0 THEN draw(i // 10, 10, {rows} // 25)::INT END shopper_id, draw(i, 11, 20000)::INT item_id,
  CASE WHEN draw(i, 12, 25) > 0 THEN (1 + draw(i, 13, 100))::INT END quantity,
  CASE WHEN draw(i, 14, 25) > 0 THEN (draw(i, 15, 20000) / 100)::DECIMAL(7,2) END price,
  (draw(i, 16, 900000) / 100 - 4000)::DECIMAL(7,2) profit FROM range({rows}) t(i);
CREATE TABLE web_sales AS SELECT (i // 5)::INT order_id, (i * 3000 // {rows})::INT day_id, draw(i, 17, 9)::INT depot_id,
  draw(i // 5, 18, {rows} // 25)::INT shopper_id, draw(i, 19, 20000)::INT item_id, (1 + draw(i, 20, 100))::INT quantity,
  (draw(i, 21, 20000) / 100)::DECIMAL(7,2) price FROM range({rows} // 2) t(i);
CREATE TABLE refunds AS SELECT ticket, item_id, shopper_id, least(day_id + draw(ticket, 22, 60), 1499)::INT day_id, price AS amount
  FROM shop_sales WHERE draw(ticket + item_id, 23, 10) = 0;
CREATE TABLE stock AS SELECT (i // 20000 * 7)::INT day_id, (i % 20000)::INT item_id, draw(i, 24, 1000)::INT on_hand
  FROM range({rows} // 2) t(i);
