resource "ksql_script" "shop" {
  paths     = ["${path.module}/ksql"]
  variables = { stage = "prod" }
  secrets   = { db_password = var.password }
  allow     = ["stale_state"]
}
