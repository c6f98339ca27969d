data "ksql_table" "stock" {
  name = "stock"
}
