CREATE STREAM big_orders AS
  SELECT id, customer_id, total FROM orders WHERE total > 100;

CREATE TABLE revenue AS
  SELECT customer_id, SUM(total) AS total FROM orders GROUP BY customer_id;

CREATE STREAM named_orders AS
  SELECT o.customer_id, c.name, o.total FROM orders o JOIN customers c ON o.customer_id = c.id;
