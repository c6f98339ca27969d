resource "ksql_insert" "refunds" {
  into  = ksql_stream.paid.name
  query = "SELECT id, -total AS total FROM ${ksql_stream.orders.name} WHERE state = 'refunded'"
}
