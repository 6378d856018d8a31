-- postgres
select x.* from (select * from t) x (p, q) where q > 0
=> p: a; q: b; c
~> b

-- postgres duckdb
select (select max(x.k) from (select d + b as k from u) x) as m from t
=> m: d b

-- postgres
select a, (array_agg(b order by c desc))[1] as latest, bool_or(c > 0) as any_c from t group by 1
=> a; latest: b c; any_c: c
~> a

-- postgres
select a from t where b = any (array(select d from u where e > 0)) and c = all (values (1), (2))
=> a
~> b d e c

-- postgres
select (tags)[post_id:2] as x, author = any (tags) as y, tags && array[author] as z from posts
=> x: tags post_id; y: author tags; z: tags author

-- postgres
select (starts_on, ends_on) overlaps (current_date, current_date) as x, day between symmetric month and year as y from periods
=> x: starts_on ends_on; y: day month year

-- postgres
select name similar to region as x, name ~* region as y, name like 'a' escape region as z, |/ customer_id as w from customers
=> x: name region; y: name region; z: name region; w: customer_id

-- postgres
select percentile_cont(0.5) within group (order by a) filter (where b > 0) as x, rank(1) within group (order by c) as y from t
=> x: a b; y: c

-- postgres
select json_build_object('a', a, b::text, c) as x, jsonb_build_object('k', a) -> 'k' as y from t
=> x: a b c; y: a

-- postgres
select a from t order by b using > fetch first 1 row with ties
=> a
~> b

-- postgres
select a from t group by distinct rollup (a, (b, c))
=> a
~> a b c

-- postgres
select s.k, s.n from posts p left join lateral (select k, n from unnest(p.tags) with ordinality w (k, n) order by n limit 1) s on true
=> k: tags; n: tags
~> tags

-- postgres
select (select string_agg(key, ',') from json_each(to_json(t))) as x from t
=> x: a b c

-- postgres
select (json_populate_record(null::t, payload)).a as x from events
=> x: payload

-- postgres
select d::date as on_day from t, generate_series(current_date, current_date + a, interval '1 day') d
=> on_day: a

-- postgres
select date.date, x.k from t, generate_series(a, b) as date, fetch_rates(1) x
=> date: a b; k: fetch_rates(1).k

-- postgres
select row_to_json(x.*) as j, (x).z from (select a, b + c as z from t) x
=> j: a b c; z: b c

-- postgres
select t.to_json as j from t
=> j:
!! matches no column

-- postgres
select U&"a", 'x' as k, date '2020-01-01' + b as d, E'\n' || c as e from t
=> a; k:; d: b; e: c

-- postgres mysql
select t.a, x.a as other from t join t x on x.b = t.c natural join (select 1 as one) o
=> a; other: a
~> b c

-- postgres duckdb mysql spark
select * from (select a, b from t) x join (select a, e from u) y using (a) where a > 0
=> a; b; e
~> t.a u.a

-- postgres duckdb spark
select a from t right join u using (a) where a > 0 group by a order by a limit 1
=> a: u.a
~> t.a u.a

-- postgres mysql spark
select * from t join (u join v using (a, d)) using (a)
=> a; b; c; d; e; f
~> t.a u.a v.a u.d v.d

-- mysql
select a from t where exists (select 1 from u having max(d) > b)
=> a
~> d b

-- mysql
select a, sum(b) as s from t group by a order by s + max(c) limit 1, 2
=> a; s: b
~> a b c

-- mysql
select if(a, b, c) as x, a div b as y, elt(a, b) as z, a xor c as w, a <=> b as q, cast(a as signed) as s from t
=> x: a b c; y: a b; z: a b; w: a c; q: a b; s: a

-- mysql
select name regexp region as x, name sounds like region as y, binary name as z, _utf8mb4'k' as w, char(customer_id using ascii) as c from customers
=> x: name region; y: name region; z: name; w:; c: customer_id

-- mysql
select json_arrayagg(a) as x, json_objectagg(b, c) as y, json_object('k', max(a)) as z from t
=> x: a; y: b c; z: a

-- mysql
select j.k from events, json_table(payload, '$[*]' columns (k int path '$.k')) j where event_id member of (payload -> '$.l')
=> k: payload
~> event_id payload

-- mysql
select adddate(starts_on, day) as x, adddate(starts_on, interval 1 day) as y, year(ends_on) - year as z, interval(day, month) as w from periods
=> x: starts_on day; y: starts_on; z: ends_on year; w: day month

-- mysql
select p, q from (select a, b from t) x (p, q)
=> p: a; q: b

-- spark
select a, b as c from t where a > 0 order by c limit 1
=> a; c: b
~> a b

-- spark
select a, sum(b) as b from t group by a order by b limit 1
=> a; b
~> a b

-- spark
select * from t join u using (a) pivot (sum(b) for d in (1 as one))
=> a; c; e; one: b d
~> t.a u.a c e

-- spark
select * from (select shop, qtr, units from sales) pivot (sum(units) as s, count(units) as n for qtr in ('q1' one, 'q2'))
=> shop; one_s: qtr units; one_n: qtr units; q2_s: qtr units; q2_n: qtr units
~> shop

-- spark
select up.* from budget unpivot (planned for mon in (jan as j, feb)) as up
=> shop; mar; mon: jan feb; planned: jan feb

-- spark
select x.n, x.tag from posts, lateral posexplode(tags) as x (n, tag)
=> n: tags; tag: tags

-- spark
select item.sku, item.* from carts lateral view explode(items) e as item
=> sku: items; sku_1: items; qty: items
!! more than one output column

-- spark
select e.* from carts lateral view outer posexplode(items) e
=> pos: items; col: items

-- spark
select explode(transform(scores, s -> s + post_id)) from posts
=> col: scores post_id

-- spark
select explode(array(a, b)) as x, explode(sequence(1, c)) from t
=> x: a b; col: c

-- spark
select inline(array(named_struct('k', 'a', 'x', a), named_struct('k', 'b', 'x', b))) from t
=> k:; x: a b

-- spark
select map_filter(attrs, (k, prop_id) -> prop_id > 0) as x, zip_with(sizes, sizes, (p, q) -> p + prop_id) as y from props
=> x: attrs; y: sizes prop_id

-- spark
select attrs.k as x, attrs['k'] as y, element_at(sizes, prop_id) as z, items[0].sku as w from props, carts
=> x: attrs; y: attrs; z: sizes prop_id; w: items

-- spark
select first(a, true) as x, percentile(b, 0.5) as y, count(distinct a, c) as z, any_value(c) ignore nulls as w from t
=> x: a; y: b; z: a c; w: c

-- spark
select cast(a as string), (b) from t cluster by a
=> a; b

-- spark
select date_part('year', starts_on) as x, timestampdiff(month, starts_on, ends_on) as y, starts_on + interval 1 day as z, make_interval(year) as w from periods
=> x: starts_on; y: starts_on ends_on; z: starts_on; w: year

-- spark
select k, b from (values (1, 2)) as x (k, w) join t on w = a
=> k:; b
~> a

-- spark
from t select b where a > 0
=> b
~> a
