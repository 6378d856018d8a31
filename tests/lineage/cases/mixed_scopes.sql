-- duckdb
with a as (select * from orders),
b as (select *, amount * 2 as doubled from a),
c as (select * from b where status <> 'void'),
d as (select c.* from c),
e as (select doubled + id as mixed, * from d),
f as (select * from e)
select * from f
=> mixed: orders.amount orders.id; id: orders.id; customer_id: orders.customer_id; amount: orders.amount; status: orders.status; ordered_at: orders.ordered_at; doubled: orders.amount
~> orders.status

-- trino
with base as (select * from customers)
select concat(name, '/', region) as label, base.*, year(signed_up) as cohort from base
=> label: customers.name customers.region; customer_id: customers.customer_id; name: customers.name; region: customers.region; signed_up: customers.signed_up; cohort: customers.signed_up

-- duckdb
with kept as (from payments where method = 'card')
from kept select order_id, paid * 100 as cents
=> order_id: payments.order_id; cents: payments.paid
~> payments.method

-- postgres
with everything as (table refunds)
select refund_id, -refunded as signed_amount from everything
=> refund_id: refunds.refund_id; signed_amount: refunds.refunded

-- redshift
with stacked as (
  select * from payments
  union all select * from refunds
  union all select 0, 0, null, 'opening'
)
select method, paid from stacked where order_id > 0
=> method: payments.method refunds.reason; paid: payments.paid refunds.refunded
~> payments.order_id refunds.order_id

-- mysql
(select id, amount from web_orders order by channel, id limit 2)
union all
(select id, total from shop_orders where till = 'front')
=> id: shop_orders.id web_orders.id; amount: shop_orders.total web_orders.amount
~> shop_orders.till web_orders.channel web_orders.id

-- postgres
select payment_id as a, order_id as b from payments
union all
select x.order_id, y.order_id from refunds x join payments y on x.refund_id = y.payment_id
=> a: payments.payment_id refunds.order_id; b: payments.order_id
~> payments.payment_id refunds.refund_id

-- spark
select t.v as v from (select amount as v from web_orders) t
union all
select t.v from (select total as v from shop_orders where status = 'open') t
=> v: shop_orders.total web_orders.amount
~> shop_orders.status

-- postgres
select id as order_id from orders
except
select order_id from refunds where reason = 'fraud'
=> order_id: orders.id
~> refunds.order_id refunds.reason

-- oracle
select id from web_orders
union
select id from shop_orders
minus
select order_id from refunds
=> id: shop_orders.id web_orders.id
~> refunds.order_id

-- duckdb
select order_id, status
from payments
full join refunds using (order_id)
left join (select id as order_id, status from orders) o using (order_id)
=> order_id: payments.order_id refunds.order_id; status: orders.status
~> orders.id payments.order_id refunds.order_id

-- spark
select * from payments p left anti join refunds r on p.order_id = r.order_id and r.reason = 'fraud'
=> payment_id: payments.payment_id; order_id: payments.order_id; paid: payments.paid; method: payments.method
~> payments.order_id refunds.order_id refunds.reason

-- postgres
select e.full_name as worker, m.salary - e.salary as pay_gap, m.dept as boss_dept
from staff e left join staff m on e.boss_id = m.emp_id
=> worker: staff.full_name; pay_gap: staff.salary; boss_dept: staff.dept
~> staff.boss_id staff.emp_id

-- mysql
select web_orders.status as a, shop_orders.status as b
from shop_orders as web_orders join web_orders as shop_orders on web_orders.total = shop_orders.amount
=> a: shop_orders.status; b: web_orders.status
~> shop_orders.total web_orders.amount

-- postgres
select j.paid, c.name
from (orders o join payments p on o.id = p.order_id) as j
join customers c on c.customer_id = j.customer_id
=> paid: payments.paid; name: customers.name
~> customers.customer_id orders.customer_id orders.id payments.order_id

-- duckdb
select ticker, traded_on, qty * price as worth from trades asof join (select ticker, quoted_on as traded_on, price from quotes) q using (ticker, traded_on)
=> ticker: trades.ticker; traded_on: trades.traded_on; worth: quotes.price trades.qty
~> quotes.quoted_on quotes.ticker trades.ticker trades.traded_on

-- snowflake
select t.qty, q.price
from trades t asof join quotes q match_condition (t.traded_on >= q.quoted_on) on t.ticker = q.ticker
=> qty: trades.qty; price: quotes.price
~> quotes.quoted_on quotes.ticker trades.ticker trades.traded_on

-- duckdb
select amount * 2 as gross, gross - id as net, net / gross as ratio from orders where net > 0
=> gross: orders.amount; net: orders.amount orders.id; ratio: orders.amount orders.id
~> orders.amount orders.id

-- oracle
select name as region, region as name from customers where name like 'a%'
=> region: customers.name; name: customers.region
~> customers.name

-- postgres
select customer_id as amount, status from orders order by amount desc limit 3
=> amount: orders.customer_id; status: orders.status
~> orders.customer_id

