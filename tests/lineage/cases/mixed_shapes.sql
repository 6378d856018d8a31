-- duckdb
with trimmed as (select * exclude (amount, ordered_at), id * 10 as amount from orders)
select * exclude (id) from trimmed
=> customer_id: orders.customer_id; status: orders.status; amount: orders.id

-- duckdb
select * replace (upper(region) as name, date '2020-01-01' as signed_up) from customers
=> customer_id: customers.customer_id; name: customers.region; region: customers.region; signed_up:

-- duckdb
with swapped as (select * rename (name as region, region as name) from customers)
select name, region from swapped
=> name: customers.region; region: customers.name

-- snowflake
select * exclude ordered_at replace (amount * customer_id as amount) rename (id as order_key) from orders
=> order_key: orders.id; customer_id: orders.customer_id; amount: orders.amount orders.customer_id; status: orders.status

-- duckdb
select columns('.*_id$') from payments where paid > 1
=> payment_id: payments.payment_id; order_id: payments.order_id
~> payments.paid

-- duckdb
select max(columns('^(jan|feb)$')) as 'top_\1' from budget
=> top_jan: budget.jan; top_feb: budget.feb

-- duckdb
select shop, coalesce(*columns(* exclude (shop, mar))) as first_known from budget
=> shop: budget.shop; first_known: budget.feb budget.jan

-- duckdb
with wide as (pivot sales on qtr in ('q1', 'q2') using sum(revenue) group by shop)
select shop, q1 - q2 as drop_off from wide
=> shop: sales.shop; drop_off: sales.qtr sales.revenue
~> sales.shop

-- oracle
select * from sales pivot (sum(units) as sold, max(revenue) as peak for qtr in ('q1' as spring, 'q2' as summer))
=> shop: sales.shop; spring_sold: sales.qtr sales.units; spring_peak: sales.qtr sales.revenue; summer_sold: sales.qtr sales.units; summer_peak: sales.qtr sales.revenue
~> sales.shop

-- snowflake
with narrow as (select shop, qtr, revenue from sales)
select store, first_q from narrow pivot (sum(revenue) for qtr in ('q1', 'q2')) as p (store, first_q, second_q)
=> store: sales.shop; first_q: sales.qtr sales.revenue
~> sales.shop

-- duckdb
select shop, planned from (unpivot budget on columns(* exclude (shop)) into name mon value planned)
=> shop: budget.shop; planned: budget.feb budget.jan budget.mar

-- spark
select shop, planned from (select shop, stack(2, 'jan', jan, 'feb', feb) as (mon, planned) from budget) s
=> shop: budget.shop; planned: budget.feb budget.jan

-- duckdb
select post_id, unnest(scores) as score, u.tag from posts, unnest(tags) as u (tag)
=> post_id: posts.post_id; score: posts.scores; tag: posts.tags

-- postgres
select author, upper(tag) as loud from posts, unnest(tags) as tag where tag <> 'spam'
=> author: posts.author; loud: posts.tags
~> posts.tags

-- trino
select piece, score
from posts
cross join unnest(tags) as t (tag)
cross join unnest(array[tag, author]) as w (piece)
cross join unnest(scores) as s (score)
=> piece: posts.author posts.tags; score: posts.scores

-- bigquery
select c.buyer, i.sku from carts as c, c.items as i where i.qty > 1
=> buyer: carts.buyer; sku: carts.items
~> carts.items

-- bigquery
select array(select s * post_id from unnest(scores) as s) as scaled,
  (select max(t) from unnest(tags) as t where t != author) as top_tag
from posts
=> scaled: posts.post_id posts.scores; top_tag: posts.tags
~> posts.author posts.tags

-- spark
select author, tag, score from posts
lateral view explode(tags) t as tag
lateral view outer explode(scores) s as score
=> author: posts.author; tag: posts.tags; score: posts.scores

-- spark
select buyer, line.code, line.n from carts lateral view inline(items) line as code, n
=> buyer: carts.buyer; code: carts.items; n: carts.items

-- redshift
select e.event_id, b.code::varchar as box_code, p::int as part_no
from events e, e.payload.boxes b, b.parts p
=> event_id: events.event_id; box_code: events.payload; part_no: events.payload

-- postgres
select shop, g.n from budget cross join lateral generate_series(jan, feb) as g (n)
=> shop: budget.shop; n: budget.feb budget.jan

