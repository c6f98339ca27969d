resource "ksql_source_table" "users" {
  name  = "users"
  query = "(id INT PRIMARY KEY, name STRING) WITH (KAFKA_TOPIC='users', VALUE_FORMAT='JSON')"
}
