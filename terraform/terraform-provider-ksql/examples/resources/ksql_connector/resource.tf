variable "password" {
  type      = string
  ephemeral = true
}

resource "ksql_connector" "out" {
  name    = "out"
  type    = "sink"
  config  = { "connector.class" = "JdbcSinkConnector", topics = ksql_table.totals.topic }
  secrets = { "connection.password" = var.password }
}
