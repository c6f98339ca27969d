CREATE SOURCE CONNECTOR shop_database WITH (
  'connector.class' = 'io.confluent.connect.jdbc.JdbcSourceConnector',
  'connection.url' = 'jdbc:postgresql://${stage}-db/shop',
  'connection.user' = 'ksql',
  'connection.password' = '${password}',
  'table.whitelist' = 'orders',
  'mode' = 'incrementing',
  'topic.prefix' = 'shop.'
);

ASSERT SCHEMA SUBJECT 'shop.orders-value' TIMEOUT 30 SECONDS;

-- Its columns come from the connector's Avro schema.
CREATE STREAM shop_orders WITH (
  KAFKA_TOPIC = 'shop.orders',
  VALUE_FORMAT = 'AVRO'
);

CREATE TABLE shop_customers (
  id STRING PRIMARY KEY,
  name STRING
) WITH (KAFKA_TOPIC = 'customers', VALUE_FORMAT = 'JSON', PARTITIONS = 1);
