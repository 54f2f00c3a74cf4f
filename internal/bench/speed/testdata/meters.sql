-- Electricity meters: floating-point readings in time order, with gaps, and tariffs that are valid for a period.
CREATE TABLE meters AS SELECT i::INT meter_id, 'M-' || i AS serial, 'Grid ' || skewed(i, 1, 300) grid,
  one_of(i, 2, ['home', 'home', 'shop', 'plant']) segment, draw(i, 3, 12)::INT plan_id FROM range({rows} // 500) t(i);
CREATE TABLE tariffs AS SELECT (i % 12)::INT plan_id, TIMESTAMP '2025-01-01' + to_days((i // 12 * 3)::INT) valid_from,
  valid_from + INTERVAL 3 DAY valid_to, (0.1 + draw(i, 4, 300) / 1000)::DECIMAL(6,3) rate FROM range(120) t(i);
CREATE TABLE readings AS SELECT (i % ({rows} // 500))::INT meter_id,
  TIMESTAMP '2025-01-01' + to_seconds(i // ({rows} // 500) * 3600 + draw(i, 5, 60)) read_at,
  CASE WHEN draw(i, 6, 100) > 0 THEN draw(i, 7, 1000000) / 123457 END kwh, 220 + draw(i, 8, 100000) / 4999 volts,
  draw(i, 9, 200) = 0 is_estimated, one_of(i, 10, ['ok', 'ok', 'ok', 'ok', 'late', 'tamper', NULL]) status FROM range({rows}) t(i);
