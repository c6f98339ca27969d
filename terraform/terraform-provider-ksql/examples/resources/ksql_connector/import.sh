terraform import ksql_connector.out out
