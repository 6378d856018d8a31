-- postgres snowflake bigquery spark trino redshift oracle
select * from u join v using (d, a)
=> d; a; e; f
~> u.a u.d v.a v.d

-- duckdb mysql
select * from u join v using (d, a)
=> a; d; e; f
~> u.a u.d v.a v.d

-- duckdb
select * from payments right join refunds using (order_id)
=> payment_id; order_id: refunds.order_id; paid; method; refund_id; refunded; reason
~> payments.order_id refunds.order_id

-- postgres snowflake bigquery spark trino oracle
select * from t right join u using (a)
=> a: u.a; b; c; d; e
~> t.a u.a

-- mysql
select * from t natural right join u
=> a: u.a; d; e; b; c
~> t.a u.a

-- postgres snowflake spark oracle
select * from u natural full join v
=> a: u.a v.a; d: u.d v.d; e; f
~> u.a u.d v.a v.d

-- duckdb postgres snowflake bigquery spark
select a, t.a as l, u.a as r from t full join u using (a)
=> a: t.a u.a; l: t.a; r: u.a
~> t.a u.a

-- duckdb postgres
select a from t full join u using (a) full join v using (a)
=> a: t.a u.a v.a
~> t.a u.a v.a

-- duckdb postgres
select a from t full join u using (a) right join v using (a)
=> a: v.a
~> t.a u.a v.a

-- duckdb postgres
select u.* from t left join u using (a)
=> a: u.a; d; e
~> t.a u.a

-- postgres
select * from t join u using (a) join v using (d)
=> d; a; b; c; e; a_1: v.a; f
~> t.a u.a u.d v.d
!! more than one output column

-- duckdb postgres mysql
select b, e from t, u natural join v
=> b; e
~> u.a u.d v.a v.d

-- postgres mysql
select b from t, u join v using (a)
=> b
~> u.a v.a

-- postgres
select b from t, u join (select f from v) x on a = f
=> b
~> u.a f

-- duckdb postgres
select b, f from t left join (u join v using (d)) on t.a = u.a
=> b; f
~> t.a u.a u.d v.d

-- duckdb postgres mysql
select b, f from t join u join v on u.d = v.d on c = e
=> b; f
~> u.d v.d c e

-- duckdb postgres
select x.b, y.e from ((select b from t) x join (select e from u) y on b = e)
=> b; e
~> b e

-- duckdb postgres
select b, e, f from ((t join u on b = e) join v on c = f)
=> b; e; f
~> b e c f

-- postgres
select j.k, j.e from (t join u using (a)) as j (k)
=> k: a; e
~> t.a u.a

-- postgres
select j.a, t.b from t full join u using (a) as j
=> a: t.a u.a; b
~> t.a u.a

-- duckdb
select * from t semi join u using (a)
=> a; b; c
~> t.a u.a

-- duckdb
select a from t anti join u on b = d where a > 0
=> a
~> a b d

-- spark
select a, f from t left semi join u on b = d join (select f from v) w on f = c
=> a; f
~> b d f c

-- duckdb
select b, e from t positional join u
=> b; e

-- duckdb
select qty, price from trades t1 asof left join quotes q on t1.ticker = q.ticker and traded_on >= quoted_on
=> qty; price
~> trades.ticker quotes.ticker traded_on quoted_on

-- snowflake
select ticker, price from trades asof join quotes match_condition (traded_on >= quoted_on) using (ticker)
=> ticker; price
~> trades.ticker quotes.ticker traded_on quoted_on

-- duckdb postgres mysql snowflake trino spark oracle
select a, z from t, lateral (select b + e as z from u where d = c) x
=> a; z: b e
~> d c

-- duckdb postgres
select z from t left join lateral (select e as z from u where u.a = t.a order by d limit 1) x on true
=> z: e
~> t.a u.a d

-- duckdb postgres
select y, z from t cross join lateral (values (a, b), (c, 0)) x (y, z)
=> y: a c; z: b

-- duckdb
select z from t, (select b + 1 as y) p, (select y + c as z) q
=> z: b c

-- oracle tsql
select z, y from t cross apply (select b + e as z from u where d = c) x outer apply (select z + f as y from v) w
=> z: b e; y: b e f
~> u.d c

-- postgres
select (select max(z) from u, (select a as z) x) as m from t
=> m: t.a

-- mysql
select straight_join b, e from t force index (i) straight_join u on t.a = u.a
=> b; e
~> t.a u.a

-- oracle
select t.b, u.e from t partition by (c) right outer join u on t.a = u.a
=> b; e
~> t.a u.a c

-- spark
select /*+ broadcast(u) */ b, e from t tablesample (10 percent) join u on t.a <=> u.a
=> b; e
~> t.a u.a

-- snowflake
select b + 1 as k, e from t join u on k = d
=> k: b; e
~> b d
