-- duckdb postgres snowflake bigquery
select a, nope, b + nope as x from t
=> a; nope:; x: b
!! `nope` matches no column

-- duckdb postgres
select a, b from t, u
=> a:; b
!! `a` is ambiguous

-- postgres
select x.a, b from t
=> a:; b
!! `x.a` matches no column

-- postgres
select t.a from t x
=> a:
!! matches no column

-- postgres trino bigquery oracle mysql
select a + 1 as x, x + 1 as y from t
=> x: a; y:
!! `x` matches no column

-- postgres
select entryid from "Ledger"
=> entryid:
!! matches no column

-- postgres
select z from t, (select a as z) x
=> z:
!! `a` matches no column

-- duckdb postgres
with x as (select * from other.things) select k, b from x join t on x.j = a
=> k: other.things.k; b
~> other.things.j a

-- duckdb
select a, x.* from t, other.things x
=> a
!! the columns of other.things are not all known

-- duckdb
select k from other.one, other.two
=> k:
!! may be a column of other.one or other.two

-- duckdb
select a from t where exists (select 1 from other.one where k = b)
=> a
~> other.one.k
!! `b` may be a column of other.one

-- duckdb
select k from (select * exclude (k), j as k from other.one)
=> k: other.one.j

-- duckdb
select k, j from (select * replace (i + 1 as k) rename (h as j) from other.one)
=> k: other.one.i; j: other.one.h

-- duckdb
select a from (select * from t union all select * from other.one)
=> a
!! UNION needs them

-- duckdb
select k from other.one natural join t
=> k: other.one.k
!! a natural join needs them

-- duckdb
select k from other.one x (k)
=> k:
!! a list of column names needs them

-- duckdb
select to_json(x) as j from other.one x
=> j:
!! not all known

-- duckdb
select a, b from t union all select d from u
=> a; b
!! 2 columns on one side

-- duckdb
select k from read_csv('things.csv', header = true)
=> k: read_csv('things.csv',~header~=~true).k

-- duckdb
select k from query('select a as k from t')
=> k:
!! built at run time

-- duckdb
select columns(c -> md5(c) < '8'), b as z from t
=> z: b
!! this way of choosing columns

-- duckdb
select columns('(a*)*z'), b as z from t
=> z: b
!! this way of choosing columns

-- bigquery
select k from ml.predict(model m, table t)
=> k:
!! takes a table

-- mysql
select @k := a as x, b from t
=> x: a; b
!! setting a variable

-- snowflake
select identifier($name) as x, b from t
=> x:; b
!! chosen at run time

-- spark
select transform(a, b) using 'cat' as (x, y) from t
!! is not traced

-- oracle
select a, c from t model dimension by (a) measures (b, c) rules (c[1] = b[2])
!! could not be parsed

-- duckdb
select a from t where
!! could not be parsed

-- duckdb
select 'a from t
!! never ends

-- duckdb
delete from t
!! no queries

-- duckdb
select a from t; select b from t
!! 2 queries

-- postgres
with gone as (delete from t returning a) select a from gone
=> a:
!! DELETE is not traced

-- duckdb
select k, a from (from other.one union all by name from t)
=> k:; a
!! UNION needs them

-- duckdb
select * exclude (t.a) from t join u using (a)
=> b; c; d; e
~> t.a u.a
!! one side of a USING column

-- snowflake redshift
select level, x.user as who from other.one x
=> level: other.one.level; who: other.one.user
