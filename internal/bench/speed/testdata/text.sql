-- A web service's requests and support tickets. Nearly every text is distinct, and tickets are in six languages.
CREATE TABLE requests AS SELECT i request_id, TIMESTAMP '2024-01-01' + to_milliseconds(draw(i, 1, 60480000000)) received,
  printf('%s://%s%s.%s/%s/%s-%d%s', one_of(i, 2, ['https', 'https', 'http']), one_of(i, 3, ['www.', 'api.', 'm.', '']),
    one_of(i, 4, ['northshop', 'bluebird', 'paperplane', 'oakandiron', 'quickcart', 'tidalmaps', 'greenfork']),
    one_of(i, 5, ['example', 'test', 'example.org']), one_of(i, 6, ['catalog/items', 'Account/Settings', 'search', 'blog/2024', 'checkout', 'static/img']),
    one_of(i, 7, ['Wool-Socks', 'desk-lamp', 'mountain-bike', 'Coffee-Grinder', 'rain-jacket', 'notebook', 'USB-cable']), draw(i, 8, 900000),
    one_of(i, 9, ['', '.html', '.png', '?utm_source=mail&utm_campaign=c' || draw(i, 10, 500), '?page=' || draw(i, 10, 40) || '&sid=' || left(md5(i::TEXT), 16)])) url,
  printf('%s [%s] 10.%d.%d.%d %s user=%d took=%dms trace=%s', one_of(i, 11, ['INFO', 'INFO', 'INFO', 'DEBUG', 'WARN', 'ERROR']),
    one_of(i, 12, ['gateway', 'billing', 'auth', 'indexer']), draw(i, 13, 256), draw(i, 14, 256), draw(i, 15, 256),
    one_of(i, 16, ['request completed', 'request completed', 'cache miss for key', 'Connection reset by peer', 'upstream Timeout after retry', 'token refreshed', 'slow query on replica']),
    draw(i, 17, 200000), draw(i, 18, 3000), left(md5((i + 1)::TEXT), 20)) log_line,
  CASE WHEN draw(i, 19, 10) > 0 THEN printf('%s%s.%s%d@%s', one_of(i, 20, ['', '', '', ' ']), one_of(i, 21, ['sales', 'Info', 'team', 'billing', 'Admin', 'hello']),
    one_of(i, 22, ['north', 'South', 'east', 'west', 'hq']), draw(i, 23, 1000000), one_of(i, 24, ['mail.example', 'Corp.Example.org', 'post.test', 'invalid'])) END email,
  (draw(i, 25, 10000000) / 100)::DECIMAL(12,2)::TEXT amount_text, (draw(i, 26, 5000000) / 100)::DECIMAL(12,2) price,
  (draw(i, 27, 3000) / 10000)::DECIMAL(6,4) discount, draw(i, 28, 5000000000) byte_count, draw(i, 29, 1000000) / 977 duration,
  one_of(i, 30, [200, 200, 200, 204, 301, 404, 500])::INT status
  FROM range({rows} // 5) t(i);
CREATE TABLE tickets AS SELECT i ticket_id, draw(i, 31, 5)::INT priority,
  array_to_string([one_of(i, 40 + k, one_of(i, 32, [
    ['Заказ', 'не пришёл', 'вовремя', 'Прошу вернуть', 'деньги за', 'доставку', 'товар повреждён', 'спасибо'],
    ['Die Lieferung', 'kam zu spät', 'Größe passt nicht', 'Rückerstattung', 'bitte prüfen', 'Straße', 'Änderung der', 'Bestellung'],
    ['Le colis', 'est arrivé abîmé', 'je souhaite être', 'remboursé', 'Échange', 'dès que possible', 'la facture', 'reçue'],
    ['注文した商品が', '届きません', '返金を', 'お願いします', 'サイズが', '違います', '配送状況', '確認'],
    ['Η παραγγελία', 'δεν έφτασε', 'Επιστροφή', 'χρημάτων', 'παρακαλώ', 'το δέμα', 'άργησε', 'πολύ'],
    ['The parcel', 'arrived damaged', 'please send a', 'Refund', 'wrong size', 'invoice is missing', 'still waiting for', 'my order']]))
    FOR k IN range(12)], ' ') || ' #' || i AS body
  FROM range({rows} // 20) t(i);
