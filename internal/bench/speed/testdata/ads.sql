-- An advertising log: one wide table in time order, with 64-bit hashes, skewed text and many narrow columns.
CREATE TABLE impressions AS
WITH base AS (SELECT i, skewed(i, 1, {rows} // 4) v, skewed(i, 2, {rows} // 4) page, skewed(i, 3, {rows} // 8) term
  FROM range({rows}) t(i))
SELECT (hash(i) >> 1)::BIGINT impression_id, (hash(v, 1) >> 1)::BIGINT - 4611686018427387904 visitor_id,
  (hash(v // 2, 2) >> 33)::INT address, TIMESTAMP '2025-03-01' + to_seconds(i * 2592000 // {rows}) shown_at,
  shown_at::DATE AS day, skewed(i, 4, 6000)::INT publisher_id, skewed(v, 5, 4000)::INT area_id,
  CASE WHEN draw(i, 6, 40) = 0 THEN 1 + draw(i, 7, 20) ELSE 0 END::SMALLINT campaign_id,
  one_of(v, 8, [360, 390, 768, 1280, 1366, 1440, 1920, 2560])::SMALLINT screen_width, skewed(i, 9, 60)::SMALLINT network_id,
  (draw(i, 10, 12) = 0)::SMALLINT is_click, (draw(i, 11, 5) = 0)::SMALLINT is_repeat,
  CASE WHEN draw(v, 12, 9) = 0 THEN 'Model ' || skewed(v, 13, 150) ELSE '' END device,
  CASE WHEN draw(i, 14, 6) = 0 THEN one_of(term, 15, ['cheap', 'günstig', 'дешево', 'best']) || ' offer ' || term ELSE '' END keyword,
  'https://site' || page % 9000 || '.example/' || md5(page::TEXT) || '/article?id=' || page page_url,
  'Headline ' || left(md5((page // 2)::TEXT), 20) || ' and what it means for you' headline,
  (hash(page, 3) >> 1)::BIGINT page_hash, draw(i, 16, 500000) / 100000 bid, (draw(i, 17, 90000) / 100)::DECIMAL(12,2) AS cost
FROM base ORDER BY i;
