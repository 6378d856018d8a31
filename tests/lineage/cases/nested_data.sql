-- duckdb bigquery spark trino
select address.city, p.address.zip from people p where address.zip > 0
=> city: address; zip: address
~> address

-- postgres
select (address).city, (p.address).zip from people p
=> city: address; zip: address

-- duckdb
select s.x, s['y'] as y, struct_extract(s, 'x') as z, s as whole from (select {'x': a, 'y': b} as s from t)
=> x: a; y: b; z: a; whole: a b

-- duckdb
select s.* exclude (x) from (select struct_pack(x := a, y := b, c) as s from t)
=> y: b; c

-- duckdb
select s.x from (select {'x': a, 'y': b} as s from t union all select {'y': d, 'x': e} from u)
=> x: a e

-- duckdb
select (max({'x': a, 'y': b})).y as y, arg_max(t, c).a as a from t
=> y: a b; a: a c

-- duckdb
select address.nick from people address
=> nick

-- duckdb
select address.city from people address
=> city: address

-- spark
select s.x, items.sku from (select named_struct('x', cart_id, 'y', buyer) as s, items from carts)
=> x: cart_id; sku: items

-- spark
select l.x from (select collect_list(struct(a as x, b as y)) as l from t)
=> x: a

-- trino
select cast(row(a, b) as row(x int, y int)).y as y from t
=> y: b

-- bigquery
select struct<x int64, y int64>(a, b).x as x, [a, b][safe_offset(c)] as y from t
=> x: a; y: a b c

-- duckdb
select attrs['k'] as x, sizes[prop_id] as y, sizes[1:prop_id] as z, map {prop_id: sizes} as m from props
=> x: attrs; y: sizes prop_id; z: sizes prop_id; m: prop_id sizes

-- duckdb postgres mysql
select coalesce(payload -> '$.k', kind) as x, payload ->> '$.k' as y from events
=> x: payload kind; y: payload

-- postgres duckdb
select payload -> kind as x, coalesce(payload -> kind -> 'k') as y, payload ->> event_id as z from events
=> x: payload kind; y: payload kind; z: payload event_id

-- postgres
select payload #>> array[kind] as x, payload ? kind as y, payload @> '{}' as z, payload[kind] as w from events
=> x: payload kind; y: payload kind; z: payload; w: payload kind

-- duckdb
select payload.k.l as x from events
=> x: payload

-- snowflake databricks spark
select payload:kind.event_id::string as x, payload:l[0].k as y from events
=> x: payload; y: payload

-- snowflake
select payload:l[event_id].k as x, payload[kind] as y, {'k': kind} as z from events
=> x: payload event_id; y: payload kind; z: kind

-- oracle
select e.payload.kind as x, e.payload.l[0].k.string() as y from events e
=> x: payload; y: payload

-- oracle trino postgres
select json_value(payload, '$.k' returning int default 0 on error) as x, json_query(payload, '$.l' with wrapper) as y
from events where json_exists(payload, '$?(@ > $n)' passing event_id as n)
=> x: payload; y: payload
~> payload event_id

-- oracle
select json_object(key kind value event_id) as x, json_arrayagg(payload order by kind) as y, json_array(kind) as z from events
=> x: kind event_id; y: payload kind; z: kind

-- oracle
select xmlagg(xmlelement(e, name || ',') order by region).extract('//text()').getclobval() as x from customers
=> x: name region

-- duckdb
select list_transform(scores, author -> author + post_id) as x, list_filter(tags, lambda X: x <> author) as y from posts
=> x: scores post_id; y: tags author

-- spark trino snowflake
select transform(scores, post_id -> post_id + 1) as x, filter(tags, w -> w <> author) as y from posts
=> x: scores; y: tags author

-- spark
select aggregate(scores, post_id, (author, s) -> author + s) as x, exists(tags, w -> w = author) as y from posts
=> x: scores post_id; y: tags author

-- spark trino
select transform(items, i -> i.qty * cart_id) as x from carts
=> x: items cart_id

-- snowflake
select transform(scores, s int -> s * post_id) as x from posts
=> x: scores post_id

-- duckdb
select [author + post_id for author in scores if author > 0] as x from posts
=> x: scores post_id

-- duckdb
select concat(name, region).upper() as x, name.concat(region).replace('a', customer_id::text).lower() as y, (name).lower() as z from customers
=> x: name region; y: name region customer_id; z: name

-- duckdb
select tags.list_transform(w -> w.upper()).list_aggr('max') as x, p.author.trim() as y, main.upper(author) as z from posts p
=> x: tags; y: author; z: author

-- duckdb
select address.city.upper() as x, tags[post_id].lower() as y from people, posts
=> x: address; y: tags post_id

-- bigquery
select safe.substr(name, 1) as x, net.host(region) as y, `p.d.f`(name) as z, d.f(region) as w, hll_count.init(name) as h from customers
=> x: name; y: region; z: name; w: region; h: name
