"""No node overwrites a source that it depends on, or a snapshot's history."""

import shutil

import pytest

from tests.sandbox import model

pytestmark = pytest.mark.slow

RENAMED = {"dbt_scd_id": "version_id", "dbt_valid_from": "since", "dbt_valid_to": "till"}


def with_source(project):
    """The table `orders`, which the project no longer builds."""
    project.write({"seeds/orders.csv": "id\n1\n2"}).build()
    sources = [{"name": "raw", "schema": "{{ target.schema }}", "tables": [{"name": "orders"}]}]
    return project.write({"seeds/orders.csv": None, "models/sources.yml": {"sources": sources}})


def snapshot(name, **config):
    sql = model("select * from {{ ref('r') }}", strategy="check", check_cols="all", unique_key="id", **config)
    return {f"snapshots/{name}.sql": f"{{% snapshot {name} %}}{sql}{{% endsnapshot %}}"}


def with_history(project, **config):
    """The snapshot `s`, with two versions of one row."""
    for value in (1, 2):
        project.write({"seeds/r.csv": f"id,v\n1,{value}"} | snapshot("s", **config)).build()
    return project


def test_no_model_overwrites_a_source_above_it(project):
    with_source(project).models(
        near=model("select * from {{ source('raw', 'orders') }}", materialized="ephemeral"),
        staged="select * from {{ ref('near') }} where id > 1",
    ).build()
    project.write({"macros/m.sql": "{% materialization own, default %}{% endmaterialization %}"})
    for kind in ("view", "table", "incremental", "materialized_view", "own"):
        project.models(mart=model("select * from {{ ref('staged') }}", materialized=kind, alias="orders"))
        assert "the source raw.orders that it depends on" in project.failure(select="mart", full_refresh=True)
    assert project.rows("orders") == [(1,), (2,)]


def test_no_model_overwrites_a_table_that_it_reads_by_a_typed_name(project):
    schema = with_source(project).warehouse().credentials.schema
    reading = f"select * from {schema}.orders where id > 1"
    for kind in ("view", "table"):
        assert "which it reads by name" in project.models(orders=model(reading, materialized=kind)).failure()
    assert project.rows("orders") == [(1,), (2,)]
    elsewhere = (
        f"{{% if target.name == 'other' %}} {reading} {{% else %}} {project.select('3 as id')} {{% endif %}}"
    )
    project.models(orders=model(f"-- {reading}\n{elsewhere}", materialized="table")).build()
    assert project.rows("orders") == [(3,)]


def test_stored_failures_never_overwrite_a_source(project):
    with_source(project).write(
        {
            "macros/schema.sql": "{% macro generate_schema_name(a, b) %}{{ target.schema }}{% endmacro %}",
            "tests/orders.sql": model(
                "select * from {{ source('raw', 'orders') }} where id > 1", store_failures=True
            ),
        }
    )
    assert "the source raw.orders" in project.failure()
    assert project.rows("orders") == [(1,), (2,)]


def test_a_seed_may_feed_a_source(project):
    with_source(project).models(a="select * from {{ source('raw', 'orders') }}")
    project.write({"seeds/orders.csv": "id\n3"}).build(select="orders")
    project.build(select="a")
    assert project.rows("a") == [(3,)]


@pytest.mark.parametrize("config", [{}, {"snapshot_meta_column_names": RENAMED}], ids=["usual", "renamed"])
def test_nothing_overwrites_a_former_snapshot(project, config):
    with_history(project, **config).write({"snapshots/s.sql": None})
    for kind in ("view", "table", "incremental"):
        project.models(s=model("select * from {{ ref('r') }}", materialized=kind))
        assert "a snapshot's history" in project.failure(select="s", full_refresh=kind == "table")
    project.write({"models/s.sql": None, "seeds/s.csv": "id\n9"})
    assert "a snapshot's history" in project.failure(select="s")
    assert project.rows("s", "v") == [(1,), (2,)]


def test_a_copy_of_a_snapshot_is_rebuilt_but_not_over_a_former_snapshot(project):
    with_history(project)
    for items in ("*", "*", "v"):
        project.models(copied=model(f"select {items} from {{{{ ref('s') }}}}", materialized="table"))
        project.build(select="copied")
    assert project.rows("copied") == [(1,), (2,)]
    project.write({"snapshots/s.sql": None, "models/copied.sql": None} | snapshot("later"))
    project.models(s=model("select * from {{ ref('later') }}", materialized="table"))
    assert "a snapshot's history" in project.failure()
    assert project.rows("s", "v") == [(1,), (2,)]


def in_fresh_checkout(project):
    shutil.rmtree(project.folder / ".catalog")
    return project


@pytest.mark.parametrize(
    "sql",
    [
        "select * from {{ ref('later') }}",
        "select id, v from {{ ref('later') }} where dbt_scd_id is not null",
        "-- it had a dbt_scd_id\nselect * from {{ ref('r') }}",
    ],
    ids=["copy", "filter", "comment"],
)
def test_a_fresh_checkout_overwrites_no_former_snapshot(project, sql):
    # Another key, or in the same second the new snapshot's version would have the same id.
    with_history(project).write({"snapshots/s.sql": None, "seeds/r.csv": "id,v\n2,2"} | snapshot("later"))
    project.models(s=model(sql, materialized="table"))
    assert "a snapshot's history" in in_fresh_checkout(project).failure()
    assert project.rows("s", "v") == [(1,), (2,)]


def test_a_stale_copy_of_a_snapshot_is_rebuilt(project):
    with_history(project).models(copied=model("select * from {{ ref('s') }}", materialized="table")).build()
    pruned = "id, 0, 'ab', dbt_updated_at, dbt_valid_from, dbt_valid_to"  # a version that the snapshot lacks
    project.sql(f"insert into {{s}}.copied select {pruned} from {{s}}.s where v = 1")
    in_fresh_checkout(project).build()
    assert project.rows("copied", "v") == [(1,), (2,)]
    project.sql("drop table {s}.s")
    project.build()


def test_a_clone_leaves_a_snapshots_history(project):
    other = project.output | {"schema": f"{project.output.get('schema', 'main')}_other"}
    with_history(project).use_targets(dev=project.output, other=other)
    project.api.parse(target="other", target_path="other")
    assert project.api.clone(select="s", state="other", full_refresh=True).success
    assert "holds the snapshot's history" in project.said("warn")
    assert project.rows("s", "v") == [(1,), (2,)]
