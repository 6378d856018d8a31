-- duckdb snowflake redshift spark
select b + 1 as a, a * 2 as z from t
=> a: b; z: a

-- duckdb snowflake redshift databricks
select b + 1 as x, x + c as y, sum(y) over (partition by x) as z from t
=> x: b; y: b c; z: b c

-- duckdb snowflake redshift postgres mysql bigquery
select b as a from t where a > 0
=> a: b
~> a

-- duckdb
select b + 1 as x, (select max(e) from u where d = x) as y from t
=> x: b; y: e
~> b d

-- mysql
select b + 1 as x, (select x * c) as y from t
=> x: b; y: b c

-- duckdb
select (select c + 1 as z from u where z > d limit 1) as y from t
=> y: c
~> c d

-- duckdb postgres mysql snowflake bigquery spark redshift oracle
select a + b as k, sum(c) as s from t group by k
=> k: a b; s: c
~> a b

-- bigquery
select b as a, sum(c) as s from t group by a
=> a: b; s: c
~> b

-- duckdb snowflake spark mysql
select max(b) as a from t group by a
=> a: b
~> a

-- duckdb mysql snowflake bigquery spark redshift
select a, sum(b) as c from t group by a having c > 1
=> a; c: b
~> a b

-- duckdb mysql snowflake spark postgres trino
select a, sum(b) as c from t group by a having max(c) > 1
=> a; c: b
~> a c

-- duckdb mysql postgres snowflake spark
select max(b) as a from t group by a having a > 1
=> a: b
~> a

-- bigquery
select max(b) as a from t group by t.a having a > 1
=> a: b
~> a b

-- mysql
select b + 1 as z from t having z > 2
=> z: b
~> b

-- duckdb snowflake bigquery databricks redshift
select a, row_number() over (partition by b order by c) as n from t qualify n = 1
=> a; n: b c
~> b c

-- duckdb snowflake
select b as a from t qualify row_number() over (order by a) = 1
=> a: b
~> a

-- duckdb postgres mysql snowflake bigquery spark trino redshift
select b as a from t order by a limit 1
=> a: b
~> b

-- duckdb postgres mysql snowflake bigquery spark trino redshift
select b as a from t order by t.a limit 1
=> a: b
~> a

-- duckdb postgres mysql redshift
select b as a from t order by a + 1 limit 1
=> a: b
~> a

-- trino spark bigquery snowflake
select b as a from t order by a + 1 limit 1
=> a: b
~> b

-- trino
select max(b) as c from t group by a order by sum(c) limit 1
=> c: b
~> a c

-- duckdb postgres
select t.a from t join u on b = d order by a limit 1
=> a
~> a b d

-- duckdb postgres
select * from t order by 3 limit 1
=> a; b; c
~> c

-- duckdb spark
select a, b from t order by all limit 1
=> a; b
~> a b

-- duckdb postgres
select a from t order by b limit all
=> a

-- duckdb postgres
select a from t limit (select max(d) from u)
=> a
~> d

-- duckdb postgres snowflake
select a from (select * from t order by b) x limit 2
=> a
~> b

-- duckdb postgres
select a from (select * from t order by b) x order by c limit 2
=> a
~> c

-- snowflake redshift tsql
select top 2 a from t order by b
=> a
~> b

-- spark
select a from t distribute by b sort by c
=> a

-- duckdb postgres
select distinct on (k, 2) a + 1 as k, b from t order by k, 2, c
=> k: a; b
~> a b c

-- duckdb postgres
select distinct a, b from t order by a
=> a; b

-- duckdb
select x.a as k from x: t
=> k: a

-- mysql
select a as 'One', b "two", c `Three` from t order by one limit 1
=> one: a; two: b; three: c
~> a

-- clickhouse
select x + 1 as y, b + 1 as x from t where y > 1
=> y: b; x: b
~> b

-- duckdb postgres mysql snowflake bigquery spark trino redshift
select a, b, sum(c) as s from t group by 2, 1
=> a; b; s: c
~> a b

-- duckdb postgres snowflake spark trino oracle redshift bigquery
select sum(c) as s, grouping(a) as g from t group by cube (a, b)
=> s: c; g: a
~> a b

-- duckdb postgres
select a + 1 as k, sum(c) as s from t group by grouping sets ((k, b), rollup (1), ())
=> k: a; s: c
~> a b

-- mysql spark
select a, sum(c) as s from t group by a, b with rollup
=> a; s: c
~> a b

-- spark
select a, grouping_id() as g, sum(c) as s from t group by a, b grouping sets ((a), (b))
=> a; g:; s: c
~> a b

-- duckdb snowflake databricks
select a, sum(b) as s, s * 2 as twice, 1 as one from t group by all
=> a; s: b; twice: b; one:
~> a

-- duckdb snowflake bigquery
select *, count(*) as n from t group by all
=> a; b; c; n:
~> a b c

-- duckdb
select a, list(b order by c) as l, count(*) filter (c > 1) as n, mode() within group (order by b) as m from t group by all
=> a; l: b c; n: c; m: b
~> a

-- duckdb
select a + (select max(d) from u) as k, b.sum() as s from t group by all
=> k: a d; s: b
~> a d

-- duckdb postgres
select string_agg(status, ',' order by id) filter (where amount > 0) as s from orders
=> s: status id amount

-- oracle snowflake redshift trino
select listagg(status, ',') within group (order by id) as s from orders
=> s: status id

-- oracle trino
select listagg(distinct status, ',' on overflow truncate '...' with count) within group (order by id) as s from orders
=> s: status id

-- mysql
select group_concat(distinct status, amount order by id desc separator '|') as s from orders
=> s: status amount id

-- bigquery
select any_value(a having max b) as x, string_agg(cast(a as string) order by c limit 2) as y from t
=> x: a b; y: a c

-- duckdb postgres mysql bigquery trino
select sum(a) over (w2 rows 1 preceding) as s from t window w1 as (partition by b), w2 as (w1 order by c)
=> s: a b c

-- duckdb postgres spark
select a, rank() over w as r from t window w as (order by b), spare as (order by c)
=> a; r: b

-- duckdb
select sum(a) over (order by b rows between c preceding and current row exclude ties) as s from t
=> s: a b c

-- duckdb
select a from t window w as (partition by b order by c) qualify row_number() over w = 1
=> a
~> b c

-- duckdb postgres
select a from t order by rank() over (order by b) limit 1
=> a
~> b

-- snowflake oracle spark trino redshift
select lag(a, 1, c) ignore nulls over (order by b) as p from t
=> p: a b c

-- snowflake oracle
select nth_value(a, 2) from last over (order by b) as p from t
=> p: a b

-- duckdb postgres
select a, sum(sum(b)) over (order by max(c)) as s from t group by a
=> a; s: b c
~> a
