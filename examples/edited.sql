-- Trips in one city.
create stream o as
  select trip_id, city from trips where city = 'New york';
