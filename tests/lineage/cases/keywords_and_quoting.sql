-- postgres duckdb trino spark
select date_trunc(status, ordered_at) as x from orders
=> x: status ordered_at

-- postgres duckdb
select date_part(status, ordered_at) as x, extract(day from ordered_at) as y, ordered_at at time zone status as z from orders
=> x: status ordered_at; y: ordered_at; z: ordered_at status

-- trino
select date_add('day', day, starts_on) as x, date_diff('month', starts_on, ends_on) as y from periods
=> x: day starts_on; y: starts_on ends_on

-- snowflake redshift spark tsql
select dateadd(day, month, starts_on) as x, datediff(year, starts_on, ends_on) as y from periods
=> x: month starts_on; y: starts_on ends_on

-- snowflake
select date_trunc(month, starts_on) as x, date_part(year, ends_on) as y, last_day(ends_on, month) as z,
  extract(day, ends_on) as w, trunc(starts_on, month) as m, trunc(day, year) as n, year(ends_on) + year as o from periods
=> x: starts_on; y: ends_on; z: ends_on; w: ends_on; m: starts_on; n: day year; o: ends_on year

-- redshift
select date_part(month, starts_on) as x, dateadd(mon, day, ends_on) as y from periods
=> x: starts_on; y: day ends_on

-- spark
select date_add(starts_on, day) as x, datediff(ends_on, starts_on) as y, make_date(year, month, day) as z from periods
=> x: starts_on day; y: starts_on ends_on; z: year month day

-- bigquery
select date_trunc(starts_on, week(monday)) as x, extract(isoweek from ends_on) as y, date(year, month, day) as z,
  extract(week(sunday) from ends_on) as w, timestamp_trunc(timestamp(ends_on), day, 'UTC') as s from periods
=> x: starts_on; y: ends_on; z: year month day; w: ends_on; s: ends_on

-- mysql
select starts_on + interval day month as x, date_sub(ends_on, interval (year + 1) day) as y,
  date_format(ends_on, get_format(date, 'EUR')) as z, utc_date as w, extract(year_month from ends_on) as e from periods
=> x: starts_on day; y: ends_on year; z: ends_on; w:; e: ends_on

-- duckdb
select starts_on + interval (day) month as x, starts_on + interval 1 day as y, interval '1' year * month as z from periods
=> x: starts_on day; y: starts_on; z: month

-- postgres
select starts_on + day * interval '1 day' as x, make_interval(days => month) as y, interval '1' day as z from periods
=> x: starts_on day; y: month; z:

-- oracle
select (ends_on - starts_on) day to second as x, starts_on + interval '1' month as y, numtodsinterval(day, 'day') as z from periods
=> x: starts_on ends_on; y: starts_on; z: day

-- postgres
select trim(both name from region) as x, position(name in region) as y, substring(name from customer_id for 1) as z,
  overlay(name placing region from 1) as w, name collate "C" as c, normalize(name, nfc) as n from customers
=> x: name region; y: name region; z: name customer_id; w: name region; c: name; n: name

-- postgres
select current_date as a, current_user as b, user as c, localtimestamp as d, ctid as e, t.xmin as f from t
=> a:; b:; c:; d:; e:; f:

-- mysql
select convert(name, char) as x, convert(region using utf8mb4) as y, match (name, region) against ('k') as z, @k as w from customers
=> x: name; y: region; z: name region; w:

-- bigquery
select _table_suffix as x, a from t where _partitiontime > '2020-01-01'
=> x:; a

-- oracle
select t.rowid as r, ids.nextval as n, ora_rowscn as s, nvl2(a, b, c) as x from t
=> r:; n:; s:; x: a b c

-- oracle
select a from (select a from t order by b) where rownum <= 3
=> a
~> b

-- oracle
select a from (select x.*, rownum n from (select a from t order by b) x) where n between 2 and 3
=> a
~> b

-- oracle
select connect_by_isleaf as leaf, connect_by_root (dept || full_name) as top from staff
where salary > 0 connect by nocycle boss_id = prior emp_id and level < 4 order siblings by hired_on
=> leaf:; top: dept full_name
~> salary boss_id emp_id

-- oracle
select regexp_substr(name, '[^,]+', 1, level) as piece from customers
connect by level <= regexp_count(region, ',') and prior customer_id = customer_id and prior sys_guid() is not null
=> piece: name
~> region customer_id

-- snowflake redshift
select full_name, level from staff start with dept = 'x' connect by boss_id = prior emp_id
=> full_name; level:
~> dept boss_id emp_id

-- oracle
select min(a) keep (dense_rank last order by b) over (partition by c) as x from t
=> x: a b c

-- oracle
select unique a from t partition (p1) sample (10) for update
=> a

-- oracle
select a from t as of timestamp sysdate - 1 x where x.b > 0
=> a
~> b

-- postgres
select count, a, upper, "?column?" as q from (select count(b), a::text, upper(a::text), c + 1 from t group by a, c) x
=> count: b; a; upper: a; q: c
~> a c

-- bigquery
select a + 1, b, c + 1 from t
=> f0_: a; b; f1_: c

-- trino
select a, b + 1 from t
=> a; _col1: b

-- snowflake oracle
with x as (select a as "k", b as k, c as "Mixed" from t) select "k" as p, "K" as q, k as r, "Mixed" as s from x
=> p: a; q: b; r: b; s: c

-- snowflake oracle
select "Net Amount" as n, l."EntryId" as e from "Ledger" "L" where l."Posted" = 1
=> n: ledger.net~amount; e: ledger.entryid
~> ledger.posted

-- duckdb redshift trino
select "ENTRYID" as e, LEDGER.memo as m from "ledger"
=> e: ledger.entryid; m: ledger.memo

-- mysql spark bigquery
select `net amount` as n, ENTRYID as e from Ledger
=> n: ledger.net~amount; e: ledger.entryid

-- postgres
with "X" as (select a from t), x as (select b as a from t) select "X".a as p, X.a as q from "X", x
=> p: a; q: b

-- mysql spark bigquery
select "a" as x, b from t
=> x:; b

-- duckdb postgres
select "x.y" as z, "say ""hi""" as w from (select a as "x.y", b as "say ""hi""" from t) s
=> z: a; w: b

-- bigquery
select t.a, x.d from `db.main.t`, `db`.main.`u` x
=> a: t.a; d: u.d

-- postgres duckdb
select x.end - x.start as n, x.level, x.user from (select a as "end", b as start, c as level, a as "user" from t) x
=> n: a b; level: c; user: a

-- postgres duckdb
select date, time, text, year as y from (select a as date, b as time, c as text, a + b as year from t) x
=> date: a; time: b; text: c; y: a b

-- postgres redshift
select user as who, x.user as other from (select a as "user" from t) x
=> who:; other: a

-- oracle
select rownum as place, a from (select a from t order by b)
=> place:; a

-- postgres duckdb
select count(u.*) as n from t left join u on b = d
=> n:
~> b d

-- redshift
select approximate count(distinct a) as n from t
=> n: a

-- spark
select window.start, count(*) as n from orders group by window(ordered_at, '1 day')
=> start: ordered_at; n:
~> ordered_at

-- trino
select a, sum(b) as s from t group by auto
=> a; s: b
~> a

-- bigquery
select * except (post_id, author) from (select post_id, author, struct(tags) as s from posts) p, p.s.tags
=> s: tags; tags
