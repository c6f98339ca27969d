data "ksql_stream" "shipments" {
  name = "shipments"
}
