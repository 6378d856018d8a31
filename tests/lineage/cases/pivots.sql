-- duckdb spark redshift bigquery
select * from sales pivot (sum(units) for qtr in ('q1', 'q2'))
=> shop; revenue; q1: qtr units; q2: qtr units
~> shop revenue

-- snowflake oracle
select "'q1'" as first_q, p.shop from sales pivot (sum(units) for qtr in ('q1', 'q2')) p
=> first_q: qtr units; shop
~> shop revenue

-- duckdb spark oracle
select * from sales pivot (sum(units) as n, max(revenue) as top for qtr in ('q1' as one))
=> shop; one_n: qtr units; one_top: qtr revenue
~> shop

-- bigquery
select * from sales pivot (sum(units) as n, max(revenue) top for qtr in ('q1', 'q2' as two))
=> shop; n_q1: qtr units; top_q1: qtr revenue; n_two: qtr units; top_two: qtr revenue
~> shop

-- bigquery
select * from t pivot (sum(a) for b in (1, -2, null))
=> c; _1: a b; minus_2: a b; null: a b
~> c

-- spark
select * from t pivot (sum(a) as s for b in (1, 2))
=> c; 1: a b; 2: a b
~> c

-- duckdb redshift
select * from sales pivot (sum(units * revenue) as s for qtr in ('q1'))
=> shop; q1_s: qtr units revenue
~> shop

-- spark oracle
select * from sales pivot (count(*) for (shop, qtr) in (('a', 'q1') as x))
=> units; revenue; x: shop qtr
~> units revenue

-- duckdb
select * from sales pivot (sum(units) for shop in ('a', 'b') qtr in ('q1') group by revenue)
=> revenue; a_q1: shop qtr units; b_q1: shop qtr units
~> revenue

-- duckdb
pivot sales on qtr in ('q1') using sum(units), max(revenue) order by shop limit 1
=> shop; q1_sum(units): qtr units; q1_max(revenue): qtr revenue
~> shop

-- duckdb
pivot (select shop, qtr from sales where units > 0) on qtr in ('q1' as one, 'q2')
=> shop; one: qtr; q2: qtr
~> shop units

-- duckdb
with x as (from sales) pivot x on (shop || qtr) in ('aq1') using sum(units) + 1 as n group by revenue
=> revenue; aq1_n: shop qtr units
~> revenue

-- duckdb
pivot sales using sum(units) as n group by shop
=> shop; n: units
~> shop

-- duckdb
select shop, q1_n, q1_top from (pivot sales on qtr using sum(units) as n, max(revenue) as top)
=> shop; q1_n: qtr units; q1_top: qtr revenue
~> shop

-- duckdb
pivot sales on qtr using sum(units) group by shop
=> shop
~> shop
!! without a list of values

-- snowflake
select * from sales pivot (sum(units) for qtr in (any order by qtr))
=> shop; revenue
~> shop revenue
!! without a list of values

-- snowflake
select * from sales pivot (sum(units) for qtr in ('q1' as one) default on null (0))
=> shop; revenue; one: qtr units
~> shop revenue

-- duckdb snowflake spark oracle redshift
select * from budget unpivot (planned for mon in (jan, feb))
=> shop; mar; mon: jan feb; planned: jan feb

-- bigquery tsql
select * from budget unpivot (planned for mon in (jan, feb)) x
=> shop; mar; planned: jan feb; mon: jan feb

-- duckdb oracle bigquery
select x, y from t unpivot include nulls ((x, y) for n in ((a, b) as 'first', (c, a) as 'second'))
=> x: a c; y: a b

-- duckdb
unpivot budget on jan, feb
=> shop; mar; name: jan feb; value: jan feb

-- duckdb
select x, y from (unpivot t on (a, b) as one, (c, a) as two into name n value x, y)
=> x: a c; y: a b

-- duckdb
select * from budget unpivot (planned for mon in (columns(* exclude (shop))))
=> shop; mon: jan feb mar; planned: jan feb mar

-- duckdb
unpivot budget on jan * 2, feb::int into name mon value planned
=> shop; mar; mon: jan feb; planned: jan feb

-- duckdb snowflake oracle
select b.planned, units from budget unpivot (planned for mon in (jan, feb)) b join sales s on s.shop = b.shop where planned > 0
=> planned: jan feb; units
~> budget.shop sales.shop jan feb

-- oracle snowflake duckdb
select one from budget unpivot (planned for mon in (jan, feb)) pivot (sum(planned) for shop in ('a' as one))
=> one: shop jan feb
~> mar jan feb

-- tsql
select shop, [q1] from (select shop, qtr, units from sales) s pivot (sum(units) for qtr in ([q1], [q2])) p
=> shop; q1: qtr units
~> shop

-- spark
select stack(2, a, b, c) from t
=> col0: a c; col1: b

-- spark
select k, x from t lateral view stack(2, 'a', a, 'b', b) s as k, x
=> k:; x: a b

-- spark
select explode(map('a', a, 'b', b)) as (k, x) from t
=> k:; x: a b

-- trino
select k, x from t cross join unnest(array['a', 'b'], array[a, b]) as w (k, x)
=> k:; x: a b

-- bigquery
select m.k, m.x from t, unnest([struct('a' as k, a as x), ('b', b)]) m
=> k:; x: a b

-- snowflake oracle trino
select * from quotes match_recognize (
  partition by ticker order by quoted_on measures first(up.venue) as place, count(*) as n
  one row per match pattern (strt up+) define up as price > prev(price))
=> ticker; place: venue; n:
~> ticker quoted_on price

-- oracle trino
select * from quotes match_recognize (
  partition by ticker order by quoted_on measures classifier() as k
  all rows per match pattern (up+) define up as up.price > 1) m
=> ticker; quoted_on; k:; price; venue
~> ticker quoted_on price
