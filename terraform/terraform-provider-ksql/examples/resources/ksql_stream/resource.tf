resource "ksql_stream" "orders" {
  name  = "orders"
  query = "(id INT KEY, state STRING, total INT) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON', PARTITIONS=1)"
}

resource "ksql_stream" "paid" {
  name  = "paid"
  query = "AS SELECT id, total FROM ${ksql_stream.orders.name} WHERE state = 'paid'"
}
