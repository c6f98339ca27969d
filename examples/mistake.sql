CREATE TABLE spending AS
SELECT customer_id, SUM(totla) AS spent
FROM orders
GROUP BY customer_id;
