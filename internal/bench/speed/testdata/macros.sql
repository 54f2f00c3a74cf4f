CREATE MACRO draw(i, salt, n) AS (hash(i * 31 + salt, salt) % n::UBIGINT)::BIGINT;
CREATE MACRO one_of(i, salt, list) AS list[1 + draw(i, salt, len(list))];
CREATE MACRO skewed(i, salt, n) AS (n * pow(draw(i, salt, 1000000) / 1000000, 3))::BIGINT;
