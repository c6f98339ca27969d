select * from orders;

create or replace table spend_by_region with (kafka_topic='spend', partitions=6) as select o.region, count(*) as orders, sum(case when o.paid then o.total else 0.00 end) paid, case when sum(o.total) > 1000 then 'high' when sum(o.total) > 100 and count(*) > 10 and max(o.total) < 50 and min(o.total) > 1 or o.region = 'north' then 'middle' else 'low' end as band from orders o left outer join refunds r within (1 hour, 2 days) grace period 5 minutes on o.id = r.order_id inner join shops as s on o.shop = s.id window hopping (size 1 hour, advance by 5 minutes, retention 7 days, grace period 10 minutes) where (o.channel = 'web' or o.channel = 'telephone' or o.channel = 'mail order' or o.channel = 'counter') and o.total between 1 and 100000 and not o.test and o.note is not null group by o.region having count(*) > 1 emit final;

insert into alerts with (query_id='late') select id, struct(code := 'LATE', shop := shop->address->city, minutes_late := (arrived - promised) / 60000, tags := array['a', 'b']) as detail, transform(items, (k, v) => ucase(k), (k, v) => v * -1) items, cast(total as decimal(10,2)), prices[1], shop->* from deliveries where country in ('AT', 'BE', 'BG', 'CY', 'CZ', 'DE', 'DK', 'EE', 'ES', 'FI', 'FR', 'GR', 'HR', 'HU', 'IE', 'IT') and a<b and c>d partition by id;

SELECT 'Dear ' + first_name + ' ' + last_name + ', your order of ' + CAST(quantity AS STRING) + ' has left our warehouse' AS message, LATEST_BY_OFFSET(customer->address->postal_code, false) AS latest_known_postal_code, CASE kind WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, `Mixed Case`, "quoted", key, 007, 1.50, 1e3, - -1, -(a), ((b)) FROM shipments emit EMIT CHANGES LIMIT 5;

select a from s where geo_distance(pickup->latitude, pickup->longitude, dropoff->latitude, dropoff->longitude, 'km') > 100 group by (a, b);

explain select s.* from s where a not like 'x!%' escape '!' and b is distinct from c;
