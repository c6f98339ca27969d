CREATE STREAM big_orders AS
  SELECT id, customer_id, amount, total FROM orders WHERE total > 100;

CREATE TABLE revenue AS
  SELECT customer_id, SUM(total) AS total FROM orders WHERE total > 0 GROUP BY customer_id;

CREATE STREAM named_orders AS
  SELECT o.customer_id, c.name, o.total FROM orders o JOIN customers c ON c.id = o.customer_id;
