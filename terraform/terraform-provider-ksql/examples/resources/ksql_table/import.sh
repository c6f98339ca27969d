terraform import ksql_table.totals totals