-- snowflake
select column2 as weight, amount * column2 as weighted from orders join (values ('open', 1), ('void', 0)) on status = column1
=> weight:; weighted: orders.amount
~> orders.status

-- duckdb
select address.city as city, p.address.zip as zip, address['city'] || nick as tagged from people p
=> city: people.address; zip: people.address; tagged: people.address people.nick

-- duckdb
with flat as (select person_id, address.* from people)
select * from flat where zip > 1
=> person_id: people.person_id; city: people.address; zip: people.address
~> people.address

-- bigquery
with p as (select address as home, nick as city from people)
select home.city as home_city, city from p
=> home_city: people.address; city: people.nick

-- postgres
select e.event_id, x.code from events e, jsonb_to_recordset(e.payload -> 'boxes') as x (code text, parts jsonb)
=> event_id: events.event_id; code: events.payload

-- mysql
select e.kind, j.code from events e, json_table(e.payload, '$.boxes[*]' columns (code varchar(10) path '$.code')) as j
=> kind: events.kind; code: events.payload

-- redshift
select e.payload.kind::varchar as inner_kind, e.payload.boxes[0].code::varchar as first_code from events e where e.payload.level = 1
=> inner_kind: events.payload; first_code: events.payload
~> events.payload

-- duckdb
select name.upper().concat(region) as label from customers
=> label: customers.name customers.region

-- postgres
with src as (select * from "Ledger")
select "EntryId" as entry_id, "Net Amount" * 2 as "Doubled Net" from src where "Posted"
=> entry_id: Ledger.EntryId; Doubled Net: Ledger.Net~Amount
~> Ledger.Posted

-- postgres
with t as (select amount as "Val", id as val from orders)
select "Val" as from_quoted, Val as from_folded from t
=> from_quoted: orders.amount; from_folded: orders.id

-- bigquery
with t as (select STATUS as `Select`, Amount as `from` from orders)
select `select` as picked, T.`FROM` as origin from t
=> picked: orders.status; origin: orders.amount

-- oracle
select c.name, nvl(p.paid, 0) as paid, decode(o.status, 'open', o.amount, 0) as open_amount
from customers c, orders o, payments p
where c.customer_id = o.customer_id and o.id = p.order_id (+) and p.method (+) = 'card'
=> name: customers.name; paid: payments.paid; open_amount: orders.amount orders.status
~> customers.customer_id orders.customer_id orders.id payments.method payments.order_id

-- oracle
select level as depth, sys_connect_by_path(full_name, '/') as path, connect_by_root dept as top_dept, prior salary as boss_salary
from staff start with boss_id is null connect by prior emp_id = boss_id
=> depth:; path: staff.full_name; top_dept: staff.dept; boss_salary: staff.salary
~> staff.boss_id staff.emp_id

-- oracle
select rownum as line_no, sysdate - ordered_at as age_days, user as loaded_by, systimestamp as loaded_at
from (select ordered_at from orders where status = 'open') where rownum <= 5
=> line_no:; age_days: orders.ordered_at; loaded_by:; loaded_at:
~> orders.status

-- oracle
select dept, max(full_name) keep (dense_rank first order by salary desc) as top_earner from staff group by dept
=> dept: staff.dept; top_earner: staff.full_name staff.salary
~> staff.dept

-- bigquery
select date_trunc(starts_on, month) as first_day, date_diff(ends_on, starts_on, day) as days_open,
  date_add(starts_on, interval month day) as shifted, last_day(ends_on, year) as year_end
from periods
=> first_day: periods.starts_on; days_open: periods.ends_on periods.starts_on; shifted: periods.month periods.starts_on; year_end: periods.ends_on

-- mysql
select timestampdiff(month, starts_on, ends_on) as months, extract(year from ends_on) as end_year, timestampadd(day, year, starts_on) as shifted from periods
=> months: periods.ends_on periods.starts_on; end_year: periods.ends_on; shifted: periods.starts_on periods.year

-- postgres
select row_to_json(r)::text as doc, md5(r::text) as fingerprint from refunds r
=> doc: refunds.order_id refunds.reason refunds.refund_id refunds.refunded; fingerprint: refunds.order_id refunds.reason refunds.refund_id refunds.refunded

-- snowflake
select hash(*) as fingerprint, object_construct(* exclude (reason, refunded)) as ids from refunds
=> fingerprint: refunds.order_id refunds.reason refunds.refund_id refunds.refunded; ids: refunds.order_id refunds.refund_id
