"""Two nodes that would build one relation are refused before anything is built."""

import pytest

from tests.sandbox import model

SNAPSHOT = "{% snapshot s %}{{ config(strategy='check', check_cols='all', unique_key='x', CONFIG) }}select 1 x{% endsnapshot %}"
POSTGRES = {
    "type": "postgres",
    "host": "127.0.0.1",
    "user": "u",
    "password": "",
    "dbname": "d",
    "schema": "main",
}
CLASHES = {
    "alias": {"models/b.sql": model("select 2", alias="orders")},
    "case of the file": {"models/sub/ORDERS.sql": "select 2"},
    "case of the schema": {"snapshots/s.sql": SNAPSHOT.replace("CONFIG", "alias='orders', target_schema='MAIN'")},
    "seed": {"seeds/Orders.csv": "x\n1"},
    "snapshot": {"snapshots/s.sql": SNAPSHOT.replace("CONFIG", "alias='Orders'")},
    "package": {"dbt_packages/p/dbt_project.yml": "name: p", "dbt_packages/p/models/orders.sql": "select 2"},
    "version": {"models/b_v1.sql": "select 2", "models/p.yml": {"models": [{"name": "b", "versions": [{"v": 1, "config": {"alias": "orders"}}]}]}},
    "stored failures": {"tests/t.sql": model("select 2", store_failures=True, schema=None, alias="orders")},
    "naming macro": {"models/b.sql": "select 2", "macros/m.sql": "{% macro generate_alias_name(a, n) %}orders{% endmacro %}"},
}  # fmt: skip


@pytest.mark.parametrize("how", CLASHES)
def test_refused_with_both_files(project, how):
    result = project.models(orders="select 1 as x").write(CLASHES[how]).cli("build")
    assert result.exit_code == 2
    assert "the relation" in result.output and "also belongs to" in result.output
    assert "models/orders.sql" in result.output
    assert next(name for name in CLASHES[how] if name.endswith((".sql", ".csv"))) in result.output
    assert not (project.folder / "db.duckdb").exists()


def test_a_seed_and_a_model_of_one_name_are_refused_wherever_they_are_built(project):
    project.models(orders=model("select 1", schema="other")).write({"seeds/orders.csv": "x\n1"})
    assert (
        "seeds/orders.csv: the name 'orders' also belongs to models/orders.sql" in project.cli("parse").output
    )


@pytest.mark.parametrize("config", [{"schema": "other"}, {"materialized": "ephemeral"}, {"enabled": False}])
def test_no_clash_where_nothing_would_be_overwritten(project, config):
    project.models(orders="select 1", b=model("select 2", alias="orders", **config)).build()
    assert project.rows("orders") == [(1,)]


@pytest.mark.parametrize(("quoted", "exit_code"), [(True, 0), (False, 2)])
def test_case_counts_where_the_warehouse_keeps_it(project, quoted, exit_code):
    project.use_targets(dev=POSTGRES).configure(quoting={"identifier": quoted})
    assert project.models(orders="1", b=model("2", alias="ORDERS")).cli("parse").exit_code == exit_code