-- postgres
select max(qtr) as shop, sum(units) as sold from sales group by shop
=> shop: sales.qtr; sold: sales.units
~> sales.shop

-- duckdb
select cents: amount * 100, tagged: status || cents::varchar from orders
=> cents: orders.amount; tagged: orders.amount orders.status

-- postgres
with orders as (select customer_id as id, id as amount from orders where status = 'open')
select id, amount from orders
=> id: orders.customer_id; amount: orders.id
~> orders.status

-- postgres
with early as (select order_id, paid from payments),
payments as (select order_id, refunded as paid from refunds)
select early.paid as real_paid, payments.paid as fake_paid
from early join payments on early.order_id = payments.order_id
=> real_paid: payments.paid; fake_paid: refunds.refunded
~> payments.order_id refunds.order_id

-- bigquery
with ignored as (select order_id from refunds where reason = 'fraud'),
also_ignored as (select o.id from orders o join ignored i on i.order_id = o.id)
select status from orders
=> status: orders.status

-- postgres
with renamed (order_id, payment_id) as (select * from payments)
select order_id, payment_id, paid from renamed
=> order_id: payments.payment_id; payment_id: payments.order_id; paid: payments.paid

-- postgres
select t.region, t.name, t.signed_up from customers as t (k, region, name) where k > 1
=> region: customers.name; name: customers.region; signed_up: customers.signed_up
~> customers.customer_id

-- duckdb
with recursive spin (x, y, z, n) as (
  select jan, feb, mar, 0 from budget
  union all
  select y, z, x, n + 1 from spin where n < 3
)
select x, n from spin
=> x: budget.feb budget.jan budget.mar; n:

-- mysql
with recursive days (d) as (
  select min(ordered_at) from orders
  union all
  select date(d + interval 1 day) from days where d < (select max(signed_up) from customers)
)
select d as calendar_day from days
=> calendar_day: orders.ordered_at
~> customers.signed_up orders.ordered_at

-- oracle
with chain (emp_id, top_name, running_pay) as (
  select emp_id, full_name, salary from staff where boss_id is null
  union all
  select s.emp_id, c.top_name, c.running_pay + s.salary from staff s join chain c on s.boss_id = c.emp_id
)
select top_name, running_pay from chain
=> top_name: staff.full_name; running_pay: staff.salary
~> staff.boss_id staff.emp_id

-- postgres
select o.id, (select sum(p.paid) from payments p where p.order_id = o.id and p.method = 'card') as card_total
from orders o
=> id: orders.id; card_total: payments.paid
~> orders.id payments.method payments.order_id

-- duckdb
with o as (select id as k, amount as due from orders)
select (select due - sum(paid) from payments where order_id = k) as outstanding from o
=> outstanding: orders.amount payments.paid
~> orders.id payments.order_id

-- postgres
select (select max(status) from shop_orders where total > amount) as top_status from web_orders
=> top_status: shop_orders.status
~> shop_orders.total web_orders.amount

-- redshift
select o.amount from orders o
where not exists (select * from refunds r where r.order_id = o.id)
=> amount: orders.amount
~> orders.id refunds.order_id

-- duckdb
select case when id in (select order_id from refunds where reason = 'fraud') then 0 else amount end as safe_amount from orders
=> safe_amount: orders.amount orders.id refunds.order_id
~> refunds.reason

-- duckdb
select sum(revenue) as takings, shop || qtr as slot, count(*) as n from sales group by all
=> takings: sales.revenue; slot: sales.qtr sales.shop; n:
~> sales.qtr sales.shop

-- postgres
select shop, grouping(qtr) as is_subtotal, sum(units) as sold from sales group by rollup (shop, qtr)
=> shop: sales.shop; is_subtotal: sales.qtr; sold: sales.units
~> sales.qtr sales.shop

-- trino
select sum(revenue) as takings from sales group by grouping sets ((shop), (qtr), ())
=> takings: sales.revenue
~> sales.qtr sales.shop

-- bigquery
select count(*) as buyers from (select customer_id, sum(amount) as spent from orders group by customer_id)
=> buyers:
~> orders.customer_id

-- postgres
select distinct on (customer_id) amount from orders order by customer_id, ordered_at desc
=> amount: orders.amount
~> orders.customer_id orders.ordered_at

-- duckdb
select sum(amount) over by_buyer as buyer_total, rank() over by_day as day_rank
from orders
window by_buyer as (partition by customer_id), by_day as (order by ordered_at)
=> buyer_total: orders.amount orders.customer_id; day_rank: orders.ordered_at

-- bigquery
with ranked as (select shop, rank() over w as pos from sales window w as (partition by qtr order by revenue desc))
select shop from ranked where pos = 1
=> shop: sales.shop
~> sales.qtr sales.revenue

-- snowflake
select id, amount from orders qualify row_number() over (partition by customer_id order by ordered_at desc) = 1
=> id: orders.id; amount: orders.amount
~> orders.customer_id orders.ordered_at
