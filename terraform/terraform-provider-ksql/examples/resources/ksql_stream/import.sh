terraform import ksql_stream.paid paid
