-- duckdb
select unnest(address), nick from people
=> city: address; zip: address; nick

-- duckdb
select cart_id, unnest(items, recursive := true) from carts
=> cart_id; sku: items; qty: items

-- duckdb
select item.sku from (select unnest(items) as item from carts)
=> sku: items

-- duckdb
select unnest({'x': a, 'y': {'z': b}}, max_depth := 2) from t
=> x: a; z: b

-- duckdb
select generate_subscripts(tags, 1) as n, unnest(string_split(author, ',')) as piece from posts
=> n: tags; piece: author

-- duckdb
select x.unnest as tag from posts, unnest(tags) as x
=> tag: tags

-- duckdb
select i.sku from carts, unnest(items) as w (i)
=> sku: items

-- duckdb postgres trino
select tag, n from posts cross join unnest(tags) with ordinality as x (tag, n)
=> tag: tags; n: tags

-- postgres
select tag, n from posts left join lateral unnest(tags) with ordinality as x (tag, n) on true
=> tag: tags; n: tags

-- postgres trino
select tag, score from posts, unnest(tags, scores) as x (tag, score)
=> tag: tags; score: scores

-- postgres
select x.* from posts, unnest(tags) with ordinality x
=> x: tags; ordinality: tags

-- postgres
select * from t, generate_series(a, b)
=> a; b; c; generate_series: a b

-- postgres
select g from t, generate_series(1, b) g
=> g: b

-- duckdb
select range, generate_series from t, range(a), generate_series(b, 5)
=> range: a; generate_series: b

-- postgres
select x, y from posts, rows from (unnest(tags), generate_series(1, post_id)) as r (x, y)
=> x: tags; y: post_id

-- postgres
select key, value, e ->> 'k' as k from events, jsonb_each(payload), lateral jsonb_array_elements(to_jsonb(kind)) as x (e)
=> key: payload; value: payload; k: kind

-- postgres
select e ->> 'k' as k, e.value from events, jsonb_array_elements(payload -> 'l') e
=> k: payload; value: payload

-- postgres
select (jsonb_each(payload)).*, regexp_split_to_table(kind, ',') from events
=> key: payload; value: payload; regexp_split_to_table: kind

-- postgres
select w.x from t, main.my_function(a, 1) w
=> x: a

-- postgres
select x.* from events, jsonb_to_record(payload) as x (k int, l text)
=> k: payload; l: payload

-- postgres oracle
select x.* from events, xmltable('/r' passing payload columns k int path '@k', n for ordinality) x
=> k: payload; n: payload

-- postgres oracle mysql trino
select j.* from events, json_table(payload, '$' columns (
  n for ordinality, k int path '$.k', nested path '$.l[*]' columns (l int path '$'))) j
=> n: payload; k: payload; l: payload

-- mysql
select j.* from events, json_table(payload, '$' columns (
  has int exists path '$.k', k int path '$.k' default '0' on empty null on error)) j
=> has: payload; k: payload

-- oracle
select j.* from events e, json_table(e.payload, '$' error on error columns (
  k varchar2(9) format json with wrapper path '$.k', "Quoted" number)) j
=> k: payload; quoted: payload

-- oracle
select column_value as piece from t, table(sys.odcinumberlist(a, b))
=> piece: a b

-- oracle
select x.* from t, table(sys.odcinumberlist(a, b)) x
=> column_value: a b

-- duckdb
select e.key, e.value from events, json_each(payload) e
=> key: payload; value: payload

-- snowflake
select f.value:sku::string as sku, g.index as n from events, lateral flatten(input => payload:l) f, table(flatten(f.value, outer => true)) g
=> sku: payload; n: payload

-- snowflake
select f.* from events, lateral flatten(payload) f
=> seq: payload; key: payload; path: payload; index: payload; value: payload; this: payload

-- snowflake
select value, x from events, lateral split_to_table(kind, ','), lateral flatten(payload) f (s, k, p, i, x, th)
=> value: kind; x: payload

