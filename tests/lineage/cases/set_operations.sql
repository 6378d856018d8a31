-- duckdb postgres mysql snowflake spark trino redshift oracle
select a, b from t intersect select d, e from u
=> a: a d; b: b e

-- duckdb postgres mysql snowflake spark trino redshift
select a from t except select d from u intersect select f from v
=> a
~> d f

-- oracle
select a from t minus select d from u intersect select f from v
=> a: a f
~> d

-- duckdb postgres mysql snowflake spark trino redshift oracle
select a from t except select d from u union all select f from v
=> a: a f
~> d

-- duckdb postgres spark trino
select a from t except all (select d from u except select f from v)
=> a
~> d f

-- snowflake redshift spark oracle
select * from t minus select * from u
=> a; b; c
~> u.a d e

-- bigquery
select * from t except distinct select * from u
=> a; b; c
~> u.a d e

-- bigquery
select t.* from t where a > 0 except distinct (select * from u)
=> a; b; c
~> t.a u.a d e

-- duckdb snowflake
select * from t union all by name select * from u union all by name select * from v
=> a: t.a u.a v.a; b; c; d: u.d v.d; e; f

-- duckdb
select a, b from t union by name select e as b, d as a from u union all select f, d from v
=> a: t.a u.d f; b: b e v.d

-- bigquery
select a, b from t union all by name select d as b, e as a from u
=> a: a e; b: b d

-- bigquery
select * from t inner union all by name select * from u
=> a: t.a u.a

-- bigquery
select * from t left outer union all by name select * from u
=> a: t.a u.a; b; c

-- bigquery
select * from t full union all corresponding select * from u
=> a: t.a u.a; b; c; d; e

-- bigquery
select * from u full outer union all by name on (f, a) select * from v
=> f; a: u.a v.a

-- bigquery trino
select * from u union all corresponding select * from v
=> a: u.a v.a; d: u.d v.d

-- bigquery
select a, d from u except distinct by name select d, a from v
=> a; d
~> v.a v.d

-- duckdb postgres mysql snowflake bigquery spark trino redshift
select a as k, b from t union all select d, e from u order by k limit 3
=> k: a d; b: b e
~> a d

-- duckdb postgres mysql snowflake bigquery spark trino redshift oracle
select a, b from t union all select d, e from u order by 2
=> a: a d; b: b e

-- oracle postgres trino
select a, b from t union all select d, e from u order by 2 fetch first 2 rows only
=> a: a d; b: b e
~> b e

-- duckdb postgres
(select a, b from t union all select d, e from u) order by b offset 1
=> a: a d; b: b e
~> b e

-- duckdb
select a from t union all select d from u order by d limit 1
=> a: a d
~> a d

-- duckdb postgres
(with x as (select b from t) select * from x) union all (with x as (select e from u) select * from x)
=> b: b e

-- duckdb postgres
with x as (select b from t) select * from x union all select e from u union all select b + 1 from x
=> b: b e

-- duckdb postgres trino spark
select a, b from t union all values (1, 2)
=> a; b

-- duckdb postgres
select null as x, 1 as y union all select a, 2 from t
=> x: a; y:

-- duckdb postgres
select a from t where a in (select d from u union select f from v except select b from t)
=> a
~> a d f b

-- duckdb postgres
select z from ((select a as z from t) union all (select d from u)) x
=> z: a d

-- duckdb postgres
select z from (((select a as z from t order by b limit 1))) x
=> z: a
~> b

-- duckdb postgres
select y from ((select a as y from t) union all select d from u order by 1 limit 1) x join v on y = f
=> y: a u.d
~> a u.d f
