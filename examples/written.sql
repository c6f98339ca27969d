-- Orders that are worth a second look.
create stream big_orders with (value_format = 'json') as
  select id, customer, cast(total as int) total, ucase(city)
  from orders
  where total > 100 and status != 'void';