-- snowflake
select seq4() as n, dateadd(day, n, (select min(ordered_at) from orders)) as d from table(generator(rowcount => 9))
=> n:; d: ordered_at

-- snowflake
select w.x from t, table(my_function(a) over (partition by b order by c)) w
=> x: a b c

-- bigquery
select sku, qty, n from carts, unnest(items) with offset as n
=> sku: items; qty: items; n: items

-- bigquery
select * from carts left join unnest(items) as i
=> cart_id; buyer; items; sku: items; qty: items

-- bigquery
select * from posts cross join unnest(tags) as tag with offset
=> post_id; author; tags; scores; tag: tags; offset: tags

-- bigquery
select i.*, n from carts c left join c.items i with offset n on i.qty > cart_id
=> sku: items; qty: items; n: items
~> items cart_id

-- bigquery
select sku from carts c, c.items
=> sku: items

-- bigquery
select (select sum(qty) from c.items where sku = buyer) as n from carts c
=> n: items
~> items buyer

-- bigquery
select post_id from posts where author in unnest(tags)
=> post_id
~> author tags

-- bigquery
select * from unnest(generate_date_array('2020-01-01', (select max(ordered_at) from orders))) as d
=> d: ordered_at

-- bigquery
select x.k from (select array(select as struct sku as k, cart_id as j from unnest(items)) as l from carts), unnest(l) x
=> k: items

-- bigquery
select tags from posts, unnest(scores) as tags
=> tags: scores

-- spark
select posexplode(tags), inline(array(struct(post_id as k, author as who))) from posts
=> pos: tags; col: tags; k: post_id; who: author

-- spark
select explode(attrs), explode_outer(sizes) as size from props
=> key: attrs; value: attrs; size: sizes

-- spark
select * from carts lateral view inline(items) x
=> cart_id; buyer; items; sku: items; qty: items

-- spark
select k, n, x from props lateral view explode(attrs) m as k, w lateral view posexplode(sizes) as n, x where w > 0
=> k: attrs; n: sizes; x: sizes
~> attrs

-- spark
select x, y from events lateral view json_tuple(payload, 'x', kind) j as x, y
=> x: payload; y: payload kind

-- spark
select z.tags as tag from posts lateral view explode(arrays_zip(tags, scores)) e as z
=> tag: tags

-- spark
select col, id from posts, lateral explode(tags), range(3)
=> col: tags; id:

-- spark
select tag, b from posts join t on a = post_id lateral view explode(tags) e as tag
=> tag: tags; b
~> a post_id

-- spark
select j.* from (select from_json(payload, 'k int, l array<int>') as j from events)
=> k: payload; l: payload

-- trino athena
select k, x, n from props cross join unnest(attrs, sizes) as w (k, x, n)
=> k: attrs; x: attrs; n: sizes

-- trino
select s, q from carts cross join unnest(items) as w (s, q)
=> s: items; q: items

-- trino athena
select w.sku from carts cross join unnest(items) as w
=> sku: items

-- athena
select i.sku from carts cross join unnest(items) as w (i)
=> sku: items

-- trino
select n from t cross join unnest(sequence(a, b)) w (n)
=> n: a b

-- redshift
select x, n from events e, e.payload.l as x at n
=> x: payload; n: payload

-- redshift
select k, x from events e, unpivot e.payload as x at k
=> k: payload; x: payload

-- redshift
select x.k from events e left join e.payload.l[0].m x on true
=> k: payload

-- redshift
select x from (select split_to_array(kind, ',') as l from events) s, s.l x
=> x: kind

-- redshift
select x, n from events e, unnest(e.payload.l) with offset as w (x, n)
=> x: payload; n: payload

-- tsql
select s.value, j.k from events cross apply string_split(kind, ',') s outer apply openjson(payload) with (k int '$.k') j
=> value: kind; k: payload

-- clickhouse
select tag, scores from posts array join tags as tag
=> tag: tags; scores

-- duckdb
select *, i.sku, range as m from carts, unnest(items) as i, range(cart_id) n
=> cart_id; buyer; items; i: items; n: cart_id; sku: items; m: cart_id
