resource "ksql_type" "point" {
  name = "point"
  type = "STRUCT<x DOUBLE, y DOUBLE>"
}
