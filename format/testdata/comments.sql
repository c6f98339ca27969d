

/*
 * Orders.
 */

-- The raw topic.
create stream orders ( -- one row an order
    id int key, -- from the shop
    -- in cents
    total int

    -- , discount int
    , note /* free text */ string -- may be empty
    -- more to come
) with (kafka_topic='orders' /* shared */, value_format='json'); -- done


--@test: large orders
select id, /* gross */ total /* why */ from orders
-- only large ones
where total > 100 -- cents
and id > 0
--
and this line is hidden
emit changes
-- limit 5
;
select a -- the first
as b from s
-- the end
