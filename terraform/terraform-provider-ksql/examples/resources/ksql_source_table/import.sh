terraform import ksql_source_table.users users
