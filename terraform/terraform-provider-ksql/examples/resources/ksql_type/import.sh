terraform import ksql_type.point point
