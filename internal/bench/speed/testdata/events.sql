-- Product analytics: one wide table in time order, with long text and skewed keys.
CREATE MACRO word(i, salt) AS one_of(i, salt, ['Shoes', 'lamp', 'Refund', 'garden', 'Phone', 'cable', 'winter', 'Sale',
  'kitchen', 'gift', 'Travel', 'guide', 'coffee', 'Desk', 'repair', 'manual']);
CREATE TABLE events AS
WITH base AS (SELECT i, skewed(i, 1, {rows} // 5) u, skewed(i, 2, {rows} // 3) page, skewed(i, 3, {rows} // 10) term FROM range({rows}) t(i))
SELECT i event_id, (hash(u) >> 1)::BIGINT user_id, md5(u || ':' || i * 40 // {rows}) session_id,
  TIMESTAMP '2025-01-01' + to_seconds(i * 31536000 // {rows}) event_time,
  one_of(i, 4, ['view', 'view', 'view', 'view', 'search', 'search', 'cart', 'purchase']) event_type,
  printf('https://%s.example.%s/%s/%s-%d?ref=%s', word(page, 5), one_of(page, 6, ['com', 'org', 'net']), word(page, 7),
    word(page, 8), page, left(md5(page::TEXT), 12)) url,
  CASE WHEN draw(i, 9, 4) = 0 THEN concat_ws(' ', word(term, 10), word(term, 11), term) END search_text,
  'Country ' || skewed(u, 12, 180) country, (20 + skewed(i, 13, 9000))::INT latency_ms, draw(i, 14, 1000000) / 997 score
FROM base ORDER BY i;
CREATE TABLE payments AS SELECT event_id, user_id, (draw(event_id, 15, 50000) / 100)::DECIMAL(12,2) amount
FROM events WHERE event_type IN ('cart', 'purchase') ORDER BY hash(event_id);
