set 'auto.offset.reset'='earliest';
define env='prod';



create stream if not exists ${name} (id bigint key, tags map<string,array<varchar>>, nothing struct< >, trace bytes header('trace'), address struct<street string, house_number int, city string, postal_code string, country string>) with (kafka_topic='${env}.orders', value_format='json', partitions=${n});
create table t (id int primary key) with (kafka_topic='t', format='json');

create source connector `jdbc` with ('connector.class'='io.example.JdbcSource', "connection.url"='jdbc:postgresql://db.example/shop', 'tasks.max'=1);
create type point as struct<x double,y double>;

insert into t (id) values (-1);
insert into customers (id, first_name, last_name, email) values (1, 'Ada', 'O''Neil', 'ada@example.com');
alter stream orders add column delivery_window string, add column delivery_notes array<string>;
drop table if exists t delete topic;
print Orders from beginning limit 3;
assert schema subject 'orders-value' id 3 timeout 5 seconds;
terminate all;
show streams extended;
