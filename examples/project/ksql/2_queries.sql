CREATE STREAM shop_named_orders AS
SELECT o.customer_id, o.id AS order_id, c.name, o.total
FROM shop_orders o
JOIN shop_customers c ON o.customer_id = c.id
WHERE o.total > ${minimum};

CREATE SINK CONNECTOR shop_search WITH (
  'connector.class' = 'io.confluent.connect.elasticsearch.ElasticsearchSinkConnector',
  'connection.url' = 'http://${stage}-search:9200',
  'topics' = 'SHOP_NAMED_ORDERS'
);
