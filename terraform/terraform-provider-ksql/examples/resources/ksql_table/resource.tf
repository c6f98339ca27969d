resource "ksql_table" "totals" {
  name       = "totals"
  query      = "AS SELECT state, SUM(total) AS total FROM ${ksql_stream.orders.name} GROUP BY state"
  properties = { "auto.offset.reset" = "earliest" }
}
