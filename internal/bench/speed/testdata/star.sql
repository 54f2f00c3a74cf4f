-- A star schema of sales in date order, with hashed surrogate keys.
CREATE MACRO key(i, salt) AS (hash(i::BIGINT, salt) >> 1)::BIGINT;
CREATE TABLE dim_date AS SELECT strftime(d, '%Y%m%d')::INT date_key, d::DATE date, year(d)::INT "year",
  quarter(d)::INT "quarter", strftime(d, '%Y-%m') year_month, dayname(d) day_name, isodow(d) > 5 is_weekend,
  month(d) = 10 is_festive_season FROM range(DATE '2024-01-01', DATE '2026-01-01', INTERVAL 1 DAY) t(d);
CREATE TABLE dim_customer AS SELECT key(i, 'c') customer_sk, printf('C%07d', i * 20 // 21) customer_id,
  'City ' || draw(i, 1, 30) city, one_of(draw(i, 1, 30), 2, ['North', 'South', 'East', 'West', 'Central']) region,
  one_of(i, 3, ['Regular', 'Regular', 'Regular', 'Premium']) segment FROM range(greatest(2000, {rows} // 25)) t(i);
CREATE TABLE dim_product AS SELECT key(i, 'p') product_sk, 'Product ' || i product_name,
  'Category ' || i % 7 category, 'Brand ' || draw(i, 4, 60) brand FROM range(250) t(i);
CREATE TABLE fact_sales AS
WITH line AS (SELECT i, i * 5 // 8 o FROM range({rows}) t(i))
SELECT printf('O%09d', o) order_id,
  strftime(DATE '2024-01-01' + (o * 731 // ({rows} * 5 // 8 + 1))::INT, '%Y%m%d')::INT date_key,
  key(draw(o, 5, greatest(2000, {rows} // 25)), 'c') customer_sk, key(draw(i, 6, 250), 'p') product_sk,
  one_of(o, 7, ['UPI', 'COD', 'Credit Card', 'Debit Card', 'Wallet', 'Net Banking']) payment_method,
  CASE draw(o, 8, 10) WHEN 9 THEN 'Cancelled' WHEN 8 THEN 'Returned' WHEN 7 THEN 'Shipped' ELSE 'Delivered' END order_status,
  draw(o, 8, 10) < 8 is_revenue, (1 + draw(i, 9, 4))::INT quantity,
  (draw(i, 10, 2000000) / 100)::DECIMAL(14,2) net_amount, (draw(i, 11, 500000) / 100)::DECIMAL(14,2) margin_amount
FROM line ORDER BY i;
