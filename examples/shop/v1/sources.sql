CREATE STREAM orders (id INT KEY, customer_id INT, amount INT, total DECIMAL(10, 2))
  WITH (kafka_topic = 'orders', value_format = 'JSON', partitions = 2);

CREATE TABLE customers (id INT PRIMARY KEY, name STRING, city STRING)
  WITH (kafka_topic = 'customers', value_format = 'JSON', partitions = 2);
