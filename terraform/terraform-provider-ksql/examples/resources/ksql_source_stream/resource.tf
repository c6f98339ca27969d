resource "ksql_source_stream" "clicks" {
  name  = "clicks"
  query = "(page STRING) WITH (KAFKA_TOPIC='clicks', VALUE_FORMAT='JSON')"
}
