terraform {
  required_providers {
    ksql = { source = "example.com/ksqldiff/ksql" }
  }
}

resource "ksql_stream" "raw" {
  name  = "raw"
  query = "(id INT KEY, v INT, tags MAP<STRING, DECIMAL(4, 2)>) WITH (KAFKA_TOPIC='raw', FORMAT='JSON', PARTITIONS=2)"
}

resource "ksql_source_table" "latest" {
  name  = "`latest`"
  query = "(id INT PRIMARY KEY, v INT) WITH (KAFKA_TOPIC='${ksql_stream.raw.topic}', FORMAT='JSON')"
}

resource "ksql_stream" "blurred" {
  name  = "blurred"
  query = "as select o.id, p.amount / 2. as half from orders o join payments p within (5 seconds, 5 minutes) on o.id = p.id"
}

resource "ksql_table" "totals" {
  name       = "totals"
  query      = "AS SELECT id, COUNT(*) AS n FROM ${ksql_stream.raw.name} GROUP BY id"
  properties = { "auto.offset.reset" = "earliest", "ksql.streams.commit.interval.ms" = "100" }

  lifecycle {
    replace_triggered_by = [ksql_stream.raw.generation]
  }
}

resource "ksql_insert" "refunds" {
  into  = "payments"
  query = "select id, -total as amount from orders"
}

resource "ksql_connector" "out" {
  name    = "out"
  type    = "sink"
  config  = { "connector.class" = "File", topics = ksql_table.totals.topic }
  secrets = { "connection.password" = "example" }
}

# These two were imported, and the second has the configuration that was generated for it.
resource "ksql_stream" "orders" {
  name  = "orders"
  query = "(id int key, state string, total int) with (kafka_topic='orders', value_format='json', partitions=1, replicas=1)"
}

resource "ksql_stream" "payments" {
  name  = "PAYMENTS"
  query = "/* from the server */ (ID INTEGER KEY, AMOUNT INTEGER) WITH (KAFKA_TOPIC='payments', KEY_FORMAT='KAFKA', PARTITIONS=1, REPLICAS=1, VALUE_FORMAT='JSON')"
}

import {
  to = ksql_stream.orders
  id = "orders"
}

import {
  to = ksql_stream.payments
  id = "payments"
}
