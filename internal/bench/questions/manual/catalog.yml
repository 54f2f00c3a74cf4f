currency: USD

tables:
  - name: orders
    primary_key: order_id
    time: ordered_at
    columns:
      - {name: order_id}
      - {name: customer_id, references: customers}
      - {name: branch_id, references: branches}
      - {name: ordered_at}
      - {name: status}
      - {name: freight}
      - {name: discount}
      - {name: days_late}
      - {name: amount}
  - name: order_lines
    primary_key: line_id
    time: orders.ordered_at
    columns:
      - {name: line_id}
      - {name: order_id, references: orders}
      - {name: product_id, references: products}
      - {name: quantity}
      - {name: line_total}
  - name: customers
    primary_key: customer_id
    label: customer_name
    columns: [{name: customer_id}, {name: customer_name}, {name: city}, {name: country}, {name: region}, {name: tier}]
  - name: products
    primary_key: product_id
    label: product_name
    columns: [{name: product_id}, {name: product_name}, {name: category}, {name: price}]
  - name: branches
    primary_key: branch_id
    label: branch_name
    columns: [{name: branch_id}, {name: branch_name}]
  - name: staff
    primary_key: staff_id
    columns: [{name: staff_id}, {name: branch_id, references: branches}, {name: age}]
  - name: payments
    primary_key: payment_id
    time: paid_on
    columns: [{name: payment_id}, {name: order_id, references: orders}, {name: paid_on}, {name: amount}]
  - name: refunds
    primary_key: refund_id
    time: refunded_on
    columns: [{name: refund_id}, {name: order_id, references: orders}, {name: refunded_on}, {name: amount}]
  - name: calls
    primary_key: call_id
    time: called_on
    columns:
      - {name: call_id}
      - {name: customer_id, references: customers}
      - {name: called_on}
      - {name: duration_minutes}
      - {name: reason}

metrics:
  - {name: sales, table: order_lines, sql: SUM(line_total), format: currency}
  - {name: units, table: order_lines, sql: SUM(quantity)}
  - {name: order_count, table: orders, sql: COUNT(*), synonyms: [orders]}
  - {name: total_freight, table: orders, sql: SUM(freight), format: currency, synonyms: [freight]}
  - {name: call_count, table: calls, sql: COUNT(*), synonyms: [calls]}
  - {name: staff_count, table: staff, sql: COUNT(*)}

glossary:
  - {term: late, definition: Delivered after the promised day., filter: orders.days_late > 0}
  - {term: Nordics, definition: Norway and Sweden., filter: "customers.country IN ('Norway', 'Sweden')"}
