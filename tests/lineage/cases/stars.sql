-- duckdb postgres mysql snowflake bigquery spark trino redshift oracle
select t.*, u.d, x.* from t, u, (select f as g from v) x
=> a; b; c; d; g: f

-- duckdb
from t
=> a; b; c

-- duckdb
from (from t select b, a) select #2 as second, #1 as first
=> second: a; first: b

-- duckdb postgres spark trino mysql
table t
=> a; b; c

-- postgres mysql spark trino
table t union all table u order by 2 limit 1
=> a: t.a u.a; b: b d; c: c e
~> b d

-- postgres snowflake oracle mysql trino spark
select main.t.*, main.u.d from main.t, main.u
=> a: t.a; b: t.b; c: t.c; d: u.d

-- duckdb postgres snowflake trino
select db.main.t.a, t.b from db.main.t
=> a: t.a; b: t.b

-- duckdb
select * from t, u
=> a; b; c; a_1: u.a; d; e

-- duckdb
select a, a_1 from (select * from t, u)
=> a; a_1: u.a

-- postgres
select b, d from (select * from t, u) x
=> b; d

-- duckdb
select * exclude (u.a, c) from t join u on b = d
=> a; b; d; e
~> b d

-- duckdb
select * exclude (a) from t, u
=> b; c; d; e

-- duckdb
select * exclude (a) from t join u using (a)
=> b; c; d; e
~> t.a u.a

-- duckdb
with x as (select * from t) select * exclude (l.a, r.b, r.c) from x l, x r
=> b; c; a

-- duckdb
select * exclude (l.a, r.b, r.c) from t l, t r
=> b; c; a

-- duckdb snowflake
select t.* exclude b, u.* exclude (a) rename (e as z) from t, u
=> a; c; d; z: e

-- duckdb
select * rename (u.a as other) from t, u
=> a; b; c; other: u.a; d; e

-- duckdb bigquery snowflake
select * replace (b as a, a as b) from t
=> a: b; b: a; c

-- duckdb bigquery snowflake
select t.* replace (d + b as c) from t, u
=> a; b; c: b d

-- bigquery spark databricks
select * except (a, c), a + c as s from t
=> b; s: a c

-- bigquery
select x.* except (b) replace (b * 2 as c) from t as x
=> a; c: b

-- databricks
select * except (address.zip, nick) from people
=> person_id; address

-- redshift
select * exclude (b) from t
=> a; c

-- redshift
select *, a + 1 as z exclude b, c from t
=> a; z: a

-- snowflake duckdb
select * ilike '%ID' from orders
=> id; customer_id

-- snowflake
select * ilike '%id%' replace (amount as id) rename customer_id as k from orders
=> id: amount; k: customer_id

-- duckdb
select * like '%id', * glob 'a*', * similar to 's.*' from orders
=> id; customer_id; amount; status

-- duckdb
select * not like '%a%' from orders
=> id; customer_id

-- duckdb
select * like '%\_%' escape '\' from orders
=> customer_id; ordered_at

-- duckdb
select columns(c -> c like '%id' and c <> 'id'), columns(lambda n: n in ('amount', 'status')) from orders
=> customer_id; amount; status

-- duckdb
select columns(['c', 'a']) from t
=> a; c

-- duckdb
select min(columns(*)), max(columns('a|b')) as "top_\0" from t
=> a; b; c; top_a: a; top_b: b

-- duckdb
select columns('a|b') + c as "\0_c" from t
=> a_c: a c; b_c: b c

-- duckdb
select columns('a|b') * columns('a|b') from t
=> a; b

-- duckdb
select columns('(.*)_id') as "\1" from payments
=> payment: payment_id; order: order_id

-- duckdb
select columns(* replace (a + b as c) ) from t
=> a; b; c: a b

-- duckdb
select columns(u.* exclude (a))::text from t, u
=> d; e

-- duckdb
select a from t where columns('b|c') > 0
=> a
~> b c

-- duckdb
select a from t order by columns('b|c') limit 1
=> a
~> b c

-- duckdb
select greatest(unpack(columns('a|c'))) as g, [*columns('b|c')] as l, hash(*columns(*)) as h from t
=> g: a c; l: b c; h: a b c

-- duckdb
select coalesce(unpack(columns('a|b')::text)) as g from t
=> g: a b

-- duckdb
select s.b as x from (select struct_pack(*columns(*)) as s from t)
=> x: b

-- duckdb
select shop, sum(columns('jan|feb')) from budget group by all
=> shop; jan; feb
~> shop

-- duckdb
select first_value(columns('a|b')) over (order by c) from t
=> a: a c; b: b c

-- trino
select t.* as (x, y, z) from t
=> x: a; y: b; z: c

-- trino
select (address).* from people
=> city: address; zip: address

-- trino
select p.address.* as (c, z), nick from people p
=> c: address; z: address; nick

-- postgres
select (x).* from t x
=> a; b; c

-- postgres
select (r).b from (select t as r from t) x
=> b

-- postgres duckdb
select to_json(t) as j, count(*) over () as n from t
=> j: a b c; n:

-- postgres
select json_agg(x.*) as j from (select a, b + 1 as z from t) x
=> j: a b

-- postgres
select row(t.*)::text as r, t.*::text as s from t
=> r: a b c; s: a b c

-- postgres duckdb
select a from t where t is not null
=> a
~> a b c

-- postgres duckdb
select status from (select id as status, amount from orders) status
=> status: id

-- bigquery
select to_json_string(x) as j, farm_fingerprint(format('%t', (select as struct x.* except (a)))) as h from t x
=> j: a b c; h: b c

-- bigquery
select latest.* from (select array_agg(o order by c desc limit 1)[offset(0)] latest from t o group by a)
=> a: a c; b: b c; c
~> a

-- bigquery
select array_agg(t order by c limit 1)[offset(0)].* except (c) from t group by a
=> a: a c; b: b c
~> a

-- bigquery
select as value any_value(t) from t group by a
=> a; b; c
~> a

-- bigquery
select x.b, c from (select as struct b, a as c from t) x
=> b; c: a

-- spark
select to_json(struct(*)) as j, hash(*) as h, xxhash64(t.*) as x, count(*) over () as n from t
=> j: a b c; h: a b c; x: a b c; n:

-- spark
select s.* from (select struct(a, b as z) as s from t)
=> a; z: b

-- snowflake
select {*} as o, {t.* exclude a} as p, array_construct(* ilike 'b') as l, hash(u.*) as h from t, u
=> o: t.a b c u.a d e; p: b c; l: b; h: u.a d e

-- snowflake
select hash_agg(*) as h, count(t.*) as full_rows, count(*) as n from t
=> h: a b c; full_rows: a b c; n:

-- snowflake
select $2 as x, t.$3 as y, identifier('a') as z from identifier('main.t') t
=> x: b; y: c; z: a

-- snowflake
select b from table('t')
=> b

-- oracle
select json_object(*) as j, json_object(t.*) as k, json_object(a, 'x' value b) as l from t
=> j: a b c; k: a b c; l: a b
